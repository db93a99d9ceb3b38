"""Observed over expected, the calibration intercept and slope, the scaled Brier score, and bins."""

import json
import math

import numpy as np
import polars as pl
import pytest
from scipy.special import expit, logit
from sklearn.calibration import calibration_curve
from sklearn.linear_model import LogisticRegression

import cutline
from cutline.counting import tally
from cutline.stats import risks

KEYS = ("observed_expected", "calibration_intercept", "calibration_slope", "scaled_brier")


def drawn(rows, centre=-1.0, spread=1.5):
    """Labels, and logits that are too extreme and too high."""
    random = np.random.default_rng(rows)
    logits = random.normal(centre, spread, rows)
    return random.random(rows) < expit(0.8 * logits - 0.3), logits


def ends(estimate):
    return [estimate.value, estimate.low, estimate.high]


@pytest.mark.parametrize("name", ["asah", "two_class_example"])
def test_the_figures_are_those_of_r(shared, name):
    known = json.loads((shared / "reference" / "clinical.json").read_text())[name]
    data, (found,) = pl.read_csv(shared / "reference" / f"{name}.csv"), known["calibration"].values()
    if name == "asah":
        scores = expit((-3 + 0.7 * data["wfns"] + 1.5 * data["s100b"] + 0.01 * data["ndka"]).to_numpy())
    else:
        scores = data["Class1"]
    ev = cutline.evaluate(data[known["label"]], scores, known["positive"])
    for key, theirs in zip(KEYS, (found["oe"], found["logistic"]["intercept"], found["logistic"]["slope"])):
        assert ends(ev.estimate(key, method="wald")) == pytest.approx([theirs[n] for n in ("value", "low", "high")])
    assert ev.scaled_brier == pytest.approx(found["scaled_brier"], abs=1e-12)


@pytest.mark.parametrize(("rows", "spread"), [(500, 1.5), (100_000, 1.5), (100_000, 0.002), (100_000, 6)])
@pytest.mark.parametrize("weighted", [False, True])
def test_the_figures_are_those_of_the_rows(rows, spread, weighted):
    y, logits = drawn(rows, spread=spread)
    weights = np.random.default_rng(0).lognormal(size=rows) if weighted else np.ones(rows)
    ev = cutline.evaluate(y, p := expit(logits), sample_weight=weights if weighted else None)
    scaled = (logit(p)[:, None] + 1) / spread
    fitted = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-13).fit(scaled, y, weights)
    share = np.average(y, weights=weights)
    assert ev.calibration_slope == pytest.approx(fitted.coef_.item() / spread, abs=1e-4 * ev.estimate(KEYS[2]).se)
    assert np.average(expit(logits + ev.calibration_intercept), weights=weights) == pytest.approx(share, rel=1e-7)
    assert ev.observed_expected == pytest.approx(share / np.average(p, weights=weights), rel=1e-12)
    assert ev.scaled_brier == pytest.approx(1 - np.average((y - p) ** 2, weights=weights) / (share * (1 - share)))


def test_merged_risks_give_the_same_intervals_however_they_are_sliced(monkeypatch):
    y, logits = drawn(60_000)
    p = np.where(abs(logits) > 5, logits > 0, expit(logits))

    def figures():
        ev = cutline.evaluate(y, p)
        return [ends(ev.estimate(key)) for key in KEYS], ev.estimate(KEYS[2]).note

    merged = figures()
    monkeypatch.setattr(tally, "SLICE_ROWS", 999)
    assert figures() == merged
    monkeypatch.setattr(risks, "MOST_EXACT", math.inf)
    exact, note = figures()
    assert note == merged[1] and np.allclose(exact, merged[0], rtol=0, atol=1e-6)


def test_certain_rows_are_counted_and_left_out_of_the_two_fits_only():
    y, logits = drawn(200)
    plain = cutline.evaluate(y, expit(logits))
    ev = cutline.evaluate([*y, False, False, True, True], [*expit(logits), 0, 0, 0, 1])
    assert ev.observed_expected == pytest.approx((y.sum() + 2) / (expit(logits).sum() + 1))
    for key in KEYS[1:3]:
        assert ev.value(key) == plain.value(key) and plain.estimate(key).note is None
        assert "3 at exactly 0 and 1 at exactly 1, 1 of them wrong" in ev.estimate(key).note
    assert "3 at exactly 0" in " ".join(repr(ev).split()) and "3 at exactly 0" in ev.to_html()


