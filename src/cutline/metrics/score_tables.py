"""Areas for a column of scores for each class or label, averaged as scikit-learn does."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from cutline.arrays import Array, first_true
from cutline.counting.samples import ColumnSamples, by_member
from cutline.errors import InputError, listing
from cutline.inputs.columns import Column
from cutline.inputs.design import Design
from cutline.inputs.shapes import advice_on_columns
from cutline.metrics.conventions import check_choice, warn, warn_undefined
from cutline.metrics.indicators import read_dense_indicators, require_same_columns
from cutline.metrics.targets import (
    code_by_column,
    line_up_on_host,
    read_classes,
    read_columns,
    read_scores,
    refuse_infinite,
)
from cutline.stats.arithmetic import mean_of_defined
from cutline.stats.class_scores import not_probabilities, one_vs_one
from cutline.stats.precision_recall import PrecisionRecallMetrics
from cutline.stats.ranking import RankingMetric
from cutline.stats.roc import RocMetrics


def multilabel_area(y_true: Any, y_score: Any, metric: RankingMetric, average: str | None, sample_weight: Any) -> Any:
    columns = truth, scores = [read_dense_indicators(y_true, "y_true"), read_scores(y_score, "y_score", read_columns)]
    require_same_columns(truth, scores)
    design = line_up_on_host(columns, sample_weight)
    refuse_infinite(scores)
    labels = _samples(by_member(truth.values), scores, design)
    return _average(labels, metric, average, "label", range(len(labels)))


def multiclass_area(y_true: Any, y_score: Any, metric: RankingMetric, average: str | None, sample_weight: Any) -> Any:
    order, codes, scores, design = _read_multiclass(y_true, y_score, None, sample_weight)
    refuse_infinite(scores)
    return _average(_samples(codes, scores, design), metric, average, "class", order)


def multiclass_auc(
    y_true: Any, y_score: Any, labels: Any, multi_class: str, average: str | None, sample_weight: Any
) -> Any:
    order, codes, scores, design = _read_multiclass(y_true, y_score, labels, sample_weight)
    check_choice("for several classes, multi_class", multi_class, ("ovr", "ovo"))
    check_choice("for several classes, average", average, ("macro", "weighted", "micro", None))
    classes = _samples(codes, scores, design)
    if (
        improper := not_probabilities(classes.scores, classes.score_type)
    ).any():  # which also rules out infinite scores
        refuse_infinite(scores)
        place = scores.place(first_true(improper))
        raise InputError(
            f"the row of {scores.name} at {place} is not probabilities that sum to 1. Pass the output of "
            "predict_proba, or use cutline.evaluate_multiclass, which ranks any scores."
        )
    return (
        _average(classes, RocMetrics.auc, average, "class", order)
        if multi_class == "ovr"
        else _one_vs_one(classes, average)
    )


def _read_multiclass(
    y_true: Any, y_score: Any, labels: Any, sample_weight: Any
) -> tuple[list[Any], Array, Column, Design]:
    columns = truth, scores = [read_classes(y_true, "y_true"), read_scores(y_score, "y_score", read_columns)]
    line_up_on_host(columns)
    order = code_by_column(truth, scores, labels)
    if len(order) == 2:
        raise InputError(f"{scores.name} has two columns. {advice_on_columns(scores.values, scores.name)}")
    design = line_up_on_host(columns, sample_weight)
    return order, truth.values, scores, design


def _samples(truth: Array, scores: Column, design: Design) -> ColumnSamples:
    return ColumnSamples(truth, by_member(scores.values), design, "higher", scores.type_name)


def _average(
    members: ColumnSamples, metric: RankingMetric, average: str | None, noun: str, names: Sequence[Any]
) -> Any:
    if average == "micro":
        return _settled(np.array([metric.value(members.pooled.tally)]), metric, "the pooled", ["scores"]).item()
    weights = members.support if average == "weighted" else None
    if weights is not None and not weights.any():
        return 0.0
    if average == "samples":
        weights, kept, members = members.design.sample_weight, members.design.kept, members.by_row()
        noun, names = "the row at position", range(len(members)) if kept is None else np.flatnonzero(kept).tolist()
    values = _settled(members.values(metric.value, metric.takes_stacks), metric, noun, names)
    return values if average is None else _mean(values, weights)


def _settled(values: Array, metric: RankingMetric, noun: str, names: Sequence[Any]) -> Array:
    """An undefined AUC stays NaN, and an undefined average precision becomes 0. Both warn."""
    undefined = np.flatnonzero(np.isnan(values)).tolist()
    if len(undefined):
        problem = f"{metric.title} is undefined for {noun} {listing([names[index] for index in undefined])}"
        if metric is PrecisionRecallMetrics.average_precision:
            warn(f"{problem}, for want of positives. It counts as 0.")
            values[undefined] = 0.0
        else:
            warn_undefined(f"{problem}, for want of positives or of negatives. It counts as NaN.")
    return values


def _mean(values: Array, weights: Array | None) -> float:
    """NaN spreads to the mean, unless it has no weight."""
    return float(values.mean() if weights is None else np.average(values[weights > 0], weights=weights[weights > 0]))


def _one_vs_one(classes: ColumnSamples, average: str | None) -> float:
    if average is None:
        raise NotImplementedError("one-against-one gives only an average; Multiclass.one_vs_one holds each pair.")
    check_choice("for one-against-one, average", average, ("macro", "weighted"))
    if classes.design.sample_weight is not None:
        raise InputError("multi_class='ovo' takes no sample_weight; cutline.evaluate_multiclass does.")
    rows_of_pair = np.add.outer(classes.support, classes.support).ravel()
    area = mean_of_defined(one_vs_one(classes).ravel(), rows_of_pair if average == "weighted" else None)
    if area != area:
        warn_undefined("AUC is undefined: y_true has only one class. The result is NaN.")
    return area
