"""Options that several commands share.

Each decorator adds a group of options, and hands the command one argument made of them.
"""

import functools
import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click

from .help import section

Command = Callable[..., Any]
# The type of an option that may name a file to read, which no output may then replace.
INPUT = click.Path()
# The type of an argument that names no file, whatever it looks like.
TEXT = click.types.StringParamType()
FORCE_HELP = "Let an output replace any file, not only our own earlier output."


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


as_json = click.option("--json", "as_json", is_flag=True, help="Print a JSON array of rows.")
# Both pass keyword arguments for the library, without the options that were left out.
terms = bundle(
    "terms",
    given,
    *section(
        "Terms",
        click.Option(
            ["--ngram-range"], type=(int, int), metavar="MIN MAX", help="Words in a term."
        ),
        click.Option(
            ["--min-df"], type=documents, help="Fewest documents, or a share such as 0.01."
        ),
        click.Option(["--max-df"], type=documents, help="Most documents, or a share such as 0.9."),
    ),
)
resources = bundle(
    "resources",
    _resources,
    *section(
        "Resources",
        click.Option(["--n-jobs"], type=int, help="Threads. The default is every core."),
        click.Option(["--memory-limit"], metavar="SIZE", help="Such as 2GB."),
        switch("progress", "Show a bar for long work. The default on a terminal."),
    ),
)


class Output(click.Path):
    """A file to write, whose name must have one of ``endings`` if there are any.

    A file that ``holds_edits`` is never replaced without ``--force``. Where the ``columns_vary``,
    the command itself must call ``refuse_foreign`` once it knows them.
    """

    def __init__(
        self, endings: Sequence[str] = (), holds_edits: bool = False, columns_vary: bool = False
    ) -> None:
        super().__init__(dir_okay=False, path_type=Path)
        self.endings, self.holds_edits, self.columns_vary = endings, holds_edits, columns_vary

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        path = Path(os.fsdecode(super().convert(value, param, ctx)))
        if self.endings and path.suffix.lower() not in self.endings:
            raise ValueError(f"{path} must end in one of {', '.join(self.endings)}.")
        if not path.resolve().parent.is_dir():
            raise ValueError(f"{path} cannot be written: its folder does not exist.")
        return path


def output(
    *names: str, endings: Sequence[str] = (), holds_edits: bool = False, **settings: Any
) -> Callable[[Command], Command]:
    """Declares an option that names a file to write: ``-o``, unless ``names`` are given.

    The command also gets ``--force``. ``check_outputs`` runs before any work.
    """
    kind = Output(endings, holds_edits)
    option = click.option(*names or ("-o", "--output"), type=kind, **settings)

    def decorate(command: Command) -> Command:
        if not any(x.name == "force" for x in getattr(command, "__click_params__", [])):
            command = _guarded(command)
        return option(command)

    return decorate


def _guarded(command: Command) -> Command:
    @click.option("--force", is_flag=True, help=FORCE_HELP)
    @functools.wraps(command)
    def guarded(force: bool, **values: Any) -> Any:
        check_outputs(force)
        return command(**values)

    return guarded


def check_outputs(force: bool) -> None:
    """Stops the running command if it would replace an input, or a file that is not ours.

    Its inputs are its arguments, unless of type ``TEXT``, and its options of type ``INPUT`` or any
    other ``click.Path``.
    """
    context = click.get_current_context()
    inputs: list[Any] = []
    outputs: list[tuple[Path, Output]] = []
    for parameter in context.command.params:
        value, kind = context.params.get(str(parameter.name)), parameter.type
        paths = list(filter(None, value if isinstance(value, tuple) else [value]))
        if isinstance(kind, Output):
            outputs += [(path, kind) for path in paths]
        elif isinstance(kind, click.Path) or (
            isinstance(parameter, click.Argument) and kind is not TEXT
        ):
            inputs += paths
    if len({path.resolve() for path, _ in outputs}) < len(outputs):
        raise ValueError("Two outputs name the same file, so one would replace the other.")
    for path, kind in outputs:
        if path.is_file() and not force:
            from ..output import overwriting

            overwriting.refuse_input(path, inputs)
            if kind.holds_edits:
                overwriting.refuse_edited(path)
            elif not kind.columns_vary:
                overwriting.refuse_foreign(path, context.params.get("fields") or ())
