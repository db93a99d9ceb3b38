"""The influence of each row on average precision: the exact jackknife, in one fold more than the effects take."""

import math
from itertools import accumulate

from cutline.arrays import Array, as_float, namespace, steps
from cutline.counting.tally import Slice, Tally
from cutline.stats.areas import precision_terms
from cutline.stats.arithmetic import FixedPoint
from cutline.stats.influence import Influence, Pair, class_sizes

FEW_POSITIVES, FEW_ERRORS, FEW_NEGATIVES = 30, 10, 1000  # from this many, average precision needs no allowance for bias


def on_average_precision(tally: Tally, average: float) -> Influence:
    """Needs two rows of each class. With sampling weights, a typical row is dropped and its effect scaled."""
    positives, total = float(tally.positives), float(tally.positives + tally.negatives)
    units = [squares / weight for weight, squares in zip((tally.positives, tally.negatives), tally.squares)]
    per_class = 1 / ((positives - units[0]) * units[0]), 1 / (positives * units[1])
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

    def uncentred(part: Slice) -> tuple[Array, Array]:
        *by_class, own_term = changes(part)
        later = [
            fixed.value(as_float(left - fixed.running(change)[:-1]))
            for left, change in zip(remaining[part.key], by_class)
        ]
        return (units[0] * (own_term - average) - later[0]) * per_class[0], -later[1] * per_class[1]

    rows = sum(class_sizes(tally))
    moment = FixedPoint(8 * (2 + math.log(rows)))  # the effects of the rows fall off like a harmonic series

    def summed(part: Slice) -> int:
        return sum(moment.sum(as_float(steps(n)) * effect) for n, effect in zip((part.tp, part.fp), uncentred(part)))

    mean = moment.value(sum(tally.map(summed))) / total

    def effects(part: Slice) -> tuple[Array, Array]:
        of_positives, of_negatives = uncentred(part)
        return of_positives - mean, of_negatives - mean

    def bias(variance: float, sizes: Pair) -> float:
        """A sample with few errors, or few or heavy negatives, often lacks the negative that would rank on top."""
        errors = (1 - average) ** 2 / variance if variance else 0.0  # as many as would give this variance
        few_positives, few_errors = _fade(sizes[0], FEW_POSITIVES), _fade(errors, FEW_ERRORS)
        positive, negative = positives / sizes[0], (total - positives) / sizes[1]
        few_negatives = _fade(sizes[1], min(sizes[0] / 2, FEW_NEGATIVES))
        unseen = 0.7 * max(few_errors, few_negatives) * negative + 0.2 * max(negative - positive, 0.0)
        small_sample = few_positives * (1 - average) / (2 * sizes[0])
        if unseen < 1e-9 * negative:
            return small_sample
        outranked = sum(
            tally.map(lambda part: fixed.sum(precision_terms(as_float(part.tp), as_float(part.fp) + unseen)))
        )
        return average - fixed.value(outranked) / positives + small_sample

    largest = 128 / positives  # by Hardy's inequality
    return Influence(effects, (largest, largest), ((rows - 1) / rows,) * 2, lambda m, n: m, bias)


def _fade(count: float, enough: float) -> float:
    """1 up to half of `enough`, falling to 0 there."""
    return min(max(2 - 2 * count / enough, 0.0), 1.0)
