"""Metrics of the ROC curve. The influences on its areas are those of DeLong, DeLong and Clarke-Pearson (1988)."""

from numbers import Real
from typing import NamedTuple

import numpy as np

from cutline.arrays import Array, Values, as_float, count_true, dot, namespace, on_host_as_numbers, steps, to_number
from cutline.counting.tally import Slice, Tally
from cutline.errors import InputError
from cutline.stats.arithmetic import by_line, ratio
from cutline.stats.metric import Declared, key_with
from cutline.stats.ranking import ByClass, Influence, RankingMetric, RocMetric, bessel_by_class, class_sizes

MOST_PAIRS = 2**62  # twice as many are past int64, from four billion rows


def twice_area(part: Slice, end: int | None = None) -> Values:
    """Twice the area under a slice, or its entries up to `end`, in pairs of a positive and a negative."""
    tp, fp = part.tp[..., :end], part.fp[..., :end]
    if np.count_nonzero(1.0 * part.positives * part.negatives >= MOST_PAIRS):
        tp, fp = as_float(tp), as_float(fp)
    return on_host_as_numbers(dot(steps(fp), tp[..., 1:] + tp[..., :-1]))


def placements(part: Slice) -> tuple[Array, Array]:
    """At each score: the share of negatives that a positive outranks, and of positives that outrank a negative."""
    tp, fp = as_float(part.tp), as_float(part.fp)
    return 1 - ratio(fp[1:] + fp[:-1], 2.0 * part.negatives), ratio(tp[1:] + tp[:-1], 2.0 * part.positives)


class Auc(RocMetric):
    """Area under the ROC curve: the chance that a random positive outranks a random negative."""

    title = "AUC"
    method, clustered_method, wald_method = "delong-wilson", "obuchowski-wilson", "delong"
    takes_stacks = True

    def value(self, tally: Tally) -> Values:
        return by_line(self._of_pairs, sum(tally.map(twice_area)), tally.positives, tally.negatives)

    def _of_pairs(self, twice: float, positives: float, negatives: float) -> float:
        least, pairs = self.bounds[0], positives * negatives
        return min(ratio((1 - least) * twice + 2 * least * pairs, 2 * pairs), 1.0)  # sums of weights round

    def influence(self, tally: Tally, value: float) -> Influence:
        least, span = self.bounds[0], 1 - self.bounds[0]
        area, per_positive, per_negative = (value - least) / span, span / tally.positives, span / tally.negatives

        def at(part: Slice) -> tuple[Array, Array]:
            of_positives, of_negatives = placements(part)
            return (of_positives - area) * per_positive, (of_negatives - area) * per_negative

        return Influence(at, (span * per_positive, span * per_negative), bessel_by_class(tally))

    def by_chance(self, tally: Tally) -> float:
        return sum(self.bounds) / 2


class Gini(Auc):
    """AUC rescaled so that chance is 0 and a perfect ranking 1."""

    title, bounds = "Gini", (-1, 1)


class Reach(NamedTuple):
    """The ROC curve up to a fall-out: twice its area in pairs, and the positives found."""

    twice_area: float
    tp: float


def up_to_fallout(tally: Tally, fallout: float) -> Reach:
    limit = fallout * tally.negatives

    def within(part: Slice) -> tuple[float, float, float]:
        """Twice the area of the whole steps, and of the one step that the limit cuts through; and the positives."""
        end = count_true(as_float(part.fp) <= limit)
        if end == 0 or end > len(part):
            return (twice_area(part), 0.0, to_number(part.tp[-1])) if end else (0, 0.0, 0)
        (tp, next_tp), (fp, next_fp) = ([to_number(n[i]) for i in (end - 1, end)] for n in (part.tp, part.fp))
        more = (next_tp - tp) * (limit - fp) / (next_fp - fp)
        return twice_area(part, end), (limit - fp) * (2 * tp + more), tp + more

    whole_steps, cut_step, found = zip(*tally.map(within))
    return Reach(sum(whole_steps) + sum(cut_step), max(found))


