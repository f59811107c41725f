"""One pass over a corpus."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from .. import _core
from ..common import labels
from ..common.groups import Regrouping
from ..report import Report
from . import fields
from .detect import strays
from .options import Field
from .planning import Plan
from .selection import Request
from .side import Side, Starts

Dedupe = Literal["off", "first", "digests"] | NDArray[np.bool_]
"""Keep every row, keep the first of each text, only record digests, or follow a mask of them."""

IDS_REMEDY = "Pass label= (--label) to name the field that holds the class."
_CHUNK_BYTES = 4 << 20


@dataclass(frozen=True)
class Policy:
    """Which rows the Rust reader delivers, and what it keeps beside them."""

    labelled: bool
    every_row: bool
    skip_malformed: bool
    exact_labels: bool
    conditions: list[_core.Condition]
    groups: list[tuple[str, int | None]] | None
    rest: int | None
    dedupe: Dedupe
    origins: bool
    kept: int


@dataclass(frozen=True)
class Checks:
    """What the end of a pass may hold against it."""

    is_whole: bool
    """Of only some of a corpus's files, a class or a field may well be absent."""
    label_is_guessed: bool


@dataclass(frozen=True)
class Chunk:
    """A few megabytes of consecutive rows."""

    _rows: _core.Chunk
    class_labels: list[Any]
    """The label of each class number so far. A chunk need not have rows of them all."""
    side: Side

    def __len__(self) -> int:
        return len(self.classes)

    @property
    def input(self) -> _core.Input:
        """A fresh input on each use."""
        return self._rows.input()

    @property
    def classes(self) -> NDArray[np.int32]:
        """Each row's class number, and -1 for a row that is not counted."""
        return self._rows.classes().view(np.int32)

    def labels(self) -> list[Any]:
        """Each row's label, and None for a row that is not counted."""
        return list(map([*self.class_labels, None].__getitem__, self.classes.tolist()))

    def texts(self) -> list[str]:
        return self._rows.texts()


