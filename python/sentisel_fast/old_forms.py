"""Brings what earlier releases saved into today's form. No other module knows an old form.

A file's header has its ``format_version``, and so has the state of a pickle from version 3 on.
Such a pickle names only public classes. Earlier ones also name private classes, in modules that
are gone: ``RetiredModules`` stands in for those, with classes that just hold the values.
"""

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


# No new module may take one of these names.
_RETIRED: dict[str, dict[str, Any]] = {
    "evaluation.grid": {"Grid": _Attributes, "Cell": _Items},
    "evaluation.run": {"Outcome": _Attributes},
    "evaluation.selection": {"Selection": _Items},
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


def upgraded_state(kind: str, state: State) -> State:
    """The pickled state of the public class ``kind``, as it would be pickled today."""
    return state if "format_version" in state else _UNVERSIONED[kind](state)


def analyzer_from_dict(settings: State) -> Any:
    """Pickles up to version 2 call this as ``analyzer._from_dict``."""
    return import_module(__package__).Analyzer(**settings)


def _with_plain_terms(state: State) -> State:
    """The core's list of terms used to be pickled as an object."""
    terms = state.get("_terms")
    return state if terms is None else state | {"_terms": terms.parts()}


def _counts(state: State) -> State:
    import numpy as np

    if "df" in state:
        dense = state["df"].astype(np.uint64), state["tf"].astype(np.uint64)
        of_terms, lengths, *cells = _sparse_counts(*dense, len(state["classes"])).values()
        state["_patterns"] = of_terms, np.append(0, lengths.cumsum()), *cells
        state["labelled"] = _were_labelled(state["classes"].tolist())
    return _with_plain_terms({"_kept": None} | state)


def _results(state: State) -> State:
    return {
        "grid": {"splitter": None, "has_groups": False} | vars(state["_grid"]),
        "outcomes": {name: vars(outcome) for name, outcome in state["_outcomes"].items()},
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
    "Counts": _counts,
    "CountVectorizer": _with_plain_terms,
    "Results": _results,
    "Vectorizer": _with_plain_terms,
}
