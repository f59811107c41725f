"""Findings in a terminal, a notebook, a file and a browser."""

import csv
import io
import itertools
import json
import os
import pickle
import re
import shutil

import numpy as np
import pandas as pd
import pytest
from commands import run
from matplotlib import pyplot
from planting import noise, planted
from rich.cells import cell_len
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys

import sentisel_fast as sf
from sentisel_fast.findings.presentation import export
from sentisel_fast.output.plots import lettering

HOSTILE = "<img src=x onerror=document.title=1>\x1b[2J"
ARABIC = "لا أنصح بهذا المنتج"


@pytest.fixture(scope="module")
def frame():
    random = np.random.default_rng(0)
    bad, years = np.arange(3000) % 2 == 1, random.integers(2015, 2021, 3000)
    texts = planted(noise(3000), "The strap snapped <script>alert(1)</b \x1b[31m.", 0.1 * bad)
    texts = planted(texts, "Strap snapped.", 0.01 + 0.04 * bad * (years - 2014), seed=2)
    texts = planted(texts, f"{ARABIC}.", 0.1 * bad, seed=3)
    texts = planted(texts, "送餐很快，味道不错。", 0.1 * ~bad, seed=4)
    labels = np.where(bad, HOSTILE, "=good")
    return pd.DataFrame({"text": texts, "label": labels, "date": [f"{x}-03-04" for x in years]})


@pytest.fixture(scope="module")
def found(frame):
    years = {"year": frame["date"].str[:4]}
    return sf.contrast(
        frame["text"], frame["label"], fields=years, analyzer=sf.Analyzer(html=False)
    )


@pytest.fixture(scope="module")
def path(frame, tmp_path_factory):
    path = tmp_path_factory.mktemp("contrast") / "reviews.jsonl"
    frame.to_json(path, orient="records", lines=True)
    return path


@pytest.mark.parametrize("width", [60, 80, 160])
def test_the_command_fits_the_terminal(path, width):
    done = run("contrast", path, env=os.environ | {"COLUMNS": str(width)})
    lines = done.stdout.splitlines()
    assert max(map(cell_len, lines)) <= width
    assert all(line.isprintable() for line in lines)
    assert any(line.startswith("=good: 1,") for line in lines)
    row = sf.contrast(sf.read(path)).table.set_index("phrase").loc["strap snapped"]
    figures = f"{row['share']:.1%} vs {row['share_rest']:.1%} {row['ratio']:.0f}×"
    assert f"strap snapped {figures}" in " ".join(done.stdout.split())
    assert "3,000 rows read" in done.stderr


def test_each_ending_gives_its_kind_of_file_and_may_be_written_again(path, tmp_path):
    names = [f"out.{ending}" for ending in ("csv", "json", "md", "html", "png", "xlsx")]
    arguments = ["contrast", path, "--trend", "date:year", "--title", "<Straps>"]
    arguments += [f"-o{name}" for name in names]
    for _ in range(2):
        done = run(*arguments, cwd=tmp_path)
        assert done.returncode == 0, done.stderr
    table = sf.contrast(sf.read(path)).table
    assert json.loads((tmp_path / "out.json").read_text()) == table.to_dict("records")
    rows = list(csv.DictReader(io.StringIO((tmp_path / "out.csv").read_text("utf-8"))))
    assert [float(row["ratio"]) for row in rows] == table["ratio"].tolist()
    assert "'=good" in {row["class"] for row in rows}
    assert "<img" not in (tmp_path / "out.md").read_text("utf-8").replace("\\<", "")
    assert "Its share by" in (tmp_path / "out.html").read_text("utf-8")
    assert "<h1>&lt;Straps&gt;</h1>" in (tmp_path / "out.html").read_text("utf-8")
    assert pd.read_excel(tmp_path / "out.xlsx", engine="openpyxl")["documents"].equals(
        table["documents"]
    )
    assert (tmp_path / "out.png").read_bytes().startswith(b"\x89PNG")
    assert "must end in one of" in run("contrast", path, "-o", "out.xls", cwd=tmp_path).stderr


def test_a_notebook_and_print_show_it_as_text(found):
    assert "strap snapped" in found._repr_html_()
    assert not any(x in found._repr_html_() for x in ("<img", "<script", "\x1b"))
    assert all(line.isprintable() for line in f"{found}\n{found.table}".split("\n"))


