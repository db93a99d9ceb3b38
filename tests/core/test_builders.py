"""Every route to a tally against the oracle, with every size limit shrunk so that small samples cross every border."""

import math
from contextlib import contextmanager

import numpy as np
import oracle
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

import cutline
from cutline.counting import keys, sorting, tally

DTYPES = ["float64", "float32", "float16", "int64", "uint64", "int32", "uint32", "int8", "uint16"]
PATHS = ["one slice", "slices", "ordered slices"]
seeded = settings(max_examples=60, derandomize=True, deadline=None, database=None)


@contextmanager
def on_path(path, threads=1, tiny=True):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CUTLINE_THREADS", str(threads))
        if path == "ordered slices":
            patch.setattr(keys.Packing, "of", lambda *given: None)
        if tiny and path != "one slice":
            patch.setattr(tally, "SLICE_ROWS", 3)
            patch.setattr(tally, "ROWS_A_TIE", 2)
            patch.setattr(sorting, "BUCKET_ROWS", 2)
            patch.setattr(sorting, "SPAN_ROWS", 7)
            patch.setattr(sorting, "SAMPLED_ROWS", 5)
        yield


@st.composite
def samples(draw, weights=None):
    dtype = np.dtype(draw(st.sampled_from(DTYPES)))
    pool = draw(st.lists(arrays.from_dtype(dtype, allow_nan=False), min_size=1, max_size=25))
    size = draw(st.integers(4, 40))
    scores = np.array(draw(st.lists(st.sampled_from(pool), min_size=size, max_size=size)), dtype)
    y = np.array([0, 1, 0, 1, *draw(st.lists(st.integers(0, 1), min_size=size - 4, max_size=size - 4))])
    weighed = None if weights is None else [1, 2, 1, 1, *draw(st.lists(weights, min_size=size - 4, max_size=size - 4))]
    return y, scores, weighed, draw(st.sampled_from(["higher", "lower"])), draw(st.integers(1, 4))


def points(evaluation):
    curve = evaluation.curve()
    return list(zip(curve.threshold.tolist(), curve.tp.tolist(), curve.fp.tolist()))


@pytest.mark.parametrize("path", PATHS)
@seeded
@given(samples())
def test_counts_areas_and_optima_are_exact(path, sample):
    y, scores, _, direction, threads = sample
    plain = (y.tolist(), scores.tolist())
    with on_path(path, threads):
        ev = cutline.evaluate(y, scores, direction=direction)
        assert ev.auc == float(oracle.auc(*plain, direction=direction))
        assert ev.average_precision == pytest.approx(oracle.average_precision(*plain, direction=direction), abs=1e-15)
        assert points(ev) == oracle.curve(*plain, direction=direction)
        assert ev.curve().threshold.dtype == scores.dtype
        for name, formula in {
            "youden": lambda tp, fp, fn, tn: tp / (tp + fn) - fp / (fp + tn),
            "f1": lambda tp, fp, fn, tn: 2 * tp / (2 * tp + fp + fn),
            "distance": lambda tp, fp, fn, tn: -((fn / (tp + fn)) ** 2) - (fp / (fp + tn)) ** 2,
        }.items():
            best = ev.best_threshold(name)
            assert [best.threshold, *best.ties] == oracle.best(*plain, formula, direction=direction)
            typed = (float if scores.dtype.kind == "f" else int)(best.threshold_text)
            assert ev.at(typed) == best
            assert best.predict(scores).sum() == best.flagged
        rows = ev.tally.rows("this test")
        assert np.array_equal(rows.positive, y) and np.array_equal(rows.scores, scores)


@pytest.mark.parametrize("path", PATHS[:2])
@seeded
@given(samples(st.integers(0, 5)))
def test_counts_repeat_rows(path, sample):
    y, scores, counts, direction, threads = sample
    with on_path(path, threads):
        counted = cutline.evaluate(y, scores, direction=direction, counts=counts)
        repeated = cutline.evaluate(y.repeat(counts), scores.repeat(counts), direction=direction)
        assert points(counted) == points(repeated)
        assert counted.rows == repeated.rows
        for metric in ("auc", "average_precision"):
            assert counted.estimate(metric) == repeated.estimate(metric)


