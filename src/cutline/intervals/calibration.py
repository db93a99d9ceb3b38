"""The intervals of observed over expected, the calibration intercept and slope, and the scaled Brier score."""

import math
from collections.abc import Callable, Mapping
from operator import mul

import numpy as np

from cutline.arrays import Array
from cutline.counting.samples import Sample
from cutline.counting.tally import Tally
from cutline.formatting import count
from cutline.intervals.interval import Interval, undefined
from cutline.intervals.scores import FURTHEST, RankingMeasure, Spread
from cutline.intervals.significance import student_reach
from cutline.objects import lazy
from cutline.stats.arithmetic import ratio
from cutline.stats.metric import Bounds, Metric
from cutline.stats.probabilities import CalibrationMetric
from cutline.stats.ranking import RankingMetric, bessel
from cutline.stats.risks import Risks, certain_rows, risks_by_class

WALD = "wald"


class CalibrationMeasure(RankingMeasure):
    """Student's interval from the influences, each end moved by one row that the sample may lack."""

    metric: CalibrationMetric
    freedom = math.inf
    prefers_influence = True  # each resample would take a fit, so a comparison prefers the influences here too

    @lazy
    def spread(self) -> Spread | None:
        """A mean of many keeps the members' moves, since it keeps their bias too."""
        if self.why_no_variance:
            return None
        if self.sample.clustered:
            variance = self.variance(self.influence())
        else:
            squares = self.metric.sums_of_squares(self.sample.tally, self.value)
            variance = sum(map(mul, squares, map(bessel, self.sizes)))
        caution = " ".join(left_out(self.metric, self.sample.tally)) or None
        usual = [float(np.average(moves, weights=weights)) for moves, weights in self._unseen]
        return Spread(variance, min(self.sizes), slight_bias=-min(0, *usual), offset=max(0, *usual), caution=caution)

    def closed_form(self) -> Interval:
        if (spread := self.spread) is None:
            return undefined(self.value, self.method, str(self.why_no_variance))
        se, freedom = math.sqrt(spread.variance), self._freedom()
        bend = self.metric.second_order(self.sample.tally, self.sizes)
        worst = [float(moves.min()) for moves, _ in self._unseen if self.metric.takes_the_worst]
        down = min([-spread.slight_bias, *worst])

        def bounds(z: float) -> Bounds:
            reach = student_reach(min(z, FURTHEST), freedom) * max(z / FURTHEST, 1) * se + z * z * bend
            return self._moved(down - reach), self._moved(spread.offset + reach)

        return Interval(self.value, se, bounds, self.method, caution=spread.caution)

    def _of_a_unit(self, side: int, at: Risks) -> Array:
        """What one more row or cluster of a class would add, at each of these risks."""
        tally = self.sample.tally
        weight = (tally.positives, tally.negatives)[side] / self.sizes[side]
        return weight * self.metric.influences(tally, self.value)(at.logits)[side]

    def _freedom(self) -> float:
        """Satterthwaite's, which is low where a few rows make up the variance, and at most that of the rarer class."""
        moments = np.zeros(2)
        for side, own in enumerate(risks_by_class(self.sample.tally)):
            squares = self._of_a_unit(side, own) ** 2
            moments += self.sizes[side] * np.average([squares, squares**2], axis=1, weights=own.weights)
        return max(float(np.fmin(min(self.sizes) - 1, ratio(2 * moments[0] ** 2, moments[1]))), 2)

    @lazy
    def _unseen(self) -> list[tuple[Array, Array]]:
        """For each class: what one more row would add at each probability of the other class, and the weight there."""
        others = enumerate(risks_by_class(self.sample.tally)[::-1])
        return [(self._of_a_unit(side, other), other.weights) for side, other in others]

    def _moved(self, step: float) -> float:
        """The value after a step, which is taken in the logarithm of its distance from its limit if it has one."""
        limit = next(filter(math.isfinite, self.metric.bounds), None)
        if limit is None:
            return self.value + step
        if not (distance := self.value - limit):
            return min(max(limit + step, self.metric.bounds[0]), self.metric.bounds[1])
        return limit + distance * math.exp(min(step / distance, 700))

    def other_forms(self) -> Mapping[str, Callable[[Interval], Interval]]:
        """The textbook's interval knows no sampling weights and no clusters."""
        plain = self.metric.ideal is not None and not (self.sample.clustered or self.sample.tally.weighted)
        return {WALD: self._wald} if plain else {}

    def _wald(self, default: Interval) -> Interval:
        se = math.sqrt(self.metric.model_variance(self.sample.tally, self.value))
        return Interval(self.value, se, lambda z: (self._moved(-z * se), self._moved(z * se)), WALD)


def ranking_measure(sample: Sample, metric: RankingMetric, value: float, by_row: bool = False) -> RankingMeasure:
    kind = CalibrationMeasure if isinstance(metric, CalibrationMetric) else RankingMeasure
    return kind(sample, metric, value, by_row)


def left_out(metric: Metric, tally: Tally) -> list[str]:
    """A note on the rows that a metric cannot use, if there are any."""
    if not (isinstance(metric, CalibrationMetric) and metric.leaves_out_certain):
        return []
    zeros, ones, wrong = certain_rows(tally)
    if not zeros + ones:
        return []
    ends = " and ".join(f"{count(rows)} at exactly {end}" for end, rows in enumerate((zeros, ones)) if rows)
    unit, wrong_ones = ", by weight" * tally.weighted, f"{count(wrong) if wrong else 'none'} of them wrong"
    return [f"The intercept and slope leave out certain rows{unit}: {ends}, {wrong_ones}."]
