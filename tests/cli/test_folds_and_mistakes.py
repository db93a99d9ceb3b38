"""`--fold` and `--errors`."""

import numpy as np
import polars as pl
import pytest

import cutline


@pytest.fixture
def oof(cli, preds):
    columns = {name: np.tile(preds[name], 2) for name in ("y", "strong", "weak")}
    columns |= {"fold": np.r_[np.arange(400) % 4, np.arange(400) // 100], "rep": np.repeat([1, 2], 400)}
    cli.write("oof.csv", **columns)
    return columns


FOLDS = "oof.csv --label y --fold fold --repeat rep"


def test_a_report_gives_the_mean_of_the_folds(cli, oof):
    folds = cutline.evaluate_folds("y", "strong", "fold", "rep", data=oof)
    found = cli.json(f"report {FOLDS} --score strong --at 0.5 --html r.html --figure f.png --table t.csv")
    assert found["auc"] == folds.estimate("auc").to_dict() and len(found["folds"]) == 8
    assert found["cuts"][0]["recall"] == folds.at(0.5).estimate("recall").to_dict()
    assert "4 folds, repeated 2 times" in cli.text(f"report {FOLDS} --score strong")
    assert "with --fold" in cli.refusal("report oof.csv --label y --score strong --repeat rep")


@pytest.mark.parametrize(("metric", "at"), [("auc", None), ("accuracy", 0.5)])
def test_compare_and_check_test_the_learners(cli, oof, metric, at):
    expected = cutline.compare("y", ["strong", "weak"], metric, at=at, folds="fold", repeats="rep", data=oof)
    given = f"{FOLDS} --score strong" + f" --at {at}" * (at is not None)
    assert cli.json(f"compare {given} --score weak --metric {metric}")["pairs"] == [expected.pairs[0].to_dict()]
    gate = f"check {given} --require '{metric}>=0.6' --baseline-score weak --no-worse {metric}"
    bound, held = cli.json(gate)["checks"]
    assert (bound["value"], held["low"]) == (expected.estimates["strong"].value, expected.pairs[0].low)
    assert "Passed 2 of 2" in cli.text(gate)


ROWS = "id,y,p,guess,note a,1,0.3,0,=1+1 b,0,0.9,1,x c,,0.1,0,y d,1,0.1,0,z e,1,0.8,1,w f,0,0.2,0,v"


@pytest.mark.parametrize(
    "command", ["report --at 0.5", "threshold --maximize precision --at-least flagged=2 --at-most flagged=2"]
)
def test_the_mistakes_come_with_their_rows(cli, command):
    cli.type("a.csv", ROWS)
    cli.text(f"{command} a.csv --label y --score p --missing drop --errors e.csv")
    assert pl.read_csv("e.csv").select("place", "mistake", "id", "note").rows() == [
        ("line 5 of a.csv", "miss", "d", "z"),
        ("line 2 of a.csv", "miss", "a", "'=1+1"),
        ("line 3 of a.csv", "false alarm", "b", "x"),
    ]


def test_the_mistakes_of_joined_files_have_the_columns_of_both(cli):
    cli.type("truth.csv", "id,y,site a,1,KR b,0,US c,1,US d,0,KR")
    cli.type("model.csv", "id,p d,0.1 c,0.2 b,0.3 a,0.9")
    cli.text("report model.csv --truth truth.csv --id id --label y --score p --at 0.5 --errors e.parquet")
    assert pl.read_parquet("e.parquet").select("id", "site", "p").rows() == [("c", "US", "0.2")]


def test_the_mistakes_of_classes(cli, digits):
    wrong = np.flatnonzero(digits["level"] != digits["guess"])
    cli.text("report digits.csv --label level --predicted guess --errors e.csv")
    assert pl.read_csv("e.csv")["place"].to_list() == [f"line {row + 2} of digits.csv" for row in wrong]
    cli.text("report digits.csv --label level --score 'p_*' --errors e.csv")
    rows = pl.read_csv("e.csv").to_dicts()
    leads = [row[f"p_{row['mistaken_for']}"] - row[f"p_{row['level']}"] for row in rows]
    assert len(rows) == len(wrong) and leads == sorted(leads, reverse=True)


def test_what_cannot_be_listed_is_refused(cli, preds):
    start = "report preds.csv --label y --score strong"
    assert "needs a threshold" in cli.refusal(f"{start} --errors e.csv")
    assert "must end in" in cli.refusal(f"{start} --at 0.5 --errors e.txt")
    assert "no --by" in cli.refusal(f"{start} --at 0.5 --by country --errors e.csv")


def test_the_mistakes_are_of_the_rows_that_the_report_keeps(cli):
    cli.type("a.csv", "y,guess,card 0,1,a -100,1,b 1,2,  2,0,c 2,2,c 1,1,d".replace(",  ", ", "))
    cli.text(
        "report a.csv --label y --predicted guess --cluster card --missing drop --ignore-index -100.0 --errors e.csv"
    )
    assert pl.read_csv("e.csv")["card"].to_list() == ["a", "c"]


def test_a_list_comes_along_and_an_image_does_not(cli):
    scores = [[0.9, 0.1], [0.8, 0.2], [0.3, 0.7]]
    pl.DataFrame({"y": [0, 1, 1], "scores": scores, "image": [{"bytes": b"x"}] * 3}).write_parquet("a.parquet")
    cli.text("report a.parquet --label y --score scores --at 0.5 --errors e.csv")
    assert pl.read_csv("e.csv").drop("place").to_dicts() == [
        {"mistake": "miss", "y": 1, "scores[0]": 0.8, "scores[1]": 0.2}
    ]
