"""`errors()`: the rows that a model got most wrong."""

import numpy as np
import pandas as pd
import pytest

import cutline

Y, P = [1, 0, 1, 0, 1, 0, 1, 0], [0.3, 0.9, 0.1, 0.5, 0.8, 0.2, 0.3, 0.9]


@pytest.mark.parametrize(("sign", "direction"), [(1, "higher"), (-1, "lower")])
def test_the_worst_of_each_kind_come_first(sign, direction):
    point = cutline.evaluate(Y, sign * np.array(P), direction=direction).at(sign * 0.5)
    assert point.errors().select("mistake", "position").rows() == [
        *(("miss", row) for row in (2, 0, 6)),
        *(("false alarm", row) for row in (1, 7, 3)),
    ]
    assert point.errors(1)["score"].to_list() == [sign * 0.1, sign * 0.9]
    assert point.errors(0).is_empty()


def test_positions_and_keys_count_the_rows_that_were_left_out():
    rows = pd.DataFrame({"y": [None, 1, *Y], "p": [0.1, 0.0, *P], "w": [1, 0, *[2] * 8]}, index=list("abcdefghij"))
    options = {"sample_weight": "w", "missing": "drop", "data": rows.assign(site=[0, 1] * 5)}
    assert cutline.evaluate("y", "p", **options).at(0.5).errors(1)["position", "index"].rows() == [(4, "e"), (3, "d")]
    group = cutline.evaluate_groups("y", "p", "site", **options)[1]
    assert group.at(0.5).errors()["position", "index"].rows() == [(3, "d"), (9, "j"), (5, "f")]


def test_many_rows_give_what_a_plain_sort_does():
    random = np.random.default_rng(0)
    y, p = random.integers(0, 2, 400_000), random.random(400_000)
    expected = np.flatnonzero(y == 0)[np.argsort(-p[y == 0])[:5]]
    assert cutline.evaluate(y, p).at(0.5).errors(5)["position"].to_list()[5:] == expected.tolist()


def test_of_several_classes_the_most_confident_come_first():
    scores = [[0.4, 0.5, 0.1], [0.1, 0.8, 0.1], [0.9, 0.1, 0.0]]
    found = cutline.evaluate_multiclass(list("abc"), scores, labels=list("abc")).errors()
    assert found.rows() == [(2, "c", "a", 0.9, 0.0), (0, "a", "b", 0.5, 0.4)]


def test_a_bad_number_is_refused():
    with pytest.raises(cutline.InputError, match="whole number from 0"):
        cutline.evaluate(Y, P).at(0.5).errors(-1)


def test_a_group_of_class_scores_points_at_the_rows_of_the_whole_input():
    true, scores = pd.Series([0, 1, 0, 1], index=list("abcd")), [[0.9, 0.1], [0.2, 0.8], [0.6, 0.4], [0.7, 0.3]]
    group = cutline.evaluate_multiclass(true, scores, by=list("xxyy"))["y"]
    assert group.errors()["position", "index"].rows() == [(3, "d")]
    assert group[1].at(0.35).errors()["position"].to_list() == [3, 2]


@pytest.mark.parametrize("given", [{"y_score": P, "cluster": range(8)}, {"y_score": np.c_[1 - np.array(P), P]}])
def test_accumulated_rows_have_no_positions(given):
    accumulator = cutline.Accumulator()
    accumulator.update(Y, **given)
    result = accumulator.evaluate()
    with pytest.raises(cutline.InputError, match="have no positions"):
        (result if hasattr(result, "errors") else result.at(0.5)).errors()
