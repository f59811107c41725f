"""The manual's examples run, its links lead somewhere, and its tables fit on a page."""

import os
import re
import shlex
from pathlib import Path

import pytest
from commands import run

import sentisel_fast as sf

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page)], ids=lambda page: page.name
)
def test_examples_run(page, monkeypatch):
    monkeypatch.chdir(ROOT)
    names = {}
    for block in blocks(page):
        exec(compile(block, page.name, "exec"), names)
    assert "sf" in names


def test_the_readme_shows_real_output(tmp_path):
    text = PAGES[0].read_text("utf-8").replace("\\\n", "")
    sessions = re.findall(r"^\$ sentisel (.*?)\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
    assert len(sessions) == 2
    # The first reads a real corpus, and has the next test.
    for command, shown in sessions[1:]:
        name, sample, *options = shlex.split(command)
        done = run(name, ROOT / sample, *options, cwd=tmp_path, env=os.environ | {"COLUMNS": "96"})
        assert done.stdout == shown


def test_the_readme_shows_the_real_themes_of_hotels(data):
    hotels = sf.read(data / "hotels_with_fields.jsonl.gz")
    found = sf.themes(hotels.relabel({"unhappy": [1, 2], "happy": [4, 5]}), within="product")
    rows = found.table[found.table["class"] == "unhappy"].head(6).itertuples()
    shown = [f"| {x.theme} | {x.share:.0%} | {x.share_rest:.0%} | {x.impact:.3f} |" for x in rows]
    assert "--:|\n" + "\n".join(shown) + "\n\n" in PAGES[0].read_text("utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall("^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", x).lower().replace(" ", "-") for x in headings]


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_no_table_is_wider_than_ten_columns(page):
    rules = re.findall(r"^[ |:-]*\|[ |:-]*$", page.read_text("utf-8"), re.MULTILINE)
    assert [rule for rule in rules if len(re.findall("-+", rule)) > 10] == []
