"""Files as other programs write them, and the slips that come with them."""

import html
from pathlib import Path

import polars as pl
import pytest

from cutline.results import collection

WINDOWS = {
    "cp1253": ("θετικό", "αρνητικό"),
    "cp1255": ("חולה", "בריא"),
    "cp1254": ("iyi değil", "kötü"),
}


@pytest.mark.parametrize("encoding", WINDOWS)
def test_another_windows_encoding_is_pointed_to_the_flag_and_changes_no_number(cli, encoding):
    sick, well = WINDOWS[encoding]
    rows = [(sick, sick, 0.9), (sick, well, 0.4), (well, well, 0.6), (well, well, 0.1)]
    Path("a.csv").write_text("y;guess;p\n" + "".join(f"{y};{guess};{p}\n" for y, guess, p in rows), encoding)
    assert "--encoding" in cli.refusal("report a.csv --score p")
    assert "--encoding" in cli.refusal(f"report a.csv --score p --pos-label '{sick}'")
    garbled = cli.json("report a.csv --predicted guess")
    assert garbled["accuracy"]["value"] == 0.75 and "--encoding" in garbled["notes"][-1]
    named = cli.json(f"report a.csv --score p --pos-label '{sick}' --encoding {encoding}")
    assert named["auc"]["value"] == 0.75 and "--encoding" not in str(named["notes"])


def test_a_label_of_na_is_a_class_but_never_silently(cli):
    cli.type("a.csv", "y,guess,p yes,yes,0.9 no,no,0.1 NA,no,0.3")
    assert "'NA' was counted as a class" in cli.text("report a.csv --predicted guess")
    assert "Only a blank label" in cli.refusal("report a.csv --score p --missing drop")


def test_ids_that_passed_through_floats_still_match(cli):
    cli.type("truth.csv", "id,y 10,0 7,1 007,0")
    cli.type("a.csv", "id,p 007,0.2 7.0,0.9 10.0,0.1")
    assert cli.json("report a.csv --truth truth.csv")["auc"]["value"] == 1
    cli.type("a.csv", "id,p 007.0,0.2 7,0.9 10,0.1")
    assert "'007.0'" in cli.refusal("report a.csv --truth truth.csv")
    assert "--truth" in cli.refusal("report a.csv")


def test_groups_that_differ_by_a_decimal_point_are_noted(cli):
    cli.type("a.csv", "y,p,site 0,0.1,1 1,0.9,1 0,0.2,1.0 1,0.8,1.0")
    assert "look alike" in cli.text("report a.csv --label y --score p --by site")


def test_columns_of_classes_may_be_listed_or_have_a_verdict_among_them(cli, digits):
    expected = cli.json("report digits.csv --label level --score 'p_*'")["macro"]
    listed = cli.json("report digits.csv --label level --score p_low --score p_mid --score p_high")
    names = {f"p_{name}": f".pred_{name}" for name in ("low", "mid", "high")} | {"guess": ".pred_class"}
    pl.read_csv("digits.csv").rename(names).write_csv("tidy.csv")
    assert listed["macro"] == cli.json("report tidy.csv --label level --score '.pred_*'")["macro"] == expected


def test_a_glob_that_the_shell_expanded_is_told_to_take_quotes(cli):
    ran = cli("report part1.csv part2.csv")
    assert ran.status == 2 and "quotes around a glob" in ran.err


def test_of_very_many_groups_the_screen_gives_the_mean_area_without_its_interval(cli, preds, monkeypatch):
    def mean_row():
        lines = cli.text("report preds.csv --label y --score strong --by country").splitlines()
        return next(line for line in lines if line.startswith("Macro mean")).split()

    bounded = mean_row()
    monkeypatch.setattr(collection, "MOST_RANKED", 2)
    assert mean_row() == ["Macro", "mean", bounded[2], bounded[5]]


@pytest.mark.parametrize(("rows", "noted"), [("2,1 3,2 4,3", True), ("0,1 1,0", False), ("0,0 1,1 1,2", False)])
def test_classes_that_may_be_coded_another_way_are_noted(cli, rows, noted):
    cli.type("a.csv", f"y,guess {rows}")
    assert ("coded alike" in cli.text("report a.csv --label y --predicted guess")) == noted


def test_two_classes_that_are_coded_another_way_are_refused(cli):
    cli.type("a.csv", "y,guess -1,0 1,1")
    assert "'-1' and '1'" in cli.refusal("report a.csv --label y --predicted guess")


def test_a_page_names_the_positive_class_and_the_cut(cli, preds, digits):
    cli.text("report digits.csv --label level --predicted guess --pos-label mid --html a.html")
    cli.text("compare preds.csv --label y --score strong --score weak --at 0.41 --html b.html")
    hard, compared = (html.unescape(Path(name).read_text("utf-8")) for name in ("a.html", "b.html"))
    assert f"'mid', {sum(digits['level'] == 'mid')} (" in hard and "Specificity" in hard
    assert "flag >= 0.41" in compared and "score 'strong' and 'weak'" in compared


def test_full_width_digits_are_the_same_classes_and_an_error_cell_is_noted(cli):
    cli.type("a.csv", "y,guess １,1 0,０ 1,0 0,0")
    assert cli.json("report a.csv")["accuracy"]["value"] == 0.75
    cli.type("a.csv", "y,guess 1,1 0,0 1,0 0,0 #REF!,1")
    assert "'#REF!' was counted as a class" in cli.text("report a.csv")


def test_a_row_that_looks_like_a_total_is_a_case_once_its_classes_are_listed(cli):
    cli.type("a.csv", "y,guess " + "1,1 2,2 1,2 " * 3 + "9,9")
    assert "--classes" in cli.refusal("report a.csv")
    assert cli.json("report a.csv --classes 1,2,9")["accuracy"]["value"] == 0.7


@pytest.mark.parametrize("more", ["", "--by site", "--baseline b.csv --no-worse recall"])
def test_no_check_passes_at_a_cut_past_a_limit(cli, more):
    cli.type("a.csv", "y,score,site " + "1,<5,a 0,<5,a 1,9,a 0,6,a 1,<5,b 0,<5,b 1,9,b 0,6,b")
    Path("b.csv").write_text(Path("a.csv").read_text().replace("6", "7"))
    assert "Use a cut of 5 or more" in cli.refusal(f"check a.csv --require 'recall>=0.9' --at 2 {more}")
    cli.text(f"check a.csv --require 'recall>=0.9' --at 5 {more}", status=1)
