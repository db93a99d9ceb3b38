"""Any metric as the `scoring=` of scikit-learn."""

import math
from collections.abc import Callable, Hashable
from typing import Any, Self

import numpy as np

from cutline.errors import InputError, option
from cutline.inputs.tables import is_table
from cutline.inputs.two_classes import read_class
from cutline.metrics.conventions import warn_undefined
from cutline.metrics.estimators import (
    DECISIONS,
    PROBABILITIES,
    RESPONSES,
    class_scores,
    classes_of,
    first_method,
    label_scores,
    positive_among,
)
from cutline.results.collection import Collection
from cutline.results.confusion import confusion
from cutline.results.counts import metric_of
from cutline.results.multiclass import evaluate_multiclass
from cutline.results.multilabel import evaluate_multilabel
from cutline.stats.agreement import MatrixMetric
from cutline.stats.costs import CostByRow
from cutline.stats.count_metric import CountMetric
from cutline.stats.keys import Averaged, MemberMetric, MetricLike
from cutline.stats.metric import Metric
from cutline.stats.ranking import RankingMetric, ScoreMetric
from cutline.stats.risks import certain_rows
from cutline.stats.thresholds import flags, read_threshold


def scorer(metric: MetricLike, *, pos_label: Any = None, threshold: float | None = None) -> "Scorer":
    """`metric` for `scoring=` in scikit-learn. Higher is better, so one that is best when low is negated.

    A metric at a cut judges `predict`, or with `threshold` the probabilities, or else the decision function.
    Among more than two classes, `pos_label` asks for that class against the rest.
    """
    return Scorer(metric, pos_label, threshold)


