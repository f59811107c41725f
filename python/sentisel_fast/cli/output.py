"""What commands print and write."""

import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from .. import _core
from ..common import escaping
from ..output import tables
from ..output.columns import Kept
from ..output.tables import Table
from . import options
from .reading import Files

if TYPE_CHECKING:
    from ..report import Report

_ROW_FORMATS = ("jsonl", "csv", "xlsx", "parquet")
# A file with one of these names would not hold what its name says.
_UNWRITABLE = (".tsv", ".xls", ".ods", ".gz", ".zst", ".bz2", ".xz", ".zip")


def printable(value: object) -> str:
    """``value`` as text that cannot steer a terminal, and that its encoding can show."""
    text = escaping.visible(str(value))
    encoding = sys.stdout.encoding or "utf-8"
    return text.encode(encoding, "backslashreplace").decode(encoding)


def note(message: object) -> None:
    """A line for the person, kept out of the result that a script reads."""
    click.echo(printable(message), err=True)


def print_table(table: Table, as_json: bool) -> None:
    if as_json:
        click.echo(table.to_json(), nl=False)
    else:
        header, _, rows = table.to_text(printable).partition("\n")
        click.secho(header, bold=True)
        click.echo(rows)


class RowOutput:
    """Where a command such as ``predict`` streams its answer for each row of its input.

    ``keep`` names the fields to copy beside the answers.
    """

    def __init__(self, path: Path | None, format: str, keep: tuple[str, ...], force: bool) -> None:
        self.path, self.format, self.keep, self.force = path, format, keep, force
        self._formulas = 0

    def write(
        self,
        files: Files,
        answer: Callable[[_core.Input], Mapping[str, Any]],
        chunk_bytes: int = 4 << 20,
        preferred_text: tuple[str | int, ...] = (),
    ) -> "Report":
        """``answer`` gives a ``Table``'s columns for some documents."""
        from ..corpus import file_set

        if files.groups or "dedupe" in files.options:
            name = click.get_current_context().command.name
            raise ValueError(f"{name} answers for every row, so it takes no --class or --dedupe.")
        reading = file_set(files.corpus()).open(
            labelled=False,
            every_row=True,
            live=True,
            preferred_text=preferred_text,
            fields=self.keep,
        )
        reports = []

        def parts() -> Iterator[Table]:
            is_first = True
            for chunk in reading.chunks(chunk_bytes):
                kept = [self._kept(chunk.side.written(field)) for field in self.keep]
                yield self._table(answer(chunk.input), kept, is_first)
                is_first = False
            # Within the write, so that an error which only the end can show leaves no file.
            reports.append(reading.finish()[1])
            if is_first:
                nothing = _core.Input.from_iterable([], None)
                yield self._table(answer(nothing), [[] for _ in self.keep], is_first)

        tables.write(parts(), self.path or sys.stdout.buffer, f".{self.format}")
        return reports[0]

    def summary(self, report: "Report") -> str:
        """What was read, and what became of it."""
        # The advice on repeats is to dedupe, which these commands refuse.
        parts = [str(replace(report, repeats=0))]
        if report.skipped.keys() & {"no_text", "malformed"}:
            parts.append("each row without a sound text was answered as an empty text")
        if self._formulas:
            what = "kept values that got an apostrophe, since they look like formulas"
            parts.append(f"{what}: {self._formulas:,}")
        return "; ".join(parts)

    def _kept(self, field: Any) -> Kept:
        column = Kept(field, to_terminal=not self.path and sys.stdout.isatty())
        self._formulas += column.count_formulas() if self.format == "csv" else 0
        return column

    def _table(self, answers: Mapping[str, Any], kept: list[Any], is_first: bool) -> Table:
        from ..output.overwriting import refuse_foreign

        taken = list(answers) if self.format == "jsonl" else Table(answers).names
        names = [f"input_{field}" if field in taken else field for field in self.keep]
        if len({*taken, *names}) < len(taken) + len(names):
            raise ValueError("--keep would give two columns the same name.")
        if is_first and self.path and not self.force:
            refuse_foreign(self.path, [*taken, *names])
        return Table([*answers.items(), *zip(names, kept, strict=True)])


def row_output(default: str) -> Callable[[options.Command], options.Command]:
    """Adds the options of a ``RowOutput``, and passes it as ``output``."""

    def build(
        output: Path | None, output_format: str | None, keep: tuple[str, ...], force: bool
    ) -> RowOutput:
        ending = output.suffix.lower() if output else ""
        if not output_format and ending in _UNWRITABLE:
            raise ValueError(
                f"This command does not write {ending} files. Name a .csv, .jsonl, .xlsx or "
                ".parquet file."
            )
        named = "jsonl" if ending == ".json" else ending[1:]
        format = output_format or (named if named in _ROW_FORMATS else default)
        if format in ("xlsx", "parquet") and not output and sys.stdout.isatty():
            raise ValueError(f"A terminal cannot show {format}. Name a file with -o.")
        options.check_outputs(force)
        return RowOutput(output, format, keep, force)

    return options.bundle(
        "output",
        build,
        click.Option(
            ["-o", "--output"],
            type=options.Output(columns_vary=True),
            help="Write to this file, not to standard output.",
        ),
        click.Option(
            ["--output-format"],
            type=click.Choice(_ROW_FORMATS),
            help=f"By default the ending of the output's name tells, or else it is {default}.",
        ),
        click.Option(
            ["--keep"], multiple=True, metavar="FIELD", help="Copy this field too. Repeatable."
        ),
        click.Option(["--force"], is_flag=True, help=options.FORCE_HELP),
    )
