"""Serving a saved model, with only NumPy installed."""

from collections.abc import Iterable
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .common import archive, resources
from .common.arrays import read_only
from .common.inputs import in_memory
from .models.trained import Model


class Predictor:
    """The answers of a model that ``Classifier.save`` or ``sentisel train`` wrote.

    It runs the code that ``Classifier`` and ``sentisel predict`` run, so its answers are theirs.
    It imports only NumPy, and threads may share one.

    Parameters
    ----------
    path : str or path
    n_jobs : int, default -1
        Threads for a long list of texts. -1 uses every core.

    Attributes
    ----------
    classes_ : array
        The classes, or the tags.

    Examples
    --------
    >>> import tempfile
    >>> from sentisel_fast import Classifier
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     Classifier().fit(["good", "bad"], ["pos", "neg"]).save(f"{folder}/model.npz")
    ...     predictor = Predictor(f"{folder}/model.npz")
    >>> predictor.predict(["A good lamp"]).tolist()
    ['pos']
    """

    def __init__(self, path: str | PathLike[str], *, n_jobs: int | None = -1) -> None:
        self._serve(Model.load(path), n_jobs)

    @property
    def classes_(self) -> NDArray[Any]:
        return read_only(self._model.classes)

    def predict(self, X: Iterable[str | None]) -> Any:
        """The class of each text, or its tags.

        Parameters
        ----------
        X : list or column of str

        Returns
        -------
        array, or for tags the form that they had in training: lists, sets or a matrix of 0 and 1
        """
        return self._model.predict(in_memory(X), self._limits)

    def predict_proba(self, X: Iterable[str | None]) -> NDArray[np.float64]:
        """The probability of each class or tag.

        Parameters
        ----------
        X : list or column of str

        Returns
        -------
        array
            A row for each text, and a column for each of ``classes_``.
        """
        return self._model.probabilities(self._model.decide(in_memory(X), self._limits))

    def confidence(self, X: Iterable[str | None]) -> NDArray[np.float64]:
        """The probability that each answer of ``predict`` is right; for tags, that all of them are.

        Parameters
        ----------
        X : list or column of str

        Returns
        -------
        array
            A number for each text, to compare with a ``min_probability`` of ``coverage``.
        """
        return self._model.classify(in_memory(X), self._limits)[1]

    def _serve(self, model: Model, n_jobs: int | None) -> None:
        self._model, self._n_jobs = model, n_jobs
        # Made once, since that takes as long as predicting a short text.
        self._limits = resources.default_limits(n_jobs=n_jobs)

    def __getstate__(self) -> dict[str, Any]:
        return archive.versioned(self._model.pickled() | {"n_jobs": self._n_jobs})

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = archive.current("Predictor", state)
        self._serve(Model.unpickled(state), state["n_jobs"])
