"""The first rows of a table, and what they show of its shape."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from ...._core import is_missing, plain_name
from ...options import Options
from ...streams import Record, Syntax
from ..classes import is_class
from ..roles import USUAL_NAMES, holds_classes, mostly

LONGEST_NAME = 80
_TITLE_ROWS = 20


def filled(values: Sequence[str]) -> list[str]:
    return list(filter(None, map(str.strip, values)))


def _are_alike(above: Sequence[str], below: Sequence[str]) -> bool:
    """Whether both rows have classes, and in the same columns."""
    classes = list(map(is_class, above))
    return any(classes) and classes == list(map(is_class, below))


@dataclass(frozen=True)
class TableSample:
    """The first rows of a file, as one separator splits them."""

    syntax: Syntax
    records: list[Record]
    options: Options
    described_rows: int = 0
    """How many rows around the header describe the table. `records` lacks them."""
    body_start: int = 0
    """The offset of the line below those rows."""

    @cached_property
    def _best_header(self) -> tuple[int | None, int]:
        """The row with the most usual or given names, and how many it has."""
        if self.options.header is False:
            return None, 0
        given = [*(self.options.text or self.options.preferred_text), self.options.label]
        names = USUAL_NAMES | {
            plain_name(f) for f in given if isinstance(f, str) and not f.isdecimal()
        }
        longest = LONGEST_NAME + max(map(len, map(str, given)))
        best, most_hits, widest_above = None, 0, 0
        for index, record in enumerate(self.records[: 1 if self.described_rows else _TITLE_ROWS]):
            values = filled(record.values)
            hits = sum(len(value) <= longest and plain_name(value) in names for value in values)
            if hits > most_hits and not record.fault:
                # A review may consist of the word "review", but then a class stands beside it.
                has_class = len(values) <= 3 and any(map(is_class, values))
                is_likely = hits > 1 or (len(values) > widest_above and not has_class)
                continues = index > 0 and _are_alike(self.records[index - 1].values, record.values)
                if is_likely and not continues:
                    best, most_hits = index, hits
            widest_above = max(widest_above, len(values))
            if most_hits > 1:
                break
        return best, most_hits

    @cached_property
    def _around_header(self) -> tuple[list[Record], bool]:
        """The data-like rows above `_best_header`, and whether that row is unlike data itself."""
        if not (index := self._best_header[0]):
            return [], True
        header = self.records[index].values
        above, below = (
            [row for row in part if len(row.values) == len(header) and len(filled(row.values)) > 1]
            for part in (self.records[:index], self.records[index + 1 :])
        )
        columns = enumerate(zip(*(row.values for row in below or above), strict=True))
        classes = [at for at, column in columns if mostly(filled(column), is_class)]
        fewest = min((len(filled(row.values)) for row in below), default=0)

        def has_shape(values: Sequence[str]) -> bool:
            is_caption = 2 * len(filled(values)) <= fewest or filled(values)[0].endswith(":")
            cells = [values[at] for at in classes]
            return not is_caption and (any(map(is_class, cells)) or all(map(is_missing, cells)))

        return [row for row in above if has_shape(row.values)], not has_shape(header)

    @property
    def rows_above(self) -> list[Record]:
        return self._around_header[0]

    @property
    def doubtful_header(self) -> Record | None:
        """A row of usual names that could as well be one more of the rows around it."""
        is_doubtful = self.rows_above and not self._around_header[1]
        return self.records[self._best_header[0] or 0] if is_doubtful else None

    @property
    def named_header(self) -> int | None:
        """The index of the row that holds usual field names, or those that the user gave."""
        return None if self.doubtful_header else self._best_header[0]

    @property
    def header_hits(self) -> int:
        return self._best_header[1]

    @cached_property
    def width(self) -> int:
        if self.named_header is not None:
            return len(self.records[self.named_header].values)
        widths = Counter(len(record.values) for record in self.records if not record.fault)
        return max(widths, key=lambda width: (widths[width], width), default=1)

    @cached_property
    def rows(self) -> list[Record]:
        """The records of the table's width, from the header on."""
        records = self.records[self.named_header :]
        return [row for row in records if len(row.values) == self.width and not row.fault]

    @property
    def evenness(self) -> float:
        """The share of the records that have the table's width."""
        return len(self.rows) / max(len(self.records[self.named_header :]), 1)

    @cached_property
    def columns(self) -> list[list[str]]:
        """The values of each column that are not blank, below the first row."""
        rows = [row.values for row in self.rows[1:] or self.rows]
        return list(map(filled, zip(*rows, strict=True)))

    @cached_property
    def usual_class_columns(self) -> list[int]:
        """The columns that hold numbers or words such as `pos`."""
        return [at for at, column in enumerate(self.columns) if mostly(column, is_class)]

    @cached_property
    def class_columns(self) -> list[int]:
        """`usual_class_columns`, or else the columns that hold a few short words."""
        repeating = [at for at, column in enumerate(self.columns) if holds_classes(column)]
        return self.usual_class_columns or repeating

    @property
    def is_spaced(self) -> bool:
        """Whether a space follows the first separator, as in prose and not in a program's CSV."""
        after = (row.values[1].startswith(" ") for row in self.rows)
        return self.width > 1 and self.syntax.separator in ",;" and all(after)

    @property
    def has_varying_classes(self) -> bool:
        return any(len(set(self.columns[column])) > 1 for column in self.class_columns)

    @property
    def is_all_data(self) -> bool:
        """Whether every line, the first too, is a row with a class."""
        if self.width == 1 or self.named_header is not None or self.evenness < 1:
            return False
        return any(is_class(self.rows[0].values[at]) for at in self.usual_class_columns)

    @property
    def is_convincing(self) -> bool:
        """Whether a file whose name says nothing is this table, and not a review on each line."""
        if self.width == 1 or self.evenness < 0.6:
            return False
        has_marks = self.named_header is not None or bool(self.described_rows or self.class_columns)
        return has_marks or self.syntax.separator == "\t"
