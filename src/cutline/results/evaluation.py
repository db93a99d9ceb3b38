"""A binary classifier's scores against the truth."""

from collections.abc import Iterable
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np

from cutline.arrays import Array
from cutline.counting.build import build_tally
from cutline.counting.tally import Rows, Tally
from cutline.errors import InputError, option
from cutline.inputs.columns import read_numbers
from cutline.inputs.design import Design
from cutline.inputs.gate import Direction, Missing, admit, check_direction
from cutline.inputs.labels import read_labels
from cutline.inputs.two_classes import TwoClasses, same_class, split_classes
from cutline.objects import Result, lazy
from cutline.stats import areas
from cutline.stats.metric import METRICS, MetricLike, ScoreMetric, declared, resolve, resolve_ranking

if TYPE_CHECKING:
    from cutline.results.curve import Curve
    from cutline.results.cut import Cut, Floors
    from cutline.results.point import Point
    from cutline.results.rules import Rules
    from cutline.stats.estimate import Estimate
    from cutline.stats.probabilities import Calibration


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
    memory_limit: str | float | None = None,
) -> "Evaluation":
    """Evaluate one score a row against two classes.

    `pos_label` names the positive class where the labels do not imply it, and `direction` says which scores mean
    positive. `counts` repeats rows, `sample_weight` holds sampling weights, and `cluster` marks rows that belong
    together, such as one patient's. With `data`, a frame or a path, these and the first two are column names.
    A file or query that would take more than `memory_limit`, such as `"2GB"`, is sorted on disk.

    >>> evaluate([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]).auc
    0.75
    """
    check_direction(direction)
    if data is not None:
        from cutline.sources.large.choosing import Engine, columns_or_engine

        found = columns_or_engine(data, memory_limit, sample_weight, counts, cluster, label=y_true, score=y_score)
        if isinstance(found, Engine):
            from cutline.results.large import evaluate_large

            return evaluate_large(found, pos_label, direction, missing)
        y_true, y_score, sample_weight, counts, cluster = found
    labels, scores = read_labels(y_true, "y_true"), read_numbers(y_score, "y_score")
    design = admit([labels, scores], sample_weight, counts, cluster, missing)
    positive, classes = split_classes(labels, pos_label)
    rows = Rows(positive, scores.values, design.counts, design.sample_weight)
    tally = build_tally(rows, direction, scores.type_name, scores.ends, own=True)
    return Evaluation(tally, classes, design)


