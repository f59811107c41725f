"""From counts and a method to scores, and from scores to the best terms."""

import inspect
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core, checks, resources
from .documents import UNLABELLED
from .linear import examples, greedy
from .linear.weighting import Prior
from .scores import METHODS, Frequencies, Method, Scores

if TYPE_CHECKING:
    from .counts import Counts

MethodLike = str | Callable[..., ArrayLike]
Indices = NDArray[np.intp]
# From term indices to the training rows' CSR counts of those terms and the rows' class positions,
# or to the same as the core holds it.
Documents = Callable[[Indices], tuple[Any, NDArray[Any]] | _core.Examples]

GREEDY = "greedy"


def select_terms(
    counts: "Counts",
    method: MethodLike,
    k: int,
    params: Mapping[str, Any] | None = None,
    documents: Documents | None = None,
    call: _core.Call | None = None,
) -> tuple[Indices, Scores]:
    """The ``k`` best terms by any method, best first, and their scores.

    A smaller ``k`` gives a prefix. Only ``"greedy"`` calls ``documents``, with ascending indices.
    """
    check_method(method, params)
    ranker = Ranker(counts)
    if documents is None or not is_greedy(method):
        return ranker.select(method, k, params)
    k = checks.whole_number("k", k)
    ranked, _ = ranker.select("ig", max(k, greedy.CANDIDATES))
    candidates = np.sort(ranked[: greedy.CANDIDATES])
    with nullcontext(call) if call else resources.call() as call:
        rows = documents(candidates)
        rows = rows if isinstance(rows, _core.Examples) else examples.from_matrix(*rows, call)
        picked, gains = greedy.pick_terms(rows, Prior.of(counts, candidates), k, call)
    # Past the last pick, information gain decides.
    rest = ranked[~np.isin(ranked, candidates[picked])][: k - len(picked)]
    return np.append(candidates[picked], rest), np.append(gains, np.zeros(len(rest)))


def is_greedy(method: MethodLike) -> bool:
    return isinstance(method, str) and method.lower() == GREEDY


def check_method(method: MethodLike, params: Mapping[str, Any] | None = None) -> Method | None:
    """The built-in score of that name, or None for the user's own function and for greedy."""
    if is_greedy(method) and params:
        raise TypeError(f"{method} has no parameter {min(params)!r}. It has none.")
    if callable(method) or is_greedy(method):
        return None
    if not isinstance(method, str):
        raise TypeError(f"method must be a name or a function of Counts, not {method!r}.")
    if (builtin := METHODS.get(method.lower())) is None:
        names = ", ".join([*METHODS, GREEDY])
        raise ValueError(f"No method is named {method!r}. Choose from {names}.")
    if params:
        known = list(inspect.signature(builtin.function).parameters)[1:]
        if unknown := params.keys() - set(known):
            has = ", ".join(known) or "none"
            raise TypeError(f"{method} has no parameter {min(unknown)!r}. It has {has}.")
    return builtin


def check_score(method: MethodLike, params: Mapping[str, Any] | None = None) -> Method | None:
    """``check_method``, where there are only counts."""
    if is_greedy(method):
        raise ValueError(
            "greedy needs the documents, and counts do not hold them. It works in Vectorizer, "
            "Selector, Classifier and evaluate, and in sentisel train and sentisel evaluate."
        )
    return check_method(method, params)


def require_two_classes(classes: list[Any]) -> None:
    if len(classes) == 1:
        cause = "have no labels" if classes == [UNLABELLED] else f"are all {classes[0]!r}"
        raise ValueError(
            f"There is only one class: the documents {cause}. "
            "Telling classes apart needs labels y with at least two."
        )


