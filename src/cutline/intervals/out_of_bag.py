"""Choose the cut again in each resample, and measure it on the rows that the resample left out.

The counts left out are pooled over all resamples, so that a metric is computed once and not averaged.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cutline.arrays import Array, running_sum, steps
from cutline.counting.coarse import coarsen
from cutline.counting.lookup import entries_among
from cutline.counting.samples import Sample
from cutline.counting.tally import Slice
from cutline.inputs.design import effective_size
from cutline.intervals.resampling import Draws, redraw
from cutline.intervals.table_samples import AtThreshold
from cutline.stats.costs import PricedRows, total_at_each_cut
from cutline.stats.count_metric import CountMetric
from cutline.stats.counts import TwoByTwo
from cutline.stats.group_floors import InEachGroup
from cutline.stats.search import Condition, Floor, gains

MOST_THRESHOLDS = 1024
MOST_WHERE_SLOW = 256  # each group has its own curve, and a user's function may have to be called for each table
MOST_BUNDLES = 256
MOST_PIECES = 1 << 20


class Bags:
    """What is redrawn: some units, each with a number of rows that are drawn apart."""

    rows: Array

    def running(self, times: Array) -> tuple[Array, Array]:
        """The true and false positives of each resample at each threshold, flagging nobody first."""
        raise NotImplementedError

    def left_out(self, times: Array) -> Array:
        """The share of each unit. A draw from one of c rows passes over a given row with probability 1 - 1/c."""
        return times == 0 if self.rows.max() == 1 else (1 - 1 / self.rows) ** times

    def measure(self, left_out: Array, chosen: Array) -> Array:
        """The true and false positives, the positives and the negatives that each resample left out."""
        raise NotImplementedError

    def for_resamples(self, metric: CountMetric, times: Array) -> CountMetric:
        return metric

    def condition(self, given: Condition, times: Array) -> Condition:
        return given._replace(metric=self.for_resamples(given.metric, times)) if isinstance(given, Floor) else given

    def choose(self, times: Array, objective: CountMetric, conditions: Sequence[Condition]) -> "Chosen":
        """The best entry of each resample, by the rules of `search`."""
        tp, fp = self.running(times)
        objective, conditions = self.for_resamples(objective, times), [self.condition(c, times) for c in conditions]
        gain = gains(objective, conditions, _curves(tp, fp, objective, conditions), objective.sign)
        observed = np.where((tp + fp > 0) & (gain == gain), gain, -np.inf)
        entry = observed.argmax(axis=1)
        top = observed[np.arange(len(entry)), entry]
        nobody = gain[:, 0] > top
        return Chosen(np.where(nobody, 0, entry), nobody | (top > -np.inf), tp, fp)


class Chosen(NamedTuple):
    """Of each resample: its cut's entry in the tally (0 flags nobody), whether it has one, and its curve."""

    entry: Array
    found: Array
    tp: Array
    fp: Array

    @property
    def both_classes(self) -> Array:
        return (self.tp[:, -1] > 0) & (self.fp[:, -1] > 0)


def _curves(tp: Array, fp: Array, objective: CountMetric, conditions: Sequence[Condition]) -> TwoByTwo[Array]:
    totals = [running[:, -1:] for running in (tp, fp)]
    if not all(metric.takes_arrays for metric in (objective, *(each.metric for each in conditions))):
        totals = [np.broadcast_to(total, tp.shape) for total in totals]
    return TwoByTwo(tp, fp, *totals)


class _Judged(NamedTuple):
    """A condition whose answer for a stack of resamples is known."""

    metric: CountMetric
    allowed: Array

    def holds(self, counts: TwoByTwo[Array]) -> Array:
        return self.allowed


class CellBags(Bags):
    """A tally without its rows. A unit is one class at one score, and acts as its effective number of equal rows."""

    def __init__(self, whole: Slice) -> None:
        weights = np.concatenate([steps(whole.tp), steps(whole.fp)]).astype(float)
        squares = np.concatenate(whole.squared_weights())
        held = np.flatnonzero((weights > 0) & (squares > 0))
        self._weights, self._entry = weights[held], held % len(whole)
        self.rows = np.maximum(np.rint(effective_size(self._weights, squares[held])), 1).astype(np.int64)
        first_negative = int(np.searchsorted(held, len(whole)))
        self._classes = slice(first_negative), slice(first_negative, None)
        self._reached = [np.searchsorted(self._entry[side], np.arange(len(whole) + 1)) for side in self._classes]

    def running(self, times: Array) -> tuple[Array, Array]:
        drawn = times * (self._weights / self.rows)
        tp, fp = (running_sum(drawn[:, side]).take(ends, axis=1) for side, ends in zip(self._classes, self._reached))
        return tp, fp

    def measure(self, left_out: Array, chosen: Array) -> Array:
        left = left_out * self._weights
        flagged = left * (self._entry < chosen[:, None])
        return np.array([weights[:, side].sum(axis=1) for weights in (flagged, left) for side in self._classes])


