"""Every source answers, and refuses, as the same rows do in memory."""

import math
import pickle

import duckdb
import numpy as np
import polars as pl
import pytest

import cutline

ROWS = 6000


@pytest.fixture(scope="module")
def rows():
    random = np.random.default_rng(6)
    y = random.random(ROWS) < 0.3
    p = (random.random(ROWS) * 0.8 + 0.2 * y).round(3)
    p[random.random(ROWS) < 0.4] = 0.5  # a tie in every partition, and longer than a batch
    classes = np.array(["cat", "dog", "owl", "yak"])
    true = random.integers(0, 3, ROWS)
    guess = np.where(random.random(ROWS) < 0.7, true, random.integers(0, 3, ROWS))
    guess[-3:] = 3  # a class that only the last partition has
    columns = {"y": y.astype(np.int64), "p": p, "n": random.integers(0, 4, ROWS), "w": random.exponential(size=ROWS)}
    country = random.choice(["US", "KR", "DE", "FR"], ROWS, p=[0.8, 0.1, 0.07, 0.03])
    country[-1] = "AD"
    return pl.DataFrame(columns | {"country": country, "true": classes[true], "guess": classes[guess]})


def with_value(frame, name, positions, value):
    return frame.with_columns(frame[name].clone().scatter(positions, value))


def counts_of(ev):
    curve = ev.curve()
    return [ev.rows, ev.dropped, ev.tally.score_type, *(n.tolist() for n in (curve.threshold, curve.tp, curve.fp))]


def figures(ev):
    best = ev.best_threshold("f1")
    estimates = [ev.estimate("auc"), ev.estimate("average_precision"), best.estimate("recall")]
    return [best.threshold, best.tp, best.fp, *(n for one in estimates for n in (one.value, one.low, one.high))]


def test_the_figures_are_identical(source, rows):
    ev, expected = cutline.evaluate("y", "p", **source(rows)), cutline.evaluate("y", "p", data=rows)
    assert ev.tally.most_gathered, "the rows were evaluated in memory"
    assert counts_of(ev) == counts_of(expected)
    assert figures(ev) == figures(expected)
    assert (ev.brier, ev.at(0.5).tp) == (expected.brier, expected.at(0.5).tp)
    with pytest.raises(cutline.InputError, match="needs the rows, but these rows"):
        ev.best_threshold(cutline.cost(fn=rows["w"]))
    with pytest.raises(TypeError, match="cannot be pickled"):
        pickle.dumps(ev)


def test_sampling_weights_agree_to_rounding(source, rows):
    options = {"sample_weight": "w", "counts": "n"}
    ev = cutline.evaluate("y", "p", **options, **source(rows))
    assert figures(ev) == pytest.approx(figures(cutline.evaluate("y", "p", **options, data=rows)), rel=1e-10)


def test_counts_dropped_rows_and_lower_float32_scores(source, rows):
    frame = rows.with_columns(
        y=pl.col("y").replace_strict({0: "well", 1: "ill"}), p=(0.6 - pl.col("p")).cast(pl.Float32)
    )
    for positions, value in [(range(90), None), ([200, 5990], math.nan), ([300, 5000], 0.0), ([301, 5991], -0.0)]:
        frame = with_value(frame, "p", list(positions), value)
    frame = with_value(with_value(frame, "p", [400, 5992], math.inf), "p", [401, 402, 5993], -math.inf)
    frame = with_value(frame, "y", [500, 5994], None)
    options = {"pos_label": "ill", "direction": "lower", "counts": "n", "missing": "drop"}
    ev = cutline.evaluate("y", "p", **options, **source(frame))
    assert counts_of(ev) == counts_of(cutline.evaluate("y", "p", **options, data=frame))
    assert (ev.pos_label, ev.neg_label) == ("ill", "well")


def test_huge_integers_stay_apart_under_any_column_name(source, rows):
    label, score = "y.*", 'a `b`."c"\'); DROP TABLE t; --'
    frame = pl.DataFrame({label: rows["y"], score: (rows["p"] * 1000).cast(pl.Int64) + 2**62})
    ev = cutline.evaluate(label, score, **source(frame))
    assert counts_of(ev) == counts_of(cutline.evaluate(frame[label], frame[score]))


