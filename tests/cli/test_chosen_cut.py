"""What a report and its methods say of how a cut was chosen."""

import re
from pathlib import Path

import numpy as np
import pytest

import cutline
from cutline.render.view import View

PAGE = View(page=True)
RANDOM = np.random.default_rng(2)
Y = (np.arange(200) % 5 < 2).astype(int)
SCORES = (RANDOM.normal(size=200) + 1.5 * Y).round(1)
SITE = np.arange(200) % 2
EV = cutline.evaluate(Y, SCORES)
THRESHOLD = "threshold s.csv --label y --score p"
PRICES = "--cost fn=20 --cost fp=1"
AT_THE_SAMPLES = "chosen at the sample's 40% prevalence"


@pytest.fixture
def said(cli):
    cli.write("s.csv", y=Y, p=SCORES, site=SITE, reversed=-SCORES)
    return lambda command: " ".join(cli.text(command).split())


def test_an_assumed_prevalence_does_not_pass_for_the_one_that_chose(said):
    text, cost = said(f"{THRESHOLD} {PRICES} --prevalence 5% --methods"), "cost (1 for a false alarm, 20 for a miss)"
    cut = EV.best_threshold(cutline.cost(fp=1, fn=20))
    assert f"Goal lowest {cost}; {AT_THE_SAMPLES} Cut score >= {cut.threshold_text}," in text
    assert f"same rows for the lowest {cost}, so" in text and "The assumed prevalence was 5%" in text
    assert f"The threshold was {AT_THE_SAMPLES}, and not at the assumed one." in text
    assert f"The cut for the lowest {cost}, {AT_THE_SAMPLES}, flags" in cut.finding(View(prevalence=0.05))


@pytest.mark.parametrize(
    ("goal", "prevalence", "depends"),
    [
        (["recall", {"precision": 0.8}], 0.05, True),
        (["recall", None, {"flagged": 50}], 0.05, True),
        ([lambda c: c.tp - c.fp], 0.05, True),
        (["f1"], 0.4, False),
        (["youden"], 0.05, False),
        (["gmean", {"lr+": 2}], 0.05, False),
        ([lambda c: c.recall - 2 * c.fallout], 0.05, False),
    ],
)
def test_it_is_said_only_where_the_choice_depends_on_it(goal, prevalence, depends):
    assert (AT_THE_SAMPLES in EV.best_threshold(*goal).finding(View(prevalence=prevalence))) == depends


@pytest.mark.parametrize("weighted", [False, True])
def test_the_weights_of_the_note_choose_at_the_assumed_prevalence(cli, weighted):
    own = 1.0 + SITE * weighted
    cli.write("s.csv", y=Y, p=SCORES, w=own)
    before = cli.json(f"{THRESHOLD} {PRICES} --prevalence 5%" + " --weight w" * weighted)
    note = next(note for note in before["notes"] if "To choose it at 5%" in note)
    assert ("multiply" if weighted else "with --weight") in note
    up, down = map(float, re.findall(r"\d\.\d+", note))
    cli.write("s.csv", y=Y, p=SCORES, w=own * np.where(Y, up, down))
    after = cli.json(f"{THRESHOLD} {PRICES} --prevalence 5% --weight w")

    def cost(threshold):
        missed, alarms = (np.average((threshold <= SCORES) != Y, weights=own * (one == Y)) for one in (1, 0))
        return 20 * 0.05 * missed + 0.95 * alarms

    assert after["threshold"] == min(SCORES, key=cost) != before["threshold"]
    assert not any("To choose" in note for note in after["notes"])


def test_a_cut_for_groups_without_floors_has_one_goal_on_all_rows(said):
    text = said(f"{THRESHOLD} --by site --maximize f1 --methods")
    assert "Goal highest f1 on all rows together Cut" in text and "same rows for the highest F1, so" in text
    assert "micro" not in text and "macro" not in text
    floored = cutline.evaluate_groups(Y, SCORES, SITE).best_threshold("recall", at_most={"fpr": 0.2})
    assert floored.groups[0].chosen_for == "the highest recall with fallout <= 0.2 in every group"


def test_a_page_has_the_same_methods_as_the_screen(said):
    command = f"{THRESHOLD} --maximize mcc --methods"
    assert said(f"{command} --html page.html") == f"{said(command)} Wrote page.html"
    assert "same rows for the highest MCC, so" in Path("page.html").read_text("utf-8")


def test_prices_by_row_and_under_a_floor():
    cut = EV.best_threshold("recall", at_most={cutline.cost(fp=2.5, fn=SITE + 1.0): 200})
    assert cut.chosen_for.endswith("cost <= 200 (2.5 for a false alarm, the row's own price for a miss)")


def test_methods_give_the_resamples_and_the_seed():
    assert "The correction took 9,999 resamples (seed 0)." in EV.best_threshold().methods()
    models = {"a": SCORES, "b": SCORES + SITE}
    resampled = cutline.compare(Y, models, method="bootstrap", resamples=50, seed=7)
    assert "The bootstrap took 50 resamples (seed 7)." in resampled.methods()
    assert "resamples" not in cutline.compare(Y, models).methods()
    assert EV.estimate(method="bootstrap", resamples=30, seed=2).basis.draws == (30, 2)


def test_methods_say_why_a_classic_interval_gave_way():
    models = {"a": [1, 2, 3, 4, 5, 6, 7, 8], "b": [1, 2, 5, 4, 3, 6, 7, 8]}
    with cutline.reporting(intervals="classic"):
        text = cutline.compare([0, 0, 0, 0, 1, 1, 1, 1], models).markers().methods()
    assert "For AUC, they use DeLong's method" in text
    assert "For AUC, where the classic interval is undefined, they use DeLong's variance" in text
    assert "LR-, where the classic interval is undefined, they use the extremes" in text


def test_a_chosen_cut_stays_chosen_at_another_prevalence():
    chosen, given = (point.at_prevalence(0.05) for point in (EV.best_threshold("f1"), EV.at(0.5)))
    how = f"{AT_THE_SAMPLES}, on these rows for the highest F1"
    assert how in " ".join(repr(chosen).split()) and "rows that chose the cut" in chosen.estimate("ppv").note
    assert all("on the rows that chose the cut" in method for method in chosen.table().to_dict()["method"])
    assert "same rows for the highest F1" in chosen.methods() and AT_THE_SAMPLES in chosen.methods()
    opening = f"The cut was {how}. Going by the rows that chose it, in 1,000 cases at 5% prevalence, it finds about"
    assert chosen.report(PAGE).finding.startswith(f"{opening} {round(50 * chosen.recall)} of the 50 positives")
    assert given.report(PAGE).finding.startswith("In 1,000 cases at 5% prevalence")
    assert "chose" not in repr(given) + given.methods()


def test_a_score_that_points_the_wrong_way_is_given_no_cut(said):
    command = "report s.csv --label y --score reversed --html page.html"
    said(command)
    page = Path("page.html").read_text("utf-8")
    assert "worse than chance; if lower scores mean positive, pass --direction lower." in page
    assert "The cut for the highest" not in page
    said(f"{command} --direction lower")
    page = Path("page.html").read_text("utf-8")
    assert "worse than chance" not in page and "The cut for the highest" in page
    given = cutline.evaluate(Y, SCORES, direction="lower").at(0).report(PAGE).finding
    assert "pass direction='higher'. The given cut flags" in given
