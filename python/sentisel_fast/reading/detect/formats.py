"""Tells a file's format from its first bytes, and from its name where those leave a doubt."""

import re
from collections.abc import Iterator

from .. import files
from ..options import Options
from ..streams import Head
from . import classes, tables
from .tables import dialects

BY_SUFFIX = {
    ".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "jsonl", ".csv": "csv", ".tsv": "tsv",
    ".tab": "tsv", ".review": "blitzer", ".parquet": "parquet", ".pq": "parquet",
    ".xlsx": "excel", ".xlsm": "excel", ".xlsb": "excel", ".xls": "excel", ".ods": "excel",
    ".arff": "arff",
}  # fmt: skip

LINES_OR_TABLE = "lines or table"


def _compiled(patterns: dict[str, bytes]) -> dict[str, re.Pattern[bytes]]:
    return {name: re.compile(pattern) for name, pattern in patterns.items()}


_BY_START = _compiled({
    "jsonl": rb'\s*\{\s*["}]',
    "json": rb"\s*\[\s*(\{|\]\s*$)",
    "snap": rb"(?i)\s*(product|review|beer|wine)/\w+:",
    "blitzer": rb"\s*(<[^<>\n]*>\s*){0,3}<review>",
    "fasttext": rb'\s*+("?__label__\S|[^\n]*\s__label__\S+\s*(\n|$))',
    "arff": rb"(?i)(\s*%[^\n]*\n)*+\s*@relation\s",
})  # fmt: skip
_REFUSED = _compiled({
    "this holds saved counts or a model, not reviews": rb"(?s)PK\x03\x04.{26}sentisel_fast",
    "this is a zip archive that is cut short, is inside another, or lacks the ending .zip": (
        rb"PK\x03\x04"
    ),
    "this is a tar archive. Unpack it first": rb"(?s).{100}[0-7 ]{7}\0.{40}[0-7 ]{6}\0",
    "this is an Arrow or Feather file. Save it as Parquet": rb"(?s)ARROW1\0|\xff{4}..\0\0",
    "this is only a Git LFS pointer. Run `git lfs pull`": rb"version https://git-lfs",
    "this is a web page, so the download may have failed": rb"(?i)\s*<(!doctype html|html)",
    "line 1 is a Markdown code fence. Remove it, and the one at the end": rb"\s*```",
    "this is a Markdown table. Save it as CSV": rb"\s*\|.*\n\|[ :]*---",
    "these are Python's dicts, not JSON. Write each as json.dumps(ast.literal_eval(line))": (
        rb"\s*+\[?\s*\{\s*u?'[^'\n]*'\s*:"
    ),
    "this is XML, and not Blitzer's <review> elements. Save it as CSV, as pandas.read_xml can": (
        rb"(?s)\s*<\?xml(?!.*<review>)"
    ),
})  # fmt: skip


def detect(path: str, head: Head, options: Options) -> str:
    """One of `FORMATS`, or `LINES_OR_TABLE`. Raises `ValueError` for what is no review file."""
    by_suffix = BY_SUFFIX.get(files.suffix(path))
    start = head.data[: 32 << 10]
    if options.format in ("parquet", "excel"):
        return options.format
    if start.startswith(b"PAR1") and (b"\0" in start or by_suffix == "parquet"):
        return "parquet"
    is_zip = start.startswith(b"PK\x03\x04")
    # An encoding that was given for other files has changed the first bytes of an .xls.
    is_xls = start.startswith(b"\xd0\xcf\x11\xe0") or (by_suffix == "excel" and b"\0" in start)
    if is_xls or (is_zip and (by_suffix == "excel" or b"xl/" in start)):
        return "excel"
    if by_suffix == "parquet":
        return by_suffix
    if options.format != "lines" and (problem := next(_matches(_REFUSED, start), None)):
        raise ValueError(f"{problem}.")
    if b"\0" in start and start.count(b"\0") > len(start) / 10:
        raise ValueError(
            "this is not text in UTF-8, or in the encoding given. If it is UTF-16 with no "
            'byte-order mark, pass encoding="utf-16-le" (--encoding utf-16-le).'
        )
    if options.format:
        return options.format
    if options.sep and by_suffix in (None, "csv", "tsv"):
        return "csv"
    for format in _matches(_BY_START, start):
        if not (format == "fasttext" and by_suffix in ("csv", "tsv")):
            return format
    if by_suffix and by_suffix != "excel":
        return by_suffix
    is_declared = dialects.EXCEL_HINT.match(start) or dialects.R_HEADER.match(start)
    is_implied = options.text or options.label is not None or options.header or options.quotechar
    if is_declared or is_implied:
        return "csv"
    if not tables.has_separator(head):
        return "lines"
    return _lines_or_table(path, tables.best_split(head, options, "\t"))


def _matches(patterns: dict[str, re.Pattern[bytes]], start: bytes) -> Iterator[str]:
    return (name for name, pattern in patterns.items() if pattern.match(start))


def _lines_or_table(path: str, table: tables.TableSample) -> str:
    if not table.is_convincing:
        return "lines"
    separator = table.syntax.separator
    # In a file named for its class, commas are prose unless a header says otherwise.
    if classes.class_word(path) and table.named_header is None and separator != "\t":
        return "lines"
    if not table.is_spaced or table.header_hits > 1 or table.usual_class_columns:
        return "csv"
    return LINES_OR_TABLE if table.has_varying_classes and table.evenness == 1 else "lines"
