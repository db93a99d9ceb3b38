"""Sums over runs of equal scores. They are counted on the scores' own device, by the Array API."""

from collections.abc import Sequence

import numpy as np

from cutline.arrays import Array, highest, namespace, running_sum, steps, to_number
from cutline.counting.sorting import sort_with_order
from cutline.counting.tally import Rows, Slice
from cutline.inputs.design import row_squares, row_weights
from cutline.inputs.gate import Direction


def count_on_device(rows: Rows, direction: Direction) -> Slice:
    """The whole tally as one slice."""
    xp, weights = namespace(rows.scores), row_weights(rows.counts, rows.sample_weight)
    columns = [xp.ones_like(rows.positive, dtype=xp.int64) if weights is None else weights]
    if rows.sample_weight is not None:
        columns.append(row_squares(rows.counts, rows.sample_weight))
    sides = [n * xp.astype(side, n.dtype) for n in columns for side in (rows.positive, ~rows.positive)]
    threshold, sums = merge_steps(rows.scores, sides, direction)
    return from_steps(threshold, *sums)


def merge_steps(scores: Array, columns: Sequence[Array], direction: Direction) -> tuple[Array, list[Array]]:
    """The distinct scores in order, and each column summed over equal scores."""
    xp = namespace(scores)
    if xp is np:
        order, ordered, _ = sort_with_order(scores, direction)
    else:
        order = xp.argsort(scores, descending=direction == "higher", stable=False)
        ordered = xp.take(scores, order)
    starts = run_starts(ordered)
    return xp.take(ordered, starts[:-1]), [run_sums(xp.take(column, order), starts) for column in columns]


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


def run_starts(ordered: Array) -> Array:
    """Where each run of equal scores starts, and where the last one ends."""
    xp = namespace(ordered)
    border = xp.ones(ordered.shape[0] + 1, dtype=xp.bool, device=ordered.device)
    border[1:-1] = ordered[1:] != ordered[:-1]
    return xp.nonzero(border)[0]


def run_sums(values: Array, starts: Array) -> Array:
    """The sum of each run, from where they start and the last one ends. Without ties, that is `values` itself."""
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
