"""Groups of several columns, of dates, and of predicted classes or class scores."""

import json
import pickle
from datetime import date, datetime, timedelta, timezone

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn import metrics as sk

import cutline
from cutline import InputError

ROWS = 1600


@pytest.fixture(scope="module")
def frame():
    """Sixteen weeks from a Monday, over which the positives' scores sink."""
    random = np.random.default_rng(5)
    day = random.permutation(np.arange(ROWS) % 112)
    y, digit = random.integers(0, 2, ROWS), random.integers(0, 3, ROWS)
    scores = np.exp(random.normal(size=(ROWS, 3)) + 1.5 * np.eye(3)[digit])
    return pd.DataFrame(
        {
            "y": y,
            "p": 1 / (1 + np.exp(1 - y * (3 - day / 50) - random.normal(size=ROWS))),
            "when": pd.Timestamp("2026-01-05") + pd.to_timedelta(day * 24 + random.integers(0, 24, ROWS), "h"),
            "country": random.choice(["KR", "US"], ROWS),
            "device": random.choice(["ios", "web", "tv"], ROWS),
            "digit": digit,
            "guess": scores.argmax(axis=1),
            "w": random.uniform(0.5, 2, ROWS),
            "patient": np.arange(ROWS) // 4,
            **{f"p_{k}": scores[:, k] / scores.sum(axis=1) for k in range(3)},
        }
    )


def test_several_columns_make_a_group_of_each_combination(frame):
    groups = cutline.evaluate_groups("y", "p", by=["country", "device"], data=frame)
    expected = {key: sk.roc_auc_score(rows.y, rows.p) for key, rows in frame.groupby(["country", "device"])}
    assert dict(zip(groups.labels, groups.values("auc"))) == pytest.approx(expected)
    assert groups["KR", "web"].auc == pytest.approx(expected["KR", "web"])
    assert list(groups.to_pandas())[:3] == ["country", "device", "support"]
    assert list(groups.table().to_dict())[:3] == ["country", "device", "metric"]
    assert "KR / web" in str(groups) and "KR/web/auc" in groups.scalars()
    assert pickle.loads(pickle.dumps(groups)).labels == groups.labels
    assert groups.compare().pair(("KR", "ios"), ("US", "tv")).value == pytest.approx(
        expected["KR", "ios"] - expected["US", "tv"]
    )


@pytest.mark.parametrize(
    "form",
    [lambda two: two, lambda two: [two.country, two.device], lambda two: two.to_dict("list"), pl.from_pandas],
)
def test_several_columns_without_data(frame, form):
    groups = cutline.evaluate_groups(frame.y, frame.p, form(frame[["country", "device"]]))
    assert groups.labels == sorted(set(zip(frame.country, frame.device)))
    assert list(groups.to_dict())[:2] == ["country", "device"]


def test_a_column_named_like_one_of_the_tables_own_is_kept(frame):
    named = frame.rename(columns={"country": "method", "device": "auc"})
    groups = cutline.evaluate_groups("y", "p", by=["method", "auc"], data=named)
    assert list(groups.to_dict())[:4] == ["by_method", "by_auc", "support", "auc"]
    assert groups.table().to_dict()["method"][0] == "delong-wilson"


def test_a_gap_in_either_column_is_named_or_dropped(frame):
    gappy = frame.assign(device=frame.device.mask(frame.index == 7))
    with pytest.raises(InputError, match=r"'device' has 1 missing value, at position 7"):
        cutline.evaluate_groups("y", "p", by=["country", "device"], data=gappy)
    assert cutline.evaluate_groups("y", "p", by=["country", "device"], data=gappy, missing="drop").rows == ROWS - 1


@pytest.mark.parametrize(("every", "unit"), [("1d", "D"), ("1w", "W"), ("month", "M"), ("1q", "Q"), ("1y", "Y")])
def test_periods_are_those_of_pandas(frame, every, unit):
    groups = cutline.evaluate_groups("y", "p", by="when", every=every, data=frame)
    sizes = frame.groupby(frame.when.dt.to_period(unit).dt.start_time.dt.date).size()
    assert dict(zip(groups.labels, groups.support)) == sizes.to_dict() and groups.labels == list(sizes.index)


