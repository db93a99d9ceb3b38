"""Operating points on the command line."""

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
