"""Plots along the scores of one evaluation: the trade-off, and the histograms of the two classes."""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter
from rich.cells import cell_len

from cutline.arrays import Array
from cutline.render.plots.canvas import BLUE, GREEN, GREY, PURPLE, VERMILION, dress, ink, labelled
from cutline.render.plots.lettering import legend, literal, short, short_names
from cutline.render.plots.score_axis import ScoreAxis
from cutline.render.series import Series
from cutline.stats.counts import TwoByTwo

FILLED = 0.85  # of the height; the rest is for the legend, since these plots leave no corner free
FEW_SCORES = 20
# The dashes keep the lines apart in grey print.
TRADED = {"recall": (BLUE, "-"), "fallout": (VERMILION, "--"), "precision": (GREEN, "-."), "f1": (PURPLE, ":")}


def draw_tradeoff(ax: Axes, one: Series) -> None:
    (thresholds, counts), axis = one.curve, ScoreAxis(*one.curve)
    dress(ax, "Trade-off", "", "Value at the threshold")
    places = axis.place(thresholds.tolist())
    dots = {"marker": "o" if len(places) <= FEW_SCORES else "", "markersize": 3.5}  # which end of a step counts
    for name, (colour, dashes) in TRADED.items():
        look: Any = {"color": colour, "linestyle": dashes, "linewidth": 1.5} | dots | one.style
        ax.plot(places, getattr(counts, name), drawstyle="steps-post", label=getattr(TwoByTwo, name).title, **look)
    ax.set_yticks(np.linspace(0, 1, 6))
    _finish(ax, axis, one, "Threshold", (axis.low, axis.high), (0, 1))


def draw_scores(ax: Axes, one: Series) -> None:
    """Positives above the line and negatives below, so that a cut divides the plot into the confusion matrix."""
    axis = ScoreAxis(*one.curve)
    dress(ax, "Scores by class", "", "Share of the class")
    edges, *shares = histogram(one, axis)
    for name, share, colour, side in zip(short_names(one.classes, 18), shares, (BLUE, VERMILION), (1, -1)):
        if np.isfinite(share).all():
            look: Any = {"color": colour, "alpha": 0.85, "zorder": 2} | one.style
            ax.stairs(side * share, edges, fill=True, label=name, **look)
    ax.axhline(0, color=GREY, linewidth=0.8)
    ax.yaxis.set_major_formatter(FuncFormatter(_unsigned_percent))
    up, down = (np.nanmax(share, initial=0) for share in shares)
    _finish(ax, axis, one, "Score", (edges[0], edges[-1]), (-down, up))


def histogram(one: Series, axis: ScoreAxis) -> tuple[Array, Array, Array]:
    """The bins' edges, and the exact share of the positives and of the negatives in each.

    A bin holds its edge on the side of the rows that a threshold there leaves alone, so it is flagged as a whole.
    """
    edges = axis.edges(int(np.clip(2 * math.sqrt(one.sample.design.rows), 10, 60)))
    step, higher = edges[1] - edges[0], one.tally.direction == "higher"
    one_score_each = axis.whole and not axis.logarithmic and step == 1
    if one_score_each:
        edges = np.append(edges, edges[-1] + 1) if higher else np.append(edges[0] - 1, edges)
    inner = [axis.score(edge) for edge in edges[1:-1].tolist()]
    curve = one.at([None, *(inner[::-1] if higher else inner), -math.inf if higher else math.inf])
    positives, negatives = (np.diff(rate)[:: -1 if higher else 1] for rate in (curve.recall, curve.fallout))
    return edges + one_score_each * (-0.5 if higher else 0.5), positives, negatives


def _finish(ax: Axes, axis: ScoreAxis, one: Series, noun: str, x: tuple[float, float], y: tuple[float, float]) -> None:
    """Frame the data that span `x` and `y`, mark the cut, and put the legend above."""
    across, up = (x[1] - x[0]) / 50, (y[1] - y[0]) / 50
    bottom = y[0] - up
    ax.set(xlim=(x[0] - across, x[1] + across), ylim=(bottom, bottom + (y[1] + up - bottom) / FILLED))
    axis.label(ax, f"{noun}: {short(one.score_name, 32)}" if one.score_name else noun)
    literal([ax.xaxis.label])
    if one.cut is not None and one.cut.threshold is not None:
        ax.axvline(axis.place([one.cut.shown])[0], ymax=FILLED, color=ink(), linewidth=1, zorder=3, label=one.cut.name)
    names = [handle.get_label() for handle in labelled(ax)]
    columns = len(names) if cell_len("      ".join(names)) <= 44 else -(-len(names) // 2)
    tight = {"handlelength": 1.8, "borderaxespad": 0, "columnspacing": 0.8, "handletextpad": 0.4}
    legend(ax, "upper center", ncols=columns, framealpha=1, **tight)


def _unsigned_percent(share: float, _: object) -> str:
    return f"{100 * abs(share):.3g}%"
