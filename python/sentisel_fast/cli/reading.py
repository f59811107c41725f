"""The options of every command that reads review files."""

from dataclasses import dataclass
from typing import Any

import click

from .. import _core
from ..reading.options import FORMATS
from .options import bundle, switch


@dataclass(frozen=True)
class Files:
    """The files named on the command line, and how to read them."""

    paths: tuple[str, ...]
    groups: dict[Any, list[Any]]
    # Keyword arguments for read, without those that were left out.
    options: dict[str, Any]

    def corpus(self) -> Any:
        import sentisel_fast

        corpus = sentisel_fast.read(list(self.paths), **self.options)
        return corpus.relabel(self.groups) if self.groups else corpus


def _files(paths: tuple[str, ...], groups: tuple[str, ...], **options: Any) -> Files:
    parsed: dict[Any, list[Any]] = {}
    for group in groups:
        name, _, olds = group.partition("=")
        if not name or not olds:
            raise ValueError(f"--class {group} must name a class and its labels, as in neg=1,2.")
        labels = [_label(old) for old in olds.split(",")]
        parsed.setdefault(name, []).extend(labels)
    given = {name: value for name, value in options.items() if value not in (None, ())}
    return Files(paths, parsed, given)


def _label(text: str) -> int | float | str:
    """A word keeps its case, since saved counts may have their labels from Python."""
    label = _core.parse_label(text)
    return label if isinstance(label, int | float) else text.strip()


reading = bundle(
    "files",
    _files,
    click.Argument(["paths"], nargs=-1, required=True, metavar="FILE..."),
    click.Option(
        ["--class", "groups"],
        multiple=True,
        metavar="NAME=LABELS",
        help="Group labels into a class, as in neg=1,2. Other labels are left out.",
    ),
    click.Option(
        ["--text"],
        multiple=True,
        metavar="FIELD",
        help="The text's field, or its column number from 0. Repeat it for several.",
    ),
    click.Option(["--label"], metavar="FIELD", help="The label's field, or its column number."),
    click.Option(
        ["--format"],
        type=click.Choice(FORMATS, case_sensitive=False),
        metavar="NAME",
        help=f"{', '.join(FORMATS)}. By default each file tells.",
    ),
    click.Option(["--encoding"], metavar="NAME", help="Such as cp1252. The default is UTF-8."),
    switch("quoting", "Whether quotes enclose the fields of a CSV or TSV file."),
    switch("header", "Whether a table has a header. By default its first rows tell."),
    click.Option(["--dedupe"], flag_value=True, default=None, help="Drop repeated texts."),
    click.Option(
        ["--on-error"],
        type=click.Choice(["raise", "skip"]),
        help="What to do with a malformed record (raise).",
    ),
)
