"""A score for each class: as a list in one cell, or in columns that are matched with the classes."""

import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import cutline

RNG = np.random.default_rng(8)
Y = RNG.integers(0, 3, 90)
LOGITS = RNG.normal(size=(90, 3)) + np.eye(3)[Y]
P = (np.exp(LOGITS) / np.exp(LOGITS).sum(axis=1, keepdims=True)).round(4)
EXPECTED = cutline.evaluate_multiclass(Y, P)
SICK, TWO = (Y == 1).astype(int), np.column_stack([1 - P[:, 1], P[:, 1]]).round(4)
AUC, NAMES = EXPECTED[1].auc, np.array(["fox", "cat", "dog"])


def printed(how):
    return lambda labels, rows: pl.DataFrame({"label": labels, "scores": [*map(how, rows)]}).write_csv("t")


def vectors(rows):
    return [{"type": 1, "size": None, "indices": None, "values": row} for row in rows.tolist()]


WRITERS = {
    "JSON Lines": lambda labels, rows: pl.DataFrame({"label": labels, "scores": rows}).write_ndjson("t"),
    "JSON": lambda labels, rows: pl.DataFrame({"label": labels, "scores": rows}).write_json("t"),
    "Parquet arrays": lambda labels, rows: pl.DataFrame({"label": labels, "scores": rows}).write_parquet("t"),
    "Parquet lists": lambda labels, rows: pl.DataFrame({"label": labels, "scores": rows.tolist()}).write_parquet("t"),
    "Spark's Parquet": lambda labels, rows: pl.DataFrame({"label": labels, "scores": vectors(rows)}).write_parquet("t"),
    "Spark's JSON": lambda labels, rows: pl.DataFrame({"label": labels, "scores": vectors(rows)}).write_ndjson("t"),
    "Spark's text": printed(lambda row: json.dumps(row.tolist(), separators=",:")),
    "NumPy's str": printed(str),
    "NumPy's wrapped str": printed(lambda row: np.array2string(row, max_line_width=12)),
    "NumPy's repr": printed(lambda row: repr(row.astype(np.float32))),
    "a list of NumPy's floats": printed(lambda row: str(list(row))),
    "torch's repr": printed(lambda row: f"tensor([{row.tolist()}], device='cuda:0', grad_fn=<SoftmaxBackward0>)"),
}


@pytest.mark.parametrize("kind", WRITERS)
def test_a_list_has_a_score_for_each_class(cli, kind):
    WRITERS[kind](Y, P)
    assert cli.json("report t")["accuracy"]["value"] == EXPECTED.accuracy
    assert cutline.evaluate_multiclass("label", "scores", data="t").value("macro_auc") == EXPECTED.value("macro_auc")
    assert cli.json("report t --score 'scores[1]' --pos-label 1")["auc"]["value"] == AUC


@pytest.mark.parametrize("kind", WRITERS)
def test_of_two_probabilities_the_positive_class_has_its_own(cli, kind):
    WRITERS[kind](SICK, TWO)
    for flags in ("", "--pos-label 0", "--memory-limit 1kB"):
        assert cli.json(f"report t {flags}")["auc"]["value"] == pytest.approx(AUC)
    for options in ({}, {"pos_label": 0}, {"memory_limit": "1kB"}):
        assert cutline.evaluate("label", "scores", data="t", **options).auc == pytest.approx(AUC)


def test_the_order_of_named_classes_is_asked_for(cli):
    WRITERS["JSON Lines"](NAMES[Y], P)
    assert "--classes" in cli.refusal("report t")
    assert "--classes" in cli.refusal("report t --classes fox,cat")
    assert cli.json("report t --classes fox,cat,dog")["accuracy"]["value"] == EXPECTED.accuracy
    WRITERS["JSON Lines"](SICK + 1, TWO[:, ::-1])
    assert "--score 'scores[1]'" in cli.refusal("report t --pos-label 1")
    assert "counted from 0" in cli.refusal("report t --pos-label 1 --score 'scores[2]'")


def test_one_of_two_logits_is_not_taken_for_the_score(cli):
    WRITERS["JSON Lines"](SICK, logits := np.log(TWO) + RNG.normal(size=(90, 1)))
    with pytest.raises(cutline.InputError, match="not probabilities"):
        cutline.evaluate("label", "scores", data="t")
    assert cutline.evaluate_multiclass("label", "scores", logits=True, data="t")["1"].auc == pytest.approx(AUC)
    assert cli.json("report t --logits")["accuracy"]["value"] == np.mean(logits.argmax(axis=1) == SICK)


@pytest.mark.parametrize("cell", ["[0.5]", "0.5", "[0.5 ... 0.5]", "[0,5; 0,5]", "(2,[0],[1.0])", "[0.5, x]"])
def test_a_list_unlike_the_others_is_placed(cli, cell):
    cli.write("t.csv", label=[0, 1, 1], scores=["[0.9, 0.1]", "[0.2, 0.8]", cell])
    assert "line 4 of t.csv" in cli.refusal("report t.csv --score scores")


def test_a_missing_list_is_a_missing_score_and_a_single_entry_is_the_score(cli):
    Path("t.csv").write_text("label,p\n0,NA\n0,[0.1]\n1,\n1,[0.8]\n1,[nan]\n")
    assert cli.json("report t.csv --missing drop")["dropped"] == 3


def test_columns_named_as_the_classes_may_share_their_start(cli):
    names = np.char.add("wild-", NAMES)
    cli.write("t.csv", truth=names[Y], **dict(zip(names, P.T)))
    for flags in ("", "--score 'wild-*'"):
        assert cli.json(f"report t.csv {flags}")["accuracy"]["value"] == EXPECTED.accuracy
    assert cutline.evaluate_multiclass("truth", "wild-*", data="t.csv").accuracy == EXPECTED.accuracy


def test_class_numbers_count_the_columns_that_are_named(cli):
    cli.write("t.csv", label=Y, sick=SICK, **dict(zip(NAMES, P.T)))
    scores = "--score fox --score cat --score dog"
    report = cli.json(f"report t.csv --label label {scores}")
    assert report["accuracy"]["value"] == EXPECTED.accuracy and "order" in str(report["notes"])
    assert cutline.evaluate_multiclass("label", NAMES.tolist(), data="t.csv").accuracy == EXPECTED.accuracy
    assert "cutline compare" in cli.refusal(f"report t.csv --label sick {scores}")


def test_every_command_takes_what_spark_saves(cli):
    columns = {"features": vectors(LOGITS), "rawPrediction": vectors(np.log(TWO)), "probability": vectors(TWO)}
    frame = pl.DataFrame({"label": SICK * 1.0, **columns, "prediction": TWO.argmax(axis=1) * 1.0, "old": P[:, 0]})
    frame.write_parquet("t")
    assert cli.json("report t")["auc"]["value"] == pytest.approx(AUC)
    assert cli.json("threshold t")["threshold"] == cutline.evaluate(SICK, TWO[:, 1]).best_threshold().threshold
    cli.text(f"check t --require 'auc>={AUC - 0.01}'")
    assert f"{AUC:.3f}" in cli.text("compare t --score probability --score old")
    assert "not probabilities" in cli.refusal("compare t --score rawPrediction --score old")
