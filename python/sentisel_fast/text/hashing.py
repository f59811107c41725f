"""``HashingVectorizer``."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.feature_extraction import text

from .. import _core
from ..counting import matrices
from ..counting.documents import Documents
from .base import DropIn
from .routes import DEFAULT_PATTERN, Inexact, Route


class HashingVectorizer(DropIn, text.HashingVectorizer, auto_wrap_output_keys=None):  # type: ignore[misc,call-arg]
    """scikit-learn's ``HashingVectorizer``, with its parameters, attributes and results.

    Documents may also be a ``Corpus``, or an Arrow or Polars column.

    Parameters
    ----------
    n_jobs : int, default -1
        Threads. -1 uses every core. For the other parameters, see scikit-learn's class.

    Examples
    --------
    >>> matrix = HashingVectorizer(norm=None, alternate_sign=False).transform(["good good lamp"])
    >>> matrix.shape, sorted(matrix.data.tolist())
    ((1, 1048576), [1.0, 2.0])
    """

    # The name that pickles hold.
    __module__ = "sentisel_fast.text"
    _plain_class = text.HashingVectorizer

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
        n_features: int = 2**20,
        binary: bool = False,
        norm: str | None = "l2",
        alternate_sign: bool = True,
        dtype: Any = np.float64,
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
            n_features=n_features,
            binary=binary,
            norm=norm,
            alternate_sign=alternate_sign,
            dtype=dtype,
        )
        self.n_jobs = n_jobs

    def transform(self, X: Any) -> Any:
        """Counts each document's terms in the columns that their hashes give.

        Parameters
        ----------
        X : iterable of str, Corpus or column

        Returns
        -------
        sparse matrix of documents × n_features
        """
        if isinstance(X, str) or self.ngram_range[0] > self.ngram_range[1]:
            self._run_sklearn_checks(text.HashingVectorizer.transform, X)
        documents = Documents(X, self.input)
        matrix = self._on_core(documents, self._hash)
        # scikit-learn refuses to make a matrix without rows.
        if matrix is None or len(matrix.indptr) == 1:
            return super().transform(documents.items())
        return matrix

    def to_sklearn(self) -> Any:
        """scikit-learn's own vectorizer with these parameters.

        Returns
        -------
        vectorizer
            It can be pickled and used without this package.
        """
        return text.HashingVectorizer(**self._plain_params())

    def _hash(self, route: Route, documents: Documents, limits: _core.Limits) -> Any:
        dtype, width = np.dtype(self.dtype), self.n_features
        if dtype.char not in "fdilq" or self.norm not in ("l1", "l2", None):
            raise Inexact("the core has no such dtype or norm")
        if route.escapes:
            raise Inexact("a lone surrogate cannot be hashed")
        if route.builder is None:
            if not (isinstance(width, int | np.integer) and 0 < width < 2**31):
                raise Inexact("n_features is out of range")
            signed = bool(self.alternate_sign)
            route.builder = _core.Hasher(route.analyzer, route.ngram_range, int(width), signed)
        if self.norm and dtype.kind != "f":
            dtype = np.dtype(np.float64)
        reading, weighting = route.open(documents), (None, None, self.norm)
        matrix = matrices.build(
            route.builder, reading.input, width, limits, self.binary, dtype, weighting
        )
        reading.finish()
        return matrix

    def _matrix_settings(self) -> object:
        return self.n_features, self.alternate_sign
