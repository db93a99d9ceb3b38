"""Floors that hold on new data with a stated probability, and not only on the rows in hand.

Each is a one-sided binomial test at every threshold, arranged so that testing many thresholds costs no more risk.
"""

import math
from bisect import bisect_left
from collections.abc import Sequence
from copy import copy
from typing import Any, NamedTuple

import numpy as np

from cutline.arrays import Array, Values, beside, running_sum, to_host
from cutline.counting.samples import Sample
from cutline.counting.tally import Tally
from cutline.stats.count_metric import CountMetric
from cutline.stats.counts import TwoByTwo, counts_of
from cutline.stats.ranking import class_sizes
from cutline.stats.search import Condition, Floor

ROUNDING = 1e-6  # of a number of rows that was worked out from weights
_RATES = {
    (TwoByTwo.recall, 1): TwoByTwo.recall,
    (TwoByTwo.miss_rate, -1): TwoByTwo.recall,
    (TwoByTwo.specificity, 1): TwoByTwo.specificity,
    (TwoByTwo.fallout, -1): TwoByTwo.specificity,
    (TwoByTwo.precision, 1): TwoByTwo.precision,
    (TwoByTwo.false_discovery_rate, -1): TwoByTwo.precision,
}


def can_guarantee(floor: Floor) -> bool:
    return (floor.metric, floor.sign) in _RATES


class Claim(NamedTuple):
    """`floor`, restated as `rate >= bound`. An independent trial weighs `trial`, among positives and negatives."""

    floor: Floor
    rate: CountMetric
    bound: float
    risk: float
    trial: tuple[float, float]

    @property
    def side(self) -> int:
        """The class whose rows are counted as hits."""
        return int(self.rate is TwoByTwo.specificity)

    @property
    def tested_bound(self) -> float:
        """The bound on the share of hits among trials. It differs for precision where the classes weigh differently."""
        hits, misses = self.bound * self.trial[1], (1 - self.bound) * self.trial[0]
        return hits / (hits + misses) if self.rate is TwoByTwo.precision and len(set(self.trial)) > 1 else self.bound

    def trials(self, totals: Sequence[float]) -> int:
        return math.floor(totals[self.side] / self.trial[self.side] + ROUNDING)

    def fewest_trials(self, risk: float | None = None) -> int:
        """How many hits without a miss it takes to pass."""
        return math.ceil(math.log(risk or self.risk) / math.log(min(self.tested_bound, 1 - 2**-53)))

    def with_more_rows(self, times: float) -> "Claim":
        return self._replace(trial=(self.trial[0] / times, self.trial[1] / times))

    def condition(self, totals: Sequence[float]) -> Condition:
        """What a threshold must meet on a sample with these class totals."""
        trials = self.trials(totals)
        if self.rate is TwoByTwo.precision:
            return PrecisionWalk(self, trials)
        # The order statistic: the fewest hits that a rate of `bound` would reach with probability `risk` at most.
        hits = bisect_left(range(trials + 1), True, 1, key=lambda k: _tail(k, trials - k, self.bound) <= self.risk)
        return Floor(self.rate, hits / trials if trials else math.inf)


class Sharing(NamedTuple):
    """What else must hold under the same confidence: other `cuts`, or the same cut in other `groups`."""

    cuts: int = 1
    groups: int = 1

    def risk(self, rate: CountMetric, of_floor: float) -> float:
        """Recall and specificity are monotone, so a cut that fails in any group fails in the one that is worst all
        along, and only that group's test can be at fault. Precision may fail in one group here and in another there.
        """
        return of_floor / self.cuts / (self.groups if rate is TwoByTwo.precision else 1)


ALONE = Sharing()


def claims(floors: Sequence[Floor], confidence: float, sample: Sample, sharing: Sharing = ALONE) -> list[Claim]:
    """The floors that need a test. They share the risk equally, so that all hold together (Bonferroni)."""
    bounds = [(floor, floor.bound if floor.sign > 0 else 1 - floor.bound) for floor in floors if can_guarantee(floor)]
    rated = [(floor, _RATES[floor.metric, floor.sign], bound) for floor, bound in bounds if bound > 0]
    tested = [(floor, rate, bound, sharing.risk(rate, (1 - confidence) / len(rated))) for floor, rate, bound in rated]
    tally = sample.tally
    if not sample.clustered and math.isclose(sum(class_sizes(tally)), sample.design.rows, rel_tol=1e-10):
        totals = tally.positives, tally.negatives  # one weight a class: the tests are exact
        positive, negative = (squares / total if total else 1.0 for squares, total in zip(tally.squares, totals))
        return [Claim(*each, (positive, negative)) for each in tested]
    positives, negatives = _units(sample)
    found = []
    for floor, rate, bound, risk in tested:
        rare = 0 if rate is TwoByTwo.precision else min(bound, 1 - bound)  # the flagged may be any sliver of a class
        found.append(Claim(floor, rate, bound, risk, (positives.worst_weight(rare), negatives.worst_weight(rare))))
    return found


