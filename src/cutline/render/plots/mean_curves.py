"""The mean of the folds' curves, with each fold faint behind it."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cutline.arrays import Array
from cutline.formatting import Bounded, value
from cutline.render.plots.canvas import axes_for, panels
from cutline.render.plots.figures import plot_one
from cutline.render.plots.intervals import draw_forest, room_beside
from cutline.render.plots.lettering import legend
from cutline.render.plots.lines import CROWD, draw_line, entry, with_interval
from cutline.render.plots.rates import RATE_PLOTS, RatePlot
from cutline.render.series import MOST_LINES, Forest, Series
from cutline.stats.keys import resolve
from cutline.stats.ranking import RankingMetric

ALONG = np.unique(np.concatenate([np.linspace(0, 1, 1001), np.geomspace(1e-5, 0.01, 60)]))


def plot_folds(
    kind: str | None,
    folds: Sequence[Series],
    means: Callable[[RankingMetric], Bounded],
    forest: Callable[..., Forest],
    pooled: Callable[[], Series],
    *,
    ax: Axes | None = None,
    **style: Any,
) -> Axes | Figure:
    if kind is None and ax is None:
        each = forest()
        figure, axes = panels(3, 3, 1.1, room_beside(each))
        for name, panel in zip(("roc", "pr"), axes):
            _draw_mean(panel, RATE_PLOTS[name], folds, means, style)
        draw_forest(each, axes[2], has_room=True)
        return figure
    if kind in RATE_PLOTS:
        return _draw_mean(axes_for(ax), RATE_PLOTS[kind], folds, means, style)
    return draw_forest(forest(**style), ax) if kind == "intervals" else plot_one(pooled(), kind, ax=ax, **style)


def _draw_mean(
    ax: Axes, plot: RatePlot, folds: Sequence[Series], means: Callable[[RankingMetric], Bounded], style: dict[str, Any]
) -> Axes:
    """Averaged at each x, so that the area under the mean curve is the mean of the areas."""
    for one in folds:
        one.crowd = True
    plot(ax, folds[:MOST_LINES])
    mean = np.mean([_heights(plot, one) for one in folds], axis=0)
    style, summary = dict(style), ""
    write = with_interval if style.pop("interval", True) else value
    if plot.summary:
        summary = f"{plot.summary[0]} {write(means(resolve(plot.summary[1], RankingMetric)))}"
    label = style.pop("label", None) or entry(f"Mean of {len(folds):,} folds", summary)
    line = draw_line(ax, ALONG, mean, label, **style)
    if folds[0].cut is not None:
        x, y = np.mean([plot.place(one.cut.counts) for one in folds if one.cut], axis=0)
        ax.plot(x, y, "o", color=line.get_color(), label=folds[0].cut.name, zorder=4)
    ax.plot((), (), color=CROWD, linewidth=0.6, label="Each fold")
    legend(ax, plot.corner)
    return ax


def _heights(plot: RatePlot, one: Series) -> Array:
    x, y = plot.place(one.curve[1])
    return (
        y[np.searchsorted(x, ALONG).clip(max=len(x) - 1)] if plot.drawstyle == "steps-pre" else np.interp(ALONG, x, y)
    )
