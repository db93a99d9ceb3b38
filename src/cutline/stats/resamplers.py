"""Two ways to redraw a sample and to say what was left out: by the cells of its tally, or by groups of its rows."""

import math
from typing import NamedTuple

import numpy as np

from cutline.arrays import Array, running_sum, steps, to_host
from cutline.counting.drawing import sum_by_cell
from cutline.counting.ranks import entries_among
from cutline.counting.tally import Rows, Slice
from cutline.inputs.design import row_weights
from cutline.inputs.gate import Direction
from cutline.stats.costs import total_at_each_cut

ROWS_A_CELL = 8  # up to here, drawing each row is quicker than NumPy's multinomial
MOST_GROUPS = 256
MOST_PIECES = 1 << 20


class Drawn(NamedTuple):
    """A stack of resamples, one a row. The running totals begin with flagging nobody."""

    tp: Array
    fp: Array
    spent: Array | None
    left_out: Array  # the share that each resample left out of each cell or group


class Cells:
    """Resamples a tally without its rows. A cell is one class at one score.

    A cell of weight W and squared weights S acts as W * W / S equal rows.
    """

    def __init__(self, whole: Slice) -> None:
        weights = np.concatenate([steps(whole.tp), steps(whole.fp)]).astype(float)
        squares = np.concatenate(whole.squared_weights())
        held = np.flatnonzero((weights > 0) & (squares > 0))
        self.weights, self.entry = weights[held], held % len(whole)
        self.rows = np.maximum(np.rint(self.weights / squares[held] * self.weights), 1).astype(np.int64)
        first_negative = int(np.searchsorted(held, len(whole)))
        self.classes = slice(first_negative), slice(first_negative, None)
        self.reached = [np.searchsorted(self.entry[side], np.arange(len(whole) + 1)) for side in self.classes]

    def draw(self, count: int, rng: np.random.Generator) -> Drawn:
        cells, total = len(self.rows), int(self.rows.sum())
        if total <= ROWS_A_CELL * cells:
            times = _count_picks(np.repeat(np.arange(cells), self.rows), cells, count, rng)
        else:
            times = rng.multinomial(total, self.rows / total, count)
        drawn = times * (self.weights / self.rows)
        tp, fp = (running_sum(drawn[:, side]).take(ends, axis=1) for side, ends in zip(self.classes, self.reached))
        # Each draw from a cell of c rows passes over a given one with probability 1 - 1/c.
        return Drawn(tp, fp, None, times == 0 if total == cells else (1 - 1 / self.rows) ** times)

    def measure(self, left_out: Array, chosen: Array) -> Array:
        """The true and false positives, the positives and the negatives that each resample left out."""
        left = left_out * self.weights
        flagged = left * (self.entry < chosen[:, None])
        return np.array([weights[:, side].sum(axis=1) for weights in (flagged, left) for side in self.classes])


class Groups:
    """Resamples whole rows, or whole clusters. Where they are many, they are first dealt at random into groups.

    Each table holds one group a row, and its running total at each threshold.
    """

    spent: Array | None = None  # of the cost by row that the search needs

    def __init__(
        self, rows: Rows, cluster: Array | None, thresholds: Array, direction: Direction, rng: np.random.Generator
    ) -> None:
        rows = Rows(*(None if column is None else to_host(column) for column in rows))
        entry, self._pieces = entries_among(rows.scores, thresholds, direction), None
        if cluster is None and rows.counts is not None:  # the repeats of a row are drawn apart
            self._pieces = np.minimum(rows.counts, max(MOST_PIECES // len(entry), 1))
            entry = np.repeat(entry, self._pieces)
        units = len(entry) if cluster is None else int(cluster.max()) + 1
        dealt = units > MOST_GROUPS
        group = rng.integers(MOST_GROUPS, size=units, dtype=np.int32) if dealt else np.arange(units)
        self.sizes = np.bincount(group)  # in rows or clusters
        self._shape = len(self.sizes), len(thresholds)
        group *= len(thresholds)
        entry += group if cluster is None else group.take(cluster)
        self._cell = entry
        weights = row_weights(rows.counts, rows.sample_weight)
        by_class = (side if weights is None else side * weights for side in (rows.positive, ~rows.positive))
        self.tp, self.fp = (running_sum(self._sums(side)) for side in by_class)

    def totals(self, if_flagged: Array, if_not: Array) -> Array:
        """The table of a cost by row."""
        return total_at_each_cut(self._sums(if_flagged), self._sums(if_not))

    def _sums(self, values: Array) -> Array:
        values = values if self._pieces is None else np.repeat(values / self._pieces, self._pieces)
        return np.bincount(self._cell, values, math.prod(self._shape)).reshape(self._shape)

    def draw(self, count: int, rng: np.random.Generator) -> Drawn:
        times = _count_picks(np.arange(len(self.tp)), len(self.tp), count, rng).astype(float)
        return Drawn(times @ self.tp, times @ self.fp, None if self.spent is None else times @ self.spent, times == 0)

    def measure(self, left_out: Array, chosen: Array) -> Array:
        ends = (chosen, np.full_like(chosen, -1))
        return np.array([(left_out * table[:, end].T).sum(axis=1) for end in ends for table in (self.tp, self.fp)])


def _count_picks(owner: Array, owners: int, count: int, rng: np.random.Generator) -> Array:
    """Draw as many rows as there are, `count` times over, and count the draws by the `owner` of each row."""
    return sum_by_cell(owner.take(rng.integers(len(owner), size=(count, len(owner)))), None, owners)
