"""A measure of out-of-fold predictions. Each fold's model was trained on the others, so they are not independent."""

import math

import numpy as np

from cutline.arrays import Array
from cutline.inputs.design import Design
from cutline.inputs.folds import Split
from cutline.intervals.interval import Interval
from cutline.intervals.measure import Measure

METHOD = "cross-validated"


class CrossValidated(Measure):
    """`independent` takes the folds as independent. This adds Nadeau and Bengio's (2003) allowance to its variance.

    A repeat brings no new rows. Clusters, which recur in each repeat, allow for that already.
    """

    of_class_scores = True

    def __init__(self, independent: Measure, split: Split, clustered: bool) -> None:
        factor = (1 + split.folds / (split.folds - 1)) * (1 if clustered else split.repeats)
        self._independent, self._wider = independent, math.sqrt(factor)
        self.metric, self.value, self.averaged = independent.metric, independent.value, independent.averaged
        self.of_calls = independent.of_calls

    @property
    def design(self) -> Design:
        return self._independent.design

    def closed_form(self) -> Interval | None:
        if (narrow := self._independent.interval) is None:
            return None
        return Interval(
            self.value, narrow.se * self._wider, lambda z: narrow.bounds(z * self._wider), METHOD, narrow.note
        )

    def influence(self) -> Array | None:
        return None if (own := self._independent.influence()) is None else own * self._wider

    def outcomes(self) -> Array | None:
        return self._independent.outcomes()

    @property
    def cells(self) -> Array | None:
        return self._independent.cells

    @property
    def cell_count(self) -> int:
        return self._independent.cell_count

    def read(self, sums: Array) -> Array:
        return np.clip(self.value + self._wider * (self._independent.read(sums) - self.value), *self.metric.bounds)
