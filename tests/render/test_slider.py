"""The slider in real browsers, with its figures held to Python's."""

import io
import json
import re
import shlex

import numpy as np
import polars as pl
import pytest
from browsers import ONLY_CHROMIUM, one_case_in_firefox
from PIL import Image

import cutline
from cutline import formatting
from cutline.cli import run

METRICS = "[...document.querySelectorAll('#metrics tr')].map(row => [...row.cells].map(cell => cell.textContent))"
CELLS = "['tp', 'fp', 'fn', 'tn'].map(cell => +document.getElementById(cell).textContent.replaceAll(',', ''))"


def cells_of(point):
    return [point.tp, point.fp, point.fn, point.tn]


def metrics_on(page):
    return {title.split(" (")[0].replace("'s", ""): shown for title, *shown in page.evaluate(METRICS)}


def check_shows(page, point):
    assert page.evaluate(CELLS) == cells_of(point)
    assert f"finds {point.tp:,} of {point.positives:,}, with {point.fp:,} false alarm" in page.inner_text("#sentence")
    for key, shown in metrics_on(page).items():
        assert shown == [formatting.value(estimate := point.estimate(key)), formatting.bounds(estimate)]


def enter(page, selector, text):
    """By real keys: Firefox reports no change of a field that was only filled."""
    page.locator(selector).evaluate("field => (field.focus(), field.select())")
    page.keyboard.type(text)
    page.keyboard.press("Enter")


@one_case_in_firefox("direction", ["higher", "lower"])
def test_keys_buttons_and_typing_move_every_number(visit, direction):
    y, scores = [0, 0, 1, 0, 1, 0, 1, 1], np.float32([-1.5, 2, 2, 3.3, 4.1, 5, 6, 7])
    ev = cutline.evaluate(y, scores, direction=direction)
    page = visit(ev)
    check_shows(page, ev.best_threshold())
    page.keyboard.press("Tab")
    page.keyboard.press("Home")
    distinct = sorted(set(scores.tolist()))
    thresholds = [*distinct, None] if direction == "higher" else [None, *distinct]
    for threshold in thresholds:
        check_shows(page, ev.at(threshold))
        page.keyboard.press("ArrowRight")
    for name, place in (("Higher threshold", -1), ("Lower threshold", -2), ("Higher threshold", -1)):
        page.get_by_role("button", name=name).click()
        check_shows(page, ev.at(thresholds[place]))
    for typed in ("3.3", "3.30000001", "4.0999", "4.10001", "-9", "1e3", "4.5"):
        enter(page, "#typed", typed)
        assert page.evaluate(CELLS) == cells_of(ev.at(float(typed)))
    assert page.inner_text("#sentence").startswith("At 4.5 or") and page.inner_text("#command") == "ev.at(4.5)"
    enter(page, "#typed", "2,5")
    assert "is not a number" in page.inner_text("#said") and page.input_value("#typed") == "4.5"


@ONLY_CHROMIUM
def test_among_many_scores_a_round_threshold_is_exact_and_another_is_said_not_to_be(visit):
    random = np.random.default_rng(0)
    scores = random.random(20_000)
    page = visit(ev := cutline.evaluate(random.random(20_000) < scores, scores))
    enter(page, "#typed", "0.350")
    check_shows(page, ev.at(0.35))
    assert page.inner_text("#said") == ""
    enter(page, "#typed", "0.123456789")
    check_shows(page, ev.at(nearest := float(page.input_value("#typed"))))
    assert "nearest" in page.inner_text("#said") and abs(nearest - 0.1234) < 0.003


