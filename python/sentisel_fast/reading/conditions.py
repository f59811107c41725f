"""The conditions of `where`, and the lists of values that they and `--class` take."""

import re
from typing import NamedTuple

from .. import _core
from .fields import Layout
from .options import Options

_QUOTED = r""""(?:[^"]|"")*"|'(?:[^']|'')*'"""
_CONDITION = rf"(?s)\s*({_QUOTED}|[^<>=]*[^<>=!\s])\s*(!=|<=|>=|==?|<|>)(.*)"
_VALUE = rf"\s*({_QUOTED}|[^,]*)\s*(,|\Z)"
_COMPACT_DATE = r"(19|20)\d\d(0[1-9]|1[0-2]|$)([0-3]\d|$)(\d{4}|\d{6}|$)"
"""A year, or as much as is written of 20080304101500."""
_EXPONENT = r"\d+(\.\d*)?[eE]\+?\d+"
_DATE_NAME = r"(?i)date|time|month"


class Condition(NamedTuple):
    written: str
    field: str
    operator: str
    values: tuple[str, ...]

    def compile(self, options: Options) -> _core.Condition:
        try:
            return _core.Condition(
                self.operator, self.values, options.exact_labels, options.dayfirst
            )
        except ValueError as error:
            raise ValueError(f"In the condition {self.written!r}, {error}") from None

    def refuse_dates_as_numbers(self, layout: Layout) -> None:
        """Raises if a period would be compared with the digits of longer or shorter dates.

        They could be large numbers as well, so the user has to say which is meant.
        """
        operands = [x for x in self.values if len(x) <= 8 and re.fullmatch(_COMPACT_DATE, x)]
        name, period = layout.split_period(self.field)
        if not operands or period or (index := layout.find(name, "field")) is None:
            return
        # Any five digits are a spreadsheet's count of days, so there the name has to tell.
        shortest, operand = 5 if re.search(_DATE_NAME, layout.names[index]) else 8, operands[0]
        values = [_whole_part(x) for x in layout.sample(index) if not _core.is_missing(x)]
        numbers = [x for x in values if x.isdecimal() and shortest <= len(x) != len(operand)]
        dates = [x for x in numbers if _core.is_date(x) or re.fullmatch(_COMPACT_DATE, x)]
        # Not all, since 0 or 99999999 often stands for an unknown date.
        if 2 * len(dates) > len(values):
            as_dates = f"{self.field}:{'year' if len(operand) == 4 else 'day'}"
            if len(operand) == 6 or not _core.is_date(dates[0]):
                as_dates = "the value in that same form"
            raise ValueError(
                f"{self.field!r} seems to hold dates, such as {dates[0]}, but {self.written!r} "
                f"would compare them as numbers. Write {as_dates} to compare dates, or "
                f"{operand}.0 to compare numbers."
            )


def parse(written: str) -> Condition:
    """
    >>> condition = parse('city != Bath, "Washington, DC"')
    >>> condition.field, condition.operator, condition.values
    ('city', '!=', ('Bath', 'Washington, DC'))
    """
    if not isinstance(written, str):
        raise TypeError(f"A condition is a string such as 'stars >= 4', not {written!r:.60}.")
    match = re.fullmatch(_CONDITION, written)
    if not match or re.search("[<>=]", re.sub(_QUOTED, "", match[3])):
        raise ValueError(
            f"{written!r} is not FIELD OP VALUE, where OP is =, !=, <, <=, > or >=. Give each "
            "condition by itself, and put a value that holds one of those signs in quotes."
        )
    field, operator = _unquoted(match[1]), match[2].replace("==", "=")
    values = split_values(match[3]) if operator in ("=", "!=") else [_unquoted(match[3].strip())]
    return Condition(written, field, operator, tuple(values))


def split_values(text: str) -> list[str]:
    """Commas separate values, except within quotes."""
    values = []
    for match in re.finditer(_VALUE, text):
        values.append(_unquoted(match[1].rstrip()))
        if not match[2]:
            break
    return values


def _whole_part(number: str) -> str:
    """
    >>> _whole_part("39511.75"), _whole_part("1.357e9")
    ('39511', '1357000000')
    """
    return (f"{float(number):f}" if re.fullmatch(_EXPONENT, number) else number).partition(".")[0]


def _unquoted(text: str) -> str:
    return text[1:-1].replace(2 * text[0], text[0]) if re.fullmatch(_QUOTED, text) else text
