"""Review files as a lazy corpus."""

import math
import os
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from .common.groups import Groups
from .reading import files, folders, parts
from .reading.files import File, Paths
from .reading.options import Field, Options, as_encoding, as_field, as_text_fields
from .reading.passes import Chunk, Dedupe, Pass, Policy
from .reading.regrouping import Regrouping


def read(
    paths: Paths,
    *,
    format: str | None = None,
    text: Field | Sequence[Field] | None = None,
    label: Field | None = None,
    encoding: str | None = None,
    quoting: bool | None = None,
    header: bool | None = None,
    dedupe: bool = False,
    on_error: Literal["raise", "skip"] = "raise",
) -> "Corpus":
    """Open labelled reviews, to be streamed from their files on each use.

    Parameters
    ----------
    paths : path, glob, folder, or a list of them
        ``"-"`` is standard input. Text formats may be in gzip or zstd.
    format : str, optional
        One of ``jsonl``, ``json``, ``csv``, ``tsv``, ``parquet``, ``excel``, ``snap``,
        ``blitzer``, ``fasttext``, ``lines`` (a file for each class) and ``folders`` (a folder for
        each class). By default each file's contents and name tell.
    text : str, int or a list of them, optional
        The fields that hold the text, by name or by column number from 0. By default the review's
        body, under its usual names.
    label : str or int, optional
        The field that holds the class. By default the rating or the label, or the class in the
        name of the file or its folder.
    encoding : str, optional
        For files with no byte-order mark that are not UTF-8, such as ``"cp1252"``.
    quoting : bool, optional
        Whether double quotes enclose fields. By default they do in CSV, and in TSV where they
        make a sound field.
    header : bool, optional
        Whether a table or a sheet has a header. By default its first rows tell, and it is an error
        if they leave a doubt.
    dedupe : bool, default False
        Keep only the first row with each text, across all files.
    on_error : {"raise", "skip"}, default "raise"
        What to do with a malformed record. Skipped ones are counted in the report.

    Returns
    -------
    Corpus

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "reviews.csv")
    ...     _ = path.write_text("Stars;Text\\n5,0;Lovely\\n3;So-so\\n1;Broke\\n")
    ...     list(read(path).relabel({"neg": [1, 2], "pos": [4, 5]}))
    [('Lovely', 'pos'), ('Broke', 'neg')]
    """
    options = Options(
        format=format,
        text=None if text is None else as_text_fields(text),
        label=None if label is None else as_field(label, "label"),
        encoding=None if encoding is None else as_encoding(encoding),
        quoting=quoting,
        header=header,
        dedupe=bool(dedupe),
        on_error=on_error,
    )
    return Corpus(
        folders.classify(files.find(paths), options), options, _dedupe="first" if dedupe else "off"
    )


@dataclass(frozen=True, eq=False)
class Corpus:
    """Labelled reviews in files, as `read` returns them.

    It holds no reviews: each use reads the files again. Iterating yields ``(text, label)`` for
    each row that has both, in row order.
    """

    _files: tuple[File, ...]
    _options: Options
    _regrouping: Regrouping = field(default_factory=Regrouping)
    _is_part: bool = False
    _dedupe: Dedupe = "off"
    _spent_pipes: set[File] = field(default_factory=set)
    """Shared with the corpora made from this one."""

    @property
    def paths(self) -> list[str]:
        """The files, in the order in which they are read."""
        return [file.path for file in self._files]

    def relabel(self, groups: Groups) -> "Corpus":
        """A corpus whose classes are `groups`, which maps each new class to its old labels.

        Rows with other labels are left out. A group that matches no row is an error at the end
        of each pass.
        """
        return replace(self, _regrouping=self._regrouping.then(groups))

    def __iter__(self) -> Iterator[tuple[str, Any]]:
        for chunk in self._chunks():
            yield from zip(chunk.texts(), chunk.labels(), strict=True)

    def __repr__(self) -> str:
        arguments = [repr(self._files[0].path)]
        if len(self._files) > 1:
            arguments[0] += f" and {len(self._files) - 1:,} more"
        for option in fields(self._options):
            if (value := getattr(self._options, option.name)) != option.default:
                arguments.append(f"{option.name}={value!r}")
        if stages := self._regrouping.stages:
            arguments.append(f"classes={list(dict.fromkeys(stages[-1].values()))}")
        return f"Corpus({', '.join(arguments)})"

    def _open(self, *, labelled: bool = True, every_row: bool = False) -> Pass:
        """Start one pass.

        Unless `labelled`, every row has class 0. With `every_row`, rows that lack text or label,
        or are malformed and skipped, are delivered too, but not counted.
        """
        if again := self._spent_pipes.intersection(self._files):
            raise ValueError(
                f"{again.pop().name} can be read only once, and this needs another pass. Save it "
                "to a file first."
            )
        self._spent_pipes.update(f for f in self._files if not f.is_document and not f.is_regular)
        # The corpus has the same rows whether or not a pass wants their labels.
        labels: parts.Labels = "optional" if self._options.dedupe else "ignored"
        if labelled or self._regrouping.stages:
            labels = "required"
        policy = Policy(
            labelled=labelled,
            every_row=every_row,
            skip_malformed=self._options.on_error == "skip",
            groups=self._regrouping.numbered(),
            dedupe=self._dedupe,
        )
        planned = list(parts.plan(self._files, self._options, labels))
        return Pass(planned, policy, self._regrouping, is_part=self._is_part)

    def _chunks(self, *, labelled: bool = True, every_row: bool = False) -> Iterator[Chunk]:
        """The rows in order, a few megabytes at a time. For the report, use `_open().chunks()`."""
        reading = self._open(labelled=labelled, every_row=every_row)
        yield from reading.chunks()
        reading.finish()

    def _split(self, at_least: int, most_bytes: int) -> list["Corpus"]:
        """Consecutive whole files, in parts of about equal size, for other machines to read.

        A part dedupes only within itself (see `_digests`), and accepts a relabel group that
        matches nothing (see `_check_classes`).
        """
        if pipes := [file for file in self._files if not file.is_regular]:
            raise ValueError(f"{pipes[0].name} cannot be read by other processes. Save it first.")
        sizes = np.array([os.path.getsize(file.path) + 1 for file in self._files])
        count = at_least * math.ceil(sizes.sum() / (at_least * most_bytes))
        numbers = ((np.cumsum(sizes) - sizes / 2) * count / sizes.sum()).astype(int)
        runs = np.split(np.arange(len(sizes)), np.flatnonzero(np.diff(numbers)) + 1)
        return [
            replace(self, _files=tuple(self._files[at] for at in run), _is_part=True)
            for run in runs
        ]

    def _check_classes(self, classes: Collection[Any]) -> None:
        """Raise if a relabel group is not among `classes`, those of all the parts together."""
        self._regrouping.check_classes(classes)

    def _digests(self) -> NDArray[np.uint64]:
        """The xxh3-128 digest of each row that has text, before `relabel`, with shape (rows, 2)."""
        reading = replace(self, _dedupe="digests")._open(labelled=False)
        for _ in reading.chunks():
            pass
        return reading.digests()

    def _keeping(self, keep: NDArray[np.bool_]) -> "Corpus":
        """This corpus, with the rows of `_digests` that are false in `keep` as duplicates."""
        return replace(self, _dedupe=np.asarray(keep, dtype=np.bool_))
