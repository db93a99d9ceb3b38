"""Averages of a metric of the ranking over classes, labels or groups."""

import math
from functools import partial

import numpy as np

from cutline.arrays import Array, to_host
from cutline.counting.pairs import sum_by_cell
from cutline.counting.samples import ColumnSamples, Sample, Samples
from cutline.inputs.design import Design
from cutline.intervals.calibration import ranking_measure
from cutline.intervals.interval import ONE_UNIT, Basis, Interval, has_two, shared_interval, undefined
from cutline.intervals.measure import Measure
from cutline.intervals.scores import MeanMeasure, Ranked, RankingMeasure, Spread, score_interval
from cutline.objects import lazy
from cutline.stats.arithmetic import mean_of_defined, ratio
from cutline.stats.class_scores import ClassScoreMetric, MeanOverRows, TopClassEce, one_vs_one
from cutline.stats.keys import Averaged
from cutline.stats.ranking import RankingMetric, bessel
from cutline.stats.roc import RocMetrics, placements
from cutline.threads import map_threads, spans

MOST_TASKS = 16  # each holds an influence for every row
_FEW = "a class has fewer than two rows or clusters"


class _OfSamples(Measure):
    samples: Samples
    prefers_influence = True

    @property
    def design(self) -> Design:
        return self.samples.shared_design

    @property
    def basis(self) -> Basis:
        design = self.samples.design
        return Basis(self.metric.title, design.sample_weight is not None, design.cluster is not None)

    def outcomes(self) -> Array | None:
        return self.influence()

    def _method(self, metric: RankingMetric | ClassScoreMetric) -> str:
        return metric.method_for(self.samples.design.cluster is not None)


