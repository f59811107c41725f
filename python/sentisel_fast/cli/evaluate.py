from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from ..output import PICTURE_ENDINGS, tables
from . import options
from .analyzing import analyzing
from .help import command
from .output import note, print_table
from .reading import Files, reading


def _list_option(*names: str, help: str) -> Callable[[options.Command], options.Command]:
    def split(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> Any:
        return [item.strip() for value in values for item in value.split(",")] or None

    return click.option(*names, multiple=True, callback=split, metavar="LIST", help=help)


@command("reviews.csv --methods ig,chi2 -k 100,1000 --classifiers nb,svm")
@_list_option("--methods", "--method", help="Such as ig,qer. The default is the papers' six.")
@_list_option("-k", "--k", help="Numbers of terms (100,300,1000,3000,all).")
@_list_option("--classifiers", "--classifier", help="Of nb (default), svm, lr, tree and knn.")
@click.option("--cv", type=int, help="Folds (5).")
@click.option("--n-repeats", type=int, help="Times to draw the folds (1).")
@click.option(
    "--groups", "field", metavar="FIELD", help="Keep rows with one value of this in one fold."
)
@click.option(
    "--test",
    type=options.INPUT,
    multiple=True,
    metavar="FILE",
    help="Score on this file, not on folds.",
)
@click.option("--separate", is_flag=True, help="Take each FILE as a dataset of its own.")
@click.option(
    "--selection",
    type=click.Choice(["fold", "corpus", "both"]),
    help="Rank terms in the training folds (default), or with the test labels in view.",
)
@click.option("--binary", is_flag=True, help="Give classifiers 1 for any count above 0.")
@click.option("--random-state", type=int, help="The seed (0).")
@click.option(
    "--metric",
    default="accuracy",
    metavar="NAME",
    help="accuracy (default), precision, recall, f1 or f1_micro.",
)
@click.option(
    "--table",
    metavar="NAME",
    help="What to print and write: summary, table (every fold), by_dataset, inflation, means, "
    "compare, anova, post_hoc, datasets, top_terms, overlap, stability or composition.",
)
@options.as_json
@options.output(
    "-o",
    "--output",
    "outputs",
    endings=tuple(tables.FORMATS),
    multiple=True,
    help="Write every fold to .xlsx, .csv or .json, or the summary to .md, .tex, .txt or .html.",
)
@options.output(
    "--plot", endings=PICTURE_ENDINGS, help="Draw score against k, to .png, .svg or .pdf."
)
@options.output("--report", help="Write one HTML page with all tables and plots.")
@reading
@options.terms
@analyzing
@options.resources
def evaluate(
    files: Files,
    test: tuple[str, ...],
    separate: bool,
    metric: str,
    table: str | None,
    as_json: bool,
    outputs: tuple[Path, ...],
    plot: Path | None,
    report: Path | None,
    **settings: Any,
) -> None:
    """Compare selection methods by the classifiers that their terms give."""
    from .. import evaluation
    from ..evaluation import metrics, results

    # Every mistake should show before the work, not after it.
    metrics.check_metric(metric)
    results.check_table(table or "summary", settings["selection"] == "both")
    if plot or report:
        from ..output import plots
    settings |= settings.pop("terms") | settings.pop("resources")
    settings["groups"] = settings.pop("field")
    settings["k"] = settings["k"] and list(map(_size, settings["k"]))
    settings["analyzer"] = settings["analyzer"]("review")
    X, settings["test"] = _datasets(files, test, separate)
    found = evaluation.evaluate(X, **options.given(**settings))

    for path in outputs:
        default = "table" if path.suffix.lower() in tables.EXACT_FORMATS else "summary"
        found.formatted(table or default, metric).save(path)
    if plot:
        plots.save(found.plot(metric), plot)
    if report:
        found.to_html(report, metric)
    default = "inflation" if settings["selection"] == "both" and not as_json else "summary"
    print_table(found.formatted(table or default, metric), as_json)
    for name, line in found.reports().items():
        note(f"{name}: {line}" if separate else line)


def _size(text: str) -> int | str:
    if text != "all" and not text.isdecimal():
        raise ValueError(f"-k takes numbers of terms or all, as in 500,1000,all, not {text!r}.")
    return text if text == "all" else int(text)


def _datasets(files: Files, test: tuple[str, ...], separate: bool) -> tuple[Any, Any]:
    """``X`` and ``test`` for the library."""
    from ..reading.urls import without_secrets

    def corpus(*paths: str) -> Any:
        return files._replace(paths=paths).corpus()

    if not separate:
        return files.corpus(), corpus(*test) if test else None
    if test and len(test) != len(files.paths):
        raise ValueError("With --separate, give one --test for each FILE, in the same order.")
    # A dataset's name goes into tables and pages, so it must not hold a URL's secrets.
    names = list(map(without_secrets, files.paths))
    names = [f"{x} ({at + 1})" if names.count(x) > 1 else x for at, x in enumerate(names)]
    tests = dict(zip(names, map(corpus, test), strict=False))
    return dict(zip(names, map(corpus, files.paths), strict=True)), tests or None
