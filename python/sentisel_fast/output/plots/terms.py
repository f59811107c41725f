"""The best terms of each class, as bars."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ...common.labels import FEW_CLASSES
from ...scoring.ranking import Classes
from ...scoring.table import CountTable
from . import COLOURS, panels
from .lettering import shortened


def draw(figure: Figure, ranked: CountTable, favoured: Classes, k: int) -> None:
    """For each class, the first ``k`` terms of ``ranked`` that favour it.

    The bars are shares of documents and not scores, so that they mean the same under any method.
    Of many classes, only the largest are drawn.
    """
    drawn = np.sort(np.argsort(-ranked.n_docs, kind="stable")[:FEW_CLASSES])
    picks = [np.flatnonzero(favoured == number)[:k] for number in drawn]
    rows, others = max(1, *map(len, picks)), ranked.n_docs.sum() - ranked.n_docs
    columns = 3 if len(picks) in (5, 6, 9) else 4
    for panel, axes in enumerate(panels(figure, len(picks), columns, (3.6, 0.8 + 0.25 * rows))):
        number, terms, colour = drawn[panel], picks[panel], COLOURS[panel % len(COLOURS)]
        df, places = ranked.take(terms).df, np.arange(len(terms))
        axes.barh(places, df[number] / ranked.n_docs[number], 0.8, color=colour, alpha=0.55)
        if others[number]:
            axes.barh(places, (df.sum(axis=0) - df[number]) / others[number], 0.25, color="#222222")
        # Tick labels are rewritten at each drawing, which would undo their escaping.
        for place, term in enumerate(ranked.terms.take(terms).strings()):
            beside = axes.get_yaxis_transform()
            axes.text(-0.02, place, shortened(term), transform=beside, ha="right", va="center")
        axes.set(yticks=[], ylim=(rows - 0.4, -0.6), xlim=(0, None))
        axes.set_title(shortened(ranked.classes[number]), fontsize=11)
        axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
        axes.xaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
        axes.grid(axis="x", alpha=0.3)
    key = ": in the class (wide) and in the others (narrow)" if len(picks) > 1 else ""
    if len(drawn) < len(ranked.classes):
        figure.suptitle(f"The {len(drawn)} largest of {len(ranked.classes):,} classes", fontsize=11)
    figure.supxlabel(f"Documents with the term{key}", fontsize=10)
