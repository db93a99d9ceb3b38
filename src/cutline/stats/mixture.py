"""The interval of a metric at the cut where a rate takes a given value. That cut is itself estimated.

The rows that the population's cut would flag are a binomial count. Each count leads to one of this sample's tables,
and there the metric has a beta distribution, as in Jeffreys' interval. The bounds are quantiles of that mixture.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from cutline.arrays import Array, Values
from cutline.counting.tally import Tally
from cutline.stats.count_metric import CountMetric
from cutline.stats.counts import of_cells
from cutline.stats.crossings import Axis, Tables, between, cells_of, steps_to, tables_at

COUNTS, REACH = 80, 6  # so many counts are tried, within so many standard deviations
HALVINGS = 10  # and then a straight line


class Mixture(NamedTuple):
    """Beta distributions along the last axis, with the chance of each."""

    a: Array
    b: Array
    chances: Array

    @property
    def mirrored(self) -> "Mixture":
        return Mixture(self.b, self.a, self.chances)

    def distribution(self) -> Callable[[Array], Array]:
        """The chance of being at most a share. A table without a hit cannot rule out 0, so all its chance lies there.

        This is Paulson's (1942) approximation: the exact function is too slow for a band on large counts.
        """
        from scipy.special import ndtr

        a, b, chances = self
        per_a, per_b, scale, at_zero = 1 / (9 * a), 1 / (9 * b), np.cbrt(b / a), np.clip(1.5 - a, 0, 1)

        def at_most(share: Array) -> Array:
            up, down = scale * np.cbrt(share)[..., None], np.cbrt(1 - share)[..., None]
            z = ((1 - per_b) * up - (1 - per_a) * down) / np.sqrt(per_b * up * up + per_a * down * down)
            return (chances * np.maximum(ndtr(z), at_zero)).sum(axis=-1)

        return at_most

    def low(self, z: float) -> Array:
        """The quantile that is as rare as this z. It is sought on the scale of angles, where a beta's width is even."""
        from scipy.special import ndtr

        centres, reach = np.arcsin(np.sqrt(self.a / (self.a + self.b))), 3 / np.sqrt(self.a + self.b)
        start, end = np.clip([(centres - reach).min(axis=-1), (centres + reach).max(axis=-1)], 0, np.pi / 2)
        at_most, tail, width = self.distribution(), ndtr(-z), end - start
        for _ in range(HALVINGS):
            width = width / 2
            start = start + width * (at_most(np.sin(start + width) ** 2) < tail)
        below, above = (at_most(np.sin(angle) ** 2) for angle in (start, start + width))
        return np.sin(start + width * np.clip((tail - below) / np.maximum(above - below, 1e-300), 0, 1)) ** 2

    def bounds(self, z: float) -> tuple[Array, Array]:
        low, from_top = Mixture(*map(np.array, zip(self, self.mirrored))).low(z)
        return low, 1 - from_top


def slopes(read: Callable[[Array], Array], cells: Array) -> Array:
    """What a unit of weight in each cell adds to a function of tables. No cell may be empty."""
    moved = cells[..., None, :] * (1 + 1e-5 * np.eye(4))
    return (read(moved) - read(cells[..., None, :])) / (1e-5 * cells)


def trials(tables: Tables, axis: Axis, shares: Values, whole: float) -> Array:
    """How many rows of equal weight would place the cut that flags these shares of an axis as well as these do."""
    weights = (tables.padded * np.tile(axis, 2)).reshape(-1, 2, 2)
    flagged, unflagged = ((weights * tables.typical.reshape(-1, 2, 2)).sum(axis=-1) / weights.sum(axis=-1)).T
    return whole / ((1 - shares) * flagged + shares * unflagged)


