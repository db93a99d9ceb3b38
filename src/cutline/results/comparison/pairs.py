"""The difference between two measures, with its interval and its test."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from cutline.arrays import Array
from cutline.objects import Shown
from cutline.stats.estimate import Interval, difference, normal_quantile
from cutline.stats.significance import normal_p, normal_reach, student_reach, z_at_zero

NO_TEST_FOR = "No test for"  # starts a note that is about one of the two alone


@dataclass(frozen=True, repr=False)
class Pair(Shown):
    """`value` is `a` minus `b`. `p_adjusted` is Holm's over all the pairs; the interval is for this pair alone."""

    a: Any
    b: Any
    value: float
    low: float
    high: float
    se: float
    z: float
    p_value: float
    p_adjusted: float
    level: float
    method: str
    note: str | None = None

    def reversed(self) -> "Pair":
        """`b` minus `a`."""
        value, low, high, z = (0 - number for number in (self.value, self.high, self.low, self.z))  # never -0.0
        return replace(self, a=self.b, b=self.a, value=value, low=low, high=high, z=z)


def untested(names: tuple[Any, Any], value: float, level: float, method: str, note: str) -> Pair:
    nan = math.nan
    return Pair(*names, value, nan, nan, nan, nan, nan, nan, level, method, note)


def obstacle(names: tuple[Any, Any], intervals: tuple[Interval, Interval]) -> str | None:
    """Why these two cannot be tested."""
    for name, interval in zip(names, intervals):
        if math.isinf(interval.value):
            return f"{NO_TEST_FOR} {name!r}: its value is infinite."
        if interval.note:
            return f"{NO_TEST_FOR} {name!r}: {interval.note.partition(': ')[2]}"
    return None


def squared_and_added(
    names: tuple[Any, Any],
    intervals: tuple[Interval, Interval],
    correlation: float,
    freedom: float,
    level: float,
    method: str,
) -> Pair:
    """From two intervals and their correlation, with Student's allowance for few rows. The test agrees with it."""
    interval = difference(*intervals, correlation, method)
    found = interval._replace(bounds=lambda z: interval.bounds(student_reach(z, freedom))).at(level)
    if found.note:
        return untested(names, found.value, level, method, found.note)
    z = normal_reach(z_at_zero(interval, student_reach(normal_quantile(level), freedom)), freedom)
    return Pair(*names, found.value, found.low, found.high, found.se, z, normal_p(z), math.nan, level, method)


def wald_pair(names: tuple[Any, Any], value: float, variance: float, level: float) -> Pair:
    """DeLong's test as pROC gives it."""
    if not variance > 1e-30:
        return untested(names, value, level, "delong", "No test: DeLong's variance is 0; the default method gives one.")
    se = math.sqrt(variance)
    reach, z = normal_quantile(level) * se, value / se
    return Pair(*names, value, value - reach, value + reach, se, z, normal_p(z), math.nan, level, "delong")


def correlation(one: float, other: float, of_difference: float) -> float:
    """From the variances of two estimates and of their difference."""
    scale = 2 * math.sqrt(one) * math.sqrt(other)
    return min(max((one + other - of_difference) / scale, -1.0), 1.0) if scale else 0.0


def resampled_correlation(one: Array, other: Array) -> float:
    both = np.isfinite(one) & np.isfinite(other)
    if np.count_nonzero(both) < 3:
        return 0.0
    one, other = one[both] - one[both][0], other[both] - other[both][0]  # so that a constant has no variance at all
    return correlation(float(one.var()), float(other.var()), float((one - other).var()))
