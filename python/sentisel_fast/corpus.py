"""Review files as a lazy corpus."""

import functools
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import fields, replace
from typing import TYPE_CHECKING, Any, Literal

from . import _core
from .common import checks
from .common.groups import Groups
from .common.inputs import table_kind
from .reading import conditions as where_syntax
from .reading import files
from .reading.detect import folders
from .reading.files import File, Paths
from .reading.fileset import FileSet
from .reading.options import Field, Options, as_encoding, as_field, as_text_fields
from .reading.passes import Pass, as_tags

if TYPE_CHECKING:
    import pandas as pd

_FILES_IN_A_REPR = 8


def read(
    paths: Paths | Any,
    *,
    format: str | None = None,
    text: Field | Sequence[Field] | None = None,
    label: Field | None = None,
    label_sep: str | None = None,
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
    label_sep : str, optional
        Reads each label as a list of tags, cut at this character. Lists in JSON, Parquet and
        tables, and several ``__label__`` on a line, are tags without it.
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
        Keep only the first row with each text, across all files, of those that ``where`` keeps.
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
        label_sep="\t" if label_sep == "\\t" else label_sep,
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
    if kind := table_kind(paths):
        from .reading.frames import Frame

        frame = Frame(paths, kind)
        found: tuple[File, ...] = (File(frame.name, frame=frame),)
    else:
        found = folders.classify(files.find(paths), options)
    return Corpus(FileSet(found, options, "first" if dedupe else "off"))


class Corpus:
    """Labelled reviews in files, as `read` returns them.

    It holds no reviews: each use reads the files again, so its pickle is only for sending to a
    worker. Iterating yields ``(text, label)`` for the very rows that ``predict`` and ``transform``
    answer for, in order, with ``""`` for no text and None for no label. Tags come as a list.

    Attributes
    ----------
    paths : list of str
        The files, in the order in which they are read.
    fields : list of str or int
        The names of the fields, and the numbers of the columns that have none. Where each record
        names its own fields, these are the ones in each file's first 2 MB.

    Examples
    --------
    >>> import pandas as pd
    >>> reviews = read(pd.DataFrame({"text": ["Lovely", None, "Broke"], "score": [9, 7, 2]}))
    >>> list(reviews)
    [('Lovely', 9), ('', 7), ('Broke', 2)]
    >>> list(reviews.dropna().relabel({"detractor": "0..6"}, rest="other"))
    [('Lovely', 'other'), ('Broke', 'detractor')]
    """

    def __init__(self, source: FileSet) -> None:
        self._source = source

    @property
    def paths(self) -> list[str]:
        return [file.typed or file.path for file in self._source.files]

    @property
    def fields(self) -> list[Field]:
        return self._source.field_names()

    def head(self, n: int = 5) -> "pd.DataFrame":
        """The first rows, as iterating gives them.

        Parameters
        ----------
        n : int, default 5

        Returns
        -------
        DataFrame
            The ``text``, and the ``label`` if the files have one.
        """
        import pandas as pd

        n, reading = checks.whole_number("n", n), self._list_rows(labelled=None)
        rows: list[tuple[str, Any]] = []
        for chunk in reading.chunks(1):
            rows += zip(chunk.texts(), chunk.labels(), strict=True)
            if len(rows) >= n:
                break
        else:
            reading.finish()
        frame = pd.DataFrame(rows[:n], columns=["text", "label"])
        if reading.has_tags():
            frame["label"] = pd.Series([_as_list(label) for _, label in rows[:n]], dtype=object)
        return frame if reading.labelled else frame[["text"]]

    def dropna(self) -> "Corpus":
        """The rows that have a text and, if the files have labels, a label.

        These are the rows that counting and fitting use. An empty list of tags is a label.

        Returns
        -------
        Corpus
        """
        return Corpus(replace(self._source, drops_gaps=True))

    def where(self, *conditions: str) -> "Corpus":
        """The rows that meet all `conditions`.

        Parameters
        ----------
        *conditions : str
            Each is ``FIELD OP VALUE``, such as ``"date >= 2008-01-01"``, with ``=``, ``!=``, ``<``,
            ``<=``, ``>`` or ``>=``. After ``=`` and ``!=``, ``a,b`` means any of them; put a value
            that has a comma in quotes. Numbers compare as numbers and dates as dates. A row that
            lacks the field fails, and is counted.

        Returns
        -------
        Corpus
        """
        parsed = tuple(map(where_syntax.parse, conditions))
        for condition in parsed:
            condition.compile(self._source.options)
        return Corpus(replace(self._source, conditions=self._source.conditions + parsed))

    def relabel(self, groups: Groups, rest: Hashable = None) -> "Corpus":
        """The same rows in new classes.

        Parameters
        ----------
        groups : dict
            Maps each new class to a label or a list of them. ``"0..6"`` is a range of numbers with
            both ends included, of which one may be left out. A row with tags is in the group that
            has any of them. A group that matches no row is an error at the end of each pass.
        rest : optional
            The class of all other rows. Without it they are left out.

        Returns
        -------
        Corpus
        """
        exact = self._source.options.exact_labels
        form: Callable[[Any], Any] = functools.partial(_as_in_a_file, exact=exact)
        if self._source.is_in_memory:
            from .reading.frames import spelling

            form = spelling
        regrouping = self._source.regrouping.then(groups, rest, form)
        return Corpus(replace(self._source, regrouping=regrouping))

    def __iter__(self) -> Iterator[tuple[str, Any]]:
        reading = self._list_rows()
        are_tags = None
        for chunk in reading.chunks():
            if are_tags is None and reading.has_lists():
                are_tags = reading.has_tags() or self._has_tags()
            labels = chunk.labels() if reading.labelled else [None] * len(chunk)
            as_lists = are_tags or reading.has_tags()
            yield from zip(
                chunk.texts(), map(_as_list, labels) if as_lists else labels, strict=True
            )
        reading.finish()

    def _list_rows(self, labelled: bool | None = True) -> Pass:
        return self._source.open(labelled=labelled, every_row=True, lists_rows=True)

    def _has_tags(self) -> bool:
        """Looks ahead, since lists that all have one item are plain labels."""
        if self._source.regrouping or not all(file.can_reopen for file in self._source.files):
            return False
        ahead = self._list_rows()
        return any(ahead.has_tags() for _ in ahead.chunks())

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
        if source.drops_gaps:
            shown["dropna"] = "True"
        taken = _fields_taken(source)
        shown = taken | {name: value for name, value in shown.items() if name not in taken}
        return f"Corpus({', '.join([*arguments, *map('='.join, shown.items())])})"


def _as_list(label: Any) -> list[Any] | None:
    return None if label is None else list(as_tags(label))


def _as_in_a_file(label: Any, exact: bool) -> Any:
    """So that "Pos" and "5.0" in `relabel` mean what they would in a file."""
    parsed = _core.parse_label(str(label), exact)
    return label if parsed is None else parsed


def _fields_taken(source: FileSet) -> dict[str, str]:
    """The text and label fields. Empty if reading fails, or if looking would use up a pipe."""
    first = source.files[:_FILES_IN_A_REPR]
    with suppress(ValueError, OSError, ImportError):
        if all(file.can_reopen for file in first):
            taken = FileSet(first, source.options).open(labelled=None).shown_fields()
            return {x: " or ".join(y) for x, y in zip(("text", "label"), taken, strict=True) if y}
    return {}


def file_set(corpus: Corpus) -> FileSet:
    """The files behind `corpus`, through which the rest of the package reads it."""
    return corpus._source
