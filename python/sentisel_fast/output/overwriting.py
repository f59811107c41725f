"""Keeps a command from replacing any file but our own earlier output."""

import csv
import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from ..common import archive, escaping
from ..common.atomic import is_stream
from ..reading.files import STDIN, find
from .binary import MARK

_COUNTS = r"((df_.*|tf_.*|%.*|documents)\n)+"
_METRIC = r"(accuracy|precision|recall|f1|f1_micro)\n"
_FIGURES = r"(share|ratio|impact)(_rest|_low|_high)?|q|interval|trend|example|documents"
# The columns of each table that we write, with a line break after each name. A table to which a
# user has added a column is no longer ours.
_OWN_HEADERS = (
    # predict
    r"label\n(probabilities\n|(p_.*\n){2,}|(class_\d+\np_\d+\n)+)"
    r"(answered\n)?(intercept\nterms\n)?",
    # top
    rf"term\nscore\nclass\n{_COUNTS}",
    # evaluate's scores, tests, and descriptions of the terms
    rf"dataset\nselection\nmethod\nk\nclassifier\n({_METRIC}std\n|repeat\nfold\n({_METRIC}){{5}})",
    r"dataset\nmethod\nfold\ncorpus\ninflation\n",
    r"dataset\nselection\n(F\np_value|method\nother\ndifference\np_value(\np_holm)?)\n",
    r"dataset\nselection\nmethod\nk\nshared\nstability\n",
    rf"dataset\n(selection\n)?method\nrank\nterm\nscore\nclass\n({_COUNTS})?",
    r"dataset\n(selection\n)?method\nk\nstop_words\npunctuation\nsparsity\n",
    r"dataset\n(selection\n)?documents\nclasses\nterms\nsparsity\n(removed\n)?",
    r"dataset\n(selection\n)?k\nmethod\nother\noverlap\n",
    # find
    r"row\nstart\nend\nleft\nmatch\nright\nfile\nlabel\n(.*_field\n)*",
    # contrast and themes
    rf"class\n(phrase|theme)\n(({_FIGURES}|phrases|variants)\n){{2,}}",
)
_OWN_HEADER = re.compile("|".join(_OWN_HEADERS))
# An empty JSON table, a page, or a picture whose metadata names us.
_OWN_STARTS = re.compile(
    rb"\[\]\n\Z"
    rb"|<!doctype html>\s.{0,500}content=\"default-src 'none'; style-src 'unsafe-inline'"
    rb"|(\x89PNG|<\?xml).{0,2000}sentisel_fast\.plots",
    re.DOTALL,
)
_SAMPLE_BYTES = 1 << 20
_REMEDY = "Choose another output, or pass --force to replace it."


def refuse_input(output: Path, inputs: Iterable[str | Path]) -> None:
    """``inputs`` are paths, globs, folders or ``-``."""
    if output.is_file() and any(os.path.samestat(output.stat(), x) for x in _statuses(inputs)):
        raise ValueError(f"{output} is also an input, and would be lost. {_REMEDY}")


def refuse_edited(output: Path) -> None:
    """For a file that users edit, whatever it now holds."""
    if _has_contents(output):
        raise ValueError(f"{output} exists, and may hold your edits. {_REMEDY}")


def refuse_foreign(output: Path, names: Sequence[str] = ()) -> None:
    """``names`` are columns about to be written, which our earlier table may have had too."""
    if _has_contents(output) and not _is_own(output, names):
        raise ValueError(f"{output} exists, and is not sentisel's own earlier output. {_REMEDY}")


def _has_contents(path: Path) -> bool:
    return path.is_file() and not is_stream(path) and path.stat().st_size > 0


def _statuses(inputs: Iterable[str | Path]) -> Iterator[os.stat_result]:
    for pattern in inputs:
        # A missing input is the command's to report, and `--negators a,b` names no file.
        with suppress(OSError):
            yield from (os.stat(0 if path == STDIN else path) for path in find(pattern))


def _is_own(path: Path, names: Sequence[str]) -> bool:
    with open(path, "rb") as file:
        start = file.read(_SAMPLE_BYTES)
        file.seek(max(path.stat().st_size - _SAMPLE_BYTES, 0))
        end = file.read()
    if start.startswith(b"PK"):
        return archive.is_saved(path) or end.endswith(MARK + b"table")
    if start.startswith((b"PAR1", b"%PDF")):
        return MARK in end
    if _OWN_STARTS.match(start):
        return True
    header = _header(start.decode(errors="replace"))
    if _has_a_column_for_each_method(header):
        return True
    # In CSV, a name that looks like a formula has an apostrophe before it.
    expected = {mark + escaping.visible(name) for name in names for mark in ("", "'")}
    # Kept fields come last.
    n_own = max((at + 1 for at, name in enumerate(header) if name not in expected), default=0)
    starts = ("".join(f"{name}\n" for name in header[:n]) for n in range(n_own, len(header) + 1))
    return (not n_own and 0 < len(header) == len(names)) or any(map(_OWN_HEADER.fullmatch, starts))


def _has_a_column_for_each_method(header: list[str]) -> bool:
    """Whether this is evaluate's ``by_dataset``."""
    if header[:2] != ["dataset", "selection"] or len(header) == 2:
        return False
    # Most commands start sooner without the scores.
    from ..scoring import methods, scores

    return set(header[2:]) <= {*scores.METHODS, methods.GREEDY, "all terms"}


def _header(text: str) -> list[str]:
    """The names in the header of a table in any text format, or the keys of its first object."""
    line = re.sub(r"\A\\begin\{tabular\}.*\n\\toprule\n", "", text).partition("\n")[0].strip()
    try:
        if line.startswith(("{", "[{")):
            return list(json.JSONDecoder().raw_decode(line.removeprefix("["))[0])
        if line.startswith("|") or line.endswith("\\"):
            return re.split(" [|&] ", line.replace("\\", "").strip("| "))
        return re.split("  +", line) if re.match(r"\w+  ", line) else next(csv.reader([line]), [])
    except (ValueError, csv.Error):
        return []
