"""The best threshold for a metric, under floors, over the whole curve.

Floats find the few thresholds that could be best. Fractions of their counts then decide, so that rounding neither
makes nor breaks a tie.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from cutline.arrays import Array, Values, namespace, to_host
from cutline.counting.tally import Slice, Tally
from cutline.errors import InputError
from cutline.stats.counts import Counts, counts_of
from cutline.stats.metric import CountMetric
from cutline.stats.thresholds import Threshold

MOST_TIES = 1000  # listed; any more are only counted
CLOSE = 1e-12  # sums of weights and users' functions cannot be redone in fractions: values this close are equal
FEW_ULPS = 5e-16


class Condition(Protocol):
    """What a threshold must meet to be considered."""

    @property
    def metric(self) -> CountMetric: ...

    def holds(self, counts: Counts) -> Values: ...


class Floor(NamedTuple):
    """`metric >= bound`, or with `sign` -1, `metric <= bound`."""

    metric: CountMetric
    bound: float
    sign: int = 1

    def holds(self, counts: Counts) -> Values:
        """A floor met exactly passes, and an undefined value does not."""
        slack = FEW_ULPS if isinstance(counts.positives, int) and self.metric.exact else CLOSE
        bound = self.bound - (self.sign * slack * abs(self.bound) if math.isfinite(self.bound) else 0)
        return self.metric(counts) >= bound if self.sign > 0 else self.metric(counts) <= bound

    def __str__(self) -> str:
        return f"{self.metric.name} {'>=' if self.sign > 0 else '<='} {self.bound:.12g}"


class Candidate(NamedTuple):
    gain: Any
    threshold: Threshold
    counts: Counts


class Optimum(NamedTuple):
    """Of the best thresholds, the one that flags fewest; then the others, and how many there are."""

    threshold: Threshold
    counts: Counts
    ties: tuple[Threshold, ...] = ()
    tie_count: int = 0


def gains(objective: CountMetric, floors: Sequence[Condition], counts: Counts, sign: int) -> Array:
    """What to maximize at each threshold: NaN where the objective is undefined or a floor fails."""
    gain = objective(counts) if sign > 0 else -objective(counts)
    for floor in floors:
        gain = namespace(gain).where(floor.holds(counts), gain, math.nan)
    return gain


def search(tally: Tally, objective: CountMetric, floors: Sequence[Floor], nobody: Counts) -> Optimum:
    """The best cut. `nobody`, the counts when no row is flagged, wins only by beating every observed threshold."""
    if objective.best is None:
        raise InputError(f"{objective.name} does not depend on the threshold; choose another metric.")
    best = _search(tally, objective, floors, 1 if objective.best == "high" else -1, nobody)
    if best is None:
        raise InputError(_why_no_cut(tally, objective, floors, nobody))
    return best


def _search(
    tally: Tally, objective: CountMetric, floors: Sequence[Floor], sign: int, nobody: Counts | None = None
) -> Optimum | None:
    exact = objective.exact and not tally.weighted
    found = [lead for lead in tally.map(lambda part: _leaders(part, objective, floors, sign, exact)) if lead]
    cutoff = max(lead.top for lead in found) - max(lead.slack for lead in found) if found else math.inf
    candidates: list[Candidate] = []
    unlisted = 0
    for lead in (lead for lead in found if lead.top >= cutoff):
        near = np.flatnonzero(lead.gain >= cutoff)
        listed = near[: max(MOST_TIES + 1 - len(candidates), 0)]
        candidates += [Candidate(lead.gain[i], lead.threshold[i].item(), lead.counts._entry(i)) for i in listed]
        unlisted += lead.unlisted + len(near) - len(listed)
    if nobody is not None and all(floor.holds(nobody) for floor in floors):
        gain = sign * objective(nobody)
        if gain == gain and (not candidates or _beats(gain, nobody, candidates[0], objective, sign, exact)):
            return Optimum(None, nobody)
    if not candidates:
        return None
    if exact and len(candidates) > 1:
        values = [sign * _exactly(objective, candidate.counts) for candidate in candidates]
        top = max(values)
        candidates = [candidate for candidate, value in zip(candidates, values) if value == top]
    chosen, *others = candidates
    return Optimum(chosen.threshold, chosen.counts, tuple(other.threshold for other in others), len(others) + unlisted)


class _Leaders(NamedTuple):
    """The thresholds of one slice whose gain is within `slack` of its `top`."""

    top: float
    slack: float
    gain: Array
    threshold: Array
    counts: Counts
    unlisted: int


def _leaders(part: Slice, objective: CountMetric, floors: Sequence[Floor], sign: int, exact: bool) -> _Leaders | None:
    xp, counts = namespace(part.tp), counts_of(part)
    gain = gains(objective, floors, counts, sign)
    top = float(xp.max(gain))
    if top != top:
        allowed = gain[~xp.isnan(gain)]
        if not allowed.shape[0]:
            return None
        top = float(xp.max(allowed))
    scale = 1.0 if math.isfinite(sum(objective.bounds)) else abs(top) if math.isfinite(top) else 0.0
    slack = scale * (4 * FEW_ULPS if exact else CLOSE)
    near = xp.nonzero(gain >= top - slack)[0]

    def pick(column: Array) -> Array:
        return to_host(xp.take(column, near[: min(near.shape[0], MOST_TIES + 1)]))

    spent = None if counts.spent is None else pick(counts.spent)
    leading = Counts._of(pick(counts.tp), pick(counts.fp), part.positives, part.negatives, spent=spent)
    return _Leaders(top, slack, pick(gain), pick(part.threshold), leading, max(near.shape[0] - MOST_TIES - 1, 0))


def _beats(gain: float, counts: Counts, rival: Candidate, objective: CountMetric, sign: int, exact: bool) -> bool:
    if not math.isclose(gain, rival.gain, rel_tol=CLOSE, abs_tol=CLOSE * math.isfinite(sum(objective.bounds))):
        return gain > rival.gain
    return exact and sign * _exactly(objective, counts) > sign * _exactly(objective, rival.counts)


def _exactly(objective: CountMetric, counts: Counts) -> Any:
    from fractions import Fraction

    return objective(Counts._of(*map(Fraction, (counts.tp, counts.fp, counts.positives, counts.negatives))))


def _why_no_cut(tally: Tally, objective: CountMetric, floors: Sequence[Floor], nobody: Counts) -> str:
    """Name the first floor that cannot be met, alone or else beside the others, and the best that can be had."""
    alone: list[tuple[Floor, list[Floor]]] = [(floor, []) for floor in floors]
    together = [(floor, [other for other in floors if other is not floor]) for floor in floors]
    for floor, others in alone + together:
        nearest = _search(tally, floor.metric, others, floor.sign)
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
