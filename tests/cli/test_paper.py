"""A diagnostic paper's table, figure and methods."""

import re
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import cutline
from cutline.render.characters import shorten_apart
from cutline.render.model import Grid
from cutline.render.view import View
from cutline.render.wording import INTERVALS, REFERENCES, TESTS
from cutline.stats.count_metric import CountMetric
from cutline.stats.metric import declared
from cutline.stats.ranking import RankingMetric

MARKERS = (
    "compare study.csv --label ill --score crp --score albumin --direction higher --direction lower --missing drop"
)


@pytest.fixture
def study(cli):
    """Albumin is low in the ill, and is missing in 20 rows."""
    random = np.random.default_rng(3)
    ill = (random.random(200) < 0.35).astype(int)
    columns = {
        "crp": (8 + 3 * ill + random.normal(0, 2, 200)).round(1),
        "albumin": (4 - 0.4 * ill + random.normal(0, 0.4, 200)).round(1),
    }
    columns["albumin"][:20] = np.nan
    pl.DataFrame({"ill": ill, **columns}).fill_nan(None).write_csv("study.csv")
    return ill, columns


def row_of(name):
    line = next(line for line in Path("table.md").read_text("utf-8").splitlines() if line.startswith(f"| {name} |"))
    return line.strip("| ").split(" | ")


def test_one_command_gives_the_table_the_figure_and_the_methods(cli, study):
    ill, columns = study
    flags = "--intervals classic --table table.md --figure roc.png --plot roc --methods --html page.html"
    said = " ".join(cli.text(f"{MARKERS} {flags}").split())
    ev = cutline.evaluate(ill[20:], columns["albumin"][20:], direction="lower")
    cut = ev.best_threshold()
    methods = {"recall": "exact", "specificity": "exact", "ppv": "exact", "npv": "exact", "lr+": "log", "lr-": "log"}
    figures = [f"{cut.estimate(key, method=method):.3f}" for key, method in methods.items()]
    auc = f"{ev.estimate(method='delong'):.3f}"
    assert row_of("albumin") == ["albumin", "lower", "180", str(ev.positives), auc, f"≤ {cut.threshold}\\*", *figures]
    assert row_of("crp")[1:3] == ["higher", "200"] and len(row_of("crp - albumin")) == 4
    assert "Chosen on these rows for the highest Youden's J" in Path("table.md").read_text("utf-8")
    page = Path("page.html").read_text("utf-8")
    assert all(figure.split()[0] in page for figure in figures) and "Biometrika 1934" in page
    assert Path("roc.png").stat().st_size
    for words in ("DeLong's test", "Clopper and Pearson", "log method", "highest Youden's J", "all of its own rows"):
        assert words in said
    assert "cutline's own" not in said and "Holm" not in said


def test_cuts_that_were_given_are_not_marked(cli, study):
    command = f"{MARKERS} --metric auc --at 10 --at 3.5"
    assert "add --table table.md" in cli.refusal(command)
    found = cli.json(f"{command} --table table.md --methods --figure roc.svg")
    assert (row_of("crp")[5], row_of("albumin")[5]) == ("≥ 10", "≤ 3.5")
    assert found["metric"] == "auc" and "chosen" not in found["methods"]


def test_the_workbook_has_the_table_and_its_numbers(cli, study):
    ill, columns = study
    cli.text(f"{MARKERS} --table table.xlsx --level 0.9")
    directions = {"crp": "higher", "albumin": "lower"}
    markers = cutline.compare(ill, columns, direction=directions, missing="drop", level=0.9).markers()
    sheet, numbers = (pl.read_excel("table.xlsx", sheet_name=name) for name in ("Table", "Numbers"))
    assert [*map(list, sheet.head(2).rows())] == markers.grid.texts and "90% intervals" in markers.grid.footnote
    assert numbers["value"].to_list() == pytest.approx(markers.table().to_dict()["value"])
    assert (
        "exact" not in (method := numbers.filter(metric="recall")["method"][0]) and "rows that chose the cut" in method
    )


def test_the_figure_and_the_tests_say_which_rows_they_use(study):
    from matplotlib.figure import Figure

    ill, columns = study
    found = cutline.compare(ill, columns, direction={"crp": "higher", "albumin": "lower"}, missing="drop")
    own, tests = found.markers().table().grids
    auc = cutline.evaluate(ill[20:], columns["crp"][20:]).auc
    assert "all of its own rows" in own.footnote
    assert tests.footnote.startswith("The tests use the 180 rows that every marker has.")
    assert f"AUC on those rows: {auc:.3f} for crp" in tests.footnote
    whole = cutline.compare(ill, {"crp": columns["crp"], "rounded": columns["crp"].round()})
    for one, said in ((found, ["On the 180 rows common to all"]), (whole, [])):
        assert [text.get_text() for text in one.plot("roc", ax=Figure().subplots()).texts] == said
    assert "rows" not in whole.markers().table().grids[1].footnote


