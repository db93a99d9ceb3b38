"""A 2x2 table as the sample that it is: its counts, their squared weights, and if need be the rows in each cell."""

from typing import Any

import numpy as np

from cutline.arrays import Array, PickledOnHost
from cutline.counting.matrix import Matrix
from cutline.counting.samples import Sample
from cutline.errors import InputError
from cutline.inputs.design import Design
from cutline.objects import lazy
from cutline.stats.counts import TwoByTwo, cell_codes, of_cells
from cutline.stats.thresholds import Threshold, flags, squares_at


class TableSample(PickledOnHost):
    clustered = False

    def __init__(self, counts: TwoByTwo[Any], squares: Array | None = None) -> None:
        self.counts, self._squares = counts, squares

    @property
    def squares(self) -> Array:
        """The sums of squared sampling weights in each cell. Without such weights, the counts themselves."""
        return self.counts.as_cells() if self._squares is None else self._squares

    @property
    def rows(self) -> tuple[Design, Array]:
        """Their design, and each one's position in `CELLS`."""
        raise InputError("this needs the rows, and a table of counts has none.")


class RowsInCells(TableSample):
    def __init__(self, design: Design, cells: Array) -> None:
        super().__init__(of_cells(np.bincount(cells, design.weights, 4)), np.bincount(cells, design.squares, 4))
        self.clustered, self._rows = design.cluster is not None, (design, cells)

    @property
    def rows(self) -> tuple[Design, Array]:
        return self._rows


class AtThreshold(TableSample):
    def __init__(self, counts: TwoByTwo[Any], sample: Sample, threshold: Threshold) -> None:
        super().__init__(counts)
        self.sample, self.threshold, self.clustered = sample, threshold, sample.clustered

    @lazy
    def squares(self) -> Array:
        tally = self.sample.tally
        return squares_at(tally, self.threshold) if tally.weighted else self.counts.as_cells()

    @lazy
    def rows(self) -> tuple[Design, Array]:
        (rows, design), tally = self.sample.with_rows("this interval"), self.sample.tally
        return design, cell_codes(rows.positive, flags(rows.scores, self.threshold, tally.score_type, tally.direction))


class AgainstRest(TableSample):
    """One class of a confusion matrix."""

    def __init__(self, counts: TwoByTwo[Any], squares: Array | None, matrix: Matrix, member: int) -> None:
        super().__init__(counts, squares)
        self._matrix, self._member, self.clustered = matrix, member, matrix.design.cluster is not None

    @lazy
    def rows(self) -> tuple[Design, Array]:
        matrix = self._matrix
        cells = cell_codes(matrix.true == self._member, matrix.predicted == self._member)
        return matrix.design.on_host(), cells[matrix.row_cells]
