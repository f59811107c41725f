"""From labelled documents to a model.

The whole recipe (counts, selection, priors and fits) first runs with some rows held out. Those rows
set the regularization, the blend and the calibration. Then it runs on all rows.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, fields, replace
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _core
from ..analyzer import Analyzer, as_analyzer, compiled
from ..common import checks, resources
from ..common.arrays import Floats, Indices
from ..counting.documents import open_documents
from ..counting.tokenized import Tokenized
from ..counts import Counts, ranker_of
from ..linear import regression, selection, training_rows
from ..scoring.methods import GREEDY, MethodLike, check_method
from ..scoring.patterns import Addend, total
from ..scoring.table import CountTable, require_two_classes
from . import row_weights, tuning
from .model import HeldOut, Model, rounded
from .performance import Performance, tally
from .pruning import LONG_PHRASE, SMALL_CORPUS, SUBWORD, WORD, Pruning
from .recipe import Recipe

# Without a k, a model has about this many weights, which keeps its file under 10 MB.
_MOST_WEIGHTS, _FEWEST_COLUMNS, _MOST_COLUMNS = 3_200_000, 40_000, 200_000
# Added to a text's length, so that a very short text does not count as much as a whole review.
# Among few terms, a short text has even less to go on.
_PIVOT, _PIVOT_OF_FEW_TERMS = 4.0, 30.0
# Subwords make a row ten times as long. They are tried up to this many tokens × classes.
_MOST_WORK_FOR_SUBWORDS = 50_000_000
# These change no model, and may not suit the machine that loads it.
_OF_THE_MACHINE = ("n_jobs", "memory_limit", "progress")


@dataclass(repr=False, eq=False)
class Parameters:
    """``Classifier``'s parameters, for it and for the command line, which needs no scikit-learn."""

    k: int | str | None = None
    method: MethodLike | None = None
    _: KW_ONLY
    method_params: Mapping[str, Any] | None = None
    C: float | None = None
    optimize: str = "accuracy"
    class_weight: Mapping[Any, float] | str | None = None
    # A short list of whole Korean words misses most of the endings that each stem takes.
    analyzer: Analyzer | str = Analyzer(syllables=True)  # noqa: RUF009 (it is frozen)
    ngram_range: tuple[int, int] = (1, 3)
    min_df: float | None = None
    max_df: float = 1.0
    lowercase: bool | None = None
    stop_words: str | Iterable[str] | None = None
    random_state: int | np.random.RandomState | None = 0
    n_jobs: int | None = -1
    memory_limit: int | str | None = None
    progress: bool | None = None


def saved_parameters(parameters: Parameters, analyzer: Analyzer) -> dict[str, Any]:
    """The parameters that shape the model, as JSON values. They resolved to ``analyzer``."""

    def plain(value: Any) -> Any:
        if isinstance(value, Analyzer):
            return value.to_dict()
        if isinstance(value, Mapping):
            return {str(name): plain(item) for name, item in value.items()}
        if isinstance(value, np.generic | np.ndarray):
            return plain(value.tolist())
        if isinstance(value, list | tuple):
            return list(map(plain, value))
        if isinstance(value, str | int | float | None):
            return value
        # A file holds no code. This is no method's name, so fitting again fails and shows it.
        return f"<{getattr(value, '__name__', type(value).__name__)}, which was not saved>"

    given = {field.name: getattr(parameters, field.name) for field in fields(Parameters)}
    if not isinstance(parameters.stop_words, str | list | tuple | None):
        given["stop_words"] = analyzer.stop_words or []
    if isinstance(parameters.class_weight, Mapping):
        # As pairs, since JSON's keys are all strings.
        given["class_weight"] = list(parameters.class_weight.items())
    if isinstance(parameters.random_state, np.random.RandomState):
        given["random_state"] = None
    return {name: plain(value) for name, value in given.items() if name not in _OF_THE_MACHINE}


def restored_parameters(model: Model) -> dict[str, Any]:
    """The parameters that train ``model`` again, as far as its file tells them."""
    given = dict(model.parameters or {"k": len(model.terms), "analyzer": model.analyzer})
    if isinstance(given["analyzer"], dict):
        given["analyzer"] = Analyzer(**given["analyzer"])
    if isinstance(given.get("class_weight"), list):
        given["class_weight"] = dict(given["class_weight"])
    return given | {"ngram_range": model.ngram_range}