WRITTEN = {
    "ISO": lambda when: when.dt.strftime("%Y-%m-%dT%H:%M:%S+09:00"),
    "day first": lambda when: when.dt.strftime("%d/%m/%Y %H:%M"),
    "month first": lambda when: when.dt.strftime("%m/%d/%Y").tolist(),
    "Korean": lambda when: when.dt.strftime("%Y. %-m. %-d."),
    "a month's name": lambda when: when.dt.strftime("%d-%b-%Y %H:%M"),
    "American": lambda when: when.dt.strftime("%B %-d, %Y"),
    "Korean words": lambda when: when.dt.strftime("%Y년 %-m월 %-d일"),
    "digits": lambda when: when.dt.strftime("%Y%m%d").astype(int),
    "NumPy": lambda when: when.to_numpy(),
    "dates": lambda when: when.dt.date.tolist(),
    "a zone in pandas": lambda when: when.dt.tz_localize("Asia/Seoul"),
    "a zone in Polars": lambda when: pl.from_pandas(when.dt.tz_localize("Asia/Seoul")),
    "a zone in Arrow": lambda when: pa.array(when.dt.tz_localize("Asia/Seoul")),
    "an index": lambda when: pd.DatetimeIndex(when).tz_localize("Asia/Seoul"),
    "periods": lambda when: when.dt.to_period("D"),
}


@pytest.mark.parametrize("form", WRITTEN)
def test_dates_however_written_give_the_same_weeks(frame, form):
    expected = cutline.evaluate_groups("y", "p", by="when", every="1w", data=frame)
    groups = cutline.evaluate_groups(frame.y, frame.p, WRITTEN[form](frame.when), every="1w")
    assert groups.to_dict() == expected.to_dict() and groups["2026-01-12"].rows == expected[date(2026, 1, 12)].rows


def test_a_time_counts_on_the_day_of_its_own_clock():
    seoul = timezone(timedelta(hours=9))
    when = [datetime(2026, 1, 4, 23, tzinfo=seoul)] * 2 + [datetime(2026, 1, 5, 1, tzinfo=seoul)] * 2
    groups = cutline.evaluate_groups([0, 1, 0, 1], [1, 2, 3, 4], when, every="1w")
    assert groups.labels == [date(2025, 12, 29), date(2026, 1, 5)]


@pytest.mark.parametrize(
    ("by", "every", "message"),
    [
        (["01/02/2026", "01/02/2026", "03/04/2026", "03/04/2026"], "1w", "day or month may come first"),
        (["2026-01-05", "2026-01-06", "2026-01-07", "soon"], "1w", "1 other value, at position 3: 'soon'"),
        (["KR", "KR", "US", "US"], "1w", "needs dates"),
        ([1767571200] * 4, "1w", "needs dates"),
        (["2026-01-05", None, "2026-01-06", "2026-01-06"], "1w", "1 missing value"),
        (np.array(["2026-01-05", "NaT", "2026-01-06", "2026-01-06"], "M8[s]"), "1w", "1 missing value"),
        (["2026-01-05"] * 4, "1m", "is no period"),
        (["2026-01-05"] * 4, 7, "is no period"),
    ],
)
def test_what_is_not_surely_a_date_is_refused(by, every, message):
    with pytest.raises(InputError, match=message):
        cutline.evaluate_groups([0, 1, 0, 1], [1, 2, 3, 4], by, every=every)


def test_a_period_applies_to_the_column_of_dates(frame):
    groups = cutline.evaluate_groups("y", "p", by=["country", "when"], every="1mo", data=frame)
    assert groups.labels[:2] == [("KR", date(2026, 1, 1)), ("KR", date(2026, 2, 1))] and len(groups) == 8


