import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from . import options
from .analyzing import Analyzing, analyzing
from .help import command
from .output import note
from .reading import Files, reading

if TYPE_CHECKING:
    from ..counts import Counts


@command('"reviews/*.jsonl.gz" --ngram-range 1 2 -o counts.npz')
@options.output(required=True, help="Where to save the counts.")
@click.option("--scheduler", metavar="ADDRESS", help="Count on this Dask cluster.")
@reading
@options.terms
@analyzing
@options.resources
def count(output: Path, **arguments: Any) -> None:
    """Count terms by class and save the counts, for `sentisel top`.

    Each FILE holds reviews, or each holds saved counts to add up.
    """
    counts = obtain_counts(**arguments)
    counts.save(output)
    note(f"{counts.report}; {counts.n_terms:,} terms saved to {output}")


def obtain_counts(
    files: Files,
    analyzer: Analyzing,
    terms: dict[str, Any],
    resources: dict[str, Any],
    scheduler: str | None = None,
) -> "Counts":
    """Counts the reviews in ``files``, or adds up the counts saved in them."""
    from ..counting import saved, tokenized
    from ..reading.files import find

    if saved.are_saved(paths := list(map(os.path.expanduser, find(files.paths).values()))):
        made_with = analyzer("review"), terms.pop("ngram_range", None)
        total = saved.add_saved(paths, *made_with, resources.get("memory_limit"))
        return files.regrouped(total).prune(**terms)
    settings = options.given(analyzer=analyzer("review"), **terms, **resources)
    if scheduler is None:
        return tokenized.count(files.corpus(), **settings)
    from .. import distributed

    return distributed.count(files.corpus(), client=scheduler, **settings)
