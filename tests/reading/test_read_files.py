"""Files as people save them: the right rows, or a message that names the cause."""

import gzip
import sys

import pytest

TWO = [("Good lamp", 4), ("Broke soon", 1)]


@pytest.fixture
def rows(read):
    return lambda name, contents, **options: list(read(name, contents, **options).dropna())


@pytest.mark.parametrize("name", ["a.csv", "A.TSV", "a.txt"])
@pytest.mark.parametrize(
    "contents",
    [
        "\ufefftext,rating\r\nGood lamp,4\r\nBroke soon,1",
        "text,rating\rGood lamp,4\rBroke soon,1\r",
        "Review Text ; STARS \n\nGood lamp; 4,0\n;\n  \nBroke soon;1,0\n;\n",
        "Reviews\nExported:,Monday\n\ntext,rating\nGood lamp,4\nBroke soon,1\n",
        "sep=;\nGood lamp;4\nBroke soon;1\n",
        "Good lamp;4,0\nBroke soon;1,0\n",
        "4|Good lamp\n1|Broke soon\n",
        'rating, text,\n4, "Good lamp",\n1, "Broke soon" ,\n',
        "text,rating\nGood lamp,4\n\ufefftext,rating\nBroke soon,1\n",
        ",summary,text,score\n0,Four Stars,Good lamp,4\n1,One Star,Broke soon,1\n",
        '[{"Text": "Good lamp", "stars": "4"},\n {"text": "Broke soon", "Stars": 1.0}]',
        '{"text": "Good lamp", "stars": 4},\r\n\r\n{"text": "Broke soon", "stars": 1, "x": NaN}',
    ],
)
def test_untidy_files_read_as_clean_ones(rows, name, contents):
    assert rows(name, contents) == TWO


@pytest.mark.parametrize(
    ("name", "contents", "expected"),
    [
        (
            "a.tsv",
            '"Dull start\t0\nLovely end\t1\nA "gem\t1\n',
            [('"Dull start', 0), ("Lovely end", 1), ('A "gem', 1)],
        ),
        ("a.tsv", 'text\tlabel\n"A ""gem""\nreally"\t1\n', [('A "gem"\nreally', 1)]),
        (
            "a.csv",
            'text,label\n5" screen,1\n"Good" it is not,0\n',
            [('5" screen', 1), ('"Good" it is not', 0)],
        ),
        ("a.csv", "text,label\nNone,1\nN/A,0\nfine,N/A\n", [("None", 1), ("N/A", 0)]),
        ("a.csv", "text,label\na,pos\nb,Pos\nc,pos \n", [("a", "pos"), ("b", "pos"), ("c", "pos")]),
        ("a.csv", "review,1\nfine,0\n", [("review", 1), ("fine", 0)]),
        ("a.csv", 'text,label\r"a\nb\nc\nd",1\r', [("a\nb\nc\nd", 1)]),
        ("a.jsonl", r'{"text": "a \ud83d b", "label": 4.5, "x": "\udc00"}', [("a \ufffd b", 4.5)]),
        (
            "a.jsonl",
            '{"overall": 1.0, "summary": "One Star"}\n{"overall": 2, "reviewText": "a"}',
            [("a", 2)],
        ),
        (
            "a.txt",
            "review/profileName: A\nstray\nreview/score: 1\n"
            "review/text: Verdict: cold\nand/or: wet",
            [("Verdict: cold\nand/or: wet", 1)],
        ),
        ("a.txt", "fine __label__pos\n", [("fine ", "pos")]),
        ("a.txt", "__label__pos\xa0fine\n", [("fine", "pos")]),
        ("a.csv", "text,label\nTotal,1\nfine,1\n", [("Total", 1), ("fine", 1)]),
        ("a.csv", "text,label\na,Inf\nb,infinity\n", [("a", "inf"), ("b", "infinity")]),
        ("a.csv", "text,label\na,yes\nb,no\nc,NA\n", [("a", "yes"), ("b", "no")]),
        ("a.json", "[]", []),
        ("a.csv", "", []),
    ],
)
def test_awkward_contents(rows, name, contents, expected):
    assert rows(name, contents) == expected


