"""Brings what earlier releases saved into today's form. No other module knows an old form.

A file's header has its ``format_version``, and so has the state of a pickle from version 3 on.
Such a pickle names only public classes. Earlier ones also name private classes, in modules that
are gone: ``RetiredModules`` stands in for those, with classes that just hold the values.
"""

import re
from collections.abc import Callable
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, Self

State = dict[str, Any]


class _Attributes:
    """Stands in for a dataclass. Unpickling fills its ``vars``."""


class _Items(tuple[Any, ...]):
    """Stands in for a named tuple."""

    def __new__(cls, *items: Any) -> Self:
        return super().__new__(cls, items)


def _moved_performance(name: str) -> Any:
    """A module's ``__getattr__``, so that the public class is imported only for a pickle of it."""
    if name != "Performance":
        raise AttributeError(name)
    return import_module(__package__).Performance


# No new module may take one of these names.
_RETIRED: dict[str, dict[str, Any]] = {
    "evaluation.grid": {"Grid": _Attributes, "Cell": _Items},
    "evaluation.run": {"Outcome": _Attributes},
    "evaluation.selection": {"Selection": _Items},
    "findings.records": dict.fromkeys(
        ["Background", "Comparison", "Contrast", "Finding", "Quote", "Trend"], _Items
    ),
    "models.model": {"Model": _Attributes, "HeldOut": _Items},
    "models.performance": {"__getattr__": _moved_performance},
}


class RetiredModules:
    """A finder for ``sys.meta_path``, and the loader of what it finds."""

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        package, _, module = name.partition(".")
        loader: Any = self
        return ModuleSpec(name, loader) if package == __package__ and module in _RETIRED else None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        vars(module).update(_RETIRED[module.__name__.partition(".")[2]])


def upgrade_file(header: State, arrays: State) -> None:
    """Changes a file's header and arrays in place. The caller then checks them."""
    if header["format_version"] == 1 and header["kind"] == "counts":
        header["labelled"] = _were_labelled(header["classes"])
        header.setdefault("kept", None)
        arrays.update(_sparse_counts(arrays.pop("df"), arrays.pop("tf"), len(header["classes"])))
    if header["format_version"] < 3:
        for holder in header, header.get("parameters") or {}:
            if isinstance(holder.get("analyzer"), dict):
                holder["analyzer"] = _old_steps(holder["analyzer"])
        if header["kind"] == "counts" and header["analyzer"]:
            header["analyzer"] = _steps_of_counts(header["analyzer"], arrays["term_utf8"])
        if header["kind"] == "classifier":
            _upgrade_model(header, arrays, len(arrays["term_lengths"]))


def upgraded_state(kind: str, state: State) -> State:
    """The pickled state of the public class ``kind``, as it would be pickled today."""
    return state if "format_version" in state else _UNVERSIONED[kind](state)


def analyzer_from_dict(settings: State) -> Any:
    """Pickles up to version 2 call this as ``analyzer._from_dict``."""
    return import_module(__package__).Analyzer(**_old_steps(settings))


def _old_steps(steps: State) -> State:
    """``fold`` and ``brackets`` are newer, and stay off so that texts give the same terms.

    Any two letters used to pass for a language, and then meant no rules.
    """
    try:
        import_module(__package__).Analyzer(language=steps["language"])
    except ValueError:
        steps = steps | {"language": "und"}
    return steps | {"fold": False, "brackets": False}


def _steps_of_counts(steps: State, term_utf8: Any) -> State:
    """Counts take the newer steps, so as to add to new counts, unless a term would change."""
    is_arabic = any(steps[name] in ("ar", "arabic") for name in ("language", "stem", "stop_words"))
    # The first two bytes of the full-width and half-width forms.
    if is_arabic or re.search(rb"\xef[\xbc-\xbe]", term_utf8.data):
        return steps
    return {name: value for name, value in steps.items() if name not in ("fold", "brackets")}


def _with_plain_terms(state: State) -> State:
    """The core's list of terms used to be pickled as an object."""
    terms = state.get("_terms")
    return state if terms is None else state | {"_terms": terms.parts()}


def _counts(state: State) -> State:
    import numpy as np

    if "df" in state:
        dense = state["df"].astype(np.uint64), state["tf"].astype(np.uint64)
        term_patterns, lengths, *cells = _sparse_counts(*dense, len(state["classes"])).values()
        state["_patterns"] = term_patterns, np.append(0, lengths.cumsum()), *cells
        state["labelled"] = _were_labelled(state["classes"].tolist())
    state = _with_plain_terms({"_kept": None} | state)
    if analyzer := state["analyzer"]:
        steps = _steps_of_counts(analyzer.to_dict(), state["_terms"][0])
        state["analyzer"] = type(analyzer)(**steps)
    return state


