"""The textbook's intervals, against their formulas written out."""

import math

import numpy as np
import pytest
from scipy.special import expit, logit
from scipy.stats import binomtest, norm

import cutline

TP, FP, FN, TN = 26, 14, 15, 58
TABLE = cutline.Counts(tp=TP, fp=FP, fn=FN, tn=TN)
VARIANCES = {
    "lr+": 1 / TP - 1 / (TP + FN) + 1 / FP - 1 / (FP + TN),
    "lr-": 1 / FN - 1 / (TP + FN) + 1 / TN - 1 / (FP + TN),
    "odds_ratio": 1 / TP + 1 / FP + 1 / FN + 1 / TN,
}
ARMS = np.array([-1, 1]) * norm.ppf(0.95)
RANDOM = np.random.default_rng(0)
Y = RANDOM.random(200) < 0.4
RISK, OTHER = expit(RANDOM.normal(size=(2, 200)) + Y - 0.8)


@pytest.fixture(autouse=True)
def classic():
    with cutline.reporting(level=0.9, intervals="classic"):
        yield


@pytest.mark.parametrize("key", VARIANCES)
def test_ratios_take_the_log_method(key):
    found = TABLE.estimate(key)
    assert found.method == "log"
    assert [found.low, found.high] == pytest.approx(found.value * np.exp(ARMS * math.sqrt(VARIANCES[key])))


@pytest.mark.parametrize(("key", "ratio"), [("ppv", "lr+"), ("npv", "lr-")])
def test_predictive_values_at_a_prevalence_take_the_logit_method(key, ratio):
    found = TABLE.at_prevalence(0.05).estimate(key)
    assert found.method == "logit"
    assert [found.low, found.high] == pytest.approx(expit(logit(found.value) + ARMS * math.sqrt(VARIANCES[ratio])))


def test_proportions_are_exact():
    found = TABLE.estimate("recall")
    assert (found.low, found.high) == pytest.approx(binomtest(TP, TP + FN).proportion_ci(0.9))


def test_metrics_of_scores_and_their_test():
    ev = cutline.evaluate(Y, RISK)
    assert [ev.estimate(key).method for key in ("auc", "calibration_slope", "ap")] == [
        "delong",
        "wald",
        "jackknife-wilson",
    ]
    models = {"a": RISK, "b": OTHER}
    found, of_recall = cutline.compare(Y, models), cutline.compare(Y, models, "recall", at=0.5)
    assert (of_recall.method, of_recall.estimates["a"].method) == ("mcnemar", "exact")
    with cutline.reporting(0.95, "default"):
        named = cutline.compare(Y, models, method="delong", level=0.9)
    assert (found.pairs, found.estimates) == (named.pairs, named.estimates)


def test_where_one_is_undefined_the_default_is_named():
    perfect = cutline.Counts(tp=15, fp=0, fn=5, tn=40)
    for found in (
        perfect.estimate("lr+"),
        perfect.at_prevalence(0.1).estimate("ppv"),
        cutline.evaluate(Y, Y + RISK).estimate("auc"),
    ):
        assert "wilson" in found.method and found.low < found.high and "classic interval is undefined" in found.note


def test_what_is_named_wins_and_the_block_ends():
    found = TABLE.estimate("recall", 0.5, "wilson")
    assert (found.level, found.method) == (0.5, "wilson")
    with pytest.raises(ZeroDivisionError), cutline.reporting(0.99):
        assert (TABLE.estimate("recall").level, TABLE.estimate("recall").method) == (0.99, "exact")
        1 / 0  # noqa: B018
    assert TABLE.estimate("recall").level == 0.9


@pytest.mark.parametrize("design", [{"sample_weight": RISK}, {"cluster": np.arange(200) // 2}])
def test_weights_and_clusters_are_refused(design):
    ev = cutline.evaluate(Y, RISK, **design)
    for ask in (
        ev.estimate,
        lambda: ev.at(0.5).estimate("recall"),
        lambda: cutline.compare(Y, {1: RISK, 2: OTHER}, **design),
    ):
        with pytest.raises(cutline.InputError, match="Leave out intervals='classic'"):
            ask()


def test_counts_are_no_weights():
    counts = RANDOM.integers(1, 4, 200)
    counted, repeated = (
        cutline.evaluate(Y, RISK, counts=counts),
        cutline.evaluate(Y.repeat(counts), RISK.repeat(counts)),
    )
    assert counted.at(0.5).estimate("lr+") == repeated.at(0.5).estimate("lr+")
