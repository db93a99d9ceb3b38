"""A value with its interval, and the intervals that most estimates share."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from numbers import Real
from typing import NamedTuple

from cutline.arrays import Values
from cutline.errors import InputError, listing
from cutline.objects import Shown

Bounds = tuple[float, float]
ROUNDING = 1e-12  # a relative difference below this is rounding, and not a width


@dataclass(frozen=True, repr=False)
class Estimate(Shown):
    """A metric with its two-sided interval. What is undefined is NaN, and `note` says why."""

    value: float
    low: float
    high: float
    se: float
    level: float
    method: str
    note: str | None = None

    def __float__(self) -> float:
        return float(self.value)


class Interval(NamedTuple):
    """An estimate at every level at once: `bounds(z)` reaches z standard errors to either side."""

    value: float
    se: float
    bounds: Callable[[float], Bounds]
    method: str
    note: str | None = None

    def at(self, level: float) -> Estimate:
        low, high = map(float, self.bounds(normal_quantile(level)))
        if low == high or math.isclose(low, high, rel_tol=ROUNDING):
            return without_interval(self.value, level, self.method, "nothing in these rows shows how it would vary")
        low, high = min(low, self.value), max(high, self.value)
        return Estimate(self.value, low, high, float(self.se), level, self.method, self.note)

    def mapped(self, value: float, function: Callable[[float], float], slope: float, method: str) -> "Interval":
        """The interval of a monotone function of this estimate, which comes to `value` and has this slope there."""

        def bounds(z: float) -> Bounds:
            one, other = map(function, self.bounds(z))
            return (one, other) if slope > 0 else (other, one)

        return Interval(value, abs(slope) * self.se, bounds, method, self.note)


def undefined(value: float, method: str, reason: str) -> Interval:
    """An interval that cannot be given, for a value that may be undefined too."""
    what = "No interval" if value == value else "Undefined"
    return Interval(value, math.nan, lambda z: (math.nan, math.nan), method, f"{what}: {reason}.")


def without_interval(value: float, level: float, method: str, reason: str) -> Estimate:
    """An estimate whose value, or else only its interval, is undefined."""
    return undefined(value, method, reason).at(level)


def check_level(level: float, name: str = "level") -> None:
    if not (isinstance(level, Real) and 0 < level < 1):
        raise InputError(f"{name} is {level!r}, but must lie between 0 and 1, such as 0.95.")


def choose_method(method: str | None, offered: Sequence[str], metric: str) -> str:
    """`method`, or by default the first of those offered."""
    if method is not None and method not in offered:
        raise InputError(f"{metric} has no method {method!r}; it has {listing(offered)}.")
    return method or offered[0]


@cache
def normal_quantile(level: float) -> float:
    """The z of a two-sided interval."""
    from statistics import NormalDist

    return -NormalDist().inv_cdf((1 - level) / 2)


def wilson_bound(share: float, trials: float, z: Values) -> Values:
    """The proportion that lies z of its own standard errors above `share`, by Wilson's (1927) score interval."""
    spread = z * (share * (1 - share) * trials + z * z / 4) ** 0.5
    return (share * trials + (z * z / 2 + spread)) / (trials + z * z)


def wilson_bounds(share: float, trials: float, z: float) -> Bounds:
    low, high = wilson_bound(share, trials, -z), wilson_bound(share, trials, z)
    return max(0.0, min(low, share)), min(1.0, max(high, share))


def wilson(share: float, trials: float, level: float) -> Bounds:
    return wilson_bounds(share, trials, normal_quantile(level))


def effective_trials(value: float, variance: float, rows: float) -> float:
    """The size at which a proportion would be as uncertain as `value`, pulled toward 1.5 `rows` when errors are few."""
    return (4 * rows * value * (1 - value) + 1) / (4 * rows * variance + 2 / (3 * rows))


def effective_rows(weight: float, squares: float) -> float:
    """Kish's effective sample size. Without sampling weights it is the number of rows."""
    return weight * weight / squares if squares else 0.0


def wald(value: float, variance: float, limits: Bounds, method: str) -> Interval:
    """The value give or take z standard errors, cut off at the metric's limits."""
    se = math.sqrt(variance)
    return Interval(value, se, lambda z: (max(value - z * se, limits[0]), min(value + z * se, limits[1])), method)


def around(value: float, variance: float, rows: float, limits: Bounds, method: str) -> Interval:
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


def difference(a: Interval, b: Interval, correlation: float, method: str) -> Interval:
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
