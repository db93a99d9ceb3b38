"""Each row's place in the tally, for the few results that need rows: pairs, clusters and costs."""

import numpy as np

from cutline.arrays import Array, to_host
from cutline.counting.portable import from_steps
from cutline.counting.tally import Rows, Slice
from cutline.inputs.gate import Direction, row_squares, row_weights


def rank_rows(rows: Rows, direction: Direction) -> tuple[Array, Slice]:
    """The whole tally as one slice on the host, and for each row the position of its score in `threshold`."""
    positive, scores, counts, sample_weight = Rows(*(None if column is None else to_host(column) for column in rows))
    threshold, ranks = np.unique(scores, return_inverse=True)
    if direction == "higher":
        threshold, ranks = threshold[::-1], len(threshold) - 1 - ranks
    cells = 2 * ranks + positive

    def by_class(weights: Array | None) -> tuple[Array, Array]:
        sums = np.bincount(cells, weights, 2 * len(threshold)).astype(np.int64 if weights is None else weights.dtype)
        return sums[1::2], sums[::2]

    squares = () if sample_weight is None else by_class(row_squares(counts, sample_weight))
    return ranks, from_steps(threshold, *by_class(row_weights(counts, sample_weight)), *squares)
