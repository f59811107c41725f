"""``TfidfVectorizer``."""

from collections.abc import Callable, Iterable
from typing import Any, Self

import numpy as np
from sklearn.feature_extraction import text

from .counting import CountVectorizer
from .routes import DEFAULT_PATTERN


class TfidfVectorizer(CountVectorizer, text.TfidfVectorizer):  # type: ignore[misc]
    """scikit-learn's ``TfidfVectorizer``, with its parameters, attributes and results.

    Documents may also be a ``Corpus``, or an Arrow or Polars column.

    Parameters
    ----------
    n_jobs : int, default -1
        Threads. -1 uses every core. For the other parameters, see scikit-learn's class.

    Examples
    --------
    >>> TfidfVectorizer().fit_transform(["good lamp", "bad lamp"]).toarray().round(2).tolist()
    [[0.0, 0.81, 0.58], [0.81, 0.0, 0.58]]
    """

    # The name that pickles hold.
    __module__ = "sentisel_fast.text"
    _plain_class = text.TfidfVectorizer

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
        dtype: Any = np.float64,
        norm: str | None = "l2",
        use_idf: bool = True,
        smooth_idf: bool = True,
        sublinear_tf: bool = False,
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
            n_jobs=n_jobs,
        )
        self.norm = norm
        self.use_idf = use_idf
        self.smooth_idf = smooth_idf
        self.sublinear_tf = sublinear_tf

    def fit(self, raw_documents: Any, y: Any = None) -> Self:
        """Learns the vocabulary and the IDF.

        Parameters
        ----------
        raw_documents : iterable of str, Corpus or column
        y : ignored

        Returns
        -------
        self
        """
        self._run_sklearn_checks(text.TfidfVectorizer.fit, raw_documents)
        self._fit(raw_documents, self._tfidf, keep=False)
        return self

    def fit_transform(self, raw_documents: Any, y: Any = None) -> Any:
        """Learns the vocabulary and the IDF, and weighs the documents' terms.

        Parameters
        ----------
        raw_documents : iterable of str, Corpus or column
        y : ignored

        Returns
        -------
        sparse matrix of documents × terms
        """
        self._run_sklearn_checks(text.TfidfVectorizer.fit_transform, raw_documents)
        return self._fit(raw_documents, self._tfidf, keep=True)

    def transform(self, raw_documents: Any) -> Any:
        """Weighs the terms of the vocabulary in each document.

        Parameters
        ----------
        raw_documents : iterable of str, Corpus or column

        Returns
        -------
        sparse matrix of documents × terms
        """
        if not hasattr(self, "_tfidf"):
            # Not fitted, which scikit-learn words in several ways.
            return text.TfidfVectorizer.transform(self, raw_documents)
        return self._transform(raw_documents, self._tfidf)
