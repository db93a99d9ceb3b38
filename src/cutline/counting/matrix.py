"""A confusion matrix as the sample that it is: its filled cells, and how their rows were drawn."""

from copy import copy
from typing import Self

from cutline.arrays import Array, PickledOnHost
from cutline.counting.pairs import Pairs, sum_by_cell
from cutline.inputs.design import Design


class Matrix(PickledOnHost):
    """`true` and `predicted` are each cell's positions among the `classes`.

    `squares` holds the cells' squared sampling weights, if there are any. Where the rows are kept, for clusters or
    for a comparison, `row_cells` holds each row's cell. If the classes are ordered, `scale` holds where each lies.
    """

    def __init__(
        self,
        cells: Pairs,
        classes: int,
        design: Design,
        squares: Array | None = None,
        row_cells: Array | None = None,
        scale: Array | None = None,
    ) -> None:
        self.true, self.predicted, self.counts = cells
        self.classes, self.design, self.squares, self.row_cells = classes, design, squares, row_cells
        self.diagonal, self.scale = self.true == self.predicted, scale

    @property
    def cells(self) -> Pairs:
        return Pairs(self.true, self.predicted, self.counts)

    def with_counts(self, counts: Array) -> Self:
        """The same cells with other counts, which may have a line for each resample."""
        other = copy(self)
        other.counts = counts
        return other

    def by_true(self, values: Array) -> Array:
        """The sums of one value a cell, by true class."""
        return sum_by_cell(self.true, values, self.classes)

    def by_predicted(self, values: Array) -> Array:
        return sum_by_cell(self.predicted, values, self.classes)
