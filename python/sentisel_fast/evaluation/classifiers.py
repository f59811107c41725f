"""The classifiers that have names, and one fit of any classifier."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..ranking import Indices
from .matrix import Matrix

NAMES = ("nb", "svm", "lr", "tree", "knn")


def check_classifier(classifier: Any) -> Any:
    if isinstance(classifier, str):
        if classifier not in NAMES:
            names = ", ".join(NAMES)
            raise ValueError(f"No classifier is named {classifier!r}. Choose from {names}.")
    elif isinstance(classifier, type) or not (
        hasattr(classifier, "fit") and hasattr(classifier, "predict")
    ):
        raise TypeError(
            f"classifiers must be names, or estimators such as LinearSVC(), not {classifier!r:.80}."
        )
    return classifier


def estimator(classifier: Any, seed: int) -> Any:
    """A seeded copy that keeps to one thread. Naive Bayes needs none: the core works it out."""
    from sklearn.base import clone

    model = _named(classifier) if isinstance(classifier, str) else clone(classifier, safe=False)
    for name, value in model.get_params().items() if hasattr(model, "set_params") else ():
        match name.rpartition("__")[2], value:
            case "random_state", None:
                model.set_params(**{name: seed % 2**32})
            case "n_jobs", int():
                model.set_params(**{name: 1})
    return model


def _named(name: str) -> Any:
    if name == "svm":
        from sklearn.svm import LinearSVC

        # The dual solver draws from one random generator for all threads.
        return LinearSVC(dual=False)
    if name == "lr":
        from sklearn.linear_model import LogisticRegression

        return LogisticRegression(max_iter=2000)
    if name == "tree":
        from sklearn.tree import DecisionTreeClassifier

        return DecisionTreeClassifier(criterion="entropy")
    from sklearn.neighbors import KNeighborsClassifier

    return KNeighborsClassifier()


def fit_predict(
    model: Any, train: Matrix, y: NDArray[Any], test: Matrix, columns: Indices, room: int
) -> NDArray[Any]:
    """The labels of ``test`` by a copy of ``model`` that is fitted on ``columns`` of ``train``."""
    from sklearn.base import clone
    from sklearn.utils import get_tags

    dense = (
        hasattr(model, "__sklearn_tags__")
        and not get_tags(model).input_tags.sparse
        and 8 * train.n_rows * len(columns) <= room
    )

    def features(matrix: Matrix) -> Any:
        X = matrix.take(np.arange(matrix.n_rows), columns).to_scipy(np.float64)
        return X.toarray() if dense else X

    model = clone(model, safe=False)
    # OpenMP's limit belongs to the thread that sets it.
    with _openmp().limit(limits=1):
        model.fit(features(train), y)
        return np.asarray(model.predict(features(test)))


@cache
def _openmp() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="openmp")
