"""Counts as the scores read them: floats, since their products pass 64 bits."""

from collections.abc import Callable
from functools import cache, cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..common.arrays import Indices, Scores
from .patterns import Block
from .table import CountTable


class Frequencies:
    """A row for each of two classes, of which the second is positive, and a column for each term.

    ``read`` makes each array by its name, and only if a score asks for it.
    """

    def __init__(self, read: Callable[[str], Scores]) -> None:
        self._read = cache(read)

    @property
    def df(self) -> Scores:
        return self._read("df")

    @property
    def tf(self) -> Scores:
        return self._read("tf")

    @property
    def n_docs(self) -> Scores:
        return self._read("n_docs")

    @property
    def n_tokens(self) -> Scores:
        return self._read("n_tokens")

    @cached_property
    def n(self) -> Scores:
        """The number of documents."""
        return self.sum(self.n_docs)

    def sum(self, values: Scores) -> Scores:
        """The sum over each term's classes."""
        return np.asarray(values[0] + values[1])

    def each(self, values: Scores) -> Scores:
        """Broadcasts a value for each term to each of that term's classes."""
        return values

    def sum_elsewhere(self, weight: Callable[[Scores], Scores]) -> Scores | float:
        """The sum of ``weight(n_docs)`` over the classes that ``sum`` leaves out."""
        return 0.0

    def balanced(self) -> "Frequencies":
        """As if the classes were of equal size, which QER, SAIG and DFD assume."""
        mean = self.n / 2
        # Multiplying first keeps a term that is in every document exactly so.
        return Frequencies(lambda name: self._read(name) * mean / self.n_docs)


class SparseFrequencies(Frequencies):
    """Any number of classes. Each array has an entry for each term in each class that has it."""

    def __init__(self, table: CountTable, block: Block) -> None:
        super().__init__(partial(_read_cells, table, block, slice(None)))
        self.block, self._table = block, table

    @cached_property
    def n(self) -> Scores:
        return np.array(self._table.total_docs, dtype=np.float64)

    def sum(self, values: Scores) -> Scores:
        return self.block.sum(values)

    def each(self, values: Scores) -> Scores:
        return self.block.each(values)

    def sum_elsewhere(self, weight: Callable[[Scores], Scores]) -> Scores:
        weights = weight(self._table.n_docs.astype(np.float64))
        # Sums of the rounded weights are exact, so a huge class cannot drown a small one.
        scale = 2.0 ** (50 - np.frexp(weights.sum())[1])
        rounded = np.round(weights * scale) / scale
        sums = np.zeros(len(self.block.lengths))
        for part in filter(np.any, (rounded, weights - rounded)):
            sums += part.sum() - self.sum(part.take(self.block.classes))
        return np.where(self.block.lengths < len(weights), sums, 0)

    @cached_property
    def pooled(self) -> Frequencies:
        """All the classes as one, with an entry for each term."""
        # A reference to `self` would be a cycle, and keep these arrays until the next collection.
        block, table, read_cells = self.block, self._table, self._read

        def read(name: str) -> Scores:
            if name in ("df", "tf"):
                return block.sum(read_cells(name))
            return np.array(getattr(table, name).sum(), dtype=np.float64)

        return Frequencies(read)

    def of_cells(self, cells: Indices) -> Frequencies:
        """Only the entries at ``cells``."""
        return Frequencies(partial(_read_cells, self._table, self.block, cells))

    def against_rest(
        self, classes: NDArray[Any], cells: Indices, terms: Indices | slice = slice(None)
    ) -> Frequencies:
        """For each of ``terms``, one class as positive and the others as negative.

        ``cells`` are the places of those ``classes`` in the arrays, or -1 where they lack the term.
        """

        def read(name: str) -> Scores:
            whole = getattr(self.pooled, name)
            if name in ("df", "tf"):
                own, whole = self.block.pick(self._read(name), cells), whole[terms]
            else:
                own = getattr(self._table, name).astype(np.float64).take(classes)
            return np.stack([whole - own, own])

        return Frequencies(read)


def _read_cells(table: CountTable, block: Block, cells: Indices | slice, name: str) -> Scores:
    if name in ("df", "tf"):
        return np.asarray(getattr(block, name)[cells], dtype=np.float64)
    return np.asarray(getattr(table, name), dtype=np.float64).take(block.classes[cells])
