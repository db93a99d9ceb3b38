from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from cutline import InputError, confusion, evaluate, evaluate_groups, evaluate_multiclass, evaluate_multilabel

Y, WORDS, SCORES, AUC = [0, 1, 0, 1, 1], ["no", "yes", "no", "yes", "yes"], [40, 41, 42, 43, 44], 5 / 6


def read_only(values):
    array = np.array(values)
    array.flags.writeable = False
    return array


ANY_VALUES = {
    "list": list,
    "tuple": tuple,
    "iterator": iter,
    "array": np.array,
    "objects": lambda values: np.array(values, object),
    "strided": lambda values: np.repeat(np.array(values), 2)[::2],
    "read-only": read_only,
    "one column": lambda values: np.array(values)[:, None],
    "pandas": pd.Series,
    "pandas nullable": lambda values: pd.Series(pd.array(values)),
    "pandas objects": lambda values: pd.Series(values, dtype=object),
    "pandas categorical": lambda values: pd.Series(values, dtype="category"),
    "bare categorical": pd.Categorical,
    "pandas on arrow": lambda values: pd.Series(pd.arrays.ArrowExtensionArray(pa.array(values))),
    "pandas index": pd.Index,
    "pandas frame": lambda values: pd.DataFrame({"a": values}),
    "polars": pl.Series,
    "polars frame": lambda values: pl.DataFrame({"a": values}),
    "arrow": pa.array,
    "arrow chunks": lambda values: pa.chunked_array([pa.array(values)[:2], pa.array(values)[2:]]),
    "arrow dictionary": lambda values: pa.array(values).dictionary_encode(),
}
containers = pytest.mark.parametrize("make", ANY_VALUES.values(), ids=ANY_VALUES)


@containers
@pytest.mark.parametrize("labels", [Y, WORDS, [bool(y) for y in Y], [float(y) for y in Y], [2 * y - 1 for y in Y]])
def test_every_container_gives_the_same_answer(make, labels):
    ev = evaluate(make(labels), make(SCORES), sample_weight=make([2] * 5))
    assert (ev.auc, ev.pos_label, ev.neg_label) == (AUC, labels[1], labels[0])
    assert confusion(make(labels), make(labels[::-1])).matrix.tolist() == [[1, 1], [1, 2]]


@containers
@pytest.mark.parametrize("labels", [Y, WORDS, [bool(y) for y in Y]])
def test_every_container_shows_its_gaps(make, labels):
    y, scores = [*labels, None, labels[0]], [*SCORES, 1, None]
    with pytest.raises(InputError, match=r"y_true has 1 missing value, at position 5; y_score .* position 6"):
        evaluate(make(y), make(scores))
    ev = evaluate(make(y), make(scores), missing="drop")
    assert (ev.auc, ev.rows, ev.dropped, ev.notes) == (AUC, 5, 2, ["Dropped 2 rows with a missing value."])


@pytest.mark.parametrize("dtype", [*np.typecodes["AllInteger"], *np.typecodes["Float"], ">f8", ">i4"])
def test_every_real_dtype(dtype):
    ev = evaluate(np.array(Y, dtype), np.array(SCORES, dtype), counts=np.ones(5, dtype))
    assert (ev.auc, ev.best_threshold().threshold, ev.at(43).tp) == (AUC, 43, 2)


@pytest.mark.parametrize(
    "scores",
    [
        [Decimal(score) for score in SCORES],
        pl.Series([Decimal(score) for score in SCORES]),
        pa.array([Decimal(score) for score in SCORES]),
        np.ma.array(SCORES),
        range(40, 45),
        pd.Series(SCORES, dtype="Sparse[float]"),
    ],
)
def test_rarer_columns_of_numbers(scores):
    assert evaluate(Y, scores).auc == AUC


@pytest.mark.parametrize(
    "labels",
    [
        ["no", "yes", np.nan, "yes", "no"],
        [np.nan, "yes", "no", "yes", "no"],
        ["no", "yes", pd.NA, "yes", "no"],
        ["no", "yes", pd.NaT, "yes", "no"],
        np.ma.array(Y, mask=[0, 0, 1, 0, 0]),
        pl.Series(["no", "yes", None, "yes", "no"], dtype=pl.Categorical),
        pl.Series([0, 1, float("nan"), 1, 0], dtype=pl.Float64),
    ],
)
def test_rarer_gaps(labels):
    with pytest.raises(InputError, match="y_true has 1 missing value"):
        evaluate(labels, SCORES)


