"""The best threshold, against cases worked by hand, published optima and a search in fractions."""

import math
from fractions import Fraction

import numpy as np
import oracle
import polars as pl
import pytest

import cutline
from cutline import InputError, evaluate
from cutline.counting import tally


def cells(point):
    return point.tp, point.fp, point.fn, point.tn


def share(part, whole):
    return Fraction(part) / whole if whole else None


# Name: the metric, whether high is best, and a formula that orders thresholds as the metric does.
OBJECTIVES = {
    "youden": ("youden", 1, lambda tp, fp, fn, tn: share(tp, tp + fn) - share(fp, fp + tn)),
    "f1": ("f1", 1, lambda tp, fp, fn, tn: share(2 * tp, 2 * tp + fp + fn)),
    "f0.3": (cutline.fbeta(0.3), 1, lambda tp, fp, fn, tn: share(109 * tp, 109 * tp + 100 * fp + 9 * fn)),
    "recall": ("recall", 1, lambda tp, fp, fn, tn: share(tp, tp + fn)),
    "precision": ("precision", 1, lambda tp, fp, fn, tn: share(tp, tp + fp)),
    "specificity": ("specificity", 1, lambda tp, fp, fn, tn: share(tn, fp + tn)),
    "npv": ("npv", 1, lambda tp, fp, fn, tn: share(tn, fn + tn)),
    "flagged": ("flagged", -1, lambda tp, fp, fn, tn: tp + fp),
    "distance": ("distance", -1, lambda tp, fp, fn, tn: share(fn, tp + fn) ** 2 + share(fp, fp + tn) ** 2),
    "mcc": (
        "mcc",
        1,
        lambda tp, fp, fn, tn: share((tp * tn - fp * fn) * abs(tp * tn - fp * fn), (tp + fp) * (fn + tn)),
    ),
    "cost": (cutline.cost(fp=0.1, fn=0.3), -1, lambda tp, fp, fn, tn: Fraction(fp + 3 * fn, 10)),
    "profit": (cutline.cost(fp=0.1, tp=-0.3), -1, lambda tp, fp, fn, tn: Fraction(fp - 3 * tp, 10)),
    "benefit": (cutline.net_benefit(0.2), 1, lambda tp, fp, fn, tn: 4 * tp - fp),
    "function": (lambda c: 0.3 * c.tp + 0.1 * c.tn, 1, lambda tp, fp, fn, tn: 3 * tp + tn),
}
BOUNDS = {
    "recall": ["0.2", "0.5", "0.75", "1"],
    "precision": ["0.4", "0.5", "0.6", "0.8"],
    "specificity": ["0.25", "0.5", "0.8"],
    "youden": ["0", "0.1"],
    "flagged": ["0", "3", "8"],
    "cost": ["0.3", "0.6", "1.2"],
    "profit": ["0", "-0.3"],
}


def slow_search(y, scores, weights, direction, objective, floors):
    """All optimal thresholds, the one that flags fewest first; [None] for nobody; [] if no cut is allowed."""
    points = oracle.curve(y, scores, weights, direction)
    _, positives, negatives = points[-1]
    _, sign, formula = OBJECTIVES[objective]

    def gain(tp, fp):
        table = tp, fp, positives - tp, negatives - fp
        for name, bound in floors.items():
            _, side, floor = OBJECTIVES[name]
            if floor(*table) is None or side * floor(*table) < side * Fraction(bound):
                return None
        return None if formula(*table) is None else sign * formula(*table)

    allowed = {threshold: gain(tp, fp) for threshold, tp, fp in points if gain(tp, fp) is not None}
    nobody = gain(0, 0)
    if nobody is not None and all(nobody > value for value in allowed.values()):
        return [None]
    return [threshold for threshold, value in allowed.items() if value == max(allowed.values())]


@pytest.mark.parametrize("objective", OBJECTIVES)
@pytest.mark.parametrize("weighing", [None, "counts", "sample_weight"])
def test_the_search_agrees_with_fractions(objective, weighing, monkeypatch):
    monkeypatch.setattr(tally, "SLICE_ROWS", 3)
    monkeypatch.setenv("CUTLINE_THREADS", "1")
    rng, refused = np.random.default_rng(sum(map(ord, objective))), 0
    for _ in range(60):
        rows = int(rng.integers(2, 16))
        y, scores = [0, 1, *rng.integers(2, size=rows - 2).tolist()], rng.integers(9, size=rows).tolist()
        weights = None if weighing is None else [1, 2, *rng.integers(4, size=rows - 2).tolist()]
        direction = str(rng.choice(["higher", "lower"]))
        floors = {name: rng.choice(BOUNDS[name]) for name in rng.choice(list(BOUNDS), rng.integers(3), replace=False)}
        at_least, at_most = (
            {OBJECTIVES[name][0]: float(bound) for name, bound in floors.items() if OBJECTIVES[name][1] == side}
            for side in (1, -1)
        )
        ev = evaluate(y, scores, direction=direction, **({weighing: weights} if weighing else {}))
        if wanted := slow_search(y, scores, weights, direction, objective, floors):
            cut = ev.best_threshold(OBJECTIVES[objective][0], at_least, at_most)
            assert [cut.threshold, *cut.ties] == wanted, (y, scores, weights, direction, floors)
            assert cut.tie_count == len(wanted) - 1
            assert cells(cut) == cells(ev.at(cut.threshold))
        else:
            refused += 1
            with pytest.raises(InputError, match="no threshold"):
                ev.best_threshold(OBJECTIVES[objective][0], at_least, at_most)
    assert refused < 40


