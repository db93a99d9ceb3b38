"""Ways to get a useless model through `cutline check`, and what each exit status means."""

import numpy as np
import polars as pl
import pytest

from cutline.render.model import Grid, brief
from cutline.render.text import as_text

USELESS = "A useless model would pass too"


@pytest.fixture
def models(cli):
    rng = np.random.default_rng(5)
    y, noise = (rng.random(3000) < 0.2).astype(int), rng.normal(size=3000)
    logits = {
        "old": 2 * y - 2 + noise,
        "near": 2 * y - 2 + noise + 0.3 * rng.normal(size=3000),
        "inflated": y + 1 + rng.normal(size=3000),
        "same": np.full(3000, -1.4),
    }
    columns = {"y": y} | {name: 1 / (1 + np.exp(-values)) for name, values in logits.items()}
    cli.write("a.csv", **columns, reversed=1 - columns["old"], zero=[0] * 3000, one=[1] * 3000)
    return columns


def notes(cli, command, status=0):
    return " ".join(cli.json(f"check {command}", status)["notes"])


@pytest.mark.parametrize(
    ("flags", "advice"),
    [
        ("--score same --at 0.1 --require 'recall>=0.9'", "mcc>=0.3"),
        ("--score same --at 50 --require 'fpr<=0.01' --require 'accuracy>=0.75'", "mcc>=0.3"),
        ("--score same --require 'ece<=0.05'", "auc>=0.7"),
        ("--score same --require 'auc<=0.85'", "auc>=0.7"),
        ("--score same --baseline-score old --no-worse auc --margin 0.5", "auc>=0.7"),
        ("--score inflated --baseline-score old --no-worse recall --at 0.5", "mcc>=0.3"),
        ("--predicted zero --require 'accuracy>=0.75'", "mcc>=0.3"),
        ("--predicted one --require 'recall>=0.9'", "mcc>=0.3"),
    ],
)
def test_a_weak_gate_is_named_and_its_advice_closes_it(cli, models, flags, advice):
    said = notes(cli, f"a.csv --label y {flags}")
    assert USELESS in said and f"--require '{advice}'" in said
    cli.text(f"check a.csv --label y {flags} --require '{advice}'", status=1)


def test_a_weak_gate_on_several_classes_is_named(cli, digits):
    command = "digits.csv --label level --score 'p_*' --require"
    assert USELESS in notes(cli, f"{command} 'log_loss<1.2' --require 'accuracy>0.3'")
    assert USELESS not in notes(cli, f"{command} 'log_loss<1'")


def test_a_sound_gate_has_no_notes(cli, models):
    flags = "--require 'auc>=0.8' --require 'recall>=0.3' --at 0.5"
    assert notes(cli, f"a.csv --label y --score old {flags}") == ""


def test_a_sum_of_weights_is_not_called_rows(cli):
    cli.type("a.csv", "y,p,w 1,0.9,5 0,0.2,3")
    assert "5 of 8 by weight" in cli.text("check a.csv --label y --score p --weight w --at 0.5 --require 'f1>0.5'")


def test_a_cut_that_nothing_uses_is_noted(cli, models):
    assert "No requirement depends" in notes(cli, "a.csv --label y --score old --require 'auc>=0.8' --at 0.5")


def test_a_pass_on_few_rows_gives_the_interval(cli):
    cli.type("a.csv", "y,p 1,0.9 1,0.8 0,0.3 0,0.1")
    assert "may hold by chance" in notes(cli, "a.csv --label y --score p --require 'auc>=0.9'")


def test_each_model_has_its_own_cut_and_its_count_of_flags(cli, models):
    command = "check a.csv --label y --score inflated --baseline-score old --no-worse recall"
    flags = {"new": models["inflated"] >= 0.93, "baseline": models["old"] >= 0.5}
    (found,) = cli.json(f"{command} --at 0.93 --baseline-at 0.5", status=1)["checks"]
    assert found["flagged"] == {name: rows.sum() for name, rows in flags.items()}
    new, old = (rows[models["y"] == 1].mean() for rows in flags.values())
    assert found["value"] == pytest.approx(new - old)
    shown = cli.text(f"{command} --at 0.5")
    for name, column in {"new": "inflated", "baseline": "old"}.items():
        assert f"{name}: flag >= 0.5, which is {(models[column] >= 0.5).sum():,} of 3,000 rows" in shown


def test_a_saved_cut_of_the_baseline_brings_its_direction(cli, models):
    pl.read_csv("a.csv").head(1000).write_csv("earlier.csv")
    cli.text("threshold earlier.csv --label y --score reversed --direction lower --save old.json")
    command = "check a.csv --label y --score old --baseline-score reversed --no-worse f1"
    assert "baseline: flag <= " in cli.text(f"{command} --at 0.9 --baseline-at old.json", status=1)


def test_a_reversed_baseline_lets_nothing_through(cli, models):
    cli.text("check a.csv --label y --score same --baseline-score reversed --no-worse auc", status=1)


def test_worse_but_perhaps_within_the_margin_says_both(cli, models):
    command = "a.csv --label y --score near --baseline-score old --no-worse auc --margin"
    pair = cli.json(f"check {command} 0", status=1)["checks"][0]
    assert pair["high"] < 0 and "by more than the margin" in pair["reason"]
    reason = cli.json(f"check {command} {-pair['value']}", status=1)["checks"][0]["reason"]
    assert "is worse" in reason and "may be within the margin" in reason
    said = notes(cli, f"{command} 5%")
    assert "is worse" in said and "but within the margin of 0.05" in said


