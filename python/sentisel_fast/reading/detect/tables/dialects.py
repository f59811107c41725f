"""What Excel, R, Orange and survey tools declare in the first lines of a table."""

import itertools
import re
from dataclasses import replace

from ...._core import plain_name
from ...fields import Layout
from ...options import Options
from ...streams import Record

EXCEL_HINT = re.compile(rb"sep=([\t -~])\r?\n")
R_HEADER = re.compile(rb'("[^"\n]*" )+"[^"\n]*"\r?\n')
"""By default `write.table` quotes every name, and separates by spaces."""

_QUALTRICS_WORDING = {"StartDate": "Start Date", "ResponseId": "Response ID"}
_ROWS_ABOVE_A_SURVEY = 5
_ORANGE_TYPE = re.compile(r"[cdst]|continuous|discrete|string|text|time|")
_ORANGE_FLAG = re.compile(r"[cimw]|class|ignore|meta|weight|\w+=\S+")


def has_row_names(data: bytes, records: list[Record]) -> bool:
    """R starts each row with its name, over which the quoted header has no field."""
    if len(records) < 2 or len(records[1].values) != len(records[0].values) + 1:
        return False
    first, *below = (record.values for record in records)
    names = {row[0] for row in below if len(row) == len(first) + 1 and row[-1].strip()}
    is_numbered = names == set(map(str, range(1, len(below) + 1))) and len(first) > 1
    are_quoted = all(data.startswith(b'"', record.at - 1) for record in records)
    return len(names) == len(below) and (is_numbered or are_quoted)


def survey_header(records: list[Record]) -> tuple[int, int] | None:
    """The index of a survey tool's header, and how many rows below it describe the columns."""
    rows = [record.values for record in records[: _ROWS_ABOVE_A_SURVEY + 3]]
    for index, (names, second) in enumerate(itertools.pairwise(rows)):
        if described := _survey_rows(names, second, next(iter(rows[index + 2 :]), [])):
            return index, described
    return None


def refuse_survey_rows(layout: Layout) -> None:
    """In a frame, or a file saved from one. Skipping its rows would shift the predictions."""
    own = [at for at, name in enumerate(layout.names) if name in _QUALTRICS_WORDING]
    columns = [(layout.names[at], *layout.sample(at), "", "")[:3] for at in (*layout.text, *own)]
    if rows := _survey_rows(*map(list, zip(*columns, strict=True))):
        raise ValueError(
            f"the first {'row describes' if rows == 1 else 'two rows describe'} the columns, "
            "as in an export from Qualtrics or SurveyMonkey. Pass the export itself to read, or "
            f"load it with skiprows={list(range(1, rows + 1))}."
        )


def _survey_rows(names: list[str], second: list[str], third: list[str]) -> int:
    """How many of the two rows below the `names` describe the columns."""
    if len(second) != len(names):
        return 0
    # Qualtrics gives each question's wording and then, except in a workbook, its id.
    if third and third[0].startswith(('{"ImportId', "{'ImportId")):
        return 2
    pairs = set(zip(names, second, strict=True))
    is_qualtrics = not pairs.isdisjoint(_QUALTRICS_WORDING.items())
    # SurveyMonkey gives the kind of each answer, and leaves its own columns blank.
    is_survey_monkey = "Open-Ended Response" in second or (
        "Response" in second and plain_name(names[0]) == "respondentid" and not second[0]
    )
    return int(is_qualtrics or is_survey_monkey)


def orange_options(records: list[Record], options: Options) -> Options | None:
    """None unless a row of types and a row of flags follow the names. A flag marks the class."""
    if len(records) < 3 or options.header is False:
        return None
    types, flags = records[1].values, records[2].values
    has_text = not {"string", "s", "text"}.isdisjoint(types)
    if not (has_text and all(map(_ORANGE_FLAG.fullmatch, " ".join(flags).split()))):
        return None
    classes = [at for at, words in enumerate(flags) if {"c", "class"} & set(words.split())]
    # The type of a discrete column may be the list of its values.
    if not classes and not all(map(_ORANGE_TYPE.fullmatch, types)):
        return None
    is_settled = options.label is None and len(classes) == 1
    return replace(options, header=True, label=classes[0] if is_settled else options.label)
