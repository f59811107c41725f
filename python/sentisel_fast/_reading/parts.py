"""Turns files into the parts that the Rust reader reads."""

import itertools
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from .. import _core
from . import excel, formats, parquet, records, tables
from .classes import CLASS_WORDS
from .fields import Choice, FieldError
from .files import File
from .options import Options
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
    head = Head(open_stream(file, options.encoding))
    head.grow_to_lines()
    if head.is_whole and not head.data.strip():
        return []
    format = formats.detect(file.path, head, options)
    if format == formats.LINES_OR_TABLE:
        raise ValueError(
            'every line splits in the same way, but as prose does. Pass format="csv" (--format '
            'csv) if this is a table, or format="lines" if each line is one review.'
        )
    # These two seek, which a pipe or compressed data cannot.
    in_memory = format in ("parquet", "excel") and (
        not file.is_regular or head.stream.is_compressed()
    )
    contents = head.everything() if in_memory else None
    try:
        return _plan_as(format, file, head, contents, options, labelled=labels != "ignored")
    except FieldError:
        if labels != "optional":
            raise
    return _plan_as(format, file, head, contents, options, labelled=False)


def _plan_as(
    format: str, file: File, head: Head, contents: bytes | None, options: Options, *, labelled: bool
) -> list[Planned]:
    size = os.path.getsize(file.path) if file.is_regular else None
    names: list[str] = []
    if format == "parquet":
        return [
            Planned(file, *part)
            for part in parquet.parts(file, contents, options, labelled=labelled)
        ]
    if format == "excel":
        head, table = excel.review_sheet(file, contents, options)
        if not table.records:
            return []
        size, (syntax, choice) = None, tables.settle(table, head, labelled=labelled)
    elif format in ("csv", "tsv"):
        table = tables.best_split(head, options, "\t" if format == "tsv" else ",")
        syntax, choice = tables.settle(table, head, labelled=labelled)
    elif format == "lines":
        syntax, choice = _settle_lines(file, options, labelled=labelled)
    else:
        syntax, choice, names = records.settle(format, file, head, options, labelled=labelled)
    # Opened again, so that a corpus of many files does not hold them all open.
    stream = head.stream if size is None else open_stream(file, options.encoding)
    part = _core.Part.text(stream, replace(syntax, mac_lines=head.mac_lines), choice)
    return [Planned(file, part, size, choice if names else None, names)]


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