class Ranker:
    """Scores and selects the terms of one ``Counts``, by any number of methods.

    Built-in scores are computed once for each distinct pattern of counts, which is far less work
    and gives terms with the same counts exactly the same score.
    """

    def __init__(self, counts: "Counts") -> None:
        self._counts = counts
        df, tf = counts.df, counts.tf
        if tf.dtype == np.int64:
            with resources.call() as call:
                arrays = [np.ascontiguousarray(df), np.ascontiguousarray(tf)]
                firsts, self._pattern = _core.distinct_columns(arrays, call)
            df, tf = df.take(firsts, axis=1), tf.take(firsts, axis=1)
        else:
            self._pattern = np.arange(df.shape[1])
        totals = counts.n_docs[:, np.newaxis], counts.tf.sum(axis=1, keepdims=True)
        self._frequencies = f = Frequencies(*(x.astype(np.float64) for x in (df, tf, *totals)))
        self._favoured = np.argmax(f.df / f.n_docs, axis=0)
        self._df = f.df.sum(axis=0)

    def favoured(self, terms: Indices) -> Indices:
        """For each of ``terms``, the class with the largest share of documents that hold it."""
        return np.asarray(self._favoured[self._pattern[terms]])

    def score(self, method: MethodLike, params: Mapping[str, Any] | None = None) -> Scores:
        scores, patterns = self._score(method, params or {}, per_class=False)
        return scores if patterns is None else scores[patterns]

    def select(
        self,
        method: MethodLike,
        k: int,
        params: Mapping[str, Any] | None = None,
        per_class: bool = False,
    ) -> tuple[Indices, Scores]:
        """The ``k`` best terms, best first, and their scores. A smaller ``k`` gives a prefix."""
        k = checks.whole_number("k", k)
        builtin = check_method(method)
        scores, patterns = self._score(method, params or {}, per_class)
        keys = scores if builtin and builtin.lowest_is_best else -scores
        keys = np.where(np.isnan(keys), np.inf, _rounded(keys) if builtin else keys)
        keys = keys if patterns is None else keys[patterns]
        n_classes = len(self._counts.classes)
        if per_class or (builtin and builtin.two_class and n_classes > 2):
            favoured = self._favoured.astype(np.uint16)[self._pattern]
            members = (np.flatnonzero(favoured == c) for c in range(n_classes))
            picks = [self._best(keys[terms], k, terms) for terms in members]
            best = np.concatenate(picks)
            if not per_class:
                # The classes take turns, or the middle ratings would get no terms.
                turns = np.concatenate([np.arange(len(terms)) for terms in picks])
                best = best[np.argsort(turns, kind="stable")[:k]]
        else:
            best = self._best(keys, k)
        return best, scores[best if patterns is None else patterns[best]]

    def _best(self, keys: Scores, k: int, terms: Indices | None = None) -> Indices:
        """The ``k`` terms with the lowest keys. Ties go by higher DF, then by term."""
        cut = np.partition(keys, k - 1)[k - 1] if k < len(keys) else np.inf
        near = np.flatnonzero(keys <= cut)
        terms = near if terms is None else terms[near]
        return terms[np.lexsort((-self._df[self._pattern[terms]], keys[near]))[:k]]

    def _score(
        self, method: MethodLike, params: Mapping[str, Any], per_class: bool
    ) -> tuple[Scores, Indices | None]:
        """Scores, and each term's place among them unless there is one for each term."""
        builtin, classes = check_score(method, params), self._counts.classes.tolist()
        if not (classes == [UNLABELLED] and builtin in (METHODS["df"], None)):
            require_two_classes(classes)
        if builtin is not None:
            f = self._frequencies
            if len(classes) > 2 and (builtin.two_class or per_class):
                f = f.against_rest(self._favoured)
            return builtin.function(f, **params), self._pattern
        assert callable(method)
        if len(classes) <= 2 or not per_class:
            return _call(method, self._counts, params), None
        scores, favoured = np.empty(len(self._pattern)), self._favoured[self._pattern]
        for number, label in enumerate(classes):
            rest = [other for other in classes if other != label]
            own = _call(method, self._counts.relabel({False: rest, True: [label]}), params)
            np.copyto(scores, own, where=favoured == number)
        return scores, None


def _call(method: Callable[..., ArrayLike], counts: "Counts", params: Mapping[str, Any]) -> Scores:
    scores = np.asarray(method(counts, **params), dtype=np.float64)
    if scores.shape != (counts.n_terms,):
        raise ValueError(
            f"method returned an array of shape {scores.shape}, "
            f"but must give one number for each of the {counts.n_terms:,} terms."
        )
    return scores


def _rounded(values: Scores) -> Scores:
    """To about 11 digits, so that a tie on paper is not broken by the order of additions."""
    fraction, exponent = np.frexp(values)
    return np.asarray(np.ldexp(np.round(fraction * 2.0**36), exponent - 36))
