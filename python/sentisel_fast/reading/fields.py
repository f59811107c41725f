"""Which fields hold the text and the label."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from .options import Field, Options

# A name of the second rank counts only where there is none of the first. Titles are never the
# default: "Five Stars" gives the label away.
_TEXT_NAMES = (
    {"text", "reviewtext", "reviewbody", "review", "sentence", "reviewcontent", "texts",
     "fulltext"},
    {"body", "content", "comment", "comments", "reviews", "tweet", "tweettext", "message",
     "phrase", "document", "feedback"},
)  # fmt: skip
_LABEL_NAMES = (
    {"label", "labels", "sentiment", "polarity", "overall", "rating", "ratings", "stars",
     "starrating", "reviewscore", "reviewrating", "reviewoverall", "overallrating"},
    {"score", "star", "class", "target", "reviewpoints", "liked"},
)  # fmt: skip
USUAL_NAMES = frozenset[str]().union(*_TEXT_NAMES, *_LABEL_NAMES)
_NAMES_SHOWN = 30
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")


@dataclass(frozen=True)
class Choice:
    """What the Rust reader takes from each record."""

    text: tuple[Field, ...]
    label: Field | None = None
    named_class: str | None = None

    @property
    def fields(self) -> tuple[Field, ...]:
        return self.text if self.label is None else (*self.text, self.label)


class FieldError(ValueError):
    """The fields do not settle where the text or the label is."""


def plain(name: str) -> str:
    """The form in which `reviewText`, `Review Text` and `review/text` are one name."""
    return _NOT_ALPHANUMERIC.sub("", name.lower()) or name.strip()


def listing(names: Sequence[Field]) -> str:
    shown = [repr(name if len(str(name)) <= 40 else f"{name!s:.40}...") for name in names]
    more = f" and {len(shown) - _NAMES_SHOWN} more" if len(shown) > _NAMES_SHOWN else ""
    return ", ".join(shown[:_NAMES_SHOWN]) + more if shown else "none"


def absent(field: Field, option: str, names: Sequence[Field]) -> str:
    what = f"column {field}" if isinstance(field, int) else f"field {field!r}"
    return (
        f"no record has the {what}. The fields found are: {listing(names)}. "
        f"Pass one of them as {option}= (--{option})."
    )


def choose(names: Sequence[str], options: Options, *, labelled: bool) -> Choice:
    """The text and the label among `names`, as indexes."""
    has_preferred = all(isinstance(f, str) and matches(f, names) for f in options.preferred_text)
    wanted = options.text or (options.preferred_text if has_preferred else ())
    text = (
        [_given(field, names, "text") for field in wanted]
        if wanted
        else [_usual(_TEXT_NAMES, names, "text", taken=_given_label(names, options))]
    )
    if not labelled:
        label = None
    elif options.label is not None:
        label = _given(options.label, names, "label")
    else:
        label = _usual(_LABEL_NAMES, names, "label", taken=text)
    choice = Choice(tuple(text), label)
    if len(set(choice.fields)) < len(choice.fields):
        raise FieldError("text= and label= name the same field twice.")
    return choice


def matches(field: Field, names: Sequence[str]) -> list[int]:
    """The indexes of the names that come closest to `field`."""
    if isinstance(field, int):
        return [field] if field < len(names) else []
    exact = [index for index, name in enumerate(names) if name.strip() == field]
    alike = [index for index, name in enumerate(names) if plain(name) == plain(field)]
    return exact or alike or [i for i, name in enumerate(names) if name.endswith(f"/{field}")]


def named(columns: Sequence[Field], names: Sequence[str]) -> tuple[Field, ...]:
    """Each column's name, or its number if it has no name that tells it from the others."""
    own = {at: name.strip() for at, name in enumerate(names) if name.strip()}
    return tuple(
        own[at] if at in own and matches(own[at], names) == [at] else at for at in map(int, columns)
    )


def _given_label(names: Sequence[str], options: Options) -> list[int]:
    return [] if options.label is None else matches(options.label, names)


def _given(field: Field, names: Sequence[str], option: str) -> int:
    found = matches(field, names)
    # The command line cannot tell a column's number from a name.
    if not found and isinstance(field, str) and field.isdecimal():
        found = matches(int(field), names)
    if not found:
        raise FieldError(absent(field, option, names))
    return _only(found, names, option)


def _usual(ranks: Sequence[set[str]], names: Sequence[str], option: str, taken: list[int]) -> int:
    for usual in ranks:
        found = [i for i, name in enumerate(names) if plain(name) in usual and i not in taken]
        if found:
            return _only(found, names, option)
    raise FieldError(
        f"no field has a usual name for the {option}. The fields found are: {listing(names)}. "
        f"Pass one of them as {option}= (--{option})."
    )


def _only(found: list[int], names: Sequence[str], option: str) -> int:
    if len(found) > 1:
        rivals = " or ".join(repr(names[index]) for index in found)
        how = "its column number from 0" if len({names[i] for i in found}) == 1 else "one of them"
        raise FieldError(f"the {option} could be {rivals}. Pass {how} as {option}= (--{option}).")
    return found[0]
