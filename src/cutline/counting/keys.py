"""Scores as integer keys, and the plan that sends each key to a bucket."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from cutline.arrays import Array
from cutline.counting import kernels
from cutline.inputs.gate import Direction

BUCKET_ROWS = 44_000  # so that nearly every bucket is one slice
MOST_BUCKETS = 256  # a row's bucket is kept in one byte
CELL_BITS = 16


class Coding(NamedTuple):
    """How scores of one dtype and direction become keys; see `kernels.key_of`."""

    dtype: Any
    wide: Any  # the type of four or eight bytes that the kernels see
    signed: Any
    unsigned: Any
    magnitude: int
    flip: int
    descending: bool
    name: str

    def bits(self, scores: Array) -> Array:
        return np.ascontiguousarray(scores, self.wide).view(self.signed)

    def scores(self, rows: Array, negative_keys: bool, distinct: int = 0) -> Array:
        """The scores of packed rows: of every row, or the `distinct` scores of sorted rows."""
        bits = np.empty(distinct or len(rows), self.signed)
        sign = -(1 << (8 * rows.itemsize - 1)) if negative_keys else 0
        kernels.unpack(rows, sign, self.magnitude, self.flip, distinct > 0, bits)
        return bits.view(self.wide).astype(self.dtype, copy=False)


@cache
def coding_of(dtype: Any, direction: Direction) -> Coding:
    size = max(dtype.itemsize, 4)
    sign_bit = 1 << (8 * size - 1)
    flip = (-1 if direction == "higher" else 0) ^ (-sign_bit if dtype.kind == "u" else 0)
    wide, signed, unsigned = (np.dtype(f"{kind}{size}") for kind in (dtype.kind, "i", "u"))
    magnitude = sign_bit - 1 if dtype.kind == "f" else 0
    return Coding(dtype, wide, signed, unsigned, magnitude, flip, direction == "higher", dtype.name)


def sample_keys(scores: Array, direction: Direction) -> Array:
    """The sorted keys of some rows from all over the input."""
    coding = coding_of(scores.dtype, direction)
    size = min(max(len(scores) // 128, 512), 1 << 14, len(scores))
    # Steps of the golden ratio spread evenly, and fall in with no period that the input may have.
    places = np.arange(size) * 0.6180339887498949
    sample = coding.bits(scores[((places - np.floor(places)) * len(scores)).astype(np.intp)])
    keys = np.empty(size, np.int64)
    kernels.keys_of(sample, coding.magnitude, coding.flip, keys)
    keys.sort()
    return keys


class Plan(NamedTuple):
    """A key's leading bits name a cell, and `table` gives the bucket in which that cell starts.

    Usually that settles it. Where scores clump so that one cell spans many buckets, a binary search of `borders`
    goes on from there, with a first step of `reach`.
    """

    borders: Array  # the first key of each bucket, padded for the search
    table: Array
    low: int  # the first and the last cell
    high: int
    shift: int
    reach: int
    negative_buckets: int

    @property
    def buckets(self) -> int:
        return len(self.borders) - 2 * self.reach


def plan_buckets(sample: Array, rows: int) -> Plan:
    """Buckets that the sorted `sample` of keys fills about equally. They do not depend on the threads."""
    buckets = min(max(rows // BUCKET_ROWS, 4), MOST_BUCKETS)
    inner = sample[np.arange(1, buckets - 1) * len(sample) // (buckets - 1)]
    shift = max((int(inner[-1]) - int(inner[0])).bit_length() - CELL_BITS, 0)
    ends = np.iinfo(np.int64)
    inner, repeats = np.unique(inner, return_counts=True)
    common = inner[(repeats > 2) & (inner < ends.max)]  # such a score gets a bucket to itself, which needs no sorting
    inner = np.union1d(inner, common + 1)
    crowd = int(np.unique_counts(inner >> shift).counts.max())
    reach = 0 if crowd <= 3 and not len(common) else 1 << (crowd.bit_length() - 1)
    borders = np.unique(np.concatenate([[ends.min, 0], inner if reach else inner >> shift << shift]))
    low, high = max((int(inner[0]) >> shift) - 1, ends.min >> shift), int(inner[-1]) >> shift
    # A border at a cell's start applies from that cell, and any other from the next.
    from_cell = ((borders >> shift) + (borders >> shift << shift != borders)).clip(low, high) - low
    from_cell[borders > high << shift] += 1
    table = np.repeat(np.arange(len(borders), dtype=np.uint8), np.diff(from_cell, append=high + 1 - low))
    padded = np.concatenate([borders, np.full(2 * reach, ends.max)])
    return Plan(padded, table, low, high, shift, reach, int(np.searchsorted(borders, 0)))
