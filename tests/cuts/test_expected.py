"""The out-of-bag estimate, against a loop over real resamples and against published values."""

import math
import subprocess
import sys

import numpy as np
import polars as pl
import pytest

import cutline
from cutline import InputError, cost, evaluate
from cutline.counting.tally import Whole
from cutline.intervals import out_of_bag


def sample(rows, prevalence=0.4, seed=0):
    rng = np.random.default_rng(seed)
    y = rng.random(rows) < prevalence
    return y, rng.normal(size=rows) + 1.3 * y


def test_published_out_of_bag_values(shared, reference):
    for name, label, positive in [("asah", "outcome", "Poor"), ("two_class_example", "truth", "Class1")]:
        frame = pl.read_csv(shared / "reference" / f"{name}.csv")
        for score, answers in reference["datasets"][name]["scores"].items():
            wanted = answers["youden_out_of_bag"]
            cut = evaluate(frame[label], frame[score], positive).best_threshold()
            out_of_bag = (cut.expected(resamples=4000).value - 0.2 * cut.youden) / 0.8  # undo the pull
            allowed = 4 * math.sqrt(wanted["mc_standard_error"] ** 2 + wanted["sd"] ** 2 / 4000)
            assert out_of_bag == pytest.approx(wanted["mean"], abs=allowed)


@pytest.mark.parametrize(
    ("search", "design"),
    [
        ({"metric": "youden"}, None),
        ({"metric": "specificity", "at_least": {"recall": 0.8}}, None),
        ({"metric": "recall", "at_least": {"precision": 0.5}, "confidence": 0.8}, None),
        ({"metric": cost(fp=5, fn=1)}, None),
        ({"metric": "f1"}, "sample_weight"),
        ({"metric": "youden"}, "cluster"),
    ],
)
def test_it_agrees_with_a_loop_over_resamples(search, design):
    y, scores = sample(60)
    scores, rng = -scores.round(9 if design else 1), np.random.default_rng(1)
    weights = rng.uniform(0.2, 3, 60) if design == "sample_weight" else np.ones(60)
    unit = np.argsort(np.argsort(scores)) // 3 if design == "cluster" else np.arange(60)
    pooled = np.zeros(4)
    for _ in range(600):
        times = np.bincount(rng.choice(unit.max() + 1, unit.max() + 1), minlength=60)[unit]
        drawn = evaluate(y, scores, direction="lower", counts=times, sample_weight=weights)
        try:
            flagged = drawn.best_threshold(**search).predict(scores)
        except InputError:
            continue
        pooled += np.bincount(2 * y + flagged, weights * (times == 0), 4)
    options = {design: weights if design == "sample_weight" else unit} if design else {}
    cut = evaluate(y, scores, direction="lower", **options).best_threshold(**search)
    cut.expected(resamples=3000)
    tp, fp = cut._optimism[3000, 0]._resamples[design == "cluster"]._counts
    assert tp.unseen / cut.positives == pytest.approx(pooled[3] / pooled[2:].sum(), abs=0.03)
    assert fp.unseen / cut.negatives == pytest.approx(pooled[1] / pooled[:2].sum(), abs=0.03)


def test_other_metrics_describe_this_cut_and_not_those_of_the_resamples():
    """With 12 positives the resamples' cuts are far apart, yet 3,000 negatives fix this cut's specificity."""
    y = np.arange(3012) < 12
    for seed in range(10):
        ev = evaluate(y, np.random.default_rng(seed).normal(size=3012) + y)
        for cut in (ev.best_threshold(), ev.best_threshold("specificity", {"recall": 0.8})):
            assert cut.expected("specificity").value == pytest.approx(cut.specificity, abs=0.01)
            assert cut.expected("recall").value < cut.recall


