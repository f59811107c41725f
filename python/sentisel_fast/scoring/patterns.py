"""How a table stores its counts: each term points at a pattern, and patterns are sparse.

Most terms are rare, and millions of them share a few thousand patterns of counts. Two patterns may
be equal, and some may belong to no term.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from .. import _core
from ..common import resources
from ..common.arrays import Indices
from ..common.csr import Csr

# Work on this many cells at a time keeps NumPy's temporary arrays in cache.
_CELLS_PER_BLOCK = 1 << 14
# A table of this many cells is worth threads. With small blocks they would wait for the GIL.
_LARGE_TABLE, _LARGE_BLOCK_FACTOR = 1 << 20, 4


class Patterns(NamedTuple):
    """Pattern ``p`` has the cells from ``offsets[p]`` to ``offsets[p + 1]``, in order of class.

    A cell is a class with its DF and TF, which are never 0. They are of any unsigned type, except
    that the TF of a matrix of weights is float64.
    """

    # The pattern of each term.
    term_patterns: NDArray[np.uint32]
    offsets: NDArray[np.int64]
    classes: NDArray[np.uint16]
    df: NDArray[Any]
    tf: NDArray[Any]

    @classmethod
    def from_dense(cls, df: NDArray[Any], tf: NDArray[Any]) -> Self:
        """From whole numbers, classes × terms."""
        flat = _unsigned(df.ravel()), _unsigned(tf.ravel())
        return cls(*_core.patterns_of_dense(*flat, df.shape, resources.default_limits()))

    @classmethod
    def from_matrix(cls, csr: Csr, classes: Indices, n_classes: int, limits: _core.Limits) -> Self:
        """From a document-term matrix. Rows of class -1 are left out."""
        return cls(*_core.class_counts(csr, classes, n_classes, limits))._with_tf_like(csr.data)

    @property
    def n_patterns(self) -> int:
        return len(self.offsets) - 1

    @property
    def is_large(self) -> bool:
        return len(self.df) >= _LARGE_TABLE

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in self)

    def compacted(self, n_classes: int) -> "Patterns":
        """Only the patterns in use, in a form that depends on the counts alone."""
        addend = Addend(self._replace(tf=_unsigned(self.tf)), None, np.arange(n_classes))
        return total([addend], n_classes, len(self.term_patterns))._with_tf_like(self.tf)

    def blocks(self) -> Iterator["Block"]:
        """All the patterns, a run at a time. There is at least one block."""
        size = _CELLS_PER_BLOCK * (_LARGE_BLOCK_FACTOR if self.is_large else 1)
        marks = np.arange(size, self.offsets[-1], size)
        cuts = sorted(set(np.searchsorted(self.offsets, marks).tolist()))
        for start, stop in pairwise([0, *cuts, self.n_patterns]):
            yield Block(self, slice(start, stop))

    def term_sums(self, name: str) -> NDArray[Any]:
        """For each pattern, the sum over the classes of ``"df"`` or ``"tf"``."""
        return np.concatenate([block.sum(widened(getattr(block, name))) for block in self.blocks()])

    def class_sums(self, name: str, n_classes: int) -> NDArray[Any]:
        """For each class, the sum over the terms of ``"df"`` or ``"tf"``."""
        uses = np.zeros(self.n_patterns, dtype=np.int64)
        np.add.at(uses, self.term_patterns, 1)
        sums = np.zeros(n_classes, dtype=widened(getattr(self, name)[:0]).dtype)
        for block in self.blocks():
            values = widened(getattr(block, name)) * block.each(uses[block.patterns])
            np.add.at(sums, block.classes, values)
        return sums

    def of_class(self, name: str, classes: NDArray[Any] | int) -> NDArray[Any]:
        """For each pattern, its ``"df"`` or ``"tf"`` in its entry of ``classes``."""
        classes = np.broadcast_to(classes, self.n_patterns)
        return np.concatenate(
            [
                widened(block.pick(getattr(block, name), block.cells_of(classes[block.patterns])))
                for block in self.blocks()
            ]
        )

    def dense(self, name: str, n_classes: int) -> NDArray[Any]:
        """``"df"`` or ``"tf"``, classes × terms."""
        values, limits = getattr(self, name), resources.default_limits()
        cells = self.offsets, self.classes, _unsigned(values)
        dense = _core.dense_counts(self.term_patterns, *cells, n_classes, limits)
        return dense.view(np.float64) if values.dtype.kind == "f" else dense

    def term_cells(self) -> tuple[Indices, Indices]:
        """Each term's number of cells, and the places of all terms' cells in turn."""
        starts = self.offsets[self.term_patterns]
        lengths = self.offsets[1:][self.term_patterns] - starts
        places = np.repeat(starts - (np.cumsum(lengths) - lengths), lengths)
        places += np.arange(len(places))
        return lengths, places

    def _with_tf_like(self, values: NDArray[Any]) -> Self:
        """Views TF as floats if ``values`` are. The core passes floats along as their bits."""
        if values.dtype.kind != "f":
            return self
        return self._replace(tf=self.tf.astype(np.uint64, copy=False).view(np.float64))


class Block:
    """Consecutive patterns. Its methods turn values by cell into values by pattern, and back."""

    def __init__(self, source: Patterns, patterns: slice) -> None:
        offsets = source.offsets[patterns.start : patterns.stop + 1]
        cells = slice(offsets[0], offsets[-1])
        self.patterns, self.lengths = patterns, np.diff(offsets)
        self.classes, self.df, self.tf = source.classes[cells], source.df[cells], source.tf[cells]
        self._filled = np.flatnonzero(self.lengths)
        self._starts = offsets[self._filled] - offsets[0]

    def each(self, values: NDArray[Any]) -> NDArray[Any]:
        """For each cell, its pattern's value."""
        return np.repeat(values, self.lengths)

    def sum(self, values: NDArray[Any]) -> NDArray[Any]:
        sums = np.zeros(len(self.lengths), dtype=values.dtype)
        sums[self._filled] = np.add.reduceat(values, self._starts)
        return sums

    def cells_of(self, classes: NDArray[Any]) -> Indices:
        """For each pattern, its cell of its entry in ``classes``, or -1 if it has none."""
        found = np.flatnonzero(self.classes == self.each(classes))
        cells = np.full(len(self.lengths), -1)
        cells[self._filled[np.searchsorted(self._starts, found, side="right") - 1]] = found
        return cells

    @staticmethod
    def pick(values: NDArray[Any], cells: Indices) -> NDArray[Any]:
        """The values of ``cells``, with 0 for -1."""
        return values[cells] * (cells >= 0) if len(values) else np.zeros(len(cells), values.dtype)


class Addend(NamedTuple):
    patterns: Patterns
    # Each term's place in the sum, ascending, or -1 to leave it out. None keeps their places.
    places: Indices | None
    # Each class's position in the sum, or -1 to leave it out.
    classes: Indices
    # To subtract counts that the other addends hold.
    negative: bool = False


def total(addends: Sequence[Addend], n_classes: int, n_terms: int) -> Patterns:
    return Patterns(*_core.sum_patterns(addends, (n_classes, n_terms), resources.default_limits()))


def widened(values: NDArray[Any]) -> NDArray[Any]:
    """Stored counts as int64, or as they are if they are floats."""
    return values if values.dtype.kind == "f" else values.astype(np.int64)


def _unsigned(values: NDArray[Any]) -> NDArray[Any]:
    return values.view(f"u{values.itemsize}")
