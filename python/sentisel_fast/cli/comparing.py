"""The options and the output that ``contrast`` and ``themes`` share."""

import shutil
import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..output import PICTURE_ENDINGS
from ..output.tables import FORMATS
from . import options
from .output import note, printable

if TYPE_CHECKING:
    from ..findings.results import Findings

_ENDINGS = (*(x for x in FORMATS if x != ".txt"), *PICTURE_ENDINGS)


def _one_field(name: str, help: str) -> click.Option:
    """An option that refuses a second use. click would keep the last value in silence."""

    def only(_: click.Context, __: click.Parameter, fields: tuple[str, ...]) -> str | None:
        if len(fields) > 1:
            raise click.UsageError(f"{name} takes one field. For several, join them in a new one.")
        return fields[0] if fields else None

    return click.Option([name], metavar="FIELD", multiple=True, callback=only, help=help)


def _comparison(near: tuple[str, ...], **settings: Any) -> dict[str, Any]:
    if settings["window"] is not None and not near:
        raise click.UsageError("--window needs --near, the phrase that it is around.")
    phrases = {"near": near[0]} if len(near) == 1 else {"near_any": list(near) or None}
    return options.given(**settings, **phrases)


# Passes `comparison`, the keyword arguments that were given.
comparing = options.bundle(
    "comparison",
    _comparison,
    _one_field("--within", help="Compare only texts with the same value of this."),
    _one_field("--source", help="Who wrote each text, so one voice counts once."),
    click.Option(
        ["--trend", "fields"],
        multiple=True,
        metavar="FIELD",
        help="Follow each row over this field, such as date:year.",
    ),
    click.Option(
        ["--near"],
        multiple=True,
        metavar="PHRASE",
        help="Compare only the words around this phrase. Repeat it for several.",
    ),
    click.Option(
        ["--window"], type=click.IntRange(1, 1_000_000), help="Words on each side of --near (5)."
    ),
    click.Option(["--title"], metavar="TEXT", help="The heading of the page and the chart."),
)


def showing(command: options.Command) -> options.Command:
    """Adds the options whose values ``show`` takes."""
    outputs = options.output(
        "-o",
        "--output",
        "outputs",
        endings=_ENDINGS,
        multiple=True,
        help="Write a page (.html), a table (.csv, .xlsx, .json, .md, ...) or a chart (.png, "
        ".svg, .pdf). Repeat it for several.",
    )
    return options.as_json(outputs(command))


def show(found: "Findings", outputs: tuple[Path, ...], as_json: bool) -> None:
    """Writes each file and prints the result. Call ``export.check_extras`` before the work."""
    from ..findings.presentation import export, terminal

    for path in outputs:
        export.save(found.contrast, path)
    if as_json:
        click.echo(export.table(found.contrast).to_json(), nl=False)
    else:
        # A pipe has no width, and is given room for whole examples unless COLUMNS is set.
        width = shutil.get_terminal_size((80 if sys.stdout.isatty() else 140, 24)).columns
        bold = partial(click.style, bold=True)
        click.echo("\n".join(terminal.lines(found.contrast, width, printable, bold)))
    note(f"{found.report}" + "".join(f"; wrote {path}" for path in outputs))