def test_flagging_nobody_flags_nobody_on_new_data_too():
    cut = evaluate([0, 1, 1, 0] * 9, range(36, 0, -1)).best_threshold(cost(fp=9, fn=1))
    assert (cut.threshold, cut.expected("flagged").value, cut.expected().value) == (None, 0, 18)


def test_it_sees_through_a_useless_score():
    rng = np.random.default_rng(0)
    cuts = [evaluate(np.arange(60) % 2, rng.random(60)).best_threshold() for _ in range(100)]
    assert np.mean([cut.youden for cut in cuts]) > 0.12
    assert abs(np.mean([cut.expected().value for cut in cuts])) < 0.035


def test_metrics_share_seeded_resamples_and_low_ones_mirror():
    ev = evaluate(*sample(200))
    cut = ev.best_threshold()
    recall, missed, fallout, youden = (cut.expected(name) for name in ("recall", "miss_rate", "fallout", None))
    assert youden.value == pytest.approx(recall.value - fallout.value)
    assert (missed.low, missed.value, missed.high) == pytest.approx((1 - recall.high, 1 - recall.value, 1 - recall.low))
    assert youden == ev.best_threshold().expected() != cut.expected(seed=1)
    assert youden.low < cut.expected(level=0.5).low < youden.value < cut.youden
    assert youden.threshold_low < cut.threshold < youden.threshold_high
    assert youden.note is None
    assert isinstance(youden, cutline.Estimate)


def test_the_other_direction_mirrors_the_range():
    y, scores = sample(200)
    higher = evaluate(y, scores).best_threshold().expected()
    lower = evaluate(y, -scores, direction="lower").best_threshold().expected()
    assert (lower.value, lower.threshold_low, lower.threshold_high) == (
        higher.value, -higher.threshold_high, -higher.threshold_low,
    )  # fmt: skip


def test_counts_repeat_rows_and_the_scale_of_weights_changes_nothing():
    y, scores = sample(100)

    def bounds(*columns, **options):
        found = evaluate(*columns, **options).best_threshold().expected()
        return found.low, found.value, found.high

    assert bounds(y, scores, counts=np.full(100, 20)) == bounds(np.tile(y, 20), np.tile(scores, 20))
    assert bounds(y, scores, sample_weight=np.full(100, 1024.0)) == pytest.approx(bounds(y, scores))
    copies = [np.tile(column, 9) for column in (y, scores, np.arange(100))]
    assert bounds(*copies[:2], cluster=copies[2]) == pytest.approx(bounds(y, scores), abs=0.03)


@pytest.mark.parametrize("repeats", [1, 7])
def test_a_price_given_by_row_acts_as_the_same_price_given_once(repeats):
    y, scores = sample(600)
    ev = evaluate(y, scores, counts=np.full(600, repeats))
    once, by_row = (ev.best_threshold(cost(fp=1, fn=fn)).expected(resamples=999) for fn in (3, np.full(600, 3)))
    assert by_row.value == pytest.approx(once.value, rel=0.012)
    assert by_row.high - by_row.low == pytest.approx(once.high - once.low, rel=0.25)
    measured = ev.best_threshold(cost(fp=1, fn=3)).expected(cost(fp=1, fn=np.full(600, 3)), resamples=999)
    assert measured.value == pytest.approx(once.value, rel=0.012)


def test_a_cost_on_new_data_may_be_as_high_as_on_these_rows():
    """Many small prices of weighted negatives must not hide the long tail of the few misses."""
    y, scores = sample(2000, 0.05)
    fraud = cost(fn=np.random.default_rng(1).lognormal(5, 1.2, 2000), fp=5, tp=5)
    cut = evaluate(y, scores + y, sample_weight=np.where(y, 1, 20)).best_threshold(fraud)
    assert cut.expected().value > cut.value(fraud)
    assert cut.expected().high > cut.estimate(fraud).high


