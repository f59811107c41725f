"""From labelled documents to a model.

The whole recipe (counts, selection, prior and fit) is first rehearsed without some of the rows.
How it does on those sets the regularization, blend and calibration, and then it runs on all rows.
"""

from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass
from numbers import Real
from typing import Any

import numpy as np

from ..analyzer import Analyzer, as_analyzer
from ..common import checks, resources
from ..counting.documents import open_documents
from ..counting.tokenized import Tokenized
from ..linear import examples, greedy, regression
from ..scoring.methods import GREEDY, MethodLike, check_method
from ..scoring.table import require_two_classes
from . import tuning
from .model import Model
from .pruning import Pruning
from .recipe import Recipe


@dataclass(repr=False, eq=False)
class Options:
    """``Classifier``'s parameters, for it and for the command line, which needs no scikit-learn."""

    k: int | str | None = 200_000
    method: MethodLike | None = None
    _: KW_ONLY
    method_params: Mapping[str, Any] | None = None
    C: float | None = None
    # A short list of whole Korean words misses most of the endings that each stem takes.
    analyzer: Analyzer | str = Analyzer(syllables=True)  # noqa: RUF009 (it is frozen)
    ngram_range: tuple[int, int] = (1, 3)
    min_df: float | None = None
    max_df: float = 1.0
    lowercase: bool | None = None
    stop_words: str | Iterable[str] | None = None
    random_state: int = 0
    n_jobs: int | None = -1
    memory_limit: int | str | None = None
    progress: bool | None = None


def train(X: Any, y: Any, options: Options) -> Model:
    overrides = {"lowercase": options.lowercase, "stop_words": options.stop_words}
    analyzer = as_analyzer(options.analyzer, **overrides)
    ngram_range, limit = checks.ngram_range(options.ngram_range), checks.k_or_all(options.k)
    min_df, max_df = options.min_df, options.max_df
    checks.df_range(1 if min_df is None else min_df, max_df, 0)
    seed = checks.whole_number("random_state", options.random_state, lowest=0)
    cost, method, method_params = _check_cost(options.C), options.method, options.method_params
    if method is None:
        method = GREEDY if limit and limit <= greedy.MOST_PICKS else "ig"
    check_method(method, method_params)
    with resources.limits(options.n_jobs, options.memory_limit, options.progress) as limits:
        tokenized = Tokenized(open_documents(X, y), analyzer, ngram_range, limits, keep=True)
        require_two_classes(tokenized.classes, tokenized.labelled)
        pruning = (
            Pruning.by_size(tokenized, max_df) if min_df is None else Pruning(min_df, max_df, {})
        )
        counts = tokenized.count(*pruning)
        rows = examples.from_tokens(tokenized, counts.table, by_words=True, last=True)
        del tokenized
        recipe = Recipe(rows, counts, limit, method, method_params, pruning, limits)
        settings = tuning.tune(recipe, cost, seed)
        choice = recipe.choose()
        ((weights, _),) = regression.solve(choice.rows, choice.prior, [settings.cost], limits)
    order = np.argsort(choice.columns)
    weights = settings.finish(weights, choice.naive_bayes)[np.append(order, -1)]
    learnt = counts.table.terms.take(choice.columns[order]), counts.classes, weights
    return Model(*learnt, analyzer, ngram_range, settings.cost, settings.held_out, counts.report)


def _check_cost(C: Any) -> float | None:
    if C is None:
        return None
    if isinstance(C, bool) or not isinstance(C, Real):
        raise TypeError(f"C must be a number, or None to have it tuned, not {C!r}.")
    if not 1e-9 <= float(C) <= 1e9:
        raise ValueError(f"C must be from 1e-9 to 1e9, or None to have it tuned, not {C}.")
    return float(C)
