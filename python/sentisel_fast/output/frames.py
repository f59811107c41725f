"""pandas frames that hold users' text. pandas would print its control characters as they are."""

import pandas as pd

from ..common import escaping


class EscapedFrame(pd.DataFrame):
    """A frame that prints control characters spelt out. Its values are unchanged."""

    @property
    def _constructor(self) -> type["EscapedFrame"]:
        return EscapedFrame

    def __repr__(self) -> str:
        return "\n".join(map(escaping.visible, super().__repr__().split("\n")))


def printable(frame: pd.DataFrame) -> pd.DataFrame:
    """``frame``, or an ``EscapedFrame`` of it if printing it could steer a terminal."""
    texts = (column.tolist() for _, column in frame.items() if column.dtype.kind == "O")
    labels = (axis.tolist() for axis in frame.axes if axis.dtype.kind == "O")
    text = "".join("".join(map(str, values)) for values in [*labels, *texts])
    # pandas spells these three out itself.
    text = text.replace("\n", "").replace("\r", "").replace("\t", "")
    return frame if escaping.visible(text) == text else EscapedFrame(frame)
