"""The measure of one 2x2 table.

Sampling weights turn each cell into an effective number of rows of a typical weight. Clusters stretch z by the root
of the metric's design effect. With equal weights and clusters of one row, both leave the plain interval.
"""

import math
from collections.abc import Callable, Mapping
from functools import cache, partial

import numpy as np

from cutline.arrays import Array
from cutline.inputs.design import Design
from cutline.intervals.interval import (
    Basis,
    Interval,
    modified_wilson_bounds,
    normal_tail,
    square_and_add,
    undefined,
    wilson_bound,
    wilson_bounds,
)
from cutline.intervals.measure import Measure
from cutline.intervals.table_samples import TableSample
from cutline.stats.count_metric import CountMetric, Share
from cutline.stats.counts import of_cells
from cutline.stats.keys import resolve
from cutline.stats.metric import Bounds

Read = Callable[[Array], Array]  # tables, as tp, fp, fn and tn along the last axis -> a metric of each
OTHER_CALL, OTHER_CLASS = np.array([2, 3, 0, 1]), np.array([1, 0, 3, 2])  # for each cell, its neighbours


class TableMeasure(Measure):
    """With a `prevalence`, which is taken as known, the metric is that of the table rescaled to it."""

    of_calls = True

    def __init__(
        self,
        table: TableSample,
        metric: CountMetric,
        value: float,
        by_row: bool = False,
        prevalence: float | None = None,
    ) -> None:
        self.table, self.metric, self.value, self._of = table, metric, value, metric
        self._by_row = by_row or table.clustered
        self._prevalence = None if metric.within_classes else prevalence
        self._read = reader(metric, self._prevalence)

    @property
    def design(self) -> Design:
        table = self.table
        return table.rows[0] if self._by_row else Design.of_cells(table.counts.as_cells(), table.squares)

    @property
    def cells(self) -> Array | None:
        return self.table.rows[1] if self._by_row else None

    @property
    def cell_count(self) -> int:
        return 4

    def read(self, sums: Array) -> Array:
        return self._read(sums)

    @property
    def basis(self) -> Basis:
        table, title = self.table, self.metric.title + " at the assumed prevalence" * (self._prevalence is not None)
        return Basis(title, not np.array_equal(table.squares, table.counts.as_cells()), table.clustered)

    def influence(self) -> Array:
        return padded_influence(self.table, self._read)[self.table.rows[1]]

    @property
    def design_effect(self) -> float:
        return self.design.design_effect(self.influence()) if self.table.clustered else 1.0

    def closed_form(self) -> Interval:
        table = self.table
        if self._prevalence is None:
            interval = table_interval(table, self._of, self.design_effect, self.value)
        else:
            interval = _EffectiveTable(table, self.design_effect).region(self.value, self._read, self._of.bounds)
        reasons = {
            table.counts.why_undefined(): self.value != self.value,
            "the prevalence is taken as known": self._prevalence is not None and self._of.best is None,
            "the table is empty": not table.counts.total,
            "all the rows are in one cluster": table.clustered and self.design.units <= 1,
        }
        return next((undefined(self.value, interval.method, why) for why, holds in reasons.items() if holds), interval)

    def other_forms(self) -> Mapping[str, Callable[[Interval], Interval]]:
        sides = share_cells(self._of)
        if sides is None:
            return {"log": _log_method} if self._of.bounds == (0, math.inf) and not self._of.is_total else {}
        if self._prevalence is not None:
            is_predictive = (sides[0] + sides[1]).sum() == 2
            return {"logit": _logit_method} if is_predictive else {}
        plain = partial(table_interval, self.table, self._of, value=self.value, plain=True)
        return {
            "wilson": lambda _: plain(self.design_effect),
            "exact": lambda _: _clopper_pearson(plain(self.design_effect)),
        }

    def hits(self) -> Array | None:
        if (sides := share_cells(self._of)) is None or self._of.best is None:
            return None
        among = sides[0] + sides[1]
        return sides[0].astype(bool)[self.table.rows[1]] if (among == among[OTHER_CALL]).all() else None


def table_interval(
    table: TableSample, metric: CountMetric, design_effect: float, value: float | None = None, plain: bool = False
) -> Interval:
    """The closed form that the metric's declaration leads to. `value` is the metric's, if that is known.

    A proportion has Wilson's own interval if it is `plain`, and else the modified one.
    """
    value = metric(table.counts) if value is None else value

    def of(name: str, plain: bool = False) -> Interval:
        return table_interval(table, resolve(name, CountMetric), design_effect, plain=plain)

    if through := metric.through:
        return of(through.source).mapped(value, lambda x: through.function(x, table.counts.total), through.method)
    if metric.difference_of:
        one, other = (of(name, plain=True) for name in metric.difference_of)
        return square_and_add(one, other, 0.0, "newcombe")._replace(value=value)
    effective = _EffectiveTable(table, design_effect)
    if sides := share_cells(metric):
        return effective.proportion(np.array(sides), plain)._replace(value=value)
    return effective.region(value, reader(metric), metric.bounds)