def test_a_long_result_prints_the_first_findings_of_every_class(found):
    contrast, finding = found.contrast, found.contrast.findings[0]
    large = contrast._replace(
        comparison=contrast.comparison._replace(classes=[*range(110)], sizes=[9] * 110),
        findings=[finding._replace(number=n // 20, phrase=f"rank{n % 20}") for n in range(2000)],
    )
    text = str(sf.Findings(large))
    assert [text.count(f"rank{rank} ") for rank in range(3)] == [100, 100, 0]
    assert "No finding is shown for 10 of the classes." in text
    assert "200 of 2,000 findings" in text


def test_the_plot_has_each_interval_and_warns_of_a_missing_font(found, monkeypatch):
    monkeypatch.setattr(lettering, "_family_with", lambda character: None)
    with pytest.warns(UserWarning, match=r"No installed font .*\(CJK"):
        figure = found.plot()
    spans = [x.get_xdata().tolist() for axes in figure.axes for x in axes.lines[:-1:2]]
    assert spans == found.table[["ratio_low", "ratio_high"]].to_numpy().tolist()
    pyplot.close(figure)


@pytest.mark.parametrize(("n_classes", "each"), [(2, 3000), (300, 20), (5000, 20)])
def test_the_page_stays_small_and_says_what_it_leaves_out(found, n_classes, each):
    contrast, finding = found.contrast, found.contrast.findings[0]
    quotes = (finding.quotes[0]._replace(left="很" * 200, right="&" * 200),) * 20
    large = contrast._replace(
        comparison=contrast.comparison._replace(classes=[*range(n_classes)], sizes=[9] * n_classes),
        findings=[
            finding._replace(number=at // each, quotes=quotes) for at in range(n_classes * each)
        ],
        trends={},
    )
    page = sf.Findings(large).to_html()
    assert 400_000 < len(page.encode()) < 1_500_000
    assert f"of the {n_classes * each:,} findings" in page


@pytest.mark.parametrize(
    ("classes", "definitions", "lower"),
    [
        ([0, 1], None, 0),
        ([False, True], None, 0),
        (["a", "b"], {"a": "q1 ≥ 9", "b": "q1 ≤ 6"}, 1),
        (["a", "b"], {"a": "mood -1", "b": "mood 1"}, 0),
        (["neg", "pos"], None, 0),
        (["others", "ours"], {"ours": "product 7", "others": "any other product"}, None),
    ],
)
def test_the_lower_of_two_classes_is_warm(found, classes, definitions, lower):
    comparison = found.contrast.comparison._replace(classes=classes, definitions=definitions)
    shown = sf.Findings(found.contrast._replace(comparison=comparison, trends={}))
    warm = re.findall(r'<section class="class c(\d)">', shown.to_html()).index("1")
    assert warm == (1 if lower is None else lower)


@pytest.mark.filterwarnings("ignore:No installed font")
def test_panels_share_their_axis(found):
    first, second = (figure := found.plot()).axes
    assert first.get_xlim() == second.get_xlim()
    pyplot.close(figure)
    first, second = re.findall(r'<div class="axis".*', found.to_html())
    assert first == second


def test_a_phrase_that_the_rest_never_uses_is_over_its_lower_bound(found):
    row = found.table.set_index("phrase").loc[ARABIC]
    for shown in repr(found), found._repr_html_(), found.to_html():
        assert f"over {row['ratio_low']:.1f}×" in shown


@pytest.mark.parametrize(
    ("passage", "masked"),
    [
        ("Ask jo.o'neil+x@mail.example.org: |late|.", "Ask [e-mail]: |late|."),
        ("Ask jo@|example|.org now", "Ask |[e-mail]| now"),
        ("|Ask jo|@example.org now", "|Ask [e-mail]| now"),
        ("请发到josé@example.cn谢谢|慢|", "请发到[e-mail]谢谢|慢|"),
        ("|Late|, jo&#64;example.org", "|Late|, [e-mail]"),
        ("|Late|, cut at jo@example", "|Late|, cut at [e-mail]"),
        ("|Late| @shop, 2@5.00 or 3 @ $4", "|Late| @shop, 2@5.00 or 3 @ $4"),
    ],
)
def test_addresses_are_masked_wherever_a_quote_goes(found, tmp_path, passage, masked):
    finding = found.contrast.findings[0]
    parts = dict(zip(["left", "match", "right"], passage.split("|"), strict=True))
    quotes = (finding.quotes[0]._replace(**parts, fields=("jo@example.org",)),)
    own = sf.Findings(found.contrast._replace(findings=[finding._replace(quotes=quotes)]))
    [example] = pickle.loads(pickled := pickle.dumps(own)).examples(finding.phrase).itertuples()
    assert f"{example.left}|{example.match}|{example.right}" == masked
    export.save(own.contrast, tmp_path / "a.md")
    for shown in own.to_html(), own._repr_html_(), repr(own), (tmp_path / "a.md").read_text():
        assert not re.search("@(mail.)?example", shown)
    assert b"@example" not in pickled


def test_paths_stay_as_they_were_typed(path, monkeypatch):
    monkeypatch.chdir(path.parent)
    found = sf.contrast(sf.read(path.name))
    assert set(found.examples("strap snapped")["file"]) == {path.name}
    assert set(sf.find(sf.read(path.name), "strap")["file"]) == {path.name}
    assert path.parent.name not in found.to_html()
    assert path.parent.name.encode() not in pickle.dumps(found)


@pytest.mark.parametrize(
    "values",
    [[None], [2020], [2020, None], [1.5, np.inf], [True, False], range(3000), ["a", 1], "dates"],
    ids=str,
)
def test_any_field_can_be_shown(frame, values):
    values = pd.date_range("2020", periods=400) if values == "dates" else values
    field = list(itertools.islice(itertools.cycle(values), len(frame)))
    found = sf.contrast(frame["text"], frame["label"], fields={"x": field}, k=2)
    assert len(found.trend("x")) == len(found.table) * len(set(values) - {None})
    assert "nan" not in re.sub("<blockquote.*", "", found.to_html())


@pytest.fixture(scope="module")
def browser():
    binary, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (binary and driver):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs chromium and chromedriver")
    options = webdriver.ChromeOptions()
    options.binary_location = binary
    for argument in ("headless", "no-sandbox", "host-resolver-rules=MAP * ~NOTFOUND"):
        options.add_argument(f"--{argument}")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as browser:
        yield browser


@pytest.fixture
def page(browser, found, tmp_path):
    found.to_html(tmp_path / "page.html")
    browser.set_window_size(1300, 900)
    browser.get((tmp_path / "page.html").as_uri())
    yield browser
    # A script's error, or anything that the page tried to fetch, would be logged.
    assert browser.get_log("browser") == []


def texts(page, selector):
    elements = page.find_elements("css selector", selector)
    return [element.text for element in elements if element.is_displayed()]


def test_the_page_shows_reviews_as_text(page, found):
    assert texts(page, ".phrase") == [x.replace("\x1b", "\\x1b") for x in found.table["phrase"]]
    assert "<img src=x" in texts(page, ".lead")[0]
    assert page.title.startswith("What sets")
    assert len(page.find_elements("css selector", "img, script")) == 1
    assert page.execute_script("return performance.getEntriesByType('resource')") == []


def test_a_click_in_the_scatter_opens_a_finding(page):
    assert texts(page, "mark") == []
    page.find_element("xpath", "//*[name()='text' and .='strap snapped']").click()
    assert {mark.lower() for mark in texts(page, "mark")} == {"strap snapped"}
    assert "in 2020" in texts(page, "[open] figcaption")[0]


def test_the_keyboard_searches_and_opens(page):
    ActionChains(page).send_keys("/", ARABIC[3:7], Keys.ARROW_DOWN, Keys.ENTER).perform()
    assert texts(page, ".phrase") == [ARABIC]
    assert texts(page, "#status")[0].startswith("1 of ")
    quote = page.find_element("css selector", "[open] blockquote")
    assert quote.value_of_css_property("direction") == "rtl"


def width_on_a_phone(page):
    phone = {"width": 360, "height": 700, "deviceScaleFactor": 1, "mobile": True}
    page.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", phone)
    page.execute_script("document.querySelectorAll('details').forEach(x => x.open = true)")
    width = page.execute_script("return document.documentElement.scrollWidth")
    page.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
    return width


def test_nothing_runs_off_a_phone(page):
    assert width_on_a_phone(page) <= 360
