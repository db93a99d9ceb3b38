"""Weighted kappa, and the average over each row's labels."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn import metrics

import cutline

ROWS = 100
GRADES = np.array(["none", "mild", "moderate", "severe"])
random = np.random.default_rng(3)
TRUE = random.integers(0, 4, ROWS)
TABLE = (random.dirichlet([1] * 4, ROWS) + 0.25 * np.eye(4)[TRUE]) / 1.25
GUESS = TABLE.argmax(axis=1)
QUADRATIC = metrics.cohen_kappa_score(TRUE, GUESS, weights="quadratic")
LABELS = (random.random((ROWS, 4)) < 0.4) & ~np.eye(4, dtype=bool)[(TRUE + 1) % 4] | np.eye(4, dtype=bool)[TRUE]
WEIGHTS = random.integers(1, 5, ROWS)
every_weighting = pytest.mark.parametrize("weighting", [None, "sample_weight", "counts"])


def weighted(weighting):
    """The keywords for cutline, and those for scikit-learn."""
    return ({weighting: WEIGHTS}, {"sample_weight": WEIGHTS}) if weighting else ({}, {})


@every_weighting
@pytest.mark.parametrize("power", ["linear", "quadratic"])
def test_weighted_kappa_is_scikit_learns(power, weighting):
    ours, theirs = weighted(weighting)
    expected = pytest.approx(metrics.cohen_kappa_score(TRUE, GUESS, weights=power, **theirs))
    for result in (cutline.confusion(TRUE, GUESS, **ours), cutline.evaluate_multiclass(TRUE, TABLE, **ours)):
        assert getattr(result, f"{power}_kappa") == expected
        assert result.estimate(f"{power}_kappa").value == expected


def test_text_is_refused_until_it_is_put_in_order():
    true, guess = GRADES[TRUE], GRADES[GUESS]
    for unordered in (true, pd.Categorical(true)):
        with pytest.raises(cutline.InputError, match=r"in order.*labels="):
            cutline.confusion(unordered, guess).value("qwk")
    assert cutline.confusion(true, guess, labels=GRADES).qwk == pytest.approx(QUADRATIC)
    for ordered in (pd.Categorical(true, GRADES, ordered=True), pl.Series(true, dtype=pl.Enum(GRADES.tolist()))):
        assert cutline.confusion(ordered, guess).qwk == pytest.approx(QUADRATIC)


def test_the_order_of_a_frames_columns_is_not_the_order_of_the_grades():
    shuffled = pd.DataFrame(TABLE)[[2, 0, 1, 3]]
    assert cutline.evaluate_multiclass(TRUE, shuffled).qwk == pytest.approx(QUADRATIC)


def test_an_ordered_category_that_no_row_has_keeps_its_place():
    scale = ["none", "mild", "absent here", "moderate", "severe"]
    true, guess = (pd.Categorical(GRADES[codes], scale, ordered=True) for codes in (TRUE, GUESS))
    assert cutline.confusion(true, guess).qwk == pytest.approx(cutline.confusion(true, guess, labels=scale).qwk)


def test_models_are_compared_on_one_scale():
    true, a = (np.array([1, 2, 3, 5])[codes] for codes in (TRUE, GUESS))
    b = np.where(a == 5, 4, a)
    found = cutline.compare(true, {"a": a, "b": b}, "qwk", resamples=50).estimates
    for name, guess in (("a", a), ("b", b)):
        assert found[name].value == pytest.approx(cutline.confusion(true, guess, labels=range(1, 6)).qwk)


def test_the_name_weighted_kappa_is_not_taken_for_a_mean_over_classes():
    matrix = cutline.confusion(TRUE, GUESS)
    assert matrix.average("kappa", "weighted") == pytest.approx(
        np.average(matrix.values("kappa"), None, matrix.support)
    )
    with pytest.raises(cutline.InputError, match="quadratic_kappa"):
        matrix.value("weighted_kappa")


@pytest.mark.parametrize("key", ["linear_kappa", "quadratic_kappa"])
def test_the_interval_of_weighted_kappa_covers(key):
    true, guess = np.divmod(np.arange(16), 4)
    shares = np.array([0.5, 0.25, 0.15, 0.1])[true] * np.exp(-abs(true - guess) / 0.6)
    value = cutline.confusion(true, guess, sample_weight=shares).value(key)
    samples = np.random.default_rng(4).multinomial(60, shares / shares.sum(), 300)
    found = [cutline.confusion(true, guess, range(4), counts=counts).estimate(key) for counts in samples]
    assert 0.91 <= np.mean([one.low <= value <= one.high for one in found]) <= 0.99


@every_weighting
def test_samples_averages_are_scikit_learns(weighting):
    ours, theirs = weighted(weighting)
    labels, flagged = cutline.evaluate_multilabel(LABELS, TABLE, **ours), TABLE >= 0.25
    for result, key, function, given in [
        (labels, "auc", metrics.roc_auc_score, TABLE),
        (labels, "average_precision", metrics.average_precision_score, TABLE),
        (labels.at(0.25), "precision", metrics.precision_score, flagged),
        (labels.at(0.25), "recall", metrics.recall_score, flagged),
        (labels.at(0.25), "f1", metrics.f1_score, flagged),
    ]:
        found = result.estimate(f"samples_{key}")
        assert result.average(key, "samples") == found.value
        assert found.value == pytest.approx(function(LABELS, given, average="samples", **theirs))
        assert found.low < found.value < found.high


def test_rows_that_a_samples_average_leaves_out_are_mentioned():
    labels = cutline.evaluate_multilabel([[1, 0], [0, 1], [1, 0], [0, 0]], [[3, 1], [3, 1], [3, 1], [3, 1]])
    found = labels.estimate("samples_auc")
    assert found.value == pytest.approx(2 / 3)
    assert found.note


def test_flagging_nothing_in_a_row_does_not_raise_samples_precision():
    shy = cutline.evaluate_multilabel([[1, 0]] * 4, [[0.9, 0.1]] + [[0.1, 0.1]] * 3).at(0.5)
    assert shy.average("precision", "samples") == 0.25


def test_a_samples_average_needs_several_labels_a_row():
    groups = cutline.evaluate_groups(LABELS[:, 0], TABLE[:, 0], TRUE)
    for result, key in ((groups, "auc"), (groups.at(0.5), "f1"), (cutline.confusion(TRUE, GUESS), "f1")):
        with pytest.raises(cutline.InputError, match="several labels a row"):
            result.average(key, "samples")
