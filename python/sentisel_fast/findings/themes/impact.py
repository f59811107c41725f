"""What each theme costs: one least-squares fit of an outcome on all the themes, within strata."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse, special

from ... import _core

# The fit holds this many square matrices with a side for each theme, and this much of each posting.
_SQUARES, _BYTES_PER_POSTING = 6, 40
# The fit takes the cube of their number.
_MOST_THEMES = 3000


def impacts(
    outcome: NDArray[np.float64],
    stratum_ids: NDArray[np.integer[Any]],
    postings: Sequence[NDArray[np.uint32]],
    limits: _core.Limits,
) -> NDArray[np.float64]:
    """A row for each theme: its impact, and the two ends of a 95% interval.

    The impact is the theme's share of the texts, times minus its coefficient. Rows whose
    ``outcome`` is NaN are left out. A theme that the others and the strata determine has NaN.
    """
    if len(postings) > _MOST_THEMES:
        raise ValueError(
            f"An outcome can be fitted on {_MOST_THEMES:,} themes at most, and there are "
            f"{len(postings):,}. Lower k, or compare fewer classes."
        )
    n_bytes = 8 * _SQUARES * len(postings) ** 2 + _BYTES_PER_POSTING * sum(map(len, postings))
    with limits.reserve(n_bytes, "the fit of the outcome", "Raise memory_limit or lower k."):
        is_known = ~np.isnan(outcome)
        # Sums of squares lose digits far from zero. Less the median, ratings still sum exactly.
        y = np.where(is_known, outcome - np.median(outcome[is_known]), 0)
        offsets, rows = np.cumsum([0, *map(len, postings)]), np.concatenate(postings)
        themes = sparse.csr_array((is_known[rows] * 1.0, rows, offsets), (len(postings), len(y)))
        known = np.flatnonzero(is_known)
        strata = sparse.csr_array(
            (np.ones(len(known)), (known, stratum_ids[known])), (len(y), stratum_ids.max() + 1)
        )
        coefficients, margins = _fit(themes, y, strata)
    shares = themes.sum(axis=1)[:, None] / len(known)
    ends = np.column_stack([-coefficients, -coefficients - margins, -coefficients + margins])
    return np.where(shares > 0, shares * ends, 0.0)


def _fit(
    themes: Any, y: NDArray[np.float64], strata: Any
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The coefficients and their margins of error, with an intercept for each stratum.

    Taking each stratum's means out of the sums gives the same fit as a column for each stratum
    would (the Frisch-Waugh-Lovell theorem).
    """
    sizes = strata.sum(axis=0)
    weights = 1 / np.maximum(sizes, 1)
    counts, sums = themes @ strata, y @ strata
    gram = (themes @ themes.T - counts @ sparse.diags_array(weights) @ counts.T).toarray()
    moments = themes @ y - counts @ (weights * sums)
    values, vectors = np.linalg.eigh(gram)
    is_kept = values > 1e-10 * max(values[-1], 1)
    values, vectors = values[is_kept], vectors[:, is_kept]
    coefficients = vectors @ (moments @ vectors / values)
    freedom = int(sizes.sum()) - np.count_nonzero(sizes) - len(values)
    squares = max(y @ y - weights @ sums**2 - coefficients @ moments, 0)
    errors = np.sqrt(vectors**2 @ (1 / values) * squares / max(freedom, 1))
    is_estimable = ((vectors**2).sum(axis=1) > 1 - 1e-6) & (freedom > 0)
    return np.where(is_estimable, coefficients, np.nan), special.stdtrit(freedom, 0.975) * errors
