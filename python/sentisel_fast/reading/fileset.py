"""The files of a corpus and how to read them: what the package itself asks of a `Corpus`."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from ..common import labels
from ..common.groups import Regrouping
from ..report import Report
from . import planning, sources
from .conditions import Condition
from .fields import Layout, listing
from .files import File
from .options import Field, Options
from .passes import IDS_REMEDY, Checks, Dedupe, Pass, Policy
from .projection import Request

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_UNKNOWN_SIZE = 1 << 20


@dataclass(frozen=True, eq=False)
class FileSet:
    files: tuple[File, ...]
    options: Options
    dedupe: Dedupe = "off"
    regrouping: Regrouping = field(default_factory=Regrouping)
    conditions: tuple[Condition, ...] = ()
    drops_gaps: bool = False
    """Whether even a pass over every row leaves out those without a text or a label."""
    is_part: bool = False
    """Whether these are only some of a corpus's files, so that a class may be absent from them."""
    read_pipes: set[File] = field(default_factory=set)
    """Shared with every `FileSet` made from this one, since a pipe can be read only once."""

    @property
    def is_in_memory(self) -> bool:
        return any(file.frame is not None for file in self.files[:1])

    def open(
        self,
        *,
        labelled: bool | None = True,
        every_row: bool = False,
        live: bool = False,
        preferred_text: tuple[Field, ...] = (),
        fields: Sequence[Field] = (),
        origins: bool = False,
        tags: bool = False,
        lists_rows: bool = False,
    ) -> Pass:
        """Starts one pass.

        Unless `labelled`, every row has class 0; None takes labels if any file has them. With
        `every_row`, rows that lack text or label, or are malformed and skipped, are delivered too,
        but not counted. A `live` pass gives the rows of a slow pipe as they arrive, and so tells
        its format from the lines that came first. Unless the user named the text, `preferred_text`
        is taken from each file that has it. `fields` and `origins` are kept in a `Side`.

        With `tags`, each set of tags is a class. A pass that `lists_rows` is for showing them: tags
        stay in their order, a row without text keeps its label, and a file need have no label.
        """
        self._mark_pipes_read()
        options = replace(self.options, live=live, preferred_text=preferred_text)
        request = Request("ignored", self.conditions, list(fields))
        if labelled or self.regrouping or (labelled is None and options.label is not None):
            request = request._replace(labels="required")
            if lists_rows and not self.regrouping and options.label is None:
                request = request._replace(labels="expected")
        elif labelled is None or options.dedupe or options.label_sep or self.drops_gaps:
            # The corpus has the same rows whether or not a pass wants their labels.
            request = request._replace(labels="optional")
        plans = list(planning.plan(self.files, options, request, self._values))
        has_labels = any(plan.layout.label is not None for plan in plans)
        policy = Policy(
            labelled=has_labels if labelled is None or lists_rows else labelled,
            every_row=every_row and not self.drops_gaps,
            lists_rows=lists_rows,
            needs_label=has_labels and self.drops_gaps,
            tags=tags,
            label_sep=options.label_sep,
            skip_malformed=options.on_error == "skip",
            exact_labels=options.exact_labels or self.is_in_memory,
            conditions=[each.compile(options) for each in self.conditions],
            groups=self.regrouping.numbered() if self.regrouping else None,
            dedupe=self.dedupe,
            origins=origins,
            kept=len(fields),
        )
        label_is_guessed = bool(labelled) and options.label is None
        checks = Checks(not self.is_part, label_is_guessed, options.exact_labels)
        paths = [file.shown for file in self.files]
        rows = Pass(paths, plans, request, policy, self.regrouping, checks)
        if preferred_text and not labelled and (options.dedupe or self.drops_gaps):
            self._refuse_other_text(rows.text_fields)
        return rows

    def _refuse_other_text(self, text_fields: list[tuple[Field, ...]]) -> None:
        """Answers must pair with the rows of iterating, and the text decides which those are."""
        own = text_fields
        with suppress(ValueError):
            if all(file.can_reopen for file in self.files):
                own = self.open(labelled=False).text_fields
        if own != text_fields:
            raise ValueError(
                f"The model reads {listing(text_fields[0])}, but dedupe or dropna picks this "
                f"corpus's rows by {listing(own[0])}. Pass text= to read, to say which is meant."
            )

    def field_names(self) -> list[Field]:
        """Those of all the files, in order of appearance."""
        self._mark_pipes_read()
        names: list[Field] = []
        for run in planning.runs(self.files):
            with run[0].blamed():
                if source := sources.open_source(run, self.options):
                    names += source.layout().with_constants(run[0].partitions).shown()
        return list(dict.fromkeys(names))

    def _mark_pipes_read(self) -> None:
        if again := self.read_pipes.intersection(self.files):
            raise ValueError(
                f"{again.pop().name} can be read only once, and this needs another pass. Save it "
                "to a file first."
            )
        self.read_pipes.update(f for f in self.files if not f.is_document and not f.can_reopen)

    def _values(self, file: File, name: Field) -> Iterator[str]:
        """What a field holds all through one file, unless that is a pipe."""
        if file.can_reopen:
            alone = FileSet((file,), replace(self.options, dedupe=False, on_error="skip"))
            for chunk in alone.open(labelled=False, every_row=True, fields=[name]).chunks():
                yield from filter(None, chunk.side.written(name).values)

    def split(self, at_least: int, most_bytes: int) -> list[FileSet]:
        """Consecutive whole files, in parts of about equal size, for other machines to read.

        A part dedupes only within itself. To dedupe across parts, use `digests` and `keeping`.
        """
        import numpy as np

        if pipes := [file for file in self.files if not file.can_reopen]:
            raise ValueError(f"{pipes[0].name} cannot be read by other processes. Save it first.")
        sizes = np.array(
            [(file.size() or _UNKNOWN_SIZE) if file.frame is None else 1 for file in self.files]
        )
        count = at_least * math.ceil(sizes.sum() / (at_least * most_bytes))
        numbers = ((np.cumsum(sizes) - sizes / 2) * count / sizes.sum()).astype(int)
        runs = np.split(np.arange(len(sizes)), np.flatnonzero(np.diff(numbers)) + 1)
        return [
            replace(self, files=tuple(self.files[at] for at in run), is_part=True) for run in runs
        ]

    def check_parts(self, classes: list[Any], sizes: NDArray[np.int64], report: Report) -> None:
        """Runs the checks that need all the parts of a `split`, on the sum of their counts."""
        if not report.used and self.conditions:
            known = Layout(list(map(str, self.field_names())))
            for condition in self.conditions:
                known.require(known.split_period(condition.field)[0], "field")
        self.regrouping.check_classes(classes)
        if not self.regrouping and self.options.label is None:
            labels.refuse_ids(sizes, IDS_REMEDY)

    def digests(self) -> NDArray[np.uint64]:
        """The xxh3-128 digest of each text, after `where` and before `relabel`; shape (rows, 2)."""
        reading = replace(self, dedupe="digests").open(labelled=False)
        for _ in reading.chunks():
            pass
        return reading.digests()

    def keeping(self, keep: NDArray[np.bool_]) -> FileSet:
        """These files, with the rows of `digests` that are false in `keep` as duplicates."""
        return replace(self, dedupe=keep)