def _drop_in(state: State) -> State:
    """``TfidfVectorizer`` kept its IDF beside a ``_tfidf`` that was never fitted."""
    idf = state.pop("_idf", None)
    if state.pop("_weighting", None) is not None:
        columns: Any = state.get("_terms") or state.get("vocabulary_", idf)
        state["_tfidf"].n_features_in_ = len(columns)
        if idf is not None:
            state["_tfidf"].idf_ = idf
    return _with_plain_terms(state)


def _upgrade_model(header: State, arrays: State, n_terms: int) -> None:
    """Version 1 had no parameters, fields or pivot. Neither it nor version 2 had tags."""
    for name, value in {"text_fields": (), "pivot": 30.0, "tag_form": None}.items():
        header.setdefault(name, value)
    if not header.get("parameters"):
        header["parameters"] = {"k": n_terms, "analyzer": header["analyzer"]}
    header["held_out_accuracy"] = (header.pop("held_out") or [None])[0]
    if "held_out_tally" in arrays:
        arrays["held_out_pairs"] = arrays.pop("held_out_tally")


def _classifier(state: State) -> State:
    """The model used to be pickled as an object, and not in the form of its file."""
    if "_model" not in state:
        return state
    header = dict(vars(state.pop("_model")))
    terms, subwords = header.pop("terms"), header.pop("subwords", None)
    names = "weights", "offsets", "held_out_tally"
    arrays = {name: header.pop(name) for name in names if header.get(name) is not None}
    if subwords is not None:
        arrays["subword_utf8"], arrays["subword_offsets"] = subwords.parts()
    header["classes"], header["report"] = header["classes"].tolist(), vars(header["report"])
    header["analyzer"] = header["analyzer"].to_dict()
    _upgrade_model(header, arrays, len(terms))
    return state | {"_header": header, "_terms": terms.parts(), "_arrays": arrays}


def _performance(state: State) -> State:
    tally = {"pairs": state["_tally"]}
    return {"labels": state["_labels"], "tally": tally, "n_unknown": state["_n_unknown"]}


def _results(state: State) -> State:
    return {
        "grid": {"splitter": None, "has_groups": False} | vars(state["_grid"]),
        "outcomes": {name: vars(outcome) for name, outcome in state["_outcomes"].items()},
    }


def _findings(state: State) -> State:
    """The records were pickled as tuples of these fields."""

    def named(fields: str, items: _Items) -> State:
        return dict(zip(fields.split(), items, strict=True))

    comparison, findings, trends, background, report = state["contrast"]
    settings = "classes sizes within source near window comparable n_tests n_significant html"
    row = "number phrase documents share share_rest ratio ratio_low ratio_high q variants quotes"
    return {
        "comparison": named(settings, comparison),
        "findings": [named(row, finding) for finding in findings],
        "trends": {field: named("values sizes inside outside", x) for field, x in trends.items()},
        "background": named("total by_class", background),
        "report": report,
        "theming": None,
    }


def _were_labelled(classes: list[Any]) -> bool:
    """Version 1 did not record it, but gave texts without labels a class of this name."""
    return classes != ["all"]


def _sparse_counts(df: Any, tf: Any, n_classes: int) -> State:
    """Version 1 held DF and TF as dense arrays. Each term gets a pattern of its own."""
    import numpy as np

    if not (df.shape == tf.shape and df.shape[:-1] == (n_classes,)):
        raise ValueError("its terms, classes and counts do not fit together")
    terms, classes = np.nonzero(df.T | tf.T)
    return {
        "term_patterns": np.arange(df.shape[1], dtype=np.uint32),
        "pattern_lengths": np.bincount(terms, minlength=df.shape[1]).astype(np.int64),
        "cell_classes": classes.astype(np.uint16),
        "cell_df": df[classes, terms],
        "cell_tf": tf[classes, terms],
    }


_UNVERSIONED: dict[str, Callable[[State], State]] = {
    "Classifier": _classifier,
    "Counts": _counts,
    "CountVectorizer": _drop_in,
    "Findings": _findings,
    "Performance": _performance,
    "Results": _results,
    "Vectorizer": _with_plain_terms,
}
