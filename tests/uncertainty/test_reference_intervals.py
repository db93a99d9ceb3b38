"""The values of pROC and R, and small cases that can be checked by hand."""

import math

import numpy as np
import polars as pl
import pytest

import cutline
from cutline.intervals.significance import holm

TEN = np.arange(1, 11)
PERFECT, ONE_SWAP = [0] * 5 + [1] * 5, [0, 0, 0, 0, 1, 0, 1, 1, 1, 1]


@pytest.fixture(scope="module")
def datasets(shared, reference):
    return {name: (pl.read_csv(shared / "reference" / d["file"]), d) for name, d in reference["datasets"].items()}


@pytest.mark.parametrize("name", ["asah", "two_class_example"])
def test_delong_variances_and_wald_intervals(datasets, name):
    frame, known = datasets[name]
    for score, values in known["scores"].items():
        ev = cutline.evaluate(known["label_column"], score, known["positive_label"], data=frame)
        found = ev.estimate("auc", method="delong")
        assert found.se**2 == pytest.approx(values["delong_variance"], abs=1e-12)
        assert [found.low, found.high] == pytest.approx(values["delong_ci95_wald"], abs=1e-12)
        assert (ev.estimate().se, ev.estimate().method) == (found.se, "delong-wilson")


def test_paired_delong(datasets):
    frame, known = datasets["asah"]
    result = cutline.compare("outcome", list(known["scores"]), method="delong", pos_label="Poor", data=frame)
    assert result.ranking == ["wfns", "s100b", "ndka"]
    for values in known["paired_delong"]:
        pair = result.pair(values["a"], values["b"])
        assert [pair.value, pair.z, pair.p_value] == pytest.approx(
            [values[k] for k in ("difference", "z", "p")], abs=1e-12
        )


def test_unpaired_delong(datasets):
    frame, known = datasets["asah"]
    for values in known["unpaired_delong"]:
        groups = cutline.evaluate_groups("outcome", values["score"], values["by"], "Poor", data=frame)
        pair = groups.compare(method="delong").pair(values["a"], values["b"])
        assert [pair.value, pair.z, pair.p_value] == pytest.approx(
            [values[k] for k in ("difference", "z", "p")], abs=1e-12
        )


def test_mcnemar(reference):
    for values in reference["mcnemar_exact"]:
        counts, models = np.ravel(values["table"]), {"a": [1, 1, 0, 0], "b": [1, 0, 1, 0]}
        repeated = {name: np.repeat(calls, counts) for name, calls in models.items()}
        for result in (
            cutline.compare([1] * 4, models, "accuracy", counts=counts),
            cutline.compare([1] * counts.sum(), repeated, method="mcnemar"),
            cutline.compare([1] * counts.sum(), repeated, "recall", at=0.5),
        ):
            pair = result.pair("a", "b")
            assert (pair.method, pair.p_value) == ("mcnemar", pytest.approx(values["p"], abs=1e-12))
            assert pair.value == pytest.approx((counts[1] - counts[2]) / counts.sum())


def test_binomial_intervals(reference):
    for values in reference["binomial_intervals"]:
        table = cutline.Counts(tp=values["successes"], fn=values["trials"] - values["successes"], fp=3, tn=4)
        for method, name in (("wilson", "wilson"), ("exact", "clopper_pearson")):
            found = table.estimate("recall", values["level"], method)
            assert [found.low, found.high] == pytest.approx(values[name], abs=1e-10)


def test_a_perfect_ranking_of_ten_rows_is_not_certain():
    ev = cutline.evaluate(PERFECT, TEN)
    found = ev.estimate("auc")
    assert (found.value, found.high, found.se) == (1, 1, 0)
    assert found.low == pytest.approx(7.5 / (7.5 + 1.959964**2))
    for method in ("delong", "bootstrap"):
        other = ev.estimate("auc", method=method)
        assert other.value == 1 and math.isnan(other.low) and "gives one" in other.note
    recall = ev.at(6).estimate("recall")
    assert (round(recall.low, 4), recall.high) == (0.5655, 1)


def test_intervals_stay_in_range_near_the_top():
    found = cutline.evaluate(ONE_SWAP, TEN).estimate("auc")
    assert found.se**2 == pytest.approx(2 / 625) and 0 < found.low < 0.96 < found.high <= 1
    recall = cutline.Counts(tp=9, fn=1, fp=0, tn=0).estimate("recall", method="wilson")
    assert (round(recall.low, 4), round(recall.high, 4)) == (0.5958, 0.9821)


@pytest.mark.parametrize("method", [None, "delong", "bootstrap"])
@pytest.mark.parametrize("factor", [1, 10])
def test_models_that_rank_alike_do_not_differ(method, factor):
    result = cutline.compare(ONE_SWAP, {"a": TEN, "b": TEN * factor}, method=method)
    pair = result.pair("a", "b")
    assert (pair.value, pair.p_value, pair.p_adjusted) == (0, 1, 1)
    assert "rank every row alike" in pair.note and "are level" in result.verdict


def test_youden_has_newcombes_interval():
    table = cutline.Counts(tp=56, fn=14, fp=48, tn=32)
    recall, fallout, found = map(table.estimate, ("recall", "fallout", "youden"))
    assert found.low == pytest.approx(0.2 - math.hypot(0.8 - recall.low, fallout.high - 0.6))
    assert found.high == pytest.approx(0.2 + math.hypot(recall.high - 0.8, 0.6 - fallout.low))


def test_f1_maps_the_interval_of_jaccard():
    table = cutline.Counts(tp=26, fp=14, fn=15, tn=58)
    share, found = cutline.Counts(tp=26, fn=29, fp=0, tn=0).estimate("recall"), table.estimate("f1")
    assert [found.low, found.high] == pytest.approx([2 * b / (1 + b) for b in (share.low, share.high)])


def test_a_large_table_has_the_log_interval_of_a_likelihood_ratio():
    found = cutline.Counts(tp=8000, fn=2000, fp=3000, tn=27000).estimate("lr+")
    reach = 1.959964 * math.sqrt(1 / 8000 - 1 / 10000 + 1 / 3000 - 1 / 30000)
    assert [math.log(found.low / 8), math.log(found.high / 8)] == pytest.approx([-reach, reach], rel=0.01)


def test_an_infinite_ratio_has_a_finite_low_bound():
    found = cutline.Counts(tp=15, fn=5, fp=0, tn=40).estimate("lr+")
    assert found.value == found.high == math.inf and 5 < found.low < 10


def test_obuchowskis_variance():
    random = np.random.default_rng(0)
    y, scores, cluster = random.random(60) < 0.3, random.integers(0, 9, 60), random.integers(0, 20, 60)
    wins = (scores[y, None] > scores[~y]) + (scores[y, None] == scores[~y]) / 2
    u = np.bincount(cluster[y], wins.mean(axis=1) - wins.mean(), 20) / y.sum()
    w = np.bincount(cluster[~y], wins.mean(axis=0) - wins.mean(), 20) / (~y).sum()
    c1, c0, c = (len(set(codes)) for codes in (cluster[y], cluster[~y], cluster))
    found = cutline.evaluate(y, scores, cluster=cluster).estimate()
    assert found.se**2 == pytest.approx(c1 / (c1 - 1) * u @ u + c0 / (c0 - 1) * w @ w + 2 * c / (c - 1) * u @ w)


def test_holm():
    assert holm([0.01, 0.04, math.nan, 0.03, 0.6]) == pytest.approx([0.04, 0.09, math.nan, 0.09, 0.6], nan_ok=True)
