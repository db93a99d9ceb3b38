"""Laws that every declared metric obeys, one reference value for each, and the answers of established software."""

import math
import pickle

import numpy as np
import polars as pl
import pytest
from sklearn import metrics as sklearn

import cutline
from cutline import Counts
from cutline.stats.count_metric import CountMetric
from cutline.stats.metric import declared
from cutline.stats.ranking import RankingMetric

TABLE = Counts(tp=26, fp=14, fn=15, tn=58)
BY_HAND = {
    "recall": 26 / 41,
    "specificity": 58 / 72,
    "fallout": 14 / 72,
    "miss_rate": 15 / 41,
    "precision": 26 / 40,
    "npv": 58 / 73,
    "false_discovery_rate": 14 / 40,
    "false_omission_rate": 15 / 73,
    "accuracy": 84 / 113,
    "error_rate": 29 / 113,
    "f1": 52 / 81,
    "jaccard": 26 / 55,
    "balanced_accuracy": (26 / 41 + 58 / 72) / 2,
    "youden": 26 / 41 - 14 / 72,
    "distance": math.hypot(15 / 41, 14 / 72),
    "gmean": math.sqrt(26 / 41 * 58 / 72),
    "mcc": (26 * 58 - 14 * 15) / math.sqrt(40 * 41 * 72 * 73),
    "kappa": 1 - (29 / 113) / ((40 * 72 + 41 * 73) / 113**2),
    "positive_likelihood_ratio": (26 / 41) / (14 / 72),
    "negative_likelihood_ratio": (15 / 41) / (58 / 72),
    "diagnostic_odds_ratio": (26 / 15) / (14 / 58),
    "lift": (26 / 40) / (41 / 113),
    "prevalence": 41 / 113,
    "flagged": 40,
    "flagged_share": 40 / 113,
}
of_counts = pytest.mark.parametrize("metric", declared(CountMetric), ids=lambda metric: metric.name)
of_scores = pytest.mark.parametrize("metric", declared(RankingMetric), ids=lambda metric: metric.name)
RNG = np.random.default_rng(3)
Y = RNG.random(300) < 0.4
SCORES = (1 / (1 + np.exp(-RNG.normal(size=300) - Y))).round(2)


@of_counts
def test_reference_value_under_every_name(metric):
    for name in (metric.name, *metric.aliases):
        assert TABLE.value(name) == pytest.approx(BY_HAND[metric.name], abs=1e-14)
        assert not name.isidentifier() or getattr(TABLE, name) == TABLE.value(name)


@of_counts
def test_arrays_agree_with_numbers_and_stay_in_range(metric):
    tables = np.array(list(np.ndindex(3, 3, 3, 3)))
    values = Counts(**dict(zip(("tp", "fp", "fn", "tn"), tables.T))).value(metric)
    singly = [Counts(tp=tp, fp=fp, fn=fn, tn=tn).value(metric) for tp, fp, fn, tn in tables]
    np.testing.assert_array_equal(values, singly)
    assert metric.bounds[0] <= np.nanmin(values) and np.nanmax(values) <= metric.bounds[1]


@of_counts
def test_the_curve_holds_each_point(metric):
    ev = cutline.evaluate(Y, SCORES)
    curve = ev.curve()
    np.testing.assert_array_equal(curve.value(metric), [ev.at(t).value(metric) for t in curve.threshold])
    np.testing.assert_array_equal(curve.to_polars()[metric.name], curve.to_pandas()[metric.name])


@of_scores
def test_order_of_rows_and_scale_of_weights_do_not_matter(metric):
    order, weights = RNG.permutation(300), RNG.integers(1, 4, 300)
    value = cutline.evaluate(Y.repeat(weights), SCORES.repeat(weights)).value(metric)
    assert cutline.evaluate(Y[order], SCORES[order], counts=weights[order]).value(metric) == value
    assert cutline.evaluate(Y, SCORES, sample_weight=weights / 7).value(metric) == pytest.approx(value, abs=1e-13)
    assert metric.bounds[0] <= value <= metric.bounds[1]


def test_calibration_bins_are_closed_below():
    ev = cutline.evaluate([0, 1, 1, 1], [0.0, 0.3, 0.35, 1.0])
    table = ev.calibration()
    assert table.rows.tolist() == [1, 0, 0, 2, 0, 0, 0, 0, 0, 1]
    assert (table.predicted[3], table.observed[3]) == (pytest.approx(0.325), 1)
    assert ev.ece == pytest.approx(2 * 0.675 / 4)
    assert cutline.evaluate([1, 0], [0.0, 0.5]).log_loss == math.inf


