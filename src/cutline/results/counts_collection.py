"""Collections whose members are 2x2 tables: the classes of a confusion matrix, and evaluations at a cut."""

from collections.abc import Sequence
from typing import Any, TypeVar

from cutline.arrays import Floats
from cutline.intervals.measure import Measure
from cutline.objects import lazy
from cutline.results.collection import Collection
from cutline.results.counts import Counts
from cutline.stats.count_metric import CountMetric
from cutline.stats.counts import TwoByTwo, for_average
from cutline.stats.keys import Averaged, MemberMetric

Member = TypeVar("Member", bound=Counts[float])


class CountsCollection(Collection[Member]):
    """`counts` holds all the members' tables, as arrays in the order of `labels`."""

    member_kinds = (CountMetric,)
    shown: Sequence[MemberMetric] = (TwoByTwo.precision, TwoByTwo.recall, TwoByTwo.f1)

    @property
    def counts(self) -> Counts[Floats]:
        raise NotImplementedError

    def _values(self, metric: CountMetric) -> Floats:
        return metric(self.counts)

    def _averaged(self, metric: CountMetric) -> Floats:
        return for_average(metric, self.counts)

    @lazy
    def pooled(self) -> Counts[float]:  # type: ignore[override]
        return _Pooled.of(self.counts.summed(), _members=self)


class _Pooled(Counts[float]):
    """The members' tables summed. A row may be in several of them, which only the members know."""

    _members: CountsCollection[Any]

    def measure(self, metric: CountMetric, by_row: bool = False) -> Measure:
        return self._members.measure(Averaged(metric, "micro"), by_row)
