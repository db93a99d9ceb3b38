"""A column is taken without a flag only when it has no rival. Otherwise each command that is printed can be pasted."""

import numpy as np
import pytest
from sklearn import metrics

RNG = np.random.default_rng(3)
Y = RNG.integers(0, 2, 60)
P = (1 / (1 + np.exp(1 - 2 * Y - RNG.normal(size=60)))).round(3)
AUC, HARD = metrics.roc_auc_score(Y, P), (P >= 0.5).astype(int)
KINDS = {
    "i": np.arange(60),
    "y": Y,
    "p": P,
    "q": (1 - P).round(3),
    "h": HARD,
    "t": np.maximum(P, 1 - P).round(3),  # the probability of the predicted class
    "b": RNG.integers(0, 2, 60),
    "r": RNG.random(60).round(3),
    "n": RNG.integers(20, 80, 60),
    "s": RNG.choice(["KR", "US", "DE"], 60),
    "c": ["ok"] * 60,
}


def save(cli, header, kinds, name="a.csv"):
    cli.write(name, **{column: KINDS[kind] for column, kind in zip(header.split(","), kinds, strict=True)})


def offered(cli, command):
    ran = cli(command)
    assert (ran.status, ran.out) == (2, "") and ran.err.startswith("Error: ")
    return [line.removeprefix("  cutline ") for line in ran.err.splitlines() if line.startswith("  cutline ")]


@pytest.mark.parametrize(
    ("header", "kinds", "label", "score"),
    [
        ("id,label,score", "iyp", "label", "score"),
        ("y_prob,y_true", "py", "y_true", "y_prob"),
        ("y_true,y_pred", "yp", "y_true", "y_pred"),
        ("y_true,y_pred,y_prob", "yhp", "y_true", "y_prob"),
        ("label,score,seconds,age,mobile,country", "yprnbs", "label", "score"),
        ("label,predicted_label,fraudScore,age,country", "yhpns", "label", "fraudScore"),
        ("label,pred,p_0,p_1", "yhqp", "label", "p_1"),
        ("patient,sick,marker,remark", "iypc", "sick", "marker"),
        ("target,target_prob", "yp", "target", "target_prob"),
    ],
)
def test_a_standard_name_or_the_only_candidate_is_taken(cli, header, kinds, label, score):
    save(cli, header, kinds)
    report = cli.json("report a.csv")
    assert report["columns"] == {"label": [label], "score": [score]}
    assert report["auc"]["value"] == pytest.approx(AUC)


@pytest.mark.parametrize(("header", "kinds"), [("label,pred,seconds", "yhr"), ("label,output,country", "yhs")])
def test_predicted_classes_are_not_passed_over_for_another_measurement(cli, header, kinds):
    save(cli, header, kinds)
    assert cli.json("report a.csv")["accuracy"]["value"] == pytest.approx(np.mean(Y == HARD))


@pytest.mark.parametrize(
    ("header", "kinds", "right", "other"),
    [
        ("label,old,new", "yrp", "--label label --score new", "--label label --score old"),
        ("label,logit,prob", "yrp", "--label label --score prob", "--label label --score logit"),
        ("label,marker,age", "ypn", "--label label --score marker", "--label label --score age"),
        ("Left,Plan Class,prob", "ybp", "--label Left --score prob", "--label 'Plan Class' --score prob"),
        ("label,target,p", "byp", "--label target --score p", "--label label --score p"),
        ("sick,Label,Score", "yhp", "--label sick --score Score", "--label Label --score Score"),
        ("label,pred,score", "ybp", "--label label --score score", "--label label --predicted pred"),
        ("y,pred,prob", "yhq", "--label y --score prob --direction lower", "--label y --score prob"),
        ("y,p,n_rows", "ypn", "--label y --score p", "--label y --score p --counts n_rows"),
        ("y,p,weight", "ypn", "--label y --score p", "--label y --score p --weight weight"),
    ],
)
def test_each_reading_is_a_command_to_paste(cli, header, kinds, right, other):
    save(cli, header, kinds, "my file.csv")
    commands = offered(cli, "report 'my file.csv'")
    assert sorted(commands) == sorted(f"report 'my file.csv' {flags}" for flags in (right, other))
    assert cli.json(f"report 'my file.csv' {right}")["auc"]["value"] == pytest.approx(AUC)
    cli.text(f"report 'my file.csv' {other}")


