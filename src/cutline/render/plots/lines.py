"""A series as a line, with its cut marked and its band behind it."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cbook import normalize_kwargs
from matplotlib.lines import Line2D
from rich.cells import cell_len

from cutline.formatting import Bounded, bounds, percent, value
from cutline.intervals.bands import Limits
from cutline.intervals.convention import read_level
from cutline.intervals.interval import check_level
from cutline.render.plots.canvas import GREY, ink, next_look
from cutline.render.series import Series

CROWD = "#b9c0c7"
WIDEST_ENTRY = 43  # columns


def draw_series(ax: Axes, one: Series, x: Any, y: Any, summary: str = "", **style: Any) -> Line2D:
    """A line whose legend gives the name and the `summary`."""
    if one.crowd:
        faint: Any = {"color": CROWD, "linewidth": 0.6, "alpha": 0.6, "zorder": 1.2, "marker": ""}
        return ax.plot(x, y, label=one.name, **style | faint)[0]
    return draw_line(ax, x, y, entry(one.name, summary), **style | one.style)


def entry(name: str | None, summary: str) -> str | None:
    """A line of the legend, or two where one would be wider than the plot."""
    return (":\n" if cell_len(f"{name}{summary}") > WIDEST_ENTRY else ": ").join(filter(None, [name, summary])) or None


def with_interval(estimate: Bounded) -> str:
    """With the level, since a figure has no footnote to give it."""
    low, _, high = bounds(estimate).strip("[]").partition(", ")
    return value(estimate) + f" ({percent(estimate.level)} CI {low}–{high})" * bool(low)


def mark_cut(ax: Axes, one: Series, x: float, y: float, line: Line2D) -> None:
    """A dot at the cut. Only a lone line has room in the legend to name it."""
    if one.cut is not None and not one.crowd and np.isfinite([x, y]).all():
        label, edge = (None, line.get_color()) if one.name else (one.cut.name, ink())
        look: Any = {"markerfacecolor": ax.get_facecolor(), "markeredgewidth": 1.6, "clip_on": False, "zorder": 4}
        ax.plot(x, y, "o", color="none", markeredgecolor=edge, label=label, **look)


def band_level(band: bool | float) -> float | None:
    """What `band=` asks for: True is the level in force."""
    if isinstance(band, bool | np.bool_ | None):
        return read_level() if band else None
    check_level(band, "band")
    return band


def draw_band(ax: Axes, one: Series, limits: Limits, line: Line2D, level: float) -> None:
    """In the colour of its line. The legend names all the bands once, and says why a line has none."""
    look: Any = {"alpha": 0.18, "linewidth": 0, "zorder": 1.3}
    if limits.note:
        label, look["alpha"] = ": ".join(filter(None, [one.name, limits.note.rstrip(".")])), 0
    else:
        label = f"{percent(level)} pointwise band"
        ax.fill_between(limits.at, limits.low, limits.high, color=line.get_color(), **look)
    if label not in (drawn.get_label() for drawn in ax.collections):
        ax.fill_between([], [], [], color=GREY if one.name else line.get_color(), label=label, **look)


def draw_line(ax: Axes, x: Any, y: Any, label: str | None, **style: Any) -> Line2D:
    look: Any = next_look(ax) | {"linewidth": 1.6} | normalize_kwargs(style, Line2D)
    return ax.plot(x, y, label=label, **look)[0]
