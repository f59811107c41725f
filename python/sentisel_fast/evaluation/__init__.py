"""Comparing selection methods: settings -> dataset -> ranked terms -> classifiers -> results."""

from .evaluating import evaluate
from .results import Results

__all__ = ["Results", "evaluate"]
