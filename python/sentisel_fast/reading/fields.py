"""The fields of a file, and how a name that the user gives finds one of them."""

from collections import Counter
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from .._core import plain_name
from ..common.labels import TooFewClassesError
from .options import Field

PERIODS = ("year", "quarter", "month", "day")
_NAMES_SHOWN = 30


class FieldError(ValueError):
    """The fields do not settle where the text or the label is."""


class NoLabelError(FieldError, TooFewClassesError):
    """No field is known to hold the label."""


class Layout(NamedTuple):
    """The fields of one file, and once that is settled, which hold the text and the label."""

    names: Sequence[str]
    """Empty for a column that has no name."""
    values: Callable[[int], Sequence[str]] = lambda index: ()
    """What the first records hold in one of the file's own fields."""
    constants: Mapping[int, str] = MappingProxyType({})
    """The fields that come from the file's path, and so are the same in every record."""
    strings: Container[int] = ()
    """The fields whose type is text, so that no look at their values is needed to tell."""
    by_name: bool = False
    """Whether each record names its fields, as in JSON, so that they have no fixed columns."""
    is_complete: bool = True
    """Whether a field that is not among `names` is certain to be in no record."""
    text: tuple[int, ...] = ()
    label: int | None = None
    label_period: str | None = None
    title_rows: int = 0

    def with_constants(self, constants: Mapping[str, str]) -> "Layout":
        """A field of the file itself outranks one of its path."""
        if not constants:
            return self
        new = {name: value for name, value in constants.items() if not matches(name, self.names)}
        return self._replace(
            names=[*self.names, *new],
            constants={**self.constants, **dict(enumerate(new.values(), len(self.names)))},
        )

    def without_values(self) -> "Layout":
        return self._replace(values=lambda index: ())

    def sample(self, index: int) -> list[str]:
        """The values of a field in the first records, except blank ones."""
        values = [self.constants[index]] if index in self.constants else self.values(index)
        return list(filter(None, map(str.strip, values)))

    def find(self, wanted: Field, option: str) -> int | None:
        found = matches(wanted, self.names)
        # The command line cannot tell a column's number from a name.
        if not found and isinstance(wanted, str) and wanted.isdecimal():
            found = matches(int(wanted), self.names)
        return self.only(found, option) if found else None

    def require(self, wanted: Field, option: str) -> int:
        if (index := self.find(wanted, option)) is None:
            raise FieldError(absent(wanted, self.shown(), option))
        return index

    def only(self, found: Sequence[int], option: str) -> int:
        if len(found) == 1:
            return found[0]
        columns: dict[str, list[int]] = {}
        for index in found:
            columns.setdefault(self.names[index], []).append(index)
        rivals = [
            f"{name!r} (columns {listing(at)})" if len(at) > 1 else repr(name)
            for name, at in columns.items()
        ]
        how = "its column number from 0" if len(columns) < len(found) else "one of them"
        raise FieldError(
            f"the {option} could be {' or '.join(rivals)}. Pass {how}{_option_hint(option)}."
        )

    def label_name(self) -> Field | None:
        """The label's field, as `read` takes it for `label`."""
        if self.label is None:
            return None
        (name,) = self.shown([self.label])
        return f"{name}:{self.label_period}" if self.label_period else name

    def split_period(self, wanted: Field) -> tuple[Field, str | None]:
        """`date:month` as `date` and `month`, unless a field has that very name."""
        name, _, period = str(wanted).rpartition(":")
        is_period = name and period in PERIODS and wanted not in self.names
        return (name, period) if is_period else (wanted, None)

    def shown(self, indexes: Iterable[int] | None = None) -> tuple[Field, ...]:
        """Each field's name, or its number if it has no name that tells it from the others."""
        names = [name.strip() for name in self.names]
        indexes, uses = range(len(names)) if indexes is None else indexes, Counter(names)
        return tuple(names[at] if names[at] and uses[names[at]] == 1 else at for at in indexes)


def matches(wanted: Field, names: Sequence[str]) -> list[int]:
    """The indexes of the names that come closest to `wanted`."""
    if isinstance(wanted, int):
        return [wanted] if wanted < len(names) else []
    plain = plain_name(wanted)
    return (
        [index for index, name in enumerate(names) if name.strip() == wanted]
        or [index for index, name in enumerate(names) if plain_name(name) == plain]
        or [index for index, name in enumerate(names) if name.endswith(f"/{wanted}")]
        or [index for index, name in enumerate(names) if _shortened(name.strip()) == wanted]
    )


def _shortened(name: Field) -> Field:
    """As an error lists it. A user may pass that back."""
    return name if len(str(name)) <= 40 else f"{name!s:.40}..."


def listing(names: Sequence[Field]) -> str:
    shown = [repr(_shortened(name)) for name in names]
    more = f" and {len(shown) - _NAMES_SHOWN} more" if len(shown) > _NAMES_SHOWN else ""
    return ", ".join(shown[:_NAMES_SHOWN]) + more if shown else "none"


def describe(wanted: Field) -> str:
    return f"column {wanted}" if isinstance(wanted, int) else repr(wanted)


def absent(wanted: Field, names: Sequence[Field], option: str = "field") -> str:
    date, _, period = str(wanted).rpartition(":")
    if option != "text" and date and matches(date, list(map(str, names))):
        periods = [f"{date}:{each}" for each in PERIODS]
        return f"{period!r} is not a period of a date. Write one of {listing(periods)}."
    what = describe(wanted) if isinstance(wanted, int) else f"field {wanted!r}"
    return (
        f"no record has the {what}. The fields found are: {listing(names)}. "
        f"Pass one of them{_option_hint(option)}."
    )


def _option_hint(option: str) -> str:
    return f" as {option}= (--{option})" if option in ("text", "label") else ""
