"""Tables, and the one writer that streams them to any format. It needs no pandas."""

import io
import json
import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, Self

from ..common import escaping
from ..common.atomic import atomic_write
from . import binary, pages
from .columns import Cells, Column, as_column, finite, json_object, lines

if TYPE_CHECKING:
    import pandas as pd

Escape = Callable[[str], str]
Sink = Callable[[Iterator["Table"], IO[bytes]], None]


def four_decimals(number: float) -> str:
    if isinstance(number, float):
        return f"{number:.1e}" if 0 < abs(number) < 5e-5 else f"{number:.4f}"
    return str(number)


def five_digits(number: float) -> str:
    return f"{number:.5g}" if isinstance(number, float) else f"{number:,}"


class Table:
    """Named columns: a whole table, or some consecutive rows of one. Text stays text everywhere.

    Parameters
    ----------
    columns : dict, or pairs if a name repeats
        Each is a list with None for a missing value, a NumPy array, or a ``Column``.
    note : str
        A plain sentence of our own to show with the table. It must hold no text of a user.
    format_number : callable
        For the formats that people read. The others hold exact numbers, and no ``note``.
    numeric : list of str
        Columns to align to the right, besides those that hold only numbers.

    Examples
    --------
    >>> print(Table({"term": ["a|b"], "df": [1200]}).to_markdown(), end="")
    | term | df |
    | --- | ---: |
    | a\\|b | 1,200 |
    """

    def __init__(
        self,
        columns: Mapping[str, Any] | Iterable[tuple[str, Any]],
        *,
        note: str = "",
        format_number: Callable[[float], str] = five_digits,
        numeric: Collection[str] = (),
    ) -> None:
        pairs = columns.items() if isinstance(columns, Mapping) else columns
        self.columns = [(name, as_column(items)) for name, items in pairs]
        self.note, self.format_number, self.also_numeric = note, format_number, numeric

    @classmethod
    def from_frame(
        cls, frame: "pd.DataFrame", note: str = "", numeric: Collection[str] = ()
    ) -> Self:
        """The index is left out."""
        plain = frame.astype(object).where(frame.notna(), None)
        columns = [(str(name), column.tolist()) for name, column in plain.items()]
        return cls(columns, note=note, format_number=four_decimals, numeric=numeric)

    def __len__(self) -> int:
        return len(self.columns[0][1]) if self.columns else 0

    @cached_property
    def flat(self) -> list[tuple[str, Column]]:
        """The columns of every format but JSON, in which one column may hold several."""
        return [pair for name, column in self.columns for pair in column.flattened(name)]

    @property
    def names(self) -> list[str]:
        return [name for name, _ in self.flat]

    @property
    def rows(self) -> list[tuple[Any, ...]]:
        return list(zip(*(column.scalars() for _, column in self.flat), strict=True))

    @cached_property
    def numeric(self) -> list[bool]:
        """For each column, whether it is aligned to the right."""
        return [
            name in self.also_numeric or all(x is None or _is_number(x) for x in column.scalars())
            for name, column in self.flat
        ]

    def cells(self, escape: Escape = escaping.visible) -> list[list[str]]:
        """The header and the rows, as a person reads them."""

        def cell(value: Any) -> str:
            if _is_number(value):
                return self.format_number(value)
            return "" if value is None else escape(str(value))

        return [list(map(cell, row)) for row in (self.names, *self.rows)]

    def save(self, path: str | os.PathLike[str], replaceable: bool = True) -> None:
        """Writes the format that the ending of ``path`` names.

        A workbook or a Parquet file that is ``replaceable`` is marked as a command's output.
        """
        write([self], path, replaceable=replaceable)

    def to_csv(self) -> str:
        return self._as_string(".csv")

    def to_json(self) -> str:
        """An array with an object for each row."""
        return self._as_string(".json")

    def to_text(self, escape: Escape = escaping.visible) -> str:
        """Aligned columns that are never cut or wrapped."""

        def padded(cell: str, width: int, to_right: bool) -> str:
            gap = " " * (width - escaping.width(cell))
            return gap + cell if to_right else cell + gap

        rows = self.cells(escape)
        widths = [max(map(escaping.width, column)) for column in zip(*rows, strict=True)]
        aligned = ["  ".join(map(padded, row, widths, self.numeric)).rstrip() for row in rows]
        return "\n".join([*aligned, self.note] if self.note else aligned)

    def to_markdown(self) -> str:
        header, *rows = self.cells(escaping.markdown)
        rule = ["---:" if to_right else "---" for to_right in self.numeric]
        text = "".join(f"| {' | '.join(row)} |\n" for row in (header, rule, *rows))
        return f"{text}\n{self.note}\n" if self.note else text

    def to_latex(self) -> str:
        """A ``tabular`` for the ``booktabs`` package."""
        header, *rows = (" & ".join(row) + r" \\" for row in self.cells(escaping.latex))
        alignment = "".join("r" if to_right else "l" for to_right in self.numeric)
        body = [r"\toprule", header, r"\midrule", *rows, r"\bottomrule"]
        if note := self.note:
            body.append(rf"\multicolumn{{{len(alignment)}}}{{l}}{{\footnotesize {note}}} \\")
        return "\n".join([rf"\begin{{tabular}}{{{alignment}}}", *body, r"\end{tabular}", ""])

    def to_html(self) -> str:
        """A ``<table>`` element. A page gets the same by including table.html."""
        return pages.render(pages.TEMPLATES / "table.html", table=self)

    def _as_string(self, ending: str) -> str:
        write([self], file := io.BytesIO(), ending)
        return file.getvalue().decode()


