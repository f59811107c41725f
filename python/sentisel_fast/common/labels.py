"""Labels as users give them, to sorted classes and class numbers.

The options of every command import this, so NumPy is imported only where it is used.
"""

from collections.abc import Collection, Iterable, Sequence
from numbers import Real
from typing import TYPE_CHECKING, Any

from .. import _core

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

# The one class of documents that have no labels.
UNLABELLED = "all"
# Up to this many, even a class for each document may be what the user means.
FEW_CLASSES = 20
# Up to this many, calling NumPy costs more than making a Python object of each label.
_FEW_ROWS = 2000


class TooFewClassesError(ValueError):
    """The documents have no labels, or all have the same one."""


class Tags(tuple[Any, ...]):
    """The distinct tags of a row, sorted. Rows with the same tags share a class number."""

    @classmethod
    def of(cls, tags: Iterable[Any]) -> "Tags":
        return cls(_ordered(list(set(tags))))


def encode(y: Any, is_part: bool = False) -> tuple[list[Any], "NDArray[np.uint32]"]:
    """The sorted labels of ``y``, and each row's position among them."""
    import numpy as np

    from .inputs import column_values

    labels, classes = _factorize(column_values(y, "y"))
    if len(labels) > FEW_CLASSES and not is_part:
        refuse_ids(np.bincount(classes).tolist(), "Pass the class of each document as y.")
    if len(labels) > _core.MOST_CLASSES:
        raise ValueError(
            f"y has {len(labels):,} distinct labels, past the limit of {_core.MOST_CLASSES:,} "
            "classes, so they may be ids or measurements. Pass the class of each document."
        )
    ordered = _ordered(labels)
    return ordered, np.array(_positions(labels, ordered), dtype=np.uint32).take(classes)


def look_like_ids(sizes: Collection[int]) -> bool:
    """Whether most documents are alone in their class, given the size of each of many classes."""
    return len(sizes) > FEW_CLASSES and bool(2 * list(sizes).count(1) > sum(sizes))


def refuse_ids(sizes: Collection[int], remedy: str) -> None:
    if look_like_ids(sizes):
        raise ValueError(
            f"There are {len(sizes):,} distinct labels for {sum(sizes):,} documents, so they look "
            f"like ids or measurements, not classes. {remedy}"
        )


def _factorize(y: Any) -> tuple[list[Any], "NDArray[np.uint32]"]:
    import numpy as np

    if type(y) is not list:
        values = np.asarray(y)
        if len(values) > _FEW_ROWS and values.dtype.kind in "biuf" and not np.isnan(values).any():
            # np.unique would import numpy.ma.
            ordered = np.sort(values)
            distinct = ordered[np.append(True, ordered[1:] != ordered[:-1])]
            return distinct.tolist(), np.searchsorted(distinct, values).astype(np.uint32)
        y = values if values.dtype.kind in "mM" else values.tolist()
    return _core.factorize(y if type(y) is list else list(y))


def sort(labels: Sequence[Any]) -> tuple["NDArray[Any]", list[int]]:
    """Distinct ``labels`` as a sorted array, and the position of each in it."""
    import numpy as np

    ordered = _ordered(labels)
    kinds = {type(label) for label in ordered}
    plain = len(kinds) == 1 and issubclass(kinds.pop(), bool | int | float | str | np.generic)
    classes = np.array(ordered) if plain else None
    if classes is None or classes.tolist() != ordered:
        classes = np.fromiter(ordered, dtype=object, count=len(ordered))
    return classes, _positions(labels, ordered)


def _ordered(labels: Sequence[Any]) -> list[Any]:
    try:
        return sorted(labels)
    except TypeError:
        # Ratings beside words, say: numbers first, then each other type by itself.
        return sorted(labels, key=_mixed_order)


def _positions(labels: Sequence[Any], ordered: list[Any]) -> list[int]:
    positions = {label: position for position, label in enumerate(ordered)}
    return [positions[label] for label in labels]


def _mixed_order(label: Any) -> tuple[str, Any]:
    return ("", label) if isinstance(label, Real) else (type(label).__name__, repr(label))
