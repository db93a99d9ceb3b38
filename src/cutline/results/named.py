"""Results by name, for classes, labels or groups: how they are reached, and which of them a report lists."""

import math
import re
from bisect import insort
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

import numpy as np

from cutline.arrays import Floats
from cutline.errors import ON_COMMAND_LINE, listing, plural
from cutline.formatting import count, quoted
from cutline.inputs.design import Design
from cutline.inputs.labels import plain
from cutline.inputs.matching import ClassIndex
from cutline.intervals.convention import interval_title, read_level, reporting
from cutline.intervals.interval import Estimate
from cutline.objects import lazy
from cutline.progress import track
from cutline.render import frames
from cutline.render.model import Fact, Headline
from cutline.render.series import MOST_INTERVALS, Forest, Trend, spread
from cutline.render.view import View
from cutline.results.findings import figure, spoken
from cutline.results.result import Metrics, Result
from cutline.results.table import COLUMNS
from cutline.stats.keys import MetricLike
from cutline.stats.metric import NAMED, Metric

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl

    from cutline.inputs.grouping import Grouping

Member = TypeVar("Member", bound=Result)
MOST_ON_A_SCREEN, WEAKEST = 12, 5  # with more members, a screen lists only the weakest
MOST_IN_ORDER = 60  # on a screen: a year of weeks
MOST_ON_A_PAGE = 2_000
MOST_JUDGED = 500  # groups whose intervals are worked out to find the weakest


class Members(NamedTuple):
    """What the members of a collection are called, and what their `support` is."""

    noun: str
    nouns: str
    support_title: str | None = None
    pooled_title: str = "Micro mean"
    mean_title: str | None = None  # set where the members' plain mean is the one value of a metric


CLASSES, LABELS = Members("class", "classes"), Members("label", "labels", "Positives")
GROUPS = Members("group", "groups", pooled_title="All rows")


