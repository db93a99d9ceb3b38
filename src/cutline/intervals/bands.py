"""Pointwise bands. At each point of a curve, a band is the interval of the metric that the curve shows there.

`tally` is the sample's own, or for a plot the coarse one that is drawn, so that the time does not grow with the rows.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from cutline.arrays import Array, Floats, Values
from cutline.counting.ordered import Ordered
from cutline.counting.samples import Sample
from cutline.counting.tally import Tally
from cutline.intervals.interval import normal_quantile
from cutline.intervals.scores import RankingMeasure
from cutline.intervals.table_samples import AtThreshold, TableSample
from cutline.intervals.tables import TableMeasure, table_interval
from cutline.stats.costs import benefit_at, net_benefit
from cutline.stats.count_metric import CountMetric
from cutline.stats.counts import TwoByTwo
from cutline.stats.crossings import ROWS, cells_at
from cutline.stats.mixture import mixture
from cutline.stats.operating import AtRate
from cutline.stats.roc import RocMetrics

MOST_DESIGN_EFFECTS = 12  # each takes a pass over the rows, and it changes slowly along a curve


class Limits(NamedTuple):
    """A curve and its band at the places `at`. Where there is no band, it is NaN and `note` says why."""

    at: Floats
    value: Floats
    low: Floats
    high: Floats
    se: Floats
    method: str
    note: str | None = None


def rate_band(sample: Sample, tally: Tally, of: CountMetric, given: CountMetric, at: Floats, level: float) -> Limits:
    """Of one metric where a rate that rises along the curve takes each of the values `at`."""
    point, design = partial(AtRate, of, given), sample.design
    first = point(at[0])
    value = first.value_at(tally, at) if first.axis.whole(tally) else at * np.nan
    if why := _why_none(sample, tally):
        return _without_band(at, value, first.method, why)
    if sample.clustered:
        sample = Sample(Ordered.of(sample.tally, sample.with_rows("a band for clusters")[0]), design)

    def design_effect(index: int) -> float:
        return RankingMeasure(sample, point(at[index]), value[index]).design_effect

    found = mixture(tally, of, first.axis, at, _design_effects(sample, at, design_effect))
    low, high = found.bounds(z := normal_quantile(level))
    return Limits(at, value, np.minimum(low, value), np.maximum(high, value), (high - low) / (2 * z), first.method)


def benefit_band(sample: Sample, tally: Tally, risks: Floats, counts: TwoByTwo[Array], level: float) -> Limits:
    """Of the net benefit at each risk, from the counts that flagging from that probability gives."""
    value, metrics = benefit_at(risks, counts.in_floats), [*map(net_benefit, risks)]
    if why := _why_none(sample, tally):
        return _without_band(risks, value, "wilson-region", why)

    def design_effect(index: int) -> float:
        table = AtThreshold(counts.entry(index), sample, risks.item(index))
        return TableMeasure(table, metrics[index], value[index]).design_effect

    squares = cells_at(tally, ROWS, counts.tp + counts.fp)[1] if tally.weighted else counts.as_cells()
    effects = np.broadcast_to(_design_effects(sample, risks, design_effect), risks.shape)
    found = [
        table_interval(TableSample(counts.entry(index), squares[index]), metric, effects[index]).at(level)
        for index, metric in enumerate(metrics)
    ]
    low, high, se = np.transpose([(one.low, one.high, one.se) for one in found])
    return Limits(risks, value, low, high, se, found[0].method)


def _why_none(sample: Sample, tally: Tally) -> str | None:
    if not (tally.positives and tally.negatives):
        return RocMetrics.auc.why_undefined(tally)
    drawn = sample if sample.clustered else Sample(tally, sample.design)
    return RankingMeasure(drawn, RocMetrics.auc, 0.5).why_no_variance


def _without_band(at: Floats, value: Floats, method: str, why: str) -> Limits:
    return Limits(at, value, *np.full((3, len(at)), np.nan), method=method, note=f"No band: {why}.")  # type: ignore[misc]


def _design_effects(sample: Sample, at: Floats, at_index: Callable[[int], float]) -> Values:
    if not sample.clustered:
        return 1.0
    some = np.argsort(at)[np.linspace(0, len(at) - 1, min(len(at), MOST_DESIGN_EFFECTS)).round().astype(int)]
    return np.interp(at, at[some], [*map(at_index, some.tolist())])