@pytest.mark.parametrize(("rule", "key"), [("youden", "youden"), ("f1", "max_f1"), ("distance", "closest_topleft")])
def test_published_optima(shared, reference, rule, key):
    for name, label, positive in [("asah", "outcome", "Poor"), ("two_class_example", "truth", "Class1")]:
        frame = pl.read_csv(shared / "reference" / f"{name}.csv")
        for score, answers in reference["datasets"][name]["scores"].items():
            cut = evaluate(frame[label], frame[score], positive).best_threshold(rule)
            (optimum,) = answers[key]["optima"]
            assert (cut.threshold, *cells(cut)) == tuple(optimum.values())
            assert cut.value(rule) == pytest.approx(answers[key]["value"], abs=1e-12)


def test_published_tied_optima(shared, reference):
    frame = pl.read_csv(shared / "reference" / "asah.csv").filter(gender="Female")
    cut = evaluate(frame["outcome"], frame["age"], "Poor").best_threshold("f1")
    assert [cut.threshold, *cut.ties] == [each["threshold"] for each in reference["tied_optima"][0]["max_f1"]["optima"]]


def test_a_score_at_the_threshold_is_flagged_everywhere():
    scores = [0.75, 0.5, 0.5, 0.25]
    ev = evaluate([1, 1, 0, 0], scores)
    assert cells(ev.at(0.5)) == (2, 1, 0, 1)
    assert (ev.curve().tp[1], ev.curve().fp[1]) == (2, 1)
    assert ev.at(0.5).predict(scores).tolist() == [True, True, True, False]


def test_a_typed_threshold_takes_the_type_of_the_scores():
    scores = np.float32([0.9, 0.7, 0.6, 0.1])
    point = evaluate([1, 1, 0, 0], scores).at(0.7)
    assert cells(point) == (2, 0, 0, 2)
    assert point.predict(scores).tolist() == [True, True, False, False]
    assert cells(evaluate([0, 1], [2, 3]).at(2.5)) == (1, 0, 0, 1)
    assert cells(evaluate([1, 0], [2, 3], direction="lower").at(2.5)) == (1, 0, 0, 1)
    assert [point.evaluation.at(sign * 10**400).flagged for sign in (1, -1)] == [0, 4]


def test_the_printed_threshold_flags_the_same_rows():
    cut = evaluate([0, 0, 1, 1], [0.2, 0.6172831, 0.6172836, 0.9]).best_threshold()
    assert (cut.threshold, cut.threshold_text) == (0.6172836, "0.6172836")
    rng = np.random.default_rng(1)
    for _ in range(300):
        dtype, direction = rng.choice(["float16", "float32", "float64"]), str(rng.choice(["higher", "lower"]))
        scores = (rng.normal(rng.choice([0, 1, -999]), 10.0 ** rng.integers(-9, 4), 8)).astype(dtype)
        ev = evaluate(np.arange(8) % 2, scores, direction=direction)
        cut = ev.best_threshold()
        assert cells(ev.at(float(cut.threshold_text))) == cells(cut)


def test_a_useless_score_gets_an_observed_cut_and_a_note():
    cut = evaluate([1, 0, 1, 0], [0.2, 0.4, 0.6, 0.8]).best_threshold()
    assert (cut.threshold, cut.ties, cut.youden) == (0.6, (0.2,), 0)
    assert cut.notes == ["No cut beats chance on these rows."]


def test_flagging_nobody_is_a_cut_of_its_own():
    scores, cost = [1.0, 0.8, 0.6, 0.4], cutline.cost(fp=10, fn=1)
    cut = evaluate([0, 1, 0, 1], scores).best_threshold(cost)
    assert (cut.threshold, cut.value(cost)) == (None, 2)
    assert "Flag nobody" in cut.notes[0]
    assert not cut.predict([*scores, math.inf]).any()


def test_floors_search_the_whole_curve():
    ev = evaluate([1, 1, 0, 1, 0, 1, 0, 1, 0, 0], [0.9, 0.7, 0.7, 0.5, 0.5, 0.3, 0.3, 0.2, 0.2, 0.1])
    cut = ev.best_threshold("recall", at_least={"specificity": 0.55})
    assert (cut.threshold, cut.recall, cut.specificity) == (0.5, 0.6, 0.6)
    ev = evaluate([0, 1, 1, 0, 1], [0.9, 0.8, 0.7, 0.6, 0.5])
    assert ev.best_threshold("recall", at_least={"precision": 0.55}).threshold == 0.5
    assert ev.best_threshold("recall", at_least={"precision": 2 / 3}).threshold == 0.7
    with pytest.raises(InputError, match=r"precision >= 0.9: the best reachable precision is 0.666667, at .* 0.7\."):
        ev.best_threshold("recall", at_least={"precision": 0.9})
    with pytest.raises(InputError, match=r"recall >= 1 together with flagged <= 3: the best reachable recall is 0.66"):
        ev.best_threshold("f1", at_least={"recall": 1}, at_most={"flagged": 3})


