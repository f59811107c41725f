"""Finding a rare phrase beside counting words, and beside a regular expression in Polars."""

import subprocess
import sys

import corpora
import polars as pl
import pytest
from conftest import OURS
from test_limits import within  # noqa: F401

import sentisel_fast as sf

PHRASE = "paper thin"
TOOLS = {OURS: lambda X: sf.find(X, PHRASE), "count": sf.count}
COMMANDS = {OURS: ["find", PHRASE], "count": ["count", "-o", "/dev/null"]}


@pytest.mark.parametrize("tool", TOOLS)
@pytest.mark.parametrize("source", ["list", "files"])
def test_find(measure, source, tool):
    def prepare():
        # Imports are not the work.
        TOOLS[tool]([PHRASE])
        return (
            corpora.load("hotels")[0] if source == "list" else sf.read(corpora.files("hotels")),
        )

    megabytes = corpora.megabytes("hotels")
    measure(f"find, hotels, {source}", tool, TOOLS[tool], prepare, megabytes=megabytes, rounds=5)


def test_polars(measure):
    """It only lists the rows, and has the texts as a column already."""
    measure(
        "find, hotels, list",
        "Polars",
        lambda column: column.str.contains(r"(?i)(?-u:\b)paper\W+thin(?-u:\b)").arg_true(),
        lambda: (pl.Series(corpora.load("hotels")[0]),),
        megabytes=corpora.megabytes("hotels"),
        rounds=5,
    )


@pytest.mark.parametrize("tool", COMMANDS)
def test_command(measure, tool):
    command = [sys.executable, "-m", "sentisel_fast", *COMMANDS[tool], *corpora.files("hotels")]
    measure(
        "find, hotels, command",
        tool,
        lambda: subprocess.run(command, check=True, capture_output=True),
        megabytes=corpora.megabytes("hotels"),
        rounds=5,
    )


def test_wide_matches(within):  # noqa: F811
    def run(texts, **limit):
        sf.find(texts, "and", width=10_000, **limit)

    within("find, width 10,000", 200, run, lambda: corpora.load("imdb")[:1], may_refuse=True)


def test_one_long_text(within):  # noqa: F811
    def prepare():
        return ([" ".join(corpora.load("imdb")[0])[:20_000_000]], PHRASE)

    within("find in a text of 20 MB", 100, sf.find, prepare)
