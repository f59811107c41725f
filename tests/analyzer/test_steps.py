"""The analyzer's steps as settings."""

import copy
import json
import pickle
from functools import partial

import pandas as pd
import pytest
from commands import run
from hypothesis import given
from hypothesis import strategies as st
from nltk.metrics import edit_distance

import sentisel_fast as sf
from sentisel_fast import Analyzer
from sentisel_fast.analyzer import core_steps
from sentisel_fast.reading import wordlists


@pytest.mark.parametrize(
    ("steps", "text", "tokens"),
    [
        ({"lowercase": False}, "Good :D", "Good :D"),
        ({"html": False}, "a<br>b &amp;", "a br b amp"),
        ({"urls": "split"}, "see http://t.co/x", "see http t co x"),
        (
            {"urls": "label"},
            "See (HTTPS://t.co/a?b=1&amp;c), www.x.de or bit.ly/3x. Mail a.b@c.org!",
            "see URL URL or URL mail EMAIL !",
        ),
        ({"urls": "label"}, "看http://t.cn/x很好 url", "看 URL 很 好 url"),
        ({"urls": "drop"}, "a http://t.co/x b@c.de d", "a d"),
        ({"urls": "drop"}, "Booking.com good.and/or 4.5/5", "booking com good and or 4.5/5"),
        ({"urls": "label", "negation": True, "stem": "porter"}, "not www.a.com x", "URL NOT_x"),
        ({"preset": "sklearn", "urls": "label"}, "ΟΣ http://t.co/x good", "ος URL good"),
        ({"stop_words": "german"}, "Das ist nicht gut", "nicht gut"),
        ({"stop_words": "es"}, "No es un hotel sin ruido", "no hotel sin ruido"),
        ({"stop_words": "russian"}, "Это не очень хорошо и без", "это не очень без"),
        ({"negation": True}, ["didn", "'t", "boil"], "didn NOT_boil"),
        ({"negation": True}, "won t-shirts, an 't' shape", "won t shirts an t shape"),
        ({"nfc": False}, "e\u0301", "e\u0301"),
        ({"squeeze": True}, "yaaaaaayyyy!!!!! 10000", "yaaayyy !!! 10000"),
        ({"punctuation": False}, "good!! :)", "good :)"),
        ({"syllables": True}, "DVD로 봤다ㅋㅋ 10점", "dvd 로 봤 다 ㅋ ㅋ 10 점"),
        ({"emoji": False}, "good👍", "good"),
        ({"emoticons": "drop"}, "good :D", "good"),
        ({"emoticons": "label"}, ":) :-( :|", "EMO_POS EMO_NEG EMO_NEUTRAL"),
        ({"stem": "porter"}, "generously s", "gener s"),
        ({"stem": "english"}, "generously", "generous"),
        ({"stem": "turkish", "language": "tr"}, "KİTAPLARI", "kitap"),
        (
            {"stop_words": "english"},
            "It is not good, isn't very good, no",
            "not good isn't good no",
        ),
        ({"stop_words": "turkish", "language": "tr"}, "Bu hiç iyi değil", "hiç iyi değil"),
        ({"stop_words": ["isn't", "It"]}, "It isn’t GOOD", "good"),
        ({"stop_words": ["KIRIK", "de\u0301çu"], "language": "tr"}, "kırık déçu iyi", "iyi"),
        (
            {"negation": True},
            "not very good! fine, isnt 👍 bad",
            "NOT_very NOT_good ! fine 👍 NOT_bad",
        ),
        ({"negation": True}, "I did n't like it", "i did NOT_like NOT_it"),
        ({"negation": True}, ["did", "n't", "like", ",", "ok"], "did NOT_like , ok"),
        ({"negation": True, "stop_words": ["It"]}, ["It", "is", "NOT", "bad"], "is NOT_bad"),
        ({"negation": True, "lowercase": False}, "Not Good", "NOT_Good"),
        ({"negation": True, "negators": ["Hardly"]}, "not bad, hardly good", "not bad NOT_good"),
        (
            {"spelling": True},
            "dont wasnt ain't ok tv 10 baaad :p",
            "dont wasnt ain't ok tv 10 baaad :p",
        ),
        ({"spelling": True}, "teh beleive mp3 déçu 质 नहीं", "the believe mp3 déçu 质 नहीं"),
        ({"spelling": {"güzel": 5, "özel": 9}, "language": "tr"}, "güzle", "güzel"),
    ],
)
def test_each_step_alone(steps, text, tokens):
    assert Analyzer(**steps)(text) == tokens.split()


