"""Random corpora, written by other libraries in each format and read back."""

import csv
import gzip
import io
import json
import os
import re
import tempfile
import zipfile
from pathlib import Path
from xml.sax.saxutils import escape

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sentisel_fast as sf
from sentisel_fast.corpus import file_set

MARKS = ['"', '""', ",", ";", "\t", "\n", "\r\n", "\\", ": ", "{", "}", "]", "<b>", " ", "\x85"]
WORDS = st.text(st.characters(codec="utf-8", exclude_categories=["Cc"]), max_size=8)
TEXTS = st.lists(WORDS | st.sampled_from(MARKS), max_size=8).map(lambda p: f"a{''.join(p)}z")
ROWS = st.lists(st.tuples(TEXTS, st.integers(1, 5)), min_size=1, max_size=12)
quick = settings(max_examples=40)


def records(rows):
    return [
        {"id": {"n": [i]}, "Rating": float(y), "reviewText": x} for i, (x, y) in enumerate(rows)
    ]


def table(rows, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows([("id", "Text", "Stars"), *((7, x, y) for x, y in rows)])
    return out.getvalue()


def one_line(text):
    return " ".join(text.split())


def unchanged(text):
    return text


# The writer, and what of a text the format can hold.
FORMATS = {
    "a.jsonl": (lambda rows: "\n".join(map(json.dumps, records(rows))), unchanged),
    "a.json": (lambda rows: json.dumps(records(rows), ensure_ascii=False), unchanged),
    "pretty.json": (lambda rows: json.dumps(records(rows), indent=2), unchanged),
    "jq.json": (lambda rows: "\n".join(json.dumps(r, indent=1) for r in records(rows)), unchanged),
    "a.csv": (table, unchanged),
    "semicolons.csv": (lambda rows: table(rows, delimiter=";", quoting=csv.QUOTE_ALL), unchanged),
    "quoted.tsv": (lambda rows: table(rows, delimiter="\t"), lambda x: x.replace("\t", " ")),
    "bare.txt": (lambda rows: "".join(f"{x}\t{y}\n" for x, y in rows), one_line),
    "snap.txt": (
        lambda rows: "\n".join(f"review/score: {y}.0\nreview/text: {x}\n" for x, y in rows),
        unchanged,
    ),
    "all.review": (
        lambda rows: "".join(
            f"<review>\n<rating>\n{y}\n</rating>\n<review_text>\n{x}\n</review_text>\n</review>\n"
            for x, y in rows
        ),
        unchanged,
    ),
    "fasttext.txt": (lambda rows: "".join(f"__label__{y} {x}\n" for x, y in rows), one_line),
}
PACKINGS = [
    lambda text: text.encode(),
    lambda text: text.encode("utf-8-sig"),
    lambda text: text.encode("utf-16"),
    lambda text: gzip.compress(text.encode()),
    lambda text: pa.compress(text.encode("utf-16"), "zstd", asbytes=True),
]


@pytest.mark.parametrize("name", FORMATS)
@quick
@given(rows=ROWS, pack=st.sampled_from(PACKINGS), copies=st.sampled_from([1, 1, 400]))
def test_text_formats_read_back(name, rows, pack, copies):
    write, fit = FORMATS[name]
    rows = [(fit(text), label) for text, label in rows] * copies
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, name)
        path.write_bytes(pack(write(rows)))
        assert list(sf.read(path)) == rows


@pytest.mark.parametrize("first", ["Price, rating, all good", "Text, stars, ok", "a;review;b"])
@pytest.mark.parametrize("name", ["a.txt", "a.tsv", "a.csv"])
def test_a_usual_name_within_the_first_review_is_no_header(tmp_path, name, first):
    (tmp_path / name).write_text(f"{first}\t5\nIt broke\t1\n")
    assert list(sf.read(tmp_path / name)) == [(first, 5), ("It broke", 1)]


@quick
@given(rows=ROWS, kind=st.sampled_from([pa.string(), pa.large_string(), pa.binary()]))
def test_parquet_reads_back(rows, kind):
    texts, labels = zip(*rows, strict=True)
    columns = {
        "stars": pa.array([*labels, 1], pa.float32()),
        "text": pa.array([*texts, None], kind),
    }
    with tempfile.TemporaryDirectory() as folder:
        pq.write_table(pa.table(columns), path := Path(folder, "a.parquet"), row_group_size=5)
        assert list(sf.read(path)) == [*rows, ("", 1)]


