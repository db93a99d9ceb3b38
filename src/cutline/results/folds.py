"""The out-of-fold scores of a cross-validation."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from cutline.arrays import Array, owned, to_host
from cutline.counting.samples import GroupSamples
from cutline.counting.tally import Rows
from cutline.errors import InputError, listing, option
from cutline.inputs.columns import Column, read_numbers
from cutline.inputs.design import Design
from cutline.inputs.folds import FoldColumns, Split
from cutline.inputs.gate import Direction, Missing, admit, check_direction
from cutline.inputs.labels import read_labels
from cutline.inputs.two_classes import TwoClasses, split_classes
from cutline.intervals.folds import CrossValidated
from cutline.intervals.measure import Measure
from cutline.objects import lazy
from cutline.render.model import Fact, Headline, Report
from cutline.render.view import View
from cutline.results import findings
from cutline.results.counts import metric_of
from cutline.results.evaluation import Evaluation
from cutline.results.evaluations import Evaluations
from cutline.results.named import Members
from cutline.results.result import Fields
from cutline.results.table import estimates_of
from cutline.stats.counts import TwoByTwo
from cutline.stats.keys import Averaged
from cutline.stats.precision_recall import AREAS
from cutline.stats.ranking import RankingMetric

if TYPE_CHECKING:
    from cutline.results.result import Drawn

FOLDS = Members("fold", "folds", pooled_title="Pooled", mean_title="Mean")
MEAN = ("Mean", "Over the folds. Its interval is for this way of training a model, on new data of about this size.")


def evaluate_folds(
    y_true: Any,
    y_score: Any,
    folds: Any,
    repeats: Any = None,
    pos_label: Any = None,
    direction: Direction = "higher",
    sample_weight: Any = None,
    counts: Any = None,
    cluster: Any = None,
    missing: Missing = "raise",
    *,
    data: Any = None,
    ignore_index: Any = None,
) -> "Folds":
    """As `evaluate`, for the out-of-fold scores of a cross-validation. `folds` and `repeats` name each row's own.

    >>> evaluate_folds([0, 1, 0, 1], [0.2, 0.7, 0.6, 0.3], folds=[0, 0, 1, 1]).value("auc")
    0.5
    """
    check_direction(direction)
    if data is not None:
        from cutline.sources.frames import fetch_weighted

        wanted: list[Any] = [(y_true, "label"), (y_score, "score"), (folds, "text"), (repeats, "text")]
        y_true, y_score, folds, repeats, sample_weight, counts, cluster = fetch_weighted(
            data, wanted, sample_weight, counts, cluster
        )
    labels, scores, named = read_labels(y_true, "y_true"), read_numbers(y_score, "y_score"), FoldColumns(folds, repeats)
    design = admit([labels, scores, *named.columns], sample_weight, counts, cluster, missing, ignore_index=ignore_index)
    positive, classes = split_classes(labels, pos_label)
    split = named.folds(design := design.own())
    design.remarks += classes.remarks
    return Folds(positive, classes, scores, direction, design, split)


class Folds(Evaluations):
    """An evaluation for each fold. `value` and `estimate` give the mean over the folds."""

    members, shown_averages, page_averages, judged_by = FOLDS, ("macro",), ("macro",), ("macro", "the mean")
    at_a_cut = (TwoByTwo.recall, TwoByTwo.specificity, TwoByTwo.precision)
    pos_label: Any
    split: Split
    _two_classes: TwoClasses
    _rows: Rows

    def __init__(
        self, positive: Array, classes: TwoClasses, scores: Column, direction: Direction, design: Design, split: Split
    ) -> None:
        labels, positives = split.grouping.labels, np.bincount(split.codes, to_host(positive))
        for lacking, absent in (("positives", positives == 0), ("negatives", positives == np.bincount(split.codes))):
            if absent.any():
                raise InputError(
                    f"there are no {lacking} in the fold {listing([labels[n] for n in np.flatnonzero(absent)], 3)}, so "
                    "it has no ROC curve. Use stratified folds, or fewer. To pool the rows, as for leave-one-out, "
                    f"evaluate them without {option('folds')}."
                )
        rows = Rows(positive, owned(scores.values), design.counts, design.sample_weight)
        samples = GroupSamples(split.codes, rows, design, direction, scores.type_name)
        own = {"split": split, "_two_classes": classes, "_rows": rows, "score_name": scores.header}
        super().__init__(labels, samples, grouping=split.grouping, pos_label=classes.positive, **own)

    def _classes(self, index: int | None) -> TwoClasses:
        return self._two_classes

    @lazy
    def pooled(self) -> Evaluation:
        """All rows as one ranking, in which one model's scores meet another's. Repeats count as one together."""
        rows, design, repeats = self._rows, self.design, self.split.repeats
        if repeats > 1:
            rows, design = rows.on_host(), design.on_host()
            weights = np.ones(len(design)) if rows.sample_weight is None else rows.sample_weight
            rows = rows._replace(sample_weight=weights / repeats)
            design = design.weighted(rows.counts, rows.sample_weight)
            if design.cluster is None:
                design.cluster = _like_rows(rows, self.split.repeat_of_fold[self.split.codes])
        return Evaluation(self.samples.count(rows, design), self._two_classes, self.score_name)

    @lazy
    def _repeats(self) -> list["Folds"]:
        """Each as a cross-validation of its own, if there are several."""
        rows, found = self._rows.on_host(), []
        for repeat in range(self.split.repeats) if self.split.repeats > 1 else ():
            places, split = self.split.of_repeat(repeat)
            scores, design = Column(rows.scores[places], "y_score"), self.design.on_host().of_rows(places)
            scores.score_type = self.samples.score_type
            found.append(Folds(rows.positive[places], self._two_classes, scores, self.direction, design, split))
        return found

    def allowing_for_design(self, measure: Measure, of_some: Callable[[Evaluations], Measure]) -> Measure:
        return CrossValidated(measure, self.split, self.design.cluster is not None, [*map(of_some, self._repeats)])

    def _measure_average(self, metric: Averaged, by_row: bool) -> Measure:
        if metric.average == "micro":
            stacked = Evaluation(self.samples.pooled, self._two_classes)
            measure = stacked.measure(metric_of(metric.of, RankingMetric), by_row)
        else:
            measure = super()._measure_average(metric, by_row)
        return self.allowing_for_design(measure, lambda some: some.measure(metric))

    # What it reports

    def plot(self, kind: str | None = None, *, cut: object = None, **options: Any) -> "Drawn":
        """The mean curve, such as `"roc"`, with each fold faint behind it. Other plots are of the pooled rows."""
        from cutline.render.plots.mean_curves import plot_folds

        folds = [self.member(index).series(cut) for index in range(len(self))]
        return plot_folds(kind, folds, self.estimate, self._forest, partial(self.pooled.series, cut), **options)

    @property
    def fact(self) -> Fact:
        return self.pooled.fact

    @property
    def _intervals_are_quick(self) -> bool:
        return True

    def _own_notes(self) -> list[str]:
        reversed_ = self.value(AREAS[0]) < 0.5
        return ["AUC is below 0.5: the direction or the positive class may be reversed."] * reversed_

    def sample_fields(self) -> Fields:
        return self.pooled.sample_fields() | {"fold_count": self.split.folds, "repeats": self.split.repeats}

    def fields(self, view: View) -> Fields:
        """The means, and then each fold."""
        found = self.sample_fields() | {"notes": self.notes} | estimates_of(self, self.shown)
        if view.at is not None:
            points = self.at(view.at)
            found["cuts"] = [{"threshold": points.member(0).threshold, **estimates_of(points, self.at_a_cut)}]
        return found | {"folds": self.member_fields(view)}

    def report(self, view: View) -> Report:
        headlines = [Headline(f"{one.title}, mean of the folds", self.estimate(one)) for one in self.shown if view.page]
        facts, metrics = [self.fact, ("Folds", self.split.said)], [*self.shown, *self.at_a_cut * (view.at is not None)]
        finding, sections = self._finding(view) if view.page else "", self.sections(view)
        report = Report("Cross-validation report", facts, self.notes, sections, headlines, finding, metrics, [MEAN])
        return report._replace(subject=self.score_name or "")

    def _finding(self, view: View) -> str:
        ranks = findings.of_ranking(self.estimate(AREAS[0]), self.score_name, f"on average over {self.counted}, ")
        return findings.sentences(ranks, "" if view.at is None else findings.of_cut(self.pooled.at(view.at)))


def _like_rows(rows: Rows, repeats: Array) -> Array:
    """Nothing says which rows of two repeats are the same, so those of the same class and rank are taken to be."""
    order = np.lexsort((rows.scores, rows.positive, repeats))
    ranks = np.empty(len(order), np.int64)
    ranks[order] = np.arange(len(order)) - np.searchsorted(repeats[order], repeats[order])
    return ranks
