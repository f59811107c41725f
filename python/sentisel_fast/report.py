"""What became of the rows that were read."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

_REASONS = {
    "no_text": "without text",
    "no_label": "without a label",
    "relabel": "left out by relabel",
    "duplicate": "duplicate",
    "malformed": "malformed",
    "where": "left out by where",
    "no_field": "without a field that where tests",
    "not_near": "without the phrase",
}
_MANY_REPEATS = 0.1


@dataclass(frozen=True)
class Report:
    """Rows read, used and skipped.

    Two reports are equal if their ``read``, ``used`` and ``skipped`` are, and ``+`` sums them.

    Attributes
    ----------
    read, used : int
    skipped : dict
        The number of rows for each reason that applied: ``"no_text"``, ``"no_label"``,
        ``"relabel"``, ``"duplicate"``, ``"malformed"``, ``"where"``, ``"no_field"`` or
        ``"not_near"``.
    title_rows : int
        Rows above a table's header, or below it and about its columns. They are not among ``read``.
    text_fields, label_fields : sequence of str
        Where the texts and the labels came from, as a summary says it.
    repeats : float
        About what share of the used rows repeat an earlier text.
    class_names : bool
        Whether the labels are a ``ClassLabel``'s names, which the file stores as numbers.

    Examples
    --------
    >>> print(Report(1200, 1190, {"no_text": 10}))
    1,200 rows read, 1,190 used, 10 skipped (10 without text)
    """

    read: int
    used: int
    skipped: dict[str, int] = field(default_factory=dict)
    title_rows: int = field(default=0, compare=False)
    text_fields: Sequence[str] = field(default=(), compare=False)
    label_fields: Sequence[str] = field(default=(), compare=False)
    repeats: float = field(default=0.0, compare=False)
    class_names: bool = field(default=False, compare=False)

    def __add__(self, other: "Report") -> "Report":
        read = self.read + other.read
        return Report(
            read,
            self.used + other.used,
            dict(Counter(self.skipped) + Counter(other.skipped)),
            self.title_rows + other.title_rows,
            tuple(dict.fromkeys([*self.text_fields, *other.text_fields])),
            tuple(dict.fromkeys([*self.label_fields, *other.label_fields])),
            (self.repeats * self.read + other.repeats * other.read) / max(read, 1),
            self.class_names or other.class_names,
        )

    def __str__(self) -> str:
        reasons = [f"{rows:,} {_REASONS[why]}" for why, rows in self.skipped.items() if rows]
        skipped = f", {self.read - self.used:,} skipped ({', '.join(reasons)})" if reasons else ""
        parts = [f"{self.read:,} rows read, {self.used:,} used{skipped}"]
        if self.title_rows:
            parts.append(f"{self.title_rows:,} title row{'s' * (self.title_rows > 1)} passed over")
        if self.text_fields:
            parts.append(f"text read from {', '.join(self.text_fields)}")
        if self.label_fields:
            parts.append(f"labels from {', '.join(self.label_fields)}")
        if self.repeats > _MANY_REPEATS and "duplicate" not in self.skipped:
            parts.append(f"about {self.repeats:.0%} of the texts are repeats, which dedupe drops")
        return "; ".join(parts)
