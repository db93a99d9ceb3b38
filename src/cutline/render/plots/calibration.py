"""The observed share of positives against the predicted probability, above the distribution of the probabilities."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D
from matplotlib.patches import StepPatch
from matplotlib.ticker import MaxNLocator

from cutline.errors import InputError
from cutline.formatting import number
from cutline.intervals.bands import Limits
from cutline.intervals.calibration_curve import smooth_curve
from cutline.render.plots.canvas import GREY, SMALL, dress, reference
from cutline.render.plots.lettering import legend
from cutline.render.plots.lines import band_level, draw_band, draw_series
from cutline.render.plots.scores import FEW_SCORES
from cutline.render.series import Series
from cutline.stats.probabilities import ProbabilityMetrics, Strategy, calibration, require_probabilities
from cutline.stats.risks import expit, risks_by_class

MOST_BANDS = 3  # more would hide each other
SUMMARY = (ProbabilityMetrics.observed_expected, ProbabilityMetrics.calibration_slope)
STRIP = 0.24  # the height of the distribution, as a share of the plot above it
MIDDLE = STRIP / 2 / (STRIP + 1.06)  # as a share of the axes, so that a later plot on them leaves it in place
_STRIPS = "distribution of risks"  # marks their patches, to be found again


def draw_calibration(
    ax: Axes,
    series: Sequence[Series],
    *,
    band: bool | float | None = None,
    bins: int | None = None,
    strategy: Strategy | None = None,
) -> None:
    """The smooth curve, or with `bins` or a `strategy` a dot for each bin."""
    binned, named = bins is not None or strategy is not None, [one for one in series if not one.crowd]
    if binned and band:
        raise InputError("the band belongs to the smooth curve. Leave out band=, or else bins= and strategy=.")
    level = band_level(len(series) <= MOST_BANDS if band is None else band)
    for one in series:
        require_probabilities(one.tally, "calibration")
    dress(ax, "Calibration", "Predicted probability", "Observed share of positives")
    earlier = [patch for patch in ax.patches if patch.get_gid() == _STRIPS]
    right = max(
        min(1.05 * max(one.reach for one in named or series), 1.0) or 1.0, ax.get_xlim()[1] / 1.02 * bool(earlier)
    )
    top, colours = max(right, ax.get_ylim()[1] / 1.02 * bool(earlier)), []
    for one in series:
        if binned:
            line = _draw_bins(ax, one, 10 if bins is None else bins, strategy or "uniform")
        else:
            line = _draw_curve(ax, one, None if one.crowd else level)
        if not one.crowd:
            x, y = np.asarray(line.get_xydata()).T
            top = max(top, min(1.1 * y[x <= right].max(initial=0), 1.0))
            colours.append(line.get_color())
    reference(ax, (0, 1), (0, 1), "Calibrated")
    ticks = MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(0, top)
    ax.set_yticks([tick for tick in ticks if 0 <= tick <= 1.02 * top])
    ax.set(xlim=(-0.02 * right, 1.02 * right), ylim=(-(STRIP + 0.04) * top, 1.02 * top))
    if not earlier:
        _dress_distribution(ax)
    for one, colour in zip(named, colours):
        _draw_distribution(ax, one, colour, right, filled=len(named) == 1 and not earlier)
    legend(ax, "best")


def _summary(one: Series) -> str:
    if one.crowd:
        return ""
    level, slope = (metric.value(one.tally) for metric in SUMMARY)
    return f"O/E {number(level, 2)}, slope {number(slope, 2)}"


def _draw_curve(ax: Axes, one: Series, level: float | None) -> Line2D:
    x, y, low, high = smooth_curve(one.sample, level)
    few = one.tally.extent.distinct <= FEW_SCORES  # the line between them holds no rows
    line = draw_series(ax, one, x, y, _summary(one), marker="o" * few, markersize=3.5)
    if level:
        draw_band(ax, one, Limits(x, y, low, high, np.full(len(x), np.nan), "kernel-wilson"), line, level)
    return line


def _draw_bins(ax: Axes, one: Series, bins: int, strategy: Strategy) -> Line2D:
    """A dot's area grows with its bin's rows, so that a wild dot of three rows does not look like a finding."""
    table = calibration(one.tally, bins, strategy)
    filled = table.rows > 0
    x, y, rows = table.predicted[filled], table.observed[filled], table.rows[filled]
    line = draw_series(ax, one, x, y, _summary(one), linewidth=1.1)
    if not one.crowd:
        ax.scatter(x, y, 6 + 40 * rows / rows.max(), color=line.get_color(), linewidths=0, zorder=3)
    return line


def _dress_distribution(ax: Axes) -> None:
    ax.add_collection(
        LineCollection([[(0, MIDDLE), (1, MIDDLE)]], colors=GREY, linewidths=0.5, transform=ax.transAxes), autolim=False
    )
    for name, place in (("Pos.", 1.45), ("Neg.", 0.55)):
        ax.text(
            -0.015, MIDDLE * place, name, transform=ax.transAxes, ha="right", va="center", fontsize=SMALL, color=GREY
        )


def _draw_distribution(ax: Axes, one: Series, colour: Any, right: float, filled: bool) -> None:
    """Positives up and negatives down, each to its own scale. Heights are roots, so that a thin tail still shows."""
    edges = np.linspace(0, right, int(np.clip(1.5 * one.sample.design.rows**0.5, 15, 50)) + 1)
    look: Any = {
        "color": colour,
        "fill": filled,
        "linewidth": 0 if filled else 0.8,
        "transform": ax.get_xaxis_transform(),
    }
    for side, risks in zip((1, -1), risks_by_class(one.tally)):
        bars = np.histogram(expit(risks.logits).clip(max=right), edges, weights=risks.weights)[0]
        heights = MIDDLE * (1 + 0.9 * side * np.sqrt(bars / (bars.max() or 1)))
        ax.add_artist(StepPatch(heights, edges, baseline=MIDDLE, alpha=0.6 + 0.2 * side, gid=_STRIPS, **look))
