"""What one evaluation reports: its areas, and the usual cuts side by side."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING

from cutline.formatting import number
from cutline.intervals.calibration import left_out
from cutline.intervals.convention import interval_title
from cutline.objects import lazy
from cutline.render.model import (
    Block,
    Explorer,
    Grid,
    Headline,
    Pictures,
    Report,
    Section,
    Statistic,
    brief,
    unique,
    value_and_bounds,
)
from cutline.render.view import View
from cutline.results import findings
from cutline.results.counts import SHOWN, keyed, reasons
from cutline.results.cut import Cut
from cutline.results.cut_comparison import CutComparison
from cutline.results.point import Point
from cutline.results.result import Fields, attributes
from cutline.results.table import estimates_of, statistics_of
from cutline.stats.count_metric import CountMetric
from cutline.stats.keys import MetricLike, resolve
from cutline.stats.precision_recall import AREAS
from cutline.stats.probabilities import IF_PROBABILITIES, OF_CALIBRATION, OF_PROBABILITIES, ProbabilityMetrics
from cutline.stats.ranking import RankingMetric
from cutline.stats.risks import certain_rows
from cutline.stats.roc import RocMetrics

if TYPE_CHECKING:
    from cutline.results.evaluation import Evaluation

AT_A_STOP = ("recall", "specificity", "fallout", "precision", "npv", "f1", "youden", "accuracy")  # of the slider
OF_SEPARATION = (RocMetrics.gini, RocMetrics.ks)
SHORT_NAMES = ("observed / expected", "intercept", "slope", "scaled Brier")
CUT_NAMES = {"youden": "Best Youden's J", "f1": "Best F1", "fixed": "Fixed"}
EXPECTED = "What a chosen cut should give on new data. On the rows that chose it, it looks better than it is."


class Overview:
    def __init__(self, evaluation: "Evaluation") -> None:
        self.ev, self._of_probabilities = evaluation, OF_PROBABILITIES * evaluation.has_probabilities
        self._of_calibration = OF_CALIBRATION * evaluation.has_probabilities

    @lazy
    def _usual_cuts(self) -> dict[str, Cut]:
        return {
            rule: self.ev.best_threshold(rule) for rule in ("youden", "f1") if self.ev.positives and self.ev.negatives
        }

    def _cuts(self, view: View) -> CutComparison:
        """Youden's, the best F1, and the one asked for, or else 0.5 for probabilities."""
        fixed = 0.5 if view.at is None and self.ev.has_probabilities else view.at
        return CutComparison({**self._usual_cuts, **({} if fixed is None else {"fixed": self.ev.at(fixed)})})

    @property
    def _cut_notes(self) -> list[str]:
        return self.ev.notes + (self._usual_cuts["youden"].notes if self._usual_cuts else [])

    def statistics(self, metrics: Sequence[MetricLike] | None, view: View) -> Iterator[Statistic]:
        usual = [*AREAS, *OF_SEPARATION, *self._of_probabilities, *self._of_calibration]
        yield from statistics_of(self.ev, keyed(metrics or usual, RankingMetric))
        if view.at is not None:
            point = self.ev.at(view.at)
            for one in chain(point.statistics(None, view), point.prevalence_statistics(view)):
                yield one._replace(names={"cut": "fixed"})

    def fields(self, view: View) -> Fields:
        found = self.ev.sample_fields() | {"notes": self._cut_notes} | estimates_of(self.ev, AREAS)
        found |= attributes(self.ev, "prevalence", "gini", "ks", *(m.name for m in self._of_probabilities))
        if self._of_calibration:
            found |= estimates_of(self.ev, OF_CALIBRATION) | {"certain": certain_rows(self.ev.tally)._asdict()}
        cuts = self._cuts(view).values()
        return found | {"cuts": [cut.own_fields() if isinstance(cut, Cut) else cut.fields(view) for cut in cuts]}

    def areas(self, of: str = "") -> tuple[list[Headline], list[str]]:
        """The two areas beside what chance gives, and the notes on their intervals."""
        found = {metric: self.ev.estimate(metric) for metric in AREAS}
        headlines = [Headline(m.title + of, found[m], f"By chance {number(m.by_chance(self.ev.tally))}") for m in AREAS]
        return headlines, unique([area.note for area in found.values() if area.value == area.value])

    def _report_notes(self, of_areas: list[str]) -> list[str]:
        expected = [cut.expected_for_reader().note for cut in self._usual_cuts.values()][:1]  # their notes are alike
        return unique([*self._cut_notes, *of_areas, *expected])

    @property
    def _details(self) -> list[str]:
        return self._usual_cuts["youden"].details if self._usual_cuts else []

    def report(self, view: View) -> Report:
        cuts = self._cuts(view)
        if view.page:
            return self.page({} if view.at is None else {"Fixed": cuts["fixed"]}, view)
        areas, notes = self.areas()
        rows = [[m.title, *value_and_bounds(area.figure), m.by_chance(self.ev.tally)] for m, area in zip(AREAS, areas)]  # type: ignore[arg-type]
        for row, metric in zip(rows, OF_SEPARATION):  # a screen has no lines to spare
            row.append(f"{metric.title} {number(self.ev.read(metric))}")
        blocks: list[Block] = [
            Grid(["", "Value", interval_title(), "By chance", "Also"], rows, self._probability_lines())
        ]
        if cuts:
            counted = next(iter(cuts.values())) if view.at is None else cuts["fixed"]
            blocks += [_cuts_grid(cuts, view), counted.confusion_grid(), *counted.prevalence_grid(view)]
        report = brief("Evaluation report", *blocks, facts=[self.ev.fact], notes=self._report_notes(notes))
        return report._replace(details=self._details)

    def _ranking_grid(self) -> Grid:
        rows = [[m.title, *value_and_bounds(self.ev.estimate(m)), m.by_chance(self.ev.tally)] for m in AREAS]
        rows += [[m.title, *value_and_bounds(self.ev.estimate(m)), 0.0] for m in OF_SEPARATION]
        return Grid(["", "Value", interval_title(), "By chance"], rows)

    def _probability_lines(self) -> str:
        """A screen has no room for their intervals."""
        ev = self.ev
        if not ev.shown_of_probabilities:
            return ""
        losses = ", ".join(f"{metric.title} {number(ev.read(metric))}" for metric in OF_PROBABILITIES)
        said = f"If probabilities: {losses.capitalize()}"
        if not (ev.positives and ev.negatives):
            return said
        figures = ", ".join(f"{name} {number(ev.read(metric))}" for name, metric in zip(SHORT_NAMES, OF_CALIBRATION))
        return " ".join([f"{said}, {figures}.", *left_out(ProbabilityMetrics.calibration_slope, ev.tally)])

    def _calibration_grid(self) -> list[Block]:
        found = [(metric, self.ev.estimate(metric)) for metric in OF_CALIBRATION]
        rows = [[m.title, *value_and_bounds(one), f"{m.bounds[1] if m.best else m.ideal:g}"] for m, one in found]
        return [Grid(["", "Value", interval_title(), "Ideal"], rows), reasons(found)]

    def page(self, first: dict[str, Point], view: View, goal: Sequence[CountMetric] = ()) -> Report:
        """The slider opens at the `first` of its cuts, if one is given, and shows the metrics of its `goal`."""
        cuts, (headlines, notes) = self._cuts(view), self.areas()
        buttons = first | {CUT_NAMES[rule]: point for rule, point in cuts.items()}
        at_a_stop = [resolve(key, CountMetric) for key in AT_A_STOP]
        marks = {name: point.mark for name, point in buttons.items()}
        explorer = Explorer(self.ev.series(), marks, at_a_stop, goal, view.prevalence)
        sections = [Section("Try a threshold", [explorer])]
        metrics = [*AREAS, *OF_SEPARATION, *at_a_stop, *([] if view.at is None else SHOWN)]
        if cuts:
            assumed = [] if view.at is None else cuts["fixed"].prevalence_grid(view)
            sections.append(Section("The usual cuts, side by side", [_cuts_grid(cuts, view), *assumed]))
        sections.append(Section("Over all thresholds", [self._ranking_grid()]))
        if self.ev.shown_of_probabilities:
            others = f"{IF_PROBABILITIES}. Log loss {number(self.ev.log_loss)}, calibration error {number(self.ev.ece)}"
            headlines.append(Headline("Brier score", self.ev.estimate("brier"), others))
            plots = Pictures(
                {kind: partial(self.ev.plot, kind, cut=None) for kind in ("calibration", "decision", "gain")}
            )
            sections.append(Section(IF_PROBABILITIES, [plots, *self._calibration_grid()]))
            metrics += [*OF_PROBABILITIES, *OF_CALIBRATION]
        if (lead := next(iter(buttons.values()), None)) is not None:
            finding = lead.finding(view)
            headlines = [*findings.at_prevalence(lead, view.prevalence, lead.chosen_here), *headlines]
        else:
            finding = findings.sentences(findings.of_ranking(self.ev.estimate(), self.ev.score_name))
        report = Report("Evaluation report", [self.ev.fact], self._report_notes(notes), sections, headlines, finding)
        terms = [("Expected", EXPECTED)]
        return report._replace(metrics=metrics, terms=terms, subject=self.ev.subject, details=self._details)


def _cuts_grid(cuts: CutComparison, view: View) -> Grid:
    """Nobody asked for the cut at 0.5, and it means something only for probabilities."""
    return cuts.grid(fixed="If probabilities") if view.at is None else cuts.grid(SHOWN)
