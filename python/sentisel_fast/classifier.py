"""Text to label, as a scikit-learn classifier."""

from copy import deepcopy
from os import PathLike
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import NotFittedError

from .common import archive, labels, resources
from .common.arrays import read_only
from .corpus import file_set
from .counting.documents import in_memory, is_corpus, open_documents
from .linear import regression
from .models import training
from .models.model import Model
from .report import Report

if TYPE_CHECKING:
    import pandas as pd


class Classifier(training.Parameters, ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A logistic regression on the ``k`` best terms, with calibrated probabilities.

    Parameters
    ----------
    k : int or "all", default 200,000
        The most terms in the model.
    method : str or function of Counts, optional
        How they are chosen. By default ``"greedy"`` for up to 10,000 terms, and ``"ig"`` for more.
    method_params : dict, optional
    C : float, optional
        Higher regularizes less. By default it is tuned on held-out training rows.
    ngram_range : (int, int), default (1, 3)
    min_df : int or float, optional
        By default 2, rising by one for each 2.5 million tokens, and 1 below 100 documents. As it
        rises, a term also stays if it is in 1% of some class's rows, and at least two of them.
    analyzer : Analyzer or the name of a preset, default ``Analyzer(syllables=True)``
    max_df, n_jobs, progress
        As for ``count``.
    lowercase, stop_words : optional
        Override the analyzer's.
    random_state : int, default 0
        Picks the held-out rows.
    memory_limit : int or str, optional
        Past it, the training rows go to temporary files and are read back in batches. The model
        is the same.

    Attributes
    ----------
    classes_ : array
    terms_ : array of str
        In code-point order.
    weights_ : DataFrame
        Each ``term`` with its ``weight``, or with ``weight_<class>`` for three classes or more,
        and the ``class`` that it favours. The strongest come first.
    coef_, intercept_ : arrays
        As in ``LogisticRegression``, for the value ``(1 + ln count) / sqrt(tokens + 30)``.
    C_ : float
    held_out_accuracy_ : float or None
        Of the same recipe, on training rows that were held out. None if there are too few texts.
    report_ : Report
        The rows that fitting read, used and skipped.

    Examples
    --------
    >>> texts = ["good lamp", "good bulb", "bad lamp", "bad bulb"]
    >>> model = Classifier(k=2).fit(texts, ["pos", "pos", "neg", "neg"])
    >>> model.terms_.tolist(), model.predict(["A good one"]).tolist()
    (['bad', 'good'], ['pos'])
    """

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learns from texts and their labels, or from a ``Corpus``, in one pass over the text."""
        return self._with(training.train(X, y, self))

    def predict(self, X: Any) -> NDArray[Any]:
        """A label for every document."""
        return self._fitted().classes[regression.winners(self._decide(X))]

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """A row for every document, and a column for each of ``classes_``."""
        return regression.probabilities(self._decide(X))

    def decision_function(self, X: Any) -> NDArray[np.float64]:
        """With two classes, the log odds of the second. With more, a column for each class."""
        decisions = self._decide(X)
        return decisions if decisions.shape[1] > 1 else decisions[:, 0]

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Accuracy. Of a ``Corpus``, on the rows that have a text and a label."""
        model = self._fitted()
        if y is None and not is_corpus(X):
            raise TypeError("score needs the true labels. Pass y, or a Corpus as X.")
        parts: list[tuple[NDArray[np.float64], NDArray[Any]]]
        with resources.limits(self.n_jobs, self.memory_limit, self.progress) as limits:
            if is_corpus(X):
                if y is not None:
                    raise TypeError("A Corpus has its own labels, so pass no y.")
                rows = file_set(X).open()
                parts = [(model.decide(c.input, limits), c.classes) for c in rows.chunks()]
                names, _ = rows.finish()
            else:
                names, numbers = labels.encode(y)
                parts = [(model.decide(in_memory(X, numbers), limits), numbers)]
        position = {label: at for at, label in enumerate(model.classes.tolist())}
        _refuse_misspelt(names, list(position))
        if position.keys().isdisjoint(names):
            raise ValueError(
                f"None of the labels {names!r:.100} is among the model's classes, "
                f"{list(position)!r:.100}. Label the documents as in training, or use relabel."
            )
        truth = np.array([position.get(label, -1) for label in names])
        hits = [regression.winners(decisions) == truth[numbers] for decisions, numbers in parts]
        return float(np.average(np.concatenate(hits), weights=sample_weight))

    def explain(self, text: str | None, label: Any = None) -> "pd.DataFrame":
        """The ``term``, ``count`` and ``contribution`` of each term found, strongest first.

        The contributions and the intercept add up to the decision value for ``label``. By default
        that is ``classes_[1]`` with two classes, and the predicted class with more. The table's
        ``attrs`` hold ``"label"``, ``"intercept"`` and ``"decision"``.
        """
        import pandas as pd

        model, classes = self._fitted(), self.classes_.tolist()
        if not isinstance(text, str | bytes | None):
            raise TypeError(f"explain takes one text, not a {type(text).__name__}.")
        if label is not None and label not in classes:
            raise ValueError(f"label={label!r} is not one of the classes, {classes!r:.200}.")
        with resources.limits(n_jobs=1) as limits:
            matches = model.match(in_memory([text]), limits)
        if len(classes) == 2:
            at = 1 if label is None else classes.index(label)
            output, sign = 0, 1.0 if at else -1.0
        else:
            at = int(matches.decisions.argmax()) if label is None else classes.index(label)
            output, sign = at, 1.0
        order, added = model.contributions(matches, np.array([output]))
        terms = model.terms.take(matches.terms[order].astype(np.intp)).strings()
        counts = matches.counts[order].astype(np.int64)
        table = pd.DataFrame({"term": terms, "count": counts, "contribution": sign * added})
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

    @property
    def classes_(self) -> NDArray[Any]:
        return read_only(self._fitted().classes)

    @property
    def terms_(self) -> NDArray[np.object_]:
        return read_only(self._fitted().strings)

    @property
    def coef_(self) -> NDArray[np.float64]:
        return self._fitted().weights[:-1].T.astype(np.float64)

    @property
    def intercept_(self) -> NDArray[np.float64]:
        return np.array(self._fitted().weights[-1], dtype=np.float64)

    @property
    def weights_(self) -> "pd.DataFrame":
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
    def held_out_accuracy_(self) -> float | None:
        held_out = self._fitted().held_out
        return held_out.accuracy if held_out else None

    @property
    def report_(self) -> Report:
        return deepcopy(self._fitted().report)

    def _decide(self, X: Any) -> NDArray[np.float64]:
        model, reading = self._fitted(), open_documents(X, labelled=False, every_row=True)
        with resources.limits(self.n_jobs, self.memory_limit, self.progress) as limits:
            decisions = model.decide(reading.input, limits)
        reading.finish()
        return decisions

    def _fitted(self) -> Model:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(
                "This Classifier is not fitted yet. Call fit, or load a saved one."
            )
        return self._model

    def __sklearn_is_fitted__(self) -> bool:
        return "_model" in vars(self)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags

    def _with(self, model: Model) -> Self:
        self._model = model
        return self


def restore(saved: archive.Saved) -> Classifier:
    """The classifier that ``Classifier.save`` wrote."""
    model = Model.restore(saved)
    return Classifier(**training.restored_parameters(model))._with(model)


def _refuse_misspelt(given: list[Any], classes: list[Any]) -> None:
    """Any other unknown label is a miss, since a fold of a grid search may lack a class."""
    known = {spelling: label for label in classes for spelling in _spellings(label)}
    unknown = set(given).difference(classes)
    for label in filter(unknown.__contains__, given):
        if alike := _spellings(label) & known.keys():
            raise ValueError(
                f"The label {label!r} differs from the model's class {known[min(alike)]!r} only in "
                "case or type. Write the labels as in training, or use relabel."
            )


def _spellings(label: Any) -> set[str]:
    """How ``label`` could be written as text, in lower case."""
    text = label.decode(errors="replace") if isinstance(label, bytes) else str(label)
    is_whole = isinstance(label, int) or (isinstance(label, float) and label.is_integer())
    return {text.strip().casefold(), *([f"{int(label)}", f"{int(label)}.0"] if is_whole else [])}
