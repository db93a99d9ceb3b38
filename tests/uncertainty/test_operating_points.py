"""Operating points against slow oracles and pROC, their intervals, and their keys."""

import json
import math
import pickle
import re
from fractions import Fraction
from itertools import pairwise

import numpy as np
import polars as pl
import pytest
from scipy import optimize, stats
from sklearn.linear_model import LogisticRegression

import cutline
from cutline import Counts, InputError
from cutline.stats.keys import resolve_any
from cutline.stats.operating import key_under_floor

RANDOM = np.random.default_rng(5)
Y = RANDOM.random(900) < 0.3
SCORES, RIVAL = RANDOM.normal(size=(2, 900)) + [[1.6], [0.5]] * Y
KEYS = [
    "recall@fpr=0.1",
    "fpr@recall=0.8",
    "precision@recall=0.5",
    "precision@flagged=7",
    "recall@precision=0.6",
    "eer",
]


def figures(estimate):
    return [estimate.value, estimate.low, estimate.high]


def cuts_of(y, scores):
    return [(0, 0)] + [(int(y[scores >= t].sum()), int((~y)[scores >= t].sum())) for t in np.unique(scores)[::-1]]


def crossings(cuts, gap):
    """Every table on the curve at which `gap`, a linear function of tp and fp, is zero. In fractions."""
    yield from (cut for cut in cuts if gap(*cut) == 0)
    for one, other in pairwise(cuts):
        if gap(*one) * gap(*other) < 0:
            share = Fraction(gap(*one)) / (gap(*one) - gap(*other))
            yield tuple(a + share * (b - a) for a, b in zip(one, other))


@pytest.mark.parametrize("seed", range(30))
def test_values_agree_with_an_oracle_in_fractions(seed):
    random = np.random.default_rng(seed)
    m, n = random.choice([5, 10, 20], 2).tolist()
    y = np.arange(m + n) < m
    scores = random.integers(0, [3, 12, 1000][seed % 3], m + n) + y * random.integers(0, 3)
    cuts, rate, k = cuts_of(y, scores), Fraction(int(random.integers(1, 11)), 10), int(random.integers(1, m + n + 1))
    at_fallout, at_recall = (
        [*crossings(cuts, lambda tp, fp: fp - rate * n)],
        [*crossings(cuts, lambda tp, fp: tp - rate * m)],
    )
    expected = {
        f"recall@fpr={float(rate)}": max(tp / m for tp, _ in at_fallout),
        f"miss_rate@specificity={float(1 - rate)}": min(1 - tp / m for tp, _ in at_fallout),
        f"specificity@sensitivity={float(rate)}": max(1 - fp / n for _, fp in at_recall),
        f"precision@recall={float(rate)}": max(tp / (tp + fp) for tp, fp in at_recall),
        f"precision@flagged={k}": next(crossings(cuts, lambda tp, fp: tp + fp - k))[0] / k,
        f"recall@precision={float(rate)}": max(tp / m for tp, fp in cuts if tp >= rate * (tp + fp)),
        "eer": next(crossings(cuts, lambda tp, fp: tp * n + fp * m - m * n))[1] / n,
    }
    twice = np.repeat([0, 1], m + n)
    for key, value in expected.items():
        found = [cutline.evaluate(y, scores).value(key), cutline.evaluate(y, -scores, direction="lower").value(key)]
        found += cutline.evaluate_groups(np.tile(y, 2), np.tile(scores, 2), twice).values(key).tolist()
        if "flagged" not in key:
            found.append(cutline.evaluate(y, scores, sample_weight=np.full(m + n, 0.1)).value(key))
        assert found == pytest.approx([float(value)] * len(found), abs=1e-13), key


@pytest.mark.parametrize("name", ["asah", "two_class_example"])
def test_values_are_those_of_proc(shared, name):
    study = json.loads((shared / "reference" / "clinical.json").read_text())[name]
    data = pl.read_csv(shared / "reference" / f"{name}.csv")
    for column, known in study["scores"].items():
        ev = cutline.evaluate(study["label"], column, data=data, pos_label=study["positive"])
        for of, given in (("sensitivity", "specificity"), ("specificity", "sensitivity")):
            for point in known[f"{of}_at_{given}"]:
                assert ev.value(f"{of}@{given}={point[given]}") == pytest.approx(point[of], abs=1e-12)


