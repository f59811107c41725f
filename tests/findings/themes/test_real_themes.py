"""The promises of ``themes`` on real corpora. The lists of words here are model-written."""

import gzip
import json

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linear_sum_assignment
from theme_samples import best_f1, in_an_unknown_language

import sentisel_fast as sf

pytestmark = pytest.mark.filterwarnings("ignore:No text matches")
MOODS = {"bad": [1, 2], "good": [4, 5]}
CAUSES = {
    "dirt": "dirty, filth*, stain*, not clean, mold*, mould*, grim*, dust*, disgusting, mildew",
    "smell": "smell*, odor*, odour*, stink*, stench, stank, musty, urine, reek*",
    "noise": "nois*, could hear, paper thin, loud*, not sleep, awake, woken, yelling, all night",
    "rude": "rude*, unhelpful, unfriendly, unprofess*, attitude, arrogant, surly, not helpful",
    "charges": "charged, refund*, credit card, bill, overcharg*",
    "broken": "broke*, not work*, didn't work, leak*, no hot water, flush, drain",
    "small": "tiny, very small, so small, cramped",
    "worn": "worn, very old, run down, shabby, dated, outdated, in need, tired, dingy",
    "bugs": "bugs, cockroach*, roach*, infest*, ants, flies",
    "beds": "uncomfortable, springs, hard as, mattress*, lumpy",
    "illness": "sick, poison*, diarr*, vomit*, ill",
}
CAUSES = {name: phrases.split(", ") for name, phrases in CAUSES.items()}
VERDICTS_AND_FILLER = {"worst", "terrible", "horrible", "not stay", "told", "finally", "not even"}


@pytest.fixture(scope="module")
def hotels(data):
    with gzip.open(data / "hotels_with_fields.jsonl.gz") as lines:
        rows = pd.DataFrame(map(json.loads, lines)).query("rating != 3")
    return rows.assign(happy=rows["rating"] > 3).sample(frac=1, random_state=0)


def first_themes(found, k=10):
    """The codebook of the first class."""
    table = found.table[found.table["class"] == found.table["class"].iloc[0]].head(k)
    return dict(zip(table["theme"], table["phrases"], strict=True))


def complaints(rows):
    return first_themes(sf.themes(rows["text"], rows["happy"]))


def matches(hotels, codebook, other):
    texts = hotels.loc[~hotels["happy"], "text"]
    return int((best_f1(sf.tag(texts, codebook), sf.tag(texts, other)) > 0.5).sum())


def test_unhappy_guests_have_seven_causes_each_a_theme_of_its_own(hotels):
    found = complaints(hotels)
    assert matches(hotels, found, CAUSES) >= 7
    phrases = set().union(*found.values())
    assert not VERDICTS_AND_FILLER & phrases
    # All are significant, but only these are about one cause.
    assert {"loud", "dirty"} <= phrases
    assert any(name.startswith("loud") for name in found)
    assert not {"door", "front", "desk", "wall"} & phrases


def test_a_language_with_no_lists_has_the_same_causes_and_its_verdicts_set_aside(hotels):
    found = sf.themes(in_an_unknown_language(hotels["text"]), hotels["happy"])
    themes = {x: in_an_unknown_language(y) for x, y in first_themes(found, 12).items()}
    assert matches(hotels, themes, CAUSES) >= 5
    assert not {"worst", "terrible", "horrible"} & set().union(*themes.values())


def test_two_halves_agree(hotels):
    assert matches(hotels, complaints(hotels[::2]), complaints(hotels[1::2])) >= 7


def test_a_tenth_still_has_causes(hotels):
    found = sf.themes(hotels["text"][::10], hotels["happy"][::10])
    assert matches(hotels, first_themes(found), CAUSES) >= 4
    set_aside = set().union(*found.verdicts["phrases"])
    assert not set_aside & {"dirty", "filthy", "smell", "smelled", "rude", "broken", "tiny"}


def test_shuffled_labels_have_none(hotels):
    assert sf.themes(hotels["text"][:8000], hotels["happy"][8000:16000].values).table.empty


@pytest.mark.parametrize("place", [0, 0.5, 1])
def test_three_rare_wordings_with_one_context_are_one_theme_with_its_cost(hotels, place):
    rng, rows = np.random.default_rng(0), hotels[:15000]
    has = rng.random(len(rows)) < np.where(rows["happy"], 0.001, 0.09)
    wordings = ["juddered", "conked out", "seized up"]
    context = "elevator lift floors stairs cabin shaft trapped alarm engineer".split()

    def planted(text):
        sentences = text.split(". ")
        first, *others = rng.choice(context, 3, replace=False)
        sentence = f"The {first} {rng.choice(wordings)} by the {' and '.join(others)}"
        sentences.insert(round(place * len(sentences)), sentence)
        return ". ".join(sentences)

    texts = [planted(text) if x else text for text, x in zip(rows["text"], has, strict=True)]
    outcome = 4 + rng.normal(size=len(rows)) - has
    table = sf.themes(texts, rows["happy"], outcome=outcome).table.head(12)
    words = [set(" ".join(x).split()) for x in table["phrases"]]
    (at,) = (at for at, own in enumerate(words) if own & {"juddered", "conked", "seized"})
    assert words[at] >= {"juddered", "conked", "seized"}
    assert table["impact_low"][at] < has.mean() < table["impact_high"][at]


@pytest.mark.parametrize(
    ("path", "options", "classes", "causes", "verdict"),
    [
        (
            "blitzer/electronics",
            {},
            None,
            ["refund", "stopped working", "support", "customer service"],
            "worst",
        ),
        ("app_reviews.jsonl.gz", {}, MOODS, ["glitch", "delete", "crash", "privacy"], "worst"),
        ("languages/chinese_takeaway.csv", {}, None, ["小时", "洒", "凉", "备注"], "差评"),
        ("languages/japanese_hotels.jsonl.gz", {}, None, ["狭", "髪の毛"], "残念"),
        ("imdb/train.jsonl.gz", {"label": "label"}, None, ["boring", "not funny"], "awful"),
        (
            "languages/korean_movies.jsonl.gz",
            {},
            {"bad": "1..4", "good": "9..10"},
            ["지루", "진부"],
            "쓰레기",
        ),
    ],
)
def test_other_corpora_have_a_theme_for_each_cause(data, path, options, classes, causes, verdict):
    corpus = sf.read(data / path, **options)
    found = sf.themes(corpus.relabel(classes) if classes else corpus)
    themes = [" ".join(x) for x in first_themes(found, 12).values()]
    holds = np.array([[cause in theme for theme in themes] for cause in causes])
    assert holds[linear_sum_assignment(holds, maximize=True)].all()
    assert verdict in set().union(*found.verdicts["phrases"])


def test_a_word_of_one_character_joins_the_theme_whose_phrases_share_it(data):
    found = sf.themes(sf.read(data / "languages/chinese_takeaway.csv"))
    phrases = set().union(*found.table["phrases"])
    assert "凉" in phrases
    # Nor do "very", "good" and "all", which would make every theme a large one.
    assert not phrases & {"电", "般", "很", "好", "全"}
    characters = [x for own in found.table["phrases"] for x in own if len(x) == 1]
    assert len(characters) == len(set(characters))
