"""A table as aligned text, CSV, JSON, Markdown, LaTeX or HTML. It needs no pandas."""

import json
import math
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, Self

from ..common import escaping
from ..common.atomic import write_text
from . import pages

if TYPE_CHECKING:
    import pandas as pd

Escape = Callable[[str], str]


def four_decimals(number: float) -> str:
    if isinstance(number, float):
        return f"{number:.1e}" if 0 < abs(number) < 5e-5 else f"{number:.4f}"
    return str(number)


def five_digits(number: float) -> str:
    return f"{number:.5g}" if isinstance(number, float) else f"{number:,}"


@dataclass(frozen=True)
class Table:
    """Rows of Python values, with None for a missing one. Text stays text in every format.

    CSV and JSON are for programs, so they hold exact numbers and no ``note``.

    >>> print(Table.from_columns({"term": ["a|b"], "df": [1200]}).to_markdown(), end="")
    | term | df |
    | --- | ---: |
    | a\\|b | 1,200 |
    """

    names: Sequence[str]
    rows: Sequence[Sequence[Any]]
    # For each column, whether it is aligned to the right.
    numeric: Sequence[bool]
    format_number: Callable[[float], str]
    # A plain sentence of our own to show with the table. It must hold no text of a user.
    note: str = ""

    @classmethod
    def from_columns(cls, columns: Mapping[str, Sequence[Any]]) -> Self:
        numeric = [all(isinstance(x, int | float) for x in values) for values in columns.values()]
        return cls(list(columns), list(zip(*columns.values(), strict=True)), numeric, five_digits)

    @classmethod
    def from_frame(
        cls, frame: "pd.DataFrame", note: str = "", numeric: Collection[str] = ()
    ) -> Self:
        """``numeric`` names further columns to align as numbers. The index is left out."""
        rows = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
        to_right = [dtype.kind in "iuf" or name in numeric for name, dtype in frame.dtypes.items()]
        return cls(list(map(str, frame.columns)), rows, to_right, four_decimals, note)

    def save(self, path: str | Path) -> None:
        """In the format that the ending of ``path`` has in ``FORMATS``."""
        if (ending := Path(path).suffix.lower()) not in FORMATS:
            raise ValueError(f"{path} must end in one of {', '.join(FORMATS)}.")
        write_text(path, FORMATS[ending](self))

    def cells(self, escape: Escape = escaping.visible) -> list[list[str]]:
        """The header and the rows, as a person reads them."""

        def cell(value: Any) -> str:
            if isinstance(value, float) or type(value) is int:
                return self.format_number(value)
            return "" if value is None else escape(str(value))

        return [list(map(cell, row)) for row in (self.names, *self.rows)]

    def to_text(self, escape: Escape = escaping.visible) -> str:
        """Aligned columns that are never cut or wrapped."""
        from rich.cells import cell_len

        def padded(cell: str, width: int, to_right: bool) -> str:
            gap = " " * (width - cell_len(cell))
            return gap + cell if to_right else cell + gap

        rows = self.cells(escape)
        widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
        lines = ["  ".join(map(padded, row, widths, self.numeric)).rstrip() for row in rows]
        return "\n".join([*lines, self.note] if self.note else lines)

    def to_csv(self) -> str:
        lines = (",".join(map(escaping.spreadsheet, row)) for row in (self.names, *self.rows))
        # A lone empty field would be a blank line, which readers skip.
        return "".join((line or '""') + "\r\n" for line in lines)

    def to_json(self) -> str:
        """An array with an object for each row. JSON has no infinity, so that is null."""

        def finite(value: Any) -> Any:
            return None if isinstance(value, float) and not math.isfinite(value) else value

        objects = [dict(zip(self.names, map(finite, row), strict=True)) for row in self.rows]
        return json.dumps(objects, default=str) + "\n"

    def to_markdown(self) -> str:
        header, *rows = self.cells(escaping.markdown)
        rule = ["---:" if to_right else "---" for to_right in self.numeric]
        text = "".join(f"| {' | '.join(row)} |\n" for row in (header, rule, *rows))
        return f"{text}\n{self.note}\n" if self.note else text

    def to_latex(self) -> str:
        """A ``tabular`` for the ``booktabs`` package."""
        header, *rows = (" & ".join(row) + r" \\" for row in self.cells(escaping.latex))
        alignment = "".join("r" if to_right else "l" for to_right in self.numeric)
        lines = [r"\toprule", header, r"\midrule", *rows, r"\bottomrule"]
        if note := self.note:
            lines.append(rf"\multicolumn{{{len(alignment)}}}{{l}}{{\footnotesize {note}}} \\")
        return "\n".join([rf"\begin{{tabular}}{{{alignment}}}", *lines, r"\end{tabular}", ""])

    def to_html(self) -> str:
        """A ``<table>`` element. A page gets the same by including table.html."""
        return pages.render(pages.TEMPLATES / "table.html", table=self)


FORMATS: dict[str, Callable[[Table], str]] = {
    ".csv": Table.to_csv,
    ".json": Table.to_json,
    ".md": Table.to_markdown,
    ".tex": Table.to_latex,
    ".txt": lambda table: table.to_text() + "\n",
    ".html": lambda table: pages.render(pages.TEMPLATES / "table_page.html", table=table),
}


def write_in_parts(parts: Iterable[Table], ending: str, file: IO[bytes]) -> None:
    """Writes as one table the rows of ``parts``, of which there is at least one.

    CSV and JSON are written as the parts come. The other formats need the whole table.
    """

    def write(text: str) -> None:
        file.write(text.encode(errors="backslashreplace"))
        file.flush()

    if ending == ".csv":
        for number, part in enumerate(parts):
            write(part.to_csv().partition("\r\n")[2] if number else part.to_csv())
    elif ending == ".json":
        is_open = False
        for part in parts:
            if part.rows:
                write((", " if is_open else "[") + part.to_json()[1:].removesuffix("]\n"))
                is_open = True
        write("]\n" if is_open else "[]\n")
    else:
        tables = list(parts)
        write(FORMATS[ending](replace(tables[0], rows=[row for x in tables for row in x.rows])))
