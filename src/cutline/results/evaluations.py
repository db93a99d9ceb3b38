"""Named binary evaluations: the one mechanism behind classes, labels and groups."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any

from cutline.arrays import Floats
from cutline.counting.samples import ColumnSamples, Samples
from cutline.errors import InputError
from cutline.inputs.gate import Direction
from cutline.inputs.two_classes import TwoClasses
from cutline.intervals.averages import MeanOfRankings, PooledRankings
from cutline.intervals.measure import Measure
from cutline.objects import lazy
from cutline.render.model import Pictures, Section, Statistic
from cutline.render.series import MOST_NAMED, Forest, Heatmap, Lineup, Trend
from cutline.render.view import View
from cutline.results.collection import Collection
from cutline.results.counts import metric_of
from cutline.results.evaluation import Evaluation
from cutline.results.point import point_at, rows_that_chose, was_chosen_on
from cutline.results.points import Points
from cutline.results.result import Fields, attributes
from cutline.results.table import estimates_of
from cutline.stats.count_metric import CountMetric
from cutline.stats.counts import TwoByTwo
from cutline.stats.keys import Average, Averaged, MemberMetric, MetricLike
from cutline.stats.precision_recall import AREAS
from cutline.stats.ranking import RankingMetric

if TYPE_CHECKING:
    from cutline.results.result import Drawn

AT_A_CUT = (TwoByTwo.recall, TwoByTwo.specificity, TwoByTwo.precision, TwoByTwo.f1)  # of each member, for programs


class Evaluations(Collection[Evaluation]):
    """Each member is evaluated on first use, from the collection's own copy of the rows."""

    member_kinds: tuple[type[MemberMetric], ...] = (RankingMetric,)
    shown: Sequence[MemberMetric] = AREAS
    at_a_cut: Sequence[CountMetric] = (TwoByTwo.precision, TwoByTwo.recall, TwoByTwo.f1)
    judged_by: tuple[Average, str] = "macro", "the mean"  # what a plot sets the members beside
    samples: Samples
    direction: Direction
    score_name: str | None = None  # where all members' scores are of one named column
    _known: dict[RankingMetric, Floats]

    def __init__(self, labels: list[Any], samples: Samples, **more: Any) -> None:
        super().__init__(labels, samples.design, samples=samples, direction=samples.direction, _known={}, **more)

    def _classes(self, index: int | None) -> TwoClasses:
        """Of a member, or with None of them all pooled."""
        return TwoClasses(True, False) if index is None else TwoClasses(self.labels[index], None)

    def member(self, index: int) -> Evaluation:
        return self._kept.get(index) or Evaluation(self.samples.sample(index), self._classes(index), self.score_name)

    @property
    def support(self) -> Floats:
        return self.samples.support

    @lazy
    def pooled(self) -> Evaluation:
        """All the rows of all the members, as one ranking."""
        return Evaluation(self.samples.pooled, self._classes(None), self.score_name)

    def _values(self, metric: RankingMetric) -> Floats:
        if metric not in self._known:
            self._known[metric] = self.samples.values(metric.value, metric.takes_stacks)
        return self._known[metric].copy()

    def _by_row(self, metric: RankingMetric) -> Floats:
        if not isinstance(self.samples, ColumnSamples):
            return super()._by_row(metric)
        return self.samples.by_row().values(metric.value, metric.takes_stacks)

    def _measure_average(self, metric: Averaged, by_row: bool) -> Measure:
        of = metric_of(metric.of, RankingMetric)
        if metric.average != "micro":
            return MeanOfRankings(self.samples, metric, of, self._values(of), self.members.noun)
        return self.pooled.measure(of) if self.samples.disjoint else PooledRankings(self.samples, metric, of)

    def allowing_for_design(self, measure: Measure, of_some: Callable[["Evaluations"], Measure]) -> Measure:
        """Of an average that takes the models as fixed. `of_some` gives the same of some members."""
        return measure

    def at(self, threshold: object) -> Points:
        """Each member's counts at one threshold or cut, or at its own from a mapping."""
        by_all = self.samples.disjoint and rows_that_chose(threshold) == self.rows
        by_all = by_all and was_chosen_on(self.pooled, threshold)
        cuts = zip(self.items(), self.cuts_of(threshold))
        return Points(self, [point_at(member, cut, by_all) for (_, member), cut in cuts])

    def cuts_of(self, threshold: object) -> list[object]:
        """Each member's."""
        if not isinstance(threshold, Mapping):
            return [threshold] * len(self)
        if unset := [label for label in self.labels if label not in threshold]:
            raise InputError(f"no threshold is given for the {self.members.noun} {unset[0]!r}.")
        return [threshold[label] for label in self.labels]

    @contextmanager
    def naming(self, index: int) -> Iterator[None]:
        """Inside, a refusal says which member it is about."""
        try:
            yield
        except InputError as error:
            raise InputError(f"for the {self.members.noun} {self.labels[index]!r}, {error}") from None

    # What it reports

    def plot(self, kind: str | None = None, *, cut: object = None, **options: Any) -> "Drawn":
        """An overview, or the members' curves together in one plot, such as `"roc"`. Returns what was drawn on."""
        from cutline.render.plots.figures import plot_several

        trend = partial(self._trend, cut) if self.in_order else None
        return plot_several(kind, partial(self._lineup, cut), self._forest, self._heatmap(), trend, **options)

    def _heatmap(self) -> "Callable[[], Heatmap] | None":
        return None

    def _lineup(self, cut: object) -> Lineup:
        order = list(range(len(self))) if len(self) <= MOST_NAMED else self._best_first(AREAS[0]) or [0]
        labels, cuts = [self.labels[index] for index in order], self.cuts_of(cut)
        return Lineup(labels, lambda place: self.member(order[place]).series(cuts[order[place]]), self.counted)

    def _forest(self, metric: MetricLike = "auc") -> Forest:
        found, (average, whole) = metric_of(metric, *self.member_kinds), self.judged_by
        return self.forest(found, self.average(found, average), whole)

    def _trend(self, cut: object, metric: MetricLike | None = None) -> Trend:
        found = None if metric is None else metric_of(metric, RankingMetric, CountMetric)
        if isinstance(found, RankingMetric) or (cut is None and found is None):
            return self.trend([found or AREAS[0]], (found or AREAS[0]).title)
        if cut is None:
            raise InputError(f"{found and found.name} needs a threshold: pass one, as in cut=0.5.")
        return self.at(cut).trend_of(found)

    def statistics(self, metrics: Sequence[MetricLike] | None, view: View) -> Iterator[Statistic]:
        yield from super().statistics(metrics, view)
        if view.at is not None:
            yield from self.at(view.at).statistics(self.at_a_cut, view)

    def member_fields(self, view: View) -> list[Fields]:
        found, points = [], None if view.at is None else self.at(view.at)
        for index, label in self._each():
            member = self.member(index)
            fields = {self.members.noun: label, **attributes(member, "rows", "positives", "negatives")}
            fields |= estimates_of(member, self.shown)
            found.append(fields if points is None else fields | {"cuts": [points.member(index).fields(view, AT_A_CUT)]})
        return found

    def curves(self, view: View) -> Pictures:
        drawings = {kind: partial(self.plot, kind, cut=view.at) for kind in ("roc", "pr")}
        last = "trend" if self.in_order else "intervals"
        return Pictures({**drawings, last: partial(self.plot, last)})

    def sections(self, view: View) -> list[Section]:
        grid, noun = self.grid(view, self.shown, 2, AREAS[0]), self.members.noun
        sections = [Section(f"Each {noun}", [grid, self.curves(view)] if view.page else [grid])]
        if view.at is None:
            return sections
        points = self.at(view.at)
        blocks = [*points.blocks(view), *[Pictures({"trend": points.plot})] * (view.page and self.in_order)]
        return [*sections, Section(f"{points.name}, in each {noun}", blocks)]
