"""Estimates along a scale, such as weeks."""

from datetime import date

import numpy as np
from matplotlib import dates
from matplotlib.axes import Axes

from cutline.intervals.convention import interval_title
from cutline.render.plots.canvas import axes_for, dress, next_look
from cutline.render.plots.lettering import legend, literal, name_ticks, short_names
from cutline.render.series import Trend

MOST_MARKED, MOST_TICKS = 60, 6
MARKERS = "os^D"


def draw_trend(trend: Trend, ax: Axes | None) -> Axes:
    ax, labels = axes_for(ax, (6.4, 3.6)), trend.labels
    dated = isinstance(labels[0], date)  # dates keep their gaps
    x = dates.date2num(labels) if dated else np.arange(len(labels))
    dress(ax, "", "", f"{', '.join(trend.lines) if len(trend.lines) == 1 else 'Value'}, with {interval_title()}s")
    literal([ax.set_title(trend.title, fontsize=ax.title.get_fontsize(), fontweight="bold")])
    apart = np.diff(x).min() / 8  # or the lines' intervals would hide one another
    for place, (name, estimates) in enumerate(trend.lines.items()):
        at = x + apart * (place - (len(trend.lines) - 1) / 2)
        values, lows, highs = zip(*((one.value, one.low, one.high) for one in estimates))
        look, marker = next_look(ax), MARKERS[place % len(MARKERS)] if len(labels) <= MOST_MARKED else ""
        ax.plot(at, values, marker=marker, markersize=3.5, linewidth=1.4, label=name, **look)
        ax.vlines(at, lows, highs, color=look["color"], alpha=0.45, linewidth=1.2)
    if dated:
        ax.xaxis.set_major_locator(locator := dates.AutoDateLocator(minticks=3, maxticks=MOST_TICKS))
        ax.xaxis.set_major_formatter(dates.ConciseDateFormatter(locator))
    else:
        ticks = range(0, len(labels), -(-len(labels) // MOST_TICKS))
        name_ticks(ax.xaxis, ticks, short_names([labels[place] for place in ticks], 10))
    if len(trend.lines) > 1:
        legend(ax, "best")
    return ax
