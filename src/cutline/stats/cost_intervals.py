"""The interval of a cost that has a price for each row. A few large misses decide it, so it is skewed."""

import math
from typing import Any

import numpy as np

from cutline.arrays import Array, to_host
from cutline.counting.units import Units
from cutline.stats.bootstrap import Draws, Reading, percentile_estimate, resample
from cutline.stats.estimate import Bounds, Estimate, Interval, choose_method, undefined

METHOD = "skewed-score"


def estimate_cost(point: Any, cost: Any, level: float, method: str | None, draws: Draws) -> Estimate:
    interval = cost_interval(point, cost)
    if choose_method(method, (METHOD, "bootstrap"), cost.name) == METHOD:
        return interval.at(level)
    resampled = resample(point._cell_rows()[0], [cost_reading(row_prices(point, cost))], draws)[0]
    return percentile_estimate(interval.value, resampled, level)


def row_prices(point: Any, cost: Any) -> Array:
    """What each row pays for a unit of its weight."""
    return point._row_costs(cost) / point._cell_rows()[0].weighed(1.0)


def cost_reading(paid: Array) -> Reading:
    return Reading(None, len(paid), lambda weights: (weights * paid).sum(axis=1))


def cost_interval(point: Any, cost: Any) -> Interval:
    """The score interval of a Poisson total, whose step is the skew of the prices that the errors could have had."""
    value = point.value(cost)
    units, cells = point._cell_rows()
    if units.size() <= 1:
        return undefined(value, METHOD, "there is only one row or cluster")
    rows, kept = point.evaluation.tally.rows(cost.name), point.evaluation._kept
    if_flagged, if_not = (prices / units.weighed(1.0) for prices in cost.of_rows(rows, kept))
    paid = np.where(cells < 2, if_flagged, if_not)
    effects = paid - units.mean(paid)
    design_effect = units.design_effect(effects)
    variance = design_effect * units.unclustered().variance(effects)
    step = design_effect * _step(units, to_host(rows.positive), cells < 2, if_flagged - if_not)
    least = 0.0 if min(if_flagged.min(), if_not.min()) >= 0 else -math.inf

    def bounds(z: float) -> Bounds:
        shift = z * z * step / 2
        spread = math.sqrt(z * z * variance + shift * shift)
        return max(value + shift - spread, least), value + shift + spread

    return Interval(value, math.sqrt(variance), bounds, METHOD)


def _step(units: Units, positive: Array, flagged: Array, extra: Array) -> float:
    """The third cumulant of the total over its second, if each row were flagged at its class's rate."""
    second = third = 0.0
    sizes = extra * (1.0 if units.sample_weight is None else units.sample_weight)
    repeats = np.ones(units.rows) if units.counts is None else units.counts
    for members in (positive, ~positive):
        rate = (repeats[members & flagged].sum() + 0.5) / (repeats[members].sum() + 1)
        second += rate * (1 - rate) * (repeats * sizes**2)[members].sum()
        third += rate * (1 - rate) * (1 - 2 * rate) * (repeats * sizes**3)[members].sum()
    return float(third / second) if second else 0.0
