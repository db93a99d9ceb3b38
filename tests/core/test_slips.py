"""Input that is easy to pass by accident. It gives the right number or a refusal, and never a wrong number."""

import datetime
import enum
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import cutline
from cutline import (
    Accumulator,
    InputError,
    confusion,
    evaluate,
    evaluate_groups,
    evaluate_multiclass,
    evaluate_multilabel,
    metrics,
)

Y, SCORES, AUC = [0, 1, 0, 1], [0.1, 0.2, 0.3, 0.4], 0.75
CLASSES, TABLE = [0, 1, 2, 0], np.array([[0.7, 0.2, 0.1], [0.2, 0.6, 0.2], [0.1, 0.2, 0.7], [0.3, 0.5, 0.2]])
HUGE = [2**60, 2**60 + 1, 2**60 + 2, 2**60 + 3]


def test_a_class_spelled_in_two_ways_loses_no_rows():
    mixed = np.array([1, "1", 0, 0], object)
    for pair in ((mixed, Y), (Y, mixed)):
        with pytest.raises(InputError, match="different types, such as 1 and '1'"):
            confusion(*pair, labels=[0, 1])


def test_batches_may_spell_a_listed_class_differently():
    hard, soft = Accumulator(labels=[0, 1]), Accumulator(labels=[0, 1])
    for labels in ([1, 0], ["1", "0"]):
        hard.update(labels, y_pred=labels)
        soft.update(labels, [[0.2, 0.8], [0.6, 0.4]])
    assert hard.evaluate().matrix.tolist() == soft.evaluate().confusion.matrix.tolist() == [[2, 0], [0, 2]]


def test_an_arrow_dictionary_may_give_a_value_two_codes():
    labels = pa.DictionaryArray.from_arrays([0, 1, 2], ["a", "b", "a"])
    assert confusion(labels, ["a", "b", "a"]).matrix.tolist() == [[2, 0], [0, 1]]
    assert evaluate(labels, [3, 2, 1], "a").positives == 2


@pytest.mark.parametrize("header", ["p_{}", "p{}", "score of {}"])
def test_headers_in_another_order_are_refused(header):
    frame = pd.DataFrame(TABLE, columns=[header.format(label) for label in range(3)])
    truth = pd.get_dummies(pd.Series(CLASSES), prefix="y")
    calls = [
        lambda scores: evaluate_multiclass(CLASSES, scores)[2].auc,
        lambda scores: evaluate_multiclass(CLASSES, scores, labels=[0, 1, 2])[2].auc,
        lambda scores: metrics.roc_auc_score(CLASSES, scores, multi_class="ovr", average=None)[2],
        lambda scores: metrics.roc_auc_score(truth, scores, average=None)[2],
        lambda scores: Accumulator().update(CLASSES, scores) or 1,
    ]
    for call in calls:
        assert call(frame) == 1
        with pytest.raises(InputError, match="taken by position"):
            call(frame.iloc[:, ::-1])
    assert [evaluate_multilabel(truth, scores)["y_2"].auc for scores in (frame, frame.iloc[:, ::-1])] == [1, 1]


def test_a_prefix_ends_before_the_names_of_the_classes():
    with pytest.raises(InputError, match="taken by position"):
        evaluate_multiclass(["cat", "cow"], {"p_cow": [0.1, 0.9], "p_cat": [0.9, 0.1]}, labels=["cat", "cow"])


def test_polars_default_headers_name_no_class():
    assert evaluate_multiclass(CLASSES, pl.DataFrame(TABLE[:, ::-1]), labels=[2, 1, 0]).accuracy == 0.75


def test_a_set_cannot_order_the_classes():
    with pytest.raises(InputError, match="labels= is a set"):
        evaluate_multiclass(list("abca"), TABLE, labels=set("abc"))


def test_each_column_of_a_dict_has_its_index_checked():
    columns = {0: TABLE[:, 0], 1: pd.Series(TABLE[:, 1]), 2: pd.Series(TABLE[:, 2])[::-1]}
    with pytest.raises(InputError, match=r"y_score\[1\] and y_score\[2\] hold the same keys"):
        evaluate_multiclass(CLASSES, columns)
    with pytest.raises(InputError, match="y_true and y_score hold the same keys"):
        evaluate_multiclass(pd.Series(CLASSES)[::-1], columns | {2: TABLE[:, 2]})


INDEXES = [
    pd.RangeIndex(4),
    *(pd.Index([0, 1, 2, 3], dtype=dtype) for dtype in ("Int64", "int64[pyarrow]", "uint8", "category", float)),
    pd.Index([5, 9, 7, 2]),
    pd.Index([7, None, 8, 9], dtype="Int64"),
    pd.Index(list("abcd")),
    pd.CategoricalIndex(list("abcd"), list("zdcba")),
    pd.date_range("2020", periods=4),
    pd.MultiIndex.from_product([[0, 1], [0, 1]]),
    pd.MultiIndex.from_product([[0, 1], [0, 1], [0]]),
]


