"""Measures of scores: a metric of one ranking, and a mean over rows. Most take the shared interval."""

import math
from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple

import numpy as np

from cutline.arrays import Array, as_float, dot, namespace
from cutline.counting.ordered import Ordered
from cutline.counting.samples import Sample
from cutline.counting.tally import Slice, Tally
from cutline.errors import InputError
from cutline.inputs.design import Design
from cutline.intervals.interval import (
    ONE_UNIT,
    Basis,
    Interval,
    has_two,
    normal_quantile,
    shared_interval,
    undefined,
    wald,
)
from cutline.intervals.measure import Measure
from cutline.objects import lazy
from cutline.stats.arithmetic import FixedPoint, mean_of_defined
from cutline.stats.metric import Bounds, Metric
from cutline.stats.ranking import ByClass, Influence, OwnInterval, RankingMetric, ScoreMetric, bessel, class_sizes

FURTHEST = 4.5  # standard errors


class Spread(NamedTuple):
    """What an interval is made from."""

    variance: float
    units: float  # the independent units that limit it where few errors were seen
    bias: float = 0.0  # how far chance alone raises the metric
    unseen: tuple[float, ...] = ()  # what each of the worst rows that the sample lacks would add
    slight_bias: float = 0.0  # which tells only in a mean of many
    offset: float = 0.0  # how far the truth tends to lie from the value, which tells there too
    open_arms: Bounds = (0.0, 0.0)  # those of one with too few rows, which no number of such samples would shorten
    caution: str | None = None


def score_interval(metric: ScoreMetric, value: float, spread: Spread, method: str) -> Interval:
    """The shared interval, on the scale that the metric declares."""
    variance, units, bias, *_ = spread
    if metric.is_surprise:
        return _of_surprise(value, spread, method)
    interval = shared_interval(value, variance, units, metric.interval_limits or metric.bounds, method)

    def bounds(z: float) -> Bounds:
        low, high = interval.bounds(z)
        low, high = low - bias, max(high - metric.sure_bias * bias, (value + high) / 2)
        down, up = np.add(spread.open_arms, (min(spread.offset, 0), max(spread.offset, 0))).tolist()
        return max(low + down, metric.bounds[0]), min(high + up, metric.bounds[1])

    return interval._replace(bounds=bounds, caution=spread.caution)


def _of_surprise(value: float, spread: Spread, method: str) -> Interval:
    """That of the geometric mean of the probabilities given to the truth. A long tail of losses raises the top.

    So does half a row of each worst kind that was not seen.
    """
    variance, units, _, unseen, *_ = spread
    padded, padded_se = value + sum(unseen) / 2, math.sqrt(variance + sum(each**2 for each in unseen) / 2)
    likelihood, se = math.exp(-value), math.sqrt(variance)
    interval = shared_interval(likelihood, variance * likelihood**2, units, (0, 1), method)

    def bounds(z: float) -> Bounds:
        high, low = (0 - math.log(p) if p else math.inf for p in interval.bounds(z))
        return low, max(high, value + z * se * (1 + z * se / value) if value else 0.0, padded + z * padded_se)

    return Interval(value, se, bounds, method)


def own_interval(metric: Metric, value: float, own: OwnInterval, method: str) -> Interval:
    """One that the metric declares. Its arms grow in proportion past `FURTHEST`, where only a p-value looks."""

    def bounds(z: float) -> Bounds:
        low, high = (value + (end - value) * max(z / FURTHEST, 1) for end in own.bounds(min(z, FURTHEST)))
        return min(max(low, metric.bounds[0]), value), max(min(high, metric.bounds[1]), value)

    low, high = own.bounds(usual := normal_quantile(0.95))
    return Interval(value, (high - low) / (2 * usual), bounds, method, caution=own.too_few)


def _with_own(spread: Spread, own: Interval) -> Spread:
    """What a mean of such figures must allow for, beside their variance."""
    down, up = (end - own.value for end in own.bounds(2.0 if own.caution else 0.0))
    return (
        spread._replace(open_arms=(down, up), caution=own.caution) if own.caution else spread._replace(offset=down + up)
    )


def _plain_wald(metric: Metric, method: str, interval: Interval) -> Interval:
    """The interval that pROC gives, from the same variance."""
    if not interval.se:
        return undefined(interval.value, method, "DeLong's variance is 0; the default method gives one")
    return wald(interval.value, interval.se**2, metric.bounds, method)


