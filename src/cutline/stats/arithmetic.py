"""Arithmetic that serves numbers, arrays and exact fractions alike, and sums that do not depend on their order."""

import math
from typing import Any

import numpy as np

from cutline.arrays import Array, Values, beside, namespace, on_device, running_sum


def ratio(top: Values, bottom: Values) -> Values:
    """`top / bottom`, where 0 / 0 is NaN and anything else over 0 is infinite."""
    if hasattr(top, "shape") or hasattr(bottom, "shape"):
        # Given a plain number, CUDA multiplies by a reciprocal, and 49 / 49 is not 1.
        if on_device(top) and not on_device(bottom):
            bottom = beside(top, np.asarray(bottom, np.float64))
        elif on_device(bottom) and not on_device(top):
            top = beside(bottom, np.asarray(top, np.float64))
        with np.errstate(divide="ignore", invalid="ignore"):
            return top / bottom
    if bottom:
        return top / bottom
    return math.copysign(math.inf, top) if top and top == top else math.nan


def root(value: Values) -> Values:
    """The square root of the size of `value`, with its sign. Equal fractions get equal roots, good to 200 bits."""
    if hasattr(value, "shape"):
        xp = np if isinstance(value, np.generic) else namespace(value)
        return xp.copysign(xp.sqrt(xp.abs(value)), value)
    if isinstance(value, float):
        return math.copysign(math.sqrt(abs(value)), value)
    size = type(value)(math.isqrt(abs(value.numerator) * value.denominator << 400), value.denominator << 200)
    return -size if value < 0 else size


def in_units(terms: Array, scale: Values) -> Array:
    xp = namespace(terms)
    return xp.astype(xp.round(terms * scale), xp.int64)


class FixedPoint:
    """Adds floats as 62-bit integers, so that a sum is the same however its terms are sliced or ordered.

    `bound` is at least the sum of the sizes of all terms. Each is rounded by less than `bound / 2**62`.
    """

    def __init__(self, bound: float) -> None:
        self.scale = math.ldexp(1.0, 62 - math.frexp(bound)[1])

    def units(self, terms: Array) -> Array:
        if isinstance(terms, np.ndarray):  # the same, without the Array API's wrappers and a second temporary
            return np.rint(scaled := terms * self.scale, out=scaled).astype(np.int64)
        return in_units(terms, self.scale)

    def sum(self, terms: Array) -> int:
        units = self.units(terms)
        return int(np.add.reduce(units) if isinstance(units, np.ndarray) else namespace(units).sum(units))

    def running(self, terms: Array) -> Array:
        return running_sum(self.units(terms))

    def value(self, units: Any) -> Any:
        return units / self.scale
