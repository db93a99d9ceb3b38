"""Rows as integers that sort the most positive score first. NumPy sorts those several times faster than it argsorts."""

import math
from typing import Any, NamedTuple

import numpy as np

from cutline.arrays import Array
from cutline.inputs.gate import Direction

_FLOATS = {2: np.float32, 4: np.float32, 8: np.float64}  # by size. NumPy 2.4 sorts float16 wrongly; widening is exact.
_INTEGERS = {2: np.int32, 4: np.int32, 8: np.int64}


class Packing(NamedTuple):
    """How a row's score and class become one integer: the score's bits, shifted left, and the class in the last bit.

    A float under 2 in size leaves the top bit of its exponent free, and dividing by a power of two gets it there.
    """

    dtype: Any  # of the scores
    integer: Any
    higher: bool
    halvings: int = 0
    signed: bool = False  # whether any float is negative

    @classmethod
    def of(cls, dtype: Any, ends: tuple[float, float], direction: Direction) -> "Packing | None":
        """For scores between these `ends`, or None if they leave no bit free."""
        low, high = ends
        size = max(high, -low)
        if dtype.kind != "f":
            return cls(dtype, np.int32 if size < 2**30 else np.int64, direction == "higher") if size < 2**62 else None
        if dtype.itemsize > 8 or size == math.inf:
            return None
        halvings = max(math.frexp(size)[1] - 1, 0)
        return cls(dtype, _INTEGERS[dtype.itemsize], direction == "higher", halvings, low < 0)

    def pack(self, positive: Array, scores: Array) -> Array:
        """Raises `FloatingPointError` if halving would round a score, as 1e-300 beside 1e300."""
        if self.dtype.kind != "f":
            keys = np.left_shift(scores, 1, dtype=self.integer, casting="unsafe")
        else:
            floats = scores.astype(_FLOATS[scores.itemsize], copy=False)
            if self.halvings:
                with np.errstate(under="raise"):
                    floats = floats * 0.5**self.halvings
            bits = floats.view(self.integer)
            keys = bits << 1  # which drops the sign, so the two zeros meet
            if self.signed:
                keys *= np.sign(bits)
        return (np.subtract if self.higher else np.add)(positive, keys, out=keys)

    def scores(self, keys: Array) -> Array:
        values = keys >> 1
        if self.higher:
            np.negative(values, out=values)
        if self.dtype.kind == "f":
            floats = _FLOATS[self.dtype.itemsize]
            values = np.copysign(abs(values).view(floats), values, dtype=floats) if self.signed else values.view(floats)
            if self.halvings:
                values *= 2.0**self.halvings
        return values.astype(self.dtype, copy=False)


def tag(scores: Array, places: Array, place_mask: int, direction: Direction) -> Array:
    """The leading bits of any scores, followed by their `places`. Scores that are close may share those bits."""
    with np.errstate(over="ignore"):  # either way, -0.0 becomes 0.0
        floats = (np.subtract if direction == "higher" else np.add)(0.0, scores, dtype=np.float64, casting="unsafe")
    keys = rising(floats.view(np.int64))
    keys &= ~place_mask
    keys |= places
    return keys


def rising(bits: Array) -> Array:
    """Turn the bits of floats, in place, into integers in the same order. Negative floats would run backward."""
    bits ^= (bits >> 8 * bits.itemsize - 1) & ((1 << 8 * bits.itemsize - 1) - 1)
    return bits
