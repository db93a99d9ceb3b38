"""Batches with several labels a row."""

import pickle

import numpy as np
import pytest
from agreement import assert_same, collection_facts

import cutline
from cutline import Accumulator, InputError
from cutline.counting import buffer

RNG = np.random.default_rng(0)
POOL = RNG.integers(0, 12, 600)
Y = RNG.integers(0, 2, (12, 3))[POOL] ^ (RNG.random((600, 1)) < 0.3)
SCORES = RNG.uniform(0.1, 0.9, (12, 3)).round(1)[POOL]
IGNORED = np.where(RNG.random(Y.shape) < 0.1, -100, Y)
IGNORED[:5] = -100
GAPS = np.where(RNG.random(Y.shape) < 0.05, np.nan, SCORES)
CASES = {
    "plain": ({}, {}),
    "options": ({"labels": ["c", "a", "b"], "direction": "lower"}, {}),
    "weights": ({}, {"sample_weight": RNG.choice([0, 0.5, 2], 600), "counts": RNG.integers(0, 3, 600)}),
    "clusters": ({}, {"cluster": np.arange(600) % 4}),
    "gaps": ({"ignore_index": -100, "missing": "drop"}, {"y_true": IGNORED, "y_score": GAPS}),
}


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("first_compaction", [100, 1 << 16])
def test_any_split_gives_the_result_of_all_rows(monkeypatch, case, first_compaction):
    monkeypatch.setattr(buffer, "FIRST_COMPACTION", first_compaction)
    options, rows = CASES[case][0], {"y_true": Y, "y_score": SCORES} | CASES[case][1]
    parts = [Accumulator(multilabel=True, **options) for _ in range(2)]
    for number, batch in enumerate(np.split(np.arange(600), [0, 1, 5, 6, 100, 350, 351])):
        parts[number % 2].update(**{name: column[batch] for name, column in rows.items()})
    found = pickle.loads(pickle.dumps(parts[0].merge(parts[1]))).evaluate()
    expected = cutline.evaluate_multilabel(**rows, **options)
    assert type(found) is cutline.Multilabel
    assert_same(collection_facts(found), collection_facts(expected))
    assert found.at(0.5).average("f1", "samples") == pytest.approx(expected.at(0.5).average("f1", "samples"))
    assert str(found) == str(expected)


@pytest.mark.parametrize("case", ["plain", "weights", "gaps"])
def test_on_a_device(monkeypatch, send, case):
    monkeypatch.setattr(buffer, "FIRST_COMPACTION", 100)
    options, rows = CASES[case][0], {"y_true": Y, "y_score": SCORES} | CASES[case][1]
    acc = Accumulator(multilabel=True, **options)
    for batch in np.split(np.arange(600), 3):
        acc.update(**{name: send(column[batch]) for name, column in rows.items()})
    assert str(acc.evaluate()) == str(cutline.evaluate_multilabel(**rows, **options))


def test_it_agrees_with_torchmetrics_on_masks(torch):
    theirs = pytest.importorskip("torchmetrics.functional.classification")
    y, scores = (torch.tensor(table).reshape(10, 6, 10, 3).movedim(-1, 1) for table in (IGNORED, SCORES))
    acc = Accumulator(multilabel=True, ignore_index=-100, class_axis=1)
    for batch in zip(y.split(4), scores.split(4)):
        acc.update(*batch)
    found, options = acc.evaluate(), {"num_labels": 3, "average": "none", "ignore_index": -100}
    assert found.values("auc") == pytest.approx(theirs.multilabel_auroc(scores, y, **options).numpy())
    assert found.at(0.55).values("f1") == pytest.approx(
        theirs.multilabel_f1_score(scores, y, threshold=0.55, **options).numpy()
    )


@pytest.mark.parametrize("axis", [1, -1])
def test_masks_need_their_label_axis_named_or_counted(axis):
    y, scores = (np.moveaxis(table.reshape(10, 6, 10, 3), -1, axis) for table in (Y, SCORES))
    expected = cutline.evaluate_multilabel(Y, SCORES, cluster=np.arange(600) // 60).estimate("auc")
    with pytest.raises(InputError, match=r"Accumulator\(class_axis=1\) or class_axis=-1"):
        Accumulator(multilabel=True).update(y, scores)
    for options in ({"class_axis": axis}, {"labels": ["a", "b", "c"]}):
        acc = Accumulator(multilabel=True, **options)
        acc.update(y, scores)
        assert acc.evaluate().estimate("auc").low == pytest.approx(expected.low)


def test_named_columns_pair_up_in_batches_and_merges():
    acc, other = Accumulator(multilabel=True), Accumulator(multilabel=True)
    acc.update({"cat": ["yes"], "dog": ["no"]}, {"dog_prob": [0.2], "cat_prob": [0.9]})
    acc.update({"dog": [1], "cat": [0]}, [[0.8, 0.1]])
    other.update({"dog": [1], "cat": [0]}, {"dog": [0.1], "cat": [0.3]})
    assert (acc.merge(other).evaluate().labels, acc.evaluate().values("auc").tolist()) == (["cat", "dog"], [1, 0.5])


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ({"y_true": [[0, 1]], "y_score": [[0.1, 0.2]]}, "were 0, 1 and 2 in earlier batches"),
        ({"y_true": [[0, 1, -100]], "y_score": SCORES[:1]}, "ignore_index=-100"),
        ({"y_true": Y, "y_score": GAPS}, "missing value"),
        ({"y_true": Y[:, 0], "y_score": SCORES}, "must have a column for each"),
        ({"y_true": Y, "y_pred": Y}, r"as y_score, and read evaluate\(\).at\(1\)"),
    ],
)
def test_a_bad_batch_changes_nothing(bad, message):
    acc = Accumulator(multilabel=True)
    acc.update(Y, Y)
    before = pickle.dumps(acc)
    with pytest.raises(InputError, match=message):
        acc.update(**bad)
    assert pickle.dumps(acc) == before
    assert acc.evaluate().at(1).average("f1") == 1


def test_decisions_take_memory_by_their_distinct_rows():
    acc = Accumulator(multilabel=True)
    for _ in range(100):
        acc.update(Y, SCORES > 0.5)
    assert len(pickle.dumps(acc)) < 3000
    assert acc.evaluate().rows == 60_000