def train(X: Any, y: Any, parameters: Parameters, sample_weight: Any = None) -> Model:
    overrides = {"lowercase": parameters.lowercase, "stop_words": parameters.stop_words}
    analyzer = as_analyzer(parameters.analyzer, **overrides)
    ngram_range, seed = checks.ngram_range(parameters.ngram_range), _seed(parameters.random_state)
    _check_choices(parameters)
    cost, for_f1 = _check_cost(parameters.C), parameters.optimize == "f1"
    with resources.limits(
        parameters.n_jobs, parameters.memory_limit, parameters.progress
    ) as limits:
        reading = open_documents(X, y)
        text_fields = reading.text_fields[0] if len(reading.text_fields) == 1 else ()
        tokenized = Tokenized(reading, analyzer, ngram_range, limits, keep=True)
        recipe, counts, subwords, mean_weight = _recipe(tokenized, parameters, sample_weight)
        del reading, tokenized
        # The recipe's weights average 1, and scaling every weight is the same as scaling C.
        settings = tuning.tune(recipe, cost and cost * mean_weight, for_f1, seed)
        columns, weights = _fit(recipe, settings)
        tallied = _held_out_tally(recipe, settings, columns, weights)
    terms, of_subwords = np.split(columns, [np.searchsorted(columns, counts.n_terms)])
    held_out = None
    if tallied is not None:
        result = Performance(counts.classes.tolist(), tallied)
        held_out = HeldOut(result.accuracy, result.rows)
    return Model(
        terms=counts.table.terms.take(terms),
        subwords=subwords.take(of_subwords - counts.n_terms),
        classes=counts.classes,
        weights=weights,
        pivot=_pivot(parameters),
        offsets=settings.offsets,
        analyzer=analyzer,
        ngram_range=ngram_range,
        cost=cost or settings.cost,
        held_out=held_out,
        held_out_tally=tallied,
        report=counts.report,
        parameters=saved_parameters(parameters, analyzer),
        text_fields=text_fields,
    )


