"""The options of every command that analyzes text."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from .help import section
from .options import INPUT, bundle, given, switch

if TYPE_CHECKING:
    from ..analyzer import Analyzer

Analyzing = Callable[["Analyzer | str"], "Analyzer | None"]
"""Applies the options to a command's default analyzer. It gives None if there were none."""

_MAY_BE_NONE = ("language", "stop_words", "stem")


def _words(value: str) -> list[str]:
    """The words of a file, or of a list with commas."""
    if os.path.exists(value):
        from ..reading.streams import read_text

        return read_text(Path(value)).replace(",", " ").split()
    if "," not in value:
        raise ValueError(f"{value!r} is not a file. For a list of words, put a comma after each.")
    return value.replace(",", " ").split()


def _analyzer(
    default: "Analyzer | str", analyzer: str | None, word_frequencies: Path | None, **steps: Any
) -> "Analyzer | None":
    from ..analyzer import as_analyzer
    from ..reading import wordlists

    steps = given(**steps)
    if "negators" in steps:
        steps["negators"] = _words(steps["negators"])
    steps |= {name: None for name in _MAY_BE_NONE if steps.get(name, "").lower() == "none"}
    if (stop_words := steps.get("stop_words")) and not wordlists.stop_list_name(stop_words):
        steps["stop_words"] = _words(stop_words)
    if word_frequencies is not None:
        steps["spelling"] = dict(wordlists.read_frequencies(word_frequencies))
    if analyzer is None and not steps:
        return None
    return as_analyzer(default if analyzer is None else analyzer).replace(**steps)


analyzing = bundle(
    "analyzer",
    lambda **options: partial(_analyzer, **options),
    *section(
        "Analysis",
        click.Option(
            ["--analyzer"],
            metavar="PRESET",
            help="review (default), sklearn, qer, saig, char or char_wb.",
        ),
        click.Option(
            ["--language"], metavar="CODE", help="Such as de. tr, ar, fr, it and ca have rules."
        ),
        switch("html", "Resolve tags and entities."),
        click.Option(
            ["--urls"], type=click.Choice(["split", "label", "drop"]), help="E-mail addresses too."
        ),
        switch("lowercase", "Lower-case the text."),
        switch("nfc", "Compose letters and their accents."),
        switch("fold", "Merge width forms, and Arabic variants under --language ar."),
        switch("squeeze", "Cut runs of a letter or mark to three."),
        switch("punctuation", "Keep runs of ! and ?."),
        switch("emoji", "Keep emoji."),
        click.Option(
            ["--emoticons"], type=click.Choice(["keep", "label", "drop"]), help="Such as :-)."
        ),
        switch("brackets", "Take unmatched )) and (( for emoticons."),
        switch("sentences", "End n-grams at sentence ends."),
        switch("syllables", "Cut Korean words into syllables. The default of train."),
        switch("spelling", "Correct English spelling."),
        click.Option(
            ["--word-frequencies"],
            type=click.Path(exists=True, dir_okay=False, path_type=Path),
            help="Correct spelling by these lines of word and count.",
        ),
        click.Option(
            ["--stop-words"],
            type=INPUT,
            metavar="LIST",
            help="A language such as french, none, a file, or a,b,c.",
        ),
        switch("negation", "Prefix NOT_ to negated words."),
        click.Option(["--negators"], type=INPUT, metavar="LIST", help="A file, or a,b,c."),
        click.Option(
            ["--stem"], metavar="NAME", help="porter, a language such as turkish, or none."
        ),
    ),
)
