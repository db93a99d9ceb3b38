"""An input of another shape is taken, or refused with an expression that gives the right number."""

import re

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import roc_auc_score

import cutline
from cutline import Accumulator, InputError, confusion, evaluate, evaluate_multiclass, evaluate_multilabel

RNG = np.random.default_rng(0)
MASKS = RNG.integers(0, 3, (12, 6, 5))
LOGITS = RNG.normal(np.eye(3)[MASKS])
IMAGE = np.arange(360) // 30
Y, MARGIN = MASKS.ravel() == 0, LOGITS[..., 0].ravel()
SHIFT = RNG.normal(0, 5, 360)
TWO_LOGITS = np.stack([SHIFT, SHIFT + MARGIN], axis=1)
TWO_SHARES = np.stack([1 / (1 + np.exp(MARGIN)), 1 / (1 + np.exp(-MARGIN))], axis=1)
AUC = evaluate(Y, MARGIN).auc


def advised(call, expression, **names):
    """The value of an expression that the refusal of `call` must contain."""
    with pytest.raises(InputError, match=re.escape(expression)):
        call()
    return eval(expression.removeprefix("cluster="), {"np": np, **names})


def same_interval(found, expected, metric):
    one, other = found.estimate(metric), expected.estimate(metric)
    return (one.value, one.low, one.high) == pytest.approx((other.value, other.low, other.high))


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_two_columns_of_a_frame(frame):
    column = "np.asarray(y_score)[:, {}]".format
    for table, expression in ((TWO_SHARES, column(1)), (TWO_LOGITS, f"{column(1)} - {column(0)}")):
        given = frame(table)
        assert evaluate(Y, advised(lambda: evaluate(Y, given), expression, y_score=given)).auc == pytest.approx(AUC)  # noqa: B023


@pytest.mark.parametrize("series", [pd.Series, pl.Series])
def test_two_probabilities_in_each_cell(series):
    given = series(TWO_SHARES.tolist())
    assert evaluate(Y, advised(lambda: evaluate(Y, given), "np.stack(y_score)[:, 1]", y_score=given)).auc == AUC


def test_masks_beside_groups_or_other_models():
    y, scores = Y.reshape(MASKS.shape), LOGITS[..., 0]
    for call in (
        lambda: cutline.evaluate_groups(y, scores, MASKS),
        lambda: cutline.compare(y, {"a": scores, "b": -scores}),
    ):
        assert evaluate(advised(call, "y_true.reshape(-1)", y_true=y), MARGIN).auc == AUC


@pytest.mark.parametrize(("axis", "before"), [(1, ":"), (-1, "...")])
def test_two_channels_of_a_mask(axis, before):
    y, scores = Y.reshape(MASKS.shape), np.moveaxis(TWO_LOGITS.reshape(12, 6, 5, 2), -1, axis)
    margin = advised(lambda: evaluate(y, scores), f"y_score[{before}, 1] - y_score[{before}, 0]", y_score=scores)
    assert evaluate(y, margin).auc == pytest.approx(AUC)
    top = advised(lambda: confusion(y, scores), f"y_pred.argmax(axis={axis})", y_pred=scores)
    assert confusion(y, top).accuracy == ((MARGIN > 0) == Y).mean()


def test_the_list_that_predict_proba_gives_for_several_outputs():
    features, truth = LOGITS.reshape(360, 3), np.eye(3, dtype=int)[MASKS.ravel()]
    listed = RandomForestClassifier(5, max_depth=2, random_state=0).fit(features, truth).predict_proba(features)
    for call in (
        evaluate_multilabel,
        cutline.metrics.roc_auc_score,
        Accumulator().update,
        Accumulator(multilabel=True).update,
    ):
        table = advised(lambda: call(truth, listed), "np.column_stack([p[:, 1] for p in y_score])", y_score=listed)  # noqa: B023
        assert evaluate_multilabel(truth, table).average("auc") == pytest.approx(roc_auc_score(truth, table))
    truth[:, 0] = MASKS.ravel()
    listed = RandomForestClassifier(5, max_depth=2, random_state=0).fit(features, truth).predict_proba(features)
    names = {"y_true": truth, "y_score": listed, "evaluate_multiclass": evaluate_multiclass}
    expression = "evaluate_multiclass(np.asarray(y_true)[:, 0], y_score[0])"
    first = advised(lambda: evaluate_multilabel(truth, listed), expression, **names)
    assert first.average("auc") == pytest.approx(roc_auc_score(truth[:, 0], listed[0], multi_class="ovr"))