@pytest.mark.parametrize(
    ("y", "scores", "reason"),
    [
        ([0, 0, 1, 1], [0.1, 0.2, 0.3, 0.4], "separate the classes"),
        ([1, 1, 0, 0], [0.1, 0.2, 0.2, 0.4], "separate the classes"),
        ([0, 0, 1, 1], [0.3] * 4, "is the same"),
        ([0, 0, 1, 1], [0.1, 0.2, 0, 1], "every one of the positives has a probability of 0 or 1"),
        ([0, 0, 0, 0], [0.1, 0.2, 0.3, 0.4], "no positives"),
    ],
)
def test_a_slope_that_has_no_value_says_why(y, scores, reason):
    found = cutline.evaluate(y, scores).estimate("calibration_slope")
    assert math.isnan(found.value) and reason in found.note


@pytest.mark.parametrize("seed", range(30))
def test_the_fits_converge_for_wild_probabilities(seed):
    random = np.random.default_rng(seed)
    y = np.arange(40) % 3 == 0
    p = expit((random.standard_cauchy(40) * 10 ** random.uniform(-2, 2) + 20 * random.normal()).clip(-700, 30))
    ev = cutline.evaluate(y, p)
    assert expit(logit(p) + ev.calibration_intercept).sum() == pytest.approx(y.sum())
    assert math.isfinite(ev.calibration_slope) or "converge" not in ev.estimate("calibration_slope").note


@pytest.mark.parametrize("key", KEYS)
def test_scores_that_are_no_probabilities_are_refused(key):
    with pytest.raises(cutline.InputError, match="needs probabilities"):
        cutline.evaluate(*drawn(50)).value(key)


def test_the_textbooks_interval_is_not_offered_for_weights():
    y, logits = drawn(50)
    with pytest.raises(cutline.InputError, match="no method 'wald'"):
        cutline.evaluate(y, expit(logits), sample_weight=1 + y).estimate("calibration_slope", method="wald")


# The low and the high end of each of KEYS.
PINNED = {
    "rows": [0.84515982, 1.16152051, -0.32352473, 0.28783321, 0.54303429, 1.0812344, 0.05113393, 0.28863584],
    "weights": [0.90259306, 1.27087132, -0.20930041, 0.4816145, 0.46727847, 1.04334234, 0.01693029, 0.28760772],
    "clusters": [0.83406714, 1.17280233, -0.34879585, 0.30625776, 0.51627401, 1.09995805, 0.00185179, 0.30417166],
}


@pytest.mark.parametrize("design", PINNED)
def test_the_endpoints_stay_as_released(design):
    (y, logits), rows = drawn(300), np.arange(300)
    options = {"rows": {}, "weights": {"sample_weight": 1 + rows % 7}, "clusters": {"cluster": rows // 4}}[design]
    ev = cutline.evaluate(y, expit(logits), **options)
    assert [end for key in KEYS for end in ends(ev.estimate(key))[1:]] == pytest.approx(PINNED[design], abs=1e-7)


def test_quantile_bins_are_those_of_scikit_learn():
    y, logits = drawn(20_000, centre=-4.6, spread=0.8)
    ev = cutline.evaluate(y, expit(logits))
    table, (observed, predicted) = (
        ev.calibration(10, "quantile"),
        calibration_curve(y, expit(logits), n_bins=10, strategy="quantile"),
    )
    assert ev.calibration().rows[0] > 19_000 and table.rows.tolist() == [2000] * 10
    assert table.observed == pytest.approx(observed) and table.predicted == pytest.approx(predicted)


def test_a_tie_stays_in_one_quantile_bin():
    ev = cutline.evaluate([0, 1, 0, 1], [0.1, 0.1, 0.5, 0.9], counts=[60, 10, 20, 10])
    table = ev.calibration(10, "quantile")
    assert (table.low.tolist(), table.high.tolist()) == ([0.1, 0.5, 0.9], [0.5, 0.9, 0.9])
    assert table.rows.tolist() == [70, 20, 10]
    with pytest.raises(cutline.InputError, match="choose 'uniform'"):
        ev.calibration(strategy="even")
