from pathlib import Path

import numpy as np
import polars as pl
import pytest
from sklearn import metrics

import cutline

STRONG = "report preds.csv --label y --score strong"


def cells(cut):
    return [cut[cell] for cell in ("tp", "fp", "fn", "tn")]


def test_the_json_report_has_the_right_figures(cli, preds):
    report, y, score = cli.json(STRONG), preds["y"], preds["strong"]
    assert [report[key] for key in ("rows", "positives", "negatives")] == [400, y.sum(), 400 - y.sum()]
    assert (report["pos_label"], report["direction"]) == ("1", "higher")
    (note,) = report["notes"]
    assert f"predict {score.sum():.0f} positives, but there are {y.sum()}" in note
    assert report["auc"]["value"] == pytest.approx(metrics.roc_auc_score(y, score))
    assert report["average_precision"]["value"] == pytest.approx(metrics.average_precision_score(y, score))
    assert report["auc"]["low"] < report["auc"]["value"] < report["auc"]["high"]
    assert report["auc"].keys() >= {"level", "method"}
    assert [cut["rule"] for cut in report["cuts"]] == ["youden", "f1", "fixed"]
    for cut in report["cuts"]:
        flagged = score >= cut["threshold"]
        assert cells(cut) == metrics.confusion_matrix(y, flagged).ravel()[[3, 1, 2, 0]].tolist()
        assert cut["f1"]["value"] == pytest.approx(metrics.f1_score(y, flagged))


def test_the_report_fits_one_screen(cli, preds):
    cli.write("preds.csv", **preds | {"strong": preds["strong"] ** 1.4})  # calibrated, so that it has no note
    lines = cli.text(STRONG).splitlines()
    assert len(lines) <= 24 and max(map(len, lines)) <= 80


def test_columns_that_can_be_only_one_thing_need_no_flag(cli):
    cli.type("a.csv", "id,outcome,risk 1,0,0.1 2,1,0.7 3,0,0.8 4,1,0.9")
    assert "label 'outcome', score 'risk'" in cli.text("report a.csv")
    cli.type("c.csv", "y,p_a,p_b,p_c a,0.8,0.1,0.1 b,0.2,0.7,0.1 c,0.3,0.3,0.4")
    assert cli.json("report c.csv")["columns"] == {"label": ["y"], "score": ["p_a", "p_b", "p_c"]}
    cli.type("b.csv", "y_true,y_pred cat,cat dog,cat dog,dog")
    assert "label 'y_true', predicted 'y_pred'" in cli.text("report b.csv")


def test_a_column_may_be_named_like_a_regular_expression(cli):
    pl.DataFrame({"^y.*$": [0, 1, 0, 1], "^p$": [0.1, 0.4, 0.6, 0.9]}).write_parquet("a.parquet")
    assert cli.json("report a.parquet --label '^y.*$' --score '^p$'")["auc"]["value"] == 0.75


def test_a_tie_at_the_threshold_is_flagged(cli):
    cli.type("a.csv", "y,p 1,0.75 1,0.5 0,0.5 0,0.25")
    assert cells(cli.json("report a.csv --at 0.5")["cuts"][-1]) == [2, 1, 0, 1]
    cli.text("report a.csv --curve curve.csv")
    assert pl.read_csv("curve.csv").filter(threshold=0.5).select("tp", "fp", "fn", "tn").row(0) == (2, 1, 0, 1)


def test_every_form_of_a_threshold_flags_the_same_rows(cli):
    cli.type("a.csv", "y,p 0,0.2 0,0.6172831 1,0.6172836 1,0.9")
    printed = cli.text("threshold a.csv --save cut.json --curve curve.csv").split("score >= ")[1].split(",")[0]
    in_report = cli.text("report a.csv").split(">= ")[1].split()[0]
    exported = Path("curve.csv").read_text().splitlines()[2].split(",")[0]
    exact = cli.json("threshold a.csv")["threshold"]
    assert exact == 0.6172836
    for typed in (printed, in_report, exported, exact, "cut.json"):
        assert cells(cli.json(f"report a.csv --at {typed}")["cuts"][-1]) == [2, 0, 0, 2]


def test_a_whole_threshold_keeps_every_digit(cli):
    cli.write("a.csv", y=[0, 1, 0, 1], score=[2**60 + step for step in range(4)])
    assert cells(cli.json(f"report a.csv --at {2**60 + 3}")["cuts"][-1]) == [1, 0, 1, 2]


def test_labels_that_look_missing_are_classes(cli):
    cli.type("a.csv", "label,prediction NA,NA EU,NA None,None EU,EU")
    report = cli.json("report a.csv --label label --predicted prediction")
    assert (report["labels"], report["rows"], report["accuracy"]["value"]) == (["EU", "NA", "None"], 4, 0.75)
    assert report["matrix"] == [[1, 1, 0], [0, 1, 0], [0, 0, 1]]
    cli.type("b.csv", "label,prediction NA,NA ,NA EU,EU")
    said = cli.refusal("report b.csv --label label --predicted prediction")
    assert "'label'" in said and "line 3" in said and "--missing drop" in said
    cli.type("c.csv", "y,p 0,0.1 1,0.9 NA,0.5 0,0.2 1,0.7")
    assert "1 missing value, at line 4" in cli.refusal("report c.csv --label y --score p")  # but not among numbers
    assert cli.json("report c.csv --label y --score p --missing drop")["rows"] == 4


