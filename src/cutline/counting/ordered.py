"""The tally of rows whose order is kept, on the host: for weights, ranks, and the scores that cannot be packed."""

from typing import Any

import numpy as np

from cutline.arrays import Array, running_sum
from cutline.counting.runs import run_starts, run_sums
from cutline.counting.sorting import sort_with_order, take_into
from cutline.counting.tally import Rows, Slice, Sorted, Tally
from cutline.inputs.design import row_squares, row_weights
from cutline.inputs.gate import Direction
from cutline.objects import lazy
from cutline.threads import map_threads


class Ordered(Sorted):
    """Holds its own copy of the rows, the most positive first, and the place that each came from."""

    def __init__(self, rows: Rows, direction: Direction, score_type: str, own: bool = False) -> None:
        rows = rows.on_host()
        self._rows = None if own else rows
        positive, scores, *weights = (None if column is None else np.ascontiguousarray(column) for column in rows)
        self._order, scores, parts = sort_with_order(scores, direction)

        def in_order(column: Array | None) -> Array | None:
            if column is None:
                return None
            ordered = np.empty_like(column)
            map_threads(lambda span: take_into(ordered[span], column, self._order[span]), parts)
            return ordered

        self._sorted = Rows(in_order(positive), scores, *map(in_order, weights))
        super().__init__(parts, direction, score_type)

    @classmethod
    def of(cls, tally: Tally, rows: Rows) -> "Ordered":
        """The `tally` of these rows if it knows their order, and else one that does."""
        return tally if isinstance(tally, cls) else cls(rows, tally.direction, tally.score_type)

    def _class_totals(self, span: slice) -> tuple[Any, Any]:
        positive, _, counts, sample_weight = self._sorted.take(span)
        if (weights := row_weights(counts, sample_weight)) is None:
            return (positives := int(np.count_nonzero(positive))), len(positive) - positives
        of_positives = weights * positive
        return of_positives.sum().item(), (weights - of_positives).sum().item()

    def _slice(self, span: slice, above: tuple[Any, Any], through: tuple[Any, Any]) -> Slice:
        return _OrderedSlice(self._sorted.take(span), above, through)

    def rows(self, purpose: str) -> Rows:
        return self._rows or Rows(*(None if column is None else self._as_given(column) for column in self._sorted))

    def ranks(self) -> Array:
        """For each row, the position of its score among the distinct scores."""
        scores = self._sorted.scores
        is_new = np.append(False, scores[1:] != scores[:-1])
        return self._as_given(is_new.cumsum(dtype=np.int32 if len(scores) < 2**30 else np.int64))

    def _as_given(self, ordered: Array) -> Array:
        column = np.empty_like(ordered)
        map_threads(lambda span: column.__setitem__(self._order[span], ordered[span]), self.spans)
        return column


class _OrderedSlice(Slice):
    def __init__(self, rows: Rows, above: tuple[Any, Any], through: tuple[Any, Any]) -> None:
        self._rows, self._starts = rows, run_starts(rows.scores)
        weights = row_weights(rows.counts, rows.sample_weight)
        if weights is None:
            tp = running_sum(rows.positive.astype(np.int64)).take(self._starts)
            tp, fp = tp + above[0], self._starts - tp + above[1]
        else:
            sums = _running_pair(*self._by_class(weights), above)
            tp, fp = map(_end_at, sums, through)
        super().__init__(tp, fp, *through)

    def _by_class(self, weights: Array) -> tuple[Array, Array]:
        of_positives = weights * self._rows.positive
        return run_sums(of_positives, self._starts), run_sums(weights - of_positives, self._starts)

    @lazy
    def threshold(self) -> Array:
        return self._rows.scores.take(self._starts[:-1]) + 0  # -0.0 ties with 0.0, and is shown as it

    @lazy
    def squares(self) -> tuple[Array, Array] | None:  # type: ignore[override]
        squares = row_squares(self._rows.counts, self._rows.sample_weight)
        return None if squares is None else self._by_class(squares)


def _running_pair(one: Array, other: Array, above: tuple[Any, Any]) -> Array:
    """Two running sums. Each addition of floats waits for the one before, so as complex numbers two cost as one."""
    sums = np.empty((len(one) + 1, 2), one.dtype)
    sums[0], sums[1:, 0], sums[1:, 1] = above, one, other
    pairs = sums.view(np.complex128)[:, 0] if one.dtype.kind == "f" else sums
    return pairs.cumsum(axis=0).view(one.dtype).reshape(sums.shape).T


def _end_at(running: Array, total: Any) -> Array:
    """End a running sum exactly at `total`: the same weights, added in another order."""
    running = np.ascontiguousarray(running)
    running[1 + running[1:].searchsorted(min(running[-1], total)) :] = total
    return running
