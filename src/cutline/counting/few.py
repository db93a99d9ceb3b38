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
    own = Rows(np.empty_like(rows.positive), np.empty_like(rows.scores))
    crowded = False

    def count(span: slice) -> Array:
        nonlocal crowded
        table = np.zeros((1 << table_bits, 3), np.int64)
        if not crowded:
            own.positive[span], own.scores[span] = rows.positive[span], rows.scores[span]
            if not kernels.count_few(coding.bits(own.scores[span]), own.positive[span], 64 - table_bits, table):
                crowded = True
        return table.take(np.flatnonzero(table[:, 1] | table[:, 2]), axis=0)

    found = np.concatenate(map_threads(count, spans(len(own.scores), max(SPAN_ROWS, 4 * distinct * ROWS_A_SCORE))))
    if crowded:
        return None
    scores = found[:, 0].astype(coding.signed).view(coding.wide).astype(coding.dtype)
    threshold, counts = merge_steps(scores, [found[:, 2], found[:, 1]], direction)
    return Whole(from_steps(threshold, *counts), direction, coding.name, own)


def _estimate_distinct(sample: Array) -> int:
    """Chao's estimate: the values seen, and more for those seen only once."""
    repeats = np.diff(np.flatnonzero(np.concatenate([[True], sample[1:] != sample[:-1], [True]])))
    once, twice = int(np.count_nonzero(repeats == 1)), int(np.count_nonzero(repeats == 2))
    return len(repeats) + once * (once - 1) // (2 * twice + 2)
