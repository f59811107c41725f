"""What the presets make of text."""

import unicodedata

import pytest
import reference
import review_reference
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer

import sentisel_fast as sf
from sentisel_fast.analyzer import PRESETS
from sentisel_fast.reading.wordlists import NEGATORS

WORD_PRESETS = [name for name in PRESETS if not name.startswith("char")]
FAMILY = "👨\u200d👩\u200d👧"
SCOTLAND = "🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f"


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("बहुत अच्छा नहीं।", "बहुत अच्छा नहीं"),
        ("déçu de\u0301c\u0327u DE\u0301ÇU", "déçu déçu déçu"),
        ("İYİ I\u0307YI\u0307", "iyi iyi"),
        ("ΚΑΚΟΣ κακος", "κακος κακος"),
        ("质量很好，不贵", "质 量 很 好 不 贵"),
        ("iPhoneはスーパー良い！", "iphone は ス ー パ ー 良 い !"),
        ("ดีมาก", "ดี ม า ก"),
        ("정말 재밌다 " + unicodedata.normalize("NFD", "정말"), "정말 재밌다 정말"),
        ("مُمتاز، جداً؟", "مُمتاز جداً ?"),
        ("نمی\u200cخواهم", "نمی\u200cخواهم"),
        ("ok 👍🏽👎 :( !!!", "ok 👍🏽 👎 :( !!!"),
        ("❤️ ❤ good❤️❤", "❤ ❤ good ❤ ❤"),
        (f"{FAMILY}🇹🇷🇬🇧{SCOTLAND}1️⃣2️⃣★", f"{FAMILY} 🇹🇷 🇬🇧 {SCOTLAND} 1⃣ 2⃣ ★"),
        ("mp3 3.5 well-made 1,000.", "mp3 3.5 well made 1,000"),
        ("slow.\\nAlso a\\r\\nb delivery\\returns", "slow also a b delivery returns"),
        ("1/5 vs 5/5 A+ 4.5/5 and/or", "1/5 vs 5/5 a 4.5/5 and or"),
        ("٨/١٠ ४.५/५", "٨/١٠ ४.५/५"),
        ("can't won’t didn´t 'quoted' dogs'", "can't won't didn't quoted dogs"),
        ("fine<br />salt &amp; pepper, 3 < 5", "fine salt pepper 3 5"),
        ('<A href="x y">caf&eacute;</a> it&#39;s it&amp;#x27;s &lt;3', "café it's it's <3"),
        ("<sigh> a <b and c> d AT&T &notice;", "sigh a b and c d at t notice"),
        ("fine \ud83d really", "fine really"),
        ("soft\xadware\ufeff\xa0zero\u200bwidth\0nul", "software zero width nul"),
        ("What?! great:D ;-) ^_^ :'( :)))", "what ?! great :d ;-) ^_^ :'( :)))"),
        ("http://x.com note:(see) size:Petite 2<3", "http x com note see size petite 2 3"),
        ("a<!-- x > y -->b<SCRIPT async>if (c<d) e()</Script>f<style>p {g: 0}</style>", "a b f"),
        ("<!DOCTYPE html><nav>a</nav><main><o:p>b</o:p><input disabled></main>", "a b"),
        ("the <script> is bad <!-- really <styles> x </style>", "the is bad ! really styles x"),
        ("جميـــل جميل ـــ", "جميل جميل"),
        ('צה״ל צה"ל "טוב" ג׳ינס וכו׳', 'צה״ל צה"ל טוב ג׳ינס וכו׳'),
        ("col·lecció a · b 1·2 배우·감독", "col·lecció a b 1 2 배우 감독"),
        ("۳٫۵ ١٬٠٠٠ ۳٫", "۳٫۵ ١٬٠٠٠ ۳"),
        ("l'hôtel didn 't", "l'hôtel didn t"),
        ("ＷＩＦＩ ＷiFi ｗｉ＿ｆｉ ３．５／５ １，０００円", "wifi wifi wi_fi 3.5/5 1,000 円"),
        ("ｶﾞｲﾄﾞ ﾊﾟﾝ ｺｰﾋｰ", "ガ イ ド パ ン コ ー ヒ ー"),
        ("备注：（辣）等了1，2天", "备 注 辣 等 了 1 2 天"),
        ("вот так))) ok)) один)", "вот так ))) ok )) один"),
        ("((( увы((", "((( увы (("),
        ("f(g(x)) ((a+b)*c) (see (this))", "f g x a b c see this"),
        ("(так))) (вот))", "так )) вот"),
        ("плохо :( потом))", "плохо :( потом ))"),
        ("((nice :)) x", "nice :)) x"),
    ],
)
def test_review_tokens(text, tokens):
    assert sf.Analyzer()(text) == tokens.split(" ")


