"""`--terms`, and the flags of `--figure`."""

import re
from pathlib import Path

import matplotlib
import pytest
from PIL import Image

import cutline

ONE = "preds.csv --label y --score strong"
STANDARD = re.compile(r"(?i).{,40}(?<!average )(?<!@)\b(?:recall|precision|fall-?out)\b(?!@).{,40}")  # not in a key


@pytest.mark.parametrize(
    "command",
    [
        f"report {ONE} --at 0.4 --prevalence 5% --metric sensitivity@specificity=0.9",
        f"report {ONE} --by country --at 0.4",
        f"report {ONE} --fold country --at 0.4",
        "report digits.csv --label level --predicted guess",
        f"threshold {ONE} --maximize sensitivity --at-least ppv=0.7 --prevalence 5%",
        f"threshold {ONE} --maximize specificity --at-least sensitivity=0.7 --confidence 0.9",
        f"threshold {ONE} --maximize sensitivity --at-most fpr=0.3 --by country",
        f"threshold {ONE} --maximize f2",
        "threshold digits.csv --label 'y_*' --score 'p_*' --maximize sensitivity --at-least ppv=0.5",
        f"compare {ONE} --score weak --metric sensitivity --at 0.4",
        f"threshold {ONE} --grey-zone sensitivity=0.97,specificity=0.97",
        "counts --tp 26 --fp 14 --fn 15 --tn 58 --prevalence 5%",
        "size --recall 0.9 --width 0.1",
    ],
)
def test_clinical_terms_reach_all_that_a_person_reads(cli, preds, digits, command):
    drawn = "--figure plots.svg" * (not re.search("grey-zone|counts|size", command))
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        printed = cli.text(f"{command} --terms clinical --methods --table table.md {drawn}")
    written = [path.read_text("utf-8") for path in map(Path, ("table.md", "plots.svg")) if path.exists()]
    assert STANDARD.findall(" ".join(" ".join([printed, *written]).split())) == []
    assert cutline.Counts.recall.title == "Recall"


def test_clinical_terms_change_no_key_and_no_saved_cut(cli, preds):
    command = f"threshold {ONE} --maximize 민감도 --at-least '양성 예측도=0.7'"
    standard, clinical = (
        cli.json(f"{command} --terms {terms} --save {terms}.json") for terms in ("standard", "clinical")
    )
    assert standard["floors"] == ["precision >= 0.7"] and "PPV >= 0.7" in clinical["explanation"]
    assert [key for key in standard if standard[key] != clinical[key]] == ["notes", "explanation"]
    assert Path("standard.json").read_text() == Path("clinical.json").read_text()


def test_a_tiff_at_a_resolution(cli, preds):
    cli.text(f"report {ONE} --figure roc.tiff --plot roc --dpi 600")
    with Image.open("roc.tiff") as image:
        assert (image.format, image.width, image.info["dpi"]) == ("TIFF", 2760, (600, 600))


@pytest.mark.parametrize("command", [f"report {ONE}", f"threshold {ONE}", f"compare {ONE} --score weak"])
def test_the_risks_of_a_decision_curve(cli, preds, command):
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        cli.text(f"{command} --figure benefit.svg --plot decision --risks 10%,0.5")
    along = re.findall(r">([\d.]+)</text>", Path("benefit.svg").read_text().partition("Risk at which")[0])
    assert (along[0], along[-1]) == ("0.10", "0.50")


@pytest.mark.parametrize(
    ("flags", "advice"),
    [
        ("--dpi 600", "Add --figure"),
        ("--figure a.png --dpi 0", "from 50 to 1200"),
        ("--figure a.png --dpi high", "integer"),
        ("--figure a.png --risks 5%,30%", "Add --plot decision"),
        ("--figure a.png --plot decision --risks 5,30", "as in --risks 5%,30%"),
        ("--figure a.png --plot decision --risks low", "as in --risks 5%,30%"),
    ],
)
def test_a_mistake_is_named(cli, preds, flags, advice):
    ran = cli(f"report {ONE} {flags}")
    assert ran.status == 2 and advice in ran.err
