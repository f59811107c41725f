"""``evaluate``, from its arguments to its results."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from contextlib import nullcontext
from typing import Any

from ..analyzer import Analyzer, as_analyzer
from ..common import checks, resources
from ..common.progress import Bar
from ..counting.documents import is_corpus
from ..scoring.methods import MethodLike
from .dataset import Dataset, Source
from .outcome import run
from .results import Results
from .settings import SIX_METHODS, Grid

_FOLDS = 5


def evaluate(
    X: Any,
    y: Any = None,
    *,
    methods: MethodLike | Iterable[MethodLike] | Mapping[str, MethodLike] = SIX_METHODS,
    k: int | str | Iterable[int | str] = (100, 300, 1000, 3000, "all"),
    classifiers: Any = "nb",
    cv: Any = _FOLDS,
    n_repeats: int = 1,
    groups: Any = None,
    test: Any = None,
    selection: str | Iterable[str] = "fold",
    random_state: int = 0,
    method_params: Mapping[str, Mapping[str, Any]] | None = None,
    binary: bool = False,
    analyzer: Analyzer | str | Mapping[Any, Analyzer | str] = "review",
    ngram_range: tuple[int, int] = (1, 1),
    min_df: float = 1,
    max_df: float = 1.0,
    n_jobs: int | None = -1,
    memory_limit: int | str | None = None,
    progress: bool | None = None,
) -> Results:
    """Scores every method, number of terms and classifier on the same stratified folds.

    Parameters
    ----------
    X, y
        As for ``count``. For several datasets, ``X`` maps each name to a ``Corpus`` or to a pair
        of texts and labels.
    methods : names and functions of Counts, or a mapping of your names to them
    k : numbers of terms
        ``"all"`` is the baseline without selection.
    classifiers : names and scikit-learn estimators, or a mapping of your names to them
        The names are ``"nb"``, ``"svm"``, ``"lr"``, ``"tree"`` and ``"knn"``.
    cv : int, a scikit-learn splitter, or pairs of training and test positions
        A number draws so many folds. Identical texts are never on both sides of a split.
    n_repeats : int
        The number of times to draw the folds.
    groups : str or column, optional
        A field of a ``Corpus``, or a value for each document, such as its product. Rows of one
        group share a fold. For several datasets, a field or a mapping of their names.
    test : Corpus or (texts, labels), optional
        Train on ``X`` and score on this, in place of folds. Training rows whose text is also here
        are left out. For several datasets, map each name to its own.
    selection : {"fold", "corpus", "both"}
        ``"fold"`` learns the vocabulary and the ranking from training documents only.
        ``"corpus"`` also lets them see the test labels, as some papers do, which inflates scores.
    random_state : int
        Seeds the folds, and every classifier that has no seed of its own.
    method_params : mapping, optional
        Each method's parameters, such as ``{"saig": {"eta": 0.02}}``.
    binary : bool, default False
        Give the classifiers 1 for any count above 0.
    analyzer, ngram_range, min_df, max_df, n_jobs, memory_limit, progress
        As for ``count``. ``analyzer`` may also map each dataset's name to its own.

    Returns
    -------
    Results
        Tables, tests and plots of the scores. Printed, it shows one figure for each method.

    Examples
    --------
    >>> texts = [f"{word} lamp {n}" for n in range(10) for word in ("good", "bad")]
    >>> results = evaluate(texts, ["pos", "neg"] * 10, methods=["ig", "qer"], k=2)
    >>> results.summary()[["method", "accuracy"]]
      method  accuracy
    0     ig       1.0
    1    qer       1.0
    """
    checks.df_range(min_df, max_df, 0)
    splitter = _splitter(cv)
    grid = Grid.of(
        methods,
        method_params,
        k,
        classifiers,
        selection,
        cv=checks.whole_number("cv", cv, lowest=2) if splitter is None else _FOLDS,
        splitter=splitter,
        has_groups=groups is not None,
        n_repeats=checks.whole_number("n_repeats", n_repeats),
        seed=checks.whole_number("random_state", random_state, lowest=0),
        binary=bool(binary),
        ngram_range=checks.ngram_range(ngram_range),
        df_range=(min_df, max_df),
    )
    if test is not None and n_repeats > 1:
        raise ValueError("n_repeats draws new folds, but test fixes the split. Pass one of them.")
    if test is not None and (groups is not None or splitter is not None):
        raise ValueError("groups and splitters make folds, but test fixes the split. Pass one.")
    if splitter is not None and n_repeats > 1:
        raise ValueError("n_repeats needs a number as cv. Pass a splitter such as RepeatedKFold.")
    named, outcomes = _sources(X, y, test, analyzer, groups), {}
    for number, (name, source) in enumerate(named.items(), 1):
        description = "Evaluating" + (f" {number} of {len(named)}" if len(named) > 1 else "")
        try:
            with resources.limits(n_jobs, memory_limit, progress) as limits:
                dataset = Dataset(source, grid, limits)
            showing = Bar(description) if progress else nullcontext()
            with resources.limits(n_jobs, memory_limit) as limits, showing as bar:
                outcomes[name] = run(dataset, grid, limits, bar)
        except ValueError as error:
            if len(named) > 1 and type(error) is ValueError:
                raise ValueError(f"Dataset {name!r}: {error}") from error
            raise
        del dataset
    return Results(grid.by_name(), outcomes)


def _splitter(cv: Any) -> Any:
    """The user's splitter or splits, or None if ``cv`` should be a number."""
    if isinstance(cv, type):
        raise TypeError(f"cv must be a splitter and not its class, as in {cv.__name__}().")
    if isinstance(cv, str | bytes):
        return None
    return cv if hasattr(cv, "split") else list(cv) if isinstance(cv, Iterable) else None


def _sources(X: Any, y: Any, test: Any, analyzer: Any, groups: Any) -> dict[Any, Source]:
    """Each dataset by name, not yet read. A lone one is called "data"."""
    if not isinstance(X, Mapping):
        if y is None and not is_corpus(X):
            raise TypeError("evaluate needs labels. Pass y, or a Corpus from read(path).")
        held_out = None if test is None else _labelled("test", test)
        return {"data": Source((X, y), held_out, as_analyzer(analyzer), groups)}
    if not X:
        raise ValueError("X is an empty mapping. Give it at least one dataset.")
    if y is not None:
        raise TypeError("With a mapping as X, pass no y: map each name to (texts, labels).")
    if test is not None:
        _check_names("test", test, X)
    if isinstance(analyzer, Mapping):
        _check_names("analyzer", analyzer, X)
    if not isinstance(groups, str | None):
        _check_names("groups", groups, X)
    return {
        name: Source(
            _labelled(f"X[{name!r}]", documents),
            None if test is None else _labelled(f"test[{name!r}]", test[name]),
            as_analyzer(analyzer[name] if isinstance(analyzer, Mapping) else analyzer),
            groups[name] if isinstance(groups, Mapping) else groups,
        )
        for name, documents in X.items()
    }


def _labelled(name: str, value: Any) -> tuple[Any, Any]:
    if is_corpus(value):
        return value, None
    if isinstance(value, tuple | list) and len(value) == 2 and value[1] is not None:
        return value[0], value[1]
    raise TypeError(f"{name} must be a Corpus from read(path), or a pair (texts, labels).")


def _check_names(name: str, value: Any, X: Mapping[Any, Any]) -> None:
    if not isinstance(value, Mapping) or value.keys() != X.keys():
        raise ValueError(f"{name} must be a mapping with the same names as X: {list(X)}.")
