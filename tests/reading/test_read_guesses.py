"""Files that could be misread in silence: the right rows, or an error whose remedy works."""

import csv
import io
import json
import tarfile

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from commands import run
from hypothesis import given, settings
from hypothesis import strategies as st

import sentisel_fast as sf

TEXTS = ["a warm and bright lamp", "the cord is too short", "easy to put together", "it fell over"]
ROWS = [(text, ["pos", "neg"][at % 2]) for at, text in enumerate(TEXTS)] * 2
STARS = [(text, 5 if label == "pos" else 1) for text, label in ROWS]


def lines(template, rows=ROWS):
    return "".join(template.format(x=x, y=y, n=n) + "\n" for n, (x, y) in enumerate(rows, 1))


def folder(path, contents):
    for name, text in contents.items():
        (path / name).parent.mkdir(exist_ok=True)
        (path / name).write_text(text)
    return sf.read(path)


RECORDS = [{"body": x, "mood": y} for x, y in ROWS]


@pytest.mark.parametrize(
    ("name", "contents", "options"),
    [
        ("a.csv", "text,topic\n" + lines("{x},{y}"), {}),
        ("a.csv", "id,text,topic\n" + lines("{n},{x},{y}"), {}),
        ("a.csv", "Text Tweet,Sentiment\n" + lines("{x},{y}"), {}),
        ("a.csv", "shop_sentiment,shop,text\n" + lines("{y},Lux,{x}"), {}),
        ("a.tsv", "label\tremarks\tfeedback\n" + lines("{y}\t{x}\t1"), {}),
        ("a.csv", "sep=^\ntext^label\n" + lines("{x}^{y}"), {}),
        ("a.txt", '"text" "label"\n' + lines('"{n}" "{x}" "{y}"'), {}),
        ("a.txt", '"said"\t"felt"\n' + lines('"r{n}"\t"{x}"\t"{y}"'), {}),
        ("a.tsv", "text\tlabel\n" + lines("{n}\t{x}\t{y}"), {}),
        ("a.tab", "Said\tFelt\nstring\tneg pos\nmeta\tclass\n" + lines("{x}\t{y}"), {}),
        ("a.txt", lines("{y} {x}"), {"sep": " "}),
        ("a.txt", lines("{x} {y}"), {"sep": " "}),
        ("a.txt", "label text\n" + lines("{y} {x}"), {"sep": " "}),
        ("a.txt", lines("{x}@{y}"), {"sep": "@"}),
        ("a.jsonl", lines('{{"text": "{x}", "label": ["{y}"]}}'), {}),
        ("a.jsonl", lines('{{"review": {{"id": {n}, "text": "{x}"}}, "label": "{y}"}}'), {}),
        ("a.jsonl", lines('{{"a": {{"b": {{"c": "{y}"}}}}, "text": "{x}"}}'), {"label": "a.b.c"}),
        ("a.json", json.dumps({"n": 8, "data": {"rows": RECORDS}, "next": "x"}, indent=1), {}),
        ("a.json", '{"rows": [\n' + ",\n".join(map(json.dumps, RECORDS)) + "\n]}", {}),
        ("a.txt", lines('"__label__{y} {x}"'), {}),
        (
            "a.arff",
            "% Lamps\n@RELATION r\n@ATTRIBUTE shop {a,b}\n@ATTRIBUTE 'what was said' STRING\n"
            "@ATTRIBUTE mood {pos,neg}\n@DATA\n% Rows\n" + lines("a,'{x}',{y}") + "b,'So so',?\n",
            {},
        ),
    ],
    ids=range(21),
)
def test_layouts_that_others_write(read, name, contents, options):
    assert list(read(name, contents, **options).dropna()) == ROWS


@pytest.mark.parametrize("at", [1, 3, 8])
def test_rows_above_the_header_are_rows(read, at):
    rows = lines("{y},{x}", STARS).splitlines()
    corpus = read("a.csv", "\n".join(["Lamps", *rows[:at], "polarity,tweet", *rows[at:]]))
    assert list(corpus) == STARS
    assert "8 rows read, 8 used; 1 title row passed over" in str(sf.count(corpus).report)


