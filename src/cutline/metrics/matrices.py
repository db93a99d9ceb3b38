"""Confusion matrices."""

from typing import Any

import numpy as np

from cutline.arrays import Array
from cutline.errors import InputError
from cutline.inputs.columns import read_numbers
from cutline.inputs.gate import MOST_COUNTED
from cutline.metrics.conventions import check_choice, warn
from cutline.metrics.decisions import Classes, by_class, by_row, read_decisions

_SUMMED_AXES = {"true": 1, "pred": 0, "all": None}


def confusion_matrix(
    y_true: Any, y_pred: Any, *, labels: Any = None, sample_weight: Any = None, normalize: str | None = None
) -> Array:
    """Rows are true classes and columns predicted ones, sorted or as in `labels`. Other classes are left out.

    `normalize` gives shares of each row ("true"), of each column ("pred") or of everything ("all").

    >>> confusion_matrix(["cat", "dog", "dog"], ["cat", "dog", "cat"]).tolist()
    [[1, 0], [1, 1]]
    """
    matrix = Classes(y_true, y_pred, sample_weight).listed_confusion(labels).matrix
    matrix.setflags(write=True)  # it is now the caller's alone
    if len(matrix) == 1:
        warn("There is only one class, so the matrix is 1x1. For its full shape, list every class in labels.")
    if normalize is not None:
        return shares(matrix, normalize)
    if sample_weight is None or "float" in read_numbers(sample_weight, "sample_weight").type_name:
        return matrix
    if matrix.max() >= MOST_COUNTED:
        raise InputError("the whole numbers in sample_weight add up past 2**53, and cannot stay exact; pass floats.")
    return matrix.astype(np.int64)


def shares(matrix: Array, normalize: str) -> Array:
    """An empty row or column has shares of 0."""
    check_choice("normalize", normalize, (*_SUMMED_AXES, None))
    totals = matrix.sum(axis=_SUMMED_AXES[normalize], keepdims=True)
    return np.divide(matrix, totals, out=np.zeros(matrix.shape), where=totals > 0)


def multilabel_confusion_matrix(
    y_true: Any, y_pred: Any, *, sample_weight: Any = None, labels: Any = None, samplewise: bool = False
) -> Array:
    """`[[tn, fp], [fn, tp]]` for each class or label against the rest; with `samplewise`, for each row.

    >>> multilabel_confusion_matrix([[1, 0], [1, 1]], [[1, 1], [0, 1]]).tolist()
    [[[0, 0], [1, 1]], [[0, 1], [0, 1]]]
    """
    decisions = read_decisions(y_true, y_pred, sample_weight)
    counts = by_row(decisions, labels, "samplewise=True") if samplewise else by_class(decisions, labels)[2]
    cells = np.array([counts.tn, counts.fp, counts.fn, counts.tp])
    if samplewise and decisions.weights is not None:
        cells = cells * decisions.weights
    return cells.T.reshape(-1, 2, 2)
