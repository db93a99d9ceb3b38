"""A grey zone: two cuts, three outcomes, and one risk."""

import json

import numpy as np
import pytest

from cutline import InputError, Rule, ZoneRule, compare, evaluate, evaluate_groups, load_cut


def sample(seed=0, rows=600):
    random = np.random.default_rng(seed)
    y = random.random(rows) < 0.4
    return y, (random.normal(size=rows) + 1.5 * y).round(2)


@pytest.mark.parametrize("sign", [1, -1])
def test_the_outcomes_are_those_of_the_strictest_and_the_best_cut(sign, tmp_path):
    y, scores = sample()
    zone = evaluate(y, sign * scores, direction="higher" if sign > 0 else "lower").grey_zone(0.95, 0.9)
    clear = max(score for score in scores if (scores[y] >= score).mean() >= 0.95)
    flag = min(score for score in scores[y] if (scores[~y] < score).mean() >= 0.9)
    assert (zone.clear.threshold, zone.flag.threshold) == (sign * clear, sign * flag)
    outcomes = np.where(scores < clear, "clear", np.where(scores < flag, "review", "flag"))
    zone.save(tmp_path / "zone.json")
    saved = load_cut(tmp_path / "zone.json")
    assert saved == zone.rule and json.loads((tmp_path / "zone.json").read_text())["format"] == 2
    assert zone.predict(sign * scores).tolist() == saved.predict(sign * scores).tolist() == outcomes.tolist()
    assert zone.share == (outcomes == "review").mean() and zone.predict(sign * flag) == "flag"


@pytest.mark.parametrize("design", ["sample_weight", "counts", "cluster"])
def test_on_new_rows_its_share_is_a_proportion_like_any_other(design):
    zone, (y, scores) = evaluate(*sample()).grey_zone(), sample(1)
    options = {design: np.random.default_rng(2).integers(1, 40, 600)}
    found = evaluate(y, scores, **options).at(zone).estimate()
    alone = evaluate(y, zone.predict(scores) == "review", **options).at(1).estimate("flagged_share")
    assert (found.value, found.low, found.high) == pytest.approx((alone.value, alone.low, alone.high))
    assert found.note is None and "chose the cut" in evaluate(*sample()).at(zone.rule).estimate().note


def test_each_cut_takes_half_of_the_risk():
    ev = evaluate(*sample())
    zone = ev.grey_zone(0.9, 0.9, confidence=0.9)
    assert zone.clear == ev.best_threshold("specificity", {"recall": 0.9}, confidence=0.95)
    assert zone.flag == ev.best_threshold("recall", {"specificity": 0.9}, confidence=0.95)
    assert "90% confidence: recall >= 0.9 and specificity >= 0.9" in zone.notes[0]


def test_floors_that_leave_no_zone_are_refused_and_the_advice_works():
    ev = evaluate(*sample())
    with pytest.raises(InputError, match=r"no grey zone: one cut meets both floors.*at_least="):
        ev.grey_zone(0.7, 0.7)
    assert ev.best_threshold(at_least={"recall": 0.7, "specificity": 0.7}).recall >= 0.7
    with pytest.raises(InputError, match="For 95%, write"):
        ev.grey_zone(95, 95)
    with pytest.raises(InputError, match="no negatives"):
        evaluate([1, 1], [0.2, 0.4]).grey_zone()


def test_it_is_refused_where_one_cut_is_needed():
    y, scores = sample()
    zone = evaluate(*sample(1)).grey_zone()
    for use in (
        lambda at: compare(y, {"a": scores, "b": scores[::-1]}, "f1", at=at),
        evaluate_groups(y, scores, np.arange(600) % 2).at,
        lambda at: evaluate(y, scores).compare_rules([at]),
    ):
        for given in (zone, zone.rule):
            with pytest.raises(InputError, match=r"two cuts.*\.clear"):
                use(given)
            assert use(given.clear) is not None


def test_it_reports_both_cuts_and_the_share():
    zone = evaluate(*sample()).grey_zone()
    scalars = zone.scalars()
    assert (scalars["share"], scalars["flag/threshold"]) == (zone.share, zone.flag.threshold)
    assert scalars["clear/expected_recall"] < scalars["clear/recall"]
    assert f"< {zone.clear.threshold}" in repr(zone) and "Share for review" in zone.to_html()


CUT = {"threshold": 0.5, "direction": "higher", "pos_label": 1}


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        (CUT, "neither a grey zone nor"),
        ({"kind": "zone", "clear": CUT}, "cuts is missing"),
        ({"kind": "zone", "clear": CUT, "flag": CUT | {"threshold": 0.1}}, "looser"),
        ({"kind": "zone", "clear": CUT, "flag": CUT | {"direction": "lower"}}, "one direction"),
        ({"kind": "labels", "cuts": []}, "one direction"),
        ({"kind": "labels", "cuts": [CUT, CUT]}, "a label of its own"),
        ({"kind": "labels", "cuts": [CUT | {"floors": "recall"}]}, "floors"),
        ({"kind": "labels", "cuts": [CUT | {"chosen_on": 3}]}, "chosen_on"),
    ],
)
def test_damaged_files_of_format_2(tmp_path, fields, cause):
    (tmp_path / "cut.json").write_text(json.dumps({"format": 2} | fields))
    with pytest.raises(InputError, match=f"is damaged.*{cause}"):
        load_cut(tmp_path / "cut.json")


def test_a_zone_may_flag_nobody():
    zone = ZoneRule(Rule(1, "higher", 1), Rule(None, "higher", 1))
    assert zone.predict([0, 9]).tolist() == ["clear", "review"]
