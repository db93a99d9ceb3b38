"""Intervals for the metrics at one threshold.

Sampling weights turn each cell into an effective number of rows of a typical weight. Clusters stretch z by the root
of the metric's design effect. With equal weights and clusters of one row, both leave the plain interval.
"""

import math
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from cutline.arrays import Array
from cutline.counting.units import Units
from cutline.errors import InputError
from cutline.stats.bootstrap import Draws, Reading, percentile_estimate, resample
from cutline.stats.counts import CELLS, AtPrevalence, Counts
from cutline.stats.estimate import (
    Bounds,
    Estimate,
    Interval,
    check_level,
    choose_method,
    difference,
    undefined,
    wilson_bound,
    wilson_bounds,
)
from cutline.stats.metric import CountMetric, Share, UserMetric

Read = Callable[[Array], Array]  # tables, as tp, fp, fn and tn along the last axis -> a metric of each
OTHER_CALL, OTHER_CLASS = np.array([2, 3, 0, 1]), np.array([1, 0, 3, 2])  # for each cell, its neighbours
WITHIN_CLASSES = (
    Counts.recall, Counts.specificity, Counts.fallout, Counts.miss_rate, Counts.youden, Counts.balanced_accuracy,
)  # fmt: skip


def estimate_at_threshold(
    counts: Counts, metric: CountMetric, level: float, method: str | None, **options: Any
) -> Estimate:
    check_level(level)
    draws = Draws.asked(method, options)
    if np.ndim(counts.tp):
        raise InputError("an interval is for one table, but these are many. Take one, such as .at(0.5), first.")
    if getattr(metric, "by_row", False):
        from cutline.stats.cost_intervals import estimate_cost

        return estimate_cost(counts, metric, level, method, draws)
    interval = table_interval(counts, metric)
    exact = ["exact"] if interval.method == "wilson" and share_cells(metric) else []
    method = choose_method(method, [interval.method, *exact, "bootstrap"], metric.name)
    if method == interval.method:
        return interval.at(level)
    if math.isnan(interval.se) and interval.note:
        return interval._replace(method=method).at(level)
    if method == "exact":
        return _clopper_pearson(interval, level)
    observed, read = _observed(counts, metric)
    if observed._clustered:
        units, cells = observed._cell_rows()
    else:
        units, cells = Units.of_cells(cells_of(observed), cells_of(observed.squares)), None
    return percentile_estimate(interval.value, resample(units, [Reading(cells, 4, read)], draws)[0], level)


def table_interval(counts: Counts, metric: CountMetric, design_effect: float | None = None) -> Interval:
    """The closed form for one table. The design effect is that of its own clusters, unless one is given."""
    if isinstance(counts, AtPrevalence) and metric in WITHIN_CLASSES:
        return table_interval(counts.observed, metric, design_effect)
    value = counts.value(metric)
    observed, read = _observed(counts, metric)
    if design_effect is None:
        design_effect = table_design_effect(counts, metric)
    table = _Table(observed, math.sqrt(design_effect))
    if observed is not counts:
        interval = table.region(value, read, metric.bounds)
    elif metric is Counts.f1:
        jaccard = table.proportion(Counts.jaccard)
        interval = jaccard.mapped(value, lambda j: 2 * j / (1 + j), 2 / (1 + jaccard.value) ** 2, "jaccard-wilson")
    elif metric in (Counts.youden, Counts.balanced_accuracy):
        youden = difference(table.proportion(Counts.recall), table.proportion(Counts.fallout), 0.0, "newcombe")
        halved = youden.mapped(value, lambda j: (1 + j) / 2, 0.5, "newcombe")
        interval = youden._replace(value=value) if metric is Counts.youden else halved
    elif metric is Counts.flagged:
        interval = table.proportion(Counts.flagged_share)
        interval = interval.mapped(value, lambda share: share * counts.total, counts.total, "wilson")
    elif share_cells(metric):
        interval = table.proportion(metric)._replace(value=value)
    else:
        interval = table.region(value, read, metric.bounds)
    if value != value:
        return undefined(value, interval.method, observed.why_undefined())
    if observed is not counts and metric is Counts.prevalence:
        return undefined(value, interval.method, "the prevalence is taken as known")
    if not observed.total:
        return undefined(value, interval.method, "the table is empty")
    if observed._clustered and observed._cell_rows()[0].size <= 1:
        return undefined(value, interval.method, "all the rows are in one cluster")
    return interval


