"""Exports, plots, the report and the command, with terms and labels that look like markup."""

import csv
import io
import json
import subprocess
import sys
from html.parser import HTMLParser

import pandas as pd
import pytest
from evaluation_samples import reviews
from markdown_it import MarkdownIt

import sentisel_fast as sf
from sentisel_fast.common import escaping
from sentisel_fast.evaluation.results import OTHER_TABLES, SCORE_TABLES

TERMS = [
    "<script>x</script>",
    "=1+1",
    "@a",
    "-2",
    "$\\frac{$",
    "a|b_*c*",
    "[x](y)",
    "ışık",
    "质量",
    "👍🏽",
]
LABELS = ["<b>&amp;", "+$_^$\x1b[31m"]


@pytest.fixture(scope="module")
def documents():
    return [[*TERMS[n % 2 :: 2], f"id{n}"] for n in range(20)], LABELS * 10


@pytest.fixture(scope="module")
def results(documents):
    datasets, methods = {"=<i>$\\x$": documents}, {"_$\\x$<u>": "ig", "b": "qer"}
    return sf.evaluate(datasets, methods=methods, k=[2, 10, "all"], selection="both")


@pytest.fixture
def pyplot():
    pyplot = pytest.importorskip("matplotlib.pyplot")
    pyplot.switch_backend("agg")
    yield pyplot
    pyplot.close("all")


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.links, self.texts = set(), [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name.endswith(("href", "src"))]

    def handle_data(self, data):
        self.texts.append(data)


def test_csv_and_json_keep_every_figure(results, tmp_path):
    results.to_csv(tmp_path / "folds.csv")
    from_csv = pd.read_csv(tmp_path / "folds.csv")
    assert from_csv["f1"].tolist() == pytest.approx(results.table["f1"].tolist())
    assert json.loads(results.to_json()) == results.table.to_dict("records")


def test_a_spreadsheet_sees_no_formula(results):
    rows = list(csv.DictReader(io.StringIO(results.to_csv(table="top_terms"))))
    assert {"'=1+1", "'@a", "'-2", "ışık"} <= {row["term"] for row in rows}
    assert not any(cell.startswith(("=", "+", "-", "@")) for row in rows for cell in row.values())


def test_csv_spells_out_control_characters(results):
    table = pd.DataFrame({"class": ["a\x1b[2J\u202e"]})
    assert results.to_csv(table=table).splitlines() == ["class", r"a\x1b[2J\u202e"]


def test_markdown_renders_as_the_text_itself(results):
    page = Page(MarkdownIt().enable("table").render(results.to_markdown(table="top_terms")))
    assert page.tags == {"table", "thead", "tbody", "tr", "th", "td", "p"}
    assert {*TERMS, *map(escaping.visible, LABELS)} <= set(page.texts)


def test_a_table_is_saved_by_its_ending(results, tmp_path):
    for name in ("top.html", "top.TXT"):
        results.formatted("top_terms").save(tmp_path / name)
    page = Page((tmp_path / "top.html").read_text("utf-8"))
    assert {*TERMS, *map(escaping.visible, LABELS)} <= set(page.texts)
    assert "script" not in page.tags
    assert set(TERMS) <= set((tmp_path / "top.TXT").read_text("utf-8").split())
    with pytest.raises(ValueError, match="must end in one of"):
        results.formatted().save(tmp_path / "top.xls")


def test_latex_has_no_live_markup():
    assert escaping.latex("[a]_b & 5% \\x{}") == r"{[}a{]}\_b \& 5\% \textbackslash{}x\{\}"


def test_latex_rows_have_every_column(results):
    pivot = results.summary().pivot(index="method", columns="selection", values="accuracy")
    latex = results.to_latex(table=pivot)
    assert [line.count(" & ") for line in latex.splitlines() if " & " in line] == [2] * 4
    assert r"\_\$\textbackslash{}x\$\textless{}u\textgreater{} & 1.0000 & 1.0000 \\" in latex
    assert "inflated" in latex


@pytest.mark.parametrize("table", sorted({*SCORE_TABLES, *OTHER_TABLES} - {"stability"}))
def test_the_papers_protocol_is_marked_in_every_table(results, table):
    assert "inflated" in results.to_markdown(table=table)
    assert "corpus" in results.to_csv(table=table)


