"""Floors under `confidence`, against the tests written out one threshold at a time."""

import math
import re

import numpy as np
import pytest
from scipy.stats import binom

from cutline import InputError, evaluate
from cutline.counting import tally
from cutline.stats.counts import TwoByTwo


def sample(positives, negatives, shift=2.0, seed=0):
    y = np.arange(positives + negatives) < positives
    return y, np.random.default_rng(seed).normal(size=len(y)) + shift * y


def screen(ev, confidence=0.95, bound=0.9):
    return ev.best_threshold("specificity", at_least={"recall": bound}, confidence=confidence)


@pytest.mark.parametrize(("size", "needed"), [(29, 29), (30, 30), (50, 49), (100, 96), (500, 462), (2000, 1823)])
def test_recall_and_specificity_take_an_order_statistic(size, needed):
    assert binom.sf(needed - 1, size, 0.9) <= 0.05 < binom.sf(needed - 2, size, 0.9)
    y, scores = sample(size, size, shift=0.5)
    for ev in (evaluate(y, scores), evaluate(y, -scores, direction="lower")):
        assert screen(ev).tp == needed
        assert ev.best_threshold("specificity", at_most={"fnr": 0.1}, confidence=0.95).tp == needed
        assert ev.best_threshold("flagged_share", {"recall": 0.9}, confidence=0.95).tp == needed
        for floor in ({"at_least": {"specificity": 0.9}}, {"at_most": {"fpr": 0.1}}):
            assert ev.best_threshold(lambda c: c.flagged, confidence=0.95, **floor).tn == needed


def slow_walk(tp, fp, positives, bound, risk):
    def first(count):
        return math.ceil(math.log(risk / count) / math.log(bound))

    count = max([1] + [count for count in range(1, 40) if first(count) * 2 ** (count - 1) <= positives / bound])
    starts, steps, accepted = [first(count) * 2**i for i in range(count)], 0, []
    for flagged, p_value in zip(tp + fp, binom.sf(tp - 1, tp + fp, bound)):
        while starts and flagged >= starts[0]:
            starts, steps = starts[1:], steps + 1
        accepted.append(steps > 0 and p_value <= steps * risk / count)
        steps *= accepted[-1]
    return np.array(accepted)


@pytest.mark.parametrize("decimals", [0, 1, 9])
def test_precision_follows_the_walk_however_the_tally_is_sliced(decimals, monkeypatch):
    monkeypatch.setattr(tally, "SLICE_ROWS", 97)
    rng, answered = np.random.default_rng(decimals), 0
    for seed in range(60):
        y, scores = sample(*rng.integers(60, 500, 2), rng.uniform(0.5, 3), seed)
        scores[-rng.integers(1, 9) :] += 4  # a few negatives on top, so that early starts fail
        ev, bound = evaluate(y, scores.round(decimals)), float(rng.choice([0.5, 0.7, 0.9]))
        curve = ev.curve()
        accepted = slow_walk(curve.tp, curve.fp, ev.positives, bound, 0.05)
        if not accepted.any():
            with pytest.raises(InputError, match=r"guaranteed|no threshold reaches"):
                ev.best_threshold("recall", {"precision": bound}, confidence=0.95)
            continue
        answered += 1
        cut = ev.best_threshold(lambda c: 0 * c.tp, {"precision": bound}, confidence=0.95)
        assert [cut.threshold, *cut.ties] == curve.threshold[accepted].tolist()
        stack = TwoByTwo(np.array([curve.tp, 0 * curve.tp]), np.array([curve.fp] * 2), ev.positives, ev.negatives)
        assert cut._conditions[-1].holds(stack).tolist() == [accepted.tolist(), [False] * len(curve)]
    assert answered > 20


def test_several_floors_share_the_risk():
    ev = evaluate(*sample(500, 500, 3))
    both = ev.best_threshold("specificity", {"recall": 0.9, "specificity": 0.5}, {"flagged": 900}, confidence=0.95)
    assert both.threshold == screen(ev, 0.975).threshold != screen(ev).threshold
    assert both.notes == [
        "Guaranteed with 95% confidence: recall >= 0.9 and specificity >= 0.5 in the population that these rows "
        "were drawn from.",
        "Not guaranteed, and met only on these rows: flagged <= 900.",
    ]
    assert "confidence=0.95" in screen(ev, None).notes[0]


