"""Curves over all thresholds. A row is flagged when its score is at or above the threshold."""

import math
from collections.abc import Callable
from functools import wraps
from typing import Any

import numpy as np

from cutline.arrays import Array, as_float, dot, highest, lowest, to_host
from cutline.errors import InputError
from cutline.inputs.columns import as_numbers, read_column
from cutline.metrics.binary import count_scores, named_class
from cutline.metrics.conventions import warn, warn_undefined
from cutline.metrics.tracing import changes_recall, changes_step, trace
from cutline.stats.arithmetic import ratio
from cutline.stats.counts import TwoByTwo

Curves = tuple[Array, ...]
_ROC = TwoByTwo.fallout, TwoByTwo.recall
_PRECISION_RECALL = TwoByTwo.precision, TwoByTwo.recall
_DET = TwoByTwo.fallout, TwoByTwo.miss_rate


def roc_curve(
    y_true: Any, y_score: Any, *, pos_label: Any = None, sample_weight: Any = None, drop_intermediate: bool = True
) -> tuple[Array, Array, Array]:
    """Fall-out, recall and the thresholds, which fall from an infinite one that flags nobody.

    `drop_intermediate` leaves out each point that lies midway between its neighbours.

    >>> [column.tolist() for column in roc_curve([0, 1, 1], [0.2, 0.4, 0.9])]
    [[0.0, 0.0, 0.0, 1.0], [0.0, 0.5, 1.0, 1.0], [inf, 0.9, 0.4, 0.2]]
    """
    tally = count_scores(y_true, y_score, sample_weight, pos_label, named_class)
    if not tally.negatives:
        warn_undefined("Fall-out is undefined: y_true has no negatives. It is NaN at every threshold.")
    if not tally.positives:
        warn_undefined("Recall is undefined: y_true has no positives. It is NaN at every threshold.")
    turns = changes_step if drop_intermediate else None
    fallout, recall, thresholds = trace(tally, _ROC, turns, True, float)
    fallout[0], recall[0], thresholds[0] = ratio(0, tally.negatives), ratio(0, tally.positives), math.inf
    return fallout, recall, thresholds


def precision_recall_curve(
    y_true: Any, y_score: Any, *, pos_label: Any = None, sample_weight: Any = None, drop_intermediate: bool = False
) -> tuple[Array, Array, Array]:
    """Precision, recall and the rising thresholds. A last point, precision 1 and recall 0, has no threshold.

    `drop_intermediate` keeps only the two ends of each run of equal recall.
    """
    tally = count_scores(y_true, y_score, sample_weight, pos_label, named_class)
    turns = changes_recall if drop_intermediate else None
    precision, recall, thresholds = trace(tally, _PRECISION_RECALL, turns, True)
    if not tally.positives:
        warn("Recall is undefined: y_true has no positives. It counts as 1 at every threshold.")
        recall[:] = 1
    precision[0], recall[0] = 1, 0
    return precision[::-1], recall[::-1], thresholds[:0:-1]


def det_curve(
    y_true: Any, y_score: Any, pos_label: Any = None, sample_weight: Any = None, drop_intermediate: bool = False
) -> tuple[Array, Array, Array]:
    """Fall-out, miss rate and the rising thresholds, from the last with no miss to the first with no false alarm.

    `drop_intermediate` keeps only the two ends of each run of equal miss rate.
    """
    tally = count_scores(y_true, y_score, sample_weight, pos_label, named_class)
    positives, negatives = tally.positives, tally.negatives
    if not (positives and negatives):
        raise InputError(f"y_true has no {'negatives' if positives else 'positives'}; a DET curve needs both classes.")
    turns = changes_recall if drop_intermediate else None
    fallout, missed, thresholds = trace(tally, _DET, turns, False, float)
    fallout[0], missed[0], thresholds[0] = 0, 1, math.inf
    shown = slice(fallout.searchsorted(0.0, "right") - 1, missed.argmin() + 1)
    return fallout[shown][::-1], missed[shown][::-1], thresholds[shown][::-1]


def _formerly_positional(function: Callable[..., Curves]) -> Callable[..., Curves]:
    """scikit-learn still takes these two options by position, with a warning."""

    @wraps(function)
    def call(*given: Any, **options: Any) -> Curves:
        if len(given) not in (3, 4):
            return function(*given, **options)
        warn("Pass pos_label and sample_weight by name, not by position.", FutureWarning)
        return function(*given[:2], **dict(zip(("pos_label", "sample_weight"), given[2:])), **options)

    return call


@_formerly_positional
def confusion_matrix_at_thresholds(
    y_true: Any, y_score: Any, *, pos_label: Any = None, sample_weight: Any = None
) -> Curves:
    """tn, fp, fn and tp as floats, and the thresholds: each distinct score, from the highest."""
    tally = count_scores(y_true, y_score, sample_weight, pos_label, named_class)
    fp, tp, thresholds = tally.gather(lambda part: (as_float(part.fp[1:]), as_float(part.tp[1:]), part.threshold))
    return tally.negatives - fp, fp, tally.positives - tp, tp, thresholds


def auc(x: Any, y: Any) -> float:
    """The area under any curve, by trapezoids. `x` must never fall, or never rise.

    >>> auc([0, 0.5, 1], [0, 1, 1])
    0.75
    """
    xs, ys = _coordinates(x, "x"), _coordinates(y, "y")
    if not 1 < len(xs) == len(ys):
        raise InputError(f"x and y hold {len(xs):,} and {len(ys):,} values, but need the same number, from two.")
    widths = xs[1:] - xs[:-1]
    falls = lowest(widths) < 0
    if falls and highest(widths) > 0:
        raise InputError("x both rises and falls; sort the points by x first.")
    area = float(dot(widths, ys[1:] + ys[:-1])) / 2
    return -area if falls else area


def _coordinates(given: Any, name: str) -> Array:
    """NaN passes, so that the area under an undefined curve is NaN."""
    column = read_column(given, name)
    if column.missing is None and getattr(column.values.dtype, "kind", None) == "f":
        return as_float(to_host(column.values))
    values = as_float(to_host(as_numbers(column).values))
    return values if column.missing is None else np.where(to_host(column.missing), math.nan, values)
