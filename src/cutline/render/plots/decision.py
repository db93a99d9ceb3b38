"""The net benefit of acting on the probabilities, at each risk."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from cutline.arrays import Array
from cutline.errors import ON_COMMAND_LINE, InputError, option
from cutline.intervals.bands import Limits, benefit_band
from cutline.render.plots.canvas import dress, reference
from cutline.render.plots.lettering import legend
from cutline.render.plots.lines import band_level, draw_band, draw_series
from cutline.render.series import Series
from cutline.stats.costs import benefit_at
from cutline.stats.counts import TwoByTwo
from cutline.stats.probabilities import require_probabilities

RISKS = np.union1d(np.arange(400) / 400, np.geomspace(1e-5, 0.1, 300))  # rare positives are acted on at low risks
BANDED = np.unique(RISKS.searchsorted(np.append(RISKS[-1] * np.linspace(0, 1, 36) ** 2, np.geomspace(1e-4, 0.05, 16))))


def draw_decision(
    ax: Axes, series: Sequence[Series], *, band: bool | float = False, risks: tuple[float, float] | None = None
) -> None:
    """Vickers and Elkin's (2006) net benefit of flagging from each probability, for someone who acts at that risk."""
    level, prevalences = band_level(band), [one.tally.prevalence for one in series]
    for one in series:
        require_probabilities(one.tally, "a decision curve")
    low, high = _usual_range(ax, series) if risks is None else _read_range(risks)
    dress(ax, "Decision curve", "Risk at which one would act", "Net benefit")
    for one in series:
        counts = one.at(RISKS.tolist())
        line = draw_series(ax, one, RISKS, benefit_at(RISKS, counts), "" if one.name else "Model")
        if level and not one.crowd:
            draw_band(ax, one, _band(one, counts, level), line, level)
    if np.ptp(prevalences) < 0.005:  # otherwise each has a line of its own, and they would only clutter
        share = prevalences[0]
        reference(ax, RISKS, benefit_at(RISKS, TwoByTwo(share, 1 - share, share, 1 - share)), "Flag everybody")
    reference(ax, (0, 1), (0, 0), "Flag nobody", ":")
    top = _highest(ax, low, high) or max(prevalences) or 1
    ax.set(xlim=(low, high), ylim=(-0.2 * top, 1.08 * top))
    legend(ax, "best")


def _usual_range(ax: Axes, series: Sequence[Series]) -> tuple[float, float]:
    """Up to where the models flag almost nobody, and so all lie on the line of flagging nobody."""
    named = [one for one in series if not one.crowd] or series
    reach = max(max(1.05 * one.reach, 2 * one.tally.prevalence) for one in named)
    return 0, min(max(reach, ax.get_xlim()[1] if ax.lines else 0), 1) or 1


def _read_range(risks: Any) -> tuple[float, float]:
    with suppress(TypeError, ValueError):
        low, high = risks
        if 0 <= low < high <= 1:
            return low, high
    example = option("risks", "5%,30%" if ON_COMMAND_LINE.get() else (0.05, 0.3))
    raise InputError(f"{option('risks')} takes the lowest and the highest risk, from 0 to 1, as in {example}.")


def _highest(ax: Axes, low: float, high: float) -> float:
    """Of the lines and bands between two risks."""
    lines = [line.get_xydata() for line in ax.lines]
    bands = [path.vertices for band in ax.collections for path in band.get_paths()]
    x, y = np.vstack([*lines, *bands]).T
    return float(np.nanmax(y[(x >= low) & (x <= high)], initial=0))


def _band(one: Series, counts: TwoByTwo[Array], level: float) -> Limits:
    """Worked out at some of the risks. Between those its arms, which grow as 1 / (1 - risk), follow the curve."""
    some = TwoByTwo(counts.tp[BANDED], counts.fp[BANDED], counts.positives, counts.negatives)
    found, value = benefit_band(one.sample, one.coarse, RISKS[BANDED], some, level), benefit_at(RISKS, counts)
    low, high = (
        value + np.interp(RISKS, found.at, (end - found.value) * (1 - found.at)) / (1 - RISKS)
        for end in (found.low, found.high)
    )
    return found._replace(at=RISKS, value=value, low=low, high=high)
