"""Arrays on a device give what the same rows give in NumPy."""

import pickle

import numpy as np
import pytest
from agreement import assert_same, binary_facts, collection_facts, confusion_facts, multiclass_facts

import cutline
from cutline import Accumulator, InputError
from cutline.counting import buffer, stacks

ROWS = 300
any_weights = pytest.mark.parametrize("kind", ["plain", "counts", "sample_weight", "counts and sample_weight"])


def sample(kind="plain", classes=None):
    rng = np.random.default_rng(3)
    y = rng.integers(0, classes or 2, ROWS)
    if classes:
        votes = rng.integers(1, 5, (ROWS, classes)) + np.eye(classes)[y]
        score = votes / votes.sum(axis=1, keepdims=True)
    else:
        score = (0.1 + 0.6 * rng.random(ROWS) + 0.2 * y).round(2)
    weights = {"sample_weight": rng.random(ROWS) * (rng.random(ROWS) > 0.1), "counts": rng.integers(0, 4, ROWS)}
    return {"y_true": y, "y_score": score} | {name: column for name, column in weights.items() if name in kind}


def sent(rows, send):
    return {name: send(column) for name, column in rows.items()}


def agree(function, facts, rows, send, exact=False, **options):
    assert_same(facts(function(**sent(rows, send), **options)), facts(function(**rows, **options)), exact)


@any_weights
@pytest.mark.parametrize("direction", ["higher", "lower"])
def test_evaluate(send, kind, direction):
    agree(cutline.evaluate, binary_facts, sample(kind), send, "weight" not in kind, direction=direction)


@pytest.mark.parametrize("dtype", "bool int8 uint8 uint16 int32 uint32 int64 uint64 float32".split())  # noqa: SIM905
def test_scores_and_labels_of_any_dtype(send, dtype):
    rows = sample()
    score = rows["y_score"] > 0.5 if dtype == "bool" else (rows["y_score"] * 100).astype(dtype)
    rows = {"y_true": rows["y_true"].astype(dtype), "y_score": score}

    def facts(ev):
        return binary_facts(ev) | {"words": repr((ev.pos_label, ev.neg_label, ev.notes))}

    agree(cutline.evaluate, facts, rows, send, exact=True)
    agree(cutline.confusion, confusion_facts, {"y_true": rows["y_true"], "y_pred": score}, send)
    assert cutline.evaluate(send(sample()["y_true"]), score).auc == cutline.evaluate(**rows).auc


@pytest.mark.parametrize(
    ("y", "score", "auc"),
    [
        ([0, 1, 0, 1], [2**60, 2**60 + 1, 2**60 + 2, 2**60 + 3], 3 / 4),
        ([0, 1], np.array([2**63, 2**63 + 1], np.uint64), 1),
        ([1, 0, 1, 0], [0.0, -0.0, 0.5, 0.25], 5 / 8),
        ([1, 1, 0, 1, 0, 0], [np.inf, np.inf, np.inf, 0.3, 0.2, -np.inf], 7 / 9),
        ([0, 0], [0.1, 0.2], np.nan),
        ([1], [0.1], np.nan),
    ],
)
def test_hard_scores(send, y, score, auc):
    found, expected = cutline.evaluate(send(y), send(score)), cutline.evaluate(y, score)
    np.testing.assert_equal([found.auc, found.average_precision], [auc, expected.average_precision])
    assert found.curve().threshold.tolist() == expected.curve().threshold.tolist()
    assert (found.pos_label, found.neg_label, found.notes) == (expected.pos_label, expected.neg_label, expected.notes)


@pytest.mark.parametrize("labels", [["no", "yes"], [-1, 1], [0.0, 1.0]])
def test_labels_on_the_host_and_scores_on_the_device(send, labels):
    rows = sample("sample_weight")
    rows["y_true"] = np.array(labels)[rows["y_true"]].tolist()
    found = cutline.evaluate(**rows | {"y_score": send(rows["y_score"])})
    assert_same(binary_facts(found), binary_facts(cutline.evaluate(**rows)))
    assert not isinstance(found.tally.whole.tp, np.ndarray)


def test_missing_values_are_refused_or_dropped(send):
    y, score = send([1.0, np.nan, 0.0, 1.0]), send([0.9, 0.5, 0.2, np.nan])
    with pytest.raises(InputError, match=r"y_true has 1 missing value, at position 1.*position 3"):
        cutline.evaluate(y, score)
    ev = cutline.evaluate(y, score, missing="drop")
    assert (ev.auc, ev.dropped) == (1, 2)
    table = send([[0.9, 0.1], [0.5, 0.5], [0.8, 0.2], [np.nan, 0.3]])
    assert cutline.evaluate_multiclass(y, table, missing="drop").accuracy == 0.5
    weight = send([1.0, 1.0, 3.0])
    assert cutline.confusion(["a", None, "b"], ["a"] * 3, sample_weight=weight, missing="drop").accuracy == 0.25


