"""Where tokens stand in the text as it was given, and the windows around a phrase."""

import numpy as np
import pytest

import sentisel_fast as sf
from sentisel_fast import _core
from sentisel_fast.analyzer import compiled
from sentisel_fast.common.inputs import in_memory

LIMITS = _core.Limits(2, 1 << 30)


def first_matches(texts, phrases, analyzer, context=5):
    """As quotes are found: among the word ids first, and then traced to the text."""
    documents = in_memory(texts, np.zeros(len(texts), dtype=np.uint32))
    corpus = _core.TokenizedCorpus(
        documents, analyzer, LIMITS, phrases=True, keep=True, text=True, boundaries=True
    )
    rows, sets = (
        np.arange(len(texts), dtype=np.uint32),
        _core.PhraseSets([[x] for x in phrases], []),
    )
    starts, ends = _core.first_places(corpus, sets, list(rows[:, None]), LIMITS)
    columns = _core.lines_at(corpus.texts(rows), analyzer, starts, ends, context, LIMITS)
    return list(zip(*columns, strict=True))


@pytest.mark.parametrize(
    ("steps", "marked", "term", "normal"),
    [
        ({}, "<p>Free «Wi-Fi»!", "wi fi", "wi-fi"),
        ({}, "é&amp;<b>«salt</b> &amp;quot; P&Eacute;»<br />", "salt pé", 'salt  " pé'),
        ({}, "slow.\\n«Also» <script>also</script>", "also", "also"),
        ({}, "<!-- x --> E\u0301,«DE\u0301C\u0327U»,e\u0301", "déçu", "déçu"),
        ({}, "ẞİ—«İYİ»—ẞ", "iyi", "iyi"),
        ({"language": "tr"}, "II…«KIRIK»…I", "kırık", "kırık"),
        ({}, "\u200e«won’t co\u00adop»’", "won't coop", "won't coop"),
        ({}, "！质量«很好»，❤️", "很 好", "很好"),
        ({}, "a«❤️👍🏽»b", "❤ 👍🏽", "❤👍🏽"),
        ({"syllables": True}, "\u1112\u1161\u11ab«\u1100\u1173\u11af»", "글", "글"),
        ({"language": "fr"}, "L’«Hôtel»", "hôtel", "hôtel"),
        ({"squeeze": True}, "Aaaaaa…«SOooooo!!!!!»x", "sooo !!!", "sooo!!!"),
        ({"urls": "label"}, "see «www.a.com/x&amp;y now»", "URL now", "www.a.com/x&y now"),
        ({"urls": "drop"}, "a@b.com http://x.y/z «now»", "now", "now"),
        ({"preset": "sklearn"}, "İİ—«ΟΔΟΣ, a Ⱥb»—x", "οδος ⱥb", "οδος, a ⱥb"),
        ({"preset": "saig"}, "I didn ’ t «LOVE the smells», no", "NOT_love NOT_smell", None),
        ({"preset": "saig"}, "the…not…the…«recieved:-)»…it", "receiv EMO_POS", "recieved:-)"),
    ],
)
def test_a_match_is_the_text_as_it_was_given(steps, marked, term, normal):
    left, match, right = marked.replace("»", "«").split("«")
    analyzer = compiled(sf.Analyzer(**steps))
    [found] = first_matches([left + match + right], [term.split()], analyzer)
    span = len(left), len(left + match)
    assert found == (*span, left[-5:], match, right[:5], normal or match.lower())


def test_a_list_of_tokens_is_joined_by_spaces():
    documents = [["É", "the", "", "New York", "Lamps"]]
    analyzer = compiled(sf.Analyzer(stop_words=["the"], stem="porter"))
    [found] = first_matches(documents, [["New_York", "Lamp"]], analyzer)
    assert found == (7, 21, "the  ", "New York Lamps", "", "New York Lamps")


def test_each_row_has_its_own_phrase_and_keeps_its_place():
    numbers = range(20_000)
    texts, phrases = [f"{n + 1} {n} {n}" for n in numbers], [[str(n)] for n in numbers]
    found = first_matches(texts, phrases, compiled(sf.Analyzer()))
    assert [x[2:5] for x in found] == [(f"{n + 1} "[-5:], str(n), f" {n}"[:5]) for n in numbers]
