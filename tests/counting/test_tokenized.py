"""The tokenized corpus, against counting the same texts afresh."""

import random

import numpy as np
import pytest

import sentisel_fast as sf
from sentisel_fast.analyzer import compiled
from sentisel_fast.common import resources
from sentisel_fast.counting.documents import open_documents
from sentisel_fast.counting.tokenized import Tokenized

PIECES = [*(f"w{n}" for n in range(300)), *["not", "good", ",", ".", "\n", ";", "!"] * 12]


def random_texts(seed, n=3000):
    draw = random.Random(seed)
    return [" ".join(draw.choices(PIECES, k=draw.randrange(30))) for _ in range(n)]


def cells(counts):
    return counts.terms.tolist(), counts.df.tolist(), counts.tf.tolist()


@pytest.mark.parametrize("options", [{}, {"negation": True}, {"sentences": False}])
@pytest.mark.parametrize(("n_classes", "min_df"), [(2, 1), (40, 3)])
def test_other_classes_count_as_if_the_texts_were_read_again(options, n_classes, min_df):
    texts, analyzer = [*random_texts(n_classes), "lone word"], sf.Analyzer(**options)
    class_ids = np.random.default_rng(0).integers(-1, n_classes, len(texts))
    class_ids[-1] = -1
    kept = [text for text, class_id in zip(texts, class_ids, strict=True) if class_id >= 0]
    settings = {"analyzer": analyzer, "ngram_range": (1, 3), "min_df": min_df}
    with resources.limits(3) as limits:
        tokenized = Tokenized(open_documents(texts), analyzer, (1, 3), limits, boundaries=True)
        view = tokenized.with_classes(class_ids)
        assert view.class_ids().tolist() == class_ids.tolist()
        expected = sf.count(kept, class_ids[class_ids >= 0], **settings)
        assert cells(view.count(min_df)) == cells(expected)
        assert cells(tokenized.count(min_df)) == cells(sf.count(texts, **settings))


def test_rows_have_lengths_digests_and_text():
    texts = ["Good lamp.", "", "good, LAMP", "lamp good", "Bad\nbad lamp"]
    with resources.limits() as limits:
        tokenized = Tokenized(open_documents(texts), sf.Analyzer(), (1, 1), limits, text=True)
        assert tokenized.lengths().tolist() == [2, 0, 2, 2, 3]
        digests = tokenized.digests()
        assert digests[0] == digests[2]
        assert len(set(digests)) == 4
        again = compiled(sf.Analyzer()).sentences(tokenized.texts(np.array([4])), limits)
        assert again == [["bad"], ["bad", "lamp"]]


def test_a_reservation_sends_the_rows_to_disk_and_changes_no_count():
    texts = random_texts(1)
    with resources.limits(2, "20MB") as limits:
        tokenized = Tokenized(open_documents(texts), sf.Analyzer(), (1, 2), limits)
        with limits.reserve(19e6, "the weights", "Buy more."):
            message = "the rest cannot fit in memory: .* memory_limit is 20 MB. Use less."
            with pytest.raises(sf.MemoryLimitError, match=message):
                limits.with_threads(1).reserve(2e6, "the rest", "Use less.")
        assert limits.free > 19e6
        assert cells(tokenized.count()) == cells(sf.count(texts, ngram_range=(1, 2)))