def test_groups(source, rows):
    frame = with_value(rows, "country", [7, 5900], None)
    groups, expected = (
        cutline.evaluate_groups("y", "p", "country", missing="drop", **given)
        for given in (source(frame), {"data": frame})
    )
    assert groups.labels == expected.labels == ["AD", "DE", "FR", "KR", "US"]
    np.testing.assert_equal(groups.to_dict(), expected.to_dict())
    assert counts_of(groups["US"]) == counts_of(expected["US"])
    assert (groups.pooled.auc, groups.rows, groups.notes) == (expected.pooled.auc, expected.rows, expected.notes)


@pytest.mark.parametrize(("by", "every"), [(["country", "true"], None), ("day", "1w"), (["true", "day"], "1mo")])
def test_groups_of_several_columns_or_of_periods(source, rows, by, every):
    frame = rows.with_columns(day=pl.date(2026, 1, 5) + pl.duration(days=pl.int_range(pl.len()) // 100))
    groups, expected = (
        cutline.evaluate_groups("y", "p", by, every=every, **given) for given in (source(frame), {"data": frame})
    )
    assert groups.pooled.tally.most_gathered and groups.heading == expected.heading
    np.testing.assert_equal(groups.to_dict(), expected.to_dict())


def test_many_small_weighted_groups_with_lower_scores(source, rows):
    frame = rows.with_columns(shop=pl.format("shop {}", pl.int_range(pl.len()) * 7 % 400))
    options = {"direction": "lower", "sample_weight": "w"}
    groups = cutline.evaluate_groups("y", "p", "shop", **options, **source(frame))
    expected = cutline.evaluate_groups("y", "p", "shop", **options, data=frame)
    assert groups.labels == expected.labels
    np.testing.assert_allclose(groups.values("auc"), expected.values("auc"), rtol=1e-12)
    np.testing.assert_allclose(groups.support, expected.support, rtol=1e-12)


@pytest.mark.parametrize("options", [{}, {"sample_weight": "w", "labels": ["yak", "emu", "owl", "dog", "cat"]}])
def test_confusion(source, rows, options):
    cm, expected = (cutline.confusion("true", "guess", **options, **given) for given in (source(rows), {"data": rows}))
    assert (cm.labels, cm.rows, cm.matrix.dtype) == (expected.labels, expected.rows, expected.matrix.dtype)
    np.testing.assert_allclose(cm.matrix, expected.matrix, rtol=1e-12)
    assert cm["dog"].estimate("recall").low == pytest.approx(expected["dog"].estimate("recall").low, rel=1e-12)


PLACE = r"(row 41 of .*-1\.parquet|position 40( of partition \d)?)"


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (
            [("p", [40, 5999], None), ("p", [3000], math.nan)],
            rf"column 'p' has 3 missing values, first at {PLACE}\. Fill",
        ),
        ([("p", [0, 5000], None), ("w", [40, 5999], -1.0)], rf"column 'w' has 2 negative values, first at {PLACE}: -1"),
        ([("y", [40, 5999], 2)], rf"column 'y' holds 3 classes .* The rarest, '?2'?, is first at {PLACE}\."),
    ],
)
def test_a_refusal_counts_every_batch_and_gives_a_place(source, rows, changes, message):
    for change in changes:
        rows = with_value(rows, *change)
    with pytest.raises(cutline.InputError, match=message):
        cutline.evaluate("y", "p", sample_weight="w", **source(rows))


def test_other_refusals(source, rows):
    given = source(rows.with_columns(nothing=pl.lit(None, pl.Float64)))
    with pytest.raises(cutline.InputError, match="has no column 'scroe'"):
        cutline.evaluate("y", "scroe", **given)
    with pytest.raises(cutline.InputError, match="cluster= needs the rows, but they"):
        cutline.evaluate("y", "p", cluster="country", **given)
    with pytest.raises(cutline.InputError, match="no rows are left: each has a missing value"):
        cutline.evaluate("y", "nothing", missing="drop", **given)
    with pytest.raises(cutline.InputError, match="column 'guess' has 3 unlisted labels, first at"):
        cutline.confusion("true", "guess", labels=["cat", "dog", "owl"], **given)


def all_that_is_read(**given):
    ev = cutline.evaluate("y", "p", **given)
    cut, groups = ev.best_threshold(), cutline.evaluate_groups("y", "p", "country", **given)
    guaranteed = ev.best_threshold("specificity", at_least={"recall": 0.8}, confidence=0.95)
    metrics = ["gini", "ks", "brier", "log_loss", "ece", cutline.partial_auc(0.1)]
    estimates = [*map(ev.estimate, metrics), ev.estimate(method="bootstrap"), groups.estimate("auc", "weighted")]
    printed = [ev, cut, guaranteed, ev.calibration(), groups, groups.at(0.5), groups.compare("auc")]
    return [*map(repr, printed + estimates), cut.explain(), ev.to_html()]


