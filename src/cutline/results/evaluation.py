"""A binary classifier's scores against the truth."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from numbers import Integral
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from cutline.counting.build import build_tally
from cutline.counting.coarse import coarsen
from cutline.counting.samples import Sample
from cutline.counting.tally import Rows, Tally
from cutline.errors import InputError, option
from cutline.formatting import count, number, percent, quoted
from cutline.inputs.columns import read_numbers
from cutline.inputs.gate import Direction, Missing, admit, check_direction, refuse_ignoring
from cutline.inputs.labels import read_labels
from cutline.inputs.two_classes import TwoClasses, same_class, split_classes
from cutline.intervals.interval import Estimate
from cutline.intervals.measure import DrawOptions, Measure, estimate
from cutline.intervals.scores import RankingMeasure
from cutline.objects import lazy
from cutline.render.model import (
    Block,
    Explorer,
    Fact,
    Grid,
    Headline,
    Pictures,
    Report,
    Section,
    Statistic,
    View,
    brief,
    unique,
    value_and_bounds,
)
from cutline.render.series import Series
from cutline.results.calibration import Calibration
from cutline.results.counts import keyed, metric_of
from cutline.results.curve import Curve
from cutline.results.cut import Cut, Floors, choose_cut
from cutline.results.cut_comparison import CutComparison, compare_rules, point_for
from cutline.results.point import Point
from cutline.results.result import Fields, Result, attributes, estimates_of, statistics_of
from cutline.stats.count_metric import CountMetric
from cutline.stats.counts import TwoByTwo
from cutline.stats.keys import MetricLike, resolve
from cutline.stats.metric import NAMED
from cutline.stats.precision_recall import PrecisionRecallMetrics
from cutline.stats.probabilities import ProbabilityMetrics, are_probabilities, calibration
from cutline.stats.ranking import RankingMetric, class_sizes
from cutline.stats.roc import RocMetrics, partial_auc
from cutline.stats.thresholds import counts_at, read_threshold

if TYPE_CHECKING:
    from cutline.results.result import Drawn

AREAS = (RocMetrics.auc, PrecisionRecallMetrics.average_precision)
OF_PROBABILITIES = (ProbabilityMetrics.brier, ProbabilityMetrics.log_loss, ProbabilityMetrics.ece)
AT_A_STOP = ("recall", "specificity", "fallout", "precision", "npv", "f1", "youden", "accuracy")  # of the slider
CUT_NAMES = {"youden": "Best Youden's J", "f1": "Best F1", "fixed": "Fixed"}
IF_PROBABILITIES = "If the scores are probabilities"
EXPECTED = "What a chosen cut should give on new data. On the rows that chose it, it looks better than it is."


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
) -> "Evaluation":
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

        found = columns_or_engine(data, memory_limit, sample_weight, counts, cluster, label=y_true, score=y_score)
        if isinstance(found, Engine):
            refuse_ignoring(ignore_index)
            counted = count_large(found, pos_label, direction, missing)
            return Evaluation(Sample(counted.pooled, counted.design), counted.classes)
        y_true, y_score, sample_weight, counts, cluster = found
    labels, scores = read_labels(y_true, "y_true"), read_numbers(y_score, "y_score")
    design = admit([labels, scores], sample_weight, counts, cluster, missing, ignore_index=ignore_index)
    positive, classes = split_classes(labels, pos_label)
    rows = Rows(positive, scores.values, design.counts, design.sample_weight)
    tally = build_tally(rows, direction, scores.type_name, scores.ends, own=True)
    return Evaluation(Sample(tally, design), classes)


class Evaluation(Result, RocMetrics, PrecisionRecallMetrics, ProbabilityMetrics):
    """The tally of one model's scores, and all that is read from it. Each metric of the ranking is an attribute.

    `rows` were used and `dropped` were not. `positives` and `negatives` are counts, or sums of sampling weights.
    """

    sample: Sample
    pos_label: Any
    neg_label: Any  # None if no row has it
    _values: dict[RankingMetric, float]

    def __init__(self, sample: Sample, classes: TwoClasses) -> None:
        vars(self).update(sample=sample, pos_label=classes.positive, neg_label=classes.negative, _values={})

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
            if isinstance(NAMED.get(name, [None])[0], CountMetric):
                raise AttributeError(f"{name} needs a threshold: read it from .at(0.5) or .best_threshold().")
            return object.__getattribute__(self, name)

    def read(self, metric: RankingMetric) -> float:
        if metric not in self._values:
            self._values[metric] = metric.value(self.sample.tally)
        return self._values[metric]

    def value(self, metric: MetricLike) -> float:
        """Any metric of the whole ranking, by its key or as an object."""
        return self.read(metric_of(metric, RankingMetric))

    def partial_auc(self, max_fpr: float, standardized: bool = False) -> float:
        """The ROC area up to a fall-out of `max_fpr`."""
        return partial_auc(max_fpr, standardized).value(self.tally)

    def measure(self, metric: RankingMetric, by_row: bool = False) -> Measure:
        return RankingMeasure(self.sample, metric, self.read(metric), by_row)

    def estimate(
        self, metric: MetricLike = "auc", level: float = 0.95, method: str | None = None, **draws: Unpack[DrawOptions]
    ) -> Estimate:
        """`metric` with its interval. `method="delong"` is pROC's; `"bootstrap"` takes `resamples` and `seed`."""
        return estimate(self.measure(metric_of(metric, RankingMetric)), level, method, **draws)

    def calibration(self, bins: int = 10) -> Calibration:
        """The predicted beside the observed share of positives, in bins of equal width."""
        return Calibration(*calibration(self.tally, bins))

    def curve(self, thresholds: Iterable[float | None] | None = None, *, most: int | None = None) -> Curve:
        """The counts at each distinct score, the most positive first; or at `thresholds`; or at `most` scores."""
        tally = self.tally
        most = tally.most_gathered if most is None else most
        if thresholds is not None:
            if not isinstance(thresholds, Iterable):
                raise InputError(f"thresholds is {thresholds!r}, but must be a list. For one threshold, use at().")
            typed = [read_threshold(threshold) for threshold in thresholds]
            threshold, (tp, fp) = np.array(typed), counts_at(tally, typed)
        elif most is None:
            threshold, tp, fp = tally.gather(lambda part: (part.threshold, part.tp[1:], part.fp[1:]))
        elif isinstance(most, Integral) and most >= 16:
            coarse = coarsen(tally, most)
            threshold, tp, fp = coarse.threshold, coarse.tp[1:], coarse.fp[1:]
        else:
            raise InputError(f"most is {most!r}, but must be a whole number from 16.")
        thinned = thresholds is None and most is not None and len(threshold) < tally.extent.distinct
        sample = self.sample if tally.weighted or self.sample.clustered else None
        counts = TwoByTwo(tp, fp, tally.positives, tally.negatives)
        return Curve.of(counts, threshold=threshold, thinned=thinned, _sample=sample)

    def at(self, threshold: object) -> Point:
        """The counts and metrics at a number, at a cut chosen on other rows, or at one from `load_cut`."""
        chosen_here = isinstance(threshold, Point) and threshold.chosen_here and self._same_rows(threshold.evaluation)
        if hasattr(threshold, "threshold"):
            threshold = self._threshold_of(getattr(threshold, "rule", threshold))
        typed = read_threshold(threshold)
        tp, fp = counts_at(self.tally, [typed])
        counts = TwoByTwo(tp.item(), fp.item(), self.positives, self.negatives)
        return Point.of(counts, evaluation=self, threshold=typed, chosen_here=chosen_here)

    def _same_rows(self, other: "Evaluation") -> bool:
        """Other rows would hardly give the same counts, the same range of scores and the same AUC."""
        alike = (self.rows, self.tally.extent) == (other.rows, other.tally.extent)
        return other is self or (
            alike and math.isclose(self.positives, other.positives) and math.isclose(self.auc, other.auc)
        )

    def _threshold_of(self, rule: Any) -> Any:
        if rule.direction != self.direction:
            raise InputError(
                f"the cut flags {rule.direction} scores, but these were evaluated with {self.direction} ones as "
                f"positive. Evaluate them with {option('direction', rule.direction)}."
            )
        if not same_class(rule.pos_label, self.pos_label):
            raise InputError(
                f"the cut flags the class {rule.pos_label!r}, but the positive class here is {self.pos_label!r}. "
                f"Evaluate with {option('pos_label', rule.pos_label)}, or pass the cut's threshold as a number."
            )
        return rule.threshold

    def best_threshold(
        self,
        metric: MetricLike = "youden",
        at_least: Floors = None,
        at_most: Floors = None,
        confidence: float | None = None,
    ) -> Cut:
        """The observed score that is best for `metric`; among equals, the one that flags fewest.

        `at_least` and `at_most` map metrics to bounds. With `confidence`, bounds on recall, specificity and
        precision hold on new data with that probability, and not only on these rows.
        """
        return choose_cut(self, metric, at_least, at_most, confidence)

    def compare_rules(self, rules: Iterable[Any] = ("youden", "f1")) -> CutComparison:
        """Cuts side by side. A rule is a threshold, a cut, or a metric whose best threshold is taken."""
        return compare_rules(self, rules)

    # What it reports

    @lazy
    def notes(self) -> list[str]:
        """What a reader of these results should know."""
        return self.sample.design.notes + self.ranking_notes + self._calibration_notes()

    def _calibration_notes(self) -> list[str]:
        """Among rare positives, probabilities can be off by half and still have a small calibration error."""
        if not (self._of_probabilities and self.positives and self.negatives):
            return []
        bins, total = calibration(self.tally), self.positives + self.negatives
        predicted = float(np.nansum(bins.rows * bins.predicted))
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

    def plot(self, kind: str | None = None, *, cut: object = "youden", **options: Any) -> "Drawn":
        """An overview, or one plot, such as `"roc"`, on `ax`. Returns what was drawn on.

        `cut` is marked: a threshold, a cut, a metric whose best threshold is taken, or None.
        """
        from cutline.render.plots.figures import plot_one

        return plot_one(self.series(cut), kind, **options)

    def series(self, cut: object = None) -> Series:
        """With one class no threshold is best, so a metric marks none."""
        unmarked = cut is None or (isinstance(cut, str) and not (self.positives and self.negatives))
        classes = [str(self.pos_label), "the rest" if self.neg_label is None else str(self.neg_label)]
        return Series(self.sample, classes, None if unmarked else point_for(self, cut).mark)

    @property
    def fact(self) -> Fact:
        """The positive class, its count and the direction."""
        share = f"{count(self.positives)} of {count(self.positives + self.negatives)}"
        unit = f"by weight, from {self.rows:,} rows" if self.tally.weighted else "rows"
        found = f"{quoted(self.pos_label)}, {share} {unit} ({percent(self.prevalence)})"
        return "Positive", f"{found}; {self.direction} scores mean positive"

    @lazy
    def _usual_cuts(self) -> dict[str, Cut]:
        return {rule: self.best_threshold(rule) for rule in ("youden", "f1") if self.positives and self.negatives}

    def _cuts(self, view: View) -> CutComparison:
        """Youden's, the best F1, and the one asked for, or else 0.5 for probabilities."""
        fixed = 0.5 if view.at is None and self.has_probabilities else view.at
        return CutComparison({**self._usual_cuts, **({} if fixed is None else {"fixed": self.at(fixed)})})

    @property
    def _cut_notes(self) -> list[str]:
        return self.notes + (self._usual_cuts["youden"].notes if self._usual_cuts else [])

    @property
    def _of_probabilities(self) -> tuple[RankingMetric, ...]:
        return OF_PROBABILITIES if self.has_probabilities and self.tally.extent.distinct > 2 else ()

    def statistics(self, metrics: Sequence[MetricLike] | None, view: View) -> Iterator[Statistic]:
        usual = [*AREAS, RocMetrics.gini, RocMetrics.ks, *OF_PROBABILITIES * self.has_probabilities]
        yield from statistics_of(self, keyed(metrics or usual, RankingMetric))
        if view.at is not None:
            yield from CutComparison({"fixed": self.at(view.at)}).statistics(None, view)

    def sample_fields(self) -> Fields:
        return attributes(self, "rows", "dropped", "positives", "negatives", "pos_label", "neg_label", "direction")

    def fields(self, view: View) -> Fields:
        found = self.sample_fields() | {"notes": self._cut_notes} | estimates_of(self, AREAS)
        found |= attributes(
            self, "prevalence", "gini", "ks", *(m.name for m in OF_PROBABILITIES * self.has_probabilities)
        )
        cuts = self._cuts(view).values()
        return found | {"cuts": [cut.own_fields() if isinstance(cut, Cut) else cut.fields(view) for cut in cuts]}

    def areas(self, of: str = "") -> tuple[list[Headline], list[str]]:
        """The two areas beside what chance gives, and the notes on their intervals."""
        found = {metric: self.estimate(metric) for metric in AREAS}
        headlines = [Headline(m.title + of, found[m], f"By chance {number(m.by_chance(self.tally))}") for m in AREAS]
        return headlines, unique([area.note for area in found.values() if area.value == area.value])

    def _report_notes(self, of_areas: list[str]) -> list[str]:
        expected = [cut.expected().note for cut in self._usual_cuts.values()][:1]  # their notes are alike
        return unique([*self._cut_notes, *of_areas, *expected])

    def report(self, view: View) -> Report:
        cuts = self._cuts(view)
        if view.page:
            return self.page({} if view.at is None else {"Fixed": cuts["fixed"]}, view)
        areas, notes = self.areas()
        rows = [[m.title, *value_and_bounds(area.figure), m.by_chance(self.tally)] for m, area in zip(AREAS, areas)]  # type: ignore[arg-type]
        losses = ", ".join(f"{metric.title} {number(self.read(metric))}" for metric in self._of_probabilities)
        blocks: list[Block] = [
            Grid(
                ["", "Value", "95% interval", "By chance"], rows, losses and f"If probabilities: {losses.capitalize()}"
            )
        ]
        if cuts:
            blocks += [
                cuts.grid(fixed=_fixed_title(view)),
                (next(iter(cuts.values())) if view.at is None else cuts["fixed"]).confusion_grid(),
            ]
        return brief("Evaluation report", *blocks, facts=[self.fact], notes=self._report_notes(notes))

    def page(self, first: dict[str, Point], view: View) -> Report:
        """The slider opens at the `first` of its cuts, if one is given."""
        cuts, (headlines, notes) = self._cuts(view), self.areas()
        buttons = first | {CUT_NAMES[rule]: point for rule, point in cuts.items()}
        at_a_stop = [resolve(key, CountMetric) for key in AT_A_STOP]
        explorer = Explorer(self.series(), {name: point.mark for name, point in buttons.items()}, at_a_stop)
        sections = [Section("Try a threshold", [explorer])]
        if cuts:
            sections.append(Section("The usual cuts, side by side", [cuts.grid(fixed=_fixed_title(view))]))
        if self._of_probabilities:
            others = f"{IF_PROBABILITIES}. Log loss {number(self.log_loss)}, calibration error {number(self.ece)}"
            headlines.append(Headline("Brier score", self.estimate("brier"), others))
            plots = Pictures({kind: partial(self.plot, kind, cut=None) for kind in ("calibration", "decision", "gain")})
            sections.append(Section(IF_PROBABILITIES, [plots]))
        metrics, terms = [*AREAS, *at_a_stop, *self._of_probabilities], [("Expected", EXPECTED)]
        return Report(
            "Evaluation report", [self.fact], self._report_notes(notes), sections, headlines, "", metrics, terms
        )


def _fixed_title(view: View) -> str:
    """Nobody asked for the cut at 0.5, and it means something only for probabilities."""
    return "If probabilities" if view.at is None else "Fixed"
