import shutil
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import click

from ..output import PICTURE_ENDINGS
from . import options
from .analyzing import Analyzing, analyzing
from .help import command
from .output import note, printable
from .reading import Files, reading

_ENDINGS = (".html", ".csv", ".json", ".md", ".tex", *PICTURE_ENDINGS)


def _one_field(name: str, help: str) -> Callable[[options.Command], options.Command]:
    """Of several, click would keep the last, and the others would not be allowed for."""

    def only(_: click.Context, __: click.Parameter, fields: tuple[str, ...]) -> str | None:
        if len(fields) > 1:
            raise click.UsageError(f"{name} takes one field. For several, join them in a new one.")
        return fields[0] if fields else None

    return click.option(name, metavar="FIELD", multiple=True, callback=only, help=help)


@command(
    "reviews.csv --class unhappy=1,2 --class happy=4,5",
    "reviews.csv --within product --trend date:year -o report.html",
)
@click.option("-k", "--k", type=click.IntRange(min=1), help="Findings for each class (20).")
@_one_field("--within", help="Compare only texts with the same value of this.")
@_one_field("--source", help="Who wrote each text, so one voice counts once.")
@click.option(
    "--trend",
    "fields",
    multiple=True,
    metavar="FIELD",
    help="Follow each finding over this field on the page, such as date:year.",
)
@click.option("--near", metavar="PHRASE", help="Compare only the words around this phrase.")
@click.option(
    "--window", type=click.IntRange(1, 1_000_000), help="The words on each side of --near (5)."
)
@click.option("--json", "as_json", is_flag=True, help="Print a JSON array of rows.")
@options.output(
    "-o",
    "--output",
    "outputs",
    endings=_ENDINGS,
    multiple=True,
    help="Write a page (.html), a table (.csv, .json, .md, .tex) or a chart (.png, .svg, .pdf).",
)
@reading
@options.terms
@analyzing
@options.resources
def contrast(
    files: Files, outputs: tuple[Path, ...], as_json: bool, analyzer: Analyzing, **settings: Any
) -> None:
    """Show the phrases that set each class apart, with their rates and an example."""
    from ..findings import contrasting
    from ..findings.presentation import export, terminal

    if settings["window"] is not None and settings["near"] is None:
        raise click.UsageError("--window needs --near, the phrase that it is around.")
    export.check_extras(outputs)
    settings |= settings.pop("terms") | settings.pop("resources")
    given = options.given(**settings, analyzer=analyzer("review"))
    found = contrasting.contrast(files.corpus(), **given).contrast
    for path in outputs:
        export.save(found, path)
    if as_json:
        click.echo(export.table(found).to_json(), nl=False)
    else:
        # A pipe has no width, and is given room for whole examples unless COLUMNS is set.
        width = shutil.get_terminal_size((80 if sys.stdout.isatty() else 140, 24)).columns
        bold = partial(click.style, bold=True)
        click.echo("\n".join(terminal.lines(found, width, printable, bold)))
    note(f"{found.report}" + "".join(f"; wrote {path}" for path in outputs))