def test_a_thinned_curve_is_exact_where_it_has_points():
    ev = cutline.evaluate(np.tile(Y, 100), np.tile(SCORES, 100) + RNG.random(30_000))
    thinned = ev.curve(most=200)
    assert thinned.thinned and thinned.notes and 100 < len(thinned) <= 200
    assert thinned == ev.curve(thinned.threshold)
    assert np.diff(thinned.roc()).max() < 0.05 and thinned.recall[-1] == thinned.fallout[-1] == 1


def test_results_are_frozen_and_can_be_pickled():
    ev = cutline.evaluate(Y, SCORES)
    with pytest.raises(AttributeError, match="read-only"):
        ev.auc = 1
    cut = pickle.loads(pickle.dumps(ev.best_threshold(cutline.fbeta(2))))
    assert (cut, cut.evaluation.auc) == (ev.best_threshold("f2"), ev.auc)


def test_at_prevalence_follows_bayes():
    found, alarms = 0.05 * 26 / 41, 0.95 * 14 / 72
    assert TABLE.at_prevalence(0.05).ppv == pytest.approx(found / (found + alarms))


@pytest.mark.parametrize("name", ["asah", "two_class_example"])
def test_binary_reference_values(shared, reference, name):
    study = reference["datasets"][name]
    data = pl.read_csv(shared / "reference" / study["file"])
    for column, known in study["scores"].items():
        ev = cutline.evaluate(study["label_column"], column, data=data, pos_label=study["positive_label"])
        assert (ev.rows, ev.positives) == (study["n"], study["positives"])
        for metric in known.keys() & {"auc", "average_precision", "brier", "log_loss"}:
            assert getattr(ev, metric) == pytest.approx(known[metric], abs=1e-12)
        for area in known["partial_auc"]:
            assert ev.partial_auc(area["max_fpr"]) == pytest.approx(area["raw"], abs=1e-12)
            assert ev.partial_auc(area["max_fpr"], standardized=True) == pytest.approx(area["mcclish"], abs=1e-12)
        if half := known.get("confusion_at_half"):
            assert {key: getattr(ev.at(0.5), key) for key in half} == half


def test_multiclass_reference_values(shared, reference):
    known = reference["datasets"]["hpc_cv"]
    data = pl.read_csv(shared / "reference" / known["file"])
    mc = cutline.evaluate_multiclass("obs", known["labels"], data=data)
    cm = cutline.confusion("obs", "pred", data=data, labels=known["labels"])
    assert cm.matrix.tolist() == mc.confusion.matrix.tolist() == known["confusion_matrix"]
    found = {
        "accuracy": cm.accuracy,
        "kappa": cm.kappa,
        "mcc": cm.mcc,
        "auc_ovr_macro": mc.average("auc", "macro"),
        "auc_ovr_weighted": mc.average("auc", "weighted"),
        "auc_ovo_hand_till": mc.auc_one_vs_one,
        "log_loss_unclipped": mc.log_loss,
    }
    assert found == pytest.approx({key: known[key] for key in found}, abs=1e-12)
    for average in ("macro", "weighted"):
        assert {m: cm.average(m, average) for m in known[average]} == pytest.approx(known[average], abs=1e-12)
    for label, values in known["per_class"].items():
        rates = {metric: cm[label].value(metric) for metric in ("precision", "recall", "f1", "specificity")}
        assert rates | {"support": cm[label].positives, "auc_ovr": mc[label].auc} == pytest.approx(values, abs=1e-12)
    assert cm.most_confused(2) == [("F", "VF", 371), ("M", "F", 219)]


