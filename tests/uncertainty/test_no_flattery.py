"""No figure, interval or verdict makes a model look better, or surer, than the rows show."""

import math
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats

import cutline
from cutline import Counts, InputError
from cutline.render.view import View


def two_markers(rows=400, seed=0):
    random = np.random.default_rng(seed)
    y = random.random(rows) < 0.4
    return y, random.normal(size=rows) + 1.2 * y, random.normal(size=rows) + 1.2 * y


def test_a_class_that_is_never_predicted_counts_against_the_model():
    cm = cutline.confusion(np.repeat([0, 1, 2], [90, 6, 4]), np.zeros(100, int), labels=[0, 1, 2, 3])
    assert math.isnan(cm[1].precision) and cm.left_out("precision") == [3]
    assert cm.value("macro_precision") == cm.estimate("precision").value == pytest.approx(0.9 / 3)
    assert cm.value("weighted_precision") == pytest.approx(0.81)
    assert cm.value("macro_fdr") == pytest.approx((0.1 + 1 + 1) / 3)
    assert cm.value("macro_mcc") == 0
    assert cm.estimate("precision", method="bootstrap").high < 0.5
    assert "class 1 and 2, by the model's own predictions, and averaged as 0" in cm.estimate("precision").note


def test_a_class_without_rows_is_left_out_only_where_that_leaves_the_metric_undefined():
    cm = cutline.confusion([0, 0, 1, 1], [0, 2, 1, 1])
    assert (cm.value("macro_recall"), cm.value("macro_precision")) == (0.75, pytest.approx(2 / 3))


def test_labels_groups_and_rows_follow_the_same_rule():
    at = cutline.evaluate_multilabel([[1, 0], [0, 1], [0, 0]], [[0.9, 0.1], [0.1, 0.2], [0.1, 0.1]]).at(0.5)
    assert at.value("macro_precision") == at.value("samples_precision") == 0.5
    assert cutline.evaluate_groups([1, 0, 1, 0], [9, 1, 2, 1], by=[0, 0, 1, 1]).at(5).value("macro_precision") == 0.5


def test_the_calibration_error_of_many_classes_is_that_of_the_top_one():
    y = np.arange(400) % 50
    top = np.where(np.arange(400) < 240, y, (y + 1) % 50)
    mc = cutline.evaluate_multiclass(y, np.where(np.eye(50)[top], 0.85, 0.15 / 49))
    found = mc.estimate("ece")
    assert mc.ece == found.value == pytest.approx(0.25) and found.low < 0.25 < found.high
    assert mc.value("macro_ece") == mc.average("ece") < 0.02


def test_rare_positives_that_are_predicted_at_half_their_rate_get_a_note():
    p = np.resize([0.005, 0.01, 0.015], 30_000)
    assert (
        cutline.evaluate(np.arange(30_000) % 50 == 0, p).notes[-1].endswith("predict 300 positives, but there are 600.")
    )
    assert not any("predict" in note for note in cutline.evaluate(np.arange(30_000) % 100 == 0, p).notes)


@pytest.mark.parametrize(("hits", "trials"), [(1, 20), (2, 50), (3, 51), (1, 5000)])
def test_a_few_hits_or_misses_take_poissons_bound(hits, trials):
    counts, poisson = Counts(tp=hits, fn=trials - hits, fp=0, tn=0), stats.chi2.ppf(0.05, 2 * hits) / (2 * trials)
    assert counts.estimate("recall").low == pytest.approx(poisson)
    assert counts.estimate("miss_rate").high == pytest.approx(1 - poisson)
    assert counts.estimate("recall").high == counts.estimate("recall", method="wilson").high


@pytest.mark.parametrize("trials", [30, 200])
def test_a_proportion_has_no_dip_in_its_coverage(trials):
    found = [Counts(tp=hits, fn=trials - hits, fp=0, tn=0).estimate("recall") for hits in range(trials + 1)]
    low, high, truths = (
        np.array([e.low for e in found]),
        np.array([e.high for e in found]),
        np.geomspace(1e-4, 0.5, 999),
    )
    chances = stats.binom.pmf(np.arange(trials + 1), trials, truths[:, None])
    assert (chances * ((low <= truths[:, None]) & (truths[:, None] <= high))).sum(axis=1).min() > 0.91


def test_macro_f1_of_many_small_classes_covers_the_truth():
    random, covered = np.random.default_rng(0), 0
    for _ in range(30):
        true = random.integers(1000, size=5000)
        found = cutline.confusion(true, np.where(random.random(5000) < 0.7, true, (true + 1) % 1000)).estimate("f1")
        covered += found.low <= 0.7 <= found.high
    assert covered >= 27