@pytest.mark.parametrize("mark", ",;:.!?")
def test_punctuation_ends_the_scope_of_a_negator(mark):
    analyzer = Analyzer(negation=True, punctuation=False, sentences=False)
    assert analyzer(f"not good{mark} cheap") == ["NOT_good", "cheap"]


@pytest.mark.parametrize("negator", ["didn 't", "CAN ' T", "won ’t", "don t", "isn' t", "n 't"])
def test_a_negator_that_was_split_still_negates(negator):
    for offset in range(70):
        assert Analyzer(negation=True)(f"{' ' * offset}{negator} boil") == ["NOT_boil"]


@pytest.mark.parametrize("language", wordlists.LANGUAGE_CODES)
def test_every_stop_list_removes_words_and_keeps_its_negators(language):
    code = wordlists.LANGUAGE_CODES[language]
    analyzer, negators = Analyzer(stop_words=language), sorted(wordlists.NEGATORS[code])
    stop_words = core_steps(analyzer)["stop_words"]
    assert len(stop_words) > 50
    assert analyzer(stop_words + negators) == negators


def test_an_analyzer_saved_without_a_step_has_its_default():
    saved = Analyzer("qer").to_dict()
    del saved["urls"]
    assert Analyzer(**saved) == Analyzer("qer") != Analyzer("qer", urls="drop")


def test_the_commands_take_urls_and_stop_lists():
    options = ["--urls", "label", "--stop-words", "french"]
    assert run("tokens", "l'hôtel www.x.fr", *options).stdout == "hôtel URL\n"


def test_a_word_past_any_real_length_is_not_stemmed():
    stems = Analyzer(stem="porter")(f"{'ab' * 127}s {'ab' * 128}s")
    assert stems == ["ab" * 127, "ab" * 128 + "s"]


def test_the_scope_ends_with_the_document():
    assert sf.count(["not", "good"], analyzer=Analyzer(negation=True)).terms.tolist() == ["good"]


def test_word_steps_apply_to_given_tokens():
    analyzer = Analyzer(stem="porter", stop_words=["the"], negation=True)
    assert analyzer(["the", "lamps", "not", "working", ",", "sadly"]) == [
        "lamp",
        "NOT_work",
        ",",
        "sadli",
    ]


def test_the_sklearn_preset_takes_the_steps_that_fit_it():
    assert Analyzer("sklearn", html=True, stem="porter")("a<br>lamps isn't") == ["lamp", "isn"]
    with pytest.raises(ValueError, match="rules out negation"):
        Analyzer("sklearn", negation=True)


def test_a_stem_is_not_stemmed_again():
    # "agreed" gives "agre", which as a word of the text gives "agr".
    assert Analyzer(stem="porter")("agreed agre agreed agre") == ["agre", "agr", "agre", "agr"]
    counts = sf.count(["agreed agre", "agre agreed agree"], analyzer=Analyzer(stem="porter"))
    assert (counts.terms.tolist(), counts.tf.tolist()) == (["agr", "agre"], [[2, 3]])


@pytest.mark.parametrize("stem", ["porter", "english", "turkish"])
def test_stems_match_snowballs(data, stem):
    folder = data / "linguistic" / "snowball" / stem
    words, stems = (
        (folder / name).read_text("utf-8").splitlines() for name in ("voc.txt", "output.txt")
    )
    # No term is empty: a word that would vanish stays as it is.
    expected = [stemmed or word for word, stemmed in zip(words, stems, strict=True) if word]
    assert Analyzer(stem=stem)(words) == expected


def test_spelling_corrects_most_of_a_test_set(data):
    lines = (data / "linguistic/spelling/spell-testset1.txt").read_text().splitlines()
    pairs = [(line.split(":")[0], wrong) for line in lines for wrong in line.split()[1:]]
    corrected = Analyzer(spelling=True)([wrong for _, wrong in pairs])
    hits = [word == right for word, (right, _) in zip(corrected, pairs, strict=True)]
    assert len(hits) == 270
    assert sum(hits) >= 201


@pytest.mark.parametrize(
    "words",
    [
        "odor odorless mom cozy favorite flavored theater traveled neighbor math aluminum moldy",
        "odour mum cosy favourite theatre travelled",
        "dvd dvds usb hdmi lol bbq nyc mins app thats ive didn",
        "hyatt sofitel keurig garmin nvidia tazo punta sehr gracias",
    ],
)
def test_spelling_leaves_right_words_and_names_alone(words):
    assert Analyzer(spelling=True)(words) == words.split()


