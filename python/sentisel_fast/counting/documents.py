"""Whatever users pass as ``X`` and ``y``, to one pass over documents for the core."""

import itertools
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _core
from ..common import labels
from ..common.arrays import is_masked_array
from ..corpus import Corpus, file_set
from ..reading.options import Field
from ..reading.side import Side
from ..report import Report

_ROWS_INSPECTED = 100


@dataclass(frozen=True)
class Reading:
    """One pass. After the core has drained ``input``, ``finish`` tells what it held.

    That is the label of each class number, and the report if rows may have been skipped.
    """

    input: _core.Input
    finish: Callable[[], tuple[list[Any], Report | None]]
    labelled: bool
    text_fields: Sequence[tuple[str | int, ...]] = ()
    side: Callable[[], Side] | None = None
    """For a ``Corpus``, gives once what was kept beside the drained rows."""


def is_corpus(X: Any) -> bool:
    return isinstance(X, Corpus)


def open_documents(
    X: Any,
    y: Any = None,
    *,
    labelled: bool | None = True,
    every_row: bool = False,
    is_part: bool = False,
    fields: Sequence[Field] = (),
    origins: bool = False,
) -> Reading:
    """``is_part`` says that these are only some of the documents.

    The other options apply to a ``Corpus``, which brings its own labels: see ``FileSet.open``.
    """
    if isinstance(X, Corpus):
        if y is not None:
            raise TypeError(
                "A Corpus has its own labels, so pass no y. To change them, use relabel."
            )
        files = file_set(X).open(
            labelled=labelled, every_row=every_row, fields=fields, origins=origins
        )
        return Reading(files.input, files.finish, files.labelled, files.text_fields, files.side)
    names, classes = ([labels.UNLABELLED], None) if y is None else labels.encode(y, is_part)
    return Reading(in_memory(X, classes), lambda: (names, None), labelled=y is not None)


def in_memory(X: Any, classes: NDArray[np.uint32] | None = None) -> _core.Input:
    if type(X) is list:
        return _core.Input.from_iterable(_checked_for_table_rows(X), classes)
    if isinstance(X, str | bytes | PathLike):
        raise TypeError(
            f"X is a single {type(X).__name__}, but must hold many documents. "
            "Pass [text] for one document, or read(path) for a file."
        )
    if hasattr(X, "__arrow_c_stream__") and hasattr(X, "fetchall"):
        # A query's result. Asking for its shape would run the query once more.
        return _core.Input.from_arrow(X, classes)
    X = labels.single_column(X, "X")
    if hasattr(X, "iloc"):
        # pandas would export a column of Python strings to Arrow by copying it.
        in_arrow = getattr(X.dtype, "storage", "").startswith("pyarrow")
        X = X.array.__arrow_array__() if in_arrow else X.to_numpy()
    if hasattr(X, "__arrow_c_stream__") or hasattr(X, "__arrow_c_array__"):
        return _core.Input.from_arrow(X, classes)
    if is_masked_array(X):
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


def _checked_for_table_rows(X: Iterable[Any]) -> Iterable[Any]:
    """The documents of ``X``, unless they are a table's rows, whose cells would pass for tokens."""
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
    return X if isinstance(X, Sequence | np.ndarray) else itertools.chain(first, rest)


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
