from pathlib import Path
from typing import Any

import click

from . import options
from .analyzing import Analyzing, analyzing
from .help import command
from .output import note, print_table
from .reading import Files, reading
from .test import print_performance


@command("reviews.csv --class neg=1,2 --class pos=4,5 -k 1000 -o model.npz")
@options.output(required=True, help="Where to save the model.")
@click.option("-k", "--k", metavar="TERMS", help="Keep only so many words and phrases, or all.")
@click.option("--method", metavar="NAME", help="With a -k of up to 10000, the default is greedy.")
@click.option("-C", "C", type=float, help="Higher regularizes less. By default it is tuned.")
@click.option(
    "--optimize",
    type=click.Choice(["accuracy", "f1"]),
    help="f1 sets thresholds for the mean F1 of the classes, which helps a rare one (accuracy).",
)
@click.option("--class-weight", type=click.Choice(["balanced"]), help="Weigh the classes equally.")
@click.option(
    "--groups", "field", metavar="FIELD", help="Hold out together the rows that share this field."
)
@click.option("--random-state", type=int, help="Picks the held-out rows (0).")
@reading
@options.terms
@analyzing
@options.resources
def train(
    output: Path,
    files: Files,
    k: str | None,
    field: str | None,
    analyzer: Analyzing,
    **settings: Any,
) -> None:
    """Train a model on reviews with labels or tags, and report how it does on held-out rows."""
    from ..models import training
    from ..models.measures import Performance
    from ..models.parameters import Parameters

    settings |= settings.pop("terms") | settings.pop("resources")
    settings["k"] = int(k) if k and k.isdecimal() else k
    given = options.given(**settings, analyzer=analyzer(Parameters.analyzer))
    model = training.train(files.corpus(), None, Parameters(**given), groups=field)
    model.save(output)
    size = f"{len(model.terms):,} terms"
    if len(model.subwords):
        size += f" and {len(model.subwords):,} character n-grams"
    note(f"{model.report}; {size} saved to {output}")
    if model.held_out:
        result = Performance(model.classes.tolist(), model.held_out)
        remedy = "" if settings["optimize"] == "f1" else " Try --optimize f1."
        print_performance(result, "held-out ", remedy)
        click.echo("\nWith predict --min-probability, the held-out rows would get:")
        print_table(result.coverage_table(), as_json=False)
    else:
        click.echo("held-out accuracy unknown: there are too few different texts to spare any")
