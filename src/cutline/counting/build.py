"""Choose a builder for the rows in hand."""

from functools import cache
from types import ModuleType

import numpy as np

from cutline.arrays import owned, type_name
from cutline.counting.compiler import use_kernels
from cutline.counting.portable import count_rows
from cutline.counting.tally import Rows, Tally, Whole
from cutline.inputs.gate import Direction

SMALL_ROWS = 1 << 12  # as many as `kernels.SMALL_PLACE_BITS` can number
THREADED_ROWS = 1 << 17  # below this, one thread and one sort are quickest


def build_tally(rows: Rows, direction: Direction, threaded: bool = True) -> Tally:
    """A tally that owns its data. A caller that runs many builds side by side passes `threaded=False`."""
    scores = rows.scores
    if not (isinstance(scores, np.ndarray) and scores.itemsize <= 8 and use_kernels(len(scores))):
        own = Rows(*map(owned, rows))
        return Whole(count_rows(own, direction), direction, type_name(scores), own)
    compiled, few, keys, small = _compiled()
    if len(scores) <= SMALL_ROWS:
        return small.count_small(rows, direction)
    if len(scores) < THREADED_ROWS:
        return compiled.Dealt(rows, direction)
    sample = keys.sample_keys(scores, direction)
    if rows.counts is None and rows.sample_weight is None and (tally := few.count_few(rows, direction, sample)):
        return tally
    return compiled.Dealt(rows, direction, keys.plan_buckets(sample, len(scores)) if threaded else None)


@cache
def _compiled() -> tuple[ModuleType, ...]:
    """Importing these loads Numba. An import statement would cost every later call a microsecond."""
    from cutline.counting import compiled, few, keys, small

    return compiled, few, keys, small