@pytest.mark.parametrize("one", INDEXES, ids=range(len(INDEXES)))
def test_two_indexes_pair_by_position_if_they_agree_or_one_is_the_default(one):
    for other in INDEXES:
        y, scores = pd.Series(Y, one), pd.Series(SCORES, other)
        if set(one) == set(other) or any(index is default for index in (one, other) for default in INDEXES[:4]):
            assert evaluate(y, scores).auc == AUC
        else:
            with pytest.raises(InputError, match=r"different keys.*to_numpy"):
                evaluate(y, scores)
            assert evaluate(y, scores.to_numpy()).auc == AUC
        if set(one) == set(other):
            with pytest.raises(InputError, match=r"another order \(2 rows, first at position 1\)"):
                evaluate(y, scores.iloc[[0, 2, 1, 3]])


@pytest.mark.parametrize("gap", [None, np.nan])
def test_a_gap_in_a_list_rounds_no_other_value(gap):
    assert evaluate([*Y, 0], [*HUGE, gap], missing="drop").auc == AUC
    assert confusion([*HUGE, gap], [*HUGE[::-1], 0], missing="drop").accuracy == 0


@pytest.mark.parametrize("first", [None, np.float32("inf")])
def test_a_list_of_float32_stays_float32(first):
    assert evaluate([0, 1, 0], [first, *np.float32([0.7, 0.1])], missing="drop").at(0.7).tp == 1


@pytest.mark.parametrize("scores", [[0.5, *np.array(HUGE[1:])], [0, 1, 2, 10**400]])
def test_whole_numbers_that_a_float_would_round_are_refused(scores):
    with pytest.raises(InputError, match="no one dtype"):
        evaluate(Y, scores)


def test_huge_whole_numbers_beside_a_column_of_floats_are_refused():
    with pytest.raises(InputError, match="no one dtype"):
        evaluate_multiclass(Y, {0: SCORES, 1: HUGE})


@pytest.mark.parametrize("make", [pd.Series, pl.Series, pa.array, lambda rows: pd.Series(map(np.array, rows))])
def test_a_column_of_lists_is_a_table(make):
    assert evaluate_multiclass(CLASSES, make(TABLE.tolist())).accuracy == 0.75


def test_a_list_of_tensors_may_need_gradients():
    torch = pytest.importorskip("torch")
    scores, table = (list(torch.tensor(given, requires_grad=True).bfloat16()) for given in (SCORES, TABLE))
    assert evaluate(list(torch.tensor(Y)), scores).at(0.3).fp == 1
    assert evaluate_multiclass(CLASSES, table, labels=list(torch.arange(3)))[torch.tensor(2)].auc == 1
    assert metrics.top_k_accuracy_score(CLASSES, table, k=1) == 0.75
    with pytest.raises(InputError, match="concatenate"):
        evaluate(Y, [torch.ones(3), torch.ones(1)])


def test_dates_in_nanoseconds_stay_dates():
    months = pd.Series(pd.to_datetime(["2020-01", "2020-01", "2020-02", None])).astype("datetime64[ns]")
    groups = evaluate_groups(Y, SCORES, months, missing="drop")
    assert groups.labels == [datetime.datetime(2020, 1, 1), datetime.datetime(2020, 2, 1)]


def test_a_list_of_one_name_is_that_column():
    assert evaluate_groups("y", "p", ["g"], data={"y": Y, "p": SCORES, "g": list("aabb")}).labels == ["a", "b"]


def test_improper_probabilities_are_placed_in_the_input(tmp_path):
    path = tmp_path / "scores.csv"
    path.write_text("y,p_a,p_b\n,0.5,0.5\na,0.5,0.5\nb,0.5,0.7\n")
    from_file = evaluate_multiclass("y", "p_*", data=path, missing="drop")
    accumulator = Accumulator()
    accumulator.update([0] * 70_000 + [1], [[0.5, 0.5]] * 70_000 + [[0.5, 0.7]])
    for result, place in [
        (from_file, "the row at line 4"),
        (evaluate_multiclass([0, 0, 1], [[1, 1], [1, 0], [0.5, 0.7]], counts=[0, 1, 1]), "the row at position 2"),
        (pickle.loads(pickle.dumps(from_file)), "one row"),
        (accumulator.evaluate(), "one row"),
    ]:
        with pytest.raises(InputError, match=f"but {place}.* sums to 1.2 "):
            _ = result.log_loss


