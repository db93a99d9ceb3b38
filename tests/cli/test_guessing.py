"""A column is taken without a flag only when it has no rival. Otherwise each command that is printed can be pasted."""

import numpy as np
import pytest
from sklearn import metrics

import cutline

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
    "Y": np.take(["False", "True"], Y),
    "H": np.take(["NEGATIVE", "POSITIVE"], HARD),
    "B": RNG.choice(["F", "M"], 60),
    "f": np.arange(60) % 2,
    "e": (50 + 49 * P).round(2),  # marks out of 100
    "z": np.log(P / (1 - P)).round(3),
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
        ("label,sex,marker", "yBp", "label", "marker"),
        ("label,smoker,score", "ybe", "label", "score"),
        ("cv_fold,sick,marker", "fyp", "sick", "marker"),
        ("label,fold_change", "yp", "label", "fold_change"),
        ("label,prob_1", "yp", "label", "prob_1"),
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
        ("churned,label,score", "Yhp", "--label churned --score score", "--label label --score score"),
        ("churned,pred,label,p", "Yhhp", "--label churned --score p", "--label label --score p"),
        ("y,p0", "yq", "--label y --score p0 --direction lower", "--label y --score p0"),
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


def test_a_label_that_follows_from_the_scores_has_rivals_or_a_note(cli, digits):
    save(cli, "churned,label,risk", "yhp")
    assert cli.json(offered(cli, "report a.csv")[0])["auc"]["value"] == pytest.approx(AUC)
    scores = {name: values for name, values in digits.items() if name.startswith("p_")}
    cli.write("a.csv", level=digits["level"], label=digits["guess"], **scores)
    assert offered(cli, "report a.csv")[0] == "report a.csv --label level --score 'p_*'"
    save(cli, "alert,score", "hp")
    assert "'alert' follows from the scores" in cli.text("report a.csv")
    assert "follows from" not in cli.text("report a.csv --label alert")


@pytest.mark.parametrize(("truth", "predicted"), [("liked", "label"), ("label", "answer")])
def test_a_pipeline_s_words_beside_numbered_labels_are_its_predictions(cli, truth, predicted):
    save(cli, f"{truth},{predicted},score", "yHt")
    right = f"report a.csv --label {truth} --score score --predicted {predicted}"
    assert right in offered(cli, "report a.csv")
    assert cli.json(right)["auc"]["value"] == pytest.approx(AUC)


def test_the_only_numbers_are_no_score_beside_predictions_in_other_words(cli):
    save(cli, "label,answer,seconds", "yHr")
    assert "report a.csv --label label --predicted answer" in offered(cli, "report a.csv")


def test_a_score_that_is_named_after_the_negative_class_is_asked_about(cli):
    cli.write("a.csv", label=np.take(["not late", "late"], Y), p_not_late=KINDS["q"])
    assert cli.json(offered(cli, "report a.csv --pos-label late")[0])["auc"]["value"] == pytest.approx(AUC)
    assert cli.json("report a.csv --pos-label 'not late'")["auc"]["value"] == pytest.approx(AUC)


@pytest.mark.parametrize(
    ("rows", "flags"),
    [
        ("ward,label,pred,beds 7,1,1,4 7,1,0,9 7,0,1,20 7,0,0,80 9,1,1,6 9,1,0,21 9,0,1,5 9,0,0,70", ""),
        ('label,pred,people 1,1,500 1,0,"1,500" 0,1,25 0,0,"12,000"', "--decimal ."),
        ("label,pred,share 1,1,0.05 1,0,0.15 0,1,0.1 0,0,0.7", ""),
    ],
)
def test_a_table_of_counts_is_seen_whatever_its_keys_and_numbers(cli, rows, flags):
    cli.type("a.csv", rows)
    counted, _ = offered(cli, f"check a.csv {flags} --require 'recall>=0.5'")
    assert "0.250" in cli.text(counted, status=1)