def test_a_submission_is_joined_to_its_answers_by_text_ids(cli):
    cli.type("truth.csv", "id,target 007,1 07,0 7,1 8,0")
    rows = "id,target 8,0.1 7,0.4 07,0.6 007,0.9"
    command = "report mine.csv --truth truth.csv --id id --label target --score target"
    cli.type("mine.csv", rows)
    assert cli.json(command)["auc"]["value"] == cli.json("report mine.csv --truth truth.csv")["auc"]["value"] == 0.75
    cli.type("mine.csv", rows + " 8,0.1")
    assert "mine.csv has 1 repeated id: '8'" in cli.refusal(command)
    cli.type("mine.csv", rows.replace(" 07,0.6", ""))
    assert "lacks 1 id of truth.csv: '07'" in cli.refusal(command)


def test_weights_and_groups_may_stand_in_either_file(cli):
    cli.type("truth.csv", "key,y,site a,1,x b,0,x c,1,z d,0,z")
    cli.type("mine.csv", "key,p,w d,0.8,3 c,0.7,1 b,0.1,1 a,0.9,1")
    report = cli.json("report mine.csv --truth truth.csv --id key --weight w --by site")
    assert report["auc"]["value"] == 5 / 8
    assert [(group["group"], group["auc"]["value"]) for group in report["groups"]] == [("x", 1), ("z", 0)]


def test_what_is_undefined_or_infinite_is_strict_json(cli):
    cli.type("a.csv", "y,p 0,0.2 0,0.5 0,0.7")
    report = cli.json("report a.csv --label y")
    assert report["auc"]["value"] is None and "No positives" in report["notes"][0]
    assert report["cuts"][0]["specificity"]["value"] == 1 / 3
    assert "undefined" in cli.text("report a.csv --label y")
    cli.type("b.csv", "y,p 1,inf 1,inf 0,0.2 0,-inf")
    best = cli.json("report b.csv")["cuts"][0]
    assert best["threshold"] == best["positive_likelihood_ratio"]["value"] == "inf"


@pytest.mark.parametrize(("flag", "name"), [("weight", "sample_weight"), ("counts", "counts"), ("cluster", "cluster")])
def test_row_options_reach_the_intervals(cli, preds, flag, name):
    expected = cutline.evaluate(preds["y"], preds["strong"], **{name: preds["amount"]}).estimate("auc")
    found = cli.json(f"{STRONG} --{flag} amount")["auc"]
    assert (found["value"], found["low"]) == pytest.approx((expected.value, expected.low))
    assert f"{flag} 'amount'" in cli.text(f"{STRONG} --{flag} amount")


def test_groups_each_get_their_areas_and_their_counts(cli, preds):
    report = cli.json(f"{STRONG} --by country --at 0.4")
    assert [group["group"] for group in report["groups"]] == ["KR", "NA", "US"]
    for group in report["groups"]:
        y, score = (preds[name][preds["country"] == group["group"]] for name in ("y", "strong"))
        assert group["auc"]["value"] == pytest.approx(metrics.roc_auc_score(y, score))
        assert group["cuts"][0]["tp"] == y[score >= 0.4].sum()


def test_groups_that_look_alike_are_kept_apart_with_a_note(cli):
    cli.type("a.csv", "y,p,country 0,0.1,US 1,0.9,US 0,0.2,us. 1,0.7,us.")
    report = cli.json("report a.csv --by country")
    assert len(report["groups"]) == 2 and "'US' and 'us.' look alike" in report["notes"][-1]
    assert "look alike" in cli.text("report a.csv --by country")


def test_a_row_of_units_belongs_to_the_header(cli):
    cli.type("a.csv", "y,p,amount -,%,$ 0,10,5 1,90,7")
    assert cli.json("report a.csv --score p")["rows"] == 2


def test_two_predicted_classes_get_the_positive_one_s_metrics(cli):
    cli.type("a.csv", "y,guess ill,ill ill,well ill,ill well,well")
    assert cli.json("report a.csv --pos-label ILL")["positive"]["recall"]["value"] == 2 / 3
    assert "pos_label" not in cli.json("report a.csv")


