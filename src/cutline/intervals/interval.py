"""A value with its interval, and the intervals that most estimates share."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, fields, replace
from functools import cache, lru_cache
from numbers import Real
from typing import NamedTuple, Self

from cutline import formatting
from cutline.arrays import Values
from cutline.errors import InputError
from cutline.stats.metric import Bounds

ROUNDING = 1e-12  # a relative difference below this is rounding, and not a width
ONE_UNIT = "there is only one row or cluster"


class Basis(NamedTuple):
    """What a paragraph of methods says of an estimate, beside its method."""

    title: str = ""  # of the metric
    weighted: bool = False
    clustered: bool = False
    chosen_for: str = ""  # the goal for which these very rows chose its threshold, if they did
    is_difference: bool = False  # then the method is that of a test
    assumed: float | None = None  # the prevalence that it was restated at
    chosen_at: float | None = None  # the sample's prevalence, if that differs and the choice of threshold rests on it
    draws: tuple[int, int] | None = None  # the resamples and the seed of a bootstrap behind it, or behind its test


@dataclass(frozen=True, repr=False)
class Estimate:
    """A metric with its two-sided interval. What is undefined is NaN, and `note` says why."""

    value: float
    low: float
    high: float
    se: float
    level: float
    method: str
    note: str | None = None
    basis: Basis = field(default=Basis(), compare=False, kw_only=True)

    def __float__(self) -> float:
        return float(self.value)

    def __format__(self, spec: str) -> str:
        """With a format, such as `.3f` or `.1%`, the value and its bounds are each written in it."""
        return formatting.in_format(self, spec) if spec else repr(self)

    def __repr__(self) -> str:
        said = formatting.with_bounds(self)
        if formatting.bounds(self):
            said += f" ({formatting.percent(self.level)} interval, {self.method})"
        return f"{said}. {self.note}" if self.note else said

    def noting(self, *notes: str) -> Self:
        return replace(self, note=" ".join(filter(None, [self.note, *notes])) or None)

    def to_dict(self) -> dict[str, float | str | None]:
        return {one.name: getattr(self, one.name) for one in fields(self) if one.compare}


class Interval(NamedTuple):
    """An estimate at every level at once: `bounds(z)` reaches z standard errors to either side."""

    value: float
    se: float
    bounds: Callable[[float], Bounds]
    method: str
    note: str | None = None  # why there are no bounds
    caution: str | None = None  # what to know of those that there are

    def at(self, level: float) -> Estimate:
        low, high = map(float, self.bounds(normal_quantile(level)))
        if low == high or math.isclose(low, high, rel_tol=ROUNDING):
            return undefined(self.value, self.method, "nothing in these rows shows how it would vary").at(level)
        low, high = min(low, self.value), max(high, self.value)
        return Estimate(self.value, low, high, float(self.se), float(level), self.method, self.note or self.caution)

    def mapped(self, value: float, rising: Callable[[float], float], method: str) -> "Interval":
        """The interval of a rising function of this estimate, which comes to `value`."""

        def bounds(z: float) -> Bounds:
            low, high = map(rising, self.bounds(z))
            return low, high

        slope = (rising(self.value + 1e-5) - rising(self.value - 1e-5)) / 2e-5
        return Interval(value, slope * self.se, bounds, method, self.note)


def undefined(value: float, method: str, reason: str) -> Interval:
    """An interval that cannot be given, for a value that may be undefined too."""
    what = "No interval" if value == value else "Undefined"
    return Interval(value, math.nan, lambda z: (math.nan, math.nan), method, f"{what}: {reason}.")


def has_two(units: float) -> bool:
    """Whether there is more than one unit, and so a variance. An effective size may be 1 but for rounding."""
    return units >= 1 + 1e-9


def check_level(level: float, name: str = "level") -> None:
    if not (isinstance(level, Real) and 0 < level < 1):
        raise InputError(f"{name} is {level!r}, but must lie between 0 and 1, such as 0.95.")


@cache
def normal_quantile(level: float) -> float:
    """The z of a two-sided interval."""
    from statistics import NormalDist

    return -NormalDist().inv_cdf((1 - level) / 2)


def normal_tail(z: float) -> float:
    return math.erfc(z / math.sqrt(2)) / 2


def wilson_bound(share: float, trials: float, z: Values) -> Values:
    """The proportion that lies z of its own standard errors above `share`, by Wilson's (1927) score interval."""
    spread = z * (share * (1 - share) * trials + z * z / 4) ** 0.5
    return (share * trials + (z * z / 2 + spread)) / (trials + z * z)