class PartialAuc(RocMetric):
    method, clustered_method = Auc.method, Auc.clustered_method

    def __init__(self, max_fpr: float, standardized: bool) -> None:
        self.max_fpr, self.standardized = max_fpr, standardized
        self.name = key_with("standardized_partial_auc" if standardized else "partial_auc", max_fpr)
        self.title = f"{'Standardized partial' if standardized else 'Partial'} AUC to {max_fpr:g}"
        self.bounds = (self._scaled(0.0), self._scaled(max_fpr))
        self.__doc__ = f"Area under the ROC curve up to a fall-out of {max_fpr:g}."

    def _scaled(self, area: float) -> float:
        chance = self.max_fpr**2 / 2
        return (1 + (area - chance) / (self.max_fpr - chance)) / 2 if self.standardized else area

    def value(self, tally: Tally) -> float:
        area = ratio(up_to_fallout(tally, self.max_fpr).twice_area, 2 * tally.positives * tally.negatives)
        return self._scaled(min(area, self.max_fpr))  # rounding can pass it

    def influence(self, tally: Tally, value: float) -> Influence:
        """A positive adds the fall-out that is left when it is found; a negative takes the recall it holds back."""
        limit, (least, most) = self.max_fpr, self.bounds
        scale = (most - least) / limit
        area, recall = (value - least) / scale, up_to_fallout(tally, limit).tp / tally.positives
        per_positive, per_negative = scale / tally.positives, scale / tally.negatives
        negatives = class_sizes(tally)[1]

        def at(part: Slice) -> tuple[Array, Array]:
            left = _shortfall(ratio(as_float(part.fp), part.negatives), limit)
            held_back = _shortfall(ratio(as_float(part.tp), part.positives), recall)
            return (left - area) * per_positive, (limit * recall - area - held_back) * per_negative

        def limiting(m: float, n: float) -> float:
            """The negatives within the limit. Those are spread over a little more than that share of the clusters."""
            return min(m, n, limit * min(negatives, 1.5 * n))

        largest = scale * per_positive * limit, scale * per_negative * limit
        return Influence(at, largest, bessel_by_class(tally), limiting)


def _shortfall(running: Array, limit: float) -> Array:
    """How far a rate is below `limit`, averaged over each of its steps."""
    xp, width = namespace(running), steps(running)
    gap = xp.clip(limit - running, min=0.0)
    inside = xp.where(width > 0, -steps(gap) / xp.clip(width, min=1e-300), xp.ones_like(width))
    return xp.clip(inside, max=1.0) * (gap[1:] + gap[:-1]) / 2


def partial_auc(max_fpr: float, standardized: bool = False) -> RankingMetric:
    """The metric: the ROC area up to a fall-out of `max_fpr`.

    `standardized` rescales it as McClish (1989) does, so that chance is 0.5 and a perfect ranking 1.
    """
    if not (isinstance(max_fpr, Real) and 0 < max_fpr <= 1):
        raise InputError(f"max_fpr is {max_fpr!r}, but must be above 0 and at most 1.")
    return PartialAuc(float(max_fpr), standardized)


class Ks(RocMetric):
    """Kolmogorov-Smirnov statistic: the widest gap between the two classes' score distributions."""

    title = "KS"
    interval_limits = (-1, 1)  # a gap has a sign, so its variance does not shrink toward 0

    def _widest(self, tally: Tally) -> tuple[float, float, float]:
        """The gap in pairs, and the true and false positives there."""

        def widest(part: Slice) -> tuple[float, float, float]:
            gap = abs(as_float(part.tp) * float(part.negatives) - as_float(part.fp) * float(part.positives))
            place = int(namespace(gap).argmax(gap))
            return to_number(gap[place]), to_number(part.tp[place]), to_number(part.fp[place])

        return max(tally.map(widest), key=lambda found: found[0])

    def value(self, tally: Tally) -> float:
        return min(ratio(self._widest(tally)[0], tally.positives * tally.negatives), 1.0)

    def influence(self, tally: Tally, value: float) -> Influence:
        """That of recall minus fall-out at the widest gap. Being the widest of many raises it, by a cube-root law."""
        positives, negatives, (_, tp, fp) = float(tally.positives), float(tally.negatives), self._widest(tally)
        recall, fallout, fewest_rows = tp / positives, fp / negatives, min(class_sizes(tally))
        sign = 1.0 if recall >= fallout else -1.0

        def at(part: Slice) -> tuple[Array, Array]:
            flagged = as_float((part.tp[1:] <= tp) & (part.fp[1:] <= fp))
            return (flagged - recall) * (sign / positives), (fallout - flagged) * (sign / negatives)

        def bias(variance: float, sizes: ByClass) -> float:
            return ((variance + 1 / (min(sizes) * fewest_rows)) ** 2 / value) ** (1 / 3) if value else 0.0

        return Influence(at, (1 / positives, 1 / negatives), bessel_by_class(tally), bias=bias)


class RocMetrics:
    auc = roc_auc = auroc = Declared(Auc())
    gini = Declared(Gini())
    ks = Declared(Ks())
