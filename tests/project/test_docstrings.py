"""Every public function and method documents its parameters and its result, in numpydoc."""

import inspect
import re

import pytest

import sentisel_fast as sf


def is_ours(value):
    return str(getattr(value, "__module__", "")).startswith("sentisel_fast")


def public_callables():
    for module in sf, sf.text, sf.distributed:
        for name in module.__all__:
            if not is_ours(value := getattr(module, name)):
                continue
            label = f"{module.__name__}.{name}".removeprefix("sentisel_fast.")
            # Users do not construct the other classes, which the functions return.
            if inspect.isfunction(value) or is_constructed_by_users(value):
                yield label, value
            methods = inspect.getmembers(value, inspect.isroutine) if inspect.isclass(value) else ()
            for method_name, method in methods:
                if is_ours(method) and not method_name.startswith("_"):
                    yield f"{label}.{method_name}", method


def is_constructed_by_users(kind):
    return hasattr(kind, "get_params") or kind.__name__ in ("Analyzer", "Predictor")


def sections(docstring):
    _, *parts = re.split(r"^(\w[\w ]*)\n-{3,}\n", docstring or "", flags=re.MULTILINE)
    return dict(zip(parts[::2], parts[1::2], strict=True))


def parameters(value):
    return {x.name: x for x in inspect.signature(value).parameters.values() if x.name != "self"}


@pytest.mark.parametrize("value", [pytest.param(x, id=label) for label, x in public_callables()])
def test_parameters_and_result_are_documented(value):
    found, expected = sections(inspect.getdoc(value)), parameters(value)
    heads = re.findall(r"^[^\s:][^:\n]*", found.get("Parameters", ""), flags=re.MULTILINE)
    documented = set(re.findall(r"\w+", " ".join(heads)))
    if inspect.isclass(value):
        # A drop-in vectorizer refers to scikit-learn's class, and `**unknown` only raises.
        inherited = parameters(getattr(value, "_plain_class", lambda: None))
        named = {name for name, x in expected.items() if x.kind is not x.VAR_KEYWORD}
        assert documented == named - set(inherited)
    else:
        assert documented == set(expected)
        returns_nothing = inspect.signature(value).return_annotation in (None, "None")
        assert returns_nothing or found.keys() & {"Returns", "Yields"}
