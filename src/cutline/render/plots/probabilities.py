"""Plots that read the scores as probabilities: calibration and the decision curve."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from cutline.formatting import number
from cutline.render.plots.canvas import dress, reference
from cutline.render.plots.lettering import legend
from cutline.render.plots.lines import draw_series
from cutline.render.plots.rates import UNIT
from cutline.render.series import Series
from cutline.stats.costs import benefit_at
from cutline.stats.counts import TwoByTwo
from cutline.stats.probabilities import ProbabilityMetrics, calibration, require_probabilities

RISKS = np.arange(400) / 400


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


def draw_decision(ax: Axes, series: Sequence[Series]) -> None:
    """Vickers and Elkin's (2006) net benefit of flagging from each probability, for someone who acts at that risk."""
    dress(ax, "Decision curve", "Risk at which one would act", "Net benefit")
    for one in series:
        require_probabilities(one.tally, "a decision curve")
        draw_series(ax, one, RISKS, benefit_at(RISKS, one.at(RISKS.tolist())), "" if one.name else "Model")
    prevalences = [one.tally.prevalence for one in series]
    if np.ptp(prevalences) < 0.005:  # otherwise each has a line of its own, and they would only clutter
        share = prevalences[0]
        reference(ax, RISKS, benefit_at(RISKS, TwoByTwo(share, 1 - share, share, 1 - share)), "Flag everybody")
    reference(ax, (0, 1), (0, 0), "Flag nobody", ":")
    top = max(prevalences) or 1
    ax.set(xlim=(0, 1), ylim=(-0.2 * top, 1.08 * top))
    legend(ax, "best")
