"""The builder that needs no compiler. It uses only the Array API, so it counts on the scores' own device."""

from collections.abc import Sequence
from operator import call

import numpy as np

from cutline.arrays import Array, highest, namespace, running_sum, steps, to_number
from cutline.counting.tally import SLICE_ROWS, Rows, Slice
from cutline.inputs.gate import Direction, row_squares, row_weights
from cutline.threads import map_threads, spans


def count_rows(rows: Rows, direction: Direction, extra_cost: Array | None = None) -> Slice:
    """The whole tally as one slice. `extra_cost`, what flagging each row adds, is summed into `spent`."""
    weights = row_weights(rows.counts, rows.sample_weight)
    if weights is None and extra_cost is None:
        count = _count_on_host if isinstance(rows.scores, np.ndarray) else _count_on_device
        return count(rows.positive, rows.scores, direction)
    xp = namespace(rows.scores)
    order, starts, threshold = _runs(rows.scores, direction)
    positive = xp.take(rows.positive, order)

    def by_class(values: Array) -> tuple[Array, Array]:
        values = xp.take(values, order)
        of_positives = values * xp.astype(positive, values.dtype)
        return run_sums(of_positives, starts), run_sums(values - of_positives, starts)

    whole = from_steps(threshold, *by_class(xp.ones_like(order, dtype=xp.int64) if weights is None else weights))
    if rows.sample_weight is not None:
        whole.squares = by_class(row_squares(rows.counts, rows.sample_weight))
    if extra_cost is not None:
        whole.spent = running_sum(run_sums(xp.take(extra_cost, order), starts))
    return whole


def merge_steps(scores: Array, columns: Sequence[Array], direction: Direction) -> tuple[Array, list[Array]]:
    """The distinct scores in order, and each column summed over equal scores."""
    order, starts, threshold = _runs(scores, direction)
    return threshold, [run_sums(namespace(scores).take(column, order), starts) for column in columns]


def from_steps(threshold: Array, positives: Array, negatives: Array, *squares: Array) -> Slice:
    """A whole tally from what each score holds."""
    tp, fp = _running(positives), _running(negatives)
    whole = Slice(tp, fp, to_number(tp[-1]), to_number(fp[-1]))
    whole.threshold = threshold + 0  # -0.0 ties with 0.0, and is shown as it
    if squares:
        whole.squares = squares[0], squares[1]
    return whole


def _running(sums: Array) -> Array:
    """A GPU groups each partial sum differently, so adding a zero could change one. The zeros are left out there."""
    xp = namespace(sums)
    if xp is np or xp.isdtype(sums.dtype, "integral"):
        return running_sum(sums)
    present = sums != 0
    return running_sum(sums[present])[running_sum(xp.astype(present, xp.int64))]


def _count_on_host(positive: Array, scores: Array, direction: Direction) -> Slice:
    """Sort all the scores and the positives' scores, and look up the one in the other: far quicker than argsort."""
    # With AVX-512, NumPy 2.4 sorts float16 wrongly where many negative values tie. Widening is exact.
    wide = scores.astype(np.float32) if scores.dtype.char == "e" else scores
    sorts = [lambda: np.sort(wide), lambda: np.sort(wide.take(positive.nonzero()[0]))]
    everyone, positives = map_threads(call, sorts) if len(scores) > SLICE_ROWS else map(call, sorts)
    step = -1 if direction == "higher" else 1
    fp = _run_starts(everyone[::step])  # all the flagged rows, until their positives are taken out
    tp, threshold = np.zeros(len(fp), np.int64), np.empty(len(fp) - 1, scores.dtype)

    def look_up(span: slice) -> None:
        """Span by span, because touching fresh memory takes a new process longer than the sort does."""
        after = slice(span.start + 1, span.stop + 1)
        threshold[span] = everyone[::step][fp[after] - 1] + 0  # -0.0 ties with 0.0, and is shown as it
        rising = threshold[span][::step]
        start, stop = positives.searchsorted(rising[0]), positives.searchsorted(rising[-1], "right")
        found = np.bincount(rising.searchsorted(positives[start:stop]), minlength=len(rising))[::step]
        found[0] += start if step > 0 else len(positives) - stop
        np.add.accumulate(found, out=tp[after])
        fp[after] -= tp[after]

    map_threads(look_up, spans(len(threshold), SLICE_ROWS))
    whole = Slice(tp, fp, len(positives), len(scores) - len(positives))
    whole.threshold = threshold
    return whole


def _count_on_device(positive: Array, scores: Array, direction: Direction) -> Slice:
    """The same two sorts. Here a search is cheap and turning an array round copies it, so the lookup is reversed."""
    xp, higher = namespace(scores), direction == "higher"
    everyone, positives = xp.sort(scores, descending=higher, stable=False), xp.sort(scores[positive], stable=False)
    flagged = _run_starts(everyone)
    threshold = everyone[flagged[:-1]]
    below = xp.searchsorted(positives, threshold, side="left" if higher else "right")
    tp = xp.concat([flagged[:1], positives.shape[0] - below if higher else below])
    whole = Slice(tp, flagged - tp, positives.shape[0], scores.shape[0] - positives.shape[0])
    whole.threshold = threshold + 0
    return whole


def _runs(scores: Array, direction: Direction) -> tuple[Array, Array, Array]:
    xp = namespace(scores)
    order = xp.argsort(scores, stable=False)
    order = xp.flip(order) if direction == "higher" else order
    ordered = xp.take(scores, order)
    starts = _run_starts(ordered)
    return order, starts, xp.take(ordered, starts[:-1])


def _run_starts(ordered: Array) -> Array:
    """Where each run of equal scores starts, and where the last one ends."""
    xp = namespace(ordered)
    border = xp.ones(ordered.shape[0] + 1, dtype=xp.bool, device=ordered.device)
    border[1:-1] = ordered[1:] != ordered[:-1]
    return xp.nonzero(border)[0]


def run_sums(values: Array, starts: Array) -> Array:
    """The sum of each run, from where they start and the last one ends."""
    if isinstance(values, np.ndarray):
        return values if len(starts) > len(values) else np.add.reduceat(values, starts[:-1])
    xp = namespace(values)
    if xp.isdtype(values.dtype, "integral"):
        return steps(running_sum(values)[starts])
    # Differences of one running sum would lose small weights beside large ones, so each run is summed by doubling.
    sums, index = xp.asarray(values, copy=True), xp.arange(values.shape[0], device=values.device)
    place = index - starts[xp.searchsorted(starts, index, side="right") - 1]
    for doubling in range(highest(place).bit_length()):
        reach = 1 << doubling
        sums[reach:] += xp.where(place[reach:] >= reach, sums[:-reach], 0.0)
    return sums[starts[1:] - 1]
