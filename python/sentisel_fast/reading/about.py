"""What a result can say of its corpus: the filter, what each class is, and notable fields."""

import math
import re
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple

from .._core import plain_name
from ..common.groups import Range, as_number
from .detect.roles import names_a_rating
from .fields import Layout
from .fileset import FileSet
from .passes import Pass

_SIGNS = {"<=": "≤", ">=": "≥", "!=": "≠"}
_PRODUCT = (
    "(parent)?asin|sku|(product|item|hotel|business|listing|offering|app|restaurant|movie|book"
    "|game|brand|beer|wine)(id|name)?"
)


class About(NamedTuple):
    """Empty for documents that are not a `Corpus`."""

    conditions: tuple[str, ...] = ()
    """The conditions of `where`, such as "rating ≤ 2"."""
    classes: Mapping[Hashable, str] = {}
    """What `relabel` made each class of, such as "product 148598"."""
    rating: str | None = None
    """The label's field, if it is named as a rating and `relabel` named every class by numbers."""
    products: tuple[str, ...] = ()
    """The fields that are named as products, unless the pass already uses one of them."""

    @classmethod
    def of(cls, files: FileSet, rows: Pass) -> "About":
        layouts = [plan.layout for plan in rows.plans if plan.has_fields]
        layouts = list({(*each.names, each.label): each for each in layouts}.values())
        labels = list(dict.fromkeys(filter(None, map(Layout.label_name, layouts))))
        label = " or ".join(x for x in labels if isinstance(x, str)) or "label"
        named, rest = files.regrouping.named, files.regrouping.rest
        members: dict[Hashable, list[Any]] = {}
        for old, new in named.items():
            if new is not None and new != rest:
                members.setdefault(new, []).append(old)
        classes = {
            new: f"{label} {', '.join(map(_describe_label, olds))}" for new, olds in members.items()
        }
        if rest is not None:
            classes[rest] = f"any other {label}"
        by_numbers = all(isinstance(old, Range) or as_number(old) is not None for old in named)
        is_rating = labels and all(names_a_rating(x) for x in layouts if x.label is not None)
        pinned = [x.field for x in files.conditions if x.operator == "=" and len(x.values) == 1]
        used = [*labels, *pinned, *rows.kept_fields]
        return cls(
            tuple(
                f"{x.field} {_SIGNS.get(x.operator, x.operator)} {', '.join(x.values)}"
                for x in files.conditions
            ),
            classes,
            label if named and by_numbers and rest is None and is_rating else None,
            () if _products(used) else _products([x for each in layouts for x in each.shown()]),
        )


def _describe_label(old: Any) -> str:
    if not isinstance(old, Range):
        return str(old)
    low, high = map(str.strip, old.written.split(".."))
    if math.isinf(old.low):
        return f"≤ {high}"
    return f"≥ {low}" if math.isinf(old.high) else f"{low} to {high}"


def _products(names: Sequence[Any]) -> tuple[str, ...]:
    """SNAP's names have a prefix, as in `product/productId`."""
    texts = dict.fromkeys(name for name in names if isinstance(name, str))
    return tuple(x for x in texts if re.fullmatch(_PRODUCT, plain_name(x.rpartition("/")[2])))
