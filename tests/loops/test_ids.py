"""An id that comes again counts once."""

import pickle

import numpy as np
import pytest

import cutline
from cutline import Accumulator, InputError
from cutline.counting import buffer

RNG = np.random.default_rng(0)
ITEMS = 50


def items(*pixels):
    y = RNG.integers(0, 3, (ITEMS, *pixels))
    logits = RNG.normal(2 * np.eye(3)[y]).round()
    return y, logits


def kinds(*pixels):
    y, logits = items(*pixels)
    return [
        ({}, {"y_true": y == 0, "y_score": logits[..., 0]}),
        ({}, {"y_true": y, "y_pred": logits.argmax(axis=-1)}),
        ({}, {"y_true": y, "y_score": logits}),
        ({"multilabel": True, "class_axis": -1}, {"y_true": np.eye(3)[y], "y_score": logits}),
    ]


CASES = [*kinds(), *kinds(4, 5), kinds(64, 64)[1]]
EXTRAS = {
    "plain": {},
    "clusters": {"cluster": np.array([f"patient {n // 3}" for n in range(ITEMS)])},
    "weights": {"sample_weight": RNG.random(ITEMS) + 0.1, "counts": RNG.integers(0, 3, ITEMS)},
}


def figures(result):
    metric = "f1" if isinstance(result, cutline.Confusion) else "auc"
    estimate = result.estimate(metric)
    return result.rows, result.dropped, estimate.value, estimate.low, estimate.high


def fed(options, columns, batches, names=None, send=lambda column: column):
    acc = Accumulator(**options)
    for batch in batches:
        ids = {} if names is None else {"id": names[batch]}
        acc.update(**{name: send(column[batch]) for name, column in columns.items()}, **ids)
    return acc


@pytest.mark.parametrize("case", range(len(CASES)))
@pytest.mark.parametrize("extra", EXTRAS)
@pytest.mark.parametrize("names", [np.arange(ITEMS) * 7, np.array([f"{n}.png" for n in range(ITEMS)])])
def test_repeats_count_once_in_a_batch_across_batches_and_across_merges(monkeypatch, case, extra, names):
    monkeypatch.setattr(buffer, "FIRST_COMPACTION", 100)
    options, columns = CASES[case][0], CASES[case][1] | EXTRAS[extra]
    rng = np.random.default_rng(1)
    order = rng.permutation(np.concatenate([np.arange(ITEMS), rng.integers(0, ITEMS, 40)]))
    ranks = [fed(options, columns, np.array_split(part, 3), names) for part in np.split(order, 3)]
    whole = ranks[0].merge(pickle.loads(pickle.dumps(ranks[1].merge(ranks[2]))))
    expected = fed(options, columns, [slice(None)])
    found = whole.evaluate()
    assert whole.rows == expected.rows
    assert figures(found) == pytest.approx(figures(expected.evaluate()))
    assert set(found.notes) ^ set(expected.evaluate().notes) == {"Left out 40 repeats of an id."}
    assert figures(whole.merge(whole).evaluate()) == figures(found)


@pytest.mark.parametrize("case", range(8))
def test_ids_on_a_device(send, case):
    (options, columns), batches = CASES[case], [np.arange(30), np.arange(20, ITEMS)]
    ranks = [fed(options, columns, [batch, batch[:4]], np.arange(ITEMS), send) for batch in batches]
    expected = fed(options, columns, [slice(None)]).evaluate()
    assert figures(ranks[0].merge(ranks[1]).evaluate()) == pytest.approx(figures(expected))


def test_a_distributed_sampler_gives_the_result_of_the_data_set(torch):
    y, logits = map(torch.tensor, items())
    data, whole, unnamed = torch.utils.data.TensorDataset(torch.arange(ITEMS), y, logits), Accumulator(), Accumulator()
    for rank in range(8):
        acc, sampler = Accumulator(), torch.utils.data.DistributedSampler(data, 8, rank)
        for index, *batch in torch.utils.data.DataLoader(data, 4, sampler=sampler):
            acc.update(*batch, id=index)
            unnamed.update(*batch)
        whole.merge(acc)
    assert (whole.rows, unnamed.rows) == (50, 56)
    assert figures(whole.evaluate()) == pytest.approx(figures(cutline.evaluate_multiclass(y, logits)))


