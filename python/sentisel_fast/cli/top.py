from functools import cache
from pathlib import Path
from typing import Any

import click

from ..output import tables
from . import options
from .analyzing import analyzing
from .count import obtain_counts
from .help import Command, command
from .output import note, print_table
from .reading import reading


@cache
def _score_options() -> list[click.Parameter]:
    """``--method``, and an option for each parameter that a score has."""
    from ..scoring.scores import METHODS

    names = f"{', '.join(METHODS)}. The default is ig, or with over 20 classes llr."
    found: list[click.Parameter] = [click.Option(["--method"], metavar="NAME", help=names)]
    parameters = {name: method.parameters for name, method in METHODS.items()}
    for parameter in dict.fromkeys(x for own in parameters.values() for x in own):
        users = ", ".join(name for name, own in parameters.items() if parameter in own)
        help = f"{parameter.annotation.__metadata__[0]}, for {users} ({parameter.default})."
        kind, name = type(parameter.default), parameter.name
        flag = f"--{name}"
        found.append(
            options.switch(name, help)
            if kind is bool
            else click.Option([flag], type=kind, help=help)
        )
    return found


class _ScoringCommand(Command):
    """Looks at the scores only when it is run, since they import NumPy."""

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        return [*_score_options(), *super().get_params(ctx)]


@command("reviews.csv --class neg=1,2 --class pos=4,5 --per-class", cls=_ScoringCommand)
@click.option("-k", "--k", type=click.IntRange(min=1), default=20, help="Terms to show (20).")
@click.option("--per-class", is_flag=True, help="Show the k best terms of each class.")
@options.as_json
@options.output(
    endings=tuple(tables.FORMATS), help=f"Also write the table, to {', '.join(tables.FORMATS)}."
)
@reading
@options.terms
@analyzing
@options.resources
def top(
    method: str | None,
    k: int,
    per_class: bool,
    as_json: bool,
    output: Path | None,
    **arguments: Any,
) -> None:
    """Show the terms that best tell the classes apart.

    Each FILE holds reviews, or each holds counts that `sentisel count` saved.
    """
    from ..common import resources
    from ..counts import ranker_of
    from ..scoring.columns import term_columns, with_shares
    from ..scoring.methods import check_score

    params = options.given(
        **{str(x.name): arguments.pop(str(x.name)) for x in _score_options()[1:]}
    )
    check_score(method, params)
    counts = obtain_counts(**arguments)
    del arguments["resources"]["progress"]
    ranker = ranker_of(counts, resources.default_limits(**arguments["resources"]))
    columns = term_columns(ranker, method, *ranker.rank(method, params, per_class).best(k))

    exact, shown = tables.Table(columns), with_shares(columns, counts.table)
    readable = tables.Table(shown, numeric=[name for name, _ in shown if name.startswith("%")])
    if output:
        (exact if output.suffix.lower() in tables.EXACT_FORMATS else readable).save(output)
    print_table(exact if as_json else readable, as_json)
    note(f"{counts.report}; {counts.n_terms:,} terms")
