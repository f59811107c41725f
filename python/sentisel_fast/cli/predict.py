import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import click

from . import options
from .help import command
from .output import note
from .reading import Files, reading

_OTHER_FORMATS = (".tsv", ".xlsx", ".xls", ".ods", ".gz", ".zst", ".bz2", ".xz", ".zip")
# Each row has a probability for each class, so with many classes fewer rows are read at once.
_MOST_CHUNK_BYTES, _CHUNK_BYTES_TIMES_CLASSES = 4 << 20, 64 << 20


@command("model.npz new.csv --keep id -o predictions.csv")
@click.argument("model", type=click.Path(dir_okay=False))
@options.output(help="Write to this file, not to standard output.")
@click.option(
    "--output-format",
    type=click.Choice(["jsonl", "csv", "parquet"]),
    help="The default is jsonl, unless the output's name ends in .csv or .parquet.",
)
@click.option(
    "--keep", multiple=True, metavar="FIELD", help="Copy this field to the output. Repeatable."
)
@click.option("--explain", is_flag=True, help="Add the terms found, and what each contributes.")
@click.option("--top", type=click.IntRange(min=1), help="Explain by only this many terms.")
@reading
@options.resources
def predict(
    model: str,
    output: Path | None,
    output_format: str | None,
    keep: tuple[str, ...],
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
    from ..corpus import file_set
    from ..models.model import Model
    from ..models.predictions import PredictionWriter

    if files.groups or "dedupe" in files.options:
        raise ValueError("predict answers for every row, so it takes no --class or --dedupe.")
    ending = output.suffix.lower() if output else ""
    if not output_format and ending in _OTHER_FORMATS:
        raise ValueError(
            f"predict does not write {ending} files. Name a .csv, .jsonl or .parquet file."
        )
    output_format = output_format or {".csv": "csv", ".parquet": "parquet"}.get(ending, "jsonl")
    loaded, explain = Model.load(model), explain or top is not None
    writer: Any
    if output_format == "parquet":
        from ..models.prediction_table import PredictionTable

        if not output and sys.stdout.isatty():
            raise ValueError("Parquet is not for a terminal. Name a file with -o.")
        writer = PredictionTable(loaded, explain, top, keep)
    else:
        writer = PredictionWriter(loaded, output_format == "csv", explain, top, keep)
    rows = file_set(files.corpus()).open(
        labelled=False, every_row=True, live=True, preferred_text=loaded.text_fields, fields=keep
    )
    with (
        open_limits(**resources) as limits,
        atomic_write(output) if output else nullcontext(sys.stdout.buffer) as file,
    ):
        size = min(_CHUNK_BYTES_TIMES_CLASSES // len(loaded.classes), _MOST_CHUNK_BYTES)
        writer.write(rows.chunks(size), file, limits)
        report = rows.finish()[1]
    summary = [str(report)]
    if report.skipped.keys() & {"no_text", "malformed"}:
        summary.append("each row without a sound text was predicted as an empty text")
    if escaped := getattr(writer, "escaped_cells", 0):
        summary.append(
            f"kept values that got an apostrophe, since they look like formulas: {escaped:,}"
        )
    note("; ".join(summary))
