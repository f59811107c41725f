"""How a command's ``--help`` is laid out."""

import sys
from collections.abc import Callable, Sequence
from typing import Any, Literal, get_args

import click

# In the order shown: what most people need comes first.
Section = Literal["Options", "Reviews", "Terms", "Analysis", "File format", "Resources"]


def section(title: Section, *parameters: click.Parameter) -> tuple[click.Parameter, ...]:
    """Lists ``parameters`` under ``title``. All others are under Options."""
    for parameter in parameters:
        vars(parameter)["section"] = title
    return parameters


class Command(click.Command):
    """Shows examples, and then the options in sections."""

    def __init__(self, *args: Any, examples: Sequence[str], **settings: Any) -> None:
        super().__init__(*args, **settings)
        self.examples = examples

    def get_short_help_str(self, limit: int = 45) -> str:
        """The whole first sentence, which the list of commands wraps. click would cut it."""
        return super().get_short_help_str(sys.maxsize)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Examples"):
            for example in self.examples:
                # Not wrapped, so that it can be pasted.
                formatter.write(f"  sentisel {self.name} {example}\n")
        options = [x for x in self.get_params(ctx) if isinstance(x, click.Option)]
        for title in get_args(Section):
            own = [x for x in options if vars(x).get("section", "Options") == title]
            if records := [record for x in own if (record := x.get_help_record(ctx))]:
                with formatter.section(title):
                    formatter.write_dl(records)


def command(*examples: str, cls: type[Command] = Command) -> Callable[[Any], Command]:
    """Declares a command. Each example is what follows its name."""
    return click.command(cls=cls, examples=examples)
