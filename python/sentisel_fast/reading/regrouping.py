"""The `relabel` calls on a corpus, as one mapping from its files' labels."""

from collections.abc import Collection, Hashable
from dataclasses import dataclass
from typing import Any

from .. import _core
from ..common.groups import Groups, check_groups_match, regroup


@dataclass(frozen=True)
class Regrouping:
    stages: tuple[dict[Hashable, Hashable], ...] = ()
    """For each call, the new label of each old one."""

    def then(self, groups: Groups) -> "Regrouping":
        stage = regroup(groups)
        if not self.stages:
            # "Pos" and "5.0" mean what they would in a file.
            in_file_form: dict[Hashable, list[Hashable]] = {}
            for old, new in stage.items():
                label = _core.parse_label(str(old))
                in_file_form.setdefault(new, []).append(old if label is None else label)
            stage = regroup(in_file_form)
        return Regrouping((*self.stages, stage))

    def apply(self, label: Hashable) -> Hashable:
        """None if the label is left out."""
        for stage in self.stages:
            label = stage.get(label)
        return label

    def numbered(self) -> list[tuple[str, int | None]] | None:
        """Each label of the files that is named, with a number for the class that it ends in."""
        if not self.stages:
            return None
        numbers = {new: number for number, new in enumerate(self.stages[-1].values())}
        return [(str(old), numbers.get(self.apply(old))) for old in self.stages[0]]

    def check_labels(self, found: list[Any]) -> None:
        """Refuses a group that has none of the labels `found` in the files."""
        for stage in self.stages:
            check_groups_match(stage, found)
            found = list({stage[label] for label in found if label in stage})

    def check_classes(self, found: Collection[Any]) -> None:
        """The same, from the classes that came out, and so for the last call's groups only."""
        for stage in self.stages[-1:]:
            check_groups_match(stage, [old for old, new in stage.items() if new in found])
