"""What the three vectorizers share."""

import logging
from collections.abc import Callable, Iterator
from contextlib import suppress
from operator import attrgetter
from typing import Any, ClassVar, TypeVar

from .. import _core
from ..common import resources
from ..counting.documents import Documents
from .routes import Inexact, Route, is_stock, routes

T = TypeVar("T")
_log = logging.getLogger("sentisel_fast.text")

_ANALYSIS = attrgetter(
    "input",
    "strip_accents",
    "lowercase",
    "preprocessor",
    "tokenizer",
    "token_pattern",
    "analyzer",
)
# A user may replace any of these on one object.
_METHODS = "build_analyzer", "build_preprocessor", "build_tokenizer", "decode", "get_stop_words"


class _Reached(Exception):
    pass


class _Tripwire:
    """Documents that raise ``_Reached`` when they are first read."""

    def __iter__(self) -> Iterator[Any]:
        raise _Reached


class DropIn:
    """Comes before a vectorizer of scikit-learn's among a class's bases."""

    _plain_class: ClassVar[type]
    input: str
    stop_words: Any
    ngram_range: Any
    n_jobs: int | None
    _routes: tuple[object, list[Route]] = (None, [])

    def _run_sklearn_checks(self, method: Callable[[Any, Any], Any], X: Any) -> None:
        """Runs scikit-learn's ``method`` until it would read a document.

        That gives all its checks, errors and warnings, in whichever version is installed.
        """
        with suppress(_Reached):
            method(self, X if isinstance(X, str) else _Tripwire())

    def _on_core(
        self,
        documents: Documents,
        work: Callable[[Route, Documents, _core.Limits], T],
        escapes: bool = False,
    ) -> T | None:
        """The result of ``work`` on the first route that is exact, or None if none is.

        With ``escapes``, it tries only the routes that put stand-ins for lone surrogates.
        """
        if not documents.is_repeatable:
            self._log_fallback("a generator's documents are not strings or paths")
            return None
        limits, cause = resources.default_limits(None, self.n_jobs), None
        for plain in self._current_routes():
            route = plain.escaping if escapes else plain
            while route:
                self._log_route(route.description, cause or route.cause)
                try:
                    return work(route, documents, limits)
                except Inexact as error:
                    route, cause = None, str(error)
                except UnicodeEncodeError:
                    route, cause = route.escaping, "a document holds a lone surrogate"
        self._log_fallback(cause or "a subclass replaces how terms are counted")
        return None

    def _log_route(self, description: str, cause: str) -> None:
        if _log.isEnabledFor(logging.INFO):
            _log.info("%s: %s%s.", type(self).__name__, description, cause and f", because {cause}")

    def _log_fallback(self, cause: str) -> None:
        self._log_route("scikit-learn's own code does the whole call", cause)

    def _current_routes(self) -> list[Route]:
        """As in scikit-learn, parameters that change after fitting take effect at once."""
        # Either may be a list that was edited in place.
        stop_words, lengths = self.stop_words, self.ngram_range
        lists = (
            stop_words if stop_words is None or isinstance(stop_words, str) else tuple(stop_words),
            tuple(lengths) if isinstance(lengths, list) else lengths,
        )
        replaced = list(map(vars(self).get, _METHODS))
        settings = _ANALYSIS(self), lists, replaced, self._matrix_settings()
        if self._routes[0] != settings:
            self._routes = settings, list(routes(self, self._plain_class))
        return self._routes[1]

    def _matrix_settings(self) -> object:
        """Whatever else a route's builder is made from."""
        return None

    def _plain_params(self) -> dict[str, Any]:
        if not is_stock(self, self._plain_class):
            raise TypeError(
                f"{type(self).__name__} replaces part of the analysis, which a plain "
                f"{self._plain_class.__name__} would lack. Pass that part as a parameter instead."
            )
        return {name: getattr(self, name) for name in self._plain_class().get_params()}

    def __getstate__(self) -> dict[str, Any]:
        state: Any = super().__getstate__()
        return {name: value for name, value in state.items() if name != "_routes"}