def test_a_pattern_names_each_column_s_class(cli, digits):
    report = cli.json("report digits.csv --label level --score 'p_*'")
    names = ["low", "mid", "high"]
    aucs = [metrics.roc_auc_score(digits["level"] == name, digits[f"p_{name}"]) for name in names]
    assert report["labels"] == [each["label"] for each in report["classes"]] == names
    assert report["macro"]["auc"]["value"] == pytest.approx(np.mean(aucs))
    assert report["matrix"] == metrics.confusion_matrix(digits["level"], digits["guess"], labels=names).tolist()
    assert cli.json("report digits.csv --label level --score 'z_*' --logits")["log_loss"] == pytest.approx(
        report["log_loss"]
    )
    assert "log_loss" not in cli.json("report digits.csv --label level --score 'z_*'")
    multilabel = cli.json("report digits.csv --label 'y_*' --score 'p_*' --at 0.5")
    assert [each["auc"]["value"] for each in multilabel["classes"]] == pytest.approx(aucs)


@pytest.mark.parametrize(
    "command",
    [
        f"{STRONG} --at 0.4",
        f"{STRONG} --by country --at 0.4",
        "report digits.csv --label level --predicted guess",
        "report digits.csv --label level --score 'p_*'",
        "report digits.csv --label 'y_*' --score 'p_*' --at 0.5",
        "threshold preds.csv --label y --score strong",
        "compare preds.csv --label y --score strong --score weak",
    ],
)
def test_each_kind_of_result_makes_a_page_and_a_figure(cli, preds, digits, command):
    assert "out.html, out.svg" in cli.text(f"{command} --html out.html --figure out.svg")
    assert command.split()[1] in Path("out.html").read_text(encoding="utf-8")
    assert "<svg" in Path("out.svg").read_text(encoding="utf-8")


def test_the_curves_of_groups_share_a_file(cli, preds):
    cli.text(f"{STRONG} --by country --curve curve.parquet")
    ends = pl.read_parquet("curve.parquet").group_by("group").last()
    assert dict(ends.select("group", "flagged").rows()) == dict(zip(*np.unique(preds["country"], return_counts=True)))


@pytest.mark.parametrize(
    "command",
    [
        STRONG,
        f"{STRONG} --by country --weight amount",
        "threshold preds.csv --label y --score strong --maximize f1",
        "check preds.csv --label y --score strong --require 'auc>0.5'",
    ],
)
def test_a_memory_limit_changes_no_answer(cli, preds, command):
    def figures(found):
        if isinstance(found, dict):
            return [
                one for key, each in found.items() if key not in ("expected", "explanation") for one in figures(each)
            ]
        return [one for each in found for one in figures(each)] if isinstance(found, list) else [found]

    assert figures(cli.json(f"{command} --memory-limit 2KB")) == pytest.approx(figures(cli.json(command)))


CLINICS = {
    "clinic.xlsx": "--label 진단 --score '페리틴 (ng/mL)'",
    "clinic_cp949.csv": "--label 진단 --score '페리틴 (ng/mL)'",
    "clinic_semicolon.csv": "--label Diagnose --score 'Ferritin µg/l' --pos-label auffällig",
}


@pytest.mark.parametrize("name", CLINICS)
def test_one_study_as_people_saved_it(cli, shared, name):
    command = f"report '{shared}/files/{name}' {CLINICS[name]}"
    said = cli.refusal(command)
    assert "2 missing values" in said and "3 missing values" in said and "--missing drop" in said
    report = cli.json(f"{command} --missing drop --direction lower")
    assert (report["dropped"], report["rows"], report["positives"]) == (5, 115, 42)
    assert report["auc"]["value"] == 5509 / 6132
    assert (report["cuts"][0]["threshold"], cells(report["cuts"][0])) == (23.1, [33, 7, 9, 66])
    assert "<= 23.1" in cli.text(f"{command} --missing drop --direction lower")


def test_a_censored_value_is_not_dropped_as_a_blank(cli, shared):
    flags = f"{CLINICS['clinic.xlsx']} --missing drop --direction lower"
    found = cli.json(f"report '{shared}/files/clinic_censored.xlsx' {flags}")
    assert (found["rows"], found["auc"]["value"]) == (115, pytest.approx(5509 / 6132))
    assert any("<5" in note for note in found["notes"])


def test_the_demo_reports_on_predictions_that_its_advice_can_use(cli):
    shown = cli.text("demo")
    assert "CC BY 4.0" in shown and "'malignant', 212 of 569" in shown
    advised = [line.removeprefix("  cutline ") for line in shown.splitlines() if line.startswith("  cutline ")]
    assert len(advised) == 4
    for command in advised:
        cli.text(command)
    saved = pl.read_csv("demo.csv")
    auc = metrics.roc_auc_score(saved["diagnosis"] == "malignant", saved["logistic"])
    assert cli.json("demo")["auc"]["value"] == pytest.approx(auc)


def test_a_page_is_named_for_its_column_or_else_its_file(cli):
    cli.type("wide.csv", "y,p_a,p_b,p_c a,0.8,0.1,0.1 b,0.2,0.7,0.1 c,0.3,0.3,0.4")
    cli.type("one.csv", "y,risk 0,0.1 1,0.7 0,0.8 1,0.9")
    for file, name in (("wide.csv", "wide.csv"), ("one.csv", "risk")):
        cli.text(f"report {file} --html page.html")
        assert f"<title>{name}: " in Path("page.html").read_text("utf-8")
