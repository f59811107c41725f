"""Review files as a lazy corpus."""

from collections.abc import Iterator, Sequence
from dataclasses import fields, replace
from typing import Any, Literal

from .common.groups import Groups
from .reading import files, folders
from .reading.files import Paths
from .reading.fileset import FileSet
from .reading.options import Field, Options, as_encoding, as_field, as_text_fields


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
    found = folders.classify(files.find(paths), options)
    return Corpus(FileSet(found, options, "first" if dedupe else "off"))


class Corpus:
    """Labelled reviews in files, as `read` returns them.

    It holds no reviews: each use reads the files again. Iterating yields ``(text, label)`` for
    each row that has both, in row order.
    """

    def __init__(self, source: FileSet) -> None:
        self._source = source

    @property
    def paths(self) -> list[str]:
        """The files, in the order in which they are read."""
        return [file.path for file in self._source.files]

    def relabel(self, groups: Groups) -> "Corpus":
        """A corpus whose classes are `groups`, which maps each new class to its old labels.

        Rows with other labels are left out. A group that matches no row is an error at the end
        of each pass.
        """
        return Corpus(replace(self._source, regrouping=self._source.regrouping.then(groups)))

    def __iter__(self) -> Iterator[tuple[str, Any]]:
        reading = self._source.open()
        for chunk in reading.chunks():
            yield from zip(chunk.texts(), chunk.labels(), strict=True)
        reading.finish()

    def __repr__(self) -> str:
        arguments = [repr(self._source.files[0].path)]
        if len(self._source.files) > 1:
            arguments[0] += f" and {len(self._source.files) - 1:,} more"
        for option in fields(self._source.options):
            if (value := getattr(self._source.options, option.name)) != option.default:
                arguments.append(f"{option.name}={value!r}")
        if stages := self._source.regrouping.stages:
            arguments.append(f"classes={list(dict.fromkeys(stages[-1].values()))}")
        return f"Corpus({', '.join(arguments)})"


def file_set(corpus: Corpus) -> FileSet:
    """The files behind `corpus`, through which the rest of the package reads it."""
    return corpus._source
