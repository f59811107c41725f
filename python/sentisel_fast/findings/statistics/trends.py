"""How the share of texts that hold a set of phrases changes over a field, such as the date.

Long texts hold more of every phrase, so each period is compared with what its texts' lengths would
lead one to expect. The share is that of all classes together: within one class it would also move
whenever the classes' sizes do.
"""

import datetime
import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...common.arrays import Indices, Scores
from ..result_types import OutcomeTrend, Trend
from .significance import FALSE_DISCOVERY_RATE, q_values

# The longest text of a band of length over its shortest.
_BAND = 1.1
# Where length explains more of a phrase's variance than this, it is the phrase that makes its texts
# long, as with a sentence added to short answers. Allowing for length would then hide any change.
_MOST_EXPLAINED = 0.8
_FEWEST_FOR_DISPERSION = 5
# The p-value under which a shape may name a change, though another has a lower one.
_PLAUSIBLE = 0.001
_Z_95 = 1.959964
_ID_FIELD = re.compile(r"(?i:(^|[^a-z])id$|product|asin|sku)|[a-z]I[dD]$")


def is_ordered(field: str, values: Sequence[Any]) -> bool:
    """Whether a field's sorted ``values`` are dates, or numbers that are not ids.

    >>> is_ordered("week", [1, 2]), is_ordered("shop_id", [1, 2]), is_ordered("x", ["2008Q1"])
    (True, False, True)
    """
    if all(isinstance(x, int | float) and not isinstance(x, bool) for x in values):
        return not _ID_FIELD.search(field)
    return all(isinstance(x, datetime.date) or re.match(r"\d{4}(-|Q|$)", str(x)) for x in values)


def adjusted_shares(
    documents: NDArray[Any], totals: NDArray[Any], expected: Scores
) -> list[Scores]:
    """The share in each period if its texts were as long as all are, and its 95% band.

    This is indirect standardization, with Wilson's interval. Periods are along the last axis.
    """
    with np.errstate(divide="ignore", invalid="ignore"):
        overall = documents.sum(axis=-1, keepdims=True) / totals.sum()
        factors = np.where(expected > 0, overall * totals / expected, 1)
        shares, z2 = documents / totals, _Z_95**2
        middles = (documents + z2 / 2) / (totals + z2)
        margins = _Z_95 * np.sqrt(documents * (1 - shares) + z2 / 4) / (totals + z2)
    band = np.minimum(middles - margins, shares), np.maximum(middles + margins, shares)
    return [(factors * x).clip(0, 1) for x in (shares, *band)]


def outcome_trend(
    outcome: Scores, codes: NDArray[np.int32], n_values: int, is_tested: bool
) -> OutcomeTrend:
    """``outcome`` is NaN, or ``codes`` -1, for a document that is left out.

    The direction is by the same test for a linear trend as a theme's, without the bands of length.
    """
    from scipy import special

    known = (codes >= 0) & ~np.isnan(outcome)
    # In this order, the sums do not depend on that of the rows.
    order = np.argsort(outcome[known])
    codes, outcome = codes[known][order], outcome[known][order]
    sizes, sums = (np.bincount(codes, x, n_values) for x in (None, outcome))
    with np.errstate(divide="ignore", invalid="ignore"):
        means = sums / sizes
        squares = np.bincount(codes, (outcome - means[codes]) ** 2, n_values)
        margins = special.stdtrit(sizes - 1, 0.975) * np.sqrt(squares / (sizes - 1) / sizes)
    direction = "none"
    if is_tested and np.count_nonzero(sizes) > 1 and np.ptp(outcome):
        excess, variances = sums - sizes * outcome.mean(), sizes * outcome.var(ddof=1)
        times = np.arange(n_values) - codes.mean()
        z = times @ excess / np.sqrt(_dispersion(excess, variances) * (times**2 @ variances))
        direction = "rising" if z > _Z_95 else "falling" if z < -_Z_95 else "none"
    return OutcomeTrend(sizes.astype(np.int64), means, margins.astype(float), direction)