@pytest.mark.parametrize("pair", [("No", "YES"), ("FALSE", "True"), ("negative", "Positive"), ("음성", "양성"), "01"])
def test_labels_that_imply_the_positive_class(pair):
    assert evaluate([pair[y] for y in Y], SCORES).pos_label == pair[1]
    assert evaluate([pair[0]] * 5, SCORES).positives == 0
    assert evaluate([pair[1]] * 5, SCORES).positives == 5


@pytest.mark.parametrize("make", [np.array, pl.Series])
def test_long_text_with_a_class_that_a_sample_misses(make):
    labels = np.array(["a", "c"] * 10_000)
    labels[1] = "b"
    assert confusion(make(labels), make(labels)).support.tolist() == [10_000, 1, 9_999]


def test_unused_categories_are_not_classes_and_an_order_is_kept():
    kind = pd.CategoricalDtype(["low", "unused", "high"], ordered=True)
    labels = pd.Series(["low", "high", "low", "high", "high"], dtype=kind)
    assert evaluate(labels, SCORES, pos_label="high").auc == AUC
    assert confusion(labels, labels).labels == evaluate_groups(Y, SCORES, labels).labels == ["low", "high"]


@pytest.mark.parametrize("make", [dict, pd.DataFrame, pl.DataFrame, pl.LazyFrame, pa.table])
def test_columns_by_name(make):
    data = make({"y": WORDS, "p": SCORES, "w": [2, 1, 1, 1, 1], "q_no": [1, 0, 1, 0, 0], "q_yes": [0, 1, 0, 1, 0]})
    assert evaluate("y", "p", data=data, counts="w").auc == 8 / 9
    assert evaluate_multiclass("y", "q_*", data=data).values("auc").tolist() == [1, 5 / 6]
    with pytest.raises(InputError, match=r"no column 'q_n'\. Did you mean 'q_no'"):
        evaluate("y", "q_n", data=data)


REFUSALS = [
    (lambda: evaluate(Y, SCORES[:4]), "y_true has 5 rows but y_score has 4"),
    (lambda: evaluate([], []), "y_true has no rows"),
    (lambda: evaluate("y", "p"), "pass its frame or file as data="),
    (lambda: evaluate(Y, np.ones((5, 2))), r"shape \(5, 2\).*\[:, 1\]"),
    (lambda: evaluate(Y, [[1], [2, 3], 4, 5, 6]), "different lengths"),
    (lambda: evaluate(set(Y), SCORES), "no order of rows"),
    (lambda: evaluate(Y, [1, 2, "3", 4, 5]), "1 non-numeric value, at position 2: '3'"),
    (lambda: evaluate(Y, pl.Series(list("12345"))), "5 non-numeric values, first at position 0"),
    (lambda: evaluate(Y, np.array(SCORES, complex)), "complex128 values, but must hold real numbers"),
    (lambda: evaluate(Y, np.array(SCORES, "M8[s]")), "must hold real numbers"),
    (lambda: evaluate(Y, [2**60 + 1, 0.5, 1, 2, 3]), "no one dtype can keep apart"),
    (lambda: evaluate([0.1, 0.2, 0.3, 0.4, 0.5], Y), "are labels and scores swapped"),
    (lambda: evaluate([0, 1, 2, 1, 0], SCORES), "3 classes.*The rarest, 2, is first at position 2"),
    (lambda: evaluate([0, 1, 2, 1, 0], SCORES, pos_label=1), "3 classes.*But 2, first at position 2, looks like a"),
    (lambda: evaluate([0, 1, -1, 1, 0], SCORES), "3 classes"),
    (lambda: evaluate(["no", "true", "no", "no", "no"], SCORES), "say which class is positive"),
    (lambda: evaluate(WORDS, SCORES, pos_label="y"), "pos_label='y' is not in y_true, which holds 'no' and 'yes'"),
    (lambda: evaluate(Y, SCORES, direction="up"), "'higher' or 'lower'"),
    (lambda: evaluate(Y, SCORES, missing="ignore"), "'raise' or 'drop'"),
    (lambda: evaluate(Y, [None] * 5, missing="drop"), "no rows are left"),
    (lambda: evaluate(Y, SCORES, counts=[0] * 5), "no rows are left: each has a weight of zero"),
    (lambda: evaluate(Y, SCORES, counts=[0, 1, 1.5, 1, 1]), "fractional value, at position 2: 1.5.*sample_weight"),
    (lambda: evaluate(Y, SCORES, counts=[2**62] * 5), r"limit of 2\*\*53"),
    (lambda: evaluate(Y, SCORES, sample_weight=[1, np.inf, 1, 1, 1]), "at position 1: inf"),
    (lambda: evaluate(Y, SCORES, sample_weight=[1, np.nan, 1, 1, 1]), "sample_weight has 1 missing value"),
    (lambda: evaluate(Y, SCORES).at(np.nan), "must be a number"),
    (lambda: evaluate(Y, SCORES).brier, "needs probabilities, but the scores run from 40 to 44"),
    (lambda: evaluate(Y, SCORES).estimate("recall"), "recall needs a threshold"),
    (lambda: evaluate(Y, SCORES).best_threshold("recal"), "Did you mean 'recall'"),
    (lambda: confusion(Y, [0, 1, 2, 2, 1], labels=[0, 1]), "y_pred has 2 unlisted labels, first at position 2: 2"),
    (lambda: confusion(Y, Y, labels=[0, 1, 1]), "each class once"),
    (lambda: confusion(Y, ["0", "1", "0", "1", "1"]), "of different types"),
    (lambda: confusion(Y, [0.1, 0.9, 0.2, 0.8, 0.7]), "look like scores"),
    (lambda: evaluate_groups([0, 1] * 60_000, range(120_000), range(120_000)), "120,000 groups.*Is it an id"),
    (lambda: evaluate_multiclass([0, 1, 5], np.eye(3), labels=[0, 1, 2]), "1 unlisted label, at position 2: 5"),
    (lambda: evaluate_multiclass([0, 1], [[1, 0], [np.nan, 1]]), "y_score has 1 missing value, at position 1"),
    (lambda: evaluate_multiclass([0, 1], [[np.inf, 0], [0, 1]], logits=True), "infinite logits"),
    (lambda: evaluate_multilabel([[0, 2]], [[0.1, 0.2]]), "must hold 0 and 1"),
    (lambda: evaluate_multilabel({"a": [1], "b": [0]}, {"a": [1], "c": [0]}), "only partly match"),
]


