"""`--by` with several columns, dates and classes; and comparisons of class scores."""

import numpy as np
import polars as pl
import pytest

import cutline

ROWS = 900


@pytest.fixture
def rows(cli):
    random = np.random.default_rng(2)
    digit = random.integers(0, 3, ROWS)
    old, new = (np.exp(random.normal(size=(ROWS, 3)) + lead * np.eye(3)[digit]) for lead in (1, 2))
    columns = {
        "digit": digit,
        "y": digit % 2,
        "p": new[:, 1] / new.sum(axis=1),
        "guess": new.argmax(axis=1),
        "day": np.datetime64("2026-01-05") + np.arange(ROWS) % 112,
        "country": random.choice(["KR", "US"], ROWS),
        "device": random.choice(["ios", "web"], ROWS),
        **{f"is_{k}": (digit == k) * 1 for k in range(3)},
        **{f"{name}_{k}": s[:, k] / s.sum(axis=1) for name, s in {"old": old, "new": new}.items() for k in range(3)},
    }
    cli.write("f.csv", **columns)
    return pl.DataFrame(columns)


@pytest.mark.parametrize("limit", ["", "--memory-limit 64MB"])
def test_each_by_takes_effect(cli, rows, limit):
    found = cli.json(f"report f.csv --label y --score p --by country --by device --table t.csv {limit}")
    groups = cutline.evaluate_groups("y", "p", by=["country", "device"], data=rows)
    assert [(tuple(one["group"]), one["auc"]["value"]) for one in found["groups"]] == [
        (label, member.auc) for label, member in groups.items()
    ]
    assert found["columns"]["by"] == pl.read_csv("t.csv").columns[:2] == ["country", "device"]


@pytest.mark.parametrize("file", ["f.csv", "f.parquet", "f.xlsx"])
def test_weeks_are_printed_in_order_and_drawn(cli, rows, file):
    rows.with_columns(pl.col("day").cast(pl.Datetime).dt.replace_time_zone("Asia/Seoul")).write_parquet("f.parquet")
    rows.write_excel("f.xlsx")
    text = cli.text(f"report {file} --label y --score p --by day --every 1w --at 0.5 --figure t.png --plot trend")
    weeks = [str(np.datetime64("2026-01-05") + 7 * week) for week in range(16)]
    assert [line.split()[0] for line in text.splitlines() if line.startswith("2026")] == weeks * 2
    assert "Name it with --by" in cli.refusal(f"report {file} --label y --score p --every 1w")


@pytest.mark.parametrize("model", ["--predicted guess", "--score 'new_*'"])
def test_groups_of_classes(cli, rows, model):
    found = cli.json(f"report f.csv --label digit {model} --by country --html r.html")
    right = rows.group_by("country").agg((pl.col("digit") == pl.col("guess")).mean()).sort("country")
    assert [(one["group"], one["accuracy"]["value"]) for one in found["groups"]] == right.rows()
    assert "does not apply" in cli.refusal(f"report f.csv --label digit {model} --by country --curve c.csv")


def test_groups_of_predicted_classes_take_the_positive_class(cli, rows):
    found = cli.json("report f.csv --label digit --predicted guess --by country --pos-label 2")
    recalls = rows.filter(digit=2).group_by("country").agg((pl.col("guess") == 2).mean()).sort("country")
    assert [(one["group"], one["recall"]["value"]) for one in found["groups"]] == recalls.rows()


@pytest.mark.parametrize("label", ["digit", "is_*"])
def test_class_scores_are_compared_and_gated(cli, rows, label):
    expected = cutline.compare(label, {"old": "old_*", "new": "new_*"}, data=rows).pairs[0]
    found = cli.json(f"compare f.csv --label '{label}' --score 'old_*' --score 'new_*'")
    assert found["metric"] == "macro_auc" and found["pairs"][0] == pytest.approx(expected.to_dict())
    for name in ("old", "new"):
        rows.select("digit", "^is_.*$", *(pl.col(f"{name}_{k}").alias(f"p_{k}") for k in range(3))).write_csv(
            f"{name}.csv"
        )
    by_file = cli.json(f"compare old.csv new.csv --label '{label}' --score 'p_*'")
    assert by_file["pairs"] == found["pairs"]
    gate = f"--label '{label}' --score 'p_*' --no-worse macro_auc"
    assert cli.json(f"check new.csv --baseline old.csv {gate}")["checks"][0]["low"] == pytest.approx(expected.low)
    assert not cli.json(f"check old.csv --baseline new.csv {gate}", 1)["passed"]


def test_patterns_beside_two_classes_are_still_so_many_models(cli, rows):
    cli.write("m.csv", y=rows["y"], a_x=rows["p"], a_z=rows["old_1"], b_x=rows["p"] ** 2, b_z=rows["old_1"] ** 2)
    found = cli.json("compare m.csv --label y --score 'a_*' --score 'b_*'")
    assert sorted(found["ranking"]) == ["a_x", "a_z", "b_x", "b_z"]


def test_lists_of_scores_are_compared_as_patterns_are(cli, rows):
    rows.select("digit", old=pl.concat_list("^old_.*$"), new=pl.concat_list("^new_.*$")).write_parquet("f.parquet")
    patterns = "compare f.csv --label digit --score 'old_*' --score 'new_*'"
    assert cli.json("compare f.parquet --label digit --score old --score new")["pairs"] == cli.json(patterns)["pairs"]
    assert "--pos-label does not apply" in cli.refusal(f"{patterns} --pos-label 1")
