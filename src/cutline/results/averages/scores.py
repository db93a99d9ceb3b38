"""Averages of a metric of the whole ranking over classes, labels or groups."""

import math
from typing import Any

import numpy as np

from cutline.arrays import Array, to_host
from cutline.counting.drawing import sum_by_cell
from cutline.counting.tally import Rows
from cutline.results.evaluations import Evaluations
from cutline.results.measure import Measure, shared_rows
from cutline.stats.agreement import mean_of_defined
from cutline.stats.areas import auc
from cutline.stats.arithmetic import ratio
from cutline.stats.bootstrap import Reading
from cutline.stats.delong import placements
from cutline.stats.estimate import around, undefined
from cutline.stats.influence import Ranked, bessel
from cutline.stats.metric import ScoreMetric
from cutline.stats.resampled_scores import score_reading
from cutline.stats.score_intervals import Spread, default_method, obstacle, score_interval, spread_of
from cutline.threads import map_threads, spans

MOST_TASKS = 16  # each holds an effect for every row


def measure_average(members: Evaluations, metric: ScoreMetric, weighted: bool) -> Measure:
    """Groups of independent rows add their variances. Members that share rows or clusters add each row's effects."""
    clustered, grouped = members._design.cluster is not None, members.noun == "group"
    method, values = default_method(metric, clustered), members.values(metric)
    weights = ~np.isnan(values) * (members.support if weighted else 1.0)
    value = mean_of_defined(values, weights)
    if not math.isfinite(value):
        reason = f"it is {'infinite for some' if value == value else 'undefined for every'} {members.noun}"
        return Measure(undefined(value, method, reason))
    shares, gaps = weights / weights.sum(), np.nan_to_num(values - value)
    by_support = gaps / weights.sum() * weighted  # the effect of a row on its member's weight in the average
    if grouped and not clustered:
        found = members._each(lambda member: (_spread(member, metric, None), sum(member.tally.squares)))
        spreads = [spread for spread, _ in found]
        variance = sum(
            share**2 * (spread.variance if spread else 0.0) + squares * effect**2
            for (spread, squares), share, effect in zip(found, shares, by_support)
        )
    else:
        spreads, variance = _shared_spreads(members, metric, values, shares, by_support)
    if not any(spreads) and np.count_nonzero(shares) < 2:
        return Measure(undefined(value, method, "a class has fewer than two rows or clusters"))
    lone = np.array([spread is None for spread in spreads])  # one row has no variance, so its gap stands for that
    rows = np.array([spread.rows if spread else 1.0 for spread in spreads])
    bias = sum(share * spread.bias for share, spread in zip(shares, spreads) if spread)
    spread = Spread(float(variance + ((shares * gaps)[lone] ** 2).sum()), 1 / float((shares**2 / rows).sum()), bias)

    def readings() -> list[Reading]:
        places = shared_rows(members)[1]
        return [_reading(_ranked(members, index), metric, grouped, places(index)) for index in range(len(members))]

    def combine(resampled: list[Array]) -> Array:
        each, support = np.stack(resampled, axis=-1).swapaxes(0, 1)
        return mean_of_defined(each, support if weighted else None)

    return Measure(score_interval(metric, value, spread, method), None, None, readings, combine)


def _ranked(members: Evaluations, index: int) -> Ranked:
    rows, _, design = members._rows_of(index)
    return Ranked(rows, members.direction, members.score_type, design.cluster)


def _spread(member: Any, metric: ScoreMetric, ranked: Ranked | None) -> Spread | None:
    tally = ranked.tally if ranked else member.tally
    value = metric(tally)
    return None if obstacle(tally, metric, value, ranked) else spread_of(tally, metric, value, ranked)