class Pass:
    """One pass over a corpus's files. Drain `input` or `chunks()`, then call `finish()`."""

    def __init__(
        self,
        paths: Sequence[str],
        plans: Sequence[Plan],
        request: Request,
        policy: Policy,
        regrouping: Regrouping,
        checks: Checks,
    ) -> None:
        pieces = [(plan, piece) for plan in plans for piece in plan.pieces]
        sizes = [piece.size for _, piece in pieces if piece.size is not None]
        total = sum(sizes) if len(sizes) == len(pieces) else None
        self._reader = _core.Reader([piece.part for _, piece in pieces], policy, total)
        self._paths, self._plans, self._request = paths, plans, request
        self._policy, self._regrouping, self._checks = policy, regrouping, checks
        self._part_plans = [plan for plan, _ in pieces]
        self._starts = Starts(
            np.array([plan.file_index for plan, _ in pieces], np.int64),
            np.array([piece.first_row for _, piece in pieces], np.int64),
            np.array([plan.file.is_document for plan, _ in pieces], bool),
        )
        self.input = self._reader.input()
        self.labelled = policy.labelled
        texts = (plan.layout.shown(plan.layout.text) for plan in plans if plan.has_fields)
        self.text_fields = list(dict.fromkeys(texts))
        """Each distinct choice of text fields among the files, as `read` takes it for `text`."""
        self._refuse_unknown_fields({})

    def chunks(self, size: int = _CHUNK_BYTES) -> Iterator[Chunk]:
        while rows := self._reader.chunk(size):
            yield Chunk(rows, self._class_labels(), self.side())

    def side(self) -> Side:
        """What was kept beside the rows of `input`. Call it once, when they are drained."""
        kept, exact = self._reader.side(), self._policy.exact_labels
        return Side(self._paths, kept, self._request.kept, self._starts, exact)

    def finish(self) -> tuple[list[Any], Report]:
        """The label of each class number, and the report. Raises what only the end can show."""
        found = self._reader.found()
        for part, has in found.items():
            _refuse_absent_text_or_label(self._part_plans[part], has)
        self._refuse_unknown_fields(found)
        self._check_labels()
        used, skipped = self._reader.used(), dict(self._reader.skipped())
        text_fields, label_fields = self.shown_fields()
        report = Report(
            used + sum(skipped.values()),
            used,
            {reason: rows for reason, rows in skipped.items() if rows},
            title_rows=sum(plan.layout.title_rows for plan in self._plans),
            text_fields=text_fields,
            label_fields=label_fields,
            repeats=max(0.0, 1 - self._reader.distinct_texts() / used) if used else 0.0,
            class_names=not self._regrouping and any(plan.has_class_names for plan in self._plans),
        )
        return self._class_labels(), report

    def shown_fields(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """Where the texts and the labels come from, as a summary says it."""
        texts = (" and ".join(map(fields.describe, names)) for names in self.text_fields)
        labels = (_label_source(plan) for plan in self._plans if plan.layout.label is not None)
        return tuple(texts), tuple(dict.fromkeys(labels))

    def digests(self) -> NDArray[np.uint64]:
        return self._reader.digests().reshape(-1, 2)

    def _refuse_unknown_fields(self, found: dict[int, list[bool]]) -> None:
        """`found` is what the reader saw in each part. A field may be in any one of the files."""
        if not (self._checks.is_whole and self._plans):
            return
        seen = [(self._part_plans[part], has) for part, has in found.items()]
        seen = seen or [(plan, []) for plan in self._plans]
        for index, name in enumerate(self._request.fields):
            if not any(_may_have(plan, index, has) for plan, has in seen):
                names = [name for plan in self._plans for name in plan.layout.shown()]
                name = self._plans[0].layout.split_period(name)[0]
                problem = fields.absent(name, list(dict.fromkeys(names)))
                raise ValueError(problem[0].upper() + problem[1:])

    def _check_labels(self) -> None:
        classes = self._reader.classes()
        if merged := self._reader.merged_fractions():
            raise ValueError(
                f"The labels {merged[0]!r} and {merged[1]!r} could be one number, or two codes or "
                "lists. Pass exact_labels=True (--exact-labels) to keep every label as written."
            )
        if self._regrouping:
            if self._checks.is_whole:
                self._regrouping.check_labels(self._reader.labels())
            return
        if self._checks.is_whole and self._checks.label_is_guessed:
            labels.refuse_ids(self._reader.sizes(), IDS_REMEDY)
        if not self._policy.exact_labels:
            strays.refuse_na_among_regions(classes, self._reader.marks())
            strays.warn_of_slips(classes, self._reader.sizes())

    def _class_labels(self) -> list[Any]:
        if not self._policy.labelled:
            return [labels.UNLABELLED] * bool(self._reader.used())
        return [self._regrouping.apply(label) for label in self._reader.classes()]


def _may_have(plan: Plan, index: int, found: list[bool]) -> bool:
    """Of one of `Request.fields`. `found` is empty until records have been read."""
    view = [*plan.selection.tested, *plan.selection.kept][index]
    was_in_no_record = plan.layout.by_name and found and not found[view.field]
    return not (plan.selection.lacks(view) or was_in_no_record)


def _refuse_absent_text_or_label(plan: Plan, found: list[bool]) -> None:
    selection = plan.selection
    roles = dict.fromkeys(range(selection.texts), "text")
    if selection.label:
        roles[selection.label.field] = "label"
    for index, option in roles.items():
        if plan.layout.by_name and not found[index]:
            name = str(selection.fields[index])
            others = [other for other in plan.layout.shown() if other != name]
            raise ValueError(f"{plan.file.name}: {fields.absent(name, others, option)}")


def _label_source(plan: Plan) -> str:
    layout = plan.layout
    if not plan.has_fields or layout.label is None:
        return "folder names" if plan.file.is_document else "file names"
    name: Field = layout.shown([layout.label])[0]
    return fields.describe(f"{name}:{layout.label_period}" if layout.label_period else name)