class MeanOfRankings(_OfSamples):
    """Members with independent rows add their variances. Those that share rows or clusters add each row's influence."""

    def __init__(self, samples: Samples, metric: Averaged, of: RankingMetric, values: Array, noun: str) -> None:
        self.samples, self.metric, self._of, self._values, self._noun = samples, metric, of, values, noun
        self.averaged = of
        self._weighted = metric.average == "weighted"
        self._weights = ~np.isnan(values) * (samples.support if self._weighted else 1.0)
        self.value = mean_of_defined(values, self._weights)

    def _member(self, member: int) -> RankingMeasure:
        return ranking_measure(self.samples.sample(member, ordered=True), self._of, self._values[member], by_row=True)

    def closed_form(self) -> Interval | None:
        value, method, samples = self.value, self._method(self._of), self.samples
        if not math.isfinite(value):
            reason = "infinite for some" if value == value else "undefined for every"
            return undefined(value, method, f"it is {reason} {self._noun}")
        shares, gaps = self._shares, np.nan_to_num(self._values - value)
        if samples.disjoint and samples.design.cluster is None:
            spreads, variance = self._apart()
        else:
            spreads, variance = self._together[0], self.design.variance(self._together[1])
        if NotImplemented in spreads:
            return None
        if not any(spreads) and np.count_nonzero(shares) < 2:
            return undefined(value, method, _FEW)
        lone = np.array([spread is None for spread in spreads])  # one row has no variance, so its gap stands for that
        units = np.array([spread.units if spread else 1.0 for spread in spreads])
        bias = sum(share * max(one.bias, one.slight_bias) for share, one in zip(shares, spreads) if one)
        variance += float(((shares * gaps)[lone] ** 2).sum())
        offset, down, up = shares @ [(one.offset, *one.open_arms) if one else (0, 0, 0) for one in spreads]
        cautions = (f"For at least one {self._noun}: {one.caution}" for one in spreads if one and one.caution)
        spread = Spread(variance, 1 / float((shares**2 / units).sum()), bias, offset=offset, open_arms=(down, up))
        spread = spread._replace(caution=next(cautions, None))
        return score_interval(self._of, value, spread, method)

    @property
    def _shares(self) -> Array:
        return self._weights / self._weights.sum()

    @property
    def _by_support(self) -> Array:
        """A row's influence through its member's weight."""
        return np.nan_to_num(self._values - self.value) / self._weights.sum() * self._weighted

    def influence(self) -> Array | None:
        return None if NotImplemented in self._together[0] else self._together[1]

    def _apart(self) -> tuple[list[Spread | None], float]:
        spreads, squares = zip(*self.samples.each(partial(_spread_alone, self._of)))
        variances = np.array([spread.variance if isinstance(spread, Spread) else 0.0 for spread in spreads])
        return list(spreads), float((self._shares**2 * variances + self._by_support**2 * squares).sum())

    @lazy
    def _together(self) -> tuple[list[Spread | None], Array]:
        samples, rows, shares, by_support = self.samples, len(self.design), self._shares, self._by_support

        def add_up(some: slice) -> tuple[list[Spread | None], Array]:
            spreads, influence = [], np.zeros(rows)
            for member in range(some.start, some.stop):
                measure, places = self._member(member), samples.places(member)
                spreads.append(_spread_of(measure))
                if (own := measure.influence()) is not None:
                    influence[places] += shares[member] * own
                if by_support[member]:
                    influence[places] += by_support[member] * (measure.ranked.positive | samples.disjoint)
            return spreads, influence

        spreads, influences = zip(*map_threads(add_up, spans(len(samples), -(-len(samples) // MOST_TASKS))))
        return [spread for some in spreads for spread in some], sum(influences)

    @lazy
    def _members(self) -> list[RankingMeasure]:
        return [self._member(member) for member in range(len(self.samples))]

    def read(self, sums: Array) -> Array:
        values, support = [], []
        for member, measure in enumerate(self._members):
            weights = sums[:, self.samples.places(member)]
            values.append(measure.replicate(weights))
            if self._weighted:
                support.append((weights * (measure.ranked.positive | self.samples.disjoint)).sum(axis=1))
        return mean_of_defined(np.transpose(values), np.transpose(support) if support else None)


def _spread_of(measure: RankingMeasure) -> Spread | None:
    """None for a member with too few rows, and `NotImplemented` where the metric has no influence."""
    return None if measure.why_no_variance else measure.spread or NotImplemented


def _spread_alone(metric: RankingMetric, sample: Sample) -> tuple[Spread | None, float]:
    return _spread_of(ranking_measure(sample, metric, metric.value(sample.tally))), sum(sample.tally.squares)


class PooledRankings(_OfSamples):
    """The micro average of members that share their rows: each row is in the pooled ranking once for each of them."""

    def __init__(self, samples: Samples, metric: Averaged, of: RankingMetric) -> None:
        self.samples, self.metric, self.value = samples, metric, of.value(samples.pooled.tally)
        self._pooled = RankingMeasure(
            Sample(samples.pooled.tally, samples.pooled.design.unclustered), of, self.value, True
        )

    def influence(self) -> Array | None:
        entries = self._pooled.influence()
        return None if entries is None else entries.reshape(len(self.samples), -1).sum(axis=0)

    def closed_form(self) -> Interval | None:
        pooled, method = self._pooled, self._method(self._pooled.metric)
        if pooled.why_no_variance or not has_two(self.design.units):
            return undefined(self.value, method, pooled.why_no_variance or ONE_UNIT)
        if pooled.spread is None:
            return None
        if own := pooled.own_at(partial(self._design_effect, pooled.spread.variance)):
            return own
        units = min(pooled.spread.units, self.design.units)
        spread = Spread(self.design.variance(self.influence()), units, pooled.spread.bias, offset=pooled.spread.offset)
        return score_interval(pooled.metric, self.value, spread, method)

    def _design_effect(self, if_independent: float) -> float:
        """That of a row's entries going together, times that of the rows' clusters."""
        influence = self.influence()
        of_rows = self.design.unclustered.variance(influence) / if_independent if if_independent else 1.0
        return max(of_rows, 1.0) * self.design.design_effect(influence)

    def read(self, sums: Array) -> Array:
        return self._pooled.replicate(np.tile(sums, len(self.samples)))


def measure_class_scores(classes: ColumnSamples, metric: ClassScoreMetric, by_row: bool) -> Measure:
    if isinstance(metric, TopClassEce):
        sample = metric.sample(classes)
        return RankingMeasure(sample, metric.of, metric.of.value(sample.tally), by_row)
    if not isinstance(metric, MeanOverRows):
        return OneVsOneMeasure(classes, metric)
    of_rows = to_host(metric.of_rows(classes.scores, classes.truth))
    return MeanMeasure(metric, classes.shared_design, of_rows, metric.rows_a_trial, metric.worst(classes.scores))


class OneVsOneMeasure(_OfSamples):
    """Hand and Till's AUC. For each class's scores, the other classes are weighted to be of one size."""

    samples: ColumnSamples
    metric: ClassScoreMetric

    def __init__(self, classes: ColumnSamples, metric: ClassScoreMetric) -> None:
        self.samples, self.metric, self._areas = classes, metric, one_vs_one(classes)
        self.value, self._codes = mean_of_defined(self._areas.ravel()), to_host(classes.truth)
        self._present = np.flatnonzero(classes.support).tolist()

    def _evened(self, member: int) -> Sample:
        samples = self.samples
        weights = self.design.weigh(1 / samples.support[self._codes])
        rows = samples.rows(member)[0].on_host()._replace(counts=None, sample_weight=weights)
        return samples.count(rows, Design(len(weights)), ordered=True)

    @lazy
    def _sizes(self) -> Array:
        return np.array([self.design.units_holding(self._codes == member) for member in self._present])

    def closed_form(self) -> Interval:
        method, sizes = self._method(self.metric), self._sizes
        if self.value != self.value or not has_two(sizes.min()):
            return undefined(self.value, method, "there is only one class" if self.value != self.value else _FEW)
        variance, units = self.design.variance(self._influence), len(sizes) ** 2 / (1 / sizes).sum()
        return shared_interval(self.value, variance, units, self.metric.bounds, method)

    def influence(self) -> Array:
        return self._influence

    @lazy
    def _influence(self) -> Array:
        design, codes, present, sizes = self.design, self._codes, self._present, self._sizes
        influence, support, pairs = np.zeros(len(design)), self.samples.support, len(present) * (len(present) - 1)
        for member in present:
            ranked, areas = Ranked(self._evened(member), "this interval"), self._areas[member]
            placed = ranked.of_rows(placements)
            own = (placed - np.nanmean(areas)) * (len(present) - 1)
            influence += np.where(ranked.positive, own, placed - areas[codes])
        scale = np.zeros(len(support))
        scale[present] = np.sqrt([bessel(size) for size in sizes]) / support[present] / pairs
        return influence * scale[codes]

    @lazy
    def _members(self) -> list[RankingMeasure]:
        return [RankingMeasure(self._evened(member), RocMetrics.auc, math.nan, True) for member in self._present]

    def read(self, sums: Array) -> Array:
        evened = np.nan_to_num(ratio(sums, sum_by_cell(self._codes, sums, len(self.samples))[:, self._codes]))
        return mean_of_defined(np.transpose([member.replicate(evened) for member in self._members]))
