"""A value with its interval, and the interval that most estimates share."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real

from cutline.errors import InputError, listing
from cutline.objects import Shown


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


def without_interval(value: float, level: float, method: str, reason: str) -> Estimate:
    """An estimate whose value, or else only its interval, is undefined."""
    what = "No interval" if value == value else "Undefined"
    return Estimate(value, math.nan, math.nan, math.nan, level, method, f"{what}: {reason}.")


def check_level(level: float, name: str = "level") -> None:
    if not (isinstance(level, Real) and 0 < level < 1):
        raise InputError(f"{name} is {level!r}, but must lie between 0 and 1, such as 0.95.")


def choose_method(method: str | None, offered: Sequence[str], metric: str) -> str:
    """`method`, or by default the first of those offered."""
    if method is not None and method not in offered:
        raise InputError(f"{metric} has no method {method!r}; it has {listing(offered)}.")
    return method or offered[0]


def normal_quantile(level: float) -> float:
    """The z of a two-sided interval."""
    from statistics import NormalDist

    return NormalDist().inv_cdf((1 + level) / 2)


def wilson(share: float, trials: float, level: float) -> tuple[float, float]:
    """Wilson's (1927) score interval for a proportion."""
    z = normal_quantile(level)
    centre = share + z * z / (2 * trials)
    spread = z * math.sqrt(share * (1 - share) / trials + z * z / (4 * trials * trials))
    low, high = ((centre + side * spread) / (1 + z * z / trials) for side in (-1, 1))
    return max(0.0, min(low, share)) if share > 0 else 0.0, min(1.0, max(high, share)) if share < 1 else 1.0


def effective_trials(value: float, variance: float, rows: float) -> float:
    """The size at which a proportion would be as uncertain as `value`, pulled toward 1.5 `rows` when errors are few."""
    return (4 * rows * value * (1 - value) + 1) / (4 * rows * variance + 2 / (3 * rows))


def effective_rows(weight: float, squares: float) -> float:
    """Kish's effective sample size. Without sampling weights it is the number of rows."""
    return weight * weight / squares if squares else 0.0