def test_counts_beside_many_scores_are_seen(cli):
    rng = np.random.default_rng(0)
    pairs, counts = np.unique(rng.integers(0, [2, 400], (300, 2)), axis=0, return_counts=True)
    cli.write("a.csv", label=pairs[:, 0], score=pairs[:, 1] / 400, times=counts)
    assert cli.json(offered(cli, "report a.csv")[0])["rows"] == 300


def test_the_probability_of_a_class_that_was_predicted_at_another_cut_is_seen(cli):
    cli.write("a.csv", label=Y, pred=(P >= 0.3).astype(int), score=np.where(P >= 0.3, P, 1 - P).round(3))
    assert cli.json(offered(cli, "report a.csv --label label --score score")[0])["auc"]["value"] == pytest.approx(AUC)


@pytest.mark.parametrize("score", [(100 * KINDS["t"]).round(), np.r_[0.2, KINDS["t"][1:]]])
def test_a_named_score_that_does_not_give_the_predictions_gets_a_note(cli, score):
    cli.write("a.csv", label=Y, pred=HARD, score=score)
    assert "in 'pred'" in str(cli.json("report a.csv --label label --score score")["notes"])
    assert "in 'pred'" in str(cli.json("threshold a.csv")["notes"])


def test_python_notes_the_same_doubts(cli):
    save(cli, "y,pred,p,sure,n", "yhptn")
    assert "probability of the class in 'pred'" in str(cutline.evaluate("y", "sure", data="a.csv").notes)
    assert "add counts='n'" in str(cutline.evaluate("y", "p", data="a.csv").notes)
    notes = str(cutline.evaluate("y", "p", counts="n", data="a.csv").notes)
    assert "'pred'" not in notes and "'n'" not in notes


@pytest.mark.parametrize("command", ["report a.csv", "compare a.csv b.csv"])
def test_a_direction_says_that_a_high_score_is_the_positive_class_s(cli, command):
    for name in ("a.csv", "b.csv"):
        cli.write(name, label=Y, pred=KINDS["b"], score=0.5 + P / 2)
    command += " --label label --score score"
    assert "add --direction higher" in cli(command).err
    assert f"{AUC:.3f}" in cli.text(f"{command} --direction higher")


def test_a_command_for_predicted_classes_has_no_cut(cli):
    save(cli, "y,pred,prob", "yht")
    commands = offered(cli, "check a.csv --label y --score prob --require 'recall>=0.5' --at 0.5")
    assert [cli(command).status for command in commands] == [0, 0]


def test_compare_leaves_out_no_model_silently(cli):
    save(cli, "label,old,new,margin", "yrpz")
    assert cli.json(offered(cli, "compare a.csv")[0])["columns"]["score"] == ["old", "new", "margin"]
    save(cli, "label,old,new,age", "yrpn")
    assert "Left out 'age'" in cli.text("compare a.csv")


def test_compare_takes_no_probability_of_a_predicted_class_for_a_model(cli):
    save(cli, "label,old_pred,old_sure,new_pred,new_sure", "ybtht")
    assert cli.json("compare a.csv")["columns"] == {"label": ["label"], "predicted": ["old_pred", "new_pred"]}
    assert "'new_sure' is the probability" in cli.text("compare a.csv --score old_sure --score new_sure")


@pytest.mark.parametrize("other", ["pred", "mobile"])
def test_a_file_that_is_sorted_by_score_raises_no_doubt(cli, other):
    rng = np.random.default_rng(0)
    p = np.linspace(1, 0, 2000).round(4)
    y, flag = (rng.random(2000) < p).astype(int), p >= 0.5 if other == "pred" else rng.random(2000) < 0.5
    cli.write("a.csv", label=y, score=p, **{other: flag.astype(int)})
    assert cli.json("report a.csv")["auc"]["value"] == pytest.approx(metrics.roc_auc_score(y, p))


@pytest.mark.parametrize("flag", ["--fold", "--by"])
def test_a_column_with_another_use_is_no_rival(cli, flag):
    save(cli, "part,sick,marker", "fyp")
    assert cli.json(f"report a.csv {flag} part")["columns"]["label"] == ["sick"]
