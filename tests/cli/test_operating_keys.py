"""Operating points on the command line."""

from pathlib import Path

import polars as pl
import pytest

import cutline

DATA = "preds.csv --label y"


def test_compare(cli, preds):
    found = cli.json(f"compare {DATA} --score strong --score weak --metric recall@fpr=0.1")
    expected = cutline.compare(preds["y"], {name: preds[name] for name in ("strong", "weak")}, "recall@fpr=0.1")
    assert found["metric"] == "recall@fpr=0.1"
    assert found["pairs"][0]["p_value"] == pytest.approx(expected.pairs[0].p_value)


def test_require(cli, preds):
    value = cutline.evaluate(preds["y"], preds["strong"]).value("recall@fpr=0.1")
    assert cli.json(f"check {DATA} --score strong --require 'recall@fpr=0.1>=0.7'")["checks"][0]["value"] == value
    assert "FAIL" in cli.text(f"check {DATA} --score weak --require 'recall@fpr=0.1>=0.7' --require 'eer<0.5'", 1)
    assert "that takes 2,995" in cli.text(f"check {DATA} --score strong --require 'recall@fpr=0.001>=0.1'")
    assert "For 2%, write 0.02" in cli.refusal(f"check {DATA} --score strong --require 'recall@fpr=2>=0.7'")


@pytest.mark.parametrize("key", ["recall@fpr=0.1", "eer"])
def test_no_worse(cli, preds, key):
    cli.text(f"check {DATA} --score strong --baseline-score weak --no-worse {key}")
    assert "is worse" in cli.text(f"check {DATA} --score weak --baseline-score strong --no-worse {key}", 1)


def test_report_adds_the_metrics_that_are_asked_for(cli, preds):
    command = f"report {DATA} --score strong --metric recall@fpr=0.001 --metric eer --metric f2 --metric auc --at 0.5"
    ev = cutline.evaluate(preds["y"], preds["strong"])
    expected = [ev.estimate("recall@fpr=0.001"), ev.estimate("eer"), ev.at(0.5).estimate("f2"), ev.estimate("auc")]
    found = cli.json(command)["metrics"]
    assert [row["metric"] for row in found] == ["recall@fpr=0.001", "eer", "f2", "auc"]
    assert [row["high"] for row in found] == [one.high for one in expected]
    text = cli.text(f"{command} --table t.csv --html r.html --figure roc.png --plot roc")
    assert f"{expected[1]:.3f}" in text and "2,995" in text and "Equal error rate" in Path("r.html").read_text("utf-8")
    keys = pl.read_csv("t.csv")["metric"].to_list()
    assert [keys.count(row["metric"]) for row in found] == [1, 1, 1, 1]


def test_report_gives_them_for_each_group_and_class(cli, preds, digits):
    rows = cli.json(f"report {DATA} --score strong --by country --metric eer")["metrics"]
    groups = cutline.evaluate_groups(preds["y"], preds["strong"], preds["country"])
    assert [row["value"] for row in rows[:4]] == [*groups.values("eer"), groups.value("macro_eer")]
    assert "Macro mean" in cli.text("report digits.csv --label level --score 'p_*' --metric macro_eer --metric f2")
    assert (
        len(cli.json("report digits.csv --label level --predicted guess --pos-label mid --metric f2")["metrics"]) == 1
    )
    assert "--at" in cli.refusal(f"report {DATA} --score strong --metric f2")
    assert "needs scores" in cli.refusal("report digits.csv --label level --predicted guess --metric eer")
