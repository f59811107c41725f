"""Each class's findings with their intervals, as a picture."""

from matplotlib.figure import Figure

from ...output.plots.lettering import shortened
from ...output.plots.panels import COLOURS, GREY, panels
from ..records import Contrast
from . import wording
from .charts import ratio_ticks


def draw(figure: Figure, contrast: Contrast, k: int) -> None:
    """A panel for each of the largest classes that have findings, with their first ``k``."""
    classes, sizes = contrast.comparison.classes, contrast.comparison.sizes
    with_findings = {finding.number for finding in contrast.findings}
    numbers = list(contrast.background.by_class)
    if not numbers:
        figure.set_size_inches(6.5, 1.5)
        figure.text(0.5, 0.5, wording.caveats(contrast.comparison, [])[0], ha="center")
        return
    by_class = [[x for x in contrast.findings if x.number == number][:k] for number in numbers]
    rows, columns = max(map(len, by_class)), 2 if len(numbers) in (2, 4) else 3
    grid = panels(figure, len(numbers), columns, (5.6, 0.7 + 0.25 * rows))
    for number, findings, axes in zip(numbers, by_class, grid, strict=True):
        colour, beside = COLOURS[number % len(COLOURS)], axes.get_yaxis_transform()
        for place, x in enumerate(findings):
            axes.plot([x.ratio_low, x.ratio_high], [place] * 2, color=colour, alpha=0.35, lw=4)
            axes.plot(x.ratio, place, "o", color=colour, markersize=5)
            # Tick labels are rewritten at each drawing, which would undo their escaping.
            axes.text(-0.02, place, shortened(x.phrase), transform=beside, ha="right", va="center")
            shares = f"{wording.percent(x.share)} vs {wording.percent(x.share_rest)}"
            axes.text(1.02, place, shares, transform=beside, va="center", color=GREY, fontsize=9)
        axes.axvline(1, color=GREY, linewidth=0.8)
        axes.set(xscale="log", yticks=[], ylim=(rows - 0.4, -0.6))
        axes.set_xticks(*zip(*ratio_ticks(*axes.get_xlim()), strict=True))
        axes.minorticks_off()
        axes.spines["left"].set_visible(False)
        axes.grid(axis="x", alpha=0.3)
        axes.set_title(
            f"{shortened(classes[number])} ({wording.texts(sizes[number])})", fontsize=11
        )
    left_out = f". The {len(numbers)} largest classes." * (len(numbers) < len(with_findings))
    label = f"Times as common as in like texts of other classes, with its 95% interval{left_out}"
    figure.supxlabel(label, fontsize=10)