class _ClassUnits(NamedTuple):
    """The independent units of a class, rows or clusters, the heaviest first: what one weighs, and all its repeats."""

    weight: Array
    mass: Array

    def worst_weight(self, rare: float) -> float:
        """The weight of equal rows that vary as much as these would if the rarer outcome fell on the heaviest."""
        if not len(self.weight):
            return 1.0
        if not rare:
            return float(self.weight[0])
        mass, squares = running_sum(self.mass), running_sum(self.mass * self.weight)
        heavy = np.interp(rare * mass[-1], mass, squares)
        return float(((1 - rare) ** 2 * heavy + rare**2 * (squares[-1] - heavy)) / (rare * (1 - rare) * mass[-1]))


def _units(sample: Sample) -> list[_ClassUnits]:
    rows, design = sample.with_rows("a guarantee with clusters, or with weights that differ within a class,")
    positive, weights, cluster = rows.positive, design.weigh(np.ones(len(design))), design.cluster
    units = []
    for side in (positive, ~positive):
        mass = weights[side] if cluster is None else np.bincount(cluster[side], weights[side])
        if cluster is None and rows.counts is not None:
            weight = mass / rows.counts[side]
            order = np.argsort(-weight)
            units.append(_ClassUnits(weight[order], mass[order]))
        else:
            units.append(_ClassUnits(*[np.sort(mass)[::-1]] * 2))
    return units


def _tail(hits: Values, misses: Values, rate: float) -> Values:
    """The probability of at least `hits` in `hits + misses` trials."""
    from scipy.special import betainc

    return betainc(hits, misses + 1, rate)


class PrecisionWalk:
    """Tests precision in a fixed sequence, from the most positive score on, with several starts.

    Precision is not monotone, so one failure must not end the walk for good. The starts lie at doubling numbers of
    flagged rows, and each adds an equal step to the level of the test. A failure sets the level back to 0. So the
    stretch from each start is accepted up to its first failure, its stop.
    """

    metric = TwoByTwo.precision
    stops: Array | None = None  # without them, `holds` takes a stack of whole curves and walks along each

    def __init__(self, claim: Claim, positives: int) -> None:
        self.trial, self.bound, count = claim.trial, claim.tested_bound, 1
        while claim.fewest_trials(claim.risk / (count + 1)) * 2**count * self.bound <= positives:
            count += 1
        self.step = claim.risk / count
        self.starts = claim.fewest_trials(self.step) * 2.0 ** np.arange(count) - ROUNDING

    def along(self, tally: Tally) -> "PrecisionWalk":
        """The walk with its stops found on this tally, in one fold. It then judges any slice of it."""
        walked = copy(self)
        walked.stops = _stops(np.min(tally.map(lambda part: self._first_failures(counts_of(part))), axis=0))
        return walked

    def holds(self, counts: TwoByTwo[Any]) -> Values:
        stops = _stops(self._first_failures(counts)) if self.stops is None else self.stops
        _, flagged, stretch = self._place(counts)
        accepted = flagged < np.take_along_axis(stops, stretch, axis=1)
        return beside(counts.tp, accepted.reshape(counts.tp.shape)) if hasattr(counts.tp, "shape") else accepted.item()

    def _place(self, counts: TwoByTwo[Any]) -> tuple[Array, Array, Array]:
        """The hits, the trials, and how many starts have been reached, one curve a row."""
        tp, fp = (np.atleast_2d(to_host(n) if hasattr(n, "shape") else n) for n in (counts.tp, counts.fp))
        hits = tp / self.trial[0]
        flagged = hits + fp / self.trial[1]
        return hits, flagged, np.searchsorted(self.starts, flagged)

    def _first_failures(self, counts: TwoByTwo[Any]) -> Array:
        """For each curve, stretch and level in steps, the fewest flagged at which the test fails."""
        hits, flagged, stretch = self._place(counts)
        size = len(self.starts) + 1
        # Most p-values need no work: those of 1/2 or more, and those that Bernstein's inequality puts below one step.
        excess = hits - self.bound * flagged
        spread = 2 * (1 - self.bound) * (self.bound * flagged + excess / 3)
        doubtful = (excess > 0) & (excess * excess < -math.log(self.step) * spread)
        highest_failed = (excess <= 0) * (size - 1)
        p_values = _tail(hits[doubtful], np.maximum(flagged[doubtful] - hits[doubtful], 0), self.bound)
        highest_failed[doubtful] = np.clip(np.ceil(p_values / self.step) - 1, 0, size - 1)
        first = np.full((len(hits), size, size), np.inf)
        places = (np.arange(len(hits))[:, None] * size + stretch) * size + highest_failed
        np.minimum.at(first.reshape(-1), places.ravel(), flagged.ravel())
        return np.minimum.accumulate(first[..., ::-1], axis=-1)[..., ::-1]


def walked(conditions: Sequence[Condition], tally: Tally) -> list[Condition]:
    """The conditions, ready to judge any slice of this tally."""
    return [each.along(tally) if isinstance(each, PrecisionWalk) else each for each in conditions]


def _stops(first_failures: Array) -> Array:
    """Walk the stretches of each curve. Before the first start nothing is accepted."""
    curves, size, _ = first_failures.shape
    stops, level = np.zeros((curves, size)), np.ones(curves, int)
    for stretch in range(1, size):
        stops[:, stretch] = first_failures[np.arange(curves), stretch, level]
        level = np.where(np.isinf(stops[:, stretch]), level + 1, 1)
    return stops
