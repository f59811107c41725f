"""``TfidfVectorizer``."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction import text

from .. import _core
from ..counting import matrices
from .counting import CountVectorizer, Integers
from .routes import DEFAULT_PATTERN

_WEIGHTING = "norm", "use_idf", "smooth_idf", "sublinear_tf"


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
    # As in scikit-learn, these parameters keep the values that they had in fitting.
    _weighting: dict[str, Any] | None = None
    _idf: Any = None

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
        """Learns the vocabulary and the IDF."""
        self._fit(text.TfidfVectorizer.fit, raw_documents, keep=False)
        return self

    def fit_transform(self, raw_documents: Any, y: Any = None) -> Any:
        """Learns the vocabulary and the IDF, and returns the weighted document-term matrix."""
        return self._fit(text.TfidfVectorizer.fit_transform, raw_documents, keep=True)

    def transform(self, raw_documents: Any) -> Any:
        """The weighted document-term matrix."""
        if self._weighting is None:
            # Not fitted, which scikit-learn words in several ways.
            return text.TfidfVectorizer.transform(self, raw_documents)
        return super().transform(raw_documents)

    @property
    def idf_(self) -> Any:
        """The inverse document frequency of each column."""
        return text.TfidfVectorizer.idf_.fget(self) if self._idf is None else self._idf

    @idf_.setter
    def idf_(self, value: Any) -> None:
        text.TfidfVectorizer.idf_.fset(self, value)
        self._weighting, self._idf = self._weighting or self._weighting_params(), value

    def _weighting_params(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _WEIGHTING}

    def _float_type(self) -> type[np.floating[Any]]:
        return np.float32 if np.dtype(self.dtype).char == "f" else np.float64

    def _learn_weights(self, df: Integers, n_docs: int, patterns: Integers | None = None) -> None:
        if n_docs == 0:
            # For its error.
            text.TfidfTransformer().fit(np.zeros((0, len(df))))
        self._weighting, self._idf = self._weighting_params(), None
        if self.use_idf:
            # The same operations as scikit-learn's, so that they round alike.
            dtype, smoothing = self._float_type(), int(self.smooth_idf)
            idf = df.astype(dtype)
            idf += smoothing
            np.log(np.divide(dtype(n_docs + smoothing), idf, out=idf), out=idf)
            idf += 1
            self._idf = idf if patterns is None else idf[patterns]

    def _matrix(self, transformer: _core.Transformer, rows: Any, limits: _core.Limits) -> Any:
        settings: Any = self._weighting
        dtype, idf, width = self._float_type(), self._idf, self._width()
        is_usual_idf = idf is None or (
            type(idf) is np.ndarray
            and idf.dtype == dtype
            and idf.shape == (width,)
            and idf.flags.c_contiguous
        )
        is_usual_norm = settings["norm"] in ("l1", "l2", None)
        if not (is_usual_idf and is_usual_norm and np.dtype(self.dtype).char in "fdilq"):
            return self._weigh(self._counts(transformer, rows, limits))
        tf = partial(_sublinear, dtype) if settings["sublinear_tf"] else None
        weighting = tf, idf, settings["norm"]
        matrix = matrices.build(transformer, rows, width, limits, self.binary, dtype, weighting)
        # scikit-learn refuses a matrix without rows.
        return matrix if len(matrix.indptr) > 1 else self._weigh(matrix)

    def _weigh(self, counts: Any) -> Any:
        settings: Any = self._weighting
        transformer = text.TfidfTransformer(**settings | {"use_idf": False}).fit(counts[:1])
        if self._idf is not None:
            transformer.idf_ = self._idf
        return transformer.transform(counts, copy=False)

    def _unparameterized(self) -> Any:
        if self._weighting is None:
            return text.TfidfVectorizer()
        # Fitting to one empty text is the public way to give it its inner transformer.
        plain = text.TfidfVectorizer(
            vocabulary=self.vocabulary_, lowercase=False, **self._weighting
        )
        with np.errstate(divide="ignore"):
            plain.fit([""])
        if self._idf is not None:
            plain.idf_ = np.array(self._idf)
        return plain


def _sublinear(dtype: type, highest_count: int) -> NDArray[Any]:
    """The weight of each count from 1 on. Only NumPy's logarithm rounds as scikit-learn's does."""
    return np.log(np.arange(1, highest_count + 1).astype(dtype)) + 1