def table_design_effect(counts: Counts, metric: CountMetric) -> float:
    """How many times the table's clusters multiply the variance of `metric`."""
    observed, read = _observed(counts, metric)
    if not observed._clustered:
        return 1.0
    units, cells = observed._cell_rows()
    return units.design_effect(padded_effects(observed, read)[cells])


def padded_effects(counts: Counts, read: Read) -> Array:
    """The effect of each cell, with half a row more in each so that none is empty."""
    table = _Table(counts, 1.0)
    return np.nan_to_num(cell_effects(read, table.cells + table.typical / 2), posinf=0, neginf=0)


def cells_of(counts: Counts) -> Array:
    return np.array([getattr(counts, cell) for cell in CELLS], np.float64).T


def tables_of(cells: Array) -> Counts:
    tp, fp, fn, tn = (np.asarray(cells[..., index], np.float64) for index in range(4))
    return Counts._of(tp, fp, tp + fn, fp + tn, fn=fn, tn=tn)


def one_table(cells: Array, squares: Array) -> Counts:
    """From the weight, and the squared weights, in each cell."""
    counts, squared = (Counts(**dict(zip(CELLS, column.tolist()))) for column in (cells, squares))
    vars(counts)["squares"] = squared
    return counts


def reader(metric: CountMetric, prevalence: float | None = None) -> Read:
    def read(cells: Array) -> Array:
        with np.errstate(all="ignore"):
            tables = tables_of(cells)
            return metric(tables if prevalence is None else AtPrevalence.rescale(tables, prevalence))

    return read


def cell_effects(read: Read, cells: Array) -> Array:
    """The change in a metric for each unit of weight that moves into a cell, the total staying the same."""
    total, step = cells.sum(), 1e-5 * np.diag(cells)
    moved = np.concatenate([cells + step, cells - step])
    up, down = read(moved * (total / moved.sum(axis=1, keepdims=True))).reshape(2, 4)
    with np.errstate(all="ignore"):
        return np.where(cells > 0, (up - down) / (2e-5 * cells), 0.0)


def share_cells(metric: CountMetric) -> tuple[Array, Array] | None:
    """For a proportion: which cells are its hits, and which its misses."""
    share = None if isinstance(metric, UserMetric) else metric.formula(_one_row_each())
    return (share.part, share.whole - share.part) if isinstance(share, Share) else None


@cache
def _one_row_each() -> Counts:
    return tables_of(np.eye(4))


def _observed(counts: Counts, metric: CountMetric) -> tuple[Counts, Read]:
    """The table that was sampled, and how the metric follows from tables like it."""
    observed = counts
    while isinstance(observed, AtPrevalence):
        observed = observed.observed
    return observed, reader(metric, counts.assumed if isinstance(counts, AtPrevalence) else None)