@pytest.mark.parametrize(
    ("function", "columns", "message"),
    [
        (cutline.evaluate, {"y_true": [0, 1, 2], "y_score": [1, 2, 3]}, "3 classes"),
        (cutline.evaluate, {"y_true": [0.1, 0.2, 0.3], "y_score": [1, 0, 1]}, "swapped"),
        (cutline.evaluate, {"y_true": [0, 1], "y_score": [1, 2], "sample_weight": [1, -1]}, "position 1: -1"),
        (cutline.evaluate, {"y_true": [0, 1], "y_score": [1, 2], "counts": [1, 1.5]}, "fractional"),
        (cutline.confusion, {"y_true": [0, 1], "y_pred": [0.2, 0.9]}, "look like scores"),
        (cutline.evaluate_multiclass, {"y_true": [0, 5], "y_score": np.eye(2, 3)}, "cannot tell"),
        (cutline.evaluate_multilabel, {"y_true": [[0, 2]], "y_score": [[1, 2]]}, "0 and 1"),
    ],
)
def test_refusals(send, function, columns, message):
    with pytest.raises(InputError, match=message):
        function(**sent(columns, send))


def test_a_small_weight_is_not_lost_beside_a_large_one(send):
    cm = cutline.confusion(send([0, 0, 1, 1, 1]), send([0, 0, 1, 1, 0]), sample_weight=send([1e20, 1e20, 1, 2, 1]))
    assert cm[1].recall == 0.75


def test_weights_with_one_class(send):
    ev = cutline.evaluate(send([0, 0]), send([0.0, 0.5]), sample_weight=send([1.0, 3.0]))
    assert (ev.positives, ev.at(0.5).fallout, ev.brier) == (0, 0.75, 0.1875)


def test_a_result_owns_its_data(send):
    y, score, table = send([0, 1]), send([0.2, 0.7]), send([[0.9, 0.1], [0.2, 0.8]])
    ev, mc, acc = cutline.evaluate(y, score), cutline.evaluate_multiclass(y, table), Accumulator()
    acc.update(y, score)
    y[...], score[...], table[...] = 0, 0.0, 0.0
    assert (ev.auc, mc.average("auc"), mc.accuracy, acc.evaluate().auc) == (1, 1, 1, 1)


@any_weights
def test_confusion(send, kind):
    rows = sample(kind, classes=5)
    rows["y_pred"] = rows.pop("y_score").argmax(axis=1) * 1000
    agree(cutline.confusion, confusion_facts, rows | {"y_true": rows["y_true"] * 1000}, send)


@any_weights
@pytest.mark.parametrize("logits", [False, True])
def test_multiclass(send, kind, logits):
    rows = sample(kind, classes=4)
    if logits:  # without ties, which the last digit of a library's exponential could break
        rows["y_score"] = rows["y_score"] + np.random.default_rng(0).normal(size=(ROWS, 4))
    agree(cutline.evaluate_multiclass, multiclass_facts, rows, send, logits=logits)


@any_weights
@pytest.mark.parametrize("direction", ["higher", "lower"])
def test_multilabel(send, kind, direction):
    rows = sample(kind, classes=4)
    rows["y_true"] = (rows["y_true"][:, None] <= [1, 0, -1, 3]).astype(int)  # one label that none has, one that all do
    agree(cutline.evaluate_multilabel, collection_facts, rows, send, direction=direction)