def test_spelling_prefers_the_likelier_slip():
    typed, meant = (
        "coffe helpfull resturant wierd favorit",
        "coffee helpful restaurant weird favorite",
    )
    assert Analyzer(spelling=True)(typed) == meant.split()


def reopened(thing, path):
    """Functions that open a saved file and a pickle of ``thing``."""
    thing.save(path)
    return partial(sf.load, path), partial(pickle.loads, pickle.dumps(thing))


@pytest.mark.filterwarnings("error")
def test_what_was_saved_notices_another_spelling_list(tmp_path, monkeypatch):
    texts, labels = ["good lamp", "bad odor"] * 10, [1, 0] * 10
    count = partial(sf.count, texts, labels)
    counts = reopened(count(analyzer="saig"), tmp_path / "counts")
    models = reopened(sf.Classifier(analyzer="saig").fit(texts, labels), tmp_path / "model")
    for load in counts + models:
        load()
    monkeypatch.setattr(wordlists, "english_digest", lambda: "changed")
    for load in counts + models:
        with pytest.warns(UserWarning, match="another English spelling list"):
            old = load()
        if load in counts:
            assert (old + old).n_docs.sum() == 40
            assert old.analyzer.to_dict()["spelling_digest"] != "changed"
            with pytest.raises(ValueError, match=r"cannot be added.*spelling_digest"):
                old + count(analyzer=old.analyzer)


@pytest.mark.filterwarnings("error")
def test_an_analyzer_saved_without_a_digest_opens_silently():
    saved = Analyzer("saig").to_dict()
    del saved["spelling_digest"]
    assert Analyzer(**saved) == Analyzer("saig")


WORDS = st.text("abc", min_size=3, max_size=10).filter(lambda w: all(c * 3 not in w for c in "abc"))


@given(st.dictionaries(WORDS, st.integers(1, 3), max_size=30), st.lists(WORDS, max_size=10))
def test_a_list_of_ones_own_gives_the_nearest_and_then_the_most_frequent(frequencies, words):
    frequencies["abc"] = 1

    def correct(word):
        distance, _, best = min(
            (edit_distance(word, known, transpositions=True), -n, known)
            for known, n in frequencies.items()
        )
        return best if distance <= 2 else word

    assert Analyzer(spelling=frequencies)(" ".join(words)) == list(map(correct, words))


def test_an_analyzer_is_a_frozen_value():
    analyzer = Analyzer("qer", language="turkish", stop_words={"b", "a"}, spelling={"abc": 2})
    shown = "Analyzer('qer', language='tr', spelling={'abc': 2.0}, stop_words=['a', 'b'])"
    assert repr(analyzer) == shown
    copies = [
        eval(shown),
        pickle.loads(pickle.dumps(analyzer)),
        copy.copy(analyzer),
        Analyzer(**json.loads(json.dumps(analyzer.to_dict()))),
    ]
    assert {analyzer, *copies} == {analyzer}
    assert analyzer != analyzer.replace(stem="turkish")
    assert Analyzer("qer") == Analyzer(emoji=False, sentences=False) != Analyzer()
    with pytest.raises(AttributeError, match="frozen"):
        analyzer.language = "en"


@pytest.mark.parametrize(
    ("error", "steps", "message"),
    [
        (TypeError, {"stemming": True}, "no step 'stemming'"),
        (ValueError, {"stem": "klingon"}, "porter"),
        (TypeError, {"lowercase": "no"}, "True or False"),
        (ValueError, {"stop_words": "the"}, "list of words"),
        (ValueError, {"stop_words": "no"}, "french"),
        (ValueError, {"urls": "keep"}, "'split', 'label' or 'drop'"),
        (TypeError, {"negators": "not"}, "list of words"),
        (TypeError, {"spelling": pd.Series({"lamp": 2, "good": 5})}, "mapping of words"),
        (ValueError, {"language": "klingon"}, "two-letter"),
        (ValueError, {"language": "tr", "spelling": True}, "English"),
        (ValueError, {"language": "tr", "negation": True}, "English"),
    ],
)
def test_bad_steps_are_named(error, steps, message):
    with pytest.raises(error, match=message):
        Analyzer(**steps)


@pytest.mark.filterwarnings("error")
def test_a_vocabulary_may_name_the_label_of_urls():
    vectorizer = sf.Vectorizer(analyzer=Analyzer(urls="label"), vocabulary=["URL"])
    assert vectorizer.fit_transform(["see www.x.org"]).nnz == 1
