import gc
import io
import pickle
import tracemalloc

import numpy as np
import pytest
from agreement import assert_same, binary_facts, confusion_facts, multiclass_facts

import cutline
from cutline import Accumulator, InputError
from cutline.counting import buffer

NAMES = np.array(["cat", "dog", "eel"])


@pytest.fixture(params=["held", "compacted"])
def compacting(request, monkeypatch):
    if request.param == "compacted":
        monkeypatch.setattr(buffer, "FIRST_COMPACTION", 100)


def weights_of(kind, rng, rows):
    weights = {"sample_weight": rng.choice([0, 0.25, 1.5], rows), "counts": rng.integers(0, 4, rows)}
    return {name: column for name, column in weights.items() if name in kind}


def scattered(rng, options, **columns):
    """The rows in batches of any size, dealt to three accumulators, one of which is pickled, and merged."""
    rows = len(columns["y_true"])
    order = rng.permutation(rows) if rng.random() < 0.5 else np.argsort(columns["y_true"])
    batches = np.split(order, np.sort(rng.integers(0, rows, 25)))
    parts = [Accumulator(**options) for _ in range(3)]
    for index in rng.permutation(len(batches)):
        parts[rng.integers(3)].update(**{name: column[batches[index]] for name, column in columns.items()})
    return Accumulator(**options).merge(parts[0]).merge(pickle.loads(pickle.dumps(parts[1])).merge(parts[2]))


any_weights = pytest.mark.parametrize("kind", ["plain", "counts", "sample_weight", "counts and sample_weight"])
any_seed = pytest.mark.parametrize("seed", range(4))


@any_weights
@any_seed
def test_any_split_of_scores_gives_the_evaluation_of_all_rows(compacting, kind, seed):
    rng = np.random.default_rng(seed)
    y = rng.integers(0, 2, 600)
    score = (0.1 + 0.6 * rng.random(600) + 0.2 * y).round(1 if seed < 3 else 9)
    options = {"pos_label": "cat", "direction": "lower"} if seed == 1 else {}
    rows = {"y_true": NAMES[y] if options else y, "y_score": score, **weights_of(kind, rng, 600)}
    found = scattered(rng, options, **rows).evaluate()
    assert type(found) is cutline.Evaluation
    assert_same(binary_facts(found), binary_facts(cutline.evaluate(**rows, **options)), "sample_weight" not in kind)


@any_weights
@any_seed
def test_any_split_of_predictions_gives_the_confusion_of_all_rows(compacting, kind, seed):
    rng = np.random.default_rng(seed)
    y, guess = rng.integers(0, 3, (2, 600))
    options = {"labels": ["eel", "fox", "cat", "dog"]} if seed == 1 else {}
    rows = {"y_true": NAMES[y] if seed % 2 else y * 7, "y_pred": NAMES[guess] if seed % 2 else guess * 7}
    rows |= weights_of(kind, rng, 600)
    found = scattered(rng, options, **rows).evaluate()
    assert_same(confusion_facts(found), confusion_facts(cutline.confusion(**rows, **options)), "weight" not in kind)


@any_weights
@any_seed
def test_any_split_of_a_table_gives_the_multiclass_of_all_rows(compacting, kind, seed):
    rng = np.random.default_rng(seed)
    y, scores = rng.integers(0, 3, 600), rng.dirichlet([2, 2, 2], 12)[rng.integers(0, 12, 600)]
    options = [{}, {"labels": ["eel", "cat", "dog"]}, {"logits": True}, {}][seed]
    rows = {"y_true": NAMES[y] if seed % 2 else y, "y_score": scores, **weights_of(kind, rng, 600)}
    found = scattered(rng, options, **rows).evaluate()
    assert_same(multiclass_facts(found), multiclass_facts(cutline.evaluate_multiclass(**rows, **options)))


@any_weights
def test_intervals_and_printing_do_not_depend_on_how_the_rows_are_held(compacting, kind):
    rng = np.random.default_rng(0)
    y, pick = rng.integers(0, 3, 600), rng.integers(0, 8, 600)
    scores, weights = rng.dirichlet([2, 2, 2], 10)[pick + y], weights_of(kind, rng, 600)
    for function, rows in (
        (cutline.evaluate, {"y_true": y == 0, "y_score": scores[:, 0]}),
        (cutline.confusion, {"y_true": y, "y_pred": scores.argmax(axis=1)}),
        (cutline.evaluate_multiclass, {"y_true": y, "y_score": scores}),
    ):
        found, expected = scattered(rng, {}, **rows, **weights).evaluate(), function(**rows, **weights)
        assert str(found) == str(expected)
    for asked in (("auc", "macro"), ("auc", "micro"), ("ap", "weighted"), ("top_2",), ("auc_one_vs_one",), ("brier",)):
        assert found.estimate(*asked).se == pytest.approx(expected.estimate(*asked).se, rel=1e-9), asked


