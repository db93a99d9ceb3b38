"""Rows that can have several labels at once."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from cutline.arrays import Array, Floats, beside, count_true, namespace, to_host
from cutline.counting.samples import ColumnSamples, GappedSamples, by_member
from cutline.errors import InputError, listing, option, plural
from cutline.inputs.columns import Column
from cutline.inputs.design import Design
from cutline.inputs.gate import Direction, Missing, admit, check_direction
from cutline.inputs.labels import advice_on_padding, read_order, rows_labelled
from cutline.inputs.tables import named_columns, paired_by_name, read_indicator, read_table
from cutline.intervals.averages import PooledRankings
from cutline.intervals.measure import Measure
from cutline.render.model import Headline, Report
from cutline.render.view import View
from cutline.results.collection import MEANS
from cutline.results.counts import metric_of
from cutline.results.evaluations import Evaluations
from cutline.results.named import LABELS
from cutline.results.points import Points
from cutline.results.result import Fields, attributes
from cutline.results.splitter import Splitter, groupable
from cutline.stats.count_metric import CountMetric
from cutline.stats.counts import for_average, of_cells
from cutline.stats.keys import Averaged
from cutline.stats.metric import Metric
from cutline.stats.ranking import RankingMetric


@groupable
def evaluate_multilabel(
    y_true: Any,
    y_score: Any,
    labels: Any = None,
    direction: Direction = "higher",
    sample_weight: Any = None,
    counts: Any = None,
    cluster: Any = None,
    missing: Missing = "raise",
    *,
    by: Any = None,
    every: str | None = None,
    data: Any = None,
    ignore_index: Any = None,
) -> "Multilabel":
    """Evaluate each column of scores against a column of 0 and 1. Named columns pair up by name.

    A cell that holds `ignore_index`, or is missing under `missing="drop"`, leaves its row out of that label only.
    With `by`, it gives a `ClassGroups`.

    >>> evaluate_multilabel([[1, 0], [0, 1], [1, 1]], [[0.9, 0.2], [0.3, 0.8], [0.7, 0.1]]).average("auc")
    0.75
    """
    check_direction(direction)
    if data is not None:
        from cutline.sources.frames import fetch_weighted

        y_true, y_score, by, sample_weight, counts, cluster = fetch_weighted(
            data, [(y_true, "label"), (y_score, "score"), (by, "text")], sample_weight, counts, cluster
        )
    groups, scores = Splitter(by, every), read_table(y_score, "y_score")
    weights = sample_weight, counts, cluster
    (whole,) = multilabels_of(y_true, [scores], labels, [direction], weights, missing, ignore_index, groups.columns)
    return groups.result(whole)


def multilabels_of(
    y_true: Any,
    models: Sequence[Column],
    labels: Any,
    directions: Sequence[Direction],
    weights: tuple[Any, Any, Any],
    missing: Missing,
    ignore_index: Any,
    others: Sequence[Column] = (),
) -> list["Multilabel"]:
    """Each model's table of scores, on the cells that all have. `others` go through the gate beside them."""
    truth = read_table(y_true, "y_true", partial(read_indicator, ignore_index=ignore_index))
    names = _line_up(truth, models, labels)
    if ignore_index is not None and truth.ignored is None:
        truth.ignored = rows_labelled(truth, ignore_index)
    design, known = _admit_cells(truth, models, others, weights, missing)
    strange = (truth.values != 0) & (truth.values != 1)
    if count_true(strange := strange if known is None else strange & beside(strange, known)):
        advice = advice_on_padding([0, 1], to_host(truth.values[strange])[:1].tolist())
        where = truth.where(namespace(strange).any(strange, axis=1), "other row")
        raise InputError(f"{truth.name} must hold 0 and 1, but has {where}. {advice}".rstrip())
    if known is not None and (empty := [name for name, some in zip(names, known.any(axis=0)) if not some]):
        raise InputError(f"no rows are left for the label {listing(empty)}. Leave out its columns.")
    positive, design = by_member(truth.values != 0), (design if known is None else design.on_host()).own()

    def samples(scores: Column, direction: Direction) -> ColumnSamples:
        columns, kind = by_member(scores.values), (direction, scores.type_name)
        if known is None:
            return ColumnSamples(positive, columns, design, *kind)
        return GappedSamples(to_host(positive), to_host(columns), by_member(known), design, *kind)

    return [Multilabel(names, each) for each in map(samples, models, directions)]


