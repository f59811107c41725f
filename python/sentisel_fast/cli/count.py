from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from . import options
from .analyzing import Analyzing, analyzing
from .output import note
from .reading import Files, reading

if TYPE_CHECKING:
    from ..counts import Counts


@click.command()
@options.output("the counts")
@click.option("--scheduler", metavar="ADDRESS", help="Count on this Dask cluster.")
@reading
@options.terms
@analyzing
@options.resources
def count(output: Path, **arguments: Any) -> None:
    """Count terms by class and save the counts, for `sentisel top`.

    Each FILE holds reviews, or each holds saved counts to add up.
    """
    options.check_output(output, arguments["files"].paths)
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
    from ..common import archive
    from ..counting import tokenized as counting
    from ..reading.files import find

    paths = find(files.paths)
    saved = [path for path in paths if archive.is_saved(path)]
    if saved:
        if others := [path for path in paths if path not in saved]:
            raise ValueError(f"{saved[0]} is a saved file but {others[0]} is not. Pass one kind.")
        return _load_counts(saved, files, analyzer("review"), **terms)
    settings = options.given(analyzer=analyzer("review"), **terms, **resources)
    if scheduler is None:
        return counting.count(files.corpus(), **settings)
    from .. import distributed

    return distributed.count(files.corpus(), client=scheduler, **settings)


def _load_counts(
    paths: list[str],
    files: Files,
    analyzer: Any,
    ngram_range: tuple[int, int] | None = None,
    **pruning: Any,
) -> "Counts":
    from .. import counts
    from ..common import archive
    from ..scoring import merging

    parts = [archive.load(path) for path in paths]
    if not all(isinstance(part, counts.Counts) for part in parts):
        raise ValueError("A saved model holds no counts. Pass reviews, or what `count` saved.")
    total = merging.add(parts)
    if (
        files.options
        or analyzer not in (None, total.analyzer)
        or ngram_range not in (None, total.ngram_range)
    ):
        raise ValueError(
            f"These counts were made with {total.analyzer} and ngram_range={total.ngram_range}. "
            "To read or analyze the reviews differently, count them again."
        )
    return (total.relabel(files.groups) if files.groups else total).prune(**pruning)
