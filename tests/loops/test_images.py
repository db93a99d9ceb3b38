"""Clusters in an accumulator, and batches of images or sequences."""

import pickle

import numpy as np
import pytest

import cutline
from cutline import Accumulator, InputError
from cutline.counting import buffer

RNG = np.random.default_rng(0)
MASKS = RNG.integers(0, 3, (12, 6, 5))
LOGITS = (RNG.normal(np.eye(3)[MASKS] * RNG.uniform(0, 4, (12, 1, 1, 1))) / 2).round()
IMAGE = np.repeat(np.arange(12), 30)
KINDS = {
    "scores": (cutline.evaluate, MASKS == 0, "y_score", LOGITS[..., 0], ["auc", "average_precision"]),
    "predictions": (cutline.confusion, MASKS, "y_pred", LOGITS.argmax(axis=-1), ["accuracy", "iou", "kappa"]),
    "table": (cutline.evaluate_multiclass, MASKS, "y_score", LOGITS, ["auc", "accuracy"]),
}


def assert_alike(found, expected, metrics):
    assert found.rows == expected.rows
    for metric in metrics:
        for method, within in (({}, 1e-9), ({"method": "bootstrap", "resamples": 4000}, 0.02)):  # the draws differ
            one, other = found.estimate(metric, **method), expected.estimate(metric, **method)
            assert (one.value, one.low, one.high) == pytest.approx((other.value, other.low, other.high), abs=within)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("weights", [(), ("counts",), ("sample_weight",), ("counts", "sample_weight")])
@pytest.mark.parametrize("first_compaction", [100, 1 << 16])
def test_clusters_may_span_batches_and_accumulators(monkeypatch, kind, weights, first_compaction):
    monkeypatch.setattr(buffer, "FIRST_COMPACTION", first_compaction)
    function, y, name, values, metrics = KINDS[kind]
    rng = np.random.default_rng(1)
    rows = {"y_true": y.reshape(-1), name: values.reshape(360, *values.shape[3:]), "cluster": IMAGE.astype(str)}
    rows = {part: np.concatenate([column] * 4) for part, column in rows.items()}
    rows |= {part: rng.integers(0, 4, 1440) if part == "counts" else rng.random(1440) for part in weights}
    parts = [Accumulator(), Accumulator()]
    for number, batch in enumerate(np.split(rng.permutation(1440), 12)):
        parts[number % 2].update(**{part: column[batch] for part, column in rows.items()})
    assert_alike(pickle.loads(pickle.dumps(parts[0])).merge(parts[1]).evaluate(), function(**rows), metrics)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("library", ["numpy", "torch"])
