"""Which fields hold the text and the label, where the user has not said."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence, Set

from ... import _core
from ...common.labels import look_like_ids
from .. import fields
from ..fields import FieldError, Layout, NoLabelError
from ..options import Options
from ..projection import Request
from .classes import CLASS_WORDS, is_class, is_number

# A name of the second rank counts only where there is none of the first.
TEXT_NAMES = (
    set("text texts review reviewtext reviewbody reviewcontent fulltext sentence".split())
    | {"reviewdescription"},
    set("body content comment comments reviews tweet tweettext message phrase document".split())
    | {"feedback", "reviewcomment"},
)
LABEL_NAMES = (
    set("label labels sentiment polarity overall rating ratings stars starrating".split())
    | set("reviewscore reviewrating reviewoverall overallrating".split()),
    set("score star class target reviewpoints liked".split()),
)
USUAL_NAMES = frozenset[str]().union(*TEXT_NAMES, *LABEL_NAMES)
# "Five Stars" gives the label away, so a title is never the default.
_NOT_TEXT = re.compile(r"title|summary|headline|subject|name|address")
_SURVEY_SCORE = (
    r"(?i)(?<![a-z])(nps|csat|how (likely|satisfied)|(would|do) you rate|on a scale)(?![a-z])"
)
_FILE_NAME = "file name"
_LIKELY_SHOWN = 5
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_RATING_WORDS = frozenset("rating ratings star stars score overall points nps csat".split())
_LAST_WORD = re.compile(r"[A-Z]?[a-z]+$|[A-Z]+$")


def choose(layout: Layout, options: Options, request: Request) -> Layout:
    """`layout` with its text, and its label if that is wanted.

    Files with the same field names reuse the first file's guess. Otherwise each could pick a
    different field, and a short file might have too few rows to pick any.
    """
    if request.named_class in CLASS_WORDS and any(layout.names):
        layout = layout.with_constants({_FILE_NAME: request.named_class})
    labelled, sibling = request.labelled, request.settled.get(tuple(layout.names))
    label = period = None
    if options.label is not None:
        name, period = layout.split_period(options.label)
        # A file to predict need not have the label's field.
        label = (layout.require if labelled else layout.find)(name, "label")
    has_preferred = all(layout.find(name, "text") is not None for name in options.preferred_text)
    wanted = options.text or (options.preferred_text if has_preferred else ())
    text = tuple(layout.require(name, "text") for name in wanted)
    text = text or (sibling.text if sibling else (_text(layout, label),))
    if labelled and label is None:
        label = sibling.label if sibling and sibling.label is not None else _label(layout, text)
    if len({*text, label}) <= len(text):
        raise FieldError("text= and label= name the same field twice.")
    return layout._replace(text=text, label=label if labelled else None, label_period=period)


def _text(layout: Layout, label: int | None) -> int:
    free = [at for at in _filled(layout, [label]) if at not in layout.constants]

    def candidates() -> Iterator[list[int]]:
        for rank in TEXT_NAMES:
            yield [at for at in _named(layout, rank, free) if not holds_numbers(layout, at)]
        untitled = [at for at in free if not _NOT_TEXT.search(layout.names[at].lower())]
        if len(free) <= 2 and not _named(layout, USUAL_NAMES, free):
            worded = [at for at in untitled if not mostly(layout.sample(at), is_class)]
            yield _if_unique(worded) or _if_unique([at for at in free if not any(layout.names)])
            yield _if_unique([at for at in worded if not holds_classes(layout.sample(at))])
        yield _if_unique([at for at in untitled if _is_prose(layout.sample(at))])
        ending = _named(layout, TEXT_NAMES[0] | TEXT_NAMES[1], untitled, _last_word)
        yield _if_unique([at for at in ending if any(" " in x for x in layout.sample(at))])

    return _first_match(layout, "text", candidates())


def _label(layout: Layout, text: Sequence[int]) -> int:
    of_file = [at for at in layout.constants if layout.names[at] == _FILE_NAME]
    free = _filled(layout, [*text, *of_file])

    def candidates() -> Iterator[list[int]]:
        yield from (_named(layout, rank, free) for rank in LABEL_NAMES)
        yield _if_unique(_named(layout, LABEL_NAMES[0], free, _last_word))
        if len(free) == 1 and not _named(layout, USUAL_NAMES, text):
            yield [] if look_like_ids(list(Counter(layout.sample(free[0])).values())) else free
        yield of_file
        yield _if_unique([at for at in free if holds_classes(layout.sample(at))])
        scores = [at for at in free if _names_a_survey_score(layout, at)]
        yield _if_unique([at for at in scores if holds_numbers(layout, at)])

    return _first_match(layout, "label", candidates())


def _names_a_survey_score(layout: Layout, index: int) -> bool:
    """A form names a column by its question. Qualtrics numbers it, and adds its NPS group."""
    name = layout.names[index]
    return bool(re.search(_SURVEY_SCORE, name)) or f"{name}_NPS_GROUP" in layout.names


def names_a_rating(layout: Layout) -> bool:
    """Of the label's field. A period of a date, as in `rating_date:year`, is not a rating."""
    if layout.label is None or layout.label_period:
        return False
    words = {word.lower() for word in _WORD.findall(layout.names[layout.label])}
    return bool(words & _RATING_WORDS) or _names_a_survey_score(layout, layout.label)


