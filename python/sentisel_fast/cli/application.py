"""The group of commands, and how their failures reach the user."""

import errno
import os
import sys
import warnings
from collections import UserDict
from importlib import import_module
from typing import Any

import click

from .. import __version__

# Each is a function in the module of the same name.
_COMMANDS = (
    "contrast",
    "count",
    "evaluate",
    "find",
    "predict",
    "tag",
    "test",
    "themes",
    "tokens",
    "top",
    "train",
)


class _LazyCommands(UserDict[str, Any]):
    """Imports a command only when it is looked up."""

    def __getitem__(self, name: str) -> Any:
        return self.data[name] or getattr(import_module(f".{name}", __package__), name)


@click.group(
    commands=_LazyCommands(dict.fromkeys(_COMMANDS)),
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="Start with: sentisel themes reviews.csv",
)
@click.version_option(__version__, prog_name="sentisel")
def sentisel() -> None:
    """Find the words and phrases that tell classes of text apart."""


def main() -> None:
    """A user's mistake gives one line and status 2, never a traceback."""
    # Python has no stdout if the shell closed it.
    sys.stdout = sys.stdout or open(os.devnull, "w")  # noqa: SIM115
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: _say(f"warning: {message}")
            status = sentisel.main(
                prog_name="sentisel",
                standalone_mode=False,
                # On Windows, click would expand *, ~ and %NAME% in texts and labels too.
                windows_expand_args=False,
            )
        sys.stdout.flush()
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        status = 2
    except (click.Abort, KeyboardInterrupt):
        status = 130
    except (
        click.ClickException,
        ValueError,
        TypeError,
        OSError,
        ImportError,
        MemoryError,
    ) as error:
        if _is_closed_pipe(error):
            # Python would complain when it flushes the closed pipe once more at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            status = 1
        else:
            _say(_message(error))
            status = 2
    sys.exit(status)


def _is_closed_pipe(error: Exception) -> bool:
    # Windows calls it an invalid argument. Its own errors, unlike this one, carry a winerror.
    if os.name == "nt" and isinstance(error, OSError) and error.errno == errno.EINVAL:
        return not error.filename and not getattr(error, "winerror", None)
    return isinstance(error, BrokenPipeError)


def _say(message: str) -> None:
    from .output import note

    note(f"sentisel: {' '.join(message.splitlines())}")


def _message(error: Exception) -> str:
    if isinstance(error, click.ClickException):
        return error.format_message()
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error) or type(error).__name__
