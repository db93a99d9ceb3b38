"""The influence of each row on the areas under the ROC curve, by DeLong, DeLong and Clarke-Pearson (1988)."""

from cutline.arrays import Array, as_float, count_true, namespace, steps, to_number
from cutline.counting.tally import Slice, Tally
from cutline.stats.areas import PartialAuc
from cutline.stats.arithmetic import ratio
from cutline.stats.influence import Influence, bessel, class_sizes


def placements(part: Slice) -> tuple[Array, Array]:
    """At each score: the share of negatives that a positive outranks, and of positives that outrank a negative."""
    tp, fp = as_float(part.tp), as_float(part.fp)
    return 1 - ratio(fp[1:] + fp[:-1], 2.0 * part.negatives), ratio(tp[1:] + tp[:-1], 2.0 * part.positives)


def on_auc(tally: Tally, auc: float, scale: float = 1.0) -> Influence:
    """`scale` is 2 for Gini."""
    per_positive, per_negative = scale / tally.positives, scale / tally.negatives

    def effects(part: Slice) -> tuple[Array, Array]:
        of_positives, of_negatives = placements(part)
        return (of_positives - auc) * per_positive, (of_negatives - auc) * per_negative

    positives, negatives = class_sizes(tally)
    return Influence(effects, (scale * per_positive, scale * per_negative), (bessel(positives), bessel(negatives)))


def on_partial_auc(tally: Tally, metric: PartialAuc, value: float) -> Influence:
    """A positive adds the fall-out that is left when it is found; a negative takes the recall that it holds back."""
    limit, (least, most) = metric.max_fpr, metric.bounds
    scale = (most - least) / limit
    area, recall = (value - least) / scale, _recall_at(tally, limit)
    per_positive, per_negative = scale / tally.positives, scale / tally.negatives

    def effects(part: Slice) -> tuple[Array, Array]:
        left = _shortfall(ratio(as_float(part.fp), part.negatives), limit)
        held_back = _shortfall(ratio(as_float(part.tp), part.positives), recall)
        return (left - area) * per_positive, (limit * recall - area - held_back) * per_negative

    positives, negatives = class_sizes(tally)
    largest = scale * per_positive * limit, scale * per_negative * limit

    def limiting(m: float, n: float) -> float:
        """The negatives within the limit. Those are spread over a little more than that share of the clusters."""
        return min(m, n, limit * min(negatives, 1.5 * n))

    return Influence(effects, largest, (bessel(positives), bessel(negatives)), limiting)


def _shortfall(running: Array, limit: float) -> Array:
    """How far a rate is below `limit`, averaged over each of its steps."""
    xp, width = namespace(running), steps(running)
    gap = xp.clip(limit - running, min=0.0)
    inside = xp.where(width > 0, -steps(gap) / xp.clip(width, min=1e-300), xp.ones_like(width))
    return xp.clip(inside, max=1.0) * (gap[1:] + gap[:-1]) / 2


def _recall_at(tally: Tally, fallout: float) -> float:
    limit = fallout * tally.negatives

    def reached(part: Slice) -> float:
        end = count_true(as_float(part.fp) <= limit)
        if end == 0 or end > len(part):
            return to_number(part.tp[-1]) if end else 0
        (tp, next_tp), (fp, next_fp) = ([to_number(n[i]) for i in (end - 1, end)] for n in (part.tp, part.fp))
        return tp + (next_tp - tp) * (limit - fp) / (next_fp - fp)

    return max(tally.map(reached)) / tally.positives
