"""Whatever users pass as ``X`` and ``y``, to one pass over documents for the core."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _core
from ..common import labels
from ..corpus import Corpus, file_set
from ..report import Report


@dataclass(frozen=True)
class Reading:
    """One pass. After the core has drained ``input``, ``finish`` tells what it held.

    That is the label of each class number, and the report if rows may have been skipped.
    """

    input: _core.Input
    finish: Callable[[], tuple[list[Any], Report | None]]
    labelled: bool
    text_fields: Sequence[tuple[str | int, ...]] = ()


def is_corpus(X: Any) -> bool:
    return isinstance(X, Corpus)


def open_documents(
    X: Any, y: Any = None, *, labelled: bool = True, every_row: bool = False, is_part: bool = False
) -> Reading:
    """``labelled`` and ``every_row`` apply to a ``Corpus``, which brings its own labels.

    ``is_part`` says that these are only some of the documents.
    """
    if isinstance(X, Corpus):
        if y is not None:
            raise TypeError(
                "A Corpus has its own labels, so pass no y. To change them, use relabel."
            )
        files = file_set(X).open(labelled=labelled, every_row=every_row)
        return Reading(files.input, files.finish, labelled, files.text_fields)
    names, classes = ([labels.UNLABELLED], None) if y is None else labels.encode(y, is_part)
    return Reading(in_memory(X, classes), lambda: (names, None), labelled=y is not None)


def in_memory(X: Any, classes: NDArray[np.uint32] | None = None) -> _core.Input:
    if type(X) is list:
        return _core.Input.from_iterable(X, classes)
    if isinstance(X, str | bytes | PathLike):
        raise TypeError(
            f"X is a single {type(X).__name__}, but must hold many documents. "
            "Pass [text] for one document, or read(path) for a file."
        )
    X = labels.single_column(X, "X")
    if hasattr(X, "iloc"):
        # pandas would export a column of Python strings to Arrow by copying it.
        in_arrow = getattr(X.dtype, "storage", "").startswith("pyarrow")
        X = X.array.__arrow_array__() if in_arrow else X.to_numpy()
    if hasattr(X, "__arrow_c_stream__") or hasattr(X, "__arrow_c_array__"):
        return _core.Input.from_arrow(X, classes)
    if isinstance(X, np.ma.MaskedArray):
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
    return _core.Input.from_iterable(X, classes)
