"""A series as a line, with its cut marked."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cbook import normalize_kwargs
from matplotlib.lines import Line2D

from cutline.render.plots.canvas import ink, next_colour
from cutline.render.series import Series

CROWD = "#b9c0c7"


def draw_series(ax: Axes, one: Series, x: Any, y: Any, summary: str = "", **style: Any) -> Line2D:
    """A line whose legend gives the name and the `summary`."""
    if one.crowd:
        faint: Any = {"color": CROWD, "linewidth": 0.6, "alpha": 0.6, "zorder": 1.2, "marker": ""}
        return ax.plot(x, y, label=one.name, **style | faint)[0]
    return draw_line(ax, x, y, ": ".join(filter(None, [one.name, summary])) or None, **style | one.style)


def mark_cut(ax: Axes, one: Series, x: float, y: float, line: Line2D) -> None:
    """A dot at the cut. Only a lone line has room in the legend to name it."""
    if one.cut is not None and not one.crowd and np.isfinite([x, y]).all():
        label, edge = (None, line.get_color()) if one.name else (one.cut.name, ink())
        look: Any = {"markerfacecolor": ax.get_facecolor(), "markeredgewidth": 1.6, "clip_on": False, "zorder": 4}
        ax.plot(x, y, "o", color="none", markeredgecolor=edge, label=label, **look)


def draw_line(ax: Axes, x: Any, y: Any, label: str | None, **style: Any) -> Line2D:
    look: Any = {"color": next_colour(ax), "linewidth": 1.6} | normalize_kwargs(style, Line2D)
    return ax.plot(x, y, label=label, **look)[0]