@any_weights
def test_cuts_and_other_intervals_need_no_rows(compacting, kind):
    rng = np.random.default_rng(0)
    y = rng.integers(0, 2, 600)
    rows = {"y_true": y, "y_score": (0.1 + 0.6 * rng.random(600) + 0.2 * y).round(1), **weights_of(kind, rng, 600)}
    found, expected = scattered(rng, {}, **rows).evaluate(), cutline.evaluate(**rows)
    assert found.best_threshold().threshold_text in str(found.best_threshold())
    for metric in ("brier", "log_loss", cutline.partial_auc(0.2)):
        assert found.estimate(metric).high == pytest.approx(expected.estimate(metric).high, rel=1e-9)


def test_the_report_needs_no_rows():
    rng, acc = np.random.default_rng(0), Accumulator()
    y = rng.integers(0, 2, 200)
    acc.update(y, rng.normal(y), sample_weight=rng.random(200))
    assert f"{acc.evaluate().auc:.3f}" in acc.evaluate().to_html()


def test_batches_are_neither_averaged_nor_transformed():
    acc = Accumulator()
    acc.update([0, 0, 1], [0.6, 0.8, 0.9])
    acc.update([0, 1, 1], [1.1, 1.2, 1.3])
    assert acc.evaluate().auc == 8 / 9


def test_a_reused_buffer_is_copied():
    y, score, weight, acc = np.array([1, 0]), np.array([0.2, 0.6]), np.ones(2), Accumulator()
    acc.update(y, score, weight)
    score[:] = 0.8, 0.4
    acc.update(y, score, weight)
    y[:], score[:], weight[:] = 0, 0, 9
    assert (acc.evaluate().auc, acc.evaluate().positives) == (0.5, 2)


def test_a_reused_table_is_copied():
    scores, acc = np.array([[0.9, 0.1], [0.2, 0.8]]), Accumulator()
    acc.update([0, 1], scores)
    scores[:] = scores[::-1].copy()
    assert acc.evaluate().accuracy == 1


def test_a_result_and_a_merged_accumulator_are_untouched_by_later_updates(compacting):
    acc = Accumulator()
    acc.update([0, 1], [0.1, 0.9])
    first, copy = acc.evaluate(), Accumulator().merge(acc)
    for _ in range(9):
        acc.update([1, 0], [0.1, 0.9])
    assert (first.auc, first.rows, copy.evaluate().auc, acc.evaluate().auc) == (1, 2, 1, 0.1)
    assert acc.merge(acc).evaluate().positives == 20
    assert pickle.loads(pickle.dumps(first)).average_precision == 1


def test_reset_forgets_the_rows_and_their_kind_but_not_the_options():
    acc = Accumulator(labels=["b", "a"])
    acc.update(["a"], [[0.3, 0.7]])
    acc.reset()
    with pytest.raises(InputError, match="no rows"):
        acc.evaluate()
    acc.update(["a", "b"], ["a", "a"])
    assert acc.evaluate().matrix.tolist() == [[0, 1], [0, 1]]
    assert repr(acc) == "<Accumulator of 2 rows, predicted classes>"


BINARY = {}, {"y_true": [0, 1], "y_score": [0.2, 0.7]}
TABLE = {}, {"y_true": [0, 1], "y_score": [[0.8, 0.2], [0.3, 0.7]]}
NAMED = {}, {"y_true": ["a"], "y_score": {"a": [0.8], "b": [0.2]}}
HARD = {}, {"y_true": [0, 1], "y_pred": [0, 0]}


