"""Classes, labels or groups, each at a threshold."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from cutline.arrays import Array, Floats
from cutline.intervals.interval import Estimate
from cutline.intervals.measure import Measure
from cutline.intervals.table_averages import CutTables, measure_tables
from cutline.objects import lazy
from cutline.render.model import Block, Facts, Notes, Report, Statistic, brief
from cutline.render.series import Forest, Trend
from cutline.render.view import View
from cutline.results import findings
from cutline.results.counts import CHOSEN_HERE, Counts, metric_of
from cutline.results.counts_collection import CountsCollection
from cutline.results.point import Point
from cutline.stats.count_metric import CountMetric
from cutline.stats.counts import TwoByTwo, for_average, of_cells
from cutline.stats.keys import Averaged, MetricLike
from cutline.stats.metric import Metric

if TYPE_CHECKING:
    from cutline.results.evaluations import Evaluations
    from cutline.results.result import Drawn


def stacked(tables: Sequence[TwoByTwo[Any]]) -> Counts[Floats]:
    return Counts.of(TwoByTwo(*map(np.array, zip(*(table.parts[:4] for table in tables)))))


class Points(CountsCollection[Point]):
    """The members of `evaluations`, each at its own threshold or at the same."""

    evaluations: "Evaluations"
    shown_averages = ("macro", "micro")
    _points: list[Point]

    def __init__(self, evaluations: "Evaluations", points: list[Point]) -> None:
        like = {"members": evaluations.members, "grouping": evaluations.grouping, "evaluations": evaluations}
        super().__init__(evaluations.labels, evaluations.design, _points=points, **like)

    @lazy
    def counts(self) -> Counts[Floats]:
        return stacked(self._points)

    @property
    def support(self) -> Floats:
        return self.evaluations.support

    def member(self, index: int) -> Point:
        return self._points[index]

    def of_rows(self, places: Array) -> "Points":
        return self.evaluations.of_rows(places).at({label: point.threshold for label, point in self.items()})

    def summarised_by(self, positive: object) -> Sequence[Metric]:
        return [Averaged(metric, "macro") for metric in self.shown]

    def _measure_average(self, metric: Averaged, by_row: bool) -> Measure:
        cuts = [point.sampled for point in self._points]
        tables = CutTables(self.evaluations.samples, cuts, self.counts, self.members.noun, by_row)
        own = {label: point.threshold for label, point in self.items()}
        measure = measure_tables(tables, metric)
        return self.evaluations.allowing_for_design(measure, lambda some: some.at(own).measure(metric))

    def _by_row(self, metric: CountMetric) -> Floats:
        if self.evaluations.samples.disjoint:
            return super()._by_row(metric)
        cells, rows = np.zeros((len(self.design), 4)), np.arange(len(self.design))
        for member, point in enumerate(self._points):
            cells[rows[self.evaluations.samples.places(member)], point.sampled.rows[1]] += 1
        return for_average(metric, of_cells(cells))

    def _own_notes(self) -> list[str]:
        return [CHOSEN_HERE] * any(point.chosen_here for point in self._points)

    def estimate(self, *given: Any, **options: Any) -> Estimate:
        return super().estimate(*given, **options).noting(*self._own_notes())

    def statistics(self, metrics: Sequence[MetricLike] | None, view: View) -> Iterator[Statistic]:
        chosen = next((point for point in self._points if point.chosen_here), self._points[0])
        return chosen.marked(super().statistics(metrics, view))

    def size_columns(self, view: View, listed: list[int]) -> dict[str, list[Any]]:
        return self.evaluations.size_columns(view, listed)

    @property
    def _intervals_are_quick(self) -> bool:
        return self.evaluations.samples.disjoint or super()._intervals_are_quick

    def trend_of(self, metric: MetricLike | None = None) -> Trend:
        metrics = self.evaluations.at_a_cut if metric is None else [metric_of(metric, CountMetric)]
        return self.trend(metrics, f"{self.name},")

    def plot(self, kind: str | None = None, **options: Any) -> "Drawn":
        """Each member's `metric` with its interval: as a `"trend"`, or one above another as `"intervals"`."""
        from cutline.render.plots.figures import plot_several

        def forest(metric: MetricLike = "recall") -> Forest:
            found, (average, whole) = metric_of(metric, CountMetric), self.evaluations.judged_by
            return self.forest(found, self.average(found, average), whole)

        return plot_several(kind, forest=forest, trend=self.trend_of if self.in_order else None, **options)

    @property
    def name(self) -> str:
        """`At 0.5`."""
        names = {point.mark.name for point in self._points}
        return names.pop() if len(names) == 1 else "Each at its own cut"

    def blocks(self, view: View) -> Sequence[Block]:
        conditions = {point.condition for point in self._points}
        cut = f"flag {conditions.pop()}" if len(conditions) == 1 else f"each {self.members.noun} has its own"
        notes = [note for note in self.notes if note not in self.evaluations.notes]
        return [Facts([("Cut", cut)]), Notes(notes), self.grid(view, self.evaluations.at_a_cut, 3, TwoByTwo.recall)]

    def what_they_do(self) -> str:
        """A sentence on all members' tables together."""
        conditions, table = {point.condition for point in self._points}, self.pooled
        if not (table.positives and table.negatives):
            return ""
        who = f"flagging {conditions.pop()}" if len(conditions) == 1 else f"a cut for each {self.members.noun}"
        unit = "cases" if self.evaluations.samples.disjoint else "decisions"
        return findings.BY_THESE_ROWS * bool(self._own_notes()) + findings.in_cases(table, who=who, unit=unit)

    def report(self, view: View) -> Report:
        report = brief("At a cut", *self.blocks(view), facts=[("Rows", f"{self.rows:,}, with {self.counted}")])
        finding = findings.sentences(self.what_they_do()) if view.page else ""
        return report._replace(finding=finding, subject=self.evaluations.score_name or "")
