"""How the rows were sampled: each alone or in clusters, repeated or weighted. Sums over its units give variances."""

from typing import Any, NamedTuple

import numpy as np

from cutline.arrays import Array, PickledOnHost, Values, as_float, dot, namespace, owned, to_host
from cutline.errors import listing, plural
from cutline.objects import lazy

EACH_IMAGE = "each image"  # the name of a column of clusters that the caller did not give


def row_weights(counts: Array | None, sample_weight: Array | None) -> Array | None:
    if counts is None or sample_weight is None:
        return counts if sample_weight is None else sample_weight
    return as_float(counts) * sample_weight


def row_squares(counts: Array | None, sample_weight: Array | None) -> Array | None:
    """What each row adds to a sum of squared weights, from which sampling weights get their variances."""
    return None if sample_weight is None else row_weights(counts, sample_weight * sample_weight)


def effective_size(weight: Values, squares: Values) -> Values:
    """Kish's effective sample size, from the sum of some weights and of their squares. 0 where there are none."""
    return weight * (weight / (squares + (squares == 0)))


def remark_on_images(images: int) -> str:
    if images == 1:
        return "The rows are of one image or sequence, and an interval needs several."
    return f"The intervals take each of {images:,} images or sequences as a cluster."


def remark_on_levels(levels: tuple[str, ...]) -> str:
    return f"The ordered categories {listing(levels)} were taken as the scores 0 to {len(levels) - 1}."


class LeftOut(NamedTuple):
    """Which of the given rows had a missing value, and which a label to be ignored. None where there are none."""

    dropped: Array | None = None
    ignored: Array | None = None


