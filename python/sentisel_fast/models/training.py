"""From labelled documents to a model.

The whole recipe (counts, selection, prior and fit) first runs with some rows held out. Its loss on
those rows sets the regularization, the blend and the calibration. Then it runs on all rows.
"""

from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, fields
from numbers import Real
from typing import Any

import numpy as np

from ..analyzer import Analyzer, as_analyzer
from ..common import checks, resources
from ..counting.documents import open_documents
from ..counting.tokenized import Tokenized
from ..linear import regression, selection, training_rows
from ..scoring.methods import GREEDY, MethodLike, check_method
from ..scoring.table import require_two_classes
from . import tuning
from .model import Model
from .pruning import Pruning
from .recipe import Recipe

# These change no model, and may not suit the machine that loads it.
_OF_THE_MACHINE = ("n_jobs", "memory_limit", "progress")


@dataclass(repr=False, eq=False)
class Parameters:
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
    return {name: plain(value) for name, value in given.items() if name not in _OF_THE_MACHINE}


def restored_parameters(model: Model) -> dict[str, Any]:
    """The parameters that train ``model`` again, as far as its file tells them."""
    given = dict(model.parameters or {"k": len(model.terms), "analyzer": model.analyzer})
    if isinstance(given["analyzer"], dict):
        given["analyzer"] = Analyzer(**given["analyzer"])
    return given | {"ngram_range": model.ngram_range}


def train(X: Any, y: Any, parameters: Parameters) -> Model:
    overrides = {"lowercase": parameters.lowercase, "stop_words": parameters.stop_words}
    analyzer = as_analyzer(parameters.analyzer, **overrides)
    ngram_range, limit = checks.ngram_range(parameters.ngram_range), checks.k_or_all(parameters.k)
    min_df, max_df = parameters.min_df, parameters.max_df
    checks.df_range(1 if min_df is None else min_df, max_df, 0)
    seed = checks.whole_number("random_state", parameters.random_state, lowest=0)
    cost, method, method_params = (
        _check_cost(parameters.C),
        parameters.method,
        parameters.method_params,
    )
    if method is None:
        method = GREEDY if limit and limit <= selection.MOST_PICKS else "ig"
    check_method(method, method_params)
    with resources.limits(
        parameters.n_jobs, parameters.memory_limit, parameters.progress
    ) as limits:
        reading = open_documents(X, y)
        text_fields = reading.text_fields[0] if len(reading.text_fields) == 1 else ()
        tokenized = Tokenized(reading, analyzer, ngram_range, limits, keep=True)
        require_two_classes(tokenized.classes, tokenized.labelled)
        pruning = (
            Pruning.by_size(tokenized, max_df) if min_df is None else Pruning(min_df, max_df, {})
        )
        counts = tokenized.share().count(*pruning)
        rows = training_rows.from_tokens(tokenized, counts.table, by_words=True)
        del reading, tokenized
        classes, _, digests = rows.headers(limits)
        recipe = Recipe(
            rows, classes, digests, counts, limit, method, method_params, pruning, limits
        )
        settings = tuning.tune(recipe, cost, seed)
        chosen = recipe.choose()
        ((weights, _),) = regression.solve(chosen.rows, chosen.prior, [settings.cost], limits)
    order = np.argsort(chosen.columns)
    weights = settings.finish(weights, chosen.naive_bayes)[np.append(order, -1)]
    learnt = counts.table.terms.take(chosen.columns[order]), counts.classes, weights
    return Model(
        *learnt,
        analyzer,
        ngram_range,
        settings.cost,
        settings.held_out,
        counts.report,
        saved_parameters(parameters, analyzer),
        text_fields,
    )


def _check_cost(C: Any) -> float | None:
    if C is None:
        return None
    if isinstance(C, bool) or not isinstance(C, Real):
        raise TypeError(f"C must be a number, or None to have it tuned, not {C!r}.")
    if not 1e-9 <= float(C) <= 1e9:
        raise ValueError(f"C must be from 1e-9 to 1e9, or None to have it tuned, not {C}.")
    return float(C)
