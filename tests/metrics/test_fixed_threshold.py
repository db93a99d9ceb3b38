"""A cut inside `FixedThresholdClassifier` flags the same rows."""

import pickle

import numpy as np
import pytest

import cutline
from cutline import InputError, Rule, fixed_threshold

pytest.importorskip("sklearn")
from sklearn.datasets import load_iris, make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import LinearSVC

X, Y = make_classification(200, weights=[0.7], flip_y=0.2, random_state=0)
TEXT = np.array(["ok", "fraud"])[Y]


class Given(LogisticRegression):
    """Its one feature is its probability, in that feature's dtype."""

    def predict_proba(self, features):
        return np.hstack([1 - features, features])


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("method", ["predict_proba", "decision_function"])
@pytest.mark.parametrize("direction", ["higher", "lower"])
@pytest.mark.parametrize("positive", ["fraud", "ok"])
def test_the_same_rows_at_observed_scores_and_at_both_ends(positive, direction, method, dtype, tmp_path):
    features = X.astype(dtype)
    model = LogisticRegression().fit(features, TEXT)
    scores, second = getattr(model, method)(features), (positive == "ok") == (direction == "higher")
    scores = scores[:, int(second)] if scores.ndim == 2 else scores if second else -scores
    assert scores.dtype == dtype
    ev = cutline.evaluate(TEXT, scores, positive, direction)
    for cut in [ev.best_threshold("f1"), *map(ev.at, [None, 0.3, scores.min(), scores.max(), *scores[:5]])]:
        cut.save(tmp_path / "cut.json")
        saved = fixed_threshold(model, cutline.load_cut(tmp_path / "cut.json"), response_method=method)
        for classifier in (fixed_threshold(model, cut), pickle.loads(pickle.dumps(saved))):
            assert type(classifier) is FixedThresholdClassifier
            assert ((classifier.predict(features) == positive) == cut.predict(scores)).all()


@pytest.mark.parametrize(("positive", "direction"), [(1, "higher"), (0, "lower")])
@pytest.mark.parametrize("threshold", [0.3, 0.7])  # float32 rounds the first up, and the second down
def test_float32_scores_that_tie_with_a_typed_threshold(threshold, positive, direction):
    features, y = np.float32([[0.1], [0.3], [0.3], [0.7], [0.7], [0.9]]), [0, 0, 1, 0, 1, 1]
    cut = cutline.evaluate(y, features[:, 0], positive, direction).at(threshold)
    flagged = fixed_threshold(Given().fit(features, y), cut).predict(features) == positive
    assert flagged.tolist() == cut.predict(features[:, 0]).tolist()


def test_a_classifier_that_is_fitted_afterwards():
    scores = LogisticRegression().fit(X, TEXT).predict_proba(X)[:, 1]
    cut = cutline.evaluate(TEXT, scores, "fraud", "lower").best_threshold()
    assert (
        (fixed_threshold(LogisticRegression(), cut).fit(X, TEXT).predict(X) == "fraud") == cut.predict(scores)
    ).all()


def test_a_saved_cut_asks_which_scores_it_is_of_only_if_it_could_be_of_either():
    rule = Rule(0.3, "higher", "1")  # as the command line saves a class
    with pytest.raises(InputError, match="response_method='predict_proba' or"):
        fixed_threshold(LogisticRegression().fit(X, Y), rule)
    for model, method in ((LinearSVC(), "decision_function"), (KNeighborsClassifier(), "predict_proba")):
        classifier = fixed_threshold(model.fit(X, Y), rule)
        assert (classifier.response_method, classifier.pos_label) == (method, 1)


def test_refusals():
    model, rule = KNeighborsClassifier().fit(X, Y), Rule(0.3, "higher", 1)
    for estimator, cut, message in [
        (model, 0.3, "best_threshold"),
        (model, Rule(30, "higher", 1), "outside 0 to 1"),
        (model, Rule(0.3, "higher", "fraud"), "none of the classifier's classes"),
        (KNeighborsClassifier(), rule, "fitted to two classes, not to none"),
        (KNeighborsClassifier().fit(*load_iris(return_X_y=True)), rule, "not to 0, 1 and 2"),
    ]:
        with pytest.raises(InputError, match=message):
            fixed_threshold(estimator, cut)


def test_a_cut_of_a_mask_must_be_told_its_class():
    from sklearn.linear_model import LogisticRegression

    features, classes = np.arange(40.0)[:, None], np.arange(40) // 20 + 1
    model = LogisticRegression().fit(features, classes)
    cut = cutline.evaluate(classes == 2, scores := model.predict_proba(features)[:, 1]).at(0.01)
    with pytest.raises(cutline.InputError, match="pos_label= which of 1 and 2"):
        cutline.fixed_threshold(model, cut)
    assert list(cutline.fixed_threshold(model, cut, pos_label=2).predict(features) == 2) == list(cut.predict(scores))