@pytest.mark.parametrize(
    ("start", "bad", "message"),
    [
        (BINARY, {"y_true": [0, 1], "y_score": [0.1, np.nan]}, "1 missing value, at position 1"),
        (BINARY, {"y_true": [0, 1], "y_score": [0.1]}, "2 rows but y_score has 1"),
        (BINARY, {"y_true": [], "y_score": [0.1]}, "0 rows but y_score has 1"),
        (BINARY, {"y_true": [2], "y_score": [0.1]}, "holds 2 after 0 and 1"),
        (BINARY, {"y_true": [1], "y_score": [0.1], "sample_weight": [-1]}, "negative"),
        (BINARY, {"y_true": [1], "y_score": [0.1], "counts": [2**53 - 1]}, "limit"),
        (BINARY, {"y_true": [1], "y_score": [2**60 + 1]}, "no one dtype"),
        (BINARY, {"y_true": [1]}, "one of the two"),
        (BINARY, TABLE[1], "holds one score a row, and cannot take a score for each class"),
        (BINARY, HARD[1], "cannot take predicted classes"),
        (({}, {"y_true": [1], "y_score": [0.2]}), {"y_true": [2], "y_score": [0.1]}, "say which class is positive"),
        (TABLE, {"y_true": [0], "y_score": [[0.1, 0.2, 0.7]]}, "3 columns, but had 2"),
        (TABLE, {"y_true": [2], "y_score": [[0.1, 0.9]]}, "3 classes"),
        (TABLE, {"y_true": [0], "y_score": {1: [0.1], 0: [0.9]}}, "Name them alike"),
        (({"logits": True}, TABLE[1]), {"y_true": [0], "y_score": [[np.inf, 0]]}, "no softmax"),
        (({"labels": [1, 0]}, TABLE[1]), {"y_true": [5], "y_score": [[0.1, 0.9]]}, "unlisted label"),
        (NAMED, {"y_true": ["c"], "y_score": {"a": [0.8], "b": [0.2]}}, "'c'"),
        (HARD, {"y_true": [0], "y_pred": [0.3]}, "look like scores"),
        (HARD, {"y_true": ["a"], "y_pred": ["a"]}, "different types"),
        (({"labels": [1, 0]}, HARD[1]), {"y_true": [0], "y_pred": [3]}, "unlisted label"),
    ],
)
def test_a_bad_batch_is_refused_at_once_and_changes_nothing(start, bad, message):
    acc = Accumulator(**start[0])
    acc.update(**start[1])
    before = pickle.dumps(acc)
    with pytest.raises(InputError, match=message):
        acc.update(**bad)
    assert pickle.dumps(acc) == before


def test_a_refused_first_batch_settles_nothing():
    acc = Accumulator()
    with pytest.raises(InputError, match="say which class is positive"):
        acc.update(["ok"], [0.5])
    acc.update(**HARD[1])
    assert acc.evaluate().accuracy == 0.5


@pytest.mark.parametrize(
    ("options", "batch", "message"),
    [
        ({"logits": True}, BINARY[1], "softmax"),
        ({"pos_label": 0}, TABLE[1], "pos_label= does not apply"),
        ({"direction": "lower"}, HARD[1], "direction= does not apply"),
        ({"labels": [0, 1, 2]}, TABLE[1], "names 3 classes"),
        ({"labels": [0, 1]}, BINARY[1], "look like scores"),
        ({"labels": [5, 6]}, HARD[1], "unlisted"),
    ],
)
def test_an_option_is_never_ignored(options, batch, message):
    with pytest.raises(InputError, match=message):
        Accumulator(**options).update(**batch)


def test_only_like_accumulators_merge():
    scores, classes, others = Accumulator(), Accumulator(), Accumulator()
    scores.update(**BINARY[1])
    classes.update(**HARD[1])
    others.update([-1], [0.5])
    wrong = {"cannot take": classes, "after 0 and 1": others, "pos_label": Accumulator(pos_label=0), "only an": [1]}
    for message, other in wrong.items():
        with pytest.raises(InputError, match=message):
            scores.merge(other)
    assert scores.evaluate().rows == 2


@pytest.mark.parametrize(("first", "second", "positive"), [(1, -1, 1), ("no", "yes", "yes"), (True, False, True)])
def test_the_positive_class_is_settled_over_all_batches(first, second, positive):
    acc = Accumulator()
    acc.update([first], [0.9])
    assert np.isnan(acc.evaluate().auc)
    acc.update([second], [0.1])
    assert (acc.evaluate().pos_label, acc.evaluate().auc) == (positive, first == positive)


def test_empty_and_dropped_batches_add_no_rows():
    acc = Accumulator(missing="drop")
    acc.update([], [])
    acc.update(np.empty(0), np.empty((0, 3)))
    acc.update([1, None], [np.nan, 0.5])
    acc.update([1], [0.5], sample_weight=[0])
    with pytest.raises(InputError, match="2 rows had a missing value"):
        acc.evaluate()
    acc.update([0, 1, 1], [0.1, 0.9, np.nan])
    with pytest.raises(InputError, match="missing value"):
        acc.update([1], [np.nan], missing="raise")
    ev = Accumulator().merge(acc).evaluate()
    assert (ev.rows, ev.dropped, ev.notes[0]) == (2, 3, "Dropped 3 rows with a missing value.")


def test_a_batch_without_weights_weighs_one_a_row(compacting):
    rng, acc = np.random.default_rng(0), Accumulator()
    y, score, weight, counts = *rng.integers(0, 2, (2, 300)), np.ones(300), np.ones(300, int)
    weight[100:200], counts[200:] = rng.random(100), 3
    acc.update(y[:100], score[:100])
    acc.update(y[100:200], score[100:200], weight[100:200])
    acc.update(y[200:], score[200:], counts=counts[200:])
    assert_same(binary_facts(acc.evaluate()), binary_facts(cutline.evaluate(y, score, None, "higher", weight, counts)))


