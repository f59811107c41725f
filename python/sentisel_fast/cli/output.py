"""What commands print."""

import sys
from collections.abc import Mapping, Sequence
from typing import Any

import click

from ..common import escaping
from ..output import tables


def printable(value: object) -> str:
    """``value`` as text that cannot steer a terminal, and that its encoding can show."""
    text = escaping.visible(str(value))
    encoding = sys.stdout.encoding or "utf-8"
    return text.encode(encoding, "backslashreplace").decode(encoding)


def note(message: object) -> None:
    """A line for the person, kept out of the result that a script reads."""
    click.echo(printable(message), err=True)


def print_table(columns: Mapping[str, Sequence[Any]]) -> None:
    """Aligned columns that are never cut or wrapped, with numbers to the right."""

    def shown(value: Any) -> str:
        if isinstance(value, float):
            return f"{value:.5g}"
        return f"{value:,}" if type(value) is int else printable(value)

    cells = [[printable(name), *map(shown, values)] for name, values in columns.items()]
    numeric = [all(isinstance(x, int | float) for x in values) for values in columns.values()]
    header, *rows = tables.aligned(list(zip(*cells, strict=True)), numeric)
    click.secho(header, bold=True)
    click.echo("\n".join(rows))


def print_json(columns: Mapping[str, Sequence[Any]]) -> None:
    click.echo(tables.as_json(list(columns), zip(*columns.values(), strict=True)))
