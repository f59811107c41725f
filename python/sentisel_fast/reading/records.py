"""The layout of the formats whose records name their fields: JSON, SNAP, Blitzer and fastText."""

import re
from contextlib import suppress

from . import classes, fields
from .fields import Choice, FieldError
from .files import File
from .options import Options
from .streams import Head
from .syntax import Record, Syntax

_FIRST_SAMPLE = 100
_WHOLE_SEARCH = 20_000
_NESTED = re.compile(rb'\s*\{\s*"[^"]*"\s*:\s*[\[{]')


def settle(
    format: str, file: File, head: Head, options: Options, *, labelled: bool
) -> tuple[Syntax, Choice, list[str]]:
    """How to parse the file, what to take from it, and the field names seen."""
    syntax = Syntax(_json_parser(head) if format in ("json", "jsonl") else format)
    by_name = format == "blitzer" and options.label is None
    named_class = classes.class_word(file.path) if by_name else None

    def choose(names: list[str]) -> Choice:
        choice = fields.choose(names, options, labelled=labelled and not named_class)
        label = None if choice.label is None else names[int(choice.label)]
        return Choice(tuple(names[int(index)] for index in choice.text), label, named_class)

    records = head.sample(syntax, _FIRST_SAMPLE, layouts=True)
    _refuse_nested(records, head)
    names = _names(records)
    with suppress(FieldError):
        return syntax, choose(names), names

    while head.search_on():
        pass
    while not (records := head.sample(syntax, _WHOLE_SEARCH)) and head.grow():
        pass
    _refuse_nested(records, head)
    names = _names(records)
    given = [field for field in (*(options.text or ()), options.label) if isinstance(field, str)]
    if not any(record.fault is None for record in records):
        # Reading will report the first fault, or find that there are no records.
        given += ["text"] * (not options.text) + ["label"] * (options.label is None)
    elif head.is_whole and len(records) < _WHOLE_SEARCH:
        given = []
    # A field that the user named may still come, further on.
    return (
        syntax,
        choose(names + [name for name in given if not fields.matches(name, names)]),
        names,
    )


def _refuse_nested(records: list[Record], head: Head) -> None:
    """One object that holds only lists and objects is a whole table, as in pandas's default."""
    if len(records) == 1 and not any(records[0].values) and _NESTED.match(head.data):
        raise ValueError(
            f"all the rows are inside one object, under {fields.listing(records[0].names)}. Save "
            'an object for each row, as pandas does with to_json(orient="records").'
        )


def _names(records: list[Record]) -> list[str]:
    """In order of appearance. Spellings that no record has both of are one field."""
    names: dict[str, None] = {}
    seen: set[str] = set()
    for spellings in dict.fromkeys(tuple(record.names) for record in records):
        names.update(dict.fromkeys(s for s in spellings if s.strip().lower() not in seen))
        seen.update(spelling.strip().lower() for spelling in spellings)
    return list(names)


def _json_parser(head: Head) -> str:
    if re.match(rb"\s*\[", head.data):
        return "json array"
    spans_lines = re.match(rb'\s*\{([^\n]*[,{\[])?(?<!\},)[ \t\r]*\n\s*"', head.data)
    return "json" if spans_lines else "jsonl"