def test_arabic_is_folded_as_lucene_does():
    text, arabic = "أفضل إفضل آفضل اَفْضَـل جميلة مستشفى مسؤول", sf.Analyzer(language="ar")
    assert arabic(text) == ["افضل"] * 4 + ["جميله", "مستشفي", "مسؤول"]
    assert arabic(unicodedata.normalize("NFD", text)) == arabic(text)
    assert sf.Analyzer()(text)[0] == arabic.replace(fold=False)(text)[0] == "أفضل"


def test_arabic_stop_words_go_in_any_spelling_and_negators_stay():
    analyzer = sf.Analyzer(stop_words="arabic")
    assert analyzer("إلى الى الي فندق") == ["فندق"]
    assert all(map(analyzer, NEGATORS["ar"]))


@pytest.mark.parametrize("language", ["xx", "jp", "klingon"])
def test_an_unknown_language_is_refused(language):
    with pytest.raises(ValueError, match="ISO 639-1"):
        sf.Analyzer(language=language)


def test_scikit_learns_presets_fold_nothing():
    text = "ＷＩＦＩ ｶﾞｲﾄﾞ أفضل так)))"
    assert sf.Analyzer("sklearn", language="ar")(text) == CountVectorizer().build_analyzer()(text)


def test_brackets_match_within_a_field_of_any_length(tmp_path):
    far = "((a " + "word " * 40_000 + "b)) end))"
    assert sf.count(["((", far, "))"]).tf[0, :2].tolist() == [1, 2]
    path = tmp_path / "reviews.csv"
    path.write_text("title,body,label\nувы((,так)),1\n", encoding="utf-8")
    assert sf.count(sf.read(path, text=["title", "body"])).terms.tolist()[:2] == ["((", "))"]
    assert sf.Analyzer(emoticons="label")("да)) нет((") == ["да", "EMO_POS", "нет", "EMO_NEG"]


def test_folded_tokens_are_found_as_they_were_written():
    texts = ["(速い)ＷＩＦＩ，１，０００円でｶﾞｲﾄﾞ付き))"]
    found = [sf.find(texts, x)["match"].item() for x in ("wifi", "1,000", "ガイド", "))")]
    assert found == ["ＷＩＦＩ", "１，０００", "ｶﾞｲﾄﾞ", "))"]


def test_turkish_casing():
    tokens = sf.Analyzer(language="tr")("İYİ iyi KIRIK kırık I\u0307Ş MİLLI\u0302")
    assert tokens == ["iyi", "iyi", "kırık", "kırık", "iş", "millî"]


@pytest.mark.parametrize("steps", [{"stem": "turkish"}, {"stop_words": "turkish"}])
def test_turkish_casing_follows_from_the_word_steps(steps):
    text = "IŞIKLARI NASIL"
    assert sf.Analyzer(**steps)(text) == sf.Analyzer(language="tr", **steps)(text)
    assert sf.Analyzer(**steps)(text)[0].startswith("ışık")
    assert sf.Analyzer(language="de", **steps)(text)[0].startswith("işik")


@pytest.mark.parametrize(
    ("steps", "text", "tokens"),
    [
        ({"language": "fr"}, "L’hôtel qu'il aime aujourd'hui", "l hôtel qu il aime aujourd'hui"),
        ({"language": "it"}, "dell'albergo un'ottima po'", "dell albergo un ottima po"),
        ({"language": "ca"}, "l'habitació porta'l", "l habitació porta l"),
        ({"stop_words": "french"}, "L'hôtel n'est pas propre", "hôtel n pas propre"),
        ({"stop_words": "catalan"}, "l'hotel d'un amic", "hotel amic"),
    ],
)
def test_an_elided_word_is_cut_off(steps, text, tokens):
    assert sf.Analyzer(**steps)(text) == tokens.split()


