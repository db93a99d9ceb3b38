"""The tally of unweighted rows on the host: sort the packed rows, and read the counts off them a slice at a time."""

import numpy as np

from cutline.arrays import Array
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


def count_keys(keys: Array, positives_above: int = 0) -> tuple[Array, Array]:
    """Along sorted keys: the positives before each and in all, and whether each of those entries splits no tie."""
    shape = (*keys.shape[:-1], keys.shape[-1] + 1)
    tp, is_cut = np.empty(shape, np.int64), np.empty(shape, bool)
    tp[..., 0], is_cut[..., :: shape[-1] - 1] = positives_above, True
    np.bitwise_and(keys, 1, out=tp[..., 1:])
    np.add.accumulate(tp, axis=-1, out=tp)
    np.greater(keys[..., 1:], keys[..., :-1] | 1, out=is_cut[..., 1:-1])
    return tp, is_cut


class _PackedSlice(Slice):
    """Decodes its scores only for the statistics that read them."""

    def __init__(self, keys: Array, packing: Packing, tp_above: int = 0, rows_above: int = 0) -> None:
        tp, is_cut = count_keys(keys, tp_above)
        if np.count_nonzero(is_cut) == len(tp):
            flagged = np.arange(rows_above, rows_above + len(tp))
        else:
            (cuts,) = is_cut.nonzero()
            tp, keys, flagged = tp.take(cuts), keys.take(cuts[:-1]), cuts + rows_above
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
        part.tp[-1], part.fp[-1] = through
        return part

    def _split(self, span: slice) -> tuple[Array, Array]:
        """A slice's keys up to its usual length, and any more. Those all tie with the last, and need not be read."""
        keys = self._keys[span]
        return keys[: tally.SLICE_ROWS], keys[tally.SLICE_ROWS :]
