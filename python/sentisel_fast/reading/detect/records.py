"""The layout of the formats whose records name their fields: JSON, SNAP, Blitzer and fastText."""

import re
from collections import defaultdict
from contextlib import suppress

from ..._core import plain_name
from .. import fields
from ..fields import FieldError, Layout
from ..options import Options
from ..projection import Request
from ..streams import Head, Record, Syntax
from . import roles

_FIRST_SAMPLE = 100
_WHOLE_SEARCH = 20_000
_SPANS_LINES = re.compile(rb'\s*\{(([^\n]*[,{\[])?(?<!\},)[ \t\r]*\n\s*"|[^\n]*:\s*\[[ \t\r]*\n)')
_NESTED = re.compile(rb'\s*\{\s*"[^"]*"\s*:\s*[\[{]')
_LIST_OF_RECORDS = re.compile(r"\[\s*\{")


def syntax(format: str, head: Head, options: Options) -> Syntax:
    if format not in ("json", "jsonl"):
        return Syntax(format)
    if re.match(rb"\s*\[", head.data):
        return Syntax("json array")
    is_closed = head.data.partition(b"\n")[0].rstrip().endswith(b"}")
    spans_lines = not is_closed and _SPANS_LINES.match(head.data)
    plain = Syntax("json" if spans_lines else "jsonl")
    if not spans_lines and b"\n{" in head.data:
        return plain
    while len(records := head.sample(plain, 2)) < (1 if head.is_paused else 2) and head.grow():
        pass
    if len(records) != 1 or records[0].fault:
        return plain
    # The whole file is one object, which may be a review or may hold them all.
    outer = dict(zip(records[0].names, records[0].values, strict=True))
    lists = [name for name, value in outer.items() if _LIST_OF_RECORDS.match(value)]
    texts = {plain_name(str(name)) for name in options.text or set[str]().union(*roles.TEXT_NAMES)}
    is_wrapper = lists and texts.isdisjoint(map(plain_name, outer.keys() - lists))
    if is_wrapper and len(lists) == 1:
        return Syntax("wrapped json", wrapper=lists[0])
    is_column = (outer[name].startswith("[") or re.search(r"\.\d+$", name) for name in outer)
    if is_wrapper or (outer and _NESTED.match(head.data) and all(is_column)):
        names = list(dict.fromkeys(name.partition(".")[0] for name in outer))
        raise ValueError(
            f"all the rows are inside one object, under {fields.listing(names)}. Save an object "
            'for each row, as pandas does with to_json(orient="records").'
        )
    return plain


def whole_layout(head: Head, syntax: Syntax) -> Layout:
    """From as many records as are cheap to look at."""
    while head.search_on():
        pass
    while not (records := head.sample(syntax, _WHOLE_SEARCH)) and head.grow():
        pass
    is_sound = any(record.fault is None for record in records)
    return _layout(records, is_sound and head.is_whole and len(records) < _WHOLE_SEARCH)


def settle(
    head: Head, syntax: Syntax, options: Options, request: Request, constants: dict[str, str]
) -> Layout:
    """The first records will do if they name the text, the label and the other fields in use."""
    wanted = request.fields
    # Values take time, and are needed only for fields that may be dates.
    alike = _FIRST_SAMPLE if wanted or options.label is not None else 2
    layout = _layout(head.sample(syntax, _FIRST_SAMPLE, alike), False).with_constants(constants)
    if all(fields.matches(layout.split_period(name)[0], layout.names) for name in wanted):
        with suppress(FieldError):
            chosen = roles.choose(layout.without_values(), options, request)
            if options.text or not roles.holds_numbers(layout, chosen.text[0]):
                return chosen._replace(values=layout.values)
    layout = whole_layout(head, syntax)
    given = [layout.split_period(name)[0] for name in (*(options.text or ()), options.label or 0)]
    if not layout.names:
        # Reading will report the first fault, or find that there are no records.
        given += ["text"] * (not options.text) + ["label"] * (options.label is None)
    layout = layout.with_constants(constants)
    # A field that the user named may still come, further on.
    late = [x for x in given if isinstance(x, str) and layout.find(x, "field") is None]
    names = [*layout.names, *([] if layout.is_complete else late)]
    return roles.choose(layout._replace(names=names), options, request)


def _layout(records: list[Record], is_complete: bool) -> Layout:
    """Fields are in order of appearance. Spellings that no record has both of are one field."""
    values: dict[str, list[str]] = {}
    seen: set[str] = set()
    for spellings in dict.fromkeys(tuple(record.names) for record in records):
        values.update({name: [] for name in spellings if plain_name(name) not in seen})
        seen.update(map(plain_name, spellings))
    for record in records[:_FIRST_SAMPLE]:
        for name, value in zip(record.names, record.values, strict=True):
            values.get(name, []).append(value)
    columns = defaultdict(list, enumerate(values.values()))
    return Layout(list(values), columns.__getitem__, by_name=True, is_complete=is_complete)
