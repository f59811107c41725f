"""What the Rust reader takes from each record of a file."""

from collections.abc import Callable, Mapping, Sequence
from types import MappingProxyType
from typing import Literal, NamedTuple

from .conditions import Condition
from .fields import Layout
from .options import LABEL, Field

_NO_VALUE = b""


class Request(NamedTuple):
    """What a pass wants of every file, besides its text."""

    labels: Literal["required", "expected", "optional", "ignored"]
    """Labels are "expected" of each file in which some field could be one."""
    conditions: Sequence[Condition] = ()
    kept: Sequence[Field] = ()
    settled: Mapping[tuple[str, ...], Layout] = MappingProxyType({})
    """By its field names, each layout of the files so far. A file with those names follows it."""
    named_class: str | None = None
    """The class in the name of the file at hand."""

    @property
    def labelled(self) -> bool:
        return self.labels != "ignored"

    @property
    def tested(self) -> list[Field]:
        return [condition.field for condition in self.conditions]

    @property
    def fields(self) -> list[Field]:
        """Those that are wanted by name."""
        return [name for name in (*self.tested, *self.kept) if name != LABEL]


class View(NamedTuple):
    """One use of a field."""

    field: int
    """An index into `Projection.fields`."""
    period: str | None = None
    day_first: bool | None = None


class Projection(NamedTuple):
    fields: list[str | int | bytes]
    """Each is a name, a column, or the value of every record. The first `texts` hold the text."""
    texts: int
    label: View | None
    marks_are_labels: bool
    tested: list[View]
    kept: list[View]
    others: list[str]
    """The names of the fields that are not wanted."""

    def lacks(self, view: View) -> bool:
        """Whether the file is certain not to have this field."""
        return self.fields[view.field] == _NO_VALUE


def project(
    layout: Layout,
    request: Request,
    day_first: Callable[[int], bool | None],
    *,
    marks_are_labels: bool = False,
) -> Projection:
    """`day_first` tells the order of day and month in a field, given its index."""

    def source(index: int) -> str | int | bytes:
        if index in layout.constants:
            # A space is as blank as nothing, but shows that the field exists.
            return layout.constants[index].encode(errors="replace") or b" "
        return layout.names[index] if layout.by_name else index

    places = {source(index): place for place, index in enumerate(layout.text)}

    def view(index: int, period: str | None, may_be_date: bool) -> View:
        place = places.setdefault(source(index), len(places))
        return View(place, period, day_first(index) if period or may_be_date else None)

    def named(wanted: Field, may_be_date: bool) -> View:
        name, period = layout.split_period(wanted)
        if (index := layout.find(name, "field")) is not None:
            return view(index, period, may_be_date)
        late = _NO_VALUE if layout.is_complete else str(name)
        return View(places.setdefault(late, len(places)), period)

    label = None if layout.label is None else view(layout.label, layout.label_period, False)
    tested = [named(wanted, True) for wanted in request.tested]
    kept = [
        named(wanted, False)
        if wanted != LABEL
        else label or View(places.setdefault(_NO_VALUE, len(places)))
        for wanted in request.kept
    ]
    others = [name for name in layout.names if layout.by_name and name not in places]
    return Projection(list(places), len(layout.text), label, marks_are_labels, tested, kept, others)
