"""What became of the rows that were read."""

from collections import Counter
from dataclasses import dataclass, field

_REASONS = {
    "no_text": "without text",
    "no_label": "without a label",
    "relabel": "left out by relabel",
    "duplicate": "duplicate",
    "malformed": "malformed",
}


@dataclass(frozen=True)
class Report:
    """Rows read, used and skipped.

    ``skipped`` maps each reason that applied to its number of rows: ``"no_text"``,
    ``"no_label"``, ``"relabel"``, ``"duplicate"`` or ``"malformed"``.

    >>> print(Report(1200, 1190, {"no_text": 10}))
    1,200 rows read, 1,190 used, 10 skipped (10 without text)
    """

    read: int
    used: int
    skipped: dict[str, int] = field(default_factory=dict)

    def __add__(self, other: "Report") -> "Report":
        skipped = Counter(self.skipped) + Counter(other.skipped)
        return Report(self.read + other.read, self.used + other.used, dict(skipped))

    def __str__(self) -> str:
        reasons = [f"{rows:,} {_REASONS[why]}" for why, rows in self.skipped.items() if rows]
        skipped = f", {self.read - self.used:,} skipped ({', '.join(reasons)})" if reasons else ""
        return f"{self.read:,} rows read, {self.used:,} used{skipped}"
