"""Text to a matrix of its best terms, as a scikit-learn transformer."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import DTypeLike, NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from . import _core
from .analyzer import Analyzer, as_analyzer, compiled
from .common import archive, checks, resources
from .common.arrays import Indices
from .counting import matrices
from .counting.documents import open_documents
from .counting.tokenized import Tokenized
from .counting.vocabulary import attributes_but_vocabulary, fixed_terms, warn_of_unmatchable
from .counts import ranker_of
from .linear import training_rows
from .linear.selection import select_terms
from .scoring.methods import MethodLike, check_method, is_greedy
from .scoring.table import CountTable

# Rebuilt from the terms when they are next needed, so that a pickle stays small.
_DERIVED = ("_transformer", "_vocabulary")


class Vectorizer(TransformerMixin, BaseEstimator, auto_wrap_output_keys=None):  # type: ignore[misc,call-arg]
    """Turns text into a sparse matrix of the counts of its ``k`` best terms.

    Columns are in code-point order of their terms. With ``analyzer="sklearn"`` and no ``k`` the
    result is ``CountVectorizer``'s.

    Parameters
    ----------
    method : str or function of Counts, optional
        A score's name, or ``"greedy"``, which accounts for the terms already picked.
        By default ``"ig"``, or with more than 20 classes ``"llr"``.
    k : int or "all", optional
        The number of terms. Without it every term is kept, and no labels are needed.
    binary : bool, default False
        1 for any count above 0. Terms are still scored on their real counts.
    method_params : dict, optional
        Such as ``{"eta": 0.02}`` for ``"saig"``.
    analyzer, ngram_range, min_df, max_df, n_jobs, memory_limit, progress
        As for ``count``.
    lowercase, stop_words : optional
        Override the analyzer's.
    max_features : int, optional
        Consider only this many of the most frequent terms.
    vocabulary : list of str or mapping of term to column, optional
        Fixed terms, in place of learning any.
    dtype : type, default numpy.int64

    Attributes
    ----------
    vocabulary_ : dict
        Each term's column. It is built when first read, which takes longer than fitting.
    scores_ : array or None
        Each column's score, if ``k`` selected them.
    report_ : Report or None
        The rows that fitting read, used and skipped.

    Examples
    --------
    >>> texts = ["good lamp", "good bulb", "bad lamp", "bad bulb"]
    >>> vectorizer = Vectorizer(k=2).fit(texts, [1, 1, 0, 0])
    >>> vectorizer.get_feature_names_out().tolist()
    ['bad', 'good']
    >>> vectorizer.transform(["Good, good lamp"]).toarray().tolist()
    [[0, 2]]
    """

    def __init__(
        self,
        method: MethodLike | None = None,
        k: int | str | None = None,
        binary: bool = False,
        *,
        method_params: Mapping[str, Any] | None = None,
        analyzer: Analyzer | str = "review",
        ngram_range: tuple[int, int] = (1, 1),
        min_df: float = 1,
        max_df: float = 1.0,
        lowercase: bool | None = None,
        stop_words: str | Iterable[str] | None = None,
        max_features: int | None = None,
        vocabulary: Mapping[str, int] | Iterable[str] | None = None,
        dtype: DTypeLike = np.int64,
        n_jobs: int | None = -1,
        memory_limit: int | str | None = None,
        progress: bool | None = None,
    ) -> None:
        self.method = method
        self.k = k
        self.binary = binary
        self.method_params = method_params
        self.analyzer = analyzer
        self.ngram_range = ngram_range
        self.min_df = min_df
        self.max_df = max_df
        self.lowercase = lowercase
        self.stop_words = stop_words
        self.max_features = max_features
        self.vocabulary = vocabulary
        self.dtype = dtype
        self.n_jobs = n_jobs
        self.memory_limit = memory_limit
        self.progress = progress

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learns the terms, without building a matrix.

        Parameters
        ----------
        X, y
            As for ``count``. Labels are needed only with ``k``.

        Returns
        -------
        self
        """
        with resources.limits(self.n_jobs, self.memory_limit, self.progress) as limits:
            self._fit(X, y, limits, keep=False)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        """``fit`` and ``transform`` in one pass over the text.

        Parameters
        ----------
        X, y
            As for ``count``. Labels are needed only with ``k``.

        Returns
        -------
        CSR matrix of shape (documents, terms)
        """
        with resources.limits(self.n_jobs, self.memory_limit, self.progress) as limits:
            tokens = self._fit(X, y, limits, keep=True)
            return self._matrix(tokens, limits) if tokens else self._read_matrix(X, limits)

    def transform(self, X: Any) -> Any:
        """Counts the fitted terms in each document.

        Parameters
        ----------
        X
            As for ``count``. A missing text gets a row of zeros.

        Returns
        -------
        CSR matrix of shape (documents, terms)
        """
        self._require_fit()
        with resources.limits(self.n_jobs, self.memory_limit, self.progress) as limits:
            return self._read_matrix(X, limits)

    def inverse_transform(self, X: Any) -> list[NDArray[np.object_]]:
        """The terms that each row of a matrix holds.

        Parameters
        ----------
        X : sparse matrix or array of shape (documents, terms)

        Returns
        -------
        list of arrays of str
        """
        terms, X = self.get_feature_names_out(), sparse.csr_array(X)
        if X.shape[1] != len(terms):
            raise ValueError(f"X has {X.shape[1]} columns, but there are {len(terms)} terms.")
        present = X != 0
        return np.split(terms[present.indices], present.indptr[1:])[:-1]

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """The term of each column.

        Parameters
        ----------
        input_features : ignored
            scikit-learn's pipelines pass it.

        Returns
        -------
        array of str
        """
        self._require_fit()
        return self._terms.strings()

    @property
    def vocabulary_(self) -> dict[str, int]:
        check_is_fitted(self)
        if "_vocabulary" not in vars(self):
            terms = self._terms.strings().tolist()
            self._vocabulary = dict(zip(terms, range(len(terms)), strict=True))
        return self._vocabulary

    def __dir__(self) -> list[str]:
        return attributes_but_vocabulary(self)

    def _fit(
        self, X: Any, y: Any, limits: _core.Limits, keep: bool
    ) -> _core.TokenizedCorpus | None:
        analyzer = as_analyzer(self.analyzer, lowercase=self.lowercase, stop_words=self.stop_words)
        ngram_range, k = checks.ngram_range(self.ngram_range), checks.k_or_all(self.k)
        checks.df_range(self.min_df, self.max_df, 0)
        check_method(self.method, self.method_params)
        tokenized, scores = None, None
        if self.vocabulary is not None:
            if k is not None:
                raise ValueError("vocabulary fixes the terms, so k cannot select any. Pass one.")
            terms = fixed_terms(self.vocabulary)
            warn_of_unmatchable(terms, analyzer, ngram_range, limits)
        else:
            labelled = k is not None
            reading = open_documents(X, y if labelled else None, labelled=labelled, every_row=keep)
            needs_rows = keep or (labelled and is_greedy(self.method))
            tokenized = Tokenized(reading, analyzer, ngram_range, limits, needs_rows)
            counts = (tokenized if needs_rows else tokenized.last_use()).count(
                self.min_df, self.max_df
            )
            counts = replace(counts, table=self._most_frequent(counts.table))
            terms = counts.table.terms
            if k is not None:

                def documents(best: Indices) -> _core.TrainingRows:
                    candidates = counts.table.take(best)
                    source = tokenized if keep else tokenized.last_use()
                    return training_rows.from_tokens(source, candidates)[0]

                ranker, params = ranker_of(counts, limits), self.method_params
                best, scores = select_terms(ranker, self.method, k, params, documents, limits)
                terms, scores = terms.take(np.sort(best)), scores[np.argsort(best)]
        for name in _DERIVED:
            self.__dict__.pop(name, None)
        self._terms, self._settings, self.scores_ = terms, (analyzer, ngram_range), scores
        self.report_ = tokenized and tokenized.report
        return tokenized.corpus.last_use() if tokenized else None

    def _most_frequent(self, counts: CountTable) -> CountTable:
        if self.max_features is None:
            return counts
        frequency = counts.total_df() if self.binary else counts.total_tf()
        limit = checks.whole_number("max_features", self.max_features)
        best = np.lexsort((-counts.total_df(), -frequency))[:limit]
        return counts.take(np.sort(best))

    def _read_matrix(self, X: Any, limits: _core.Limits) -> Any:
        reading = open_documents(X, labelled=False, every_row=True)
        matrix = self._matrix(reading.input, limits)
        reading.finish()
        return matrix

    def _matrix(self, documents: _core.Input | _core.TokenizedCorpus, limits: _core.Limits) -> Any:
        if "_transformer" not in vars(self):
            analyzer, ngram_range = self._settings
            self._transformer = _core.Transformer(
                compiled(analyzer), self._terms, ngram_range, limits
            )
        shape = self._transformer, documents, len(self._terms)
        return matrices.build(*shape, limits, self.binary, self.dtype)

    def _require_fit(self) -> None:
        if not self.__sklearn_is_fitted__():
            # As in CountVectorizer, a fixed vocabulary needs no call to fit.
            check_is_fitted(self if self.vocabulary is None else self.fit(()))

    def __sklearn_is_fitted__(self) -> bool:
        return "_terms" in vars(self)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.transformer_tags.preserves_dtype = []
        return tags

    def __getstate__(self) -> dict[str, Any]:
        state = {name: x for name, x in super().__getstate__().items() if name not in _DERIVED}
        return archive.versioned(state)

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(archive.current("Vectorizer", state))
