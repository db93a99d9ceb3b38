"""The steady cut."""

import numpy as np
import pytest
from scipy.special import ndtr

from cutline import cost, evaluate


def sample(seed=0, rows=200):
    y = np.arange(rows) % 2 == 0
    return y, np.random.default_rng(seed).normal(size=rows) + 1.2 * y


def test_it_loses_less_on_new_data():
    def loss(threshold):
        return 2 * ndtr(0.6) - 1 - (ndtr(threshold) - ndtr(threshold - 1.2))

    samples = [evaluate(*sample(seed)) for seed in range(200)]
    plain, steady = (
        np.mean([loss(ev.best_threshold(steady=way).threshold) for ev in samples]) for way in (False, True)
    )
    assert steady < 0.85 * plain


@pytest.mark.parametrize("rows", [200, 20_000])
def test_it_is_an_observed_score_whatever_the_order_or_direction(rows):
    y, scores = sample(rows=rows)
    cut = evaluate(y, scores).best_threshold("f1", steady=True)
    assert cut.threshold in scores and cut == evaluate(y, scores).at(cut.threshold) and cut.steady and not cut.ties
    assert evaluate(y[::-1], -scores[::-1], direction="lower").best_threshold("f1", steady=True) == cut


@pytest.mark.parametrize("confidence", [None, 0.95])
@pytest.mark.parametrize("floors", [{"recall": 0.9}, {"precision": 0.7}])
def test_it_meets_the_floors_on_the_whole_sample(floors, confidence):
    ((name, bound),) = floors.items()
    for seed in range(20):
        ev = evaluate(*sample(seed, 1000))
        edge = ev.best_threshold("specificity" if name == "recall" else "recall", floors, None, confidence)
        cut = ev.best_threshold("f1", floors, None, confidence, steady=True)
        assert cut.value(name) >= bound and (cut.recall >= edge.recall if name == "recall" else cut.tp <= edge.tp)


def test_explain_names_the_other_only_where_the_cut_is_unstable():
    ev = evaluate(*sample(3))
    plain, steady = ev.best_threshold(), ev.best_threshold(steady=True)
    assert f"unstable: steady=True flags {steady.threshold_text} or higher" in plain.explain()
    assert f"The plain optimum flags {plain.threshold_text} or higher" in steady.explain()
    assert "steady" not in evaluate(*sample(3, 200_000)).best_threshold().explain()


def test_odd_samples_and_objectives():
    y, scores = sample()
    assert evaluate([0, 1], [1, 2]).best_threshold(steady=True).threshold == 2
    assert evaluate([1, 1], [1, 2]).best_threshold("f1", steady=True).threshold == 1
    assert evaluate(y, -scores).best_threshold(cost(fp=50, fn=1), steady=True).threshold is None
    ev = evaluate(y, scores, cluster=np.arange(200) // 2)
    same = [cost(fp=1, fn=2), cost(fp=1, fn=np.full(200, 2.0)), lambda c: -c.fp - 2 * c.fn]
    assert len({ev.best_threshold(objective, steady=True).threshold for objective in same}) == 1
