"""The points of a curve, thinned and divided slice by slice on all threads."""

import math
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from cutline.arrays import Array, to_host
from cutline.counting.tally import Slice, Tally
from cutline.stats.count_metric import CountMetric
from cutline.stats.counts import TwoByTwo
from cutline.threads import map_threads

Turns = Callable[[Array, Array], Array]  # running tp and fp -> whether to keep each point but the first and the last


class _Piece(NamedTuple):
    tp: Array
    fp: Array
    threshold: Array


def trace(
    tally: Tally, shares: Sequence[CountMetric], turns: Turns | None, keep_top: bool, threshold_type: Any = None
) -> list[Array]:
    """The metrics and then the thresholds, from the highest score. Entry 0 is left blank, for flagging nobody.

    `turns` thins the points. The lowest score always stays, and with `keep_top` so does the highest.
    """
    pieces = _thinned(tally, turns, keep_top) if turns else tally.map(_whole)
    starts = list(accumulate([len(piece.tp) for piece in pieces], initial=1))
    totals = tally.positives or math.nan, tally.negatives or math.nan  # dividing by NaN does not warn
    columns = [np.empty(starts[-1]) for _ in shares]
    thresholds = np.empty(starts[-1], threshold_type or pieces[0].threshold.dtype)

    def write(index: int) -> None:
        (tp, fp, threshold), span = pieces[index], slice(starts[index], starts[index + 1])
        thresholds[span] = threshold
        counts = TwoByTwo(tp, fp, *totals)
        for column, share in zip(columns, shares):
            part, whole = share.formula(counts)
            np.divide(part, whole, out=column[span])

    map_threads(write, range(len(pieces)))
    return [*columns, thresholds]


def _whole(part: Slice) -> _Piece:
    return _Piece(to_host(part.tp)[1:], to_host(part.fp)[1:], to_host(part.threshold))


def _thinned(tally: Tally, turns: Turns, keep_top: bool) -> list[_Piece]:
    def thin(part: Slice) -> tuple[_Piece, bool, list[Any], list[Any]]:
        """A slice cannot judge its last point. It keeps it, and reports the counts on either side of its borders."""
        tp, fp = to_host(part.tp), to_host(part.fp)
        kept = np.empty(len(tp) - 1, bool)
        kept[:-1], kept[-1] = turns(tp, fp), True
        is_top = keep_top and not (tp.item(0) or fp.item(0))
        if is_top:
            kept[0] = True
        places = kept.nonzero()[0]
        piece = _Piece(tp[1:].take(places), fp[1:].take(places), to_host(part.threshold).take(places))
        return piece, is_top and len(kept) == 1, [tp.item(1), fp.item(1)], [tp.item(-2), fp.item(-2)]

    thinned = tally.map(thin)
    pieces = [piece for piece, *_ in thinned]
    for index in range(len(pieces) - 1):
        (piece, ends_at_top, _, before), after = thinned[index], thinned[index + 1][2]
        if not ends_at_top and not turns(*np.transpose([before, [piece.tp[-1], piece.fp[-1]], after])):
            pieces[index] = _Piece(*(column[:-1] for column in piece))
    return pieces


def changes_step(tp: Array, fp: Array) -> Array:
    """Whether the step after a point differs from the one before it."""
    up, across = tp[1:] - tp[:-1], fp[1:] - fp[:-1]
    return (up[1:] != up[:-1]) | (across[1:] != across[:-1])


def changes_recall(tp: Array, fp: Array) -> Array:
    """Whether a positive is gained in the step before a point or in the one after it."""
    return tp[2:] != tp[:-2]
