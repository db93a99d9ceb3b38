"""The 2x2 tables where the ROC curve crosses a line. The counts are interpolated between neighbouring cuts."""

from typing import Any, NamedTuple

import numpy as np

from cutline.arrays import Array, Values, as_float, beside, namespace, running_sum, to_host, to_number
from cutline.counting.stacks import Stack
from cutline.counting.tally import Slice, Tally

CLOSE = 1e-12  # of a total. A level this near a cut is at that cut: 1 - 0.9 is not quite 0.1


class Axis(NamedTuple):
    """What rises along the curve: the true and the false positives, each times its factor."""

    per_tp: Values
    per_fp: Values

    def of(self, tp: Any, fp: Any) -> Any:
        return self.per_tp * tp + self.per_fp * fp

    def whole(self, tally: Tally) -> Values:
        return self.of(tally.positives, tally.negatives)


POSITIVES, NEGATIVES, ROWS = Axis(1.0, 0.0), Axis(0.0, 1.0), Axis(1.0, 1.0)


def steps_to(tally: Tally, axis: Axis, levels: Array, squares: bool = False) -> Array:
    """The last cut short of each level, and the next: an array of those two, of `tp` and `fp`, and of the levels.

    With `squares`, the running sums of each class's squared weights follow its counts.
    """
    order = np.argsort(levels, axis=None)
    rising, with_squares = levels.ravel()[order], squares and tally.weighted

    def found(part: Slice) -> tuple[slice, Array]:
        """Of the levels that are reached in this slice. Its own last cut comes at the end."""
        xp, ends = namespace(part.tp), [axis.of(to_number(part.tp[i]), to_number(part.fp[i])) for i in (0, -1)]
        inside, entries = slice(*rising.searchsorted(ends, "right")), np.array([len(part)])
        if inside.start < inside.stop:
            along = as_float(part.tp if axis == POSITIVES else part.fp)
            along = along if axis in (POSITIVES, NEGATIVES) else axis.of(as_float(part.tp), along)
            entries = np.append(to_host(xp.searchsorted(along, beside(along, rising[inside]))), entries)
        both = beside(part.tp, np.append(entries - 1, entries))
        columns = [part.tp, part.fp, *map(running_sum, part.squared_weights() if with_squares else ())]
        picked = np.array([to_host(xp.take(column, both)) for column in columns], np.float64)
        return inside, picked.reshape(len(columns), 2, -1).swapaxes(0, 1)

    def reaching(tp: Array, fp: Array) -> Array:
        return np.diff(rising.searchsorted(axis.of(tp, fp), "right")) > 0

    totals = [tally.positives, tally.negatives, *(tally.squares if with_squares else ())]
    cuts, above = np.zeros((2, len(totals), len(rising))), np.zeros((len(totals), 1))
    cuts[..., order[rising > 0]] = np.array(totals)[:, None]
    for inside, picked in tally.map(found) if with_squares else tally.map_some(found, reaching):
        cuts[..., order[inside]] = picked[..., :-1] + above
        above[2:] += picked[1, 2:, -1:]
    return np.tile(cuts, (1, 1 + (squares and not with_squares), 1)).reshape(2, -1, *levels.shape)


def _steps_of_lines(stack: Stack, axis: Axis, levels: Array) -> Array:
    """The same, where the last axis of the levels runs over the lines of a stack."""
    (counts,) = stack.map(lambda lines: np.array([to_host(lines.tp), to_host(lines.fp)]))
    along = axis.of(*counts.swapaxes(1, 2))
    after = np.array([np.count_nonzero(along < level, axis=0) for level in levels])
    entries = np.clip([after - 1, after], 0, len(along) - 1)
    return counts[:, np.arange(counts.shape[1]), entries].swapaxes(0, 1)


def between(cuts: Array, axis: Axis, levels: Values, near: Values = 0.0) -> Array:
    """The counts at each level, on the straight line between its two cuts."""
    (before, after), (start, end) = cuts, (axis.of(*cut[:2]) for cut in cuts)
    with np.errstate(divide="ignore", invalid="ignore"):
        inside = before + (after - before) * (levels - start) / (end - start)
    return np.where(levels >= end - near, after, np.where(levels <= start + near, before, inside))


def ends_at(tally: Tally, axis: Axis, level: Values) -> Array:
    """`tp` and `fp` of the first and of the last table at this level. They differ where the curve runs along it."""
    near = CLOSE * axis.whole(tally)
    find: Any = _steps_of_lines if isinstance(tally, Stack) else steps_to
    return between(find(tally, axis, np.array([level - near, level + near])), axis, level, near)


class Tables(NamedTuple):
    """With tp, fp, fn and tn along the last axis: the weight in each cell, and that of a typical row of it."""

    cells: Array
    typical: Array

    @property
    def padded(self) -> Array:
        """With half a row more in each cell, so that none is empty."""
        return self.cells + self.typical / 2


def cells_of(flagged: Array, totals: tuple[float, float]) -> Array:
    """From what is flagged of either class, along the first axis."""
    flagged = np.moveaxis(flagged, 0, -1)
    return np.concatenate([flagged, np.maximum(np.array(totals) - flagged, 0)], axis=-1)


def cells_at(tally: Tally, axis: Axis, levels: Array) -> tuple[Array, Array]:
    """The weight in each cell at these levels, and the sum of its squared weights."""
    near = CLOSE * axis.whole(tally)
    found = between(steps_to(tally, axis, levels + near, squares=True), axis, levels, near)
    return cells_of(found[:2], (tally.positives, tally.negatives)), cells_of(found[2:], tally.squares)


def tables_at(tally: Tally, axis: Axis, levels: Array) -> Tables:
    """For a tally with both classes. One unseen row of its class steadies a cell's typical weight."""
    cells, squares = cells_at(tally, axis, levels)
    of_class = np.tile(np.divide(tally.squares, (tally.positives, tally.negatives)), 2)
    return Tables(cells, (squares + of_class**2) / (cells + of_class))
