"""One cut for all groups, whose floors hold in each."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NoReturn

from cutline.counting.samples import GroupSamples
from cutline.errors import InputError, option
from cutline.intervals.convention import read_level
from cutline.intervals.optimism import Expected, no_expectation
from cutline.objects import lazy
from cutline.render.model import Block, Statistic
from cutline.render.view import View
from cutline.results.cut import Cut, Goal
from cutline.results.points import Points
from cutline.results.result import Fields
from cutline.stats.costs import CostByRow
from cutline.stats.count_metric import CountMetric
from cutline.stats.counts import TwoByTwo
from cutline.stats.group_floors import InEachGroup, Turns
from cutline.stats.guaranteed_search import conditions_of, search_guaranteed, tested_claims
from cutline.stats.guarantees import Sharing
from cutline.stats.keys import MetricLike, by_key
from cutline.stats.search import Condition, search, search_or_refuse

if TYPE_CHECKING:
    from cutline.results.evaluations import Evaluations


def choose_for_groups(groups: "Evaluations", goal: Goal) -> "GroupCut":
    pooled, sharing = groups.pooled, Sharing(groups=len(groups))
    if any(isinstance(floor.metric, CostByRow) for floor in goal.floors):
        raise InputError("a cost with one value a row can be minimized over groups, but not bounded in each.")
    objective, conditions, turns = goal.objective.on(pooled.sample), list[Sequence[Condition]](), []
    for index in range(len(groups)) if goal.floors else ():
        sample = groups.samples.sample(index)
        with groups.naming(index):
            claimed = [] if goal.confidence is None else tested_claims(sample, goal.floors, goal.confidence, sharing)
            conditions.append(conditions_of(goal.floors, claimed, sample.tally))
            turns.append(Turns.of(sample.tally, conditions[-1]))
            if not (turns[-1].at_first or turns[-1].scores):
                search_guaranteed(sample, TwoByTwo.error_rate, goal.floors, goal.confidence, sharing)  # which says why
    each = (InEachGroup(groups.samples, pooled.tally, conditions, turns),) if turns else ()
    best = search(pooled.tally, objective, each)
    if best is None:
        search_or_refuse(pooled.tally, objective, ())
        if search(pooled.tally, TwoByTwo.error_rate, each):
            raise InputError(f"{objective.name} is undefined at every cut that meets the floors. Loosen a bound.")
        _refuse_apart(groups, goal, turns)
    return GroupCut.found(pooled, goal, best, each, {goal.objective: objective}, _groups=groups)


def _refuse_apart(groups: "Evaluations", goal: Goal, turns: Sequence[Turns]) -> NoReturn:
    """Name the group that needs the loosest cut, and the one that allows the least."""
    sign = 1 if groups.direction == "higher" else -1
    starts = [(sign * one.scores[0], index) for index, one in enumerate(turns) if not one.at_first]
    ends = [(sign * one.scores[-1], index) for index, one in enumerate(turns) if len(one.scores) % 2 == one.at_first]
    ends = [end for end in ends if turns[end[1]].scores]
    why = ""
    if starts and ends and (start := min(starts))[0] <= (end := max(ends))[0]:
        needy, strict = (groups.labels[index] for _, index in (start, end))
        why = f": {needy!r} needs the score {sign * start[0]:.6g} flagged, and {strict!r} needs {sign * end[0]:.6g} not"
    sure = "" if goal.confidence is None else f", lower {option('confidence')}"
    raise InputError(
        f"each group has a cut that meets {' and '.join(map(str, goal.floors))}, but no one cut serves them all{why}. "
        f"Loosen a bound{sure}, or choose a cut for each group on its own rows."
    )


class GroupCut(Cut):
    """A cut of all the rows, whose floors are met in every group. `groups` has each group at it."""

    where = " in every group"
    _groups: "Evaluations"

    @lazy
    def groups(self) -> Points:
        return self._groups.at(self)

    def expected(
        self,
        metric: MetricLike | None = None,
        level: float | None = None,
        *,
        resamples: int | None = None,
        seed: int = 0,
    ) -> Expected:
        """As for any cut, on all rows together. Each resample must meet the floors in every group."""
        if self.floors and not isinstance(self._groups.samples, GroupSamples):
            return no_expectation(
                read_level(level), "resampling each group needs the rows, and this source keeps only counts"
            )
        return super().expected(metric, level, resamples=resamples, seed=seed)

    # What it reports

    @property
    def _of_each(self) -> list[CountMetric]:
        bounded = [floor.metric for floor in self.floors]
        return [*by_key([*bounded, *self._groups.at_a_cut]).values()][: max(len(bounded), 3)]

    def _more_blocks(self, view: View) -> Sequence[Block]:
        grid = self.groups.grid(view, self._of_each, 2, self._of_each[0])
        return [grid._replace(header=[f"{grid.header[0]}*", *grid.header[1:]], totals=())]

    def statistics(self, metrics: Sequence[MetricLike] | None, view: View) -> Iterator[Statistic]:
        yield from super().statistics(metrics, view)
        if not metrics:  # without the means over groups, as in the report
            each = self.groups.statistics(self._of_each, view)
            yield from (one for one in each if any(name is not None for name in one.names.values()))

    def own_fields(self) -> Fields:
        each = [{"group": label} | point.fields(View(), self._of_each) for label, point in self.groups.items()]
        return super().own_fields() | {"groups": each}
