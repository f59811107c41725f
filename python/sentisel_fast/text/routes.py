"""How much of a vectorizer's analysis the core can do exactly, and what Python does before it.

A call takes the first of these routes that suits its parameters and its documents:

1. The core tokenizes. Python at most decodes, or runs a user's ``preprocessor``.
2. Python tokenizes, and the core drops stop words and makes n-grams.
3. Python makes the terms, and the core counts them.

If none does, as for terms that are not strings, scikit-learn does the whole call.

UTF-8 cannot hold a lone surrogate, so on meeting one a route starts again, and *escapes* each as
one of the last private-use characters. No rule but a user's pattern tells the two kinds apart.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache, partial
from typing import Any

from .. import _core
from ..analyzer import Analyzer, core_steps
from ..counting.documents import Documents, Reading, reading_of
from . import patterns

DEFAULT_PATTERN = r"(?u)\b\w\w+\b"
_SURROGATE, _STAND_IN = "[\ud800-\udfff]", "[\U0010f800-\U0010ffff]"
_TO_STAND_IN = 0x10F800 - 0xD800
# scikit-learn's private steps, which the core's counting would bypass.
_COUNTING_METHODS = "_count_vocab", "_limit_features", "_sort_features", "_get_hasher"


class Inexact(Exception):
    """The core would not give exactly scikit-learn's result. The message is the cause."""


@dataclass(eq=False)
class Route:
    description: str
    cause: str
    """Why the parameters allow no faster route."""
    analyzer: _core.Analyzer
    ngram_range: tuple[int, int]
    converter: Callable[[], Callable[[Any], Any]]
    """Makes the function that does Python's share of the work on a document."""
    gives_tokens: bool = False
    """Whether that function gives tokens, and not a text."""
    takes_texts: bool = False
    """Whether that function would leave a str as it is."""
    is_strict: bool = True
    """False if a lone surrogate may become U+FFFD, since neither can be part of a token."""
    allows_controls: bool = False
    """Whether a token may hold a character that sorts before the space."""
    has_pattern: bool = False
    escapes: bool = False
    builder: Any = None
    """What makes the matrix, kept from one call to the next."""

    @cached_property
    def escaping(self) -> "Route | None":
        """This route for documents with lone surrogates, if it has such a form."""
        if self.escapes or self.has_pattern:
            return None
        return replace(self, escapes=True, takes_texts=False, builder=None)

    def open(self, documents: Documents) -> Reading:
        if self.takes_texts and (reading := documents.open_texts(self.is_strict)):
            return reading
        if documents.hold_iterators():
            raise Inexact("a document can be read only once")
        check = self._checked_tokens if self.gives_tokens else self._checked_text
        return reading_of(map(check, map(self.converter(), documents.items())), self.is_strict)

    def _checked_text(self, text: Any) -> Any:
        if not isinstance(text, str):
            raise Inexact("a document is not a string")
        return escaped(text) if self.escapes else text

    def _checked_tokens(self, tokens: Any) -> list[str]:
        listed = tokens if type(tokens) is list else list(tokens)
        try:
            joined = "".join(listed)
        except TypeError:
            raise Inexact("a term is not a string") from None
        if self.ngram_range[1] > 1 and " " in joined:
            # Then different tokens could make the same n-gram.
            raise Inexact("a token holds a space")
        return list(map(escaped, listed)) if self.escapes and escaped(joined) != joined else listed


def escaped(text: str) -> str:
    """``text`` with a stand-in for each lone surrogate."""
    if text.isascii():
        return text
    if has_stand_ins([text]):
        raise Inexact("a text holds a stand-in for a lone surrogate")
    return re.sub(_SURROGATE, lambda match: chr(ord(match[0]) + _TO_STAND_IN), text)


def unescaped(text: str) -> str:
    if text.isascii():
        return text
    return re.sub(_STAND_IN, lambda match: chr(ord(match[0]) - _TO_STAND_IN), text)


def has_stand_ins(texts: Iterable[str]) -> bool:
    return re.search(_STAND_IN, "".join(texts)) is not None


def routes(vectorizer: Any, base: type) -> Iterator[Route]:
    """The routes for a vectorizer that extends scikit-learn's ``base``, best first."""
    kind = type(vectorizer)
    if any(getattr(kind, x, None) is not getattr(base, x, None) for x in _COUNTING_METHODS):
        return
    if not is_stock(vectorizer, base):
        cause = "a method of the analysis was replaced"
    elif not (cause := _unusual_parameter(vectorizer)):
        for make in [_core_route] + [_tokenizer_route] * (vectorizer.analyzer == "word"):
            try:
                yield make(vectorizer, cause)
            except Inexact as error:
                cause = str(error)
    description = "Python makes the terms, and the core counts them"
    # A subclass's analyzer may depend on anything, so each call builds it anew.
    analyzer, converter = _compiled("sklearn"), vectorizer.build_analyzer
    yield Route(description, cause, analyzer, (1, 1), converter, gives_tokens=True)


