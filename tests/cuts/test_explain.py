"""The sentences, word for word, and the price of a miss against the search itself."""

import numpy as np
import pytest

from cutline import cost, evaluate
from cutline.results.explain import price_range

Y = [1, 0, 1, 0, 1, 0]
SCORES = [30, 30, 20, 20, 10, 10]
COUNTS = [10, 2, 8, 28, 2, 170]


def test_a_youden_cut():
    assert evaluate(Y, SCORES, counts=COUNTS).best_threshold().explain() == (
        "Flagging scores of 20 or higher finds 18 of 20 positives (90%) and misses 2. It flags 30 of 200 negatives "
        "(15%), so 37.5% of the flagged rows are positive. Of all cuts, it has the highest Youden's J, 0.750. On these "
        "rows it is the cheapest cut if a miss costs between 3.5 and 85 false alarms. The best F1 cut, scores of 30 "
        "or higher, finds 8 fewer positives and raises 28 fewer false alarms."
    )


def test_lower_scores_with_weights_and_the_f1_cut():
    ev = evaluate(Y, [-score for score in SCORES], direction="lower", sample_weight=np.divide(COUNTS, 4))
    assert ev.best_threshold("f1").explain() == (
        "Flagging scores of -30 or lower finds 2.5 of 5 positives (50%) and misses 2.5. It flags 0.5 of 50 negatives "
        "(1%), so 83.3% of the flagged rows are positive. Of all cuts, it has the highest F1, 0.625. On these rows it "
        "is the cheapest cut if a miss costs between 0.2 and 3.5 false alarms. The best Youden cut, scores of -20 or "
        "lower, finds 2 more positives and raises 7 more false alarms. This cut is unstable: steady=True flags -20 or "
        "lower, and tends to do better on new data. The counts are sums of sampling weights."
    )


def test_flagging_nobody():
    assert evaluate(Y, SCORES, counts=COUNTS).best_threshold(cost(fp=10, fn=1)).explain() == (
        "Flagging nobody misses the 20 positives and raises no false alarm. Of all cuts, it has the lowest cost, 20. "
        "On these rows it is the cheapest cut if a miss costs at most 0.2 false alarms. The best F1 cut, scores of 30 "
        "or higher, finds 10 more positives and raises 2 more false alarms."
    )


def test_a_floor_can_choose_a_cut_that_no_price_would():
    ev = evaluate([1, 0, 1, 1, 1, 0], [6, 5, 4, 3, 2, 1])
    text = ev.best_threshold("specificity", at_least={"recall": 0.5}).explain()
    assert "Of the cuts that meet recall >= 0.5, it has the highest specificity, 0.500; it ties with 2 cuts" in text
    assert "Another cut makes fewer errors of one kind and no more of the other." in text
    ev = evaluate([1, 0, 1, 0, 1, 1, 1, 0], range(8, 0, -1))
    assert "comes closest at about 0.5 false alarms" in ev.best_threshold("recall", at_most={"flagged": 3}).explain()


def test_costs_by_row_name_no_single_price():
    text = evaluate([1, 0, 1], [3, 2, 1]).best_threshold(cost(fn=[500, 0, 1], fp=5)).explain()
    assert "lowest cost, 1, against 501 for flagging nobody" in text
    assert "a miss costs" not in text


def test_a_rate_near_the_end_is_not_rounded_onto_it():
    text = evaluate([1, 1, 0, 0], [2, 1, 2, 1], counts=[9999, 1, 3, 999_997]).best_threshold().explain()
    assert "(99.99%)" in text
    assert "(0.0003%)" in text


@pytest.mark.parametrize("seed", range(10))
def test_the_cut_is_the_cheapest_inside_its_range_of_prices_only(seed):
    rng = np.random.default_rng(seed)
    y = rng.random(300) < 0.3
    ev = evaluate(y, (rng.normal(size=300) + y).round(1))
    cut = ev.best_threshold()
    least, most = price_range(cut)
    assert least <= ev.negatives / ev.positives <= most
    for price, inside in [(least * 0.999, False), (least * 1.001, True), (most * 0.999, True), (most * 1.001, False)]:
        assert (ev.best_threshold(cost(fp=1, fn=price)).threshold == cut.threshold) == inside
