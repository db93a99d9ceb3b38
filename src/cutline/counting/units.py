"""What was sampled independently: rows, which may be repeated or weighted, or clusters of rows."""

from typing import Any

import numpy as np

from cutline.arrays import Array, dot, to_host
from cutline.inputs.design import row_squares, row_weights
from cutline.objects import lazy


class Units:
    """Sums over the independent units of a sample, on the host. `cluster` holds codes from 0."""

    def __init__(
        self, rows: int, counts: Array | None = None, sample_weight: Array | None = None, cluster: Array | None = None
    ) -> None:
        self.rows, self.cluster = rows, cluster
        self.counts, self.sample_weight = (
            None if given is None else to_host(given) for given in (counts, sample_weight)
        )
        self.weights = row_weights(self.counts, self.sample_weight)
        self.squares = self.counts if sample_weight is None else row_squares(self.counts, self.sample_weight)

    @classmethod
    def of(cls, rows: int, holder: Any, cluster: Array | None) -> "Units":
        """With the `counts` and `sample_weight` of some rows or of an design."""
        return cls(rows, holder.counts, holder.sample_weight, cluster)

    @classmethod
    def of_cells(cls, weights: Array, squares: Array) -> "Units":
        """Where only sums were kept: each cell stands for its effective number of rows, all of one weight."""
        if np.array_equal(weights, squares):
            return cls(len(weights), np.rint(weights).astype(np.int64))
        rows = np.divide(weights * 1.0 * weights, squares, out=np.zeros(len(weights)), where=squares > 0)
        counts = np.rint(rows).astype(np.int64)
        units = cls(len(weights), counts, weights / np.maximum(counts, 1))
        units.squares = squares
        return units

    def weighed(self, values: Array) -> Array:
        """Each row's value times its weight."""
        return values * 1.0 if self.weights is None else values * self.weights

    @lazy
    def each(self) -> Array:
        """Each row's weight."""
        return self.weighed(np.ones(self.rows))

    @lazy
    def weight(self) -> float:
        """Of all the rows."""
        return float(self.rows if self.weights is None else self.weights.sum(dtype=np.float64))

    def mean(self, values: Array) -> float:
        return float(np.average(values, weights=self.weights))

    def totals(self, effects: Array) -> Array:
        """From each row's effect on an estimate, terms whose squares add up to the estimate's variance."""
        if self.cluster is not None:
            return np.bincount(self.cluster, effects if self.weights is None else effects * self.weights)
        return effects if self.squares is None else effects * np.sqrt(self.squares)

    def variance(self, effects: Array) -> float:
        totals = self.totals(effects)
        return float(dot(totals, totals))

    @property
    def unclustered(self) -> "Units":
        return self if self.cluster is None else Units(self.rows, self.counts, self.sample_weight)

    @lazy
    def size(self) -> float:
        """How many units there are, as `holding` counts them."""
        if self.sample_weight is not None:
            return self.holding(np.ones(self.rows))
        return self.weight if self.cluster is None else float(np.count_nonzero(np.bincount(self.cluster)))

    def holding(self, among: Array) -> float:
        """How many units hold one of these rows. Unequal sampling weights make it fewer, by Kish's formula."""
        if self.cluster is None:
            weight, squares = self.weighed(among).sum(), self.variance(among * 1.0)
        else:
            held = Units(self.rows, self.counts, None, self.cluster).totals(among)
            typical = self.totals(among)[held > 0] / held[held > 0]
            weight, squares = typical.sum(), dot(typical, typical)
        return float(weight) ** 2 / float(squares) if squares else 0.0

    def design_effect(self, effects: Array) -> float:
        """How many times the clusters multiply the variance that these rows would have if they were independent.

        Few clusters with any effect say little about that. So one more is taken to show the most that it can be, and
        the result is raised much as Student's t would raise it.
        """
        if self.cluster is None:
            return 1.0
        alone = self.unclustered
        most, shares = max(alone.size / self.size, 1.0), self.totals(effects) ** 2
        if not shares.any():
            return most if not effects.any() else 1.0
        telling = 1 / float(((shares / shares.sum()) ** 2).sum())
        seen = max(float(shares.sum()) / alone.variance(effects), 1.0)
        return seen * max(most / seen, 1.0) ** (1 / (telling + 1)) * (1 + (1 - 1 / most) / telling)
