"""Options that several commands share.

Each decorator adds a group of options, and hands the command one argument made of them.
"""

import functools
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

Command = Callable[..., Any]


def bundle(
    name: str, build: Callable[..., Any], *parameters: click.Parameter
) -> Callable[[Command], Command]:
    """A decorator that adds ``parameters``, and passes ``build`` of their values as ``name``."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def bundled(**values: Any) -> Any:
            own = {str(p.name): values.pop(str(p.name)) for p in parameters}
            return command(**values, **{name: build(**own)})

        earlier = getattr(command, "__click_params__", [])
        vars(bundled)["__click_params__"] = [*earlier, *reversed(parameters)]
        return bundled

    return decorate


def switch(name: str, help: str) -> click.Option:
    return click.Option([f"--{name}/--no-{name}"], default=None, help=help)


def _words(value: str) -> list[str]:
    """The words of a file, or of a list with commas."""
    if Path(value).is_file():
        return Path(value).read_text(encoding="utf-8-sig").replace(",", " ").split()
    if "," not in value:
        raise ValueError(f"{value!r} is not a file. For a list of words, put a comma after each.")
    return value.replace(",", " ").split()


def _analyzer(analyzer: str | None, word_frequencies: Path | None, **steps: Any) -> Any:
    """None if no option was given, so that each command keeps its own default."""
    from .. import Analyzer, wordlists

    steps = {name: value for name, value in steps.items() if value is not None}
    named = ("none", *wordlists.LANGUAGE_CODES, *wordlists.LANGUAGE_CODES.values())
    if "negators" in steps:
        steps["negators"] = _words(steps["negators"])
    if steps.get("stop_words", "none").lower() not in named:
        steps["stop_words"] = _words(steps["stop_words"])
    if word_frequencies is not None:
        steps["spelling"] = dict(wordlists.read_frequencies(word_frequencies))
    steps = {name: None if value == "none" else value for name, value in steps.items()}
    if analyzer is not None:
        return Analyzer(analyzer, **steps)
    # A command whose default differs from the review preset gives its steps as its context's obj.
    return Analyzer(**(click.get_current_context().obj or {}) | steps) if steps else None


analyzing = bundle(
    "analyzer",
    _analyzer,
    click.Option(["--analyzer"], metavar="PRESET", help="review (default), sklearn, qer or saig."),
    click.Option(["--language"], metavar="CODE", help="tr gives Turkish casing."),
    switch("html", "Resolve tags and entities."),
    switch("lowercase", "Lower-case the text."),
    switch("nfc", "Compose letters and their accents."),
    switch("squeeze", "Cut runs of a letter or mark to three."),
    switch("punctuation", "Keep runs of ! and ?."),
    switch("emoji", "Keep emoji."),
    click.Option(["--emoticons"], type=click.Choice(["keep", "label", "drop"])),
    switch("sentences", "End n-grams at sentence ends."),
    switch("syllables", "Cut Korean words into syllables. The default of train."),
    switch("spelling", "Correct English spelling."),
    click.Option(
        ["--word-frequencies"],
        type=click.Path(exists=True, dir_okay=False, path_type=Path),
        help="Correct spelling by these lines of word and count.",
    ),
    click.Option(
        ["--stop-words"], metavar="LIST", help="english, turkish, none, a file, or a,b,c."
    ),
    switch("negation", "Prefix NOT_ to negated words."),
    click.Option(["--negators"], metavar="LIST", help="A file, or a,b,c."),
    click.Option(["--stem"], metavar="NAME", help="porter, a language such as turkish, or none."),
)


def documents(value: str) -> int | float:
    """A number of documents, or with a point a share of them."""
    return float(value) if "." in value else int(value)


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _resources(progress: bool | None, **options: Any) -> dict[str, Any]:
    return _given(**options, progress=sys.stderr.isatty() if progress is None else progress)


# Both pass keyword arguments for the library, without the options that were left out.
terms = bundle(
    "terms",
    _given,
    click.Option(["--ngram-range"], type=(int, int), metavar="MIN MAX", help="Words in a term."),
    click.Option(["--min-df"], type=documents, help="Fewest documents, or a share such as 0.01."),
    click.Option(["--max-df"], type=documents, help="Most documents, or a share such as 0.9."),
)
resources = bundle(
    "resources",
    _resources,
    click.Option(["--n-jobs"], type=int, help="Threads. The default is every core."),
    click.Option(["--memory-limit"], metavar="SIZE", help="Such as 2GB."),
    switch("progress", "Show a bar for long work. The default on a terminal."),
)


def check_output(output: Path, inputs: tuple[str, ...]) -> None:
    """Refuses, before any work, an output that has no folder or would replace an input."""
    if not output.resolve().parent.is_dir():
        raise ValueError(f"{output} cannot be written: its folder does not exist.")
    from .._reading.files import find

    paths = find(inputs) if output.is_file() else []
    if any(Path(path).exists() and output.samefile(path) for path in paths):
        raise ValueError(f"{output} is also an input, and would be lost. Choose another output.")


def output(what: str) -> Callable[[Command], Command]:
    path = click.Path(dir_okay=False, path_type=Path)
    return click.option("-o", "--output", required=True, type=path, help=f"Where to save {what}.")