@pytest.mark.parametrize("name", [lambda n: n, "week {}".format, str, lambda n: f"{n + 12}/1/2026"])
def test_steps_on_a_scale_are_all_printed_in_order(frame, name):
    weeks = ((frame.when - frame.when.min()).dt.days // 7 + 1).map(name)
    groups = cutline.evaluate_groups(frame.y, frame.p, weeks)
    assert groups.labels == [*map(name, range(1, 17))]
    assert [line.split("  ")[0] for line in str(groups.at(0.5)).splitlines() if "[" in line][:16] == [
        str(name(n)) for n in range(1, 17)
    ]
    assert groups[name(10)].auc == cutline.evaluate(frame.y[weeks == name(10)], frame.p[weeks == name(10)]).auc


def test_many_names_without_an_order_show_the_weakest(frame):
    groups = cutline.evaluate_groups(frame.y, frame.p, [f"shop {n % 16}" for n in range(ROWS)])
    assert "The 5 of 16 groups whose AUC is most surely poor" in str(groups)
    with pytest.raises(InputError, match="a trend needs"):
        groups.plot("trend")


def test_the_trend_draws_each_week_with_its_interval(frame):
    groups = cutline.evaluate_groups("y", "p", by="when", every="1w", data=frame)
    ax = groups.plot("trend", cut=0.5, metric="recall")
    recalls = [point.estimate("recall") for _, point in groups.at(0.5).items()]
    assert list(ax.lines[0].get_ydata()) == [one.value for one in recalls]
    assert [tuple(line[:, 1]) for line in ax.collections[0].get_segments()] == [(one.low, one.high) for one in recalls]
    assert list(groups.plot("trend").lines[0].get_ydata()) == list(groups.values("auc"))
    assert [line.get_label() for line in groups.at(0.5).plot().lines] == ["Recall", "Specificity", "Precision"]


DESIGNS = [{}, {"sample_weight": "w"}, {"cluster": "patient"}]


@pytest.mark.parametrize("design", DESIGNS)
def test_a_group_of_predicted_classes_is_as_its_rows_alone(frame, design):
    groups = cutline.confusion("digit", "guess", by="device", data=frame, **design)
    for device, rows in frame.groupby("device"):
        alone = cutline.confusion("digit", "guess", data=rows, **design)
        np.testing.assert_allclose(groups[device].matrix, alone.matrix)
        for metric in ("accuracy", "macro_f1", "kappa"):
            assert groups[device].estimate(metric).to_dict() == pytest.approx(alone.estimate(metric).to_dict())
    assert groups.pooled.accuracy == cutline.confusion("digit", "guess", data=frame, **design).accuracy
    assert list(groups.values("f1")) == [groups[device].average("f1") for device in groups]
    assert list(groups.for_class(2).values("recall")) == [groups[device][2].recall for device in groups]
    pair = groups.compare("accuracy").pair("ios", "tv")
    assert pair.low < pair.value == groups["ios"].accuracy - groups["tv"].accuracy < pair.high


@pytest.mark.parametrize("design", DESIGNS)
def test_a_group_of_class_scores_is_as_its_rows_alone(frame, design):
    groups = cutline.evaluate_multiclass("digit", "p_*", by="when", every="1mo", data=frame, **design)
    rows = frame[frame.when.dt.month == 2]
    alone = cutline.evaluate_multiclass("digit", "p_*", data=rows, **design)
    for metric in ("accuracy", "macro_auc", "log_loss", "top_2"):
        assert groups["2026-02-01"].estimate(metric).to_dict() == pytest.approx(alone.estimate(metric).to_dict())
    assert groups.table().to_dict()["metric"][:3] == ["accuracy", "macro_f1", "macro_auc"]
    assert len(groups.compare("macro_auc").pairs) == 6 and len(groups.plot().lines[0].get_ydata()) == 4
    assert "Each group" in groups.to_html() and json.dumps(groups.to_dict())


def test_a_group_may_lack_a_class_or_every_cell_of_a_label():
    groups = cutline.confusion([0, 1, 2, 0, 1], [0, 1, 1, 0, 0], by=list("aaabb"))
    assert groups["b"].labels == [0, 1, 2] and list(groups.values("macro_recall")) == [2 / 3, 0.5]
    truth = [[0, 1], [1, 0], [0, None], [1, None]]
    scores = [[0.1, 0.2], [0.9, 0.6], [0.4, 0.5], [0.6, 0.5]]
    labels = cutline.evaluate_multilabel(truth, scores, by=list("aabb"), missing="drop")
    assert list(labels.values("macro_auc")) == [0.5, 1.0] and "All rows" in str(labels)


def test_two_predicted_classes_report_the_positive_one(frame):
    groups = cutline.confusion(frame.y, (frame.p > 0.5) * 1, by=frame.country)
    expected = [sk.recall_score(rows.y, rows.p > 0.5) for _, rows in frame.groupby("country")]
    assert groups.to_dict()["recall"] == pytest.approx(expected)
    with pytest.raises(InputError, match="groups the dates of a column"):
        cutline.confusion(frame.y, frame.y, every="1w")


def test_rows_of_keys_and_pandas_periods_are_groups(frame):
    expected = cutline.evaluate_groups("y", "p", ["country", "device"], data=frame).labels
    for keys in (list(zip(frame.country, frame.device)), frame[["country", "device"]].to_numpy()):
        assert cutline.evaluate_groups(frame.y, frame.p, keys).labels == expected
    weeks = cutline.evaluate_groups(frame.y, frame.p, frame.when.dt.to_period("W"))
    assert len(weeks.plot("trend").lines[0].get_ydata()) == 16 and "lowest" not in str(weeks)


def test_groups_of_several_labels_at_a_cut(frame):
    truth, scores = np.eye(3, dtype=int)[frame.digit], frame[["p_0", "p_1", "p_2"]].to_numpy()
    groups = cutline.evaluate_multilabel(truth, scores, by=frame.country).at(0.4)
    each = [(frame.country == country).to_numpy() for country in groups]
    expected = [sk.f1_score(truth[rows], scores[rows] >= 0.4, average="macro") for rows in each]
    assert groups.values("f1_macro") == pytest.approx(expected) and "All rows" in str(groups)
