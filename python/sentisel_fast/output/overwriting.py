"""Keeps a command's output from destroying its inputs, or any other reviews."""

import inspect
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..common.atomic import is_stream
from ..corpus import file_set, read
from ..reading.files import STDIN, find

# How our own outputs start. `read` would take many of them for lines or tables of reviews.
_OWN_OUTPUTS = (
    # Predictions.
    rb'\{"label": .*, "probabilities": \{',
    rb'label,"?p_',
    # The table of top.
    rb'[| ]*term\W+score\W+class\W+(df|documents)|\[\{"term": .*, "score": .*, "class": ',
    # The tables of evaluate, as CSV, text or Markdown, as JSON, and as LaTeX.
    rb"[| ]*dataset\W+(selection|documents|k|method\W+(k|fold|rank))\b",
    rb'\[(\]|\{"dataset": [^{]*"(selection|documents|k|fold|rank)": )',
    rb"\\begin\{tabular\}",
    # The table of find.
    rb'[| ]*row\W+start\W+end\W+left\W+match\b|\[\{"row": \d+, "start": \d+, "end": ',
    # Findings, as CSV or Markdown, and as JSON.
    rb"(\| )?class\W+phrase\W+documents\b",
    rb'\[\{"class": .*?, "phrase": ',
    # Pictures and pages.
    rb"\x89PNG|%PDF|<\?xml.*\s*<!DOCTYPE svg|<!doctype html>",
)
PARQUET_MARK = b"sentisel_fast.predictions"
"""A key in the footer, since all Parquet files start alike."""
_START_BYTES = 1 << 16


def check_output(output: Path, inputs: Iterable[str | Path], options: Mapping[str, Any]) -> None:
    """Refuses an output that is one of ``inputs``, or that holds reviews.

    ``inputs`` are paths, globs, folders or ``-``. ``options`` are the command's, of which those
    that ``read`` takes may be needed to see the reviews.
    """
    if not output.is_file():
        return
    remedy = "Choose another output, or pass --force to replace it."
    own = output.stat()
    if any(os.path.samestat(own, other) for other in _statuses(inputs)):
        raise ValueError(f"{output} is also an input, and would be lost. {remedy}")
    if is_stream(output) or _is_own_output(output):
        return
    names = inspect.signature(read).parameters.keys() - {"paths", "on_error"}
    reading = {name: x for name, x in options.items() if name in names and x not in (None, ())}
    if _holds_reviews(output, reading) or _holds_reviews(output, {}):
        raise ValueError(f"{output} seems to hold reviews, which would be lost. {remedy}")


def _statuses(inputs: Iterable[str | Path]) -> Iterator[os.stat_result]:
    for pattern in inputs:
        # A missing input is the command's to report, and `--negators a,b` names no file.
        with suppress(OSError):
            yield from (os.stat(0 if path == STDIN else path) for path in find(pattern))


def _is_own_output(path: Path) -> bool:
    with open(path, "rb") as file:
        start = file.read(_START_BYTES)
        if start.startswith(b"PAR1"):
            file.seek(max(path.stat().st_size - _START_BYTES, 0))
            return PARQUET_MARK in file.read()
    return any(re.match(pattern, start) for pattern in _OWN_OUTPUTS)


def _holds_reviews(path: Path, options: dict[str, Any]) -> bool:
    try:
        corpus = read(path.absolute(), on_error="skip", **options)
        chunks = file_set(corpus).open(labelled=False).chunks()
        return any(any(chunk.texts()) for chunk in chunks)
    except ImportError:
        # A workbook or a Parquet file, which only an extra could look into.
        return True
    except ValueError:
        return False