@pytest.mark.parametrize(
    ("prevalence", "search"),
    [
        (0.4, {"metric": "specificity", "at_least": {"recall": 0.9}}),
        (0.4, {"metric": "recall", "at_least": {"precision": 0.8}, "confidence": 0.95}),
        (0.002, {"metric": "youden"}),
        (0.02, {"metric": "recall", "at_most": {"flagged": 300}}),
    ],
)
def test_coarsening_is_noted_and_moves_nothing(prevalence, search, monkeypatch):
    ev = evaluate(*sample(20_000, prevalence))
    coarse = ev.best_threshold(**search)
    assert "coarsened" in coarse.expected(resamples=600).note
    monkeypatch.setattr(out_of_bag, "MOST_THRESHOLDS", 20_000)
    whole = ev.best_threshold(**search)
    for metric in {search["metric"], "recall"}:
        wanted = whole.expected(metric, resamples=600)
        assert coarse.expected(metric, resamples=600).value == pytest.approx(wanted.value, abs=wanted.se / 3)


def test_a_tally_without_rows_is_enough():
    ev = evaluate(*sample(300), sample_weight=np.arange(1.0, 301))
    wanted = ev.best_threshold().expected()
    vars(ev)["tally"] = Whole(ev.tally.map(lambda part: part)[0], "higher", "float64")
    assert ev.best_threshold().expected() == wanted


def test_the_range_can_reach_flagging_nobody():
    found = evaluate([1, 0, 1, 1] + [0, 0, 1] * 9, range(31, 0, -1)).best_threshold(cost(fp=9, fn=1)).expected()
    assert found.threshold_high is None
    assert math.isfinite(found.threshold_low)


@pytest.mark.parametrize(
    ("y", "options", "reason"),
    [
        ([0, 0, 0, 1], {}, "fewer than two positives"),
        ([1, 1, 1, 1], {}, "fewer than two negatives"),
        ([0, 0, 1, 1], {"cluster": [1, 1, 1, 1]}, "too few"),
        ([0, 0, 1, 1], {"cluster": [1, 2, 3, 3]}, "too few"),
    ],
)
def test_too_few_rows_give_nan_and_the_reason(y, options, reason):
    found = evaluate(y, [1, 2, 3, 4], **options).best_threshold("f1").expected()
    assert np.isnan([found.value, found.low, found.high, found.threshold_low]).all()
    assert reason in found.note


def test_no_small_sample_raises_or_warns():
    rng = np.random.default_rng(3)
    for _ in range(150):
        rows = int(rng.integers(2, 12))
        y, scores = np.r_[0, 1, rng.integers(2, size=rows - 2)], rng.choice([-math.inf, 0, 1, 2, math.inf], rows)
        designs = {"sample_weight": 10 ** rng.uniform(-9, 9, rows), "cluster": rng.integers(5, size=rows)}
        designs["counts"] = rng.choice([1, 3, 10**12], rows)
        ev = evaluate(y, scores, **{name: column for name, column in designs.items() if rng.random() < 0.3})
        rules = ["youden", "f1", "lr+", "lr-", "npv", cost(fp=3, fn=1), cost(fp=1, fn=rng.random(rows))]
        try:
            cut = ev.best_threshold(rules[rng.integers(len(rules))])
        except InputError:
            continue
        assert cut.explain()
        for metric in (None, "precision", "lr+", "flagged"):
            found = cut.expected(metric)
            assert found.note if math.isnan(found.low) else found.low <= found.value <= found.high


@pytest.mark.parametrize("options", [{"level": 95}, {"resamples": 5}, {"resamples": 10**9}, {"seed": -1}])
def test_bad_requests(options):
    with pytest.raises(InputError, match=next(iter(options))):
        evaluate(*sample(50)).best_threshold().expected(**options)


def test_it_loads_no_heavy_library(monkeypatch):
    program = (
        "import sys, cutline; cut = cutline.evaluate([0, 1, 1] * 50, range(150)).best_threshold();"
        "cut.expected(); cut.explain(); print({'scipy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"