def is_stock(vectorizer: Any, base: type) -> bool:
    """Whether no method that might take part in the analysis has been replaced."""
    kind: type = type(vectorizer)
    return all(
        name not in vars(vectorizer) and getattr(kind, name) is getattr(base, name)
        for name in _analysis_names(base)
    )


@cache
def _analysis_names(base: type) -> list[str]:
    """Everything in the class that gives ``base`` its ``build_analyzer``."""
    mixin = next(kind for kind in base.__mro__ if "build_analyzer" in vars(kind))
    return [name for name in vars(mixin) if not name.startswith("__")]


def _unusual_parameter(vectorizer: Any) -> str:
    """Why only Python can make the terms, if that is so."""
    # Raises and warns as scikit-learn would at this point.
    vectorizer.build_analyzer()
    if callable(vectorizer.analyzer):
        return "analyzer is a function"
    low, high = vectorizer.ngram_range
    if not (all(hasattr(n, "__index__") for n in (low, high)) and 1 <= low <= high < 2**31):
        return f"ngram_range is {vectorizer.ngram_range}"
    stop_words = list(vectorizer.get_stop_words() or ()) if vectorizer.analyzer == "word" else []
    is_text = _core.are_texts(stop_words) and not has_stand_ins(stop_words)
    return "" if is_text else "a stop word is not ordinary text"


def _core_route(vectorizer: Any, cause: str) -> Route:
    grammar, accents = vectorizer.analyzer, vectorizer.strip_accents or None
    lowercase, steps = bool(vectorizer.lowercase), [vectorizer.decode]
    description = "the core tokenizes and counts"
    if vectorizer.preprocessor is not None or callable(accents):
        lowercase, accents = False, None
        steps.append(vectorizer.build_preprocessor())
        description = f"Python preprocesses, and {description}"
        cause = "preprocessor or strip_accents is a function"
    pattern, stop_words, is_default = None, None, False
    if grammar == "word":
        if vectorizer.tokenizer is not None or not isinstance(vectorizer.token_pattern, str):
            raise Inexact("tokenizer is a function")
        grammar, stop_words = "sklearn", vectorizer.get_stop_words()
        is_default = vectorizer.token_pattern == DEFAULT_PATTERN
        pattern = None if is_default and not accents else vectorizer.token_pattern
    return Route(
        description,
        cause,
        _compiled(grammar, lowercase, stop_words, accents, pattern),
        tuple(vectorizer.ngram_range),
        lambda: partial(_apply_all, steps),
        takes_texts=vectorizer.input == "content" and len(steps) == 1,
        is_strict=not is_default,
        allows_controls=pattern is not None
        and not set(range(32)) <= set(_translated(pattern).separators),
        has_pattern=pattern is not None,
    )


def _tokenizer_route(vectorizer: Any, cause: str) -> Route:
    steps = [vectorizer.decode, vectorizer.build_preprocessor(), vectorizer.build_tokenizer()]
    return Route(
        "Python tokenizes, and the core makes n-grams and counts",
        cause,
        _compiled("sklearn", stop_words=vectorizer.get_stop_words()),
        tuple(vectorizer.ngram_range),
        lambda: partial(_apply_all, steps),
        gives_tokens=True,
        allows_controls=True,
    )


def _apply_all(functions: list[Callable[[Any], Any]], value: Any) -> Any:
    for function in functions:
        value = function(value)
    return value


@lru_cache(maxsize=16)
def _translated(pattern: str) -> patterns.Pattern:
    if translated := patterns.translate(pattern):
        return translated
    raise Inexact("the core cannot match token_pattern exactly")


@lru_cache(maxsize=16)
def _compiled(
    grammar: str,
    lowercase: bool = False,
    stop_words: frozenset[str] | None = None,
    accents: str | None = None,
    pattern: str | None = None,
) -> _core.Analyzer:
    steps = core_steps(Analyzer(grammar, lowercase=lowercase, stop_words=stop_words))
    steps["verbatim"] = True
    translated = None if pattern is None else _translated(pattern)
    try:
        return _core.Analyzer(grammar, steps, accents, translated)
    except ValueError:
        # Such as a pattern with counts in the millions, or a stop word with a lone surrogate.
        raise Inexact("the core cannot take token_pattern or stop_words") from None
