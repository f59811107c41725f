"""Rewrites a ``token_pattern`` for the core, where that can be done exactly.

The core matches not characters but one-byte symbols, each for all the characters that the pattern
cannot tell apart: see ``rust/analyze/grammar/pattern.rs``.
"""

import re
import sys
from bisect import bisect
from collections.abc import Iterator
from importlib import import_module
from typing import Any, NamedTuple

# The core's categories, in its order.
_CATEGORIES = _DIGIT, _LETTER, _SPACE, _OTHER = range(4)
_ESCAPES = {
    "CATEGORY_DIGIT": {_DIGIT},
    "CATEGORY_NOT_DIGIT": {_LETTER, _SPACE, _OTHER},
    "CATEGORY_WORD": {_DIGIT, _LETTER},
    "CATEGORY_NOT_WORD": {_SPACE, _OTHER},
    "CATEGORY_SPACE": {_SPACE},
    "CATEGORY_NOT_SPACE": {_DIGIT, _LETTER, _OTHER},
}
_BOUNDARIES = {"AT_BOUNDARY": r"\b", "AT_NON_BOUNDARY": r"\B"}
_WORD = _ESCAPES["CATEGORY_WORD"]


class Pattern(NamedTuple):
    regex: str
    symbols: list[tuple[int, list[int]]]
    """Ranges of code points: the first of each, and the symbol of each category within it."""
    separators: list[int]
    """The ASCII characters that no match holds or depends on."""


class _Unsupported(Exception):
    pass


class _CharSet(NamedTuple):
    ranges: list[range]
    categories: set[int]
    negated: bool

    def has(self, code: int, category: int) -> bool:
        listed = category in self.categories or any(code in codes for codes in self.ranges)
        return listed != self.negated


def translate(pattern: str) -> Pattern | None:
    """None for a pattern that can match a space or nothing, or has anchors, flags or look-arounds.

    >>> translate("[^ ]+").separators, translate("[^,]+")
    ([32], None)
    """
    try:
        # Only Python's own parser is sure to read a pattern as Python does.
        parsed = import_module("re._parser").parse(pattern)
        if parsed.state.flags & ~(re.UNICODE | re.VERBOSE) or parsed.getwidth()[0] == 0:
            return None
        return _with_symbols(list(_parts(parsed, is_outermost=True)))
    except (_Unsupported, ImportError):
        return None


def _parts(parsed: Any, is_outermost: bool = False) -> Iterator[str | _CharSet]:
    """The pattern as sets of characters, and Rust's syntax between them."""
    for operator, operand in parsed:
        match operator.name, operand:
            case (("LITERAL" | "NOT_LITERAL") as name, code):
                yield _CharSet([range(code, code + 1)], set(), name == "NOT_LITERAL")
            case "IN", items:
                yield _char_set(items)
            case "AT", place if place.name in _BOUNDARIES:
                yield _BOUNDARIES[place.name]
            case "BRANCH", (_, branches):
                for number, branch in enumerate(branches):
                    yield from ["|" if number else "(?:", *_parts(branch)]
                yield ")"
            # A group that may be skipped or empty would give empty tokens.
            case "SUBPATTERN", (group, 0, 0, body) if is_outermost and body.getwidth()[0]:
                yield from ["(" if group else "(?:", *_parts(body), ")"]
            # Engines differ on repeating what matches nothing.
            case (("MAX_REPEAT" | "MIN_REPEAT") as name, (least, most, body)) if body.getwidth()[0]:
                bound = "" if getattr(most, "name", None) == "MAXREPEAT" else most
                lazy = "?" if name == "MIN_REPEAT" else ""
                yield from ["(?:", *_parts(body), f"){{{least},{bound}}}{lazy}"]
            case _:
                raise _Unsupported


def _char_set(items: Any) -> _CharSet:
    ranges, categories, negated = [], set(), False
    for operator, operand in items:
        match operator.name:
            case "NEGATE":
                negated = True
            case "LITERAL":
                ranges.append(range(operand, operand + 1))
            case "RANGE":
                ranges.append(range(operand[0], operand[1] + 1))
            case "CATEGORY" if operand.name in _ESCAPES:
                categories |= _ESCAPES[operand.name]
            case _:
                raise _Unsupported
    return _CharSet(ranges, categories, negated)


def _with_symbols(parts: list[str | _CharSet]) -> Pattern:
    sets = [part for part in parts if isinstance(part, _CharSet)]
    edges = {edge for x in sets for codes in x.ranges for edge in (codes.start, codes.stop)}
    firsts = sorted((edges | {0}) - {sys.maxunicode + 1})
    ascii_categories = [_category(chr(code)) for code in range(128)]
    unused = {
        is_word: [code for code, x in enumerate(ascii_categories) if (x in _WORD) == is_word]
        for is_word in (True, False)
    }
    # From whether a character is a word character, and which sets hold it.
    symbols: dict[tuple[bool, tuple[bool, ...]], int] = {}

    def symbol(code: int, category: int) -> int:
        key = category in _WORD, tuple(x.has(code, category) for x in sets)
        if key not in symbols:
            if not unused[key[0]]:
                raise _Unsupported
            symbols[key] = unused[key[0]].pop()
        return symbols[key]

    table = [(first, [symbol(first, category) for category in _CATEGORIES]) for first in firsts]
    members = [
        "".join(f"\\x{code:02X}" for (_, held), code in symbols.items() if held[number])
        for number in range(len(sets))
    ]
    has_boundaries = any(part in _BOUNDARIES.values() for part in parts)
    needed = {x for (word, held), x in symbols.items() if any(held) or (word and has_boundaries)}
    separators = [
        code
        for code, category in enumerate(ascii_categories)
        if table[bisect(firsts, code) - 1][1][category] not in needed
    ]
    if ord(" ") not in separators or not all(members):
        raise _Unsupported
    classes = (f"[{codes}]" for codes in members)
    regex = "".join(part if isinstance(part, str) else next(classes) for part in parts)
    return Pattern(regex, table, separators)


def _category(char: str) -> int:
    if char.isalnum() or char == "_":
        return _DIGIT if char.isdecimal() else _LETTER
    return _SPACE if char.isspace() else _OTHER
