"""`cutline.scorer` beside scikit-learn's own scorers, and inside its tools."""

import math
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import cutline
from cutline import InputError, scorer
from cutline.stats.count_metric import CountMetric
from cutline.stats.metric import declared
from cutline.stats.ranking import RankingMetric

pytest.importorskip("sklearn")
from sklearn import config_context
from sklearn import metrics as theirs
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import make_classification, make_multilabel_classification
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import UndefinedMetricWarning, UnsetMetadataPassedError
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GridSearchCV, TunedThresholdClassifierCV, cross_validate
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC, LinearSVC

X, Y = make_classification(300, weights=[0.75], flip_y=0.2, random_state=0)
TEXT, WEIGHTS = np.array(["ok", "fraud"])[Y], 1 + np.arange(300) % 3
X3, Y3 = make_classification(300, n_classes=3, n_informative=4, random_state=0)
XL, YL = make_multilabel_classification(300, n_classes=3, allow_unlabeled=False, random_state=0)
MODEL, MODEL3 = LogisticRegression().fit(X, Y), LogisticRegression().fit(X3, Y3)
OF_DECISIONS = {"accuracy": "accuracy", "balanced_accuracy": "balanced_accuracy", "mcc": "matthews_corrcoef"}
OF_DECISIONS |= {"macro_f1": "f1_macro", "weighted_recall": "recall_weighted", "micro_precision": "precision_micro"}
OF_TWO = {"auc": "roc_auc", "ap": "average_precision", "f1": "f1", "iou": "jaccard"}
OF_TWO |= {"log_loss": "neg_log_loss", "brier": "neg_brier_score", "macro_auc": "roc_auc"}
OF_THREE = {"macro_auc": "roc_auc_ovr", "weighted_auc": "roc_auc_ovr_weighted", "top_2": "top_k_accuracy"}
OF_THREE |= {"log_loss": "neg_log_loss", "brier": "neg_brier_score"}
OF_LABELS = {
    "macro_auc": "roc_auc",
    "macro_ap": "average_precision",
    "micro_f1": "f1_micro",
    "samples_f1": "f1_samples",
}


def assert_same(key, name, model, features, y, **options):
    assert scorer(key)(model, features, y, **options) == pytest.approx(
        theirs.get_scorer(name)(model, features, y, **options)
    )


@pytest.mark.parametrize("weights", [None, WEIGHTS])
class TestBesideScikitLearn:
    @pytest.mark.parametrize(("key", "name"), (OF_DECISIONS | OF_TWO).items())
    def test_two_classes(self, key, name, weights):
        assert_same(key, name, MODEL, X, Y, sample_weight=weights)

    @pytest.mark.parametrize(("key", "name"), (OF_DECISIONS | OF_THREE).items())
    def test_three_classes(self, key, name, weights):
        assert_same(key, name, MODEL3, X3, Y3, sample_weight=weights)

    @pytest.mark.parametrize(("key", "name"), OF_LABELS.items())
    @pytest.mark.parametrize(
        "model", [OneVsRestClassifier(LinearSVC()), RandomForestClassifier(5, max_depth=3, random_state=0)], ids=type
    )
    def test_several_labels(self, key, name, model, weights):
        assert_same(key, name, model.fit(XL, YL), XL, YL, sample_weight=weights)


@pytest.mark.parametrize("metric", [m for kind in (CountMetric, RankingMetric) for m in declared(kind) if m.best])
def test_every_declared_metric_is_the_evaluations_own_with_its_sign(metric):
    ev = cutline.evaluate(TEXT, MODEL.predict_proba(X)[:, 1], "fraud")
    expected = (ev if isinstance(metric, RankingMetric) else ev.at(0.5)).value(metric)
    copy = pickle.loads(pickle.dumps(scorer(metric.name, pos_label="fraud")))
    assert copy(LogisticRegression().fit(X, TEXT), X, TEXT) == pytest.approx(metric.sign * expected)


def twice_found(counts):
    return 2 * counts.tp - counts.fp


@pytest.mark.parametrize(
    ("metric", "expected"),
    [
        ("f2", lambda ev: ev.at(0.5).fbeta(2)),
        ("partial_auc:0.1", lambda ev: ev.partial_auc(0.1)),
        ("net_benefit:0.2", lambda ev: ev.at(0.2).value("net_benefit:0.2")),
        (cutline.cost(fp=1, fn=5), lambda ev: -ev.at(0.5).fp - 5 * ev.at(0.5).fn),
        (twice_found, lambda ev: twice_found(ev.at(0.5))),
    ],
)
def test_metrics_with_parameters_and_of_ones_own(metric, expected):
    ev = cutline.evaluate(Y, MODEL.predict_proba(X)[:, 1])
    assert pickle.loads(pickle.dumps(scorer(metric)))(MODEL, X, Y) == pytest.approx(expected(ev))