def _recipe(
    tokenized: Tokenized, parameters: Parameters, sample_weight: Any
) -> tuple[Recipe, Counts, _core.Terms, float]:
    """The recipe, the terms' counts, the subwords, and what the rows' weights were divided by."""
    require_two_classes(tokenized.classes, tokenized.labelled)
    limits, n_tokens = tokenized.limits, tokenized.corpus.n_tokens
    n_classes = len(tokenized.classes)
    k, method = checks.k_or_all(parameters.k), parameters.method
    pruning = Pruning(parameters.min_df or 1, parameters.max_df, {})
    if parameters.min_df is None:
        pruning = Pruning.by_size(tokenized, parameters.max_df)
    counts = tokenized.count(pruning.min_df, pruning.max_df, pruning.class_min_df)
    kinds = np.full(counts.n_terms, WORD, np.uint8)
    if tokenized.ngram_range[1] > 1:
        kinds = _core.TrainingRows.term_lengths(counts.table.terms, compiled(tokenized.analyzer))
    kept = pruning.columns(counts.table, kinds)
    counts, kinds = replace(counts, table=counts.table.take(kept)), kinds[kept]

    is_free = parameters.k is None and method is None
    is_cheap = n_tokens <= SMALL_CORPUS and n_tokens * n_classes <= _MOST_WORK_FOR_SUBWORDS
    weights, mean_weight = None, 1.0
    if sample_weight is not None:
        given = row_weights.of_rows(sample_weight, counts.table.total_docs)
        mean_weight = float(given[given > 0].mean())
        weights = (given / mean_weight).astype(np.float32)
    # Subwords would bring back the words that these options take out.
    keeps_words = tokenized.ngram_range[0] == 1 and counts.table.kept is None
    is_unique, has_subwords = counts.table.total_df() == 1, is_free and is_cheap and keeps_words
    words = training_rows.Words(_pivot(parameters), is_unique, weights, has_subwords)
    rows, subwords = training_rows.from_tokens(tokenized.last_use(), counts.table, words)
    classes, scales, weights, digests = rows.headers(limits)
    totals = np.bincount(classes, weights, n_classes)
    class_weights = row_weights.of_classes(parameters.class_weight, counts.classes.tolist(), totals)
    mean_class_weight = float(class_weights @ totals / totals.sum())

    def select(table: CountTable, rows_of: Any) -> Indices:
        chosen = GREEDY if method is None and _has_few_terms(parameters) else method
        ranker, params = ranker_of(replace(counts, table=table), limits), parameters.method_params
        return selection.select_terms(ranker, chosen, most_columns, params, rows_of, limits)[0]

    default = min(max(_MOST_WEIGHTS // n_classes, _FEWEST_COLUMNS), _MOST_COLUMNS)
    most_columns = default if parameters.k is None else k or counts.n_terms
    recipe = Recipe(
        *(rows, classes, scales, weights, digests, class_weights / mean_class_weight),
        table=_all_columns(rows, classes, counts.table, limits) if len(subwords) else counts.table,
        kinds=np.pad(np.minimum(kinds, LONG_PHRASE), (0, len(subwords)), constant_values=SUBWORD),
        pruning=pruning,
        most_columns=most_columns,
        select=None if is_free else select,
        limits=limits,
    )
    return recipe, counts, subwords, mean_weight * mean_class_weight


def _all_columns(
    rows: _core.TrainingRows, classes: Any, table: CountTable, limits: _core.Limits
) -> CountTable:
    """The counts of the terms and of the subwords, in a table that names neither."""
    same = np.arange(len(table.classes))
    parts = [x for _, x in training_rows.count(rows, np.arange(len(rows)), classes, limits)]
    patterns = total([Addend(x, None, same) for x in parts], len(same), len(parts[0].of_terms))
    return replace(table, terms=_core.Terms.from_list([]), patterns=patterns)


def _fit(recipe: Recipe, settings: tuning.Settings) -> tuple[Indices, Floats]:
    """The model's columns in order, and their weights with a last row of intercepts."""
    chosen, calibration = recipe.choose(recipe.learnt), settings.calibration
    alone = [1] + [0] * len(chosen.regressions)
    *scales, of_bayes = calibration.scales.tolist() if calibration else alone
    used = [(scale, x) for scale, x in zip(scales, chosen.regressions, strict=True) if scale > 0]
    solved = regression.solve([problem.times(settings.cost) for _, problem in used], recipe.limits)
    weights = np.zeros_like(max(solved, key=len))
    for scale, _ in used:
        part = solved.pop(0)
        part *= scale
        weights[: len(part) - 1] += part[:-1]
        weights[-1] += part[-1]
    if of_bayes:
        part = chosen.naive_bayes()
        part *= of_bayes
        weights[: len(part)] += part
    del part
    weights[-1] += calibration.shifts if calibration else 0
    order = np.argsort(chosen.columns[: len(weights) - 1])
    return chosen.columns[order], rounded(weights.take(np.append(order, -1), axis=0))


def _held_out_tally(
    recipe: Recipe, settings: tuning.Settings, columns: Indices, weights: Floats
) -> NDArray[np.int64] | None:
    """Held out, a class's only text would be a miss. It goes to the likeliest other class."""
    if settings.held_out is None or settings.lone is None or not settings.lone.any():
        return settings.held_out
    truth, limits = recipe.classes[settings.lone], recipe.limits
    rows = recipe.rows.take(columns, settings.lone, limits)
    decisions = regression.by_class(rows.multiply(weights[:-1], limits) + weights[-1])
    decisions[np.arange(len(truth)), truth] = -np.inf
    misses = tally(truth, regression.winners(decisions, settings.offsets))
    return np.hstack([settings.held_out, misses])


def _has_few_terms(parameters: Parameters) -> bool:
    return (checks.k_or_all(parameters.k) or np.inf) <= selection.MOST_PICKS


def _pivot(parameters: Parameters) -> float:
    return _PIVOT_OF_FEW_TERMS if _has_few_terms(parameters) else _PIVOT


def _check_choices(parameters: Parameters) -> None:
    """Before any text is read."""
    checks.k_or_all(parameters.k)
    checks.df_range(1 if parameters.min_df is None else parameters.min_df, parameters.max_df, 0)
    check_method(parameters.method, parameters.method_params)
    if parameters.optimize not in ("accuracy", "f1"):
        raise ValueError(f'optimize must be "accuracy" or "f1", not {parameters.optimize!r}.')


def _seed(random_state: Any) -> int:
    """As in scikit-learn, None draws from NumPy's global generator."""
    if random_state is None or isinstance(random_state, np.random.RandomState):
        return int((random_state or np.random).randint(2**31))
    return checks.whole_number("random_state", random_state, lowest=0)


def _check_cost(C: Any) -> float | None:
    if C is None:
        return None
    if isinstance(C, bool) or not isinstance(C, Real):
        raise TypeError(f"C must be a number, or None to have it tuned, not {C!r}.")
    if not 1e-9 <= float(C) <= 1e9:
        raise ValueError(f"C must be from 1e-9 to 1e9, or None to have it tuned, not {C}.")
    return float(C)
