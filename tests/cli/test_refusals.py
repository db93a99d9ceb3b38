"""Bad input gets one line on standard error, exit status 2, and no number."""

from pathlib import Path

import pytest

STRONG = "preds.csv --label y --score strong"
CLASSES = "digits.csv --label level --score 'p_*'"
REFUSALS = {
    "report pred.csv": "Did you mean 'preds.csv'",
    "report preds.csv --label y --score strung": "Did you mean 'strong'",
    "report preds.csv --label strong --score y": "the wrong way round",
    f"report {STRONG} --html digits.csv": "needs a file to write",
    f"report {STRONG} --html --json": "needs a file to write",
    f"threshold {STRONG} --save digits.csv": "needs a file to write",
    "report preds.csv --label y --score y": "both --label and --score",
    "report preds.csv --label y --predicted y": "both --label and --predicted",
    "report preds.csv --label id --score strong": "400 classes",
    "report preds.csv --label y --score strong --score weak": "cutline compare",
    "report preds.csv --label y --score strong --score STRONG": "named twice",
    "report preds.csv --label y --predicted strong": "look like scores",
    "report preds.csv --label id --predicted y": "no class in common",
    f"report {STRONG} --predicted weak": "Pass it as --score",
    f"compare {STRONG} --predicted card --predicted amount": "not both",
    f"compare {STRONG} --score weak --at 1 --at 2 --at 3": "once for all, or once for each",
    f"check {STRONG} --baseline preds.csv --no-worse auc": "very column",
    f"check {STRONG} --baseline ./preds.csv --no-worse auc": "very column",
    f"check {STRONG} --baseline-score strong --no-worse f1 --at 0.5 --baseline-at 0.5": "very column",
    f"check {STRONG} --baseline '' --no-worse auc": "--baseline is empty",
    "check ./preds.csv --truth preds.csv --id id --label y --score y --require 'auc>0.9'": "very column",
    f"check {STRONG} --baseline-score weak --no-worse auc --margin 1": "--margin 1%",
    f"check {STRONG} --baseline-score weak --no-worse auc --margin 0 --margin 0.1": "once for each",
    f"check {STRONG} --baseline-score weak --no-worse auc --baseline-at 0.5": "Leave it out",
    f"check {STRONG} --require 'f1>0.1' --at 0.5 --baseline-at 0.5": "Leave it out",
    f"check {STRONG} --baseline-score weak --no-worse f1 --baseline-at 0.5": "with --at",
    "check digits.csv --label 'y_*' --score 'z_*' --require 'macro_net_benefit:0.2>0'": "needs probabilities",
    "check preds.csv --label y --score amount --require 'net_benefit:0.2>0'": "needs probabilities",
    f"report {STRONG} --pos-label yes": "--pos-label yes",
    f"report {STRONG} --by id": "Is it an id?",
    f"report {STRONG} --by y": "both --by and --label",
    f"report {STRONG} --id key": "no column 'key'",
    f"report {STRONG} --logits": "--logits does not apply",
    f"report {STRONG} --at half": "neither a number",
    f"report {STRONG} --at nan": "neither a number",
    f"report {STRONG} --at digits.csv": "not a cut file",
    f"report {STRONG} --html preds.csv": "would replace the input",
    f"report {STRONG} --table preds.csv": "would replace the input",
    f"report {STRONG} --curve ./preds.csv": "would replace the input",
    f"report {STRONG} --html nowhere/r.html": "no folder",
    f"report {STRONG} --html a.svg --figure a.svg": "would both write",
    f"report {STRONG} --figure roc.gif": ".png",
    f"report {STRONG} --curve curve.txt": ".csv or .parquet",
    f"report {STRONG} --plot roc": "--figure",
    f"report {STRONG} --figure a.png --plot rock": "'roc'",
    f"report {STRONG} --memory-limit lots": "--memory-limit 2GB",
    f"report {STRONG} --memory-limit 2KB --cluster card": "cluster",
    f"report {STRONG} --separator ab": "--separator",
    f"report {STRONG} --truth digits.csv": "--id",
    f"report {CLASSES} --at 0.5": "--at does not apply",
    f"report {CLASSES} --direction lower": "--direction does not apply",
    f"report {CLASSES} --memory-limit 2KB": "must be held in memory",
    "report digits.csv --label 'y_*' --score p_low": "--score 'p_*'",
    "report digits.csv --label level --predicted guess --by y_low --curve c.csv": "--curve does not apply",
    "report digits.csv --label level --predicted guess --pos-label top": "not among the classes",
    "report digits.csv --label level --score p_mid --score p_low": "must each name a class",
    "report digits.csv --label level --score 'p_*i*'": "'low' is not among the columns of --score",
    "check digits.csv --label level --score 'z_*' --require 'log_loss<1'": "pass --logits.",
    f"threshold {CLASSES}": "takes one column",
    f"threshold {STRONG} --maximize recal": "Did you mean 'recall'",
    f"threshold {STRONG} --maximize auc": "all thresholds",
    f"threshold {STRONG} --maximize fpr": "--minimize fpr",
    f"threshold {STRONG} --minimize f1": "--maximize f1",
    f"threshold {STRONG} --maximize f1 --minimize fpr": "not both",
    f"threshold {STRONG} --maximize f1 --cost fp=1": "no effect",
    f"threshold {STRONG} --minimize cost": "needs its prices",
    f"threshold {STRONG} --cost miss=5": "tp, fp, fn and tn",
    f"threshold {STRONG} --cost fn=1 --cost fn=2": "twice",
    f"threshold {STRONG} --cost fn=amuont": "Did you mean 'amount'",
    f"threshold {STRONG} --at-least precision": "--at-least precision=0.9",
    f"threshold {STRONG} --at-least precision=high": "needs a number",
    f"threshold {STRONG} --at-least precision=90": "0 to 1",
    f"threshold {STRONG} --at-least recall=0.5 --at-least tpr=0.6": "twice",
    f"threshold {STRONG} --at-least recall=1 --at-least precision=1": "best reachable",
    f"threshold {STRONG} --at-least recall=0.9 --confidence 95": "0.95",
    f"threshold {STRONG} --prevalence 5": "between 0 and 1",
    f"threshold {STRONG} --save preds.csv": "would replace the input",
    f"compare {STRONG}": "two models or more",
    f"compare {STRONG} --score weak --metric recall": "--at 0.5",
    f"threshold {STRONG} --cost fn=amount --memory-limit 2KB": "must be held in memory",
    "report digits.csv --label level --predicted guess --figure a.png --plot roc": "roc",
    f"compare {STRONG} --score weak --metric auc --at 0.5": "Leave out --at",
    "compare preds.csv preds.csv": "named twice",
    f"compare {STRONG} --score weak --method guess": "'guess'",
    f"check {STRONG}": "nothing to check",
    f"check {STRONG} --require auc": "with the quotes",
    f"check {STRONG} --require 'auc>=85'": "out of range",
    f"check {STRONG} --require 'recall>=0.5'": "--at 0.5",
    f"check {STRONG} --require 'macro_auc>=0.5'": "no macro average",
    f"check {STRONG} --no-worse auc": "--baseline",
    f"check {STRONG} --baseline-score weak": "--no-worse auc",
    f"check {STRONG} --baseline-score weak --no-worse auc --margin -1": "zero or more",
    f"check {CLASSES} --baseline-score z_low --no-worse auc": "each class",
    "check digits.csv --label level --predicted guess --require 'auc>0.5'": "needs scores",
}


