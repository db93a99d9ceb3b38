"""Results by name, for classes, labels or groups, with a table and averages."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeVar

import numpy as np

from cutline.arrays import Array
from cutline.errors import InputError, listing
from cutline.inputs.design import Design
from cutline.inputs.labels import plain
from cutline.inputs.matching import ClassIndex
from cutline.objects import Result, lazy
from cutline.stats.agreement import mean_of_defined
from cutline.stats.counts import Counts
from cutline.stats.metric import METRICS, MetricLike, resolve, resolve_counted

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl

    from cutline.stats.estimate import Estimate

Member = TypeVar("Member")
Average = Literal["macro", "weighted", "micro"]


class Collection(Result, Generic[Member]):
    """`collection[label]` is one member. Iterating gives the labels."""

    noun = "class"
    shown: tuple[str, ...]  # the metrics of the table
    labels: list[Any]
    rows: int
    dropped: int
    support: Array  # each member's weight in a weighted average
    pooled: Member  # all members' rows as one, which gives the micro average
    _design: Design

    def __init__(self, labels: list[Any], design: Design, **more: Any) -> None:
        vars(self).update(more, labels=labels, rows=design.rows, dropped=design.dropped, _design=design)

    def _member(self, index: int) -> Member:
        raise NotImplementedError

    def values(self, metric: MetricLike) -> Array:
        """`metric` of each member, in the order of `labels`."""
        raise NotImplementedError

    @lazy
    def _index(self) -> ClassIndex:
        return ClassIndex(self.labels)

    def __getitem__(self, label: Any) -> Member:
        index = self._index[plain(label)]
        if index < 0:
            raise KeyError(f"there is no {self.noun} {label!r}, only {listing(self.labels)}")
        return self._member(index)

    if not TYPE_CHECKING:  # or any name would pass the type check

        def __getattr__(self, name):
            if name not in METRICS:
                return object.__getattribute__(self, name)
            raise AttributeError(
                f"there is one {name} for each {self.noun}: read [label].{name}, .values({name!r}) or "
                f".average({name!r})."
            )

    def __iter__(self) -> Iterator[Any]:
        return iter(self.labels)

    def __len__(self) -> int:
        return len(self.labels)

    def items(self) -> Iterator[tuple[Any, Member]]:
        return ((label, self._member(index)) for index, label in enumerate(self.labels))

    def average(self, metric: MetricLike, average: Average = "macro") -> float:
        """The mean over members: plain, weighted by `support`, or of their rows pooled. See also `left_out`."""
        check_average(average)
        if average == "micro":
            return self.pooled.value(metric)  # type: ignore[attr-defined]
        return mean_of_defined(self.values(metric), self.support if average == "weighted" else None)

    def left_out(self, metric: MetricLike) -> list[Any]:
        """The members for which `metric` is undefined, and which its averages therefore leave out."""
        return [self.labels[index] for index in np.flatnonzero(np.isnan(self.values(metric)))]

    def estimate(
        self,
        metric: MetricLike,
        average: Average | None = None,
        level: float = 0.95,
        method: str | None = None,
        **draws: Any,
    ) -> "Estimate":
        """An average with its interval, by default the macro one; or a metric of the whole, such as accuracy."""
        from cutline.results.averages import estimate_average

        return estimate_average(self, metric, average, level, method, **draws)

    def _left_out_notes(self) -> list[str]:
        by_members: dict[tuple[Any, ...], list[str]] = {}
        for metric in self.shown:
            by_members.setdefault(tuple(self.left_out(metric)), []).append(resolve(metric).name.replace("_", " "))
        return [
            f"Undefined for {self.noun} {listing(members)}, and left out of the averages: {', '.join(metrics)}."
            for members, metrics in by_members.items()
            if members
        ]

    def to_dict(self, metrics: Iterable[MetricLike] | None = None) -> dict[str, Any]:
        """The table: a row for each member, with its support and these metrics."""
        metrics = [metrics] if isinstance(metrics, str) else metrics
        chosen = [resolve(metric) for metric in (self.shown if metrics is None else metrics)]
        return {self.noun: self.labels, "support": self.support} | {one.name: self.values(one) for one in chosen}

    def to_pandas(self, metrics: Iterable[MetricLike] | None = None) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self.to_dict(metrics))

    def to_polars(self, metrics: Iterable[MetricLike] | None = None) -> "pl.DataFrame":
        import polars as pl

        return pl.DataFrame(self.to_dict(metrics))


def check_average(average: str) -> None:
    if average not in ("macro", "weighted", "micro"):
        raise InputError(f"average is {average!r}; choose 'macro', 'weighted' or 'micro'.")


class Tables(Collection[Counts]):
    """A 2x2 table for each member. `counts` holds them all, as arrays in the order of `labels`."""

    shown = ("precision", "recall", "f1")
    counts: Counts

    def _member(self, index: int) -> Counts:
        member = self.counts._entry(index)
        if self.counts.squares is not self.counts:
            vars(member)["squares"] = self.counts.squares._entry(index)
        return member

    def values(self, metric: MetricLike) -> Array:
        return resolve_counted(metric)(self.counts)

    @lazy
    def pooled(self) -> Counts:
        counts = self.counts
        sums = (n.sum().item() for n in (counts.tp, counts.fp, counts.positives, counts.negatives))
        return _Pooled._of(*sums, members=self)


class _Pooled(Counts):
    """The members' tables summed. A row may be in several of them, which only the members know."""

    members: Tables

    def estimate(self, metric: MetricLike, level: float = 0.95, method: str | None = None, **draws: Any) -> "Estimate":
        return self.members.estimate(metric, "micro", level, method, **draws)


def stack(tables: Sequence[Counts]) -> Counts:
    """Tables of numbers as one of arrays."""
    return Counts._of(
        *(np.array([getattr(t, name) for t in tables]) for name in ("tp", "fp", "positives", "negatives"))
    )
