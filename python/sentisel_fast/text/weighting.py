"""The work of scikit-learn's ``TfidfTransformer``, done while the core makes the matrix.

The transformer itself holds the settings and the IDF, since recipes such as BM25 read and set them.
"""

import math
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction.text import TfidfTransformer

from .. import _core

_FLOAT32, _FLOAT64 = np.dtype(np.float32), np.dtype(np.float64)


def float_type(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """The type of the weights, for counts of ``dtype``."""
    return _FLOAT32 if dtype.char == "f" else _FLOAT64


def fit(
    tfidf: TfidfTransformer, df: NDArray[Any], patterns: NDArray[Any], n_docs: int, dtype: Any
) -> None:
    """``tfidf.fit`` without a matrix. ``patterns`` gives each term its place in ``df``."""
    tfidf.n_features_in_ = len(patterns)
    if tfidf.use_idf:
        # The same operations as scikit-learn's, so that they round alike.
        dtype, smoothing = float_type(dtype).type, int(tfidf.smooth_idf)
        idf = df.astype(dtype)
        idf += smoothing
        np.log(np.divide(dtype(n_docs + smoothing), idf, out=idf), out=idf)
        idf += 1
        tfidf.idf_ = idf[patterns]


def for_core(tfidf: TfidfTransformer, dtype: Any, n_terms: int) -> "_core.Weighting | None":
    """None if ``tfidf`` is so unusual that it must weigh the counts itself."""
    weight_type, idf = float_type(dtype), getattr(tfidf, "idf_", None)
    is_usual_idf = idf is None or (
        type(idf) is np.ndarray
        and (idf.dtype, idf.shape) == (weight_type, (n_terms,))
        and idf.flags.c_contiguous
    )
    if not (
        type(tfidf) is TfidfTransformer
        and getattr(tfidf, "n_features_in_", None if idf is None else n_terms) == n_terms
        and is_usual_idf
        and tfidf.norm in ("l1", "l2", None)
        and dtype.char in "fdilq"
    ):
        return None
    return partial(_sublinear, weight_type) if tfidf.sublinear_tf else None, idf, tfidf.norm


def is_finite(matrix: Any, idf: NDArray[Any] | None) -> bool:
    """Only the IDF can spoil a weight, so it is checked instead if it is the shorter."""
    if idf is None or (len(idf) < len(matrix.data) and math.isfinite(idf.sum())):
        return True
    # Faster than a test of each weight. An overflow only sends the call to scikit-learn.
    return math.isfinite(matrix.data.dot(matrix.data))


def _sublinear(dtype: np.dtype[Any], highest_count: int) -> NDArray[Any]:
    """The weight of each count from 1 on. Only NumPy's logarithm rounds as scikit-learn's does."""
    return np.asarray(np.log(np.arange(1, highest_count + 1).astype(dtype)) + 1)
