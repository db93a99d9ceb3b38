"""What holds for the interval of every metric of every result."""

import math
import subprocess
import sys
from itertools import product

import numpy as np
import pytest

import cutline
from cutline.counting.lookup import BINS, entries_among
from cutline.counting.ordered import Ordered
from cutline.counting.tally import Rows
from cutline.stats import keys
from cutline.stats.count_metric import CountMetric
from cutline.stats.metric import declared
from cutline.stats.ranking import RankingMetric

ROWS = 1200
RANDOM = np.random.default_rng(3)
CLASS = RANDOM.choice(3, ROWS, p=[0.5, 0.3, 0.2])
LOGITS = RANDOM.normal(size=(ROWS, 3)) + 1.2 * np.eye(3)[CLASS]
Y, SCORES, GROUP = CLASS == 1, (1 / (1 + np.exp(-LOGITS[:, 1]))).round(3), RANDOM.integers(0, 3, ROWS)
AMOUNT, WEIGHT, CLUSTER = (
    RANDOM.exponential(9, ROWS),
    RANDOM.lognormal(0, 0.5, ROWS),
    LOGITS[:, 1].argsort().argsort() // 4,
)
OF_RANKING = [*declared(RankingMetric), cutline.partial_auc(0.3), cutline.partial_auc(0.3, standardized=True)]
OF_RANKING += map(keys.resolve_any, ("recall@fpr=0.1", "fpr@recall=0.7", "precision@recall=0.5"))
OF_RANKING += map(keys.resolve_any, ("recall@precision=0.5", "precision@flagged_share=0.2", "npv@sensitivity=0.9"))
OF_COUNTS = [*declared(CountMetric), cutline.fbeta(2), cutline.net_benefit(0.2), cutline.cost(fp=1, fn=4)]


def own_metric(counts):
    return counts.tp / (1 + counts.fp) if counts.fn else 0.0


def estimates(rows=slice(None), method=None, **options):
    """One estimate of each kind, by name."""
    draws = {"method": method, "resamples": 400} if method else {}
    ev = cutline.evaluate(Y[rows], SCORES[rows], **options)
    classes = cutline.evaluate_multiclass(CLASS[rows], LOGITS[rows], logits=True, **options)
    groups = cutline.evaluate_groups(Y[rows], SCORES[rows], GROUP[rows], **options)
    labels = cutline.evaluate_multilabel(np.eye(3)[CLASS[rows]], LOGITS[rows], **options)
    point, found = ev.at(0.6), {}
    for metric in OF_RANKING:
        found[metric.title] = ev.estimate(metric, **draws)
    for metric in OF_COUNTS:
        found[metric.title] = point.estimate(metric, **draws)
    found["Cost by row"] = point.estimate(cutline.cost(fp=5, fn=AMOUNT[rows]), **draws)
    found["at prevalence"] = point.at_prevalence(0.05).estimate("ppv", **draws)
    found["member"] = classes.confusion[2].estimate("mcc", **draws)
    found["pooled"] = classes.confusion.pooled.estimate("specificity", **draws)
    for metric in ("accuracy", "balanced_accuracy", "kappa", "mcc", "top_2", "log_loss", "brier", "auc_one_vs_one"):
        found[f"whole {metric}"] = classes.estimate(metric, **draws)
    for average in ("macro", "weighted", "micro"):
        for name, result in {"classes": classes, "groups": groups, "labels": labels}.items():
            found[f"{average} AUC of {name}"] = result.estimate("auc", average, **draws)
            tables = result if name == "classes" else result.at(0.6)
            found[f"{average} F1 of {name}"] = tables.estimate("f1", average, **draws)
    found["macro operating point"] = groups.estimate("recall@fpr=0.2", **draws)
    found["micro operating point"] = classes.estimate("micro_eer", **draws)
    found["macro AP"] = classes.estimate("ap", **draws)
    return found


def assert_same(one, other, tolerance=1e-7, but=()):
    for name in one.keys() - set(but):
        figures = [(found[name].value, found[name].low, found[name].high) for found in (one, other)]
        assert figures[0] == pytest.approx(figures[1], rel=tolerance), name


TOTALS = ("Flagged", "Cost", "Cost by row")


