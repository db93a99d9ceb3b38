"""Metrics of the predictions as a whole."""

import math
from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np

from cutline.arrays import count_true
from cutline.errors import InputError, listing
from cutline.metrics.conventions import check_choice, warn, warn_undefined
from cutline.metrics.decisions import Classes, of_two, read_decisions, restrict
from cutline.metrics.indicators import Indicators
from cutline.metrics.targets import read_listed
from cutline.results.confusion import Confusion
from cutline.stats.arithmetic import ratio
from cutline.stats.count_metric import CountMetric
from cutline.stats.counts import TwoByTwo


def _right_and_wrong(decisions: Classes | Indicators) -> tuple[Any, Any]:
    if isinstance(decisions, Classes):
        return decisions.right_and_wrong()
    right, wrong = np.bincount(decisions.mistakes() > 0, decisions.weights, 2).tolist()
    return right, wrong


def _overall(confusion: Confusion, metric: CountMetric) -> float:
    """For two classes, four plain numbers give the same as arrays do, in a third of the time."""
    return metric(of_two(confusion, confusion.labels[1])) if len(confusion) == 2 else confusion.value(metric)


def accuracy_score(y_true: Any, y_pred: Any, *, normalize: bool = True, sample_weight: Any = None) -> float:
    """The share of rows called right, or without `normalize` their number. Of several labels, all must be right.

    >>> accuracy_score([0, 1, 2, 2], [0, 1, 2, 0])
    0.75
    """
    right, wrong = _right_and_wrong(read_decisions(y_true, y_pred, sample_weight))
    return right / (right + wrong) if normalize else float(right)


def zero_one_loss(y_true: Any, y_pred: Any, *, normalize: bool = True, sample_weight: Any = None) -> float:
    """The share of rows called wrong, or without `normalize` their number."""
    right, wrong = _right_and_wrong(read_decisions(y_true, y_pred, sample_weight))
    return wrong / (right + wrong) if normalize else float(wrong)


def hamming_loss(y_true: Any, y_pred: Any, *, sample_weight: Any = None) -> float:
    """The share of all labels that were called wrong. With one class a row, the error rate."""
    decisions = read_decisions(y_true, y_pred, sample_weight)
    if isinstance(decisions, Indicators):
        return float(np.average(decisions.mistakes(), weights=decisions.weights)) / len(decisions.labels)
    right, wrong = decisions.right_and_wrong()
    return wrong / (right + wrong)


def balanced_accuracy_score(y_true: Any, y_pred: Any, *, sample_weight: Any = None, adjusted: bool = False) -> float:
    """The mean recall of the true classes. `adjusted` rescales it so that chance is 0."""
    confusion = Classes(y_true, y_pred, sample_weight).confusion()
    true_classes = count_true(np.bincount(confusion.cells.true))
    if true_classes == len(confusion):
        score = _overall(confusion, TwoByTwo.balanced_accuracy)
    else:
        score = confusion.balanced_accuracy
        warn(f"No row of y_true counts for {listing(confusion.left_out('recall'))}, which the mean leaves out.")
    chance = 1 / true_classes
    return ratio(score - chance, 1 - chance) if adjusted else score


def matthews_corrcoef(y_true: Any, y_pred: Any, *, sample_weight: Any = None) -> float:
    """Matthews' correlation, for any number of classes. 0 if either side has only one class."""
    correlation = _overall(Classes(y_true, y_pred, sample_weight).confusion(), TwoByTwo.mcc)
    return correlation if correlation == correlation else 0.0


def cohen_kappa_score(
    y1: Any,
    y2: Any,
    *,
    labels: Any = None,
    weights: str | None = None,
    sample_weight: Any = None,
    replace_undefined_by: float = math.nan,
) -> float:
    """Cohen's agreement beyond chance. `weights`, "linear" or "quadratic", prices a miss by its distance in classes.

    >>> cohen_kappa_score([0, 0, 1, 1], [0, 1, 1, 1])
    0.5
    """
    check_choice("weights", weights, ("linear", "quadratic", None))
    _check_stand_in("replace_undefined_by", replace_undefined_by, -1, 1)
    confusion = Classes(y1, y2, sample_weight, ("y1", "y2")).listed_confusion(labels)
    true, predicted, _ = confusion.cells
    if len(true) < 2 and (true == predicted).all():
        reason = "y1 and y2 give every row the same class" if len(true) else "no row has listed labels on both sides"
        warn_undefined(f"Kappa is undefined: {reason}. The result is replace_undefined_by, {replace_undefined_by}.")
        return float(replace_undefined_by)
    if weights is None:
        return _overall(confusion, TwoByTwo.kappa)
    confusion.sampled.scale = np.arange(len(confusion))  # a step apart, whatever the classes are
    return confusion.value(f"{weights}_kappa")


def class_likelihood_ratios(
    y_true: Any, y_pred: Any, *, labels: Any = None, sample_weight: Any = None, replace_undefined_by: Any = math.nan
) -> tuple[float, float]:
    """LR+ and LR- of two classes. The greater is positive, unless `labels` lists the negative and then the positive.

    `replace_undefined_by` stands in for a ratio that divides by zero: NaN, 1, or `{"LR+": ..., "LR-": ...}`.

    >>> class_likelihood_ratios([0, 0, 1, 1], [0, 1, 1, 1])
    (2.0, 0.0)
    """
    stand_ins = _likelihood_stand_ins(replace_undefined_by)
    confusion = Classes(y_true, y_pred, sample_weight).confusion()
    if labels is not None and len(confusion) <= 2:
        confusion = restrict(confusion, read_listed(labels, confusion.labels))
    if len(confusion) != 2:
        raise InputError(
            f"likelihood ratios need two classes, not {listing(confusion.labels)}. If one never occurs, list both "
            "in labels."
        )
    counts = of_two(confusion, confusion.labels[1])
    if not counts.positives:
        warn_undefined("LR+ and LR- are undefined: y_true has no positives.")
    ratios = {"LR+": counts.positive_likelihood_ratio, "LR-": counts.negative_likelihood_ratio}
    for name, divisor, cell in (("LR+", counts.fp, "false positives"), ("LR-", counts.tn, "true negatives")):
        if not divisor:
            ratios[name] = float(stand_ins[name])
            warn_undefined(f"{name} is undefined: there are no {cell}. It is {ratios[name]}, by replace_undefined_by.")
    return ratios["LR+"], ratios["LR-"]


def _likelihood_stand_ins(given: Any) -> Mapping[str, float]:
    if isinstance(given, float | int | np.number) and (given != given or given == 1):
        return dict.fromkeys(("LR+", "LR-"), float(given))
    if not (isinstance(given, Mapping) and given.keys() == {"LR+", "LR-"}):
        raise InputError(f"replace_undefined_by is {given!r}; choose NaN, 1, or a dict with the keys 'LR+' and 'LR-'.")
    _check_stand_in("replace_undefined_by['LR+']", given["LR+"], 1, math.inf)
    _check_stand_in("replace_undefined_by['LR-']", given["LR-"], 0, 1)
    return given


def _check_stand_in(name: str, value: Any, low: float, high: float) -> None:
    if not (isinstance(value, Real) and (value != value or low <= float(value) <= high)):
        raise InputError(f"{name} is {value!r}, but must be NaN or a number from {low} to {high}.")
