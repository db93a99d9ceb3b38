"""Plots along the scores of one evaluation: the trade-off, and the histograms of the two classes."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter

from cutline.arrays import Array
from cutline.render.plots.canvas import BLUE, GREEN, GREY, INK, PURPLE, SMALL, VERMILION, dress
from cutline.render.plots.lettering import legend_above, short_names
from cutline.render.plots.rates import UNIT
from cutline.render.plots.score_axis import ScoreAxis
from cutline.render.plots.series import Series, cut_name
from cutline.results.evaluation import Evaluation
from cutline.stats.metric import METRICS

# The dashes keep the lines apart in grey print.
TRADED = {"recall": (BLUE, "-"), "fallout": (VERMILION, "--"), "precision": (GREEN, "-."), "f1": (PURPLE, "-")}


def draw_tradeoff(ax: Axes, one: Series) -> None:
    axis = ScoreAxis(one.curve)
    dress(ax, "Trade-off", "", "Value at the threshold")
    places = axis.place(one.curve.threshold.tolist())
    for name, (colour, dashes) in TRADED.items():
        look = {"color": colour, "linestyle": dashes, "linewidth": 1.1 if name == "f1" else 1.5} | one.style
        marker = "o" if places[0] == places[-1] else ""
        ax.plot(places, one.curve.value(name), drawstyle="steps-post", marker=marker, label=METRICS[name].title, **look)
    margin = (axis.high - axis.low) / 50
    ax.set(xlim=(axis.low - margin, axis.high + margin), ylim=UNIT)
    axis.label(ax, "Threshold")
    _mark(ax, axis, one)
    legend_above(ax, len(TRADED))


def draw_scores(ax: Axes, one: Series) -> None:
    """Positives above the line and negatives below, so that a cut divides the plot into the confusion matrix."""
    evaluation, axis = one.evaluation, ScoreAxis(one.curve)
    dress(ax, "Scores by class", "", "Share of the class")
    edges, *shares = histogram(evaluation, axis)
    for name, share, colour, side in zip(short_names(class_names(evaluation), 18), shares, (BLUE, VERMILION), (1, -1)):
        if np.isfinite(share).all():
            ax.stairs(side * share, edges, fill=True, label=name, **{"color": colour, "alpha": 0.85} | one.style)
    ax.axhline(0, color=GREY, linewidth=0.8)
    ax.yaxis.set_major_formatter(FuncFormatter(_unsigned_percent))
    ax.use_sticky_edges = False
    ax.margins(0.02, 0.1)
    axis.label(ax, "Score")
    _mark(ax, axis, one)
    legend_above(ax, 2)


def histogram(evaluation: Evaluation, axis: ScoreAxis) -> tuple[Array, Array, Array]:
    """The bins' edges, and the exact share of the positives and of the negatives in each.

    A bin holds its edge on the side of the rows that a threshold there leaves alone, so it is flagged as a whole.
    """
    edges = axis.edges(int(np.clip(2 * math.sqrt(evaluation.rows), 10, 60)))
    step, higher = edges[1] - edges[0], evaluation.direction == "higher"
    one_score_each = axis.whole and not axis.logarithmic and step * axis.unit == 1
    if one_score_each:
        edges = np.append(edges, edges[-1] + 1) if higher else np.append(edges[0] - 1, edges)
    inner = [axis.score(edge) for edge in edges[1:-1].tolist()]
    curve = evaluation.curve([None, *(inner[::-1] if higher else inner), -math.inf if higher else math.inf])
    positives, negatives = (np.diff(rate)[:: -1 if higher else 1] for rate in (curve.recall, curve.fallout))
    return edges + one_score_each * (-0.5 if higher else 0.5), positives, negatives


def class_names(evaluation: Evaluation) -> list[str]:
    """The positive class, then the negative one."""
    return [str(evaluation.pos_label), "the rest" if evaluation.neg_label is None else str(evaluation.neg_label)]


def _mark(ax: Axes, axis: ScoreAxis, one: Series) -> None:
    if one.cut is None or one.cut.threshold is None:
        return
    place = axis.place([one.cut.threshold])[0]
    ax.axvline(place, color=INK, linewidth=1)
    side = 1 if place < (axis.low + axis.high) / 2 else -1
    ax.annotate(
        cut_name(one.cut),
        (place, 0.99),
        (4 * side, 0),
        ax.get_xaxis_transform(),
        "offset points",
        ha="left" if side > 0 else "right",
        va="top",
        fontsize=SMALL,
        bbox={"facecolor": "white", "edgecolor": "none", "alpha": 0.85, "pad": 1},
    ).set_in_layout(False)


def _unsigned_percent(share: float, _: object) -> str:
    return f"{100 * abs(share):.3g}%"
