"""Measures of many 2x2 tables at once: their averages, and the agreement of a whole confusion matrix.

Each is a function of sums over the members, so dropping a row changes a few terms, however many members there are.
"""

import math
from collections.abc import Sequence

import numpy as np

from cutline.arrays import Array
from cutline.counting.matrix import Matrix
from cutline.counting.pairs import sum_by_cell
from cutline.counting.samples import Samples
from cutline.inputs.design import Design, effective_size
from cutline.intervals.interval import ONE_UNIT, Interval, has_two, shared_interval, undefined
from cutline.intervals.measure import Measure
from cutline.intervals.table_samples import RowsInCells, TableSample
from cutline.intervals.tables import TableMeasure, padded_influence, reader, share_cells, table_interval
from cutline.objects import lazy
from cutline.stats.agreement import MICRO_IS_ACCURACY, MacroMean, MatrixMetric, MatrixMetrics, MatrixShare, against_rest
from cutline.stats.arithmetic import mean_of_defined
from cutline.stats.count_metric import CountMetric
from cutline.stats.counts import TwoByTwo, for_average, of_cells
from cutline.stats.keys import Averaged, resolve
from cutline.stats.metric import Bounds, Metric
from cutline.stats.ranking import bessel

METHOD = "jackknife-wilson"
POSITIVES = np.array([1.0, 0, 1, 0])
MOST_LONE = 2.5  # members of one row, over the root of all: past this, the bias outgrows the jackknife's
ROWS_A_TRIAL = 1.5  # where few errors were seen


class TableSet:
    """A 2x2 table for each member, and how the rows of one design fall into their cells."""

    noun: str
    counts: TwoByTwo[Array]
    squares: Array  # the squared weights in each member's cells
    design: Design
    support = POSITIVES  # the cells that weigh a member
    row_cells: Array | None = None  # where `tables` takes sums by these cells, and not weights by row
    cell_count: int

    def of_rows(self, by_cell: Array) -> Array:
        """From a value for each member and cell, the sum of those that each row is in."""
        raise NotImplementedError

    def tables(self, sums: Array) -> Array:
        """The members' cells in each resample."""
        raise NotImplementedError


class MatrixTables(TableSet):
    """Each class against the rest. Where the rows were not kept, each cell of the matrix stands for its own."""

    noun = "class"

    def __init__(self, matrix: Matrix) -> None:
        self.matrix, self.counts, self.row_cells = matrix, against_rest(matrix), matrix.row_cells
        self.cell_count, squares = len(matrix.counts), matrix.counts if matrix.squares is None else matrix.squares
        self.squares = against_rest(matrix.with_counts(squares)).as_cells()
        self.design = Design.of_cells(matrix.counts, squares) if self.row_cells is None else matrix.design.on_host()

    def of_cells(self, values: Array) -> Array:
        """Each row's value, from one for each cell of the matrix."""
        return values if self.row_cells is None else values[self.row_cells]

    def of_rows(self, by_cell: Array) -> Array:
        tp, fp, fn = (by_cell[:, :3] - by_cell[:, 3:]).T  # a row is a true negative of every other class
        true, predicted = self.matrix.true, self.matrix.predicted
        return self.of_cells(np.where(self.matrix.diagonal, tp[true], fn[true] + fp[predicted]) + by_cell[:, 3].sum())

    def tables(self, sums: Array) -> Array:
        return against_rest(self.matrix.with_counts(sums)).as_cells()


class CutTables(TableSet):
    """Each of some samples at a cut."""

    def __init__(
        self, samples: Samples, cuts: Sequence[TableSample], counts: TwoByTwo[Array], noun: str, by_row: bool
    ) -> None:
        self.noun, self.counts, self.squares = noun, counts, np.array([cut.squares for cut in cuts])
        self.support = np.ones(4) if samples.disjoint else POSITIVES
        self._samples, self._cuts = samples, cuts
        self._by_cell = samples.disjoint and samples.design.cluster is None and not by_row  # a row is in one cell
        cells = counts.as_cells().ravel()
        self.design = Design.of_cells(cells, self.squares.ravel()) if self._by_cell else samples.shared_design
        self.cell_count = len(self.design)

    def of_rows(self, by_cell: Array) -> Array:
        if self._by_cell:
            return np.ravel(by_cell)
        values = np.zeros(len(self.design))
        for member, cut in enumerate(self._cuts):
            values[self._samples.places(member)] += by_cell[member][cut.rows[1]]
        return values

    def tables(self, sums: Array) -> Array:
        if self._by_cell:
            return sums.reshape(len(sums), -1, 4)
        places = map(self._samples.places, range(len(self._cuts)))
        return np.stack([sum_by_cell(cut.rows[1], sums[:, own], 4) for cut, own in zip(self._cuts, places)], axis=1)


