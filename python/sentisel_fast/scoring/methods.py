"""What a ``method=`` argument may be."""

from collections.abc import Callable, Mapping
from typing import Any

from numpy.typing import ArrayLike

from ..common.labels import FEW_CLASSES
from .scores import METHODS, Method

MethodLike = str | Callable[..., ArrayLike]
GREEDY = "greedy"


def default_method(n_classes: int) -> str:
    """Information gain over hundreds of small classes is highest for filler words."""
    return "ig" if n_classes <= FEW_CLASSES else "llr"


def is_greedy(method: MethodLike | None) -> bool:
    return isinstance(method, str) and method.lower() == GREEDY


def check_method(
    method: MethodLike | None, params: Mapping[str, Any] | None = None, has_documents: bool = True
) -> Method | None:
    """The built-in score of that name, or None for the user's own function and for greedy."""
    if not isinstance(params, Mapping | None):
        raise TypeError(
            f"A method's parameters must be a dict, as in {{'eta': 0.02}}, not {params!r}."
        )
    # Neither default method has parameters, so checking either will do.
    method = default_method(2) if method is None else method
    if is_greedy(method) and params:
        raise TypeError(f"{method} has no parameter {min(params)!r}. It has none.")
    if callable(method) or is_greedy(method):
        return None
    if not isinstance(method, str):
        raise TypeError(f"method must be a name or a function of Counts, not {method!r}.")
    if (builtin := METHODS.get(method.lower())) is None:
        names = ", ".join([*METHODS, *[GREEDY] * has_documents])
        raise ValueError(f"No method is named {method!r}. Choose from {names}.")
    if params:
        known = [parameter.name for parameter in builtin.parameters]
        if unknown := params.keys() - set(known):
            has = ", ".join(known) or "none"
            raise TypeError(f"{method} has no parameter {min(unknown)!r}. It has {has}.")
    return builtin


def check_score(
    method: MethodLike | None, params: Mapping[str, Any] | None = None
) -> Method | None:
    """``check_method``, where there are only counts."""
    if is_greedy(method):
        raise ValueError(
            "greedy needs the documents, and counts do not hold them. It works in Vectorizer, "
            "Selector, Classifier and evaluate, and in sentisel train and sentisel evaluate."
        )
    return check_method(method, params, has_documents=False)
