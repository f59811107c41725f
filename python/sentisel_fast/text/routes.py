"""How much of a vectorizer's analysis the core can do exactly, and what Python does before it.

A call takes the first of these routes that suits its parameters and its documents:

1. The core tokenizes. Python at most decodes, or runs a user's ``preprocessor``.
2. Python tokenizes, and the core drops stop words and makes n-grams.
3. Python makes the terms, and the core counts them.

If none does, as for terms that are not strings, scikit-learn does the whole call.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

from .. import _core
from ..analyzer import Analyzer, core_steps
from ..counting.documents import Reading
from . import patterns
from .documents import Documents, reading_of

DEFAULT_PATTERN = r"(?u)\b\w\w+\b"


class Inexact(Exception):
    """The core would not give exactly scikit-learn's result."""


@dataclass(eq=False)
class Route:
    analyzer: _core.Analyzer
    ngram_range: tuple[int, int]
    convert: Callable[[Any], Any]
    """Python's share of the work on a document."""
    gives_tokens: bool = False
    """Whether ``convert`` gives tokens, and not a text."""
    takes_texts: bool = False
    """Whether ``convert`` would leave a str as it is."""
    is_strict: bool = True
    """False if a lone surrogate may become U+FFFD, since neither can be part of a token."""
    allows_controls: bool = False
    """Whether a token may hold a character that sorts before the space."""
    builder: Any = None
    """What makes the matrix, kept from one call to the next."""

    def open(self, documents: Documents) -> Reading:
        if self.takes_texts and (reading := documents.open_texts(self.is_strict)):
            return reading
        if documents.hold_iterators():
            raise Inexact
        check = self._checked_tokens if self.gives_tokens else self._checked_text
        return reading_of(map(check, map(self.convert, documents.items())), self.is_strict)

    def _checked_text(self, text: Any) -> Any:
        if not isinstance(text, str):
            raise Inexact
        return text

    def _checked_tokens(self, tokens: Any) -> list[str]:
        if isinstance(tokens, str) or not _core.are_tokens(
            listed := list(tokens), self.ngram_range[1] > 1
        ):
            raise Inexact
        return listed


def routes(vectorizer: Any, base: type) -> Iterator[Route]:
    """The routes for a vectorizer that extends scikit-learn's ``base``, best first."""
    # Raises and warns as scikit-learn would at this point.
    analyze = vectorizer.build_analyzer()
    if is_stock(vectorizer, base) and _is_plain(vectorizer):
        with suppress(Inexact):
            yield _core_route(vectorizer)
        if vectorizer.analyzer == "word":
            with suppress(Inexact):
                yield _tokenizer_route(vectorizer)
    yield Route(_compiled("sklearn"), (1, 1), analyze, gives_tokens=True)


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


def _is_plain(vectorizer: Any) -> bool:
    if callable(vectorizer.analyzer):
        return False
    low, high = vectorizer.ngram_range
    is_whole = all(hasattr(n, "__index__") for n in (low, high))
    stop_words = list(vectorizer.get_stop_words() or ()) if vectorizer.analyzer == "word" else []
    return is_whole and 1 <= low <= high < 2**31 and _core.are_texts(stop_words)


def _core_route(vectorizer: Any) -> Route:
    grammar, accents = vectorizer.analyzer, vectorizer.strip_accents or None
    lowercase, convert = bool(vectorizer.lowercase), vectorizer.decode
    preprocesses = vectorizer.preprocessor is not None or callable(accents)
    if preprocesses:
        lowercase, accents = False, None
        convert = _chained(convert, vectorizer.build_preprocessor())
    pattern, stop_words, is_default = None, None, False
    if grammar == "word":
        if vectorizer.tokenizer is not None or not isinstance(vectorizer.token_pattern, str):
            raise Inexact
        grammar, stop_words = "sklearn", vectorizer.get_stop_words()
        is_default = vectorizer.token_pattern == DEFAULT_PATTERN
        pattern = None if is_default and not accents else vectorizer.token_pattern
    return Route(
        _compiled(grammar, lowercase, stop_words, accents, pattern),
        tuple(vectorizer.ngram_range),
        convert,
        takes_texts=vectorizer.input == "content" and not preprocesses,
        is_strict=not is_default,
        allows_controls=pattern is not None
        and not set(range(32)) <= set(_translated(pattern).separators),
    )


def _tokenizer_route(vectorizer: Any) -> Route:
    steps = vectorizer.decode, vectorizer.build_preprocessor(), vectorizer.build_tokenizer()
    analyzer = _compiled("sklearn", stop_words=vectorizer.get_stop_words())
    return Route(analyzer, tuple(vectorizer.ngram_range), _chained(*steps), gives_tokens=True)


def _chained(*functions: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def chained(value: Any) -> Any:
        for function in functions:
            value = function(value)
        return value

    return chained


@lru_cache(maxsize=16)
def _translated(pattern: str) -> patterns.Pattern:
    if translated := patterns.translate(pattern):
        return translated
    raise Inexact


@lru_cache(maxsize=16)
def _compiled(
    grammar: str,
    lowercase: bool = False,
    stop_words: frozenset[str] | None = None,
    accents: str | None = None,
    pattern: str | None = None,
) -> _core.Analyzer:
    steps = core_steps(Analyzer(grammar, lowercase=lowercase, stop_words=stop_words))
    translated = None if pattern is None else _translated(pattern)
    try:
        return _core.Analyzer(grammar, steps, accents, translated)
    except ValueError:
        # Such as a pattern with counts in the millions, or a stop word with a lone surrogate.
        raise Inexact from None
