"""The plots of an evaluation: score against the number of terms, and each class's first terms."""

import math
from itertools import cycle, product
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..counts import ranker_of
from ..output.plots import COLOURS, GREY, panels, terms
from ..output.plots.lettering import shortened
from .outcome import Outcome
from .settings import BASELINE, Grid

if TYPE_CHECKING:
    import pandas as pd

_PROTOCOLS = {"fold": "ranked in training folds", "corpus": "ranked on the corpus: inflated"}
_TITLES = {"f1": "Macro F1", "f1_micro": "Micro F1"}
_MOST_TICKS = 6
_TERMS_PER_CLASS = 12


def draw_terms(figure: Figure, outcome: Outcome, grid: Grid) -> None:
    """The terms that the grid's first method ranks highest on the whole corpus."""
    name, method = next(iter(grid.methods.items()))
    best = outcome.whole.terms[name]
    favoured = ranker_of(outcome.counts).favoured(method, best)
    terms.draw(figure, outcome.counts.table.take(best), favoured, _TERMS_PER_CLASS)


def draw_curves(figure: Figure, means: "pd.DataFrame", metric: str) -> None:
    """A panel for each dataset, classifier and protocol of ``Results.means``."""
    keys = {key: means[key].unique().tolist() for key in ("dataset", "classifier", "selection")}
    groups = dict(iter(means.groupby(list(keys), sort=False)))
    per_dataset = len(keys["classifier"]) * len(keys["selection"])
    columns = per_dataset if per_dataset == 3 else 4
    places = panels(figure, len(groups), columns, (3.5, 3.0) if len(groups) > 2 else (4.5, 3.6))
    methods = [name for name in means["method"].unique() if name != BASELINE]
    styles = dict(zip(methods, zip(cycle(COLOURS), cycle("osD^vP<")), strict=False))
    lines: dict[str, Any] = {}
    for number, (key, axes) in enumerate(zip(product(*keys.values()), places, strict=True)):
        dataset, classifier, protocol = key
        lines |= _draw_panel(axes, groups[key], metric, styles)
        names = [dataset] * (len(keys["dataset"]) > 1) + [classifier]
        title = ", ".join(shortened(name) for name in names)
        if "corpus" in keys["selection"]:
            title += f"\n{_PROTOCOLS[protocol]}"
        axes.set_title(title, fontsize=10, color="#a12a00" if protocol == "corpus" else "black")
        if number % per_dataset:
            axes.sharey(places[number - 1])
            axes.autoscale(axis="y")
    figure.supylabel(_TITLES.get(metric, metric.capitalize()), fontsize=10)
    entry_inches = 0.7 + 0.07 * max(len(shortened(name)) for name in lines)
    # Matplotlib would hide a name that starts with an underscore.
    legend = figure.legend(
        lines.values(),
        ["-"] * len(lines),
        loc="outside upper center",
        ncols=max(int(figure.get_figwidth() / entry_inches), 1),
        frameon=False,
    )
    for label, name in zip(legend.get_texts(), lines, strict=True):
        label.set_text(shortened(name))


def _draw_panel(
    axes: Axes, means: "pd.DataFrame", metric: str, styles: dict[str, tuple[str, str]]
) -> dict[str, Any]:
    """Draws the lines, and returns them by method."""
    lines, sizes = {}, np.array([], dtype=int)
    for method, rows in means.groupby("method", sort=False):
        score, spread = rows[metric].to_numpy(), rows["std"].fillna(0).to_numpy()
        if method == BASELINE:
            lines[BASELINE] = axes.axhline(score[0], color=GREY, linestyle=":")
            if not styles:
                axes.axhspan(*(score[0] + spread * [-1, 1]), color=GREY, alpha=0.12, linewidth=0)
            continue
        sizes, (colour, marker) = rows["k"].to_numpy(dtype=int), styles[str(method)]
        (lines[str(method)],) = axes.plot(sizes, score, color=colour, marker=marker, markersize=4)
        # A band over a single k would have no width.
        width = 0 if len(sizes) > 1 else 8
        axes.fill_between(sizes, score - spread, score + spread, color=colour, alpha=0.12, lw=width)
    if len(sizes) > 2 and np.diff(sizes).max() > 3 * np.diff(sizes).min():
        axes.set_xscale("log")
    ticks = sizes[:: max(math.ceil(len(sizes) / _MOST_TICKS), 1)]
    axes.set_xticks(ticks, [f"{size:,}" for size in ticks])
    axes.minorticks_off()
    axes.set_xlabel("Terms", fontsize=9)
    axes.grid(alpha=0.3)
    return lines