class _Table:
    """The four cells, and the weight of a typical row in each. One unseen row steadies that where the rows are few."""

    def __init__(self, counts: Counts, stretch: float) -> None:
        self.cells, self.stretch = cells_of(counts), stretch
        self.squares = cells_of(counts.squares)
        overall = self.squares.sum() / self.cells.sum() if counts.total else 1.0
        weight, squares = (column + column[OTHER_CALL] for column in (self.cells, self.squares))
        of_class = np.divide(squares, weight, out=np.full(4, overall), where=weight > 0)
        seen = (self.squares + of_class**2) / (self.cells + of_class)
        # Where the other class weighs its flagged and unflagged rows differently, this one may too.
        unseen = np.maximum(of_class, seen[OTHER_CALL] * (seen / seen[OTHER_CALL])[OTHER_CLASS])
        self._padded = self.cells + unseen, self.squares + unseen**2
        self.typical = self._padded[1] / self._padded[0]

    def proportion(self, metric: CountMetric) -> Interval:
        """Wilson's interval for the effective hits among the effective rows, with the odds then weighted back."""
        sides = np.array(share_cells(metric))
        hit, miss = (sides @ self.cells).tolist()
        if not hit + miss:
            return undefined(math.nan, "wilson", "no rows")
        hit_weight, miss_weight = ((sides @ self._padded[1]) / (sides @ self._padded[0])).tolist()
        trials, value = hit / hit_weight + miss / miss_weight, hit / (hit + miss)

        def bounds(z: float) -> Bounds:
            shares = wilson_bounds(hit / hit_weight / trials, trials, z * self.stretch)
            low, high = (p * hit_weight / (p * hit_weight + (1 - p) * miss_weight) for p in shares)
            return low, high

        variance = (sides @ self.squares) @ [(1 - value) ** 2, value**2] / (hit + miss) ** 2
        return Interval(value, self.stretch * math.sqrt(variance), bounds, "wilson")

    def region(self, value: float, read: Read, limits: Bounds) -> Interval:
        """The least and the most that the metric comes to over the tables within z of this one.

        A table is its prevalence, recall and fall-out. Each has Wilson's z, and the three add in squares.
        """
        tp, fp, fn, tn = (self.cells / self.typical).tolist()
        shares = [
            (hit / (hit + miss) if hit + miss else 0.5, hit + miss)
            for hit, miss in ((tp + fn, fp + tn), (tp, fn), (fp, tn))
        ]

        def bounds(z: float) -> Bounds:
            moves = zip(shares, z * self.stretch * _directions())
            prevalence, recall, fallout = (_moved(*share, move) for share, move in moves)
            others = 1 - prevalence
            cells = [prevalence * recall, others * fallout, prevalence * (1 - recall), others * (1 - fallout)]
            tables = np.array(cells) * self.typical[:, None]
            values = np.append(read((tables * (self.cells.sum() / tables.sum(axis=0))).T), value)
            return max(np.fmin.reduce(values), limits[0]), min(np.fmax.reduce(values), limits[1])

        finite = math.isfinite(value) and self.cells.any()
        variance = self.squares @ cell_effects(read, self.cells) ** 2 if finite else math.inf
        return Interval(value, self.stretch * math.sqrt(variance), bounds, "wilson-region")


def _moved(share: float, trials: float, z: Array) -> Array:
    """Wilson's bound. One or two rare rows are common at a far lower rate, so toward that side it reaches further."""
    rare = max(min(share, 1 - share) * trials, 1.0)
    further = np.where(z * (share - 0.5) > 0, 1 + 0.7 / rare**2, 1.0)
    return wilson_bound(share, trials, z * further).clip(0, 1)


@cache
def _directions() -> Array:
    """Points on the unit sphere, close enough that a bound falls short by under 0.3% of its distance."""
    tilt, turn = np.meshgrid(np.linspace(0, np.pi, 33), np.arange(64) * np.pi / 32)
    points = np.array([np.cos(tilt), np.sin(tilt) * np.cos(turn), np.sin(tilt) * np.sin(turn)]).reshape(3, -1)
    return points + 1e-100  # never exactly 0, where a class without rows would give 0 / 0


def _clopper_pearson(wilson: Interval, level: float) -> Estimate:
    """At the number of trials that the Wilson interval stands for, which for plain counts is the number of rows."""
    from scipy.special import betaincinv

    (low, high), value = wilson.bounds(1.0), wilson.value
    bound = high if value < 0.5 else low
    trials = bound * (1 - bound) / (bound - value) ** 2
    hits, misses, tail = value * trials, (1 - value) * trials, (1 - level) / 2
    low = float(betaincinv(hits, misses + 1, tail)) if hits else 0.0
    high = float(betaincinv(hits + 1, misses, 1 - tail)) if misses else 1.0
    return Estimate(value, low, high, wilson.se, level, "exact")
