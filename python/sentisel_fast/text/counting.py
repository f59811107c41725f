"""``CountVectorizer``."""

import math
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction import text

from .. import _core
from ..counting import matrices
from ..counting.vocabulary import attributes_but_vocabulary
from .base import DropIn
from .documents import Documents
from .routes import DEFAULT_PATTERN, Inexact, Route
from .vocabulary import Columns, columns_of, terms_of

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
    # The vocabulary, in either form or both. Some that a user sets can only be a dict.
    _terms: _core.Terms | None = None
    _columns: Columns | None = None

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
        """Learns the vocabulary."""
        if type(self).fit_transform is CountVectorizer.fit_transform:
            self._fit(text.CountVectorizer.fit_transform, raw_documents, keep=False)
        else:
            # A subclass may count on this call, which scikit-learn makes.
            self.fit_transform(raw_documents)
        return self

    def fit_transform(self, raw_documents: Any, y: Any = None) -> Any:
        """Learns the vocabulary, and returns the document-term matrix."""
        return self._fit(text.CountVectorizer.fit_transform, raw_documents, keep=True)

    def transform(self, raw_documents: Any) -> Any:
        """The document-term matrix."""
        if isinstance(raw_documents, str) or (self._terms is None and not self._columns):
            self._check_as(text.CountVectorizer.transform, raw_documents)
        return self._transform(Documents(raw_documents, self.input), self._matrix, self._weigh)

    def get_feature_names_out(self, input_features: Any = None) -> Any:
        """The term of each column."""
        terms = self._current_terms()
        return super().get_feature_names_out(input_features) if terms is None else terms.strings()

    def to_sklearn(self) -> Any:
        """scikit-learn's own vectorizer, fitted as this one is. It does not need this package."""
        plain = self._unparameterized().set_params(**self._plain_params())
        if hasattr(self, "vocabulary_"):
            plain.vocabulary_ = dict(self.vocabulary_)
        if hasattr(self, "fixed_vocabulary_"):
            plain.fixed_vocabulary_ = self.fixed_vocabulary_
        return plain

    @property
    def vocabulary_(self) -> dict[Any, Any]:
        """Each term's column."""
        if self._columns is None:
            if self._terms is None:
                raise AttributeError(
                    f"{type(self).__name__!r} object has no attribute 'vocabulary_'"
                )
            self._columns = columns_of(self._terms)
        return self._columns

    @vocabulary_.setter
    def vocabulary_(self, columns: Mapping[Any, Any]) -> None:
        self._columns = Columns(columns)
        self._columns.is_edited = True

    @vocabulary_.deleter
    def vocabulary_(self) -> None:
        self._terms = self._columns = None

    def __dir__(self) -> list[str]:
        return attributes_but_vocabulary(self)

    def _current_terms(self) -> _core.Terms | None:
        if self._columns is not None and self._columns.is_edited:
            self._terms, self._columns.is_edited = terms_of(self._columns), False
        return self._terms

    def _fit(self, checks: Callable[[Any, Any], Any], X: Any, keep: bool) -> Any:
        self._check_as(checks, X)
        documents = Documents(X, self.input)
        if self.fixed_vocabulary_:
            counts = self._transform(documents, self._counts, lambda counts: counts)
        elif (matrix := self._on_core(documents, partial(self._learn, keep))) is not None:
            return matrix
        else:
            counts = text.CountVectorizer.fit_transform(self, documents.items())
        self._learn_weights(np.bincount(counts.indices, minlength=counts.shape[1]), counts.shape[0])
        return self._weigh(counts) if keep else self

    def _learn(self, keep: bool, route: Route, documents: Documents, limits: _core.Limits) -> Any:
        """Sets the terms and their weights. Returns the matrix if it is to ``keep`` the rows."""
        dtype = self._dtype()
        reading = route.open(documents)
        analyzer, lengths = route.analyzer.for_ngrams(route.ngram_range)
        tokens = _core.TokenizedCorpus(
            reading.input, analyzer, limits, phrases=lengths[1] > 1, keep=keep
        )
        reading.finish()
        n_docs = tokens.n_rows
        low, high = (
            x if isinstance(x, Integral) else x * n_docs for x in (self.min_df, self.max_df)
        )
        terms, patterns, df, tf = _count(tokens, lengths, low, high, limits)
        if route.allows_controls and lengths[1] > 1 and not terms.is_sorted():
            order = np.argsort(terms.strings())
            terms, patterns = terms.take(order), patterns[order]
        if self.max_features is not None and len(terms) > self.max_features:
            totals = (df if self.binary else tf)[patterns]
            best = _most_frequent(totals, self.max_features, dtype, self.binary)
            terms, patterns = terms.take(best), patterns[best]
        self._terms, self._columns = terms, None
        self._learn_weights(df, n_docs, patterns)
        if not keep:
            return self
        return self._matrix(self._transformer(route, limits), tokens.last_use(), limits)

    def _transform(
        self, documents: Documents, build: Callable[..., Any], finish: Callable[[Any], Any]
    ) -> Any:
        """``build`` makes the matrix on the core, and ``finish`` makes it of scikit-learn's."""

        def work(route: Route, documents: Documents, limits: _core.Limits) -> Any:
            self._dtype()
            transformer, reading = self._transformer(route, limits), route.open(documents)
            matrix = build(transformer, reading.input, limits)
            reading.finish()
            return matrix

        if self._current_terms() is not None:
            matrix = self._on_core(documents, work)
            if matrix is not None:
                return matrix
        return finish(text.CountVectorizer.transform(self, documents.items()))

    def _transformer(self, route: Route, limits: _core.Limits) -> _core.Transformer:
        terms: Any = self._terms
        if route.builder is None or route.builder[0] is not terms:
            route.builder = (
                terms,
                _core.Transformer(route.analyzer, terms, route.ngram_range, limits),
            )
        return route.builder[1]  # type: ignore[no-any-return]

    def _dtype(self) -> np.dtype[Any]:
        if self.dtype is None:
            raise Inexact
        return np.dtype(self.dtype)

    def _counts(self, transformer: _core.Transformer, rows: Any, limits: _core.Limits) -> Any:
        return matrices.build(transformer, rows, self._width(), limits, self.binary, self.dtype)

    def _width(self) -> int:
        return len(self._terms or ())

    # TfidfVectorizer replaces these four.

    _matrix = _counts

    def _learn_weights(self, df: Integers, n_docs: int, patterns: Integers | None = None) -> None:
        """``df`` is by term, unless ``patterns`` gives each term its place in it."""

    def _weigh(self, counts: Any) -> Any:
        return counts

    def _unparameterized(self) -> Any:
        return text.CountVectorizer()

    def __getstate__(self) -> dict[str, Any]:
        terms, state = self._current_terms(), super().__getstate__()
        columns = state.pop("_columns", None)
        if terms is None and columns is not None:
            state["vocabulary_"] = dict(columns)
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if "vocabulary_" in vars(self):
            self.vocabulary_ = self.__dict__.pop("vocabulary_")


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
        # In these types scikit-learn's counts wrap around.
        raise Inexact
    summed = totals.astype(np.zeros(0, dtype).sum().dtype)
    return np.sort((-summed).argsort()[:limit])
