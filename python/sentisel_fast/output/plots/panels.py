"""The layout and the colours that all plots share."""

import math

from matplotlib.axes import Axes
from matplotlib.figure import Figure

# Okabe and Ito's colours, which stay apart under colour blindness, and two more.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#332288", "#882255")
GREY = "#666666"


def panels(figure: Figure, count: int, columns: int, size: tuple[float, float]) -> list[Axes]:
    """``count`` axes in rows, each of about ``size`` inches."""
    columns = min(columns, count)
    rows = math.ceil(count / columns)
    figure.set_size_inches(max(columns * size[0], 6.5), rows * size[1] + 0.7)
    grid = figure.add_gridspec(rows, columns)
    axes = [figure.add_subplot(grid[number]) for number in range(count)]
    for own in axes:
        own.spines[["top", "right"]].set_visible(False)
        own.set_axisbelow(True)
        own.tick_params(labelsize=9)
    return axes