class Trends:
    """Follows sets of phrases over some fields. ``add`` each set in turn, and then ``finish``.

    Parameters
    ----------
    class_ids, lengths : int arrays
        Each document's class, of ``n_classes``, or -1 if it is left out, and its number of words.
    fields : dict
        For each name, each document's code, or -1, and the sorted values that the codes stand for.
    """

    def __init__(
        self,
        class_ids: NDArray[np.integer[Any]],
        n_classes: int,
        lengths: NDArray[np.integer[Any]],
        fields: Mapping[str, tuple[NDArray[np.int32], NDArray[Any]]],
    ) -> None:
        self._class_ids, self._fields = class_ids, {}
        if fields:
            bands = (np.log1p(lengths, dtype=float) / math.log(_BAND)).astype(np.uint8)
            for name, (codes, values) in fields.items():
                self._fields[name] = _Field(name, codes, values, class_ids, n_classes, bands)

    def add(self, number: int, postings: NDArray[np.integer[Any]]) -> None:
        """A set of class ``number``, with the documents of all classes that hold it."""
        for field in self._fields.values():
            field.add(postings, self._class_ids[postings] == number)

    def finish(self) -> dict[str, Trend]:
        return {name: field.finish() for name, field in self._fields.items()}


class _Field:
    def __init__(
        self,
        name: str,
        codes: NDArray[np.int32],
        values: NDArray[Any],
        class_ids: NDArray[np.integer[Any]],
        n_classes: int,
        bands: NDArray[np.uint8],
    ) -> None:
        # SciPy takes longer to import than a small contrast without trends takes to run.
        from scipy import sparse

        self._codes, self._bands = codes, bands
        self._values = values.astype("M8[s]" if values.dtype.kind == "M" else values.dtype).tolist()
        known = (codes >= 0) & (class_ids >= 0)
        codes, n_values = codes[known], len(values)
        cells = class_ids[known].astype(np.intp) * n_values + codes
        self._sizes = np.bincount(cells, minlength=n_classes * n_values).reshape(n_classes, -1)
        ones, shape = np.ones(len(codes), dtype=np.int32), (n_values, int(bands.max()) + 1)
        by_band = sparse.csr_array((ones, (codes, bands[known])), shape=shape)
        totals = self._sizes.sum(axis=0)
        self._by_length = _Table(by_band)
        self._pooled = _Table(sparse.csr_array(totals[:, None]))
        self._is_tested = is_ordered(name, self._values) and np.count_nonzero(totals) > 1
        self._rows: list[tuple[NDArray[Any], ...]] = []
        self._changes: list[tuple[float, str]] = []

    def add(self, postings: NDArray[np.integer[Any]], is_inside: NDArray[np.bool_]) -> None:
        known = self._codes[postings] >= 0
        postings, n_values = postings[known], len(self._values)
        codes = self._codes[postings]
        observed = np.bincount(codes, minlength=n_values)
        inside = np.bincount(codes[is_inside[known]], minlength=n_values)
        in_bands = np.bincount(self._bands[postings], minlength=len(self._by_length.sizes))
        plain = self._pooled, np.array([len(postings)])
        adjusted = self._by_length, in_bands
        if self._by_length.variance(in_bands) < (1 - _MOST_EXPLAINED) * plain[0].variance(plain[1]):
            adjusted = plain
        expected = adjusted[0].expected(adjusted[1])
        counts = (x.astype(np.int32) for x in (inside, observed - inside))
        self._rows.append((*counts, expected.astype(np.float32)))
        if self._is_tested:
            self._changes.append(_change(*(x.tests(observed, own) for x, own in (adjusted, plain))))

    def finish(self) -> Trend:
        shape = len(self._rows), len(self._values)
        inside, outside, expected = (
            np.array([row[at] for row in self._rows]).reshape(shape) for at in range(3)
        )
        directions = ["none"] * len(self._rows)
        p = np.array([p for p, _ in self._changes])
        order = np.argsort(p)
        for at in order[q_values(p[order], len(p)) < FALSE_DISCOVERY_RATE]:
            directions[at] = self._changes[at][1]
        return Trend(self._values, self._sizes, inside, outside, expected, directions)