def test_a_floor_gives_the_cut_that_python_chooses(visit, ev):
    page = visit(ev)
    for label, typed, cut in (
        ("Precision at least", "90%", ev.best_threshold("recall", at_least={"precision": 0.9})),
        ("Recall at least", "0.95", ev.best_threshold("specificity", at_least={"recall": 0.95})),
        ("NPV at least", "93 %", ev.best_threshold("specificity", at_least={"npv": 0.93})),
        ("Fall-out at most", "0.1", ev.best_threshold("recall", at_most={"fallout": 0.1})),
    ):
        page.select_option("#floor select", label=label)
        enter(page, "#floor input", typed)
        check_shows(page, cut)
    enter(page, "#floor input", "15")
    assert "15% or 0.15" in page.inner_text("#said") and page.evaluate(CELLS) == cells_of(cut)


@one_case_in_firefox("prevalence", [0.05, None])
def test_prices_and_prevalence_give_pythons_figures(visit, ev, prevalence):
    def check(point, cost, prevalence):
        counts = point.at_prevalence(prevalence) if prevalence else point
        assert page.inner_text("#goal b") == formatting.number(counts.value(cost))
        for key, (shown, remark) in metrics_on(page).items():
            assert shown == formatting.number(counts.value(key)) or remark.startswith("[")
            assert remark.startswith("at ") == bool(prevalence and key in ("Precision", "NPV", "F1", "Accuracy"))
        found, missed, wrong = map(
            float, re.findall(r"([\d.]+) (?:found|missed|flagged)", page.inner_text("#thousand"))
        )
        assert [found, missed, wrong] == pytest.approx([5 * counts.tp, 5 * counts.fn, 5 * counts.fp], 0.05)
        return counts.value(cost)

    cut = ev.best_threshold(cost := cutline.cost(fn=20, fp=1, tp=-0.5))
    page = visit(cut, prevalence=prevalence)
    assert [page.input_value(f"[name={cell}]") for cell in ("fn", "fp", "tp")] == ["20", "1", "-0.5"]
    chosen = check(cut, cost, prevalence)
    enter(page, "#typed", "0.9")
    gap = check(ev.at(0.9), cost, prevalence) - chosen
    beside = f"Chosen: {formatting.number(chosen)} ({formatting.number(abs(gap))} {'less' if gap > 0 else 'more'})"
    assert page.inner_text("#goal small") == beside

    curve = page.get_attribute(".goal path", "d")
    enter(page, "[name=fn]", "3")
    enter(page, "[name=prevalence]", "0.1%")
    check(ev.at(0.9), cost := cutline.cost(fn=3, fp=1, tp=-0.5), 0.001)
    assert page.is_visible("figure.goal") and page.get_attribute(".goal path", "d") != curve
    enter(page, "[name=prevalence]", "5")
    assert "5% or 0.05" in page.inner_text("#said")
    page.get_by_role("button", name="Lowest cost").click()
    check_shows(page, ev.best_threshold(cost))


@ONLY_CHROMIUM
def test_the_metric_that_chose_the_cut_follows_the_slider(visit, ev):
    page = visit(ev.best_threshold("f2", at_least={"mcc": 0.1}))
    enter(page, "#typed", "0.8")
    check_shows(page, point := ev.at(0.8))
    assert page.inner_text("#goal").startswith(f"F2 {formatting.number(point.value('f2'))}")
    enter(page, "[name=prevalence]", "2%")
    assert metrics_on(page)["F2"] == [formatting.number(point.at_prevalence(0.02).value("f2")), "at 2%"]
    assert metrics_on(page)["MCC"] == [formatting.number(point.mcc), "in this sample"]


@ONLY_CHROMIUM
def test_no_button_raises_a_rate_past_its_floor(visit, ev):
    page = visit(ev.best_threshold("recall", at_least={"precision": 0.6}))
    assert page.is_visible("#goal") and not page.is_visible("#best")


@ONLY_CHROMIUM
def test_a_cost_by_row_follows_the_slider(visit, ev):
    page = visit(ev.best_threshold(cost := cutline.cost(fn=np.arange(200.0), fp=7)))
    enter(page, "#typed", "0.8")
    assert page.inner_text("#goal b") == formatting.number(ev.at(0.8).value(cost))