def _shared_spreads(
    members: Evaluations, metric: ScoreMetric, values: Array, shares: Array, by_support: Array
) -> tuple[list[Spread | None], float]:
    units, places = shared_rows(members)

    def add_up(some: slice) -> tuple[list[Spread | None], Array]:
        spreads: list[Spread | None] = []
        effects = np.zeros(units.rows)
        for index in range(some.start, some.stop):
            ranked = _ranked(members, index)
            if obstacle(ranked.tally, metric, values[index], ranked):
                spreads.append(None)
            else:
                spread = spread_of(ranked.tally, metric, values[index], ranked)
                effects[places(index)] += shares[index] * spread.effects
                spreads.append(spread._replace(effects=None))
            if by_support[index]:
                effects[places(index)] += by_support[index] * (ranked.positive | (members.noun == "group"))
        return spreads, effects

    parts = map_threads(add_up, spans(len(members), -(-len(members) // MOST_TASKS)))
    return [spread for some, _ in parts for spread in some], units.variance(sum(effects for _, effects in parts))


def _reading(ranked: Ranked, metric: ScoreMetric, grouped: bool, rows: Any) -> Reading:
    """The member's value and its support in each resample."""
    reading = score_reading(ranked, metric)

    def read(sums: Array) -> Array:
        return np.stack([reading.read(sums), (sums if grouped else sums[:, 1::2]).sum(axis=1)], axis=1)

    return reading._replace(read=read, rows=rows)


def measure_pooled(members: Evaluations, metric: ScoreMetric) -> Measure:
    """The micro average of members that share their rows: each row is in the pooled ranking once for each of them."""
    units, pooled = shared_rows(members)[0], members.pooled
    value, method = pooled.value(metric), default_method(metric, units.cluster is not None)
    ranked = Ranked.of(pooled.tally, None, "this interval")
    reason = obstacle(pooled.tally, metric, value, ranked)
    if reason or units.size < 1 + 1e-9:
        return Measure(undefined(value, method, reason or "there is only one row or cluster"))
    spread = spread_of(pooled.tally, metric, value, ranked)
    effects = spread.effects.reshape(len(members), -1).sum(axis=0)
    spread = Spread(units.variance(effects), min(spread.rows, units.size), spread.bias)
    rows = np.tile(np.arange(units.rows), len(members))
    interval = score_interval(metric, value, spread, method)
    return Measure(interval, units, effects, lambda: [score_reading(ranked, metric)._replace(rows=rows)])


def measure_one_vs_one(classes: Any) -> Measure:
    """Hand and Till's AUC. For each class's scores, the other classes are weighted to be of one size."""
    units, value, method = (
        shared_rows(classes)[0],
        classes.auc_one_vs_one,
        default_method(auc, classes._design.cluster is not None),
    )
    codes, support, areas = to_host(classes._codes), classes.support, classes.one_vs_one
    present = np.flatnonzero(support).tolist()
    sizes = np.array([units.holding(codes == index) for index in present])
    if value != value or sizes.min() < 1 + 1e-9:
        reason = "there is only one class" if value != value else "a class has fewer than two rows or clusters"
        return Measure(undefined(value, method, reason))
    evened, effects = units.each / support[codes], np.zeros(units.rows)

    def rank(index: int) -> Ranked:
        rows = Rows(codes == index, to_host(classes._scores[index, :]), None, evened)
        return Ranked(rows, "higher", classes.score_type, None)

    for index in present:
        ranked = rank(index)
        outranks, outranked = (side[ranked.cells >> 1] for side in ranked.tally.gather(placements))
        own = (outranks - np.nanmean(areas[index])) * (len(present) - 1)
        effects += np.where(ranked.positive, own, outranked - areas[index][codes])
    scale = np.zeros(len(support))
    scale[present] = np.sqrt([bessel(size) for size in sizes]) / support[present] / len(present) / (len(present) - 1)
    effects *= scale[codes]
    rows = len(present) ** 2 / (1 / sizes).sum()

    def reading(ranked: Ranked) -> Reading:
        """The mean AUC against the other classes, from each row's weight in a resample."""
        evenly = score_reading(ranked, auc)

        def read(weights: Array) -> Array:
            totals = sum_by_cell(codes, weights, len(support))[:, codes]
            return evenly.read(sum_by_cell(evenly.cells, np.nan_to_num(ratio(weights, totals)), evenly.size))

        return Reading(None, units.rows, read)

    return Measure(
        around(value, units.variance(effects), rows, (0, 1), method),
        units,
        effects,
        lambda: [reading(rank(index)) for index in present],
        lambda resampled: mean_of_defined(np.stack(resampled, axis=1)),
    )
