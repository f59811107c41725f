"""The rows that hold each set of phrases."""

import pytest

import sentisel_fast as sf
from sentisel_fast import _core
from sentisel_fast.analyzer import compiled
from sentisel_fast.findings.concordance.query import phrase_sets


def postings(texts, sets, negators=()):
    analyzer = sf.Analyzer()
    search = _core.Concordance(compiled(analyzer), phrase_sets(sets, analyzer, negators))
    n_rows, found = search.postings(_core.Input.from_iterable(texts, None), _core.Limits(3, 10**9))
    assert n_rows == len(texts)
    return [rows.tolist() for rows in found]


def test_a_row_is_listed_once_for_each_set_in_order():
    texts = ["loud, noisy, loud", "C++ and C++, noise", "vitamin C", None] * 20_000
    found = postings(texts, [["nois*", "loud"], ["C++", "loud"], ["zebra"]])
    assert found == [[x for x in range(80_000) if x % 4 < 2]] * 2 + [[]]


@pytest.mark.parametrize(
    ("text", "counts"),
    [
        ("no bugs", False),
        ("no bed bugs", False),
        ("no end of bugs", True),
        ("no, bugs", True),
        ("No. Bugs", True),
        ("no bugs at first, then bugs", True),
        ("no no sleep", True),
        ("no 5% fee", False),
        ("no, a 5% fee", True),
    ],
)
def test_a_denied_mention_does_not_count(text, counts):
    sets = [["bugs", "no sleep", "5% fee"]]
    assert postings([text], sets, ["no"]) == [[0] * counts]
    assert postings([text], sets) == [[0]]