def test_the_readers_choices_survive_a_reload_until_they_are_reset(visit, ev):
    page = visit(ev, at=0.9)
    enter(page, "[name=fn]", "4")
    enter(page, "[name=prevalence]", "5%")
    enter(page, "#typed", "0.6")
    before = page.inner_text(".explorer")
    page.wait_for_url(re.compile("at=0.6"), wait_until="commit")
    page.reload()
    assert page.inner_text(".explorer") == before
    page.get_by_role("button", name="Reset").click()
    check_shows(page, ev.at(0.9))
    assert not page.is_visible("#goal")


def test_the_copied_command_gives_the_same_counts(visit, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    y = np.arange(90) % 3 == 0
    columns = {"the truth": np.where(y, "it's ill", "well"), "수치": np.arange(90) % 17 - 9.5 - 4 * y, "n": 1 + y}
    pl.DataFrame(columns).write_csv("my rows.csv")
    flags = [
        "--label",
        "the truth",
        "--pos-label",
        "it's ill",
        "--counts",
        "n",
        "--direction",
        "lower",
        "--level",
        "90%",
    ]
    with pytest.raises(SystemExit, match="0"):
        run(["threshold", "my rows.csv", *flags, "--score", "수치", "--prevalence", "5%", "--html", "report.html"])
    page = visit()
    for selector in (".headline >> nth=0", "#threshold", ".beside p:has-text('Precision')"):
        box = page.locator(selector).bounding_box()
        assert box["y"] + box["height"] < 800
    enter(page, "#typed", "-3")
    page.evaluate("void (navigator.clipboard.writeText = async (text) => (window.copied = text))")
    page.click("#copy")
    capsys.readouterr()
    with pytest.raises(SystemExit, match="0"):
        run([*shlex.split(command := page.evaluate("window.copied"))[1:], "--json"])
    fixed = json.loads(capsys.readouterr().out)["cuts"][-1]
    assert page.evaluate(CELLS) == [fixed[cell] for cell in ("tp", "fp", "fn", "tn")]
    assert command.endswith("--level 90% --at -3 --prevalence 0.05")


def test_pointing_at_a_plot_tries_a_cut_and_a_click_keeps_it(visit, ev):
    page = visit(ev, at=0.9)
    for name in ("roc", "pr", "tradeoff"):
        (mark := page.locator(f".{name} .mark")).scroll_into_view_if_needed()
        page.get_by_role("button", name="Best F1").dispatch_event("click")
        box = mark.bounding_box()
        page.get_by_role("button", name="Fixed").dispatch_event("click")
        assert mark.bounding_box()["x"] != box["x"]
        page.mouse.move(*(centre := (box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)))
        assert page.evaluate(CELLS) == pytest.approx(cells_of(ev.best_threshold("f1")), abs=1)  # to within a pixel
        page.mouse.move(1, 1)
        assert page.evaluate(CELLS) == cells_of(ev.at(0.9))
    page.mouse.click(*centre)
    page.mouse.move(1, 1)
    assert page.evaluate(CELLS) == pytest.approx(cells_of(ev.best_threshold("f1")), abs=1)


@one_case_in_firefox("width", [1280, 375])
def test_the_dots_lie_on_their_curves(visit, ev, width):
    page = visit(ev, width)
    for name in ("roc", "pr"):
        (dot := page.locator(f".{name} .mark")).evaluate("dot => dot.style.cssText += 'background: none; border: 0'")
        dot.evaluate("dot => dot.scrollIntoView({block: 'center'})")
        pixels = np.array(Image.open(io.BytesIO(dot.screenshot())).convert("RGB"), int)[4:-4, 4:-4]
        assert (pixels[..., 2] - pixels[..., 0]).max() > 100  # the curve's blue


@ONLY_CHROMIUM
def test_without_scripts_the_page_shows_its_first_cut_and_no_controls(visit, ev):
    page = visit(ev, java_script_enabled=False)
    check_shows(page, ev.best_threshold())
    assert not page.is_visible("#threshold")
