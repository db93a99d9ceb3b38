"""Models that scored the same rows, and the paired test of any two of them."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from cutline.arrays import Array, to_host
from cutline.counting.tally import Rows
from cutline.counting.units import Units
from cutline.errors import InputError, option
from cutline.inputs.columns import Column
from cutline.inputs.design import Design
from cutline.inputs.gate import Direction
from cutline.inputs.labels import coded_as, distinct
from cutline.inputs.two_classes import TwoClasses, split_classes
from cutline.results.averages.tables import measure_tables
from cutline.results.comparison import pairs
from cutline.results.comparison.pairs import Pair
from cutline.results.confusion import Confusion, count_confusion
from cutline.results.evaluation import Evaluation
from cutline.results.measure import Measure, measure_scores, measure_table
from cutline.stats.agreement import OVERALL
from cutline.stats.count_intervals import share_cells
from cutline.stats.counts import Counts, cell_codes
from cutline.stats.influence import Ranked
from cutline.stats.metric import CountMetric, Metric, ScoreMetric
from cutline.stats.significance import mcnemar

# Proportions of rows that no prediction changes, so that McNemar's test applies.
OF_FIXED_ROWS = (
    Counts.accuracy, Counts.error_rate, Counts.recall, Counts.miss_rate, Counts.specificity, Counts.fallout,
    Counts.flagged_share,
)  # fmt: skip


class Entry(NamedTuple):
    """One model in a comparison."""

    model: Evaluation | Confusion
    measure: Measure
    cells: Array  # equal for two models that the metric cannot tell apart
    hits: Array | None = None  # for McNemar's test: the rows that count toward the proportion
    variance: Callable[[Array], float] | None = None  # of row effects, where that is not `Units.variance`
    average: str | None = None  # over the classes, if one was taken


def enter_scores(
    positive: Array, classes: TwoClasses, scores: Column, design: Design, direction: Direction, metric: Metric, at: Any
) -> Entry:
    """One sort gives both the model's tally and each row's place in it."""
    rows = Rows(positive, np.array(to_host(scores.values)), design.counts, design.sample_weight)
    ranked = Ranked(rows, direction, scores.type_name, design.cluster)
    evaluation = Evaluation(ranked.tally, classes, design)
    if isinstance(metric, ScoreMetric):
        return Entry(evaluation, measure_scores(evaluation, metric, ranked), ranked.cells, None, ranked.variance)
    point = evaluation.at(at)
    return _enter_table(evaluation, point, metric, point._cell_rows())


def enter_predictions(
    truth: Column, predicted: Column, design: Design, metric: CountMetric, average: str | None, pos_label: Any
) -> Entry:
    if _holds_scores(predicted, distinct(truth)[0], average):
        raise InputError(
            f"{metric.name} needs hard predictions, but {predicted.name} holds scores. "
            f"Name a threshold, as in {option('at', 0.5)}."
        )
    matrix = count_confusion(truth, predicted, None, design)
    vars(matrix)["_design"] = design
    true, guessed = (to_host(coded_as(column, matrix.labels, "")).astype(np.int64) for column in (truth, predicted))
    whole = average is None and metric in OVERALL
    if average is None and not whole and (pos_label is not None or len(distinct(truth)[0]) <= 2):
        positive, classes = split_classes(truth, pos_label)
        if classes.positive not in matrix.labels:
            raise InputError(f"no row has the positive class {classes.positive!r}, true or predicted.")
        cells = cell_codes(to_host(positive), guessed == matrix.labels.index(classes.positive))
        rows = Units.of(len(cells), design, design.cluster), cells
        return _enter_table(matrix, matrix[classes.positive], metric, rows)
    keys = matrix.cells.true * len(matrix) + matrix.cells.predicted
    order = np.argsort(keys)
    row_cells = order[np.searchsorted(keys[order], true * len(matrix) + guessed)]
    average = None if whole else average or "macro"
    hits = (true == guessed) == (metric is Counts.accuracy) if whole and metric in OF_FIXED_ROWS else None
    return Entry(matrix, measure_tables(matrix, metric, average, row_cells), row_cells, hits, average=average)


def _holds_scores(predicted: Column, classes: list[Any], average: str | None) -> bool:
    """Fractions that are no class do. So do whole numbers, such as ratings, if several lie beside two true classes."""
    given = to_host(predicted.values) if predicted.classes is None else np.array(predicted.classes)
    if given.dtype.kind not in "fiu":
        return False
    strays = given[~np.isin(given, classes)]
    rated = len(classes) <= 2 and average is None and strays.size and strays.min() < strays.max()
    return bool(rated or (strays != np.floor(strays)).any())


def _enter_table(model: Evaluation | Confusion, counts: Counts, metric: Any, rows: tuple[Units, Array]) -> Entry:
    sides = share_cells(metric) if metric in OF_FIXED_ROWS else None
    return Entry(model, measure_table(counts, metric, rows), rows[1], sides and sides[0].astype(bool)[rows[1]])


def paired(
    names: tuple[Any, Any], entries: list[Entry], metric: Metric, method: str, level: float, resampled: list[Any]
) -> Pair:
    one, other = (entry.measure for entry in entries)
    intervals, value = (one.interval, other.interval), one.interval.value - other.interval.value
    if reason := pairs.obstacle(names, intervals):
        return pairs.untested(names, value, level, method, reason)
    counted = isinstance(metric, CountMetric)
    if not counted and not value and np.array_equal(entries[0].cells, entries[1].cells):
        return Pair(*names, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, math.nan, level, method, "The two rank every row alike.")
    variance = entries[0].variance or one.units.variance
    if method == "delong":
        return pairs.wald_pair(names, value, variance(one.effects - other.effects), level)
    if method == "bootstrap":
        correlation = pairs.resampled_correlation(*resampled)
    else:
        correlation = pairs.correlation(*map(variance, (one.effects, other.effects, one.effects - other.effects)))
    if counted and correlation > 0 and (scale := 2 * one.interval.se * other.interval.se):
        # As in Newcombe's (1998) paired interval: one row more is taken to differ, so agreement is never certain.
        correlation = max(correlation - _one_row(one) * _one_row(other) / scale, 0.0)
    pair = pairs.squared_and_added(names, intervals, correlation, min(one.freedom, other.freedom), level, method)
    if method == "mcnemar":
        z, p_value = mcnemar(one.units, entries[0].hits.astype(np.int8) - entries[1].hits)  # type: ignore[union-attr]
        pair = replace(pair, z=z, p_value=p_value)
    if counted and not value and np.array_equal(entries[0].cells, entries[1].cells):
        pair = replace(pair, note=pair.note or "The two call every row alike.")
    return pair


def _one_row(measure: Measure) -> float:
    """About the most that the call on one row changes the metric."""
    units, effects = measure.units, measure.effects
    return float(np.ptp(effects if units.sample_weight is None else effects * units.sample_weight))
