"""The counts at one threshold of an evaluation."""

import math
import os
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from cutline.errors import InputError, option
from cutline.formatting import count, percent
from cutline.inputs.two_classes import same_class
from cutline.intervals.costs import RowCostMeasure
from cutline.intervals.interval import Estimate
from cutline.intervals.measure import DrawOptions, Measure
from cutline.intervals.table_samples import AtThreshold
from cutline.objects import lazy
from cutline.render.model import Fact, Grid, Report, Statistic, brief
from cutline.render.series import Mark
from cutline.render.view import View
from cutline.results.counts import SHOWN, Counts, keyed
from cutline.results.result import Fields
from cutline.results.rule import Rule
from cutline.results.table import statistics_of
from cutline.stats.costs import PricedRows
from cutline.stats.count_metric import CountMetric
from cutline.stats.counts import TwoByTwo
from cutline.stats.keys import MetricLike
from cutline.stats.thresholds import counts_at, read_threshold

if TYPE_CHECKING:
    import polars as pl
    from numpy.typing import NDArray

    from cutline.results.evaluation import Evaluation
    from cutline.results.result import Drawn

CHOSEN_HERE = "Measured on the rows that chose the cut, so it will be worse on new data."


class Point(Counts[float]):
    """Every metric of `Counts` at `threshold`. A threshold of None flags nobody."""

    evaluation: "Evaluation"
    threshold: float | None
    chosen_here = False  # whether these very rows chose the threshold

    @property
    def rule(self) -> Rule:
        """The threshold, the direction and the positive class, without the sample."""
        return Rule(self.threshold, self.evaluation.direction, self.evaluation.pos_label)

    @lazy
    def threshold_text(self) -> str:
        """The threshold as printed. Typed back in, it flags the same rows."""
        return "nobody" if self.threshold is None else str(self.threshold).removesuffix(".0")

    def predict(self, scores: object) -> "NDArray[np.bool_]":
        """Whether each score is flagged, as booleans."""
        return self.rule.predict(scores)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the cut as a small JSON file, for `load_cut`."""
        self.rule.save(path)

    def errors(self, most: int = 20) -> "pl.DataFrame":
        """The worst misses and the worst false alarms, up to `most` of each, with each row's position in the input."""
        from cutline.results.mistakes import at_threshold

        return at_threshold(self.sampled, most)

    def plot(self, kind: str | None = "confusion", **options: Any) -> "Drawn":
        """Draw the confusion matrix; or another plot of the evaluation, such as `"roc"`, with this point marked."""
        return self.evaluation.plot(kind, cut=self, **options)

    @lazy
    def sampled(self) -> AtThreshold:
        return AtThreshold(TwoByTwo(*self.parts), self.evaluation.sample, self.threshold)

    @lazy
    def _on_sample(self) -> dict[CountMetric, CountMetric]:
        return {}

    def _here(self, metric: CountMetric) -> CountMetric:
        """A cost by row is lined up with the rows once."""
        if (found := self._on_sample.get(metric) or metric.on(self.evaluation.sample)) is not metric:
            self._on_sample[metric] = found
        return found

    def read(self, metric: CountMetric) -> float:
        return self._here(metric)(self)

    def measure(self, metric: CountMetric, by_row: bool = False) -> Measure:
        here = self._here(metric)
        return RowCostMeasure(self.sampled, here) if isinstance(here, PricedRows) else super().measure(here, by_row)

    def estimate(
        self, metric: MetricLike, level: float = 0.95, method: str | None = None, **draws: Unpack[DrawOptions]
    ) -> Estimate:
        """`metric` with its interval, which takes the threshold as fixed. The note says if these rows chose it."""
        return super().estimate(metric, level, method, **draws).noting(*[CHOSEN_HERE] * self.chosen_here)

    def unmarked(self, metric: CountMetric) -> Estimate:
        """For a grid that says once which rows chose the cut."""
        return super().estimate(metric)

    # What it reports

    @property
    def origin(self) -> str:
        """The key of the metric that chose it, or `fixed`."""
        return "fixed"

    @property
    def condition(self) -> str:
        """`>= 0.5`, `<= 23.1` or `nobody`."""
        sign = ">=" if self.evaluation.direction == "higher" else "<="
        return "nobody" if self.threshold is None else f"{sign} {self.threshold_text}"

    @property
    def mark(self) -> Mark:
        return Mark(self, self.threshold, self.threshold_text, self.evaluation.direction)

    @property
    def fact(self) -> Fact:
        if self.threshold is None:
            return "Cut", "flag nobody"
        return "Cut", f"score {self.condition}, which flags {count(self.flagged)} ({percent(self.flagged_share)})"

    def confusion_grid(self) -> Grid:
        classes = self.evaluation.pos_label, "other" if self.evaluation.neg_label is None else self.evaluation.neg_label
        return self.cells_grid(classes, "Flagging nobody" if self.threshold is None else f"At {self.condition}")

    def statistics(self, metrics: Sequence[MetricLike] | None, view: View) -> Iterator[Statistic]:
        if not metrics and self.threshold is not None:
            yield Statistic({}, "threshold", "Threshold", lambda: self.mark.shown, write=lambda _: self.threshold_text)
        yield from statistics_of(self, keyed(metrics or self._usual, CountMetric))

    @property
    def _usual(self) -> list[CountMetric]:
        return SHOWN

    def fields(self, view: View, metrics: Iterable[CountMetric] | None = None) -> Fields:
        threshold = {"rule": self.origin, "threshold": self.threshold, "threshold_text": self.threshold_text}
        return threshold | super().fields(view, metrics)

    def report(self, view: View) -> Report:
        return brief("Threshold", self.confusion_grid(), *self.metrics_grid(), facts=[self.evaluation.fact, self.fact])


def point_at(ev: "Evaluation", threshold: object) -> Point:
    chosen_here = isinstance(threshold, Point) and threshold.chosen_here and _same_rows(ev, threshold.evaluation)
    if hasattr(threshold, "threshold"):
        threshold = _threshold_of(ev, getattr(threshold, "rule", threshold))
    typed = read_threshold(threshold)
    tp, fp = counts_at(ev.tally, [typed])
    counts = TwoByTwo(tp.item(), fp.item(), ev.positives, ev.negatives)
    return Point.of(counts, evaluation=ev, threshold=typed, chosen_here=chosen_here)


def _same_rows(ev: "Evaluation", other: "Evaluation") -> bool:
    """Other rows would hardly give the same counts, the same range of scores and the same AUC."""
    alike = (ev.rows, ev.tally.extent) == (other.rows, other.tally.extent)
    return other is ev or (alike and math.isclose(ev.positives, other.positives) and math.isclose(ev.auc, other.auc))


def _threshold_of(ev: "Evaluation", rule: Any) -> Any:
    if rule.direction != ev.direction:
        raise InputError(
            f"the cut flags {rule.direction} scores, but these were evaluated with {ev.direction} ones as "
            f"positive. Evaluate them with {option('direction', rule.direction)}."
        )
    if not same_class(rule.pos_label, ev.pos_label):
        raise InputError(
            f"the cut flags the class {rule.pos_label!r}, but the positive class here is {ev.pos_label!r}. "
            f"Evaluate with {option('pos_label', rule.pos_label)}, or pass the cut's threshold as a number."
        )
    return rule.threshold
