"""Estimates with their intervals, one above another."""

from collections.abc import Sequence

from matplotlib.axes import Axes

from cutline.render.plots.canvas import BLUE, GREY, SMALL, axes_for, dress
from cutline.render.plots.lettering import name_ticks
from cutline.stats.estimate import Estimate

MOST_ROWS = 20


def draw_intervals(
    ax: Axes | None, names: Sequence[str], estimates: Sequence[Estimate], title: str, measure: str, line: float | None
) -> Axes:
    """`line` is the value to judge them by, such as no difference."""
    ax = axes_for(ax, (5.2, 1.3 + 0.28 * len(names)))
    dress(ax, title, f"{measure}, with {100 * estimates[0].level:g}% interval", "")
    ax.grid(False, axis="y")
    ax.tick_params(axis="y", length=0)
    if line is not None:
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