@pytest.mark.parametrize("path", PATHS[:2])
@seeded
@given(samples(st.sampled_from([0, 0.1, 0.3, 1, 2.5, 1000])))
def test_sampling_weights(path, sample):
    y, scores, weights, direction, threads = sample
    plain = (y.tolist(), scores.tolist(), weights, direction)
    with on_path(path, threads):
        ev = cutline.evaluate(y, scores, direction=direction, sample_weight=weights)
        assert ev.auc == pytest.approx(oracle.auc(*plain), abs=1e-12)
        assert ev.average_precision == pytest.approx(oracle.average_precision(*plain), abs=1e-11)
        expected, curve = oracle.curve(*plain), ev.curve()
        assert curve.threshold.tolist() == [point[0] for point in expected]
        assert curve.tp == pytest.approx([float(point[1]) for point in expected])
        assert curve.recall[-1] == curve.fallout[-1] == 1
        assert (np.diff(curve.tp) >= 0).all() and (np.diff(curve.fp) >= 0).all()
        scaled = cutline.evaluate(y, scores, direction=direction, sample_weight=np.multiply(weights, 1e-7))
        assert scaled.best_threshold().threshold == ev.best_threshold().threshold
        for metric in ("auc", "average_precision"):
            assert scaled.estimate(metric).low == pytest.approx(ev.estimate(metric).low, abs=1e-7)


@pytest.mark.parametrize("path", PATHS)
@settings(seeded, max_examples=25)
@given(samples())
def test_variances(path, sample):
    y, scores, _, _, threads = sample
    with on_path(path, threads):
        ev = cutline.evaluate(y, scores)
        plain = y.tolist(), scores.tolist()
        assert ev.estimate("auc").se ** 2 == pytest.approx(oracle.delong_variance(*plain), abs=1e-15)
        assert ev.estimate("average_precision").se ** 2 == pytest.approx(oracle.jackknife_variance(*plain), abs=1e-14)


def shapes(rows):
    rng = np.random.default_rng(7)
    y = rng.random(rows) < 0.3
    logits = rng.normal(size=rows) + y
    probabilities = 1 / (1 + np.exp(-logits))
    late = np.where(np.arange(rows) % 997 == 1, probabilities, 0.5)
    return y, {
        "probabilities": probabilities,
        "logits": logits,
        "float32": logits.astype(np.float32),
        "rounded": probabilities.round(2),
        "overconfident": 1 / (1 + np.exp(-12 * logits)),
        "clumps": np.round(logits) + rng.random(rows) * 1e-12,
        "outliers": np.where(rng.random(rows) < 1e-4, -1e300, probabilities),
        "sorted": np.sort(logits),
        "reversed": np.sort(logits.round(4))[::-1],
        "equal": np.zeros(rows),
        "mostly equal": late,
        "half zeros": probabilities * (rng.random(rows) < 0.5),
        "huge integers": rng.integers(-(2**63), 2**63 - 1, rows),
        "infinite": np.where(abs(logits) > 3, logits * np.inf, logits),
        "too wide to pack": np.where(rng.random(rows) < 1e-4, 1e300, probabilities * 1e-200),
        "long doubles": 1 + logits.astype(np.longdouble) * 2**-58,
        "strided": np.repeat(logits, 2)[::2],
    }


Y, SHAPES = shapes(300_000)


def figures(ev):
    best, thinned = ev.best_threshold("mcc"), ev.curve(most=200)
    intervals = [ev.estimate(metric) for metric in ("auc", "average_precision")]
    losses = [ev.brier, ev.log_loss, ev.ece] if ev.has_probabilities else []
    return intervals, losses, ev.ks, ev.partial_auc(0.1), best.threshold, best.ties, thinned.threshold.tolist()


@pytest.mark.parametrize("shape", SHAPES)
def test_large_results_are_identical_on_every_path(shape):
    scores, results = SHAPES[shape], []
    for path, threads in (("ordered slices", 2), ("slices", 1), ("slices", 3)):
        with on_path(path, threads, tiny=False):
            ev = cutline.evaluate(Y, scores)
            results.append((ev.curve(), (ev.auc, ev.gini) if shape == "equal" else figures(ev)))
            assert np.array_equal(ev.tally.rows("this test").scores, scores)
    assert results[0] == results[1] == results[2]
    assert np.array_equal(results[0][0].threshold, results[2][0].threshold)
    assert np.array_equal(results[0][0].threshold, np.unique(scores)[::-1])