@pytest.mark.parametrize(
    ("low", "high"),
    [
        (np.float32(0.5), np.float64(0.5 + 1e-12)),
        (np.float16(2048), np.int16(2049)),
        (np.float32(2**24), np.int64(2**24 + 1)),
        (np.int8(1), np.int64(2**60 + 1)),
    ],
)
@pytest.mark.parametrize("step", [1, -1])
def test_mixed_dtypes_keep_distinct_scores_apart(low, high, step):
    acc = Accumulator()
    for label, score in [(0, low), (1, high)][::step]:
        acc.update([label], np.array([score]))
    assert (acc.evaluate().auc, acc.evaluate().best_threshold().threshold) == (1, high.item())


def test_named_columns_pair_up_by_name_in_batches_and_merges():
    acc, other = Accumulator(), Accumulator()
    acc.update(["b"], {"b": [0.9], "a": [0.1]})
    acc.update(["a"], {"a": [0.8], "b": [0.2]})
    other.update(["a"], {"a": [0.7], "b": [0.3]})
    assert acc.merge(other).evaluate().confusion.matrix.tolist() == [[1, 0], [0, 2]]


def test_ordered_categories_keep_their_order():
    pd, acc = pytest.importorskip("pandas"), Accumulator()
    for label in ("mid", "high", "low"):
        acc.update(pd.Series(pd.Categorical([label], ["low", "mid", "high"], ordered=True)), y_pred=["mid"])
    assert acc.evaluate().labels == ["low", "mid", "high"]


def test_rows_that_differ_only_far_below_their_size_are_kept_apart():
    scores = np.tile([[1.0, 1e-30], [1.0, 2e-30], [-np.inf, 0.0]], (30_000, 1))
    y, acc = np.tile([0, 1, 0], 30_000), Accumulator()
    acc.update(y, scores)
    assert acc.evaluate().values("auc").tolist() == [0.25, 1]


def test_a_call_that_needs_the_rows_says_why_it_cannot_have_them():
    acc = Accumulator()
    acc.update(**BINARY[1])
    with pytest.raises(InputError, match="needs the rows, but an accumulator keeps neither"):
        acc.evaluate().best_threshold(cutline.cost(fp=1, fn=[3, 4]))


@pytest.mark.parametrize("kind", ["scores", "weighted scores", "predictions", "table"])
def test_memory_follows_the_distinct_scores(kind):
    rng, acc = np.random.default_rng(0), Accumulator()
    y, level = rng.integers(0, 2, 5000), rng.integers(0, 100, 5000)
    batch = {
        "scores": {"y_score": level / 100},
        "weighted scores": {"y_score": level / 100, "sample_weight": rng.random(5000)},
        "predictions": {"y_pred": level},
        "table": {"y_score": np.stack([level / 100, 1 - level / 100], axis=1)},
    }[kind]
    gc.collect()
    tracemalloc.start()
    for _ in range(400):
        acc.update(y, **batch)
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert held < 2_000_000
    assert len(pickle.dumps(acc)) < 10_000
    assert acc.evaluate().rows == 2_000_000


def test_each_row_is_looked_over_a_bounded_number_of_times(monkeypatch):
    looked_over, look = [], buffer._without_repeats
    monkeypatch.setattr(buffer, "_without_repeats", lambda batch: looked_over.append(len(batch.codes)) or look(batch))
    rng, acc = np.random.default_rng(0), Accumulator()
    for _ in range(2000):
        acc.update(rng.integers(0, 2, 512), rng.random(512))
    assert 0 < sum(looked_over) < 3 * acc.rows


WITH_IDS = {"multilabel": True}, {"y_true": [[0, 1]], "y_score": [[0.8, 0.2]], "cluster": ["a"], "id": np.array([7])}


@pytest.mark.parametrize("start", [BINARY, TABLE, NAMED, HARD, WITH_IDS])
def test_a_pickle_names_no_class_of_cutline_but_the_accumulator(start):
    named = set()

    class Watching(pickle.Unpickler):
        def find_class(self, module, name):
            named.add("numpy" if module.startswith("numpy") else name)
            return super().find_class(module, name)

    acc = Accumulator[cutline.Evaluation](**start[0])
    acc.update(**start[1])
    assert repr(Watching(io.BytesIO(pickle.dumps(acc))).load()) == repr(acc)
    assert named == {"Accumulator", "numpy"}


def test_a_pickle_of_a_newer_format_is_refused(monkeypatch):
    with monkeypatch.context() as later:
        later.setattr("cutline.results.accumulator.FORMAT", 99)
        pickled = pickle.dumps(Accumulator())
    with pytest.raises(InputError, match=r"format 99.*Upgrade cutline"):
        pickle.loads(pickled)
