"""Plots of one rate against another: ROC, precision-recall, gain, lift and DET."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import NullLocator

from cutline.arrays import Array
from cutline.formatting import number
from cutline.intervals.bands import rate_band
from cutline.intervals.calibration import ranking_measure
from cutline.intervals.convention import read_level
from cutline.intervals.measure import estimate
from cutline.render.plots.canvas import axes_for, dress, reference, say
from cutline.render.plots.lettering import legend
from cutline.render.plots.lines import band_level, draw_band, draw_line, draw_series, mark_cut, with_interval
from cutline.render.series import Series
from cutline.stats.count_metric import CountMetric
from cutline.stats.counts import TwoByTwo
from cutline.stats.keys import resolve
from cutline.stats.ranking import RankingMetric
from cutline.stats.terms import is_clinical

UNIT = (-0.02, 1.02)  # so that a line along an edge is not hidden by the frame
BAND_POINTS = 36  # of each of two kinds
DET_TICKS = (0.001, 0.01, 0.05, 0.2, 0.5, 0.8, 0.95, 0.99)
DET_RANGE = (0.0005, 0.995)
GLOSS = r" \(\w+ positive rate\)"  # which the clinical terms do without


@dataclass(frozen=True)
class RatePlot:
    """`x` and `y` name metrics. `chance` gives the heights, at 0 and at 1, of a random ranking at a prevalence."""

    title: str
    x: str
    y: str
    x_label: str
    y_label: str
    corner: str  # where the legend is least in the way
    chance: Callable[[float], tuple[float, float]]
    summary: tuple[str, str] | None = None  # the legend's word, and the metric
    drawstyle: str = "default"

    def place(self, counts: TwoByTwo[Any]) -> tuple[Any, Any]:
        return getattr(counts, self.x), getattr(counts, self.y)

    def frame(self, ax: Axes) -> None:
        labels = (re.sub(GLOSS, "", label) if is_clinical() else label for label in (self.x_label, self.y_label))
        dress(ax, self.title, *labels)
        ax.set(xlim=UNIT, ylim=UNIT)

    def __call__(self, ax: Axes, series: Sequence[Series]) -> None:
        self._finish(ax, self._draw_all(ax, series))

    def _draw_all(self, ax: Axes, series: Sequence[Series], interval: bool = True) -> list[tuple[Series, Line2D]]:
        self.frame(ax)
        return [(one, line) for one in series if (line := self._draw(ax, one, interval))]

    def _finish(self, ax: Axes, drawn: list[tuple[Series, Line2D]]) -> None:
        levels = [self.chance(one.tally.prevalence) for one, _ in drawn]
        if not drawn:
            say(ax, "Undefined:\nevery row is of one class")
        elif np.ptp(levels, axis=0).max() < 0.005:
            reference(ax, (0, 1), levels[0], "Chance")
        else:  # each has a chance level of its own
            for (one, line), level in zip(drawn, levels):
                if not one.crowd:
                    ax.plot((0, 1), level, "--", color=line.get_color(), linewidth=0.7, zorder=1.5)
            reference(ax, (), (), "Chance")
        legend(ax, self.corner)

    def _draw(self, ax: Axes, one: Series, interval: bool) -> Line2D | None:
        x, y = self.place(one.curve[1])
        if not np.isfinite(x + y).any():
            if one.name and not one.crowd:
                draw_series(ax, one, [], [], "undefined")
            return None
        nobody = self.place(TwoByTwo(0, 0, one.tally.positives, one.tally.negatives))
        x, y = np.append(nobody[0], x), np.append(nobody[1] if np.isfinite(nobody[1]) else y[0], y)
        line = draw_series(ax, one, x, y, self._summary(one, interval), drawstyle=self.drawstyle)
        if one.cut is not None:
            mark_cut(ax, one, *self.place(one.cut.counts), line)
        return line

    def _summary(self, one: Series, interval: bool) -> str:
        if not self.summary or one.crowd:
            return ""
        word, metric = self.summary[0], resolve(self.summary[1], RankingMetric)
        value = metric.value(one.tally)
        if not interval:
            return f"{word} {number(value)}"
        found = one.known.get(metric) or estimate(ranking_measure(one.sample, metric, value), read_level())
        return f"{word} {with_interval(found)}"


class BandPlot(RatePlot):
    def __call__(
        self, ax: Axes, series: Sequence[Series], *, band: bool | float = False, interval: bool = True
    ) -> None:
        level, drawn = band_level(band), self._draw_all(ax, series, interval)
        of, given = (resolve(name, CountMetric) for name in (self.y, self.x))
        for one, line in drawn:
            if level and not one.crowd:
                draw_band(ax, one, rate_band(one.sample, one.coarse, of, given, self._places(one), level), line, level)
        self._finish(ax, drawn)

    def _places(self, one: Series) -> Array:
        """Closer toward either end; and evenly along the curve, at its own points, so that its corners are kept."""
        x, y = self.place(one.curve[1])
        length = np.append(0, np.nan_to_num(np.hypot(np.diff(x), np.diff(y))).cumsum())
        own = x[length.searchsorted(np.linspace(0, length[-1], BAND_POINTS))]
        return np.unique(np.append(own, np.sin(np.linspace(0, np.pi / 2, BAND_POINTS)) ** 2).clip(1e-9, 1))


class LiftPlot(RatePlot):
    def __call__(self, ax: Axes, series: Sequence[Series]) -> None:
        super().__call__(ax, series)
        ax.set_ylim(0, 1.05 * max(1.0, ax.dataLim.y1))


class DetPlot(RatePlot):
    """Both error rates on the normal scale, where two normal classes give a straight line."""

    def frame(self, ax: Axes) -> None:
        dress(ax, self.title, self.x_label, self.y_label)
        scale = {"value": "function", "functions": (_to_normal, _from_normal)}
        ax.set_xscale(**scale)  # type: ignore[arg-type]
        ax.set_yscale(**scale)  # type: ignore[arg-type]
        for axis in (ax.xaxis, ax.yaxis):
            axis.set_ticks(DET_TICKS, [f"{100 * tick:g}" for tick in DET_TICKS])
            axis.set_minor_locator(NullLocator())
        ax.set(xlim=DET_RANGE, ylim=DET_RANGE)

    def place(self, counts: TwoByTwo[Any]) -> tuple[Any, Any]:
        """A rate of 0 or 1 is infinitely far on this scale, and is drawn on the edge."""
        x, y = super().place(counts)
        return np.clip(x, *DET_RANGE), np.clip(y, *DET_RANGE)


def _to_normal(rate: Any) -> Any:
    from scipy.special import ndtri

    return ndtri(np.clip(rate, 1e-9, 1 - 1e-9))


def _from_normal(deviate: Any) -> Any:
    from scipy.special import ndtr

    return ndtr(deviate)


FALLOUT, RECALL, FLAGGED = "Fall-out (false positive rate)", "Recall (true positive rate)", "Share of rows flagged"
RATE_PLOTS = {
    "roc": BandPlot("ROC curve", "fallout", "recall", FALLOUT, RECALL, "lower right", lambda _: (0, 1), ("AUC", "auc")),
    "pr": BandPlot(
        "Precision and recall",
        "recall",
        "precision",
        RECALL,
        "Precision",
        "best",
        lambda prevalence: (prevalence, prevalence),
        ("AP", "average_precision"),
        drawstyle="steps-pre",  # the area under these steps is the average precision
    ),
    "gain": RatePlot(
        "Gain", "flagged_share", "recall", FLAGGED, "Share of positives found", "lower right", lambda _: (0, 1)
    ),
    "lift": LiftPlot(
        "Lift", "flagged_share", "lift", FLAGGED, "Precision over prevalence", "upper right", lambda _: (1, 1)
    ),
    "det": DetPlot(
        "Detection error trade-off",
        "fallout",
        "miss_rate",
        "Fall-out (%)",
        "Miss rate (%)",
        "upper right",
        lambda _: (1, 0),
    ),
}


def draw_curve(kind: str, x: Any, y: Any, *, label: str | None = None, ax: Axes | None = None, **style: Any) -> Line2D:
    """One line of rates that were worked out elsewhere, in the frame of the plot `kind`."""
    plot, ax = RATE_PLOTS[kind], axes_for(ax)
    plot.frame(ax)
    line = draw_line(ax, x, y, label, **{"drawstyle": plot.drawstyle} | style)
    legend(ax, plot.corner)
    return line
