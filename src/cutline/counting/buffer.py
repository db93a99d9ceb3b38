"""Batches of rows, held until they are evaluated. Rows that repeat are held once, with their count."""

import math
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from cutline.arrays import Array, as_float, beside, count_true, dot, namespace, to_host
from cutline.counting.runs import merge_steps, run_sums
from cutline.inputs.design import row_squares, row_weights
from cutline.threads import spans

FIRST_COMPACTION = 1 << 16  # values held before repeats are first looked for
BATCH_VALUES = 64  # what a batch's own arrays weigh, in values, however few rows it has
GROWTH = 3
WORTH_COUNTING = 4  # a counted row takes up to this many times the memory of a plain one
MASKED = 1e9  # a masked logit is cut to this in a fingerprint, or it would drown the rest of its row


class Batch(NamedTuple):
    """Checked rows that nobody changes. A weight or count that is None is 1."""

    codes: Array  # the true classes, or a row of cells for several labels
    values: Array  # a score, a row of scores or a predicted class
    counts: Array | None = None
    sample_weight: Array | None = None
    squares: Array | None = None  # set once equal rows are summed: `sample_weight` then holds their total
    cluster: Array | None = None  # a code for each row, in every batch of a buffer or in none
    id: Array | None = None  # likewise. The rows of two ids are never held as one, so that either can be left out.

    def on_host(self) -> "Batch":
        return Batch(*(None if column is None else to_host(column) for column in self))

    def take(self, rows: Array) -> "Batch":
        return Batch(*(None if column is None else namespace(column).take(column, rows, axis=0) for column in self))

    def summed(self) -> "Batch":
        """With a total weight and a total squared weight for each entry, which can be added up."""
        if self.squares is not None:
            return self
        weights = _filled(self, "sample_weight")
        return Batch(
            self.codes, self.values, None, row_weights(self.counts, weights), row_squares(self.counts, weights)
        )


class Buffer:
    """Looks for repeats each time it has tripled, so that the work stays in proportion to the rows."""

    def __init__(self) -> None:
        self.batches: list[Batch] = []
        self._size = 0
        self._due = FIRST_COMPACTION

    def add(self, batch: Batch) -> None:
        self.batches.append(batch)
        self._size += math.prod(batch.values.shape) + BATCH_VALUES
        if self._size >= self._due:
            self.compact()

    def whole(self) -> Batch:
        """Everything as one batch."""
        self.batches = [_joined(self._stretches())]
        return self.batches[0]

    def compact(self) -> Batch:
        """Everything as one batch, without its repeats if that saves memory."""
        stretches = [_without_repeats(stretch) for stretch in self._stretches()]
        batch = stretches[0] if len(stretches) == 1 else _without_repeats(_joined(stretches))
        self.batches, self._size = [batch], math.prod(batch.values.shape)
        self._due = max(FIRST_COMPACTION, GROWTH * self._size)
        return batch

    def _stretches(self) -> list[Batch]:
        """Neighbours with the same columns, joined: what they lack is then filled in once for them all."""
        return [_joined(list(alike)) for _, alike in groupby(self.batches, _absent_columns)]


def _absent_columns(batch: Batch) -> tuple[bool, ...]:
    return batch.counts is None, batch.sample_weight is None, batch.squares is None


def _filled(batch: Batch, name: str) -> Array:
    if (column := getattr(batch, name)) is not None:
        return column
    xp = namespace(batch.codes)
    return xp.ones(batch.codes.shape[0], dtype=xp.int64 if name == "counts" else xp.float64, device=batch.codes.device)


def _alike(one: Array, other: Array) -> bool:
    return type(one) is type(other) and one.dtype == other.dtype and one.device == other.device


def _joined(batches: Sequence[Batch]) -> Batch:
    if len(batches) == 1:
        return batches[0]
    if not all(_alike(batch.values, batches[0].values) for batch in batches):  # torch would round int64 to float16
        batches = [batch.on_host() for batch in batches]
    if any(batch.squares is not None for batch in batches):
        batches = [batch.summed() for batch in batches]
    xp = namespace(batches[0].values)

    def join(name: str) -> Array | None:
        if all(getattr(batch, name) is None for batch in batches):
            return None
        return xp.concat([_filled(batch, name) for batch in batches])

    return Batch(*map(join, Batch._fields))