@pytest.mark.parametrize(("kind", "labels"), [("ClassLabel", [0, None]), ("Value", [0, -1])])
def test_hugging_face_marks_an_unlabelled_row_with_minus_one(tmp_path, kind, labels):
    info = json.dumps({"info": {"features": {"label": {"_type": kind}}}})
    table = pa.table({"text": ["a", "b"], "label": [0, -1]}, metadata={"huggingface": info})
    pq.write_table(table, tmp_path / "a.parquet")
    assert [label for _, label in sf.read(tmp_path)] == labels


@pytest.mark.skipif(not os.path.isdir("/proc/self/fd"), reason="counts open files as Linux does")
def test_a_pass_does_not_hold_every_parquet_file_open(tmp_path):
    for number in range(20):
        pq.write_table(pa.table({"text": ["a"], "label": [1]}), tmp_path / f"{number}.parquet")
    most = len(os.listdir("/proc/self/fd")) + 3
    for _ in file_set(sf.read(tmp_path)).open().chunks(1):
        assert len(os.listdir("/proc/self/fd")) <= most


def write_workbook(path, sheets, hidden=()):
    def cell(value):
        if isinstance(value, str):
            return f'<c t="inlineStr"><is><t xml:space="preserve">{escape(value)}</t></is></c>'
        return f"<c><v>{value}</v></c>"

    numbered = list(enumerate(sheets, 1))
    states = {name: "hidden" if name in hidden else "visible" for name in sheets}
    listed = "".join(
        f'<sheet name="{name}" state="{states[name]}" sheetId="{n}" r:id="r{n}"/>'
        for n, name in numbered
    )
    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    links = "".join(
        f'<Relationship Id="r{n}" Type="{kind}/worksheet" Target="worksheets/{n}.xml"/>'
        for n, _ in numbered
    )
    root = f'<Relationship Id="r" Type="{kind}/officeDocument" Target="xl/workbook.xml"/>'
    with zipfile.ZipFile(path, "w") as book:
        book.writestr("_rels/.rels", f"<Relationships>{root}</Relationships>")
        book.writestr(
            "xl/workbook.xml", f'<workbook xmlns:r="{kind}"><sheets>{listed}</sheets></workbook>'
        )
        book.writestr("xl/_rels/workbook.xml.rels", f"<Relationships>{links}</Relationships>")
        for n, name in numbered:
            rows = "".join(f"<row>{''.join(map(cell, row))}</row>" for row in sheets[name])
            book.writestr(
                f"xl/worksheets/{n}.xml", f"<worksheet><sheetData>{rows}</sheetData></worksheet>"
            )


@quick
@given(rows=ROWS)
def test_excel_reads_back_from_the_sheet_with_reviews(rows):
    rows = [(text.replace("\r", ""), label) for text, label in rows]
    sheets = {"Notes": [["Exported on Monday"]], "Data": [["Reviews"], ["Text", "Rating"], *rows]}
    with tempfile.TemporaryDirectory() as folder:
        write_workbook(path := Path(folder, "a.xlsx"), sheets)
        assert list(sf.read(path)) == rows


@pytest.mark.parametrize("width", [1, 2])
def test_a_blank_row_of_a_sheet_is_a_row(tmp_path, width):
    rows = [row[:width] for row in (["text", "id"], ["fine", 1], [], ["poor", 3])]
    write_workbook(tmp_path / "a.xlsx", {"Data": rows})
    (chunk,) = file_set(sf.read(tmp_path / "a.xlsx")).open(labelled=False, every_row=True).chunks()
    assert chunk.texts() == ["fine", "", "poor"]


def test_a_whole_number_in_a_sheet_is_written_without_a_fraction(tmp_path):
    rows = [["text", "label"], ["v2.0", 123456789012], [10, 4.5]]
    write_workbook(tmp_path / "a.xlsx", {"Data": rows})
    assert list(sf.read(tmp_path, exact_labels=True)) == [("v2.0", "123456789012"), ("10", "4.5")]


def test_two_sheets_of_reviews_are_an_error(tmp_path):
    rows = [["text", "label"], ["fine", 1]]
    write_workbook(tmp_path / "a.xlsx", {"May": rows, "June": rows})
    with pytest.raises(ValueError, match="'May', 'June'"):
        list(sf.read(tmp_path / "a.xlsx"))


def test_a_visible_sheet_outranks_a_hidden_one(tmp_path):
    sheets = {"Old": [["text", "label"], ["old", 1]], "New": [["new", 1], ["newer", 2]]}
    write_workbook(tmp_path / "a.xlsx", sheets, hidden=["Old"])
    assert list(sf.read(tmp_path / "a.xlsx")) == [("new", 1), ("newer", 2)]


