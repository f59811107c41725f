"""What users pass as ``X``, ``y`` and ``test``, to named datasets that are not yet read."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ..analyzer import Analyzer, as_analyzer
from ..counting.documents import is_corpus

Labelled = tuple[Any, Any]


class Source(NamedTuple):
    documents: Labelled
    test: Labelled | None
    analyzer: Analyzer


def sources(X: Any, y: Any, test: Any, analyzer: Any) -> dict[Any, Source]:
    if not isinstance(X, Mapping):
        if y is None and not is_corpus(X):
            raise TypeError("evaluate needs labels. Pass y, or a Corpus from read(path).")
        held_out = None if test is None else _labelled("test", test)
        return {"data": Source((X, y), held_out, as_analyzer(analyzer))}
    if not X:
        raise ValueError("X is an empty mapping. Give it at least one dataset.")
    if y is not None:
        raise TypeError("With a mapping as X, pass no y: map each name to (texts, labels).")
    if test is not None:
        _check_names("test", test, X)
    if isinstance(analyzer, Mapping):
        _check_names("analyzer", analyzer, X)
    return {
        name: Source(
            _labelled(f"X[{name!r}]", documents),
            None if test is None else _labelled(f"test[{name!r}]", test[name]),
            as_analyzer(analyzer[name] if isinstance(analyzer, Mapping) else analyzer),
        )
        for name, documents in X.items()
    }


def _labelled(name: str, value: Any) -> Labelled:
    if is_corpus(value):
        return value, None
    if isinstance(value, tuple | list) and len(value) == 2 and value[1] is not None:
        return value[0], value[1]
    raise TypeError(f"{name} must be a Corpus from read(path), or a pair (texts, labels).")


def _check_names(name: str, value: Any, X: Mapping[Any, Any]) -> None:
    if not isinstance(value, Mapping) or value.keys() != X.keys():
        raise ValueError(f"{name} must be a mapping with the same names as X: {list(X)}.")
