"""Comparing selection methods: grid -> dataset -> selection -> classifiers -> results."""

from .evaluating import evaluate
from .results import Results

__all__ = ["Results", "evaluate"]
