"""Tests of a difference, and their adjustment when there are many."""

import math
from collections.abc import Sequence

import numpy as np

from cutline.arrays import Array
from cutline.inputs.design import Design
from cutline.intervals.interval import Interval, normal_tail

SURE = 40.0  # a z from which p is 0 as a float


def normal_p(z: float) -> float:
    return 2 * normal_tail(abs(z))


def student_reach(z: float, freedom: float) -> float:
    """The t that is as rare as this z, by Wallace's (1959) approximation."""
    return z if math.isinf(freedom) else math.sqrt(freedom * math.expm1(z * z / (freedom - 0.5)))


def normal_reach(t: float, freedom: float) -> float:
    """The z that is as rare as this t."""
    return t if math.isinf(freedom) else math.copysign(math.sqrt((freedom - 0.5) * math.log1p(t * t / freedom)), t)


def z_at_zero(interval: Interval, start: float) -> float:
    """The z at which a bound reaches zero. The search keeps to its side of `start`, so the test agrees with that.

    A bound's distance grows as z to a power from about 1 to 2, and a step of 2/3 in logarithms closes in on either.
    A step that leaves the range still in doubt gives way to halving it.
    """
    distance, z = abs(interval.value), start
    if not distance:
        return 0.0
    short, beyond = 0.0, max(SURE, start, distance / interval.se if interval.se else 0.0)
    for _ in range(60):
        reach = abs(interval.value - interval.bounds(z)[interval.value < 0])
        short, beyond = (z, beyond) if reach < distance else (short, z)
        last, z = z, z * (distance / reach) ** (2 / 3) if reach else math.inf
        if reach == math.inf or not short <= z <= beyond:
            z = (short + beyond) / 2
        if abs(z - last) <= 1e-6 or z <= 1e-6:
            break
    return math.copysign(z, interval.value)


def mcnemar(design: Design, changes: Array) -> tuple[float, float]:
    """The z and the exact p of McNemar's (1947) test. A row's change is 1 if only the first model has it, or -1.

    With sampling weights or clusters, the discordant rows are scaled to the number that would vary as much.
    """
    one, other = (float(design.weigh(changes == sign).sum()) for sign in (1, -1))
    variance = design.variance(changes * 1.0)
    if one == other:
        return 0.0, 1.0
    from scipy.special import betainc

    scale = (one + other) / variance
    p = 2 * float(betainc(scale * max(one, other), scale * min(one, other) + 1, 0.5))
    return (one - other) / math.sqrt(variance), min(p, 1.0)


def welch(variances: Sequence[float], sizes: Sequence[float], z: float, level: float) -> tuple[float, float]:
    """Student's p for two independent samples, and the number of standard errors in their interval."""
    from scipy.special import stdtr, stdtrit

    freedom = sum(variances) ** 2 / sum(variance**2 / (size - 1) for variance, size in zip(variances, sizes))
    return 2 * float(stdtr(freedom, -abs(z))), float(stdtrit(freedom, (1 + level) / 2))


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's (1979) step-down adjustment. A NaN stays one, and is not counted as a test."""
    p = np.array(p_values, np.float64)
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    p[order] = np.minimum(np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)), 1)
    return p.tolist()