class Evaluation(Result):
    """The tally of one model's scores, and all that is read from it.

    `rows` were used and `dropped` were not. `positives` and `negatives` are counts, or sums of sampling weights.
    """

    tally: Tally
    pos_label: Any
    neg_label: Any  # None if no row has it
    rows: int
    dropped: int
    _design: Design
    _kept: Array | None
    _index: Any
    _cluster: Array | None

    def __init__(self, tally: Tally, classes: TwoClasses, design: Design) -> None:
        vars(self).update(
            tally=tally,
            pos_label=classes[0],
            neg_label=classes[1],
            rows=design.rows,
            dropped=design.dropped,
            _design=design.weighted(),
            _kept=design.kept,
            _index=design.index,
            _cluster=design.cluster,
        )

    @property
    def positives(self) -> Any:
        return self.tally.positives

    @property
    def negatives(self) -> Any:
        return self.tally.negatives

    @property
    def direction(self) -> Direction:
        return self.tally.direction

    @property
    def prevalence(self) -> float:
        """The share of positives, which is also what average precision comes to by chance."""
        return self.positives / (self.positives + self.negatives)

    @lazy
    def auc(self) -> float:
        """Area under the ROC curve."""
        return areas.auc.formula(self.tally)

    @lazy
    def average_precision(self) -> float:
        """Area under the precision-recall steps, without interpolation."""
        return areas.average_precision(self.tally)

    def __getattr__(self, name: str) -> float:
        """Every other metric of the whole ranking, such as `gini`, `ks`, `brier`, `log_loss` and `ece`."""
        if not name.startswith("_") and name not in Evaluation.__annotations__:
            try:
                metric = resolve(name)
            except InputError:
                pass
            else:
                if not isinstance(metric, ScoreMetric):
                    raise AttributeError(f"{name} needs a threshold: read it from .at(0.5) or .best_threshold().")
                return vars(self).setdefault(name, metric(self.tally))
        raise AttributeError(f"an Evaluation has no attribute {name!r}", name=name, obj=self)

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *(metric.name for metric in declared(ScoreMetric))})

    def value(self, metric: MetricLike) -> float:
        """Any metric of the whole ranking, by its name or as an object."""
        found = resolve_ranking(metric)
        return getattr(self, found.name) if METRICS.get(found.name) is found else found(self.tally)

    def partial_auc(self, max_fpr: float, standardized: bool = False) -> float:
        """The ROC area up to a fall-out of `max_fpr`."""
        return areas.partial_auc(max_fpr, standardized)(self.tally)

    @property
    def has_probabilities(self) -> bool:
        """Whether the scores can be read as probabilities of the positive class."""
        from cutline.stats.probabilities import are_probabilities

        return are_probabilities(self.tally)

    def calibration(self, bins: int = 10) -> "Calibration":
        """The predicted beside the observed share of positives, in bins of equal width."""
        from cutline.stats.probabilities import calibration

        return calibration(self.tally, bins)

    def estimate(
        self, metric: MetricLike = "auc", level: float = 0.95, method: str | None = None, **draws: Any
    ) -> "Estimate":
        """`metric` with its interval. `method="delong"` is pROC's; `"bootstrap"` takes `resamples` and `seed`."""
        from cutline.stats.score_intervals import estimate_of_scores

        found = resolve_ranking(metric)
        return estimate_of_scores(self.tally, found, self.value(found), self._cluster, level, method, **draws)

    def curve(self, thresholds: Iterable[float | None] | None = None, *, most: int | None = None) -> "Curve":
        """The counts at each distinct score, the most positive first; or at `thresholds`; or at `most` scores."""
        from cutline.counting.coarse import coarsen
        from cutline.results.curve import Curve
        from cutline.stats.thresholds import counts_at, read_threshold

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
        return Curve._of(tp, fp, tally.positives, tally.negatives, threshold=threshold, thinned=thinned)

    def at(self, threshold: Any) -> "Point":
        """The counts and metrics at a number, at a cut chosen on other rows, or at one from `load_cut`."""
        from cutline.results.point import Point
        from cutline.stats.thresholds import counts_at, read_threshold

        if hasattr(threshold, "threshold"):
            threshold = self._threshold_of(getattr(threshold, "rule", threshold))
        typed = read_threshold(threshold)
        tp, fp = counts_at(self.tally, [typed])
        return Point._on(self, typed, tp.item(), fp.item())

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
        at_least: "Floors" = None,
        at_most: "Floors" = None,
        confidence: float | None = None,
    ) -> "Cut":
        """The observed score that is best for `metric`; among equals, the one that flags fewest.

        `at_least` and `at_most` map metrics to bounds. With `confidence`, bounds on recall, specificity and
        precision hold on new data with that probability, and not only on these rows.
        """
        from cutline.results.cut import choose_cut

        return choose_cut(self, metric, at_least, at_most, confidence)

    def compare_rules(self, rules: Iterable[Any] = ("youden", "f1")) -> "Rules":
        """Cuts side by side. A rule is a threshold, a cut, or a metric whose best threshold is taken."""
        from cutline.results.rules import compare_rules

        return compare_rules(self, rules)

    @lazy
    def notes(self) -> list[str]:
        """What a reader of these results should know."""
        notes, extent = self._design.notes, self.tally.extent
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

    def plot(self, kind: str | None = None, **options: Any) -> Any:
        """An overview, or one plot, such as `"roc"`, on `ax`. Returns what was drawn on."""
        from cutline.render.plots import plot_evaluation

        return plot_evaluation(self, kind, **options)

    def to_html(self, path: Any = None) -> str:
        """The report as one HTML page that works offline. It is written to `path` if one is given."""
        from cutline.render.html import to_html

        return to_html(self, path)
