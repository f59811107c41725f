from typing import Any

import click

from . import options
from .analyzing import Analyzing, analyzing
from .help import command
from .output import RowOutput, note, row_output
from .reading import Files, reading


@command("themes.csv reviews.csv --keep id -o tagged.xlsx")
@click.argument("codebook", type=click.Path(dir_okay=False))
@row_output(default="csv")
@reading
@analyzing
@options.resources
def tag(
    codebook: str, output: RowOutput, files: Files, analyzer: Analyzing, resources: dict[str, Any]
) -> None:
    """Mark which themes of CODEBOOK each row of each FILE holds, in order.

    CODEBOOK is a table with the columns theme and phrase, as themes --save-codebook writes. The
    rows need no labels. A FILE of - is standard input.
    """
    from ..common.resources import limits as open_limits
    from ..findings.themes.tagging import Tagger

    tagger = Tagger(codebook, analyzer("review") or "review")
    with open_limits(**resources) as limits:
        report = output.write(files, lambda documents: tagger.tags(documents, limits))
    tagger.warn_of_unmatched()
    note(output.summary(report))
