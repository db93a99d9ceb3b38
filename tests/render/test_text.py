"""The wording is kept in snapshots/, so that a change shows in review. Renew it with CUTLINE_SNAPSHOTS=renew."""

import json
import math
import os
import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.cells import cell_len

import cutline
from cutline import formatting
from cutline.render.json import dumps
from cutline.render.model import Grid, brief
from cutline.render.text import as_text
from cutline.render.view import View

SNAPSHOTS = Path(__file__).with_name("snapshots")
ROWS = np.arange(240)
Y = (ROWS % 3 == 0).astype(int)


def scattered(step):
    """Evenly spread in 0..1, in an order that owes nothing to a random generator."""
    return (ROWS * step % 241) / 241


P, WEAK = (0.35 * Y + 0.65 * scattered(89)).round(3), (0.15 * Y + 0.85 * scattered(55)).round(3)
PETS = np.take(["cat", "dog", "고슴도치"], ROWS % 3)
LOGITS = 2 * np.eye(3)[ROWS % 3] + 3 * np.column_stack([scattered(step) for step in (34, 89, 144)])


def evaluation():
    return cutline.evaluate(np.take(["ok", "fraud"], Y), P, pos_label="fraud")


def multiclass():
    return cutline.evaluate_multiclass(PETS, LOGITS, labels=["cat", "dog", "고슴도치"], logits=True)


def groups():
    return cutline.evaluate_groups(Y, P, by=np.take(["Busan", "서울"], ROWS % 2))


def comparison():
    return cutline.compare(Y, {"weak": WEAK, "strong": P, "mean": (P + WEAK) / 2})


def many(kind):
    rng, names = np.random.default_rng(0), [f"class {index}" for index in range(1000)]
    codes = np.arange(4000) % 1000
    scores = rng.normal(size=(4000, 1000)) + 3 * np.eye(1000)[codes]
    if kind == "groups":
        return cutline.evaluate_groups(np.arange(4000) < 2000, scores[:, 0], by=codes)
    if kind == "multilabel":
        return cutline.evaluate_multilabel(np.eye(1000)[codes], scores)
    classes = cutline.evaluate_multiclass(np.take(names, codes), scores, labels=names, logits=True)
    return classes if kind == "multiclass" else classes.confusion


RESULTS = {
    "estimate": lambda: evaluation().estimate("auc"),
    "counts": lambda: cutline.Counts(tp=26, fp=14, fn=15, tn=58),
    "counts_undefined": lambda: cutline.Counts(tp=0, fp=0, fn=2, tn=2),
    "counts_arrays": lambda: cutline.Counts(tp=[1, 2], fp=[0, 3], fn=[2, 1], tn=[5, 2]),
    "at_prevalence": lambda: evaluation().at(0.5).at_prevalence(0.05),
    "point": lambda: evaluation().at(0.5),
    "cut": lambda: evaluation().best_threshold("recall", at_least={"precision": 0.8}),
    "nobody": lambda: cutline.evaluate([0, 1, 0, 1], [1, 0.8, 0.6, 0.4]).best_threshold(cutline.cost(fp=10, fn=1)),
    "curve": lambda: evaluation().curve(),
    "calibration": lambda: evaluation().calibration(4),
    "evaluation": evaluation,
    "one_class": lambda: cutline.evaluate([0, 0, 0], [0.2, 0.5, 0.7]),
    "rules": lambda: evaluation().compare_rules([0.5, "youden", "f2"]),
    "confusion": lambda: multiclass().confusion,
    "multiclass": multiclass,
    "multilabel": lambda: cutline.evaluate_multilabel({"a": Y, "b": Y}, {"a": P, "b": WEAK}),
    "groups": groups,
    "points": lambda: groups().at(0.5),
    "comparison": comparison,
    "pair": lambda: comparison().pair("strong", "weak"),
}


def without_decimals(text):
    """Resampled figures follow NumPy's generator, which may change between its versions."""
    return re.sub(r"\.\d+", ".#", text)


def test_the_report_shows_each_figure_in_its_place():
    ev = evaluation()
    lines, cuts = repr(ev).splitlines(), [ev.best_threshold(), ev.best_threshold("f1"), ev.at(0.5)]

    def figures(start):
        return [float(each) for line in lines if line.startswith(start) for each in re.findall(r"\d\.\d+", line)]

    def rounded(*estimates):
        return [round(each, 3) for one in estimates for each in (one.value, one.low, one.high)]

    assert figures("AUC") == [*rounded(ev.estimate("auc")), 0.5, round(ev.gini, 3)]
    assert figures("Specificity") == rounded(*(cut.estimate("specificity") for cut in cuts))
    assert figures(" expected") == rounded(cuts[1].expected("f1"), cuts[0].expected("youden"))
    assert [ev.at(threshold) for threshold in figures("Flag ")] == cuts