@pytest.mark.parametrize("shape", SHAPES)
def test_large_weighted_results_do_not_depend_on_the_threads(shape):
    weights, results = np.random.default_rng(1).exponential(size=len(Y)), []
    for threads in (1, 3):
        with on_path("slices", threads, tiny=False):
            results.append(cutline.evaluate(Y, SHAPES[shape], sample_weight=weights).estimate("auc"))
    assert results[0] == results[1]
    ranks = np.unique(SHAPES[shape], return_inverse=True)[1]
    positives, negatives = (np.bincount(ranks, weights * side) for side in (Y, ~Y))
    area = positives @ (negatives.cumsum() - negatives / 2) / positives.sum() / negatives.sum()
    summed = cutline.evaluate(Y, ranks, sample_weight=weights).estimate("auc")
    assert math.isclose(results[0].value, area, rel_tol=1e-11)
    assert math.isclose(results[0].se, summed.se, rel_tol=1e-9, abs_tol=1e-12)


@pytest.mark.parametrize("weighing", ["plain", "counts", "sample_weight"])
@settings(seeded, max_examples=40)
@given(samples(st.integers(1, 5)), st.integers(1, 6), st.sampled_from([3, 8, 1000]))
def test_groups_counted_in_stacks_equal_groups_counted_alone(weighing, sample, groups, slice_rows):
    y, scores, weights, direction, _ = sample
    by, weighed = np.arange(len(y)) ** 2 % 7 % groups, {} if weighing == "plain" else {weighing: weights}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tally, "SLICE_ROWS", slice_rows)
        found = cutline.evaluate_groups(y, scores, by, direction=direction, **weighed)
        for metric in ("auc", "average_precision"):
            np.testing.assert_array_equal(found.values(metric), [one.value(metric) for _, one in found.items()])


@pytest.mark.parametrize("classes", [2, 3, 100, 5000])
@pytest.mark.parametrize("offset", [0, -2, 10**12])
@pytest.mark.parametrize("weighted", [False, True])
def test_confusion_counts(classes, offset, weighted):
    rng = np.random.default_rng(classes)
    true, predicted = rng.integers(0, classes, (2, 300_001))
    true[1] = classes  # a class that sampling the labels misses
    weights = rng.integers(1, 4, len(true)) if weighted else None
    cm = cutline.confusion(true + offset, predicted + offset, counts=weights)
    assert cm.labels == list(range(offset, offset + classes + 1))
    assert np.array_equal(cm.support, np.bincount(true, weights))
    assert np.array_equal(cm.counts.tp, np.bincount(true, (true == predicted) * (1 if weights is None else weights)))
    if classes <= 100:
        expected = np.zeros((classes + 1, classes + 1), int)
        np.add.at(expected, (true, predicted), 1 if weights is None else weights)
        assert np.array_equal(cm.matrix, expected)


@pytest.mark.parametrize("rows", [1000, 20_000])
@pytest.mark.parametrize("direction", ["higher", "lower"])
def test_neighbouring_floats_among_far_ones(rows, direction):
    rng = np.random.default_rng(0)
    y, ranks, weights = rng.random(rows) < 0.5, rng.integers(1, 300, rows), rng.random(rows)
    ranks[0] = 0
    scores = np.where(ranks == 0, 1e-300, 1 + ranks * 2.0**-52)
    close, apart = (cutline.evaluate(y, s, direction=direction, sample_weight=weights) for s in (scores, ranks))
    assert close.curve().tp == pytest.approx(apart.curve().tp)


@pytest.mark.parametrize("seed", range(8))
def test_half_precision_logits_count_as_their_float32_copy(seed):
    rng = np.random.default_rng(seed)
    y, scores = rng.random(40_000) < 0.5, rng.normal(size=40_000).round(1).astype(np.float16)
    half, single = (cutline.evaluate(y, given).curve() for given in (scores, scores.astype(np.float32)))
    assert half.threshold.dtype == np.float16
    for name in ("threshold", "tp", "fp"):
        assert getattr(half, name).tolist() == getattr(single, name).tolist()


def test_weights_too_light_to_move_the_running_sum_keep_their_thresholds():
    rows = 4 * tally.SLICE_ROWS
    ev = cutline.evaluate(np.arange(rows) % 2, -np.arange(rows), sample_weight=np.exp(-np.arange(rows) / 1000))
    assert np.array_equal(ev.curve().threshold, -np.arange(rows))


def test_the_widest_floats_rank_where_denormals_are_flushed():
    torch, limits = pytest.importorskip("torch"), np.finfo(np.float64)
    scores = np.append(np.random.default_rng(0).normal(size=300_000), [limits.min, limits.max])
    torch.set_flush_denormal(True)
    try:
        assert cutline.evaluate(scores > 0, scores).auc == 1
    finally:
        torch.set_flush_denormal(False)