@any_weights
def test_groups(send, kind):
    agree(cutline.evaluate_groups, collection_facts, sample(kind) | {"by": np.arange(ROWS) % 3}, send)
    agree(cutline.evaluate_groups, collection_facts, sample(kind), send, by=["KR", "US"] * (ROWS // 2))


@pytest.mark.parametrize("block", [1, 3 * ROWS, 1 << 24])
@pytest.mark.parametrize("counts", [None, 2**40])
def test_classes_counted_together_equal_classes_counted_alone(send, monkeypatch, block, counts):
    monkeypatch.setattr(stacks, "DEVICE_SCORES", block)
    rows = sample(classes=7) | ({"counts": np.full(ROWS, counts)} if counts else {})
    mc = cutline.evaluate_multiclass(**sent(rows, send))
    for metric in ("auc", "average_precision"):
        assert mc.values(metric).tolist() == cutline.evaluate_multiclass(**rows).values(metric).tolist()
        assert mc.values(metric).tolist() == [mc[label].value(metric) for label in mc]


def test_cuts(send):
    rows, amounts = sample(), np.arange(ROWS) % 7
    found, expected = cutline.evaluate(**sent(rows, send)), cutline.evaluate(**rows)
    for metric in (cutline.cost(fp=2, fn=send(amounts)), cutline.fbeta(2), lambda c: max(c.tp - 2 * c.fp, 0), "lr+"):
        assert found.best_threshold(metric).threshold == expected.best_threshold(metric).threshold
    cut = found.best_threshold()
    assert cut.predict(send(rows["y_score"])).device == send([0]).device
    assert int(np.sum(cutline.arrays.to_host(cut.predict(send(rows["y_score"]))))) == cut.tp + cut.fp
    assert found.log_loss == pytest.approx(expected.log_loss, rel=1e-12)


def test_a_metric_written_for_numpy(send):
    found, expected = (cutline.evaluate(**rows) for rows in (sent(sample(), send), sample()))
    cuts = [ev.best_threshold(lambda c: np.sqrt(np.array(c.recall) * np.array(c.tn))) for ev in (found, expected)]
    assert cuts[0].threshold == cuts[1].threshold == expected.best_threshold("gmean").threshold


def test_columns_on_the_host_and_on_the_device_in_one_table(send):
    y, scores = sample(classes=2).values()
    for place in (0, 1):
        columns = {0: scores[:, 0], 1: scores[:, 1]} | {place: send(scores[:, place])}
        assert cutline.evaluate_multiclass(y, columns)[1].auc == cutline.evaluate(y, scores[:, 1]).auc


def test_counts_of_numbers_on_the_device(send):
    counts = cutline.Counts(tp=send(3), fp=send(1), fn=2, tn=send(4))
    assert counts == cutline.Counts(tp=3, fp=1, fn=2, tn=4) and type(counts.recall) is float


def comparison(y_true, y_score, **weights):
    return cutline.compare(y_true, {"model": y_score, "coarse": y_score > 0.5}, **weights)


PRINTED = {
    "evaluation": lambda rows, table: cutline.evaluate(**rows),
    "cut": lambda rows, table: cutline.evaluate(**rows).best_threshold("f1"),
    "bootstrap": lambda rows, table: cutline.evaluate(**rows).estimate("ks", method="bootstrap", resamples=200),
    "guarantee": lambda rows, table: cutline.evaluate(**rows).best_threshold("tnr", {"recall": 0.5}, confidence=0.9),
    "explanation": lambda rows, table: cutline.evaluate(**rows).best_threshold().explain(),
    "rules": lambda rows, table: cutline.evaluate(**rows).compare_rules([0.5, "f1"]),
    "brier": lambda rows, table: cutline.evaluate(**rows).estimate("brier"),
    "partial": lambda rows, table: cutline.evaluate(**rows).estimate(cutline.partial_auc(0.2)),
    "clusters": lambda rows, table: cutline.evaluate(**rows, cluster=np.arange(ROWS) // 3),
    "comparison": lambda rows, table: comparison(**rows),
    "groups": lambda rows, table: cutline.evaluate_groups(**rows, by=np.arange(ROWS) % 3),
    "multiclass": lambda rows, table: cutline.evaluate_multiclass(**table),
    "confusion": lambda rows, table: cutline.evaluate_multiclass(**table).confusion,
}


@pytest.mark.parametrize("kind", ["plain", "counts and sample_weight"])
@pytest.mark.parametrize("result", PRINTED)
def test_printing_with_intervals(send, result, kind):
    rows, table = sample(kind), sample(kind, classes=3)
    assert str(PRINTED[result](sent(rows, send), sent(table, send))) == str(PRINTED[result](rows, table))


@pytest.mark.parametrize("result", PRINTED)
def test_a_pickled_result_needs_no_device(send, result):
    kind = "counts and sample_weight"
    found = PRINTED[result](sent(sample(kind), send), sent(sample(kind, classes=3), send))
    printed, pickled = str(found), pickle.dumps(found)
    assert type(send([0])).__module__.partition(".")[0].encode() not in pickled
    assert str(pickle.loads(pickled)) == printed


@any_weights
@pytest.mark.parametrize("problem", ["scores", "table", "predictions"])
def test_accumulator(send, monkeypatch, kind, problem):
    monkeypatch.setattr(buffer, "FIRST_COMPACTION", 100)
    rows = {name: np.concatenate([column] * 6) for name, column in sample(kind, 3 * (problem != "scores")).items()}
    if problem == "predictions":
        rows["y_pred"] = rows.pop("y_score").argmax(axis=1)
    function, facts = {
        "scores": (cutline.evaluate, binary_facts),
        "table": (cutline.evaluate_multiclass, multiclass_facts),
        "predictions": (cutline.confusion, confusion_facts),
    }[problem]
    acc, last = Accumulator(), Accumulator()
    for batch in np.split(np.arange(6 * ROWS - 100), 17):
        acc.update(**sent({name: column[batch] for name, column in rows.items()}, send))
    last.update(**sent({name: column[-100:] for name, column in rows.items()}, send))
    loaded = pickle.loads(pickle.dumps(acc))
    for whole in (acc.merge(last), loaded.merge(last)):
        assert_same(facts(whole.evaluate()), facts(function(**rows)))
    assert not isinstance(acc._contents.state.buffer.whole().values, np.ndarray)
