"""Metrics of the ranking as a whole: the areas under the ROC and precision-recall curves."""

import math
from functools import partial
from numbers import Real

from cutline.arrays import Array, as_float, count_true, dot, namespace, steps, to_number
from cutline.counting.tally import Slice, Tally
from cutline.errors import InputError
from cutline.stats.arithmetic import FixedPoint, ratio
from cutline.stats.metric import ScoreMetric, score_metric

MOST_PAIRS = 2**62  # twice as many are past int64, from four billion rows


def twice_area(tp: Array, fp: Array) -> Array:
    """Twice the ROC area under running counts, in pairs of a positive and a negative. A tied pair counts one half."""
    return dot(steps(fp), tp[..., 1:] + tp[..., :-1])


def _twice_area_of(part: Slice, end: int | None = None) -> float:
    tp, fp = (part.tp, part.fp) if end is None else (part.tp[:end], part.fp[:end])
    if part.positives * part.negatives >= MOST_PAIRS:
        tp, fp = as_float(tp), as_float(fp)
    return to_number(twice_area(tp, fp))


@score_metric("AUC", aliases=("roc_auc", "auroc"))
def auc(tally: Tally) -> float:
    """Area under the ROC curve: the chance that a random positive outranks a random negative."""
    return auc_of(sum(tally.map(_twice_area_of)), tally.positives, tally.negatives)


def auc_of(twice: float, positives: float, negatives: float) -> float:
    area = ratio(twice, 2 * positives * negatives)
    return 1.0 if area > 1 else area  # sums of weights round


@score_metric("Gini", bounds=(-1, 1))
def gini(tally: Tally) -> float:
    """AUC rescaled so that chance is 0 and a perfect ranking 1."""
    pairs = tally.positives * tally.negatives
    return min(ratio(sum(tally.map(_twice_area_of)) - pairs, pairs), 1.0)


def precision_terms(tp: Array, fp: Array) -> Array:
    """The positives at each score, times the precision there."""
    found = as_float(tp)
    return steps(found) * (found[..., 1:] / as_float(tp + fp)[..., 1:])


@score_metric("Average precision", aliases=("ap", "pr_auc", "auprc"))
def average_precision(tally: Tally) -> float:
    """Precision averaged over the positives: the area under the precision-recall steps."""
    fixed = FixedPoint(tally.positives)
    total = sum(tally.map(lambda part: fixed.sum(precision_terms(part.tp, part.fp))))
    return average_precision_of(total, tally.positives)


def average_precision_of(total: int, positives: float) -> float:
    """From the sum of the precision terms, in the units of `FixedPoint(positives)`."""
    if not positives:
        return math.nan
    top, bottom = positives.as_integer_ratio()
    scale, shrink = FixedPoint(positives).scale.as_integer_ratio()
    return min(total * bottom * shrink / (top * scale), 1.0)  # in integers, to round only once


@score_metric("KS")
def ks(tally: Tally) -> float:
    """Kolmogorov-Smirnov statistic: the widest gap between the two classes' score distributions."""

    def widest(part: Slice) -> float:
        gap = as_float(part.tp) * float(part.negatives) - as_float(part.fp) * float(part.positives)
        return float(namespace(gap).max(abs(gap)))

    return min(ratio(max(tally.map(widest)), tally.positives * tally.negatives), 1.0)


class PartialAuc(ScoreMetric):
    max_fpr: float
    standardized: bool


def partial_auc(max_fpr: float, standardized: bool = False) -> PartialAuc:
    """The metric: the ROC area up to a fall-out of `max_fpr`.

    `standardized` rescales it as McClish (1989) does, so that chance is 0.5 and a perfect ranking 1.
    """
    if not (isinstance(max_fpr, Real) and 0 < max_fpr <= 1):
        raise InputError(f"max_fpr is {max_fpr!r}, but must be above 0 and at most 1.")
    limit = float(max_fpr)
    bounds = (standardize(0, limit), 1.0) if standardized else (0.0, limit)
    title = f"{'Standardized partial' if standardized else 'Partial'} AUC to {limit:g}"
    declared = PartialAuc(partial(_partial_area, limit, standardized), title, bounds=bounds, name="partial_auc")
    declared.description = f"Area under the ROC curve up to a fall-out of {limit:g}."
    declared.max_fpr, declared.standardized = limit, standardized
    return declared


def standardize(area: float, max_fpr: float) -> float:
    chance = max_fpr**2 / 2
    return (1 + (area - chance) / (max_fpr - chance)) / 2


def _partial_area(max_fpr: float, standardized: bool, tally: Tally) -> float:
    limit = max_fpr * tally.negatives

    def up_to_limit(part: Slice) -> tuple[float, float]:
        """Twice the area of the whole steps, and of the one step that the limit cuts through."""
        end = count_true(as_float(part.fp) <= limit)
        if end == 0 or end > len(part):
            return _twice_area_of(part) if end else 0, 0.0
        (tp, next_tp), (fp, next_fp) = ([to_number(n[i]) for i in (end - 1, end)] for n in (part.tp, part.fp))
        width = limit - fp
        return _twice_area_of(part, end), width * (2 * tp + (next_tp - tp) * width / (next_fp - fp))

    whole_steps, cut_step = map(sum, zip(*tally.map(up_to_limit)))
    area = min(ratio(whole_steps + cut_step, 2 * tally.positives * tally.negatives), max_fpr)  # rounding can pass it
    return standardize(area, max_fpr) if standardized else area


def missing_class(tally: Tally) -> str:
    """Why a metric of this tally is undefined."""
    return "no positives" if not tally.positives else "no negatives"
