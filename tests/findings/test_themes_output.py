"""Themes with known figures, in a table, a terminal, a picture and a browser."""

import pickle
from math import inf, nan

import numpy as np
import pytest
from matplotlib import pyplot
from rich.cells import cell_len
from selenium.webdriver import ActionChains, Keys
from test_contrast_output import HOSTILE, browser, texts, width_on_a_phone  # noqa: F401

import sentisel_fast as sf
from sentisel_fast.findings.presentation import terminal
from sentisel_fast.findings.result_types import Comparison, Contrast, Finding, Quote, Theming
from sentisel_fast.findings.statistics.trends import Trends

QUOTE = Quote("It was ", "loud", f", ask a.b@example.org {HOSTILE}", "a.csv", 32097, 7, 11, (2020,))
NAMES = ["noisy, could not sleep", f"dirty {HOSTILE}", "friendly", "worst, terrible"]


def theme(number, name, share, rest, impact=None, q=1e-9):
    ratio, phrases = share / rest, tuple(name.split(", "))
    figures = round(1000 * share), share, rest, ratio, ratio / 1.2, ratio * 1.2, q
    return Finding(number, name, *figures, phrases, (QUOTE,), impact)


@pytest.fixture(scope="module")
def found():
    themes = [
        theme(0, NAMES[2], 0.4, 0.1, (-0.1, -0.12, -0.08)),
        theme(1, NAMES[0], 0.18, 0.03, (0.152, 0.13, 0.17)),
        theme(1, NAMES[1], 0.38, 0.08, (0.07, 0.05, 0.09)),
    ]
    random, years = np.random.default_rng(0), np.arange(4000, dtype=np.int32) % 5
    fields = {"date:year": (years, np.arange(2016, 2021))}
    trends = Trends(np.arange(4000) // 3000, 2, np.full(4000, 30), fields)
    for number, slope in (0, 0), (1, 0.04), (1, 0), (1, 0):
        trends.add(number, np.flatnonzero(random.random(4000) < 0.1 + slope * years))
    comparison = Comparison(["happy", "sad"], [3000, 1000], None, None, None, 5, 4000, 9, 9, False)
    comparison = comparison._replace(
        conditions=("year ≥ 2016",), definitions={"happy": "stars ≥ 4", "sad": "stars ≤ 2"}
    )
    theming = Theming([theme(1, NAMES[3], 0.5, 0.01)], "stars")
    report = sf.Report(4000, 4000)
    return sf.Themes(Contrast(comparison, themes, trends.finish(), None, report, theming))


def with_codebook(found, classes, themes):
    contrast = found.contrast
    comparison = contrast.comparison._replace(
        classes=classes, sizes=[1000, 3000][: len(classes)], definitions=None
    )
    theming = Theming(is_codebook=True)
    return sf.Themes(Contrast(comparison, themes, {}, None, contrast.report, theming))


def every_form(found):
    pyplot.close(found.plot())
    return repr(found), found._repr_html_(), found.to_html()


def test_the_tables_and_the_codebook(found):
    figures = (
        "documents share share_rest ratio ratio_low ratio_high q impact impact_low impact_high"
    )
    assert (
        list(found.table) == list(found.verdicts) == ["class", "theme", "phrases", *figures.split()]
    )
    assert found.table["impact"].tolist() == [-0.1, 0.152, 0.07]
    assert found.verdicts["theme"].tolist() == NAMES[3:]
    assert found.codebook[NAMES[0]] == ["noisy", "could not sleep"]
    assert NAMES[3] not in found.codebook
    assert found.examples("could not sleep")["match"].tolist() == ["loud"]
    assert found.trend("date:year")["direction"][::5].tolist() == ["none", "rising", "none"]
    assert found.trend("date:year", "worst")["theme"].tolist() == NAMES[3:] * 5


def test_a_pickle_has_it_all_but_the_addresses(found):
    pickled = pickle.dumps(found)
    opened = pickle.loads(pickled)
    assert b"example.org" not in pickled
    assert b"result_types" not in pickled
    assert type(opened) is sf.Themes
    assert opened.verdicts.equals(found.verdicts)
    assert every_form(opened) == every_form(found)


def test_every_form_gives_the_same_answer(found):
    printed, notebook, _ = every_form(found)
    for shown in " ".join(printed.split()), notebook:
        assert "The largest themes in “sad” texts are “dirty" in shown
        assert "costliest is “noisy, could not sleep”" in shown
        assert "the mean stars of both classes together would be 0.152 higher" in shown
        assert "an association" in shown
        assert "Rising by year, as a share of all texts: “noisy, could not sleep”" in shown
        assert "“sad”: stars ≤ 2" in shown
        assert "Only rows where year ≥ 2016" in shown
    assert "Verdicts, set aside: “worst, terrible”" in printed
    assert not any(x in notebook for x in ("<img", "\x1b", "example.org"))


@pytest.mark.parametrize("width", [40, 60, 80, 160])
def test_it_fits_the_terminal(found, width):
    lines = list(terminal.lines(found.contrast, width))
    assert max(map(cell_len, lines)) <= width
    assert all(line.isprintable() for line in lines)


def test_the_plot_has_each_share_on_one_axis_and_each_impact(found):
    sad, happy, impact = (figure := found.plot()).axes
    assert [x.get_width() for x in sad.patches] == pytest.approx([0.18, 0.38, 0.03, 0.08])
    assert sad.get_xlim() == happy.get_xlim()
    assert [x.get_width() for x in impact.patches] == pytest.approx([0.152, -0.1])
    pyplot.close(figure)


def test_a_codebook_says_which_themes_are_higher_and_lower(found):
    never = Finding(0, "bugs", 0, 0, 0.05, 0, 0, 0.3, 1e-5, ("bugs",), ())
    unused = Finding(0, "zebras", 0, 0, 0, nan, 0, inf, 1, ("zebra",), ())
    themes = [theme(0, "noise", 0.2, 0.1), theme(0, "beds", 0.11, 0.1, q=0.6), never, unused]
    themes += [theme(1, "noise", 0.1, 0.2), theme(1, "beds", 0.1, 0.11, q=0.6)]
    printed, notebook, page = every_form(with_codebook(found, ["ours", "others"], themes))
    assert "Commoner in “ours” texts than in similar “others” ones: “noise” (2.0×)." in notebook
    assert "Rarer in “ours” texts than in similar “others” ones: “bugs” (over 3.3×)." in notebook
    assert "over 3.3× rarer" in printed
    assert printed.count("beds ") == 1
    assert page.count('class="finding unclear"') == 2
    assert not any(x in printed + notebook + page for x in ("nan", "inf×", "inf%"))


def test_percentages_that_point_against_the_ratio_are_explained(found):
    longer = theme(0, "noise", 0.14, 0.09, q=0.5)._replace(ratio=0.9, ratio_low=0.7)
    assert "differ in length" in repr(with_codebook(found, ["ours", "others"], [longer]))
    assert "differ in length" not in repr(found)


def test_without_labels_there_are_only_shares(found):
    alone = with_codebook(found, ["all"], [Finding(0, "noise", 90, 0.09, *[nan] * 5, ("a",), ())])
    assert list(alone.table) == ["class", "theme", "phrases", "documents", "share"]
    for shown in every_form(alone):
        assert "The largest theme in all texts is" in shown
        assert not any(x in shown for x in ("nan", " vs ", "compared"))


def test_no_theme_is_said_plainly(found):
    empty = sf.Themes(found.contrast._replace(findings=[], trends={}))
    assert list(empty.table) == list(found.table)
    assert all("form no theme" in shown for shown in every_form(empty))


@pytest.fixture
def page(browser, found, tmp_path):  # noqa: F811
    found.to_html(tmp_path / "page.html")
    browser.set_window_size(1300, 900)
    browser.get((tmp_path / "page.html").as_uri())
    yield browser
    assert browser.get_log("browser") == []


def test_the_page_opens_with_the_answer_and_folds_the_verdicts(page):
    opening = " ".join(texts(page, ".answer p"))
    assert all(x in opening for x in ("largest", "costliest", "association", "Rising", "<img src"))
    assert len(page.find_elements("css selector", "img, script")) == 1
    assert page.execute_script("return performance.getEntriesByType('resource')") == []
    assert [x[:5] for x in texts(page, ".phrase")] == ["noisy", "dirty", "frien"]
    page.find_element("css selector", ".verdicts > summary").click()
    assert texts(page, ".phrase")[-1] == NAMES[3]


def test_the_bars_share_an_axis_and_the_lower_class_is_warm(page):
    bars = page.find_elements("css selector", "main .reach .track i:not(.rest)")
    assert [x.size["width"] / bars[2].size["width"] for x in bars] == pytest.approx(
        [0.45, 0.95, 1], abs=0.02
    )
    assert bars[0].value_of_css_property("background-color") == "rgba(194, 74, 0, 1)"


def test_a_click_on_an_impact_opens_the_phrases_the_trend_and_the_quotes(page):
    page.find_element("css selector", ".impact a").click()
    assert texts(page, "[open] .variants bdi") == ["noisy", "could not sleep"]
    assert "is rising" in texts(page, "[open] figcaption")[0]
    assert "ask [e-mail] <img" in texts(page, "[open] blockquote span")[0]
    assert texts(page, "[open] cite") == ["sad · year 2020"]


def test_the_keyboard_finds_a_verdict(page):
    ActionChains(page).send_keys("/", "terrib", Keys.ARROW_DOWN, Keys.ENTER).perform()
    assert texts(page, ".phrase") == NAMES[3:]
    assert texts(page, "mark") == ["loud"]


def test_nothing_runs_off_a_phone(page):
    assert width_on_a_phone(page) <= 360