@pytest.mark.parametrize("rows", [300, 20_000])
@pytest.mark.parametrize("weighted", [False, True])
def test_collections_agree_with_scikit_learn(rows, weighted):
    rng = np.random.default_rng(rows)
    y, scores = rng.integers(0, 4, rows), rng.dirichlet(np.ones(4), rows)
    truth, weights = rng.random((rows, 4)) < scores, {"sample_weight": rng.random(rows) if weighted else None}
    mc, ml = cutline.evaluate_multiclass(y, scores, **weights), cutline.evaluate_multilabel(truth, scores, **weights)
    for average in ("macro", "weighted", "micro"):
        options = {"average": average, **weights}
        assert mc.average("auc", average) == pytest.approx(sklearn.roc_auc_score(np.eye(4)[y], scores, **options))
        assert mc.average("f1", average) == pytest.approx(sklearn.f1_score(y, scores.argmax(1), **options))
        assert ml.average("ap", average) == pytest.approx(sklearn.average_precision_score(truth, scores, **options))
        assert ml.at(0.3).average("f1", average) == pytest.approx(sklearn.f1_score(truth, scores >= 0.3, **options))
    assert mc.top_k(2) == pytest.approx(sklearn.top_k_accuracy_score(y, scores, k=2, **weights))
    assert mc.brier == pytest.approx(sklearn.brier_score_loss(y, scores, **weights))
    groups = cutline.evaluate_groups(truth[:, 0], scores[:, 0], y, **weights)
    assert groups.pooled.auc == pytest.approx(ml[0].auc)
    for group, auc in zip(groups, groups.values("auc")):
        inside = {"sample_weight": weights["sample_weight"][y == group]} if weighted else {}
        expected = sklearn.roc_auc_score(truth[y == group, 0], scores[y == group, 0], **inside)
        assert auc == groups[group].auc == pytest.approx(expected)


def test_top_k_shares_out_a_tie():
    assert cutline.evaluate_multiclass([0, 2], [[0.4, 0.3, 0.3]] * 2).top_k(2) == (1 + 1 / 2) / 2


def test_labels_pair_up_by_name():
    ml = cutline.evaluate_multilabel({"a": ["yes", "no"], "b": [0, 1]}, {"b": [0.1, 0.9], "a": [0.8, 0.2]})
    assert (ml.labels, ml.values("auc").tolist()) == (["a", "b"], [1, 1])


@pytest.mark.parametrize("weight", [None, "counts", "sample_weight"])
@pytest.mark.parametrize("direction", ["higher", "lower"])
def test_many_small_groups_match_their_own_evaluations(weight, direction):
    rng = np.random.default_rng(0)
    by, y, scores = rng.zipf(1.3, 40_000) % 3000, rng.random(40_000) < 0.4, rng.normal(size=40_000).round(1)
    weights = {weight: rng.integers(1, 4, 40_000)} if weight else {}
    groups = cutline.evaluate_groups(y, scores, by, direction=direction, **weights)
    for metric in ("auc", "average_precision"):
        np.testing.assert_array_equal(groups.values(metric), [member.value(metric) for _, member in groups.items()])


def test_a_curve_at_thresholds_in_any_order():
    rng = np.random.default_rng(0)
    y, scores = rng.random(200_000) < 0.4, rng.normal(size=200_000)
    thresholds = [*rng.normal(size=20), 9, -9, scores[0], scores[0]]
    higher, lower = (cutline.evaluate(y, scores, direction=way).curve(thresholds) for way in ("higher", "lower"))
    assert higher.tp.tolist() == [(scores[y] >= t).sum() for t in thresholds]
    assert lower.fp.tolist() == [(scores[~y] <= t).sum() for t in thresholds]


def test_a_polars_column_named_like_a_pattern():
    assert cutline.evaluate(pl.Series("^y.*$", ["no", None, "yes"]), [1, 2, 3], missing="drop").auc == 1


@pytest.mark.parametrize("logits", [False, True])
def test_scores_near_the_largest_float_raise_no_warning(logits):
    mc = cutline.evaluate_multiclass([0, 1], [[1.7e308, -1.7e308], [1e308, 1.7e308]], logits=logits)
    assert (mc.average("auc"), mc.has_probabilities) == (1, logits)


def test_a_light_class_is_not_lost_beside_a_heavy_one():
    cm = cutline.confusion([1, 0, 0, 0, 0], [1, 0, 0, 0, 1], sample_weight=[1e18, 1, 1, 1, 1])
    assert cm[1].specificity == 0.75


def test_a_micro_average_that_would_overflow_is_refused():
    truth = np.tile(np.eye(3), (2, 2000))
    ml = cutline.evaluate_multilabel(truth, truth, counts=[2**50] * 6)
    with pytest.raises(cutline.InputError, match="past the limit"):
        ml.average("auc", "micro")


def test_one_class_gets_no_note_about_its_auc_being_balanced_accuracy():
    assert cutline.evaluate([1, 1], [0, 1]).notes == ["No negatives: AUC and specificity are undefined."]
