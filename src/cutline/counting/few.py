"""Scores with few distinct values, such as a forest's votes or rounded numbers, want counting and no sort."""

import numpy as np

from cutline.arrays import Array
from cutline.counting import kernels
from cutline.counting.keys import coding_of
from cutline.counting.portable import from_steps, merge_steps
from cutline.counting.tally import Rows, Whole
from cutline.inputs.gate import Direction
from cutline.threads import SPAN_ROWS, map_threads, spans

SLOTS_A_SCORE = 16  # a sparse table keeps collisions, and so mispredicted branches, rare
ROWS_A_SCORE = 64  # with fewer, merging the tables costs more than sorting saves


def count_few(rows: Rows, direction: Direction, sample: Array) -> Whole | None:
    """The tally of unweighted rows, or None if the sorted `sample` or the rows show too many distinct scores."""
    distinct = _estimate_distinct(sample)
    if distinct > min(len(sample), len(rows.scores) // ROWS_A_SCORE):
        return None
    coding = coding_of(rows.scores.dtype, direction)
    table_bits = max(distinct * SLOTS_A_SCORE, 1024).bit_length()
    cells = np.empty(len(rows.scores), np.uint16 if table_bits < 16 else np.uint32)
    shares = spans(len(cells), max(SPAN_ROWS, 4 * distinct * ROWS_A_SCORE))
    crowded = False

    def count(span: slice) -> tuple[Array, Array]:
        nonlocal crowded
        table = np.zeros((1 << table_bits, 3), np.int64)
        bits, positive = coding.bits(rows.scores[span]), np.ascontiguousarray(rows.positive[span])
        if crowded or not kernels.count_few(bits, positive, 64 - table_bits, table, cells[span]):
            crowded = True
        (slots,) = (table[:, 1] | table[:, 2]).nonzero()
        return slots, table.take(slots, axis=0)

    slots, tables = zip(*map_threads(count, shares))
    if crowded:
        return None
    found = np.concatenate(tables)
    scores = found[:, 0].astype(coding.signed).view(coding.wide).astype(coding.dtype)
    threshold, counts = merge_steps(scores, [found[:, 2], found[:, 1]], direction)
    tally = _Hashed(from_steps(threshold, *counts), direction, coding.name)
    tally.kept = cells, shares, slots, scores
    return tally


class _Hashed(Whole):
    """Keeps each row as its slot in its share's table: two bytes, where a copy would take nine."""

    kept: tuple[Array, list[slice], tuple[Array, ...], Array]

    def rows(self, purpose: str) -> Rows:
        cells, shares, slots, found = self.kept
        scores, start = np.empty(len(cells), found.dtype), 0
        for share, used in zip(shares, slots):
            by_slot = np.empty(used[-1] + 1, found.dtype)
            by_slot[used], start = found[start : start + len(used)], start + len(used)
            scores[share] = by_slot[cells[share] >> 1]
        return Rows((cells & 1).astype(bool), scores)


def _estimate_distinct(sample: Array) -> int:
    """Chao's estimate: the values seen, and more for those seen only once."""
    repeats = np.diff(np.flatnonzero(np.concatenate([[True], sample[1:] != sample[:-1], [True]])))
    once, twice = int(np.count_nonzero(repeats == 1)), int(np.count_nonzero(repeats == 2))
    return len(repeats) + once * (once - 1) // (2 * twice + 2)
