"""Rows that can have several labels at once."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from cutline.arrays import Array
from cutline.counting.label_samples import label_samples
from cutline.counting.samples import ColumnSamples, GappedSamples
from cutline.inputs.gate import Direction, Missing, check_direction
from cutline.inputs.images import labels_by_pixel
from cutline.inputs.matching import positions
from cutline.inputs.multilabel import admit_cells, read_label_tables
from cutline.intervals.averages import PooledRankings
from cutline.intervals.measure import Measure
from cutline.render.model import Headline, Report
from cutline.render.view import View
from cutline.results import findings
from cutline.results.collection import MEANS
from cutline.results.counts import metric_of
from cutline.results.cut import Floors, Goal
from cutline.results.evaluations import Evaluations
from cutline.results.label_cuts import LabelCuts, choose_for_labels
from cutline.results.named import LABELS
from cutline.results.result import Fields, attributes
from cutline.results.rule import LabelRules
from cutline.results.splitter import Splitter, groupable
from cutline.stats.keys import Averaged, MetricLike
from cutline.stats.metric import Metric
from cutline.stats.precision_recall import AREAS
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
    if by is None:
        y_true, y_score, sample_weight, counts, cluster = labels_by_pixel(
            labels, y_true, y_score, sample_weight, counts, cluster
        )
    groups, (truth, scores) = Splitter(by, every), read_label_tables(y_true, y_score, labels, ignore_index)
    design = admit_cells([truth, scores, *groups.columns], sample_weight, counts, cluster, missing)
    return groups.result(Multilabel(scores.headers or [], label_samples(truth.values, scores, design, direction)))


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

    def best_threshold(
        self,
        metric: MetricLike = "youden",
        at_least: Floors = None,
        at_most: Floors = None,
        confidence: float | None = None,
        *,
        steady: bool = False,
    ) -> LabelCuts:
        """Each label's own best cut, as in `Evaluation.best_threshold`. `confidence` is for all labels together."""
        return choose_for_labels(self, Goal.read(metric, at_least, at_most, confidence, steady))

    def cuts_of(self, threshold: object) -> list[object]:
        if isinstance(threshold, LabelCuts | LabelRules):
            cuts = [cut for _, cut in threshold.items()] if isinstance(threshold, LabelCuts) else threshold.rules
            places = positions(self.labels, threshold.labels)
            threshold = {label: cuts[place] for label, place in zip(self.labels, places) if place >= 0}
        return super().cuts_of(threshold)

    def fields(self, view: View) -> Fields:
        found = attributes(self, "rows", "dropped", "direction", "notes", "labels")
        return found | self.average_fields(self.shown_averages) | {"classes": self.member_fields(view)}

    def report(self, view: View) -> Report:
        facts = [("Rows", f"{self.rows:,}, with {self.counted}; {self.direction} scores mean positive")]
        headlines = [
            Headline(f"{metric.title}, macro mean", self.estimate(metric)) for metric in self.shown if view.page
        ]
        metrics = [*self.shown, *(() if view.at is None else self.at_a_cut)]
        finding = self._finding(view) if view.page else ""
        return Report("Multilabel report", facts, self.notes, self.sections(view), headlines, finding, metrics, MEANS)

    def _finding(self, view: View) -> str:
        mean = self.estimate(AREAS[0])
        ranks = findings.of_ranking(mean, None, f"on average over {self.counted}, ")
        weakest = self.lowest_member(AREAS[0], mean.value)
        if view.at is None:
            return findings.sentences(ranks, weakest)
        return findings.sentences("; ".join(filter(None, [ranks, weakest])), self.at(view.at).what_they_do())


class _PooledWithGaps(PooledRankings):
    samples: GappedSamples

    def influence(self) -> Array | None:
        entries = self._pooled.influence()
        return None if entries is None else np.bincount(self.samples.entry_rows, entries)

    def read(self, sums: Array) -> Array:
        return self._pooled.replicate(sums[:, self.samples.entry_rows])
