"""Rows as integers that sort the most positive score first. NumPy sorts those several times faster than it argsorts."""

import math
from typing import Any, NamedTuple

import numpy as np

from cutline.arrays import Array, extremes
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
        if halvings >= (1022 if dtype.itemsize == 8 else 126):  # the factor would be denormal, and may be read as 0
            return None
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


class Tagging:
    """How any score and its row's place become one integer: as many leading bits as fit, and then the place.

    Scores that are close, beside others far away, may share those bits.
    """

    def __init__(self, scores: Array, direction: Direction) -> None:
        self._higher, self._place_bits = direction == "higher", len(scores).bit_length()
        self.place_mask = (1 << self._place_bits) - 1
        first, last = sorted(self._keys(np.array(extremes(scores), scores.dtype)).tolist())
        self._first, self._shift = first, max((last - first).bit_length() + self._place_bits - 63, 0)

    def _keys(self, scores: Array) -> Array:
        """Integers that rise as the scores become less positive."""
        if scores.dtype.kind == "f":
            with np.errstate(over="ignore"):  # adding 0 turns -0.0 into 0.0
                keys = rising(np.add(scores, 0.0, dtype=np.float64, casting="unsafe").view(np.int64))
        else:
            keys = scores.astype(np.int64) ^ (-(2**63) if scores.dtype == np.uint64 else 0)
        return np.invert(keys, out=keys) if self._higher else keys

    def tag(self, scores: Array, places: Array) -> Array:
        keys = self._keys(scores)
        keys -= self._first
        tags = keys.view(np.uint64)  # the difference may take all 64 bits
        tags >>= self._shift
        tags <<= self._place_bits
        return np.bitwise_or(keys, places, out=keys)


def rising(bits: Array) -> Array:
    """Turn the bits of floats, in place, into integers in the same order. Negative floats would run backward."""
    bits ^= (bits >> 8 * bits.itemsize - 1) & ((1 << 8 * bits.itemsize - 1) - 1)
    return bits
