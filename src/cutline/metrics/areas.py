"""The areas under the ROC and precision-recall curves."""

from typing import Any

from cutline.errors import InputError
from cutline.inputs.tables import is_table
from cutline.metrics.binary import count_scores, greater_class, named_of_two
from cutline.metrics.conventions import check_choice, warn, warn_undefined
from cutline.stats.precision_recall import PrecisionRecallMetrics
from cutline.stats.roc import RocMetrics, partial_auc

AVERAGES = ("macro", "weighted", "micro", "samples", None)


def roc_auc_score(
    y_true: Any,
    y_score: Any,
    *,
    average: str | None = "macro",
    sample_weight: Any = None,
    max_fpr: float | None = None,
    multi_class: str = "raise",
    labels: Any = None,
) -> Any:
    """Area under the ROC curve. Of two classes, the greater is positive. NaN, with a warning, if one is absent.

    `max_fpr` gives the standardized partial area. A table of 0 and 1 in `y_true` is multilabel. For several classes,
    `y_score` has a column of probabilities for each in sorted order, and `multi_class` is "ovr" or "ovo".

    >>> roc_auc_score([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
    0.75
    """
    if average != "macro" or multi_class != "raise":
        check_choice("average", average, AVERAGES)
        check_choice("multi_class", multi_class, ("ovr", "ovo", "raise"))
    metric = RocMetrics.auc if max_fpr is None or max_fpr == 1 else partial_auc(max_fpr, standardized=True)
    if is_table(y_score):
        from cutline.metrics.score_tables import multiclass_auc, multilabel_area

        if is_table(y_true):
            return multilabel_area(y_true, y_score, metric, average, sample_weight)
        if metric is not RocMetrics.auc:
            raise InputError("max_fpr applies to two classes or to labels; for several classes, leave it out.")
        return multiclass_auc(y_true, y_score, labels, multi_class, average, sample_weight)
    tally = count_scores(y_true, y_score, sample_weight, None, greater_class)
    area = metric.value(tally)
    if area != area:
        warn_undefined("AUC is undefined: y_true has only one class. The result is NaN.")
    return area


def average_precision_score(
    y_true: Any, y_score: Any, *, average: str | None = "macro", pos_label: Any = 1, sample_weight: Any = None
) -> Any:
    """Area under the precision-recall steps. 0, with a warning, if no row is positive.

    For several classes or labels, `y_score` has a column for each, and `average` combines their areas.

    >>> average_precision_score([0, 1, 1, 0], [0.1, 0.4, 0.8, 0.9])
    0.5833333333333333
    """
    check_choice("average", average, AVERAGES)
    if is_table(y_score):
        from cutline.metrics.score_tables import multiclass_area, multilabel_area

        if pos_label != 1:
            raise InputError(f"pos_label is {pos_label!r}, but each column of scores has its own class; leave it out.")
        area = multilabel_area if is_table(y_true) else multiclass_area
        return area(y_true, y_score, PrecisionRecallMetrics.average_precision, average, sample_weight)
    tally = count_scores(y_true, y_score, sample_weight, pos_label, named_of_two)
    if not tally.positives:
        warn("Average precision is undefined: y_true has no positives. The result is 0.")
        return 0.0
    return PrecisionRecallMetrics.average_precision.value(tally)
