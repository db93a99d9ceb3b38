"""Out-of-fold scores: the mean over folds, its interval, and the test of two learners."""

import json
import math
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sk

import cutline
from cutline import InputError

REFERENCE = Path(__file__).parents[3] / "shared" / "reference"
ROWS = 1000


@pytest.fixture(scope="module")
def oof():
    """Each fold's scores are shifted, as those of separately trained models are."""
    random = np.random.default_rng(1)
    y, fold, shared = np.arange(ROWS) % 2, np.arange(ROWS) // 2 % 5, random.normal(size=ROWS)
    old, new = (shared + random.normal(0, 0.7, ROWS) + lead * y + fold / 2 for lead in (1.0, 1.2))
    return pd.DataFrame({"y": y, "fold": fold, "old": old, "new": new, "patient": np.arange(ROWS) % 100 // 2})


def each_fold(oof):
    return [rows for _, rows in oof.groupby("fold")]


def test_the_value_is_the_mean_of_the_folds_and_not_the_pooled_one(oof):
    folds = cutline.evaluate_folds("y", "new", "fold", data=oof)
    areas = [sk.roc_auc_score(rows.y, rows.new) for rows in each_fold(oof)]
    assert folds.value("auc") == folds.estimate("auc").value == pytest.approx(np.mean(areas))
    assert folds[3].auc == pytest.approx(areas[3])
    assert (
        folds.pooled.auc == pytest.approx(sk.roc_auc_score(oof.y, oof.new)) and folds.pooled.auc < np.mean(areas) - 0.02
    )


def test_the_variance_is_that_of_the_folds_with_the_allowance_for_shared_training(oof):
    folds = cutline.evaluate_folds("y", "new", "fold", data=oof)
    variances = [folds[fold].estimate("auc").se ** 2 for fold in range(5)]
    found = folds.estimate("auc")
    assert found.se**2 == pytest.approx((1 + 5 / 4) * sum(variances) / 25) and found.method == "cross-validated"
    assert found.high - found.low == pytest.approx(2 * 1.96 * found.se, rel=0.02)
    groups = cutline.evaluate_groups("y", "new", "fold", data=oof)
    assert folds.at(1.5).estimate("recall").se == pytest.approx(1.5 * groups.at(1.5).estimate("recall").se)
    resampled = folds.estimate("auc", method="bootstrap")
    assert (resampled.low, resampled.high) == pytest.approx((found.low, found.high), abs=0.01)


@pytest.mark.parametrize("design", [{}, {"cluster": "patient"}])
@pytest.mark.parametrize("named", [lambda rows: {"repeats": "repeat"}, lambda rows: {"folds": rows.caret}])
def test_a_repeat_narrows_no_interval(oof, design, named):
    thrice = pd.concat([oof.assign(repeat=repeat) for repeat in (1, 2, 3)], ignore_index=True)
    thrice["caret"] = "Fold" + thrice.fold.astype(str) + ".Rep" + thrice.repeat.astype(str)
    once = cutline.evaluate_folds("y", "new", "fold", data=oof, **design)
    repeated = cutline.evaluate_folds("y", "new", data=thrice, **{"folds": "fold"} | named(thrice), **design)
    assert len(repeated) == 15 and "5 folds, repeated 3 times" in str(repeated)
    for read in (
        lambda folds: folds.estimate("auc"),
        lambda folds: folds.estimate("micro_auc"),
        lambda folds: folds.pooled.estimate("auc"),
        lambda folds: folds.at(1.5).estimate("recall"),
    ):
        one, other = read(once), read(repeated)
        assert (other.value, other.low, other.high) == pytest.approx((one.value, one.low, one.high), abs=0.002)


def test_learners_are_tested_on_the_paired_variance_of_each_fold(oof):
    pair = cutline.compare("y", ["old", "new"], folds="fold", data=oof).pair("new", "old")
    each = [
        cutline.compare("y", ["old", "new"], method="delong", data=rows).pair("new", "old") for rows in each_fold(oof)
    ]
    se = math.sqrt((1 + 5 / 4) * sum(one.se**2 for one in each) / 25)
    assert (pair.value, pair.se) == pytest.approx((np.mean([one.value for one in each]), se))
    assert pair.z == pytest.approx(pair.value / se, rel=0.03)


@pytest.mark.parametrize("hard", [False, True])
def test_decisions_are_tested_with_the_same_allowance(oof, hard):
    models = {name: (oof[name] > 1.5) * 1 if hard else oof[name] for name in ("old", "new")}
    options = {"metric": "accuracy", "method": "influence"} | ({} if hard else {"at": 1.5})
    stacked, folded = (cutline.compare(oof.y, models, folds=folds, **options) for folds in (None, oof.fold))
    assert folded.pairs[0].value == pytest.approx(stacked.pairs[0].value)
    assert folded.pairs[0].se == pytest.approx(1.5 * stacked.pairs[0].se, rel=0.03)
    assert "5 folds, and the test allows for them" in " ".join(folded.notes) and "<html" in folded.to_html()


def test_a_cluster_in_several_folds_is_noted(oof):
    assert "The folds split 50 clusters" not in str(
        cutline.evaluate_folds("y", "new", "fold", cluster="patient", data=oof)
    )
    mixed = oof.assign(patient=np.arange(ROWS) // 20)
    assert "The folds split 50 clusters" in str(
        cutline.evaluate_folds("y", "new", "fold", cluster="patient", data=mixed)
    )


@pytest.mark.parametrize(
    ("folds", "repeats", "message"),
    [
        ([0, 0, 1, 1, 2, 1], None, "no positives in the fold 2"),
        ([0, 0, 1, 1, 1, 2], None, "no negatives in the fold 2"),
        ([0] * 6, None, "only one fold"),
        ([0, 0, 1, 1, 0, 0], [0, 0, 0, 0, 1, 1], "same number of folds, from 2, but they have 1 and 2"),
        (None, None, "name each row's fold"),
        ([0, 0, 1, 1, 1], None, "but folds has 5"),
    ],
)
def test_bad_folds_are_named(folds, repeats, message):
    with pytest.raises(InputError, match=message):
        cutline.evaluate_folds([0, 1] * 3, [1, 2, 3, 4, 5, 6], folds, repeats)


@pytest.mark.parametrize(("kind", "metric"), [("roc", "auc"), ("pr", "ap")])
def test_the_area_under_the_mean_curve_is_the_mean_area(oof, kind, metric):
    folds = cutline.evaluate_folds("y", "new", "fold", data=oof)
    lines = folds.plot(kind).lines
    (mean,) = (line for line in lines if line.get_label().startswith("Mean of 5 folds"))
    assert np.trapezoid(mean.get_ydata(), mean.get_xdata()) == pytest.approx(folds.value(metric), abs=0.002)
    assert sum(line.get_alpha() is not None for line in lines) == 5
    assert len(folds.plot(cut=1.5).axes) == 3 and "Cross-validation report" in folds.to_html()


@pytest.mark.skipif(not REFERENCE.exists(), reason="needs ../shared/reference")
def test_the_folds_of_published_data_are_those_of_cvauc():
    rows = pd.read_csv(REFERENCE / "asah.csv")
    for score, known in json.loads((REFERENCE / "clinical.json").read_text())["asah"]["scores"].items():
        folds = cutline.evaluate_folds(rows.outcome, rows[score], (rows.index + 1) % 5, pos_label="Poor")
        found, known = folds.estimate("auc"), known["cvauc"]
        assert [found.value, *folds.values("auc")] == pytest.approx([known["cvAUC"], *known["fold_auc_0_to_4"]])
        assert found.high - found.low > known["high"] - known["low"]


def test_the_pooled_totals_of_repeats_are_those_of_one(oof):
    twice = pd.concat([oof.assign(repeat=repeat) for repeat in (1, 2)], ignore_index=True)
    once, repeated = (
        cutline.evaluate_folds("y", "new", "fold", data=oof),
        cutline.evaluate_folds("y", "new", "fold", "repeat", data=twice),
    )
    cuts = [folds.pooled.best_threshold("recall", at_most={"flagged": 100}) for folds in (once, repeated)]
    assert (cuts[0].threshold, cuts[0].tp) == (cuts[1].threshold, cuts[1].tp)


def test_a_splitters_rows_name_the_folds(oof):
    splits = [(None, np.flatnonzero(oof.fold == fold)) for fold in range(5)]
    expected = cutline.evaluate_folds(oof.y, oof.new, oof.fold).estimate("auc")
    assert cutline.evaluate_folds(oof.y, oof.new, iter(splits)).estimate("auc") == expected
    with pytest.raises(InputError, match="each row once"):
        cutline.evaluate_folds(oof.y, oof.new, splits * 2)
