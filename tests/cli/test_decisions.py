"""The commands that decide: threshold, compare and check."""

import numpy as np
import pytest

import cutline

STRONG = "preds.csv --label y --score strong"


@pytest.mark.parametrize(
    ("flags", "arguments"),
    [
        ("", {}),
        ("--maximize F2", {"metric": "f2"}),
        ("--minimize error-rate", {"metric": "error_rate"}),
        ("--maximize net_benefit:0.2", {"metric": cutline.net_benefit(0.2)}),
        ("--maximize recall --at-least precision=90%", {"metric": "recall", "at_least": {"precision": 0.9}}),
        ("--maximize recall --at-most flagged=50", {"metric": "recall", "at_most": {"flagged": 50}}),
        ("--cost fn=20 --cost fp=1", {"metric": cutline.cost(fn=20, fp=1)}),
        (
            "--maximize recall --cost fp=2 --at-most cost=30",
            {"metric": "recall", "at_most": {cutline.cost(fp=2): 30}},
        ),
    ],
)
def test_threshold_chooses_what_the_library_does(cli, preds, flags, arguments):
    best = cutline.evaluate(preds["y"], preds["strong"]).best_threshold(**arguments)
    cut = cli.json(f"threshold {STRONG} {flags}")
    assert (cut["threshold"], cut["tp"], cut["fp"], cut["ties"]) == (best.threshold, best.tp, best.fp, list(best.ties))
    assert cut["expected"]["value"] == cut["expected"][cut["rule"]]["value"] == best.expected().value
    assert f"score >= {best.threshold_text}," in cli.text(f"threshold {STRONG} {flags}")


def test_flagging_nobody_is_said_in_words_and_can_be_saved(cli):
    cli.type("a.csv", "y,p 0,1.0 1,0.8 0,0.6 1,0.4")
    assert "flag nobody" in cli.text("threshold a.csv --cost fp=10 --cost fn=1 --save cut.json")
    assert cli.json("threshold a.csv --cost fp=10 --cost fn=1")["threshold"] is None
    assert cli.json("report a.csv --at cut.json")["cuts"][-1]["flagged"]["value"] == 0


def test_a_saved_cut_brings_its_class_and_direction(cli):
    cli.type("a.csv", "y,marker ill,1.5 ill,2.5 well,3.5 well,4.5")
    cli.text("threshold a.csv --pos-label ill --direction lower --save cut.json")
    report = cli.json("report a.csv --at cut.json")
    assert (report["pos_label"], report["direction"], report["cuts"][-1]["tp"]) == ("ill", "lower", 2)
    assert "--direction lower" in cli.refusal("report a.csv --at cut.json --direction higher")


def test_compare_ranks_columns(cli, preds):
    found = cli.json("compare preds.csv --label y --score weak --score strong --method delong")
    assert [model["name"] for model in found["models"]] == ["strong", "weak"]
    (pair,) = found["pairs"]
    models = {name: preds[name] for name in ("weak", "strong")}
    expected = cutline.compare(preds["y"], models, method="delong").pair(pair["a"], pair["b"])
    for field in ("value", "low", "high", "z", "p_value", "p_adjusted"):
        assert pair[field] == pytest.approx(getattr(expected, field))


def test_compare_takes_predicted_classes(cli):
    cli.write("a.csv", y=["a"] * 6 + ["b"] * 6, old=["b"] * 12, new=["a"] * 6 + ["b"] * 6)
    (pair,) = cli.json("compare a.csv --label y --predicted old --predicted new")["pairs"]
    assert abs(pair["value"]) == 0.5 and pair["p_value"] == pytest.approx(2 / 2**6)


def test_compare_takes_a_threshold_or_an_average(cli, preds):
    at_half = cli.json("compare preds.csv --label y --score weak --score strong --metric recall --at 0.5")
    recalls = {name: (preds[name][preds["y"] == 1] >= 0.5).mean() for name in ("weak", "strong")}
    assert {model["name"]: model["value"] for model in at_half["models"]} == pytest.approx(recalls)
    cli.write("a.csv", y=[*"aabbcc"] * 3, old=[*"aabbcb"] * 3, new=[*"aabbcc"] * 3)
    averaged = cli.json("compare a.csv --label y --predicted old --predicted new --metric macro_recall")
    assert [model["value"] for model in averaged["models"]] == pytest.approx([1, 5 / 6])


