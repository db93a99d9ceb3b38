"""The one bootstrap. It redraws how often each row or cluster counts, and never sorts again.

It is not stratified: the number of positives is sampled too, and holding it fixed makes intervals too narrow.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import InitVar, dataclass
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from cutline.arrays import Array
from cutline.counting.drawing import redrawing, sum_by_cell
from cutline.counting.units import Units
from cutline.errors import InputError
from cutline.progress import track
from cutline.stats.estimate import ROUNDING, Estimate, without_interval
from cutline.threads import map_threads, spans, thread_count

BATCH_CELLS = 1 << 16  # resamples are taken in stacks of about this many numbers, which fit the cache


@dataclass(frozen=True)
class Draws:
    """How many resamples to take, and the seed that decides them."""

    resamples: int = 1000
    seed: int = 0
    most: InitVar[int] = 1_000_000

    @classmethod
    def asked(cls, method: str | None, options: dict[str, Any]) -> "Draws":
        """From the keywords that `estimate` was given beside its own."""
        if unknown := [name for name in options if name not in ("resamples", "seed")]:
            raise InputError(f"estimate() has no {unknown[0]}=; it takes level=, method=, resamples= and seed=.")
        draws = cls(**options)
        if options and method != "bootstrap":
            raise InputError("resamples= and seed= are for method='bootstrap'. The default is a closed form.")
        return draws

    def __post_init__(self, most: int) -> None:
        if not (isinstance(self.resamples, Integral) and 20 <= self.resamples <= most):
            raise InputError(f"resamples is {self.resamples!r}, but must be a whole number from 20 to {most:,}.")
        if not (isinstance(self.seed, Integral) and self.seed >= 0):
            raise InputError(f"seed is {self.seed!r}, but must be a whole number from 0.")


class Reading(NamedTuple):
    """How a statistic is read from a resample: each row falls in one of `size` cells, and `read` takes their sums."""

    cells: Array | None  # None if each row is a cell
    size: int
    read: Callable[[Array], Array]  # a line of sums for each resample -> a value, or a line of them, for each
    rows: Any = slice(None)  # the rows that `cells` is about


def resample(units: Units, readings: Sequence[Reading], draws: Draws) -> list[Array]:
    """Each reading of the same resamples. A batch has its own random stream, so the threads change nothing."""
    units, readings = _merged(units, readings)
    if units.cluster is not None:
        counts = np.ones(units.cluster.max() + 1, np.int64)
    else:
        counts = np.ones(units.rows, np.int64) if units.counts is None else units.counts
    draw = redrawing(counts)
    each_draw = units.sample_weight if units.cluster is None else units.weights
    total = units.weight

    def read(batch: slice) -> list[Array]:
        hits = draw(np.random.Generator(np.random.SFC64([draws.seed, batch.start])), batch.stop - batch.start)
        weights = hits if units.cluster is None else hits[:, units.cluster]
        if each_draw is not None or units.cluster is not None:
            weights = np.multiply(weights, 1 if each_draw is None else each_draw, dtype=np.float64)
            weights *= total / weights.sum(axis=1, keepdims=True)  # a total, such as a cost, is for a sample this large
        return [
            one.read(weights if one.cells is None else sum_by_cell(one.cells, weights[:, one.rows], one.size))
            for one in readings
        ]

    batches = spans(draws.resamples, max(1, BATCH_CELLS // max(units.rows, *(one.size for one in readings))))
    rounds = spans(len(batches), thread_count() * min(32, max(1, 64 * BATCH_CELLS // units.rows)))
    answers = [answer for some in track(rounds, "Resampling") for answer in map_threads(read, batches[some])]
    return [np.concatenate(column) for column in zip(*answers)]


def _merged(units: Units, readings: Sequence[Reading]) -> tuple[Units, Sequence[Reading]]:
    """Rows that no reading tells apart become one with a count, where that leaves far fewer."""
    alike = units.cluster is None and units.sample_weight is None
    if not alike or any(one.cells is None or not isinstance(one.rows, slice) for one in readings):
        return units, readings
    sizes = [one.size for one in readings]
    if math.prod(sizes) > units.rows:
        return units, readings
    columns: list[Array] = [one.cells for one in readings]
    counts = np.bincount(np.ravel_multi_index(columns, sizes), units.counts)
    filled = np.flatnonzero(counts)
    merged = [one._replace(cells=cells) for one, cells in zip(readings, np.unravel_index(filled, sizes))]
    return Units(len(filled), counts[filled].astype(np.int64)), merged


def percentile_estimate(value: float, resampled: Array, level: float) -> Estimate:
    """Efron's percentile interval, widened if need be to hold the value."""
    defined = resampled[~np.isnan(resampled)]
    if 2 * len(defined) < len(resampled):
        return without_interval(value, level, "bootstrap", "the metric is undefined in most resamples")
    low, high = np.quantile(defined, [(1 - level) / 2, (1 + level) / 2], method="inverted_cdf").tolist()
    if low == high or math.isclose(low, high, rel_tol=ROUNDING):
        return without_interval(value, level, "bootstrap", "the resamples agree; the default method gives one")
    se = float(defined.std(ddof=1)) if np.isfinite(defined).all() else math.inf
    lost = len(resampled) - len(defined)
    note = f"Undefined in {lost:,} of {len(resampled):,} resamples, which were left out." if lost else None
    return Estimate(value, min(low, value), max(high, value), se, level, "bootstrap", note)
