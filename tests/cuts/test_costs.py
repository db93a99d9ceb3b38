"""Prices, by the cell and by the row; net benefit; and another prevalence."""

import math
from fractions import Fraction

import numpy as np
import pytest

import cutline
from cutline import Counts, InputError, cost, evaluate


@pytest.mark.parametrize("weighing", [None, "counts", "sample_weight"])
def test_costs_by_row_agree_with_a_sum_over_the_rows(weighing):
    rng = np.random.default_rng(5)
    for _ in range(40):
        y, scores = rng.integers(2, size=14), rng.integers(7, size=14).astype(float)
        scores[3] = math.nan
        weights = np.r_[1, rng.integers(4, size=13)] if weighing else np.ones(14, int)
        cents = {cell: rng.integers(most, size=14) for cell, most in [("tp", 2), ("fp", 4), ("fn", 9)]}
        direction, sign = [("higher", 1), ("lower", -1)][rng.integers(2)]
        used = ~np.isnan(scores) & (weights > 0)
        totals = {}
        for threshold in [*sorted(set(scores[used].tolist()), reverse=sign > 0), None]:
            flagged = sign * scores >= (math.inf if threshold is None else sign * threshold)
            paid = np.where(flagged, np.where(y, cents["tp"], cents["fp"]), y * cents["fn"]) * weights
            totals[threshold] = Fraction(int(paid[used].sum()), 100)
        least = min(totals.values())
        wanted = [threshold for threshold, total in totals.items() if total == least and threshold is not None]

        price = cost(**{cell: np.where(used, column / 100, math.nan) for cell, column in cents.items()})
        ev = evaluate(y, scores, direction=direction, missing="drop", **({weighing: weights} if weighing else {}))
        cut = ev.best_threshold(price)
        assert [cut.threshold, *cut.ties] == (wanted or [None])
        assert cut.value(price) == pytest.approx(float(least))


def test_a_cut_owns_its_rows_and_prices():
    y, scores, amounts = np.array([1, 0, 1, 0, 1]), np.arange(5.0, 0, -1), np.array([50.0, 0, 20, 0, 1])
    weights = np.ones(5)
    ev, price = evaluate(y, scores, sample_weight=weights), cost(fn=amounts, fp=5)
    y[:], scores[:], amounts[:], weights[:] = 0, 0, 0, 9
    cut = ev.best_threshold(price)
    assert (cut.threshold, cut.value(price)) == (3, 6)


def test_a_cut_by_row_costs_has_the_counts_of_its_evaluation():
    rng = np.random.default_rng(0)
    for _ in range(10):
        ev = evaluate(np.arange(200) % 2, rng.integers(9, size=200), sample_weight=rng.random(200))
        cut = ev.best_threshold(cost(fn=np.full(200, 99), fp=1))
        assert (cut.fn, cut.recall) == (0, 1)


def test_prices_indexed_in_another_order_are_refused():
    pd = pytest.importorskip("pandas")
    frame = pd.DataFrame({"y": [1, 0, 1, 0], "score": [4, 3, 2, 1], "amount": [9, 0, 1, 0]}, index=list("abcd"))
    ev, shuffled = evaluate(frame["y"], frame["score"]), cost(fn=frame["amount"][::-1], fp=2)
    assert ev.best_threshold(cost(fn=frame["amount"], fp=2)).threshold == 4
    for use in (ev.best_threshold, ev.at(2).value, ev.best_threshold().expected):
        with pytest.raises(InputError, match="same keys in another order"):
            use(shuffled)


def test_a_budget_by_row_is_a_floor():
    ev, review = evaluate([1, 0, 1, 0, 1], [5, 4, 3, 2, 1]), [0.1, 0.1, 0.1, 0.4, 0.5]
    assert ev.best_threshold("recall", at_most={cost(tp=review, fp=review): 0.3}).threshold == 3


def test_a_huge_amount_that_is_caught_blurs_no_small_ones():
    price = cost(fn=[1e18, 0, 3, 0, 1], fp=2)
    cut = evaluate([1, 0, 1, 0, 1], [5, 4, 3, 2, 1]).best_threshold(price)
    assert (cut.threshold, cut.ties, cut.value(price)) == (3, (), 3)


def test_a_price_may_be_blank_where_it_cannot_be_paid():
    ev = evaluate([1, 0, 1], [3, 2, 1])
    assert ev.best_threshold(cost(fn=[9, None, 9], fp=1)).threshold == 1
    with pytest.raises(InputError, match="the cost of fn has 1 missing or infinite value, at position 2"):
        ev.best_threshold(cost(fn=[9, 9, None], fp=1))


def test_one_cost_by_row_can_bound_another():
    ev, misses, alarms = evaluate([1, 0, 1, 0, 1], [5, 4, 3, 2, 1]), cost(fn=[1, 0, 2, 0, 4]), cost(fp=[0, 2, 0, 3, 0])
    assert [ev.best_threshold(misses, at_most={alarms: most}).threshold for most in (1, 2, 5)] == [5, 3, 1]


@pytest.mark.parametrize(
    ("use", "message"),
    [
        (lambda ev: cost(), "every cost is 0"),
        (lambda ev: cost(fp=math.inf), "must be finite"),
        (lambda ev: cost(fn="amount"), "the column itself"),
        (lambda ev: ev.best_threshold(cost(fn=[1, 2])), "has 2 rows, but the labels 3"),
        (lambda ev: ev.curve().value(cost(fn=[1, 2, 3])), "needs the rows"),
        (lambda ev: cutline.net_benefit(1), "probability below 1"),
        (lambda ev: ev.at(2).at_prevalence(5), "such as 0.05"),
    ],
)
def test_bad_prices(use, message):
    with pytest.raises(InputError, match=message):
        use(evaluate([1, 0, 1], [3, 2, 1]))


def test_net_benefit_and_prevalence_by_hand():
    table = Counts(tp=30, fp=20, fn=10, tn=140)
    assert table.value(cutline.net_benefit(0.2)) == pytest.approx(30 / 200 - 20 / 200 / 4)
    assert table.at_prevalence(0.05).ppv == pytest.approx(0.75 * 0.05 / (0.75 * 0.05 + 0.125 * 0.95))
    assert table.at_prevalence(0.05).recall == pytest.approx(0.75)