def workbook_with(path, cells, shared=""):
    """One sheet whose rows are the XML `cells`, and one shared text."""
    write_workbook(plain := path.with_suffix(".plain"), {"Data": []})
    with zipfile.ZipFile(plain) as old, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(
                name, old.read(name).decode().replace("<sheetData>", f"<sheetData>{cells}")
            )
        new.writestr("xl/sharedStrings.xml", f"<sst><si><t>{shared}</t></si></sst>")
    return path


def test_a_workbook_is_refused_by_its_unpacked_size(tmp_path, monkeypatch):
    row = '<row><c t="s"><v>0</v></c><c><v>5</v></c></row>'
    text = "fine." * 6000
    assert list(sf.read(workbook_with(tmp_path / "a.xlsx", row * 3, text))) == [(text, 5)] * 3
    with pytest.raises(ValueError, match=r"b\.xlsx: a workbook must unpack to less than 1 GiB"):
        list(sf.read(workbook_with(tmp_path / "b.xlsx", row * 40_000, text)))
    monkeypatch.setattr("sentisel_fast.reading.sources.excel._LIMIT", 1 << 20)
    with pytest.raises(ValueError, match="must unpack to less"):
        list(sf.read(workbook_with(tmp_path / "c.xlsx", " " * (1 << 20))))


def test_a_stray_cell_far_down_a_sheet_is_refused(tmp_path):
    path = workbook_with(tmp_path / "a.xlsx", '<row r="99999"><c r="XFD99999"><v>1</v></c></row>')
    with pytest.raises(ValueError, match="row 99,999 and column 16,384"):
        list(sf.read(path))


def test_a_compressed_workbook_is_refused_while_it_unpacks(tmp_path, monkeypatch):
    monkeypatch.setattr("sentisel_fast.reading.sources.excel._LIMIT", 4 << 20)
    # The damaged end is never reached.
    (tmp_path / "a.xlsx.gz").write_bytes(gzip.compress(b"PK\3\4" + bytes(9 << 20))[:-9])
    with pytest.raises(ValueError, match="must unpack to less"):
        list(sf.read(tmp_path / "a.xlsx.gz"))


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet"])
def test_formats_that_seek_read_back_from_gzip(tmp_path, name):
    rows = [(f"review {n}", n % 5) for n in range(20_000)]
    write_workbook(tmp_path / "a.xlsx", {"Data": [("text", "label"), *rows]})
    table = pa.table(list(zip(*rows, strict=True)), ["text", "label"])
    pq.write_table(table, tmp_path / "a.parquet", row_group_size=999)
    (path := tmp_path / f"{name}.gz").write_bytes(gzip.compress((tmp_path / name).read_bytes(), 1))
    assert list(sf.read(path)) == list(sf.read(path, encoding="cp1252")) == rows


@quick
@given(neg=st.lists(TEXTS, min_size=2, max_size=5), pos=st.lists(TEXTS, min_size=2, max_size=5))
def test_class_folders_and_class_files_read_back(neg, pos):
    rows = [(text, "neg") for text in neg] + [(text, "pos") for text in pos]
    with tempfile.TemporaryDirectory() as folders, tempfile.TemporaryDirectory() as files:
        for index, (text, label) in enumerate(rows):
            Path(folders, label).mkdir(exist_ok=True)
            Path(folders, label, f"{index}.txt").write_bytes(text.encode())
            with Path(files, f"movies.{label}").open("ab") as file:
                file.write(f"{one_line(text)}\n".encode())
        assert list(sf.read(folders)) == rows
        assert list(sf.read(files)) == [(one_line(text), label) for text, label in rows]


JSON_MARKS = ['"', "\\", "\\u", "d83d", "00e9", "n", "{", "}", "[", "]", ":", ",", " ", "1", "é"]


@settings(max_examples=400)
@given(value=st.lists(st.sampled_from(JSON_MARKS), max_size=6).map("".join), in_text=st.booleans())
def test_json_is_malformed_exactly_when_python_says_so(value, in_text):
    line = (
        f'{{"label": 1, "text": "a{value}"}}'
        if in_text
        else f'{{"label": 1, "text": "a", "x": {value}}}'
    )
    try:
        expected = [(re.sub("[\ud800-\udfff]", "\ufffd", json.loads(line)["text"]), 1)]
    except ValueError:
        expected = []
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "a.jsonl")).write_bytes(line.encode())
        assert list(sf.read(path, on_error="skip").dropna()) == expected
