"""The cells of a confusion matrix that hold any rows. Memory grows with the rows and the classes, not their square."""

from typing import NamedTuple

import numpy as np

from cutline.arrays import Array, highest, lowest, namespace, to_host
from cutline.counting.compiler import use_kernels
from cutline.counting.portable import merge_steps
from cutline.threads import SPAN_ROWS, map_threads, spans

DENSE_CELLS = 1 << 16  # a table of this size is cheap for any number of rows


class Pairs(NamedTuple):
    """The distinct (true, predicted) pairs of integer labels on the host, and what their rows add up to."""

    true: Array
    predicted: Array
    counts: Array


def count_pairs(true: Array, predicted: Array, weights: Array | None = None) -> Pairs:
    """Labels may be any integers. The pairs come in order."""
    if isinstance(true, np.ndarray):
        true, predicted = (labels.view(np.uint8) if labels.dtype == bool else labels for labels in (true, predicted))
        if pairs := _count_small_labels(true, predicted, weights):
            return pairs
    (true_labels, rows), (predicted_labels, columns) = _compact(true), _compact(predicted)
    cells = rows * len(predicted_labels) + columns
    xp = namespace(cells)
    if weights is None:
        filled, counts = map(to_host, xp.unique_counts(cells))
        order = np.argsort(filled, kind="stable")
        filled, counts = filled[order], counts[order]
    else:
        distinct, (sums,) = merge_steps(cells, [weights], "lower")
        filled, counts = to_host(distinct), to_host(sums)
    return Pairs(true_labels[filled // len(predicted_labels)], predicted_labels[filled % len(predicted_labels)], counts)


def _compact(labels: Array) -> tuple[Array, Array]:
    """A list that holds every label, and each row's position in it."""
    xp = namespace(labels)
    labels = xp.astype(labels, xp.int64) if labels.dtype == xp.bool else labels
    low, high = lowest(labels), highest(labels)
    if high - low <= labels.shape[0] and high < 2**62:
        return np.arange(low, high + 1), xp.astype(labels, xp.int64) - low
    found, codes = xp.unique_inverse(labels)
    return to_host(found), codes


def _count_small_labels(true: Array, predicted: Array, weights: Array | None) -> Pairs | None:
    """The usual labels 0, 1, 2, ... index a table. Its size is guessed from a sample, so the rows are read once."""
    rows = len(true)
    sampled = slice(None, None, rows // 2048 + 1)
    top = max(highest(true[sampled]), highest(predicted[sampled]), 1)
    count_span = _count_span_compiled if use_kernels(rows // 8) else _count_span
    for retry in (False, True):
        shift = (max(highest(true), highest(predicted), 1) if retry else top).bit_length()
        cells = 1 << 2 * shift
        if cells > max(DENSE_CELLS, 2 * rows):
            return None

        def count(span: slice, shift: int = shift) -> Array | None:
            return count_span(true[span], predicted[span], None if weights is None else weights[span], shift)

        tables = map_threads(count, spans(rows, max(2 * SPAN_ROWS, rows // 32, 4 * cells)))
        if all(table is not None for table in tables):
            table = sum(tables[1:], tables[0])  # type: ignore[arg-type]
            filled = np.flatnonzero(table)
            return Pairs(filled >> shift, filled & ((1 << shift) - 1), table[filled])  # type: ignore[index]
    return None


def _count_span(true: Array, predicted: Array, weights: Array | None, shift: int) -> Array | None:
    cells, columns = true.astype(np.int64), predicted.astype(np.int64, copy=False)
    if np.bitwise_or.reduce(cells | columns) >> shift:
        return None
    cells <<= shift
    cells |= columns
    table = np.bincount(cells, weights, 1 << 2 * shift)
    return table if weights is None else table.astype(weights.dtype, copy=False)


def _count_span_compiled(true: Array, predicted: Array, weights: Array | None, shift: int) -> Array | None:
    from cutline.counting import pair_kernels

    table = np.zeros(1 << 2 * shift, np.int64 if weights is None else weights.dtype)
    true, predicted = np.ascontiguousarray(true), np.ascontiguousarray(predicted)
    if shift == 1 and weights is None:
        return table if pair_kernels.count_two_classes(true, predicted, table) else None
    return table if pair_kernels.count_pairs(true, predicted, weights, shift, table) else None
