"""The best terms as a table for people, with percentages beside the counts."""

from collections.abc import Sequence
from typing import Any

from ..scoring.columns import Columns
from ..scoring.table import CountTable
from .tables import Table


def with_shares(columns: Columns, counts: CountTable) -> Table:
    """Each DF also as a share of its class, since the favoured class may have the smaller count."""
    values: dict[str, list[Any]] = {name: column.tolist() for name, column in columns.items()}
    labels, sizes = values["class"], counts.n_docs.tolist()
    # A label is a name even if it is a number, so a year gets no comma.
    names = [None if label is None else str(label) for label in labels]
    shown = [("term", values["term"]), ("score", values["score"]), ("class", names)]
    wholes: list[tuple[str, Sequence[int | None]]]
    counted = [name for name in values if name.startswith("df_")]
    if counts.has_many_classes:
        size_of = dict(zip(counts.classes.tolist(), sizes, strict=True))
        own, total = [size_of.get(label) for label in labels], counts.total_docs
        shown.append(("documents", own))
        wholes = [("%", own), ("%", [total - (size or 0) for size in own])]
    else:
        wholes = [(f"% of {size:,}", [size] * len(labels)) for size in sizes]
    for name, (title, whole) in zip(counted, wholes, strict=True):
        shown += [(name, values[name]), (title, _percentages(values[name], whole))]
    shown += [(name, column) for name, column in values.items() if name.startswith("tf_")]
    return Table(shown, numeric=[title for title, _ in wholes])


def _percentages(parts: Sequence[int], wholes: Sequence[int | None]) -> list[str | None]:
    def written(share: float) -> str:
        return "<0.1%" if 0 < share < 0.0005 else f"{share:.1%}"

    pairs = zip(parts, wholes, strict=True)
    return [written(part / whole) if whole else None for part, whole in pairs]
