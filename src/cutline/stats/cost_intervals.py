"""The interval of a cost that has a price for each row. A few large misses decide it, so it is skewed."""

import math
from typing import Any

import numpy as np

from cutline.arrays import Array, to_host
from cutline.counting.units import Units
from cutline.stats.bootstrap import Draws, Reading, percentile_estimate, resample
from cutline.stats.estimate import Bounds, Estimate, Interval, choose_method, undefined

METHOD = "skewed-score"
TAIL = 1.7  # a sample of amounts with a long tail shows too little of their skew


def estimate_cost(point: Any, cost: Any, level: float, method: str | None, draws: Draws) -> Estimate:
    interval = cost_interval(point, cost)
    if choose_method(method, (METHOD, "bootstrap"), cost.name) == METHOD:
        return interval.at(level)
    resampled = resample(point._cell_rows()[0], [cost_reading(row_prices(point, cost))], draws)[0]
    return percentile_estimate(interval.value, resampled, level)


def row_prices(point: Any, cost: Any) -> Array:
    """What each row pays for a unit of its weight."""
    return point._row_costs(cost) / point._cell_rows()[0].each


def cost_reading(paid: Array) -> Reading:
    return Reading(None, len(paid), lambda weights: (weights * paid).sum(axis=1))


def cost_interval(point: Any, cost: Any) -> Interval:
    """The score interval of a Poisson total, whose step is the skew of the prices that the errors could have had."""
    value = point.value(cost)
    units, cells = point._cell_rows()
    if units.size <= 1:
        return undefined(value, METHOD, "there is only one row or cluster")
    rows, kept = point.evaluation.tally.rows(cost.name), point.evaluation._kept
    if_flagged, if_not = (prices / units.each for prices in cost.of_rows(rows, kept))
    paid = np.where(cells < 2, if_flagged, if_not)
    effects = paid - units.mean(paid)
    alone = units.unclustered.variance(effects)
    # Long-tailed prices look like few clusters, and the skew already allows for those: half of that caution will do.
    design_effect = math.sqrt(units.design_effect(effects) * max(units.variance(effects) / alone if alone else 1, 1))
    seen = design_effect * alone
    second, third = _cumulants(units, to_host(rows.positive), cells < 2, if_flagged, if_not)
    variance = max(seen, design_effect * second / 2)
    step = math.sqrt(design_effect) * third / second if second else 0.0
    least = 0.0 if min(if_flagged.min(), if_not.min()) >= 0 else -math.inf

    def bounds(z: float) -> Bounds:
        shifts = (z * z * step / 2 * (TAIL if side * step > 0 else 1 / TAIL) for side in (-1, 1))
        low, high = (
            value + shift + side * math.hypot(z * variance**0.5, shift) for side, shift in zip((-1, 1), shifts)
        )
        return max(low, least), high

    return Interval(value, math.sqrt(seen), bounds, METHOD)


def _cumulants(units: Units, positive: Array, flagged: Array, if_flagged: Array, if_not: Array) -> Array:
    """The second and third cumulants of the total, if each row were flagged at the rate of its class."""
    repeats = np.ones(units.rows) if units.counts is None else units.counts
    rates = [
        (repeats[members & flagged].sum() + 0.5) / (repeats[members].sum() + 1) for members in (positive, ~positive)
    ]
    rate = np.where(positive, *rates)
    mean = units.mean(rate * if_flagged + (1 - rate) * if_not)
    one, other = ((prices - mean) * units.each / repeats for prices in (if_flagged, if_not))
    return np.array([(repeats * (rate * one**power + (1 - rate) * other**power)).sum() for power in (2, 3)])
