"""Turns files into the parts that the Rust reader reads."""

import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from .._core import is_date
from . import sources
from .detect.roles import may_have_label
from .fields import FieldError, Layout
from .files import File
from .options import Field, Options
from .projection import Projection, Request, project

Scan = Callable[[File, Field], Iterable[str]]
"""Lazily gives all the values that a field has in a file."""

_DOCUMENTS_IN_A_PART = 256
_DAY_AND_MONTH = r"(?<![\d:/.-])\d\d?[-/. ] ?\d\d?[-/. ] ?\d"


class Plan(NamedTuple):
    """How one file is read, or a run of files that each hold one review."""

    file: File
    file_index: int
    layout: Layout
    projection: Projection
    pieces: list[sources.Piece]
    has_fields: bool
    has_class_names: bool
    restore_labels: sources.RestoreLabels | None


def runs(corpus: Sequence[File]) -> Iterator[tuple[File, ...]]:
    """Each file alone, except that one-review files of a class go together."""
    for (is_document, _), run in itertools.groupby(
        corpus, lambda f: (f.is_document, f.named_class)
    ):
        while some := tuple(itertools.islice(run, _DOCUMENTS_IN_A_PART if is_document else 1)):
            yield some


def plan(corpus: Sequence[File], options: Options, request: Request, scan: Scan) -> Iterator[Plan]:
    index, settled = 0, dict[tuple[str, ...], Layout]()
    for run in runs(corpus):
        with run[0].blamed():
            source = sources.open_source(run, options)
            own = request._replace(settled=settled, named_class=run[0].named_class)
            planned = source and _plan(source, index, own, scan)
        index += len(run)
        if planned:
            if planned.has_fields and any(planned.layout.names):
                settled.setdefault(tuple(planned.layout.names), planned.layout)
            yield planned


def _plan(source: sources.Source, index: int, request: Request, scan: Scan) -> Plan:
    try:
        layout = source.settle(request)
    except FieldError:
        if request.labels in ("required", "ignored"):
            raise
        layout = source.settle(request._replace(labels="ignored"))
        if request.labels == "expected" and may_have_label(layout):
            raise

    for condition in request.conditions:
        condition.refuse_dates_as_numbers(layout)

    def day_first(field: int) -> bool | None:
        if source.options.dayfirst is not None:
            return source.options.dayfirst
        return _is_day_first(layout.sample(field), scan(source.file, *layout.shown([field])))

    projection = project(layout, request, day_first, marks_are_labels=source.marks_are_labels)
    layout = layout.without_values()
    return Plan(
        source.file,
        index,
        layout,
        projection,
        source.pieces(projection),
        has_fields=source.has_fields,
        has_class_names=source.has_class_names(layout),
        restore_labels=source.label_restorer(layout),
    )


def _is_day_first(sample: Sequence[str], rest: Iterable[str]) -> bool | None:
    """The first unambiguous date decides. `rest` is read only if the sample has numeric dates."""
    numeric = (value for value in sample if re.search(_DAY_AND_MONTH, value))
    if any(is_date(value, True) or is_date(value, False) for value in numeric):
        for value in itertools.chain(sample, rest):
            if (day_first := is_date(value, True)) != is_date(value, False):
                return day_first
    return None
