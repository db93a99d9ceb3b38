"""The net benefit of acting on the probabilities, at each risk."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from cutline.render.plots.canvas import dress, reference
from cutline.render.plots.lettering import legend
from cutline.render.plots.lines import draw_series
from cutline.render.series import Series
from cutline.stats.costs import benefit_at
from cutline.stats.counts import TwoByTwo
from cutline.stats.probabilities import require_probabilities

RISKS = np.arange(400) / 400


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
