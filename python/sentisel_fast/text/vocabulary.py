"""``vocabulary_``, which is a dict only for those who ask: making one takes longer than fitting."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from .. import _core


def _noting(method: Callable[..., Any]) -> Any:
    def edit(self: "Columns", /, *args: Any, **kwargs: Any) -> Any:
        self.is_edited = True
        return method(self, *args, **kwargs)

    return edit


class Columns(dict[Any, Any]):
    """Each term's column. It notes any edit, which the next matrix must then follow."""

    is_edited = False

    __setitem__ = _noting(dict.__setitem__)
    __delitem__ = _noting(dict.__delitem__)
    __ior__ = _noting(dict.__ior__)
    clear = _noting(dict.clear)
    pop = _noting(dict.pop)
    popitem = _noting(dict.popitem)
    setdefault = _noting(dict.setdefault)
    update = _noting(dict.update)

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)


def columns_of(terms: _core.Terms) -> Columns:
    return Columns(zip(terms.strings().tolist(), range(len(terms)), strict=True))


def terms_of(columns: Mapping[Any, Any]) -> _core.Terms | None:
    """None unless the terms are valid strings, and the columns 0, 1, 2 and so on."""
    terms, places = list(columns), np.array(list(columns.values()))
    if not terms or places.dtype.kind not in "iu" or not _core.are_texts(terms):
        return None
    order = np.argsort(places)
    if np.array_equal(places[order], np.arange(len(terms))):
        with suppress(UnicodeEncodeError):
            return _core.Terms.from_list(terms).take(order)
    return None
