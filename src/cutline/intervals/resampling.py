"""All resampling. It redraws how often each row or cluster counts, and never sorts again.

It is not stratified: the number of positives is sampled too, and holding it fixed makes intervals too narrow.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from numbers import Integral
from typing import TypeVar

import numpy as np

from cutline.arrays import Array
from cutline.counting.pairs import sum_by_cell
from cutline.errors import InputError
from cutline.inputs.design import Design
from cutline.intervals.interval import ROUNDING, Estimate, undefined
from cutline.progress import track
from cutline.threads import map_threads, spans, thread_count

Found = TypeVar("Found", bound=Estimate)
BOOTSTRAP = "bootstrap"
BATCH_CELLS = 1 << 16  # resamples are taken in stacks of about this many numbers, which fit the cache
ROWS_A_CELL = 24  # with more, one binomial draw a cell is quicker than one draw a row
MOST_ROWS = 1 << 25  # past this, 32 bits no longer pick rows evenly


class Draws:
    """How many resamples to take, and the seed that decides them."""

    resamples: int
    seed: int

    def __init__(self, resamples: int = 1000, seed: int = 0, most: int = 1_000_000) -> None:
        if not (isinstance(resamples, Integral) and 20 <= resamples <= most):
            raise InputError(f"resamples is {resamples!r}, but must be a whole number from 20 to {most:,}.")
        if not (isinstance(seed, Integral) and seed >= 0):
            raise InputError(f"seed is {seed!r}, but must be a whole number from 0.")
        self.resamples, self.seed = int(resamples), int(seed)

    def noted_in(self, found: Found) -> Found:
        """For a paragraph of methods."""
        return replace(found, basis=found.basis._replace(draws=(self.resamples, self.seed)))

    def stream(self, number: int) -> "np.random.Generator":
        """Each stack of resamples has a stream of its own, so the threads change nothing."""
        return np.random.Generator(np.random.SFC64([self.seed, number]))


class Resampled:
    """A statistic of the weights of a design's rows. If it has `cells`, it needs only their sum in each cell."""

    @property
    def design(self) -> Design:
        raise NotImplementedError

    @property
    def cells(self) -> Array | None:
        """Each row's cell."""
        return None

    @property
    def cell_count(self) -> int:
        return len(self.design)

    def read(self, sums: Array) -> Array:
        """The statistic of each line of sums by cell, or of weights by row."""
        raise NotImplementedError

    def replicate(self, weights: Array) -> Array:
        """The statistic of each line of weights by row."""
        return self.read(weights if self.cells is None else sum_by_cell(self.cells, weights, self.cell_count))


def redraw(counts: Array, draws: Draws, width: int, read: Callable[[Array], Array]) -> Array:
    """`read` of stacks of multinomial redraws of cells with these counts, joined. `read` makes lines `width` long."""
    rows = int(counts.sum())
    by_row = rows <= min(ROWS_A_CELL * len(counts), MOST_ROWS)
    cell_of_row = np.repeat(np.arange(len(counts)), counts) if by_row else None

    def draw(batch: slice) -> Array:
        random, lines = draws.stream(batch.start), batch.stop - batch.start
        if cell_of_row is None:
            return read(random.multinomial(rows, counts / rows, lines))
        bits = random.bit_generator.random_raw((lines * rows + 1) // 2).view(np.uint32)
        picked = bits[: lines * rows].reshape(lines, rows) * np.int64(rows)
        picked >>= 32
        return read(sum_by_cell(cell_of_row.take(picked, mode="wrap"), None, len(counts)))

    batches = spans(draws.resamples, max(1, BATCH_CELLS // width))
    rounds = spans(len(batches), thread_count() * min(32, max(1, 64 * BATCH_CELLS // width)))
    return np.concatenate([part for some in track(rounds, "Resampling") for part in map_threads(draw, batches[some])])


def resample(statistics: Sequence[Resampled], draws: Draws) -> list[Array]:
    """Each statistic's values in the same resamples of the design that they share."""
    design, replicates = _merged(statistics)
    if design.cluster is not None:
        counts = np.ones(design.cluster.max() + 1, np.int64)
    else:
        counts = np.ones(len(design), np.int64) if design.counts is None else design.counts
    each_draw = design.sample_weight if design.cluster is None else design.weights

    def read(hits: Array) -> Array:
        weights = hits if design.cluster is None else hits[:, design.cluster]
        if each_draw is not None or design.cluster is not None:
            weights = np.multiply(weights, 1 if each_draw is None else each_draw, dtype=np.float64)
            weights *= design.total_weight / weights.sum(axis=1, keepdims=True)  # a cost is for a sample this large
        return np.stack([replicate(weights) for replicate in replicates], axis=1)

    return list(redraw(counts, draws, max(len(design), *(one.cell_count for one in statistics)), read).swapaxes(0, 1))


def _merged(statistics: Sequence[Resampled]) -> tuple[Design, list[Callable[[Array], Array]]]:
    """Rows that no statistic tells apart become one with a count, where that leaves far fewer."""
    design, sizes = statistics[0].design, [one.cell_count for one in statistics]
    columns: list[Array] = [one.cells for one in statistics]
    alike = design.cluster is None and design.sample_weight is None and all(cells is not None for cells in columns)
    if not alike or math.prod(sizes) > len(design):
        return design, [one.replicate for one in statistics]
    counts = sum_by_cell(np.ravel_multi_index(columns, sizes), design.counts, math.prod(sizes))
    filled = np.flatnonzero(counts)

    def on_merged(one: Resampled, cells: Array) -> Callable[[Array], Array]:
        return lambda weights: one.read(sum_by_cell(cells, weights, one.cell_count))

    return design.weighted(counts[filled]), [*map(on_merged, statistics, np.unravel_index(filled, sizes))]


def percentile_estimate(value: float, resampled: Array, level: float) -> Estimate:
    """Efron's percentile interval, widened if need be to hold the value."""
    defined = resampled[~np.isnan(resampled)]
    if 2 * len(defined) < len(resampled):
        return undefined(value, BOOTSTRAP, "the metric is undefined in most resamples").at(level)
    low, high = np.quantile(defined, [(1 - level) / 2, (1 + level) / 2], method="inverted_cdf").tolist()
    if low == high or math.isclose(low, high, rel_tol=ROUNDING):
        return undefined(value, BOOTSTRAP, "the resamples agree; a closed form gives one").at(level)
    se = float(defined.std(ddof=1)) if np.isfinite(defined).all() else math.inf
    lost = len(resampled) - len(defined)
    note = f"Undefined in {lost:,} of {len(resampled):,} resamples, which were left out." if lost else None
    return Estimate(value, min(low, value), max(high, value), se, level, BOOTSTRAP, note)