def test_one_odd_cell_does_not_make_a_row_a_title(read):
    corpus = read("a.csv", "unknown,5,fine\nprice,stars,text\n9.5,1,poor\n")
    assert list(corpus) == [("fine", 5), ("poor", 1)]


def test_a_header_far_down_is_pointed_out(read):
    with pytest.warns(UserWarning, match="header among the rows: 'label'"):
        list(read("a.csv", lines("{x},{y}") * 9 + "text,label\n"))


def test_a_row_of_usual_names_among_words_is_for_the_user_to_settle(read):
    rows = [("hello", "greet"), ("feedback", "rating"), ("bye", "leave")]
    contents = "utterance,intent\n" + lines("{x},{y}", rows)
    with pytest.raises(ValueError, match=r"looks like a header.*header=True"):
        list(read("a.csv", contents))
    with pytest.warns(UserWarning, match="header among the rows"):
        assert list(read("a.csv", contents, header=True, text=0, label=1)) == rows


def test_the_text_may_hold_the_separator_that_was_given(read):
    rows = [('mail me @ home, "soon"', "pos"), ("no", "neg"), ("a@b@c", "neg")]
    assert list(read("a.txt", lines("{x}@{y}", rows), sep="@")) == rows
    rows = [('" Great lamp .', "A:x"), ('it is " fine', "B:y"), ("so it is .", "A:x")] * 2
    found = read("a.txt", lines("{y} {x}", rows), sep=" ", exact_labels=True)
    with pytest.raises(ValueError, match="quoting=False"):
        list(read("b.txt", '1 " Great lamp\n0 poor lamp "\n1 it is "" so\n', sep=" "))
    assert list(found) == rows
    with pytest.raises(ValueError, match="label=0"):
        list(read("a.txt", "1 for 2\n3 for all 4\n", sep=" "))
    assert list(read("a.txt", "1 for 2\n3 for all 4\n", sep=" ", label=1))[1] == ("3 for all", 4)


PIECES = st.lists(st.sampled_from([*"\"'\\,;\n a"]), max_size=8).map(lambda x: f"a{''.join(x)}")


@settings(max_examples=30)
@given(texts=st.lists(PIECES, min_size=1, max_size=5))
@pytest.mark.parametrize(
    "dialect",
    [
        {"quotechar": "'"},
        {"escapechar": "\\", "doublequote": False},
        {"escapechar": "\\", "quoting": csv.QUOTE_NONE},
    ],
)
def test_dialects_read_back(tmp_path_factory, dialect, texts):
    rows = [(text, 1) for text in texts]
    with (path := tmp_path_factory.mktemp("dialect") / "a.csv").open("w", newline="") as file:
        csv.writer(file, **dialect).writerows([("text", "label"), *rows])
    options = {name: x for name, x in dialect.items() if name.endswith("char")}
    assert list(sf.read(path, quoting="quoting" not in dialect, sep=",", **options)) == rows


@pytest.mark.parametrize(
    ("row", "remedy", "text"),
    [
        (r'"a \"real\", good lamp",1', {"escapechar": "\\"}, 'a "real", good lamp'),
        ("'so, it''s good',1", {"quotechar": "'"}, "so, it's good"),
    ],
)
def test_other_quoting_is_named_and_never_skipped(read, row, remedy, text):
    with pytest.raises(ValueError, match=next(iter(remedy))):
        list(read("a.csv", f"text,label\nfine,0\n{row}\n", on_error="skip"))
    assert list(read("a.csv", f"text,label\n{row}\n", **remedy)) == [(text, 1)]


