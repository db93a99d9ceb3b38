"""Estimates with their intervals, one above another."""

from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes
from rich.cells import cell_len

from cutline.formatting import bounds, percent, value
from cutline.render.plots.canvas import BLUE, GREY, SMALL, TARGET, axes_for, dress
from cutline.render.plots.lettering import name_ticks, short_names
from cutline.render.series import Forest

LETTER, GAP = 0.56 * SMALL, 11  # points
LEAST_PLOT = 1.6  # inches that the lines keep for themselves
Column = tuple[str, Sequence[str]]


def draw_forest(forest: Forest, ax: Axes | None, has_room: bool = False) -> Axes:
    """The figures stand to the right, where there is room for them."""
    title, rows, estimates, axis, line, _ = forest
    everybody = list(dict.fromkeys(name for row in rows for name in row))
    shortened = dict(zip(everybody, short_names(everybody, 22 if len(rows[0]) == 1 else 16)))
    names = [" − ".join(shortened[name] for name in row) for row in rows]
    needed = room_beside(forest) + LEAST_PLOT + max(map(cell_len, names)) * LETTER / 72
    has_room = has_room or ax is None or ax.bbox.width / ax.figure.dpi >= needed
    ax = axes_for(ax, (5.2 + room_beside(forest), 1.3 + 0.28 * len(names)))
    dress(ax, title, axis, "")
    ax.grid(False, axis="y")
    ax.tick_params(axis="y", length=0)
    ax.axvline(line, color=GREY, linestyle="--", linewidth=0.9)
    for row, estimate in enumerate(estimates):
        ax.plot([estimate.low, estimate.high], [row, row], color=BLUE, linewidth=1.6, solid_capstyle="butt")
        (dot,) = ax.plot(estimate.value, row, "o", color=BLUE, markersize=4.5)
        if estimate.value != estimate.value:
            ax.text(0.02, row, "undefined", transform=ax.get_yaxis_transform(), va="center", fontsize=SMALL, color=GREY)
        elif not bounds(estimate):  # a bare dot would look like the surest of all
            dot.set(color=GREY, markerfacecolor="none")
            ax.axhline(row, color=GREY, linestyle=":", linewidth=0.9)
    name_ticks(ax.yaxis, range(len(names)), names)
    ax.set_ylim(len(names) - 0.4, -0.6)
    ax.locator_params(axis="x", nbins=5)
    if has_room:
        _write_columns(ax, _columns(forest))
    return ax


def room_beside(forest: Forest) -> float:
    """In inches."""
    return sum(map(_width, _columns(forest))) / 72


def _columns(forest: Forest) -> list[Column]:
    """A page has the figures in a table, and may be as narrow as a phone."""
    if TARGET.get() == "browser":
        return []
    level = percent(forest.estimates[0].level)
    values, intervals = ([*map(write, forest.estimates)] for write in (value, bounds))
    return [("Value", values), (f"{level} CI", [text or "none" for text in intervals]), *forest.beside]


def _width(column: Column) -> float:
    heading, texts = column
    return GAP + LETTER * max(1.2 * len(heading), *map(len, texts))


def _write_columns(ax: Axes, columns: Sequence[Column]) -> None:
    look: Any = {"textcoords": "offset points", "ha": "right", "fontsize": SMALL, "annotation_clip": False}
    right = 0.0
    for heading, texts in columns:
        right += _width((heading, texts))
        ax.annotate(heading, (1, 1), (right, 3), xycoords="axes fraction", fontweight="bold", **look)
        for row, text in enumerate(texts):
            ax.annotate(text, (1, row), (right, 0), xycoords=ax.get_yaxis_transform(), va="center", **look)
