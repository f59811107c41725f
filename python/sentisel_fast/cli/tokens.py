import json

import click

from .analyzing import Analyzing, analyzing
from .help import command
from .output import printable


@command('"It did not last :(" --negation')
@click.argument("text")
@click.option("--json", "as_json", is_flag=True, help="Print a JSON array.")
@analyzing
def tokens(text: str, as_json: bool, analyzer: Analyzing) -> None:
    """Show the tokens that the analyzer makes of TEXT."""
    from .. import Analyzer

    found = (analyzer("review") or Analyzer())(text)
    click.echo(json.dumps(found) if as_json else printable(" ".join(found)))
