"""Each row's place in the tally, for the few results that need rows: pairs, clusters and averages."""

import numpy as np

from cutline.arrays import Array, by_spans, to_host
from cutline.counting.portable import from_steps
from cutline.counting.tally import Rows, Slice
from cutline.inputs.gate import Direction, row_squares, row_weights

TAGGED_ROWS = 4096  # fewer are ordered more quickly by argsort alone
BINS = 1 << 21


def rank_rows(rows: Rows, direction: Direction) -> tuple[Array, Slice]:
    """The whole tally as one slice on the host, and for each row the position of its score in `threshold`."""
    positive, scores, counts, sample_weight = Rows(*(None if column is None else to_host(column) for column in rows))
    order, ordered = _sort_with_order(scores)
    if direction == "higher":
        order, ordered = order[::-1], ordered[::-1]
    new = np.append(True, ordered[1:] != ordered[:-1])
    starts = None if new.all() else np.flatnonzero(new)
    ranks = np.empty(len(scores), np.int32 if len(scores) < 2**30 else np.int64)
    ranks[order] = np.arange(len(ranks), dtype=ranks.dtype) if starts is None else new.cumsum(dtype=ranks.dtype) - 1
    positive = positive.take(order)

    def by_class(weights: Array | None) -> list[Array]:
        weights = None if weights is None else weights.take(order)
        sides = [side if weights is None else side * weights for side in (positive, ~positive)]
        return [side if starts is None else np.add.reduceat(side, starts) for side in sides]

    squares = [] if sample_weight is None else by_class(row_squares(counts, sample_weight))
    threshold = ordered if starts is None else ordered[starts]
    return ranks, from_steps(threshold, *by_class(row_weights(counts, sample_weight)), *squares)


def entries_among(scores: Array, thresholds: Array, direction: Direction) -> Array:
    """The position of the first of a few thresholds, the most positive first, that flags each score."""
    rising, side = (thresholds, "left") if direction == "lower" else (thresholds[::-1], "right")

    def search(some: Array) -> Array:
        below = rising.searchsorted(some, side)
        return below if direction == "lower" else len(rising) - below

    if len(scores) < BINS:
        return search(scores)
    # A binary search is slow. The scores of a bin that holds no threshold all have one answer, which is looked up.
    held = np.bincount(_bins(rising), minlength=BINS)
    of_bin = held.cumsum() if direction == "lower" else len(rising) - held.cumsum()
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
    return _rising(floats.view(np.int32)) // (2**32 // BINS) + BINS // 2


def _rising(bits: Array) -> Array:
    """Turn the bits of floats, in place, into integers in the same order. Negative floats would run backward."""
    bits ^= (bits >> 8 * bits.itemsize - 1) & np.iinfo(bits.dtype).max
    return bits


def _sort_with_order(scores: Array) -> tuple[Array, Array]:
    """Argsort by a plain sort, which is several times quicker: each row's place rides in its score's last bits."""
    if len(scores) < TAGGED_ROWS or scores.itemsize > 8:
        order = np.argsort(scores)
        return order, scores.take(order)
    places = (1 << len(scores).bit_length()) - 1
    tagged = _rising(scores.astype(np.float64).view(np.int64))
    tagged &= ~places
    tagged |= np.arange(len(scores))
    tagged.sort()
    order = tagged & places
    ordered = scores.take(order)
    if (astray := np.flatnonzero(ordered[1:] < ordered[:-1])).size:  # some scores differ only in those bits
        leading = np.unique(tagged[astray] & ~places)
        first, last = tagged.searchsorted(leading), tagged.searchsorted(leading | places, "right")
        runs = np.repeat(last - (last - first).cumsum(), last - first) + np.arange((last - first).sum())
        mended = runs[np.argsort(ordered[runs])]
        order[runs], ordered[runs] = order[mended], ordered[mended]
    return order, ordered