def mixture(tally: Tally, metric: CountMetric, axis: Axis, shares: Array, design_effect: Values) -> Mixture:
    """For `metric`, as a share of its range, at each of the cuts that flag these shares of an axis."""
    whole, (least, most), counted = axis.whole(tally), metric.bounds, np.tile(axis, 2) > 0
    # Only weights make a cell's rows count as fewer, so without them a pass over the tally is spared.
    cells, typical = tables_at(tally, axis, shares * whole) if tally.weighted else np.ones((2, len(shares), 4))
    tables = Tables(cells, typical * np.reshape(design_effect, (-1, 1)))
    reached, chances = _binomial(trials(tables, axis, shares, whole)[:, None], shares[:, None])
    flagged = between(steps_to(tally, axis, reached * whole), axis, reached * whole)
    each = Tables(cells_of(flagged, (tally.positives, tally.negatives)), tables.typical[:, None])

    def read(cells: Array) -> Array:
        """The population's cut flags just that share, however many rows of a sample it flags."""
        sides, share = np.moveaxis(cells * counted, -1, 0), shares.reshape(-1, *[1] * (cells.ndim - 2))
        yes, no = sides[0] + sides[1], sides[2] + sides[3]
        scales = np.stack([share * (yes + no) / yes, (1 - share) * (yes + no) / no], axis=-1).repeat(2, axis=-1)
        return (metric(of_cells(np.where(counted, cells * scales, cells))) - least) / (most - least)

    mean = read(padded := each.padded).clip(1e-15, 1 - 1e-15)
    variance = (each.typical * padded * slopes(read, padded) ** 2).sum(axis=-1)
    size = mean * (1 - mean) / np.maximum(variance, 1e-40)
    return Mixture(np.maximum(mean * size, 0.5), np.maximum((1 - mean) * size, 0.5), chances)


def _binomial(rows: Array, share: Array) -> tuple[Array, Array]:
    """Shares of the rows that a cut may flag in a sample, and their chances.

    Each lies halfway between two counts, which picks the fewest and the most hits that the curve has at a count.
    """
    from scipy.special import gammaln, xlog1py, xlogy

    rare = np.minimum(share, 1 - share)
    mean, reach = rows * rare, REACH * np.sqrt(rows * rare * (1 - rare)) + 2
    first = np.maximum(np.floor(mean - reach + 1e-6), -1)
    counts = first + np.ceil((mean + reach - first) / COUNTS) * np.arange(COUNTS)
    k = np.array([counts, counts + 1])
    with np.errstate(invalid="ignore"):
        logs = xlogy(k, rare) + xlog1py(rows - k, -rare) - gammaln(k + 1) - gammaln(rows - k + 1)
    logs = np.where((k >= 0) & (k < rows + 1), logs, -np.inf)
    chances = np.exp(logs - logs.max(axis=(0, 2), keepdims=True)).sum(axis=0)
    reached = (counts + 0.5) / rows
    return np.where(share > 0.5, 1 - reached, reached), chances / chances.sum(axis=-1, keepdims=True)


def shares_around(share: float, rows: float, reach: float, count: int) -> Array:
    """Shares to within `reach` standard errors of this one, closer together toward it."""
    angle, error = np.arcsin(np.sqrt(share)), 0.5 / np.sqrt(rows)
    ends = np.clip([angle - reach * error, angle + reach * error], 0, np.pi / 2)
    start, end = np.arcsinh((ends - angle) / (2 * error))
    return (np.sin(angle + 2 * error * np.sinh(np.linspace(start, end, count))) ** 2).clip(1e-12, 1 - 1e-12)


def inverted(at_most: Array, at_least: Array) -> Callable[[float, Array, Array], tuple[float, float]]:
    """From the chances that a figure is at most and at least each of some rising values: its bounds among those."""
    from scipy.special import ndtri

    ruled_out = np.minimum.accumulate(at_most[::-1])[::-1], 1 - np.maximum.accumulate(at_least[::-1])[::-1]
    low_z, high_z = ndtri(np.clip(ruled_out, 1e-12, 1 - 1e-12))
    return lambda z, lows, highs: (float(np.interp(-z, low_z, lows)), float(np.interp(z, high_z, highs)))
