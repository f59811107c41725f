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


def documents(value: str) -> int | float:
    """A number of documents, or with a point a share of them."""
    try:
        return float(value) if "." in value else int(value)
    except ValueError:
        raise ValueError(f"{value!r} is not a whole number, or a share such as 0.01.") from None


def given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _resources(progress: bool | None, **options: Any) -> dict[str, Any]:
    return given(**options, progress=sys.stderr.isatty() if progress is None else progress)


# Both pass keyword arguments for the library, without the options that were left out.
terms = bundle(
    "terms",
    given,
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
    from ..reading.files import find

    paths = find(inputs) if output.is_file() else []
    if any(Path(path).exists() and output.samefile(path) for path in paths):
        raise ValueError(f"{output} is also an input, and would be lost. Choose another output.")


def output(what: str) -> Callable[[Command], Command]:
    path = click.Path(dir_okay=False, path_type=Path)
    return click.option("-o", "--output", required=True, type=path, help=f"Where to save {what}.")
