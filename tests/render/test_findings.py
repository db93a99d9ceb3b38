"""What a page opens with, which member leads, and what is left to the foot."""

import math
import re

import numpy as np
import pandas as pd
import polars as pl
import pytest

import cutline
from cutline import formatting
from cutline.render.markdown import as_markdown
from cutline.render.model import Grid
from cutline.render.view import View

PAGE = View(page=True)
RANDOM = np.random.default_rng(5)
Y = (np.arange(3000) % 4 == 0).astype(int)
SCORES = RANDOM.normal(size=3000) + 2 * Y
FRAME = pl.DataFrame({"y": Y, "bili": SCORES, "site": np.arange(3000) % 3, "guess": (SCORES > 1).astype(int)})


def evaluation():
    return cutline.evaluate("y", "bili", data=FRAME)


def labels():
    return cutline.evaluate_multilabel({"a": Y, "b": 1 - Y}, {"a": SCORES, "b": SCORES[::-1]})


NAMED = {
    "evaluation": evaluation,
    "pandas": lambda: cutline.evaluate(Y, pd.Series(SCORES, name="bili")),
    "polars": lambda: cutline.evaluate(Y, FRAME["bili"]),
    "dict": lambda: cutline.evaluate("y", "bili", data={"y": Y, "bili": SCORES}),
    "on disk": lambda: cutline.evaluate("y", "bili", data=FRAME.lazy(), memory_limit=20_000),
    "point": lambda: evaluation().at(1),
    "cut": lambda: evaluation().best_threshold("f2"),
    "rules": lambda: evaluation().compare_rules(),
    "zone": lambda: evaluation().grey_zone(),
    "groups": lambda: cutline.evaluate_groups("y", "bili", "site", data=FRAME),
    "groups at a cut": lambda: cutline.evaluate_groups("y", "bili", "site", data=FRAME).at(1),
    "cut for groups": lambda: NAMED["groups"]().best_threshold("recall", at_most={"fpr": 0.1}),
    "folds": lambda: cutline.evaluate_folds("y", "bili", "site", data=FRAME),
}
OTHERS = {
    "counts": lambda: cutline.Counts(tp=26, fp=14, fn=15, tn=58),
    "confusion": lambda: cutline.confusion("y", "guess", data=FRAME),
    "confusion by group": lambda: cutline.confusion("y", "guess", by="site", data=FRAME),
    "multiclass": lambda: cutline.evaluate_multiclass(FRAME["site"], RANDOM.random((3000, 3)), labels=[0, 1, 2]),
    "multilabel": labels,
    "cuts by label": lambda: labels().best_threshold("f1"),
}


@pytest.mark.parametrize("kind", NAMED | OTHERS)
def test_a_page_opens_with_one_or_two_sentences(kind):
    report = (NAMED | OTHERS)[kind]().report(PAGE)
    assert len(re.findall(r"\.( [A-Z]|$)", report.finding)) in (1, 2)
    assert report.subject == ("bili" if kind in NAMED else "guess" if "confusion" in kind else "")


def test_the_finding_holds_for_awkward_scores(awkward):
    for view in (PAGE, View(page=True, at=0.5, prevalence=0.1)):
        finding = awkward.report(view).finding
        assert finding.endswith(".") and not re.search(r"\bnan\b|undefined", finding)


def test_a_given_cut_is_told_in_a_thousand_cases():
    ev = cutline.evaluate([1, 1, 0, 0], [0.9, 0.1, 0.8, 0.2], counts=[80, 20, 40, 360])
    assert ev.report(View(page=True, at=0.5)).finding.endswith(
        "The given cut flags scores of 0.5 or higher: in 1,000 cases like these, it finds about 160 of the 200 "
        "positives and raises 80 false alarms, so 66.7% of those flagged are positive (PPV)."
    )


def test_rare_positives_take_more_cases():
    finding = cutline.Counts(tp=8, fp=10, fn=2, tn=19_980).report(PAGE).finding
    assert "In 100,000 cases like these, the test finds about 40 of the 50 positives and raises 50 false" in finding


def test_a_chosen_cut_is_told_for_new_data():
    cut = evaluation().best_threshold()
    assert f"should find about {250 * cut.expected('recall').value:.0f} of the 250" in cut.report(PAGE).finding


@pytest.mark.parametrize("sign, said", [(-1, "worse than chance"), (0, "cannot tell from chance")])
def test_a_useless_score_is_called_so(sign, said):
    assert said in cutline.evaluate(Y, sign * SCORES + np.arange(3000) % 5).report(PAGE).finding


