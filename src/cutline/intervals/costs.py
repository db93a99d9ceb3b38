"""The interval of a cost that has a price for each row. A few large misses decide it, so it is skewed."""

import math
from typing import NamedTuple

import numpy as np

from cutline.arrays import Array, dot
from cutline.counting.tally import SLICE_ROWS
from cutline.inputs.design import Design
from cutline.intervals.interval import ONE_UNIT, Interval, has_two, undefined
from cutline.intervals.measure import Measure
from cutline.intervals.table_samples import TableSample
from cutline.objects import lazy
from cutline.stats.costs import PricedRows
from cutline.threads import map_threads, spans

METHOD = "skewed-score"
TAIL = 1.7  # a sample of amounts with a long tail shows too little of their skew


class RowCostMeasure(Measure):
    metric: PricedRows
    of_calls = True

    def __init__(self, table: TableSample, metric: PricedRows) -> None:
        self.metric, self._cells = metric, table.rows[1]
        self._paid = np.where(self._cells < 2, metric.if_flagged, metric.if_not)
        self.value = float(np.sum(self._paid))

    @property
    def design(self) -> Design:
        return self.metric.design

    @lazy
    def _prices(self) -> Array:
        """What each row pays for a unit of its weight."""
        return self._paid if self.design.weights is None else self._paid / self.design.weights

    def influence(self) -> Array:
        return self._prices - self.value / self.design.total_weight

    def outcomes(self) -> Array:
        return self._cells

    def read(self, sums: Array) -> Array:
        return (sums * self._prices).sum(axis=1)

    @lazy
    def total(self) -> "PoissonTotal":
        design, prices = self.design, (self.metric.if_flagged, self.metric.if_not)
        least = 0.0 if min(each.min() for each in prices) >= 0 else -math.inf
        if not has_two(design.units):
            return PoissonTotal(self.value, math.nan, math.nan, math.nan, least)
        influence = self.influence()
        alone, design_effect = design.unclustered.variance(influence), 1.0
        if design.cluster is not None:
            # Long-tailed prices look like few clusters, and the skew allows for those: half of that caution will do.
            shown = max(design.variance(influence) / alone if alone else 1, 1)
            design_effect = math.sqrt(design.design_effect(influence) * shown)
        second, third = _cumulants(design, self._cells, *prices)
        step = math.sqrt(design_effect) * third / second if second else 0.0
        se, variance = math.sqrt(design_effect * alone), design_effect * max(alone, second / 2)
        return PoissonTotal(self.value, se, variance, step, least)

    def closed_form(self) -> Interval:
        return self.total.interval(self.value)


class PoissonTotal(NamedTuple):
    """A total that moves in steps. The step is the skew of the prices that the errors could have had."""

    paid: float
    se: float  # NaN if there is only one row or cluster
    variance: float  # at least half of what the errors that could have been made would show
    step: float
    least: float

    def interval(self, value: float) -> Interval:
        """The score interval, had the total come to `value`. A higher total than was paid varies more."""
        if math.isnan(self.se):
            return undefined(value, METHOD, ONE_UNIT)
        spread = math.sqrt(self.variance + max(self.step * (value - self.paid), 0.0))

        def bound(z: float) -> float:
            shift = z * z * self.step / 2 * (TAIL if z * self.step > 0 else 1 / TAIL)
            return value + shift + math.copysign(math.hypot(z * spread, shift), z)

        return Interval(value, self.se, lambda z: (max(bound(-z), self.least), bound(z)), METHOD)


def _cumulants(design: Design, cells: Array, if_flagged: Array, if_not: Array) -> list[float]:
    """The second and third cumulants of the total, if each row were flagged at the rate of its class."""
    held, parts = np.bincount(cells, design.counts, 4), spans(len(design), SLICE_ROWS)
    rates = np.tile((held[:2] + 0.5) / (held[:2] + held[2:] + 1), 2)

    def likely(span: slice) -> float:
        return float(if_not[span].sum() + dot(rates.take(cells[span]), if_flagged[span] - if_not[span]))

    mean = sum(map_threads(likely, parts)) / design.total_weight

    def powers(span: slice) -> Array:
        rate, sums = rates.take(cells[span]), np.zeros(2)
        for chance, prices in ((rate, if_flagged), (1 - rate, if_not)):
            excess = prices[span] - (mean if design.weights is None else mean * design.weights[span])
            each = excess if design.counts is None else excess / design.counts[span]
            squares = chance * excess * each
            sums += squares.sum(), dot(squares, each)
        return sums

    return np.sum(map_threads(powers, parts), axis=0).tolist()
