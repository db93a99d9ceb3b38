"""The counts at one threshold of an evaluation."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from cutline.errors import ON_COMMAND_LINE, InputError, listing, option
from cutline.formatting import count, percent
from cutline.inputs.two_classes import same_class
from cutline.intervals.costs import RowCostMeasure
from cutline.intervals.measure import Measure
from cutline.intervals.table_samples import AtThreshold
from cutline.objects import lazy
from cutline.render.model import Fact, Grid, Report, Statistic, brief
from cutline.render.series import Mark
from cutline.render.view import View
from cutline.results import findings
from cutline.results.counts import CHOSEN_HERE, SHOWN, Counts, keyed
from cutline.results.fingerprint import Fingerprint
from cutline.results.result import Fields
from cutline.results.rule import LabelRules, Rule, ZoneRule
from cutline.results.table import statistics_of
from cutline.stats.costs import PricedRows
from cutline.stats.count_metric import CountMetric
from cutline.stats.counts import TwoByTwo
from cutline.stats.keys import MetricLike
from cutline.stats.thresholds import counts_at, for_any_dtype, read_threshold

if TYPE_CHECKING:
    import polars as pl
    from numpy.typing import NDArray

    from cutline.results.evaluation import Evaluation
    from cutline.results.result import Drawn


class Point(Counts[float]):
    """Every metric of `Counts` at `threshold`. A threshold of None flags nobody."""

    evaluation: "Evaluation"
    threshold: float | None
    where = ""  # its floors are to hold, if not on all the rows together

    @lazy
    def rule(self) -> Rule:
        """The threshold, the direction and the positive class, without the sample."""
        on = Fingerprint.of(self.evaluation) if self.chosen_here else None
        portable = for_any_dtype(self.threshold, self.evaluation.tally.score_type, self.evaluation.direction)
        return replace(self._bare_rule, threshold=portable).chosen(on, self._saved_floors, bool(self.where))

    @property
    def _bare_rule(self) -> Rule:
        return Rule(self.threshold, self.evaluation.direction, self.evaluation.pos_label)

    @property
    def _saved_floors(self) -> list[str]:
        return []

    @lazy
    def threshold_text(self) -> str:
        """The threshold as printed. Typed back in, it flags the same rows."""
        return "nobody" if self.threshold is None else str(self.threshold).removesuffix(".0")

    def predict(self, scores: object) -> "NDArray[np.bool_]":
        """Whether each score is flagged, as booleans."""
        return self._bare_rule.predict(scores)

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

    # What it reports

    @property
    def origin(self) -> str:
        """The key of the metric that chose it, or `fixed`."""
        return "fixed"

    @property
    def called(self) -> str:
        """In a sentence."""
        return "the given cut"

    def on_new_data(self) -> TwoByTwo[float] | None:
        """The counts to expect there, where they differ from these and can be told."""
        return None

    def finding(self, view: View) -> str:
        """No cut is worth choosing on a score that points the wrong way."""
        auc = self.evaluation.estimate()
        ranks = findings.of_ranking(auc, self.evaluation.score_name)
        if auc.high < findings.CHANCE:
            other = "lower" if self.evaluation.direction == "higher" else "higher"
            advice = f"if {other} scores mean positive, pass {option('direction', other)}"
            given = not self.chosen_here
            return findings.sentences(f"{ranks}; {advice}", findings.of_cut(self, view.prevalence) * given)
        return findings.sentences(ranks, findings.of_cut(self, view.prevalence))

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
        grid = self.cells_grid(classes, "Flagging nobody" if self.threshold is None else f"At {self.condition}")
        return grid._replace(footnote=CHOSEN_HERE) if self.chosen_here and self.origin == "fixed" else grid

    def statistics(self, metrics: Sequence[MetricLike] | None, view: View) -> Iterator[Statistic]:
        if not metrics and self.threshold is not None:
            yield Statistic({}, "threshold", "Threshold", lambda: self.mark.shown, write=lambda _: self.threshold_text)
        yield from self.marked(statistics_of(self, keyed(metrics or self._usual, CountMetric)))

    @property
    def _usual(self) -> list[CountMetric]:
        return SHOWN

    def fields(self, view: View, metrics: Iterable[CountMetric] | None = None) -> Fields:
        threshold = {"rule": self.origin, "threshold": self.threshold, "threshold_text": self.threshold_text}
        return threshold | super().fields(view, metrics)

    def report(self, view: View) -> Report:
        cells = self.confusion_grid()._replace(footnote="")  # the notes of the metrics say it
        report = brief("Threshold", cells, *self.metrics_grid(), facts=[self.evaluation.fact, self.fact])
        return report._replace(finding=self.finding(view) if view.page else "", subject=self.evaluation.subject)


def point_at(ev: "Evaluation", threshold: object, chosen_here: bool = False) -> Point:
    """`chosen_here` is for rows that are a part of those that chose the cut."""
    refuse_several(threshold)
    chosen_here = chosen_here or was_chosen_on(ev, threshold)
    choice = threshold.choice if chosen_here and isinstance(threshold, Point) else {"chosen_here": chosen_here}
    if hasattr(threshold, "threshold"):
        threshold = _threshold_of(ev, threshold._bare_rule if isinstance(threshold, Point) else threshold)
    typed = read_threshold(threshold)
    tp, fp = counts_at(ev.tally, [typed])
    counts = TwoByTwo(tp.item(), fp.item(), ev.positives, ev.negatives)
    return Point.of(counts, evaluation=ev, threshold=typed, **choice)


def refuse_several(given: object) -> None:
    """Where one cut is needed."""
    rule = None if isinstance(given, Point) else getattr(given, "rule", given)
    if isinstance(rule, ZoneRule):
        own = "Name one of its thresholds" if ON_COMMAND_LINE.get() else "Pass its .clear or its .flag"
        raise InputError(f"a grey zone has two cuts, and this takes one. {own}.")
    if isinstance(rule, LabelRules):
        raise InputError(f"these are cuts for the labels {listing(rule.labels)}, so they need several labels a row.")


def rows_that_chose(cut: object) -> int | None:
    """How many they were. It takes no pass over them."""
    if isinstance(cut, Point):
        return cut.evaluation.rows if cut.chosen_here else None
    return cut.chosen_on.rows if isinstance(cut, Rule) and cut.chosen_on else None


def was_chosen_on(ev: "Evaluation", cut: Any) -> bool:
    if rows_that_chose(cut) != ev.rows:
        return False
    return getattr(cut, "evaluation", None) is ev or getattr(cut, "rule", cut).chosen_on == Fingerprint.of(ev)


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
