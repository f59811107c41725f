"""CSV, TSV and sheets: the separator, then the header, then the columns."""

from .layout import settle
from .sample import Table
from .separator import best_split, has_separator, split

__all__ = ["Table", "best_split", "has_separator", "settle", "split"]
