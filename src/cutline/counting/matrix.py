"""A confusion matrix as the sample that it is: its filled cells, and how their rows were drawn."""

from copy import copy
from typing import Self

from cutline.arrays import Array, PickledOnHost, unique_inverse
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

    def of_rows(self, places: Array) -> "Matrix":
        """The same classes with only these of the rows, which must have been kept."""
        assert self.row_cells is not None
        design, (filled, row_cells) = self.design.of_rows(places), unique_inverse(self.row_cells[places])
        cells = Pairs(self.true[filled], self.predicted[filled], sum_by_cell(row_cells, design.weights, len(filled)))
        squares = None if self.squares is None else sum_by_cell(row_cells, design.squares, len(filled))
        if design.cluster is None:
            return Matrix(cells, self.classes, design.summary(), squares, None, self.scale)
        return Matrix(cells, self.classes, design, squares, row_cells, self.scale)

    def by_true(self, values: Array) -> Array:
        """The sums of one value a cell, by true class."""
        return sum_by_cell(self.true, values, self.classes)

    def by_predicted(self, values: Array) -> Array:
        return sum_by_cell(self.predicted, values, self.classes)
