"""Two short summaries of a tally of probabilities: bins for a reader, and a few thousand risks for a fit."""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from cutline.arrays import Array, Floats, as_float, beside, namespace, steps, to_host
from cutline.counting.tally import Answer, Slice, Tally
from cutline.stats.arithmetic import FixedPoint, ratio
from cutline.stats.thresholds import reach

CERTAIN = 800.0  # stands for the logit of 1. No other float's comes near, and its inverse is exactly 1 again
MOST_EXACT = 1 << 15  # distinct scores
# A cell spans at most 1/512 of a logit and 1/8192 of the rows. A fit to the cells' means is then off by about 1e-8.
CELLS_A_LOGIT, CELLS_OF_ROWS = 512.0, 8192.0


def once_a_tally(function: Callable[[Tally], Answer]) -> Callable[[Tally], Answer]:
    """Keep the answer while the tally lives, for a pass over it that several metrics need."""
    answers: WeakKeyDictionary[Tally, Answer] = WeakKeyDictionary()

    @wraps(function)
    def remembered(tally: Tally) -> Answer:
        if tally not in answers:
            answers[tally] = function(tally)
        return answers[tally]

    return remembered


def logit(probability: Array) -> Array:
    """Of probabilities in order, the highest first."""
    xp = namespace(probability)
    with np.errstate(divide="ignore"):
        logits = xp.log(probability / (1 - probability))
    return logits if 0 < probability[-1] <= probability[0] < 1 else xp.clip(logits, -CERTAIN, CERTAIN)


def expit(logits: Array) -> Array:
    with np.errstate(over="ignore"):
        return 1 / (1 + namespace(logits).exp(-logits))


class Bins(NamedTuple):
    """For each bin `low <= probability < high`: its `rows`, their mean probability, and the share that is positive.

    The last bin includes its top. An empty bin has NaN for `predicted` and `observed`.
    """

    low: Floats
    high: Floats
    rows: Floats
    predicted: Floats
    observed: Floats


def even_edges(tally: Tally, bins: int) -> list[float]:
    return [edge / bins for edge in range(bins + 1)]


def quantile_edges(tally: Tally, bins: int) -> list[float]:
    """Observed scores that part the rows evenly. A tie stays in one bin, so there may be fewer bins."""
    marks = (tally.positives + tally.negatives) * np.arange(1, bins) / bins * (1 - 1e-12)  # sums of weights round

    def reaching(part: Slice) -> list[float]:
        xp, rows = namespace(part.tp), as_float(part.tp + part.fp)
        entries = to_host(xp.searchsorted(rows, beside(rows, marks)))
        inside = entries[(entries > 0) & (entries <= len(part))]
        return to_host(xp.take(as_float(part.threshold), beside(part.tp, inside - 1))).tolist()

    lows = {float(tally.extent.last), *(score for scores in tally.map(reaching) for score in scores)}
    return [*sorted(lows), float(tally.extent.first)]


def in_bins(tally: Tally, edges: Sequence[float]) -> Bins:
    fixed = FixedPoint(tally.positives + tally.negatives)
    flagged_by = reach([None, *edges[-2::-1]], tally)

    def sums(part: Slice) -> list[Array]:
        xp, rows = namespace(part.tp), part.tp + part.fp
        ends = beside(part.tp, flagged_by(part))
        predicted = fixed.running(as_float(steps(rows)) * as_float(part.threshold))
        return [steps(to_host(xp.take(running, ends)))[::-1] for running in (rows, part.tp, predicted)]

    rows, positives, predicted = (np.sum(column, axis=0) for column in zip(*tally.map(sums)))
    low, high = np.array(edges[:-1]), np.array(edges[1:])
    return Bins(low, high, rows, ratio(fixed.value(predicted), rows), ratio(positives, rows))