def test_each_metric_may_have_its_own_margin(cli, models):
    command = "check a.csv --label y --score near --baseline-score old --no-worse auc --no-worse ap"
    checks = cli.json(f"{command} --margin 0 --margin 0.1", status=1)["checks"]
    assert [each["passed"] for each in checks] == [False, True]


def test_rows_that_the_new_model_left_blank_are_counted_in_the_verdict(cli, models):
    hard = (models["inflated"] > 0.8) != models["y"]
    new = pl.Series(np.where(hard, np.nan, models["inflated"]), nan_to_null=True)
    cli.write("a.csv", y=models["y"], old=models["old"], new=new)
    command = "a.csv --label y --score new --baseline-score old --no-worse auc"
    assert "--missing drop" in cli.refusal(f"check {command}")
    assert f"leaves blank {hard.sum():,} rows that the baseline predicts" in notes(cli, f"{command} --missing drop")
    assert f"without the {hard.sum():,} rows" in cli.text(f"check {command} --missing drop")


@pytest.mark.parametrize("error", [pl.exceptions.ComputeError, pl.exceptions.PanicException, EOFError, ImportError])
def test_a_fault_is_not_a_failed_check(cli, models, monkeypatch, error):
    def broken(*arguments):
        raise error("broken\x1b[2J")

    monkeypatch.setattr("cutline.cli.evaluating.evaluate_inputs", broken)
    ran = cli("check a.csv --label y --score old --require 'auc>0.5'")
    assert (ran.status, ran.out) == (3, "") and "fault in cutline" in ran.err and "broken\\x1b" in ran.err


def test_the_numbers_of_a_check_are_never_shortened(cli, models):
    metrics = "--no-worse ap --no-worse negative_likelihood_ratio --at 0.5 --margin 0.00125"
    shown = cli.text(f"check a.csv --label y --score near --baseline-score old {metrics}", status=1)
    assert ".." not in shown and "negative_likelihood_ratio no worse, within 0.00125  differs by " in shown


def test_no_table_shortens_a_number():
    long, wide = "0.12345678901234568", "1,234,567,890,123 [1,234,567,000,000, 1,234,568,000,000]"
    shown = as_text(brief("", Grid(["Cut", "Name", "Cost"], [[long, "a name " * 9, wide]], names=2)))
    assert long in shown and wide in shown and shown.count("..") == 1


@pytest.mark.parametrize("flags", ["--predicted guess", "--score 'p_*'"])
def test_a_model_cannot_pass_by_leaving_a_class_blank(cli, flags):
    rows = "y,guess,p_a,p_b,p_c a,a,.8,.1,.1 a,a,.7,.2,.1 b,b,.1,.8,.1 b,b,.2,.7,.1 a,,,, "
    command = f"check a.csv --label y {flags} --missing drop --require 'macro_f1>=0.9'"
    cli.type("a.csv", rows + "c,,,,")
    assert "every row of the class 'c'" in cli.refusal(command)
    cli.type("a.csv", rows + "c,a,.8,.1,.1")
    cli.text(command, status=1)
    cli.type("a.csv", rows + "c,c,.1,.1,.8 -100,,,,")
    cli.text(f"{command} --ignore-index -100")


@pytest.mark.parametrize("hard", ["0,1,.1, 1,0,.8,.1", "0,1,.1,.9 1,0,.8,"])
def test_a_model_cannot_pass_by_leaving_one_side_of_a_label_blank(cli, hard):
    command = "check a.csv --label 'y_*' --score 'p_*' --missing drop --require 'macro_auc>=0.9'"
    cli.type("a.csv", f"y_a,y_b,p_a,p_b {hard}")
    assert "of the label 'b'" in cli.refusal(command)
    cli.type("a.csv", f"y_a,y_b,p_a,p_b {hard} 0,1,.1,.9 1,0,.8,.1")
    cli.text(command)


@pytest.mark.parametrize(
    ("flags", "advice"),
    [
        ("--at 0.1 --require 'macro_recall>=0.9'", "macro_mcc>=0.3"),
        ("--at 0.5 --require 'micro_accuracy>=0.75'", "macro_mcc>=0.3"),
        ("--require 'macro_brier<=0.2'", "macro_auc>=0.7"),
    ],
)
def test_a_weak_gate_on_several_labels_is_named_and_its_advice_closes_it(cli, flags, advice):
    rare = (np.arange(100) % 5 == 0).astype(int)
    cli.write("a.csv", y_a=rare, y_b=1 - rare, p_a=[0.2] * 100, p_b=[0.8] * 100)
    command = f"a.csv --label 'y_*' --score 'p_*' {flags}"
    said = notes(cli, command)
    assert USELESS in said and f"--require '{advice}'" in said
    cli.text(f"check {command} --require '{advice}'", status=1)
    cli.write("a.csv", y_a=rare, y_b=1 - rare, p_a=rare * 0.9, p_b=0.9 - rare * 0.9)
    assert USELESS not in notes(cli, f"{command} --require '{advice}'")
