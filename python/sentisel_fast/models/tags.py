"""Several tags to a text, from the forms in which users give them, and back."""

from collections.abc import Iterable, Sequence
from itertools import compress, repeat
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import _core
from ..common import labels
from ..common.arrays import Mask
from ..common.inputs import column_values
from ..common.labels import Tags

LISTS, SETS, MATRIX = FORMS = "lists", "sets", "matrix"
# A tuple is one label, as it is to scikit-learn.
_COLLECTIONS = list, set, frozenset, np.ndarray, Tags


class TagForm(NamedTuple):
    """How ``y`` held its tags."""

    kind: str = LISTS
    # The tag of each column of a matrix.
    columns: list[Any] | None = None

    def names(self, tag_sets: Iterable[Tags]) -> NDArray[Any]:
        """All the tags, in the order of a model's outputs."""
        if self.columns is None:
            return labels.sort(list(set().union(*tag_sets)))[0]
        ordered, positions = labels.sort(self.columns)
        return ordered[positions]


def read_tags(y: Any, columns: Sequence[Any] | None = None) -> tuple[Any, TagForm | None]:
    """The ``Tags`` of each row and their form, or ``y`` and None if it has one label a row.

    ``columns`` names those of a matrix that has no names of its own.

    >>> read_tags([["late", "broken"], "late", []])[0]
    [('broken', 'late'), ('late',), ()]
    """
    shape: tuple[int, ...] = getattr(y, "shape", ())
    if len(shape) == 2 and shape[1] > 1:
        return _of_matrix(y, columns)
    values = None if y is None else column_values(y, "y")
    if not isinstance(values, list):
        if values is None or (array := np.asarray(values)).dtype.kind != "O":
            return values, None
        values = array.tolist()
    kinds = set(map(type, values))
    if not any(issubclass(kind, _COLLECTIONS) for kind in kinds):
        return values, None
    if not all(issubclass(kind, _COLLECTIONS) for kind in kinds):
        values = [x if isinstance(x, (*_COLLECTIONS, tuple)) else [x] for x in values]
    form = TagForm(SETS if kinds <= {set, frozenset} else LISTS)
    distinct, codes = _core.factorize(list(map(tuple, values)))
    fits_columns = columns is None or len(columns) == len(distinct[0])
    if form.kind == LISTS and fits_columns and _are_indicators(distinct):
        return _of_matrix(np.array(distinct)[codes], columns)
    return _repeated(distinct, codes), form


def _are_indicators(rows: list[tuple[Any, ...]]) -> bool:
    """Whether these are the rows of a matrix of 0 and 1, written as lists."""
    return len(set(map(len, rows))) == 1 and len(rows[0]) > 1 and set().union(*rows) <= {0, 1}


def _of_matrix(y: Any, columns: Sequence[Any] | None) -> tuple[list[Tags], TagForm]:
    from scipy import sparse

    names = getattr(y, "column_names", getattr(y, "columns", columns))
    names = list(range(y.shape[1]) if names is None else names)
    if not len(set(names)) == len(names) == y.shape[1]:
        raise ValueError(f"y has {y.shape[1]} columns, and needs one for each of {names!r:.200}.")
    is_sparse = hasattr(y, "tocsr")
    values = y.tocsr().data if is_sparse else np.asarray(y)
    if not np.isin(values, (0, 1)).all():
        raise ValueError(
            f"y has shape {tuple(y.shape)}, so it must hold only 0 and 1, with a column for each "
            "tag. For one label a row, pass that column alone, as in frame['label']."
        )
    matrix = sparse.lil_array(y != 0 if is_sparse else values.astype(bool))
    distinct, codes = _core.factorize(list(map(tuple, matrix.rows)))
    return _repeated([[names[at] for at in x] for x in distinct], codes), TagForm(MATRIX, names)


def _repeated(distinct: Sequence[Iterable[Any]], codes: NDArray[np.uint32]) -> list[Tags]:
    plain = [[tag.item() if isinstance(tag, np.generic) else tag for tag in x] for x in distinct]
    # This refuses a missing tag, as it does a missing label.
    _core.factorize([tag for x in plain for tag in x])
    tag_sets = list(map(Tags.of, plain))
    return list(map(tag_sets.__getitem__, codes.tolist()))


def indicator(tag_sets: Sequence[Iterable[Any]], names: Sequence[Any]) -> Mask:
    """A row for each set, and a column for each of ``names``."""
    columns = {name: at for at, name in enumerate(names)}
    members = np.zeros((len(tag_sets), len(names)), dtype=bool)
    for row, tags in zip(members, tag_sets, strict=True):
        row[[columns[tag] for tag in tags]] = True
    return members


def distinct_rows(members: Mask) -> tuple[Mask, NDArray[np.intp]]:
    """The distinct sets of tags, and each row's place among them."""
    # np.unique is many times slower on rows of booleans than on their bits.
    bits = np.ascontiguousarray(np.packbits(members, axis=1))
    keys = bits.view(f"V{bits.shape[1]}")[:, 0]
    _, first, numbers = np.unique(keys, return_index=True, return_inverse=True)
    return members[first], numbers


def in_form(chosen: Mask, names: Sequence[Any], kind: str) -> Any:
    """The inverse of ``indicator``."""
    if kind == MATRIX:
        return chosen.astype(np.int64)
    return list(map(set if kind == SETS else list, map(compress, repeat(names), chosen.tolist())))
