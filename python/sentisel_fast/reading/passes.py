"""One pass over a corpus."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

from .. import _core
from ..common import labels
from ..common.groups import GroupNumbers, Regrouping
from ..report import Report
from . import fields
from .detect import roles, suspect_labels
from .options import LABEL
from .planning import Plan
from .projection import Request
from .side import Side, Start

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Dedupe: TypeAlias = "Literal['off', 'first', 'digests'] | NDArray[np.bool_]"
"""Keep every row, keep the first of each text, only record digests, or follow a mask of them."""

IDS_REMEDY = "Pass label= (--label) to name the field that holds the class."
_CHUNK_BYTES = 4 << 20


class Policy(NamedTuple):
    """Which rows the Rust reader delivers, and what it keeps beside them: see `FileSet.open`."""

    labelled: bool
    every_row: bool
    lists_rows: bool
    needs_label: bool
    tags: bool
    label_sep: str | None
    skip_malformed: bool
    exact_labels: bool
    conditions: list[_core.Condition]
    groups: GroupNumbers | None
    dedupe: Dedupe
    origins: bool
    kept: int


class Checks(NamedTuple):
    """Which checks to run after the last row."""

    is_whole: bool
    """False for only some of a corpus's files, which may well lack a class or a field."""
    label_is_guessed: bool
    exact_labels: bool
    """The user's option. The reader keeps the labels of a table in memory exact in any case."""