@pytest.mark.parametrize(
    ("name", "contents", "options", "message"),
    [
        ("a.json", lines("{{'text': '{x}', 'label': '{y}'}}"), {}, "Python's dicts"),
        ("a.xml", '<?xml version="1.0"?>\n<s><text>a</text></s>', {}, "this is XML"),
        ("a.txt", "__label__a,__label__b fine\n", {}, "more than one label"),
        ("a.csv", "text,label\ndéçu,1\n", {"encoding": "ascii"}, "line 2: .*encoding given"),
        ("a.csv", "text,label" + ",x" * 16_383 + "\na,1" + ",x" * 16_383, {}, "16,384 columns"),
        ("a.csv", "feedback,label\n1,pos\n0,neg\n", {}, "usual name for the text"),
        ("a.csv", "text,shop,topic\n" + lines("{x},Lux,{y}"), {}, "usual name for the label"),
        ("a.csv", "text,label,rating\nFine,pos,5\n", {}, "could be 'label' or 'rating'"),
    ],
    ids=range(8),
)
def test_errors_name_the_real_cause(read, name, contents, options, message):
    with pytest.raises(ValueError, match=message):
        list(read(name, contents, **options))


@pytest.mark.parametrize("format", [tarfile.GNU_FORMAT, tarfile.PAX_FORMAT])
def test_a_tar_is_named(tmp_path, format):
    with tarfile.open(tmp_path / "a.tar.gz", "w:gz", format=format) as archive:
        archive.addfile(tarfile.TarInfo("a.csv"), io.BytesIO())
    with pytest.raises(ValueError, match="tar archive"):
        list(sf.read(tmp_path))


def labels_of(read, labels, **options):
    contents = "text\tlabel\n" + "".join(f"fine\t{label}\n" for label in labels)
    return [label for _, label in read("a.tsv", contents, **options)]


def test_codes_stay_as_written(read):
    codes = ["aB3x", "Ab3X", "007", "0439023483", "1E5", "Top_Up"]
    assert labels_of(read, codes) == codes
    assert labels_of(read, ["007", "7", "7.0", "7.000e+00"]) == ["007", 7, 7, 7]
    assert labels_of(read, ["OK", "NG", "NA", "#SPILL!", "#CALC!", "#DIV/0!"]) == [
        "ok",
        "ng",
        *[None] * 4,
    ]
    assert list(read("a.txt", "__label__nan fine\n")) == [("fine", "nan")]


@pytest.mark.parametrize("labels", [["3,1", "3,10", "NA"], ["1.1", "1.10", "Pos"]])
def test_labels_that_may_be_decimals_need_exact_labels(read, labels):
    with pytest.raises(ValueError, match="exact_labels=True"):
        labels_of(read, labels)
    assert labels_of(read, labels, exact_labels=True) == labels


def test_ids_are_told_whatever_the_order_unless_the_label_is_named(read):
    interleaved = list(range(1500)) * 20
    for labels in interleaved, sorted(interleaved):
        assert labels_of(read, labels) == labels
    assert labels_of(read, range(2000), label="label") == list(range(2000))


def test_counts_whose_classes_were_spelt_differently_do_not_add(read, tmp_path):
    def counts(*labels):
        return sf.count(["fine"] * len(labels), labels)

    for old, new in (7, "007"), ("ab3x", "aB3x"):
        with pytest.raises(ValueError, match="may be one class"):
            counts(old) + counts(new)
    assert len((counts("aB3x") + counts("Ab3X")).classes) == 2
    assert len((counts(7, "007") + counts(7)).classes) == 2

    feature = {"_type": "ClassLabel", "names": ["1 star", "2 stars"]}
    info = {"huggingface": json.dumps({"info": {"features": {"label": feature}}})}
    table = pa.table({"text": ["a", "b", "c"], "label": [1, 0, -1]}, metadata=info)
    pq.write_table(table, path := tmp_path / "a.parquet")
    assert list(sf.read(path)) == [("a", "2 stars"), ("b", "1 star"), ("c", None)]
    sf.count(sf.read(path)).save(tmp_path / "named")
    with pytest.raises(ValueError, match="name the classes that others number"):
        counts(0, 1) + sf.load(tmp_path / "named")


