"""A vectorizer's vocabulary: as the core's list of terms, and as the dict ``vocabulary_``.

The dict is made on first access, since making it takes longer than fitting. Users may then edit it
at any time, so it is compared with a copy before the core's list is used.
"""

import sys
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .routes import Inexact, escaped, unescaped

# What scikit-learn spends on a call and on a character, in comparisons of one entry of a dict.
_CALL_COST, _CHARACTER_COST = 3000, 3


class ColumnTerms(NamedTuple):
    """The term of each column. If ``is_escaped``, lone surrogates are held as their stand-ins."""

    terms: _core.Terms
    is_escaped: bool = False

    def strings(self) -> NDArray[np.object_]:
        strings = self.terms.strings()
        return np.array(list(map(unescaped, strings)), object) if self.is_escaped else strings


class Vocabulary:
    def __init__(self, terms: ColumnTerms | None, columns: Mapping[Any, Any] | None = None) -> None:
        self._terms, self._columns = terms, columns
        # The columns that `_terms` stands for.
        self._copy: dict[Any, Any] = {}
        self._may_be_edited = columns is not None
        # The cost of the calls that went to scikit-learn to spare a comparison.
        self._spent = 0.0

    def __bool__(self) -> bool:
        return self._columns is None or len(self._columns) > 0

    def columns(self) -> Any:
        """The dict, which the caller may edit."""
        if self._columns is None:
            assert self._terms is not None
            strings = self._terms.strings().tolist()
            self._copy = dict(zip(strings, range(len(strings)), strict=True))
            self._columns = self._copy.copy()
        self._may_be_edited = True
        return self._columns

    def terms(self) -> ColumnTerms | None:
        """None unless the terms are strings, and the columns 0, 1, 2 and so on."""
        if self._may_be_edited:
            if self._columns != self._copy:
                columns = dict(self._columns or {})
                self._terms, self._copy = _terms_of(columns), columns
                del columns
            # Only this object refers to the copy. If that goes for the dict too, it cannot change.
            self._may_be_edited = sys.getrefcount(self._columns) > sys.getrefcount(self._copy)
            self._spent = 0
        return self._terms

    def is_worth_comparing(self, size: Callable[[], float]) -> bool:
        """Whether ``terms`` would take less time than scikit-learn's code on so many characters."""
        if not self._may_be_edited:
            return True
        self._spent += _CALL_COST + _CHARACTER_COST * size()
        return self._spent >= len(self._columns or ())


def _terms_of(columns: dict[Any, Any]) -> ColumnTerms | None:
    terms, places = list(columns), np.array(list(columns.values()))
    if not terms or places.dtype.kind not in "iu" or not _core.are_texts(terms):
        return None
    order = np.argsort(places)
    if not np.array_equal(places[order], np.arange(len(terms))):
        return None
    try:
        return ColumnTerms(_core.Terms.from_list(terms).take(order))
    except UnicodeEncodeError:
        try:
            return ColumnTerms(_core.Terms.from_list(list(map(escaped, terms))).take(order), True)
        except Inexact:
            return None
