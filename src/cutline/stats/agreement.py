"""Metrics of a whole confusion matrix. They need only each class's counts, along the last axis."""

from collections.abc import Callable
from typing import Any

import numpy as np

from cutline.arrays import Array, Values
from cutline.stats.arithmetic import ratio, root
from cutline.stats.counts import Counts
from cutline.stats.metric import Metric


def _margins(classes: Counts) -> tuple[Any, Array, Array, Any]:
    """Rows called right, rows of each true and each predicted class, and all rows. Integers become exact ones."""
    exact = classes.tp.dtype.kind == "i" and classes.tp.ndim == 1
    tp, fp, true = (n.astype(object if exact else np.float64) for n in (classes.tp, classes.fp, classes.positives))
    return _sum(tp), true, tp + fp, _sum(true)


def _sum(values: Array) -> Values:
    total = values.sum(axis=-1)
    return total.item() if isinstance(total, np.generic) else total


def accuracy(classes: Counts) -> Values:
    return ratio(_sum(classes.tp), _sum(classes.positives))


def error_rate(classes: Counts) -> Values:
    return ratio(_sum(classes.fn), _sum(classes.positives))


def balanced_accuracy(classes: Counts) -> Values:
    return mean_of_defined(classes.recall)


def kappa(classes: Counts) -> Values:
    right, true, predicted, rows = _margins(classes)
    by_chance = _sum(true * predicted)
    return ratio(right * rows - by_chance, _spread(true, predicted))


def mcc(classes: Counts) -> Values:
    """Gorodkin's (2004) form for any number of classes."""
    right, true, predicted, rows = _margins(classes)
    spread = _spread(true, true) * _spread(predicted, predicted)
    agreement = (right * rows - _sum(true * predicted)) * (spread > 0)
    return root(ratio(agreement * abs(agreement), spread))


def _spread(one: Array, other: Array) -> Values:
    """The pairs of rows, one drawn from each margin, that differ in class."""
    return _sum(one * (other.sum(axis=-1, keepdims=True) - other))


def mean_of_defined(values: Array, weights: Array | None = None) -> Values:
    """The mean along the last axis of the values that are not NaN."""
    counted = ~np.isnan(values) * (1.0 if weights is None else weights)
    return ratio(_sum(np.where(counted > 0, values, 0.0) * counted), _sum(counted))


OVERALL: dict[Metric, Callable[[Counts], Values]] = {
    Counts.accuracy: accuracy,
    Counts.error_rate: error_rate,
    Counts.balanced_accuracy: balanced_accuracy,
    Counts.kappa: kappa,
    Counts.mcc: mcc,
}
