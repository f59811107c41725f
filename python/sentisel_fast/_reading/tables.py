"""The separator, the quoting, the header and the columns of a CSV or TSV file."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from .. import _core
from . import fields
from .fields import Choice, FieldError
from .files import CLASS_WORDS
from .options import Options
from .syntax import Head, Record, Syntax

# Rarest in prose first: `good;4,0` splits evenly at the comma too.
_SEPARATORS = "\t;|,"
_TITLE_ROWS = 20
_LONGEST_NAME = 80
_HEADER_IN_DOUBT = "cannot tell whether the first row is a header"
_EXCEL_HINT = re.compile(rb"sep=.\r?\n")
_NUMBER = re.compile(r"\s*[-+]?\d+([.,]\d+)?([eE][-+]?\d+)?\s*")


def _filled(values: Sequence[str]) -> int:
    """The number of values up to the last that is not blank."""
    return next((i + 1 for i in reversed(range(len(values))) if values[i].strip()), 0)


def _is_class(value: str) -> bool:
    return bool(_NUMBER.fullmatch(value)) or value.strip().lower() in CLASS_WORDS


def _is_name(value: str) -> bool:
    """Whether it is short enough to head a column."""
    return len(value.split()) <= 3


def _are_alike(above: Sequence[str], below: Sequence[str]) -> bool:
    """Whether both rows have classes, and in the same columns."""
    classes = list(map(_is_class, above))
    return any(classes) and classes == list(map(_is_class, below))


@dataclass(frozen=True)
class Table:
    """The first rows of a file, as one separator splits them."""

    syntax: Syntax
    records: list[Record]
    options: Options

    @cached_property
    def _best_header(self) -> tuple[int | None, int]:
        given = [*(self.options.text or ()), self.options.label]
        names = fields.USUAL_NAMES | {
            fields.plain(f) for f in given if isinstance(f, str) and not f.isdecimal()
        }
        longest = _LONGEST_NAME + max(map(len, map(str, given)))
        best, most_hits, widest_above = None, 0, 0
        for index, record in enumerate(self.records[:_TITLE_ROWS]):
            values = [value for value in record.values if value.strip()]
            hits = sum(len(value) <= longest and fields.plain(value) in names for value in values)
            # A review may consist of the word "review", but then a class stands beside it.
            has_class = len(values) <= 3 and any(map(_is_class, values))
            is_likely = hits > 1 or (len(values) > widest_above and not has_class)
            # Rows above a header are dropped, so one that continues them is none.
            continues = index > 0 and _are_alike(self.records[index - 1].values, record.values)
            if hits > most_hits and is_likely and not continues and not record.fault:
                best, most_hits = index, hits
            widest_above = max(widest_above, len(values))
            if most_hits > 1:
                break
        return best, most_hits

    @property
    def named_header(self) -> int | None:
        """The index of the row that holds usual field names, or those that the user gave."""
        return self._best_header[0]

    @property
    def header_hits(self) -> int:
        """How many such names that row holds."""
        return self._best_header[1]

    @cached_property
    def width(self) -> int:
        if self.named_header is not None:
            return len(self.records[self.named_header].values)
        widths = Counter(len(record.values) for record in self.records if not record.fault)
        return max(widths, key=lambda width: (widths[width], width), default=1)

    @cached_property
    def rows(self) -> list[Record]:
        """Those of the table's width, from the header on."""
        records = self.records[self.named_header :]
        return [row for row in records if len(row.values) == self.width and not row.fault]

    @property
    def evenness(self) -> float:
        return len(self.rows) / max(len(self.records[self.named_header :]), 1)

    @cached_property
    def class_columns(self) -> list[int]:
        """The columns that hold numbers or a few short names, below the first row."""
        rows = [row.values for row in self.rows[1:] or self.rows]
        columns = [
            [value.strip() for value in column if value.strip()]
            for column in zip(*rows, strict=True)
        ]
        known = [i for i, c in enumerate(columns) if c and sum(map(_is_class, c)) >= 0.8 * len(c)]
        return known or [
            i
            for i, column in enumerate(columns)
            if column and max(map(len, column)) <= 30 and len(set(column)) <= 0.7 * len(column)
        ]

    @property
    def is_convincing(self) -> bool:
        """Whether a file whose name says nothing is this table, and not a review on each line."""
        has_marks = self.named_header is not None or bool(self.class_columns)
        return (
            self.width > 1 and self.evenness >= 0.6 and (has_marks or self.syntax.separator == "\t")
        )

    def settle(self, head: Head, *, labelled: bool) -> tuple[Syntax, Choice]:
        header = self._header()
        if header is None:
            width = max((_filled(row.values) for row in self.rows), default=1)
            hint = _EXCEL_HINT.match(head.data)
            syntax = replace(
                self.syntax, width=(width, self.width), preamble=hint.end() if hint else 0
            )
            return syntax, self._choose_unnamed(width, labelled=labelled)
        names = header.values
        start = head.data.rfind(b"\n", 0, header.at) + 1
        height = 1 + sum(name.count("\n") for name in names)
        written = b"\n".join(head.data[start:].split(b"\n", height)[:height])
        syntax = replace(
            self.syntax,
            width=(_filled(names), len(names)),
            header=written.removesuffix(b"\r"),
            preamble=start + len(written) + 1,
        )
        return syntax, fields.choose(names, self.options, labelled=labelled)

    def _header(self) -> Record | None:
        if self.named_header is not None or len(self.rows) < 2:
            return self.rows[0] if self.named_header is not None else None
        first = [value.strip() for value in self.rows[0].values]
        # pandas numbers the columns of a frame that has no names.
        if len(first) > 1 and [value for value in first if value] == list(
            map(str, range(len(first) - (not first[0])))
        ):
            return self.rows[0]
        below = [row.values for row in self.rows[1:]]
        tops_classes = any(
            _core.parse_label(first[column]) is not None
            and all(_is_class(row[column]) or not row[column].strip() for row in below)
            for column in self.class_columns
        )
        are_names = not any(_is_class(value) or len(value) > _LONGEST_NAME for value in first)
        return self.rows[0] if tops_classes and are_names else None

    def _choose_unnamed(self, width: int, *, labelled: bool) -> Choice:
        options, first = self.options, self.rows[0].values if self.rows else []
        given = [
            f for f in (*(options.text or ()), options.label if labelled else None) if f is not None
        ]
        for field in given:
            if not str(field).isdecimal() or int(field) >= self.width:
                raise FieldError(
                    f"there is no column {field!r}. The first row is: {fields.listing(first)}. "
                    "Pass names from the header, or column numbers from 0."
                )
        text = [int(field) for field in options.text or ()]
        label = (
            [int(options.label)]
            if str(options.label).isdecimal() and options.label is not None
            else []
        )
        if not text and not label and width == 2 and len(self.class_columns) == 1:
            label = self.class_columns
            self._refuse_possible_header(label[0])
        if not text and not labelled and width == 1 and len(self.rows) > 1 and _is_name(first[0]):
            raise self._unsettled(_HEADER_IN_DOUBT)
        others = [column for column in range(width) if column not in text + label]
        if not text and len(others) == 1:
            text, others = others, []
        if not label and len(others) == 1:
            label = others
        if not text or (labelled and not label):
            raise self._unsettled("cannot tell which columns hold the text and the label")
        numbered = replace(options, text=tuple(text), label=label[0] if label else None)
        return fields.choose([""] * self.width, numbered, labelled=labelled)

    def _refuse_possible_header(self, label: int) -> None:
        first, *below = (row.values for row in self.rows)
        recurs = any(row[label].strip().lower() == first[label].strip().lower() for row in below)
        if not (
            recurs
            or _is_class(first[label])
            or not first[label].strip()
            or not _is_name(first[1 - label])
        ):
            raise self._unsettled(_HEADER_IN_DOUBT)

    def _unsettled(self, problem: str) -> FieldError:
        first = fields.listing(self.rows[0].values if self.rows else [])
        return FieldError(
            f"{problem}. The first row is: {first}. Pass text= and label= (--text, --label): names "
            "if that row is a header, and column numbers from 0 if it is not."
        )


