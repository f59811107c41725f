"""The options of every command that reads review files."""

from dataclasses import dataclass
from typing import Any

import click

from .options import bundle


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
        labels = [int(old) if old.isdigit() else old for old in olds.split(",")]
        parsed.setdefault(name, []).extend(labels)
    return Files(paths, parsed, {name: value for name, value in options.items() if value})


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
)
