"""A predicted class beside its probability."""

import numpy as np
import pytest
from sklearn.metrics import brier_score_loss, roc_auc_score

BOTH = "a.csv --label y --predicted guess --score sure"


def write(cli, y, p, cut=0.5):
    cli.write("a.csv", y=y, p=p, guess=(p >= cut).astype(int), sure=np.where(p >= cut, p, 1 - p).round(4))


@pytest.mark.parametrize("cut", [0.5, 0.3, 0.7])
def test_two_classes_give_the_figures_of_the_positive_one(cli, preds, cut):
    y, p = preds["y"], preds["strong"]
    write(cli, y, p, cut)
    for flags, truth, scores in [("", y, p), ("--pos-label 0", 1 - y, 1 - p)]:
        found = cli.json(f"report {BOTH} {flags}")
        assert found["auc"]["value"] == pytest.approx(roc_auc_score(truth, scores))
        assert found["brier"] == pytest.approx(brier_score_loss(truth, scores))
    assert cli.json(f"threshold {BOTH}")["threshold"] == cli.json("threshold a.csv --label y --score p")["threshold"]
    cli.text(f"check {BOTH} --require 'auc>0.9' --require 'recall>0.3' --at 0.5")


def test_a_model_with_its_own_cut_is_told_that_cut(cli, preds):
    write(cli, preds["y"], preds["strong"], 0.3)
    (note,) = (note for note in cli.json(f"report {BOTH}")["notes"] if "--at" in note)
    at = cli.json(f"report {BOTH} {note[note.index('--at') : -1]}")["cuts"][-1]
    assert at["tp"] + at["fp"] == (preds["strong"] >= 0.3).sum()


def test_the_score_of_the_positive_class_is_not_taken_for_it(cli, preds):
    write(cli, preds["y"], preds["strong"])
    assert "leave out --predicted" in cli.refusal("report a.csv --label y --predicted guess --score p")
    found = cli.json("report a.csv --label y --score p")
    assert found["auc"]["value"] == pytest.approx(roc_auc_score(preds["y"], preds["strong"]))


@pytest.mark.parametrize(
    ("rows", "flags", "said"),
    [
        ("1,1,90 0,0,80", "", "outside 0 to 1, first at line 2"),
        ("1,1,0.9 0,,0.8 0,0,0.7", "", "'guess' has 1 missing value, first at line 3"),
        ("1,1,0.9 0,0, 0,0,0.7", "", "'sure' has 1 missing value, at line 3"),
        ("1,1,0.9 0,0,0.8", "--direction lower", "--direction does not apply"),
        ("a,a,0.9 b,b,0.8", "", "--pos-label"),
        ("a,a,0.9 b,b,0.8 c,c,", "", "'sure' has 1 missing value, at line 4"),
        ("a,a,0.9 b,b,0.8 c,c,0.5", "--at 0.5", "--at does not apply"),
    ],
)
def test_what_cannot_be_read_so_is_refused(cli, rows, flags, said):
    cli.type("a.csv", f"y,guess,sure {rows}")
    assert said in cli.refusal(f"report {BOTH} {flags}")


@pytest.mark.parametrize(
    ("more", "flags"), [("", ""), (" a,b, ,a,0.9 c,,0.2", "--missing drop"), (" pad,a,0.9", "--ignore-index pad")]
)
def test_more_classes_give_the_calibration_of_the_top_one(cli, more, flags):
    cli.type("a.csv", "y,guess,sure a,a,0.95 b,a,0.95 c,c,0.55 b,b,0.55" + more)
    found = cli.json(f"report {BOTH} {flags}")
    assert (found["rows"], found["accuracy"]["value"]) == (4, 0.75)
    assert (found["ece"]["value"], found["mean_confidence"]) == pytest.approx((0.45, 0.75))
    assert "calibration error 0.450" in cli.text(f"report {BOTH} {flags} --table t.csv --html r.html")
    checks = cli.json(f"check {BOTH} {flags} --require 'ece<0.1' --require 'accuracy>0.7'", status=1)["checks"]
    assert [each["passed"] for each in checks] == [False, True]
    assert "a score for each class" in cli.refusal(f"check {BOTH} {flags} --require 'log_loss<1'")
