"""A metric of the ranking is one declaration. Without an influence, it is bootstrapped everywhere."""

import math
import pickle

import numpy as np
import pytest

import cutline
from cutline.stats.metric import NAMED, Declared
from cutline.stats.ranking import RankingMetric
from cutline.stats.roc import RocMetrics

ROWS = 120
random = np.random.default_rng(2)
TRUTH = random.random((ROWS, 3)) < 0.4
SCORES = (0.3 * TRUTH + 0.7 * random.random((ROWS, 3))).round(2)
Y, S, GROUP = TRUTH[:, 0], SCORES[:, 0], np.arange(ROWS) % 3
DESIGNS = {
    "plain": {},
    "weights": {"sample_weight": random.random(ROWS) + 0.1},
    "counts": {"counts": random.integers(1, 4, ROWS)},
    "clusters": {"cluster": np.arange(ROWS) // 2},
}
every_design = pytest.mark.parametrize("design", DESIGNS.values(), ids=DESIGNS)


class MeanGap(RankingMetric):
    """The positives' mean score less the negatives'."""

    title, bounds = "Mean gap", (-1, 1)

    def value(self, tally):
        scores, positives, negatives = tally.by_score()
        if not (tally.positives and tally.negatives):
            return math.nan
        return float(scores @ positives / tally.positives - scores @ negatives / tally.negatives)


@pytest.fixture(autouse=True)
def declared(monkeypatch):
    class Metrics:
        mean_gap = tjur = Declared(MeanGap())

    monkeypatch.setattr(RocMetrics, "mean_gap", vars(Metrics)["mean_gap"], raising=False)
    yield
    del NAMED["mean_gap"], NAMED["tjur"]


def weights_of(design):
    return design.get("sample_weight", design.get("counts", np.ones(ROWS)))


def gap(truth, scores, weights):
    return np.average(scores, weights=weights * truth) - np.average(scores, weights=weights * ~truth)


def check(found, value):
    assert (found.value, found.method) == (pytest.approx(value), "bootstrap")
    assert found.low < found.value < found.high


@every_design
def test_it_has_an_attribute_a_key_and_an_interval(design):
    ev, value = cutline.evaluate(Y, S, **design), gap(Y, S, weights_of(design))
    assert ev.scalars("tjur") == {"mean_gap": ev.mean_gap}
    check(ev.estimate("mean_gap", resamples=50), value)
    assert pickle.loads(pickle.dumps(ev)).mean_gap == pytest.approx(value)


def test_its_standard_error_is_that_of_two_means():
    se = math.sqrt(sum(S[side].var() / side.sum() for side in (Y, ~Y)))
    assert cutline.evaluate(Y, S).estimate("mean_gap").se == pytest.approx(se, rel=0.1)


@every_design
def test_models_are_compared_on_it(design):
    comparison = cutline.compare(Y, {"noise": SCORES[:, 1], "good": S}, "mean_gap", resamples=50, **design)
    check(comparison.pairs[0], gap(Y, S - SCORES[:, 1], weights_of(design)))
    assert comparison.ranking == ["good", "noise"]
    assert comparison.pairs[0].p_value < 0.01


@every_design
def test_it_is_averaged_over_labels(design):
    labels, weights = cutline.evaluate_multilabel(TRUTH, SCORES, **design), weights_of(design)
    each = [gap(truth, scores, weights) for truth, scores in zip(TRUTH.T, SCORES.T)]
    pooled = gap(TRUTH.ravel(), SCORES.ravel(), weights.repeat(3))
    check(labels.estimate("macro_mean_gap", resamples=50), np.mean(each))
    check(labels.estimate("weighted_mean_gap", resamples=50), np.average(each, weights=weights @ TRUTH))
    check(labels.estimate("micro_mean_gap", resamples=50), pooled)


@every_design
def test_it_is_averaged_over_groups(design):
    groups, weights = cutline.evaluate_groups(Y, S, GROUP, **design), weights_of(design)
    each = [gap(Y, S, weights * (group == GROUP)) for group in range(3)]
    check(groups.estimate("mean_gap", resamples=50), np.mean(each))


def test_groups_are_compared_on_it():
    groups = cutline.evaluate_groups(Y, S, GROUP)
    pair = groups.compare("mean_gap").pair(0, 1)
    assert pair.low < pair.value == groups[0].mean_gap - groups[1].mean_gap < pair.high


def test_it_is_undefined_with_a_reason():
    assert cutline.evaluate(0 * Y, S).estimate("mean_gap").note == "Undefined: no positives."


def test_a_small_sample_is_not_told_that_it_has_a_closed_form():
    found = cutline.evaluate([0, 0, 1], [0.1, 0.2, 0.4]).estimate("mean_gap", resamples=50)
    assert "fewer than two rows" in found.note