def test_the_table_says_what_was_tested_and_how(cli, study):
    ill, columns = study
    cli.text(f"{MARKERS} --at 10 --at 3.5 --table table.md")
    f1 = cutline.evaluate(ill[20:], columns["albumin"][20:], direction="lower").at(3.5).f1
    table = Path("table.md").read_text("utf-8")
    assert "They compare F1 on those rows" in table and f"{f1:.3f} for albumin at ≤ 3.5." in table
    assert "paired bootstrap resamples" in table and "Method:" not in table
    groups = cutline.evaluate_groups(ill, columns["crp"], by=np.arange(200) % 2).compare()
    footnote = groups.markers().table().grids[1].footnote
    assert footnote.startswith("The unpaired differences in AUC") and "correlation" not in footnote


def test_the_pages_name_the_models_and_open_with_the_verdict(study):
    ill, columns = study
    found = cutline.compare(ill, {"crp": columns["crp"], "rounded": columns["crp"].round()}, method="delong")
    assert found.report(View(page=True)).subject == "crp vs rounded"
    report = found.markers().report(View(page=True))
    assert (report.subject, report.finding) == ("crp vs rounded", found.verdict)
    assert found.markers().to_html().partition("<body>")[2].count("Table of markers") == 1
    assert report.sections[1].blocks[0].footnote == (
        "The paired differences in AUC were tested by DeLong's test (DeLong 1988)."
    )
    many = cutline.compare(ill, {f"m{place}": columns["crp"] + place * ill for place in range(6)})
    assert many.report(View()).subject == "m5 vs 5 other models"


def test_long_names_stay_apart_on_a_screen(study):
    ill, columns = study
    days = ("one", "two", "six")
    models = {f"procalcitonin_day_{day}_corrected_for_weight": columns["crp"] - ill * n for n, day in enumerate(days)}
    lines = str(cutline.compare(ill, models)).splitlines()
    named = [re.findall("|".join(days), line) for line in lines if line.startswith(("1. ", "2. ", "3. ", "pro"))]
    assert named == [["one"], ["two"], ["six"], ["one", "two"], ["one", "six"], ["two", "six"]]
    assert max(map(len, lines)) <= 80


def test_names_that_differ_in_several_places_stay_apart():
    names = [f"{'a' * 20}{first}{'b' * 20}{second}{'c' * 20}" for first in "12" for second in "12"]
    short = shorten_apart(names, 14)
    assert len(set(short)) == 4 and max(map(len, short)) == 14


def test_other_comparisons_keep_the_plain_table(cli, preds):
    cli.text("compare preds.csv --label y --score strong --score weak --fold country --table table.md")
    assert len(row_of("strong")) == 2
    with pytest.raises(cutline.InputError, match="one column of scores"):
        cutline.compare([0, 1, 1], {"a": [0, 1, 0], "b": [0, 1, 1]}, "accuracy").markers()


@pytest.mark.parametrize(("models", "pairs"), [(5, 10), (6, 5), (12, 11)])
def test_the_table_and_the_plot_have_the_same_pairs(preds, models, pairs):
    from matplotlib.figure import Figure

    noise = np.random.default_rng(0).normal(size=(models, 400))
    found = cutline.compare(preds["y"], {f"m{place}": preds["y"] + each for place, each in enumerate(noise)})
    grid = next(
        one for one in found.report(View(page=True)).blocks if isinstance(one, Grid) and one.header[0] == "Pair"
    )
    drawn = [label.get_text() for label in found.plot("intervals", ax=Figure().subplots()).get_yticklabels()]
    assert len(grid.rows) == pairs
    assert [re.findall(r"m\d+", row[0]) for row in grid.rows] == [re.findall(r"m\d+", label) for label in drawn]


def test_methods_follow_what_was_computed(preds):
    y, models = preds["y"], {name: preds[name] for name in ("strong", "weak", "amount")}
    default = cutline.compare(y, models).methods()
    assert "Holm S." in default and "unpublished" in default and "McNemar" not in default
    assert "McNemar Q." in cutline.compare(y, models, "recall", at=0.5).methods()
    assert "Obuchowski NA." in cutline.evaluate(y, preds["weak"], cluster=preds["card"]).methods()
    assert "Nadeau C" in cutline.evaluate_folds(y, preds["weak"], preds["country"]).methods()
    ev = cutline.evaluate(y, preds["weak"])
    assert "highest F2 with precision >= 0.4" in ev.best_threshold("f2", {"precision": 0.4}).methods()
    assert "precision at the assumed prevalence" in ev.at(0.5).at_prevalence(0.1).methods()
    assert "chosen" not in ev.at(0.5).methods() and "DeLong" not in ev.at(0.5).methods()
    assert "binomial" not in ev.band("roc").methods() and "Jeffreys" in ev.band("roc").methods()


def test_every_citation_has_its_reference():
    cited = re.findall(r"\((\w+ \d{4})\)", " ".join([*INTERVALS.values(), *TESTS.values()]))
    assert {*cited, "Holm 1979"} == REFERENCES.keys()


@pytest.mark.parametrize("intervals", ["default", "classic"])
def test_every_declared_metric_has_words_for_its_method(preds, intervals):
    ev = cutline.evaluate(preds["y"], preds["weak"])
    with cutline.reporting(intervals=intervals):
        found = [*map(ev.estimate, declared(RankingMetric)), *map(ev.at(0.4).estimate, declared(CountMetric))]
    assert {one.method for one in found} <= INTERVALS.keys()