def may_have_label(layout: Layout) -> bool:
    """Whether any field beside the text has the name or the values of a label."""
    free = _filled(layout, layout.text)
    named = _named(layout, LABEL_NAMES[0] | LABEL_NAMES[1], free)
    named += _named(layout, LABEL_NAMES[0], free, _last_word)
    return bool(named) or any(holds_classes(layout.sample(at)) for at in free)


def _if_unique(found: list[int]) -> list[int]:
    """`found` if it is one field. A weak clue that fits several is ignored, and is no error."""
    return found if len(found) == 1 else []


def _first_match(layout: Layout, option: str, candidates: Iterator[list[int]]) -> int:
    if found := next(filter(None, candidates), None):
        return layout.only(found, option)
    if any(layout.names):
        raise (NoLabelError if option == "label" else FieldError)(
            f"no field has a usual name for the {option}. The fields found are: "
            f"{fields.listing(layout.shown())}. Pass one of them as {option}= (--{option})."
            + _likely_fields(layout, option)
        )
    first_row = [value for at in range(len(layout.names)) for value in layout.sample(at)[:1]]
    raise FieldError(
        "cannot tell which columns hold the text and the label. The first row is: "
        f"{fields.listing(first_row)}. Pass text= and label= (--text, --label) as names from the "
        "header, or as column numbers from 0."
    )


def _likely_fields(layout: Layout, option: str) -> str:
    """Names such as Q1 say nothing, so this shows what the likely fields hold."""
    fits, n_values = (holds_classes, 3) if option == "label" else (_is_prose, 1)
    samples = zip(layout.shown(), map(layout.sample, range(len(layout.names))), strict=True)
    held = [
        f"{fields.listing([name])} has {fields.listing([*dict.fromkeys(values)][:n_values])}"
        for name, values in samples
        if fits(values) and len(set(values)) > 1
    ]
    return f" {'; '.join(held[:_LIKELY_SHOWN])}." if held else ""


def _named(
    layout: Layout,
    names: Set[str],
    among: Sequence[int],
    form: Callable[[str], str] = _core.plain_name,
) -> list[int]:
    return [at for at in among if form(layout.names[at]) in names]


def _last_word(name: str) -> str:
    return "".join(_LAST_WORD.findall(name.strip())).lower()


def _filled(layout: Layout, taken: Sequence[int | None]) -> list[int]:
    """The columns with a name or a value, except `taken`. A table of two may have an empty one."""
    filled = [at for at, name in enumerate(layout.names) if name.strip() or layout.sample(at)]
    return [at for at in (range(2) if filled == [1] else filled) if at not in taken]


def mostly(values: Sequence[str], test: Callable[[str], object]) -> bool:
    """Whether nearly all of `values` pass `test`."""
    return bool(values) and sum(map(bool, map(test, values))) >= 0.8 * len(values)


def holds_numbers(layout: Layout, index: int) -> bool:
    """False for a single value, since one review may well be "10"."""
    values = [] if index in layout.strings else layout.sample(index)[:10]
    return len(values) > 1 and mostly(values, is_number)


def _is_prose(values: Sequence[str]) -> bool:
    """Sentences, and not the same few again and again, as a product's name would be."""
    is_worded = mostly(values, lambda value: " " in value and value[0] not in "[{")
    is_varied = 2 * len(set(values)) >= len(values) and any(x.count(" ") > 2 for x in values)
    return is_worded and is_varied and not mostly(values, _core.is_date)


def holds_classes(values: Sequence[str]) -> bool:
    """Whether these are a few short values, each many times."""
    is_short = bool(values) and max(map(len, values)) <= 30
    return is_short and len(set(values)) <= 0.7 * len(values) and not mostly(values, _core.is_date)
