"""Metrics of many 2x2 tables at once: their averages, and the agreement of a whole confusion matrix.

Each is a function of sums over the members, so dropping a row changes a few terms, however many members there are.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from cutline.arrays import Array
from cutline.counting.drawing import sum_by_cell
from cutline.counting.units import Units
from cutline.results.collection import Tables
from cutline.results.confusion import Confusion
from cutline.results.measure import Measure, measure_table, shared_rows
from cutline.stats.agreement import OVERALL, mean_of_defined
from cutline.stats.bootstrap import Reading
from cutline.stats.count_intervals import (
    Read,
    cells_of,
    one_table,
    padded_effects,
    reader,
    share_cells,
    table_interval,
    tables_of,
)
from cutline.stats.counts import Counts
from cutline.stats.estimate import Bounds, Interval, around, effective_rows, undefined
from cutline.stats.influence import bessel
from cutline.stats.metric import CountMetric

METHOD = "jackknife-wilson"
POSITIVES = np.array([1.0, 0, 1, 0])


class Layout(NamedTuple):
    """How the independent rows fall into the members' cells."""

    units: Units
    row_effects: Callable[[Array], Array]  # an effect for each member and cell -> their sum for each row
    readings: Callable[[Read], list[Reading]]
    combine: Callable[[Read, list[Array]], Array] = lambda statistic, values: values[0]
    support: Array = POSITIVES  # the cells that weigh a member


def measure_tables(tables: Tables, metric: CountMetric, average: str | None, row_cells: Array | None = None) -> Measure:
    """An average of `metric`; or, with no `average`, its value for a whole confusion matrix.

    A comparison passes each row's position in the matrix's `cells`, and then gets the effect of each row.
    """
    if isinstance(tables, Confusion):
        layout = _matrix_layout(tables, tables._row_cells if row_cells is None else row_cells)
        if average is None and metric is Counts.balanced_accuracy:
            metric, average = Counts.recall, "macro"
        if average == "micro" and metric in (Counts.precision, Counts.recall, Counts.f1):
            metric, average = Counts.accuracy, None
        if average is None and metric in (Counts.accuracy, Counts.error_rate):
            return _accuracy(tables, metric, layout)
        squares = cells_of(tables.counts.squares)
    else:
        layout = _points_layout(tables)
        squares = np.array([cells_of(point.squares) for _, point in tables.items()])
    cells, read = cells_of(tables.counts), reader(metric)
    value = tables.value(metric) if average is None else tables.average(metric, average)  # type: ignore[attr-defined,arg-type]

    def statistic(stack: Array) -> Array:
        if average is None:
            return OVERALL[metric](tables_of(stack))
        if average == "micro":
            return read(stack.sum(axis=-2))
        return mean_of_defined(read(stack), (stack * layout.support).sum(axis=-1) if average == "weighted" else None)

    units = layout.units
    if not np.isfinite(value) or units.size < 1 + 1e-9:
        return Measure(undefined(value, METHOD, _obstacle(tables, value, average)))
    if average == "micro":
        interval, effects = _pooled(cells, squares, metric, layout)
    else:
        if average is None:
            limits, trials = _agreement_scale(cells, squares, value)
            by_cell = _agreement_effects(cells, metric, value) * bessel(units.size)  # as dropping a row would give
        else:
            support = layout.support if average == "weighted" else None
            (by_cell, trials), limits = _jackknife(cells, squares, metric, value, support), metric.bounds
        effects = layout.row_effects(by_cell)
        effects = effects - units.mean(effects)
        design_effect = units.design_effect(effects)
        variance = design_effect * units.unclustered.variance(effects)
        interval = around(value, variance, trials / design_effect / 1.5, limits, METHOD)
    readings = partial(layout.readings, statistic)
    return Measure(interval._replace(value=value), units, effects, readings, partial(layout.combine, statistic))


def _obstacle(tables: Tables, value: float, average: str | None) -> str:
    if value == value:
        return f"it is infinite for some {tables.noun}" if np.isinf(value) else "there is only one row or cluster"
    if average is None:
        return "every row has the same true class, or the same predicted class"
    return f"the metric is undefined for every {tables.noun}"


def _accuracy(matrix: Confusion, metric: CountMetric, layout: Layout) -> Measure:
    """A proportion of the rows: the right ones as true positives, and the wrong ones as misses."""
    units = layout.units
    codes = np.rint(layout.row_effects(np.tile([0.0, 0, 2, 0], (len(matrix), 1)))).astype(np.intp)
    counts = one_table(np.bincount(codes, units.weights, 4), np.bincount(codes, units.squares, 4))
    vars(counts).update(_clustered=units.cluster is not None, _cell_rows=lambda: (units, codes))
    found = measure_table(counts, Counts.recall if metric is Counts.accuracy else Counts.miss_rate, (units, codes))
    return found._replace(interval=found.interval._replace(value=matrix.value(metric)))


def _pooled(cells: Array, squares: Array, metric: CountMetric, layout: Layout) -> tuple[Interval, Array]:
    """The interval of the summed table, widened because a row counts once for each member."""
    pooled, units = one_table(cells.sum(axis=0), squares.sum(axis=0)), layout.units
    by_cell = padded_effects(pooled, reader(metric))
    effects = layout.row_effects(np.broadcast_to(by_cell, cells.shape))
    independent = squares.sum(axis=0) @ by_cell**2
    shared = units.unclustered.variance(effects) / independent if independent else 1.0
    return table_interval(pooled, metric, shared * units.design_effect(effects)), effects