class _OfTables(Measure):
    of_calls = True

    def __init__(self, members: TableSet, metric: Metric, value: float) -> None:
        self.members, self.metric, self.value = members, metric, value
        self.prefers_influence = isinstance(members, CutTables)

    @property
    def design(self) -> Design:
        return self.members.design

    @property
    def cells(self) -> Array | None:
        return self.members.row_cells

    @property
    def cell_count(self) -> int:
        return self.members.cell_count

    def outcomes(self) -> Array | None:
        return self.influence() if self.cells is None else self.cells

    def closed_form(self) -> Interval | None:
        if math.isfinite(self.value):
            return self._interval() if has_two(self.design.units) else undefined(self.value, METHOD, ONE_UNIT)
        return undefined(self.value, METHOD, self._why_undefined())

    def _why_undefined(self) -> str:
        where = "the metric is undefined for every" if math.isnan(self.value) else "it is infinite for some"
        return f"{where} {self.members.noun}"

    def _interval(self) -> Interval | None:
        raise NotImplementedError

    def _shared(self, trials: float, limits: Bounds) -> Interval:
        design, influence = self.design, self.influence()
        design_effect = design.design_effect(influence)
        variance = design_effect * design.unclustered.variance(influence)
        return shared_interval(self.value, variance, trials / design_effect / ROWS_A_TRIAL, limits, METHOD)


class MeanOfTables(_OfTables):
    """A macro or weighted average. Its influence is the jackknife's.

    Dropping a member's only row drops the member, so members of one row show their variance between them.
    """

    def __init__(self, members: TableSet, metric: Metric, of: CountMetric, weighted: bool) -> None:
        self._of, self.averaged, self._weighted = of, of, weighted
        self.members, self._cells = members, members.counts.as_cells()
        super().__init__(members, metric, self._mean(self._cells))

    def _read(self, tables: Array) -> Array:
        with np.errstate(all="ignore"):
            return for_average(self._of, of_cells(tables))

    def _weights(self, tables: Array) -> Array:
        return (tables * self.members.support).sum(axis=-1) if self._weighted else 1.0

    def _mean(self, tables: Array) -> Array:
        return mean_of_defined(self._read(tables), self._weights(tables))

    def _pulls(self, tables: Array) -> tuple[Array, Array]:
        """How far each member draws the mean from its value, and with what weight."""
        values = self._read(tables)
        weights = ~np.isnan(values) * self._weights(tables)
        return np.where(weights > 0, values - self.value, 0.0) * weights, weights

    @lazy
    def _losses(self) -> Array:
        """What the mean loses for each unit of weight, when a row is dropped."""
        cells, squares = self._cells, self.members.squares
        (pulls, weights), by_cell = self._pulls(cells), np.zeros(cells.shape)
        for cell, one_row in enumerate(np.eye(4)):
            held = cells[:, cell]
            typical = np.divide(squares[:, cell], held, out=np.zeros(len(held)), where=held > 0)
            step = np.where(typical > held * (1 - 1e-9), held, typical)
            step = np.where(np.isinf(self._read(cells - step[:, None] * one_row)), step / 2, step)
            change = pulls - self._pulls(cells - step[:, None] * one_row)[0]
            np.divide(change, step, out=by_cell[:, cell], where=step > 0)
        return self.members.of_rows(by_cell / weights.sum())

    def influence(self) -> Array:
        return self._losses - self.design.mean(self._losses)

    def _interval(self) -> Interval:
        """With no row wrong, the average stands for its members' trials, combined as their variances are.

        Small members bias a mean of ratios, however many they are. So it reaches on by the jackknife's bias.
        """

        def rows_in(chosen: Array) -> Array:
            return effective_size(self._cells @ chosen, self.members.squares @ chosen)

        sides, weights = share_cells(self._of), self._pulls(self._cells)[1]
        rows = rows_in(sides[0] + sides[1]) if sides else np.minimum(rows_in(POSITIVES), rows_in(1 - POSITIVES))
        limits, design = self._of.bounds, self.design
        interval = self._shared(1 / float(((weights / weights.sum()) ** 2 / np.maximum(rows, 1)).sum()), limits)
        shift = float(design.weigh(self._losses).sum()) * design.design_effect(self.influence())
        shift = 0.0 if self._of.is_total else shift  # a total falls with each row that is dropped, and has no bias
        lone = weights[rows_in(self.members.support) < 1.5].sum() / math.sqrt((weights**2).sum())
        if lone > MOST_LONE and not self._of.within_classes and abs(shift) > 1e-9:
            return undefined(self.value, METHOD, "so many members have one row or none that their mean is biased")

        def bounds(z: float) -> Bounds:
            low, high = interval.bounds(z)
            return max(low + min(shift, 0), limits[0]), min(high + max(shift, 0), limits[1])

        return interval._replace(bounds=bounds)

    def read(self, sums: Array) -> Array:
        return self._mean(self.members.tables(sums))


