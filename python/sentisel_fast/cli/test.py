import json
from typing import TYPE_CHECKING, Any

import click

from . import options
from .help import command
from .output import note, print_table, printable
from .reading import Files, reading

if TYPE_CHECKING:
    from ..models.measures import Performance

_TOTALS = "accuracy", "accuracy_low", "accuracy_high", "baseline", "rows", "macro_f1", "micro_f1"


@command("model.npz labelled.csv --class neg=1,2 --class pos=4,5")
@click.argument("model", type=click.Path(dir_okay=False))
@click.option("--json", "as_json", is_flag=True, help="Print JSON, for a program to read.")
@reading
@options.resources
def test(model: str, as_json: bool, files: Files, resources: dict[str, Any]) -> None:
    """Report a model's accuracy, and each class's precision and recall, on labelled FILEs.

    Without --text, the text comes from the fields that the model was trained on, in each file that
    has them.
    """
    from ..common.resources import limits as open_limits
    from ..models import testing
    from ..models.trained import Model

    loaded = Model.load(model)
    with open_limits(**resources) as limits:
        result, report = testing.measure(loaded, files.corpus(), None, limits)
    note(report)
    if as_json:
        totals = {name: getattr(result, name) for name in _TOTALS}
        click.echo(json.dumps(totals | {"by_class": json.loads(result.table().to_json())}))
    else:
        print_performance(result)


def print_performance(result: "Performance", heading: str = "", remedy: str = "") -> None:
    click.echo(heading + result.summary())
    print_table(result.table(), as_json=False)
    if missed := result.never_found():
        click.echo(printable(missed + remedy))