@pytest.mark.parametrize("rate", [0.01, 0.05, 0.5, 0.9])
def test_the_interval_is_the_mixture_of_betas(rate):
    m, n = Y.sum(), (~Y).sum()
    found_before = np.array([0, *((SCORES[Y] > score).sum() for score in np.sort(SCORES[~Y])[::-1]), m])
    hits, chances = (
        np.append(found_before[:-1], found_before[1:]),
        np.tile(stats.binom.pmf(range(n + 1), n, rate) / 2, 2),
    )

    def quantile(chance):
        return optimize.brentq(lambda x: chances @ stats.beta.cdf(x, hits + 0.5, m - hits + 0.5) - chance, 0, 1)

    found = cutline.evaluate(Y, SCORES).estimate(f"recall@fpr={rate}")
    high = 1 if chances[hits == m].sum() > 0.025 else quantile(0.975)
    assert [found.low, found.high] == pytest.approx([quantile(0.025), high], abs=0.03 * (found.high - found.low))
    assert (found.method, found.note) == ("binomial-mixture", None)


def test_a_rate_and_its_complement_have_one_interval():
    ev = cutline.evaluate(Y, SCORES)
    recall, missed = ev.estimate("recall@fpr=0.1"), ev.estimate("fnr@specificity=0.9")
    assert figures(recall) == pytest.approx([1 - missed.value, 1 - missed.high, 1 - missed.low], abs=1e-5)


@pytest.mark.parametrize("options", [{}, {"sample_weight": np.linspace(1, 2, 200_000)}], ids=["plain", "weights"])
def test_many_slices_give_what_one_does(options):
    random = np.random.default_rng(0)
    y = random.random(200_000) < 0.3
    scores = (random.normal(size=len(y)) + y).round(4)
    ev, accumulator = cutline.evaluate(y, scores, **options), cutline.Accumulator()
    accumulator.update(y, scores, **options)
    assert len(ev.tally.map(len)) > 2
    for key in [*KEYS, "recall@fpr=0.9", "recall@precision=0.31", "recall@precision=1"]:
        expected = figures(accumulator.evaluate().estimate(key))
        assert figures(ev.estimate(key)) == (pytest.approx(expected, rel=1e-7) if options else expected), key


def test_with_ties_the_interval_of_recall_at_a_precision_is_that_of_a_cut():
    ev = cutline.evaluate([1, 0] * 3, [3, 3, 2, 2, 1, 1], counts=[4000, 100, 4000, 4000, 2000, 50000])
    found, at_the_cut = ev.estimate("recall@precision=0.8"), ev.at(3).estimate("recall")
    assert figures(found) == pytest.approx(figures(at_the_cut), abs=1e-3)


