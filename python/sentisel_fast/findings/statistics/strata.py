"""Groups of documents that may be compared: those of like length and the same ``within``."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ...common.arrays import Indices

# The longest document of a band over its shortest. Bands are wider where `within` leaves few
# documents to each of its values, since a band with only one class in it tells nothing.
_NARROW_BAND, _WIDE_BAND = 1.2, 1.5
_FEWEST_FOR_NARROW = 400
# A band with less than this share of the documents joins its neighbour, up to this width. Otherwise
# texts that are longer only by a phrase could have a band to themselves, and hide that phrase.
_SMALL_BAND, _WIDEST_BAND = 0.05, 2.1


class Cells(NamedTuple):
    """A cell is one class in one stratum. The two arrays after the first have an entry for each."""

    of_document: Indices
    strata: Indices
    classes: Indices
    # A sparse array of strata × classes: each class's share of each stratum.
    shares: Any


class Strata:
    """Each document's stratum, and the size of each class in each stratum."""

    def __init__(
        self, classes: Indices, lengths: NDArray[np.uint32], within: Indices | None
    ) -> None:
        groups = np.zeros(len(classes), dtype=np.intp) if within is None else within + 1
        is_roomy = len(classes) >= _FEWEST_FOR_NARROW * np.count_nonzero(np.bincount(groups))
        bands = _bands(lengths, _NARROW_BAND if is_roomy else _WIDE_BAND)
        _, self.of_document = np.unique(groups * (bands.max() + 1) + bands, return_inverse=True)
        self.sizes = np.bincount(self.of_document)
        self.n_classes = int(classes.max()) + 1
        # Only the cells that have documents are listed: there may be millions of others.
        keys = self.of_document * self.n_classes + classes
        self._cells, self._cell_of, self._cell_sizes = np.unique(
            keys, return_inverse=True, return_counts=True
        )

    def class_sizes(self, strata: Indices, number: int) -> NDArray[np.intp]:
        """The documents of class ``number`` in each of ``strata``."""
        keys = strata * self.n_classes + number
        at = np.searchsorted(self._cells, keys).clip(max=len(self._cells) - 1)
        return np.where(self._cells[at] == keys, self._cell_sizes[at], 0)

    def cells(self) -> Cells:
        """Strata whose classes have the same shares are taken as one. Small ones often do."""
        strata, classes = np.divmod(self._cells, self.n_classes)
        shares = self._cell_sizes / self.sizes[strata]
        mixes = np.bincount(
            strata, shares * np.random.default_rng(0).random(self.n_classes)[classes]
        )
        _, firsts, merged = np.unique(mixes, return_index=True, return_inverse=True)
        keys, cells = np.unique(merged[strata] * self.n_classes + classes, return_inverse=True)
        by_stratum = sparse.csr_array((shares, (strata, classes)))[firsts]
        return Cells(cells[self._cell_of], *np.divmod(keys, self.n_classes), by_stratum)

    def comparable(self) -> int:
        """The documents that have one of another class in their stratum."""
        is_mixed = self._cell_sizes < self.sizes[self._cells // self.n_classes]
        return int(self._cell_sizes[is_mixed].sum())


def _bands(lengths: NDArray[np.uint32], width: float) -> Indices:
    """For each length, a number that it shares with those that are about as long."""
    steps = (np.log1p(lengths) / math.log(width)).astype(np.intp)
    sizes, most_steps = np.bincount(steps), int(math.log(_WIDEST_BAND, width))
    bands, first = np.zeros(len(sizes), dtype=np.intp), int(steps.min())
    for step in np.flatnonzero(sizes).tolist():
        is_small = min(sizes[first:step].sum(), sizes[step]) < _SMALL_BAND * len(lengths)
        first = first if is_small and step - first < most_steps else step
        bands[step] = first
    return bands[steps]