@pytest.mark.parametrize("side", [4, 64])
def test_what_a_repeat_left_out_is_counted_once_too(side):
    masks = RNG.integers(0, 3, (3, side, side))
    masks[:, 0] = masks[1] = 255
    batch = {"y_true": masks, "y_pred": masks % 3, "sample_weight": [1, 1, np.nan], "id": [0, 1, 2]}
    ranks = [Accumulator(ignore_index=255, missing="drop") for _ in range(2)]
    ranks[0].update(**{name: column[1:] for name, column in batch.items()})  # which leaves no row
    ranks[1].update(**batch)
    found = ranks[0].merge(ranks[1]).evaluate()
    assert (found.rows, found.dropped) == (side * side - side,) * 2
    assert f"Left out {side * side + 2 * side:,} rows whose label is to be ignored." in found.notes


def test_a_repeat_may_be_padded_and_rounded_differently():
    acc = Accumulator(ignore_index=-100, class_axis=-1)
    logits = RNG.normal(size=(1, 5, 3))
    acc.update([[0, 1, 2, -100, -100]], logits, id=["a"])
    acc.update([[0, 1, 2, -100]], logits[:, :4].astype(np.float32) * 1.001, id=["a"])
    assert acc.rows == 3
    acc, mask = Accumulator(), RNG.integers(0, 3, (64, 64))
    flipped = mask.copy()
    flipped[0, :30] = 0
    for guess in (mask, flipped):
        acc.update(mask, y_pred=guess, cluster="scan", id="scan")
    assert (acc.rows, acc.evaluate().accuracy) == (4096, 1)


BINARY = {"y_true": [0, 1], "y_score": [0.2, 0.7], "id": [3, 7]}
TABLE = {"y_true": ["a"], "y_score": {"a": [0.8], "b": [0.2]}, "id": [7]}
HARD = {"y_true": [0, 1], "y_pred": [0, 0], "id": [3, 7], "cluster": ["x", "y"]}


@pytest.mark.parametrize(
    ("first", "change", "message"),
    [
        (BINARY, {"y_true": [0, 0]}, "id 7 came again with other labels"),
        (BINARY, {"y_score": [0.2, 0.75]}, "id 7 came again with other scores"),
        (BINARY, {"sample_weight": [1, 2]}, "id 7 came again with other labels, weights"),
        (BINARY, {"counts": [1, 2]}, "id 7 came again with other labels, weights"),
        (BINARY, {"id": ["3", "7"]}, "different types"),
        (BINARY, {"id": None}, "give it with every batch"),
        (TABLE, {"y_score": {"a": [0.2], "b": [0.8]}}, "id 7 came again with other scores"),
        (HARD, {"y_pred": [0, 1]}, "id 7 came again with other scores or predictions"),
        (HARD, {"cluster": ["x", "z"]}, "id 7 came again with other labels, weights or clusters"),
    ],
)
def test_the_same_id_with_other_data_is_refused_and_changes_nothing(first, change, message):
    acc, other = Accumulator(), Accumulator()
    acc.update(**first)
    other.update(**first | change)
    before = pickle.dumps(acc)
    for call in (lambda: acc.update(**first | change), lambda: acc.merge(other)):
        with pytest.raises(InputError, match=message):
            call()
    assert pickle.dumps(acc) == before
    acc.reset()
    acc.update(**first | change)
    assert acc.rows == other.rows


@pytest.mark.parametrize(
    ("ids", "message"),
    [([5, 5], "share a cluster="), ([5], "1 value for 2 rows"), ([5, None], "missing value, at position 1")],
)
def test_bad_ids_are_refused(ids, message):
    with pytest.raises(InputError, match=message):
        Accumulator().update(**BINARY | {"id": ids})


def test_named_columns_may_come_again_in_another_order():
    acc = Accumulator()
    acc.update(**TABLE)
    acc.update(**TABLE | {"y_score": {"b": [0.2], "a": [0.8]}})
    assert acc.rows == 1
