"""Checks of the options that several entry points share."""

from __future__ import annotations

import math
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


def whole_number(name: str, value: Any, lowest: int = 1) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise TypeError(f"{name} must be a whole number, not {value!r}.")
    if int(value) < lowest:
        raise ValueError(f"{name} must be at least {lowest}, not {value}.")
    return int(value)


def ngram_range(value: Any) -> tuple[int, int]:
    if not isinstance(value, tuple | list) or len(value) != 2:
        raise TypeError(f"ngram_range must be a pair such as (1, 2), not {value!r}.")
    low, high = (whole_number("Each end of ngram_range", end) for end in value)
    if low > high:
        raise ValueError(f"ngram_range={value!r} is backwards. Put the shorter length first.")
    if high >= 2**31:
        raise ValueError(f"ngram_range={value!r} is longer than any document can be.")
    return low, high


class DfRange(NamedTuple):
    """The fewest and the most documents that a term may be in."""

    low: int
    high: int

    def holds(self, df: NDArray[np.int64]) -> NDArray[np.bool_]:
        return (self.low <= df) & (df <= self.high)

    def prunes(self, n_docs: int) -> bool:
        """Whether a term of a corpus of ``n_docs`` could fall outside it."""
        return self.low > 1 or self.high < n_docs


def df_range(min_df: Any, max_df: Any, n_docs: int) -> DfRange:
    """As in scikit-learn, a float is a share of ``n_docs``."""
    low, high = _documents("min_df", min_df, n_docs), _documents("max_df", max_df, n_docs)
    return DfRange(max(math.ceil(low), 1), min(math.floor(high), n_docs))


def _documents(name: str, value: Any, n_docs: int) -> float:
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} must be a number of documents or a share, not {value!r}.")
    if isinstance(value, Integral):
        return min(whole_number(name, value, lowest=0), 2**62)
    if not 0 <= float(value) <= 1:
        raise ValueError(
            f"{name}={value} is a share of the documents, so it must be from 0.0 to 1.0. "
            "For a number of documents, pass a whole number."
        )
    return float(value) * n_docs


def k_or_all(k: Any) -> int | None:
    """The number of terms to select, or None for no selection."""
    return None if k is None or (isinstance(k, str) and k == "all") else whole_number("k", k)