def _without_repeats(batch: Batch) -> Batch:
    """Equal rows as one entry, if enough of them repeat for that to save memory."""
    if batch.id is not None and batch.cluster is None:  # such rows nearly always have an id each
        return batch
    xp, wide = namespace(batch.values), batch.values.ndim > 1
    keys = _fingerprints(batch) if wide else batch.values
    if _distinct(keys) * WORTH_COUNTING > keys.shape[0]:
        return batch
    if batch.cluster is not None:
        return _by_cluster(batch, keys)
    if batch.codes.dtype == xp.bool and all(_absent_columns(batch)):
        return _tallied(batch)
    order = xp.argsort(keys, stable=False)
    if batch.codes.ndim == 1:
        classes = xp.astype(batch.codes, xp.uint8) if batch.codes.dtype == xp.bool else batch.codes
        order = order[xp.argsort(classes[order], stable=True)]
    if batch.sample_weight is not None and not wide:  # the statistics of whole rows of scores need each row's weight
        batch = batch.summed()
    codes, values, _, weights, squares, *_ = rows = batch.take(order)
    starts = _starts([codes, values] if weights is None or squares is not None else [codes, values, weights])
    firsts = rows.take(starts[:-1])
    if squares is None:
        return firsts._replace(counts=run_sums(_filled(rows, "counts"), starts))
    return firsts._replace(sample_weight=run_sums(weights, starts), squares=run_sums(squares, starts))


def _distinct(keys: Array) -> int:
    ordered = namespace(keys).sort(keys, stable=False)
    return count_true(ordered[1:] != ordered[:-1]) + 1


def _by_cluster(batch: Batch, keys: Array) -> Batch:
    """On the host, where clusters are evaluated. Their intervals need rows, so weights are not left as sums."""
    rows, wide = batch.on_host(), batch.values.ndim > 1
    ranked = [one for one in (to_host(keys), rows.codes, rows.id, rows.cluster) if one is not None and one.ndim == 1]
    mixed = sum(as_float(column) * math.sin(place) for place, column in enumerate(ranked, 1))
    if 2 * _distinct(mixed) > len(rows.codes):  # one plain sort takes a tenth of the time of the next
        return batch
    rows = rows.take(np.lexsort(ranked))
    weights, counts = rows.sample_weight, _filled(rows, "counts")
    alike = [rows.cluster, rows.id, rows.codes, rows.values, weights if wide else None]
    starts = _starts([column for column in alike if column is not None])
    firsts = rows.take(starts[:-1])._replace(counts=run_sums(counts, starts))
    if weights is not None and not wide:
        firsts = _in_two_weights(firsts, counts, weights, starts)
    return firsts if 2 * len(firsts.codes) <= len(rows.codes) else batch


def _in_two_weights(runs: Batch, counts: Array, weights: Array, starts: Array) -> Batch:
    """Each run as one heavy row and others alike, with the run's total weight and total squared weight."""
    sizes: Array = runs.counts
    mean = np.add.reduceat(counts * weights, starts[:-1]) / sizes
    spread = np.add.reduceat(counts * (weights - np.repeat(mean, np.diff(starts))) ** 2, starts[:-1]) / sizes
    step = np.sqrt(spread / np.maximum(sizes - 1, 1))
    heavy = runs._replace(counts=np.ones_like(sizes), sample_weight=mean + step * (sizes - 1))
    light = runs._replace(counts=sizes - 1, sample_weight=np.maximum(mean - step, mean * np.finfo(float).eps))
    return _joined([heavy, light.take(np.flatnonzero(sizes > 1))])


def _tallied(batch: Batch) -> Batch:
    """Plain rows of two classes need no second sort, by class."""
    xp = namespace(batch.values)
    sides = [xp.astype(side, xp.int64) for side in (~batch.codes, batch.codes)]
    scores, by_class = merge_steps(batch.values, sides, "lower")
    counts = xp.concat(by_class)
    codes = xp.arange(counts.shape[0], device=counts.device) >= scores.shape[0]
    return Batch(codes, xp.concat([scores] * 2), counts).take(xp.nonzero(counts)[0])


def _starts(columns: list[Array]) -> Array:
    """Where a row differs from the one before it in any column, and where the last one ends."""
    xp, rows = namespace(columns[0]), columns[0].shape[0]
    border = xp.zeros(rows + 1, dtype=xp.bool, device=columns[0].device)
    border[0] = border[rows] = True
    for column in columns:
        differs = column[1:, ...] != column[:-1, ...]
        border[1:-1] |= xp.any(differs, axis=1) if differs.ndim > 1 else differs
    return xp.nonzero(border)[0]


def _fingerprints(batch: Batch) -> Array:
    """A number for each row, which brings equal rows together. Rows that only share one are still kept apart."""
    prints = _mixed(batch.values, np.sin)
    if batch.codes.ndim > 1:
        prints = prints + _mixed(batch.codes, np.cos)
    return prints if batch.sample_weight is None else prints + batch.sample_weight


def _mixed(table: Array, wave: np.ufunc) -> Array:
    xp, (rows, width) = namespace(table), table.shape
    mix = beside(table, wave(np.arange(1.0, width + 1)))  # no whole multiples of these cancel
    blocks = (as_float(table[span, :]) for span in spans(rows, max(1, (1 << 20) // width)))
    return xp.concat([dot(xp.clip(block, min=-MASKED, max=MASKED), mix) for block in blocks])
