"""Find the words and phrases that tell classes of text apart, exactly and fast."""

import sys
from importlib import import_module
from os import PathLike
from typing import TYPE_CHECKING, Any

from ._core import __version__
from .old_forms import RetiredModules

if TYPE_CHECKING:
    from .analyzer import Analyzer as Analyzer
    from .classifier import Classifier as Classifier
    from .common.resources import MemoryLimitError as MemoryLimitError
    from .corpus import Corpus as Corpus
    from .corpus import read as read
    from .counting.tokenized import count as count
    from .counts import Counts as Counts
    from .evaluation import Results as Results
    from .evaluation import evaluate as evaluate
    from .findings.concordance.finding import find as find
    from .findings.contrasting import contrast as contrast
    from .findings.results import Findings as Findings
    from .findings.results import Themes as Themes
    from .findings.themes.tagging import tag as tag
    from .findings.themes.theming import themes as themes
    from .models.measures import Performance as Performance
    from .predictor import Predictor as Predictor
    from .report import Report as Report
    from .selector import Selector as Selector
    from .vectorizer import Vectorizer as Vectorizer

# Each name loads on first use, since scikit-learn takes longer to import than most jobs to run.
_MODULES = {
    "Analyzer": "analyzer",
    "Classifier": "classifier",
    "Corpus": "corpus",
    "Counts": "counts",
    "MemoryLimitError": "common.resources",
    "Findings": "findings.results",
    "Performance": "models.measures",
    "Predictor": "predictor",
    "Report": "report",
    "Results": "evaluation",
    "Selector": "selector",
    "Themes": "findings.results",
    "Vectorizer": "vectorizer",
    "contrast": "findings.contrasting",
    "count": "counting.tokenized",
    "evaluate": "evaluation",
    "find": "findings.concordance.finding",
    "read": "corpus",
    "tag": "findings.themes.tagging",
    "themes": "findings.themes.theming",
}

__all__ = ["__version__", "load", *_MODULES]

sys.meta_path.append(RetiredModules())


def load(path: str | PathLike[str]) -> Any:
    """Opens whatever a ``save`` method wrote. Nothing in the file is run as code.

    Parameters
    ----------
    path : str or path

    Returns
    -------
    Counts or Classifier
    """
    from .common import archive

    def restore(saved: archive.Saved) -> Any:
        name = {"counts": "Counts", "classifier": "Classifier"}[saved.header["kind"]]
        return import_module(f".{_MODULES[name]}", __name__).restore(saved)

    return archive.load(path, restore)


def __getattr__(name: str) -> Any:
    if name in ("distributed", "text"):
        return import_module(f".{name}", __name__)
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f".{_MODULES[name]}", __name__), name)
    return value


def __dir__() -> list[str]:
    return sorted(__all__)
