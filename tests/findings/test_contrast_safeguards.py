"""Each safeguard twice: it stops what it should, and a real finding survives it."""

import numpy as np
import pandas as pd
import pytest
from planting import POLARITY, WORDS, noise, phrases, planted

import sentisel_fast as sf
from sentisel_fast.findings.statistics.figures import Figures

FOOTER = "This message was sent through our secure help centre, please keep it for reference."
TWO_SENTENCES = "Sent from the mobile help centre. Replies to this address are never read here."
SHARES = ["class", "documents", "share", "share_rest"]


def leaky(n=1000):
    labels = np.arange(n) % 2
    return planted(noise(n), "Leaks.", np.where(labels, 0.2, 0.02)), labels


def banking(data):
    reviews = sf.read(next((data / "topics/banking77").glob("train*")))
    return map(list, zip(*reviews, strict=True))


@pytest.mark.parametrize(
    "form",
    [
        "{}\n\n" + FOOTER,
        "{} " + FOOTER,
        "{} " + TWO_SENTENCES,
        "What happened?\n{}\nAnything else?\nRegards",
    ],
)
def test_boilerplate_on_every_text_changes_nothing_and_is_reported(form):
    texts, labels = leaky()
    texts = [text.rstrip(".") for text in texts]
    plain, found = sf.contrast(texts, labels), sf.contrast(map(form.format, texts), labels)
    pd.testing.assert_frame_equal(found.table, plain.table)
    assert (phrases(found), found.report) == (["leaks"], plain.report)
    assert "Boilerplate" in str(found)
    assert "Boilerplate" not in str(plain)


@pytest.mark.parametrize("form", ["{} " + FOOTER, "### Steps taken\n{}\n### Version\nv{}"])
def test_boilerplate_of_one_class_is_no_finding(form):
    texts, labels = leaky()
    texts = [form.format(text, row) if row % 4 == 1 else text for row, text in enumerate(texts)]
    assert phrases(sf.contrast(texts, labels)) == ["leaks"]


def test_a_template_too_rare_to_be_sampled_is_no_finding(monkeypatch):
    monkeypatch.setattr("sentisel_fast.findings.compared._SAMPLE_WORDS", 50)
    texts, labels = leaky()
    assert phrases(sf.contrast(planted(texts, FOOTER, 0.1 * labels, 2), labels)) == ["leaks"]


@pytest.mark.parametrize("form", ["{1}\n{0}", "{0} {1}. {0}", "Why?\n{1}", "{1}\n\n" + FOOTER])
def test_a_title_a_short_sentence_and_a_short_answer_are_no_boilerplate(form):
    labels = np.arange(600) % 2
    said = [["Slow", "Great hotel"][x] if row % 3 else f"n{row}" for row, x in enumerate(labels)]
    table = sf.contrast(map(form.format, noise(600), said), labels).table
    assert table[["phrase", "documents"]].to_numpy().tolist() == [
        ["slow", 200],
        ["great hotel", 200],
    ]


def test_banking77_keeps_its_questions_and_its_shares_under_a_footer(data):
    texts, labels = banking(data)
    plain = sf.contrast(texts, labels, k=2)
    assert plain.report.used >= len(
        {(*sf.Analyzer()(x), y) for x, y in zip(texts, labels, strict=True)}
    )
    signed = sf.contrast([f"{text}\n\n{FOOTER}" for text in texts], labels, k=2)
    pd.testing.assert_frame_equal(signed.table[SHARES], plain.table[SHARES])
    assert [*map(sf.Analyzer(), phrases(signed))] == [*map(sf.Analyzer(), phrases(plain))]


def test_logs_ids_and_addresses_are_no_findings_but_prose_beside_them_is():
    labels, random = np.arange(1000) % 2, np.random.default_rng(0)
    texts = [f"It was the {a} and then it was a {b}." for a, b in random.choice(WORDS, (1000, 2))]
    texts = planted(texts, "It shows error 404 for me.", 0.2 * labels)
    texts = planted(texts, "It is in 7f3a9c21 as at https://git.example.com/x.", 0.2 * labels, 2)
    for row in range(1, 400, 2):
        codes = [f"arg_{n}" for n in random.integers(10**4, size=24)]
        texts[row] += " ".join(["\n", *codes[:12], "dtype", *codes[12:]])
    assert phrases(sf.contrast(texts, labels)) == ["it shows error 404 for me"]


