from typing import Any

import click

from . import options
from .analyzing import analyzing
from .count import obtain_counts
from .output import note, print_json, print_table
from .reading import reading


@click.command()
@click.option(
    "--method",
    default="ig",
    metavar="NAME",
    help="ig (default), chi2, saig, qer, dfd, ocfs, df, bns or log_odds.",
)
@click.option("-k", "--k", type=click.IntRange(min=1), default=20, help="Terms to show (20).")
@click.option("--per-class", is_flag=True, help="Show the k best terms of each class.")
@click.option(
    "--balance/--no-balance", default=None, help="Even out classes for qer, saig and dfd."
)
@click.option("--eta", type=float, help="SAIG's sparsity threshold (0.01).")
@click.option("--alpha0", type=float, help="The size of log_odds' prior (500).")
@click.option("--json", "as_json", is_flag=True, help="Print a JSON array of rows.")
@reading
@options.terms
@analyzing
@options.resources
def top(method: str, k: int, per_class: bool, as_json: bool, **arguments: Any) -> None:
    """Show the terms that best tell the classes apart.

    Each FILE holds reviews, or each holds counts that `sentisel count` saved.
    """
    from ..scoring.methods import check_score

    params = options.given(**{name: arguments.pop(name) for name in ("balance", "eta", "alpha0")})
    check_score(method, params)
    counts = obtain_counts(**arguments)
    columns = counts._top_columns(method, k, per_class, params)
    (print_json if as_json else print_table)({name: x.tolist() for name, x in columns.items()})
    note(f"{counts.report}; {counts.n_terms:,} terms")
