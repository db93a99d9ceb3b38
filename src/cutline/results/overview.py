"""What one evaluation reports: its areas, and the usual cuts side by side."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from cutline.formatting import number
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
from cutline.results.counts import keyed
from cutline.results.cut import Cut
from cutline.results.cut_comparison import CutComparison
from cutline.results.point import Point
from cutline.results.result import Fields, attributes
from cutline.results.table import estimates_of, statistics_of
from cutline.stats.count_metric import CountMetric
from cutline.stats.keys import MetricLike, resolve
from cutline.stats.precision_recall import AREAS
from cutline.stats.probabilities import IF_PROBABILITIES, OF_PROBABILITIES
from cutline.stats.ranking import RankingMetric
from cutline.stats.roc import RocMetrics

if TYPE_CHECKING:
    from cutline.results.evaluation import Evaluation

AT_A_STOP = ("recall", "specificity", "fallout", "precision", "npv", "f1", "youden", "accuracy")  # of the slider
CUT_NAMES = {"youden": "Best Youden's J", "f1": "Best F1", "fixed": "Fixed"}
EXPECTED = "What a chosen cut should give on new data. On the rows that chose it, it looks better than it is."


class Overview:
    def __init__(self, evaluation: "Evaluation") -> None:
        self.ev, self._of_probabilities = evaluation, OF_PROBABILITIES * evaluation.has_probabilities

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
        usual = [*AREAS, RocMetrics.gini, RocMetrics.ks, *self._of_probabilities]
        yield from statistics_of(self.ev, keyed(metrics or usual, RankingMetric))
        if view.at is not None:
            yield from CutComparison({"fixed": self.ev.at(view.at)}).statistics(None, view)

    def fields(self, view: View) -> Fields:
        found = self.ev.sample_fields() | {"notes": self._cut_notes} | estimates_of(self.ev, AREAS)
        found |= attributes(self.ev, "prevalence", "gini", "ks", *(m.name for m in self._of_probabilities))
        cuts = self._cuts(view).values()
        return found | {"cuts": [cut.own_fields() if isinstance(cut, Cut) else cut.fields(view) for cut in cuts]}

    def areas(self, of: str = "") -> tuple[list[Headline], list[str]]:
        """The two areas beside what chance gives, and the notes on their intervals."""
        found = {metric: self.ev.estimate(metric) for metric in AREAS}
        headlines = [Headline(m.title + of, found[m], f"By chance {number(m.by_chance(self.ev.tally))}") for m in AREAS]
        return headlines, unique([area.note for area in found.values() if area.value == area.value])

    def _report_notes(self, of_areas: list[str]) -> list[str]:
        expected = [cut.expected().note for cut in self._usual_cuts.values()][:1]  # their notes are alike
        return unique([*self._cut_notes, *of_areas, *expected])

    def report(self, view: View) -> Report:
        cuts = self._cuts(view)
        if view.page:
            return self.page({} if view.at is None else {"Fixed": cuts["fixed"]}, view)
        areas, notes = self.areas()
        rows = [[m.title, *value_and_bounds(area.figure), m.by_chance(self.ev.tally)] for m, area in zip(AREAS, areas)]  # type: ignore[arg-type]
        losses = ", ".join(
            f"{metric.title} {number(self.ev.read(metric))}" for metric in self.ev.shown_of_probabilities
        )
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
        return brief("Evaluation report", *blocks, facts=[self.ev.fact], notes=self._report_notes(notes))

    def page(self, first: dict[str, Point], view: View) -> Report:
        """The slider opens at the `first` of its cuts, if one is given."""
        cuts, (headlines, notes) = self._cuts(view), self.areas()
        buttons = first | {CUT_NAMES[rule]: point for rule, point in cuts.items()}
        at_a_stop = [resolve(key, CountMetric) for key in AT_A_STOP]
        explorer = Explorer(self.ev.series(), {name: point.mark for name, point in buttons.items()}, at_a_stop)
        sections = [Section("Try a threshold", [explorer])]
        if cuts:
            sections.append(Section("The usual cuts, side by side", [cuts.grid(fixed=_fixed_title(view))]))
        if self.ev.shown_of_probabilities:
            others = f"{IF_PROBABILITIES}. Log loss {number(self.ev.log_loss)}, calibration error {number(self.ev.ece)}"
            headlines.append(Headline("Brier score", self.ev.estimate("brier"), others))
            plots = Pictures(
                {kind: partial(self.ev.plot, kind, cut=None) for kind in ("calibration", "decision", "gain")}
            )
            sections.append(Section(IF_PROBABILITIES, [plots]))
        metrics, terms = [*AREAS, *at_a_stop, *self.ev.shown_of_probabilities], [("Expected", EXPECTED)]
        return Report(
            "Evaluation report", [self.ev.fact], self._report_notes(notes), sections, headlines, "", metrics, terms
        )


def _fixed_title(view: View) -> str:
    """Nobody asked for the cut at 0.5, and it means something only for probabilities."""
    return "If probabilities" if view.at is None else "Fixed"
