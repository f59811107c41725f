"""The formats that the Rust reader parses by itself."""

from collections.abc import Sequence
from dataclasses import replace

from ... import _core
from ..detect import classes, records, tables
from ..detect.tables import dialects
from ..fields import Layout, NoLabelError
from ..files import File
from ..options import Options
from ..projection import Projection, Request
from ..streams import Head, Syntax, open_stream, origin
from .base import Piece, Source


class TextSource(Source):
    syntax: Syntax
    """Final once `settle` has returned."""

    def __init__(self, file: File, options: Options, head: Head, in_memory: bool = False) -> None:
        super().__init__(file, options)
        self.head, self._reopens = head, file.can_reopen and not in_memory

    def pieces(self, projection: Projection) -> list[Piece]:
        stream, size = self.head.stream, None
        if self._reopens:
            # A new stream opens on its first read, so many files are not all held open.
            stream = open_stream(self.file, self.options.encoding, earlier=stream)
            size = self.file.size()
        syntax = self.syntax._replace(mac_lines=True) if self.head.mac_lines else self.syntax
        return [Piece(_core.Part.text(stream, syntax, projection), size)]


class Delimited(TextSource):
    def __init__(self, file: File, head: Head, table: tables.TableSample, in_memory: bool = False):
        super().__init__(file, table.options, head, in_memory)
        self._table = table

    def layout(self) -> Layout:
        return tables.layout(self._table)

    def settle(self, request: Request) -> Layout:
        layout = super().settle(request)
        self.syntax, title_rows = tables.settle(self._table, self.head, layout)
        return layout._replace(title_rows=title_rows) if title_rows else layout


class Records(TextSource):
    """Each record names its fields."""

    def __init__(self, file: File, options: Options, head: Head, format: str) -> None:
        super().__init__(file, options, head)
        self.syntax = records.syntax(format, head, options)
        self.marks_are_labels = format == "fasttext"

    def layout(self) -> Layout:
        return records.whole_layout(self.head, self.syntax)

    def settle(self, request: Request) -> Layout:
        options, constants = self.options, self.file.partitions
        if self.syntax.parser == "blitzer" and options.label is None:
            named = "" if self.file.named_class == "" else classes.class_word(self.file.path)
            if named is not None:
                options, constants = replace(options, label="class"), {**constants, "class": named}
        layout = records.settle(self.head, self.syntax, options, request, constants)
        dialects.refuse_survey_rows(layout)
        return layout


class _NamedForItsClass(Source):
    has_fields, marks_are_labels = False, True
    _review: str

    def layout(self) -> Layout:
        named = self.file.named_class
        return Layout(["text"], text=(0,)).with_constants({} if named is None else {"label": named})

    def settle(self, request: Request) -> Layout:
        layout = self.layout().with_constants(self.file.partitions)
        label = self.options.label
        if self.options.text or not (label is None or label in self.file.partitions):
            raise ValueError(
                f"text= and label= do not apply: each {self._review} is one review, with its "
                "class in the name."
            )
        index = layout.find(label or "label", "label")
        if request.labelled and index is None:
            raise NoLabelError(
                "found lines of text but no labels. Give a file for each class, named for it "
                "(pos.txt, neg.txt), or pass sep= (--sep) for a table, or format= (--format): "
                '"lines" to take any file names as classes, or "folders" if each file is one '
                "review."
            )
        return layout._replace(label=index if request.labelled else None)


class Lines(TextSource, _NamedForItsClass):
    _review = "line"

    def settle(self, request: Request) -> Layout:
        # Any other name may be that of a file to predict, where each line needs its row of output.
        is_usual = self.file.named_class in classes.CLASS_WORDS
        self.syntax = Syntax("lines" if is_usual else "all lines")
        layout = super().settle(request)
        if request.labelled and self.options.format is None:
            classes.refuse_list_of_labels(self.file.path, self.head.data)
        return layout


class ReviewFiles(_NamedForItsClass):
    """Files of one class that each hold one review."""

    _review = "file"

    def __init__(self, files: Sequence[File], options: Options) -> None:
        super().__init__(files[0], options)
        self._files = files

    def pieces(self, projection: Projection) -> list[Piece]:
        files = [(file.name, origin(file)) for file in self._files]
        return [Piece(_core.Part.documents(files, self.options.encoding, projection), len(files))]
