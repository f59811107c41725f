"""Counts that were saved, in the place of reviews to count."""

from collections.abc import Sequence

from ..analyzer import Analyzer
from ..common import archive
from ..counts import Counts, add, refuse_split_classes, restore


def are_saved(paths: Sequence[str]) -> bool:
    """Whether the files are saved ones and not reviews. A mix of both is an error."""
    by_kind = {archive.is_saved(path): path for path in reversed(paths)}
    if len(by_kind) > 1:
        raise ValueError(
            f"{by_kind[True]} is a saved file but {by_kind[False]} is not. Pass one kind."
        )
    return True in by_kind


def add_saved(
    paths: Sequence[str], analyzer: Analyzer | None, ngram_range: tuple[int, int] | None
) -> Counts:
    """The sum of the counts in ``paths``. Any setting given must be the one that made them."""
    parts = [archive.load(path, restore, "counts") for path in paths]
    refuse_split_classes(parts)
    total = add(parts)
    if analyzer not in (None, total.analyzer) or ngram_range not in (None, total.ngram_range):
        raise ValueError(
            f"These counts were made with {total.analyzer} and ngram_range={total.ngram_range}. "
            "To analyze the reviews differently, count them again."
        )
    return total
