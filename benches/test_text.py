"""The drop-in vectorizers beside scikit-learn's and LeNLP's."""

from functools import partial

import corpora
import first_call
import peers
import pytest
import vectorizers
from conftest import OURS
from test_count import INPUTS, compare  # noqa: F401

CORPORA = {"imdb": "imdb's training half", "korean": "korean"}
MODULES = {OURS: vectorizers.OURS, "scikit-learn": vectorizers.SKLEARN}
# Fitting scikit-learn to all the reviews would take minutes.
FITTED_REVIEWS, SERVED_REVIEWS = 300, 200


def texts_of(name):
    corpus, rows, _ = INPUTS[CORPORA[name]]
    return corpora.load(corpus)[0][rows]


@pytest.mark.parametrize("work", vectorizers.WORKS)
@pytest.mark.parametrize("name", CORPORA)
def test_fit_transform(compare, name, work, monkeypatch):  # noqa: F811
    # The peers take minutes in all, even so.
    monkeypatch.setattr(first_call, "ROUNDS", 2)
    monkeypatch.setattr(first_call, "SECONDS_PER_TOOL", 3.5)

    def tool(module, summarize):
        return partial(vectorizers.fit_transform, module, work), summarize

    tools = {label: tool(module, vectorizers.fingerprint) for label, module in MODULES.items()}
    tools["LeNLP"] = tool(vectorizers.LENLP, peers.no_answer)
    compare(f"fit_transform, {work}, {CORPORA[name]}", tools, texts_of(name), None)


@pytest.mark.parametrize("tool", MODULES)
@pytest.mark.parametrize("work", vectorizers.WORKS)
def test_one_review(measure, work, tool):
    texts = texts_of("imdb")

    def prepare():
        vectorizer = vectorizers.make(MODULES[tool], work).fit(texts[:FITTED_REVIEWS])
        vectorizer.transform(texts[:1])
        return vectorizer, texts[-SERVED_REVIEWS:]

    def serve(vectorizer, reviews):
        return sum(vectorizer.transform([review]).nnz for review in reviews)

    title = f"transform, {work}, {SERVED_REVIEWS} reviews one at a time"
    measure(title, tool, serve, prepare, rounds=1, summarize=int)
