from pathlib import Path
from typing import Any

import click

from ..output.tables import EXACT_FORMATS
from . import options
from .analyzing import Analyzing, analyzing
from .comparing import comparing, show, showing
from .help import command
from .output import note
from .reading import Files, reading


@command(
    "reviews.csv --class unhappy=1,2 --class happy=4,5 -o report.html",
    "survey.csv --class detractor=0..6 --class promoter=9..10 --save-codebook themes.csv",
    "reviews.csv --codebook themes.csv --label product --outcome rating",
)
@click.option("-k", "--k", type=click.IntRange(min=1), help="Themes to find for each class (12).")
@click.option(
    "--codebook",
    type=options.INPUT,
    help="Count the themes of this table, with the columns theme and phrase, and find none.",
)
@options.output(
    "--save-codebook",
    endings=EXACT_FORMATS,
    holds_edits=True,
    help="Write the themes as a codebook, to edit and use again (.csv, .xlsx, ...).",
)
@click.option(
    "--outcome",
    metavar="FIELD",
    help="Estimate each theme's impact on these numbers. By default the rating behind --class.",
)
@comparing
@showing
@reading
@options.terms
@analyzing
@options.resources
def themes(
    files: Files,
    outputs: tuple[Path, ...],
    as_json: bool,
    save_codebook: Path | None,
    analyzer: Analyzing,
    **settings: Any,
) -> None:
    """Show what each class's texts are about, how many say so, and what it costs."""
    from ..findings.presentation import export
    from ..findings.themes import theming

    export.check_extras(outputs)
    if settings["codebook"] and settings["k"]:
        raise click.UsageError("--codebook shows all of its themes, so it takes no -k.")
    settings |= settings.pop("comparison") | settings.pop("terms") | settings.pop("resources")
    found = theming.themes(files.corpus(), **options.given(**settings, analyzer=analyzer("review")))
    show(found, outputs, as_json)
    if save_codebook:
        found.save_codebook(save_codebook, force=click.get_current_context().params["force"])
        note(f"wrote {save_codebook}")
