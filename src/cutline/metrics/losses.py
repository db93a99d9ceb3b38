"""Metrics that are a mean over rows of what each row's scores cost or earn."""

import math
from collections.abc import Callable
from numbers import Integral
from typing import Any

import numpy as np

from cutline.arrays import Array, as_float, dot, extremes
from cutline.errors import InputError
from cutline.inputs.columns import Column, read_numbers
from cutline.inputs.tables import is_table, read_table
from cutline.metrics.binary import named_or_greater, positive_rows
from cutline.metrics.conventions import check_choice, warn, warn_undefined
from cutline.metrics.indicators import read_dense_indicators, require_same_columns
from cutline.metrics.targets import code_by_column, line_up_on_host, read_classes, read_scores, refuse_infinite
from cutline.stats.class_scores import ClassScoreMetrics, not_probabilities, true_scores
from cutline.stats.probabilities import ProbabilityMetrics
from cutline.threads import map_threads, spans

BLOCK_CELLS = 1 << 16  # a block of rows and what is made from it stay in the cache


def log_loss(
    y_true: Any,
    y_proba: Any = None,
    *,
    normalize: bool = True,
    sample_weight: Any = None,
    labels: Any = None,
    y_pred: Any = "deprecated",
) -> float:
    """Mean surprise at the true class, in nats; without `normalize`, the sum. Probabilities are clipped by their eps.

    `y_proba` has a column for each class in sorted order, or is the probability of the greater of two classes.
    `y_pred` is its former name.

    >>> round(log_loss([0, 1], [0.5, 0.5]), 4)
    0.6931
    """
    if not (isinstance(y_pred, str) and y_pred == "deprecated"):
        if y_proba is not None:
            raise InputError("y_pred is the former name of y_proba; pass only y_proba.")
        warn("y_pred is the former name of y_proba; pass the probabilities as y_proba.", FutureWarning)
        y_proba = y_pred
    truth, scores = _read_probabilities(y_true, y_proba)
    if truth.values.ndim == 1:
        code_by_column(truth, scores, labels, sort_labels=True)
    eps = float(np.finfo(scores.values.dtype if scores.values.dtype.kind == "f" else float).eps)
    least, most = -math.log1p(-eps), -math.log(eps)

    def clipped(losses: Array) -> Array:
        return np.minimum(np.maximum(losses, least, out=losses), most, out=losses)

    def loss(true: Array, given: Array) -> Array:
        if true.ndim < given.ndim:
            return clipped(ClassScoreMetrics.log_loss.of_rows(given, true))
        if_true, if_false = ProbabilityMetrics.log_loss.losses(as_float(given))
        return (true * clipped(if_true)).sum(axis=0) if true.ndim == 2 else clipped(np.where(true, if_true, if_false))

    return _mean_over_rows(loss, truth, scores, sample_weight, normalize)


def brier_score_loss(
    y_true: Any,
    y_proba: Any,
    *,
    sample_weight: Any = None,
    pos_label: Any = None,
    labels: Any = None,
    scale_by_half: bool | str = "auto",
) -> float:
    """Mean over rows of the squared errors summed over classes; halved for two classes, or as `scale_by_half` says.

    `y_proba` has a column for each class in sorted order, or is the probability of `pos_label`.

    >>> brier_score_loss([0, 1], [0.5, 1.0])
    0.125
    """
    check_choice("scale_by_half", scale_by_half, ("auto", True, False))
    truth, scores = _read_probabilities(y_true, y_proba)
    if scores.values.ndim == 1:
        truth.values = positive_rows(truth, pos_label, named_or_greater)
    elif truth.values.ndim == 1:
        code_by_column(truth, scores, labels, sort_labels=True)

    def loss(true: Array, given: Array) -> Array:
        if true.ndim < given.ndim:
            return ClassScoreMetrics.brier.of_rows(given, true)
        if_true, if_false = ProbabilityMetrics.brier.losses(as_float(given))
        errors: Array = np.where(true, if_true, if_false)
        return errors if true.ndim == 1 else errors.sum(axis=0)

    classes_counted = 2 if scores.values.ndim == 1 else 1  # one probability errs as much for the other class
    halved = scores.values.shape[1:] < (3,) if scale_by_half == "auto" else scale_by_half
    return _mean_over_rows(loss, truth, scores, sample_weight) * classes_counted / (2 if halved else 1)