def test_too_few_rows_say_how_many_it_takes():
    def estimate(negatives, key="recall@fpr=0.001", **options):
        y = np.arange(negatives + 50) >= negatives
        return cutline.evaluate(y, np.arange(len(y)), **options).estimate(key)

    found = estimate(500)
    assert found.note == "Too few negatives to place the cut at fall-out 0.001: that takes 2,995, and there are 500."
    assert figures(found) == [1, 0, 1]
    assert estimate(2994).low == 0 < estimate(2995).low and estimate(2995).note is None
    assert "these count as" in estimate(3000, cluster=np.arange(3050) // 10).note
    assert "takes 59, and there are 50" in estimate(500, "specificity@sensitivity=0.95").note
    found = cutline.evaluate(np.arange(30) >= 10, range(30)).estimate("recall@precision=0.9")
    assert figures(found) == [1, 0, 1] and "at least 29 flagged rows" in found.note
    assert "No number of negatives" in estimate(500, "recall@fpr=0").note


def test_a_mean_of_many_small_groups_is_not_sure_of_their_bias():
    random = np.random.default_rng(0)
    y, by = np.arange(4000) % 2 == 0, np.arange(4000) // 40
    groups = cutline.evaluate_groups(y, random.normal(size=4000) + 2 * y, by)
    for rate in (0.001, 0.2):
        found = groups.estimate(f"macro_recall@fpr={rate}")
        assert found.low <= stats.norm.cdf(2 + stats.norm.ppf(rate)) <= found.high
        assert ("For at least one group: Too few" in str(found.note)) == (rate < 0.1)
    assert found.high - found.low < 0.1


def test_what_is_undefined_says_why():
    assert (
        cutline.evaluate(Y, SCORES).estimate("precision@flagged=901").note == "Undefined: at most 900 can be flagged."
    )
    for key in ("recall@fpr=0.1", "fpr@recall=0.8", "recall@precision=0.6", "eer"):
        found = cutline.evaluate([0, 0, 0], [1, 2, 3]).estimate(key)
        assert math.isnan(found.value) and found.note == "Undefined: no positives."


@pytest.mark.parametrize("key", KEYS)
def test_it_is_a_metric_like_any_other(key):
    ev, by = cutline.evaluate(Y, SCORES), np.arange(900) % 2
    value = ev.value(key)
    assert [*ev.scalars(key).values()] == [value] and pickle.loads(pickle.dumps(ev)).value(key) == value
    assert next(iter(ev.table(key)))["low"] == ev.estimate(key).low
    comparison = cutline.compare(Y, {"weak": RIVAL, "strong": SCORES}, key)
    pair = comparison.pair("strong", "weak")
    assert comparison.ranking == ["strong", "weak"] or pair.value == 0
    assert (pair.p_value < 0.05) == (pair.low * pair.high > 0) == ("flagged" not in key)
    groups = cutline.evaluate_groups(Y, np.where(by, SCORES, RIVAL), by)
    assert groups.value(f"macro_{key}") == pytest.approx(groups.values(key).mean())
    assert groups.compare(key).pair(1, 0).value == groups[1].value(key) - groups[0].value(key)
    model = LogisticRegression().fit(SCORES[:, None], Y)
    assert abs(cutline.scorer(key)(model, SCORES[:, None], Y)) == value


def test_precision_at_k_of_each_rows_labels():
    result = cutline.evaluate_multilabel([[1, 0, 1], [0, 0, 1]], [[0.9, 0.1, 0.5], [0.9, 0.5, 0.5]])
    assert result.value("samples_precision@flagged=2") == (1 + 0.25) / 2


@pytest.mark.parametrize(
    ("typed", "key"),
    [
        ("Sensitivity @ Specificity = 90%", "recall@specificity=0.9"),
        ("tpr@fall-out=1e-3", "recall@fpr=0.001"),
        ("macro ppv@flagged=100", "macro_precision@flagged=100"),
        ("f2@fpr=0.1", "f2@fpr=0.1"),
        ("Equal error rate", "eer"),
    ],
)
def test_spellings(typed, key):
    assert resolve_any(typed).name == resolve_any(key).name == key


@pytest.mark.parametrize(
    ("key", "cause"),
    [
        ("recall@fpr=2", "runs from 0 to 1. For 2%, write 0.02"),
        ("recall@fpr=-0.1", "runs from 0 to 1"),
        ("precision@flagged=inf", "cannot be inf"),
        ("recall@fpr", "needs a rate and its value"),
        ("recall@fpr=nan", "needs a rate and its value"),
        ("precision@100", "precision@flagged=100"),
        ("recall@fpr<=0.1", "needs a rate and its value"),
        ("recall@fqr=0.1", "Did you mean 'f.r'"),
        ("auc@fpr=0.1", "all thresholds at once"),
        ("recall@f1=0.5", "rise and fall"),
        ("specificity@fpr=0.1", "every model has the same"),
        ("lift@flagged=10", "has no limit"),
        ("precision@flagged=0.1", "precision@flagged_share=0.1"),
        ("precision@flagged=0", "flag nobody"),
        ("precision@recall=0", "flag nobody"),
    ],
)
def test_a_bad_key_names_its_cause(key, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        cutline.evaluate(Y, SCORES).value(key)
    for advised in re.findall(r"\w+@\w+=[\d.]*\d", str(refusal.value).partition(" ")[2]):
        assert 0 < cutline.evaluate(Y, SCORES).value(advised) <= 1


def test_a_table_has_no_operating_point():
    with pytest.raises(InputError, match="one score a row"):
        Counts(tp=1, fp=2, fn=3, tn=4).value("recall@fpr=0.1")


@pytest.mark.parametrize(
    ("objective", "bounded", "sign", "key"),
    [
        ("recall", "fpr", -1, "recall@fpr=0.5"),
        ("specificity", "recall", 1, "specificity@recall=0.5"),
        ("recall", "precision", 1, "recall@precision=0.5"),
        ("precision", "recall", 1, "precision@recall=0.5"),
        ("recall", "fpr", 1, None),
        ("f1", "fpr", -1, None),
        ("precision", "fpr", -1, None),
        ("recall", "fnr", -1, None),
    ],
)
def test_the_key_of_a_cut_under_one_floor(objective, bounded, sign, key):
    assert key_under_floor(resolve_any(objective), resolve_any(bounded), 0.5, sign) == key


def test_a_cut_under_one_floor_points_to_the_metric():
    ev = cutline.evaluate(Y, SCORES)
    cut = ev.best_threshold("recall", at_most={"fpr": 0.05})
    (key,) = re.findall(r"\S+@\S+(?=:)", " ".join(cut.notes))
    assert ev.value(key) == cut.recall