def _tally_variance(tally: Tally, influence: Influence) -> float:
    """The variance for independent rows. Without sampling weights it does not depend on how the tally is sliced."""
    at, weighted, scales = influence.at, tally.weighted, [FixedPoint(most) for most in influence.largest]

    def squared(part: Slice) -> list[float]:
        terms = [as_float(squares) * each**2 for squares, each in zip(part.squared_weights(), at(part))]
        return [float(namespace(t).sum(t)) if weighted else fixed.sum(t) for fixed, t in zip(scales, terms)]

    classes = zip(scales, map(sum, zip(*tally.map(squared))), influence.inflation)
    return sum(inflation * (total if weighted else fixed.value(total)) for fixed, total, inflation in classes)


class Ranked:
    """A sample on the host, with each row's cell: twice the rank of its score, plus one if it is positive."""

    def __init__(self, sample: Sample, purpose: str) -> None:
        rows, self.design = sample.with_rows(purpose)
        self.tally, self.positive = Ordered.of(sample.tally, rows), rows.positive
        self.cells = 2 * self.tally.ranks() + self.positive

    def of_rows(self, at: Callable[[Slice], tuple[Array, Array]]) -> Array:
        """Each row's value, of those that `at` gives for a positive and for a negative at each score."""
        return np.concatenate(self.tally.map(lambda part: np.stack(at(part)[::-1], axis=1).ravel())).take(self.cells)


