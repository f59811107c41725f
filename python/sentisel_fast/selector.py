"""The same selection, for a matrix of counts that the user already has."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data

from . import _core
from .common import checks, labels, resources
from .common.arrays import Indices
from .counting import matrices
from .counts import Counts, ranker_of
from .linear import training_rows
from .linear.selection import select_terms
from .report import Report
from .scoring.methods import MethodLike, is_greedy
from .scoring.table import CountTable


class Selector(SelectorMixin, BaseEstimator):  # type: ignore[misc]
    """Keeps the ``k`` best columns of a document-term matrix.

    Parameters
    ----------
    method : str or function of Counts, optional
        By default ``"ig"``, or with more than 20 classes ``"llr"``.
    k : int or "all", default 1000
        Ties go by higher document frequency, then by column.
    method_params : dict, optional
        Such as ``{"eta": 0.02}`` for ``"saig"``.

    Attributes
    ----------
    scores_ : array
        Every column's score, as its paper defines it. Under ``"greedy"``, the log loss that a kept
        column saved when it was picked, and 0 for the others.
    selected_ : array
        The kept columns, best first.

    Examples
    --------
    >>> X = [[2, 1, 0], [1, 1, 0], [0, 1, 1], [0, 1, 0]]
    >>> Selector("chi2", k=1).fit(X, [1, 1, 0, 0]).get_support().tolist()
    [True, False, False]
    """

    def __init__(
        self,
        method: MethodLike | None = None,
        k: int | str | None = 1000,
        *,
        method_params: Mapping[str, Any] | None = None,
    ) -> None:
        self.method = method
        self.k = k
        self.method_params = method_params

    def fit(self, X: Any, y: Any) -> Self:
        """Scores the columns.

        Parameters
        ----------
        X : sparse matrix, array or frame of shape (documents, terms)
            Counts, or other weights that are not negative.
        y : list or column
            A label for each row.

        Returns
        -------
        self
        """
        k = checks.k_or_all(self.k)
        if y is None:
            raise ValueError("Selector requires y to be passed, but the target y is None.")
        X = validate_data(self, X, accept_sparse=("csr", "csc"))
        check_non_negative(X, "Selector, which needs counts")
        names, numbers = labels.encode(y)
        if len(numbers) != X.shape[0]:
            raise ValueError(f"X has {X.shape[0]} rows but y has {len(numbers)} labels.")
        self.classes_, _ = labels.sort(names)
        numbers = numbers.astype(np.intp)
        counts = self._count(X, numbers)
        method, params, k = self.method, self.method_params, k or counts.n_terms
        limits = resources.default_limits()
        ranker = ranker_of(counts, limits)
        if is_greedy(method):

            def documents(terms: Indices) -> _core.TrainingRows:
                return training_rows.from_matrix(X[:, terms], numbers, limits)

            self.selected_, gains = select_terms(ranker, method, k, params, documents, limits)
            self.scores_ = np.zeros(counts.n_terms)
            self.scores_[self.selected_] = gains
        else:
            ranking = ranker.rank(method, params)
            self.selected_, self.scores_ = ranking.best(k)[0], ranking.scores()
        return self

    def _count(self, X: Any, numbers: NDArray[Any]) -> Counts:
        patterns = matrices.class_counts(X, numbers, len(self.classes_))
        # Only a user's own function can look at the terms.
        columns = getattr(self, "feature_names_in_", map("x{}".format, range(X.shape[1])))
        terms = _core.Terms.from_list(list(columns) if callable(self.method) else [])
        n_docs = np.bincount(numbers).astype(np.int64)
        return Counts(
            CountTable(terms, self.classes_, n_docs, patterns), Report(len(numbers), len(numbers))
        )

    def _get_support_mask(self) -> NDArray[np.bool_]:
        check_is_fitted(self)
        mask = np.zeros(self.n_features_in_, dtype=bool)
        mask[self.selected_] = True
        return mask

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
