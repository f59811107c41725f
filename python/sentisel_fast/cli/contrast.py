from pathlib import Path
from typing import Any

import click

from . import options
from .analyzing import Analyzing, analyzing
from .comparing import comparing, show, showing
from .help import command
from .reading import Files, reading


@command(
    "reviews.csv --class unhappy=1,2 --class happy=4,5",
    "reviews.csv --within product --trend date:year -o report.html",
)
@click.option("-k", "--k", type=click.IntRange(min=1), help="Findings for each class (20).")
@comparing
@showing
@reading
@options.terms
@analyzing
@options.resources
def contrast(
    files: Files, outputs: tuple[Path, ...], as_json: bool, analyzer: Analyzing, **settings: Any
) -> None:
    """Show the phrases that set each class apart, with their rates and an example."""
    from ..findings import contrasting
    from ..findings.presentation import export

    export.check_extras(outputs)
    settings |= settings.pop("comparison") | settings.pop("terms") | settings.pop("resources")
    given = options.given(**settings, analyzer=analyzer("review"))
    show(contrasting.contrast(files.corpus(), **given), outputs, as_json)
