"""Every result has a table and scalars, and they say the same in every medium."""

import copy
import csv
import json
import math
import pickle
import shlex
import zipfile
from datetime import date
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from markdown_it import MarkdownIt

import cutline
from cutline.cli import run

ROWS = 60
NAMES = ["=1+1", "007", "a|b", "<b>"]
COLUMNS = ["metric", "value", "low", "high", "method"]
random = np.random.default_rng(0)
TRUTH = random.integers(0, 2, ROWS)
SCORES = (1 / (1 + np.exp(0.5 - TRUTH - random.normal(size=ROWS)))).round(1)
RIVAL = SCORES + random.normal(0, 0.2, ROWS)
CODES = np.arange(ROWS) % 4
TABLE = (random.dirichlet([1] * 4, ROWS) + 0.25 * np.eye(4)[CODES]) / 1.25
CLASSES, GUESSES = np.array(NAMES)[CODES], np.array(NAMES)[TABLE.argmax(axis=1)]
LABELS = random.random((ROWS, 4)) < TABLE + 0.1

DESIGNS = {
    "plain": {},
    "weights": {"sample_weight": random.random(ROWS) + 0.1},
    "clusters": {"cluster": np.arange(ROWS) // 3, "counts": random.integers(1, 3, ROWS)},
}


def evaluation(**design):
    return cutline.evaluate(TRUTH, SCORES, **design)


def groups(**design):
    return cutline.evaluate_groups(TRUTH, SCORES, CLASSES, **design)


def multilabel(**design):
    return cutline.evaluate_multilabel(LABELS, TABLE, NAMES, **design)


RESULTS = {
    "evaluation": evaluation,
    "point": lambda **design: evaluation(**design).at(0.5),
    "cut": lambda **design: evaluation(**design).best_threshold("f2"),
    "cut by a cost for each row": lambda **design: evaluation(**design).best_threshold(cutline.cost(fp=1, fn=CODES)),
    "at a prevalence": lambda **design: evaluation(**design).at(0.5).at_prevalence(0.1),
    "curve": lambda **design: evaluation(**design).curve([None, 0.3, 0.6]),
    "calibration": lambda **design: evaluation(**design).calibration(20),
    "rules": lambda **design: evaluation(**design).compare_rules(["f1", 0.5, None]),
    "confusion": lambda **design: cutline.confusion(CLASSES, GUESSES, **design),
    "one class": lambda **design: cutline.confusion(CLASSES, GUESSES, **design)["007"],
    "multiclass": lambda **design: cutline.evaluate_multiclass(CLASSES, TABLE, NAMES, **design),
    "multilabel": multilabel,
    "labels at a cut": lambda **design: multilabel(**design).at(0.3),
    "groups": groups,
    "groups at a cut": lambda **design: groups(**design).at(0.5),
    "groups compared": lambda **design: groups(**design).compare(),
    "models": lambda **design: cutline.compare(TRUTH, {"a": SCORES, "b": RIVAL}, **design),
    "predictions": lambda **design: cutline.compare(CLASSES, {"a": GUESSES, "b": GUESSES[::-1]}, "f1", **design),
}
UNDEFINED = {
    "no positives": lambda: cutline.evaluate(0 * TRUTH, SCORES),
    "nobody flagged": lambda: evaluation().at(None),
    "empty counts": lambda: cutline.Counts(tp=0, fp=0, fn=0, tn=0),
    "arrays of counts": lambda: cutline.Counts(tp=[0, 1], fp=[0, 2], fn=[3, 3], tn=[4, 4]),
    "one true class": lambda: cutline.confusion(["007"] * ROWS, GUESSES),
    "no labels": lambda: cutline.evaluate_multilabel(0 * LABELS, TABLE),
    "groups of one class": lambda: cutline.evaluate_groups(TRUTH, SCORES, TRUTH),
    "models without positives": lambda: cutline.compare(0 * TRUTH, {"a": SCORES, "b": RIVAL}),
}


def check_table(result, folder):
    table, scalars = result.table(), result.scalars()
    columns = json.loads(json.dumps(table.to_dict()))
    assert list(columns)[-5:] == COLUMNS
    assert {type(value) for value in scalars.values()} == {float}
    assert list(scalars.values()) == pytest.approx(columns["value"], nan_ok=True)
    assert not any(row["value"] < row["low"] or row["high"] < row["value"] for row in table)
    assert table.to_pandas().shape == table.to_polars().shape == (len(table), len(columns))
    for name, read in (("t.csv", pl.read_csv), ("t.parquet", pl.read_parquet)):
        table.save(folder / name)
        saved = read(folder / name)["value"].cast(float).fill_null(math.nan)
        assert saved.to_list() == pytest.approx(columns["value"], nan_ok=True)
    assert "nan" not in table.to_markdown()
    if hasattr(result, "to_dict"):
        json.dumps(result.to_dict())


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("kind", RESULTS)
def test_every_result_has_a_table_that_agrees_with_its_scalars(kind, design, tmp_path):
    check_table(RESULTS[kind](**DESIGNS[design]), tmp_path)


@pytest.mark.parametrize("kind", UNDEFINED)
def test_undefined_values_stay_in_the_table(kind, tmp_path):
    result = UNDEFINED[kind]()
    check_table(result, tmp_path)
    assert "undefined" in result.table().to_markdown()


@pytest.mark.parametrize("kind", RESULTS)
def test_a_copied_or_pickled_result_has_the_same_table(kind):
    result = RESULTS[kind](**DESIGNS["clusters"])
    fresh = pickle.loads(pickle.dumps(result))
    expected = result.table().to_markdown()
    for other in (fresh, pickle.loads(pickle.dumps(result)), copy.copy(result), copy.deepcopy(result)):
        assert other.table().to_markdown() == expected


@pytest.mark.parametrize("design", DESIGNS.values(), ids=DESIGNS)
def test_a_row_holds_the_estimate_at_the_level_asked(design):
    ev, by_group = evaluation(**design), groups(**design)
    for table, found in [
        (ev.table("auc", 0.8), ev.estimate("auc", 0.8)),
        (ev.curve([0.5]).table("recall", 0.8), ev.at(0.5).estimate("recall", 0.8)),
        (by_group.table("auc", 0.8), by_group["007"].estimate("auc", 0.8)),
        (by_group.table("macro_auc", 0.8), by_group.estimate("auc", level=0.8)),
    ]:
        row = next(iter(table))
        assert [row[name] for name in COLUMNS[1:4]] == pytest.approx([found.value, found.low, found.high])
        assert row["method"] == found.method
        assert "80% intervals" in table.to_markdown()


def test_a_cut_marks_what_was_measured_on_its_own_rows():
    cut = evaluation().best_threshold("f1")
    apparent, expected = cut.table("f1")
    assert (apparent["value"], expected["value"]) == (cut.f1, cut.expected().value)
    assert "rows that chose the cut" in apparent["method"]


@pytest.mark.parametrize("scores", [1 + SCORES * 1e-6, 1_700_000_000 + SCORES * 1000])
def test_the_threshold_in_a_table_flags_the_same_rows(scores):
    cut = cutline.evaluate(TRUTH, scores).best_threshold()
    line = next(line for line in cut.table().to_markdown().splitlines() if "Threshold" in line)
    assert cut.evaluation.at(float(line.split("|")[2].replace(",", ""))) == cut


def test_models_compared_at_a_cut_have_tables_of_metrics_at_that_cut():
    comparison = cutline.compare(TRUTH, {"a": SCORES, "b": RIVAL}, "recall", at=0.5)
    assert comparison.scalars("precision")["a/precision"] == evaluation().at(0.5).precision


def test_a_group_named_like_an_average_keeps_its_row():
    by_group = cutline.evaluate_groups(TRUTH, SCORES, np.array(["All rows", "other"])[CODES % 2])
    assert by_group.table("auc").to_markdown().count("[") == 4


def test_a_table_without_intervals_does_not_speak_of_them():
    table = evaluation().calibration().table().to_markdown()
    assert ("Brackets" in table) == ("[" in table)


class TestAwkwardNames:
    @pytest.fixture
    def save(self, tmp_path):
        def save(name):
            cutline.confusion(CLASSES, GUESSES, NAMES).table("recall").save(tmp_path / name)
            return tmp_path / name

        return save

    def test_csv_holds_no_formula(self, save):
        rows = csv.DictReader(save("t.csv").read_text().splitlines())
        assert [row["class"] for row in rows][:4] == ["'=1+1", *NAMES[1:]]

    def test_parquet_keeps_them(self, save):
        assert pl.read_parquet(save("t.parquet"))["class"].to_list() == [*NAMES, None, None]

    def test_markdown_shows_them_as_typed(self, save):
        page = MarkdownIt().enable("table").render(save("t.md").read_text())
        assert all(f">{name}</td>" in page for name in ["=1+1", "007", "a|b", "&lt;b&gt;"])

    def test_a_workbook_holds_them_as_text(self, save):
        path = save("t.xlsx")
        for sheet in ("Table", "Numbers"):
            assert pl.read_excel(path, sheet_name=sheet)[:4, 0].to_list() == NAMES
        with zipfile.ZipFile(path) as book:
            assert not any(b"<f>" in book.read(name) for name in book.namelist())


def test_an_unknown_suffix_is_refused(tmp_path):
    with pytest.raises(cutline.InputError, match=r"\.csv, \.md, \.parquet or \.xlsx"):
        evaluation().table().save(tmp_path / "t.txt")
    assert not list(tmp_path.iterdir())


def test_an_estimate_takes_a_format():
    found = cutline.Estimate(0.75, 0.6, 0.875, 0.1, 0.95, "wilson")
    assert f"{found:.3f}" == "0.750 [0.600, 0.875]"
    assert f"{found:.1%}" == "75.0% [60.0%, 87.5%]"
    assert f"{found}" == repr(found)


def test_estimates_and_pairs_are_json():
    cut = cutline.evaluate(TRUTH, SCORES.astype(np.float32)).best_threshold()
    for found in (cut.estimate("mcc"), cut.expected(), RESULTS["models"]().pairs[0]):
        assert json.loads(json.dumps(found.to_dict()))["value"] == found.value


@pytest.mark.parametrize("names", [np.arange(2), [date(2024, 1, 1), date(2024, 2, 1)]], ids=["numpy", "dates"])
def test_a_pair_is_json_whatever_its_names(names):
    json.dumps(cutline.compare(TRUTH, dict(zip(names, (SCORES, RIVAL)))).pairs[0].to_dict())


@pytest.mark.parametrize(
    ("command", "metric", "expected"),
    [
        ("demo", "auc", None),
        ("report f.csv --label y --score a", "auc", lambda: evaluation().auc),
        ("report f.csv --label y --score a --at 0.5", "recall", lambda: evaluation().at(0.5).recall),
        ("report f.csv --label y --score a --by class", "macro_auc", lambda: groups().average("auc")),
        ("report f.csv --label class --predicted guess", "accuracy", lambda: np.mean(CLASSES == GUESSES)),
        ("threshold f.csv --label y --score a --maximize f2", "f2", lambda: RESULTS["cut"]().fbeta(2)),
        ("compare f.csv --label y --score a --score b", "p_value", lambda: RESULTS["models"]().pairs[0].p_value),
        ("check f.csv --label y --score a --require auc>0.5", "auc", lambda: evaluation().auc),
    ],
)
def test_every_command_writes_a_table_and_prints_markdown(command, metric, expected, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    pl.DataFrame({"y": TRUTH, "a": SCORES, "b": RIVAL, "class": CLASSES, "guess": GUESSES}).write_csv("f.csv")
    for name in ("t.csv", "t.md", "t.xlsx", "t.parquet"):
        with pytest.raises(SystemExit) as ending:
            run([*shlex.split(command), "--markdown", "--table", name])
        page = MarkdownIt().enable("table").render(capsys.readouterr().out)
        assert (ending.value.code, "<table>" in page, "<b>" in page) == (0, True, False)
        assert Path(name).stat().st_size
    (value,) = pl.read_parquet("t.parquet").filter(metric=metric)["value"]
    assert value == pytest.approx(expected()) if expected else value > 0.9


def test_scalars_have_only_signs_that_mlflow_takes_and_lose_no_class():
    classes = [">50K", "<=50K", "a?", "a!"]
    found = cutline.confusion(classes, classes).scalars("f1")
    assert list(found)[:4] == ["lt_50K/f1", "gt50K/f1", "a_/f1", "a_/f1_"]