@pytest.mark.parametrize(
    ("name", "contents", "message"),
    [
        (
            "a.csv",
            'text,label\nfine,1\n"open,0\nmore,1\n',
            r"a\.csv, line 3: a quote .* never closes",
        ),
        ("a.csv", 'text,label\n"open,0\n"more",1\n', r"line 2: a quote .* never closes"),
        ("a.csv", "text,label\nfine,1\nwell, no,0\n", "line 3: 3 fields where the table has 2"),
        ("a.tsv", 'text\tlabel\n"Dull\t0\nend"\t1\n', "line 2: .*quoting=True"),
        ("a.csv", "text,rating,label\nfine,5,pos\n", "'rating' or 'label'.*label="),
        ("a.csv", "text,rating\na,4\nb,5\nTotal,9\n,\n", "line 4: the last row holds totals"),
        ("a.csv", "ad,yorum,puan\nAli,iyi,5\n", "'yorum', 'puan'.*text="),
        ("a.csv", "yorum,duygu\niyi,artı\nhoş,artı\n", "whether the first row is a header"),
        ("a.csv", "1,Title,Body\n2,Title,Body\n", "which columns.*column numbers"),
        (
            "a.csv",
            b"text,label\nfine,1\nd\xe9j\xe0,0\n",
            r"a\.csv, line 3: not valid UTF-8.*cp1252",
        ),
        ("a.csv", "text,label\nfine,1\n".encode("utf-16-le"), "utf-16-le"),
        (
            "a.jsonl",
            b'{"text": "a", "label": 1}\n{"text": "\xe9", "label": 1}',
            "line 2: not valid UTF-8",
        ),
        (
            "a.jsonl",
            '{"text": "a", "label": 1}\n\n{"text": "b", "lab',
            "line 3: not valid JSON.*on_error",
        ),
        ("a.jsonl", '{"text": "a", "label": [[1], 2]}', "line 1: .* a list of lists"),
        (
            "a.jsonl",
            '{"overall": 1, "summ\\u001bary": "a"}',
            r"found are: 'overall', 'summ\\x1bary'",
        ),
        ("a.jsonl", '{"text": "a", "label": 1, "x": ' + "[" * 300, "limit of 200 levels"),
        ("a.json", '[{"text": "a", "label": 1},', "never closes"),
        ("a.jsonl", '{"text": ["a", "b"], "label": 1}', "line 1: .* a list of several"),
        (
            "a.txt",
            "review/score: 1\nreview/text: a\nreview/score: 2\n",
            "line 3: a second review/score",
        ),
        ("pos.review", "<review>\n<review_text>\na\n</review_text>\n", "line 1: .* never closes"),
        (
            "a.csv.gz",
            gzip.compress(b"text,label\n" + b"fine,1\n" * 99_999)[:-9],
            r"a\.csv\.gz: .* cut short",
        ),
        ("a.json", '{"text": {"0": "a"}, "label": {"0": 1}}', 'orient="records"'),
        ("a.json", '{"a": [{"text": "a"}], "b": [{"text": "b"}]}', "one object, under 'a', 'b'"),
        ("a.json", '{"s": {"f": [{"a": 1}]}, "data": [{"text": "a"}]}', "under 's', 'data'"),
        ("a.md", "| text | label |\n|---|---|\n| fine | pos |\n", "Markdown table"),
        ("a.feather", b"ARROW1\0\0", "Arrow or Feather"),
        ("a.zip", b"PK\x03\x04rest", "zip archive that is cut short"),
        ("a.parquet", b"PAR1\0broken", r"a\.parquet: cannot read"),
        ("a.xlsx", b"PK\x03\x04broken", r"a\.xlsx: cannot read"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_errors_name_the_cause(rows, name, contents, message):
    with pytest.raises(ValueError, match=message):
        rows(name, contents)


def test_quoting_settles_a_file_that_could_be_either(rows):
    contents = '"Dull\t0\nend"\t1\n'
    assert rows("a.tsv", contents, quoting=True) == [("Dull\t0\nend", 1)]
    assert rows("a.tsv", contents, quoting=False) == [('"Dull', 0), ('end"', 1)]


def test_fields_by_name_and_by_number(rows):
    contents = "puan,başlık,yorum\n4,Good,lamp\n1,,Broke\n"
    expected = [("Good\nlamp", 4), ("Broke", 1)]
    assert rows("a.csv", contents, text=["Başlık", "yorum"], label="puan") == expected
    assert rows("a.csv", contents, text=[1, 2], label=0) == expected
    assert rows("a.csv", contents.partition("\n")[2], text=["1", "2"], label="0") == expected


def test_a_named_field_may_come_late_but_must_come(rows):
    filler = '{"label": 1}\n' * 200_000
    assert rows("a.jsonl", filler + '{"label": 1, "note": "a"}', text="note") == [("a", 1)]
    with pytest.raises(ValueError, match=r"no record has the field 'note'.*'label'"):
        rows("a.jsonl", filler, text="note")


def test_only_fields_in_use_need_to_decode(rows):
    contents = "name,text,label\nZoë,fine,1\n".encode("cp1252")
    assert rows("a.csv", contents) == [("fine", 1)]
    assert rows("a.csv", contents, text="name", encoding="cp1252") == [("Zoë", 1)]
    with pytest.raises(ValueError, match="line 2: not valid"):
        rows("a.csv", contents, text="name", encoding="shift_jis")


def test_joined_gzip_files_give_both_halves(rows):
    halves = [gzip.compress(f"__label__{label} {text}\n".encode()) for text, label in TWO]
    assert rows("a.gz", b"".join(halves)) == TWO


@pytest.mark.parametrize(
    "start", ['{"label": 1, "text": "a"}\n{"text": "', 'text,label\n"', "review/text: "]
)
def test_a_record_past_the_limit_is_refused(rows, start):
    bomb = gzip.compress(start.encode()) + gzip.compress(b"a" * (1 << 20)) * 4000
    with pytest.raises(ValueError, match=r"a\.gz, line \d: .*limit of 64 MiB"):
        rows("a.gz", bomb, on_error="skip")


def test_a_long_first_record_is_read(rows):
    text = "word " * 1_000_000
    assert rows("a.jsonl", f'{{"text": "{text}", "label": 1}}\n') == [(text, 1)]
    assert rows("a.csv", f'text,label\n"{text}",1\n') == [(text, 1)]


def test_ids_as_labels_are_refused(rows):
    with pytest.raises(ValueError, match="look like ids"):
        rows("a.csv", "text,label\n" + "".join(f"fine,{n}\n" for n in range(2000)))


@pytest.mark.parametrize(("usual", "stray"), [("1", "about 4"), ("1", "inf"), ("pos", "pos.")])
def test_a_stray_label_is_pointed_out(rows, usual, stray):
    with pytest.warns(UserWarning, match=repr(stray)):
        rows("a.csv", f"text,rating\na,{usual}\nb,{stray}\n")


@pytest.mark.parametrize(
    ("name", "contents", "module", "extra"),
    [
        ("a.parquet", b"PAR1", "pyarrow.parquet", "parquet"),
        ("a.xlsx", b"PK\x03\x04", "python_calamine", "excel"),
    ],
)
def test_a_missing_extra_gives_the_install_command(
    rows, monkeypatch, name, contents, module, extra
):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ImportError, match=rf"pip install .*\[{extra}\]"):
        rows(name, contents)


def test_a_row_that_holds_usual_names_does_not_displace_those_above(rows):
    contents = "1,Lamps,Good lamp,4\n2,Feedback,Review,3\n3,Lamps,Broke soon,1\n"
    assert rows("a.csv", contents, text=2, label=3) == [TWO[0], ("Review", 3), TWO[1]]