def test_ties_are_reported_and_rounding_breaks_none():
    cut = evaluate([1, 0, 1, 0], [8, 6, 4, 2]).best_threshold()
    assert (cut.threshold, cut.ties) == (8, (4,))
    cut = evaluate([1, 0, 1, 0, 1, 0], [0.9, 0.8, 0.7, 0.6, 0.5, 0.4]).best_threshold()
    assert (cut.threshold, cut.ties) == (0.9, (0.7, 0.5))


def test_huge_counts_neither_make_nor_break_a_tie():
    y, scores, big = [1, 0, 1, 0], [8, 6, 4, 2], 10**15 + 37
    assert evaluate(y, scores, counts=[big, 3 * big, big, 3 * big]).best_threshold().ties == (4,)
    counts = [big, big - 1, big + 1, big - 2]  # the two values of J differ by 2.5e-31
    for given in (counts, [big + 1, big - 2, big, big - 1], [big, big + 1, big + 1, big + 2]):
        cut = evaluate(y, scores, counts=given).best_threshold()
        assert [cut.threshold] == oracle.best(y, scores, OBJECTIVES["youden"][2], given)
        assert cut.ties == ()


def test_a_winner_beyond_a_thousand_near_ties_is_found():
    y = np.r_[0, np.ones(3000, int), 0]
    cut = evaluate(y, -np.arange(3002)).best_threshold(cutline.cost(fp=1e20, fn=1), at_least={"flagged": 1})
    assert (cut.threshold, cut.tie_count) == (-3000, 0)


@pytest.mark.parametrize("weight", [None, 0.5])
def test_ties_past_a_thousand_are_counted(weight):
    rows = 80_000
    weights = None if weight is None else np.full(rows, weight)
    cut = evaluate(np.arange(rows) % 2 == 0, -np.arange(rows), sample_weight=weights).best_threshold()
    assert (cut.threshold, cut.tie_count) == (0, rows // 2 - 1)
    assert cut.ties == tuple(range(-2, -2002, -2))


@pytest.mark.parametrize(
    "function",
    [
        lambda c: c.recall if c.precision >= 0.7 else 0,
        lambda c: math.log(c.tp) - c.fp / 4,
        lambda c: min(c.recall, c.specificity + 0.3),
        lambda c: c.tp / (c.fp + c.fn),
    ],
)
def test_functions_written_for_plain_numbers(function):
    ev = evaluate([1, 1, 0, 1, 0, 0, 1, 0] * 3, list(range(8, 0, -1)) * 3)
    cut = ev.best_threshold(function)
    assert cut.threshold == max(range(8, 0, -1), key=lambda threshold: function(ev.at(threshold)))
    assert cut.expected("recall").low < cut.expected("recall").value <= 1


def test_an_error_in_a_function_is_not_hidden():
    with pytest.raises(ValueError, match="invalid literal"):
        evaluate([0, 1], [1, 2]).best_threshold(lambda c: int("x"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"metric": "auc"}, "all thresholds at once"),
        ({"metric": "prevalence"}, "does not depend on the threshold"),
        ({"at_least": 0.9}, "must map metrics to numbers"),
        ({"at_least": {"recall": "0.9"}}, "must be a number"),
        ({"at_least": {"recall": math.nan}}, "must be a number"),
        ({"at_least": {"recall": 90}}, "runs from 0 to 1. For 90%, write 0.9"),
    ],
)
def test_bad_requests(options, message):
    with pytest.raises(InputError, match=message):
        evaluate([0, 1], [1, 2]).best_threshold(**options)


def test_one_class_has_no_best_youden():
    with pytest.raises(InputError, match="there are no positives"):
        evaluate([0, 0], [1, 2]).best_threshold()


def test_rules_side_by_side():
    ev = evaluate([1, 0, 1, 1, 0, 0], [0.9, 0.8, 0.7, 0.4, 0.3, 0.1])
    rules = ev.compare_rules([0.5, "youden", cutline.cost(fp=9, fn=1), cutline.cost(fp=1, fn=9), None])
    assert {name: point.threshold for name, point in rules.items()} == {
        0.5: 0.5, "youden": 0.4, "cost": 0.9, "cost (4)": 0.4, None: None,
    }  # fmt: skip
    assert rules.to_polars()["tp"].to_list() == [2, 3, 1, 3, 0]
    assert rules.to_dict()["rule"][-1] == "nobody"
    with pytest.raises(InputError, match="must be a list"):
        ev.compare_rules("youden")