def _line_up(truth: Column, models: Sequence[Column], labels: Any) -> list[Any]:
    """The labels' names. Every table's columns are put in their order."""
    width = truth.values.shape[1]
    for scores in models:
        if scores.values.shape[1] != width:
            raise InputError(f"{truth.name} has {width} columns but {scores.name} has {scores.values.shape[1]}.")
    names = read_order(labels) if labels is not None else truth.headers or models[0].headers or list(range(width))
    if len(names) != width:
        raise InputError(f"{option('labels')} names {len(names)} labels, but {truth.name} has {width} columns.")
    for scores in models:
        if truth.headers and scores.headers:
            _take_columns(scores, paired_by_name(truth, scores))
            scores.headers = truth.headers
    for table in (truth, *models):
        _take_columns(table, named_columns(table, names))
    return names


def _take_columns(table: Column, order: Array) -> None:
    if (order != np.arange(len(order))).any():
        table.values, table.gaps, table.ignored = (
            None if cells is None else namespace(cells).take(cells, beside(cells, order), axis=1)
            for cells in (table.values, table.gaps, table.ignored)
        )


def _admit_cells(
    truth: Column, models: Sequence[Column], others: Sequence[Column], weights: tuple[Any, Any, Any], missing: Missing
) -> tuple[Design, Array | None]:
    """The design of the rows that have any label left, and which of their cells are known, unless all are."""
    tables = [truth, *models]
    marks = [truth.ignored, *(table.gaps for table in tables)]
    if all(cells is None for cells in marks) or len({table.values.shape for table in tables}) > 1:
        return admit([*tables, *others], *weights, missing), None
    ignored, *gaps = (np.zeros(truth.values.shape, bool) if cells is None else to_host(cells) for cells in marks)
    gaps = [cells & ~ignored for cells in gaps]
    unknown = ignored | (any_gap := np.any(gaps, axis=0))
    for table, cells in zip(tables, gaps):
        table.missing = None
        table.mark_missing(cells.any(axis=1) & (unknown.all(axis=1) | (missing != "drop")))
    wholly_ignored = Column(ignored.all(axis=1), truth.name)
    design = admit([wholly_ignored, *tables, *others], *weights, missing, ignore_index=True)
    kept = slice(None) if design.kept is None else to_host(design.kept)
    for cells, cause in ((any_gap, "a missing value"), (ignored, "a value to be ignored")):
        if rows := count_true(cells[kept].any(axis=1)):
            design.remarks += (f"Left {plural(rows, 'row')} out of only those labels that have {cause} there.",)
    return design, ~unknown[kept] if unknown[kept].any() else None


class Multilabel(Evaluations):
    """An evaluation for each label. `at(threshold)` gives the metrics of hard decisions."""

    members = LABELS
    samples: ColumnSamples

    def of_rows(self, places: Array) -> "Multilabel":
        labels = self.labels
        if isinstance(self.samples, GappedSamples):
            labels = self._labels_where(self.samples.known[:, places].any(axis=1))
        return Multilabel(labels, self.samples.of_rows(places))

    def summarised_by(self, positive: object) -> Sequence[Metric]:
        return [Averaged(metric, "macro") for metric in self.shown]

    def _measure_average(self, metric: Averaged, by_row: bool) -> Measure:
        if metric.average == "micro" and isinstance(self.samples, GappedSamples):
            return _PooledWithGaps(self.samples, metric, metric_of(metric.of, RankingMetric))
        return super()._measure_average(metric, by_row)

    def at(self, threshold: object) -> Points:
        """Each label's counts at one threshold or cut, or at its own from a mapping."""
        points = super().at(threshold)
        if not isinstance(self.samples, GappedSamples):
            return points
        return _PointsWithGaps(self, [point for _, point in points.items()])

    def fields(self, view: View) -> Fields:
        found = attributes(self, "rows", "dropped", "direction", "notes", "labels")
        return found | self.average_fields(self.shown_averages) | {"classes": self.member_fields(view)}

    def report(self, view: View) -> Report:
        facts = [("Rows", f"{self.rows:,}, with {self.counted}; {self.direction} scores mean positive")]
        headlines = [
            Headline(f"{metric.title}, macro mean", self.estimate(metric)) for metric in self.shown if view.page
        ]
        metrics = [*self.shown, *(() if view.at is None else self.at_a_cut)]
        return Report("Multilabel report", facts, self.notes, self.sections(view), headlines, "", metrics, MEANS)


class _PooledWithGaps(PooledRankings):
    samples: GappedSamples

    def influence(self) -> Array | None:
        entries = self._pooled.influence()
        return None if entries is None else np.bincount(self.samples.entry_rows, entries)

    def read(self, sums: Array) -> Array:
        return self._pooled.replicate(sums[:, self.samples.entry_rows])


class _PointsWithGaps(Points):
    def _by_row(self, metric: CountMetric) -> Floats:
        cells = np.zeros((len(self.design), 4))
        for member, point in enumerate(self._points):
            cells[self.evaluations.samples.places(member), point.sampled.rows[1]] += 1
        return for_average(metric, of_cells(cells))