@pytest.mark.parametrize("name", RESULTS)
def test_the_wording(name):
    printed, snapshot = repr(RESULTS[name]()) + "\n", SNAPSHOTS / f"{name}.txt"
    if os.environ.get("CUTLINE_SNAPSHOTS") == "renew":
        snapshot.write_text(printed, encoding="utf-8")
    assert without_decimals(printed) == without_decimals(snapshot.read_text(encoding="utf-8"))
    assert max(map(cell_len, printed.splitlines())) <= 80


@pytest.mark.parametrize("kind", ["confusion", "multiclass", "multilabel", "groups"])
def test_a_thousand_members_fit_one_screen(kind):
    result = many(kind)
    lines = repr(result).splitlines()
    assert len(lines) <= 24 and max(map(len, lines)) <= 80
    weakest = result.labels[np.nanargmin(result.values("f1" if kind == "confusion" else "auc"))]
    assert any(line.startswith(f"{weakest} ") for line in lines)


def test_korean_names_line_up():
    lines = as_text(
        brief("", Grid(["분류", "행"], [["정상", "1"], ["defect", "1,200"], ["불량 A", "35"]]))
    ).splitlines()
    assert len({cell_len(line) for line in lines}) == 1


def test_long_names_that_differ_in_the_middle_stay_apart():
    names = [f"{'a long start ' * 4}{middle}{' and a long end' * 4}" for middle in ("cat", "cow", "dog")]
    _, *rows = as_text(brief("", Grid(["Class", "Rows"], [[name, "1"] for name in names]))).splitlines()
    assert all(middle in row for middle, row in zip(("cat", "cow", "dog"), rows, strict=True))


def test_a_wide_table_is_folded_and_keeps_every_digit():
    cells = [f"{12_345_678 + column:,}" for column in range(12)]
    shown = as_text(brief("", Grid(["", *"abcdefghijkl"], [["row", *cells]])))
    assert max(map(len, shown.splitlines())) <= 80 and all(cell in shown for cell in cells)


@settings(max_examples=15, derandomize=True, deadline=None)
@given(
    st.lists(st.text(st.characters(), min_size=1).map(lambda text: f"x{text}" * 3), min_size=2, max_size=2, unique=True)
)
def test_any_labels_stay_text_within_the_width(names):
    labels, guesses = [names[y] for y in Y], [names[int(p > 0.5)] for p in P]
    for result in (
        cutline.evaluate(labels, P, pos_label=names[1]).at(0.5),
        cutline.confusion(labels, guesses),
        cutline.evaluate_groups(Y, P, by=guesses),
        cutline.compare(Y, dict(zip(names, (P, WEAK)))),
    ):
        for line in repr(result).split("\n"):
            assert line.isprintable() and cell_len(line) <= 80
        assert dumps(result.fields(View())).isascii()


@pytest.mark.parametrize(
    ("value", "shown"),
    [
        (0.96226, "0.962"),
        (1.0, "1.000"),
        (0.99996, "0.99996"),
        (1 - 1e-9, ">0.999999"),
        (0.00214, "0.0021"),
        (-2e-9, "-2.0e-09"),
        (-0.0, "0.000"),
        (12400.4, "12,400"),
        (math.inf, "inf"),
        (math.nan, "undefined"),
    ],
)
def test_no_number_passes_for_0_or_1(value, shown):
    assert formatting.number(value) == shown


def test_an_interval_has_the_digits_that_tell_its_ends_apart():
    assert formatting.with_bounds(cutline.Estimate(0.9621, 0.96188, 0.96233, 0, 0.95, "")) == "0.9621 [0.9619, 0.9623]"


@pytest.mark.parametrize(("value", "shown"), [(12345678, "12,345,678"), (12345678.0, "12,345,678"), (120.0, "120")])
def test_a_count_shows_every_digit(value, shown):
    assert formatting.count(value) == shown


@pytest.mark.parametrize("name", ["counts_undefined", "nobody", "one_class", "multiclass", "comparison"])
def test_json_is_strict(name):
    assert json.loads(dumps(RESULTS[name]().fields(View())), parse_constant=pytest.fail)


def test_an_interval_that_holds_zero_shows_that_it_does():
    assert "[-0.0003, 0.1200]" in str(cutline.Estimate(0.11, -0.0003, 0.12, 0.03, 0.95, "delong"))


def test_tied_thresholds_are_printed_as_short_as_the_chosen_one():
    cut = cutline.evaluate([1, 0, 1, 0], [8 / 9, 6 / 9, 4 / 9, 2 / 9]).best_threshold()
    assert "flagging more: 0.444444\n" in str(cut)