def test_the_ppv_at_the_assumed_prevalence_leads():
    cut = evaluation().best_threshold()
    report, ppv = cut.report(View(page=True, prevalence=0.05)), cut.at_prevalence(0.05).precision
    assert (report.headlines[0].title, report.headlines[0].figure.value) == ("PPV at 5% prevalence", ppv)
    assert f"{formatting.percent(ppv)} of those flagged" in report.finding and "rows that chose it" in report.finding


def test_the_axes_name_the_scores_literally():
    ev = cutline.evaluate(Y, pd.Series(SCORES, name="$5_$"))
    ax = ev.plot("scores")
    ax.figure.draw_without_rendering()  # which would fail on it as mathematics
    assert (ax.get_xlabel(), ev.plot("tradeoff").get_xlabel()) == ("Score: $5_$", "Threshold: $5_$")


@pytest.mark.parametrize("kind", ["evaluation", "cut", "zone"])
def test_details_of_method_are_at_the_foot(kind):
    result = NAMED[kind]()
    page = result.report(PAGE)
    assert any("coarsened" in detail for detail in page.details) and "coarsened" not in str(page.notes)
    for text in (repr(result), as_markdown(result.report(View()))):
        assert "coarsened" not in text.rpartition("Method")[0] and "coarsened" in text


def test_notes_keep_what_a_report_moves_to_its_foot():
    cut = evaluation().best_threshold("recall", at_least={"precision": 0.8})
    assert "recall@precision=0.8" in cut.notes[-1] and "coarsened" in cut.expected().note
    assert cut.notes[-1] in cut.report(View()).details and cut.notes[-1] not in cut.report(View()).notes


def test_a_displayed_cut_explains_itself():
    cut = evaluation().best_threshold()
    assert cut.explain() in " ".join(repr(cut).split())
    assert "cheapest cut" in cut._repr_html_()


def test_gini_and_ks_are_in_the_report():
    ev = evaluation()
    assert f"Gini {ev.gini:.3f}" in repr(ev) and f"KS {ev.ks:.3f}" in repr(ev)
    rows = {row[0]: row[1:3] for block in ev.report(PAGE).blocks if isinstance(block, Grid) for row in block.texts}
    assert " ".join(rows["KS"]) == formatting.with_bounds(ev.estimate("ks"))
    assert rows["Gini"][0] == f"{ev.gini:.3f}"


