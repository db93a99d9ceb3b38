"""A few numbers that show whether an id brought the same data twice, in whichever process and in whichever order.

They are stored in pickles, so a change here is a change of format.
"""

from collections.abc import Hashable, Iterable
from zlib import crc32

import numpy as np

from cutline.arrays import Array, as_float, dot, to_host
from cutline.counting.pairs import sum_by_cell
from cutline.inputs.columns import Column
from cutline.inputs.design import Design
from cutline.inputs.matching import whole_number

DIGEST = np.dtype(
    [("rows", "i8"), ("dropped", "i8"), ("ignored", "i8"), ("truth", "u8"), ("outputs", "f8"), ("slack", "f8")]
)
# A model rounds an item differently in another batch. Scores may move this far, and this share of pixels may flip.
ROUNDING, HALF_ROUNDING = 0.01, 0.05
MASKED = 1e4  # a logit beyond this is as good as infinite
ODD = np.uint64(0x9E3779B97F4A7C15)  # 2**64 over the golden ratio, whose multiples spread evenly


def digest_rows(digests: Array, items: Array, columns: list[Column], design: Design, predicted: bool) -> None:
    """Fill in what the admitted rows add to the digests of their `items`. A third column holds named clusters."""
    truth, outputs, *clusters = columns
    counts = np.ones(len(items), np.int64) if design.counts is None else to_host(design.counts)
    weights = np.ones(len(items)) if design.sample_weight is None else to_host(design.sample_weight)
    keys = _scrambled(_keys(truth) + _scrambled(weights.view(np.uint64)))
    for cluster in clusters:
        keys = _scrambled(keys + _keys(cluster))

    def total(values: Array) -> Array:
        return sum_by_cell(items, values * counts.astype(values.dtype), len(digests))

    digests["rows"], digests["truth"] = sum_by_cell(items, counts, len(digests)), total(keys)
    if predicted:
        digests["outputs"] = total(_scrambled(keys + _keys(outputs)) / 2.0**64)
        digests["slack"] = np.floor(ROUNDING * digests["rows"]) + 1e-6
        return
    scores, width = np.arcsinh(as_float(to_host(outputs.values)).clip(-MASKED, MASKED)), 1
    if scores.ndim > 1:  # each column has a factor of its own, which follows its name
        width = scores.shape[1]
        scores = dot(scores, _column_keys(outputs) / 2.0**63 - 1)
    digests["outputs"] = total(np.where(keys >> np.uint64(63), scores, -scores))
    digests["slack"] = (HALF_ROUNDING if "float16" in outputs.type_name else ROUNDING) * width**0.5 * digests["rows"]


def _keys(labels: Column) -> Array:
    """64 bits for each row's label, or row of labels."""
    values = to_host(labels.values)
    if values.ndim > 1:
        return dot(values.astype(np.uint64), _column_keys(labels))
    return _scrambled(values.astype(np.uint64)) if labels.classes is None else _keys_of(labels.classes)[values]


def _column_keys(table: Column) -> Array:
    return _keys_of(table.headers or range(table.values.shape[1]))


def _keys_of(labels: Iterable[Hashable]) -> Array:
    """Python's own hash of text differs between processes."""

    def key(label: Hashable) -> int:
        number = int(label) if isinstance(label, int) else whole_number(label)
        return crc32(str(label).encode(errors="replace")) if number is None else number % 2**64

    return _scrambled(np.array([*map(key, labels)], np.uint64))


def _scrambled(keys: Array) -> Array:
    for shift in (32, 29):
        keys = (keys + ODD) * ODD
        keys ^= keys >> np.uint64(shift)
    return keys
