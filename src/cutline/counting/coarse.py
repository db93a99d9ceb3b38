"""A tally of any size, reduced to a bounded number of its thresholds. The counts at those stay exact."""

import numpy as np

from cutline.arrays import Array, as_float, beside, namespace, running_sum, steps, to_host
from cutline.counting.tally import Slice, Tally


def coarsen(tally: Tally, most: int, near: tuple[float, float] | None = None) -> Slice:
    """At most `most` thresholds (from 16) as one slice on the host: all of them if they fit.

    The rest are passed over between marks that are set on each class's running count: evenly, and closer toward
    either end, where precision and the ratios move fastest. The choice does not depend on how the tally is sliced.
    `near`, the true and false positives of a cut, keeps that cut and up to half as many again, closer toward it.
    """
    everything = tally.extent.distinct <= most
    marks = [_marks(total, most // 4 - 1, tally.weighted) for total in (tally.positives, tally.negatives)]
    if near and not everything:
        away = np.geomspace(1 / tally.extent.distinct, 1, most // 16 - 1)
        for side, total in enumerate((tally.positives, tally.negatives)):
            marks[side] = np.concatenate([marks[side], near[side] + total * np.concatenate([-away, [0], away])])

    def keep(tp: Array, fp: Array) -> Array:
        """The entries on either side of each mark, the first and the last."""
        if everything:
            return np.arange(1, tp.shape[0])
        xp = namespace(tp)
        after = [to_host(xp.searchsorted(as_float(n), beside(n, grid))) for n, grid in zip((tp, fp), marks)]
        crossed = np.concatenate(after)
        crossed = crossed[(crossed > 0) & (crossed < tp.shape[0])]
        return np.unique(np.concatenate([crossed, np.maximum(crossed - 1, 1), [1, tp.shape[0] - 1]]))

    def pick(part: Slice) -> list[Array]:
        xp, entries = namespace(part.tp), keep(part.tp, part.fp)
        ends = beside(part.tp, np.append(0, entries))
        picked = [to_host(xp.take(n, ends)) for n in (part.tp, part.fp)]
        squares = [steps(to_host(xp.take(running_sum(column), ends))) for column in part.squares or ()]
        return [to_host(xp.take(part.threshold, beside(part.tp, entries - 1))), *squares, *picked]

    parts = list(zip(*tally.map(pick)))
    per_score = 3 if tally.weighted else 1
    threshold, *squares = (np.concatenate(column) for column in parts[:per_score])
    tp, fp = (np.concatenate([column[0][:1], *(n[1:] for n in column)]) for column in parts[per_score:])
    entries = np.append(0, keep(tp, fp))  # again, to let go of the slices' own ends
    coarse = Slice(tp[entries], fp[entries], tally.positives, tally.negatives)
    coarse.threshold = threshold[entries[1:] - 1]
    if squares:
        positives, negatives = (np.add.reduceat(column, entries[:-1]) for column in squares)
        coarse.squares = positives, negatives
    return coarse


def _marks(total: float, count: int, weighted: bool) -> Array:
    if not total:
        return np.empty(0)
    if not weighted and total <= count:
        return np.arange(1.0, total + 1)
    near_end = np.geomspace(total * 1e-6 if weighted else 1, total / 2, count // 4)
    even = np.linspace(0, total, count - 2 * len(near_end) + 1)[1:]
    return np.concatenate([near_end, even, total - near_end])
