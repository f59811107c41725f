"""One pass over a corpus."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from .. import _core
from ..common.labels import UNLABELLED
from ..report import Report
from . import fields, strays
from .parts import Planned
from .regrouping import Regrouping

Dedupe = Literal["off", "first", "digests"] | NDArray[np.bool_]
"""Keep every row, keep the first of each text, only record digests, or follow a mask of them."""

_CHUNK_BYTES = 4 << 20


@dataclass(frozen=True)
class Policy:
    """Which rows the Rust reader delivers."""

    labelled: bool
    every_row: bool
    skip_malformed: bool
    groups: list[tuple[str, int | None]] | None
    dedupe: Dedupe


@dataclass(frozen=True)
class Chunk:
    """A few megabytes of consecutive rows."""

    _rows: _core.Chunk
    class_labels: list[Any]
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
        return self._rows.classes().view(np.int32)

    def labels(self) -> list[Any]:
        """Each row's label, and None for a row that is not counted."""
        return list(map([*self.class_labels, None].__getitem__, self.classes.tolist()))

    def texts(self) -> list[str]:
        return self._rows.texts()


class Pass:
    """One pass over a corpus's files. Drain `input` or `chunks()`, then call `finish()`."""

    def __init__(
        self, planned: Sequence[Planned], policy: Policy, regrouping: Regrouping, *, is_part: bool
    ) -> None:
        sizes = [each.size for each in planned if each.size is not None]
        total = sum(sizes) if len(sizes) == len(planned) else None
        self._reader = _core.Reader([each.part for each in planned], policy, total)
        self._planned, self._policy, self._regrouping = planned, policy, regrouping
        self._is_part = is_part
        self.input = self._reader.input()
        self.text_fields = list(dict.fromkeys(p.text_fields for p in planned if p.text_fields))
        """Each distinct choice of text fields among the files, as `read` takes it for `text`."""

    def chunks(self) -> Iterator[Chunk]:
        while rows := self._reader.chunk(_CHUNK_BYTES):
            yield Chunk(rows, self._class_labels())

    def finish(self) -> tuple[list[Any], Report]:
        """The label of each class number, and the report. Raises what only the end can show."""
        if absent := self._reader.absent_field():
            planned, index = self._planned[absent[0]], absent[1]
            if choice := planned.choice:
                option = "text" if index < len(choice.text) else "label"
                problem = fields.absent(choice.fields[index], option, planned.names)
                raise ValueError(f"{planned.file.name}: {problem}")
        if not self._is_part:
            self._regrouping.check_labels(self._reader.labels())
        if not self._regrouping.stages:
            strays.refuse_na_among_regions(self._reader.classes(), self._reader.marks())
            strays.warn_of_slips(self._reader.classes())
        used, skipped = self._reader.used(), dict(self._reader.skipped())
        report = Report(used + sum(skipped.values()), used, {k: n for k, n in skipped.items() if n})
        return self._class_labels(), report

    def digests(self) -> NDArray[np.uint64]:
        return self._reader.digests().reshape(-1, 2)

    def _class_labels(self) -> list[Any]:
        if not self._policy.labelled:
            return [UNLABELLED] * bool(self._reader.used())
        return [self._regrouping.apply(label) for label in self._reader.classes()]
