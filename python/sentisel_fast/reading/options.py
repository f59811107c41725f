"""The options of `read`, checked once."""

import codecs
import numbers
from collections.abc import Sequence
from dataclasses import dataclass

from .. import _core

Field = str | int

LABEL: Field = -1
"""Among the fields that a pass keeps, whichever holds the label, as it is before `relabel`."""

FORMATS = (
    "jsonl", "json", "csv", "tsv", "parquet", "excel", "snap", "blitzer", "fasttext", "lines",
    "folders", "arff",
)  # fmt: skip

# Python's names for the encodings that the Encoding Standard, which the decoder follows, spells
# another way.
_STANDARD_NAMES = {
    "utf-8-sig": "utf-8",
    "utf-16-le": "utf-16le",
    "utf-16-be": "utf-16be",
    "euc_jp": "euc-jp",
    "euc_kr": "euc-kr",
    "cp874": "windows-874",
    "cp932": "shift_jis",
    "cp949": "euc-kr",
    "cp950": "big5",
    "iso2022_jp": "iso-2022-jp",
    "mac-roman": "macintosh",
    "mac-cyrillic": "x-mac-cyrillic",
}


@dataclass(frozen=True)
class Options:
    """The keywords of `read`, and two more that a pass may set."""

    format: str | None = None
    text: tuple[Field, ...] | None = None
    label: Field | None = None
    label_sep: str | None = None
    encoding: str | None = None
    sep: str | None = None
    quoting: bool | None = None
    quotechar: str | None = None
    escapechar: str | None = None
    header: bool | None = None
    exact_labels: bool = False
    dayfirst: bool | None = None
    dedupe: bool = False
    on_error: str = "raise"
    live: bool = False
    """Whether to go on with the lines that have come when a pipe pauses."""
    preferred_text: tuple[Field, ...] = ()
    """Without `text`, the fields to take from each file that has them all."""

    def __post_init__(self) -> None:
        if self.format is not None and self.format not in FORMATS:
            raise ValueError(f"format must be one of {', '.join(FORMATS)}, not {self.format!r}.")
        if self.on_error not in ("raise", "skip"):
            raise ValueError(f"on_error must be 'raise' or 'skip', not {self.on_error!r}.")
        # As truth values, pandas's header=0 and csv.QUOTE_MINIMAL, which is 0, mean the opposite.
        for name in "quoting", "header", "dayfirst":
            if not isinstance(value := getattr(self, name), bool | None):
                raise TypeError(f"{name} must be True, False or None, not {value!r}.")
        marks = {name: getattr(self, name) for name in ("sep", "quotechar", "escapechar")}
        for name, mark in marks.items():
            if not isinstance(mark, str | None):
                raise TypeError(f"{name} must be one character, not {mark!r}.")
            if mark is not None and (len(mark) != 1 or not mark.isascii() or mark in "\r\n"):
                raise ValueError(f"{name} must be one ASCII character, not {mark!r}.")
        if not (self.label_sep is None or isinstance(self.label_sep, str)):
            raise TypeError(f"label_sep must be one character, not {self.label_sep!r}.")
        if self.label_sep is not None and len(self.label_sep) != 1:
            raise ValueError(f"label_sep must be one character, not {self.label_sep!r}.")
        given = [mark for mark in (self.sep, self.quotechar or '"', self.escapechar) if mark]
        if len(set(given)) < len(given):
            raise ValueError("sep, quotechar and escapechar must differ from one another.")


def as_field(field: object, option: str) -> Field:
    if isinstance(field, str):
        return field
    if isinstance(field, bool) or not isinstance(field, numbers.Integral):
        raise TypeError(f"{option} must be a field name or a column number, not {field!r}.")
    if int(field) < 0:
        raise ValueError(f"{option}={field}: columns are numbered from 0.")
    return int(field)


def as_text_fields(text: Field | Sequence[Field]) -> tuple[Field, ...]:
    fields = text if isinstance(text, list | tuple) else [text]
    if not fields:
        raise ValueError("text must name at least one field.")
    return tuple(as_field(field, "text") for field in fields)


def as_encoding(encoding: str) -> str:
    """The name by which the decoder knows `encoding`."""
    try:
        name = codecs.lookup(encoding).name
    except LookupError:
        name = encoding
    name = _STANDARD_NAMES.get(name, name)
    if not _core.knows_encoding(name):
        raise ValueError(
            f"encoding={encoding!r} is not supported. Use UTF-8, UTF-16 or another encoding of "
            "the web, such as 'cp1252', 'latin-1', 'cp1254', 'gbk' or 'shift_jis'."
        )
    return name