def test_a_metric_declared_later_needs_no_change():
    class Lowest(RankingMetric):
        title, name, best, needs_probabilities = "Lowest probability", "lowest", "low", True

        def value(self, tally):
            return tally.extent.last

    assert scorer(Lowest())(MODEL, X, Y) == -MODEL.predict_proba(X)[:, 1].min()


@pytest.mark.parametrize("classes", [("no", "yes"), (False, True), (-1, 1), ("음성", "양성"), ("no", "Yes")])
@pytest.mark.parametrize("key", ["ap", "recall", "brier"])
def test_the_labels_imply_the_positive_class_however_they_sort(key, classes):
    y = np.array(classes)[Y]
    assert scorer(key)(LogisticRegression().fit(X, y), X, pd.Series(y)) == pytest.approx(scorer(key)(MODEL, X, Y))


@pytest.mark.parametrize("key", ["ap", "recall"])
def test_other_labels_are_asked_about(key):
    model = LinearSVC().fit(X, TEXT)
    with pytest.raises(InputError, match="pos_label='fraud' or pos_label='ok'"):
        scorer(key)(model, X, TEXT)
    assert scorer(key, pos_label="fraud")(model, X, TEXT) == pytest.approx(scorer(key)(LinearSVC().fit(X, Y), X, Y))
    with pytest.raises(InputError, match="none of the classifier's classes"):
        scorer(key, pos_label="spam")(model, X, TEXT)
    assert scorer("accuracy")(model, X, TEXT) == pytest.approx(model.score(X, TEXT))


@pytest.mark.parametrize("key", ["auc", "recall"])
def test_labels_in_another_code_than_the_classifiers_are_refused(key):
    with pytest.raises(InputError):
        scorer(key)(MODEL, X, Y + 1)


def test_a_threshold_is_of_the_probabilities_or_else_of_the_decision_function():
    flagged = MODEL.predict_proba(X)[:, 1] >= 0.2
    assert scorer("f1", threshold=0.2)(MODEL, X, Y) == pytest.approx(theirs.f1_score(Y, flagged))
    assert scorer("accuracy", threshold=0.2)(MODEL, X, Y) == pytest.approx(np.mean(flagged == Y))
    model = LinearSVC().fit(X, TEXT)
    expected = theirs.f1_score(Y, -model.decision_function(X) >= -0.3, average="macro")
    assert scorer("macro_f1", pos_label="fraud", threshold=-0.3)(model, X, TEXT) == pytest.approx(expected)


def test_one_class_of_three_against_the_rest():
    ev = cutline.evaluate(Y3 == 0, MODEL3.predict_proba(X3)[:, 0])
    assert scorer("auc", pos_label=0)(MODEL3, X3, Y3) == ev.auc
    assert scorer("log_loss", pos_label=0)(MODEL3, X3, Y3) == -ev.log_loss
    assert scorer("f1", pos_label=0, threshold=0.2)(MODEL3, X3, Y3) == ev.at(0.2).f1
    assert scorer("f1", pos_label=0)(MODEL3, X3, Y3) == pytest.approx(theirs.f1_score(Y3 == 0, MODEL3.predict(X3) == 0))


def test_a_fold_that_lacks_a_class_keeps_the_columns_apart():
    rows = Y3 != 0
    expected = theirs.log_loss(Y3[rows], MODEL3.predict_proba(X3[rows]), labels=[0, 1, 2])
    assert scorer("log_loss")(MODEL3, X3[rows], Y3[rows]) == pytest.approx(-expected)


def test_labels_at_a_threshold_sparse_or_never_seen():
    model = OneVsRestClassifier(LogisticRegression(max_iter=500)).fit(XL, sparse.csr_array(YL))
    expected = theirs.f1_score(YL, model.predict_proba(XL) >= 0.3, average="macro")
    assert scorer("macro_f1", threshold=0.3)(model, XL, pd.DataFrame(YL, columns=[*"abc"])) == pytest.approx(expected)
    assert_same("macro_f1", "f1_macro", model, XL, sparse.csr_array(YL))
    forest = RandomForestClassifier(3, random_state=0).fit(XL, YL * [0, 0, 0])
    assert scorer("macro_recall", threshold=0.5)(forest, XL, YL) == scorer("micro_precision")(forest, XL, YL) == 0


@pytest.mark.parametrize(
    ("key", "y", "expected"), [("precision", Y, 0), ("fdr", Y, -1), ("mcc", Y, 0), ("mcc", Y3, 0)], ids=range(4)
)
def test_a_model_gains_nothing_by_leaving_a_metric_undefined(key, y, expected):
    assert scorer(key)(DummyClassifier().fit(X, y), X, y) == expected