def shops():
    """One large shop with a poor AUC, and six tiny ones that are last by luck. One of those has a single positive."""
    y = np.arange(12_000) % 2
    by = np.char.add("shop ", (np.arange(12_000) // 600).astype(str)).astype(object)
    scores = np.random.default_rng(1).normal(size=12_000) + y * np.where(by == "shop 7", 0.2, 2)
    for n in range(6):
        by[8 * n : 8 * n + 8], scores[8 * n : 8 * n + 8] = f"tiny {n}", [0, 1, 4, 2, 5, 3, 7, 6]
    y[:8] = [0, 1, 0, 0, 0, 0, 0, 0]
    return y, scores, by


def test_the_group_that_is_surely_worst_leads():
    groups = cutline.evaluate_groups(*shops())
    assert np.argsort(groups.values("auc")).tolist().index(groups.labels.index("shop 7")) == 6
    page = groups.report(PAGE)
    assert page.headlines[-1].figure == groups["shop 7"].estimate() and "surely weak is 'shop 7'" in page.finding
    assert page.sections[0].blocks[0].rows[0][0] == "shop 7"
    assert any("shop 7 (worst)" in text.get_text() for text in groups.plot("roc").get_legend().get_texts())
    assert re.search(r"^Group .*\nshop 7 ", repr(groups), re.M)


def test_the_weakest_five_are_those_with_the_lowest_upper_bounds():
    groups = cutline.evaluate_groups(*shops())
    highs = {label: one.estimate().high for label, one in groups.items() if label != "tiny 0"}
    assert re.findall(r"^(?:shop|tiny) \d+", repr(groups), re.M) == sorted(highs, key=highs.get)[:5]


def test_a_missing_interval_is_drawn_from_edge_to_edge():
    ax = cutline.evaluate_groups(*(column[:32] for column in shops())).plot("intervals")
    assert [line.get_ydata()[0] for line in ax.lines if line.get_linestyle() == ":"] == [0]


def test_a_missing_interval_is_said():
    grid = cutline.evaluate_groups(*shops()).report(PAGE).sections[0].blocks[0]
    assert "0.143 [no interval]" in next(row for row in grid.texts if row[0] == "tiny 0")


@pytest.mark.parametrize(("fall", "said"), [(0.8, "most surely weak is 0"), (0.4, "among 200 that may be chance")])
def test_the_last_of_many_groups_needs_more_evidence(fall, said):
    by, y, scores = np.repeat(np.arange(200), 200), np.tile(Y[:200], 200), np.tile(SCORES[:200], 200)
    found = cutline.evaluate_groups(y, scores - fall * y * (by == 0), by)
    assert found[0].estimate().high < found.pooled.auc and said in found.report(PAGE).finding


def test_bins_open_with_their_widest_gap():
    ev = cutline.evaluate([1, 0, 1, 0], [0.25, 0.25, 0.75, 0.75], counts=[25, 75, 5, 5])
    assert "from 0.5 to 1, whose 10 rows are given 75% and are 50% positive" in ev.calibration(2).report(PAGE).finding


def many_classes():
    """Large classes make the most mistakes, but the small class 299 is mostly taken for 150."""
    true = np.concatenate([np.repeat(np.arange(40), 200), np.repeat(np.arange(40, 300), 5)])
    predicted = np.where((true < 40) & (np.arange(len(true)) % 20 == 0), (true + 1) % 40, true)
    predicted[-4:] = 150
    return cutline.confusion(true, predicted)


def test_the_weakest_of_many_classes_is_shown_with_what_it_is_taken_for():
    cm = many_classes()
    assert 299 not in [cell.true for cell in cm.most_confused()]
    page = cm.report(PAGE)
    assert "weakest class is 299" in page.finding and "80% of it is taken for the class 150" in page.finding
    assert page.sections[0].blocks[1].texts[0] == ["299", "taken for 150", "4 of 5", "0.333"]
    assert page.sections[0].blocks[1].texts[1] == ["150", "299 is taken for it", "4 of 5", "0.714"]
    assert re.search(r"^299 +taken for 150 +4 of 5", repr(cm), re.M)


def test_a_part_of_the_matrix_keeps_every_mistake_off_the_diagonal():
    cm = many_classes()
    drawn = cm.heatmap()
    assert drawn.labels[:2] == [299, 150]
    assert (drawn.counts.sum(), np.trace(drawn.counts)) == (cm.rows, np.trace(cm.matrix))


def test_a_class_that_others_are_taken_for_has_that_as_its_main_mistake():
    true, predicted = ["cat", "cat", "dog", "dog", "fox", "fox"], ["cat", "fox", "dog", "fox", "fox", "dog"]
    page = cutline.confusion(true, predicted, counts=[400, 100, 420, 80, 49, 1]).report(PAGE)
    assert "weakest class is 'fox'" in page.finding and "20% of the class 'cat' is taken for it" in page.finding


@pytest.mark.parametrize(("lead", "doubted"), [(1.5, True), (0.3, False)])
def test_the_last_of_labels_that_are_alike_may_be_chance(lead, doubted):
    random = np.random.default_rng(0)
    y = random.random((600, 4)) < 0.4
    scores = random.normal(size=y.shape) + y * [1.5, 1.5, 1.5, lead]
    assert ("may be chance" in cutline.evaluate_multilabel(y, scores).report(PAGE).finding) == doubted


def test_rare_mistakes_are_shaded():
    true = np.arange(10_000) % 10
    predicted = np.concatenate([[1, 2], true[2:]])
    cm = cutline.confusion(true, predicted)
    image = cm.plot().images[-1]
    red, _, blue, opacity = np.moveaxis(image.to_rgba(image.get_array()), -1, 0)
    assert np.argwhere(opacity).tolist() == [[0, 1], [1, 2]] and red[0, 1] - blue[0, 1] > 0.5
    assert len(cm.plot(cmap="Greys").images) == 1


@pytest.mark.parametrize(
    ("ends", "shown"),
    [((0.00025, 0.023), "[0.00025, 0.023]"), ((-0.023, -3e-9), "[-0.023, -3.0e-09]"), ((0, 0.023), "[0.000, 0.023]")],
)
def test_a_bound_shows_its_side_of_zero(ends, shown):
    assert formatting.bounds(cutline.Estimate(sum(ends) / 2, *ends, math.nan, 0.95, "")) == shown
