from pathlib import Path
from typing import Any

import click

from . import options
from .analyzing import Analyzing, analyzing
from .output import note
from .reading import Files, reading


@click.command()
@options.output(required=True, help="Where to save the model.")
@click.option("-k", "--k", metavar="TERMS", help="The most terms in the model (200000), or all.")
@click.option(
    "--method", metavar="NAME", help="The default is greedy for up to 10000 terms, and then ig."
)
@click.option("-C", "C", type=float, help="Higher regularizes less. By default it is tuned.")
@click.option("--random-state", type=int, help="Picks the held-out rows (0).")
@reading
@options.terms
@analyzing
@options.resources
def train(output: Path, files: Files, k: str | None, analyzer: Analyzing, **settings: Any) -> None:
    """Train a model on labelled reviews, and report its held-out accuracy."""
    from ..models import training

    settings |= settings.pop("terms") | settings.pop("resources")
    settings["k"] = int(k) if k and k.isdecimal() else k
    given = options.given(**settings, analyzer=analyzer(training.Parameters.analyzer))
    model = training.train(files.corpus(), None, training.Parameters(**given))
    model.save(output)
    note(f"{model.report}; {len(model.terms):,} terms saved to {output}")
    if model.held_out:
        accuracy, rows = model.held_out
        click.echo(f"held-out accuracy {accuracy:.4f} on {rows:,} reviews")
    else:
        click.echo("held-out accuracy unknown: there are too few different texts to spare any")
