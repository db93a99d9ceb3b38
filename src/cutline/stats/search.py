"""The best threshold for a metric, under floors, over the whole curve.

Floats find the few thresholds that could be best. Fractions of their counts then decide, so that rounding neither
makes nor breaks a tie.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from cutline.arrays import Array, Values, beside, count_true, first_true, namespace, to_host
from cutline.counting.tally import Slice, Tally
from cutline.errors import InputError
from cutline.stats.count_metric import CountMetric
from cutline.stats.counts import TwoByTwo, counts_of
from cutline.stats.thresholds import Threshold

MOST_TIES = 1000  # listed; any more are only counted
CLOSE = 1e-12  # sums of weights and users' functions cannot be redone in fractions: values this close are equal
FEW_ULPS = 5e-16


class Condition(Protocol):
    """What a threshold must meet to be considered."""

    @property
    def metric(self) -> CountMetric: ...

    def holds(self, counts: TwoByTwo[Any]) -> Values: ...


class Floor(NamedTuple):
    """`metric >= bound`, or with `sign` -1, `metric <= bound`."""

    metric: CountMetric
    bound: float
    sign: int = 1

    def holds(self, counts: TwoByTwo[Any]) -> Values:
        """A floor met exactly passes, and an undefined value does not."""
        exact = self.metric.exact and isinstance(counts.positives, int)
        bound = self.bound - self.sign * _rounding(self.metric, counts, self.bound, exact)
        return self.metric(counts) >= bound if self.sign > 0 else self.metric(counts) <= bound

    def __str__(self) -> str:
        return self._under(self.metric.name)

    @property
    def said(self) -> str:
        """For a person, in the chosen terms."""
        return self._under(self.metric.called)

    def _under(self, name: str) -> str:
        return f"{name} {'>=' if self.sign > 0 else '<='} {self.bound:.12g}"


def _rounding(metric: CountMetric, counts: TwoByTwo[Any], value: float, exact: bool) -> Values:
    """How far rounding can move `metric` where it is near `value`. Terms that cancel leave the error of their size."""
    if (size := metric.magnitude(counts)) is None:
        cancels = math.isfinite(metric.bounds[1]) and (metric.bounds[0] < 0 or not exact)
        size = 1.0 if cancels else abs(value) if math.isfinite(value) else 0.0
    return size * (FEW_ULPS if exact else CLOSE)


class Optimum(NamedTuple):
    """Of the best thresholds, the one that flags fewest; then the others, and how many there are."""

    threshold: Threshold
    counts: TwoByTwo[Any]
    ties: tuple[Threshold, ...] = ()
    tie_count: int = 0


def gains(objective: CountMetric, floors: Sequence[Condition], counts: TwoByTwo[Any], sign: int) -> Array:
    """What to maximize at each threshold: NaN where the objective is undefined or a floor fails."""
    gain = objective(counts) if sign > 0 else -objective(counts)
    for floor in floors:
        gain = namespace(gain).where(floor.holds(counts), gain, math.nan)
    return gain


def search(tally: Tally, objective: CountMetric, floors: Sequence[Condition]) -> Optimum | None:
    """The best cut, if any. Flagging nobody wins only by beating every observed one."""
    if objective.best is None:
        raise InputError(f"{objective.name} does not depend on the threshold; choose another metric.")
    goal = _Goal(objective, objective.sign, objective.exact and not tally.weighted)
    best, nobody = _best_observed(tally, goal, floors), nobody_flagged(tally)
    allowed = all(floor.holds(nobody) for floor in floors) and not math.isnan(objective(nobody))
    if allowed and (best is None or goal.beats(nobody, best.counts)):
        return Optimum(None, nobody)
    return best


def search_or_refuse(tally: Tally, objective: CountMetric, floors: Sequence[Floor]) -> Optimum:
    best = search(tally, objective, floors)
    if best is None:
        raise InputError(_why_no_cut(tally, objective, floors))
    return best


def nobody_flagged(tally: Tally) -> TwoByTwo[Any]:
    zero = type(tally.positives)(0)
    return TwoByTwo(zero, zero, tally.positives, tally.negatives)


class _Goal(NamedTuple):
    """Maximize `sign * metric`, in fractions where `exact`."""

    metric: CountMetric
    sign: int
    exact: bool

    def gain(self, counts: TwoByTwo[Any]) -> Any:
        if self.exact:
            from fractions import Fraction

            counts = TwoByTwo(*map(Fraction, (counts.tp, counts.fp, counts.positives, counts.negatives)))
        return self.sign * self.metric(counts)

    def slack(self, counts: TwoByTwo[Any], gain: float) -> float:
        """How far rounding can put an equal or better gain below this one."""
        return _rounding(self.metric, counts, gain, self.exact) * (4 if self.exact else 1)

    def beats(self, counts: TwoByTwo[Any], rival: TwoByTwo[Any]) -> bool:
        gain, other = (self.sign * self.metric(each) for each in (counts, rival))
        if abs(gain - other) > self.slack(rival, other):
            return gain > other
        return self.exact and self.gain(counts) > self.gain(rival)


class _Leaders(NamedTuple):
    """The thresholds of one slice whose gain is within `slack` of its `top`. The `unlisted` tie with the listed."""

    top: float
    slack: float
    gain: Array
    threshold: Array
    counts: TwoByTwo[Any]
    unlisted: int


def _best_observed(tally: Tally, goal: _Goal, floors: Sequence[Condition]) -> Optimum | None:
    found = [lead for lead in tally.map(lambda part: _leaders(part, goal, floors)) if lead]
    if not found:
        return None
    leader = max(found, key=lambda lead: lead.top)
    cutoff = leader.top - leader.slack
    near = [(lead, np.flatnonzero(lead.gain >= cutoff)) for lead in found if lead.top >= cutoff]
    if goal.exact and sum(len(entries) for _, entries in near) > 1:
        exact = [
            [goal.gain(lead.counts.entry(i)) for i in (entries[:1] if lead.unlisted else entries)]
            for lead, entries in near
        ]
        top = max(map(max, exact))
        tied = [np.resize([gain == top for gain in each], len(entries)) for each, (_, entries) in zip(exact, near)]
        near = [(lead, entries[kept]) for (lead, entries), kept in zip(near, tied) if kept.any()]
    chosen, *ties = np.concatenate([lead.threshold[entries] for lead, entries in near])[: MOST_TIES + 1].tolist()
    first, entries = near[0]
    tie_count = sum(len(entries) + lead.unlisted for lead, entries in near) - 1
    return Optimum(chosen, first.counts.entry(entries[0]), tuple(ties), tie_count)


def _leaders(part: Slice, goal: _Goal, floors: Sequence[Condition]) -> _Leaders | None:
    xp, counts = namespace(part.tp), counts_of(part)
    gain = gains(goal.metric, floors, counts, goal.sign)
    top = float(np.fmax.reduce(gain) if xp is np else xp.max(xp.where(xp.isnan(gain), -math.inf, gain)))
    if not count_true(at_top := gain == top):
        return None
    slack = goal.slack(counts.entry(first_true(at_top)), top)
    near = to_host(xp.nonzero(gain >= top - slack)[0])
    if goal.exact and len(near) > MOST_TIES + 1:
        # A crowd is nearly always one flat stretch of the curve. Only if a few of it differ are all worked out.
        probes = [first_true(at_top), *near[[0, len(near) // 2, -1]].tolist()]
        if len({goal.gain(counts.entry(entry)) for entry in probes}) > 1:
            exact = np.array([goal.gain(counts.entry(entry)) for entry in near.tolist()], object)
            near = near[exact == exact.max()]
    listed = beside(gain, near[: MOST_TIES + 1])

    def pick(column: Array) -> Array:
        return to_host(xp.take(column, listed))

    leading = TwoByTwo(pick(counts.tp), pick(counts.fp), part.positives, part.negatives)
    return _Leaders(top, slack, pick(gain), pick(part.threshold), leading, max(len(near) - MOST_TIES - 1, 0))


def _why_no_cut(tally: Tally, objective: CountMetric, floors: Sequence[Floor]) -> str:
    """Name the first floor that cannot be met, alone or else beside the others, and the best that can be had."""
    alone: list[tuple[Floor, list[Floor]]] = [(floor, []) for floor in floors]
    together = [(floor, [other for other in floors if other is not floor]) for floor in floors]
    for floor, others in alone + together:
        if not others and floor.holds(nobody_flagged(tally)):
            continue
        nearest = _best_observed(tally, _Goal(floor.metric, floor.sign, exact=False), others)
        if nearest and not floor.holds(nearest.counts):
            given = f" together with {' and '.join(map(str, others))}" if others else ""
            return (
                f"no threshold reaches {floor}{given}: the best reachable {floor.metric.name} is "
                f"{floor.metric(nearest.counts):.6g}, at threshold {nearest.threshold!r}."
            )
    if not (tally.positives and tally.negatives):
        return f"no threshold can be chosen: there are no {'negatives' if tally.positives else 'positives'}."
    wanted = f" that meets {' and '.join(map(str, floors))}" if floors else ""
    return f"there is no threshold{wanted} at which {objective.name} is defined."
