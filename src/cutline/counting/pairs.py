"""The cells of a confusion matrix that hold any rows. Memory grows with the rows and the classes, not their square."""

import math
from typing import Any, NamedTuple

import numpy as np

from cutline.arrays import Array, bits_used, extremes, namespace, to_host
from cutline.counting.runs import merge_steps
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
    if weights is None and xp is np and len(true_labels) * len(predicted_labels) <= 4 * len(cells):
        (filled,) = (counts := np.bincount(cells)).nonzero()
        counts = counts[filled]
    elif weights is None:
        filled, counts = map(to_host, xp.unique_counts(cells))
        order = np.argsort(filled, kind="stable")
        filled, counts = filled[order], counts[order]
    else:
        distinct, (sums,) = merge_steps(cells, [weights], "lower")
        filled, counts = to_host(distinct), to_host(sums)
    rows = filled // len(predicted_labels)  # NumPy divides by one number far quicker than it takes the remainder
    return Pairs(true_labels[rows], predicted_labels[filled - rows * len(predicted_labels)], counts)


def sum_by_cell(cells: Array, weights: Array | None, size: int) -> Array:
    """The weights, or the entries, in each of `size` cells. Either may have a line for each resample."""
    lines = (cells if weights is None else weights).shape[:-1]
    places = cells if math.prod(lines) == 1 else cells + size * np.arange(*lines)[:, None]
    sums = np.zeros(math.prod(lines) * size, np.int64 if weights is None else weights.dtype)
    np.add.at(sums, places.ravel(), 1 if weights is None else weights.ravel())  # quicker than bincount, and exact
    return sums.reshape(*lines, size)


def _compact(labels: Array) -> tuple[Array, Array]:
    """A list that holds every label, and each row's position in it."""
    xp = namespace(labels)
    labels = xp.astype(labels, xp.int64) if labels.dtype == xp.bool else labels
    low, high = extremes(labels)
    if high - low <= labels.shape[0] and high < 2**62:
        return np.arange(low, high + 1), xp.astype(labels, xp.int64) - low
    found, codes = xp.unique_inverse(labels)
    return to_host(found), codes


def _count_small_labels(true: Array, predicted: Array, weights: Array | None) -> Pairs | None:
    """The usual labels 0, 1, 2, ... index a table. Each span is checked and counted while it is in the cache."""
    sampled = slice(None, None, len(true) // 1024 + 1)
    likely_cells = 4 ** max(bits_used(true[sampled]), bits_used(predicted[sampled]))
    span_rows = min(max(2 * SPAN_ROWS, 16 * likely_cells), len(true))  # so that the tables cost less than the rows

    def count(span: slice) -> Array | None:
        rows, columns = true[span], predicted[span]
        classes = 2 ** max(bits_used(rows), bits_used(columns), 1)
        if classes**2 > max(DENSE_CELLS, 2 * span_rows):
            return None
        if classes == 2 and weights is None:
            return _two_by_two(*(labels.astype(np.uint8).view(bool) for labels in (rows, columns)))
        cells = np.multiply(rows, classes, dtype=np.int64, casting="unsafe")
        np.add(cells, columns, out=cells, dtype=np.int64, casting="unsafe")
        return sum_by_cell(cells, None if weights is None else weights[span], classes**2).reshape(classes, -1)

    tables: list[Any] = map_threads(count, spans(len(true), span_rows))
    if any(table is None for table in tables):
        return None
    total, *others = sorted(tables, key=len, reverse=True)
    for table in others:
        total[: len(table), : len(table)] += table
    rows, columns = total.nonzero()
    return Pairs(rows, columns, total[rows, columns])


def _two_by_two(true: Array, predicted: Array) -> Array:
    positives, flagged, both = map(np.count_nonzero, (true, predicted, true & predicted))
    return np.array([[len(true) - positives - flagged + both, flagged - both], [positives - both, both]])
