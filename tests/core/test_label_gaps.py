"""A gap in one label of a multilabel table leaves its row out of that label only."""

import numpy as np
import pandas as pd
import pytest

from cutline import InputError, cost, evaluate, evaluate_groups, evaluate_multilabel


def drawn(seed, rows=300):
    rng = np.random.default_rng(seed)
    truth = rng.random((rows, 1)) + rng.random((rows, 3)) < [0.8, 1, 1.2]
    return truth, rng.normal(truth) + rng.normal(size=(rows, 1)), rng.random((rows, 3)) < [0.1, 0.4, 0.6]


TRUTH, SCORES, GAPS = drawn(0)
ROWS, LABELS = np.nonzero(~GAPS)
DESIGNS = [{}, {"counts": np.arange(300) % 3}, {"sample_weight": np.arange(300) % 4}, {"cluster": np.arange(300) // 5}]


def with_gaps(**more):
    return evaluate_multilabel(np.where(GAPS, np.nan, TRUTH), SCORES, missing="drop", **more)


@pytest.mark.parametrize("design", DESIGNS)
def test_each_label_is_as_if_evaluated_alone(design):
    found = with_gaps(**design)
    for label in range(3):
        alone = evaluate(np.where(GAPS, np.nan, TRUTH)[:, label], SCORES[:, label], missing="drop", **design)
        assert found.values("auc")[label] == pytest.approx(alone.auc)
        assert (found[label].rows, found.support[label]) == (alone.rows, alone.positives)
        assert found[label].estimate("auc").low == pytest.approx(alone.estimate("auc").low)
        priced = cost(fp=1, fn=np.arange(300) / 100)
        assert found[label].best_threshold(priced).threshold == alone.best_threshold(priced).threshold
    assert "Left" in str(found)
    assert found.to_html()


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("average", ["macro", "weighted", "micro", "samples"])
def test_the_intervals_of_averages_agree_with_resampled_rows(design, average):
    found = with_gaps(**design)
    for result, metric in ((found, "auc"), (found, "average_precision"), (found.at(0.5), "f1")):
        closed, resampled = (result.estimate(metric, average, method=method) for method in (None, "bootstrap"))
        assert closed.value == pytest.approx(result.average(metric, average))
        assert closed.high - closed.low == pytest.approx(resampled.high - resampled.low, rel=0.25)


def test_averages_are_over_the_known_cells():
    found, cells = with_gaps(), (TRUTH[~GAPS], SCORES[~GAPS])
    pooled, by_row = evaluate(*cells), evaluate_groups(*cells, by=ROWS)
    assert found.average("auc", "micro") == pooled.auc
    assert found.at(0.5).average("f1", "micro") == pooled.at(0.5).f1
    assert found.average("auc", "samples") == pytest.approx(by_row.average("auc"))
    assert found.at(0.5).average("accuracy", "samples") == pytest.approx(by_row.at(0.5).average("accuracy"))
    assert found.dropped == GAPS.all(axis=1).sum()


def test_a_gap_may_be_a_missing_score_or_an_ignored_label_in_any_form():
    expected, marked = with_gaps().values("auc").tolist(), np.where(GAPS, -100, TRUTH)
    names, holed = ["a", "b", "c"], np.where(GAPS, np.nan, SCORES)
    reversed_scores = pd.DataFrame(holed[:, ::-1], columns=["c_p", "b_p", "a_p"])
    for truth, scores, more in (
        (TRUTH, holed, {"missing": "drop"}),
        (pd.DataFrame(TRUTH, columns=names), reversed_scores, {"missing": "drop"}),
        (marked, holed, {"ignore_index": -100}),
        (pd.DataFrame(marked, columns=names), reversed_scores, {"ignore_index": "-100"}),
        (pd.DataFrame(marked.astype(str)), SCORES, {"ignore_index": -100}),
    ):
        assert evaluate_multilabel(truth, scores, **more).values("auc").tolist() == expected
    for truth in (marked, pd.DataFrame(marked.astype(str))):
        with pytest.raises(InputError, match=r"ignore_index='?-100"):
            evaluate_multilabel(truth, SCORES)
    with pytest.raises(InputError, match="missing='drop'"):
        evaluate_multilabel(TRUTH, holed, ignore_index=-100)


def test_a_label_with_no_rows_is_named():
    with pytest.raises(InputError, match="no rows are left for the label 'b'"):
        evaluate_multilabel({"a": [0, 1], "b": [None, None]}, [[0.1, 0.2], [0.3, 0.4]], missing="drop")
