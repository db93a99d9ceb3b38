"""Areas for a column of scores for each class or label, averaged as scikit-learn does."""

from typing import Any

import numpy as np

from cutline.arrays import Array, first_true
from cutline.errors import InputError, listing
from cutline.inputs.columns import Column
from cutline.inputs.design import Design
from cutline.inputs.tables import read_table
from cutline.metrics.conventions import check_choice, warn, warn_undefined
from cutline.metrics.indicators import read_dense_indicators, require_same_columns
from cutline.metrics.targets import code_by_column, line_up_on_host, read_classes, refuse_infinite
from cutline.results.evaluations import ScoreColumns, by_member
from cutline.results.multiclass import Multiclass
from cutline.results.multilabel import Multilabel
from cutline.stats import areas
from cutline.stats.agreement import mean_of_defined
from cutline.stats.classes import not_probabilities
from cutline.stats.metric import ScoreMetric


def multilabel_area(y_true: Any, y_score: Any, metric: ScoreMetric, average: str | None, sample_weight: Any) -> Any:
    columns = truth, scores = [read_dense_indicators(y_true, "y_true"), read_table(y_score, "y_score")]
    require_same_columns(truth, scores)
    design = line_up_on_host(columns, sample_weight)
    refuse_infinite(scores)
    if average == "samples":
        return _mean_over_rows(truth.values, scores, metric, design)
    return _average(_members(by_member(truth.values), by_member(scores.values), design), metric, average)


def multiclass_area(y_true: Any, y_score: Any, metric: ScoreMetric, average: str | None, sample_weight: Any) -> Any:
    order, codes, scores, design = _read_multiclass(y_true, y_score, None, sample_weight)
    refuse_infinite(scores)
    if average == "samples":
        return _mean_over_rows(codes[:, None] == np.arange(len(order)), scores, metric, design)
    return _average(_classes(order, codes, scores, design), metric, average)


def multiclass_auc(
    y_true: Any, y_score: Any, labels: Any, multi_class: str, average: str | None, sample_weight: Any
) -> Any:
    order, codes, scores, design = _read_multiclass(y_true, y_score, labels, sample_weight)
    check_choice("for several classes, multi_class", multi_class, ("ovr", "ovo"))
    check_choice("for several classes, average", average, ("macro", "weighted", "micro", None))
    classes = _classes(order, codes, scores, design)
    if not classes.has_probabilities:  # which also rules out infinite scores
        refuse_infinite(scores)
        place = scores.place(first_true(not_probabilities(scores.values.T, classes.score_type)))
        raise InputError(
            f"the row of {scores.name} at {place} is not probabilities that sum to 1. Pass the output of "
            "predict_proba, or use cutline.evaluate_multiclass, which ranks any scores."
        )
    return _average(classes, areas.auc, average) if multi_class == "ovr" else _one_vs_one(classes, average, design)


def _read_multiclass(
    y_true: Any, y_score: Any, labels: Any, sample_weight: Any
) -> tuple[list[Any], Array, Column, Design]:
    columns = truth, scores = [read_classes(y_true, "y_true"), read_table(y_score, "y_score")]
    line_up_on_host(columns)
    order = code_by_column(truth, scores, labels)
    if len(order) == 2:
        raise InputError(f"{scores.name} has two columns; for two classes pass the positive one's, such as [:, 1].")
    design = line_up_on_host(columns, sample_weight)
    return order, truth.values, scores, design


def _classes(order: list[Any], codes: Array, scores: Column, design: Design) -> Multiclass:
    columns = by_member(scores.values)
    return Multiclass(order, design, "higher", scores.type_name, _codes=codes, _scores=columns)


def _members(truth: Array, scores: Array, design: Design) -> Multilabel:
    """An evaluation for each row of the two tables."""
    return Multilabel(list(range(len(truth))), design, "higher", scores.dtype.name, _truth=truth, _scores=scores)


def _average(members: ScoreColumns, metric: ScoreMetric, average: str | None) -> Any:
    if average == "micro":
        return _settled(np.array([members.average(metric, "micro")]), metric, "the pooled", ["scores"]).item()
    support = members.support if average == "weighted" else None
    if support is not None and not support.any():
        return 0.0
    values = _settled(members.values(metric), metric, members.noun, members.labels)
    return values if average is None else _mean(values, support)


def _mean_over_rows(truth: Array, scores: Column, metric: ScoreMetric, design: Design) -> float:
    values = _members(truth, scores.values, Design(truth.shape[1])).values(metric)
    rows = np.arange(len(values)) if design.kept is None else np.flatnonzero(design.kept)
    return _mean(_settled(values, metric, "the row at position", rows.tolist()), design.sample_weight)


def _settled(values: Array, metric: ScoreMetric, noun: str, names: list[Any]) -> Array:
    """An undefined AUC stays NaN, and an undefined average precision becomes 0. Both warn."""
    undefined = np.flatnonzero(np.isnan(values))
    if len(undefined):
        problem = f"{metric.title} is undefined for {noun} {listing([names[index] for index in undefined])}"
        if metric is areas.average_precision:
            warn(f"{problem}, for want of positives. It counts as 0.")
            values[undefined] = 0.0
        else:
            warn_undefined(f"{problem}, for want of positives or of negatives. It counts as NaN.")
    return values


def _mean(values: Array, weights: Array | None) -> float:
    """NaN spreads to the mean, unless it has no weight."""
    return float(values.mean() if weights is None else np.average(values[weights > 0], weights=weights[weights > 0]))


def _one_vs_one(classes: Multiclass, average: str | None, design: Design) -> float:
    if average is None:
        raise NotImplementedError("one-against-one gives only an average; Multiclass.one_vs_one holds each pair.")
    check_choice("for one-against-one, average", average, ("macro", "weighted"))
    if design.sample_weight is not None:
        raise InputError("multi_class='ovo' takes no sample_weight; cutline.evaluate_multiclass does.")
    rows_of_pair = np.add.outer(classes.support, classes.support).ravel()
    area = mean_of_defined(classes.one_vs_one.ravel(), rows_of_pair if average == "weighted" else None)
    if area != area:
        warn_undefined("AUC is undefined: y_true has only one class. The result is NaN.")
    return area
