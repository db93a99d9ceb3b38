"""The plots that follow the slider, and where each stop lies on them, in percent of the picture."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from cutline.render.html.pictures import Picture, in_picture, panel, picture
from cutline.render.plots.canvas import dress
from cutline.render.plots.figures import draw
from cutline.render.plots.lettering import literal
from cutline.render.plots.rates import RATE_PLOTS
from cutline.render.plots.score_axis import ScoreAxis
from cutline.render.plots.scores import FILLED
from cutline.render.series import Mark, Series
from cutline.stats.counts import TwoByTwo


def plots(series: Series, stops: Sequence[Mark]) -> tuple[list[Picture], list[list[Any]], dict[str, Any]]:
    """The pictures, each one's marks, and the frame of the first, in which the script draws the goal.

    A mark is a dot's left and top, a line's left, top and height, or None.
    """
    tp, fp = (np.array([getattr(stop.counts, cell) for stop in stops]) for cell in ("tp", "fp"))
    counts = TwoByTwo(tp, fp, series.tally.positives, series.tally.negatives)
    beyond = np.inf if series.tally.direction == "higher" else -np.inf
    along = ScoreAxis(*series.curve).place(beyond if stop.threshold is None else stop.threshold for stop in stops)
    axes = {kind: panel() for kind in ("goal", "roc", "pr", "tradeoff", "scores")}
    for kind, ax in list(axes.items())[1:]:
        draw(kind, [series], ax)
    _draw_frame(axes["goal"], axes["tradeoff"], series)
    pictures, marks = [picture(kind, ax) for kind, ax in axes.items()], []
    for kind, ax in axes.items():
        if kind in RATE_PLOTS:
            places = in_picture(ax, *RATE_PLOTS[kind].place(counts))
        else:
            low, high = ax.get_ylim()
            ends = low, high if kind == "goal" else low + FILLED * (high - low)
            bottom, top = (in_picture(ax, along, np.full(len(stops), y)) for y in ends)
            places = np.column_stack([top, np.round(bottom[:, 1] - top[:, 1], 2)])
        marks.append([place.tolist() if np.isfinite(place).all() else None for place in places])
    return pictures, marks, _in_points(axes["goal"])


def _in_points(ax: Axes) -> dict[str, float]:
    """The size of a drawn picture, and where the sides of its plot lie from the left and from the top."""
    (width, height), (left, bottom, right, top) = ax.figure.bbox.size, ax.bbox.extents
    pixels = {"left": left, "right": right, "top": height - top, "bottom": height - bottom}
    return {name: 72 * size / ax.figure.dpi for name, size in (pixels | {"width": width, "height": height}).items()}


def _draw_frame(ax: Axes, tradeoff: Axes, series: Series) -> None:
    """The trade-off's axis of thresholds, with room for a title and ticks that depend on the reader's prices."""
    dress(ax, "Room", "", "")
    ax.set(xlim=tradeoff.get_xlim(), ylim=(0, 1))
    ScoreAxis(*series.curve).label(ax, "")
    literal([ax.set_xlabel(tradeoff.get_xlabel())])
    ax.set_yticks([0], ["0,000,000"])
    ax.tick_params(axis="y", length=0, labelcolor="none")
    ax.grid(False, axis="y")
    ax.title.set_color("none")
