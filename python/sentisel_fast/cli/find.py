import os
import sys
from pathlib import Path
from typing import Any

import click

from ..output.tables import FORMATS, Table, write
from . import options
from .analyzing import Analyzing, analyzing
from .help import Command, command
from .lines import LinePrinter
from .output import note
from .reading import Files, reading

_WIDTH = 40


class _Find(Command):
    """With --any-of, every argument is a file, as with grep's -e."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        has_any_of = any(x.partition("=")[0] == "--any-of" for x in args)
        return super().parse_args(ctx, [""] * has_any_of + args)


@command(
    '"front desk" reviews.csv --field date --limit 20',
    '--any-of "refund*" --any-of "money back" reviews.csv',
    cls=_Find,
)
@click.argument("phrase", type=options.TEXT)
@click.option(
    "--any-of", multiple=True, metavar="PHRASE", help="Repeat it for several, in place of PHRASE."
)
@click.option("--limit", type=click.IntRange(min=1), help="Stop after this many matches.")
@click.option(
    "--field", "fields", multiple=True, metavar="FIELD", help="Show it too. Repeat it for several."
)
@click.option(
    "--width",
    type=click.IntRange(0, 1_000_000),
    help=f"Characters on each side. By default what fits the terminal, or else {_WIDTH}.",
)
@click.option("--term", is_flag=True, help="Take PHRASE as tokens, and do not analyze it.")
@options.as_json
@options.output(endings=list(FORMATS), help=f"Write a table instead: {', '.join(FORMATS)}.")
@reading
@analyzing
@options.resources
def find(
    phrase: str,
    any_of: tuple[str, ...],
    limit: int | None,
    fields: tuple[str, ...],
    width: int | None,
    term: bool,
    as_json: bool,
    output: Path | None,
    files: Files,
    analyzer: Analyzing,
    resources: dict[str, Any],
) -> None:
    """Show each occurrence of PHRASE, with the text around it.

    It matches as the analyzer does: ok does not find "booking", and wi fi finds "Wi-Fi". A * at a
    word's end matches any ending. The rows need no labels. A FILE of - is standard input.
    """
    from ..common.resources import limits as open_limits
    from ..findings.concordance.finding import Concordance

    if as_json and output:
        raise ValueError("--json prints, and -o writes a file. For JSON in a file, pass -o x.json.")
    if os.path.isfile(phrase) and not _may_be_files(files.paths[-1]):
        raise ValueError("The phrase comes first: sentisel find PHRASE FILE...")
    fits_terminal = width is None and sys.stdout.isatty() and not (as_json or output)
    columns = _terminal_width() if fits_terminal else None
    width = width if width is not None else columns // 2 if columns else _WIDTH
    phrases = [x.split() if term else x for x in any_of or [phrase]]
    concordance = Concordance(phrases, analyzer("review") or "review", limit, fields, width)
    # A bar would be drawn over the lines.
    resources["progress"] &= bool(output) or not sys.stdout.isatty()
    with open_limits(**resources) as limits:
        corpus = files.corpus()
        parts = concordance.stream(corpus, limits, live=True)
        if output or as_json:
            tables = (Table(part, format_number=str) for part in parts)
            write(tables, output or sys.stdout.buffer, ".json" if as_json else None)
        else:
            printer = LinePrinter(width, columns, names_files=len(corpus.paths) > 1)
            for part in parts:
                printer.print(part)
    note(concordance.summary())


def _terminal_width() -> int:
    import shutil

    return shutil.get_terminal_size().columns


def _may_be_files(path: str) -> bool:
    return os.path.exists(path) or path == "-" or any(mark in path for mark in "*?[/")