def best_table(head: Head, options: Options, usual_separator: str) -> Table:
    """The file as split by the separator that makes the most sense of it."""
    usual = split(head, options, usual_separator)
    is_plain = usual.named_header == 0 and usual.width > 1 and usual.evenness == 1
    if is_plain or options.format == "tsv":
        return usual
    present = [s for s in _SEPARATORS if s == usual_separator or s.encode() in head.data]
    tables = [usual if s == usual_separator else split(head, options, s) for s in present]

    def sense(table: Table) -> tuple[bool | float, ...]:
        is_usual = table.syntax.separator == usual_separator
        has_header = table.named_header is not None
        if table.width == 1 or not (has_header or is_usual or table.is_convincing):
            return has_header, False, is_usual
        return (
            has_header,
            True,
            table.header_hits,
            table.evenness >= 0.6,
            bool(table.class_columns),
            table.evenness,
        )

    return max(tables, key=sense)


def split(head: Head, options: Options, separator: str) -> Table:
    def table(quoting: bool | None) -> Table:
        syntax = Syntax("table", separator, quoting)
        records = head.sample(syntax, 50)
        while len(records) < 2 and head.grow():
            records = head.sample(syntax, 50)
        return Table(syntax, records[1:] if _EXCEL_HINT.match(head.data) else records, options)

    if options.quoting is not None or separator != "\t":
        return table(options.quoting is not False)
    # A writer that quotes would have doubled a quote inside a text.
    either = table(None)
    has_strays = any('"' in value for row in either.rows for value in row.values)
    if has_strays and b'""' not in head.data and (bare := table(False)).evenness == 1:
        return bare
    return either