class Risks(NamedTuple):
    """One class's rows, on the host: at each logit their weight, and the sum of their squared weights."""

    logits: Floats
    weights: Floats
    squares: Floats

    def where(self, kept: Array) -> "Risks":
        return Risks(*(column[kept] for column in self))

    def below(self, share: float) -> float:
        """The logit at or below which lies this share of the weight. NaN if there are no rows."""
        above = self.weights.cumsum()
        return float(self.logits[above.searchsorted((1 - share) * above[-1] * (1 - 1e-12))]) if len(above) else np.nan

    @property
    def uncertain(self) -> "Risks":
        """Without the probabilities of exactly 0 or 1."""
        return self.where(abs(self.logits) < CERTAIN)


@once_a_tally
def risks_by_class(tally: Tally) -> tuple[Risks, Risks]:
    """Of the positives and of the negatives, the highest first. Of many scores, close ones are merged at their mean."""
    if tally.extent.distinct > MOST_EXACT:
        return _merged(tally)

    def columns(part: Slice) -> list[Array]:
        counts = [steps(part.tp), steps(part.fp), *part.squared_weights()]
        return [to_host(column) for column in (logit(as_float(part.threshold)), *map(as_float, counts))]

    logits, *sums = map(np.concatenate, zip(*tally.map(columns)))
    positives, negatives = (Risks(logits, *sums[side::2]).where(sums[side] > 0) for side in (0, 1))
    return positives, negatives


def _merged(tally: Tally) -> tuple[Risks, Risks]:
    """One pass, whose cells and sums do not depend on the slicing."""
    total = tally.positives + tally.negatives
    fixed, by_rows = FixedPoint(total * CERTAIN), CELLS_OF_ROWS / total

    def by_cell(part: Slice) -> list[Array]:
        xp, logits = namespace(part.tp), logit(as_float(part.threshold))
        cells = xp.floor(as_float(part.tp[1:] + part.fp[1:]) * by_rows - logits * CELLS_A_LOGIT)
        edges = np.concatenate([[0], to_host(xp.nonzero(cells[1:] != cells[:-1])[0]) + 1, [len(part)]])

        def at(column: Array, places: Array) -> Array:
            return to_host(xp.take(column, beside(part.tp, places)))

        def added(column: Array) -> Array:
            if xp is np:
                return np.add.reduceat(column, edges[:-1])
            return steps(at(xp.cumulative_sum(column, include_initial=True), edges))

        weights = [steps(at(running, edges)) for running in (part.tp, part.fp)]
        moments = [added(fixed.units(steps(as_float(running)) * logits)) for running in (part.tp, part.fp)]
        squares = map(added, part.squares) if part.squares else weights
        return [at(cells, edges[:-1]), at(logits, edges[:-1]), at(logits, edges[1:] - 1), *weights, *moments, *squares]

    cells, tops, bottoms, *columns = map(np.concatenate, zip(*tally.map(by_cell)))
    starts = np.flatnonzero(np.append(True, cells[1:] != cells[:-1]))  # a cell may straddle slices
    tops, bottoms = tops[starts], np.minimum.reduceat(bottoms, starts)

    def of_class(side: int) -> Risks:
        weights, moments, squares = (np.add.reduceat(column, starts) for column in columns[side::2])
        means = ratio(fixed.value(moments), weights).clip(bottoms, tops)  # so a cell of one score keeps it exactly
        return Risks(means, as_float(weights), as_float(squares)).where(weights > 0)

    return of_class(0), of_class(1)


class Certain(NamedTuple):
    """The rows, or their weight, with a probability of exactly 0 or 1, and those of them that are wrong."""

    zeros: float
    ones: float
    wrong: float


def certain_rows(tally: Tally) -> Certain:
    zero = type(tally.positives)(0)
    if tally.extent.last > 0 and tally.extent.first < 1:
        return Certain(zero, zero, zero)
    (missed, found), (cleared, false) = (
        [type(zero)(one.weights[one.logits == end].sum()) for end in (-CERTAIN, CERTAIN)]
        for one in risks_by_class(tally)
    )
    return Certain(missed + cleared, found + false, missed + false)
