"""Average precision: the area under the precision-recall steps."""

import math
from itertools import accumulate

import numpy as np

from cutline.arrays import Array, Values, as_float, at_least, namespace, steps
from cutline.counting.tally import Slice, Tally
from cutline.stats.arithmetic import FixedPoint, by_line
from cutline.stats.metric import Declared
from cutline.stats.ranking import ByClass, Influence, RankingMetric, class_sizes
from cutline.stats.roc import RocMetrics

FEW_POSITIVES, FEW_ERRORS, FEW_NEGATIVES = 30, 10, 1000  # from this many, it needs no allowance for bias
SMALLEST = 5e-324


def precision_terms(tp: Array, fp: Array) -> Array:
    """The positives at each score, times the precision there. A resample may start with scores that hold no row."""
    found = as_float(tp)
    return steps(found) * (found[..., 1:] / at_least(as_float(tp + fp)[..., 1:], SMALLEST))


class AveragePrecision(RankingMetric):
    """Precision averaged over the positives: the area under the precision-recall steps."""

    title, method = "Average precision", "jackknife-wilson"
    short_title = "Avg prec."
    takes_stacks = True

    def value(self, tally: Tally) -> Values:
        fixed = FixedPoint(tally.positives)
        units = sum(tally.map(lambda part: fixed.sum(precision_terms(part.tp, part.fp))))
        return by_line(_mean_precision, units, fixed.scale, tally.positives)

    def by_chance(self, tally: Tally) -> float:
        return tally.prevalence

    def stretches(self, positives: Array, negatives: Array) -> Array:
        """Precision is read only where there are positives."""
        return np.append(True, positives[:-1] > 0)

    def influence(self, tally: Tally, value: float) -> Influence:
        """The exact jackknife. With sampling weights, a typical row is dropped and its influence scaled."""
        positives, total = float(tally.positives), float(tally.positives + tally.negatives)
        typical = [squares / weight for weight, squares in zip((tally.positives, tally.negatives), tally.squares)]
        per_class = 1 / ((positives - typical[0]) * typical[0]), 1 / (positives * typical[1])
        fixed = FixedPoint(2 * positives)

        def changes(part: Slice) -> tuple[Array, Array, Array]:
            """At each score, were one row above it gone: the change in its term if a positive, or a negative, went."""
            tp, found = as_float(part.tp[1:]), as_float(steps(part.tp))
            flagged = tp + as_float(part.fp[1:])
            without_positive = at_least(tp - typical[0], 0.0) / at_least(flagged - typical[0], typical[0])
            without_negative = namespace(tp).clip(tp / at_least(flagged - typical[1], min(typical)), max=1.0)
            precision = tp / flagged
            return found * (without_positive - precision), found * (without_negative - precision), without_positive

        sums = tally.map(lambda part: (part.key, [fixed.sum(change) for change in changes(part)[:2]]))
        from_here_on = accumulate((pair for _, pair in reversed(sums)), lambda a, b: [a[0] + b[0], a[1] + b[1]])
        remaining = {key: pair for (key, _), pair in zip(reversed(sums), from_here_on)}

        def uncentred(part: Slice) -> tuple[Array, Array]:
            *by_class, own_term = changes(part)
            later = [
                fixed.value(as_float(left - fixed.running(change)[:-1]))
                for left, change in zip(remaining[part.key], by_class)
            ]
            return (typical[0] * (own_term - value) - later[0]) * per_class[0], -later[1] * per_class[1]

        rows = sum(class_sizes(tally))
        moment = FixedPoint(8 * (2 + math.log(rows)))  # the influences of the rows fall off like a harmonic series

        def summed(part: Slice) -> int:
            return sum(moment.sum(as_float(steps(n)) * each) for n, each in zip((part.tp, part.fp), uncentred(part)))

        mean = moment.value(sum(tally.map(summed))) / total

        def at(part: Slice) -> tuple[Array, Array]:
            of_positives, of_negatives = uncentred(part)
            return of_positives - mean, of_negatives - mean

        def bias(variance: float, sizes: ByClass) -> float:
            return _bias(tally, value, variance, sizes)

        largest = 128 / positives  # by Hardy's inequality
        return Influence(at, (largest, largest), ((rows - 1) / rows,) * 2, lambda m, n: m, bias, (), -mean * total)


def _mean_precision(units: int, scale: float, positives: float) -> float:
    """`units / scale / positives` in integers, to round only once."""
    if not positives:
        return math.nan
    (top, bottom), (scale, shrink) = positives.as_integer_ratio(), scale.as_integer_ratio()
    return min(units * bottom * shrink / (top * scale), 1.0)


def _bias(tally: Tally, value: float, variance: float, sizes: ByClass) -> float:
    """A sample with few errors, or few or heavy negatives, often lacks the negative that would rank on top."""
    errors = (1 - value) ** 2 / variance if variance else 0.0  # as many as would give this variance
    few_positives, few_errors = _fade(sizes[0], FEW_POSITIVES), _fade(errors, FEW_ERRORS)
    positive, negative = tally.positives / sizes[0], tally.negatives / sizes[1]
    few_negatives = _fade(sizes[1], min(sizes[0] / 2, FEW_NEGATIVES))
    unseen = 0.7 * max(few_errors, few_negatives) * negative + 0.2 * max(negative - positive, 0.0)
    small_sample = few_positives * (1 - value) / (2 * sizes[0])
    if unseen < 1e-9 * negative:
        return small_sample
    fixed = FixedPoint(tally.positives)
    outranked = sum(tally.map(lambda part: fixed.sum(precision_terms(as_float(part.tp), as_float(part.fp) + unseen))))
    return value - fixed.value(outranked) / tally.positives + small_sample


def _fade(count: float, enough: float) -> float:
    """1 up to half of `enough`, falling to 0 there."""
    return min(max(2 - 2 * count / enough, 0.0), 1.0)


class PrecisionRecallMetrics:
    average_precision = ap = pr_auc = auprc = Declared(AveragePrecision())


AREAS = (RocMetrics.auc, PrecisionRecallMetrics.average_precision)  # what a report opens with
