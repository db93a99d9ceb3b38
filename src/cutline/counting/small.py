"""A few thousand rows, where the number of calls matters more than the work a row: one sort between two kernels."""

import numpy as np

from cutline.arrays import Array, steps
from cutline.counting import kernels
from cutline.counting.keys import Coding, coding_of
from cutline.counting.tally import Rows, Slice, Whole
from cutline.inputs.gate import Direction, row_squares, row_weights
from cutline.objects import lazy


def count_small(rows: Rows, direction: Direction) -> Whole:
    positive, scores, counts, sample_weight = rows
    if counts is None and sample_weight is None:
        own, weights = Rows(positive.copy(), scores.copy()), None
    else:
        own = Rows(*[None if column is None else column.copy() for column in rows])
        weights = row_weights(own.counts, own.sample_weight)
    coding = coding_of(scores.dtype, direction)
    return Whole(_SmallSlice(own, weights, coding), direction, coding.name, own)


class _SmallSlice(Slice):
    def __init__(self, rows: Rows, weights: Array | None, coding: Coding) -> None:
        self._rows, self._coding, size = rows, coding, len(rows.scores)
        bits, order = coding.bits(rows.scores), np.empty(size, np.int64)
        kernels.tag_scores(bits, coding.magnitude, coding.flip, order)
        order.sort()
        dtype = np.int64 if weights is None else weights.dtype
        tp, fp = np.empty(size + 1, dtype), np.empty(size + 1, dtype)
        while not (
            used := kernels.count_ordered(bits, rows.positive, weights, coding.magnitude, coding.flip, order, tp, fp)
        ):
            order = np.argsort(rows.scores)[:: -1 if coding.descending else 1].copy()  # the tags were too short
        self._last_rows = order
        self.tp, self.fp = tp[:used], fp[:used]
        self.positives, self.negatives = tp.item(used - 1), fp.item(used - 1)

    @lazy
    def threshold(self) -> Array:
        return self._rows.scores.take(self._last_rows[: len(self)]) + 0  # -0.0 is shown as 0.0

    @lazy
    def squares(self) -> tuple[Array, Array] | None:
        if self._rows.sample_weight is None:
            return None
        summed = _SmallSlice(self._rows, row_squares(self._rows.counts, self._rows.sample_weight), self._coding)
        return steps(summed.tp), steps(summed.fp)
