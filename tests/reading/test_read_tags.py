"""Rows with several tags, and labels that only look like lists."""

import json
import random

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from commands import run

import sentisel_fast as sf
from sentisel_fast.common.labels import Tags
from sentisel_fast.corpus import file_set

rng = random.Random(0)
NAMES = ["late", "broken", "rude", 'a"b\\c', "déçu"]
ROWS = [(f"review {number % 7}", rng.sample(NAMES, rng.randrange(4))) for number in range(3000)]
COLUMNS = {"text": [text for text, _ in ROWS], "labels": [tags for _, tags in ROWS]}


def jsonl(rows):
    return "".join(json.dumps({"text": text, "labels": tags}) + "\n" for text, tags in rows)


def column(labels):
    return "text\tlabel\n" + "".join(f"a review\t{label}\n" for label in labels)


@pytest.fixture(params=["jsonl", "parquet", "pandas", "polars", "joined", "joined frame", "repr"])
def tagged(request, read, tmp_path):
    frame = pd.DataFrame(COLUMNS)
    joined = frame.assign(labels=frame["labels"].str.join(";"))
    match request.param:
        case "jsonl":
            return read("a.jsonl", jsonl(ROWS))
        case "parquet":
            pq.write_table(pa.table(COLUMNS), tmp_path / "a.parquet", row_group_size=700)
            return sf.read(tmp_path)
        case "joined":
            return read("a.csv", joined.to_csv(), label_sep=";")
        case "joined frame":
            return sf.read(joined, label_sep=";")
        case "repr":
            return read("a.csv", frame.to_csv().replace("\\\\", "\\"), label_sep=",")
    return sf.read(frame if request.param == "pandas" else pl.DataFrame(COLUMNS))


def test_tags_read_back(tagged):
    assert list(tagged) == list(tagged.dropna()) == ROWS
    assert tagged.head(9)["label"].tolist() == COLUMNS["labels"][:9]