class Design(PickledOnHost):
    """What came through the gate beside the labels and scores. The sums need a design that is `on_host`."""

    kept: Array | None = None  # which of the given rows were used, if not all
    left_out = LeftOut()  # only as it comes from the gate
    index: Any = None  # of the first pandas object, for columns that are given later
    origin: "tuple[Design, Array] | None" = None  # of some rows: the design of all, and their places in it
    in_order = True  # whether the rows are the caller's, one for one
    ignored = 0  # rows whose label is `ignore_index`
    remarks: tuple[str, ...] = ()  # what the gate saw that a reader should know

    def __init__(
        self,
        rows: int,
        dropped: int = 0,
        counts: Array | None = None,
        sample_weight: Array | None = None,
        cluster: Array | None = None,
    ) -> None:
        self.rows = rows  # those used, each as often as `counts` says
        self.dropped = dropped  # those with a missing value
        self.counts = counts  # int64
        self.sample_weight = sample_weight  # float64
        self.cluster = cluster  # codes from 0, on the host

    @classmethod
    def of_cells(cls, weights: Array, squares: Array) -> "Design":
        """Where only sums were kept: each cell stands for its effective number of rows, all of one weight."""
        if np.array_equal(weights, squares):
            return cls(0).weighted(np.rint(weights).astype(np.int64))
        counts = np.rint(effective_size(weights, squares)).astype(np.int64)
        design = cls(0).weighted(counts, weights / np.maximum(counts, 1))
        design.squares = squares
        return design

    def weighted(self, counts: Array | None = None, sample_weight: Array | None = None) -> "Design":
        """The same rows with these weights in place of their own, or with none."""
        rows = self.rows if counts is None else int(namespace(counts).sum(counts))
        design = Design(rows, self.dropped, counts, sample_weight, self.cluster)
        design.kept, design.index, design.remarks, design.ignored = self.kept, self.index, self.remarks, self.ignored
        design.origin, design.in_order = self.origin, self.in_order
        return design

    def of_rows(self, places: Array) -> "Design":
        """Of the rows at these places, for a design that is `on_host`."""
        cluster = None if self.cluster is None else np.unique(self.cluster[places], return_inverse=True)[1]
        weights = (None if column is None else column[places] for column in (self.counts, self.sample_weight))
        design = Design(len(places), cluster=cluster).weighted(*weights)
        design.origin = self.weighted(), places
        return design

    def summary(self) -> "Design":
        """Without anything that grows with the rows."""
        design = Design(self.rows, self.dropped)
        design.remarks, design.ignored = self.remarks, self.ignored
        return design

    def own(self) -> "Design":
        """Without the caller's arrays, for a result that keeps this."""
        return self.weighted(owned(self.counts), owned(self.sample_weight))

    def on_host(self) -> "Design":
        return self.weighted(
            *(None if column is None else to_host(column) for column in (self.counts, self.sample_weight))
        )

    @property
    def notes(self) -> list[str]:
        dropped = [f"Dropped {plural(self.dropped, 'row')} with a missing value."] if self.dropped else []
        ignored = [f"Left out {plural(self.ignored, 'row')} whose label is to be ignored."] if self.ignored else []
        return [*dropped, *ignored, *self.remarks]

    def __len__(self) -> int:
        """The length of the columns, in which a repeated row stands once."""
        return self.rows if self.counts is None else self.counts.shape[0]

    @lazy
    def weights(self) -> Array | None:
        """What each row adds to a count, unless that is 1."""
        return row_weights(self.counts, self.sample_weight)

    @lazy
    def squares(self) -> Array | None:
        return self.counts if self.sample_weight is None else row_squares(self.counts, self.sample_weight)

    def weigh(self, values: Array) -> Array:
        """Each row's value times its weight."""
        return values * 1.0 if self.weights is None else values * self.weights

    @lazy
    def total_weight(self) -> float:
        return float(self.rows if self.weights is None else self.weights.sum(dtype=np.float64))

    def mean(self, values: Array) -> float:
        """Of one value a row, on the device that holds them."""
        if self.weights is None:
            return float(namespace(values).sum(as_float(values))) / self.rows
        xp, weights = namespace(values), as_float(self.weights)
        return float(xp.sum(as_float(values) * weights)) / float(xp.sum(weights))

    def totals(self, influence: Array) -> Array:
        """From each row's influence on an estimate, terms whose squares add up to the estimate's variance."""
        if self.cluster is not None:
            return np.bincount(self.cluster, influence if self.weights is None else influence * self.weights)
        return influence if self.squares is None else influence * np.sqrt(self.squares)

    def variance(self, influence: Array) -> float:
        totals = self.totals(influence)
        return float(dot(totals, totals))

    @property
    def unclustered(self) -> "Design":
        return self if self.cluster is None else Design(self.rows, 0, self.counts, self.sample_weight)

    @lazy
    def units(self) -> float:
        """How many independent units there are, rows or clusters, as `units_holding` counts them."""
        if self.sample_weight is not None:
            return self.units_holding(np.ones(len(self)))
        return self.total_weight if self.cluster is None else float(np.count_nonzero(np.bincount(self.cluster)))

    def units_holding(self, among: Array) -> float:
        """How many units hold one of these rows. Unequal sampling weights make it fewer."""
        if self.cluster is None:
            return effective_size(float(self.weigh(among).sum()), self.variance(among * 1.0))
        held = self.weighted(self.counts).totals(among)
        typical = self.totals(among)[held > 0] / held[held > 0]
        return effective_size(float(typical.sum()), float(dot(typical, typical)))

    def design_effect(self, influence: Array) -> float:
        """How many times the clusters multiply the variance that these rows would have if they were independent.

        Few clusters with any influence say little about that. So one more is taken to show the most that it can be,
        and the result is raised much as Student's t would raise it.
        """
        if self.cluster is None:
            return 1.0
        alone = self.unclustered
        most, shares = max(alone.units / self.units, 1.0), self.totals(influence) ** 2
        if not shares.any():
            return most if not influence.any() else 1.0
        telling = 1 / float(((shares / shares.sum()) ** 2).sum())
        seen = max(float(shares.sum()) / alone.variance(influence), 1.0)
        return seen * max(most / seen, 1.0) ** (1 / (telling + 1)) * (1 + (1 - 1 / most) / telling)
