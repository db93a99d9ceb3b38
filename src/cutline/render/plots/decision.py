"""The net benefit of acting on the probabilities, at each risk."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from cutline.arrays import Array
from cutline.intervals.bands import Limits, benefit_band
from cutline.render.plots.canvas import dress, reference
from cutline.render.plots.lettering import legend
from cutline.render.plots.lines import band_level, draw_band, draw_series
from cutline.render.series import Series
from cutline.stats.costs import benefit_at
from cutline.stats.counts import TwoByTwo
from cutline.stats.probabilities import require_probabilities

RISKS = np.arange(400) / 400
BANDED = np.unique((399 * np.linspace(0, 1, 36) ** 2).round().astype(int))  # closer toward the low risks


def draw_decision(ax: Axes, series: Sequence[Series], *, band: bool | float = False) -> None:
    """Vickers and Elkin's (2006) net benefit of flagging from each probability, for someone who acts at that risk."""
    dress(ax, "Decision curve", "Risk at which one would act", "Net benefit")
    level = band_level(band)
    for one in series:
        require_probabilities(one.tally, "a decision curve")
        counts = one.at(RISKS.tolist())
        line = draw_series(ax, one, RISKS, benefit_at(RISKS, counts), "" if one.name else "Model")
        if level and not one.crowd:
            draw_band(ax, one, _band(one, counts, level), line, level)
    prevalences = [one.tally.prevalence for one in series]
    if np.ptp(prevalences) < 0.005:  # otherwise each has a line of its own, and they would only clutter
        share = prevalences[0]
        reference(ax, RISKS, benefit_at(RISKS, TwoByTwo(share, 1 - share, share, 1 - share)), "Flag everybody")
    reference(ax, (0, 1), (0, 0), "Flag nobody", ":")
    top = max(prevalences) or 1
    ax.set(xlim=(0, 1), ylim=(-0.2 * top, max(1.08 * top, 1.02 * ax.dataLim.y1)))
    legend(ax, "best")


def _band(one: Series, counts: TwoByTwo[Array], level: float) -> Limits:
    """Worked out at some of the risks. Between those its arms, which grow as 1 / (1 - risk), follow the curve."""
    some = TwoByTwo(counts.tp[BANDED], counts.fp[BANDED], counts.positives, counts.negatives)
    found, value = benefit_band(one.sample, one.coarse, RISKS[BANDED], some, level), benefit_at(RISKS, counts)
    low, high = (
        value + np.interp(RISKS, found.at, (end - found.value) * (1 - found.at)) / (1 - RISKS)
        for end in (found.low, found.high)
    )
    return found._replace(at=RISKS, value=value, low=low, high=high)