@pytest.mark.parametrize("method", [None, "bootstrap"])
def test_the_scale_of_the_weights_changes_nothing(method):
    one, other = (estimates(method=method, sample_weight=WEIGHT * scale) for scale in (1, 1e-6))
    assert_same(one, other, but=TOTALS)
    assert [one[name].low * 1e-6 for name in TOTALS] == pytest.approx([other[name].low for name in TOTALS])


def test_equal_weights_are_no_weights():
    assert_same(estimates(), estimates(sample_weight=np.full(ROWS, 7.0)), but=TOTALS)


def test_counts_repeat_rows():
    counts = np.random.default_rng(0).integers(1, 4, ROWS)
    assert_same(estimates(counts=counts), estimates(np.repeat(np.arange(ROWS), counts)))


def test_the_order_of_the_rows_changes_nothing():
    order = np.random.default_rng(0).permutation(ROWS)
    assert_same(estimates(cluster=CLUSTER), estimates(order, cluster=CLUSTER[order]))


def test_clusters_of_one_row_are_no_clusters():
    assert_same(estimates(), estimates(cluster=np.arange(ROWS)), 2e-3)


def test_copies_within_a_cluster_add_nothing():
    copies = np.repeat(np.arange(ROWS), 5)
    plain, copied = estimates(), estimates(copies, cluster=copies)
    for name in plain.keys() - set(TOTALS):
        assert copied[name].se == pytest.approx(plain[name].se, rel=0.05), name


@pytest.mark.parametrize("options", [{}, {"sample_weight": WEIGHT, "cluster": CLUSTER}], ids=["plain", "design"])
def test_closed_forms_agree_with_the_bootstrap(options):
    closed, resampled = estimates(**options), estimates(method="bootstrap", **options)
    for name, found in closed.items():
        assert found.low < found.value < found.high and found.value == resampled[name].value, name
        if name == "KS":  # the widest of many gaps varies less than the one gap whose variance the closed form takes
            assert resampled[name].se < 1.1 * found.se < 1.5 * resampled[name].se
        else:
            assert found.se == pytest.approx(resampled[name].se, rel=0.17), name


def test_a_users_function_has_an_interval():
    table = cutline.Counts(tp=260, fp=140, fn=150, tn=580)
    closed, resampled = table.estimate(own_metric), table.estimate(own_metric, method="bootstrap")
    assert [closed.low, closed.high] == pytest.approx([resampled.low, resampled.high], rel=0.04)


@pytest.mark.parametrize("cells", list(product((0, 1, 12), repeat=4)), ids=str)
def test_any_table_gives_a_sound_interval_or_a_reason(cells):
    table = cutline.Counts(**dict(zip(("tp", "fp", "fn", "tn"), cells)))
    for metric in OF_COUNTS:
        found = table.estimate(metric)
        narrower = table.estimate(metric, 0.8) if table.total > 1 else found  # kappa of one row peaks inside its region
        if math.isnan(found.low):
            assert found.note and math.isnan(found.high)
            assert math.isnan(found.value) or not table.total, metric
        else:
            assert metric.bounds[0] <= found.low <= narrower.low <= found.value, metric
            assert found.value <= narrower.high <= found.high <= metric.bounds[1] and found.low < found.high, metric


@pytest.mark.parametrize("seed", range(40))
def test_any_few_rows_give_a_sound_interval_or_a_reason(seed):
    random = np.random.default_rng(seed)
    rows = random.integers(1, 12)
    true, scores = random.integers(0, 3, rows), random.choice([0, 0.3, 0.5, 1], (rows, 3))
    designs = {"cluster": random.integers(0, 3, rows), "sample_weight": random.lognormal(0, 3, rows)}
    designs["counts"] = random.integers(1, 4, rows)
    options = {name: designs[name] for place, name in enumerate(designs) if seed >> place & 1}  # every combination
    ev, classes = (
        cutline.evaluate(true > 0, scores[:, 0], **options),
        cutline.evaluate_multiclass(true, scores, **options),
    )
    groups = cutline.evaluate_groups(true > 0, scores[:, 0], scores[:, 1] > 0.4, **options)
    asked = [*product([ev, groups], OF_RANKING), *product([ev.at(0.5), groups.at(0.5), classes], OF_COUNTS)]
    asked += [(classes, name) for name in ("auc", "ap", "top_1", "auc_one_vs_one")]
    for (result, metric), method in product(asked, ({}, {"method": "bootstrap", "resamples": 20})):
        found = result.estimate(metric, **method)
        low, high = getattr(metric, "bounds", (0, 1))
        sound = low - 1e-9 <= found.low <= found.value <= found.high <= high + 1e-9 and found.low < found.high
        assert sound or (math.isnan(found.low) and found.note), (type(result), metric, method)