def test_a_mean_over_classes_that_mostly_have_one_row_has_no_interval():
    random = np.random.default_rng(0)
    true = random.zipf(1.3, 1000) % 5000
    found = cutline.confusion(true, np.where(random.random(1000) < 0.7, true, 1)).estimate("f1")
    assert found.value > 0 and math.isnan(found.low) and "one row or none" in found.note


def test_log_loss_allows_for_a_mislabelled_row_that_was_not_seen():
    y = np.arange(300) % 2
    p = np.where(y, 1 - 1e-6, 1e-6)
    one_in_300 = -math.log(1e-6) / 300
    assert cutline.evaluate(y, p).estimate("log_loss").high > one_in_300
    assert cutline.evaluate_multiclass(y, np.c_[1 - p, p]).estimate("log_loss").high > one_in_300


def test_the_precision_of_one_flagged_row_is_not_foretold():
    cut = cutline.evaluate(*two_markers()[:2]).best_threshold("precision")
    assert cut.flagged == 1 and math.isnan(cut.expected().value) and "too few rows" in cut.expected().note
    assert cut.expected("specificity").value > 0.98


def test_the_range_of_a_cut_hardly_moves_with_the_seed():
    cut = cutline.evaluate(*two_markers(120)[:2]).best_threshold()
    ends = np.array([(found.threshold_low, found.threshold_high) for found in (cut.expected(seed=s) for s in range(8))])
    assert np.ptp(ends, axis=0).max() < 0.1 * np.ptp(ends[0])


@pytest.mark.parametrize("kind", [np.float64, np.float32])
def test_a_cut_is_printed_as_it_is_saved(kind):
    assert cutline.evaluate([0, 0, 1, 1], kind([0.1, 0.19, 0.22, 0.5])).best_threshold().threshold_text == "0.22"
    assert cutline.evaluate([0, 1], kind([0.1, 1 / 3])).best_threshold().threshold_text == "0.333333"


def test_figures_from_the_rows_that_chose_the_cut_are_marked():
    y, a, b = two_markers()
    cut, ml = cutline.evaluate(y, a).best_threshold(), cutline.evaluate_multilabel(np.c_[y, y], np.c_[a, b])
    own = ml.at({label: ev.best_threshold("f1") for label, ev in ml.items()})
    for found in (cut.estimate("f1"), cutline.evaluate(y, a).at(cut).estimate("f1"), own.estimate("f1")):
        assert "rows that chose the cut" in found.note
    assert "rows that chose the cut" in str(own)
    assert cutline.evaluate(y, b).at(cut).estimate("f1").note is ml.at(0.5).estimate("f1").note is None


def test_cuts_chosen_on_the_compared_rows_are_refused_and_those_from_other_rows_are_not():
    (y, *here), (other_y, *there) = two_markers(), two_markers(seed=1)
    models = dict(zip("ab", here))
    with pytest.raises(InputError, match="Choose the cuts on other rows"):
        cutline.compare(y, models, "recall", at={k: cutline.evaluate(y, s).best_threshold() for k, s in models.items()})
    cuts = {name: cutline.evaluate(other_y, scores).best_threshold() for name, scores in zip("ab", there)}
    assert cutline.compare(y, models, "recall", at=cuts).estimates["a"].value == cuts["a"].predict(here[0])[y].mean()


def test_a_marker_that_may_run_the_other_way_gets_no_verdict():
    y, a, b = two_markers()
    found = cutline.compare(y, {"a": a, "b": -b})
    assert found.verdict.startswith("No verdict") and math.isnan(found.pair("a", "b").p_value)
    told = cutline.compare(y, {"a": a, "b": -b}, direction={"a": "higher", "b": "lower"})
    assert told.pair("a", "b") == cutline.compare(y, {"a": a, "b": b}).pair("a", "b")
    assert "'a' is better" in cutline.compare(y, {"a": a, "b": -b}, direction="higher").verdict


def test_net_benefit_is_compared_at_its_own_risk():
    y, a, b = two_markers()
    models, key = {"a": stats.norm.cdf(a - 1), "b": stats.norm.cdf(b - 1)}, "net_benefit:0.3"
    assert cutline.compare(y, models, key).pairs == cutline.compare(y, models, key, at=0.3).pairs
    with pytest.raises(InputError, match="needs a threshold"):
        cutline.compare(y, {"a": a, "b": b}, key)


