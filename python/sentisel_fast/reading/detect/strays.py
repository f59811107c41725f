"""Labels that may not mean what they were taken for, as only a whole pass shows."""

import re
import warnings
from typing import Any

from .. import fields
from .roles import LABEL_NAMES

_REGION = re.compile("eu|us|uk|sa|af|as|oc|za|emea|apac|apj|anz|latam|mena|europe|asia")


def refuse_na_among_regions(labels: list[Any], marks: list[str]) -> None:
    """`NA` is R's missing value, but also North America and Namibia."""
    if "na" in marks and (regions := sorted(filter(_REGION.fullmatch, map(str, labels)))):
        raise ValueError(
            f"Beside {fields.listing(regions)}, the label NA could be a class or a missing value. "
            "Name the classes with relabel (--class NAME=LABELS), and NA among them if it is one."
        )


def warn_of_slips(labels: list[Any], sizes: list[int]) -> None:
    """Points out what looks like a slip in typing, though it may be a class."""
    words = {label for label in labels if isinstance(label, str)}
    lone = {label for label, size in zip(labels, sizes, strict=True) if size == 1}
    if strays := words & lone & LABEL_NAMES[0]:
        problem = "may be those of a header among the rows"
    elif len(words) < len(labels):
        # Codes such as 0439023483 and 043902348X stand beside numbers by right.
        words = {word for word in words if " " in word or not any(map(str.isdigit, word))}
        strays, problem = words, "are not numbers, as the others are"
    else:
        strays = {word for word in words if word.endswith((".", ",")) and word[:-1] in words}
        problem = "differ from another only by their last mark"
    if strays:
        warnings.warn(
            f"These labels {problem}: {fields.listing(sorted(strays))}. Each counts as a class; "
            "relabel (--class) merges them or leaves them out.",
            stacklevel=2,
        )
