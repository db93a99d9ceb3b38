"""The interval of a cost that has a price for each row. A few large misses decide it, so it is skewed."""

import math
from typing import Any, NamedTuple

import numpy as np

from cutline.arrays import Array, dot
from cutline.counting.tally import SLICE_ROWS
from cutline.counting.units import Units
from cutline.stats.bootstrap import Draws, Reading, percentile_estimate, resample
from cutline.stats.estimate import Estimate, Interval, choose_method, undefined
from cutline.threads import map_threads, spans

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
    prices = point._prices(cost)
    total = PoissonTotal.of(*point._cell_rows(), *prices)
    return total.interval(total.paid)


class PoissonTotal(NamedTuple):
    """A total that moves in steps. The step is the skew of the prices that the errors could have had."""

    paid: float
    se: float  # NaN if there is only one row or cluster
    variance: float  # at least half of what the errors that could have been made would show
    step: float
    least: float

    @classmethod
    def of(cls, units: Units, cells: Array, if_flagged: Array, if_not: Array) -> "PoissonTotal":
        """From each row's position in `CELLS`, and what it costs either way, its weight included."""
        spent: Array = np.where(cells < 2, if_flagged, if_not)
        paid, least = float(spent.sum()), 0.0 if min(if_flagged.min(), if_not.min()) >= 0 else -math.inf
        if units.size < 1 + 1e-9:
            return cls(paid, math.nan, math.nan, math.nan, least)
        effects = spent if units.weights is None else spent / units.weights
        effects -= paid / units.weight
        alone, design_effect = units.unclustered.variance(effects), 1.0
        if units.cluster is not None:
            # Long-tailed prices look like few clusters, and the skew allows for those: half of that caution will do.
            shown = max(units.variance(effects) / alone if alone else 1, 1)
            design_effect = math.sqrt(units.design_effect(effects) * shown)
        second, third = _cumulants(units, cells, if_flagged, if_not)
        step = math.sqrt(design_effect) * third / second if second else 0.0
        return cls(paid, math.sqrt(design_effect * alone), design_effect * max(alone, second / 2), step, least)

    def interval(self, value: float) -> Interval:
        """The score interval, had the total come to `value`. A higher total than was paid varies more."""
        if math.isnan(self.se):
            return undefined(value, METHOD, "there is only one row or cluster")
        spread = math.sqrt(self.variance + max(self.step * (value - self.paid), 0.0))

        def bound(z: float) -> float:
            shift = z * z * self.step / 2 * (TAIL if z * self.step > 0 else 1 / TAIL)
            return value + shift + math.copysign(math.hypot(z * spread, shift), z)

        return Interval(value, self.se, lambda z: (max(bound(-z), self.least), bound(z)), METHOD)


def _cumulants(units: Units, cells: Array, if_flagged: Array, if_not: Array) -> list[float]:
    """The second and third cumulants of the total, if each row were flagged at the rate of its class."""
    held, parts = np.bincount(cells, units.counts, 4), spans(units.rows, SLICE_ROWS)
    rates = np.tile((held[:2] + 0.5) / (held[:2] + held[2:] + 1), 2)

    def likely(span: slice) -> float:
        return float(if_not[span].sum() + dot(rates.take(cells[span]), if_flagged[span] - if_not[span]))

    mean = sum(map_threads(likely, parts)) / units.weight

    def powers(span: slice) -> Array:
        rate, sums = rates.take(cells[span]), np.zeros(2)
        for chance, prices in ((rate, if_flagged), (1 - rate, if_not)):
            excess = prices[span] - (mean if units.weights is None else mean * units.weights[span])
            each = excess if units.counts is None else excess / units.counts[span]
            squares = chance * excess * each
            sums += squares.sum(), dot(squares, each)
        return sums

    return np.sum(map_threads(powers, parts), axis=0).tolist()
