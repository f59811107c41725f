"""The core's training rows and solver, against SciPy and scikit-learn."""

from itertools import permutations

import numpy as np
import pytest
from reviews import made_up
from scipy import optimize, sparse, special
from sklearn.linear_model import LogisticRegression

import sentisel_fast as sf
from sentisel_fast import _core
from sentisel_fast.linear import decisions, regression, training_rows
from sentisel_fast.linear.priors import TermStatistics
from sentisel_fast.models.calibration import Calibration

LIMITS = _core.Limits(2, 1 << 30)


def problem(n_classes, n_rows=300, n_terms=25):
    """Rows in the core, and their values and classes as the core orders them."""
    random = np.random.default_rng(n_classes)
    classes = random.integers(n_classes, size=n_rows)
    counts = random.poisson(random.gamma(1, 0.5, (n_classes, n_terms))[classes])
    rows = training_rows.from_matrix(sparse.csr_array(counts), classes, LIMITS)
    values = rows.multiply(np.eye(n_terms, dtype=np.float32), LIMITS).astype(float)
    return rows, values, rows.headers(LIMITS)[1], (counts, classes)


def test_rows_hold_damped_counts_over_the_root_of_their_length():
    _, values, classes, (counts, given) = problem(3)
    damped = np.where(counts > 0, 1 + np.log(np.maximum(counts, 1)), 0)
    expected = damped / np.sqrt(counts.sum(axis=1, keepdims=True) + 30)
    mix = np.random.default_rng(0).random(counts.shape[1])
    np.testing.assert_allclose(
        np.sort(values @ mix + classes), np.sort(expected @ mix + given), 1e-6
    )


@pytest.mark.parametrize("width", [1, 2, 3, 6, 12, 37])
def test_products_equal_dense_ones(width):
    rows, values, _, _ = problem(2, n_rows=20_000)
    random = np.random.default_rng(0)
    dense = random.normal(size=(15_001, width)).astype(np.float32)
    np.testing.assert_allclose(rows.correlate(dense, LIMITS), values[:15_001].T @ dense, atol=1e-3)
    weights = np.abs(dense[:, 0])
    gram = values[:15_001].T * weights @ values[:15_001]
    np.testing.assert_allclose(rows.gram(weights, LIMITS), gram, rtol=1e-4)
    columns, kept = random.permutation(25)[:7], random.random(15_001) < 0.3
    taken = rows.take(columns, kept, LIMITS).multiply(dense[:7], LIMITS)
    np.testing.assert_allclose(taken, values[:15_001][kept][:, columns] @ dense[:7], atol=1e-5)


@pytest.mark.parametrize("n_classes", [2, 3, 5, 10, 20, 37])
def test_the_solver_finds_scikit_learns_model(n_classes):
    rows, values, classes, _ = problem(n_classes)
    variances = np.linspace(0.2, 3, values.shape[1], dtype=np.float32)
    coupling = np.eye(n_classes if n_classes > 2 else 1, dtype=np.float32)
    uneven = np.linspace(0.3, 3, n_classes, dtype=np.float32)
    for cost, class_weights in (2, None), (10, uneven):
        fit = regression.Problem(
            rows, cost * variances, coupling, None, class_weights, tolerance=1e-9
        )
        weights, decided = regression.solve([fit, fit._replace(unseen=rows)], LIMITS)
        (residuals,) = regression.solve([fit], LIMITS, residuals=True)
        np.testing.assert_allclose(decided, values @ weights[:-1] + weights[-1], atol=1e-4)
        scales = np.append(np.sqrt(cost * variances), 1)
        scaled = np.column_stack([values, np.ones(len(values))]) * scales
        theirs = LogisticRegression(fit_intercept=False, tol=1e-9, max_iter=999).fit(
            scaled, classes, None if class_weights is None else class_weights[classes]
        )
        np.testing.assert_allclose(weights, (theirs.coef_ * scales).T, atol=5e-3)
        errors = np.eye(n_classes)[classes] - theirs.predict_proba(scaled)
        np.testing.assert_allclose(residuals, errors[:, -len(coupling) :], atol=1e-3)


def test_purity_is_that_of_all_pairs_of_rows():
    classes = np.random.default_rng(0).integers(3, size=60)
    texts = [f"w{c + n % 4} w{n % 7}" for n, c in enumerate(classes)]
    counts = sf.count(texts, classes)
    shares = (counts.df.sum(axis=1) + 1) / (counts.df.sum() + 3)
    for term, purity in zip(counts.terms, TermStatistics.of(counts.table).purity, strict=True):
        holders = [c for c, text in zip(classes, texts, strict=True) if term in text.split()]
        pairs = [(a == b) / shares[a] for a, b in permutations(holders, 2)]
        expected = np.log(max(np.mean(pairs), 1)) / -np.log(shares.min())
        assert purity == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("n_classes", [2, 5])
def test_the_log_ratio_prior_follows_its_formula(n_classes):
    counts = sf.count(*made_up(300, n_classes))
    sizes = counts.df.sum(axis=1, keepdims=True) + 1
    spread = 2 * np.log(counts.df / sizes * sizes.mean() + 2).std(axis=0)
    np.testing.assert_allclose(
        TermStatistics.of(counts.table).log_ratio_prior(), spread**1.75 + 0.15, rtol=1e-4
    )


def test_coupled_weights_are_a_stationary_point():
    rows, values, classes, _ = problem(4)
    coupling = 0.7 ** np.abs(np.subtract.outer(range(4), range(4))).astype(np.float32)
    fit = regression.Problem(rows, np.ones(values.shape[1], np.float32), coupling, tolerance=1e-9)
    (weights,) = regression.solve([fit], LIMITS)
    values = np.column_stack([values, np.ones(len(values))])
    errors = np.eye(4)[classes] - special.softmax(values @ weights, axis=1)
    np.testing.assert_allclose(weights, values.T @ errors @ coupling, atol=5e-3)


@pytest.mark.parametrize("n_classes", [2, 4])
def test_calibration_undoes_a_known_distortion(n_classes):
    random = np.random.default_rng(0)
    true = random.normal(size=(20_000, n_classes if n_classes > 2 else 1))
    shares = decisions.softmax(true)
    classes = (random.random((len(true), 1)) > shares.cumsum(axis=1)).sum(axis=1)
    distorted = 6 * true + 3 * np.arange(1, true.shape[1] + 1)
    models = [distorted, random.normal(size=true.shape)]
    adjusted = Calibration.fit(models, [0.5, 0.5], classes, np.ones(len(true))).blend(models)
    np.testing.assert_allclose(decisions.softmax(adjusted), shares, atol=0.03)


@pytest.mark.parametrize("seed", range(5))
def test_the_blend_is_the_best_with_no_negative_scale(seed):
    random = np.random.default_rng(seed)
    models = random.normal(size=(3, 2000, 1)) + random.normal(size=(2000, 1))
    logits = np.tensordot(random.normal(0.3, 0.7, 3), models, 1)[:, 0] + 0.5
    classes = (random.random(2000) < special.expit(logits)).astype(int)
    weights = random.random(2000)

    def loss(point):
        margins = (2 * classes - 1) * (np.tensordot(point[:3], models, 1)[:, 0] + point[3])
        return np.average(np.logaddexp(0, -margins), weights=weights)

    best = optimize.minimize(loss, np.ones(4), bounds=[(0, None)] * 3 + [(None, None)])
    calibration = Calibration.fit(models, [1 / 3] * 3, classes, weights)
    assert calibration.scales[0] > 0
    np.testing.assert_allclose([*calibration.scales, *calibration.shifts], best.x, atol=0.03)