def test_a_comment_does_not_reach_into_the_next_field(tmp_path):
    path = tmp_path / "reviews.csv"
    path.write_text("title,body,label\na <!-- b,c --> d <!-- e --> f,1\n", encoding="utf-8")
    assert sf.count(sf.read(path, text=["title", "body"])).terms.tolist() == list("!abcdf")


@pytest.mark.parametrize(
    "end", [". ", ".", "! ", "?", "… ", "\n", "\r\n", "<br>", "。", "।", '." ']
)
def test_no_ngram_bridges_a_sentence_end(end):
    terms = sf.count([f"Cheap it is not{end}Good lamp"], ngram_range=(2, 3)).terms.tolist()
    assert {"is not", "good lamp"} <= set(terms)
    assert [term for term in terms if " good" in term] == []


@pytest.mark.parametrize("preset", WORD_PRESETS)
def test_no_ngram_bridges_two_fields(tmp_path, preset):
    path = tmp_path / "reviews.csv"
    path.write_text("title,body,label\nCheap ΛΑΜΠΑΣ,good lamp,1\n", encoding="utf-8")
    counts = sf.count(sf.read(path, text=["title", "body"]), analyzer=preset, ngram_range=(2, 2))
    assert counts.terms.tolist() == ["cheap λαμπας", "good lamp"]


def test_qer_keeps_punctuation_and_stop_words():
    assert sf.Analyzer("qer")("It is TOO expensive!! :(") == [
        "it",
        "is",
        "too",
        "expensive",
        "!!",
        ":(",
    ]
    assert sf.Analyzer("qer", language="tr")("ILIK değil?") == ["ılık", "değil", "?"]


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        (
            "I didn't love these smells, but the bottle is gorgeous",
            "NOT_love NOT_smell bottl gorgeou",
        ),
        ("Never agian :( Awful!!! Lovely :)", "EMO_NEG NOT_aw love EMO_POS"),
        ("yaaaaaayyyy!!!!! 100000", "yaaayyi 100000"),
        ("dont recomend it; wonderfull box", "NOT_recommend wonder box"),
    ],
)
def test_saig_tokens(text, tokens):
    assert sf.Analyzer("saig")(text) == tokens.split()


@settings(max_examples=600)
@given(st.text(st.sampled_from(review_reference.ALPHABET), max_size=140))
def test_the_vector_path_agrees_with_a_regular_expression(text):
    assert sf.Analyzer(html=False).split(text) == review_reference.sentences(text)


@given(reference.texts, st.sampled_from(WORD_PRESETS))
def test_any_string_is_valid_and_counts_as_its_tokens(text, preset):
    analyzer = sf.Analyzer(preset)
    texts, labels = [text, "lamp", text], [0, 0, 1]
    counts = sf.count(texts, labels, analyzer=analyzer, ngram_range=(1, 2))
    assert reference.as_dict(counts) == reference.count(texts, labels, (1, 2), analyzer.split)


@given(st.text(st.characters(max_codepoint=0x2FFF), max_size=20))
def test_composed_and_decomposed_text_give_the_same_tokens(text):
    forms = [unicodedata.normalize(form, text) for form in ("NFC", "NFD")]
    assert sf.Analyzer(html=False)(forms[0]) == sf.Analyzer(html=False)(forms[1])


@pytest.mark.parametrize("preset", WORD_PRESETS)
@pytest.mark.parametrize(
    "unit",
    [*"<&:ay\\", "<a ", "&amp;", ":(", "(", "))", "()", "\u0301\u0316", "<!-- >", "<style>", " 't"],
)
def test_a_megabyte_of_one_thing_leaves_its_neighbours_alone(preset, unit):
    """A quadratic rule would hang here. benches/test_analyze.py measures the growth."""
    tokens = sf.Analyzer(preset)(f"lamp e{unit * (1_000_000 // len(unit))}x bulb")
    assert (tokens[0], tokens[-1]) == ("lamp", "bulb")


@pytest.mark.parametrize("unit", ["a.", ".", "@", "a@", "a:", "://", "a://", "a.b/(", "a-", "a.b "])
def test_a_megabyte_of_almost_a_url_leaves_its_neighbours_alone(unit):
    tokens = sf.Analyzer(urls="drop")(f"lamp e{unit * (1_000_000 // len(unit))}x bulb")
    assert (tokens[0], tokens[-1]) == ("lamp", "bulb")
