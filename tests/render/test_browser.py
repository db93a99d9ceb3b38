"""The page and its tables in real browsers, and on paper."""

import io
import re
import shutil
import subprocess

import numpy as np
import pytest
from browsers import ONLY_CHROMIUM, one_case_in_firefox
from PIL import Image

import cutline

MARKUP = ["</script><script>window.ran=1</script>", "<img src=x onerror='window.ran=1'>", '"{{7*7}}" $x_$ & \x1b[31m']
KINDS = ["cut", "evaluation", "confusion", "multiclass", "multilabel", "groups", "comparison"]


def groups(count):
    random = np.random.default_rng(0)
    y, by = np.arange(20 * count) % 2, np.arange(20 * count) // 20
    return cutline.evaluate_groups(y, random.random(len(y)) + y / 3, [f"Ward {one} 병동" for one in by])


def names_on(page):
    return page.locator(".sortable tbody th:visible").all_inner_texts()


def printed(page):
    """The text of each sheet of A4."""
    if shutil.which("pdftotext") is None:
        pytest.skip("there is no pdftotext on the PATH")
    text = subprocess.run(["pdftotext", "-layout", "-", "-"], input=page.pdf(format="A4"), capture_output=True).stdout
    return text.decode().split("\f")


def test_a_table_sorts_by_unrounded_value_with_undefined_last(visit):
    sizes = {"c10": 101, "c9": 100, "c30": 102}  # one pair in each is out of order, so each AUC shows as 0.9999
    y = [label for size in sizes.values() for label in (*[0] * (size - 1), 1, 0, *[1] * (size - 1))] + [0, 1]
    by = [name for name, size in sizes.items() for _ in range(2 * size)] + ["c2", "c1"]
    page = visit(cutline.evaluate_groups(y, np.arange(len(y)), by))

    def sorted_by(name):
        page.get_by_role("button", name=name).click()
        return names_on(page)

    assert sorted_by("Group") == ["c1", "c2", "c9", "c10", "c30"]
    assert sorted_by("AUC")[:3] == ["c9", "c10", "c30"]
    assert sorted_by("AUC")[:3] == ["c30", "c10", "c9"]
    assert sorted_by("Rows")[2:] == ["c9", "c10", "c30"]


def test_forty_rows_all_show_and_their_names_stay_on_a_phone(visit):
    page = visit(groups(40), width=375, at=0.6)
    table, box = page.locator(".sortable").last, page.locator(".scroll:has(.sortable)").last
    last, totals = (table.locator(part).bounding_box() for part in ("tbody tr:last-child", "tfoot"))
    assert table.locator("tbody th:visible").count() == 40 and last["y"] + last["height"] <= totals["y"] + 0.1
    assert box.evaluate("box => box.scrollHeight === box.clientHeight && box.scrollWidth > box.clientWidth")
    box.evaluate("box => box.scrollLeft = 1000")
    assert table.locator("tbody th").first.bounding_box()["x"] == pytest.approx(box.bounding_box()["x"], abs=1)


def test_hundreds_of_rows_fold_and_can_be_filtered(visit):
    page = visit(groups(120))
    assert len(names_on(page)) == 25
    page.get_by_role("searchbox").fill("WARD 11")
    assert sorted(names_on(page)) == sorted(f"Ward {one} 병동" for one in (11, *range(110, 120)))
    assert page.inner_text(".filter output").startswith("11 of 120 rows")
    page.get_by_role("searchbox").fill("병동")
    page.get_by_role("button", name="Group").click()
    assert names_on(page) == [f"Ward {one} 병동" for one in range(25)]
    page.get_by_role("button", name="Show the other 95 rows").click()
    assert len(names_on(page)) == 120


@one_case_in_firefox("kind", KINDS)
def test_markup_in_names_stays_text_and_fits_a_phone(visit, results_named, kind):
    page = visit(results_named(MARKUP)[kind], width=360, source=MARKUP[1] + "\udc80")
    assert page.evaluate("window.ran") is None
    assert page.locator("script:not([type])").count() == 1 and not page.locator("img[onerror]").count()
    text = page.inner_text("body")
    assert MARKUP[0] in text and MARKUP[1] in text and "\x1b" not in text
    assert page.evaluate("document.images.length && [...document.images].every(image => image.naturalWidth)")
    assert page.evaluate("document.documentElement.scrollWidth <= document.documentElement.clientWidth")
    assert page.evaluate("innerWidth") == 360


@ONLY_CHROMIUM
def test_dark_mode_darkens_the_page_and_its_plots_alike(visit, ev):
    page = visit(ev, color_scheme="dark")
    whole = np.array(Image.open(io.BytesIO(page.screenshot())).convert("L"))
    plot = np.array(Image.open(io.BytesIO(page.locator(".roc img").screenshot())).convert("L"))
    assert np.median(whole) < 40 and abs(np.median(plot) - np.median(whole)) <= 1 and plot.max() > 180


@ONLY_CHROMIUM
def test_print_keeps_the_numbers_and_drops_the_controls(visit, ev):
    text = "".join(printed(visit(ev, color_scheme="dark")))
    assert f"finds {ev.best_threshold().tp} of" in text and "rightly left" in text and "Find the cut" not in text


@ONLY_CHROMIUM
def test_a_long_table_prints_every_row_under_headings_on_each_sheet(visit):
    page = visit(groups(120))
    last = page.locator(".sortable thead th").last.inner_text().split()[0]
    sheets = [sheet for sheet in printed(page) if re.search(r"^ *Ward \d+ 병동 +20 ", sheet, re.M)]
    assert len(sheets) > 1 and all(last in sheet and "Rows" in sheet for sheet in sheets)
    assert all(f"Ward {one} " in "".join(sheets) for one in range(120))


@ONLY_CHROMIUM
def test_on_paper_no_column_runs_off_and_no_plot_covers_a_table(visit, results_named):
    results = results_named([letter * 40 for letter in "WM판"])
    for kind in ("comparison", "multiclass", "groups"):
        (page := visit(results[kind], width=688, at=0.5 if kind == "groups" else None)).emulate_media(media="print")
        tables, plots = ([one.bounding_box() for one in page.locator(tag).all()] for tag in ("table", "figure"))
        for table in tables:
            assert table["x"] + table["width"] <= 688.5
            assert all(plot["y"] >= table["y"] + table["height"] or plot["y"] < table["y"] for plot in plots)