@pytest.mark.parametrize("source", ["lazy_frame", "dask_frame"], indirect=True)
def test_every_statistic_and_report_is_the_same(source, rows):
    """On Dask, this also shows that every function of a slice can be sent to a worker."""
    for found, expected in zip(all_that_is_read(**source(rows)), all_that_is_read(data=rows)):
        assert found == expected


@pytest.mark.parametrize("source", ["lazy_frame", "dask_frame", "spark_frame"], indirect=True)
def test_a_long_curve_is_thinned_and_says_so(source):
    random = np.random.default_rng(1)
    frame = pl.DataFrame({"y": random.random(150_000) < 0.5, "p": random.random(150_000)})
    ev, expected = cutline.evaluate("y", "p", **source(frame)), cutline.evaluate("y", "p", data=frame)
    curve = ev.curve()
    assert curve.thinned and "Thinned" in curve.notes[0] and len(curve) <= 100_000
    np.testing.assert_array_equal(curve.tp, expected.curve(curve.threshold).tp)
    assert ev.estimate("average_precision") == expected.estimate("average_precision")


def test_both_zeros_are_one_tie_wherever_a_border_falls(source, rows):
    frame = rows.with_columns(p=pl.Series([0.0, -0.0] * (ROWS // 2)))
    curve = cutline.evaluate("y", "p", **source(frame)).curve()
    assert [repr(curve.threshold.tolist()), curve.tp.tolist()] == ["[0.0]", [rows["y"].sum()]]


def test_only_the_largest_weight_of_all_must_not_be_tiny(source, rows):
    frame = rows.with_columns(w=pl.when(pl.int_range(pl.len()) < ROWS - 500).then(1e-60).otherwise("w"), tiny=1e-60)
    given = source(frame)
    expected = cutline.evaluate("y", "p", sample_weight="w", data=frame).auc
    assert cutline.evaluate("y", "p", sample_weight="w", **given).auc == pytest.approx(expected, rel=1e-12)
    with pytest.raises(cutline.InputError, match="the largest weight in column 'tiny' is 1e-60"):
        cutline.confusion("true", "guess", sample_weight="tiny", **given)


@pytest.mark.parametrize("source", ["parquet", "lazy_frame", "relation", "dask_frame"], indirect=True)
def test_a_pattern_or_a_list_may_name_one_column(source, rows):
    given = source(rows.select("y", p_cat="p", w_1="w", w_2="w"))
    ev = cutline.evaluate(["y"], "p_*", **given)
    assert ev.tally.most_gathered, "the rows were evaluated in memory"
    assert ev.auc == cutline.evaluate("y", "p", data=rows).auc
    with pytest.raises(cutline.InputError, match="y_score names 2 columns, but must name one"):
        cutline.evaluate("y", "w_*", **given)


def test_the_classes_of_one_batch_are_not_given_as_those_of_the_column(source, rows):
    with pytest.raises(cutline.InputError, match=r"a part of column 'id' alone holds [\d,]+ classes"):
        cutline.evaluate("id", "p", **source(rows.with_columns(id=pl.int_range(pl.len()))))


@pytest.mark.parametrize("options", [{"y_true": "i"}, {"y_true": "y", "cluster": "i"}], ids=["classes", "clusters"])
def test_a_refusal_leaves_the_users_duckdb_connection_free(scratch, options):
    with duckdb.connect() as connection:
        connection.execute("CREATE SEQUENCE made")
        rows = connection.sql("SELECT nextval('made') AS i, r % 2 AS y, r / 7 AS s FROM range(2000000) t(r)")
        with pytest.raises(cutline.InputError):
            cutline.evaluate(y_score="s", data=rows, memory_limit="1MB", **options)
        assert connection.sql("SELECT nextval('made')").fetchall() == [(2_000_001,)]


def test_one_class_against_the_rest(source):
    frame = pl.DataFrame({"y": [*"abcb"] * 600, "p": np.random.default_rng(2).random(2400)})
    found, expected = (cutline.evaluate("y", "p", "c", **given) for given in (source(frame), {"data": frame}))
    assert (found.auc, found.notes) == (expected.auc, expected.notes)