def test_files_without_ids_are_paired_by_order_only_if_their_labels_agree(cli, preds):
    cli.write("a.csv", y=preds["y"], p=preds["strong"])
    cli.write("b.csv", y=preds["y"], p=preds["weak"])
    assert "paired by their order" in cli.json("compare a.csv b.csv")["notes"][-1]
    cli.write("b.csv", y=preds["y"][::-1], p=preds["weak"][::-1])
    assert "the labels differ" in cli.refusal("compare a.csv b.csv")
    cli.write("b.csv", y=preds["y"][1:], p=preds["weak"][1:])
    assert "a.csv has 400 rows, b.csv 399" in cli.refusal("compare a.csv b.csv")


def test_joined_files_must_agree_on_the_labels(cli):
    cli.type("a.csv", "id,y,p 1,0,0.1 2,1,0.9 3,1,0.4")
    cli.type("b.csv", "id,y,p 3,0,0.5 2,1,0.8 1,0,0.2")
    assert "line 4 of a.csv and line 2 of b.csv" in cli.refusal("compare a.csv b.csv")


def test_check_prints_each_requirement_with_its_value(cli):
    cli.type("a.csv", "y,p 1,0.9 1,0.4 0,0.6 0,0.1")
    command = "check a.csv --require 'auc>=0.75' --at 0.5 --require"
    assert "Passed 2 of 2" in cli.text(f"{command} 'recall >= 50%'")
    assert "FAIL  recall > 0.5  0.500" in cli.text(f"{command} 'recall>0.5'", status=1)
    found = cli.json(f"{command} 'fpr<0.1'", status=1)
    assert [(each["passed"], each["value"]) for each in found["checks"]] == [(True, 0.75), (False, 0.5)]
    assert found["passed"] is False


def test_a_near_miss_shows_the_digit_that_misses(cli):
    cli.type("a.csv", "y,p 1,0.9 1,0.8 1,0.1 0,0.2")
    assert "0.6667\n" in cli.text("check a.csv --require 'recall>=0.667' --at 0.5", status=1)


@pytest.mark.parametrize("requirement", ["precision>=0", "precision<=1"])
def test_a_check_on_an_undefined_value_fails(cli, requirement):
    cli.type("a.csv", "y,p 1,0.3 0,0.2")
    assert "nothing predicted positive" in cli.text(f"check a.csv --at 0.5 --require '{requirement}'", status=1)


def test_check_takes_several_classes(cli, digits):
    cm = cutline.confusion(digits["level"], digits["guess"])
    for columns in ("--predicted guess", "--score 'p_*'"):
        command = f"check digits.csv --label level {columns} --require"
        checks = cli.json(f"{command} 'accuracy>0.5' --require 'macro_f1>0.5'")["checks"]
        assert [each["value"] for each in checks] == pytest.approx([cm.accuracy, cm.average("f1")])
        assert "macro_f1" in cli.refusal(f"{command} 'f1>0.5'")


@pytest.mark.parametrize("metric", ["auc", "log_loss", "accuracy --at 0.5"])
def test_no_worse_knows_which_way_is_better(cli, preds, metric):
    command = f"check preds.csv --label y --no-worse {metric}"
    cli.text(f"{command} --score strong --baseline-score weak")
    assert "is worse" in cli.text(f"{command} --score weak --baseline-score strong", status=1)


def test_a_model_is_no_worse_than_its_copy(cli, preds):
    cli.write("copy.csv", **preds)
    assert cli.json(f"check {STRONG} --baseline copy.csv --no-worse auc")["checks"][0]["value"] == 0


def test_a_small_sample_cannot_show_no_worse(cli):
    rng = np.random.default_rng(3)
    y = np.arange(30) % 2
    cli.write("a.csv", y=y, new=y + rng.normal(size=30), old=y + rng.normal(size=30))
    shown = cli.text("check a.csv --score new --baseline-score old --no-worse auc --margin 0.005", status=1)
    assert "too few rows to tell" in shown and "is worse" not in shown


def test_a_saved_cut_is_marked_or_refused_on_the_rows_that_chose_it(cli, preds):
    for name in ("strong", "weak"):
        cli.text(f"threshold preds.csv --label y --score {name} --save {name}.json")
    both = "compare preds.csv --label y --score strong --score weak --at strong.json --at weak.json"
    assert "chosen on these very rows" in cli.refusal(both)
    one, chose = "preds.csv --label y --score strong --at strong.json", "the rows that chose the cut"
    assert "these very rows" in cli.refusal(f"check {one} --baseline-score weak --no-worse f1")
    assert chose in cli.json(f"report {one}")["cuts"][-1]["recall"]["note"]
    for command in (f"report {one}", f"report {one} --by country", f"check {one} --require 'recall>=0.5'"):
        assert f"Measured on {chose}, so it will be worse" in " ".join(cli.text(command).split())
    cli.write("preds.csv", **{name: column[1:] for name, column in preds.items()})
    assert "will be worse" not in " ".join(cli.text(f"report {one}").split()) and cli.text(both)