def test_bad_bytes_in_parquet_can_be_skipped(tmp_path):
    pq.write_table(pa.table({"text": [b"\xff", b"a"], "label": [1, 2]}), tmp_path / "a.parquet")
    with pytest.raises(ValueError, match="row 1: not valid UTF-8"):
        list(sf.read(tmp_path))
    assert sf.count(sf.read(tmp_path, on_error="skip")).report.skipped == {"malformed": 1}


@pytest.mark.parametrize(
    "names",
    [
        ["pos.txt", "neg.txt", "unlabeled.txt"],
        ["pos/0.txt", "pos/1.txt", "neg/0.txt", "unsup/0.txt"],
    ],
)
def test_unlabelled_files_beside_the_classes_are_no_class(tmp_path, names):
    counts = sf.count(folder(tmp_path, dict.fromkeys(names, "Some text")))
    assert (counts.classes.tolist(), counts.report.skipped) == (["neg", "pos"], {"no_label": 1})


def test_a_usual_class_that_every_name_has_is_no_class(tmp_path):
    names = ["pos_terminal_complaints.txt", "pos_terminal_praise.txt"]
    corpus = folder(tmp_path, dict.fromkeys(names, "Some text"))
    assert [label for _, label in corpus] == ["complaints", "praise"]


@pytest.mark.parametrize(("name", "rows"), [("labels", ROWS), ("y", STARS)])
def test_labels_in_a_file_of_their_own_are_named(tmp_path, name, rows):
    corpus = folder(tmp_path, {"text.txt": lines("{x}"), f"{name}.txt": lines("{y}", rows)})
    with pytest.raises(ValueError, match="paste"):
        list(corpus)


@pytest.mark.parametrize("later", ["", "9,fine,x\n", "9,fine,x\n9,poor,y\n"])
def test_shards_take_the_fields_that_the_first_one_took(tmp_path, later):
    header = "shop,text,topic\n"
    corpus = folder(tmp_path, {"a.csv": header + lines("{n},{x},{y}"), "b.csv": header + later})
    assert list(corpus) == ROWS + [("fine", "x"), ("poor", "y")][: later.count("\n")]


def test_a_lone_record_is_no_wrapper(read):
    corpus = read("a.json", '{"text": "[deleted]", "label": [1], "tags": [{"text": "a"}]}')
    assert list(corpus) == [("[deleted]", 1)]


def test_a_name_is_matched_by_one_rule_in_every_record(read):
    contents = '{"review_text": "a", "id": 1, "_id": 2}\n{"Review Text": "b", "_id": 2}\n'
    assert list(read("a.jsonl", contents, label="id")) == [("a", 1), ("b", None)]
    assert list(read("a.jsonl", contents, label="_id")) == [("a", 2), ("b", 2)]


def test_a_list_of_stop_words_is_decoded_as_reviews_are(tmp_path):
    (tmp_path / "stop.txt").write_text("the\ndéjà\n", encoding="utf-16")
    done = run("tokens", "--stop-words", tmp_path / "stop.txt", "the déjà lamp")
    assert done.stdout.split() == ["lamp"]
    (tmp_path / "stop.txt").write_text("déjà\n", encoding="cp1252")
    assert (
        "stop.txt is not UTF-8" in run("tokens", "--stop-words", tmp_path / "stop.txt", "a").stderr
    )


@pytest.mark.parametrize("ending", ["csv", "jsonl"])
@pytest.mark.parametrize("others", [[], ["lang"], ["lang", "stars"]])
def test_a_files_name_gives_the_class_unless_a_field_is_named_for_it(tmp_path, ending, others):
    rows = pd.DataFrame({"text": list("abcd"), "lang": ["en", "de"] * 2, "stars": [1, 5] * 2})
    for name in "neg", "pos":
        table, path = rows[["text", *others]], tmp_path / f"{name}.{ending}"
        if ending == "csv":
            table.to_csv(path, index=False)
        else:
            table.to_json(path, orient="records", lines=True)
    expected = [1, 5] * 4 if "stars" in others else ["neg"] * 4 + ["pos"] * 4
    assert [label for _, label in sf.read(tmp_path)] == expected