def _is_number(value: Any) -> bool:
    return isinstance(value, float) or type(value) is int


def write(
    parts: Iterable[Table],
    target: str | os.PathLike[str] | IO[bytes],
    ending: str | None = None,
    replaceable: bool = True,
) -> None:
    """Writes the rows of ``parts`` as one table. There must be a part, if only an empty one.

    ``target`` is an open file, or a path, whose file appears whole or not at all. ``ending`` is
    one of ``FORMATS``, and by default the path's own.
    """
    if isinstance(target, str | os.PathLike):
        if (ending := ending or Path(target).suffix.lower()) not in FORMATS:
            raise ValueError(f"{target} must end in one of {', '.join(FORMATS)}.")
        with atomic_write(target) as file:
            write(parts, file, ending, replaceable)
    elif ending in binary.SINKS:
        binary.SINKS[ending](iter(parts), target, replaceable)
    else:
        _TEXT_SINKS[str(ending)](iter(parts), target)


def _csv(parts: Iterator[Table], file: IO[bytes]) -> None:
    for number, part in enumerate(parts):
        if not number:
            file.write(f"{','.join(map(escaping.spreadsheet, part.names))}\n".encode())
        stretches: list[Cells] = [x for _, column in part.flat for x in (*column.csv(), ",")]
        text = lines([*stretches[:-1], "\n"], len(part))
        if len(part.flat) == 1:
            # A lone empty field would be a blank line, which readers skip.
            text = b"".join((line or b'""') + b"\n" for line in text.splitlines())
        file.write(text)
        file.flush()


def _json_lines(parts: Iterator[Table], file: IO[bytes]) -> None:
    for part in parts:
        file.write(lines([*json_object(part.columns), "\n"], len(part)))
        file.flush()


def _json_array(parts: Iterator[Table], file: IO[bytes]) -> None:
    """In ASCII, which any console can show."""
    is_open = False
    for part in filter(len, parts):
        names = [name for name, _ in part.columns]
        rows = zip(*(map(finite, column.values()) for _, column in part.columns), strict=True)
        objects = json.dumps([dict(zip(names, row, strict=True)) for row in rows], default=str)
        file.write(((", " if is_open else "[") + objects[1:-1]).encode())
        file.flush()
        is_open = True
    file.write(b"]\n" if is_open else b"[]\n")


def _buffered_sink(layout: Callable[[Table], str]) -> Sink:
    """A sink for a format that people read, whose layout depends on all the rows."""

    def sink(parts: Iterator[Table], file: IO[bytes]) -> None:
        first, *_ = tables = list(parts)
        columns = [
            (name, [value for part in tables for value in part.flat[at][1].scalars()])
            for at, name in enumerate(first.names)
        ]
        whole = Table(
            columns, note=first.note, format_number=first.format_number, numeric=first.also_numeric
        )
        file.write(layout(whole).encode())

    return sink


_TEXT_SINKS: dict[str, Sink] = {
    ".csv": _csv,
    ".json": _json_array,
    ".md": _buffered_sink(Table.to_markdown),
    ".tex": _buffered_sink(Table.to_latex),
    ".txt": _buffered_sink(lambda table: table.to_text() + "\n"),
    ".jsonl": _json_lines,
    ".html": _buffered_sink(
        lambda table: pages.render(pages.TEMPLATES / "table_page.html", table=table)
    ),
}
FORMATS = (*_TEXT_SINKS, *binary.SINKS)
EXACT_FORMATS = (*binary.SINKS, ".csv", ".json", ".jsonl")
"""Those for programs and spreadsheets, which hold exact numbers."""
