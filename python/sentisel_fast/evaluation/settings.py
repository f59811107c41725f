"""The checked settings of one evaluation."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from ..common import checks
from ..scoring.methods import MethodLike, check_method
from .classifiers import check_classifier

SIX_METHODS = ("ig", "chi2", "saig", "qer", "dfd", "ocfs")
PROTOCOLS = ("fold", "corpus")
ALL = "all"
# The method's name where no terms are selected.
BASELINE = "all terms"


class Cell(NamedTuple):
    """One way to make a model. It is scored once on each fold."""

    selection: str
    method: str
    k: int | str
    classifier: str


@dataclass(frozen=True)
class Grid:
    """Every method, number of terms, classifier and protocol to try, and how to fold."""

    methods: dict[str, MethodLike]
    method_params: Mapping[str, Mapping[str, Any]]
    # The values of k in ascending order. `baseline` says whether "all" is one too.
    sizes: list[int]
    baseline: bool
    classifiers: dict[str, Any]
    # The values of `selection`: where terms are ranked.
    protocols: list[str]
    cv: int
    n_repeats: int
    seed: int
    binary: bool
    ngram_range: tuple[int, int]
    df_range: tuple[float, float]
    # The user's own, or a list of splits, in place of `cv` folds.
    splitter: Any = None
    has_groups: bool = False

    @classmethod
    def of(
        cls, methods: Any, params: Any, k: Any, classifiers: Any, selection: Any, **settings: Any
    ) -> "Grid":
        methods, params = _named("methods", methods, _function_name), params or {}
        if BASELINE in methods:
            raise ValueError(f"{BASELINE!r} names the baseline. Give the method another name.")
        example = "Give parameters by method, as in {'saig': {'eta': 0.02}}."
        if not isinstance(params, Mapping):
            raise TypeError(f"method_params is a {type(params).__name__}. {example}")
        params = {name if name in methods else name.lower(): x for name, x in params.items()}
        if unknown := params.keys() - methods.keys():
            raise ValueError(
                f"method_params has {min(unknown)!r}, which is not one of {list(methods)}. "
                f"{example}"
            )
        for name, method in methods.items():
            check_method(method, params.get(name))
        sizes = {checks.k_or_all(size) for size in _listed("k", k)}
        classifiers = _named("classifiers", classifiers, lambda model: type(model).__name__)
        return cls(
            methods,
            params,
            sorted(size for size in sizes if size),
            None in sizes,
            {name: check_classifier(model) for name, model in classifiers.items()},
            _protocols(selection),
            **settings,
        )

    def by_name(self) -> "Grid":
        """Without the user's functions and estimators, which may not survive pickling."""
        return replace(
            self,
            methods={name: x if isinstance(x, str) else name for name, x in self.methods.items()},
            method_params={},
            splitter=None if self.splitter is None else type(self.splitter).__name__,
            classifiers={name: name for name in self.classifiers},
        )

    def describe_folds(self) -> str:
        """Of a grid ``by_name``."""
        if self.splitter is not None:
            return f"the splits of a {self.splitter}"
        repeats = f"{self.n_repeats} × " * (self.n_repeats > 1)
        return f"{repeats}{self.cv} stratified folds" + " of whole groups" * self.has_groups

    def sizes_of(self, method: str) -> list[int | str]:
        return [ALL] if method == BASELINE else [*self.sizes]

    @property
    def contenders(self) -> list[str]:
        """The methods that select something, and the baseline."""
        return [*(self.methods if self.sizes else ()), *[BASELINE] * self.baseline]

    def cells(self, selection: str, method: str) -> list[Cell]:
        sizes = self.sizes_of(method)
        return [Cell(selection, method, k, name) for k in sizes for name in self.classifiers]


def _listed(name: str, value: Any) -> list[Any]:
    # An ensemble or a pipeline can be iterated, but is one classifier.
    single = isinstance(value, str) or hasattr(value, "fit") or not isinstance(value, Iterable)
    if not (values := [value] if single else list(value)):
        raise ValueError(f"{name} is empty. Give it at least one value.")
    return values


def _named(name: str, values: Any, name_of: Callable[[Any], str]) -> dict[str, Any]:
    if isinstance(values, Mapping):
        pairs = _listed(name, values.items())
        return {str(key): x.lower() if isinstance(x, str) else x for key, x in pairs}
    listed = [x.lower() if isinstance(x, str) else x for x in _listed(name, values)]
    named: dict[str, Any] = {}
    for value in listed:
        own = key = value if isinstance(value, str) else name_of(value)
        copies = 1
        # A user's function never takes the name of a built-in one beside it.
        while not isinstance(value, str) and (key in named or key in listed):
            copies += 1
            key = f"{own} ({copies})"
        named[key] = value
    return named


def _function_name(function: Any) -> str:
    if function is None:
        return "default"
    function = getattr(function, "func", function)
    return str(getattr(function, "__name__", type(function).__name__)).strip("<>")


def _protocols(selection: Any) -> list[str]:
    asked = _listed("selection", selection)
    if any(name not in (*PROTOCOLS, "both") for name in asked):
        raise ValueError(f"selection={selection!r} is not 'fold', 'corpus' or 'both'.")
    return [name for name in PROTOCOLS if name in asked or "both" in asked]