def wilson_bounds(share: float, trials: float, z: float) -> Bounds:
    low, high = wilson_bound(share, trials, -z), wilson_bound(share, trials, z)
    return max(0.0, min(low, share)), min(1.0, max(high, share))


def modified_wilson_bounds(share: float, trials: float, z: float) -> Bounds:
    """Brown, Cai and DasGupta's (2001): with only one to three hits, or misses, Poisson's bound reaches further."""

    def least(rare: float) -> float:
        few = max(round(rare * trials), 1)
        return rare * _poisson_mean(few, 2 * normal_tail(z)) / few if few <= (3 if trials > 50 else 2) else rare

    low, high = wilson_bounds(share, trials, z)
    return min(low, least(share)), max(high, 1 - least(1 - share))


@lru_cache(64)
def _poisson_mean(events: int, chance: float) -> float:
    """The mean, up to `events`, at which at least so many have this chance. It spares a report loading SciPy."""
    low, high = 0.0, float(events)
    for _ in range(45):
        mean = (low + high) / 2
        fewer = math.exp(-mean) * sum(mean**count / math.factorial(count) for count in range(events))
        low, high = (mean, high) if 1 - fewer < chance else (low, mean)
    return high


def effective_trials(value: float, variance: float, rows: float) -> float:
    """The size at which a proportion would be as uncertain as `value`, pulled toward 1.5 `rows` when errors are few."""
    return (4 * rows * value * (1 - value) + 1) / (4 * rows * variance + 2 / (3 * rows))


def wald(value: float, variance: float, limits: Bounds, method: str) -> Interval:
    """The value give or take z standard errors, cut off at the metric's limits."""
    se = math.sqrt(variance)
    return Interval(value, se, lambda z: (max(value - z * se, limits[0]), min(value + z * se, limits[1])), method)


def shared_interval(value: float, variance: float, rows: float, limits: Bounds, method: str) -> Interval:
    """The shared interval: Wilson's at the effective size, stretched over the metric's limits if it has both."""
    least, span = limits[0], limits[1] - limits[0]
    if math.isinf(span):
        return wald(value, variance, limits, method)
    share = min(max((value - least) / span, 0.0), 1.0)
    trials = effective_trials(share, variance / span**2, rows)

    def bounds(z: float) -> Bounds:
        low, high = wilson_bounds(share, trials, z)
        return least + span * low, min(least + span * high, limits[1])

    return Interval(value, math.sqrt(variance), bounds, method)


def square_and_add(a: Interval, b: Interval, correlation: float, method: str) -> Interval:
    """Of `a` minus `b`, by Newcombe's (1998) square-and-add: each bound combines the two arms that lead to it."""
    value = a.value - b.value

    def combine(one: float, other: float) -> float:
        if math.isinf(one + other):
            return math.inf
        return math.sqrt(abs((one - other) ** 2 + 2 * (1 - correlation) * one * other))

    def bounds(z: float) -> Bounds:
        (a_low, a_high), (b_low, b_high) = a.bounds(z), b.bounds(z)
        return value - combine(a.value - a_low, b_high - b.value), value + combine(a_high - a.value, b.value - b_low)

    return Interval(value, combine(a.se, b.se), bounds, method)
