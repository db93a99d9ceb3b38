"""The place of each of many scores among a few thresholds."""

import numpy as np

from cutline.arrays import Array, by_spans
from cutline.counting.keys import rising
from cutline.inputs.gate import Direction

BINS = 1 << 21


def entries_among(scores: Array, thresholds: Array, direction: Direction) -> Array:
    """The position of the first of a few thresholds, the most positive first, that flags each score."""
    ascending, side = (thresholds, "left") if direction == "lower" else (thresholds[::-1], "right")

    def search(some: Array) -> Array:
        below = ascending.searchsorted(some, side)
        return below if direction == "lower" else len(ascending) - below

    if len(scores) < BINS:
        return search(scores)
    # A binary search is slow. The scores of a bin that holds no threshold all have one answer, which is looked up.
    held = np.bincount(_bins(ascending), minlength=BINS)
    of_bin = held.cumsum() if direction == "lower" else len(ascending) - held.cumsum()
    of_bin = np.where(held, -1, of_bin).astype(np.int32)

    def look_up(span: slice) -> Array:
        entries = of_bin.take(_bins(scores[span]))
        unknown = np.flatnonzero(entries < 0)
        entries[unknown] = search(scores[span][unknown])
        return entries

    return by_spans(look_up, len(scores), np.int64)


def _bins(scores: Array) -> Array:
    """The leading bits of each score as a 32-bit float, counted from 0."""
    with np.errstate(over="ignore"):
        floats = scores.astype(np.float32) + 0  # adding 0 turns -0.0 into 0.0
    return rising(floats.view(np.int32)) // (2**32 // BINS) + BINS // 2