def reader(metric: CountMetric, prevalence: float | None = None) -> Read:
    def read(cells: Array) -> Array:
        with np.errstate(all="ignore"):
            return metric(of_cells(cells) if prevalence is None else of_cells(cells).rescaled(prevalence))

    return read


def padded_influence(table: TableSample, read: Read) -> Array:
    """The influence of each cell, with half a row more in each so that none is empty."""
    effective = _EffectiveTable(table, 1.0)
    return np.nan_to_num(_influence(read, effective.cells + effective.typical / 2), posinf=0, neginf=0)


def _influence(read: Read, cells: Array) -> Array:
    """The change in a metric for each unit of weight that moves into a cell, the total staying the same."""
    total, step = cells.sum(), 1e-5 * np.diag(cells)
    moved = np.concatenate([cells + step, cells - step])
    up, down = read(moved * (total / moved.sum(axis=1, keepdims=True))).reshape(2, 4)
    with np.errstate(all="ignore"):
        return np.where(cells > 0, (up - down) / (2e-5 * cells), 0.0)


_ONE_ROW_EACH = of_cells(np.eye(4))


def share_cells(metric: CountMetric) -> tuple[Array, Array] | None:
    """For a proportion: which cells are its hits, and which its misses."""
    share = metric.formula(_ONE_ROW_EACH) if metric.exact else None
    return (share.part, share.whole - share.part) if isinstance(share, Share) else None


class _EffectiveTable:
    """The four cells, and the weight of a typical row in each. One unseen row steadies that where the rows are few."""

    def __init__(self, table: TableSample, design_effect: float) -> None:
        self.cells, self.squares, self.stretch = table.counts.as_cells(), table.squares, math.sqrt(design_effect)
        overall = self.squares.sum() / self.cells.sum() if self.cells.any() else 1.0
        weight, squares = (column + column[OTHER_CALL] for column in (self.cells, self.squares))
        of_class = np.divide(squares, weight, out=np.full(4, overall), where=weight > 0)
        seen = (self.squares + of_class**2) / (self.cells + of_class)
        # Where the other class weighs its flagged and unflagged rows differently, this one may too.
        unseen = np.maximum(of_class, seen[OTHER_CALL] * (seen / seen[OTHER_CALL])[OTHER_CLASS])
        self._padded = self.cells + unseen, self.squares + unseen**2
        self.typical = self._padded[1] / self._padded[0]

    def proportion(self, sides: Array, plain: bool) -> Interval:
        """Wilson's interval for the effective hits among the effective rows, with the odds then weighted back."""
        method, wilson = ("wilson", wilson_bounds) if plain else ("modified-wilson", modified_wilson_bounds)
        hit, miss = (sides @ self.cells).tolist()
        if not hit + miss:
            return undefined(math.nan, method, "no rows")
        hit_weight, miss_weight = ((sides @ self._padded[1]) / (sides @ self._padded[0])).tolist()
        trials, value = hit / hit_weight + miss / miss_weight, hit / (hit + miss)

        def bounds(z: float) -> Bounds:
            shares = wilson(hit / hit_weight / trials, trials, z * self.stretch)
            low, high = (p * hit_weight / (p * hit_weight + (1 - p) * miss_weight) for p in shares)
            return low, high

        variance = (sides @ self.squares) @ [(1 - value) ** 2, value**2] / (hit + miss) ** 2
        return Interval(value, self.stretch * math.sqrt(variance), bounds, method)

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
        variance = self.squares @ _influence(read, self.cells) ** 2 if finite else math.inf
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


def _log_method(default: Interval) -> Interval:
    """Of a ratio: its logarithm give or take z standard errors, which are those of the delta method."""
    value, se = default.value, default.se
    if not (0 < value < math.inf and se > 1e-9 * value):
        return undefined(value, "log", "a cell is empty; the default method gives one")
    return Interval(value, se, lambda z: (value * math.exp(-z * se / value), value * math.exp(z * se / value)), "log")


def _logit_method(default: Interval) -> Interval:
    """Of a predictive value at a known prevalence: the log method on its odds."""
    value = default.value
    odds = value / (1 - value) if value < 1 else math.inf
    of_odds = _log_method(default._replace(value=odds, se=default.se * (1 + odds) ** 2))
    return of_odds.mapped(value, lambda odds: odds / (1 + odds), "logit")._replace(se=default.se)


def _clopper_pearson(wilson: Interval) -> Interval:
    """At the number of trials that the Wilson interval stands for, which for plain counts is the number of rows."""
    from scipy.special import betaincinv

    (low, high), value = wilson.bounds(1.0), wilson.value
    bound = high if value < 0.5 else low
    trials = bound * (1 - bound) / (bound - value) ** 2
    hits, misses = value * trials, (1 - value) * trials

    def bounds(z: float) -> Bounds:
        low = betaincinv(hits, misses + 1, normal_tail(z)) if hits else 0.0
        return low, betaincinv(hits + 1, misses, normal_tail(-z)) if misses else 1.0

    return wilson._replace(bounds=bounds, method="exact")
