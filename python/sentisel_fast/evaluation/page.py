"""One HTML page with every table and plot, and nothing to fetch or run."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from .. import __version__
from ..common import escaping
from ..counts import ranker_of
from ..output.plots import inline_svg, terms
from . import curves, export

if TYPE_CHECKING:
    import pandas as pd

    from .results import Results

_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Term selection methods compared</title>
<style>
body { font: 15px/1.5 system-ui, sans-serif; color: #222; background: #fff;
       max-width: 72rem; margin: 2rem auto; padding: 0 1rem }
h2 { margin: 2rem 0 0; font-size: 1.2rem }
p { margin: .25rem 0 .75rem; max-width: 50rem; color: #555 }
.scroll { overflow: auto; max-height: 34rem; width: fit-content; max-width: 100% }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .15rem .7rem; text-align: left; white-space: nowrap; unicode-bidi: isolate }
th { position: sticky; top: 0; background: #e8ecf0 }
tbody tr:nth-child(even) { background: #f6f7f9 }
caption, .leak { color: #a12a00; text-align: left }
svg { display: block; max-width: 100%; height: auto }
</style>
<h1>Term selection methods compared</h1>
"""

_TABLES = {
    "compare": (
        "Paired tests",
        "A t-test over the folds, corrected where their training documents overlap. "
        "p_holm also allows for the number of pairs.",
    ),
    "anova": ("ANOVA", "It takes the folds to be independent, so the paired tests are safer."),
    "post_hoc": ("Post hoc tests", "Tukey's test of each two methods."),
    "top_terms": ("Top terms", "Ranked on the whole corpus, with their DF and TF in each class."),
    "overlap": ("Overlap", "The share of terms that two methods have in common."),
    "stability": ("Stability", "The share of terms that two folds both pick, raw and less chance."),
    "composition": (
        "Composition",
        "The shares of the corpus's stop words and punctuation patterns that are selected, "
        "and the share of zeros in the matrix.",
    ),
    "means": ("Every cell", "The mean and standard deviation over the folds."),
}
_TERMS_PER_CLASS = 12


def page(results: "Results", metric: str) -> str:
    return _HEAD + "\n".join(_parts(results, metric)) + "\n</html>\n"


def _parts(results: "Results", metric: str) -> Iterator[str]:
    grid = results._grid
    folds = f"{grid.n_repeats} × " * (grid.n_repeats > 1) + f"{grid.cv} stratified folds"
    yield (
        f"<p>Scored on {'a test set' if results._has_test else folds}, with seed {grid.seed}. "
        f"No text is in both training and test. Made by sentisel_fast {__version__}.</p>"
    )
    if "corpus" in grid.protocols:
        yield f'<p class="leak">{export.LEAK_NOTE}</p>'
    figures = {
        "fold": "With selection inside the folds, each fold is scored with the k and classifier "
        "that won on the others; those shown did best overall.",
        "corpus": "With selection on the corpus, the figure is that of the best cell.",
    }
    yield _section(
        "Summary", " ".join(map(figures.__getitem__, grid.protocols)), results.summary(metric)
    )
    if len(grid.protocols) > 1:
        yield _section("Inflation", "What seeing the test labels adds.", results.inflation(metric))
    yield "<h2>Score against the number of terms</h2>"
    yield inline_svg(lambda figure: curves.draw(figure, results.means(metric), metric))
    yield _section("Datasets", "Sparsity is the share of zeros.", results.datasets())
    yield from _term_plots(results)
    for name, (title, text) in _TABLES.items():
        yield _section(title, text, results._table(name, metric))


def _term_plots(results: "Results") -> Iterator[str]:
    method = next(iter(results._grid.methods))
    for name, outcome in results._outcomes.items() if results._grid.sizes else ():
        heading = escaping.html(f"{name}: the first terms of each class by {method}")
        yield f"<h2>{heading}</h2><p>Ranked on the whole corpus.</p>"
        best = outcome.whole.terms[method]
        ranked = outcome.counts.table.take(best)
        favoured = ranker_of(outcome.counts).favoured(results._grid.methods[method], best)
        yield inline_svg(partial(terms.draw, ranked=ranked, favoured=favoured, k=_TERMS_PER_CLASS))


def _section(title: str, text: str, table: "pd.DataFrame") -> str:
    if table.empty:
        return ""
    return f'<h2>{title}</h2><p>{text}</p><div class="scroll">{export.to_html(table)}</div>'
