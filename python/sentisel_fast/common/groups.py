"""The argument of ``relabel``: which old labels make each new class."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

from .labels import sort

Groups = Mapping[Any, Any]


def regroup(groups: Groups) -> dict[Hashable, Hashable]:
    """The new class of each old label, from ``relabel``'s argument."""
    if not isinstance(groups, Mapping):
        raise TypeError(
            "relabel maps each new class to its old labels, as in {'neg': [1, 2], 'pos': [4, 5]}."
        )
    if not groups:
        raise ValueError("relabel needs at least one group.")
    new_of: dict[Hashable, Hashable] = {}
    for new, olds in groups.items():
        olds = list(olds) if isinstance(olds, Iterable) and not isinstance(olds, str) else [olds]
        if not olds:
            raise ValueError(f"The group {new!r} names no label.")
        for old in olds:
            if new_of.setdefault(old, new) != new:
                raise ValueError(f"The label {old!r} is in both {new_of[old]!r} and {new!r}.")
    return new_of


def check_groups_match(new_of: Mapping[Hashable, Hashable], found: Sequence[Any]) -> None:
    """Refuses a group of ``regroup``'s result that has none of the labels ``found``."""
    matched = {new_of[label] for label in found if label in new_of}
    for new in new_of.values():
        if new not in matched:
            olds = [old for old in new_of if new_of[old] == new]
            raise ValueError(
                f"The group {new!r} matches nothing: no document has a label in {olds!r}. "
                f"The labels are {sort(found)[0].tolist()!r:.300}."
            )
