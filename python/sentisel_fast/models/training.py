"""From labelled documents to a model."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..common import resources, splits
from ..common.arrays import Floats, Indices, Mask
from ..linear import copies, decisions, priors, regression
from ..report import Report
from .ensemble import REMEDY, most_columns
from .measures import Performance
from .parameters import Parameters, check_parameters, saved_parameters
from .pruning import SUBWORD
from .tally import Answers, Tally
from .trained import Model, rounded
from .training_set import FEW_COPIES, TrainingSet
from .tuning import Tuning, tune

# The curvature of the log loss, by which each row lowers the variance of its terms' weights.
_CURVATURE = 0.25
# A prior so loose, and a solution so exact, that a repeated text gets its labels' own shares.
_VARIANCE_OF_REPEATS, _TOLERANCE_OF_REPEATS = 10.0, 1e-5


def train(
    X: Any, y: Any, parameters: Parameters, sample_weight: Any = None, groups: Any = None
) -> Model:
    check_parameters(parameters)
    machine = parameters.n_jobs, parameters.memory_limit, parameters.progress
    with resources.limits(*machine) as limits:
        data = TrainingSet.read(X, y, sample_weight, groups, parameters, limits)
        width = data.targets.width
        n_weights = int(min(most_columns(parameters, width), len(data.kinds))) * width
        # The model, and naive Bayes' weights or a copy. The solver reserves its own.
        _reservation = limits.reserve(4 * 3 * n_weights, "the weights", REMEDY)

        # The rows' weights average 1, and scaling every weight is the same as scaling C.
        tuning = tune(data, parameters, parameters.C and parameters.C * (data.mean_weight or 1))
        if groups is not None and data.can_be_tuned and not len(tuning.held_out):
            raise ValueError(
                "groups puts each class in one group, so no row could be held out. "
                "Pass smaller groups, or none."
            )
        columns, weights = _blend(data, tuning)
        used = data.first_copies(copies.MOST_COPIES)
        _fit_repeats(weights, data, columns, used)
        if data.targets.tags is not None:
            weights[-1] += _tag_tilts(data)
        held_out = _held_out_tally(data, tuning, columns, weights)

    order, counts = np.argsort(columns), data.counts
    terms, subwords = np.split(columns[order], [np.count_nonzero(columns < counts.n_terms)])
    n_copies = int(np.count_nonzero(data.weights) - np.count_nonzero(used))
    report = replace(counts.report, repeats=splits.share_of_repeats(data.digests[used]))
    return Model(
        analyzer=data.analyzer,
        ngram_range=counts.ngram_range,
        terms=counts.table.terms.take(terms),
        subwords=data.subwords.take(subwords - counts.n_terms),
        pivot=data.pivot,
        classes=data.targets.names,
        tag_form=data.tag_form.kind if data.tag_form else None,
        weights=rounded(weights.take(np.append(order, -1), axis=0)),
        offsets=tuning.offsets,
        text_fields=data.text_fields,
        parameters=saved_parameters(parameters, data.analyzer),
        cost=float(parameters.C or tuning.cost),
        report=report + Report(0, -n_copies, {"duplicate": n_copies}),
        held_out=held_out,
        held_out_accuracy=Performance([], held_out).accuracy if held_out else None,
    )


def _blend(data: TrainingSet, tuning: Tuning) -> tuple[Indices, Floats]:
    """The model's columns, and their weights with a last row of intercepts."""
    ensemble, solved, lacks_held_out = tuning.fitted
    weights = ensemble.blend(solved, tuning.calibration)
    if lacks_held_out:
        first = np.flatnonzero(scales := tuning.calibration.scales)[0]
        variances = ensemble.regressions[first].times(tuning.cost * scales[first]).variances
        _update(weights, data, ensemble.columns, data.mask(tuning.held_out), variances)
    return ensemble.columns, weights


def _fit_repeats(weights: Floats, data: TrainingSet, columns: Indices, used: Mask) -> None:
    """The blend suits new texts, but a text that repeats must get the shares of its own labels."""
    repeated = used & splits.is_among(data.digests, data.digests[used & ~data.learnt])
    if repeated.any():
        counted = np.column_stack([repeated, data.first_copies(1)])[repeated]
        ones = counted.astype(np.float32) / data.scales[repeated, np.newaxis]
        n_copies, n_texts = data.take(columns, repeated).correlate(ones, data.limits).T
        # A term of only a few copies, such as an id, would fit those and leave the text as it was.
        is_used = (n_copies > FEW_COPIES) & (data.kinds[columns] != SUBWORD)
        # A term of many repeated texts, as in oversampled data, is one that new texts have too.
        variances = _VARIANCE_OF_REPEATS * is_used / np.maximum(n_texts, 1) ** 2
        _update(weights, data, columns, repeated, variances, _TOLERANCE_OF_REPEATS)


def _update(
    weights: Floats,
    data: TrainingSet,
    columns: Indices,
    new: Mask,
    variances: NDArray[Any],
    tolerance: float | None = None,
) -> None:
    """Fits ``weights`` to some more rows, mostly by the terms that the earlier rows do not use.

    This is Bayes' rule from a prior of these ``variances``, with a diagonal Laplace approximation
    of what the earlier rows taught.
    """
    limits, rows, tags = data.limits, data.take(columns, new), data.targets.tags
    earlier = (data.learnt & ~new) * data.scales * data.weights
    precision = _CURVATURE * data.rows.correlate(earlier[:, np.newaxis], limits)[columns, 0]
    problem = regression.Problem(
        rows,
        variances=(variances / (1 + priors.scaled(variances, precision))).astype(np.float32),
        coupling=np.eye(data.targets.width, dtype=np.float32),
        tags=tags,
        class_weights=data.class_weights.astype(np.float32) if tags is None else None,
        baseline=regression.decide(rows, weights, limits),
        intercept_variance=0,
        tolerance=tolerance,
    )
    weights += regression.solve([problem], limits)[0]


def _tag_tilts(data: TrainingSet) -> Floats:
    """A tag's weight multiplies its odds."""
    return np.log(np.maximum(data.class_weights, 1e-30)).astype(np.float32)


def _held_out_tally(
    data: TrainingSet, tuning: Tuning, columns: Indices, weights: Floats
) -> Tally | None:
    if not len(tuning.held_out):
        return None
    rows, values, has_tags = tuning.held_out, tuning.decisions, data.targets.tags is not None
    if has_tags:
        values = values + _tag_tilts(data)
    elif len(unspared := tuning.unspared):
        # Count a class with one text as a held-out error, in favour of the likeliest other class.
        theirs = regression.decide(data.take(columns, data.mask(unspared)), weights, data.limits)
        theirs = decisions.by_class(theirs)
        theirs[np.arange(len(unspared)), data.classes[unspared]] = -np.inf
        rows, values = np.append(rows, unspared), np.vstack([decisions.by_class(values), theirs])
    predicted, probabilities, _ = decisions.answers(values, tuning.offsets, has_tags)
    truth = data.targets.truth(data.classes[rows])
    by_row = None if data.mean_weight is None else data.weights[rows] * data.mean_weight
    probabilities = probabilities.astype(np.float32)
    return Tally.of(
        Answers(data.ids[rows], truth, predicted, probabilities, by_row, data.units[rows])
    )
