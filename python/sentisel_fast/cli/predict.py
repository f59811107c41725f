from functools import partial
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
@click.option(
    "--min-probability",
    type=click.FloatRange(0, 1),
    metavar="P",
    help="Leave the label empty where the answer is less probable than this.",
)
@click.option(
    "--top-classes",
    type=click.IntRange(min=1),
    metavar="N",
    help="Give the probabilities of only the N likeliest classes.",
)
@reading
@options.resources
def predict(
    model: str,
    output: RowOutput,
    explain: bool,
    top: int | None,
    min_probability: float | None,
    top_classes: int | None,
    files: Files,
    resources: dict[str, Any],
) -> None:
    """Give a label, or tags, and probabilities for each row of each FILE, in order.

    The rows need no labels. A FILE of - is standard input. Without --text, the text comes from the
    fields that the model was trained on, in each file that has them.
    """
    from ..common.resources import limits as open_limits
    from ..models.predictions import Wanted, predictions
    from ..models.trained import Model

    loaded = Model.load(model)
    wanted = Wanted(explain or top is not None, top, top_classes, min_probability)
    size = min(_CHUNK_BYTES_TIMES_CLASSES // len(loaded.classes), _MOST_CHUNK_BYTES)
    with open_limits(**resources) as limits:
        answer = partial(predictions, loaded, limits=limits, wanted=wanted)
        report = output.write(files, answer, size, loaded.text_fields)
    note(output.summary(report))
