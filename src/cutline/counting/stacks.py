"""Many short samples counted at once, one a line. A loop over them would be mostly calls, or waits for a device."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np

from cutline.arrays import Array, beside, extremes, namespace, running_sum, to_host
from cutline.counting import tally
from cutline.counting.keys import Packing
from cutline.counting.packed import cuts_among, running_positives
from cutline.counting.tally import Answer, Rows, Slice, Tally
from cutline.inputs.design import row_weights
from cutline.inputs.gate import Direction

DEVICE_SCORES = 1 << 24  # enough to keep a GPU busy, in about a gigabyte of temporary arrays


class Stack(Tally):
    """Many tallies, one a line of a single slice that has no scores. The class totals are arrays on the host."""

    def __init__(self, tp: Array, fp: Array) -> None:
        self.positives, self.negatives = to_host(tp[:, -1]), to_host(fp[:, -1])
        self._lines = Slice(tp, fp, self.positives, self.negatives)

    def map(self, function: Callable[[Slice], Answer]) -> list[Answer]:
        return [function(self._lines)]


def plan_stacks(sizes: Array, on_host: bool) -> tuple[list[Array], Array]:
    """Samples of like size, in stacks that fit the cache or the device; and those that are better counted alone."""
    room, waiting = 2 * tally.SLICE_ROWS if on_host else DEVICE_SCORES, np.argsort(-sizes, kind="stable")
    alone, waiting = np.split(waiting, [np.count_nonzero(2 * sizes > room)])
    stacks = []
    while len(waiting):
        stack, waiting = np.split(waiting, [room // sizes[waiting[0]]])
        stacks.append(stack)
    return stacks, alone


def count_stack(rows: Rows, sizes: Array, direction: Direction) -> Stack:
    """The tally of each line. A line is filled up past its size with its last row.

    All have the same length because ties are not merged: a tie is one whole step, and then steps of no width.
    """
    positive, scores, counts, sample_weight = rows
    weights, places = row_weights(counts, sample_weight), np.arange(scores.shape[1])
    real = places < sizes[:, None] if sizes.min() < len(places) else None
    if isinstance(scores, np.ndarray) and weights is None:
        with suppress(FloatingPointError):
            if packing := Packing.of(scores.dtype, extremes(scores), direction):
                return _count_packed(packing.pack(positive, scores), real, sizes)
    xp = namespace(scores)
    weights = xp.ones_like(scores, dtype=xp.int64) if weights is None else xp.broadcast_to(weights, scores.shape)
    if real is not None:
        weights = weights * xp.astype(beside(scores, real), weights.dtype)
    order = xp.argsort(scores, axis=-1, stable=False)
    order = xp.flip(order, axis=-1) if direction == "higher" else order
    scores, positive, weights = (xp.take_along_axis(column, order, axis=-1) for column in (scores, positive, weights))
    is_cut = xp.ones((scores.shape[0], scores.shape[1] + 1), dtype=xp.bool, device=scores.device)
    is_cut[:, 1:-1] = scores[:, 1:] != scores[:, :-1]
    of_positives = weights * xp.astype(positive, weights.dtype)
    return _at_next_cut(is_cut, running_sum(of_positives), running_sum(weights - of_positives))


def _count_packed(keys: Array, real: Array | None, sizes: Array) -> Stack:
    if real is not None:
        keys[~real] = np.iinfo(keys.dtype).max - 1  # a negative that sorts last
    keys.sort(axis=-1)
    tp, is_cut = running_positives(keys), cuts_among(keys)
    flagged = np.arange(tp.shape[1])
    return _at_next_cut(is_cut, tp, (flagged if real is None else np.minimum(flagged, sizes[:, None])) - tp)


def _at_next_cut(is_cut: Array, tp: Array, fp: Array) -> Stack:
    """Give each entry that would split a tie the counts at the end of that tie."""
    xp, flat = namespace(tp), (-1,)
    if xp is not np:
        is_cut = xp.reshape(is_cut, flat)
        reached = xp.nonzero(is_cut)[0][running_sum(xp.astype(is_cut, xp.int64))[:-1]]
        return Stack(*(xp.reshape(xp.reshape(running, flat)[reached], tp.shape) for running in (tp, fp)))
    inside = np.flatnonzero(~is_cut)  # usually few, and only these are touched
    lasts = np.flatnonzero(np.diff(inside, append=-1) != 1)
    reached = np.repeat(inside[lasts] + 1, np.diff(lasts, prepend=-1))
    for running in (tp.reshape(flat), fp.reshape(flat)):
        running[inside] = running[reached]
    return Stack(tp, fp)
