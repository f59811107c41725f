"""pandas frames that hold users' text. pandas would print its control characters as they are."""

import itertools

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
    for values in itertools.chain(labels, texts):
        # A few at a time, since the joined text is copied, at four bytes a letter if one is wide.
        for start in range(0, len(values), 256):
            text = "".join(map(str, values[start : start + 256]))
            # pandas spells these three out itself.
            text = text.replace("\n", "").replace("\r", "").replace("\t", "")
            if escaping.visible(text) != text:
                return EscapedFrame(frame)
    return frame
