"""What commands print."""

import sys

import click

from ..common import escaping
from ..output.tables import Table


def printable(value: object) -> str:
    """``value`` as text that cannot steer a terminal, and that its encoding can show."""
    text = escaping.visible(str(value))
    encoding = sys.stdout.encoding or "utf-8"
    return text.encode(encoding, "backslashreplace").decode(encoding)


def note(message: object) -> None:
    """A line for the person, kept out of the result that a script reads."""
    click.echo(printable(message), err=True)


def print_table(table: Table, as_json: bool) -> None:
    if as_json:
        click.echo(table.to_json(), nl=False)
    else:
        header, _, rows = table.to_text(printable).partition("\n")
        click.secho(header, bold=True)
        click.echo(rows)
