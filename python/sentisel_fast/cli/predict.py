import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import click

from . import options
from .output import note
from .reading import Files, reading

_OTHER_FORMATS = (".tsv", ".parquet", ".xlsx", ".xls", ".ods", ".gz", ".zst")


@click.command()
@click.argument("model", type=click.Path(dir_okay=False))
@options.output(help="Write to this file, not to standard output.")
@click.option(
    "--output-format",
    type=click.Choice(["jsonl", "csv"]),
    help="The default is jsonl, unless the output's name ends in .csv.",
)
@click.option("--explain", is_flag=True, help="Add the terms found, and what each contributes.")
@click.option("--top", type=click.IntRange(min=1), help="Explain by only this many terms.")
@reading
@options.resources
def predict(
    model: str,
    output: Path | None,
    output_format: str | None,
    explain: bool,
    top: int | None,
    files: Files,
    resources: dict[str, Any],
) -> None:
    """Give a label and probabilities for each row of each FILE, in order.

    The rows need no labels. A FILE of - is standard input. Without --text, the text comes from the
    fields that the model was trained on, in each file that has them.
    """
    from ..common.atomic import atomic_write
    from ..common.resources import limits as open_limits
    from ..models.model import Model
    from ..models.predictions import PredictionWriter

    if files.groups or "dedupe" in files.options:
        raise ValueError("predict answers for every row, so it takes no --class or --dedupe.")
    ending = output.suffix.lower() if output else ""
    if not output_format and ending in _OTHER_FORMATS:
        raise ValueError(f"predict does not write {ending} files. Name a .csv or .jsonl file.")
    as_csv = output_format == "csv" if output_format else ending == ".csv"
    writer = PredictionWriter(Model.load(model), as_csv, explain or top is not None, top)
    with (
        open_limits(**resources) as limits,
        atomic_write(output) if output else nullcontext(sys.stdout.buffer) as file,
    ):
        report = writer.write(files.corpus(), file, limits)
    note(f"{report}" + "; each skipped row was predicted as an empty text" * bool(report.skipped))