def test_each_image_is_a_cluster(kind, library):
    function, y, name, values, metrics = KINDS[kind]
    convert = np.asarray if library == "numpy" else pytest.importorskip("torch").tensor
    y = np.where(np.arange(5) == 4, 255, y)
    flat = y.reshape(-1), values.reshape(360, *values.shape[3:])
    expected = function(*flat, cluster=IMAGE, ignore_index=255)
    second = np.moveaxis(values, -1, 1) if values.ndim == 4 else values[:, None]
    for truth, outputs in ((y, values), (y, second), (y[:, None], second)):
        parts = [Accumulator(ignore_index=255) for _ in range(2)]
        for start in range(0, 12, 3):
            batch = slice(start, start + 3)
            parts[start // 6].update(convert(truth[batch]), **{name: convert(outputs[batch])})
        found = parts[0].merge(pickle.loads(pickle.dumps(parts[1]))).evaluate()
        assert_alike(found, expected, metrics)
        assert found.notes[0] == expected.notes[0]
        assert "each of 12 images or sequences" in found.notes[1]


def test_images_take_a_cluster_and_a_weight_each():
    acc, patient, weight = Accumulator(), np.arange(12) // 2, np.arange(1.0, 13)
    acc.update(MASKS, y_pred=LOGITS.argmax(axis=-1), cluster=[f"p{n}" for n in patient], sample_weight=weight)
    flat = MASKS.reshape(-1), LOGITS.argmax(axis=-1).reshape(-1)
    assert_alike(acc.evaluate(), cutline.confusion(*flat, cluster=patient[IMAGE], sample_weight=weight[IMAGE]), ["iou"])


def test_one_id_may_stand_for_a_whole_batch():
    whole, masks, pixels, guess = Accumulator(), Accumulator(), Accumulator(), LOGITS.argmax(axis=-1)
    whole.update(MASKS, y_pred=guess)
    for image in range(12):
        masks.update(MASKS[image], y_pred=guess[image], cluster=f"{image:02}.png")
        pixels.update(MASKS[image].ravel(), y_pred=guess[image].ravel(), cluster=np.int64(image))
    for acc in (masks, pixels):
        assert_alike(acc.evaluate(), whole.evaluate(), ["iou"])


def test_sequences_may_be_one_token_long():
    acc = Accumulator()
    acc.update(MASKS[:, 0], LOGITS[:, 0])
    acc.update(MASKS[:, 1, :1], LOGITS[:, 1, :1])
    assert acc.evaluate().rows == 72


def test_shapes_with_two_readings_are_refused():
    acc, tokens = Accumulator(), (MASKS[:, 0, :3], LOGITS[:, 0, :3])
    with pytest.raises(InputError, match="second axis or its last"):
        acc.update(*tokens)
    acc.update(MASKS[:, 0], LOGITS[:, 0])
    acc.update(*tokens)  # the earlier batch has shown the axis
    right = LOGITS[:, 0].argmax(axis=-1) == MASKS[:, 0]
    assert acc.evaluate().accuracy == (right.sum() + right[:, :3].sum()) / 96
    for one_hot, scores in ((np.eye(3)[MASKS], LOGITS), (np.eye(3)[MASKS[:, 0, 0]], LOGITS[:, 0, 0])):
        with pytest.raises(InputError, match=r"argmax.*evaluate_multilabel.*cluster="):
            Accumulator().update(one_hot, scores)
    acc, y, scores = Accumulator(), MASKS[:, 0] == 0, LOGITS[:, 0, :, 0]
    acc.update(y, scores, cluster=range(12))
    assert_alike(acc.evaluate(), cutline.evaluate(y.ravel(), scores.ravel(), cluster=np.arange(60) // 5), ["auc"])


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ({"y_true": [0], "y_pred": [0]}, "cannot take rows without clusters"),
        ({"y_true": [0], "y_pred": [0], "cluster": [0]}, "cannot take rows with cluster="),
        ({"y_true": MASKS, "y_pred": MASKS[:, :3]}, r"shape \(12, 6, 5\) and y_pred \(12, 3, 5\)"),
        ({"y_true": MASKS, "y_pred": MASKS / 4}, "look like scores"),
        ({"y_true": [[0, 2], [None, 1]], "y_pred": [[0, 2], [1, 1]]}, r"missing value, at position \(1, 0\)"),
    ],
)
def test_a_bad_batch_of_images_changes_nothing(bad, message):
    acc = Accumulator()
    acc.update(MASKS, y_pred=MASKS)
    before = pickle.dumps(acc)
    with pytest.raises(InputError, match=message):
        acc.update(**bad)
    assert pickle.dumps(acc) == before


@pytest.mark.parametrize("weighted", [False, True])
def test_predicted_classes_take_memory_by_images_and_cells(weighted):
    rng, acc = np.random.default_rng(0), Accumulator()
    for _ in range(20):
        y, guess = rng.integers(0, 3, (2, 2, 128, 128))
        acc.update(y, y_pred=guess, sample_weight=rng.random(y.shape) if weighted else None)
        assert sum(len(batch.codes) for batch in acc._contents.state.buffer.batches) < buffer.FIRST_COMPACTION
    assert len(pickle.dumps(acc)) < 25_000


def test_the_interval_of_iou_covers():
    def images(rng, number):
        y = rng.random((number, 16, 16)) < rng.beta(2, 4, (number, 1, 1))
        return y, y ^ (rng.random(y.shape) < rng.beta(1, 6, (number, 1, 1)))

    rng, covered = np.random.default_rng(0), np.zeros(2)
    truth = cutline.confusion(*(side.ravel() for side in images(rng, 20_000)))
    for _ in range(300):
        acc = Accumulator()
        for _ in range(4):
            y, guess = images(rng, 8)
            acc.update(y, y_pred=guess)
        found = acc.evaluate()
        pairs = (found[True].estimate("iou"), truth[True].iou), (found.estimate("iou"), truth.average("iou"))
        covered += [interval.low <= value <= interval.high for interval, value in pairs]
    assert (covered / 300 > 0.91).all()


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("weights", [{}, {"counts": MASKS + 1}, {"sample_weight": np.arange(1.0, 13)}])
def test_images_on_a_device(monkeypatch, send, kind, weights):
    monkeypatch.setattr(buffer, "FIRST_COMPACTION", 100)
    _, y, name, values, metrics = KINDS[kind]
    batch = {"y_true": np.where(np.arange(5) == 4, -100, y), name: values, **weights}
    away, here = Accumulator(ignore_index=-100), Accumulator(ignore_index=-100)
    for _ in range(2):
        away.update(**{part: send(column) for part, column in batch.items()})
        here.update(**batch)
    assert_alike(Accumulator().merge(away).evaluate(), here.evaluate(), metrics[:1])


def test_ignored_and_missing_cells_of_labels_on_a_device(send):
    truth, scores = np.where(MASKS[:, :, 0] == 2, -100, MASKS[:, :, 1] % 2), LOGITS[:, :, 0, 0].copy()
    scores[0, 0], options = np.nan, {"ignore_index": -100, "missing": "drop"}
    found = cutline.evaluate_multilabel(send(truth), send(scores), counts=send(np.arange(12) % 4), **options)
    expected = cutline.evaluate_multilabel(truth, scores, counts=np.arange(12) % 4, **options)
    assert str(found) == str(expected)


def test_class_axis_settles_what_the_shapes_leave_open():
    y, logits = MASKS[:, :3, :3], LOGITS[:, :3, :3]
    with pytest.raises(InputError, match=r"Accumulator\(class_axis=1\) or class_axis=-1"):
        Accumulator().update(y, logits)
    for axis in (1, -1):
        for name in ("y_score", "y_pred"):
            acc = pickle.loads(pickle.dumps(Accumulator(class_axis=axis)))
            acc.update(y, **{name: np.moveaxis(logits, -1, axis)})
            assert acc.evaluate().accuracy == (logits.argmax(axis=-1) == y).mean()
    with pytest.raises(InputError, match="one more axis for the classes: the second"):
        Accumulator(class_axis=1).update(MASKS, LOGITS)
    with pytest.raises(InputError, match="class_axis is 2"):
        Accumulator(class_axis=2)


@pytest.mark.parametrize("pixels", [(30,), (1, 30), (30, 1), (2, 5, 3), (5, 1, 3, 2)])
@pytest.mark.parametrize("axis", [1, -1])
def test_masks_may_have_any_rank(pixels, axis):
    acc = Accumulator()
    acc.update(MASKS.reshape(12, *pixels), np.moveaxis(LOGITS.reshape(12, *pixels, 3), -1, axis))
    expected = cutline.evaluate_multiclass(MASKS.reshape(-1), LOGITS.reshape(-1, 3), cluster=IMAGE)
    assert acc.evaluate().estimate("auc").low == pytest.approx(expected.estimate("auc").low)


def test_the_first_sequences_may_be_one_token_long():
    acc = Accumulator()
    acc.update(MASKS[:, 1, :0], LOGITS[:, 1, :0])
    acc.update(MASKS[:, 1, :1], LOGITS[:, 1, :1])
    acc.update(MASKS[:, 0], LOGITS[:, 0])
    assert acc.evaluate().rows == 72


@pytest.mark.parametrize("shape", [(3, 5, 130, 120), (40, 300, 20), (2, 2, 4, 5, 6)])
@pytest.mark.parametrize("dtype", [np.float32, np.int16])
@pytest.mark.parametrize("axis", [1, -1])
def test_scores_as_y_pred_give_their_top_class(shape, dtype, axis):
    scores = RNG.normal(0, 2, shape).round().astype(dtype)  # with ties
    y, names = RNG.integers(0, shape[1], scores[:, 0].shape), np.array([f"c{n}" for n in range(shape[1])])
    expected = cutline.confusion(y.ravel(), scores.argmax(axis=1).ravel(), range(shape[1]))
    for truth, labels in ((y, range(shape[1])), (2 * y + 1, 2 * np.arange(shape[1]) + 1), (names[y], names)):
        acc = Accumulator(labels=labels)
        acc.update(truth, y_pred=np.ascontiguousarray(np.moveaxis(scores, 1, axis)))
        np.testing.assert_array_equal(acc.evaluate().matrix, expected.matrix)


@pytest.mark.parametrize("axis", [1, -1])
def test_a_top_class_needs_every_score_and_a_column_for_every_class(send, axis):
    scores = LOGITS.copy()
    scores[4, 2, 1, 2] = np.nan
    for convert in (np.asarray, send):
        y, outputs, acc = convert(MASKS), convert(np.moveaxis(scores, -1, axis)), Accumulator(missing="drop")
        with pytest.raises(InputError, match=r"y_pred has 1 missing value, at position \(4, 2, 1\)"):
            Accumulator().update(y, y_pred=outputs)
        with pytest.raises(InputError, match="3 is not among the columns of y_pred"):
            acc.update(y + 1, y_pred=outputs)
        with pytest.raises(InputError, match="names 2 classes, but y_pred has 3"):
            Accumulator(labels=[0, 1]).update(y, y_pred=outputs)
        acc.update(y, y_pred=outputs)
        right = np.delete((LOGITS.argmax(axis=-1) == MASKS).ravel(), 4 * 30 + 2 * 5 + 1)
        assert (acc.dropped, acc.evaluate().accuracy) == (1, right.mean())


@pytest.mark.parametrize("ignored", [255, -100])
@pytest.mark.parametrize("extra", [{}, {"cluster": list("aabbcc"), "sample_weight": [1, 2, 0, 4, 5, None]}])
def test_large_images_give_what_their_pixels_give(ignored, extra):
    y, guess = RNG.integers(0, 4, (2, 6, 64, 70))
    y[:, :3] = y[1] = ignored
    options = {"ignore_index": ignored, "missing": "drop"}
    acc = Accumulator(**options)
    acc.update(y if ignored > 0 else y.astype(np.float32), y_pred=guess.astype(np.uint8), **extra)
    each = {name: np.repeat(np.array(values), 64 * 70) for name, values in ({"cluster": range(6)} | extra).items()}
    found, expected = acc.evaluate(), cutline.confusion(y.ravel(), guess.ravel(), **each, **options)
    assert found.estimate("iou").low == pytest.approx(expected.estimate("iou").low)
    assert (found.rows, found.notes[: len(expected.notes)]) == (expected.rows, expected.notes)


def test_a_refusal_of_large_images_counts_and_places_pixels():
    y = np.zeros((2, 64, 64), int)
    y[1, 5, 7:10] = 9
    with pytest.raises(InputError, match=r"3 unlisted labels, first at position \(1, 5, 7\)"):
        Accumulator(labels=[0, 1]).update(y, y_pred=y * 0)
