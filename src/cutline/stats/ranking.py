"""The kind of metric that is a function of the whole tally, such as an area, and the influence of each row on one."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from cutline.arrays import Array, Values, running_sum
from cutline.counting.runs import from_steps
from cutline.counting.stacks import Stack
from cutline.counting.tally import Slice, Tally, Whole
from cutline.inputs.design import effective_size
from cutline.stats.metric import Bounds, Metric

ByClass = tuple[float, float]  # for the positives, and for the negatives


class OwnInterval(NamedTuple):
    """`bounds(z)` reaches as far as z standard errors of a normal would. `too_few` says why it is open on one side."""

    bounds: Callable[[float], Bounds]
    too_few: str | None = None


class Influence(NamedTuple):
    """`at` gives, at each score of a slice, what a unit of weight there adds to the metric, for either class."""

    at: Callable[[Slice], tuple[Array, Array]]
    largest: ByClass  # without weights, each class's squared influences add up to no more than this
    inflation: ByClass  # the small-sample correction of those sums
    limiting: Callable[[float, float], float] = min  # the units of each class -> those that limit the interval
    bias: Callable[[float, ByClass], float] = lambda variance, sizes: 0.0  # how far chance alone may raise the metric
    unseen: tuple[float, ...] = ()  # what each of the worst rows that the sample lacks would add
    slight_bias: float = 0.0  # the jackknife's, which tells only in a mean of many
    own: Callable[[float], OwnInterval] | None = None  # the design effect -> an interval in place of the shared one


class ScoreMetric(Metric):
    """A metric of scores. These traits shape the interval that follows from its influence."""

    needs_probabilities = False
    method = "influence-wilson"
    clustered_method: str | None = None  # the name with clusters, if that differs
    wald_method: str | None = None  # a name for the value give or take z standard errors, if that is offered
    interval_limits: Bounds | None = None  # toward which its variance shrinks, if those are not its bounds
    sure_bias = 0.0  # the share of its bias that is always there, and so lowers the high bound too
    is_surprise = False  # whether it is minus the logarithm of a probability, on whose scale its interval is taken

    def method_for(self, clustered: bool) -> str:
        return (clustered and self.clustered_method) or self.method


class RankingMetric(ScoreMetric):
    """To declare one, give a subclass a `title`, a docstring and `value`. The rest is optional."""

    needs = "describes all thresholds at once, and needs one score a row; choose a metric at a threshold, such as 'f1'"
    needs_both_classes = True
    takes_stacks = False  # whether `value` also takes a `Stack`, and gives a value for each line

    def value(self, tally: Tally) -> Values:
        raise NotImplementedError

    def influence(self, tally: Tally, value: float) -> Influence | None:
        """Called with two rows of each class that it needs. A metric that returns None is bootstrapped."""
        return None

    def why_undefined(self, tally: Tally) -> str:
        return "no positives" if not tally.positives else "no negatives" if not tally.negatives else "it has no value"

    def by_chance(self, tally: Tally) -> float:
        """What random scores would give, where a report says so."""
        return math.nan

    def stretches(self, positives: Array, negatives: Array) -> Array:
        """Which scores start a stretch whose inner order cannot change the value. Resamples merge each stretch."""
        return np.ones(len(positives), bool)

    def of_resamples(self, scores: Array, like: Tally) -> Callable[[Array, Array], Array]:
        """A function of the positives and the negatives at these `scores`, with a line for each resample."""

        def one(positives: Array, negatives: Array) -> float:
            if not len(filled := np.flatnonzero(positives + negatives)):
                return np.nan
            whole = from_steps(scores[filled], positives[filled], negatives[filled])
            return self.value(Whole(whole, like.direction, like.score_type))

        def read(positives: Array, negatives: Array) -> Array:
            if self.takes_stacks:
                return self.value(Stack(running_sum(positives), running_sum(negatives)))
            return np.array([*map(one, positives, negatives)])

        return read


class RocMetric(RankingMetric):
    def stretches(self, positives: Array, negatives: Array) -> Array:
        """A run of one class is one straight piece of the curve."""
        classes = (positives > 0) + 2 * (negatives > 0)
        return np.append(True, (classes[1:] != classes[:-1]) | (classes[1:] == 3))


def class_sizes(tally: Tally) -> ByClass:
    """The effective number of rows in each class."""
    positives, negatives = map(effective_size, (tally.positives, tally.negatives), tally.squares)
    return positives, negatives


def bessel(size: float) -> float:
    return size / (size - 1) if size > 1 else 1.0


def bessel_by_class(tally: Tally) -> ByClass:
    positives, negatives = map(bessel, class_sizes(tally))
    return positives, negatives
