"""Batches of rows, held until they are evaluated. Rows that repeat are held once, with their count."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from cutline.arrays import Array, as_float, beside, count_true, dot, namespace, to_host
from cutline.counting.portable import run_sums
from cutline.inputs.gate import row_squares, row_weights
from cutline.threads import spans

FIRST_TIDY = 1 << 16  # values held before repeats are first looked for
BATCH_VALUES = 64  # what a batch's own arrays weigh, in values, however few rows it has
WORTH_COUNTING = 4  # a counted row takes up to this many times the memory of a plain one


class Batch(NamedTuple):
    """Checked rows that nobody changes. A weight or count that is None is 1."""

    codes: Array  # the true classes
    values: Array  # a score, a row of scores or a predicted class
    counts: Array | None = None
    sample_weight: Array | None = None
    squares: Array | None = None  # set once equal rows are summed: `sample_weight` then holds their total

    def on_host(self) -> "Batch":
        return Batch(*(None if column is None else to_host(column) for column in self))

    def summed(self) -> "Batch":
        """With a total weight and a total squared weight for each entry, which can be added up."""
        if self.squares is not None:
            return self
        weights = _filled(self, "sample_weight")
        return Batch(
            self.codes, self.values, None, row_weights(self.counts, weights), row_squares(self.counts, weights)
        )


class Pile:
    """Looks for repeats each time it has doubled, so that the work stays in proportion to the rows."""

    def __init__(self) -> None:
        self.batches: list[Batch] = []
        self._size = 0
        self._due = FIRST_TIDY

    def add(self, batch: Batch) -> None:
        self.batches.append(batch)
        self._size += math.prod(batch.values.shape) + BATCH_VALUES
        if self._size >= self._due:
            self.tidy()

    def whole(self) -> Batch:
        """Everything as one batch."""
        if len(self.batches) > 1:
            self.batches = [_joined(self.batches)]
        return self.batches[0]

    def tidy(self) -> None:
        batch = _without_repeats(self.whole())
        self.batches, self._size = [batch], math.prod(batch.values.shape)
        self._due = max(FIRST_TIDY, 2 * self._size)

    def __getstate__(self) -> dict[str, Any]:
        """Small, and on the host: whoever loads it may lack the device."""
        if self.batches:
            self.tidy()
        return vars(self) | {"batches": [batch.on_host() for batch in self.batches]}


def _filled(batch: Batch, name: str) -> Array:
    if (column := getattr(batch, name)) is not None:
        return column
    xp = namespace(batch.codes)
    return xp.ones_like(batch.codes, dtype=xp.int64 if name == "counts" else xp.float64)


def _joined(batches: Sequence[Batch]) -> Batch:
    kinds = {(type(batch.values), str(batch.values.device), batch.values.dtype) for batch in batches}
    if len(kinds) > 1:  # the libraries promote differently, and torch would round int64 to float16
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
    xp, wide = namespace(batch.values), batch.values.ndim > 1
    keys = _fingerprints(batch) if wide else batch.values
    ordered = xp.sort(keys, stable=False)
    if (count_true(ordered[1:] != ordered[:-1]) + 1) * WORTH_COUNTING > keys.shape[0]:
        return batch
    order = xp.argsort(keys, stable=False)
    order = order[xp.argsort(xp.astype(batch.codes, xp.int32)[order], stable=True)]
    if batch.sample_weight is not None and not wide:  # the statistics of whole rows of scores need each row's weight
        batch = batch.summed()
    codes, values, counts, weights, squares = (None if one is None else xp.take(one, order, axis=0) for one in batch)
    rows = Batch(codes, values, counts, weights, squares)
    starts = _starts([codes, values] if weights is None or squares is not None else [codes, values, weights])
    firsts = Batch(*(None if column is None else xp.take(column, starts[:-1], axis=0) for column in rows))
    if squares is None:
        return firsts._replace(counts=run_sums(_filled(rows, "counts"), starts))
    return firsts._replace(sample_weight=run_sums(weights, starts), squares=run_sums(squares, starts))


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
    xp, (rows, width) = namespace(batch.values), batch.values.shape
    mix = beside(batch.values, np.sin(np.arange(1.0, width + 1)))  # no whole multiples of these cancel
    blocks = (as_float(batch.values[span, :]) for span in spans(rows, max(1, (1 << 20) // width)))
    prints = xp.concat([dot(xp.clip(block, min=-1e6, max=1e6), mix) for block in blocks])
    return prints if batch.sample_weight is None else prints + batch.sample_weight