@pytest.mark.parametrize("command", REFUSALS)
def test_a_refusal_names_the_cause_or_the_fix_and_writes_nothing(cli, preds, digits, command):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert REFUSALS[command] in cli.refusal(command)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize(
    "command", ["", "reprot", "report", f"report {STRONG} --direction up", "report a.csv --lable y"]
)
def test_bad_usage_exits_with_2(cli, command):
    ran = cli(command)
    assert (ran.status, ran.out) == (2, "") and "Usage: cutline" in ran.err


def test_outputs_are_checked_before_the_rows_are_read(cli):
    cli.type("a.csv", "y,p 0,0.1 1,0.9 1,broken")
    assert "no folder" in cli.refusal("report a.csv --label y --score p --html nowhere/r.html")


@pytest.mark.parametrize("flags", ["--label id --score p", "--label y --score p --by id"])
def test_a_long_id_column_is_refused_with_the_limit(cli, flags):
    rows = range(100_100)
    cli.write("a.csv", id=rows, y=[row % 2 for row in rows], p=rows)
    assert "100,000" in cli.refusal(f"report a.csv {flags}")


def test_control_codes_reach_neither_stream(cli):
    cli.type("a.csv", "y\x1b[2J,p \x1b]0;owned\x07,0.9 [bold]b\x9b,0.1")
    for flags in ("--pos-label '[bold]b\x9b'", "--pos-label '[bold]b\x9b' --json", "", "--by '\x1b[2J'"):
        ran = cli(f"report a.csv --score p {flags}")
        assert (ran.out + ran.err).replace("\n", "").isprintable()
    assert "[bold]b\\x9b" in cli.text("report a.csv --score p --pos-label '[bold]b\x9b'")
