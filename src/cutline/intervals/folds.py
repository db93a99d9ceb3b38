"""A measure of out-of-fold predictions. Each fold's model was trained on the others, so they are not independent."""

import math
from collections.abc import Sequence

import numpy as np

from cutline.arrays import Array
from cutline.inputs.design import Design
from cutline.inputs.folds import Split
from cutline.intervals.interval import Basis, Interval
from cutline.intervals.measure import Measure
from cutline.stats.metric import Bounds

METHOD = "cross-validated"


class CrossValidated(Measure):
    """`independent` takes the folds as independent. This adds Nadeau and Bengio's (2003) allowance to its variance.

    A repeat brings no new rows, so the interval is the mean of those of the `repeats`. Resamples, and a measure that
    is not taken apart, are widened instead, unless clusters that recur in each repeat allow for it already.
    """

    prefers_influence = True

    def __init__(self, independent: Measure, split: Split, clustered: bool, repeats: Sequence[Measure] = ()) -> None:
        factor = (1 + split.folds / (split.folds - 1)) * (1 if clustered else split.repeats)
        self._independent, self._wider = independent, math.sqrt(factor)
        self.metric, self.value, self.averaged = independent.metric, independent.value, independent.averaged
        self.of_calls, self._repeats = independent.of_calls, repeats

    @property
    def design(self) -> Design:
        return self._independent.design

    @property
    def basis(self) -> Basis:
        return self._independent.basis

    def closed_form(self) -> Interval | None:
        if self._repeats:
            return _mean_of([repeat.interval for repeat in self._repeats], self.value)
        if (narrow := self._independent.interval) is None:
            return None
        return narrow._replace(
            se=narrow.se * self._wider, bounds=lambda z: narrow.bounds(z * self._wider), method=METHOD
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


def _mean_of(intervals: Sequence[Interval | None], value: float) -> Interval | None:
    if len(closed := [one for one in intervals if one]) < len(intervals):
        return None

    def bounds(z: float) -> Bounds:
        low, high = np.mean([one.bounds(z) for one in closed], axis=0)
        return low, high

    note = next(filter(None, (one.note for one in closed)), None)
    return Interval(value, math.sqrt(np.mean([one.se**2 for one in closed])), bounds, METHOD, note)