class PooledTables(_OfTables):
    """A micro average: the interval of the summed table, widened because a row counts once for each member."""

    def __init__(self, members: TableSet, metric: Metric, of: CountMetric) -> None:
        self._of, self._pooled = of, TableSample(members.counts.summed(), members.squares.sum(axis=0))
        super().__init__(members, metric, of(self._pooled.counts))

    @lazy
    def _by_cell(self) -> Array:
        return padded_influence(self._pooled, reader(self._of))

    def influence(self) -> Array:
        return self.members.of_rows(np.broadcast_to(self._by_cell, self.members.squares.shape))

    def _interval(self) -> Interval:
        influence, independent = self.influence(), self._pooled.squares @ self._by_cell**2
        shared = self.design.unclustered.variance(influence) / independent if independent else 1.0
        return table_interval(self._pooled, self._of, shared * self.design.design_effect(influence))

    def read(self, sums: Array) -> Array:
        return reader(self._of)(self.members.tables(sums).sum(axis=-2))


class Agreement(_OfTables):
    """Agreement is accuracy stretched so that chance is 0, and its interval is taken on that scale."""

    members: MatrixTables
    metric: MatrixMetric

    def _why_undefined(self) -> str:
        return "every row has the same true class, or the same predicted class"

    def influence(self) -> Array | None:
        if (by_cell := self.metric.influence(self.members.matrix, self.value)) is None:
            return None
        influence = self.members.of_cells(by_cell) * bessel(self.design.units)  # as dropping a row would give
        return influence - self.design.mean(influence)

    def _interval(self) -> Interval | None:
        if self.influence() is None:
            return None
        true = self.members.counts.positives
        rows = effective_size(float(true.sum()), float((self.members.squares @ POSITIVES).sum()))
        wrong_by_chance = max(1 - float(((true / true.sum()) ** 2).sum()), 1 / rows)
        least = max(1 - 1 / wrong_by_chance, -1.0) if self.value > 0 and not self.metric.ordinal else -1.0
        return self._shared(rows * wrong_by_chance * (1 - least), (least, 1.0))

    def read(self, sums: Array) -> Array:
        return self.metric.value(self.members.matrix.with_counts(sums))


def measure_tables(members: TableSet, metric: Averaged) -> Measure:
    of = resolve(metric.of, CountMetric)
    if metric.average == "micro" and isinstance(members, MatrixTables) and of in MICRO_IS_ACCURACY:
        return measure_matrix(members, MatrixMetrics.accuracy, metric)
    if metric.average == "micro":
        return PooledTables(members, metric, of)
    return MeanOfTables(members, metric, of, metric.average == "weighted")


def measure_matrix(members: MatrixTables, metric: MatrixMetric, asked: Metric | None = None) -> Measure:
    value = metric.value(members.matrix)
    if isinstance(metric, MacroMean):
        return MeanOfTables(members, metric, metric.of, weighted=False)
    if not isinstance(metric, MatrixShare):
        return Agreement(members, metric, value)
    cells = members.of_cells(np.where(metric.hits(members.matrix), 0, 2))  # as true positives, and as misses
    measure = TableMeasure(RowsInCells(members.design, cells), TwoByTwo.recall, value, by_row=True)
    measure.metric = asked or metric
    return measure
