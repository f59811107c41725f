"""What planning asks of a file of any format."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, NamedTuple

from ... import _core
from ..detect import roles
from ..fields import Layout
from ..files import File
from ..options import Options
from ..projection import Projection, Request

RestoreLabels = Callable[[list[Any]], list[Any]]
"""From labels as the Rust reader spells them, to the values that a table holds."""


class Piece(NamedTuple):
    """Consecutive rows of a file, which one worker at a time reads."""

    part: _core.Part
    size: int | None
    """In the unit of the part's progress."""
    first_row: int = 0


class Source(ABC):
    """An open file. It keeps the first bytes that it read, so `settle` may be retried on a pipe."""

    has_fields = True
    """Whether the user can choose the text and the label."""
    marks_are_labels = False
    """Whether `NA` and `nan` are real labels, as in a file's name, and not missing values."""

    def __init__(self, file: File, options: Options) -> None:
        self.file, self.options = file, options

    @abstractmethod
    def layout(self) -> Layout:
        """The file's own fields."""

    def settle(self, request: Request) -> Layout:
        """All the fields, with the text and the label chosen."""
        layout = self.layout().with_constants(self.file.partitions)
        return roles.choose(layout, self.options, request)

    @abstractmethod
    def pieces(self, projection: Projection) -> list[Piece]:
        """Called once, after `settle`."""

    def has_class_names(self, layout: Layout) -> bool:
        """Whether the labels are the names of numbers that the file stores."""
        return False

    def label_restorer(self, layout: Layout) -> RestoreLabels | None:
        """None for a format whose labels are only text."""
        return None
