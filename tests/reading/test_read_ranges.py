"""Ranges of labels, and what a result can say of its corpus."""

import json
import random

import pandas as pd
import pytest
from commands import run

import sentisel_fast as sf
from sentisel_fast.corpus import file_set
from sentisel_fast.counting.documents import open_documents
from sentisel_fast.reading.about import About
from sentisel_fast.reading.options import LABEL

rng = random.Random(0)
FRAME = pd.DataFrame(
    {
        "text": [f"review {number % 9}" for number in range(2000)],
        "score": [rng.randrange(11) for _ in range(2000)],
        "weight": [round(rng.gauss(0, 2), 3) for _ in range(2000)],
        "productId": [rng.choice([7, 8, 9]) for _ in range(2000)],
    }
)
NPS = {"detractor": "0..6", "promoter": ["9.."]}


@pytest.fixture(params=["csv", "exact", "frame"])
def opened(request, read):
    if request.param == "frame":
        return lambda **options: sf.read(FRAME, **options)
    exact = request.param == "exact"
    return lambda **options: read("a.csv", FRAME.to_csv(), exact_labels=exact, **options)


@pytest.mark.filterwarnings("error")
def test_a_range_has_both_its_ends(opened):
    rows = zip(FRAME["text"], FRAME["score"], strict=True)
    expected = [(x, "promoter" if y >= 9 else "detractor") for x, y in rows if y not in (7, 8)]
    assert list(opened().relabel(NPS)) == expected
    assert sf.count(opened()).relabel(NPS) == sf.count(opened().relabel(NPS))
    signs = opened(label="weight").relabel({"low": "..-1.5", "high": "1e0 .. 9"}, rest="mid")
    expected = ["low" if x <= -1.5 else "high" if x >= 1 else "mid" for x in FRAME["weight"]]
    assert [label for _, label in signs] == expected


def test_ranges_take_more_measurements_than_there_may_be_classes(read):
    rows = "".join(f"a,{number / 8}\n" for number in range(80_000))
    corpus = read("a.csv", f"text,label\n{rows}").relabel({1: "..999.9", 2: "1000.."})
    assert sf.count(corpus).n_docs.tolist() == [8000, 72_000]
    assert sf.count(corpus.relabel({"last": "2.."})).n_docs.tolist() == [72_000]


def test_a_label_that_is_spelt_as_a_range_still_matches(read):
    assert list(read("a.csv", "text,label\na,1..3\nb,4..5\n").relabel({"x": "1..3"})) == [
        ("a", "x")
    ]


@pytest.mark.parametrize(
    ("groups", "message"),
    [
        ({"a": "0..6", "b": "6..8"}, "overlaps"),
        ({"a": "0..6", "b": "3"}, "overlaps"),
        ({"a": "6..0"}, "backwards"),
        ({"a": "0-6", "b": "9..10"}, r"'a' matches nothing.*Write a range as 0\.\.6"),
        ({"a": "0..6", "b": "11.."}, r"'b' matches nothing.*'11\.\.'"),
    ],
)
def test_ranges_that_cannot_be_meant_are_refused(opened, groups, message):
    with pytest.raises(ValueError, match=message):
        list(opened().relabel(groups))


def test_the_command_takes_ranges(tmp_path):
    (tmp_path / "a.csv").write_text("text,score\nbad,0\nbad,6\nso,7\ngood,10\n")
    done = run("top", tmp_path, "--class", "low=..6", "--class", "high=9,10..", "--json")
    assert {(x["class"], x["term"]) for x in json.loads(done.stdout)} == {
        ("low", "bad"),
        ("high", "good"),
    }


def test_a_corpus_says_what_its_filter_and_classes_are(opened):
    ours = opened(label="productId").where("score<=2").relabel({"ours": 7}, rest="others")
    classes = {"ours": "productId 7", "others": "any other productId"}
    assert open_documents(ours).about == About(("score ≤ 2",), classes, None, ())
    classes = {"detractor": "score 0 to 6", "promoter": "score ≥ 9"}
    assert open_documents(opened().relabel(NPS)).about == About(
        (), classes, "score", ("productId",)
    )
    assert open_documents(opened(), fields=["productId"]).about == About()
    assert open_documents(opened().where("productId = 7")).about.products == ()
    assert open_documents(["a"], [1]).about == About()


def test_only_numbers_of_a_rating_without_a_rest_are_a_rating(opened):
    for corpus in opened().relabel(NPS, rest="x"), opened(label="weight").relabel({"a": "0.."}):
        assert open_documents(corpus).about.rating is None


def test_a_pass_keeps_the_number_behind_each_class():
    (chunk,) = file_set(sf.read(FRAME).relabel(NPS)).open(fields=[LABEL]).chunks()
    codes, values = chunk.side.columns[LABEL]
    assert values[codes].tolist() == [x for x in FRAME["score"] if x not in (7, 8)]
