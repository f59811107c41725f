"""Review files as a lazy corpus."""

import functools
import itertools
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import fields, replace
from typing import TYPE_CHECKING, Any, Literal

from . import _core
from .common import checks
from .common.groups import Groups
from .reading import conditions as where_syntax
from .reading import files, frames
from .reading.detect import folders
from .reading.files import File, Paths
from .reading.fileset import FileSet
from .reading.options import Field, Options, as_encoding, as_field, as_text_fields

if TYPE_CHECKING:
    import pandas as pd

_FILES_IN_A_REPR = 8


def read(
    paths: Paths | Any,
    *,
    format: str | None = None,
    text: Field | Sequence[Field] | None = None,
    label: Field | None = None,
    encoding: str | None = None,
    sep: str | None = None,
    quoting: bool | None = None,
    quotechar: str | None = None,
    escapechar: str | None = None,
    header: bool | None = None,
    exact_labels: bool = False,
    dayfirst: bool | None = None,
    dedupe: bool = False,
    on_error: Literal["raise", "skip"] = "raise",
) -> "Corpus":
    """Open labelled reviews, to be streamed from their files on each use.

    Parameters
    ----------
    paths : path, glob, folder, URL, a list of them, or a table
        ``"-"`` is standard input. Files may be in gzip, zstd, bzip2, xz or a zip. A table is a
        pandas or Polars frame, an Arrow table, a DuckDB relation or a Hugging Face data set.
    format : str, optional
        One of ``jsonl``, ``json``, ``csv``, ``tsv``, ``parquet``, ``excel``, ``snap``,
        ``blitzer``, ``fasttext``, ``arff``, ``lines`` (a file for each class) and ``folders`` (a
        folder for each class). By default each file's contents and name tell.
    text : str, int or a list of them, optional
        The fields that hold the text, by name or by column number from 0. By default the review's
        body, under its usual names.
    label : str or int, optional
        The field that holds the class. By default the rating or the label, or the class in the
        name of the file or its folder. ``"date:year"``, ``:quarter``, ``:month`` and ``:day``
        take that period of a date.
    encoding : str, optional
        For files with no byte-order mark that are not UTF-8, such as ``"cp1252"``.
    sep : str, optional
        The character between a table's fields. Of two fields, the text may then hold it too.
    quoting : bool, optional
        Whether quotes enclose fields. By default they do in CSV, and in TSV where they
        make a sound field.
    quotechar, escapechar : str, optional
        The quote, by default ``'"'``, and a character that makes the next quote plain text.
    header : bool, optional
        Whether a table or a sheet has a header. By default its first rows tell, and it is an error
        if they leave a doubt.
    exact_labels : bool, default False
        Keep every label as the string that was written, so that ``5`` and ``5.0`` differ.
    dayfirst : bool, optional
        Whether ``03/04/2008`` is in April. By default another date in its column has to tell.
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
        sep="\t" if sep == "\\t" else sep,
        quoting=quoting,
        quotechar=quotechar,
        escapechar=escapechar,
        header=header,
        exact_labels=bool(exact_labels),
        dayfirst=dayfirst,
        dedupe=bool(dedupe),
        on_error=on_error,
    )
    if frame := frames.as_frame(paths):
        found: tuple[File, ...] = (File(frame.name, frame=frame),)
    else:
        found = folders.classify(files.find(paths), options)
    return Corpus(FileSet(found, options, "first" if dedupe else "off"))


class Corpus:
    """Labelled reviews in files, as `read` returns them.

    It holds no reviews: each use reads the files again. Iterating yields ``(text, label)`` for
    each row that has both, in row order.
    """

    def __init__(self, source: FileSet) -> None:
        self._source = source

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._source = state.get("_source") or _source_of_version_1(state)

    @property
    def paths(self) -> list[str]:
        """The files, in the order in which they are read."""
        return [file.path for file in self._source.files]

    @property
    def fields(self) -> list[Field]:
        """The names of the fields, and the numbers of columns that have none.

        Where each record names its own, these are the fields of each file's first 2 MB.
        """
        return self._source.field_names()

    def head(self, n: int = 5) -> "pd.DataFrame":
        """The first `n` rows as they will be used: their ``text``, and their ``label`` if any."""
        import pandas as pd

        n, reading = checks.whole_number("n", n), self._source.open(labelled=None)
        chunks = (zip(x.texts(), x.labels(), strict=True) for x in reading.chunks(1))
        rows = list(itertools.islice(itertools.chain.from_iterable(chunks), n))
        if len(rows) < n:
            reading.finish()
        frame = pd.DataFrame(rows, columns=["text", "label"])
        return frame if reading.labelled else frame[["text"]]

    def where(self, *conditions: str) -> "Corpus":
        """The rows that meet all `conditions`, such as ``"date >= 2008-01-01"``.

        Each is ``FIELD OP VALUE``, with ``=``, ``!=``, ``<``, ``<=``, ``>`` or ``>=``. After ``=``
        and ``!=``, ``a,b`` means any of them; put a value that has a comma in quotes. Numbers
        compare as numbers and dates as dates. A row that lacks the field fails, and is counted.
        """
        parsed = tuple(map(where_syntax.parse, conditions))
        for condition in parsed:
            condition.compile(self._source.options)
        return Corpus(replace(self._source, conditions=self._source.conditions + parsed))

    def relabel(self, groups: Groups, rest: Hashable = None) -> "Corpus":
        """A corpus whose classes are `groups`, which maps each new class to its old labels.

        Rows with other labels make the class `rest`, or without it are left out. A group that
        matches no row is an error at the end of each pass.
        """
        form = functools.partial(_as_in_a_file, exact=self._source.options.exact_labels)
        regrouping = self._source.regrouping.then(groups, rest, form)
        return Corpus(replace(self._source, regrouping=regrouping))

    def __iter__(self) -> Iterator[tuple[str, Any]]:
        reading = self._source.open()
        for chunk in reading.chunks():
            yield from zip(chunk.texts(), chunk.labels(), strict=True)
        reading.finish()

    def __repr__(self) -> str:
        source = self._source
        arguments = [repr(source.files[0].name)]
        if len(source.files) > 1:
            arguments[0] += f" and {len(source.files) - 1:,} more"
        shown = {
            option.name: repr(value)
            for option in fields(source.options)
            if (value := getattr(source.options, option.name)) != option.default
        }
        if source.conditions:
            shown["where"] = repr([condition.written for condition in source.conditions])
        if source.regrouping:
            shown["classes"] = repr(source.regrouping.classes)
        taken = _fields_taken(source)
        shown = taken | {name: value for name, value in shown.items() if name not in taken}
        return f"Corpus({', '.join([*arguments, *map('='.join, shown.items())])})"


def _as_in_a_file(label: Any, exact: bool) -> Any:
    """So that "Pos" and "5.0" mean what they would there."""
    parsed = _core.parse_label(str(label), exact)
    return label if parsed is None else parsed


def _fields_taken(source: FileSet) -> dict[str, str]:
    """Nothing if the files would be an error, or if looking would use up a pipe."""
    first = source.files[:_FILES_IN_A_REPR]
    with suppress(ValueError, OSError, ImportError):
        if all(file.can_reopen for file in first):
            taken = FileSet(first, source.options).open(labelled=None).shown_fields()
            return {x: " or ".join(y) for x, y in zip(("text", "label"), taken, strict=True) if y}
    return {}


def file_set(corpus: Corpus) -> FileSet:
    """The files behind `corpus`, through which the rest of the package reads it."""
    return corpus._source


def _source_of_version_1(state: dict[str, Any]) -> FileSet:
    found = tuple(File(*file.values) for file in state["_files"])
    corpus = Corpus(FileSet(found, Options(**state["_options"].values), state["_dedupe"]))
    for stage in state["_regrouping"].values["stages"]:
        groups: dict[Hashable, list[Any]] = {}
        for old, new in stage.items():
            groups.setdefault(new, []).append(old)
        corpus = corpus.relabel(groups)
    return file_set(corpus)
