"""The observed share of positives against the predicted probability."""

from collections.abc import Sequence

from matplotlib.axes import Axes

from cutline.formatting import number
from cutline.render.plots.canvas import dress, reference
from cutline.render.plots.lettering import legend
from cutline.render.plots.lines import draw_series
from cutline.render.plots.rates import UNIT
from cutline.render.series import Series
from cutline.stats.probabilities import ProbabilityMetrics, calibration


def draw_calibration(ax: Axes, series: Sequence[Series]) -> None:
    """A dot's area grows with its bin's rows, so that a wild dot of three rows does not look like a finding."""
    dress(ax, "Calibration", "Predicted probability", "Observed share of positives")
    for one in series:
        table = calibration(one.tally)
        filled = table.rows > 0
        x, y, rows = table.predicted[filled], table.observed[filled], table.rows[filled]
        line = draw_series(
            ax, one, x, y, "" if one.crowd else f"ECE {number(ProbabilityMetrics.ece.value(one.tally))}", linewidth=1.1
        )
        if not one.crowd:
            ax.scatter(x, y, 6 + 70 * rows / rows.max(), color=line.get_color(), linewidths=0, zorder=3, clip_on=False)
    reference(ax, (0, 1), (0, 1), "Calibrated")
    ax.set(xlim=UNIT, ylim=UNIT)
    legend(ax, "best")
