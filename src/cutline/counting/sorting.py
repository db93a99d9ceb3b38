"""Sorting on all threads: each takes the rows of one range of keys, so nothing is left to merge."""

from collections.abc import Callable
from itertools import pairwise
from threading import Lock
from typing import Any

import numpy as np

from cutline.arrays import Array, by_spans
from cutline.counting import tally
from cutline.counting.keys import Tagging
from cutline.inputs.gate import Direction
from cutline.threads import SPAN_ROWS, free_threads, map_threads, spans

BUCKET_ROWS = 1 << 17  # fewer do not repay a thread
MOST_BUCKETS = 16  # dealing reads every row once for each
SAMPLED_ROWS = 1 << 12


def sort_keys(keys_of: Callable[[slice], Array], rows: int) -> Array:
    """The keys of all rows, in order. They are made a span at a time, so that only the sorted array is ever held."""
    buckets = min(free_threads(), rows // BUCKET_ROWS, MOST_BUCKETS) if rows >= 2 * BUCKET_ROWS else 1
    if buckets > 1:
        keys, edges = _deal(keys_of, rows, buckets)
        map_threads(np.ndarray.sort, np.split(keys, edges))
        return keys
    keys = keys_of(slice(0, rows)) if rows <= SPAN_ROWS else by_spans(keys_of, rows, keys_of(slice(0, 1)).dtype)
    keys.sort()
    return keys


def _deal(keys_of: Callable[[slice], Array], rows: int, buckets: int) -> tuple[Array, list[int]]:
    """The keys, bucket after bucket, and where each bucket but the first starts.

    `np.partition` would be shorter. But it runs on one thread, has no vector code on ARM, and takes ten times as
    long as the sort where half the scores tie.
    """
    sample = np.sort(keys_of(slice(0, rows, rows // SAMPLED_ROWS | 1)))
    borders, parts = sample[np.arange(1, buckets) * len(sample) // buckets], spans(rows, SPAN_ROWS)

    def count(span: slice) -> list[Any]:
        keys = keys_of(span)
        return [np.count_nonzero(keys < border) for border in borders[1::2]]

    # Two buckets fill one stretch from its two ends, so only the borders between such pairs need be counted first.
    # With three buckets: 0 grows up from the start, 1 down from the counted border, and 2 up from that border.
    ends = [0, *(np.sum(map_threads(count, parts), axis=0).tolist() if buckets > 2 else []), rows]
    cursors = [ends[(bucket + 1) // 2] for bucket in range(buckets)]
    dealt, moving = np.empty(rows, sample.dtype), Lock()

    def deal(span: slice) -> None:
        keys = keys_of(span)
        below = [keys < border for border in borders]
        for bucket, mask in enumerate([below[0], *(upper ^ lower for lower, upper in pairwise(below)), ~below[-1]]):
            (picked,) = mask.nonzero()
            with moving:
                before = cursors[bucket]
                after = cursors[bucket] = before + (-len(picked) if bucket % 2 else len(picked))
            take_into(dealt[min(before, after) : max(before, after)], keys, picked)

    map_threads(deal, parts)
    return dealt, [cursors[bucket] if bucket % 2 else ends[bucket // 2] for bucket in range(1, buckets)]


def take_into(out: Array, values: Array, places: Array) -> Array:
    return values.take(places, out=out, mode="wrap")  # the default mode would go through a buffer


def slice_spans(keys: Array, tie_mask: Any) -> list[slice]:
    """Ranges of sorted keys that split no tie. Keys tie if they differ only in the bits of `tie_mask`."""
    ends = keys.searchsorted(keys[tally.SLICE_ROWS - 1 :: tally.SLICE_ROWS] | tie_mask, "right").tolist()
    return [slice(start, stop) for start, stop in pairwise([0, *ends, len(keys)]) if start < stop]


def sort_with_order(scores: Array, direction: Direction) -> tuple[Array, Array, list[slice]]:
    """The rows' places and their scores, the most positive first, and ranges of them that split no tie."""
    tagging = Tagging(scores, direction)

    def tagged(span: slice) -> Array:
        return tagging.tag(scores[span], np.arange(span.start, span.stop, span.step))

    order, ordered = sort_keys(tagged, len(scores)), np.empty(len(scores), scores.dtype)
    parts, scores = slice_spans(order, tagging.place_mask), np.ascontiguousarray(scores)

    def untag(span: slice) -> None:
        places = order[span]
        places &= tagging.place_mask
        found = take_into(ordered[span], scores, places)
        _mend(*((found[::-1], places[::-1]) if direction == "higher" else (found, places)))

    map_threads(untag, parts)
    return order, ordered, parts


def _mend(scores: Array, places: Array) -> None:
    """Finish the sort of rising scores, in which those that share their leading bits may still be in any order."""
    if astray := np.count_nonzero(scores[1:] < scores[:-1]):
        mended = scores.argsort(stable=bool(16 * astray < len(scores)))  # a stable sort is linear if few are astray
        scores[:], places[:] = scores.take(mended), places.take(mended)
