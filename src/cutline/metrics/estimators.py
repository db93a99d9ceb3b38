"""What a fitted classifier of scikit-learn's kind answers, and which class each of its scores speaks for."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from cutline.arrays import Array
from cutline.errors import InputError, listing, option
from cutline.inputs.matching import ClassIndex
from cutline.inputs.two_classes import name_classes

PROBABILITIES, DECISIONS = RESPONSES = ("predict_proba", "decision_function")


def first_method(estimator: Any, names: Sequence[str]) -> str:
    for name in names:
        if hasattr(estimator, name):
            return name
    raise InputError(f"the first argument must be a classifier with {' or '.join(names)}, not {type(estimator)}.")


def classes_of(estimator: Any) -> list[Hashable]:
    return np.asarray(getattr(estimator, "classes_", ())).tolist()


def positive_among(classes: list[Hashable], pos_label: object) -> Hashable:
    """The class that was named, as the classifier spells it, or else the one of two that the labels imply."""
    if pos_label is None:
        return name_classes(classes, None, "the classifier").positive
    if (place := ClassIndex(classes, loosely=True)[pos_label]) < 0:
        raise InputError(f"{option('pos_label', pos_label)} is none of the classifier's classes, {listing(classes)}.")
    return classes[place]


def class_scores(estimator: Any, method: str, X: Any) -> Array:
    """A column for each class, which rises with it. Of two classes, a decision function speaks for the second."""
    scores = np.asarray(getattr(estimator, method)(X))
    if scores.ndim == 1:
        return np.stack([-scores, scores]).T
    if method == DECISIONS and scores.shape[1] > 2 and _scores_pairs(estimator):
        raise InputError("decision_function_shape='ovo' scores pairs of classes, not classes. Set it to 'ovr'.")
    return scores


def _scores_pairs(estimator: Any) -> bool:
    """Three classes make three pairs, so the shape does not tell."""
    settings = estimator.get_params() if hasattr(estimator, "get_params") else {}
    return any(name.endswith("decision_function_shape") and value == "ovo" for name, value in settings.items())


def label_scores(estimator: Any, method: str, X: Any) -> Array:
    """A column for each label. Some classifiers give each label a table, which lacks a class that they never saw."""
    scores = getattr(estimator, method)(X)
    if not isinstance(scores, list):
        return np.asarray(scores)
    return np.stack([table @ (classes == 1) for table, classes in zip(scores, estimator.classes_)]).T