def test_too_few_rows_says_how_many():
    with pytest.raises(InputError, match="at least 29 positives, and there are 28"):
        screen(evaluate(*sample(28, 500)))
    with pytest.raises(InputError, match="at least 299 negatives, and there are 200"):
        evaluate(*sample(500, 200)).best_threshold("recall", at_most={"fpr": 0.01}, confidence=0.95)


@pytest.mark.parametrize("floors", [{"precision": 0.9}, {"recall": 0.8, "specificity": 0.8}])
def test_the_rows_that_it_asks_for_are_enough(floors):
    y, scores = np.array([1, 0, 1, 0]), [2, 2, 1, 1]
    counts = np.array([85, 6, 15, 94])
    with pytest.raises(InputError, match="rows, not 200") as refusal:
        evaluate(y, scores, counts=counts).best_threshold("recall", floors, confidence=0.95)
    times = int(re.search(r"about ([\d,]+) rows", str(refusal.value))[1].replace(",", "")) / 200
    assert evaluate(y, scores, counts=counts * math.ceil(times)).best_threshold("recall", floors, confidence=0.95).tp
    with pytest.raises(InputError, match="none can be guaranteed"):
        evaluate(y, scores, counts=counts * max(int(times / 2), 1)).best_threshold("recall", floors, confidence=0.95)


def test_a_floor_met_without_margin_is_never_guaranteed():
    with pytest.raises(InputError, match="no margin"):
        evaluate([1, 0], [1, 1], counts=[90, 10]).best_threshold("recall", {"precision": 0.9}, confidence=0.95)


def test_counts_repeat_rows_and_the_scale_of_weights_changes_nothing():
    y, scores = sample(100, 100, 3)
    for floors in ({"recall": 0.9}, {"precision": 0.8}):

        def chosen(*columns, floors=floors, **options):
            return evaluate(*columns, **options).best_threshold("f1", floors, confidence=0.95).threshold

        assert chosen(y, scores, counts=np.full(200, 3)) == chosen(np.tile(y, 3), np.tile(scores, 3))
        assert chosen(y, scores, sample_weight=np.full(200, 0.1)) == chosen(y, scores)
        assert chosen(y, scores, cluster=np.arange(200)) == chosen(y, scores)
        copies = [np.tile(column, 5) for column in (y, scores, np.arange(200))]
        assert chosen(*copies[:2], cluster=copies[2]) == chosen(y, scores)


def test_sampled_negatives_move_the_precision_that_is_tested():
    y, scores = sample(2000, 2000, 3)
    weighted = evaluate(y, scores, sample_weight=np.where(y, 1, 9.0))
    plain = evaluate(y, scores).best_threshold("recall", {"precision": 0.9}, confidence=0.95)
    assert weighted.best_threshold("recall", {"precision": 0.5}, confidence=0.95).threshold == plain.threshold
    assert screen(weighted).tp == 1823


def test_uneven_weights_ask_for_more_margin():
    y, scores = sample(500, 500)
    weights = np.random.default_rng(0).uniform(0.2, 2, 1000)
    assert screen(evaluate(y, scores, sample_weight=weights)).recall > 465 / 500
    with pytest.raises(InputError, match="29 positives, and with their weights or clusters these count as 10"):
        screen(evaluate(y, scores, cluster=np.arange(1000) // 50))


def test_without_rows_only_even_weights_are_guaranteed():
    y, scores = sample(100, 100)
    even, uneven = (evaluate(y, scores, sample_weight=w) for w in (np.where(y, 3.0, 1), np.arange(1.0, 201)))
    for ev in (even, uneven):
        ev.sample.tally = tally.Whole(ev.tally.map(lambda part: part)[0], "higher", "float64")
    assert screen(even).tp == 3 * 96
    with pytest.raises(InputError, match="weights that differ within a class, needs the rows"):
        screen(uneven)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"confidence": 95}, "such as 0.95"),
        ({"confidence": 0.05}, "at least 0.5"),
        ({"at_least": None}, "there is none"),
        ({"at_least": {"f1": 0.5}}, "there is none"),
        ({"at_least": {"recall": 1}}, "no number of rows"),
        ({"at_least": {"recall": 0.9, "precision": 0.999}}, "at least 3,688 positives"),
    ],
)
def test_bad_requests(options, message):
    with pytest.raises(InputError, match=message):
        evaluate(*sample(100, 100)).best_threshold(**{"at_least": {"recall": 0.9}, "confidence": 0.95, **options})
