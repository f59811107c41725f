"""The classifiers that have names, and one fit of any classifier."""

from copy import deepcopy
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..common.process_settings import thread_pools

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


class Fitter:
    """A classifier that is seeded and keeps to one thread, for any number of fits.

    Naive Bayes needs none, since the core works it out from the counts.
    """

    def __init__(self, classifier: Any, seed: int, dense_bytes: int) -> None:
        from sklearn.base import clone
        from sklearn.utils import get_tags

        model = _named(classifier) if isinstance(classifier, str) else clone(classifier, safe=False)
        for name, value in model.get_params().items() if hasattr(model, "set_params") else ():
            match name.rpartition("__")[2], value:
                case "random_state", None:
                    model.set_params(**{name: seed % 2**32})
                case "n_jobs", int():
                    model.set_params(**{name: 1})
        needs_dense = hasattr(model, "__sklearn_tags__") and not get_tags(model).input_tags.sparse
        self._model, self._dense_bytes = model, dense_bytes if needs_dense else 0

    def fit_predict(self, train: Any, y: NDArray[Any], test: Any) -> NDArray[Any]:
        X_train, X_test = train.astype(np.float64), test.astype(np.float64)
        if 8 * (train.shape[0] + test.shape[0]) * train.shape[1] <= self._dense_bytes:
            X_train, X_test = X_train.toarray(), X_test.toarray()
        model = deepcopy(self._model)
        # OpenMP's limit belongs to the thread that sets it.
        with thread_pools("openmp").limit(limits=1):
            model.fit(X_train, y)
            return np.asarray(model.predict(X_test)).ravel()


def _named(name: str) -> Any:
    if name == "svm":
        from sklearn.svm import LinearSVC

        # The dual solver draws from one random generator for all threads. The primal one
        # needs thousands of steps on the raw counts of long reviews.
        return LinearSVC(dual=False, max_iter=100_000)
    if name == "lr":
        from sklearn.linear_model import LogisticRegression

        # The default solver takes up to twice as long on raw counts, if it converges.
        return LogisticRegression(solver="newton-cg")
    if name == "tree":
        from sklearn.tree import DecisionTreeClassifier

        return DecisionTreeClassifier(criterion="entropy")
    from sklearn.neighbors import KNeighborsClassifier

    return KNeighborsClassifier()
