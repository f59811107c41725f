"""A result as a picture: the ratios of findings, or the reach and impact of themes."""

import math
import textwrap
from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...common import escaping
from ...output.plots import COLOURS, GREY, panels
from ...output.plots.lettering import shortened
from ..result_types import Contrast, Finding
from . import charts, summary, wording

_MOST_CLASSES = 12


def draw(figure: Figure, contrast: Contrast, k: int) -> None:
    """A panel for each of the largest classes that have rows, with their first ``k``."""
    comparison = contrast.comparison
    if comparison.title:
        figure.suptitle(escaping.visible(wording.shortened(comparison.title, 90)), fontsize=14)
    by_class = wording.by_class(contrast, range(len(contrast.findings)))
    numbers = sorted(filter(by_class.get, by_class), key=lambda x: -comparison.sizes[x])
    if not numbers:
        figure.set_size_inches(6.5, 1.5)
        figure.text(0.5, 0.5, textwrap.fill(summary.nothing_found(contrast)), ha="center")
        return
    shown = {x: places[:k] for x, places in by_class.items() if x in numbers[:_MOST_CLASSES]}
    places = [at for own in shown.values() for at in own]
    n_rows = max(map(len, shown.values()))
    impacts = charts.impacts(contrast, places)
    n_panels = len(shown) + bool(impacts)
    size = 6.4 if contrast.theming else 5.6, 0.9 + 0.25 * n_rows
    grid = panels(figure, n_panels, 2 if n_panels in (2, 4) else 3, size)
    axis = charts.RatioAxis([] if contrast.theming else [contrast.findings[at] for at in places])
    for (number, own), axes in zip(shown.items(), grid, strict=False):
        rows = [contrast.findings[at] for at in own]
        colour = COLOURS[wording.colour(comparison, number) % len(COLOURS)]
        if axes is not grid[0]:
            axes.sharex(grid[0])
        if contrast.theming:
            _draw_shares(axes, rows, colour, is_compared=len(comparison.classes) > 1)
        else:
            _draw_ratios(axes, rows, colour, axis)
        shares = [[x.share, x.share_rest][: len(comparison.classes)] for x in rows]
        figures = [" vs ".join(map(wording.percent, pair)) for pair in shares]
        _name_rows(axes, [x.phrase for x in rows], figures, n_rows)
        name, n_texts = shortened(comparison.classes[number]), comparison.sizes[number]
        axes.set_title(f"{name} ({wording.texts(n_texts)})", fontsize=11)
    if impacts:
        _draw_impacts(grid[-1], contrast, impacts, n_rows)
    left_out = f"The {len(shown)} largest classes." * (len(shown) < len(numbers))
    label = "Times as common as in like texts of other classes, with its 95% interval. "
    if caption := (label * (not contrast.theming) + left_out).strip():
        figure.supxlabel(caption, fontsize=10)


def _draw_ratios(axes: Axes, rows: Sequence[Finding], colour: str, axis: charts.RatioAxis) -> None:
    for place, x in enumerate(rows):
        ends = [x.ratio_low, x.ratio_high if math.isfinite(x.ratio_high) else axis.high]
        axes.plot(ends, [place] * 2, color=colour, alpha=0.35, lw=4)
        mark = (x.ratio, place, "o") if wording.has_estimate(x) else (x.ratio_low, place, ">")
        axes.plot(*mark, color=colour, markersize=5)
    axes.axvline(1, color=GREY, linewidth=0.8)
    axes.set_xscale("log")
    axes.set_xticks(*zip(*charts.ratio_ticks(axis.low, axis.high), strict=True))
    axes.set_xlim(axis.low / 1.05, axis.high * 1.05)
    axes.minorticks_off()


def _draw_shares(axes: Axes, rows: Sequence[Finding], colour: str, is_compared: bool) -> None:
    places = range(len(rows))
    axes.barh([x - 0.12 for x in places], [x.share for x in rows], 0.52, color=colour)
    if is_compared:
        axes.barh([x + 0.28 for x in places], [x.share_rest for x in rows], 0.2, color="#a9b2bf")
    axes.xaxis.set_major_formatter(lambda share, _: f"{100 * share:.3g}%")
    axes.locator_params(axis="x", nbins=5)
    axes.set_xlabel("Share of its texts" + ", and in grey of the others" * is_compared, fontsize=9)


def _draw_impacts(
    axes: Axes, contrast: Contrast, impacts: Sequence[charts.Impact], n_rows: int
) -> None:
    largest = f"The {n_rows} largest. " * (len(impacts) > n_rows)
    impacts = sorted(impacts, key=lambda x: -abs(x.value))[:n_rows]
    impacts.sort(key=lambda x: -x.value)
    places, (_, names, values, lows, highs) = range(len(impacts)), zip(*impacts, strict=True)
    axes.barh(places, values, 0.6, color=[COLOURS[int(value > 0)] for value in values])
    axes.hlines(places, lows, highs, color="black", linewidth=1)
    axes.axvline(0, color=GREY, linewidth=0.8)
    axes.locator_params(axis="x", nbins=5)
    _name_rows(axes, names, [*map(wording.impact_format(contrast), values)], n_rows)
    outcome = shortened(wording.outcome(contrast))
    axes.set_title(f"Change in mean {outcome} without it", fontsize=11)
    axes.set_xlabel(f"{largest}An association, with its 95% interval", fontsize=9)


def _name_rows(axes: Axes, names: Sequence[str], figures: Sequence[str], n_rows: int) -> None:
    beside = axes.get_yaxis_transform()
    # Tick labels are rewritten at each drawing, which would undo their escaping.
    for place, (name, figure) in enumerate(zip(names, figures, strict=True)):
        axes.text(-0.02, place, shortened(name), transform=beside, ha="right", va="center")
        axes.text(1.02, place, figure, transform=beside, va="center", color=GREY, fontsize=9)
    axes.set(yticks=[], ylim=(n_rows - 0.4, -0.6))
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x", alpha=0.3)
