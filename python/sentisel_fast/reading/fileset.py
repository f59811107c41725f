"""The files of a corpus and how to read them: what the package itself asks of a `Corpus`."""

import math
import os
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from . import parts
from .files import File
from .options import Field, Options
from .passes import Dedupe, Pass, Policy
from .regrouping import Regrouping


@dataclass(frozen=True, eq=False)
class FileSet:
    files: tuple[File, ...]
    options: Options
    dedupe: Dedupe = "off"
    regrouping: Regrouping = field(default_factory=Regrouping)
    is_part: bool = False
    """Whether these are only some of a corpus's files, so that a class may be absent from them."""
    spent_pipes: set[File] = field(default_factory=set)
    """The pipes that have been read. The sets made from this one share it."""

    def open(
        self,
        *,
        labelled: bool = True,
        every_row: bool = False,
        live: bool = False,
        preferred_text: tuple[Field, ...] = (),
    ) -> Pass:
        """Starts one pass.

        Unless `labelled`, every row has class 0. With `every_row`, rows that lack text or label,
        or are malformed and skipped, are delivered too, but not counted. A `live` pass gives the
        rows of a slow pipe as they arrive, and so tells its format from the lines that came first.
        Unless the user named the text, `preferred_text` is taken from each file that has it.
        """
        if again := self.spent_pipes.intersection(self.files):
            raise ValueError(
                f"{again.pop().name} can be read only once, and this needs another pass. Save it "
                "to a file first."
            )
        self.spent_pipes.update(f for f in self.files if not f.is_document and not f.is_regular)
        # The corpus has the same rows whether or not a pass wants their labels.
        labels: parts.Labels = "optional" if self.options.dedupe else "ignored"
        if labelled or self.regrouping.stages:
            labels = "required"
        policy = Policy(
            labelled=labelled,
            every_row=every_row,
            skip_malformed=self.options.on_error == "skip",
            groups=self.regrouping.numbered(),
            dedupe=self.dedupe,
        )
        options = replace(self.options, live=live, preferred_text=preferred_text)
        planned = list(parts.plan(self.files, options, labels))
        return Pass(planned, policy, self.regrouping, is_part=self.is_part)

    def split(self, at_least: int, most_bytes: int) -> list["FileSet"]:
        """Consecutive whole files, in parts of about equal size, for other machines to read.

        A part dedupes only within itself. To dedupe across parts, use `digests` and `keeping`.
        """
        if pipes := [file for file in self.files if not file.is_regular]:
            raise ValueError(f"{pipes[0].name} cannot be read by other processes. Save it first.")
        sizes = np.array([os.path.getsize(file.path) + 1 for file in self.files])
        count = at_least * math.ceil(sizes.sum() / (at_least * most_bytes))
        numbers = ((np.cumsum(sizes) - sizes / 2) * count / sizes.sum()).astype(int)
        runs = np.split(np.arange(len(sizes)), np.flatnonzero(np.diff(numbers)) + 1)
        return [
            replace(self, files=tuple(self.files[at] for at in run), is_part=True) for run in runs
        ]

    def digests(self) -> NDArray[np.uint64]:
        """The xxh3-128 digest of each row that has text, before `relabel`, with shape (rows, 2)."""
        reading = replace(self, dedupe="digests").open(labelled=False)
        for _ in reading.chunks():
            pass
        return reading.digests()

    def keeping(self, keep: NDArray[np.bool_]) -> "FileSet":
        """These files, with the rows of `digests` that are false in `keep` as duplicates."""
        return replace(self, dedupe=keep)
