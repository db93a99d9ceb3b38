"""Rows that have one class of several, with a score for each class."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from cutline.arrays import Array, Floats, count_true, first_true, namespace, to_host
from cutline.counting.samples import ColumnSamples, by_member
from cutline.errors import ON_COMMAND_LINE, InputError, listing, option
from cutline.formatting import number
from cutline.inputs.classes import class_order, refuse_infinite_logits
from cutline.inputs.columns import Column
from cutline.inputs.design import Design
from cutline.inputs.gate import Missing, admit
from cutline.inputs.images import by_pixel
from cutline.inputs.labels import coded_as, read_labels
from cutline.inputs.scale import places_on_scale
from cutline.inputs.tables import in_named_order, read_table
from cutline.intervals.averages import measure_class_scores
from cutline.intervals.measure import Measure
from cutline.objects import lazy
from cutline.render.model import Headline, Report, Section
from cutline.render.series import Heatmap
from cutline.render.view import View
from cutline.results.collection import MEANS, Collection
from cutline.results.confusion import OF_MATRIX, Confused, Confusion, count_confusion
from cutline.results.counts_collection import CountsCollection
from cutline.results.evaluations import Evaluations
from cutline.results.named import CLASSES
from cutline.results.result import Fields
from cutline.results.splitter import Splitter, groupable
from cutline.results.table import estimates_of
from cutline.stats.agreement import MatrixMetric, MatrixMetrics
from cutline.stats.class_scores import (
    ClassScoreMetric,
    ClassScoreMetrics,
    not_probabilities,
    one_vs_one,
    softmax,
    top_class,
    top_k,
)
from cutline.stats.count_metric import CountMetric
from cutline.stats.counts import TwoByTwo
from cutline.stats.keys import Averaged, MemberMetric
from cutline.stats.metric import Metric
from cutline.stats.precision_recall import AREAS
from cutline.stats.ranking import RankingMetric

if TYPE_CHECKING:
    import polars as pl

Place = Callable[[int], str]


@groupable
def evaluate_multiclass(
    y_true: Any,
    y_score: Any,
    labels: Any = None,
    logits: bool = False,
    sample_weight: Any = None,
    counts: Any = None,
    cluster: Any = None,
    missing: Missing = "raise",
    *,
    by: Any = None,
    every: str | None = None,
    data: Any = None,
    ignore_index: Any = None,
) -> "Multiclass":
    """Evaluate a column of scores for each class. `labels`, or else the columns' names, say which class each is.

    Scores are ranked as given; `logits=True` asks for a softmax first. With `by`, it gives a `ClassGroups`.

    >>> evaluate_multiclass(["a", "b", "b"], [[0.8, 0.2], [0.3, 0.7], [0.6, 0.4]], labels=["a", "b"])["b"].auc
    1.0
    """
    if data is not None:
        from cutline.sources.frames import fetch_weighted

        y_true, y_score, by, sample_weight, counts, cluster = fetch_weighted(
            data, [(y_true, "label"), (y_score, "score"), (by, "text")], sample_weight, counts, cluster
        )
    if by is None:
        y_true, y_score, sample_weight, counts, cluster = by_pixel(
            "table", y_true, y_score, sample_weight, counts, cluster
        )
    truth, scores, groups = read_labels(y_true, "y_true"), read_table(y_score, "y_score"), Splitter(by, every)
    design = admit([truth, scores, *groups.columns], sample_weight, counts, cluster, missing, ignore_index=ignore_index)
    return groups.result(multiclass_of(truth, scores, labels, logits, design, scores.place))


def multiclass_of(
    truth: Column, scores: Column, labels: Any, logits: bool, design: Design, place: Place | None = None
) -> "Multiclass":
    """The evaluation of columns that came through the gate. `place` finds a row in the input, if that can be done."""
    order, assumed = class_order(truth, scores, labels)
    codes = coded_as(truth, order, option("labels") if labels is not None else f"the columns of {scores.name}")
    columns = by_member(in_named_order(scores, order))
    if logits:
        columns = softmax(columns)
        refuse_infinite_logits(scores, namespace(columns).isnan(columns[0, :]))
    samples = ColumnSamples(codes, columns, design.own(), "higher", "float64" if logits else scores.type_name)
    return Multiclass(order, samples, _assumed=assumed, _scale=places_on_scale(truth, order, labels), _place=place)


class Multiclass(Evaluations, MatrixMetrics, ClassScoreMetrics):
    """Each class against the rest, and the metrics that need a whole row of scores.

    Metrics at a threshold, such as F1, are those of `confusion`: each row is given its highest-scoring class.
    """

    members, page_averages = CLASSES, ("macro", "weighted")
    member_kinds, whole_kinds = (RankingMetric, CountMetric), (MatrixMetric, ClassScoreMetric)
    shown = (*AREAS, *CountsCollection.shown)
    samples: ColumnSamples
    _assumed = False  # whether the order of the columns was assumed
    _scale: Floats | None = None
    _place: Place | None = None

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_place": None}  # it may refer to an open file

    @lazy
    def confusion(self) -> Confusion:
        """Each row is given its highest-scoring class; among equals, the first in `labels`."""
        return self._confusion(keep_rows=False)

    def _confusion(self, keep_rows: bool) -> Confusion:
        truth, predicted = Column(self.samples.truth, "y_true"), Column(top_class(self.samples.scores), "y_score")
        truth.classes = predicted.classes = self.labels
        counted = count_confusion(truth, predicted, self.labels, self.design, keep_rows)
        counted.sampled.scale = self._scale
        return counted

    def of_rows(self, places: Array) -> "Multiclass":
        return Multiclass(self.labels, self.samples.of_rows(places), _scale=self._scale)

    def summarised_by(self, positive: object) -> Sequence[Metric]:
        return [MatrixMetrics.accuracy, Averaged(TwoByTwo.f1, "macro"), Averaged(AREAS[0], "macro")]

    def holder(self, metric: MemberMetric) -> Collection[Any]:
        return self.confusion if isinstance(metric, CountMetric) else self

    @lazy
    def _of_whole_rows(self) -> dict[str, float]:
        return {}

    def read(self, metric: Metric) -> float:
        if not isinstance(metric, ClassScoreMetric):
            return self.confusion.read(metric) if isinstance(metric, MatrixMetric) else super().read(metric)
        if metric.name not in self._of_whole_rows:
            self._of_whole_rows[metric.name] = self._checked(metric).value(self.samples)
        return self._of_whole_rows[metric.name]

    def measure(self, metric: Metric, by_row: bool = False) -> Measure:
        if isinstance(metric, ClassScoreMetric):
            return measure_class_scores(self.samples, self._checked(metric), by_row)
        if isinstance(metric, MatrixMetric) or isinstance(getattr(metric, "of", None), CountMetric):
            return (self._confusion(keep_rows=True) if by_row else self.confusion).measure(metric, by_row)
        return super().measure(metric, by_row)

    def most_confused(self, most: int = 10) -> list[Confused]:
        """The largest cells of `confusion` off its diagonal."""
        return self.confusion.most_confused(most)

    def errors(self, most: int = 20) -> "pl.DataFrame":
        """The most confident mistakes, with each row's position in the input."""
        from cutline.results.mistakes import of_classes

        return of_classes(self.samples, self.labels, most)

    @lazy
    def one_vs_one(self) -> Floats:
        """Entry [i, j] is the AUC of class i's scores among the rows of classes i and j."""
        return one_vs_one(self.samples)

    def top_k(self, k: int) -> float:
        """The share of rows whose class is among their `k` highest scores. A tie for the last place is shared out."""
        return self.read(top_k(k))

    @lazy
    def _first_improper(self) -> int | None:
        improper = not_probabilities(self.samples.scores, self.samples.score_type)
        return first_true(improper) if count_true(improper) else None

    @property
    def has_probabilities(self) -> bool:
        """Whether each row's scores are from 0 and sum to 1."""
        return self._first_improper is None

    def _checked(self, metric: ClassScoreMetric) -> ClassScoreMetric:
        if metric.needs_probabilities and (row := self._first_improper) is not None:
            scores, which = (
                to_host(self.samples.scores[:, row]),
                f"the row at {self._place(row)}" if self._place else "one row",
            )
            raise InputError(
                f"{metric.name} needs rows of probabilities that sum to 1, but {which} sums to {scores.sum():.6g} "
                f"and its least is {scores.min():.6g}. For a softmax, pass {option('logits', True)}."
            )
        return metric

    # What it reports

    def _own_notes(self) -> list[str]:
        notes = []
        if self._assumed:
            way = "--classes" if ON_COMMAND_LINE.get() else "labels="
            notes.append(f"Assumed that the columns are in the order {listing(self.labels)}; {way} can say otherwise.")
        if not self.has_probabilities:
            notes.append("The rows are not probabilities that sum to 1. Each column is ranked as given.")
        return notes

    def _heatmap(self) -> Callable[[], Heatmap]:
        return lambda: self.confusion.heatmap()

    @property
    def _tops(self) -> list[int]:
        """The k of top-k accuracy that says something with this many classes."""
        return [5] if len(self) >= 10 else [2] if len(self) > 2 else []

    @property
    def _losses(self) -> list[ClassScoreMetric]:
        return [ClassScoreMetrics.log_loss, ClassScoreMetrics.brier] if self.has_probabilities else []

    @property
    def _shown_of_whole(self) -> Sequence[Metric]:
        return [*OF_MATRIX, *map(top_k, self._tops), *self._losses]

    def fields(self, view: View) -> Fields:
        found: Fields = self.confusion.fields(view) | {"notes": self.notes} | self.average_fields(self.shown_averages)
        for index, _ in self._each():
            found["classes"][index] |= estimates_of(self.member(index), AREAS)
        found["top_k"] = {k: self.top_k(k) for k in self._tops}
        return found | {metric.name: self.read(metric) for metric in self._losses}

    def report(self, view: View) -> Report:
        of_scores = [*map(top_k, self._tops), *self._losses]
        said = ", ".join(f"{metric.spoken} {number(self.read(metric))}" for metric in of_scores)
        facts, grid = (
            self.confusion.facts(view, "; the highest score is the prediction"),
            self.grid(view, self.shown, 1, AREAS[0]),
        )
        each = Section("Each class against the rest", [grid, self.curves(view)] if view.page else [grid])
        if not view.page:
            facts += [("Scores", said)] if said else []
            return Report("Classification report", facts, self.notes, [each, self.confusion.mistakes(view)])
        headlines = [
            *self.confusion.headlines(),
            Headline("AUC, macro mean", self.estimate("macro_auc"), said[:1].upper() + said[1:]),
        ]
        sections, metrics = [self.confusion.mistakes(view), each], [*OF_MATRIX, *self.shown, *of_scores]
        finding = self.confusion.finding(view)
        return Report("Classification report", facts, self.notes, sections, headlines, finding, metrics, MEANS[:2])