@pytest.mark.parametrize("flags", ["", "--label sold", "--label sold --score Score"])
@pytest.mark.parametrize("predicted", ["prediction_label", "Label"])
def test_the_probability_of_the_predicted_class_is_not_the_score(cli, predicted, flags):
    save(cli, f"sold,{predicted},Score", "yht")
    commands = offered(cli, f"report a.csv {flags}")
    assert "report a.csv --label sold --score Score" not in commands
    assert cli.json(commands[0])["auc"]["value"] == pytest.approx(AUC)
    assert cli.json(commands[1])["accuracy"]["value"] == pytest.approx(np.mean(Y == HARD))


def test_other_commands_do_not_take_such_a_probability_for_the_score(cli):
    for name in ("a.csv", "b.csv"):
        save(cli, "y,pred,prob", "yht", name)
    assert "probability of the positive class" in cli.refusal("compare a.csv b.csv --score prob")
    (command,) = offered(cli, "threshold a.csv")
    save(cli, "y,prob", "yp", "b.csv")
    assert cli.json(command)["threshold"] == pytest.approx(cli.json("threshold b.csv")["threshold"])


@pytest.mark.parametrize("name", ["count", "Fälle"])
def test_a_column_of_counts_is_asked_about_or_noted(cli, name):
    cli.type("a.csv", f"label,pred,{name} 1,1,10 1,0,30 0,1,20 0,0,940")
    counted, plain = offered(cli, "check a.csv --require 'recall>=0.5' --require 'recall<=1'")
    assert "0.250" in cli.text(counted, status=1) and "--require 'recall<=1'" in counted
    assert "--counts" in cli.text(plain) and "Note" not in cli.text(counted, status=1)


def test_counts_beside_grades_and_sites_are_seen(cli):
    rows = [f"{site},{y},{grade},{7 + 5 * y * grade}" for site in "ab" for y in (0, 1) for grade in (1, 2, 3)]
    cli.type("a.csv", " ".join(["site,label,score,people", *rows]))
    assert cli.json(offered(cli, "report a.csv")[0])["rows"] == 144


def test_a_second_file_s_copy_of_the_labels_is_no_prediction(cli):
    save(cli, "sick,marker", "yp")
    save(cli, "sick,marker", "yr", "b.csv")
    assert cli.json("compare a.csv b.csv")["columns"] == {"label": ["sick"], "score": ["marker"]}
    save(cli, "sick,one,two", "yrp", "b.csv")
    commands = offered(cli, "check a.csv --baseline b.csv --no-worse auc")
    assert [cli(command).status for command in commands if command.count("--baseline-score one")] == [0]


def test_a_summary_row_does_not_turn_classes_into_scores(cli):
    cli.type("a.csv", "id,label,pred a,0,0 b,1,1 c,1,0 d,0,0 e,1,1 f,0,0 Accuracy,,0.83")
    assert cli.json("report a.csv --missing drop")["accuracy"]["value"] == 5 / 6


def test_a_score_may_also_be_the_weight(cli):
    save(cli, "y,amount", "yn")
    expected = metrics.roc_auc_score(Y, KINDS["n"], sample_weight=KINDS["n"])
    assert cli.json("report a.csv --score amount --weight amount")["auc"]["value"] == pytest.approx(expected)


def test_names_serve_the_files_that_have_no_header(cli):
    cli.type("a.txt", "u1,target,0.9 u2,other,0.6 u3,target,0.4 u4,other,0.1")
    assert "--names c1,c2,c3" in cli.refusal("report a.txt --pos-label target")
    report = cli.json("report a.txt --pos-label target --names c1,c2,c3")
    assert (report["rows"], report["auc"]["value"]) == (4, 0.75)
    cli.type("b.txt", "u1,0.9 u2,0.6 u3,0.4 u4,0.1")
    cli.type("truth.csv", "id,y u1,1 u2,0 u3,1 u4,0")
    assert cli.json("report b.txt --names id,score --truth truth.csv")["auc"]["value"] == 0.75


def test_a_second_column_of_the_same_words_is_the_prediction(cli):
    words = np.array(["clear", "lesion"])
    cli.write("a.csv", biopsy=words[Y], scan=words[HARD], country=KINDS["s"])
    assert cli.json("report a.csv --label biopsy")["accuracy"]["value"] == pytest.approx(np.mean(Y == HARD))
