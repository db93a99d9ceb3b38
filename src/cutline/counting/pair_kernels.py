"""The loops that count the cells of a confusion matrix."""

import numpy as np

from cutline.arrays import Array
from cutline.counting.compiler import kernel

U = np.uint64


@kernel
def count_pairs(true: Array, predicted: Array, weights: Array | None, shift: int, table: Array) -> bool:
    """Add rows to a flat table of `1 << shift` classes a side. Returns whether every label fitted it."""
    mask, seen = U((1 << shift) - 1), U(0)
    for i in range(len(true)):
        row, column = U(true[i]), U(predicted[i])
        seen |= row | column
        table[(row & mask) << U(shift) | (column & mask)] += 1 if weights is None else weights[i]
    return bool(seen <= mask)


@kernel
def count_two_classes(true: Array, predicted: Array, table: Array) -> bool:
    """`count_pairs` for 0 and 1, as plain sums that the processor takes eight at a time."""
    seen = positives = flagged = found = np.int64(0)
    for i in range(len(true)):
        row, column = np.int64(true[i]), np.int64(predicted[i])
        seen |= row | column
        positives += row
        flagged += column
        found += row & column
    table[0] += len(true) - positives - flagged + found
    table[1] += flagged - found
    table[2] += positives - found
    table[3] += found
    return bool(0 <= seen <= 1)
