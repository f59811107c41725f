"""scikit-learn's own tests of its text vectorizers, from the installed package, on our classes."""

import importlib.util
import sys

import pytest

from sentisel_fast import text


@pytest.fixture
def global_random_seed():
    """scikit-learn's conftest would supply it."""
    return 42


def upstream_tests():
    spec = importlib.util.find_spec("sklearn.feature_extraction.tests.test_text")
    # Registered, since some tests pickle its functions.
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    # Its decorators take the classes while it loads, so they are swapped where it imports them.
    with pytest.MonkeyPatch.context() as patch:
        for name in text.__all__:
            patch.setattr(f"sklearn.feature_extraction.text.{name}", getattr(text, name))
        spec.loader.exec_module(module)
    assert module.TfidfVectorizer is text.TfidfVectorizer
    return {name: test for name, test in vars(module).items() if name.startswith("test_")}


globals().update(upstream_tests())