class Scorer:
    """Call it with a fitted classifier, its features and the true labels."""

    def __init__(self, metric: MetricLike, pos_label: Any, threshold: float | None) -> None:
        # Where a name has several kinds, one of the whole spares the user naming a class.
        whole = (MatrixMetric,) if pos_label is None else ()
        self.metric = found = metric_of(metric, *whole, CountMetric, RankingMetric, Metric)
        self.pos_label, self.threshold = read_class(pos_label), read_threshold(threshold)
        self._of_member = found.of if isinstance(found, Averaged) else found
        self._implied_threshold = getattr(self._of_member, "default_threshold", None) if threshold is None else None
        self._weight_request: bool | str | None = None
        if found.best is None and found.ideal is None:
            raise InputError(f"no value of {found.name} is better than another, so it cannot score a model.")
        if isinstance(self._of_member, CostByRow):
            raise InputError("a cost with one value a row cannot follow its rows into folds. Give each price a number.")
        if threshold is not None and not self._at_a_cut:
            raise InputError(f"{found.name} is read from the scores themselves. Leave out threshold=.")
        if pos_label is not None and threshold is None and not isinstance(found, MemberMetric):
            raise InputError(f"{found.name} is of all the classes together. Leave out pos_label=.")

    @property
    def _at_a_cut(self) -> bool:
        return not isinstance(self._of_member, ScoreMetric)

    @property
    def _cut(self) -> float | None:
        return self._implied_threshold if self.threshold is None else self.threshold

    def __call__(self, estimator: Any, X: Any, y_true: Any, *, sample_weight: Any = None) -> float:
        if is_table(y_true):
            value = self._of_labels(estimator, X, y_true, sample_weight)
        elif len(classes := classes_of(estimator)) < 2:
            raise InputError(f"a scorer needs a classifier fitted to two or more classes, not {estimator!r}.")
        elif self._at_a_cut:
            value = self._of_predictions(y_true, self._predict(estimator, X, classes), classes, sample_weight)
        else:
            value = self._of_scores(estimator, X, y_true, classes, sample_weight)
        if value != value:
            warn_undefined(f"{self.metric.name} is undefined on these rows, so the score is NaN. Stratify the folds.")
        return float(self.metric.merit(value))

    def _method(self, estimator: Any, usual: tuple[str, ...]) -> str:
        if self._implied_threshold is not None or getattr(self._of_member, "needs_probabilities", False):
            if not hasattr(estimator, PROBABILITIES):
                raise InputError(
                    f"{self.metric.name} needs probabilities, but {type(estimator).__name__} has no predict_proba. "
                    "Wrap it in CalibratedClassifierCV."
                )
            return PROBABILITIES
        method = first_method(estimator, usual)
        if method == PROBABILITIES and self.threshold is not None and not 0 <= self.threshold <= 1:
            raise InputError(f"{option('threshold', self.threshold)} is applied to predict_proba, so must be 0 to 1.")
        return method

    def _of_scores(self, estimator: Any, X: Any, y_true: Any, classes: list[Hashable], weights: Any) -> float:
        """Of two classes the decision function goes first, since probabilities round to ties at 0 and 1."""
        binary = len(classes) == 2
        method = self._method(estimator, (DECISIONS, PROBABILITIES) if binary else RESPONSES)
        each = evaluate_multiclass(y_true, class_scores(estimator, method, X), classes, sample_weight=weights)
        leaves_out = getattr(self.metric, "leaves_out_certain", False) and self._is_of_one_class(classes)
        if leaves_out and certain_rows(each[positive_among(classes, self.pos_label)].tally).wrong:
            return math.inf  # rows that were left out for being certain and wrong must not help
        return self._read(each, classes)

    def _read(self, each: Collection[Any], classes: list[Hashable]) -> float:
        if not (own := self._is_of_one_class(classes)):
            self._refuse_cancelling()
        return (each[positive_among(classes, self.pos_label)] if own else each).value(self.metric)

    def _refuse_cancelling(self) -> None:
        if self.metric.ideal is not None:
            raise InputError(
                f"in a mean of {self._of_member.name} over classes or labels, errors in opposite directions cancel. "
                "Score by 'macro_scaled_brier' instead."
            )

    def _is_of_one_class(self, classes: list[Hashable]) -> bool:
        return isinstance(self.metric, MemberMetric) and (len(classes) == 2 or self.pos_label is not None)

    def _predict(self, estimator: Any, X: Any, classes: list[Hashable]) -> Any:
        if self._cut is None:
            return estimator.predict(X)
        if len(classes) > 2 and not self._is_of_one_class(classes):
            raise InputError(
                f"a threshold tells one class from the rest, and here are {len(classes):,} classes. "
                "Name one with pos_label=, and a metric that it has for itself, such as 'recall'."
            )
        place = classes.index(positive_among(classes, self.pos_label))
        scores = class_scores(estimator, self._method(estimator, RESPONSES), X)[:, place]
        flagged = flags(scores, self._cut, scores.dtype.name, "higher")
        return np.asarray(classes)[np.where(flagged, place, place - 1)]  # any other class stands for the rest

    def _of_predictions(self, y_true: Any, y_pred: Any, classes: list[Hashable], weights: Any) -> float:
        # Listed classes would pass for an ordinal scale, so they are listed only where one must be there.
        labels = classes if self._is_of_one_class(classes) else None

        def read(predicted: Any) -> float:
            return self._read(confusion(y_true, predicted, labels, sample_weight=weights), classes)

        return self._judged(read, y_pred, y_true)

    def _of_labels(self, estimator: Any, X: Any, y_true: Any, weights: Any) -> float:
        def read(predicted: Any) -> float:
            return evaluate_multilabel(y_true, predicted, sample_weight=weights).at(1).value(self.metric)

        if self.pos_label is not None:
            raise InputError("each of several labels is positive where it is 1. Leave out pos_label=.")
        if self._at_a_cut and self._cut is None:
            return self._judged(read, estimator.predict(X), y_true)
        self._refuse_cancelling()
        method = self._method(estimator, RESPONSES if self._at_a_cut else (DECISIONS, PROBABILITIES))
        scores = label_scores(estimator, method, X)
        if self._at_a_cut:
            return self._judged(read, flags(scores, self._cut, scores.dtype.name, "higher"), y_true)
        return evaluate_multilabel(y_true, scores, sample_weight=weights).value(self.metric)

    def _judged(self, read: Callable[[Any], float], y_pred: Any, y_true: Any) -> float:
        """Where the model's own predictions leave the metric undefined it gets no credit, as in an average."""
        if not math.isnan(value := read(y_pred)) or math.isnan(read(y_true)):
            return value
        low, high = self.metric.bounds
        return high if self.metric.best == "low" else 0.0 if math.isfinite(low) else low

    def __repr__(self) -> str:
        options = {"pos_label": self.pos_label, "threshold": self.threshold}
        given = "".join(f", {name}={value!r}" for name, value in options.items() if value is not None)
        return f"cutline.scorer({self.metric.name!r}{given})"

    # Metadata routing

    def set_score_request(self, *, sample_weight: bool | str | None) -> Self:
        """Under metadata routing, say whether to score with `sample_weight`, or under which name it comes."""
        from sklearn import get_config

        if not get_config()["enable_metadata_routing"]:
            raise InputError("a request needs routing: call sklearn.set_config(enable_metadata_routing=True) first.")
        self._weight_request = sample_weight
        return self

    def get_metadata_routing(self) -> Any:
        from sklearn.utils.metadata_routing import MetadataRequest

        request = MetadataRequest(owner=repr(self))
        request.score.add_request(param="sample_weight", alias=self._weight_request)
        return request

    # What scikit-learn reads from a scorer without asking: the first in a search with weights and several scorers,
    # and the others in TunedThresholdClassifierCV.

    def _accept_sample_weight(self) -> bool:
        return True

    @property
    def _sign(self) -> int:
        return self.metric.sign

    @property
    def _kwargs(self) -> dict[str, Any]:
        return {"pos_label": self.pos_label}

    def _score_func(self, y_true: Any, y_pred: Any, *, pos_label: Any = None, sample_weight: Any = None) -> float:
        if not self._at_a_cut or self.threshold is not None:
            raise InputError(f"{self!r} is the same at every threshold. To tune one, use a metric at a cut, alone.")
        classes = np.union1d(y_true, y_pred).tolist()
        value = self._of_predictions(y_true, y_pred, classes, sample_weight)
        return -self._sign * math.inf if math.isnan(value) else value  # or NaN would win the search
