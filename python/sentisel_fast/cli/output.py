"""What commands print."""

import json
import math
import sys
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any

import click

# Controls that reorder the text around them.
_BIDI = {*map(chr, range(0x202A, 0x202F)), *map(chr, range(0x2066, 0x206A))}


def printable(value: object) -> str:
    """``value`` as text that cannot steer a terminal, and that its encoding can show."""
    text = str(value)
    if not text.isprintable():
        unsafe = ("Cc", "Cs", "Zl", "Zp")
        text = "".join(
            ascii(c)[1:-1] if unicodedata.category(c) in unsafe or c in _BIDI else c for c in text
        )
    encoding = sys.stdout.encoding or "utf-8"
    return text.encode(encoding, "backslashreplace").decode(encoding)


def note(message: object) -> None:
    """A line for the person, kept out of the result that a script reads."""
    click.echo(printable(message), err=True)


def print_table(columns: Mapping[str, Sequence[Any]]) -> None:
    """Aligned columns that are never cut or wrapped, with numbers to the right."""
    from rich.cells import cell_len

    def shown(value: Any) -> str:
        if isinstance(value, float):
            return f"{value:.5g}"
        return f"{value:,}" if type(value) is int else printable(value)

    aligned = []
    for name, values in columns.items():
        cells = [printable(name), *map(shown, values)]
        widths = list(map(cell_len, cells))
        gaps = (" " * (max(widths) - width) for width in widths)
        numeric = all(isinstance(value, int | float) for value in values)
        aligned.append([g + c if numeric else c + g for c, g in zip(cells, gaps, strict=True)])
    header, *rows = ("  ".join(cells).rstrip() for cells in zip(*aligned, strict=True))
    click.secho(header, bold=True)
    click.echo("\n".join(rows))


def print_json(columns: Mapping[str, Sequence[Any]]) -> None:
    """An array with an object for each row. JSON has no infinity, so that is null."""

    def plain(value: Any) -> Any:
        return None if isinstance(value, float) and not math.isfinite(value) else value

    rows = zip(*columns.values(), strict=True)
    click.echo(json.dumps([dict(zip(columns, map(plain, row), strict=True)) for row in rows]))
