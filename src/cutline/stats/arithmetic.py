"""Arithmetic that serves numbers, arrays and exact fractions alike, and sums that do not depend on their order."""

import math
from collections.abc import Callable

import numpy as np

from cutline.arrays import Array, Values, beside, namespace, on_device, on_host_as_numbers, running_sum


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


def total(values: Array) -> Values:
    """The sum along the last axis: a Python number, or one for each line."""
    summed = values.sum(axis=-1)
    return summed.item() if isinstance(summed, np.generic) else summed


def largest_finite(values: Array) -> float:
    """Of some that are from 0."""
    xp = namespace(values)
    return float(xp.max(xp.where(xp.isinf(values), xp.zeros_like(values), values)))


def mean_of_defined(values: Array, weights: Array | None = None) -> Values:
    """The mean along the last axis of the values that are not NaN."""
    counted = ~np.isnan(values) * (1.0 if weights is None else weights)
    return ratio(total(np.where(counted > 0, values, 0.0) * counted), total(counted))


def by_line(function: Callable[..., float], *values: Values) -> Values:
    """`function` of some numbers, or of each line of a stack in Python's own numbers, whose integers are exact."""
    if not isinstance(values[0], np.ndarray):
        return function(*values)
    return np.array([*map(function, *(column.tolist() for column in values))])


class FixedPoint:
    """Adds floats as 62-bit integers, so that a sum is the same however its terms are sliced or ordered.

    `bound` is at least the sum of the sizes of all terms, in each line if they are a stack. Each term is rounded by
    less than `bound / 2**62`.
    """

    def __init__(self, bound: Values) -> None:
        self.scale = by_line(lambda most: math.ldexp(1.0, 62 - math.frexp(most)[1]), bound)

    def units(self, terms: Array) -> Array:
        scaled = terms * (beside(terms, self.scale[:, None]) if terms.ndim > 1 else self.scale)
        if isinstance(terms, np.ndarray):  # without a second temporary array
            return np.rint(scaled, out=scaled).astype(np.int64)
        xp = namespace(terms)
        return xp.astype(xp.round(scaled), xp.int64)

    def sum(self, terms: Array) -> Values:
        return on_host_as_numbers(namespace(terms).sum(self.units(terms), axis=-1))

    def running(self, terms: Array) -> Array:
        return running_sum(self.units(terms))

    def value(self, units: Values) -> Values:
        return units / self.scale