def _jackknife(
    cells: Array, squares: Array, metric: CountMetric, value: float, support: Array | None
) -> tuple[Array, float]:
    """The effect of a row in each cell of each member, and the trials that the average stands for if none is wrong.

    Dropping a member's only row drops the member, so members of one row show their variance between them.
    """
    read = reader(metric)

    def pull(tables: Array) -> tuple[Array, Array]:
        values = read(tables)
        weights = ~np.isnan(values) * (1.0 if support is None else (tables * support).sum(axis=-1))
        return np.where(weights > 0, values - value, 0.0) * weights, weights

    pulls, weights = pull(cells)
    effects = np.zeros(cells.shape)
    for cell, one_row in enumerate(np.eye(4)):
        held = cells[:, cell]
        typical = np.divide(squares[:, cell], held, out=np.zeros(len(held)), where=held > 0)
        step = np.where(typical > held * (1 - 1e-9), held, typical)
        step = np.where(np.isinf(read(cells - step[:, None] * one_row)), step / 2, step)
        np.divide(pulls - pull(cells - step[:, None] * one_row)[0], step, out=effects[:, cell], where=step > 0)
    sides = share_cells(metric)
    if sides:
        rows = _effective(cells, squares, sides[0] + sides[1])
    else:
        rows = np.minimum(_effective(cells, squares, POSITIVES), _effective(cells, squares, 1 - POSITIVES))
    return effects / weights.sum(), 1 / float(((weights / weights.sum()) ** 2 / np.maximum(rows, 1)).sum())


def _effective(cells: Array, squares: Array, chosen: Array) -> Array:
    weight, squared = (cells * chosen).sum(axis=-1), (squares * chosen).sum(axis=-1)
    return np.divide(weight**2, squared, out=np.zeros(len(weight)), where=squared > 0)


def _agreement_effects(cells: Array, metric: CountMetric, value: float) -> Array:
    """The slopes of kappa and MCC, which are one excess of agreement over two different spreads."""
    right, true, predicted = cells[:, 0].sum(), cells[:, 0] + cells[:, 2], cells[:, 0] + cells[:, 1]
    rows = true.sum()
    if metric is Counts.kappa:
        spread = (true * (rows - predicted)).sum()
        by_true, by_predicted = (rows - predicted) / spread, (rows - true) / spread
    else:
        spreads = [(margin * (rows - margin)).sum() for margin in (true, predicted)]
        spread = np.sqrt(spreads[0] * spreads[1])
        by_true, by_predicted = (rows - true) / spreads[0], (rows - predicted) / spreads[1]
    by_true, by_predicted = (right - predicted) / spread - value * by_true, -true / spread - value * by_predicted
    return np.stack([by_true + by_predicted + rows / spread, by_predicted, by_true, 0 * true], axis=1)


def _agreement_scale(cells: Array, squares: Array, value: float) -> tuple[Bounds, float]:
    """Agreement is accuracy stretched so that chance is 0. Its limits on that scale, and the trials it stands for."""
    true = (cells * POSITIVES).sum(axis=1)
    rows = effective_rows(true.sum(), (squares * POSITIVES).sum())
    wrong_by_chance = max(1 - float(((true / true.sum()) ** 2).sum()), 1 / rows)
    least = max(1 - 1 / wrong_by_chance, -1.0) if value > 0 else -1.0
    return (least, 1.0), float(rows * wrong_by_chance * (1 - least))


def _matrix_layout(matrix: Confusion, row_cells: Array | None) -> Layout:
    true, predicted, counts = matrix.cells
    right, classes = true == predicted, len(matrix)
    if row_cells is None:
        units = Units.of_cells(counts, counts if matrix.cell_squares is None else matrix.cell_squares)
    else:
        units = Units.of(len(row_cells), matrix._design, matrix._design.cluster)

    def row_effects(by_cell: Array) -> Array:
        tp, fp, fn = (by_cell[:, :3] - by_cell[:, 3:]).T  # a row is a true negative of every other class
        effects = np.where(right, tp[true], fn[true] + fp[predicted]) + by_cell[:, 3].sum()
        return effects if row_cells is None else effects[row_cells]

    def tables(sums: Array) -> Array:
        sides = (true, right), (predicted, ~right), (true, ~right)
        tp, fp, fn = (sum_by_cell(places, sums * kept, classes) for places, kept in sides)
        return np.stack([tp, fp, fn, np.maximum(sums.sum(axis=1, keepdims=True) - tp - fp - fn, 0)], axis=-1)

    def readings(statistic: Read) -> list[Reading]:
        return [Reading(row_cells, len(counts), lambda sums: statistic(tables(sums)))]

    return Layout(units, row_effects, readings)


def _points_layout(points: Any) -> Layout:
    members, design = [point for _, point in points.items()], points._design
    grouped = points.evaluations.noun == "group"
    support = np.ones(4) if grouped else POSITIVES
    if grouped and design.cluster is None:
        units = Units.of_cells(cells_of(points.counts).ravel(), np.ravel([cells_of(one.squares) for one in members]))

        def as_one(statistic: Read) -> list[Reading]:
            return [Reading(None, units.rows, lambda sums: statistic(sums.reshape(len(sums), -1, 4)))]

        return Layout(units, np.ravel, as_one, support=support)
    units, places = shared_rows(points.evaluations)

    def row_effects(by_cell: Array) -> Array:
        effects = np.zeros(units.rows)
        for index, member in enumerate(members):
            effects[places(index)] += by_cell[index][member._cell_rows()[1]]
        return effects

    def readings(statistic: Read) -> list[Reading]:
        return [Reading(one._cell_rows()[1], 4, np.asarray, places(index)) for index, one in enumerate(members)]

    return Layout(units, row_effects, readings, lambda statistic, sums: statistic(np.stack(sums, axis=1)), support)
