"""The report's text, and a notebook's tables."""

import json
import re
import subprocess
import sys
from html import unescape

import matplotlib
import numpy as np
import pytest
from matplotlib import pyplot

import cutline
from cutline.formatting import count
from cutline.render.html.page import as_page
from cutline.render.model import Paragraph, brief
from cutline.render.view import View


def stops_of(page):
    return json.loads(re.search(r'id="stops">(.*?)</script>', page)[1])["stops"]


def check_stops(ev, stops):
    for stop in stops:
        typed = re.match(r"At (\S+) or|Flagging nobody", stop["texts"][0])[1]
        point = ev.at(typed and (int(typed) if typed.lstrip("-").isdigit() else float(typed)))
        assert stop["texts"][1:5] == [count(n) for n in (point.tp, point.fp, point.fn, point.tn)]
        assert all(0 <= number <= 100 for mark in stop["marks"] for number in mark or ())
    lefts = [stop["marks"][3][0] for stop in stops]
    assert lefts == sorted(lefts)


def test_each_score_is_a_stop_whose_threshold_gives_its_counts(awkward):
    stops = stops_of(awkward.to_html())
    assert len({tuple(stop["texts"][1:5]) for stop in stops}) == len(awkward.curve()) + 1
    check_stops(awkward, stops)


def test_the_sentence():
    scores = np.repeat([23.1, 23.2, 23.1, 23.2], [33, 9, 7, 66])
    page = cutline.evaluate(np.arange(115) < 42, scores, direction="lower").to_html()
    assert ">At 23.1 or below: finds 33 of 42, with 7 false alarms among 73.<" in page


@pytest.mark.parametrize("weight", ["counts", "sample_weight"])
def test_a_large_noisy_sample_gives_a_small_exact_page(weight):
    random = np.random.default_rng(0)
    y, scores = random.random(300_000) < 0.5, random.random(300_000)
    ev = cutline.evaluate(y, scores, **{weight: random.integers(1, 10**7, len(y))})
    page = ev.to_html()
    assert len(page.encode()) < 1_500_000
    assert 500 < len(stops_of(page)) < 1110
    check_stops(ev, stops_of(page)[::20])


def test_the_longest_table_gives_a_small_page():
    random = np.random.default_rng(0)
    y, by = random.random(40_000) < 0.5, np.arange(40_000) % 2_100
    groups = cutline.evaluate_groups(y, random.random(40_000) + y / 2, [f"Hospital {one}, north wing" for one in by])
    assert len(as_page(groups.report(View(page=True, at=0.7))).encode()) < 1_500_000


def test_the_subject_names_the_page_the_finding_opens_it_and_the_details_end_it():
    report = brief("Report", Paragraph("The body."), facts=[("Rows", "9")], notes=["A note."])
    page = as_page(report._replace(subject="<m>", finding="A finding.", details=["A detail.", "A detail."]))
    parts = ["<title>&lt;m&gt;: Report<", "Report: <bdi>&lt;m&gt;<", "A finding.", ">Rows<", "A note.", "The body."]
    places = [page.index(part) for part in (*parts, "A detail.")]
    assert places == sorted(places) and page.count("A detail.") == 1


def test_the_page_opens_at_the_fixed_or_chosen_cut(ev):
    cut = ev.best_threshold(cutline.cost(fp=1, fn=9))
    for page, text in ((as_page(ev.report(View(page=True, at=0.7))), "0.7"), (cut.to_html(), cut.threshold_text)):
        assert f'<span data-text="0">At {text} or above' in page


def test_unusual_results_have_a_page(ev):
    y, a, b = np.arange(40) % 2, np.arange(40) % 4 // 2, np.arange(40) % 2
    nobody = ev.best_threshold(cutline.cost(fp=1, tp=1))
    one_class_each = cutline.evaluate_groups(y, np.arange(40), by=y)
    assert "Flagging nobody: finds 0 of" in nobody.to_html()
    assert "Undefined for group" in as_page(one_class_each.report(View(page=True, at=3)))
    assert "No row is wrong." in cutline.confusion([1], [1]).to_html()
    assert "Difference in Accuracy: b − a" in cutline.compare(y, {"a": a, "b": b}, "accuracy").to_html()
    assert "Difference in AUC" in cutline.evaluate_groups(y, np.arange(40), by=a).compare().to_html()


def test_the_page_is_the_same_under_any_style_and_leaves_no_figure(ev):
    with matplotlib.style.context("dark_background"), matplotlib.rc_context({"savefig.bbox": "tight"}):
        styled = ev.to_html()
    assert styled == ev.to_html() and not pyplot.get_fignums()


def test_the_page_is_written_as_it_is_returned(tmp_path):
    page = cutline.evaluate(["정상", "불량"], [0, 1], pos_label="불량").to_html(path := tmp_path / "report.html")
    assert path.read_text("utf-8") == page and "불량" in page


def test_a_notebook_shows_the_printed_numbers_and_escapes_names(results_named):
    results = results_named(["<b>x</b>", "a&b", "$1$"])
    ev = results["evaluation"]
    small = [ev.at(1), ev.curve(), ev.table(), ev.compare_rules(), results["comparison"].table()]
    for result in [*results.values(), *small, results["groups"].at(1), cutline.Counts(tp=1, fp=2, fn=3, tn=4)]:
        shown = result._repr_html_()
        assert "<b>" not in shown and "<script" not in shown
        assert set(re.findall(r"\d\.\d{3}", repr(result))) <= set(re.findall(r"\d\.\d{3}", unescape(shown)))
    assert "<table" in ev._repr_html_() and "&lt;b&gt;x" in ev._repr_html_()


def test_a_notebooks_tables_do_not_load_matplotlib():
    code = "import sys, cutline; cutline.evaluate([0, 1], [0, 1])._repr_html_(); sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