@pytest.mark.parametrize("metric", ["brier", "log_loss", "ece", "ap"])
def test_clusters_that_are_all_alike_have_no_negative_variance(metric):
    for seed in range(20):
        random = np.random.default_rng(seed)
        y, scores, weights = [0, 1, 0, 1] * 3, np.tile(random.random(4), 3), random.lognormal(size=3).repeat(4)
        ev = cutline.evaluate(y, scores, sample_weight=weights, cluster=np.arange(12) // 4)
        assert ev.estimate(metric).se == pytest.approx(0, abs=0.05)


def test_counts_in_clusters_are_resampled_as_repeated_rows():
    counts = 1 + GROUP
    counted = cutline.evaluate(Y, SCORES, counts=counts, cluster=CLUSTER)
    repeated = cutline.evaluate(Y.repeat(counts), SCORES.repeat(counts), cluster=CLUSTER.repeat(counts))
    one, other = (ev.estimate(method="bootstrap", resamples=1000) for ev in (counted, repeated))
    assert one.se == pytest.approx(other.se, rel=0.1)


def test_the_bootstrap_of_a_single_group():
    groups = cutline.evaluate_groups(Y, SCORES.round(1), np.zeros(ROWS, int))
    found = groups.estimate("auc", method="bootstrap", resamples=200)
    assert found.se == pytest.approx(groups[0].estimate().se, rel=0.2)


def test_average_precision_allows_for_an_unseen_negative_where_they_are_few():
    """Thirty negatives show nothing of the top 3% of their scores. One there would cost about log(m) / m."""
    y = np.arange(430) % 14 != 13
    found = cutline.evaluate(y, np.where(y, np.arange(430), np.arange(430) * 0.8)).estimate("ap")
    assert found.value - found.low > 1.96 * found.se + 0.7 * math.log(400) / 400


def test_a_perfect_partial_area_stays_in_range():
    for rows in range(4, 30):
        assert cutline.evaluate(np.arange(rows) > rows // 3, range(rows)).partial_auc(0.2) <= 0.2


@pytest.mark.parametrize("direction", ["higher", "lower"])
@pytest.mark.parametrize("dtype", [np.float64, np.float16, np.int64])
def test_many_rows_find_their_thresholds_as_few_do(direction, dtype):
    random = np.random.default_rng(0)
    few = np.append(random.normal(size=3000) * 10.0 ** random.integers(-3, 4, 3000), [0.0, -0.0]).astype(dtype)
    if dtype is np.float64:
        few = np.concatenate([few, np.nextafter(few, 9), [-np.inf, np.inf, 1e300]])
    thresholds = np.unique(np.append(few[::7], dtype(0)))[:: 1 if direction == "lower" else -1]
    unflagged = few[:, None] > thresholds if direction == "lower" else few[:, None] < thresholds
    found = entries_among(np.resize(few, BINS), thresholds, direction)
    assert np.array_equal(found, np.resize(unflagged.sum(axis=1), BINS))


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda ev: ev.estimate(resamples=500), "method='bootstrap'"),
        (lambda ev: ev.at(0.5).estimate("f1", method="bootstrap", n_resamples=500), "no n_resamples="),
        (lambda ev: ev.best_threshold(lambda y_true, y_pred: 0), "one argument, the counts"),
        (lambda ev: ev.at("cut.json"), "load_cut"),
        (lambda ev: cutline.load_cut(None), "path of a saved cut"),
        (lambda ev: cutline.cost(fn=AMOUNT * 1e300), "larger unit"),
        (lambda ev: cutline.cost(fn=-1e300), "at most 1e"),
        (lambda ev: ev.compare_rules({"mine": 0.5}), "must be a list"),
        (lambda ev: cutline.compare(Y, SCORES, SCORES), "must map each name"),
        (lambda ev: cutline.Counts(tp=1, fp=2, fn=3, tn=4).estimate(cutline.cost(fn=AMOUNT)), "needs the rows"),
        (lambda ev: cutline.compare(Y, {"a": Y, "b": ~Y}, cutline.cost(fn=AMOUNT)), "needs the rows"),
    ],
)
def test_a_usual_mistake_is_named(mistake, message):
    with pytest.raises(cutline.InputError, match=message):
        mistake(cutline.evaluate(Y, SCORES))


