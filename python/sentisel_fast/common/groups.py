"""`relabel`: which old labels make each new class, for a corpus and for counts alike."""

import itertools
import math
import re
import warnings
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from .._core import fold_label
from .labels import sort

Groups = Mapping[Any, Any]

_NUMBER = r"[-+]?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?"
_RANGE = rf"\s*({_NUMBER})?\s*\.\.\s*({_NUMBER})?\s*"
_UNNAMED = object()
"""Stands for every label that no group names."""


def as_number(label: Any) -> float | None:
    """The value of a number, also of one that is kept as a string."""
    number = fold_label(str(label))
    return None if isinstance(number, str) else number


class Range(NamedTuple):
    """Numbers from `low` to `high`, both included, and a label that is spelt as the range is."""

    written: str
    low: float
    high: float

    @classmethod
    def parse(cls, label: Any) -> "Range | None":
        """
        >>> Range.parse("0..6").high, Range.parse("..-1.5").low, Range.parse("so..so")
        (6.0, -inf, None)
        """
        ends = re.fullmatch(_RANGE, label) if isinstance(label, str) else None
        if not ends or not any(ends.groups()):
            return None
        low, high = float(ends[1] or -math.inf), float(ends[2] or math.inf)
        if low > high:
            raise ValueError(f"The range {label!r} is backwards. Put the lower number first.")
        return cls(label.strip(), low, high)

    def __contains__(self, label: Any) -> bool:
        number = as_number(label)
        return label == self.written if number is None else self.low <= number <= self.high

    def overlaps(self, other: Any) -> bool:
        if isinstance(other, Range):
            return other.low <= self.high and self.low <= other.high
        return other in self

    def __repr__(self) -> str:
        return repr(self.written)


class GroupNumbers(NamedTuple):
    """For the Rust reader: positions in `Regrouping.classes`, and None for what is left out."""

    named: list[tuple[str, int | None]]
    ranges: list[tuple[float, float, int | None]]
    rest: int | None


class _Stage(NamedTuple):
    """One call of `relabel`."""

    new_classes: dict[Hashable, Hashable]
    """The new class of each label or `Range` that a group names."""
    ranges: list[Range]
    rest: Hashable | None

    @property
    def classes(self) -> list[Hashable]:
        rest = [] if self.rest is None else [self.rest]
        return list(dict.fromkeys([*self.new_classes.values(), *rest]))

    def matching(self, label: Hashable) -> Hashable:
        """The key of `new_classes` that stands for `label`, if there is one."""
        if label in self.new_classes:
            return label
        return next((each for each in self.ranges if label in each), _UNNAMED)

    def apply(self, label: Hashable) -> Hashable | None:
        return None if label is None else self.new_classes.get(self.matching(label), self.rest)

    def refuse_overlaps(self) -> None:
        for span, (old, new) in itertools.product(self.ranges, self.new_classes.items()):
            if span.overlaps(old) and new != self.new_classes[span]:
                raise ValueError(
                    f"{span!r} of the group {self.new_classes[span]!r} overlaps {old!r} of "
                    f"{new!r}. A range includes both its ends."
                )

    def refuse_empty_classes(self, found: Collection[Any], labels: Sequence[Any]) -> None:
        for new in self.classes:
            if new not in found:
                olds = [old for old in self.new_classes if self.new_classes[old] == new]
                wanted = f"a label in {olds!r}" if olds else "a label that no group names"
                known = f" The labels are {sort(labels)[0].tolist()!r:.300}." if labels else ""
                if any(re.fullmatch(r"\d+ ?[-–] ?\d+", str(old)) for old in olds):
                    known += " Write a range as 0..6."
                raise ValueError(
                    f"The group {new!r} matches nothing: no document has {wanted}.{known}"
                )


class Regrouping(NamedTuple):
    """Any number of calls of `relabel`, as one mapping. It is false if there were none."""

    stages: tuple[_Stage, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.stages)

    @property
    def classes(self) -> list[Hashable]:
        return self.stages[-1].classes

    @property
    def rest(self) -> Hashable | None:
        """The class in which the labels end that the first call does not name."""
        return self.apply(_UNNAMED) if self else None

    @property
    def named(self) -> dict[Hashable, Hashable | None]:
        """The class in which each label or `Range` of the first call ends."""
        return {old: self.apply(old) for stage in self.stages[:1] for old in stage.new_classes}

    def names(self, label: Hashable) -> bool:
        """Whether the first call names `label`, or has it in a range."""
        return any(stage.matching(label) is not _UNNAMED for stage in self.stages[:1])

    def then(self, groups: Groups, rest: Hashable, form: Callable[[Any], Any]) -> "Regrouping":
        """Adds a call. `form` spells a label as the data would, which only the first call needs."""
        if not isinstance(groups, Mapping):
            raise TypeError(
                "relabel maps each new class to its old labels, as in "
                "{'neg': [1, 2], 'pos': [4, 5]}."
            )
        if not isinstance(rest, Hashable):
            raise TypeError(f"rest names one class for all other labels, not {rest!r:.60}.")
        if not groups:
            raise ValueError("relabel needs at least one group.")
        new_classes: dict[Hashable, Hashable] = {}
        for new, olds in groups.items():
            is_list = isinstance(olds, Iterable) and not isinstance(olds, str)
            if not (olds := list(olds) if is_list else [olds]):
                raise ValueError(f"The group {new!r} names no label.")
            for old in (Range.parse(x) or (x if self else form(x)) for x in olds):
                if (other := new_classes.setdefault(old, new)) != new:
                    raise ValueError(f"The label {old!r} is in both {other!r} and {new!r}.")
        stage = _Stage(new_classes, [x for x in new_classes if isinstance(x, Range)], rest)
        stage.refuse_overlaps()
        return Regrouping((*self.stages, stage))

    def apply(self, label: Hashable) -> Hashable | None:
        """The class of `label`, or None if it is left out."""
        for stage in self.stages:
            label = stage.apply(label)
        return label

    def numbered(self) -> GroupNumbers:
        numbers = {new: number for number, new in enumerate(self.classes)}
        groups = [(old, numbers.get(new)) for old, new in self.named.items()]
        return GroupNumbers(
            [(old.written if isinstance(old, Range) else str(old), new) for old, new in groups],
            [(old.low, old.high, new) for old, new in groups if isinstance(old, Range)],
            numbers.get(self.rest),
        )

    def check_labels(self, found: Sequence[Any], has_rest: bool = False) -> None:
        """Refuses a class that has none of the labels `found`, and warns of any that is missed.

        `has_rest` says that some rows fell to the rest, as one with no tag does without a label.
        """
        for stage in self.stages:
            classes = set(map(stage.apply, [*found, *[_UNNAMED] * has_rest])) - {None}
            stage.refuse_empty_classes(classes, found)
            if missed := stage.new_classes.keys() - set(map(stage.matching, found)):
                warnings.warn(
                    f"No document has these labels, which relabel (--class) names: "
                    f"{sort(list(missed))[0].tolist()!r:.300}. "
                    f"The labels are {sort(found)[0].tolist()!r:.300}.",
                    stacklevel=3,
                )
            found, has_rest = list(classes), False

    def check_classes(self, found: Collection[Any]) -> None:
        """Refuses a class of the last call that is not among those `found`."""
        for stage in self.stages[-1:]:
            stage.refuse_empty_classes(found, [])
