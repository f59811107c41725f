"""The best terms by any method: by a score of their counts, or greedily from the documents."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from . import _core, checks
from .arrays import Indices, Scores
from .linear import greedy
from .linear.weighting import Prior
from .methods import MethodLike, check_method, is_greedy
from .ranking import Ranker


def select_terms(
    ranker: Ranker,
    method: MethodLike,
    k: int,
    params: Mapping[str, Any] | None,
    documents: Callable[[Indices], _core.Examples],
    call: _core.Call,
) -> tuple[Indices, Scores]:
    """The ``k`` best terms, best first, and their scores. A smaller ``k`` gives a prefix.

    Only ``"greedy"`` calls ``documents``, for the training rows with some terms in ascending order.
    """
    check_method(method, params)
    if not is_greedy(method):
        return ranker.rank(method, params).best(k)
    k = checks.whole_number("k", k)
    ranked, _ = ranker.rank("ig").best(max(k, greedy.CANDIDATES))
    candidates = np.sort(ranked[: greedy.CANDIDATES])
    prior = Prior.of(ranker.counts, candidates)
    picked, gains = greedy.pick_terms(documents(candidates), prior, k, call)
    # Past the last pick, information gain decides.
    rest = ranked[~np.isin(ranked, candidates[picked])][: k - len(picked)]
    return np.append(candidates[picked], rest), np.append(gains, np.zeros(len(rest)))