def _change(adjusted: Scores, plain: Scores) -> tuple[float, str]:
    """The likeliest direction and its p-value, from the ``tests`` with and without length.

    A change must show in both. Without length, longer texts pass for a rise. With it, a phrase that
    lengthens its own texts seems to fall when the others grow.
    """
    p = np.maximum(adjusted[1], plain[1])
    # A spike is also a slight rise, and a rise also ends high. The one that fits better names it.
    fits = np.where(p <= max(p.min(), _PLAUSIBLE), np.minimum(adjusted[0], plain[0]), -np.inf)
    best = int(np.argmax(fits))
    return min(len(p) * p.min(), 1), ("rising", "falling", "spike")[best]


class _Table:
    """The number of documents by period and stratum. Methods take those of a set by stratum."""

    def __init__(self, counts: Any) -> None:
        self._counts = counts.astype(float)
        self.sizes = np.asarray(self._counts.sum(axis=0))
        self._totals = np.asarray(self._counts.sum(axis=1))
        self._periods = np.flatnonzero(self._totals)
        times = np.arange(len(self._totals), dtype=float)
        # What a change is tested against: the time, and whether the period is the last.
        self._shapes = np.array([times, times == self._periods.max(initial=0)])
        sums, squares = (x @ self._counts for x in (self._shapes, self._shapes**2))
        self._spreads = np.maximum(squares - sums**2 / self.sizes.clip(1), 0)

    def expected(self, holding: Indices) -> Scores:
        return np.asarray(self._counts @ (holding / self.sizes.clip(1)))

    def variance(self, holding: Indices) -> float:
        return float(self._variances(holding) @ self.sizes)

    def _variances(self, holding: Indices) -> Scores:
        """Of whether one document of each stratum holds the set."""
        sizes = self.sizes
        return np.asarray(holding * (sizes - holding) / (sizes * (sizes - 1)).clip(1))

    def tests(self, observed: Indices, holding: Indices) -> Scores:
        """The z-scores and then the p-values of a rise, a fall and a spike, by Mantel's test."""
        from scipy import special

        expected, variances = self.expected(holding), self._variances(holding)
        excess = observed - expected
        dispersion = _dispersion(excess, self._counts @ variances)
        deviations = np.sqrt(dispersion * (self._spreads @ variances)).clip(1e-9)
        sums = self._shapes @ excess
        # Half a document is the correction for continuity.
        rise, spike = np.sign(sums) * (np.abs(sums) - 0.5).clip(0) / deviations
        z = np.array([rise, -rise, spike if len(self._periods) > 2 else -np.inf])
        p = special.ndtr(-z)
        # The last period may have only begun, and the normal tail is too thin for its few texts.
        last = self._periods[-1]
        found, size = observed[last], self._totals[last]
        tail = special.bdtrc(found - 1, int(size), min(expected[last] / size, 1)) if found else 1
        p[2] = max(p[2], tail)
        return np.array([z, p])


def _dispersion(excess: Scores, variances: Scores) -> float:
    """How many times chance's variance there is between periods, as with seasons or events.

    It is taken from the steps between neighbours, less the slope and the largest step, so that
    the change that is tested does not count against itself.
    """
    times = np.flatnonzero(variances > 0)
    if len(times) < _FEWEST_FOR_DISPERSION:
        return 1
    weights, levels = variances[times], excess[times] / variances[times]
    centred = times - np.average(times, weights=weights)
    slope = (weights * centred) @ levels / (weights @ centred**2)
    steps = np.diff(levels - slope * centred) ** 2 / (1 / weights[1:] + 1 / weights[:-1])
    return max(float(np.sort(steps)[:-1].mean()), 1)