@pytest.mark.parametrize(("call", "message"), REFUSALS, ids=[message for _, message in REFUSALS])
def test_bad_input_is_refused_with_its_cause(call, message):
    with pytest.raises(InputError, match=message):
        call()


@pytest.mark.parametrize("rows", [50, 200_000])
@pytest.mark.parametrize("digits", [1, 12])
@pytest.mark.parametrize("weighted", [False, True])
def test_a_result_owns_its_data(rows, digits, weighted):
    def inputs():
        rng = np.random.default_rng(0)
        y, scores = rng.random((rows, 3)) < 0.5, rng.random((rows, 3)).round(digits)
        return y, scores, rng.integers(0, 3, rows), rng.random(rows) if weighted else None

    def results(y, scores, classes, weights):
        return (
            evaluate(y[:, 0], scores[:, 0], sample_weight=weights),
            evaluate_groups(y[:, 0], scores[:, 0], classes, sample_weight=weights),
            evaluate_multiclass(classes, scores, sample_weight=weights),
            evaluate_multilabel(y, scores, sample_weight=weights),
        )

    def figures(ev, *collections):
        kept = ev.tally.rows("this test")
        areas = [collection.average("auc", average) for collection in collections for average in ("macro", "micro")]
        return ev.auc, kept.scores.tolist(), kept.positive.tolist(), areas

    given = inputs()
    made = results(*given)
    for array in given:
        if array is not None:
            array[:] = 1
    assert figures(*made) == figures(*results(*inputs()))


def test_a_dask_column_is_not_fetched_unasked():
    dd = pytest.importorskip("dask.dataframe", reason="the dask extra is not installed")
    with pytest.raises(InputError, match="pass its frame as data="):
        evaluate(Y, dd.from_pandas(pd.Series(SCORES), npartitions=2))


def test_tensors_that_cannot_be_sorted_are_refused():
    torch = pytest.importorskip("torch", reason="torch is not installed")
    scores = torch.tensor(SCORES, dtype=torch.float32)
    for tensor in (scores.to_sparse(), scores.to(torch.float8_e4m3fn)):
        with pytest.raises(InputError, match="to_dense"):
            evaluate(Y, tensor)
