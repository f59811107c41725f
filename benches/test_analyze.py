"""What the analyzer's presets cost."""

import re
from collections import Counter, defaultdict
from functools import cache, partial
from importlib.resources import files
from timeit import repeat

import corpora
import peers
import pytest
from conftest import OURS, RESULTS

import sentisel_fast as sf
from sentisel_fast.reading import wordlists

SAMPLE = 100


def race(measure, work, tool, count, corpus, rounds, step=1):
    def prepare():
        count(["warm up"], [0], 1)
        texts, labels = corpora.load(corpus)
        return texts[::step], labels[::step], 1

    megabytes = corpora.size(corpora.load(corpus)[0][::step])
    measure(work, tool, count, prepare, megabytes=megabytes, rounds=rounds)


@pytest.mark.parametrize("preset", ["sklearn", "review", "qer"])
@pytest.mark.parametrize("corpus", ["hotels", "imdb"])
def test_presets(measure, corpus, preset):
    race(measure, f"presets, {corpus}", preset, partial(peers.ours, analyzer=preset), corpus, 7)


@pytest.mark.parametrize("tool", [OURS, "CountVectorizer"])
@pytest.mark.parametrize("corpus", ["tweets", "turkish", "arabic", "hindi", "chinese", "korean"])
def test_languages(measure, corpus, tool):
    analyzer = sf.Analyzer(language="tr" if corpus == "turkish" else "en")
    count = partial(peers.ours, analyzer=analyzer) if tool == OURS else peers.count_vectorizer
    race(measure, f"review, {corpus}", tool, count, corpus, 15 if tool == OURS else 5)


@cache
def speller():
    from symspellpy import SymSpell

    speller = SymSpell()
    speller.load_dictionary(str(files("symspellpy") / "frequency_dictionary_en_82_765.txt"), 0, 1)
    return speller


def saig_in_python(texts, labels, n):
    """The same steps, with each distinct word corrected and stemmed only once."""
    from nltk.stem import PorterStemmer
    from symspellpy import Verbosity

    stop_words, negators = wordlists.stop_words("en"), wordlists.NEGATORS["en"]
    stem = cache(PorterStemmer(PorterStemmer.ORIGINAL_ALGORITHM).stem)
    squeeze = partial(re.compile(r"(\D)\1{3,}").sub, r"\1\1\1")
    find = re.compile(r"(\w+(?:'\w+)*)|[:;=]-?([()])|[,;:.!?]").findall

    @cache
    def correct(word):
        if len(word) < 3 or not word.isalpha() or word in negators or word in stop_words:
            return word
        return speller().lookup(word, Verbosity.TOP, include_unknown=True)[0].term

    df, tf = defaultdict(Counter), defaultdict(Counter)
    for text, label in zip(texts, labels, strict=True):
        terms, prefix = [], ""
        for word, mouth in find(squeeze(text.lower())):
            if mouth:
                terms.append("EMO_POS" if mouth == ")" else "EMO_NEG")
            elif not word:
                prefix = ""
            elif (word := correct(word)) in negators:
                prefix = "NOT_"
            elif word not in stop_words:
                terms.append(prefix + stem(word))
        tf[label].update(terms)
        df[label].update(set(terms))
    return df, tf


@pytest.mark.parametrize(
    "tool", [OURS, "CountVectorizer", "NLTK and symspellpy", "the same, on 1 in 100"]
)
def test_saig(measure, tool):
    """Compare MB/s. A sample has more new words for its size, so it understates the peer."""
    ours = partial(peers.ours, analyzer="saig")
    count = {OURS: ours, "CountVectorizer": peers.count_vectorizer}.get(tool, saig_in_python)
    step = SAMPLE if tool.startswith("the same") else 1
    race(measure, "saig, hotels", tool, count, "hotels", 5 if tool == OURS else 1, step)


@pytest.mark.parametrize(
    "unit", [*"<&:ay", "<a ", ":(", "\u0301\u0316", "<!-- >", "<style>", " 't", "a.", "a@"]
)
@pytest.mark.parametrize("steps", [{}, {"preset": "saig"}, {"urls": "label"}], ids=str)
def test_time_is_linear(measure, steps, unit):
    """Eight times the text would take a quadratic rule 64 times as long."""
    analyzer = sf.Analyzer(**steps)
    work, count = f"{analyzer}, nothing but {unit!a}", partial(sf.count, analyzer=analyzer)

    def prepare(megabytes):
        analyzer("warm up")
        return (["lamp e" + unit * (megabytes * 10**6 // len(unit.encode()))],)

    short = min(repeat(partial(count, *prepare(1)), number=1, repeat=3))
    measure(work, OURS, count, partial(prepare, 8), megabytes=8, seconds=30)
    assert RESULTS[work][OURS].seconds < 24 * short
