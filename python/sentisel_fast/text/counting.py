"""``CountVectorizer``."""

import math
from collections.abc import Callable, Iterable, Mapping
from copy import deepcopy
from functools import partial
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction import text
from sklearn.feature_extraction.text import TfidfTransformer

from .. import _core
from ..common import archive
from ..counting import matrices
from ..counting.documents import Documents
from ..counting.vocabulary import attributes_but_vocabulary
from . import weighting
from .base import DropIn
from .routes import DEFAULT_PATTERN, Inexact, Route, has_stand_ins
from .vocabulary import ColumnTerms, Vocabulary

Integers = NDArray[Any]
# Terms, each one's pattern of counts, and each pattern's DF and TF.
_Counted = tuple[_core.Terms, Integers, Integers, Integers]


class CountVectorizer(DropIn, text.CountVectorizer):  # type: ignore[misc]
    """scikit-learn's ``CountVectorizer``, with its parameters, attributes and results.

    Documents may also be a ``Corpus``, or an Arrow or Polars column.

    Parameters
    ----------
    n_jobs : int, default -1
        Threads. -1 uses every core. For the other parameters, see scikit-learn's class.

    Examples
    --------
    >>> vectorizer = CountVectorizer(ngram_range=(1, 2))
    >>> vectorizer.fit_transform(["Good, good lamp"]).toarray().tolist()
    [[2, 1, 1, 1]]
    >>> vectorizer.vocabulary_
    {'good': 0, 'good good': 1, 'good lamp': 2, 'lamp': 3}
    """

    # The name that pickles hold.
    __module__ = "sentisel_fast.text"
    _plain_class = text.CountVectorizer
    _vocabulary: Vocabulary | None = None

    def __init__(
        self,
        *,
        input: str = "content",
        encoding: str = "utf-8",
        decode_error: str = "strict",
        strip_accents: str | Callable[[str], str] | None = None,
        lowercase: bool = True,
        preprocessor: Callable[[Any], Any] | None = None,
        tokenizer: Callable[[Any], Any] | None = None,
        stop_words: str | list[str] | None = None,
        token_pattern: str | None = DEFAULT_PATTERN,
        ngram_range: tuple[int, int] = (1, 1),
        analyzer: str | Callable[[Any], Any] = "word",
        max_df: float = 1.0,
        min_df: float = 1,
        max_features: int | None = None,
        vocabulary: Iterable[Any] | None = None,
        binary: bool = False,
        dtype: Any = np.int64,
        n_jobs: int | None = -1,
    ) -> None:
        super().__init__(
            input=input,
            encoding=encoding,
            decode_error=decode_error,
            strip_accents=strip_accents,
            lowercase=lowercase,
            preprocessor=preprocessor,
            tokenizer=tokenizer,
            stop_words=stop_words,
            token_pattern=token_pattern,
            ngram_range=ngram_range,
            analyzer=analyzer,
            max_df=max_df,
            min_df=min_df,
            max_features=max_features,
            vocabulary=vocabulary,
            binary=binary,
            dtype=dtype,
        )
        self.n_jobs = n_jobs

    def fit(self, raw_documents: Any, y: Any = None) -> Self:
        """Learns the vocabulary.

        Parameters
        ----------
        raw_documents : iterable of str, Corpus or column
        y : ignored

        Returns
        -------
        self
        """
        if type(self).fit_transform is CountVectorizer.fit_transform:
            self._run_sklearn_checks(text.CountVectorizer.fit_transform, raw_documents)
            self._fit(raw_documents, None, keep=False)
        else:
            # A subclass may count on this call, which scikit-learn makes.
            self.fit_transform(raw_documents)
        return self

    def fit_transform(self, raw_documents: Any, y: Any = None) -> Any:
        """Learns the vocabulary, and counts the documents' terms.

        Parameters
        ----------
        raw_documents : iterable of str, Corpus or column
        y : ignored

        Returns
        -------
        sparse matrix of documents × terms
        """
        self._run_sklearn_checks(text.CountVectorizer.fit_transform, raw_documents)
        return self._fit(raw_documents, None, keep=True)

    def transform(self, raw_documents: Any) -> Any:
        """Counts the terms of the vocabulary in each document.

        Parameters
        ----------
        raw_documents : iterable of str, Corpus or column

        Returns
        -------
        sparse matrix of documents × terms
        """
        return self._transform(raw_documents, None)

    def get_feature_names_out(self, input_features: Any = None) -> Any:
        """The term of each column.

        Parameters
        ----------
        input_features : ignored

        Returns
        -------
        array of str
        """
        terms = self._terms()
        return super().get_feature_names_out(input_features) if terms is None else terms.strings()

    def to_sklearn(self) -> Any:
        """scikit-learn's own vectorizer, fitted as this one is.

        Returns
        -------
        vectorizer
            It can be pickled and used without this package.
        """
        plain = self._plain_class(**self._plain_params())
        if self._vocabulary is not None:
            plain.vocabulary_ = dict(self.vocabulary_)
        for name in vars(self).keys() & {"fixed_vocabulary_", "_tfidf"}:
            setattr(plain, name, deepcopy(getattr(self, name)))
        return plain

    @property
    def vocabulary_(self) -> Any:
        """A dict of each term's column."""
        if self._vocabulary is None:
            raise AttributeError(f"{type(self).__name__!r} object has no attribute 'vocabulary_'")
        return self._vocabulary.columns()

    @vocabulary_.setter
    def vocabulary_(self, columns: Mapping[Any, Any]) -> None:
        self._vocabulary = Vocabulary(None, columns)

    @vocabulary_.deleter
    def vocabulary_(self) -> None:
        self._vocabulary = None

    def __dir__(self) -> list[str]:
        return attributes_but_vocabulary(self)

    def __sklearn_is_fitted__(self) -> bool:
        """scikit-learn's own test would not see ``vocabulary_``, which is a property."""
        return self._vocabulary is not None or any(name.endswith("_") for name in vars(self))

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__()
        if state.pop("_vocabulary", None) is not None:
            terms = self._terms()
            if terms is None or terms.is_escaped:
                state["vocabulary_"] = dict(self.vocabulary_)
            else:
                state["_terms"] = terms.terms
        return archive.versioned(state)

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = archive.current("CountVectorizer", state)
        terms, columns = state.pop("_terms", None), state.pop("vocabulary_", None)
        super().__setstate__(state)
        if columns is not None:
            self.vocabulary_ = columns
        elif terms is not None:
            self._vocabulary = Vocabulary(ColumnTerms(terms))

    def _terms(self) -> ColumnTerms | None:
        return None if self._vocabulary is None else self._vocabulary.terms()

    # In the methods below, `tfidf` weighs the counts unless it is None.

    def _fit(self, X: Any, tfidf: TfidfTransformer | None, keep: bool) -> Any:
        """Returns the matrix if it is to ``keep`` the rows."""
        documents = Documents(X, self.input)
        if self.fixed_vocabulary_:
            counts = self._matrix_of(documents, None)
        elif (matrix := self._on_core(documents, partial(self._learn, tfidf, keep))) is not None:
            return matrix
        else:
            counts = text.CountVectorizer.fit_transform(self, documents.items())
        return counts if tfidf is None else tfidf.fit(counts).transform(counts, copy=False)

    def _learn(
        self,
        tfidf: TfidfTransformer | None,
        keep: bool,
        route: Route,
        documents: Documents,
        limits: _core.Limits,
    ) -> Any:
        """``_fit`` on the core. Without a matrix to return, it returns the vectorizer."""
        dtype, reading = self._dtype(), route.open(documents)
        analyzer, lengths = route.analyzer.for_ngrams(route.ngram_range)
        corpus = _core.TokenizedCorpus(
            reading.input, analyzer, limits, phrases=lengths[1] > 1, keep=keep
        )
        reading.finish()
        n_docs = corpus.n_rows
        low, high = (
            x if isinstance(x, Integral) else x * n_docs for x in (self.min_df, self.max_df)
        )
        terms, patterns, df, tf = _count(corpus, lengths, low, high, limits)
        if route.escapes or (route.allows_controls and lengths[1] > 1 and not terms.is_sorted()):
            order = np.argsort(ColumnTerms(terms, route.escapes).strings(), kind="stable")
            terms, patterns = terms.take(order), patterns[order]
        if self.max_features is not None and len(terms) > self.max_features:
            totals = (df if self.binary else tf)[patterns]
            best = _most_frequent(totals, self.max_features, dtype, self.binary)
            terms, patterns = terms.take(best), patterns[best]
        columns = ColumnTerms(terms, route.escapes)
        self._vocabulary = Vocabulary(columns)
        if tfidf is not None:
            weighting.fit(tfidf, df, patterns, n_docs, dtype)
        return self._build(route, columns, corpus.last_use(), limits, tfidf) if keep else self

    def _transform(self, X: Any, tfidf: TfidfTransformer | None) -> Any:
        if isinstance(X, str) or not self._vocabulary:
            self._run_sklearn_checks(text.CountVectorizer.transform, X)
        return self._matrix_of(Documents(X, self.input), tfidf)

    def _matrix_of(self, documents: Documents, tfidf: TfidfTransformer | None) -> Any:
        def work(route: Route, documents: Documents, limits: _core.Limits) -> Any:
            assert terms is not None
            reading = route.open(documents)
            matrix = self._build(route, terms, reading.input, limits, tfidf)
            reading.finish()
            return matrix

        assert self._vocabulary is not None
        if not self._vocabulary.is_worth_comparing(documents.size):
            self._log_fallback("checking vocabulary_ for edits would take longer")
        elif (terms := self._vocabulary.terms()) is None:
            self._log_fallback("vocabulary_ is not strings with the columns 0, 1, 2 and so on")
        elif (matrix := self._on_core(documents, work, terms.is_escaped)) is not None:
            return matrix
        counts = text.CountVectorizer.transform(self, documents.items())
        return counts if tfidf is None else tfidf.transform(counts, copy=False)

    def _build(
        self,
        route: Route,
        terms: ColumnTerms,
        rows: Any,
        limits: _core.Limits,
        tfidf: TfidfTransformer | None,
    ) -> Any:
        """The matrix of ``rows``, which are an input of the core or a tokenized corpus."""
        if route.builder is None or route.builder[0] is not terms:
            if route.escapes and not terms.is_escaped and has_stand_ins(terms.terms.strings()):
                raise Inexact("a term holds a stand-in for a lone surrogate")
            lengths = route.ngram_range
            route.builder = terms, _core.Transformer(route.analyzer, terms.terms, lengths, limits)
        builder, n_terms, dtype = route.builder[1], len(terms.terms), self._dtype()
        if tfidf is None or (weights := weighting.for_core(tfidf, dtype, n_terms)) is None:
            counts = matrices.build(builder, rows, n_terms, limits, self.binary, dtype)
            return counts if tfidf is None else tfidf.transform(counts, copy=False)
        weight_type = weighting.float_type(dtype)
        matrix = matrices.build(builder, rows, n_terms, limits, self.binary, weight_type, weights)
        if not weighting.is_finite(matrix, weights[1]):
            raise Inexact("a weight is not finite")
        # scikit-learn refuses a matrix without rows.
        return matrix if len(matrix.indptr) > 1 else tfidf.transform(matrix)

    def _dtype(self) -> np.dtype[Any]:
        if self.dtype is None:
            raise Inexact("dtype is None")
        return np.dtype(self.dtype)


