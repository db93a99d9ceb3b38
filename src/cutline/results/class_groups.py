"""Predicted classes, or a score for each class or label, evaluated within each group of rows."""

from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from itertools import chain
from typing import TYPE_CHECKING, Any, Self, TypeVar

import numpy as np

from cutline.arrays import Array, Floats
from cutline.counting.samples import Partition
from cutline.errors import InputError
from cutline.inputs.grouping import Grouping
from cutline.intervals.convention import read_level
from cutline.intervals.differences import Unpaired
from cutline.intervals.interval import Estimate
from cutline.objects import lazy
from cutline.render.model import Cell, Grid, Pictures, Report, Section, Statistic, as_count, brackets
from cutline.render.series import Forest, Trend
from cutline.render.view import View
from cutline.results import findings
from cutline.results.collection import Collection
from cutline.results.comparison import Comparison, check_count
from cutline.results.counts import refuse_total
from cutline.results.counts_collection import CountsCollection
from cutline.results.evaluations import Evaluations
from cutline.results.named import GROUPS, Named
from cutline.results.points import Points
from cutline.results.result import Fields, Metrics, listed
from cutline.results.table import statistics_of
from cutline.stats.keys import MetricLike, by_key
from cutline.stats.metric import Metric

if TYPE_CHECKING:
    from cutline.results.result import Drawn

Whole = TypeVar("Whole", bound=Collection[Any])


class ClassGroups(Named[Whole]):
    """`groups[label]` is that group's own result, and `pooled` that of all rows. All have the same classes.

    A metric such as recall is that of the positive class if there is one, and else the macro mean.
    """

    members = GROUPS
    grouping: Grouping
    pos_label: Any = None  # if it was named
    _whole: Whole
    _groups: Partition

    def __init__(self, whole: Whole, grouping: Grouping, codes: Array) -> None:
        super().__init__(grouping.labels, whole.design, grouping=grouping, _whole=whole, _groups=Partition(codes))

    def for_class(self, pos_label: object) -> Self:
        """The same groups of predicted classes, in which this class is the positive one."""
        if not isinstance(self._whole, CountsCollection):
            raise InputError("for_class is for predicted classes. Pass one class's scores to evaluate_groups instead.")
        self._whole.one_figure("recall", pos_label)  # which refuses a class that is not there
        other = copy(self)
        vars(other).update(pos_label=pos_label)
        return other

    def at(self, threshold: object) -> "ClassGroups[Points]":
        """The same groups of scores, with each label at one threshold or cut, or at its own from a mapping."""
        if not isinstance(self._whole, Evaluations):
            raise InputError("a threshold is for scores, and these are decisions already.")
        other: Any = copy(self)
        vars(other).update(_whole=self._whole.at(threshold), _kept={})
        return other

    @property
    def pooled(self) -> Whole:
        return self._whole

    @lazy
    def support(self) -> Floats:
        return self._groups.totals(self.design.weights)

    def member(self, index: int) -> Whole:
        return self._kept.get(index) or self._whole.of_rows(self._groups.places(index))

    def _figure(self, member: Whole, metric: MetricLike | None) -> tuple[Any, Metric]:
        return member.one_figure(metric or self._whole.summarised_by(self.pos_label)[0], self.pos_label)

    def values(self, metric: MetricLike) -> Floats:
        figures = (self._figure(self.member(index), metric) for index in range(len(self)))
        return np.array([source.value(found) for source, found in figures])

    def compare(self, metric: MetricLike | None = None, *, level: float | None = None) -> Comparison:
        """Test whether the groups differ. They are independent, unless a cluster has rows in several."""
        level = read_level(level)
        check_count(len(self), "groups")
        refuse_total(compared := self._figure(self._whole, metric)[1])
        measures = [source.measure(found) for source, found in (self._figure(one, metric) for _, one in self.items())]
        rivals = Unpaired(measures, self.design, self._groups.places, None, level)
        return Comparison(dict(self.items()), compared, rivals, self.design.notes, "group")

    # What it reports

    @property
    def notes(self) -> list[str]:
        """What a reader of these results should know."""
        return self._whole.notes

    def _keyed(self, metrics: Metrics) -> dict[str, Metric]:
        asked = self._whole.summarised_by(self.pos_label) if metrics is None else listed(metrics) or []
        return by_key(self._figure(self._whole, metric)[1] for metric in asked)

    def _estimates(self, member: Whole, metrics: Iterable[Metric]) -> list[Estimate]:
        return [source.estimate(found) for source, found in (self._figure(member, metric) for metric in metrics)]

    def _member_estimates(self, index: int, metrics: Sequence[Metric]) -> list[Estimate]:
        return self._estimates(self.member(index), metrics)

    def statistics(self, metrics: Sequence[MetricLike] | None, view: View) -> Iterator[Statistic]:
        chosen, members = self._keyed(metrics), zip(self.labels, map(self.member, range(len(self))))
        for label, member in chain(members, [(None, self._whole)]):
            for key, metric in chosen.items():
                (one,) = statistics_of(self._figure(member, metric)[0], {key: metric}, **self.names(label))
                yield one._replace(variant=GROUPS.pooled_title) if label is None else one

    def fields(self, view: View) -> Fields:
        """The report on all the rows, and then each group."""
        chosen, groups = self._keyed(None), []
        for index, label in self._each():
            estimates = self._estimates(member := self.member(index), chosen.values())
            groups.append({"group": label, "rows": member.rows, **dict(zip(chosen, estimates))})
        return self._whole.fields(view) | {"groups": groups}

    def plot(self, kind: str | None = None, **options: Any) -> "Drawn":
        """Each group's `metric` with its interval: as a `"trend"`, or one above another as `"intervals"`."""
        from cutline.render.plots.figures import plot_several

        def forest(metric: MetricLike | None = None) -> Forest:
            source, found = self._figure(self._whole, metric)
            return self.forest(found, source.value(found), "all rows")

        def trend(metric: MetricLike | None = None) -> Trend:
            found = self._figure(self._whole, metric)[1]
            return self.trend([found], found.title)

        return plot_several(kind, forest=forest, trend=trend if self.in_order else None, **options)

    def report(self, view: View) -> Report:
        metrics, whole = [*self._keyed(None).values()], self._whole.report(view)
        places, remark = self._listed(view, metrics[0])

        def row(name: str, member: Whole, size: float) -> list[Cell]:
            return [name, as_count(size), *self._estimates(member, metrics)]

        grid = Grid(
            [self.heading, "Weight" if self.support.dtype.kind == "f" else "Rows", *(one.title for one in metrics)],
            [row(str(self.labels[index]), self.member(index), self.support[index]) for index in places],
            f"{remark} {brackets()}".strip(),
            totals=[row(GROUPS.pooled_title, self._whole, self.support.sum())],
            sortable=view.page,
        )
        picture = Pictures({"trend" if self.in_order else "groups": self.plot})
        sections = [Section("Each group", [grid, picture]), *whole.sections] if view.page else [Section("", [grid])]
        facts = [*whole.facts, ("Groups", f"{len(self):,}")]
        report = whole._replace(title="Report by group", facts=facts, sections=sections)
        if not view.page:
            return report
        (overall,) = self._estimates(self._whole, metrics[:1])
        weakest, said = self.weakest_group(metrics[0], overall.value)
        finding = findings.sentences(
            f"all rows together have {findings.figure(findings.spoken(metrics[0]), overall)}", said
        )
        return report._replace(finding=finding, headlines=[*report.headlines[:3], *weakest])