@pytest.mark.parametrize("key", ["auc", "recall"])
def test_rows_that_leave_it_undefined_give_nan_and_say_so(key):
    with pytest.warns(UndefinedMetricWarning, match="undefined on these rows"):
        assert math.isnan(scorer(key)(MODEL, X[Y == 0], Y[Y == 0]))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: scorer("acu"), "Did you mean"),
        (lambda: scorer("prevalence"), "cannot score a model"),
        (lambda: scorer("auc", threshold=0.5), "Leave out threshold="),
        (lambda: scorer("macro_f1", pos_label=1), "Leave out pos_label="),
        (lambda: scorer(cutline.cost(fn=[1, 2])), "into folds"),
        (lambda: scorer("f1", threshold=20)(MODEL, X, Y), "0 to 1"),
        (lambda: scorer("f1")(MODEL3, X3, Y3), "macro_f1"),
        (lambda: scorer("auc")(MODEL3, X3, Y3), "macro_auc"),
        (lambda: scorer("macro_f1", threshold=0.5)(MODEL3, X3, Y3), "Name one with pos_label="),
        (lambda: scorer("f1", pos_label=1)(MODEL, XL, YL), "Leave out pos_label="),
        (lambda: scorer("auc")(LinearRegression().fit(X, Y), X, Y), "classifier fitted to two or more"),
        (lambda: scorer("top_2")(make_pipeline(SVC(decision_function_shape="ovo")).fit(X3, Y3), X3, Y3), "'ovr'"),
        (lambda: scorer("auc").set_score_request(sample_weight=True), "enable_metadata_routing"),
    ],
)
def test_refusals(make, message):
    with pytest.raises(InputError, match=message):
        make()


@pytest.mark.parametrize("key", ["brier", "macro_ece", "net_benefit:0.2"])
def test_a_decision_function_is_never_read_as_probabilities(key):
    with pytest.raises(InputError, match="CalibratedClassifierCV"):
        scorer(key)(LinearSVC().fit(X, Y), X, Y)
    assert math.isfinite(scorer(key)(CalibratedClassifierCV(LinearSVC(), cv=2).fit(X, Y), X, Y))


def test_probabilities_that_round_to_one_do_not_tie_the_ranking():
    assert scorer("auc")(MODEL, X * 1e4, Y) == pytest.approx(theirs.roc_auc_score(Y, MODEL.decision_function(X * 1e4)))


def test_a_weighted_search_with_several_scorers_in_two_processes():
    def search(**scoring):
        grid = GridSearchCV(LogisticRegression(), {"C": [0.01, 1]}, scoring=scoring, refit="a", n_jobs=2, cv=3)
        found = grid.fit(X, Y, sample_weight=WEIGHTS).cv_results_
        return [*found["mean_test_a"], *found["mean_test_b"]]

    assert search(a=scorer("log_loss"), b=scorer("f1")) == pytest.approx(search(a="neg_log_loss", b="f1"))


def test_metadata_routing():
    def scores(one):
        model = LogisticRegression().set_fit_request(sample_weight=False)
        scoring = {"weighted": one().set_score_request(sample_weight="w")}
        scoring["plain"] = one().set_score_request(sample_weight=False)
        found = cross_validate(model, X, Y, scoring=scoring, params={"w": WEIGHTS}, cv=3, n_jobs=2)
        return [*found["test_weighted"], *found["test_plain"]]

    with config_context(enable_metadata_routing=True):
        assert scores(lambda: scorer("auc")) == pytest.approx(scores(lambda: theirs.get_scorer("roc_auc")))
        model = LogisticRegression().set_fit_request(sample_weight=True)
        with pytest.raises(UnsetMetadataPassedError):
            cross_validate(model, X, Y, scoring=scorer("auc"), params={"sample_weight": WEIGHTS})


@pytest.mark.parametrize(
    ("ours", "expected"),
    [
        (scorer("f1", pos_label="fraud"), theirs.make_scorer(theirs.f1_score, pos_label="fraud")),
        (scorer("mcc"), "matthews_corrcoef"),
        (scorer("error_rate"), theirs.make_scorer(theirs.zero_one_loss, greater_is_better=False)),
    ],
    ids=["f1", "mcc", "error_rate"],
)
def test_a_tuned_threshold(ours, expected):
    ours, expected = (
        TunedThresholdClassifierCV(LogisticRegression(), scoring=one, cv=2, thresholds=20).fit(X, TEXT)
        for one in (ours, expected)
    )
    assert (ours.best_threshold_, ours.best_score_) == pytest.approx((expected.best_threshold_, expected.best_score_))
    assert (ours.predict(X) == expected.predict(X)).all()


@pytest.mark.parametrize("one", [scorer("auc"), scorer("f1", threshold=0.2)], ids=repr)
def test_no_threshold_is_tuned_for_a_score_that_ignores_it(one):
    with pytest.raises(InputError, match="same at every threshold"):
        TunedThresholdClassifierCV(LogisticRegression(), scoring=one, cv=2).fit(X, Y)
