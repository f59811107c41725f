"""A table as CSV, JSON, Markdown, LaTeX, HTML or plain text."""

from collections.abc import Callable
from os import PathLike
from typing import TYPE_CHECKING, Any

from ..common import escaping
from ..common.atomic import atomic_write
from ..output import tables

if TYPE_CHECKING:
    import pandas as pd

LEAK_NOTE = "corpus: terms were ranked with the test labels in view, so scores are inflated."


def write(text: str, path: str | PathLike[str] | None) -> str:
    if path is not None:
        with atomic_write(path) as file:
            file.write(text.encode(errors="backslashreplace"))
    return text


def leaks(table: "pd.DataFrame") -> bool:
    return "corpus" in table or ("selection" in table and "corpus" in set(table["selection"]))


def to_csv(table: "pd.DataFrame") -> str:
    lines = (",".join(map(escaping.spreadsheet, row)) for row in _values(table))
    # A lone empty field would be a blank line, which readers skip.
    return "".join((line or '""') + "\r\n" for line in lines)


def to_json(table: "pd.DataFrame") -> str:
    names, *rows = _values(table)
    return tables.as_json(names, rows) + "\n"


def to_markdown(table: "pd.DataFrame") -> str:
    header, *rows = _shown(table, escaping.markdown)
    rule = ["---:" if right else "---" for right in _numeric(table)]
    lines = [f"| {' | '.join(row)} |" for row in (header, rule, *rows)]
    return "\n".join([*lines, *["", LEAK_NOTE] * leaks(table), ""])


def to_latex(table: "pd.DataFrame") -> str:
    header, *rows = (" & ".join(row) + r" \\" for row in _shown(table, escaping.latex))
    alignment = "".join("r" if right else "l" for right in _numeric(table))
    note = rf"\multicolumn{{{len(alignment)}}}{{l}}{{\footnotesize {LEAK_NOTE}}} \\"
    lines = [r"\toprule", header, r"\midrule", *rows, r"\bottomrule", *[note] * leaks(table)]
    return "\n".join([rf"\begin{{tabular}}{{{alignment}}}", *lines, r"\end{tabular}", ""])


def to_html(table: "pd.DataFrame") -> str:
    styles = [' style="text-align:right"' if right else "" for right in _numeric(table)]

    def line(tag: str, row: list[str]) -> str:
        cells = (f"<{tag}{style}>{x}</{tag}>" for style, x in zip(styles, row, strict=True))
        return f"<tr>{''.join(cells)}</tr>\n"

    header, *rows = _shown(table, escaping.html)
    caption = f"<caption>{LEAK_NOTE}</caption>" * leaks(table)
    body = "".join(line("td", row) for row in rows)
    return f"<table>{caption}<thead>{line('th', header)}</thead><tbody>{body}</tbody></table>"


def to_text(table: "pd.DataFrame") -> str:
    """Aligned columns for a terminal."""
    lines = tables.aligned(_shown(table, escaping.visible), _numeric(table))
    return "\n".join([*lines, *[LEAK_NOTE] * leaks(table)])


def _values(table: "pd.DataFrame") -> list[list[Any]]:
    """The header and the rows as Python values, with None for what is missing."""
    rows = table.astype(object).where(table.notna(), None).to_numpy().tolist()
    return [list(map(str, table.columns)), *rows]


def _numeric(table: "pd.DataFrame") -> list[bool]:
    return [dtype.kind in "iuf" or name == "k" for name, dtype in table.dtypes.items()]


def _shown(table: "pd.DataFrame", escape: Callable[[str], str]) -> list[list[str]]:
    def shown(value: Any) -> str:
        if isinstance(value, float):
            return f"{value:.1e}" if 0 < abs(value) < 5e-5 else f"{value:.4f}"
        return "" if value is None else escape(str(value))

    return [[shown(value) for value in row] for row in _values(table)]