class Chunk:
    """A few megabytes of consecutive rows."""

    def __init__(self, rows: _core.Chunk, class_labels: list[Any], side: Side) -> None:
        self._rows, self.side = rows, side
        self.class_labels = class_labels
        """The label of each class number so far. A chunk need not have rows of them all."""

    def __len__(self) -> int:
        return len(self.classes)

    @property
    def input(self) -> _core.Input:
        """A fresh input on each use."""
        return self._rows.input()

    @property
    def classes(self) -> NDArray[np.int32]:
        """Each row's class number, and -1 for a row that is not counted."""
        return self._rows.classes().view("int32")

    def labels(self) -> list[Any]:
        """Each row's label, and None for a row that is not counted."""
        import numpy as np

        found: list[Any] = np.fromiter([*self.class_labels, None], object)[self.classes].tolist()
        return found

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
        self.plans, self.kept_fields = plans, request.kept
        self._paths, self._request = paths, request
        self._labels: list[Any] = []
        self._policy, self._regrouping, self._checks = policy, regrouping, checks
        self._part_plans = [plan for plan, _ in pieces]
        self._starts = [
            Start(plan.file_index, piece.first_row, plan.file.is_document) for plan, piece in pieces
        ]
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
        kept, exact = self._reader.side(), self._checks.exact_labels
        return Side(self._paths, kept, self._request.kept, self._starts, exact)

    def finish(self) -> tuple[list[Any], Report]:
        """The label of each class number, and the report. Runs the checks that need every row."""
        found = self._reader.found()
        for part, has in found.items():
            _refuse_absent_text_or_label(self._part_plans[part], has)
        self._refuse_unknown_fields(found)
        class_labels = self._class_labels()
        self._check_labels()
        used, skipped = self._reader.used(), dict(self._reader.skipped())
        text_fields, label_fields = self.shown_fields()
        report = Report(
            used + sum(skipped.values()),
            used,
            {reason: rows for reason, rows in skipped.items() if rows},
            title_rows=sum(plan.layout.title_rows for plan in self.plans),
            text_fields=text_fields,
            label_fields=label_fields,
            repeats=max(0.0, 1 - self._reader.distinct_texts() / used) if used else 0.0,
            class_names=not self._regrouping and any(plan.has_class_names for plan in self.plans),
        )
        if self.has_tags():
            class_labels = [labels.Tags.of(as_tags(label)) for label in class_labels]
        return class_labels, report

    def has_tags(self) -> bool:
        """Whether any row so far has no tag or several, and no `relabel` made it one class."""
        return any(isinstance(label, labels.Tags) for label in self._class_labels())

    def has_lists(self) -> bool:
        """Whether any label so far was written as a list, even of one tag."""
        return self._reader.has_lists()

    def shown_fields(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """Where the texts and the labels come from, as a summary says it."""
        texts = (" and ".join(map(fields.describe, names)) for names in self.text_fields)
        labels = (_label_source(plan) for plan in self.plans if plan.layout.label is not None)
        return tuple(texts), tuple(dict.fromkeys(labels))

    def digests(self) -> NDArray[np.uint64]:
        return self._reader.digests().reshape(-1, 2)

    def _refuse_unknown_fields(self, found: dict[int, list[bool]]) -> None:
        """`found` is what the reader saw in each part. A field may be in any one of the files."""
        if not (self._checks.is_whole and self.plans):
            return
        seen = [(self._part_plans[part], has) for part, has in found.items()]
        seen = seen or [(plan, []) for plan in self.plans]
        for index, name in enumerate([*self._request.tested, *self._request.kept]):
            if name != LABEL and not any(_may_have(plan, index, has) for plan, has in seen):
                names = [name for plan in self.plans for name in plan.layout.shown()]
                name = self.plans[0].layout.split_period(name)[0]
                problem = fields.absent(name, list(dict.fromkeys(names)))
                raise ValueError(problem[0].upper() + problem[1:])

    def _check_labels(self) -> None:
        reader, checks, regrouping = self._reader, self._checks, self._regrouping
        found = reader.labels() if regrouping else reader.classes(0)
        has_tags = any(isinstance(label, tuple) for label in found)
        if not (checks.exact_labels or self._policy.label_sep or reader.has_lists()):
            self._refuse_joined_tags(found)
        if merged := reader.merged_fractions():
            raise ValueError(
                f"The labels {merged[0]!r} and {merged[1]!r} could be one number, or two codes. "
                "Pass exact_labels=True (--exact-labels) to keep every label as written, or "
                "label_sep (--label-sep) if they are lists of tags."
            )
        if regrouping and checks.is_whole:
            classes = [regrouping.classes[group] for group in reader.classes(0)]
            regrouping.check_labels(found, has_rest=regrouping.rest in classes)
            if reader.has_lists():
                # The tags that no group names may all stand beside one that is named.
                regrouping.check_classes(classes)
        if regrouping or has_tags:
            return
        if checks.is_whole and checks.label_is_guessed:
            labels.refuse_ids(reader.sizes(), IDS_REMEDY)
        if not self._policy.exact_labels:
            suspect_labels.refuse_na_among_regions(found, reader.marks())
            suspect_labels.warn_of_slips(found, reader.sizes())

    def _refuse_joined_tags(self, found: list[Any]) -> None:
        spellings = [str(label) for label in found if not isinstance(label, float)]
        lists, separator = suspect_labels.lists_of_tags(
            sorted(spellings + self._reader.fractions()),
            any(roles.names_a_rating(plan.layout) for plan in self.plans),
        )
        as_read = (_core.parse_label(label, self._policy.exact_labels) for label in lists)
        if lists and not any(map(self._regrouping.names, as_read)):
            raise ValueError(
                f"Labels such as {fields.listing(lists[:3])} seem to be lists of tags. To read "
                f"them so, pass label_sep={separator!r} (--label-sep {separator!r}). To keep each "
                "as one label, pass exact_labels=True (--exact-labels)."
            )

    def _class_labels(self) -> list[Any]:
        if not self._policy.labelled:
            return [labels.UNLABELLED] * bool(self._reader.used())
        new = self._reader.classes(len(self._labels))
        if self._regrouping:
            new = list(map(self._regrouping.classes.__getitem__, new))
        elif new:
            tags = list(dict.fromkeys(tag for label in new for tag in as_tags(label)))
            values = tags
            for restore in filter(None, (plan.restore_labels for plan in self.plans)):
                values = restore(values)
            value = dict(zip(tags, values, strict=True)).__getitem__
            new = [labels.Tags(map(value, x)) if isinstance(x, tuple) else value(x) for x in new]
        self._labels = self._labels + new
        return self._labels


def as_tags(label: Any) -> Sequence[Any]:
    """Among lists of tags, a plain label is a list of one."""
    return label if isinstance(label, tuple) else [label]


def _may_have(plan: Plan, index: int, found: list[bool]) -> bool:
    """Whether a file may have a tested or kept field. `found` is empty until it has been read."""
    view = [*plan.projection.tested, *plan.projection.kept][index]
    was_in_no_record = plan.layout.by_name and found and not found[view.field]
    return not (plan.projection.lacks(view) or was_in_no_record)


def _refuse_absent_text_or_label(plan: Plan, found: list[bool]) -> None:
    projection = plan.projection
    options = dict.fromkeys(range(projection.texts), "text")
    if projection.label:
        options[projection.label.field] = "label"
    for index, option in options.items():
        if plan.layout.by_name and not found[index]:
            name = str(projection.fields[index])
            others = [other for other in plan.layout.shown() if other != name]
            raise ValueError(f"{plan.file.name}: {fields.absent(name, others, option)}")


def _label_source(plan: Plan) -> str:
    if not plan.has_fields or (name := plan.layout.label_name()) is None:
        return "folder names" if plan.file.is_document else "file names"
    return fields.describe(name)