class Named(Result, Generic[Member]):
    """`result[label]` is one member. Iterating gives the labels."""

    labels: list[Any]
    rows: int
    dropped: int
    design: Design
    members: Members
    grouping: "Grouping | None" = None

    def __init__(self, labels: list[Any], design: Design, **more: Any) -> None:
        vars(self).update(more, labels=labels, rows=design.rows, dropped=design.dropped, design=design)

    # What a subclass gives

    @property
    def support(self) -> Floats:
        """Each member's weight in a weighted average."""
        raise NotImplementedError

    @property
    def pooled(self) -> Member:
        """All members' rows as one, which gives the micro average."""
        raise NotImplementedError

    def member(self, index: int) -> Member:
        """The member at a position. It may be made anew each time."""
        raise NotImplementedError

    def values(self, metric: MetricLike) -> Floats:
        """`metric` of each member, in the order of `labels`."""
        raise NotImplementedError

    def _keyed(self, metrics: Metrics) -> dict[str, Any]:
        """These metrics of each member, or else the usual ones."""
        raise NotImplementedError

    # The members

    @lazy
    def _index(self) -> ClassIndex:
        return ClassIndex(self.labels)

    @lazy
    def _kept(self) -> dict[int, Member]:
        return {}

    def _kept_member(self, index: int) -> Member:
        if index not in self._kept:
            self._kept[index] = self.member(index)
        return self._kept[index]

    def __getitem__(self, label: object) -> Member:
        index = self._index[plain(label)]
        if index < 0:
            raise KeyError(f"there is no {self.members.noun} {label!r}, only {listing(self.labels)}")
        return self._kept_member(index)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.labels)

    def __len__(self) -> int:
        return len(self.labels)

    def items(self) -> Iterator[tuple[Any, Member]]:
        return ((label, self._kept_member(index)) for index, label in enumerate(self.labels))

    # What it reports

    @property
    def counted(self) -> str:
        """`3 classes`."""
        return plural(len(self), self.members.noun, self.members.nouns)

    @property
    def fact(self) -> Fact:
        return "Rows", f"{self.rows:,}"

    @property
    def heading(self) -> str:
        """Of the column that names the members."""
        by, period = (self.grouping.by, self.grouping.period) if self.grouping else ([], None)
        return " / ".join(by) or (f"{period} from" if period else self.members.noun).capitalize()

    def names(self, label: Any) -> dict[str, Any]:
        """The columns of a table that name a member, or with None all members."""
        if not (by := self.grouping and self.grouping.by):
            return {self.members.noun: label}
        return {f"by_{name}" if _is_taken(name) else name: part for name, part in zip(by, label or [None] * len(by))}

    def _columns(self, metrics: Metrics) -> frames.Columns:
        names = [*map(self.names, self.labels)]
        columns = {column: [each[column] for each in names] for column in names[0]} | {"support": self.support}
        return columns | {key: self.values(metric) for key, metric in self._keyed(metrics).items()}

    def to_dict(self, metrics: Metrics = None) -> dict[str, list[Any]]:
        """A row for each member, with its support and these metrics. `table` has them with intervals."""
        return frames.as_lists(self._columns(metrics))

    def to_pandas(self, metrics: Metrics = None) -> "pd.DataFrame":
        return frames.as_pandas(self._columns(metrics))

    def to_polars(self, metrics: Metrics = None) -> "pl.DataFrame":
        return frames.as_polars(self._columns(metrics))

    def _each(self) -> Iterator[tuple[int, Any]]:
        return track(enumerate(self.labels), "Intervals", len(self))

    def size_columns(self, view: View, listed: list[int]) -> dict[str, list[Any]]:
        title = self.members.support_title or ("Weight" if self.support.dtype.kind == "f" else "Rows")
        return {title: self.support[listed].tolist()}

    @property
    def in_order(self) -> bool:
        """Whether the members are steps on a scale, such as weeks."""
        return self.grouping is not None and self.grouping.in_order and len(self) > 2

    def _member_estimates(self, index: int, metrics: Sequence[Any]) -> list[Estimate]:
        raise NotImplementedError

    def _best_first(self, metric: Metric) -> list[int]:
        values, last = -metric.merit(self.values(metric)), self._weakest(metric, 1)
        order = np.argsort(values, kind="stable").tolist()
        return [index for index in order if not np.isnan(values[index]) and index not in last] + last

    def _weakest(self, metric: Metric, most: int) -> list[int]:
        """The worst first, of those with a value. A tiny group is often last by luck, so a group is judged by the
        better end of its interval, and one without an interval comes after all that have one.
        """
        merits = metric.merit(self.values(metric))
        order = np.argsort(merits, kind="stable")[: np.count_nonzero(merits == merits)]
        if self.members != GROUPS:
            return order[:most].tolist()
        reach = np.maximum(self.support[order] / self.support.sum() * self.rows, 1) ** -0.5  # of a rate's interval
        judged: list[tuple[float, float, int]] = []
        for index in order[np.sort(np.argsort(merits[order] + reach, kind="stable")[:MOST_JUDGED])].tolist():
            if len(judged) >= most and judged[most - 1][0] <= merits[index]:
                break
            (found,) = self._member_estimates(index, [metric])
            at_best = np.max(metric.merit(np.array([found.low, found.value, found.high])))
            insort(judged, (math.inf if np.isnan(at_best) else at_best, merits[index], index))
        return [index for *_, index in judged[:most]]

    def _is_surely_worse(self, index: int, metric: Metric, whole: float) -> bool:
        with reporting(1 - (1 - read_level()) / len(self)):  # Bonferroni's, since some member is always last
            (wide,) = self._member_estimates(index, [metric])
        return bool(max(metric.merit(wide.low), metric.merit(wide.high)) < metric.merit(whole))

    def lowest_member(self, metric: Metric, whole: float) -> str:
        """A sentence on the class or label with the worst value, if any has one."""
        for index in self._weakest(metric, 1):
            found = figure(metric.title, self._member_estimates(index, [metric])[0])
            doubt = "" if self._is_surely_worse(index, metric, whole) else ", which may be chance"
            return f"the weakest {self.members.noun} is {quoted(self.labels[index])}, with {found}{doubt}"
        return ""

    def weakest_group(self, metric: Metric, whole: float) -> tuple[list[Headline], str]:
        """As a headline, and as a sentence that sets it beside the value of the `whole`."""
        for index in self._weakest(metric, 1):
            (found,), name = self._member_estimates(index, [metric]), quoted(self.labels[index])
            if math.isnan(found.low):
                break
            size = count(self.support[index].item())
            size = f"a weight of {size}" if self.support.dtype.kind == "f" else f"{size} rows"
            headline = Headline(f"{metric.title} of the weakest group", found, f"{name}, with {size}")
            said = f"{name}, with {figure(spoken(metric), found)}"
            if self._is_surely_worse(index, metric, whole):
                return [headline], f"the group that is most surely weak is {said}"
            return [headline], f"the group likeliest to be weak is {said}, but among {len(self):,} that may be chance"
        return [], "no group has enough rows to say which is weakest"

    def forest(self, metric: Metric, whole: float, whole_name: str) -> Forest:
        """Each member's estimate, beside a value of the `whole`."""
        title, order = f"{metric.title} by {self.members.noun}", list(range(len(self)))
        if len(order) > MOST_INTERVALS:
            order = self._weakest(metric, MOST_INTERVALS)[::-1] or order[:MOST_INTERVALS]
            title = f"The worst {len(order)} of {self.counted}"
        estimates = [self._member_estimates(index, [metric])[0] for index in order]
        axis = f"{metric.title}, with {interval_title()}\n(dashed: {whole_name})"
        sizes = [(name, [*map(count, each)]) for name, each in self.size_columns(View(page=True), order).items()]
        return Forest(title, [(self.labels[index],) for index in order], estimates, axis, whole, sizes)

    def trend(self, metrics: Sequence[Metric], title: str) -> Trend:
        places = spread(len(self), MOST_ON_A_PAGE)
        lines = zip(*(self._member_estimates(index, metrics) for index in places))
        step = self.grouping.period if self.grouping and self.grouping.period else self.members.noun
        labels = [self.labels[index] for index in places]
        return Trend(f"{title} by {step}", labels, {metric.title: line for metric, line in zip(metrics, lines)})

    def _listed(self, view: View, weakness: Metric) -> tuple[list[int], str]:
        """The members that there is room for, and a remark if that is not all."""
        where = "--json" if ON_COMMAND_LINE.get() else ".to_pandas()"
        in_order = self.in_order or bool(self.grouping and self.grouping.period)
        if view.page and self.members == GROUPS and not in_order and MOST_ON_A_SCREEN < len(self) <= MOST_ON_A_PAGE:
            first = self._weakest(weakness, len(self))
            remark = f"Those whose {weakness.title} is most surely poor come first."
            return list(dict.fromkeys([*first, *range(len(self))])), remark
        if len(self) <= (MOST_ON_A_PAGE if view.page else MOST_IN_ORDER if in_order else MOST_ON_A_SCREEN):
            return list(range(len(self))), ""
        if view.page:
            largest = np.sort(np.argsort(-self.support, kind="stable")[:MOST_ON_A_PAGE])
            return largest.tolist(), f"The {MOST_ON_A_PAGE:,} largest of {self.counted}."
        if self.grouping and self.grouping.period and self.in_order:
            return list(range(len(self)))[
                -MOST_IN_ORDER:
            ], f"The last {MOST_IN_ORDER} of {self.counted}; {where} has all."
        weakest = self._weakest(weakness, WEAKEST) or list(range(WEAKEST))
        which = f"with the {'highest' if weakness.best == 'low' else 'lowest'} {weakness.title}"
        which = f"whose {weakness.title} is most surely poor" if self.members == GROUPS else which
        return weakest, f"The {len(weakest)} of {self.counted} {which}; {where} has all."


def _is_taken(name: str) -> bool:
    """Whether a table may have a column of its own by this name."""
    return name in (*COLUMNS, "support", "cut") or re.sub("^(macro|micro|weighted|samples)_", "", name) in NAMED
