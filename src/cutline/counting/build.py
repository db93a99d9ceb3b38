"""From checked rows to their tally."""

import numpy as np

from cutline.arrays import extremes
from cutline.counting.keys import Packing
from cutline.counting.ordered import Ordered
from cutline.counting.packed import count_packed
from cutline.counting.runs import count_on_device
from cutline.counting.tally import Rows, Tally, Whole
from cutline.inputs.gate import Direction


def build_tally(
    rows: Rows,
    direction: Direction,
    score_type: str,
    ends: tuple[float, float] | None = None,
    *,
    own: bool = False,
    ordered: bool = False,
) -> Tally:
    """`ends` bound the scores, if the gate has found them.

    With `own`, the tally lets go of the caller's arrays. With `ordered`, it is on the host and knows each row's place.
    """
    scores = rows.scores
    if not (ordered or isinstance(scores, np.ndarray)):
        return Whole(count_on_device(rows, direction), direction, score_type, rows.owned() if own else rows)
    plain = not ordered and rows.counts is None and rows.sample_weight is None
    if plain and (packing := Packing.of(scores.dtype, ends or extremes(scores), direction)):
        try:
            return count_packed(rows.owned() if own else rows, packing, direction, score_type)
        except FloatingPointError:  # the scores span too many powers of two
            pass
    return Ordered(rows, direction, score_type, own)
