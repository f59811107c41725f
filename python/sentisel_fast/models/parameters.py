"""``Classifier``'s parameters, for it and for the command line, which needs no scikit-learn."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, fields
from numbers import Real
from typing import Any

import numpy as np

from ..analyzer import Analyzer
from ..common import checks
from ..scoring.methods import MethodLike, check_method
from .trained import Model

# These change no model, and may not suit the machine that loads it.
_OF_THE_MACHINE = ("n_jobs", "memory_limit", "progress")


@dataclass(repr=False, eq=False)
class Parameters:
    k: int | str | None = None
    method: MethodLike | None = None
    _: KW_ONLY
    method_params: Mapping[str, Any] | None = None
    C: float | None = None
    optimize: str = "accuracy"
    class_weight: Mapping[Any, float] | str | None = None
    # A short list of whole Korean words misses most of the endings that each stem takes.
    analyzer: Analyzer | str = Analyzer(syllables=True)  # noqa: RUF009 (it is frozen)
    ngram_range: tuple[int, int] = (1, 3)
    min_df: float | None = None
    max_df: float = 1.0
    lowercase: bool | None = None
    stop_words: str | Iterable[str] | None = None
    random_state: int | np.random.RandomState | None = 0
    n_jobs: int | None = -1
    memory_limit: int | str | None = None
    progress: bool | None = None


def saved_parameters(parameters: Parameters, analyzer: Analyzer) -> dict[str, Any]:
    """The parameters that shape the model, as JSON values. They resolved to ``analyzer``."""

    def plain(value: Any) -> Any:
        if isinstance(value, Analyzer):
            return value.to_dict()
        if isinstance(value, Mapping):
            return {str(name): plain(item) for name, item in value.items()}
        if isinstance(value, np.generic | np.ndarray):
            return plain(value.tolist())
        if isinstance(value, list | tuple):
            return list(map(plain, value))
        if isinstance(value, str | int | float | None):
            return value
        # A file holds no code. This is no method's name, so fitting again fails and shows it.
        return f"<{getattr(value, '__name__', type(value).__name__)}, which was not saved>"

    given = {field.name: getattr(parameters, field.name) for field in fields(Parameters)}
    if not isinstance(parameters.stop_words, str | list | tuple | None):
        given["stop_words"] = analyzer.stop_words or []
    if isinstance(parameters.class_weight, Mapping):
        # As pairs, since JSON's keys are all strings.
        given["class_weight"] = list(parameters.class_weight.items())
    if isinstance(parameters.random_state, np.random.RandomState):
        given["random_state"] = None
    return {name: plain(value) for name, value in given.items() if name not in _OF_THE_MACHINE}


def restored_parameters(model: Model) -> dict[str, Any]:
    """The parameters that train ``model`` again, as far as its file tells them."""
    given = dict(model.parameters)
    if isinstance(given["analyzer"], dict):
        given["analyzer"] = Analyzer(**given["analyzer"])
    if isinstance(given.get("class_weight"), list):
        given["class_weight"] = dict(given["class_weight"])
    return given | {"ngram_range": model.ngram_range}


def check_parameters(parameters: Parameters) -> None:
    """Before any text is read."""
    checks.k_or_all(parameters.k)
    checks.df_range(1 if parameters.min_df is None else parameters.min_df, parameters.max_df, 0)
    check_method(parameters.method, parameters.method_params)
    if parameters.optimize not in ("accuracy", "f1"):
        raise ValueError(f'optimize must be "accuracy" or "f1", not {parameters.optimize!r}.')
    if (C := parameters.C) is not None:
        if isinstance(C, bool) or not isinstance(C, Real):
            raise TypeError(f"C must be a number, or None to have it tuned, not {C!r}.")
        if not 1e-9 <= float(C) <= 1e9:
            raise ValueError(f"C must be from 1e-9 to 1e9, or None to have it tuned, not {C}.")


def seed_of(random_state: Any) -> int:
    """As in scikit-learn, None draws from NumPy's global generator."""
    if random_state is None or isinstance(random_state, np.random.RandomState):
        return int((random_state or np.random).randint(2**31))
    return checks.whole_number("random_state", random_state, lowest=0)