def test_each_marker_is_shown_on_its_own_rows_and_ranked_on_the_shared_ones():
    y, a, b = two_markers()
    hard = (b > 0.6) != y
    found = cutline.compare(y, {"a": a, "b": np.where(hard, np.nan, b)}, missing="drop")
    own, estimate = found.alone["a"]
    assert (own.rows, estimate.value) == (400, cutline.evaluate(y, a).auc)
    assert found.estimates["a"].value == cutline.evaluate(y[~hard], a[~hard]).auc
    assert found.scalars()["a/own_rows"] == 400 and "On its own rows" in str(found)


def test_a_pair_says_when_delongs_test_disagrees():
    random, y = np.random.default_rng(3), np.arange(100) < 50
    for _ in range(20):
        models = {"a": random.normal(size=100) + 4.5 * y, "b": random.normal(size=100) + 2.7 * y}
        ours, delong = (cutline.compare(y, models, method=method).pairs[0] for method in (None, "delong"))
        if delong.p_value < 0.05 <= ours.p_value:
            assert "DeLong's test gives p" in ours.note and "the verdict depends on the test" in ours.note
            assert cutline.compare(y, models).notes == [f"a and b: {ours.note}"]
            return
        assert ours.note is None
    pytest.fail("the two tests never disagreed")


def test_a_disagreement_that_leaves_the_verdict_is_a_detail():
    random, y = np.random.default_rng(3), np.arange(100) < 50
    for _ in range(40):
        models = {name: random.normal(size=100) + lead * y for name, lead in {"a": 4.5, "b": 2.7, "c": 2.7}.items()}
        found, delong = (cutline.compare(y, models, method=method) for method in (None, "delong"))
        ours, theirs = found.pair("a", "b"), delong.pair("a", "b")
        if theirs.p_value < 0.05 <= ours.p_value and found.verdict == delong.verdict:
            said = f"DeLong's test gives p {theirs.p_value:.3f} and this one {ours.p_value:.3f}."
            assert not found.notes and ours.note.startswith(said) and "misranked" not in ours.note
            assert f"a and b: {ours.note}" in found.report(View()).details
            return
    pytest.fail("the two tests never disagreed")


def test_the_mean_average_precision_of_many_rare_labels_covers_the_truth():
    random, covered = np.random.default_rng(0), 0

    def tagged(rows, labels):
        truth = random.random((rows, labels)) < 0.08
        return cutline.evaluate_multilabel(truth, random.normal(size=truth.shape) + truth)

    truth = tagged(1_000_000, 1).value("macro_ap")
    for _ in range(12):
        found = tagged(500, 50).estimate("macro_ap")
        covered += found.low <= truth <= found.high
    assert covered >= 10


def test_a_mean_of_totals_has_no_bias_to_reach_on_by():
    random = np.random.default_rng(0)
    points = cutline.evaluate_multilabel(random.integers(0, 2, (1000, 3)), random.random((1000, 3))).at(0.5)
    found, resampled = (points.estimate("macro_flagged", method=method) for method in (None, "bootstrap"))
    assert (found.low, found.high) == pytest.approx((resampled.low, resampled.high), rel=0.02)


def test_rows_that_are_certain_and_wrong_are_named_in_a_mean_and_never_help_a_scorer():
    random = np.random.default_rng(0)
    p = random.random(1000)
    y, rows = random.random(1000) < p, np.arange(1000)
    p = np.where(y & (rows < 200), 0.0, p)
    assert "at exactly 0" in cutline.evaluate_folds(y, p, rows % 5).estimate("calibration_slope").note
    model = SimpleNamespace(classes_=np.array([False, True]), predict_proba=lambda X: np.c_[1 - p, p])
    assert cutline.scorer("calibration_slope")(model, rows[:, None], y) == -1  # its worst


def test_a_label_with_one_negative_is_still_expected_to_be_found():
    random = np.random.default_rng(0)
    truth = np.c_[np.arange(500) > 0, random.random(500) < 0.3]
    cuts = cutline.evaluate_multilabel(truth, random.normal(2 * truth)).best_threshold("f1")
    assert cuts.expected("micro_f1").value == pytest.approx(cuts.value("micro_f1"), abs=0.02)


def test_a_zone_flags_nobody_rather_than_only_negatives():
    ev = cutline.evaluate([0, 1, 1, 0, 0, 1] + [0] * 14, [0.99, 0.9, 0.5, 0.95, 0.4, 0.3, 0.2, 0.1] + [0.45] * 12)
    assert ev.grey_zone(0.95, 0.9).flag.threshold is None
