"""The tally of unweighted rows on the host: sort the packed rows, and read the counts off them a slice at a time."""

import numpy as np

from cutline.arrays import Array, running_sum
from cutline.counting import tally
from cutline.counting.keys import Packing
from cutline.counting.sorting import slice_spans, sort_keys
from cutline.counting.tally import Rows, Slice, Sorted, Tally, Whole
from cutline.inputs.gate import Direction
from cutline.objects import lazy


def count_packed(rows: Rows, packing: Packing, direction: Direction, score_type: str) -> Tally:
    positive, scores, _, _ = rows
    keys = sort_keys(lambda span: packing.pack(positive[span], scores[span]), len(scores))
    if len(keys) <= tally.SLICE_ROWS:
        return Whole(_PackedSlice(keys, packing), direction, score_type, rows)
    return Packed(keys, packing, direction, score_type, rows)


def cuts_among(keys: Array) -> Array:
    """For the place before each sorted key, and after the last: whether a threshold can fall there."""
    is_cut = np.empty((*keys.shape[:-1], keys.shape[-1] + 1), bool)
    is_cut[..., :: keys.shape[-1]] = True
    np.greater(keys[..., 1:], keys[..., :-1] | 1, out=is_cut[..., 1:-1])
    return is_cut


def running_positives(keys: Array, above: int = 0) -> Array:
    positive = np.bitwise_and(keys, 1, dtype=np.int64)
    if not above:
        return running_sum(positive)
    positive[0] += above  # which spares a pass over the sums
    running = running_sum(positive)
    running[0] = above
    return running


class _PackedSlice(Slice):
    """Decodes its scores only for the statistics that read them."""

    def __init__(self, keys: Array, packing: Packing, tp_above: int = 0, rows_above: int = 0) -> None:
        is_cut = cuts_among(keys)
        if np.count_nonzero(is_cut) == len(is_cut):
            tp, flagged = running_positives(keys, tp_above), np.arange(rows_above, rows_above + len(is_cut))
        else:
            (cuts,) = is_cut.nonzero()
            rows, keys, flagged = keys, keys.take(cuts[:-1]), cuts + rows_above
            if len(keys) * tally.ROWS_A_TIE < len(rows):  # a tie's positives come last, and a search finds the first
                tp = running_sum(cuts[1:] - rows.searchsorted(keys | 1)) + tp_above
            else:
                tp = running_positives(rows, tp_above).take(cuts)
        flagged -= tp
        super().__init__(tp, flagged, tp.item(-1), flagged.item(-1))
        self._keys, self._packing = keys, packing

    @lazy
    def threshold(self) -> Array:
        return self._packing.scores(self._keys)


class Packed(Sorted):
    def __init__(self, keys: Array, packing: Packing, direction: Direction, score_type: str, rows: Rows) -> None:
        self._keys, self._packing, self._rows = keys, packing, rows
        super().__init__(slice_spans(keys, 1), direction, score_type)

    def _class_totals(self, span: slice) -> tuple[int, int]:
        head, tail = self._split(span)
        positives = int((head & 1).sum()) + (len(tail) - int(tail.searchsorted(head[-1] | 1)))
        return positives, len(head) + len(tail) - positives

    def _slice(self, span: slice, above: tuple[int, int], through: tuple[int, int]) -> Slice:
        part = _PackedSlice(self._split(span)[0], self._packing, above[0], span.start)
        part.tp[-1], part.fp[-1] = through  # with the rest of the last tie, which was not read
        return part

    def _split(self, span: slice) -> tuple[Array, Array]:
        """A slice's keys up to its usual length, and any more. Those all tie with the last, and need not be read."""
        keys = self._keys[span]
        return keys[: tally.SLICE_ROWS], keys[tally.SLICE_ROWS :]
