"""How much each row moves a metric of the whole tally. Variances, clusters, pairs and averages all follow from it."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from cutline.arrays import Array, as_float, dot, namespace, to_host
from cutline.counting.ordered import Ordered
from cutline.counting.tally import Rows, Slice, Tally
from cutline.counting.units import Units
from cutline.inputs.gate import Direction
from cutline.objects import lazy
from cutline.stats.arithmetic import FixedPoint
from cutline.stats.estimate import effective_rows

Pair = tuple[float, float]  # for the positives, and for the negatives


class Influence(NamedTuple):
    """`effects` gives, at each score of a slice, what a unit of weight there adds to the metric, for either class."""

    effects: Callable[[Slice], tuple[Array, Array]]
    largest: Pair  # without weights, each class's squared effects add up to no more than this
    inflation: Pair  # the small-sample correction of those sums
    limiting: Callable[[float, float], float] = min  # the units of each class -> those that limit the interval
    bias: Callable[[float, Pair], float] = lambda variance, sizes: 0.0  # how far chance alone may raise the metric


def class_sizes(tally: Tally) -> Pair:
    positives, negatives = map(effective_rows, (tally.positives, tally.negatives), tally.squares)
    return positives, negatives


def bessel(size: float) -> float:
    return size / (size - 1) if size > 1 else 1.0


def tally_variance(tally: Tally, influence: Influence) -> float:
    """The variance for independent rows. Without sampling weights it does not depend on how the tally is sliced."""
    effects, weighted, scales = influence.effects, tally.weighted, [FixedPoint(most) for most in influence.largest]

    def spread(part: Slice) -> list[float]:
        terms = [as_float(squares) * effect**2 for squares, effect in zip(part.squared_weights(), effects(part))]
        return [float(namespace(t).sum(t)) if weighted else fixed.sum(t) for fixed, t in zip(scales, terms)]

    classes = zip(scales, map(sum, zip(*tally.map(spread))), influence.inflation)
    return sum(inflation * (total if weighted else fixed.value(total)) for fixed, total, inflation in classes)


class Ranked:
    """A tally on the host, with each row's cell in it: twice the position of its score, plus one if it is positive."""

    def __init__(self, rows: Rows, direction: Direction, score_type: str, cluster: Array | None) -> None:
        self.tally = Ordered(rows, direction, score_type)
        ranks = self.tally.ranks()
        self.positive = to_host(rows.positive)
        self.cells = 2 * ranks + self.positive
        self.units = Units.of(len(ranks), rows, cluster)

    @classmethod
    def of(cls, tally: Tally, cluster: Array | None, purpose: str) -> "Ranked":
        return cls(tally.rows(purpose), tally.direction, tally.score_type, cluster)

    @lazy
    def sizes(self) -> Pair:
        """The independent units that hold a positive, and a negative."""
        if self.units.cluster is None:
            return class_sizes(self.tally)
        return self.units.holding(self.positive), self.units.holding(~self.positive)

    def effects(self, influence: Influence) -> Array:
        """Each row's effect, with the small-sample correction, so that `units.variance` of it is the variance."""
        inflation = influence.inflation if self.units.cluster is None else map(bessel, self.sizes)
        of_positives, of_negatives = np.sqrt(list(inflation))

        def by_cell(part: Slice) -> Array:
            positives, negatives = influence.effects(part)
            return np.stack([of_negatives * negatives, of_positives * positives], axis=1).ravel()

        return np.concatenate(self.tally.map(by_cell)).take(self.cells)

    def variance(self, effects: Array) -> float:
        """With clusters, Obuchowski's (1997): the term between the classes is corrected for the number of clusters."""
        if self.units.cluster is None:
            return self.units.variance(effects)
        u, w = (self.units.totals(effects * members) for members in (self.positive, ~self.positive))
        between = min(bessel(self.units.size) / np.sqrt(np.prod([bessel(size) for size in self.sizes])), 1.0)
        return float((1 - between) * (dot(u, u) + dot(w, w)) + between * dot(u + w, u + w))  # never below 0