FRAME = pd.DataFrame({"y": Y, "p": SCORES, "g": list("aabb")})
SLIPS = {
    "pos_label= must be one class": lambda: evaluate(Y, SCORES, np.ones(4)),
    "must be a list of classes": lambda: confusion(Y, Y, labels=[[0, 1]]),
    "argmax": lambda: confusion(CLASSES, TABLE),
    r"reshape\(-1\)": lambda: evaluate(np.ones((2, 2, 2)), np.ones(8)),
    "names 2 columns": lambda: evaluate("y", ["p", "y"], data=FRAME),
    "GroupBy, not a column": lambda: evaluate_groups(Y, SCORES, FRAME.groupby("g")),
    "LazyFrame, not a column": lambda: evaluate_multiclass(CLASSES, pl.DataFrame(TABLE).lazy()),
    "non-numeric": lambda: evaluate(Y, pd.Series(list(TABLE))),
    "have no order": lambda: confusion(*[list(enum.Enum("Pet", {"cat": 1, "dog": "two"}))] * 2),
    "most is -1": lambda: confusion(Y, Y).most_confused(-1),
    r"use at\(\)": lambda: evaluate(Y, SCORES).curve(0.5),
    "missing is 'skip'": lambda: Accumulator(missing="skip"),
    "look like scores": lambda: Accumulator(labels=[0, 1]).update(Y, SCORES),
}


@pytest.mark.parametrize("words", SLIPS)
def test_a_slip_is_named(words):
    with pytest.raises(InputError, match=words):
        SLIPS[words]()


def test_a_metric_of_one_class_says_where_to_find_it():
    with pytest.raises(AttributeError, match=r"average\('f1'\)"):
        _ = confusion(Y, Y).f1


def test_padding_is_left_out_by_a_count_of_zero():
    y, accumulator = np.array([0, 1, 2, -100]), Accumulator()
    accumulator.update(y, TABLE, counts=y != -100)
    assert (accumulator.rows, accumulator.evaluate().accuracy) == (3, 1)


def test_a_batch_may_use_few_of_its_categories():
    labels, accumulator = pd.Series(["d", "b", None, "a"], dtype=pd.CategoricalDtype(list("edcba"))), Accumulator()
    for batch in (labels[:2], labels[2:3], labels[2:]):
        accumulator.update(batch, y_pred=batch, missing="drop")
    cm = accumulator.evaluate()
    assert (cm.labels, cm.accuracy, cm.dropped) == (["a", "b", "d"], 1, 2)


def test_editing_a_matrix_cannot_change_its_result():
    cm = confusion(Y, Y)
    for array in (cm.matrix, cm.support):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 0
    assert metrics.confusion_matrix(Y, Y).flags.writeable


@pytest.mark.parametrize(("mark", "first"), [(-1, 0), (9, 0), (99, 0), (-1, 1)])
def test_a_mark_for_unlabelled_rows_is_asked_about(mark, first):
    true, predicted = [first, first + 1, mark, first + 1], [first, first + 1, first, first]
    with pytest.raises(cutline.InputError, match=f"ignore_index={mark}. If all are classes, list them all as labels="):
        cutline.confusion(true, predicted)
    assert cutline.confusion(true, predicted, ignore_index=mark).accuracy == 2 / 3
    assert cutline.confusion(true, predicted, labels=sorted(set(true))).accuracy == 1 / 2


def test_a_class_that_a_weak_model_never_gives_is_still_a_class():
    assert cutline.confusion([0, 1, 2, 1], [0, 1, 0, 0]).accuracy == 1 / 2


@pytest.mark.parametrize("mark", ["?", ".", "<NA>", "\\N"])
def test_among_numbers_a_file_s_marks_of_a_gap_are_missing(tmp_path, mark):
    (tmp_path / "a.csv").write_text(f"y,guess\n0,0\n1,1\n{mark},0\n2,1\n2,2\n")
    assert cutline.confusion("y", "guess", data=tmp_path / "a.csv", missing="drop").accuracy == 3 / 4


def test_a_file_that_counts_one_column_from_1_is_refused(tmp_path):
    (tmp_path / "a.csv").write_text("y,guess\n" + "1,0\n2,1\n3,2\n" * 2)
    with pytest.raises(cutline.InputError, match="Count both from the same number"):
        cutline.confusion("y", "guess", data=tmp_path / "a.csv")
    assert cutline.confusion("y", "guess", data=tmp_path / "a.csv", labels=[0, 1, 2, 3]).accuracy == 0


@pytest.mark.parametrize(
    ("names", "headers"), [(["cats", "dogs"], ["dog_prob", "cat_prob"]), (["cat", "dog"], ["pdog", "pcat"])]
)
def test_columns_whose_names_hint_at_another_order_are_not_paired_by_position(names, headers):
    truth, scores = dict(zip(names, [[0, 1], [1, 0]])), dict(zip(headers, [[0.9, 0.1], [0.1, 0.9]]))
    with pytest.raises(cutline.InputError, match="Name them alike"):
        cutline.evaluate_multilabel(truth, scores)
    assert cutline.evaluate_multilabel(truth, dict(reversed(scores.items()))).value("macro_auc") == 1
