"""Checks of all the labels of a pass: joined tags, `NA` as a region, and typing slips."""

import re
import warnings
from collections.abc import Sequence
from typing import Any

from .. import fields
from .roles import LABEL_NAMES

_REGION = re.compile("eu|us|uk|sa|af|as|oc|za|emea|apac|apj|anz|latam|mena|europe|asia")
# As Python prints strings, or more numbers than a decimal comma or thousands could explain.
_CERTAIN_LIST = re.compile(r"""\[\s*(['"]).*\1\s*,\s*(['"]).*\2\s*\]|\d\d?(, ?\d\d?){2,}""")
_FEWEST_SPACED = 2


def lists_of_tags(spellings: Sequence[str], is_rating: bool) -> tuple[list[str], str]:
    """The labels that seem to join others, as `1,2` beside `1` and `2`, and their separator.

    Those that all end in `,5` are half stars, with a warning unless the field `is_rating`.
    Those that are joined by spaces are classes, with a warning.
    """
    if certain := list(filter(_CERTAIN_LIST.fullmatch, spellings)):
        return certain, ","
    for separator in ",;| ":
        if not (joined := [label for label in spellings if separator in label]):
            continue
        tags = {label: _tags(label, separator) for label in spellings}
        alone = {parts[0] for parts in tags.values() if len(parts) == 1}
        joined = [label for label in joined if len(tags[label]) > 1]
        found = [label for label in joined if alone.issuperset(tags[label])]
        # With a decimal comma, 4,4 is no list.
        repeats = any(len(set(tags[label])) < len(tags[label]) for label in joined)
        if 2 * len(found) <= len(joined) or repeats:
            continue
        if separator == " ":
            # As Zendesk exports tags. "science fiction" may stand beside both its words by right.
            if len(found) >= _FEWEST_SPACED:
                warnings.warn(
                    f"Labels such as {fields.listing(found[:3])} were each read as one class. If "
                    "they are lists of tags, pass label_sep=' ' (--label-sep ' ').",
                    stacklevel=2,
                )
        elif not all(re.fullmatch(r"\d+,5", label) for label in joined):
            return found, separator
        elif not is_rating and len(found) == len(joined):
            warnings.warn(
                f"Labels such as {fields.listing(found[:3])} were read as half stars. If they are "
                "lists of tags, pass label_sep=',' (--label-sep ',').",
                stacklevel=2,
            )
    return [], ""


def _tags(label: str, separator: str) -> list[str]:
    return list(filter(None, (x.strip().lower() for x in label.strip("[]{} ").split(separator))))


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
