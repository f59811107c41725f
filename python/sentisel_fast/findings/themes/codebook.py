"""Codebooks: themes and their phrases, from a dict or a table, and back to a table."""

import re
import unicodedata
import warnings
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, compress
from os import PathLike
from pathlib import Path
from typing import Any

from ...analyzer import Analyzer
from ...corpus import Corpus, file_set, read
from ...output import tables
from ..concordance import query
from ..results import Themes

Phrase = str | Sequence[str]
Codebook = dict[str, list[Phrase]]

_COLUMNS = ("theme", "phrase")
_MOST_NAMED = 5
_LIST = re.compile(r"[,;|，、]")
# Our own CSV files put an apostrophe before what a spreadsheet would take for a formula.
_FORMULA_GUARD = re.compile(r"^'(?=[=+\-@])")


def load(given: Any, analyzer: Analyzer) -> Codebook:
    """From a dict, a file, a frame or a result. ``analyzer`` can look for each of its phrases."""
    if isinstance(given, Themes):
        given = given.codebook
    if isinstance(given, Mapping):
        codebook = {name: _checked(name, phrases, analyzer) for name, phrases in given.items()}
    elif isinstance(given, str | PathLike) or hasattr(given, "columns"):
        try:
            codebook = _from_table(read(given, text="phrase", header=True), analyzer)
        except ValueError as error:
            # The reader's advice is to name an encoding, but that option is the corpus's.
            place, is_undecodable, _ = str(error).partition("not valid UTF-8")
            if not is_undecodable:
                raise
            advice = 'Save the codebook as "CSV UTF-8" or as .xlsx.'
            raise ValueError(f"{place}not valid UTF-8. {advice}") from None
    else:
        raise TypeError(
            "codebook must be a dict from each theme to its phrases, or a file or a frame with "
            f"the columns theme and phrase, not {given!r:.60}."
        )
    if not codebook:
        raise ValueError("The codebook has no themes.")
    return codebook


def save(
    codebook: Mapping[str, Sequence[Phrase]], path: str | PathLike[str], force: bool = False
) -> None:
    """Writes a row for each phrase. Without ``force`` it replaces no file: one may hold edits."""
    if Path(path).suffix.lower() not in tables.EXACT_FORMATS:
        raise ValueError(f"{path} must end in one of {', '.join(tables.EXACT_FORMATS)}.")
    if not force and Path(path).exists():
        raise FileExistsError(f"{path} exists, and may hold edits. Pass force=True to replace it.")
    columns = {
        "theme": [name for name, phrases in codebook.items() for _ in phrases],
        "phrase": [as_text(x) for phrases in codebook.values() for x in phrases],
    }
    tables.Table(columns).save(path, replaceable=False)


def as_text(phrase: Phrase) -> str:
    return phrase if isinstance(phrase, str) else " ".join(phrase)


def warn_of_unmatched(codebook: Codebook, has_match: Sequence[bool]) -> None:
    """``has_match`` has an entry for each phrase of each theme, in order."""
    named = (f"{as_text(x)!r} ({name})" for name, phrases in codebook.items() for x in phrases)
    unmatched = [x for x, is_matched in zip(named, has_match, strict=True) if not is_matched]
    if unmatched:
        more = len(unmatched) - _MOST_NAMED
        phrases = compress(chain(*codebook.values()), (not x for x in has_match))
        has_list = any(_LIST.search(as_text(x)) for x in phrases)
        warnings.warn(
            f"No text matches {len(unmatched):,} of the codebook's {len(has_match):,} phrases: "
            + ", ".join(unmatched[:_MOST_NAMED])
            + (f" and {more:,} more." if more > 0 else ".")
            + " A cell is one phrase, so give each of a list its own row." * has_list,
            stacklevel=4,
        )


def _checked(name: Any, given: Any, analyzer: Analyzer) -> list[Phrase]:
    if not isinstance(name, str):
        raise TypeError(f"A theme's name must be a str, not {name!r:.60}.")
    where = f"codebook[{name!r}]"
    if isinstance(given, set | frozenset):
        given = sorted(given)
    phrases = query.phrase_list([given] if isinstance(given, str) else given, where)
    for phrase in phrases:
        query.parse(phrase, analyzer, f"In {where}, the phrase")
    return list(dict.fromkeys(x if isinstance(x, str) else tuple(x) for x in phrases))


def _from_table(table: Corpus, analyzer: Analyzer) -> Codebook:
    found = [str(field) for field in table.fields]
    if not {field.strip().lower() for field in found} >= set(_COLUMNS):
        raise ValueError(
            f"{table.paths[0]}, line 1: a codebook needs the columns theme and phrase, but this "
            f"has {', '.join(map(repr, found[:_MOST_NAMED])) or 'none'}."
        )
    codebook: Codebook = {}
    # "Noise" and "noise." are one theme, spelt as it came first.
    spellings: dict[str, str] = {}
    for name, phrase, place in _rows(table):
        if not name and not phrase:
            continue
        if not name or not phrase:
            lack = f"the theme {name!r} has no phrase" if name else f"{phrase!r} has no theme"
            raise ValueError(f"{place()}: {lack}. Each row needs both.")
        try:
            query.parse(phrase, analyzer, "the phrase")
        except ValueError as error:
            raise ValueError(f"{place()}: {error}") from None
        plain = unicodedata.normalize("NFKC", name).casefold().rstrip(".:")
        codebook.setdefault(spellings.setdefault(plain, name), []).append(phrase)
    return {name: list(dict.fromkeys(phrases)) for name, phrases in codebook.items()}


def _rows(table: Corpus) -> Iterator[tuple[str, str, partial[str]]]:
    """Each row's theme and phrase, and a function that tells where the row is."""
    reading = file_set(table).open(labelled=False, every_row=True, fields=_COLUMNS, origins=True)
    sides = [chunk.side for chunk in reading.chunks()]
    titles = reading.finish()[1].title_rows
    for side in sides:
        names, phrases = (
            [_FORMULA_GUARD.sub("", (values[code] or "").strip()) for code in codes.tolist()]
            for codes, values, _ in map(side.written, _COLUMNS)
        )
        paths, rows = side.origins(range(len(names)))
        for name, phrase, path, row in zip(names, phrases, paths, rows, strict=True):
            yield name, phrase, partial(_place, path, row + titles)


def _place(path: str, row: int) -> str:
    """Rows count from 0, without the header and blank lines. An editor's lines count them all."""
    ending = Path(path).suffix.lower()
    if ending in (".json", ".parquet") or not Path(path).is_file():
        return f"{path}, row {row + 1}"
    row += ending != ".jsonl"
    if ending in (".csv", ".tsv", ".txt", ".jsonl"):
        # UTF-16 has a zero byte beside each line break.
        lines = Path(path).read_bytes().replace(b"\0", b"").splitlines()
        row = [at for at, line in enumerate(lines) if line.strip()][row]
    return f"{path}, line {row + 1}"
