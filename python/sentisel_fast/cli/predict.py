from typing import Any

import click

from . import options
from .help import command
from .output import RowOutput, note, row_output
from .reading import Files, reading

# Each row has a probability for each class, so with many classes fewer rows are read at once.
_MOST_CHUNK_BYTES, _CHUNK_BYTES_TIMES_CLASSES = 4 << 20, 64 << 20


@command("model.npz new.csv --keep id -o predictions.csv")
@click.argument("model", type=click.Path(dir_okay=False))
@row_output(default="jsonl")
@click.option("--explain", is_flag=True, help="Add the terms found, and what each contributes.")
@click.option("--top", type=click.IntRange(min=1), help="Explain by only this many terms.")
@reading
@options.resources
def predict(
    model: str,
    output: RowOutput,
    explain: bool,
    top: int | None,
    files: Files,
    resources: dict[str, Any],
) -> None:
    """Give a label and probabilities for each row of each FILE, in order.

    The rows need no labels. A FILE of - is standard input. Without --text, the text comes from the
    fields that the model was trained on, in each file that has them.
    """
    from ..common.resources import limits as open_limits
    from ..corpus import file_set
    from ..models.model import Model
    from ..models.predictions import predictions

    if files.groups or "dedupe" in files.options:
        raise ValueError("predict answers for every row, so it takes no --class or --dedupe.")
    loaded, explain = Model.load(model), explain or top is not None
    rows = file_set(files.corpus()).open(
        labelled=False,
        every_row=True,
        live=True,
        preferred_text=loaded.text_fields,
        fields=output.keep,
    )
    size = min(_CHUNK_BYTES_TIMES_CLASSES // len(loaded.classes), _MOST_CHUNK_BYTES)
    with open_limits(**resources) as limits:
        report = output.write(rows, lambda x: predictions(loaded, x, limits, explain, top), size)
    summary = [str(report)]
    if report.skipped.keys() & {"no_text", "malformed"}:
        summary.append("each row without a sound text was predicted as an empty text")
    note("; ".join([*summary, *output.remarks()]))