def top_k_accuracy_score(
    y_true: Any, y_score: Any, *, k: int = 2, normalize: bool = True, sample_weight: Any = None, labels: Any = None
) -> float:
    """The share of rows whose class is among their `k` highest scores; without `normalize`, their number.

    Columns are the classes in sorted order, and a tie goes to the later one. One score a row votes for the greater
    class if it is above 0.5, or above 0 where the scores are not probabilities.
    """
    if not (isinstance(k, Integral) and k >= 1):
        raise InputError(f"k is {k!r}, but must be a whole number from 1.")
    truth, scores = _read(read_classes(y_true, "y_true"), y_score, "y_score")
    refuse_infinite(scores)
    low, high = scores.ends or extremes(scores.values)
    classes = len(code_by_column(truth, scores, labels))
    if scores.values.shape[1:] == (2,) and labels is None:
        raise InputError("y_score has two columns; pass the greater class's alone, or list both classes in labels.")
    if k >= classes:
        warn_undefined(f"k={k} takes in all {classes} classes, so every row counts as right.")
    border = 0.5 if low >= 0 and high <= 1 else 0

    def hit(true: Array, given: Array) -> Array:
        if given.ndim == 1:
            return ((given > border) != true) < k
        own, later = true_scores(given, true), np.arange(classes)[:, None] > true
        return ((given > own) | ((given == own) & later)).sum(axis=0) < k

    return _mean_over_rows(hit, truth, scores, sample_weight, normalize)


def _read(truth: Column, given: Any, name: str) -> list[Column]:
    read = read_table if is_table(given) or truth.values.ndim == 2 else read_numbers
    columns = [truth, read_scores(given, name, read)]
    line_up_on_host(columns)
    return columns


def _read_probabilities(y_true: Any, y_proba: Any) -> list[Column]:
    read_truth = read_dense_indicators if is_table(y_true) else read_classes
    columns = truth, scores = _read(read_truth(y_true, "y_true"), y_proba, "y_proba")
    if truth.values.ndim == 2:
        require_same_columns(truth, scores)
    values = scores.values
    low, high = scores.ends or extremes(values)
    if low < 0 or high > 1:
        raise InputError(
            f"y_proba must hold probabilities, but runs from {low:g} to {high:g}. Pass the output of predict_proba."
        )
    if values.ndim == 2:
        score_type = scores.type_name
        if any(map_threads(lambda rows: not_probabilities(_turned(values[rows]), score_type).any(), _blocks(values))):
            warn("Some rows of y_proba do not sum to 1. They are used as they are.")
    return columns


def _blocks(scores: Array) -> list[slice]:
    return spans(len(scores), max(1024, BLOCK_CELLS * len(scores) // scores.size))


def _turned(block: Array) -> Array:
    """A row for each class, as the formulas expect."""
    return block if block.ndim == 1 else np.ascontiguousarray(block.T)


def _mean_over_rows(
    of_rows: Callable[[Array, Array], Array], truth: Column, scores: Column, sample_weight: Any, normalize: bool = True
) -> float:
    weights = None if sample_weight is None else line_up_on_host([truth, scores], sample_weight).sample_weight

    def total(rows: slice) -> float:
        values = of_rows(_turned(truth.values[rows]), _turned(scores.values[rows]))
        return float(np.add.reduce(values) if weights is None else dot(weights[rows], values))

    whole = len(scores.values) if weights is None else float(weights.sum())
    return math.fsum(map_threads(total, _blocks(scores.values))) / (whole if normalize else 1)
