"""Estimates with their intervals, one above another."""

from matplotlib.axes import Axes

from cutline.render.plots.canvas import BLUE, GREY, SMALL, axes_for, dress
from cutline.render.plots.lettering import name_ticks, short_names
from cutline.render.series import Forest


def draw_forest(forest: Forest, ax: Axes | None) -> Axes:
    title, rows, estimates, axis, line = forest
    everybody = list(dict.fromkeys(name for row in rows for name in row))
    shortened = dict(zip(everybody, short_names(everybody, 22 if len(rows[0]) == 1 else 16)))
    names = [" − ".join(shortened[name] for name in row) for row in rows]
    ax = axes_for(ax, (5.2, 1.3 + 0.28 * len(names)))
    dress(ax, title, axis, "")
    ax.grid(False, axis="y")
    ax.tick_params(axis="y", length=0)
    ax.axvline(line, color=GREY, linestyle="--", linewidth=0.9)
    for row, estimate in enumerate(estimates):
        ax.plot([estimate.low, estimate.high], [row, row], color=BLUE, linewidth=1.6, solid_capstyle="butt")
        ax.plot(estimate.value, row, "o", color=BLUE, markersize=4.5)
        if estimate.value != estimate.value:
            ax.text(0.02, row, "undefined", transform=ax.get_yaxis_transform(), va="center", fontsize=SMALL, color=GREY)
    name_ticks(ax.yaxis, range(len(names)), names)
    ax.set_ylim(len(names) - 0.4, -0.6)
    ax.locator_params(axis="x", nbins=5)
    return ax