class RowBags(Bags):
    """Whole rows, or whole clusters. Where they are many, they are first dealt at random into bundles.

    Each table has a line for each bundle, with its running total at each threshold.
    """

    def __init__(self, sample: Sample, thresholds: Array, draws: Draws) -> None:
        rows, design = sample.with_rows("resampling clusters, groups or costs by row")
        entry, self._pieces = entries_among(rows.scores, thresholds, sample.tally.direction), None
        if design.cluster is None and rows.counts is not None:  # the repeats of a row are drawn apart
            self._pieces = np.minimum(rows.counts, max(MOST_PIECES // len(entry), 1))
            entry = np.repeat(entry, self._pieces)
        units, random = (
            len(entry) if design.cluster is None else int(design.cluster.max()) + 1,
            draws.stream(draws.resamples),
        )
        bundle = random.integers(MOST_BUNDLES, size=units, dtype=np.int32) if units > MOST_BUNDLES else np.arange(units)
        self.sizes = np.bincount(bundle)  # in rows or clusters
        self.rows, self._shape = np.ones_like(self.sizes), (len(self.sizes), len(thresholds))
        bundle *= len(thresholds)
        self._cell = entry + (bundle if design.cluster is None else bundle.take(design.cluster))
        self._weights = [design.weigh(side) for side in (rows.positive, ~rows.positive)]
        self._tp, self._fp = (running_sum(self._sums(side)) for side in self._weights)
        self._costs: dict[PricedRows, Array] = {}

    def costs(self, cost: PricedRows) -> Array:
        if cost not in self._costs:
            self._costs[cost] = total_at_each_cut(self._sums(cost.if_flagged), self._sums(cost.if_not))
        return self._costs[cost]

    def _sums(self, values: Array, places: Array | slice = slice(None)) -> Array:
        cells, values = self._cell, values[places]
        if self._pieces is None:
            cells = cells[places]
        else:
            pieces, ends = self._pieces[places], self._pieces.cumsum()[places]
            values = np.repeat(values / pieces, pieces)
            cells = cells[np.repeat(ends - pieces.cumsum(), pieces) + np.arange(len(values))]
        return np.bincount(cells, values, math.prod(self._shape)).reshape(self._shape)

    def condition(self, given: Condition, times: Array) -> Condition:
        """Floors in each group are judged on that group's part of each resample."""
        if not isinstance(given, InEachGroup):
            return super().condition(given, times)
        allowed = np.ones((len(times), self._shape[1] + 1), bool)
        for group, conditions in enumerate(given.conditions):
            tp, fp = (times @ running_sum(self._sums(side, given.samples.places(group))) for side in self._weights)
            curves = _curves(tp, fp, given.metric, conditions)
            for each in conditions:
                allowed &= each.holds(curves)
        return _Judged(given.metric, allowed)

    def running(self, times: Array) -> tuple[Array, Array]:
        return times @ self._tp, times @ self._fp

    def measure(self, left_out: Array, chosen: Array) -> Array:
        ends = (chosen, np.full_like(chosen, -1))
        return np.array([(left_out * table[:, end].T).sum(axis=1) for end in ends for table in (self._tp, self._fp)])

    def for_resamples(self, metric: CountMetric, times: Array) -> CountMetric:
        """A cost by row does not follow from a resample's counts, so it is worked out here."""
        if not isinstance(metric, PricedRows):
            return metric
        totals = times @ self.costs(metric)
        return CountMetric(lambda counts: totals, metric.title, best=metric.best, bounds=metric.bounds)


class OutOfBag(NamedTuple):
    """Of the resamples that had a cut: its entry in the tally (0 flags nobody), and what was left out."""

    chosen: Array
    left_out: Array
    measured: Array  # tp, fp, positives and negatives, one resample a column
    without_cut: int  # resamples that held both classes, but no threshold that met the floors


def out_of_bag(
    bags: Bags, width: int, objective: CountMetric, conditions: Sequence[Condition], draws: Draws
) -> OutOfBag:
    """Resamples that lack a class, in the bag or out of it, are passed over."""

    def choose(times: Array) -> Array:
        chosen, left_out = bags.choose(times, objective, conditions), bags.left_out(times)
        left = bags.measure(left_out, chosen.entry)
        both_classes = chosen.both_classes & (left[2:] > 0).all(axis=0)
        return np.column_stack([chosen.found, chosen.entry, left.T, left_out])[both_classes]

    lines = redraw(bags.rows, draws, 2 * width, choose)
    used = lines[lines[:, 0] > 0]
    return OutOfBag(used[:, 1].astype(np.intp), used[:, 6:], used[:, 2:6].T, len(lines) - len(used))


def needs_rows(sample: Sample, metrics: Sequence[CountMetric], conditions: Sequence[Condition]) -> bool:
    """Clusters, groups and costs by row are resampled from the rows, and all else from the tally."""
    priced = any(isinstance(each, PricedRows) for each in (*metrics, *(one.metric for one in conditions)))
    return sample.clustered or priced or any(isinstance(each, InEachGroup) for each in conditions)


def bags_around(
    cut: AtThreshold, objective: CountMetric, conditions: Sequence[Condition], draws: Draws, by_row: bool
) -> tuple[Slice, Bags]:
    """The tally, coarsened but for the stretch near the cut, and what is redrawn."""
    quick = all(each.takes_arrays for each in (objective, *(one.metric for one in conditions)))
    quick = quick and not any(isinstance(each, InEachGroup) for each in conditions)
    most = MOST_THRESHOLDS if quick else MOST_WHERE_SLOW
    whole = coarsen(cut.sample.tally, most, near=(cut.counts.tp, cut.counts.fp))
    return whole, RowBags(cut.sample, whole.threshold, draws) if by_row else CellBags(whole)
