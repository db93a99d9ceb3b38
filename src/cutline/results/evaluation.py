"""A binary classifier's scores against the truth.

Methods import what they need when called. Loading it all would take longer than the AUC of a million rows does.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Unpack, overload

from cutline.counting.build import build_tally
from cutline.counting.samples import Sample
from cutline.counting.tally import Rows, Tally
from cutline.formatting import count, percent, quoted
from cutline.inputs.columns import read_numbers
from cutline.inputs.gate import Direction, Missing, admit, check_direction, refuse_ignoring
from cutline.inputs.labels import read_labels
from cutline.inputs.two_classes import TwoClasses, split_classes
from cutline.objects import lazy
from cutline.results.result import Result, attributes
from cutline.stats.operating import OperatingMetrics
from cutline.stats.precision_recall import PrecisionRecallMetrics
from cutline.stats.probabilities import (
    IF_PROBABILITIES,
    OF_PROBABILITIES,
    ProbabilityMetrics,
    Strategy,
    are_probabilities,
    calibration,
    expected_positives,
)
from cutline.stats.ranking import RankingMetric, class_sizes
from cutline.stats.roc import RocMetrics, partial_auc

if TYPE_CHECKING:
    from cutline.intervals.interval import Estimate
    from cutline.intervals.measure import DrawOptions, Measure
    from cutline.render.model import Fact, Report, Statistic
    from cutline.render.series import Series
    from cutline.render.view import View
    from cutline.results.band import Band
    from cutline.results.calibration import Calibration
    from cutline.results.curve import Curve
    from cutline.results.cut import Cut, Floors
    from cutline.results.cut_comparison import CutComparison
    from cutline.results.overview import Overview
    from cutline.results.point import Point
    from cutline.results.result import Drawn, Fields
    from cutline.results.rule import ZoneRule
    from cutline.results.zone import Zone
    from cutline.stats.keys import MetricLike


def evaluate(
    y_true: Any,
    y_score: Any,
    pos_label: Any = None,
    direction: Direction = "higher",
    sample_weight: Any = None,
    counts: Any = None,
    cluster: Any = None,
    missing: Missing = "raise",
    *,
    data: Any = None,
    ignore_index: Any = None,
    memory_limit: str | float | None = None,
) -> Evaluation:
    """Evaluate one score a row against two classes.

    `pos_label` names the positive class where the labels do not imply it, and `direction` says which scores mean
    positive. `counts` repeats rows, `sample_weight` holds sampling weights, and `cluster` marks rows that belong
    together, such as one patient's. With `data`, a frame or a path, these and the first two are column names.
    A file or query that would take more than `memory_limit`, such as `"2GB"`, is sorted on disk.
    Rows whose label is `ignore_index`, such as the -100 of padding, are left out.

    >>> evaluate([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]).auc
    0.75
    """
    check_direction(direction)
    if data is not None:
        from cutline.sources.large.choosing import Engine, columns_or_engine
        from cutline.sources.large.results import count_large

        found = columns_or_engine(
            data, memory_limit, sample_weight, counts, cluster, pos_label=pos_label, label=y_true, score=y_score
        )
        if isinstance(found, Engine):
            refuse_ignoring(ignore_index)
            counted = count_large(found, pos_label, direction, missing)
            return Evaluation(Sample(counted.pooled, counted.design), counted.classes, found.names["score"])
        y_true, y_score, sample_weight, counts, cluster = found
    if getattr(y_true, "ndim", 2) > 1:
        from cutline.inputs.images import by_pixel

        y_true, y_score, sample_weight, counts, cluster = by_pixel(
            "score", y_true, y_score, sample_weight, counts, cluster
        )
    labels, scores = read_labels(y_true, "y_true"), read_numbers(y_score, "y_score")
    design = admit([labels, scores], sample_weight, counts, cluster, missing, ignore_index=ignore_index)
    positive, classes = split_classes(labels, pos_label)
    design.remarks += classes.remarks
    rows = Rows(positive, scores.values, design.counts, design.sample_weight)
    tally = build_tally(rows, direction, scores.type_name, scores.ends, own=True)
    return Evaluation(Sample(tally, design), classes, scores.header)


class Evaluation(Result, RocMetrics, OperatingMetrics, PrecisionRecallMetrics, ProbabilityMetrics):
    """The tally of one model's scores, and all that is read from it. Each metric of the ranking is an attribute.

    `rows` were used and `dropped` were not. `positives` and `negatives` are counts, or sums of sampling weights.
    """

    sample: Sample
    pos_label: Any
    neg_label: Any  # None if no row has it
    score_name: str | None = None  # of the scores' column or Series
    _values: dict[RankingMetric, float]

    def __init__(self, sample: Sample, classes: TwoClasses, score_name: str | None = None) -> None:
        labels = {"pos_label": classes.positive, "neg_label": classes.negative}
        vars(self).update(labels, sample=sample, score_name=score_name, _values={})

    @property
    def tally(self) -> Tally:
        return self.sample.tally

    @property
    def rows(self) -> int:
        return self.sample.design.rows

    @property
    def dropped(self) -> int:
        return self.sample.design.dropped

    @property
    def positives(self) -> float:
        return self.tally.positives

    @property
    def negatives(self) -> float:
        return self.tally.negatives

    @property
    def direction(self) -> Direction:
        return self.tally.direction

    @property
    def prevalence(self) -> float:
        """The share of positives, which is also what average precision comes to by chance."""
        return self.tally.prevalence

    @property
    def has_probabilities(self) -> bool:
        """Whether the scores can be read as probabilities of the positive class."""
        return are_probabilities(self.tally)

    if not TYPE_CHECKING:  # or any name would pass the type check

        def __getattr__(self, name):
            from cutline.stats.keys import NAMED, CountMetric

            if isinstance(NAMED.get(name, [None])[0], CountMetric):
                raise AttributeError(f"{name} needs a threshold: read it from .at(0.5) or .best_threshold().")
            return object.__getattribute__(self, name)

    def read(self, metric: RankingMetric) -> float:
        if metric not in self._values:
            self._values[metric] = metric.value(self.sample.tally)
        return self._values[metric]

    def value(self, metric: MetricLike) -> float:
        """Any metric of the whole ranking, by its key or as an object."""
        from cutline.results.counts import metric_of

        return self.read(metric_of(metric, RankingMetric))

    def partial_auc(self, max_fpr: float, standardized: bool = False) -> float:
        """The ROC area up to a fall-out of `max_fpr`."""
        return partial_auc(max_fpr, standardized).value(self.tally)

    def measure(self, metric: RankingMetric, by_row: bool = False) -> Measure:
        from cutline.intervals.calibration import ranking_measure

        return ranking_measure(self.sample, metric, self.read(metric), by_row)

    def estimate(
        self,
        metric: MetricLike = "auc",
        level: float | None = None,
        method: str | None = None,
        **draws: Unpack[DrawOptions],
    ) -> Estimate:
        """`metric` with its interval. `method="delong"` is pROC's; `"bootstrap"` takes `resamples` and `seed`."""
        from cutline.intervals.calibration import left_out
        from cutline.intervals.measure import estimate
        from cutline.results.counts import metric_of

        asked = metric_of(metric, RankingMetric)
        found = estimate(self.measure(asked), level, method, **draws)
        return found.noting(*(note for note in left_out(asked, self.tally) if note != found.note))

    def calibration(self, bins: int = 10, strategy: Strategy = "uniform") -> Calibration:
        """The predicted beside the observed share of positives, in bins of equal width or, by `"quantile"`, rows."""
        from cutline.results.calibration import Calibration

        return Calibration(*calibration(self.tally, bins, strategy))

    def curve(self, thresholds: Iterable[float | None] | None = None, *, most: int | None = None) -> Curve:
        """The counts at each distinct score, the most positive first; or at `thresholds`; or at `most` scores."""
        from cutline.results.curve import curve_of

        return curve_of(self.sample, thresholds, most)

    def band(self, kind: str = "roc", at: Any = None, level: float | None = None) -> Band:
        """The pointwise band of the curve `"roc"`, `"pr"` or `"decision"`, at these fall-outs, recalls or risks."""
        from cutline.results.band import Band

        return Band(self.sample, kind, at, level)

    @overload
    def at(self, threshold: Zone | ZoneRule) -> Zone: ...  # type: ignore[overload-overlap]
    @overload
    def at(self, threshold: object) -> Point: ...
    def at(self, threshold: object) -> Point | Zone:
        """The counts and metrics at a number, at a cut chosen on other rows, or at one from `load_cut`.

        At a grey zone, it gives that zone on these rows.
        """
        from cutline.results.point import point_at

        if hasattr(threshold, "clear") and hasattr(threshold, "flag"):
            from cutline.results.zone import Zone

            return Zone(point_at(self, threshold.clear), point_at(self, threshold.flag))
        return point_at(self, threshold)

    def best_threshold(
        self,
        metric: MetricLike = "youden",
        at_least: Floors = None,
        at_most: Floors = None,
        confidence: float | None = None,
        *,
        steady: bool = False,
    ) -> Cut:
        """The observed score that is best for `metric`; among equals, the one that flags fewest.

        `at_least` and `at_most` map metrics to bounds. With `confidence`, bounds on recall, specificity and
        precision hold on new data with that probability, and not only on these rows. `steady` takes the median of
        the best cuts of resamples, which does better on new data.
        """
        from cutline.results.cut import Goal, choose_cut

        return choose_cut(self, Goal.read(metric, at_least, at_most, confidence, steady))

    def grey_zone(self, sensitivity: float = 0.95, specificity: float = 0.95, confidence: float | None = None) -> Zone:
        """Two cuts: one that clears rows at this sensitivity, and one that flags them at this specificity.

        The rows between them are for review. With `confidence`, both hold on new data with that probability.
        """
        from cutline.results.zone import choose_zone

        return choose_zone(self, sensitivity, specificity, confidence)

    def compare_rules(self, rules: Iterable[Any] = ("youden", "f1")) -> CutComparison:
        """Cuts side by side. A rule is a threshold, a cut, or a metric whose best threshold is taken."""
        from cutline.results.cut_comparison import compare_rules

        return compare_rules(self, rules)

    # What it reports

    @lazy
    def notes(self) -> list[str]:
        """What a reader of these results should know."""
        return self.sample.design.notes + self.ranking_notes + self._calibration_notes()

    def _calibration_notes(self) -> list[str]:
        """Among rare positives, probabilities can be off by half and still have a small calibration error."""
        if not (self.shown_of_probabilities and self.positives and self.negatives):
            return []
        predicted, total = expected_positives(self.tally), self.positives + self.negatives
        gap, rarer = abs(predicted - self.positives) / total, min(self.prevalence, 1 - self.prevalence)
        if gap < max(rarer / 5, 3 * math.sqrt(rarer * (1 - rarer) / sum(class_sizes(self.tally)))):
            return []
        shown = count(round(predicted) if predicted >= 10 else predicted)
        return [f"{IF_PROBABILITIES}, they predict {shown} positives, but there are {count(self.positives)}."]

    @property
    def ranking_notes(self) -> list[str]:
        notes, extent = [], self.tally.extent
        if not self.positives:
            notes.append(f"No positives ({self.pos_label!r}): AUC, average precision and recall are undefined.")
        elif not self.negatives:
            notes.append("No negatives: AUC and specificity are undefined.")
        elif self.auc < 0.5:
            notes.append("AUC is below 0.5: the direction or the positive class may be reversed.")
        if extent.distinct == 1:
            notes.append("Every row has the same score, so no threshold separates them.")
        elif extent.distinct == 2 and self.positives and self.negatives:
            notes.append("The scores take two values, like hard predictions: this AUC is only balanced accuracy.")
        return notes

    def plot(self, kind: str | None = None, *, cut: object = "youden", **options: Any) -> Drawn:
        """An overview, or one plot, such as `"roc"`, on `ax`. Returns what was drawn on.

        `cut` is marked: a threshold, a cut, a metric whose best threshold is taken, or None.
        """
        from cutline.render.plots.figures import plot_one

        return plot_one(self.series(cut), kind, **options)

    def series(self, cut: object = None) -> Series:
        """With one class no threshold is best, so a metric marks none."""
        from cutline.render.series import Series
        from cutline.results.cut_comparison import point_for

        unmarked = cut is None or (isinstance(cut, str) and not (self.positives and self.negatives))
        classes = [str(self.pos_label), "the rest" if self.neg_label is None else str(self.neg_label)]
        return Series(self.sample, classes, None if unmarked else point_for(self, cut).mark, self.score_name)

    @property
    def fact(self) -> Fact:
        """The positive class, its count and the direction."""
        share = f"{count(self.positives)} of {count(self.positives + self.negatives)}"
        unit = f"by weight, from {self.rows:,} rows" if self.tally.weighted else "rows"
        found = f"{quoted(self.pos_label)}, {share} {unit} ({percent(self.prevalence)})"
        return "Positive", f"{found}; {self.direction} scores mean positive"

    @property
    def subject(self) -> str:
        return self.score_name or ""

    @property
    def shown_of_probabilities(self) -> tuple[RankingMetric, ...]:
        return OF_PROBABILITIES if self.has_probabilities and self.tally.extent.distinct > 2 else ()

    def sample_fields(self) -> Fields:
        return attributes(self, "rows", "dropped", "positives", "negatives", "pos_label", "neg_label", "direction")

    @lazy
    def overview(self) -> Overview:
        from cutline.results.overview import Overview

        return Overview(self)

    def statistics(self, metrics: Sequence[MetricLike] | None, view: View) -> Iterator[Statistic]:
        return self.overview.statistics(metrics, view)

    def fields(self, view: View) -> Fields:
        return self.overview.fields(view)

    def report(self, view: View) -> Report:
        return self.overview.report(view)
