"""CSV, TSV and sheets: the separator, and then the header."""

from .header import layout, settle
from .sample import TableSample
from .separator import best_split, has_separator, split

__all__ = ["TableSample", "best_split", "has_separator", "layout", "settle", "split"]
