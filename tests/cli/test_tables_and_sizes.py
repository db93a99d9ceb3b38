"""`counts`, `size`, and what `report` says of calibration and of a 2x2 table."""

import polars as pl
import pytest

import cutline

TABLE, STRONG = "counts --tp 26 --fp 14 --fn 15 --tn 58", "report preds.csv --label y --score strong"


def ppv(recall, specificity, prevalence=0.05):
    return prevalence * recall / (prevalence * recall + (1 - prevalence) * (1 - specificity))


def test_counts_gives_every_metric_with_its_interval(cli):
    found = cli.json(f"{TABLE} --prevalence 5%")
    assert found["recall"] == cutline.Counts(tp=26, fp=14, fn=15, tn=58).estimate("recall").to_dict()
    assert found["at_prevalence"]["precision"]["value"] == pytest.approx(ppv(26 / 41, 58 / 72))
    assert "At 5% prevalence" in cli.text(f"{TABLE} --prevalence 5% --table t.csv")
    assert pl.read_csv("t.csv")["metric"][-2:].to_list() == ["precision_at_prevalence", "npv_at_prevalence"]


@pytest.mark.parametrize("typed", ["0.26", "26%", "100%", "-1", "many", "inf", "1.200.000"])
def test_counts_takes_only_numbers_of_rows(cli, typed):
    assert "--tp needs a number of rows" in cli.refusal(f"counts --tp={typed} --fp 14 --fn 15 --tn 58")


def test_size_plans_for_a_test_or_an_interval(cli):
    assert "17 positives and 17 negatives" in cli.text("size --auc 0.8 --power 0.9")
    assert cli.json("size --recall 90% --width 0.1 --prevalence 5%")["rows"] == 2820
    assert "--auc 0.8 with --power 0.9" in cli.refusal("size")


def test_a_report_at_a_cut_has_npv_the_ratios_and_another_prevalence(cli, preds):
    point = cutline.evaluate(preds["y"], preds["strong"]).at(0.4)
    command, expected = f"{STRONG} --at 0.4 --prevalence 5%", ppv(point.recall, point.specificity)
    lines = {line.split("  ")[0]: line for line in cli.text(f"{command} --table t.csv --html r.html").splitlines()}
    for title, value in {"NPV": point.at_prevalence(0.05).npv, "LR-": point.nlr, "Precision (PPV)": expected}.items():
        assert f"{value:.3f}" in lines[title]
    assert cli.json(command)["cuts"][-1]["at_prevalence"]["precision"]["value"] == pytest.approx(expected)
    assert pl.read_csv("t.csv").filter(metric="precision_at_prevalence")["value"].item() == pytest.approx(expected)


def test_predicted_classes_take_a_prevalence_too(cli):
    cli.write("hard.csv", y=[1, 0, 1, 0], guess=[1, 1, 0, 0], n=[26, 14, 15, 58])
    command = "report hard.csv --label y --predicted guess --counts n --prevalence 5%"
    assert cli.json(command)["positive"]["at_prevalence"] == cli.json(f"{TABLE} --prevalence 5%")["at_prevalence"]
    assert f"{ppv(26 / 41, 58 / 72):.3f}" in cli.text(command)


@pytest.mark.parametrize("flags", ["", "--at 0.4 --by country"])
def test_a_prevalence_without_one_table_is_refused(cli, preds, flags):
    assert "rescales one 2x2 table" in cli.refusal(f"{STRONG} --prevalence 5% {flags}")


def test_the_report_has_the_figures_of_calibration(cli, preds):
    ev, found = cutline.evaluate(preds["y"], preds["strong"]), cli.json(STRONG)
    for key in ("observed_expected", "calibration_intercept", "calibration_slope", "scaled_brier"):
        assert found[key] == ev.estimate(key).to_dict() and f"{ev.value(key):.3f}" in cli.text(STRONG)
    assert found["certain"] == {"zeros": 0, "ones": 0, "wrong": 0}
    cli.text(f"check preds.csv --label y --score strong --require 'calibration_slope>={ev.calibration_slope + 0.1}'", 1)
