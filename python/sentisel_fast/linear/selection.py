"""The best terms by any method: by a score of their counts, or greedily from the documents."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from .. import _core
from ..common import checks
from ..common.arrays import Indices, Scores
from ..scoring.methods import MethodLike, check_method, is_greedy
from ..scoring.ranking import Ranker
from . import greedy
from .weighting import Prior


def select_terms(
    ranker: Ranker,
    method: MethodLike,
    k: int,
    params: Mapping[str, Any] | None,
    documents: Callable[[Indices], _core.Examples],
    limits: _core.Limits,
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
    prior = Prior.of(ranker.table, candidates)
    picked, gains = greedy.pick_terms(documents(candidates), prior, k, limits)
    # Past the last pick, information gain decides.
    rest = ranked[~np.isin(ranked, candidates[picked])][: k - len(picked)]
    return np.append(candidates[picked], rest), np.append(gains, np.zeros(len(rest)))
