"""The one place that tells what kind of object a user has passed as `X`, `y` or a column.

Objects are told by their attributes, so none of their libraries is imported.
"""

from __future__ import annotations

import itertools
import sys
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal

from .. import _core

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

TableKind = Literal["pandas", "polars", "duckdb", "hugging face", "dataset", "arrow", "stream"]

_ROWS_INSPECTED = 100


def table_kind(value: Any) -> TableKind | None:
    """None unless `value` is a table in memory. A stream is any other with Arrow's interface."""
    library = _library(value)
    if library == "datasets" and isinstance(value, dict):
        raise TypeError(f"Pass one split of this data set: {', '.join(map(repr, value))}.")
    # First, since a query takes any other name for that of a column.
    if _is_query(value):
        return "duckdb"
    if hasattr(value, "dask"):
        raise TypeError("To count a Dask frame, pass it to sentisel_fast.distributed.count.")
    if hasattr(value, "iloc"):
        return "pandas" if value.ndim == 2 else None
    if library == "polars":
        return "polars" if hasattr(value, "collect_schema") else None
    if hasattr(value, "with_format") and hasattr(value, "select_columns"):
        return "hugging face"
    if library == "pyarrow" and hasattr(value, "scanner"):
        return "dataset"
    if library == "pyarrow" and hasattr(value, "column_names"):
        return "arrow"
    return (
        "stream" if hasattr(value, "__arrow_c_stream__") and not hasattr(value, "chunks") else None
    )


def is_arrow_column(value: Any) -> bool:
    """Whether the core can borrow the texts of `value` through Arrow's interface."""
    if hasattr(value, "iloc"):
        # pandas would export a column of Python strings by copying it.
        return getattr(getattr(value, "dtype", None), "storage", "").startswith("pyarrow")
    return hasattr(value, "__arrow_c_stream__") or hasattr(value, "__arrow_c_array__")


