"""The compiled builder: deal the rows to buckets of neighbouring scores, then sort and count each in the cache.

The buckets keep their rows in the order given. So ten bytes a row hold both the tally and the result's own copy
of its rows, and a statistic that is asked once stores nothing more.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from cutline.arrays import Array
from cutline.counting import kernels
from cutline.counting import tally as tallies
from cutline.counting.keys import Coding, Plan, coding_of
from cutline.counting.tally import Answer, Rows, Slice, Tally
from cutline.inputs.gate import Direction, row_squares, row_weights
from cutline.objects import lazy
from cutline.threads import map_threads, spans

SHARE_ROWS = 1 << 17  # what one thread deals at a time
THREADED_FOLD_ROWS = 1 << 16  # fewer do not repay waking a thread


class Dealt(Tally):
    """Bucket b holds `_packed[_edges[b]:_edges[b + 1]]`, and `_above[b]` are the positives and negatives before it."""

    _counts: Array | None = None
    _sample_weight: Array | None = None

    def __init__(self, rows: Rows, direction: Direction, plan: Plan | None = None) -> None:
        positive, scores, counts, sample_weight = rows
        self.direction = direction
        self._coding = coding = coding_of(scores.dtype, direction)
        self.score_type = coding.name
        self._bucket_of, self._packed = np.empty(len(scores), np.uint8), np.empty(len(scores), coding.unsigned)
        self._sorted: dict[int, tuple[Array, Array | None, Array | None]] = {}
        if plan is None:
            first, first_positives, positives = kernels.pack_by_sign(
                coding.bits(scores), np.ascontiguousarray(positive), coding.magnitude, coding.flip,
                self._bucket_of, self._packed,
            )  # fmt: skip
            self._edges, self._negative_buckets = [0, first, len(scores)], 1
            self._above = [(0, 0), (first_positives, first - first_positives), (positives, len(scores) - positives)]
        else:
            self._deal(positive, scores, plan)
        if counts is not None or sample_weight is not None:
            self._weigh(counts, sample_weight)
        self.positives, self.negatives = self._above[-1]

    def _deal(self, positive: Array, scores: Array, plan: Plan) -> None:
        coding = self._coding
        shares = spans(len(scores), max(SHARE_ROWS, len(scores) // 64))
        sizes = np.zeros((len(shares), plan.buckets, 2), np.int64)

        def share(index: int) -> tuple[Array, Array, int, int]:
            span = shares[index]
            return coding.bits(scores[span]), np.ascontiguousarray(positive[span]), coding.magnitude, coding.flip

        bucket_of = [self._bucket_of[span] for span in shares]
        map_threads(lambda i: kernels.assign(*share(i), tuple(plan), bucket_of[i], sizes[i]), range(len(shares)))
        above = np.cumulative_sum(sizes.sum(axis=0), axis=0, include_initial=True)
        rows = sizes.sum(axis=2)
        cursors = above[:-1].sum(axis=1) + rows.cumsum(axis=0) - rows
        map_threads(
            lambda i: kernels.pack(*share(i), bucket_of[i], cursors[i].copy(), self._packed), range(len(shares))
        )
        self._shares = list(zip(shares, cursors))
        self._edges, self._above = above.sum(axis=1).tolist(), above[:, ::-1].tolist()
        self._negative_buckets = plan.negative_buckets

    @lazy
    def _shares(self) -> list[tuple[slice, Array]]:
        """Ranges of rows that can be dealt independently, each with where it starts in every bucket."""
        return [(slice(None), np.array(self._edges[:-1]))]

    def _dealt(self, values: Array | None) -> Array | None:
        if values is None:
            return None
        dealt = np.empty(len(values), values.dtype)

        def deal(share: tuple[slice, Array]) -> None:
            span, cursors = share
            kernels.deal(np.ascontiguousarray(values[span]), self._bucket_of[span], cursors.copy(), dealt)

        map_threads(deal, self._shares)
        return dealt

    def _collected(self, dealt: Array | None) -> Array | None:
        if dealt is None:
            return None
        values = np.empty_like(dealt)
        kernels.collect(dealt, self._bucket_of, np.array(self._edges[:-1]), values)
        return values

    def _weigh(self, counts: Array | None, sample_weight: Array | None) -> None:
        self._counts, self._sample_weight = self._dealt(counts), self._dealt(sample_weight)
        sums = np.zeros((len(self._edges), 2), np.int64 if sample_weight is None else np.float64)

        def weigh(bucket: int) -> None:
            rows, *weights = self._bucket(bucket)
            kernels.weigh_classes(rows, row_weights(*weights), sums[bucket + 1])

        map_threads(weigh, self._filled())
        self._above = sums.cumsum(axis=0).tolist()

    def _filled(self) -> list[int]:
        edges = self._edges
        return [bucket for bucket in range(len(edges) - 1) if edges[bucket] < edges[bucket + 1]]

    def _bucket(self, bucket: int) -> tuple[Array, Array | None, Array | None]:
        span = slice(self._edges[bucket], self._edges[bucket + 1])
        counts, weights = self._counts, self._sample_weight
        return self._packed[span], None if counts is None else counts[span], None if weights is None else weights[span]

    def _sort(self, bucket: int) -> tuple[Array, Array | None, Array | None]:
        rows, counts, weights = self._bucket(bucket)
        if step := kernels.trend(rows):
            return tuple(None if n is None else np.ascontiguousarray(n[::step]) for n in (rows, counts, weights))  # type: ignore[return-value]
        if counts is None and weights is None:
            rows = rows.copy()
            rows.sort()
            return rows, None, None
        rows, order = sort_with_order(rows)
        return rows, None if counts is None else counts.take(order), None if weights is None else weights.take(order)

    def map(self, function: Callable[[Slice], Answer], once: bool = False) -> list[Answer]:
        def fold(bucket: int) -> list[Answer]:
            ordered = self._sorted.get(bucket) or self._sort(bucket)
            if not once:
                self._sorted[bucket] = ordered
            rows, counts, sample_weight = ordered
            if counts is not None or sample_weight is not None:
                return [function(self._weighted_slice(bucket, rows, counts, sample_weight))]
            answers, (tp, fp) = [], self._above[bucket]
            while len(rows) > tallies.SLICE_ROWS:
                end = rows.searchsorted(rows[tallies.SLICE_ROWS - 1] | rows.dtype.type(1), "right")
                if end == len(rows):
                    break
                part = self._slice(bucket, rows[:end], tp, fp)
                answers.append(function(part))
                rows, tp, fp = rows[end:], part.tp.item(-1), part.fp.item(-1)
            answers.append(function(self._slice(bucket, rows, tp, fp)))
            return answers

        if len(self._packed) < THREADED_FOLD_ROWS:
            return [answer for bucket in self._filled() for answer in fold(bucket)]
        return [answer for answers in map_threads(fold, self._filled()) for answer in answers]

    def _slice(self, bucket: int, rows: Array, tp_above: int, fp_above: int) -> Slice:
        room = min(len(rows), tallies.SLICE_ROWS) + 1
        tp, fp = np.empty(room, np.int64), np.empty(room, np.int64)
        used = kernels.count_runs(rows, tp_above, fp_above, tp, fp)
        part = _PackedSlice(tp[:used], fp[:used], self.positives, self.negatives)
        part.source = self._coding, rows, bucket < self._negative_buckets
        return part

    def _weighted_slice(self, bucket: int, rows: Array, counts: Array | None, sample_weight: Array | None) -> Slice:
        tp, fp = _weigh_runs(rows, row_weights(counts, sample_weight), self._above[bucket])
        kernels.pin(tp, self._above[bucket + 1][0])
        kernels.pin(fp, self._above[bucket + 1][1])
        part = _PackedSlice(tp, fp, self.positives, self.negatives)
        part.source, part.weights = (self._coding, rows, bucket < self._negative_buckets), (counts, sample_weight)
        return part

    @property
    def ends(self) -> tuple[Any, Any]:
        def score(bucket: int, extreme: Callable[..., Array]) -> Any:
            row = extreme(self._bucket(bucket)[0], keepdims=True)
            return self._coding.scores(row, bucket < self._negative_buckets).item()

        filled = self._filled()
        return score(filled[0], np.min), score(filled[-1], np.max)

    def rows(self, purpose: str) -> Rows:
        split = self._edges[self._negative_buckets]
        halves = (self._packed[:split], True), (self._packed[split:], False)
        wide = self._coding._replace(dtype=self._coding.wide)  # Numba has no float16
        dealt = np.concatenate([wide.scores(rows, negative) for rows, negative in halves if len(rows)])
        columns = (self._packed & 1).astype(bool), dealt, self._counts, self._sample_weight
        positive, scores, counts, sample_weight = map(self._collected, columns)
        return Rows(positive, np.asarray(scores, self._coding.dtype), counts, sample_weight)


def sort_with_order(rows: Array) -> tuple[Array, Array]:
    """Packed rows sorted by score, and where each came from. Equal scores stay in the order given."""
    tagged, ordered, place_bits = np.empty(len(rows), np.uint64), np.empty_like(rows), len(rows).bit_length()
    kernels.tag(rows, place_bits, tagged)
    tagged.sort()
    order = tagged.view(np.int64)
    if kernels.untag(rows, place_bits, tagged, ordered):
        return ordered, order
    mended = np.argsort(ordered >> 1, kind="stable")  # linear on rows that are nearly in order
    return ordered.take(mended), order.take(mended)


def _weigh_runs(rows: Array, weights: Array, above: tuple[Any, Any] | None) -> tuple[Array, Array]:
    """Running sums from `above`; with None, the sums at each score after a leading zero."""
    tp, fp = np.empty(len(rows) + 1, weights.dtype), np.empty(len(rows) + 1, weights.dtype)
    tp[0], fp[0] = above or (0, 0)
    used = kernels.weigh_runs(rows, weights, above is not None, tp, fp)
    return tp[:used], fp[:used]


class _PackedSlice(Slice):
    """Decodes its scores and squared weights only for the statistics that read them."""

    source: tuple[Coding, Array, bool]
    weights: tuple[Array | None, Array | None] = (None, None)

    @lazy
    def threshold(self) -> Array:
        coding, rows, negative_keys = self.source
        return coding.scores(rows, negative_keys, len(self))

    @lazy
    def squares(self) -> tuple[Array, Array] | None:
        if self.weights[1] is None:
            return None
        positives, negatives = _weigh_runs(self.source[1], row_squares(*self.weights), None)
        return positives[1:], negatives[1:]