def test_a_blank_is_no_tag_also_after_a_library_has_made_it_a_null(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("text,label\nslow,late;rude\nfine,\nloud,rude\n")
    frame = pd.read_csv(path)
    frame.to_parquet(tmp_path / "a.parquet")
    frame.to_json(tmp_path / "a.jsonl", orient="records", lines=True)
    for source in frame, frame.astype(object), pl.read_csv(path), *tmp_path.glob("a.*"):
        corpus = sf.read(source, label_sep=";")
        assert [tags for _, tags in corpus] == [["late", "rude"], [], ["rude"]]
        assert [text for text, _ in corpus.where("label != rude")] == ["fine"]


def test_each_set_of_tags_has_one_class_number(tagged):
    reading = file_set(tagged).open(tags=True)
    classes = [number for chunk in reading.chunks() for number in chunk.classes]
    names, report = reading.finish()
    assert [names[number] for number in classes] == [tuple(sorted(x)) for _, x in ROWS]
    assert (len(set(names)), set(map(type, names)), report.used) == (len(names), {Tags}, len(ROWS))


def test_a_row_is_in_the_group_that_has_any_of_its_tags(tagged):
    groups = {"bad": ["late", "rude"]}
    expected = [(x, "bad" if {"late", "rude"} & set(tags) else "other") for x, tags in ROWS]
    assert list(tagged.relabel(groups, rest="other")) == expected
    assert sf.count(tagged.relabel(groups, rest="other")) == sf.count(*zip(*expected, strict=True))
    assert list(tagged.relabel(groups)) == [row for row in expected if row[1] == "bad"]


def test_where_tests_each_tag(tagged):
    assert list(tagged.where("labels = late")) == [row for row in ROWS if "late" in row[1]]
    others = [row for row in ROWS if not {"late", "rude"} & set(row[1])]
    assert list(tagged.where("labels != late, rude")) == others
    assert sf.Vectorizer().fit(["a"]).transform(tagged.where("labels != late, rude")).shape[
        0
    ] == len(others)


def test_tags_that_make_no_classes_are_errors_that_name_the_remedy(tagged):
    with pytest.raises(ValueError, match=r"lists of tags.*relabel"):
        sf.count(tagged)
    with pytest.raises(ValueError, match=r"two groups.*rest="):
        sf.count(tagged.relabel({"late": "late", "rude": "rude"}))


def test_the_rest_may_be_only_the_rows_with_no_tag(read):
    corpus = read("a.jsonl", jsonl([("a", ["late"]), ("b", [])]))
    assert list(corpus.relabel({"late": "late"}, rest="none")) == [("a", "late"), ("b", "none")]
    corpus = read("a.jsonl", jsonl([("a", ["late", "rude"])]))
    with pytest.raises(ValueError, match="'none' matches nothing"):
        list(corpus.relabel({"late": "late"}, rest="none"))


def test_fasttext_lines_have_several_labels(read):
    corpus = read(
        "a.txt", '__label__a __label__B" fine\n__label__a ok\nso __label__1 so __label__a\n'
    )
    assert list(corpus) == [("fine", ["a", 'b"']), ("ok", ["a"]), ("so so ", [1, "a"])]


def test_lists_of_one_are_plain_labels_unless_any_row_has_more(read):
    rows = [("a long review " * 30, ["late"])] * 12_000
    assert {label for _, label in read("a.jsonl", jsonl(rows))} == {"late"}
    rows.append(("last", ["late", "rude"]))
    assert list(read("a.jsonl", jsonl(rows))) == rows


def test_a_missing_list_is_no_label_and_tags_are_spelt_as_labels_are(read):
    rows = [("a", None), ("b", ["NA"]), ("c", ["Late ", "late", None, 5.0]), ("d", "late")]
    assert [x for _, x in read("a.jsonl", jsonl(rows))] == [None, None, ["late", 5], ["late"]]
    frame = pd.DataFrame({"text": [*"abc"], "label": [[10, 2], None, []]})
    assert [x for _, x in sf.read(frame)] == [[10, 2], None, []]
    frame["label"] = [["late", 2], "late", None]
    assert [x for _, x in sf.read(frame)] == [["late", 2], ["late"], None]


@pytest.mark.parametrize(
    ("labels", "separator"),
    [
        (["1", "2", "5", "1,2", "2,5"], ","),
        (["1", "2", "3", "1,2,3"], ","),
        (["1,2", "2,3", "1,2,3"], ","),
        (["['late', 'broken']", "['rude']"], ","),
        (["[1]", "[2]", "[1, 2]"], ","),
        (["Late;", "Broken;", "Late;Broken;"], ";"),
        (["late", "broken", "late|broken"], "|"),
    ],
)
def test_joined_tags_are_refused_until_label_sep_is_given(read, labels, separator):
    corpus = read("a.tsv", column(labels))
    frame = sf.read(pd.DataFrame({"text": "a", "label": labels}))
    for each in corpus, frame, corpus.relabel({"first": "zz"}, rest="others"):
        with pytest.raises(ValueError, match=f"lists of tags.*label_sep='[{separator}]'"):
            sf.count(each)
    assert max(len(x) for _, x in read("a.tsv", column(labels), label_sep=separator)) > 1
    assert [x for _, x in read("a.tsv", column(labels), exact_labels=True)] == labels


@pytest.mark.parametrize(
    "labels",
    [
        [f"{tenths / 10:g}".replace(".", ",") for tenths in range(10, 101)],
        ["1,0", "1,3", "1,7", "2,0", "2,3", "2,7", "3,0"],
        ["washington, dc", "washington", "bath"],
        ["[0, 3]", "[3, 5]"],
    ],
)
def test_other_labels_with_commas_are_classes(read, labels):
    assert len(sf.count(read("a.tsv", column(labels * 2))).classes) == len(labels)


def test_what_may_be_half_stars_or_lists_gets_a_warning_unless_it_is_named_a_rating(read, recwarn):
    labels = ["1", "1,5", "2", "2,5", "4", "4,5", "5"]
    stars = sf.count(read("a.tsv", column(labels * 2).replace("label", "stars")))
    assert (stars.classes.tolist(), len(recwarn)) == ([1, 1.5, 2, 2.5, 4, 4.5, 5], 0)
    with pytest.warns(UserWarning, match="'1,5'.* half stars.*label_sep"):
        assert len(sf.count(read("a.tsv", column(labels * 2))).classes) == len(labels)


def test_tags_joined_by_spaces_get_a_warning_but_a_name_of_two_words_does_not(read, recwarn):
    names = ["science", "fiction", "science fiction", "very good", "good"]
    assert (len(sf.count(read("a.tsv", column(names * 2))).classes), len(recwarn)) == (5, 0)
    tags = ["late", "broken", "rude", "late broken", "rude late"]
    with pytest.warns(UserWarning, match="'late broken'.*label_sep=' '"):
        assert len(sf.count(read("a.tsv", column(tags * 2))).classes) == len(tags)
    assert [set(x) for _, x in read("a.tsv", column(tags), label_sep=" ")] == [
        set(x.split()) for x in tags
    ]


def test_the_command_takes_label_sep(tmp_path):
    (tmp_path / "a.csv").write_text("text,label\nslow,late;rude\nslow,late\nfine,\nloud,rude\n")
    done = run("top", tmp_path, "--label-sep", ";", "--class", "l=late", "--rest", "r", "--json")
    assert {x["term"] for x in json.loads(done.stdout) if x["class"] == "l"} == {"slow"}
    assert "4 used" in done.stderr