class RankingMeasure(Measure):
    """Independent rows need only their tally. Clusters need the rows, and so does a measure that is made `by_row`."""

    metric: RankingMetric

    def __init__(self, sample: Sample, metric: RankingMetric, value: float, by_row: bool = False) -> None:
        self.sample, self.metric, self.value = sample, metric, value
        self.method, self._by_row = metric.method_for(sample.clustered), by_row or sample.clustered

    @lazy
    def ranked(self) -> Ranked:
        return Ranked(self.sample, "an interval from the rows, as for clusters or a weighted bootstrap,")

    @lazy
    def sizes(self) -> ByClass:
        """The independent units that hold a positive, and a negative."""
        if not self.sample.clustered:
            return class_sizes(self.sample.tally)
        design, positive = self.ranked.design, self.ranked.positive
        return design.units_holding(positive), design.units_holding(~positive)

    @property
    def units(self) -> float:
        return self.ranked.design.units if self.sample.clustered else sum(self.sizes)

    @property
    def basis(self) -> Basis:
        return Basis(self.metric.title, self.sample.tally.weighted, self.sample.clustered)

    @lazy
    def why_no_variance(self) -> str | None:
        units = "clusters" if self.sample.clustered else "rows"
        if self.value != self.value:
            return self.metric.why_undefined(self.sample.tally)
        if math.isinf(self.value):
            return "a row is certain and wrong"
        if self.metric.needs_both_classes:
            return None if has_two(min(self.sizes)) else f"a class has fewer than two {units}"
        return None if has_two(self.units) else f"there are fewer than two {units}"

    @lazy
    def _on_scores(self) -> Influence | None:
        tally = self.ranked.tally if self._by_row else self.sample.tally
        return None if self.why_no_variance else self.metric.influence(tally, self.value)

    @lazy
    def _on_rows(self) -> Array | None:
        """With the small-sample correction, so that `variance` of it is the variance."""
        if (influence := self._on_scores) is None:
            return None
        roots = np.sqrt([*map(bessel, self.sizes)] if self.sample.clustered else influence.inflation)

        def corrected(part: Slice) -> tuple[Array, Array]:
            of_positives, of_negatives = influence.at(part)
            return roots[0] * of_positives, roots[1] * of_negatives

        return self.ranked.of_rows(corrected)

    def influence(self) -> Array | None:
        return self._on_rows

    def variance(self, influence: Array) -> float:
        """With clusters, Obuchowski's (1997): the term between the classes is corrected for the number of clusters."""
        design, positive = self.ranked.design, self.ranked.positive
        if design.cluster is None:
            return design.variance(influence)
        u, w = (design.totals(influence * members) for members in (positive, ~positive))
        between = min(bessel(design.units) / math.sqrt(math.prod(map(bessel, self.sizes))), 1.0)
        return float((1 - between) * (dot(u, u) + dot(w, w)) + between * dot(u + w, u + w))  # never below 0

    @lazy
    def spread(self) -> Spread | None:
        if (influence := self._on_scores) is None:
            return None
        variance = self.variance(self._on_rows) if self._by_row else _tally_variance(self.sample.tally, influence)
        units, bias = influence.limiting(*self.sizes), influence.bias(variance, self.sizes)
        spread = Spread(variance, units, bias, influence.unseen, influence.slight_bias)
        return _with_own(spread, self._own) if self._own else spread

    @lazy
    def design_effect(self) -> float:
        return self.ranked.design.design_effect(self._on_rows) if self.sample.clustered else 1.0

    @lazy
    def _own(self) -> Interval | None:
        return self.own_at(lambda: self.design_effect)

    def own_at(self, design_effect: Callable[[], float]) -> Interval | None:
        """The metric's own interval, if it declares one."""
        own = self._on_scores and self._on_scores.own
        return own and own_interval(self.metric, self.value, own(design_effect()), self.method)

    @property
    def freedom(self) -> float:  # type: ignore[override]
        return math.inf if self._own or (self.spread and self.spread.bias) else max(min(self.sizes) - 1, 2)

    @property
    def prefers_influence(self) -> bool:  # type: ignore[override]
        """Resamples give the same correlation, far more slowly."""
        return self._own is not None

    def closed_form(self) -> Interval | None:
        if self.why_no_variance:
            return undefined(self.value, self.method, self.why_no_variance)
        return self._own or (self.spread and score_interval(self.metric, self.value, self.spread, self.method))

    def other_forms(self) -> Mapping[str, Callable[[Interval], Interval]]:
        name = self.metric.wald_method
        return {name: partial(_plain_wald, self.metric, name)} if name else {}

    def outcomes(self) -> Array:
        return self.ranked.cells

    @lazy
    def _stretches(self) -> tuple[Design, Array | None, int, Callable[[Array, Array], Array]]:
        """A cell is one class in one stretch of scores. Plain counts are redrawn by cell, with no need of the rows."""
        by_row = self._by_row or self.sample.tally.weighted
        tally = self.ranked.tally if by_row else self.sample.tally
        if tally.most_gathered is not None and tally.extent.distinct > tally.most_gathered:
            raise InputError("a bootstrap needs every distinct score in memory. A closed form needs none of them.")
        scores, positives, negatives = tally.by_score()
        starts = self.metric.stretches(positives, negatives)
        first = np.flatnonzero(starts)
        read = self.metric.of_resamples(scores[first], tally)
        if by_row:
            cells = (starts.cumsum() - 1)[self.ranked.cells >> 1] + len(first) * ~self.ranked.positive
            return self.ranked.design, cells, 2 * len(first), read
        counts = np.concatenate([np.add.reduceat(side, first) for side in (positives, negatives)])
        return Design(0).weighted(counts), None, len(counts), read

    @property
    def design(self) -> Design:
        return self.ranked.design if self._by_row else self._stretches[0]

    @property
    def cells(self) -> Array | None:
        return self._stretches[1]

    @property
    def cell_count(self) -> int:
        return self._stretches[2]

    def read(self, sums: Array) -> Array:
        return self._stretches[3](sums[:, : self.cell_count // 2], sums[:, self.cell_count // 2 :])


class MeanMeasure(Measure):
    """The mean of one value a row, such as top-k accuracy. Rows where that is NaN are left out."""

    prefers_influence = True

    def __init__(self, metric: Metric, design: Design, of_rows: Array, rows_a_trial: float, worst: float = 0.0) -> None:
        """`worst` is the value of a row that the sample may lack, where values have no limit."""
        self._worst = worst
        self.metric, self.value = metric, mean_of_defined(of_rows, design.weights)
        self._design, self._of_rows, self._rows_a_trial = design, of_rows, rows_a_trial

    @property
    def design(self) -> Design:
        return self._design

    @property
    def left_out(self) -> int:
        return int(self.design.weighted(self.design.counts).weigh(np.isnan(self._of_rows)).sum())

    def influence(self) -> Array:
        defined = ~np.isnan(self._of_rows)
        return np.where(defined, self._of_rows - self.value, 0.0) / self.design.weigh(defined).sum()

    def outcomes(self) -> Array:
        return self._of_rows

    def closed_form(self) -> Interval:
        design, method, defined = self.design, ScoreMetric.method, ~np.isnan(self._of_rows)
        if not math.isfinite(self.value):
            return undefined(
                self.value, method, "a row is certain and wrong" if defined.any() else "no row has a value"
            )
        if not has_two(design.units_holding(defined)):
            return undefined(self.value, method, ONE_UNIT)
        alone, influence = design.unclustered, self.influence()
        design_effect = design.design_effect(influence)
        units = alone.units_holding(defined) / design_effect / self._rows_a_trial
        variance = design_effect * alone.variance(influence)
        if isinstance(self.metric, ScoreMetric):
            return score_interval(
                self.metric, self.value, Spread(variance, units, unseen=(self._worst / alone.units,)), method
            )
        return shared_interval(self.value, variance, units, self.metric.bounds, method)

    def read(self, sums: Array) -> Array:
        return mean_of_defined(self._of_rows, sums)