def test_the_report_is_self_contained_text(results, pyplot):
    page = Page(results.to_html())
    assert {"svg", "table"} <= page.tags
    assert not {"script", "b", "i", "u", "img", "link"} & page.tags
    assert all(link.startswith("#") for link in page.links)
    # Once in a plot, and again in a table.
    assert all(page.texts.count(term) >= 2 for term in TERMS)
    assert "\x1b" not in "".join(page.texts) + repr(results)


@pytest.mark.filterwarnings("error")
def test_the_curves_show_the_means(results, pyplot):
    figure = results.plot("f1")
    figure.savefig(io.BytesIO())
    means = results.means("f1").query("selection == 'corpus' and method == 'b'")
    fold, corpus = figure.axes
    assert corpus.lines[1].get_xydata().tolist() == means[["k", "f1"]].to_numpy().tolist()
    assert "inflated" in corpus.get_title()
    assert "inflated" not in fold.get_title()
    assert [x.get_text() for x in figure.legends[0].texts] == ["_$\\x$<u>", "b", "all terms"]


@pytest.mark.filterwarnings("error", "ignore:No installed font")
def test_the_bars_show_each_classes_terms_with_no_glyph_missing(documents, pyplot):
    sf.count(*documents).plot().savefig(io.BytesIO())
    counts = sf.count(*reviews(n_classes=3))
    top = counts.top("chi2", 4, per_class=True)
    panels = counts.plot("chi2", 4).axes
    for axes, (label, rows), size in zip(panels, top.groupby("class"), counts.n_docs, strict=True):
        assert [text.get_text() for text in axes.texts] == rows["term"].tolist()
        assert axes.containers[0].datavalues.tolist() == (rows[f"df_{label}"] / size).tolist()


@pytest.mark.parametrize("grid", [{"k": "all"}, {"k": 5, "test": reviews(seed=1)}])
def test_the_smallest_grids_have_a_report(grid, pyplot):
    results = sf.evaluate(*reviews(), methods="ig", **grid)
    assert f"{results.summary()['accuracy'][0]:.4f}" in Page(results.to_html()).texts


@pytest.fixture
def sentisel(tmp_path):
    for name, seed in (("a.csv", 0), ("b.csv", 1)):
        texts, labels = reviews(seed=seed)
        pd.DataFrame({"text": texts, "label": labels}).to_csv(tmp_path / name, index=False)

    def run(arguments):
        command = [sys.executable, "-m", "sentisel_fast", "evaluate", *arguments.split()]
        return subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, check=False)

    return run


def test_the_command_writes_what_the_library_gives(sentisel, tmp_path, pyplot):
    done = sentisel(
        "a.csv --methods ig,qer -k 5,20 -k all --selection both --metric f1 "
        "-o out.json -o out.tex --plot out.png --report out.html"
    )
    results = sf.evaluate(*reviews(), methods=["ig", "qer"], k=[5, 20, "all"], selection="both")
    assert f"{results.inflation('f1')['corpus'][0]:.4f}" in done.stdout, done.stderr
    assert (tmp_path / "out.json").read_text() == results.to_json()
    assert (tmp_path / "out.tex").read_text() == results.to_latex(table=results.summary("f1"))
    assert (tmp_path / "out.png").read_bytes().startswith(b"\x89PNG")
    assert "svg" in Page((tmp_path / "out.html").read_text(encoding="utf-8")).tags


def test_the_command_takes_datasets_with_their_test_sets(sentisel):
    done = sentisel("a.csv b.csv --separate --test b.csv --test a.csv -k 9 --table table --json")
    a, b = reviews(), reviews(seed=1)
    results = sf.evaluate({"a.csv": a, "b.csv": b}, test={"a.csv": b, "b.csv": a}, k=9)
    assert done.stdout == results.to_json(), done.stderr


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ("-k ten", "-k takes numbers of terms or all, as in 500,1000,all, not 'ten'"),
        ("--classifiers j48", "No classifier is named 'j48'"),
        ("--metric auc", "No metric is named 'auc'"),
        ("--table inflation", "inflation compares two protocols"),
        ("-o x.xls", "x.xls must end in one of .csv, .json, .md, .tex"),
        ("--plot x.gif", "x.gif must end in one of .png, .svg, .pdf"),
        ("-o a.csv", "a.csv is also an input"),
    ],
)
def test_a_mistake_gives_one_line_and_status_2(sentisel, mistake, message):
    done = sentisel(f"a.csv {mistake}")
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, "", 1)
    assert message in done.stderr