def test_one_row_of_a_class_has_no_variance():
    found = cutline.evaluate([0, 0, 0, 1], [1, 2, 4, 3]).estimate()
    assert (
        found.value == 2 / 3 and math.isnan(found.se) and found.note == "No interval: a class has fewer than two rows."
    )


def test_an_average_names_what_it_left_out():
    scores = [[0.8, 0.1, 0.1], [0.6, 0.3, 0.1], [0.2, 0.7, 0.1], [0.1, 0.6, 0.3]]
    classes = cutline.evaluate_multiclass([0, 0, 1, 1], scores)
    for found in (classes.estimate("auc"), classes.estimate("f1")):
        assert found.value == found.high == 1 and found.low < 0.7 and "class 2, and left out" in found.note


def test_classes_of_one_row_show_their_variance_between_them():
    labels = np.arange(100_000)
    found = cutline.confusion(labels, labels // 2 * 2).estimate("recall", "macro")
    assert found.value == 0.5 and found.se == pytest.approx(math.sqrt(0.25 / 100_000), rel=1e-3)


@pytest.mark.parametrize("options", [{}, {"sample_weight": WEIGHT}, {"cluster": CLUSTER}])
def test_the_bootstrap_depends_on_its_seed_alone(options, monkeypatch):
    found = []
    for threads, seed in (("1", 0), ("2", 0), ("3", 0), ("1", 1)):
        monkeypatch.setenv("CUTLINE_THREADS", threads)
        estimate = cutline.evaluate(Y, LOGITS[:, 1], **options).estimate(method="bootstrap", seed=seed)
        found.append((estimate.low, estimate.high, estimate.se))
    assert found[0] == found[1] == found[2] != found[3]


def test_the_bootstrap_redraws_huge_counts():
    ev = cutline.evaluate([0, 1, 0, 1], [1, 2, 3, 4], counts=[10**12] * 4)
    assert ev.estimate(method="bootstrap").se == pytest.approx(ev.estimate().se, rel=0.1)


@pytest.mark.parametrize("direction", ["higher", "lower"])
@pytest.mark.parametrize("kind", ["normal", "close", "tied", "huge integers", "float16", "ends"])
def test_ranks_are_exact(kind, direction):
    random = np.random.default_rng(1)
    normal = random.normal(size=20_000)
    scores = {
        "normal": normal,
        "close": normal.round() + random.integers(-3000, 3000, len(normal)) * 2.0**-52,
        "tied": normal.round(1),
        "huge integers": 2**60 + random.integers(0, 9000, len(normal)),
        "float16": normal.astype(np.float16),
        "ends": random.choice([-np.inf, -5e-324, -0.0, 0.0, 5e-324, np.inf], len(normal)),
    }[kind]
    tally = Ordered(Rows(normal > 0, scores), direction, scores.dtype.name)
    ranks, (threshold, positives, _) = tally.ranks(), tally.by_score()
    assert np.array_equal(threshold, np.unique(scores)[:: -1 if direction == "higher" else 1])
    assert np.array_equal(threshold[ranks], scores)
    assert np.array_equal(positives, np.bincount(ranks, normal > 0))


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"level": 95}, "between 0 and 1"),
        ({"method": "wilson"}, "no method 'wilson'"),
        ({"method": "bootstrap", "resamples": 10**9}, "from 20 to"),
        ({"method": "bootstrap", "seed": -1}, "seed is -1"),
    ],
)
def test_bad_options_are_refused(options, words):
    with pytest.raises(cutline.InputError, match=words):
        cutline.evaluate(Y, SCORES).estimate(**options)


def test_closed_forms_do_not_load_scipy():
    program = """
import sys, numpy as np, cutline
true, scores = np.arange(90) % 3, np.random.default_rng(0).random((90, 3))
ev, classes = cutline.evaluate(true == 0, scores[:, 0]), cutline.evaluate_multiclass(true, scores)
[ev.estimate(m) for m in ("auc", "ap", "ece")], [ev.at(0.5).estimate(m) for m in ("recall", "mcc", "lr+")]
[classes.estimate(m) for m in ("accuracy", "f1", "auc")], cutline.compare(true == 0, dict(enumerate(scores.T)))
assert not {"scipy"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], check=True)
