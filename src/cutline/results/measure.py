"""One metric of one result, in the forms that averages and comparisons need."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from cutline.arrays import Array
from cutline.counting.units import Units
from cutline.stats.bootstrap import Draws, Reading, resample
from cutline.stats.cost_intervals import cost_interval, cost_reading, row_prices
from cutline.stats.count_intervals import padded_effects, reader, table_interval
from cutline.stats.counts import Counts
from cutline.stats.estimate import Interval, undefined
from cutline.stats.influence import Ranked, class_sizes
from cutline.stats.metric import CountMetric, ScoreMetric
from cutline.stats.resampled_scores import score_reading
from cutline.stats.score_intervals import Spread, default_method, obstacle, score_interval, spread_of


class Measure(NamedTuple):
    """The closed form; each row's effect, where that was needed; and how to read the metric from a resample."""

    interval: Interval
    units: Any = None
    effects: Any = None
    readings: Callable[[], list[Reading]] = list
    combine: Callable[[list[Array]], Array] = lambda values: values[0]
    freedom: float = math.inf  # the degrees of freedom of its variance, where the interval does not allow for them


def resample_measures(units: Units, measures: Sequence[Measure], draws: Draws) -> list[Array]:
    """Each measure's values in the same resamples of the rows that they share."""
    readings = [measure.readings() for measure in measures]
    values = iter(resample(units, [reading for some in readings for reading in some], draws))
    return [measure.combine([next(values) for _ in some]) for measure, some in zip(measures, readings)]


def shared_rows(evaluations: Any) -> tuple[Units, Callable[[int], Any]]:
    """The units of all the rows of a collection, and which of them each member has."""
    design = evaluations._design
    if evaluations.noun != "group":
        return Units.of(evaluations._member_rows(), design, design.cluster), lambda index: slice(None)
    evaluations.pooled.tally.rows("this interval")  # refuses if they were not kept
    order, edges = evaluations._order, evaluations._edges
    return Units.of(len(order), design, design.cluster), lambda index: order[edges[index] : edges[index + 1]]


def measure_scores(evaluation: Any, metric: ScoreMetric, ranked: Ranked | None) -> Measure:
    tally, value = evaluation.tally, evaluation.value(metric)
    method = default_method(metric, evaluation._cluster is not None)
    if reason := obstacle(tally, metric, value, ranked):
        return Measure(undefined(value, method, reason))
    spread = spread_of(tally, metric, value, ranked)
    interval = score_interval(metric, value, spread, method)
    freedom = math.inf if spread.bias else max(min(ranked.sizes if ranked else class_sizes(tally)) - 1, 2)
    if ranked is None:
        return Measure(interval, freedom=freedom)
    return Measure(interval, ranked.units, spread.effects, lambda: [score_reading(ranked, metric)], freedom=freedom)


def measure_table(counts: Counts, metric: CountMetric, rows: tuple[Units, Array] | None) -> Measure:
    """`rows` are the units, and each row's cell."""
    if getattr(metric, "by_row", False):
        interval, paid = cost_interval(counts, metric), row_prices(counts, metric)
        units = counts._cell_rows()[0]
        return Measure(interval, units, paid - units.mean(paid), lambda: [cost_reading(paid)])
    interval, read = table_interval(counts, metric), reader(metric)
    if rows is None:
        return Measure(interval)
    units, cells = rows
    return Measure(interval, units, padded_effects(counts, read)[cells], lambda: [Reading(cells, 4, read)])


def measure_mean(units: Units, of_rows: Array, metric: Any, discount: float) -> Measure:
    """A mean over the rows, such as top-k accuracy. The shared interval's k is the rows over `discount`."""
    value, method = units.mean(of_rows), "influence-wilson"
    if np.isinf(value):
        return Measure(undefined(value, method, "a row is certain and wrong"))
    if units.size < 1 + 1e-9:
        return Measure(undefined(value, method, "there is only one row or cluster"))
    total = units.weight
    effects = (of_rows - value) / total
    alone, design_effect = units.unclustered, units.design_effect(effects)
    spread = Spread(design_effect * alone.variance(effects), alone.size / design_effect / discount)
    reading = Reading(None, len(of_rows), lambda weights: (weights * of_rows).sum(axis=1) / total)
    return Measure(score_interval(metric, value, spread, method), units, effects, lambda: [reading])
