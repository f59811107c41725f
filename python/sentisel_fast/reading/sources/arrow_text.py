"""Arrow's values as a file would write them, so that the Rust reader has one set of rules."""

import re
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc


class Spelt(NamedTuple):
    values: Any
    """An array of `large_binary`."""
    is_json: bool
    """Whether they are numbers, booleans or lists, and not text."""
    item_type: Any
    """The type that the values had, or the items of the lists."""


def spell(column: Any, class_names: list[str] | None) -> Spelt:
    """`class_names` replace the numbers of a Hugging Face `ClassLabel`."""
    if pa.types.is_dictionary(column.type):
        column = _take(column.dictionary, column.indices)
    is_list = "list" in str(column.type).partition("<")[0]
    items = _plain(column.flatten() if is_list else column, class_names)
    kind, values = items.type, _as_text(items)
    if is_list:
        values = _json_lists(column, values)
    is_literal = pa.types.is_integer(kind) or pa.types.is_floating(kind) or kind == pa.bool_()
    return Spelt(values.cast(pa.large_binary()), is_list or is_literal, kind)


def _plain(column: Any, class_names: list[str] | None) -> Any:
    """Without a dictionary, NaN, or numbers that stand for names."""
    if pa.types.is_dictionary(column.type):
        column = _take(column.dictionary, column.indices)
    if pa.types.is_floating(column.type):
        return pc.if_else(pc.is_finite(column), column, None)
    if class_names is not None and pa.types.is_integer(column.type):
        column = pc.if_else(pc.equal(column, -1), None, column)
        return pa.array(class_names).take(column) if class_names else column
    return column


def _as_text(column: Any) -> Any:
    """As strings, or as the bytes that it holds."""
    kind = column.type
    if not pa.types.is_nested(kind) and re.search("binary|string", str(kind)):
        return column
    spelt = column.cast(pa.large_string())
    if pa.types.is_timestamp(kind):
        # Arrow writes every digit of the column's unit, as in 10:00:00.000000.
        return pc.replace_substring_regex(spelt, r"\.0+($|\D)", r"\1")
    if kind == pa.float64() and 1e10 <= (pc.max(pc.abs(column)).as_py() or 0) < 2**53:
        # It would write an id or a Unix time with an exponent.
        whole = column.cast(pa.int64(), safe=False)
        return pc.if_else(pc.equal(whole, column), whole.cast(spelt.type), spelt)
    return spelt


def _json_lists(lists: Any, items: Any) -> Any:
    """Each of `lists` in JSON, given the spellings of all their `items`."""

    def enclosed(opening: str, strings: Any, closing: str) -> Any:
        marks = [pa.scalar(mark, strings.type) for mark in (opening, closing, "")]
        return pc.binary_join_element_wise(marks[0], strings, *marks[1:])

    items = pc.replace_substring_regex(items.cast(pa.large_string()), r'["\\]', r"\\\0")
    items = enclosed('"', pc.replace_substring(items, "\n", "\\n"), '"').fill_null("null")
    lengths = pc.list_value_length(lists).fill_null(0).cast(pa.int64())
    offsets = pa.concat_arrays([pa.array([0]), pc.cumulative_sum(lengths)])
    spelt = pa.LargeListArray.from_arrays(offsets, items, mask=lists.is_null())
    return enclosed("[", pc.binary_join(spelt, pa.scalar(",", items.type)), "]")


def _take(values: Any, places: Any) -> Any:
    """Arrow cannot take from the string views that Polars gives."""
    if values.type == pa.string_view():
        values = values.cast(pa.large_string())
    return values.take(places)
