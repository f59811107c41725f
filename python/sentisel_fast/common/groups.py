"""`relabel`: which old labels make each new class, for a corpus and for counts alike."""

import warnings
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from .labels import sort

Groups = Mapping[Any, Any]

_UNNAMED = object()
"""Stands for every label that no group names."""


@dataclass(frozen=True)
class _Stage:
    """One call of `relabel`."""

    new_of: dict[Hashable, Hashable]
    rest: Hashable | None

    @property
    def classes(self) -> list[Hashable]:
        return list(dict.fromkeys([*self.new_of.values(), *[self.rest] * (self.rest is not None)]))

    def apply(self, label: Hashable) -> Hashable | None:
        return None if label is None else self.new_of.get(label, self.rest)

    def refuse_empty_classes(self, found: Collection[Any], labels: Sequence[Any]) -> None:
        for new in self.classes:
            if new not in found:
                olds = [old for old in self.new_of if self.new_of[old] == new]
                wanted = f"a label in {olds!r}" if olds else "a label that no group names"
                known = f" The labels are {sort(labels)[0].tolist()!r:.300}." if labels else ""
                raise ValueError(
                    f"The group {new!r} matches nothing: no document has {wanted}.{known}"
                )


@dataclass(frozen=True)
class Regrouping:
    """Any number of calls of `relabel`, as one mapping. It is false if there were none."""

    _stages: tuple[_Stage, ...] = ()

    def __bool__(self) -> bool:
        return bool(self._stages)

    @property
    def classes(self) -> list[Hashable]:
        return self._stages[-1].classes

    def then(
        self, groups: Groups, rest: Hashable = None, form: Callable[[Any], Any] = lambda old: old
    ) -> "Regrouping":
        """`form` spells a label as the data would, which only the first call needs."""
        if not isinstance(groups, Mapping):
            raise TypeError(
                "relabel maps each new class to its old labels, as in "
                "{'neg': [1, 2], 'pos': [4, 5]}."
            )
        if not isinstance(rest, Hashable):
            raise TypeError(f"rest names one class for all other labels, not {rest!r:.60}.")
        if not groups:
            raise ValueError("relabel needs at least one group.")
        new_of: dict[Hashable, Hashable] = {}
        for new, olds in groups.items():
            olds = (
                list(olds) if isinstance(olds, Iterable) and not isinstance(olds, str) else [olds]
            )
            if not olds:
                raise ValueError(f"The group {new!r} names no label.")
            for old in olds if self else map(form, olds):
                if new_of.setdefault(old, new) != new:
                    raise ValueError(f"The label {old!r} is in both {new_of[old]!r} and {new!r}.")
        return Regrouping((*self._stages, _Stage(new_of, rest)))

    def apply(self, label: Hashable) -> Hashable | None:
        """None if the label is left out."""
        for stage in self._stages:
            label = stage.apply(label)
        return label

    def numbered(self) -> tuple[list[tuple[str, int | None]] | None, int | None]:
        """The number of the class in which each named label ends, and in which all others do."""
        if not self:
            return None, None
        numbers = {new: number for number, new in enumerate(self.classes)}
        named = [(str(old), numbers.get(self.apply(old))) for old in self._stages[0].new_of]
        return named, numbers.get(self.apply(_UNNAMED))

    def check_labels(self, found: Sequence[Any]) -> None:
        """Refuses a class that has none of the labels `found`, and warns of any that is missed."""
        for stage in self._stages:
            classes = set(map(stage.apply, found)) - {None}
            stage.refuse_empty_classes(classes, found)
            if missed := stage.new_of.keys() - set(found):
                warnings.warn(
                    f"No document has these labels, which relabel (--class) names: "
                    f"{sort(list(missed))[0].tolist()!r:.300}. "
                    f"The labels are {sort(found)[0].tolist()!r:.300}.",
                    stacklevel=3,
                )
            found = list(classes)

    def check_classes(self, found: Collection[Any]) -> None:
        """Refuses a class of the last call that is not among those that came out."""
        for stage in self._stages[-1:]:
            stage.refuse_empty_classes(found, [])
