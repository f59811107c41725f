"""The lines of a concordance, aligned on the match.

They are printed as they come, so no column's width is known beforehand. The text goes first, at a
fixed width, and the columns after it widen when they must.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import click

from ..common import escaping
from .output import printable

_TEXT = ("left", "match", "right")
_NARROWEST_SIDE = 12
_SPACES = str.maketrans("\t\n\r", "   ")


class LinePrinter:
    """Shows ``side`` columns of text on each side of a match, or what fits the ``terminal``."""

    def __init__(self, side: int, terminal: int | None, names_files: bool) -> None:
        self._side, self._terminal = side, terminal
        self._hidden = {*_TEXT, "start", "end"} | (set() if names_files else {"file"})
        self._widths: dict[str, int] = {}

    def print(self, columns: Mapping[str, Sequence[Any]]) -> None:
        if not columns["row"]:
            return
        is_first = not self._widths
        left, match, right = (list(map(_one_line, columns[name])) for name in _TEXT)
        shown = sorted((x for x in columns if x not in self._hidden), key=lambda x: x != "file")
        facts = [self._padded(name, columns[name]) for name in shown]
        match_and_right = self._widen("match", match) + self._side
        if self._terminal:
            room = self._terminal - sum(2 + self._widths[name] for name in shown)
            if is_first:
                self._side = max((room - self._widths["match"]) // 2, _NARROWEST_SIDE)
            match_and_right = max(room - self._side, _NARROWEST_SIDE)
        start, end = click.style("\0", fg="red", bold=True).split("\0")
        lines = []
        for before, found, after, *cells in zip(left, match, right, *facts, strict=True):
            before = _fitted(before, self._side, keep_end=True)
            after = _fitted(after, max(match_and_right - escaping.width(found), 0), keep_end=False)
            lines.append("  ".join([f"{before}{start}{found}{end}{after}", *cells]).rstrip())
        # click removes the colour unless this is a terminal.
        click.echo("\n".join(lines))

    def _padded(self, name: str, values: Sequence[Any]) -> list[str]:
        cells = ["" if value is None else _one_line(str(value)) for value in values]
        width = self._widen(name, cells)
        return [_fitted(cell, width, keep_end=name == "row") for cell in cells]

    def _widen(self, name: str, cells: Sequence[str]) -> int:
        self._widths[name] = max(self._widths.get(name, 0), *map(escaping.width, cells))
        return self._widths[name]


def _one_line(text: str) -> str:
    return text if text.isascii() and text.isprintable() else printable(text.translate(_SPACES))


def _fitted(text: str, width: int, keep_end: bool) -> str:
    """``text`` cut or padded, at its start if ``keep_end``, to fill ``width`` columns."""
    while (excess := escaping.width(text) - width) > 0:
        # No character is wider than two columns.
        cut = excess if text.isascii() else (excess + 1) // 2
        text = text[cut:] if keep_end else text[:-cut]
    return " " * -excess + text if keep_end else text + " " * -excess
