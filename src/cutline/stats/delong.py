"""The variance of AUC, by DeLong, DeLong and Clarke-Pearson (1988)."""

from cutline.arrays import Array, as_float
from cutline.counting.tally import Slice, Tally
from cutline.stats.arithmetic import FixedPoint


def placements(part: Slice) -> tuple[Array, Array]:
    """At each score: the share of negatives that a positive outranks, and of positives that outrank a negative."""
    tp, fp = as_float(part.tp), as_float(part.fp)
    return 1 - (fp[1:] + fp[:-1]) / float(2 * part.negatives), (tp[1:] + tp[:-1]) / float(2 * part.positives)


def auc_variance(tally: Tally, auc: float) -> float:
    """Needs two rows of each class."""
    scales = [FixedPoint(squares) for squares in tally.squares]

    def spread(part: Slice) -> list[int]:
        terms = zip(scales, part.squared_weights(), placements(part))
        return [fixed.sum(as_float(squares) * (placement - auc) ** 2) for fixed, squares, placement in terms]

    sums = map(sum, zip(*tally.map(spread)))
    classes = zip(scales, sums, (tally.positives, tally.negatives), tally.squares)
    return sum(fixed.value(units) / (weight * weight - squares) for fixed, units, weight, squares in classes)
