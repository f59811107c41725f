"""A table's counts as the arrays of a saved file."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..common.arrays import narrowed
from .patterns import Patterns
from .table import CountTable, Integers

_MISFIT = "its terms, classes and counts do not fit together"
_IMPOSSIBLE = "it holds counts that no documents could have"


def to_arrays(table: CountTable) -> dict[str, NDArray[Any]]:
    patterns = table.compacted().patterns
    return {
        "term_patterns": narrowed(patterns.term_patterns),
        "pattern_lengths": narrowed(np.diff(patterns.offsets)),
        "cell_classes": narrowed(patterns.classes),
        "cell_df": patterns.df,
        "cell_tf": patterns.tf,
    }


def from_arrays(arrays: Mapping[str, NDArray[Any]], n_docs: Integers, n_terms: int) -> Patterns:
    """Raises ``ValueError`` unless they are counts of ``n_terms`` in classes of these sizes."""
    patterns = _patterns(arrays, len(n_docs), n_terms)
    for block in patterns.blocks():
        df, tf, classes = block.df, block.tf, block.classes.astype(np.intp)
        if not ((df > 0) & (df <= n_docs[classes]) & (df <= tf) & (tf < 2**63)).all():
            raise ValueError(_IMPOSSIBLE)
        order = block.each(np.arange(len(block.lengths))) * len(n_docs) + classes
        if (np.diff(order) <= 0).any():
            raise ValueError(_MISFIT)
    return patterns


def _patterns(arrays: Mapping[str, NDArray[Any]], n_classes: int, n_terms: int) -> Patterns:
    names = "term_patterns", "pattern_lengths", "cell_classes", "cell_df", "cell_tf"
    term_patterns, lengths, classes, df, tf = (_whole_numbers(arrays[name]) for name in names)
    offsets = np.zeros(len(lengths) + 1, dtype=np.int64)
    np.cumsum(lengths, dtype=np.int64, out=offsets[1:])
    shaped = term_patterns.shape == (n_terms,) and classes.shape == df.shape == tf.shape == (
        offsets[-1],
    )
    bounds = (term_patterns, len(lengths)), (classes, n_classes), (lengths, n_classes + 1)
    if not shaped or any(len(values) and int(values.max()) >= end for values, end in bounds):
        raise ValueError(_MISFIT)
    term_patterns, classes = (
        term_patterns.astype(np.uint32, copy=False),
        classes.astype(np.uint16, copy=False),
    )
    return Patterns(term_patterns, offsets, classes, df, tf)


def _whole_numbers(values: NDArray[Any]) -> NDArray[Any]:
    """In an unsigned type of this machine's byte order."""
    if values.dtype.kind not in "iu" or values.min(initial=0) < 0:
        raise ValueError(_IMPOSSIBLE)
    return values.astype(f"u{values.itemsize}", copy=False)
