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
from .common.inputs import in_memory
from .counting.documents import open_documents
from .linear import decisions
from .models import testing, training
from .models.measures import Performance
from .models.parameters import Parameters, restored_parameters
from .models.trained import Model
from .report import Report

if TYPE_CHECKING:
    import pandas as pd

_Result = TypeVar("_Result")


# A dataclass again, so that an error about a keyword names this class.
@dataclass(repr=False, eq=False)
class Classifier(Parameters, ClassifierMixin, BaseEstimator):  # type: ignore[misc]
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
        With ``"f1"``, ``predict`` uses the thresholds that give the best mean F1 of the classes
        or tags.
    class_weight : dict or "balanced", optional
        Multiplies the loss of each class's rows, as in scikit-learn, or the odds of each tag.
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
        The classes, or the tags.
    terms_ : array of str
        In code-point order. A character n-gram has a star where its word goes on: ``refun*``.
    weights_ : DataFrame
        Each ``term`` with its ``weight``, or with ``weight_<class>`` for tags or three classes or
        more, and the ``class`` that it favours. The strongest come first.
    coef_, intercept_ : arrays
        As in ``LogisticRegression``, for the features that ``transform`` gives.
    thresholds_ : array
        ``predict`` gives the class whose probability is highest when divided by its threshold,
        or the tags whose probability is above theirs.
    C_ : float
    held_out_ : Performance or None
        How the same recipe did on held-out training rows. None if there are too few texts.
    held_out_accuracy_ : float or None
    report_ : Report
        The rows that fitting read, used and skipped. Surplus copies of a text are ``duplicate``.

    Examples
    --------
    >>> texts = ["good lamp", "good bulb", "bad lamp", "bad bulb"]
    >>> model = Classifier(k=2).fit(texts, ["pos", "pos", "neg", "neg"])
    >>> model.terms_.tolist(), model.predict(["A good one"]).tolist()
    (['bad', 'good'], ['pos'])
    >>> tags = [["late", "broken"], ["late"], ["broken"], []]
    >>> model = Classifier().fit(["late and broken", "late again", "broken lid", "fine"], tags)
    >>> model.predict(["It came late"])
    [['late']]
    """

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None, groups: Any = None) -> Self:
        """Learns from texts and their labels or tags, in one pass over the text.

        Parameters
        ----------
        X : Corpus, iterable of str, or a column
        y : list or column, optional
            A label for each text. For tags, a list or a set for each text, or a matrix of 0 and 1
            with a column for each tag. A ``Corpus`` brings its own.
        sample_weight : list or column of numbers, optional
            Multiplies each row's loss. Nothing is learnt from a row of weight 0.
        groups : list, column or the name of a ``Corpus``'s field, optional
            Rows of one group, such as a product, a thread or a text and its augmented copies, are
            held out together. So ``held_out_`` and the probabilities suit new groups.

        Returns
        -------
        self
        """
        return self._with(training.train(X, y, self, sample_weight, groups))

    def predict(self, X: Any) -> Any:
        """The class of every document, or its tags.

        Parameters
        ----------
        X : Corpus, iterable of str, or a column

        Returns
        -------
        array, or for tags the form that ``y`` had: lists, sets or a matrix of 0 and 1
        """
        return self._read(X, Model.predict)

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """The probability of each class or tag.

        Parameters
        ----------
        X : Corpus, iterable of str, or a column

        Returns
        -------
        array
            A row for every document, and a column for each of ``classes_``.
        """
        return self._fitted().probabilities(self._read(X, Model.decide))

    def confidence(self, X: Any) -> NDArray[np.float64]:
        """The probability that each answer of ``predict`` is right; for tags, that all of them are.

        Parameters
        ----------
        X : Corpus, iterable of str, or a column

        Returns
        -------
        array
            A number for each text, to compare with a ``min_probability`` of ``coverage``.
        """
        return self._read(X, Model.classify)[1]

    def predict_log_proba(self, X: Any) -> NDArray[np.float64]:
        """The log of ``predict_proba``, which stays finite where that rounds to 0.

        Parameters
        ----------
        X : Corpus, iterable of str, or a column

        Returns
        -------
        array
        """
        values = self._read(X, Model.decide)
        if self._fitted().has_tags:
            return np.asarray(-np.logaddexp(0, -values))
        values = decisions.by_class(values)
        return np.asarray(values - np.logaddexp.reduce(values, axis=1, keepdims=True))

    def decision_function(self, X: Any) -> NDArray[np.float64]:
        """The linear model's values, before they become probabilities.

        Parameters
        ----------
        X : Corpus, iterable of str, or a column

        Returns
        -------
        array
            With two classes, the log odds of the second. Otherwise a column for each class or tag.
        """
        values = self._read(X, Model.decide)
        return values[:, 0] if self._is_binary() else values

    def transform(self, X: Any) -> Any:
        """The model's own features. ``transform(X) @ coef_.T + intercept_`` gives its decisions.

        Parameters
        ----------
        X : Corpus, iterable of str, or a column

        Returns
        -------
        CSR matrix
            A row for every document, and a column for each of ``terms_``.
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
        """The names of the columns of ``transform``.

        Parameters
        ----------
        input_features : ignored

        Returns
        -------
        array of str
        """
        return self.terms_.copy()

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Accuracy. With tags, a row is right only if all its tags are.

        Parameters
        ----------
        X : Corpus, iterable of str, or a column
        y : labels or tags, optional
            As for ``fit``. A ``Corpus`` brings its own, and only its rows that have a text and a
            label are tested.
        sample_weight : list or column of numbers, optional

        Returns
        -------
        float
        """
        return self._test(X, y, sample_weight).accuracy

    def test(self, X: Any, y: Any = None) -> Performance:
        """How the model does on labelled documents.

        Parameters
        ----------
        X : Corpus, iterable of str, or a column
        y : labels or tags, optional
            As for ``fit``. A ``Corpus`` brings its own, and only its rows that have a text and a
            label are tested.

        Returns
        -------
        Performance
            Accuracy, F1, each class's figures, ``coverage`` and ``mistakes``.
        """
        return self._test(X, y)

    def explain(self, text: str | None, label: Any = None) -> pd.DataFrame:
        """What each term of a text adds to the decision value for ``label``.

        What a character n-gram adds is credited to the word that holds it.

        Parameters
        ----------
        text : str
        label : one of ``classes_``, optional
            By default ``classes_[1]`` with two classes, and otherwise the predicted class, or the
            tag that is strongest beside its threshold.

        Returns
        -------
        DataFrame
            Each ``term`` with its ``count`` and ``contribution``, strongest first. Its ``attrs``
            hold the ``"label"``, the ``"intercept"``, and the ``"decision"`` that all add up to.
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
        if self._is_binary():
            at = 1 if at is None else at
            output, sign = 0, 1.0 if at else -1.0
        else:
            at = int(model.explained_outputs(matches.decisions)[0]) if at is None else at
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
        """Writes the terms, weights and parameters to one file, for ``load`` or ``Predictor``.

        It holds no pickle, and appears whole or not at all.

        Parameters
        ----------
        path : str or path
        """
        self._fitted().save(path)

    def set_params(self, **params: Any) -> Self:
        """Sets parameters, as in scikit-learn.

        Parameters
        ----------
        **params
            ``analyzer__stem`` and the like set one step of the analyzer.

        Returns
        -------
        self
        """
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
        names = ["weight"] if self._is_binary() else [f"weight_{x}" for x in self.classes_]
        table = pd.DataFrame(weights, columns=names)
        table.insert(0, "term", self.terms_)
        has_tags = self._fitted().has_tags
        by_class = weights if has_tags else decisions.by_class(weights)
        table["class"] = self.classes_[by_class.argmax(axis=1)]
        strength = np.abs(by_class).max(axis=1) if has_tags else np.ptp(by_class, axis=1)
        return table.take(np.argsort(-strength, kind="stable")).reset_index(drop=True)

    @property
    def C_(self) -> float:
        return self._fitted().cost

    @property
    def thresholds_(self) -> NDArray[np.float64]:
        model = self._fitted()
        return np.asarray(model.probabilities(-model.offsets[np.newaxis])[0])

    @property
    def held_out_(self) -> Performance | None:
        tally = self._fitted().held_out
        return None if tally is None else Performance(self.classes_.tolist(), tally)

    @property
    def held_out_accuracy_(self) -> float | None:
        return self._fitted().held_out_accuracy

    @property
    def report_(self) -> Report:
        return deepcopy(self._fitted().report)

    def _is_binary(self) -> bool:
        return len(self.classes_) == 2 and not self._fitted().has_tags

    def _read(self, X: Any, work: Callable[[Model, _core.Input, _core.Limits], _Result]) -> _Result:
        model = self._fitted()
        reading = open_documents(
            X, labelled=False, every_row=True, preferred_text=model.text_fields
        )
        with resources.limits(self.n_jobs, self.memory_limit, self.progress) as limits:
            result = work(model, reading.input, limits)
        reading.finish()
        return result

    def _test(self, X: Any, y: Any, sample_weight: Any = None) -> Performance:
        with resources.limits(self.n_jobs, self.memory_limit, self.progress) as limits:
            return testing.measure(self._fitted(), X, y, limits, sample_weight)[0]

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
        tags.classifier_tags.multi_label = True
        tags.transformer_tags = TransformerTags(preserves_dtype=[])
        return tags

    def __getstate__(self) -> dict[str, Any]:
        state = dict(vars(self))
        return archive.versioned(
            state | (state.pop("_model").pickled() if "_model" in state else {})
        )

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = archive.current("Classifier", state)
        if "_header" in state:
            self._with(Model.unpickled(state))
        self.__dict__.update(state)

    def _with(self, model: Model) -> Self:
        self._model = model
        return self


def restore(saved: archive.Saved) -> Classifier:
    """The classifier that ``Classifier.save`` wrote."""
    model = Model.restore(saved)
    return Classifier(**restored_parameters(model))._with(model)
