"""The jackknife variance of average precision, exact in two folds."""

import math
from itertools import accumulate

from cutline.arrays import Array, as_float, namespace, steps
from cutline.counting.tally import Slice, Tally
from cutline.stats.arithmetic import FixedPoint
from cutline.stats.estimate import effective_rows


def average_precision_variance(tally: Tally, average: float) -> float:
    """Needs two rows of each class. With sampling weights, a typical row is dropped and its effect scaled."""
    positives, totals = float(tally.positives), (tally.positives, tally.negatives)
    units = [squares / weight for weight, squares in zip(totals, tally.squares)]
    fixed = FixedPoint(2 * positives)

    def changes(part: Slice) -> tuple[Array, Array, Array]:
        """At each score, were one row above it gone: the change in its term if a positive, or a negative, went."""
        xp, tp, found = namespace(part.tp), as_float(part.tp[1:]), as_float(steps(part.tp))
        flagged = tp + as_float(part.fp[1:])
        without_positive = xp.clip(tp - units[0], min=0.0) / xp.clip(flagged - units[0], min=units[0])
        without_negative = xp.clip(tp / xp.clip(flagged - units[1], min=min(units)), max=1.0)
        precision = tp / flagged
        return found * (without_positive - precision), found * (without_negative - precision), without_positive

    sums = tally.map(lambda part: (part.key, [fixed.sum(change) for change in changes(part)[:2]]))
    from_here_on = list(accumulate((pair for _, pair in reversed(sums)), lambda a, b: [a[0] + b[0], a[1] + b[1]]))
    remaining = {key: pair for (key, _), pair in zip(reversed(sums), from_here_on)}
    rows = sum(effective_rows(weight, squares) for weight, squares in zip(totals, tally.squares))
    moments = FixedPoint(8 * (2 + math.log(rows)))  # the effects of the rows fall off like a harmonic series

    def spread(part: Slice) -> tuple[int, int]:
        *by_class, own_term = changes(part)
        later = [
            fixed.value(as_float(total - fixed.running(change)[:-1]))
            for total, change in zip(remaining[part.key], by_class)
        ]
        effects = (units[0] * (average - own_term) + later[0]) / (positives - units[0]), later[1] / positives
        first = second = 0
        for effect, weight, squares, unit in zip(effects, (part.tp, part.fp), part.squared_weights(), units):
            first += moments.sum(as_float(steps(weight)) * effect / unit)
            second += moments.sum(as_float(squares) * (effect / unit) ** 2)
        return first, second

    first, second = (moments.value(sum(column)) for column in zip(*tally.map(spread)))
    return max(second - first * first / rows, 0.0) * (rows - 1) / rows
