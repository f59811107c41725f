"""How many times as common a term is in a class as in the like documents outside it."""

import math
from typing import NamedTuple

import numpy as np

from ...common.arrays import Indices, Mask
from .strata import Strata

_Z_95 = 1.959963984540054


class Ratio(NamedTuple):
    ratio: float
    ratio_low: float
    ratio_high: float


def risk_ratio(
    strata: Strata, number: int, holders: Indices, is_inside: Mask, sources: Indices | None
) -> Ratio:
    """Mantel and Haenszel's risk ratio, with Greenland and Robins' 95% interval.

    ``holders`` are the documents that hold the term. ``is_inside`` tells which of them are in class
    ``number``, and ``sources`` who wrote each.
    """
    present, places = np.unique(strata.of_document[holders], return_inverse=True)
    size, inside = strata.sizes[present].astype(np.float64), strata.class_sizes(present, number)
    outside = size - inside
    a, b = np.bincount(places, is_inside), np.bincount(places, ~is_inside)
    if not (b * inside).any():
        # Half a document keeps both ends finite. It is spread as the class's own holders are.
        spread = a * (outside > 0)
        b = b + 0.5 * spread / spread.sum()
    top, bottom = (a * outside / size).sum(), (b * inside / size).sum()
    variance = ((inside * outside * (a + b) - a * b * size) / size**2).sum() / (top * bottom)
    if sources is not None:
        variance *= _design_effect(sources[is_inside], sources[~is_inside])
    ratio, margin = top / bottom, math.exp(_Z_95 * math.sqrt(variance))
    return Ratio(float(ratio), float(ratio / margin), float(ratio * margin))


def _design_effect(*sides: Indices) -> float:
    """The factor by which the variance grows if each source's documents come and go together."""
    by_source = [np.unique(side, return_counts=True)[1] if len(side) else None for side in sides]
    # The variance of the log of a count n is about 1 / n. A side with none was given half of one.
    plain = sum(2 if n is None else 1 / n.sum() for n in by_source)
    clustered = sum(2 if n is None else (n**2).sum() / n.sum() ** 2 for n in by_source)
    return float(clustered / plain)
