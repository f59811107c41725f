"""Whether `03/04/2008` is in March or in April."""

import itertools
import re
from collections.abc import Iterable, Sequence

from ..._core import is_date

_DAY_AND_MONTH = re.compile(r"(?<![\d:/.-])\d\d?[-/. ] ?\d\d?[-/. ] ?\d")


def is_day_first(sample: Sequence[str], rest: Iterable[str]) -> bool | None:
    """What the first date says that reads only one way. `rest` is read only if it could matter."""
    numeric = filter(_DAY_AND_MONTH.search, sample)
    if any(is_date(value, True) or is_date(value, False) for value in numeric):
        for value in itertools.chain(sample, rest):
            if (day_first := is_date(value, True)) != is_date(value, False):
                return day_first
    return None
