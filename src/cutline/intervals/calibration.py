"""The intervals of observed over expected, the calibration intercept and slope, and the scaled Brier score."""

import math
from collections.abc import Callable, Mapping

from cutline.counting.tally import Tally
from cutline.formatting import count
from cutline.intervals.interval import Interval, undefined
from cutline.intervals.scores import RankingMeasure
from cutline.intervals.significance import student_reach
from cutline.stats.metric import Bounds, Metric
from cutline.stats.probabilities import CalibrationMetric
from cutline.stats.ranking import bessel
from cutline.stats.risks import certain_rows

WALD = "wald"


class CalibrationMeasure(RankingMeasure):
    metric: CalibrationMetric
    of_class_scores = True  # each resample would take a fit, so a comparison prefers the influences here too

    def closed_form(self) -> Interval:
        tally = self.sample.tally
        if why := self.metric.why_undefined(tally) if self.value != self.value else self.why_no_variance:
            return undefined(self.value, self.method, why)
        if self.sample.clustered:
            variance = self.variance(self.influence())
        else:
            variance = sum(map(math.prod, zip(self.metric.sums_of_squares(tally, self.value), map(bessel, self.sizes))))
        plain, freedom = self._wald(variance, self.method), max(min(self.sizes) - 1, 2)
        return plain._replace(bounds=lambda z: plain.bounds(student_reach(z, freedom)))

    def other_forms(self) -> Mapping[str, Callable[[Interval], Interval]]:
        """The textbook's interval knows no sampling weights and no clusters."""
        if self.metric.ideal is None or self.sample.clustered or self.sample.tally.weighted:
            return {}
        return {WALD: lambda _: self._wald(self.metric.model_variance(self.sample.tally, self.value), WALD)}

    def _wald(self, variance: float, method: str) -> Interval:
        """On the scale of the logarithm of its distance from its limit, if it has one."""
        value, se = self.value, math.sqrt(variance)
        limit = next(filter(math.isfinite, self.metric.bounds), None)

        def moved(step: float) -> float:
            if limit is None or limit == value:
                return value + step
            return limit + (value - limit) * math.exp(min(step / (value - limit), 700))

        def bounds(z: float) -> Bounds:
            return moved(-z * se), moved(z * se)

        return Interval(value, se, bounds, method)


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
