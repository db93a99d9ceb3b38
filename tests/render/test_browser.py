"""The report in a real browser."""

import io

import numpy as np
import pytest
from chromium import EXECUTABLE, chromium
from PIL import Image

import cutline
from cutline import formatting
from cutline.render.html.page import as_page
from cutline.render.view import View
from cutline.sources.output import write_text

MARKUP = ["</script><script>window.ran=1</script>", "<img src=x onerror='window.ran=1'>", '"{{7*7}}" $x_$ & \x1b[31m']
KINDS = ["evaluation", "cut", "confusion", "multiclass", "multilabel", "groups", "comparison"]


@pytest.fixture(scope="module")
def browser():
    pytest.importorskip("playwright")
    if EXECUTABLE is None:
        pytest.skip("there is no Chromium on the PATH")
    with chromium() as launched:
        yield launched


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a result's report, and afterwards checks that it complained of nothing and asked for nothing."""
    pages, troubles, path = [], [], tmp_path / "report.html"

    def open_report(result, width=1200, scripts=True, at=None, source="preds.csv"):
        report = result.report(View(page=True, at=at))
        write_text(path, as_page(report._replace(facts=[("Read", source), *report.facts])))
        pages.append(page := browser.new_page(viewport={"width": width, "height": 900}, java_script_enabled=scripts))
        page.on("console", lambda message: troubles.append(message.text))
        page.on("pageerror", troubles.append)
        page.on("request", lambda one: one.url.startswith((path.as_uri(), "data:")) or troubles.append(one.url))
        page.goto(path.as_uri())
        return page

    yield open_report
    for page in pages:
        page.close()
    assert troubles == []


def check_shows(page, point):
    assert [int(page.inner_text(f"#{cell}")) for cell in ("tp", "fp", "fn", "tn")] == [
        point.tp,
        point.fp,
        point.fn,
        point.tn,
    ]
    assert f"finds {point.tp} of {point.positives}, with {point.fp} false alarm" in page.inner_text("#sentence")
    for row in page.locator("#metrics tr").all_inner_texts():
        title, *shown = row.split("\t")
        estimate = point.estimate(title.split(" (")[0].replace("'s", ""))
        assert shown == [formatting.value(estimate), formatting.bounds(estimate)]


@pytest.mark.parametrize("direction", ["higher", "lower"])
def test_the_keyboard_moves_every_number(visit, direction):
    y, scores = [0, 0, 1, 0, 1, 0, 1, 1], [1.5, 2, 2, 3.25, 4, 5, 6, 7]
    ev = cutline.evaluate(y, scores, direction=direction)
    page = visit(ev)
    check_shows(page, ev.best_threshold())
    page.keyboard.press("Tab")
    page.keyboard.press("Home")
    distinct = sorted(set(scores))
    for threshold in [*distinct, None] if direction == "higher" else [None, *distinct]:
        check_shows(page, ev.at(threshold))
        page.keyboard.press("ArrowRight")


def test_buttons_jump_to_the_named_cuts_and_the_marks_follow(visit, ev):
    page = visit(ev, at=0.9)
    check_shows(page, ev.at(0.9))
    before = [mark.bounding_box() for mark in page.locator(".mark").all()]
    page.get_by_role("button", name="Best F1").click()
    check_shows(page, ev.best_threshold("f1"))
    assert "Best F1" in "".join(page.locator("[aria-pressed=true]").all_inner_texts())
    after = [mark.bounding_box() for mark in page.locator(".mark").all()]
    assert len(after) == 4 and all(old["x"] != new["x"] for old, new in zip(before, after))


@pytest.mark.parametrize("width", [390, 1200])
def test_the_dots_lie_on_their_curves(visit, ev, width):
    page = visit(ev, width)
    for name in ("roc", "pr"):
        (dot := page.locator(f".{name} .mark")).evaluate("dot => dot.style.cssText += 'background: none; border: 0'")
        pixels = np.array(Image.open(io.BytesIO(dot.screenshot())).convert("RGB"), int)[4:-4, 4:-4]
        assert (pixels[..., 2] - pixels[..., 0]).max() > 100  # the curve's blue


def test_without_scripts_the_page_shows_its_first_cut(visit, ev):
    check_shows(visit(ev, scripts=False), ev.best_threshold())


def test_a_table_sorts_by_number_with_undefined_last(visit):
    y, scores = [0, 1] * 1100, np.tile([0.2, 0.8], 1100)
    by = np.array(["c10"] * 2000 + ["c9"] * 198 + ["c2", "c1"])
    scores[2000:] = 1 - scores[2000:]
    page = visit(cutline.evaluate_groups(y, scores, by))

    def sorted_by(name):
        page.get_by_role("button", name=name).click()
        return page.locator(".sortable tbody th").all_inner_texts()

    assert sorted_by("Group") == ["c1", "c2", "c9", "c10"]
    assert sorted_by("Rows")[2:] == ["c9", "c10"]
    assert sorted_by("AUC")[:2] == ["c9", "c10"]
    assert sorted_by("AUC")[:2] == ["c10", "c9"]


@pytest.mark.parametrize("kind", KINDS)
def test_markup_in_names_stays_text_and_fits_a_phone(visit, results_named, kind):
    page = visit(results_named(MARKUP)[kind], width=360, source=MARKUP[1] + "\udc80")
    assert page.evaluate("window.ran") is None
    assert page.locator("script:not([type])").count() == 1 and not page.locator("img[onerror]").count()
    text = page.inner_text("body")
    assert MARKUP[0] in text and MARKUP[1] in text and "\x1b" not in text
    assert page.evaluate("document.images.length && [...document.images].every(image => image.naturalWidth)")
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_print_keeps_the_numbers_and_drops_the_controls(visit, ev):
    page = visit(ev)
    page.emulate_media(media="print")
    assert page.is_visible("#sentence") and page.is_visible("#tp") and not page.is_visible("#threshold")
