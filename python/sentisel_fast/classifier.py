"""Text to label, as a scikit-learn classifier."""

from __future__ import annotations

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from os import PathLike
from typing import TYPE_CHECKING, Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import NotFittedError

from . import _core
from .analyzer import as_analyzer
from .common import archive, resources
from .common.arrays import read_only
from .counting.documents import in_memory, open_documents
from .linear import regression
from .models import training
from .models.model import Model
from .models.performance import Performance
from .models.testing import Answers
from .report import Report

if TYPE_CHECKING:
    import pandas as pd

_Result = TypeVar("_Result")


# A dataclass again, so that an error about a keyword names this class.
@dataclass(repr=False, eq=False)
class Classifier(training.Parameters, ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A linear model of named terms, with calibrated probabilities.

    Parameters
    ----------
    k : int or "all", optional
        The most terms in the model, all of them whole words and phrases. By default the model keeps
        up to 200,000, and may also use character n-grams if held-out rows show that they help.
    method : str or function of Counts, optional
        How the terms are chosen. With a ``k`` of up to 10,000, the default is ``"greedy"``.
    method_params : dict, optional
    C : float, optional
        Higher regularizes less. By default it is set from held-out training rows.
    optimize : "accuracy" or "f1", default "accuracy"
        With ``"f1"``, ``predict`` uses the thresholds that give the best mean F1 of the classes.
    class_weight : dict or "balanced", optional
        Multiplies the loss of each class's rows, as in scikit-learn.
    ngram_range : (int, int), default (1, 3)
    min_df : int or float, optional
        By default 2, but 1 for the words of a corpus of up to a million tokens. It rises by one for
        each 2.5 million tokens, and then a term also stays if it is in 1% of some class's rows.
    analyzer : Analyzer or the name of a preset, default ``Analyzer(syllables=True)``
    max_df, n_jobs, progress
        As for ``count``.
    lowercase, stop_words : optional
        Override the analyzer's.
    random_state : int, RandomState or None, default 0
        Picks the held-out rows.
    memory_limit : int or str, optional
        Past it, the training rows go to temporary files and are read back in batches. The model
        is the same.

    Attributes
    ----------
    classes_ : array
    terms_ : array of str
        In code-point order. A character n-gram has a star where its word goes on: ``refun*``.
    weights_ : DataFrame
        Each ``term`` with its ``weight``, or with ``weight_<class>`` for three classes or more,
        and the ``class`` that it favours. The strongest come first.
    coef_, intercept_ : arrays
        As in ``LogisticRegression``, for the features that ``transform`` gives.
    thresholds_ : array
        ``predict`` gives the class whose probability is highest when divided by its threshold.
    C_ : float
    held_out_ : Performance or None
        How the same recipe did on training rows that were held out: ``accuracy``, ``baseline``,
        ``by_class`` and ``confusion``. None if there are too few texts.
    held_out_accuracy_ : float or None
    report_ : Report
        The rows that fitting read, used and skipped.

    Examples
    --------
    >>> texts = ["good lamp", "good bulb", "bad lamp", "bad bulb"]
    >>> model = Classifier(k=2).fit(texts, ["pos", "pos", "neg", "neg"])
    >>> model.terms_.tolist(), model.predict(["A good one"]).tolist()
    (['bad', 'good'], ['pos'])
    """

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Learns from texts and their labels, or from a ``Corpus``, in one pass over the text.

        ``sample_weight`` multiplies each row's loss. Nothing is learnt from a row of weight 0.
        """
        return self._with(training.train(X, y, self, sample_weight))

    def predict(self, X: Any) -> NDArray[Any]:
        """A label for every document."""
        return self._fitted().classes[self._read(X, Model.classify)]

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """A row for every document, and a column for each of ``classes_``."""
        return regression.probabilities(self._decide(X))

    def predict_log_proba(self, X: Any) -> NDArray[np.float64]:
        """The log of ``predict_proba``, which stays finite where that rounds to 0."""
        decisions = regression.by_class(self._decide(X))
        return np.asarray(decisions - np.logaddexp.reduce(decisions, axis=1, keepdims=True))

    def decision_function(self, X: Any) -> NDArray[np.float64]:
        """With two classes, the log odds of the second. With more, a column for each class."""
        decisions = self._decide(X)
        return decisions if decisions.shape[1] > 1 else decisions[:, 0]

    def transform(self, X: Any) -> Any:
        """The model's own features: a CSR matrix with a column for each of ``terms_``.

        ``transform(X) @ coef_.T + intercept_`` gives the decision values.
        """
        found = self._read(X, Model.features)
        places = np.argsort(self._fitted().sorted_features[1])
        starts = np.append(0, found.sizes.cumsum(dtype=np.int64))
        matrix = sparse.csr_matrix(
            (found.values, places[found.columns], starts), shape=(len(found.sizes), len(places))
        )
        matrix.sum_duplicates()
        return matrix

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """The names of the columns of ``transform``."""
        return self.terms_.copy()

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Accuracy. Of a ``Corpus``, on the rows that have a text and a label."""
        answers = self._answers(X, y)
        return float(np.average(answers.truth == answers.predicted, weights=sample_weight))

    def test(self, X: Any, y: Any = None) -> Performance:
        """``accuracy``, ``baseline``, ``by_class`` and ``confusion`` on labelled documents."""
        return self._answers(X, y).performance()

    def explain(self, text: str | None, label: Any = None) -> pd.DataFrame:
        """The ``term``, ``count`` and ``contribution`` of each term found, strongest first.

        The contributions and the intercept add up to the decision value for ``label``. By default
        that is ``classes_[1]`` with two classes, and the predicted class with more. The table's
        ``attrs`` hold ``"label"``, ``"intercept"`` and ``"decision"``. What a character n-gram
        adds is credited to the word that holds it.
        """
        import pandas as pd

        model, classes = self._fitted(), self.classes_.tolist()
        if not isinstance(text, str | bytes | None):
            raise TypeError(f"explain takes one text, not a {type(text).__name__}.")
        if label is not None and label not in classes:
            raise ValueError(f"label={label!r} is not one of the classes, {classes!r:.200}.")
        at = None if label is None else classes.index(label)
        with resources.limits(n_jobs=1) as limits:
            matches = model.explain(in_memory([text]), limits, at)
        if len(classes) == 2:
            at = 1 if at is None else at
            output, sign = 0, 1.0 if at else -1.0
        else:
            at = int(model.winners(matches.decisions)[0]) if at is None else at
            output, sign = at, 1.0
        order = matches.strongest()
        terms, counts = model.spell(matches, order), matches.counts[order].astype(np.int64)
        added = sign * matches.values[order]
        table = pd.DataFrame({"term": terms, "count": counts, "contribution": added})
        table.attrs = {
            "label": classes[at],
            "intercept": sign * float(model.weights[-1, output]),
            "decision": sign * float(matches.decisions[0, output]),
        }
        return table

    def save(self, path: str | PathLike[str]) -> None:
        """Writes the terms, the weights and the parameters to one file that ``load`` opens.

        It holds no pickle, and appears whole or not at all.
        """
        self._fitted().save(path)

    def set_params(self, **params: Any) -> Self:
        """As in scikit-learn. ``analyzer__stem`` and the like set one step of the analyzer."""
        prefix = "analyzer__"
        nested = [name for name in params if name.startswith(prefix)]
        if steps := {name.removeprefix(prefix): params.pop(name) for name in nested}:
            params["analyzer"] = as_analyzer(params.get("analyzer", self.analyzer)).replace(**steps)
        super().set_params(**params)
        return self

    @property
    def classes_(self) -> NDArray[Any]:
        return read_only(self._fitted().classes)

    @property
    def terms_(self) -> NDArray[np.object_]:
        return read_only(self._fitted().sorted_features[0])

    @property
    def coef_(self) -> NDArray[np.float64]:
        model = self._fitted()
        return model.weights[model.sorted_features[1]].T.astype(np.float64)

    @property
    def intercept_(self) -> NDArray[np.float64]:
        return np.array(self._fitted().weights[-1], dtype=np.float64)

    @property
    def weights_(self) -> pd.DataFrame:
        import pandas as pd

        weights = self.coef_.T
        names = [f"weight_{x}" for x in self.classes_] if weights.shape[1] > 1 else ["weight"]
        table = pd.DataFrame(weights, columns=names)
        table.insert(0, "term", self.terms_)
        table["class"] = self.classes_[regression.winners(weights)]
        strength = np.ptp(regression.by_class(weights), axis=1)
        return table.take(np.argsort(-strength, kind="stable")).reset_index(drop=True)

    @property
    def C_(self) -> float:
        return self._fitted().cost

    @property
    def thresholds_(self) -> NDArray[np.float64]:
        return regression.softmax(-self._fitted().class_offsets())

    @property
    def held_out_(self) -> Performance | None:
        return self._fitted().held_out_performance()

    @property
    def held_out_accuracy_(self) -> float | None:
        held_out = self._fitted().held_out
        return held_out.accuracy if held_out else None

    @property
    def report_(self) -> Report:
        return deepcopy(self._fitted().report)

    def _decide(self, X: Any) -> NDArray[np.float64]:
        return self._read(X, Model.decide)

    def _read(self, X: Any, work: Callable[[Model, _core.Input, _core.Limits], _Result]) -> _Result:
        model, reading = self._fitted(), open_documents(X, labelled=False, every_row=True)
        with resources.limits(self.n_jobs, self.memory_limit, self.progress) as limits:
            result = work(model, reading.input, limits)
        reading.finish()
        return result

    def _answers(self, X: Any, y: Any) -> Answers:
        with resources.limits(self.n_jobs, self.memory_limit, self.progress) as limits:
            return Answers.of(self._fitted(), X, y, limits)

    def _fitted(self) -> Model:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(
                "This Classifier is not fitted yet. Call fit, or load a saved one."
            )
        return self._model

    def __sklearn_is_fitted__(self) -> bool:
        return "_model" in vars(self)

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import TransformerTags

        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.transformer_tags = TransformerTags(preserves_dtype=[])
        return tags

    def _with(self, model: Model) -> Self:
        self._model = model
        return self


def restore(saved: archive.Saved) -> Classifier:
    """The classifier that ``Classifier.save`` wrote."""
    model = Model.restore(saved)
    return Classifier(**training.restored_parameters(model))._with(model)
