"""Pictures, which need the ``plot`` extra. Importing this says so if it is missing."""

import io
import math
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from ...common import extras
from ...common.atomic import atomic_write
from ...common.process_settings import shared, temporary_warning_filters

with extras.needed("plot", "Plotting"):
    from matplotlib import get_backend, rc_context
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from . import lettering

# Okabe and Ito's colours, which stay apart under colour blindness, and two more.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#332288", "#882255")
GREY = "#666666"


class Plot(Figure):
    """A figure that a notebook shows once."""

    def _repr_mimebundle_(self, **_: object) -> None:
        """Closes the figure, or a notebook would show it again after the cell's value."""
        from matplotlib import pyplot

        if "inline" in get_backend():
            pyplot.close(self)


@contextmanager
def new_figure() -> Iterator[Figure]:
    """A pyplot figure to draw on, whose labels are then made safe and legible."""
    from matplotlib import pyplot

    figure = pyplot.figure(FigureClass=Plot, layout="constrained")
    yield figure
    lettering.find_fonts(lettering.as_plain_text(figure))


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


def save(figure: Figure, path: Path) -> None:
    """In the format that the ending of ``path`` names."""
    format = path.suffix[1:].lower()
    # This mark tells a later command that it may replace the file.
    metadata = {"Software" if format == "png" else "Creator": "sentisel_fast.plots"}
    with atomic_write(path) as file:
        figure.savefig(file, format=format, dpi=150, metadata=metadata)


def inline_svg(draw: Callable[[Figure], None]) -> str:
    """An ``<svg>`` element whose labels are text, which a browser has the fonts for."""
    figure, svg = Figure(layout="constrained"), io.StringIO()
    draw(figure)
    lettering.as_plain_text(figure)
    # A fixed salt and no date make the same results give the same page.
    settings = partial(rc_context, {"svg.fonttype": "none", "svg.hashsalt": "0"})
    with shared("matplotlib", settings), temporary_warning_filters():
        warnings.filterwarnings("ignore", "Glyph .* missing from|.* does not support .* natively")
        metadata = dict.fromkeys(("Creator", "Date", "Format", "Type"))
        figure.savefig(svg, format="svg", metadata=metadata)
    return svg.getvalue()[svg.getvalue().index("<svg") :]