def _count(
    tokens: _core.TokenizedCorpus,
    lengths: tuple[int, int],
    low: Any,
    high: Any,
    limits: _core.Limits,
) -> _Counted:
    """The terms whose DF is within bounds, with DF and TF, or scikit-learn's error for none."""

    def count(df_range: tuple[int, int]) -> _Counted:
        terms, (patterns, _, _, df, tf) = tokens.count(lengths, df_range, [0], limits)
        # With one class, a pattern has one cell.
        return terms, patterns, df, tf

    if tokens.n_words and low <= high:
        counted = count((min(math.ceil(low), 2**63), min(math.floor(high), 2**63)))
        if len(counted[0]):
            return counted
    if not (tokens.n_words and len(count((1, 2**63))[0])):
        raise ValueError("empty vocabulary; perhaps the documents only contain stop words")
    if high < low:
        raise ValueError("max_df corresponds to < documents than min_df")
    raise ValueError("After pruning, no terms remain. Try a lower min_df or a higher max_df.")


def _most_frequent(
    totals: Integers, limit: int, dtype: np.dtype[Any], binary: bool
) -> NDArray[np.intp]:
    """Ties fall as NumPy's unstable sort leaves them, so it gets scikit-learn's very array."""
    if dtype.kind not in "bif" or (dtype.itemsize < 4 and not binary):
        raise Inexact(f"scikit-learn's counts wrap around in {dtype}")
    summed = totals.astype(np.zeros(0, dtype).sum().dtype)
    return np.sort((-summed).argsort()[:limit])
