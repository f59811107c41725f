"""What a pass keeps beside its rows: where each came from, and the fields that were asked for."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from .. import _core
from ..common.inputs import column_values
from .options import Field

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


class Column(NamedTuple):
    """A field's value in each row."""

    codes: NDArray[np.int32]
    """Each row's place in `values`, or -1 if it has no value."""
    values: NDArray[Any]
    """The distinct values in order: numbers if all are, dates by time, or else text as written."""

    @classmethod
    def of(cls, column: Any, name: str = "field") -> Column:
        """From a list or a column in memory. `name` is how errors call it.

        >>> Column.of(["b", None, "a", "b"])
        Column(codes=array([ 1, -1,  0,  1], dtype=int32), values=array(['a', 'b'], dtype=object))
        """
        import numpy as np
        import pandas as pd

        column = column_values(column, name)
        if not (hasattr(column, "iloc") or isinstance(column, list)):
            column = np.asarray(column)
        # As objects, long whole numbers beside a missing one do not turn into floats.
        series = pd.Series(column, dtype=object if isinstance(column, list) else None)
        codes, values = pd.factorize(series, sort=True)
        # A blank is no value, as in a file. Otherwise all unsigned reviews would have one author.
        has_value = np.array([not isinstance(x, str) or bool(x.strip()) for x in values], bool)
        places = np.append(np.where(has_value, np.cumsum(has_value) - 1, -1), -1)
        return cls(places[codes].astype(np.int32), np.asarray(values[has_value].infer_objects()))


def ambiguous_date(values: NDArray[Any]) -> str | None:
    """A date such as 03/04/2008, if `values` are all dates and none tells its day from its month.

    >>> ambiguous_date(["01/01/2008", "03/04/2008"]), ambiguous_date(["03/04/2008", "13/04/2008"])
    ('03/04/2008', None)
    """
    if not all(_core.is_date(str(x), True) and _core.is_date(str(x), False) for x in values):
        return None
    return next((str(x) for x in values if _core.is_date(str(x)) is None), None)


class Written(NamedTuple):
    """A field exactly as the rows have it."""

    codes: NDArray[np.uint32]
    values: list[str | None]
    is_literal: NDArray[np.bool_]
    """For each of `values`, whether it is JSON other than a string, such as a number."""


class Start(NamedTuple):
    """Where a part of a pass begins."""

    file: int
    row: int
    rows_are_files: bool


class Side:
    """Origins and kept fields. Each array has an entry for each delivered row, in row order."""

    def __init__(
        self,
        paths: Sequence[str],
        kept: _core.Side,
        fields: Sequence[Field],
        starts: Sequence[Start],
        exact: bool,
    ) -> None:
        self._paths = paths
        """Without a URL's secrets, since results show them."""
        self._kept, self._fields, self._starts, self._exact = kept, fields, starts, exact

    def origins(self, rows: Sequence[int]) -> tuple[list[str], list[int]]:
        """The path of each of `rows`, and its number among the data rows there, from 0."""
        paths, numbers = [], []
        for part, offset in self._kept.origins(rows):
            file, row, rows_are_files = self._starts[part]
            paths.append(self._paths[file + offset if rows_are_files else file])
            numbers.append(row if rows_are_files else row + offset)
        return paths, numbers

    @cached_property
    def columns(self) -> dict[Field, Column]:
        return {name: self._column(index) for index, name in enumerate(self._fields)}

    def written(self, name: Field) -> Written:
        return Written(*self._kept.written(self._fields.index(name)))

    def _column(self, index: int) -> Column:
        import numpy as np

        codes, values = self._kept.ordered(index, self._exact)
        is_text = not values or isinstance(values[0], str)
        return Column(codes, np.array(values, dtype=object if is_text else None))
