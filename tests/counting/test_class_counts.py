import numpy as np
import pytest
from scipy import sparse

from sentisel_fast.counting.matrices import class_counts as patterns_of


def class_counts(X, classes, n_classes):
    patterns = patterns_of(X, classes, n_classes)
    return patterns.dense("df", n_classes), patterns.dense("tf", n_classes)


@pytest.mark.parametrize("dtype", [bool, np.uint8, np.int32, np.int64, np.uint64, "f4", "f8"])
@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_matrix, sparse.csc_array])
def test_equals_dense_sums(dtype, layout):
    rng = np.random.default_rng(0)
    X, classes = (rng.poisson(0.7, (900, 400)) * 1.5).astype(dtype), rng.integers(3, size=900)
    df, tf = class_counts(layout(X), classes, 4)
    assert np.array_equal(df, [np.count_nonzero(X[classes == c], axis=0) for c in range(4)])
    assert np.array_equal(tf, [X[classes == c].sum(axis=0) for c in range(4)])


@pytest.mark.parametrize("index", [np.int32, np.int64])
def test_stored_zeros_and_repeated_columns_count_as_the_matrix_reads(index):
    X = sparse.csr_array(([2, 3, 0, 1], np.array([1, 1, 0, 1], index), np.array([0, 3, 4], index)))
    df, tf = class_counts(X, np.array([0, 1]), 2)
    assert (df.tolist(), tf.tolist()) == ([[0, 1], [0, 1]], [[0, 5], [0, 1]])
