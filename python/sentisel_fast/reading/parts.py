"""Turns files into the parts that the Rust reader reads."""

import functools
import itertools
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from .. import _core
from . import excel, fields, formats, records, tables
from .classes import CLASS_WORDS
from .fields import Choice, FieldError
from .files import File
from .options import Field, Options
from .parquet import Parquet
from .streams import Head, open_stream
from .syntax import Syntax

Labels = Literal["required", "optional", "ignored"]

_DOCUMENTS_IN_A_PART = 256


@dataclass(frozen=True)
class Planned:
    file: File
    part: _core.Part
    size: int | None
    """In the unit of the part's progress."""
    choice: Choice | None = None
    """Set where records name their fields, so that one may turn out to be in none of them."""
    names: Sequence[str] = ()
    text_fields: tuple[Field, ...] = ()
    """The fields taken as the text, as `read` would be given them. Empty if records have none."""


def _runs(corpus: Sequence[File]) -> Iterator[tuple[File, ...]]:
    """Each file alone, except that one-review files of a class go together."""
    for (is_document, _), run in itertools.groupby(
        corpus, lambda f: (f.is_document, f.named_class)
    ):
        while some := tuple(itertools.islice(run, _DOCUMENTS_IN_A_PART if is_document else 1)):
            yield some


def plan(corpus: Sequence[File], options: Options, labels: Labels) -> Iterator[Planned]:
    for run in _runs(corpus):
        first = run[0]
        if first.is_document:
            _refuse_fields(options, "each file is one review")
            named = [(file.name, file.path) for file in run]
            choice = Choice((0,), None, first.named_class)
            yield Planned(first, _core.Part.documents(named, options.encoding, choice), len(run))
        else:
            with first.blamed():
                planned = _plan_file(first, options, labels)
            yield from planned


def _plan_file(file: File, options: Options, labels: Labels) -> list[Planned]:
    head = Head(open_stream(file, options.encoding, live=options.live))
    head.grow_to_lines()
    if head.is_whole and not head.data.strip():
        return []
    format = formats.detect(file.path, head, options)
    if format == formats.LINES_OR_TABLE:
        raise ValueError(
            'every line splits in the same way, but as prose does. Pass format="csv" (--format '
            'csv) if this is a table, or format="lines" if each line is one review.'
        )
    plan_with = _planner(format, file, head, options)
    try:
        return plan_with(labels != "ignored")
    except FieldError:
        if labels != "optional":
            raise
    return plan_with(False)


def _planner(
    format: str, file: File, head: Head, options: Options
) -> Callable[[bool], list[Planned]]:
    """Reads what a pipe gives only once. The result plans the file with its labels or without."""
    if format == "parquet":
        return functools.partial(_plan_parquet, file, Parquet(file, head.stream), options)
    table, size = None, os.path.getsize(file.path) if file.is_regular else None
    if format == "excel":
        size, (head, table) = None, excel.review_sheet(file, head.stream, options)
        if not table.records:
            return lambda _: []
    elif format in ("csv", "tsv"):
        table = tables.best_split(head, options, "\t" if format == "tsv" else ",")

    def plan_text(labelled: bool) -> list[Planned]:
        names: list[str] = []
        text_fields: tuple[Field, ...] = ()
        if table:
            syntax, choice, header = tables.settle(table, head, labelled=labelled)
            text_fields = fields.named(choice.text, header)
        elif format == "lines":
            syntax, choice = _settle_lines(file, options, labelled=labelled)
        else:
            syntax, choice, names = records.settle(format, file, head, options, labelled=labelled)
            text_fields = choice.text
        # Opened again, so that a corpus of many files does not hold them all open.
        stream = head.stream if size is None else open_stream(file, options.encoding)
        part = _core.Part.text(stream, replace(syntax, mac_lines=head.mac_lines), choice)
        return [Planned(file, part, size, choice if names else None, names, text_fields)]

    return plan_text


def _plan_parquet(file: File, parquet: Parquet, options: Options, labelled: bool) -> list[Planned]:
    choice = fields.choose(parquet.names, options, labelled=labelled)
    text_fields = fields.named(choice.text, parquet.names)
    return [Planned(file, *part, text_fields=text_fields) for part in parquet.parts(choice)]


def _refuse_fields(options: Options, reason: str) -> None:
    if options.text or options.label is not None:
        raise ValueError(f"text= and label= do not apply: {reason}, with its class in the name.")


def _settle_lines(file: File, options: Options, *, labelled: bool) -> tuple[Syntax, Choice]:
    _refuse_fields(options, "each line is one review")
    if labelled and file.named_class is None:
        raise FieldError(
            "found lines of text but no labels. Give a file for each class, named for it (pos.txt, "
            'neg.txt), or pass format= (--format): "csv" or "tsv" for a table, "lines" to '
            'take any file names as classes, or "folders" if each file is one review.'
        )
    # Any other name may be that of a file to predict, where each line needs its row of output.
    parser = "lines" if file.named_class in CLASS_WORDS else "all lines"
    return Syntax(parser), Choice((0,), None, file.named_class)