def spread_sample(X: Any, n: int) -> Any:
    """Up to `n` evenly spaced documents, or None if `X` cannot be sliced, as a generator cannot."""
    if _is_sequence(X) or hasattr(X, "slice") or hasattr(X, "iloc"):
        # A deque takes no slice, and Arrow's string views take no step.
        with suppress(TypeError, NotImplementedError):
            return X[:: len(X) // n + 1]
    return None


def is_transformed(dataset: Any) -> bool:
    """Whether a Hugging Face data set makes its rows with a function, so its table is not them."""
    return bool(getattr(dataset, "format", {}).get("type") == "custom")


def single_column(values: Any, name: str) -> Any:
    """`values`, or its only column if it is a table. `name` is how errors call it."""
    if _is_query(values) and len(values.columns) == 1:
        return values.fetchnumpy().popitem()[1]
    source = getattr(values, "source", None) if _library(values) == "datasets" else None
    if source is not None and hasattr(source, "format") and not is_transformed(source):
        # Iterating over a Hugging Face column would make a dict for each row.
        return source.with_format("arrow")[values.column_name]
    shape = getattr(values, "shape", None)
    if shape is None or len(shape) == 1:
        return values
    if len(shape) != 2 or shape[1] != 1:
        remedy = {
            "X": ", as in frame['text'], or read(frame) for texts with their labels and fields. "
            "In a ColumnTransformer, name it without a list",
            "y": ", as in frame['label']",
        }.get(name, "")
        raise ValueError(
            f"{name} has shape {tuple(shape)}, but must be one column. "
            f"Pass that column alone{remedy}."
        )
    if hasattr(values, "iloc"):
        return values.iloc[:, 0]
    if hasattr(values, "to_series"):
        return values.to_series()
    import numpy as np

    return values.column(0) if hasattr(values, "column") else np.asarray(values)[:, 0]


def column_values(values: Any, name: str) -> Any:
    """A column of labels or of a field, as a list or as something that NumPy takes exactly."""
    is_column = isinstance(values, Iterable) or hasattr(values, "__array__") or _is_query(values)
    if isinstance(values, str | bytes | Mapping | set) or not is_column:
        raise TypeError(
            f"{name} must be a list or column with a value for each document, not {values!r:.60}."
        )
    values = single_column(values, name)
    if hasattr(values, "to_pylist") and getattr(values, "null_count", False):
        # On its way to NumPy, a null in a chunked dictionary column would become another value.
        return values.to_pylist()
    if _library(values) == "polars" and (values.has_nulls() or "128" in str(values.dtype)):
        return values.to_list()
    if _is_masked_array(values):
        return values.tolist()
    return values if type(values) is list or hasattr(values, "__array__") else list(values)


def in_memory(X: Any, classes: NDArray[np.uint32] | None = None) -> _core.Input:
    """One pass for the core over documents that are not a `Corpus`."""
    if type(X) is list and X and type(X[0]) is str:
        # The checks below would take as long as predicting a short text.
        return _core.Input.from_iterable(X, classes)
    import numpy as np

    if isinstance(X, str | bytes | PathLike):
        raise TypeError(
            f"X is a single {type(X).__name__}, but must hold many documents. "
            "Pass [text] for one document, or read(path) for a file."
        )
    if hasattr(X, "__arrow_c_stream__") and hasattr(X, "fetchall"):
        return _core.Input.from_arrow(X, classes)
    X = single_column(X, "X")
    if hasattr(X, "iloc"):
        X = X.array.__arrow_array__() if is_arrow_column(X) else X.to_numpy()
    if is_arrow_column(X):
        return _core.Input.from_arrow(X, classes)
    if _is_masked_array(X):
        X = X.tolist()
    if isinstance(X, np.ndarray) and X.dtype.kind == "U" and X.dtype.isnative:
        code_points = np.require(X, requirements=["C", "A"]).view(np.uint32)
        return _core.Input.from_code_points(code_points.reshape(len(X), X.itemsize // 4), classes)
    # A mapping would give its keys, and a set has no order to match the labels or the rows.
    if isinstance(X, Mapping | set | frozenset) or not isinstance(X, Iterable):
        raise TypeError(
            f"X is of type {type(X).__name__}. Pass a list, a generator or a column of texts, "
            "or read(path)."
        )
    return _core.Input.from_iterable(_checked_for_table_rows(X), classes)


def _is_masked_array(value: Any) -> bool:
    """Without importing ``numpy.ma``, which takes as long as counting 10,000 reviews."""
    return "numpy.ma" in sys.modules and isinstance(value, sys.modules["numpy.ma"].MaskedArray)


def _is_sequence(value: Any) -> bool:
    import numpy as np

    return isinstance(value, Sequence | np.ndarray)


def _library(value: Any) -> str:
    return type(value).__module__.partition(".")[0].lstrip("_")


def _is_query(value: Any) -> bool:
    """A DuckDB relation. Asking for its shape would run it once more."""
    return _library(value) == "duckdb" and hasattr(value, "limit")


def _checked_for_table_rows(X: Iterable[Any]) -> Iterable[Any]:
    """The documents of `X`, unless they are a table's rows, whose cells would pass for tokens."""
    rest, first = iter(X), []
    for row in itertools.islice(rest, _ROWS_INSPECTED):
        if not (isinstance(row, list) or getattr(row, "ndim", None) == 1):
            first.append(row)
            break
        # A copy, since a generator may fill one list again and again.
        first.append(list(row))
    else:
        if _are_table_rows(first):
            raise ValueError(
                f"X holds rows such as {first[-1]!r:.80}, but a list is taken as one document's "
                "tokens. Pass the texts themselves, as in frame['text'] or [row[0] for row in X]. "
                "If these are tokens, join the words within each by '_'."
            )
    return X if _is_sequence(X) else itertools.chain(first, rest)


def _are_table_rows(rows: list[list[Any]]) -> bool:
    """Whether the lists are equally long, and one position holds texts and not words or names."""
    widths = set(map(len, rows))
    if len(widths) != 1 or (len(rows) == 1 and widths != {1}):
        return False
    breaks = (sum(map(_word_breaks, column)) for column in zip(*rows, strict=True))
    return max(breaks, default=0) >= max(3, len(rows) / 2)


def _word_breaks(cell: Any) -> int:
    if not isinstance(cell, str):
        return 0
    # Chinese and Japanese have no spaces, and no words this long.
    unspaced = len(cell) // 8 if cell and max(cell) >= "\u3000" else 0
    return cell.strip().count(" ") + unspaced