def test_tickets_show_what_people_wrote(data):
    found = sf.contrast(sf.read(data / "tickets.jsonl.gz"))
    assert {"useful", "question"} <= set(phrases(found))
    assert not [x for x in phrases(found) if {"com", "https", "arg_0"} & set(sf.Analyzer()(x))]
    assert not [x for x in phrases(found) if "response" in x or "log output" in x]


def answers(copies):
    texts = ["Price"] * 93 + ["Friendly staff"] * 80 + noise(200, sentences=1)
    labels = ["detractor"] * 90 + ["promoter"] * 83 + ["detractor", "promoter"] * 100
    return texts * copies, labels * copies


@pytest.mark.parametrize("copies", [1, 3])
def test_the_same_short_answer_counts_each_time_but_a_copied_file_once(copies):
    row = sf.contrast(*answers(copies)).table.set_index("phrase").loc["price"]
    assert (row["documents"], row["share_rest"]) == (90, 3 / 183)


def test_a_question_with_few_different_answers_counts_them_all():
    texts = ["Price"] * 30 + ["Staff"] * 3 + ["Price"] * 3 + ["Staff"] * 30
    assert sf.contrast(texts, [0] * 33 + [1] * 33).table["documents"].tolist() == [30, 30]


def test_a_short_answer_counts_once_for_each_source():
    texts, labels = answers(1)
    table = sf.contrast(texts, labels, source=np.arange(len(texts)) // 2).table
    assert table.set_index("phrase").loc["price", "documents"] == 45


def test_a_long_text_counts_once_in_its_class():
    texts, labels = leaky()
    found = sf.contrast(texts + [FOOTER] * 200, [*labels, *[1] * 200])
    assert (phrases(found), found.report.used) == (["leaks"], 1001)


def test_short_texts_copied_three_times_give_nothing():
    texts = noise(1000, sentences=1)
    labels = [np.tile(np.random.default_rng(seed).random(1000) < 0.5, 3) for seed in range(20)]
    assert sum(sf.contrast(texts * 3, y).table.empty for y in labels) >= 18


def runs_that_find(n, inside, outside, runs, **options):
    labels, found = np.arange(n) % 2, 0
    for seed in range(runs):
        texts = planted(noise(n, seed), "Leaks.", np.where(labels, inside, outside), 100 + seed)
        found += any("leaks" in x for x in phrases(sf.contrast(texts, labels, **options), 1))
    return found


@pytest.mark.parametrize(
    ("n", "inside", "outside", "least"),
    [(40, 0.9, 0.1, 15), (100, 0.8, 0.3, 14), (200, 0.8, 0.5, 10)],
)
def test_a_small_sample_shows_a_large_difference(n, inside, outside, least):
    assert runs_that_find(n, inside, outside, 20) >= least


def test_a_common_phrase_needs_no_large_ratio():
    assert runs_that_find(4000, 0.9, 0.7, 2) == 2


def test_a_products_only_review_costs_no_power():
    rows = np.arange(6000)
    products = np.where(rows < 3600, rows // 6, rows)
    assert runs_that_find(6000, 0.3, 0.2, 10, within=products) >= 9


def test_a_difference_that_shows_only_within_products_is_found():
    random = np.random.default_rng(0)
    products = np.arange(6000) % 2
    labels = random.random(6000) < np.where(products, 0.85, 0.15)
    chances = np.where(products, 0.03, 0.2) * np.where(labels, 3, 1)
    texts = planted(noise(6000), "Leaks.", chances)
    assert phrases(sf.contrast(texts, labels), True) == []
    assert phrases(sf.contrast(texts, labels, within=products), True) == ["leaks"]


@pytest.mark.parametrize("rest", [0, 0.02])
def test_a_sentence_is_found_though_no_other_text_is_that_long(rest):
    labels = np.arange(2000) % 2
    texts = map(" ".join, np.random.default_rng(2).choice(WORDS, (2000, 6)))
    sentence = "it stopped working after a week"
    texts = planted([f"{text}." for text in texts], sentence, np.where(labels, 0.4, rest))
    assert phrases(sf.contrast(texts, labels)) == [sentence]


@pytest.mark.parametrize(("n", "sentences"), [(120, (12, 4)), (3000, (30, 2))])
def test_length_is_no_finding_in_one_band_or_where_no_lengths_overlap(n, sentences):
    labels = np.arange(n) % 2
    texts = noise(n, sentences=np.where(labels, *sentences))
    assert sf.contrast(texts, labels).table.empty


def test_an_added_sentence_makes_no_other_word_a_finding(data):
    (texts, _), found = banking(data), []
    for seed in range(4):
        labels = np.random.default_rng(seed).integers(2, size=len(texts))
        added = planted(texts, "it stopped working after a week", 0.4 * labels, 100 + seed)
        found += phrases(sf.contrast(added, labels))
    assert found.count("it stopped working after a week") == 4
    assert len(found) <= 5


def test_function_words_are_a_finding_only_where_there_are_few_others():
    labels = np.arange(600) % 2
    texts = [
        f"{a} did not {b}" if row % 6 == 1 else f"{a} {b}"
        for row, (a, b) in enumerate(np.random.default_rng(0).choice(WORDS, (600, 2)))
    ]
    found = sf.contrast(texts, labels)
    assert phrases(found) == ["did not"]
    for seed, word in enumerate(["Leaks.", "Rust.", "Noisy.", "Slow.", "Ugly."]):
        texts = planted([f"{text}." for text in texts], word, 0.3 * labels, seed)
    assert "did not" not in phrases(sf.contrast(texts, labels))


def test_the_gift_cards_have_complaints_and_count_each_customer(data):
    path = data / "formats/aws_gift_cards.tsv"
    assert "did not" in phrases(sf.contrast(sf.read(path).relabel(POLARITY)), "unhappy")
    headlines = sf.read(path, text="review_headline").relabel(POLARITY)
    table = sf.contrast(headlines, source="customer_id").table.set_index("phrase")
    assert table.loc["five stars", "documents"] >= 711


def test_a_product_field_that_was_not_allowed_for_is_named():
    texts, labels = leaky()
    reviews = sf.read(
        pd.DataFrame({"text": texts, "label": labels, "product": np.arange(1000) // 50})
    )
    assert sf.contrast(reviews).contrast.comparison.unadjusted == ("product",)
    assert "within" in str(sf.contrast(reviews))
    assert sf.contrast(reviews, within="product").contrast.comparison.unadjusted == ()


def test_many_numbers_may_need_ranges_but_numeric_ids_work():
    texts = noise(3000)
    assert "ranges" in str(sf.contrast(texts, np.arange(3000) % 600 / 7))
    ids = 1000 + np.arange(3000) % 100
    found = sf.contrast(planted(texts, "Leaks.", ids == 1042), ids)
    assert (phrases(found, 1042), "ranges" in str(found)) == (["leaks"], False)


def test_where_every_text_is_a_log_its_codes_are_findings():
    labels, codes = np.arange(600) % 2, np.random.default_rng(0).integers(10**4, size=(600, 24))
    texts = [" ".join(f"arg_{n}" for n in row) for row in codes]
    assert phrases(sf.contrast(planted(texts, "err_5031", 0.3 * labels), labels)) == ["err_5031"]


def test_a_few_answers_that_happen_to_be_equally_common_are_no_copied_file():
    table = sf.contrast(["Price"] * 30 + ["Staff"] * 30, [0] * 30 + [1] * 30).table
    assert table["documents"].tolist() == [30, 30]


def test_a_long_first_line_is_no_title():
    texts, labels = leaky()
    notice = "Read this first. Fill in each part. Be brief. Be kind. Thank you"
    texts = [f"{notice}\n{text}" if row % 10 == 1 else text for row, text in enumerate(texts)]
    assert phrases(sf.contrast(texts, labels)) == ["leaks"]


def test_what_is_left_of_length_explains_a_part_of_a_ratio():
    figures = Figures(*np.array([[40, 10, 20, 9, 5, -5, 20, 5, 25, 2.0]]).T)
    assert figures.ratios(2)[0].tolist() == [2]


def test_a_large_corpus_tests_only_terms_of_one_text_in_2000():
    texts, labels = (
        [f"w{row} x{row % 4000}" for row in range(24_000)],
        np.arange(24_000) // 12_000,
    )
    texts[:5] = ["rare"] * 5
    n_tests = [
        sf.contrast(texts, labels, min_df=x).contrast.comparison.n_tests for x in (None, 6, 5)
    ]
    assert n_tests[0] == n_tests[1] < n_tests[2]


def test_no_lower_bound_is_below_one_where_the_test_is_surer_than_the_interval():
    sure, unsure = ([9, 0, 4, 9, z, -z, 4, 0, 4, 1.0] for z in (4.5, 3))
    assert (Figures(*np.array([sure, unsure]).T).ratios(4)[1] >= 1).tolist() == [True, False]
