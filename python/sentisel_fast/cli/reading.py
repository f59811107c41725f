"""The options of every command that reads review files."""

from typing import TYPE_CHECKING, Any, NamedTuple

import click

from .. import _core
from ..reading.conditions import split_values
from ..reading.options import FORMATS
from .help import section
from .options import bundle, switch

if TYPE_CHECKING:
    from ..corpus import Corpus
    from ..counts import Counts


class Files(NamedTuple):
    """The files named on the command line, and how to read them."""

    paths: tuple[str, ...]
    # For each class its labels, as they were typed.
    groups: dict[Any, list[Any]]
    # Keyword arguments for read, without those that were left out.
    options: dict[str, Any]
    conditions: tuple[str, ...] = ()
    rest: str | None = None

    def corpus(self) -> "Corpus":
        from ..corpus import read

        corpus = read(list(self.paths), **self.options).where(*self.conditions)
        return corpus.relabel(self.groups, self.rest) if self.groups else corpus

    def regrouped(self, counts: "Counts") -> "Counts":
        """Saved ``counts`` under these options. Their labels may have come from Python."""
        if self.options or self.conditions:
            raise ValueError(
                "To read the reviews behind saved counts differently, count them again."
            )
        classes = counts.classes.tolist()
        as_read = {_core.parse_label(str(label)): label for label in classes}
        typed = {str(label): label for label in classes}

        def meant(written: str) -> Any:
            parsed = _core.parse_label(written)
            return typed.get(written, as_read.get(parsed, parsed))

        groups = {name: list(map(meant, olds)) for name, olds in self.groups.items()}
        return counts.relabel(groups, self.rest) if groups else counts


def _files(
    paths: tuple[str, ...],
    groups: tuple[str, ...],
    conditions: tuple[str, ...],
    rest: str | None,
    **options: Any,
) -> Files:
    parsed: dict[Any, list[Any]] = {}
    for group in groups:
        name, _, olds = group.partition("=")
        if not name or not olds:
            raise ValueError(f"--class {group} must name a class and its labels, as in neg=1,2.")
        parsed.setdefault(name, []).extend(split_values(olds))
    if rest is not None and not parsed:
        raise ValueError("--rest names a class for the labels that no --class has. Add a --class.")
    given = {name: value for name, value in options.items() if value not in (None, ())}
    return Files(paths, parsed, given, conditions, rest)


reading = bundle(
    "files",
    _files,
    click.Argument(["paths"], nargs=-1, required=True, metavar="FILE..."),
    *section(
        "Reviews",
        click.Option(
            ["--class", "groups"],
            multiple=True,
            metavar="NAME=LABELS",
            help="Group labels into a class, as in neg=1,2 or low=0..6. Quote one with a comma.",
        ),
        click.Option(
            ["--rest"], metavar="NAME", help="A class for all other labels, or they are left out."
        ),
        click.Option(
            ["--where", "conditions"],
            multiple=True,
            metavar="CONDITION",
            help="Only rows that meet it, such as 'date >= 2008-01-01'. Repeat it for several.",
        ),
        click.Option(
            ["--text"],
            multiple=True,
            metavar="FIELD",
            help="The text's field, or its column number from 0. Repeat it for several.",
        ),
        click.Option(
            ["--label"], metavar="FIELD", help="The label's field, column number, or date:year."
        ),
        click.Option(["--label-sep"], metavar="CHAR", help="Cut each label into tags here."),
        click.Option(
            ["--exact-labels"], flag_value=True, default=None, help="Keep labels as written."
        ),
        click.Option(["--dedupe"], flag_value=True, default=None, help="Drop repeated texts."),
    ),
    *section(
        "File format",
        click.Option(
            ["--format"],
            type=click.Choice(FORMATS, case_sensitive=False),
            metavar="NAME",
            help=f"{', '.join(FORMATS)}. By default each file tells.",
        ),
        click.Option(["--encoding"], metavar="NAME", help="Such as cp1252. The default is UTF-8."),
        click.Option(["--sep"], metavar="CHAR", help="The character between a table's fields."),
        click.Option(["--quotechar"], metavar="CHAR", help="A table's quote, if it is not \"."),
        click.Option(["--escapechar"], metavar="CHAR", help="What makes a quote plain text."),
        switch("dayfirst", "Whether 03/04/2008 is in April. By default other dates tell."),
        switch("quoting", "Whether quotes enclose the fields of a CSV or TSV file."),
        switch("header", "Whether a table has a header. By default its first rows tell."),
        click.Option(
            ["--on-error"],
            type=click.Choice(["raise", "skip"]),
            help="What to do with a malformed record (raise).",
        ),
    ),
)
