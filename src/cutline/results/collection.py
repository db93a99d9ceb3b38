"""Classes, labels or groups that each have a value of a metric, with a table and averages."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, Self, Unpack

import numpy as np

from cutline.arrays import Array, Floats
from cutline.errors import InputError, listing, option, plural
from cutline.intervals.interval import Estimate
from cutline.intervals.measure import DrawOptions, Measure, estimate
from cutline.intervals.scores import MeanMeasure
from cutline.objects import lazy
from cutline.render.model import Cell, Grid, Statistic, as_count, brackets
from cutline.render.view import View
from cutline.results.counts import keyed, metric_of
from cutline.results.named import Member, Named
from cutline.results.result import Fields, Metrics, listed
from cutline.results.table import statistics_of
from cutline.stats.arithmetic import mean_of_defined
from cutline.stats.count_metric import CountMetric
from cutline.stats.keys import Average, Averaged, MemberMetric, MetricLike, by_key, of_members, resolve_any
from cutline.stats.metric import NAMED, Metric

MOST_WITH_INTERVALS = 200  # of members that share their rows, since each one's take a pass over them all
MOST_RANKED = 1_000  # the interval of a mean area ranks each member's rows, which for 10,000 takes seconds
ROWS_A_TRIAL = 1.5  # of a mean over rows, where few errors were seen
MEANS = [
    ("Macro mean", "The plain mean, in which a small member counts as much as a large one."),
    ("Weighted mean", "The mean in which each member counts by its size."),
    ("Micro mean", "The metric of all members' rows taken together."),
]


class Collection(Named[Member]):
    member_kinds: tuple[type[MemberMetric], ...]  # of the metrics that each member has
    whole_kinds: tuple[type[Metric], ...] = ()  # of those that are of all members together
    shown: Sequence[MemberMetric]  # the metrics of its table
    shown_averages: Sequence[Average] = ("macro", "weighted")
    page_averages: Sequence[Average] = ("macro", "weighted", "micro")

    # What a subclass gives

    def _values(self, metric: Any) -> Floats:
        raise NotImplementedError

    def _averaged(self, metric: Any) -> Floats:
        """What each member counts as in an average, or NaN if it is left out."""
        return self._values(metric)

    def _measure_average(self, metric: Averaged, by_row: bool) -> Measure:
        raise NotImplementedError

    def _by_row(self, metric: Any) -> Floats:
        """The metric of each row, over its members."""
        raise InputError("the samples average is over the labels of each row, so it needs several labels a row.")

    def of_rows(self, places: Array) -> Self:
        """The same result for some of the rows, where all members share them."""
        raise NotImplementedError

    def summarised_by(self, positive: object) -> Sequence[Metric]:
        """The few figures that stand for it as one group among others."""
        raise NotImplementedError

    def holder(self, metric: MemberMetric) -> "Collection[Any]":
        """The collection whose members have this metric."""
        return self

    # Figures of each member

    if not TYPE_CHECKING:  # or any name would pass the type check

        def __getattr__(self, name):
            if not isinstance(NAMED.get(name, [None])[0], MemberMetric):
                return object.__getattribute__(self, name)
            raise AttributeError(
                f"there is one {name} for each {self.members.noun}: read [label].{name}, .values({name!r}) or "
                f".average({name!r})."
            )

    def values(self, metric: MetricLike) -> Floats:
        found = metric_of(metric, *self.member_kinds)
        return self.holder(found)._values(found)

    def left_out(self, metric: MetricLike) -> list[Any]:
        """The members whose true labels leave `metric` undefined, and which its averages therefore leave out."""
        found = metric_of(metric, *self.member_kinds)
        return self._labels_where(np.isnan(self.holder(found)._averaged(found)))

    def _stood_in_for(self, metric: MemberMetric) -> list[Any]:
        """The members whose predictions leave `metric` undefined."""
        return self._labels_where(np.isnan(self.values(metric)) & ~np.isnan(self.holder(metric)._averaged(metric)))

    def _labels_where(self, chosen: Array) -> list[Any]:
        return [self.labels[index] for index in np.flatnonzero(chosen)]

    # Figures of the whole

    def of_whole(self, metric: MetricLike, average: Average | None = None) -> Metric:
        """A metric of the whole or an average. One that each member has is averaged, by default plainly."""
        found = metric_of(metric, *(() if average else self.whole_kinds), Averaged, *self.member_kinds)
        if isinstance(found, Averaged):
            if average not in (None, found.average):
                raise InputError(f"{found.name} is an average already. Leave out average=, or name {found.of.name}.")
            metric_of(found.of, *self.member_kinds)
            return found
        return found if isinstance(found, self.whole_kinds) else Averaged(of_members(found), average or "macro")

    def one_figure(
        self, metric: MetricLike, pos_label: object = None, average: Average | None = None
    ) -> tuple[Any, Metric]:
        """What has one value of a metric, and that metric: the whole, or the positive class, or else an average."""
        if pos_label is not None:
            raise InputError(f"{option('pos_label')} is for predicted classes or one column of scores. Leave it out.")
        return self, self.of_whole(metric, average)

    def value(self, metric: MetricLike) -> float:
        """An average by its key, such as `macro_f1`, or a metric of the whole, such as the accuracy of a matrix."""
        found = metric_of(metric, *self.whole_kinds, Averaged, *self.member_kinds)
        if isinstance(found, self.member_kinds) and not self.members.mean_title:
            raise InputError(
                f"each {self.members.noun} has its own {found.name}: name an average, such as macro_{found.name}."
            )
        return self.read(self.of_whole(found))

    def average(self, metric: MetricLike, average: Average | None = None) -> float:
        """The mean over members, plain or weighted by `support`; of their rows pooled; or over the rows' own values."""
        named = isinstance(metric, str) and isinstance(resolve_any(metric), Averaged)
        return self.read(self.of_whole(metric, average or (None if named else "macro")))

    def read(self, metric: Any) -> float:
        of, holder = metric.of, self.holder(metric.of)
        if metric.average == "micro":
            return holder.pooled.value(of)
        if metric.average == "samples":
            return mean_of_defined(holder._by_row(of), self.design.on_host().weights)
        return mean_of_defined(holder._averaged(of), self.support if metric.average == "weighted" else None)

    def measure(self, metric: Any, by_row: bool = False) -> Measure:
        holder = self.holder(metric.of)
        if metric.average == "samples":
            return MeanMeasure(metric, self.design.on_host(), holder._by_row(metric.of), ROWS_A_TRIAL)
        return holder._measure_average(metric, by_row)

    def estimate(
        self,
        metric: MetricLike,
        average: Average | None = None,
        level: float | None = None,
        method: str | None = None,
        **draws: Unpack[DrawOptions],
    ) -> Estimate:
        """An average with its interval, by default the macro one; or a metric of the whole, such as accuracy."""
        measure = self.measure(asked := self.of_whole(metric, average))
        found = estimate(measure, level, method, **draws)
        if isinstance(asked, Averaged) and isinstance(measure, MeanMeasure) and measure.left_out:
            return found.noting(f"Left out {plural(measure.left_out, 'row')}, for which {asked.of.name} is undefined.")
        if found.value != found.value or measure.averaged is None:
            return found
        return found.noting(*self._undefined_notes([of_members(measure.averaged)]))

    # What it reports

    def _undefined_notes(self, metrics: Sequence[MemberMetric]) -> list[str]:
        """One for each set of members, with the metrics that are undefined for them."""
        names: dict[str, list[str]] = {}
        for metric in metrics:
            fates = {"and left out of the averages": self.left_out(metric)}
            if isinstance(metric, CountMetric):
                fates[f"by the model's own predictions, and averaged as {metric.stand_in:g}"] = self._stood_in_for(
                    metric
                )
            for fate, labels in fates.items():
                if labels:
                    note = f"Undefined for {self.members.noun} {listing(labels)}, {fate}"
                    names.setdefault(note, []).append(metric.name.replace("_", " "))
        return [f"{note}: {', '.join(some)}." for note, some in names.items()]

    @lazy
    def notes(self) -> list[str]:
        """What a reader of these results should know."""
        return [*self.design.notes, *self._own_notes(), *self._undefined_notes(self.shown)]

    def _own_notes(self) -> list[str]:
        return []

    def _keyed(self, metrics: Metrics) -> dict[str, Any]:
        return keyed(self.shown if metrics is None else listed(metrics) or [], *self.member_kinds)

    @property
    def _shown_of_whole(self) -> Sequence[Metric]:
        return ()

    def _member_estimates(self, index: int, metrics: Sequence[MemberMetric]) -> list[Estimate]:
        members = {holder: holder.member(index) for holder in dict.fromkeys(map(self.holder, metrics))}
        return [members[self.holder(metric)].estimate(metric) for metric in metrics]

    def statistics(self, metrics: Sequence[MetricLike] | None, view: View) -> Iterator[Statistic]:
        """Metrics of the whole; then each member's; and then the averages of those, and any that were asked for."""
        chosen = keyed(metrics or [*self._shown_of_whole, *self.shown], *self.whole_kinds, Averaged, *self.member_kinds)
        each = {key: metric for key, metric in chosen.items() if isinstance(metric, self.member_kinds)}
        yield from statistics_of(self, {key: one for key, one in chosen.items() if isinstance(one, self.whole_kinds)})
        values = {key: self.values(metric) for key, metric in each.items()}
        for index, label in enumerate(self.labels):
            for key, metric in each.items():
                member, names = _MemberOnDemand(self.holder(metric), index, values[key]), self.names(label)
                yield from statistics_of(member, {key: metric}, **names)
        averages = [Averaged(metric, average) for average in self.shown_averages for metric in each.values()]
        for key, averaged in by_key(
            [*averages, *(one for one in chosen.values() if isinstance(one, Averaged))]
        ).items():
            (one,) = statistics_of(self, {key: averaged}, **self.names(None))
            title = averaged.of.title + key.removeprefix(averaged.name)
            yield one._replace(title=title, variant=self._average_title(averaged.average))

    def _average_title(self, average: Average) -> str:
        own = {"micro": self.members.pooled_title, "macro": self.members.mean_title}
        return own.get(average) or f"{average.capitalize()} mean"

    def average_fields(self, averages: Sequence[Average]) -> Fields:
        return {average: {one.name: self.estimate(one, average) for one in self.shown} for average in averages}

    @property
    def _intervals_are_quick(self) -> bool:
        return len(self) <= MOST_WITH_INTERVALS

    def grid(self, view: View, metrics: Sequence[MemberMetric], bounded: int, weakness: MemberMetric) -> Grid:
        """A row for each member, and the averages of all. On a screen, only the first `bounded` have intervals."""
        listed, remark = self._listed(view, weakness)
        bounded_means = len(metrics) if view.page and self._intervals_are_quick else bounded
        bounded = bounded if not view.page else len(metrics) if self._intervals_are_quick else 0
        sizes, plain = self.size_columns(view, listed), [self.values(metric) for metric in metrics[bounded:]]
        rows: list[list[Cell]] = [
            [
                str(self.labels[index]),
                *map(as_count, counts),
                *self._member_estimates(index, metrics[:bounded]),
                *(values[index] for values in plain),
            ]
            for index, *counts in zip(listed, *sizes.values())
        ]
        totals: list[list[Cell]] = [
            [
                self._average_title(average),
                *[""] * len(sizes),
                *(self._average_cell(metric, average, place < bounded_means) for place, metric in enumerate(metrics)),
            ]
            for average in (self.page_averages if view.page else self.shown_averages)
        ]
        titles = [metric.title if view.page else metric.short_title for metric in metrics]
        footnote = f"{remark} {brackets()}".strip() if view.page else remark or brackets()
        return Grid([self.heading, *sizes, *titles], rows, footnote, 1, totals, sortable=view.page)

    def _average_cell(self, metric: MemberMetric, average: Average, bounded: bool) -> Cell:
        quick = len(self) <= MOST_RANKED or average == "micro" or isinstance(metric, CountMetric)
        return self.estimate(metric, average) if bounded and quick else self.average(metric, average)


class _MemberOnDemand:
    """A member's values are known from the collection. It is made only if an interval is asked for."""

    def __init__(self, collection: Collection[Any], index: int, values: Array) -> None:
        self._collection, self._index, self._values = collection, index, values

    def value(self, metric: Metric) -> float:
        return self._values[self._index]

    def estimate(self, metric: Metric, level: float) -> Estimate:
        return self._collection.member(self._index).estimate(metric, level)