@pytest.mark.parametrize("axis", [1, -1])
@pytest.mark.parametrize("pixels", [(30,), (6, 5), (2, 1, 3, 5)])
def test_masks_and_sequences_are_taken_with_each_as_a_cluster(axis, pixels):
    y, last = np.where(np.arange(5) == 4, -100, MASKS).reshape(12, *pixels), LOGITS.reshape(12, *pixels, 3)
    flat, weights = {"cluster": IMAGE, "sample_weight": IMAGE + 1, "ignore_index": -100}, np.arange(1, 13)
    for function, truth, outputs, rows, metric in (
        (evaluate, np.minimum(y, 1), last[..., 0], MARGIN, "auc"),
        (confusion, y.tolist(), last.argmax(axis=-1), LOGITS.argmax(axis=-1).ravel(), "iou"),
        (evaluate_multiclass, y, np.moveaxis(last, -1, axis), LOGITS.reshape(-1, 3), "auc"),
    ):
        found = function(truth, outputs, sample_weight=weights, ignore_index=-100, **_cluster_of(truth))
        assert same_interval(found, function(np.ravel(truth), rows, **flat), metric)
    assert "The intervals take each of 12 images or sequences as a cluster." in found.notes


def _cluster_of(truth):
    """A table or a volume of 0 and 1 could also have an axis with an entry for each label."""
    return {"cluster": range(12)} if np.ndim(truth) in (2, 5) and np.max(truth) == 1 else {}


@pytest.mark.parametrize("axis", [1, -1])
def test_masks_with_several_labels(axis):
    y, scores = (np.moveaxis(table, -1, axis) for table in (np.eye(3)[MASKS], LOGITS))
    with pytest.raises(InputError, match="List them as labels="):
        evaluate_multilabel(y, scores)
    expected = evaluate_multilabel(np.eye(3)[MASKS.ravel()], LOGITS.reshape(-1, 3), cluster=IMAGE)
    assert same_interval(evaluate_multilabel(y, scores, ["a", "b", "c"]), expected, "auc")


def test_a_class_axis_that_the_shapes_leave_open():
    y, last = MASKS[:, :3, :3], LOGITS[:, :3, :3]
    for scores, expression in (
        (last, "y_score.reshape(-1, y_score.shape[-1])"),
        (np.moveaxis(last, -1, 1), "np.moveaxis(y_score, 1, -1).reshape(-1, y_score.shape[1])"),
    ):
        truth, table, cluster = (
            advised(lambda: evaluate_multiclass(y, scores), each, y_true=y, y_score=scores)  # noqa: B023
            for each in ("y_true.reshape(-1)", expression, "cluster=np.indices(y_true.shape)[0].reshape(-1)")
        )
        assert evaluate_multiclass(truth, table).accuracy == (last.argmax(axis=-1) == y).mean()
        assert cluster.tolist() == (np.arange(108) // 9).tolist()


def test_a_table_of_zeros_and_ones_is_not_taken_for_sequences():
    one_hot = np.eye(3)[MASKS.ravel()]
    for function, outputs in ((evaluate, LOGITS.reshape(-1, 3)), (confusion, one_hot)):
        with pytest.raises(InputError, match=r"argmax.*evaluate_multilabel.*cluster="):
            function(one_hot, outputs)


def test_sequences_of_different_lengths():
    tags, guesses = [["B", "I", "O"], ["O"], ["B", "O"]], [["B", "O", "O"], ["O"], ["B", "B"]]
    truth, cluster = (
        advised(lambda: confusion(tags, guesses), each, y_true=tags)
        for each in ("np.concatenate(y_true)", "cluster=np.repeat(range(len(y_true)), [*map(len, y_true)])")
    )
    assert confusion(truth, np.concatenate(guesses), cluster=cluster).accuracy == 4 / 6
    assert cluster.tolist() == [0, 0, 0, 1, 2, 2]
