"""Whatever users pass as ``X`` and ``y``, to one pass over documents for the core."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from .. import _core
from ..common import labels
from ..common.inputs import in_memory as in_memory
from ..corpus import Corpus, file_set
from ..reading.about import About
from ..reading.options import Field
from ..reading.side import Side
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
    side: Callable[[], Side] | None = None
    """For a ``Corpus``, gives once what was kept beside the drained rows."""
    about: About = field(default_factory=About)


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
    tags: bool = False,
    preferred_text: tuple[Field, ...] = (),
) -> Reading:
    """``is_part`` says that these are only some of the documents.

    The other options apply to a ``Corpus``, which brings its own labels: see ``FileSet.open``.
    """
    if isinstance(X, Corpus):
        if y is not None:
            raise TypeError(
                "A Corpus has its own labels, so pass no y. To change them, use relabel."
            )
        rows = file_set(X).open(
            labelled=labelled,
            every_row=every_row,
            fields=fields,
            origins=origins,
            tags=tags,
            preferred_text=preferred_text,
        )
        about = About.of(file_set(X), rows)
        return Reading(rows.input, rows.finish, rows.labelled, rows.text_fields, rows.side, about)
    names, classes = ([labels.UNLABELLED], None) if y is None else labels.encode(y, is_part)
    return Reading(in_memory(X, classes), lambda: (names, None), labelled=y is not None)
