"""A cut as scikit-learn's `FixedThresholdClassifier`."""

import math
from collections.abc import Hashable
from typing import Any

import numpy as np

from cutline.errors import InputError, listing
from cutline.metrics.conventions import check_choice
from cutline.metrics.estimators import DECISIONS, PROBABILITIES, RESPONSES, classes_of, first_method, positive_among
from cutline.results.point import Point
from cutline.results.rule import Rule
from cutline.stats.thresholds import comparable


def fixed_threshold(
    estimator: Any, cut: Point | Rule, *, response_method: str = "auto", pos_label: object = None
) -> Any:
    """A `FixedThresholdClassifier` that predicts the positive class for just the rows that `cut` flags.

    The cut is of the positive class's probability or decision function, or with `direction="lower"` of the other
    class's. `response_method` says which of the two, where the cut's own scores do not. `pos_label` names the
    classifier's positive class, where the cut was chosen on labels such as `y == 2`.
    """
    from sklearn.model_selection import FixedThresholdClassifier

    if not isinstance(cut, Point | Rule):
        raise InputError(f"cut must be one threshold from best_threshold(), at() or load_cut(), not {cut!r}.")
    check_choice("response_method", response_method, ("auto", *RESPONSES))
    rule, classes = cut.rule if isinstance(cut, Point) else cut, _two_classes(estimator, cut)
    if pos_label is None and isinstance(rule.pos_label, bool) and set(classes) != {0, 1}:
        raise InputError(f"the cut flags {rule.pos_label}. Say with pos_label= which of {listing(classes)} that is.")
    method = _method(estimator, cut, response_method)
    label = positive_among(classes, rule.pos_label if pos_label is None else pos_label)
    # Unlike NumPy's floats, Python's are compared in the dtype of the scores, as a cut compares.
    if rule.threshold is None:
        threshold = math.inf
    elif rule.direction == "higher":
        threshold = float(rule.threshold)
    elif method == DECISIONS:
        threshold = -float(rule.threshold)
    else:  # the other class is predicted from just above the cut, which float32 must not round away
        score_type = cut.evaluation.tally.score_type if isinstance(cut, Point) else "float64"
        threshold = np.nextafter(comparable(rule.threshold, score_type, "lower"), math.inf)
        label = classes[classes.index(label) - 1]
    return FixedThresholdClassifier(estimator, threshold=threshold, pos_label=label, response_method=method)


def _two_classes(estimator: Any, cut: Point | Rule) -> list[Hashable]:
    """Those of the cut's rows serve for a classifier that is yet to be fitted."""
    classes = classes_of(estimator)
    if not classes and isinstance(cut, Point) and cut.evaluation.neg_label is not None:
        classes = [cut.evaluation.neg_label, cut.evaluation.pos_label]
    if len(classes) != 2:
        raise InputError(f"a cut needs a classifier fitted to two classes, not to {listing(classes) or 'none'}.")
    return classes


def _method(estimator: Any, cut: Point | Rule, asked: str) -> str:
    """Which of the classifier's scores the cut is of. A cut without its rows shows only its threshold."""
    if isinstance(cut, Point):
        seen = [cut.evaluation.tally.extent.first, cut.evaluation.tally.extent.last]
    else:
        seen = [] if cut.threshold is None else [cut.threshold]
    offered = [name for name in RESPONSES if hasattr(estimator, name)]
    if not all(0 <= score <= 1 for score in seen):
        if asked == PROBABILITIES or offered == [PROBABILITIES]:
            raise InputError("the cut is of scores outside 0 to 1, so not of predict_proba. Choose it on those.")
        return first_method(estimator, [DECISIONS])
    if asked == "auto" and seen and isinstance(cut, Rule) and len(offered) == 2:
        raise InputError(
            f"the threshold {cut.threshold} could be of either of the classifier's scores. "
            "Say which, with response_method='predict_proba' or response_method='decision_function'."
        )
    return first_method(estimator, RESPONSES if asked == "auto" else [asked])
