"""Python's other ways to hold a number or a class give what plain ones give."""

import enum
import pickle
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse

import cutline
from cutline import Accumulator, InputError, confusion, evaluate, evaluate_multiclass, metrics

Y = [0, 0, 1, 0, 1, 0, 1, 1]
P = [0.1, 0.2, 0.35, 0.3, 0.45, 0.6, 0.7, 0.9]
GUESS = [0, 0, 0, 0, 1, 1, 1, 1]
THREE = [0, 1, 2, 1, 0, 2, 2, 1]
TABLE = np.random.default_rng(0).dirichlet([1, 1, 1], 8)
Pet = enum.Enum("Pet", {"DOG": 1, "EEL": 2, "CAT": 0}, module=__name__)


def decimals(values):
    return [Decimal(f"{value:.2f}") for value in values]


def tensors(values):
    torch = pytest.importorskip("torch")
    return pd.Series([torch.tensor(value) for value in values], dtype=object)


def bfloat16(values):
    return np.array(values, pytest.importorskip("ml_dtypes").bfloat16)


HOLDERS = {
    "decimals": decimals,
    "a Polars column of decimals": lambda values: pl.Series(decimals(values)),
    "a Series of tensors": tensors,
    "a Series of arrays": lambda values: pd.Series([*map(np.array, values)], dtype=object),
    "a sparse column": lambda values: sparse.csr_matrix(np.array(values)[:, None]),
    "a sparse vector": lambda values: sparse.coo_array(np.array(values)),
    "a sparse Series": lambda values: pd.Series(values, dtype="Sparse[float]"),
    "bfloat16": bfloat16,
}


def accumulated(*given, **options):
    acc = Accumulator()
    acc.update(*given, **options)
    return acc.evaluate()


def figures(hold):
    y, p, guess, three, counts = map(hold, (Y, P, GUESS, THREE, range(1, 9)))
    return [
        evaluate(y, p).auc,
        evaluate(y, p, counts=counts, cluster=three).estimate("auc").low,
        evaluate(y, p, sample_weight=counts).at(0.35).recall,
        evaluate(Y, P).at(0.35).predict(p).tolist(),
        evaluate(Y, P).at(0.5).value(cutline.cost(fp=1, fn=counts)),
        confusion(y, guess).matrix.tolist(),
        repr(confusion(three, guess).labels),
        evaluate_multiclass(three, TABLE).values("auc").tolist(),
        cutline.evaluate_multilabel({"a": y, "b": guess}, {"a": p, "b": p}).values("auc").tolist(),
        cutline.evaluate_groups(y, p, guess).values("auc").tolist(),
        cutline.compare(y, {"a": p, "b": counts}).pair("a", "b").value,
        accumulated(y, p, id=counts).auc,
        accumulated(y, y_pred=guess).accuracy,
        metrics.roc_auc_score(y, p),
    ]


@pytest.mark.parametrize("holder", HOLDERS)
def test_a_column_gives_what_plain_numbers_give(holder):
    assert figures(HOLDERS[holder]) == figures(list)


def test_a_decimal_as_a_threshold_a_price_or_a_class():
    ev = evaluate(Y, P)
    assert ev.at(Decimal("0.35")).threshold == 0.35
    assert ev.curve([Decimal("0.35"), Decimal(1)]).tp.tolist() == [4, 0]
    assert cutline.Rule(Decimal("0.45"), "higher", 1).predict(decimals(P)).sum() == 4
    assert evaluate([0, 1], [2**60, 2**60 + 1]).at(Decimal(2**60 + 1)).fp == 0
    for one, other in (
        (cutline.cost(fp=Decimal("0.1"), fn=Decimal(3)), cutline.cost(fp=0.1, fn=3)),
        (cutline.net_benefit(Decimal("0.2")), cutline.net_benefit(0.2)),
    ):
        assert ev.best_threshold(one).value(one) == ev.best_threshold(other).value(other)
    assert evaluate(Y, P, pos_label=Decimal("0.0")).auc == 0.125
    with pytest.raises(InputError, match="must be a number"):
        ev.at(Decimal("NaN"))
    with pytest.raises(InputError, match="look like scores"):
        confusion(Y, decimals(P))


def test_the_members_of_an_enum_are_classes_in_the_order_of_their_values():
    pets, guesses = [*map(Pet, THREE)], [*map(Pet, GUESS)]
    for found in (confusion(pets, guesses), accumulated(pd.Series(pets), y_pred=guesses)):
        assert found.labels == [Pet.CAT, Pet.DOG, Pet.EEL]
        assert (found.matrix == confusion(THREE, GUESS).matrix).all()
        assert found[Pet.DOG].recall == 1 / 3
        assert "Pet.EEL" in str(found)
    expected = evaluate_multiclass(THREE, TABLE)[2].auc
    named = {"eel": TABLE[:, 2], "cat": TABLE[:, 0], "dog": TABLE[:, 1]}
    assert evaluate_multiclass(pets, TABLE)[Pet.EEL].auc == evaluate_multiclass(pets, named)[Pet.EEL].auc == expected
    assert cutline.evaluate_groups(Y, P, pets).labels == [Pet.CAT, Pet.DOG, Pet.EEL]


def test_a_member_of_an_enum_as_the_positive_class(tmp_path):
    pets = [*map(Pet, Y)]
    with pytest.raises(InputError, match="say which class is positive"):
        evaluate(pets, P)
    ev = evaluate(pets, P, pos_label=Pet.DOG)
    assert ev.auc == evaluate(pets, P, pos_label="DOG").auc == 0.875
    ev.at(0.4).save(tmp_path / "cut.json")
    assert ev.at(cutline.load_cut(tmp_path / "cut.json")).tp == 3


def test_a_series_of_tensors_keeps_their_dtype_and_its_gaps():
    torch = pytest.importorskip("torch")
    for dtype in (torch.float32, torch.bfloat16):
        scores = pd.Series([*torch.tensor(P, dtype=dtype, requires_grad=True), None], dtype=object)
        ev = evaluate([*Y, 1], scores, missing="drop")
        assert (ev.dropped, ev.at(0.7).tp, ev.tally.score_type) == (1, 2, str(dtype).removeprefix("torch."))
    assert confusion([0, *torch.tensor(Y[1:])], GUESS).accuracy == 0.75
    with pytest.raises(InputError, match="non-numeric"):
        evaluate(Y, pd.Series(list(torch.tensor(TABLE)), dtype=object))


def test_bfloat16_is_compared_in_its_own_type():
    assert float(bfloat16(P)[6]) < 0.7
    assert evaluate(Y, bfloat16(P)).at(0.7).tp == accumulated(Y, bfloat16(P)).at(bfloat16(P)[6]).tp == 2
    found, expected = (evaluate_multiclass(THREE, table) for table in (bfloat16(TABLE), bfloat16(TABLE).astype(float)))
    assert found.values("auc").tolist() == expected.values("auc").tolist()


def test_a_sparse_table_is_not_filled_in_to_be_refused():
    with pytest.raises(InputError, match=r"y_score.tocsc\(\)\[:, \[1\]\]"):
        evaluate(Y, sparse.eye_array(200_000))
    assert evaluate(Y, sparse.csr_array(np.c_[Y, P]).tocsc()[:, [1]]).auc == 0.875


LEVELS = ["low", "unused", "mid", "high"]
GRADES = ["low", "low", "mid", "low", "high", "mid", "mid", "high"]
ORDERED = pd.Series(pd.Categorical(GRADES, LEVELS, ordered=True))


@pytest.mark.parametrize(
    "grades", [ORDERED, ORDERED.array, pl.Series(GRADES, dtype=pl.Enum(LEVELS)), pa.array(ORDERED)]
)
def test_ordered_categories_are_ranked_in_their_order(grades):
    expected = evaluate(Y, [*map(LEVELS.index, GRADES)])
    acc = Accumulator()
    acc.update(Y, grades)
    for ev in (evaluate(Y, grades), pickle.loads(pickle.dumps(acc)).evaluate()):
        assert (ev.auc, ev.best_threshold().threshold) == (expected.auc, 2)
        assert "'low', 'unused', 'mid' and 'high' were taken as the scores 0 to 3" in ev.notes[0]
    assert expected.at(3).predict(grades).tolist() == [grade == "high" for grade in GRADES]
    assert cutline.compare(Y, {"a": grades, "b": P}).pair("a", "b").value == expected.auc - 0.875


def test_categories_stand_for_ranks_only_where_that_has_one_reading():
    assert evaluate(Y, pd.cut(P, [0, 0.32, 1])).auc == 0.875
    assert evaluate(Y, pd.Categorical(P, ordered=True)).best_threshold().threshold == 0.35
    falling = pd.Series(pd.Categorical(P, sorted(P)[::-1], ordered=True))
    with pytest.raises(InputError, match=r"\.cat\.codes; by value, its \.astype\(float\)"):
        evaluate(Y, falling)
    assert (evaluate(Y, falling.cat.codes).auc, evaluate(Y, falling.astype(float)).auc) == (0.125, 0.875)
    for call in (lambda: evaluate(Y, ORDERED.cat.as_unordered()), lambda: evaluate(Y, P, sample_weight=ORDERED)):
        with pytest.raises(InputError, match="non-numeric"):
            call()
    for by_value in (falling, pd.Series(pd.Categorical([*map(str, P)], ordered=True))):  # as scikit-learn reads them
        assert metrics.brier_score_loss(Y, by_value) == metrics.brier_score_loss(Y, P)
    acc = Accumulator()
    acc.update(Y, ORDERED)
    for other in (ORDERED.cat.remove_unused_categories(), THREE):
        with pytest.raises(InputError, match="the same ordered categories"):
            acc.update(Y, other)


def test_a_rule_takes_one_score_or_a_batch_of_masks():
    cut = evaluate(Y, P).at(0.7)
    ones = (0.9, 1, Decimal("0.7"), np.float32(0.7), np.array(0.8), 0.69)
    assert [cut.predict(score) for score in ones] == [True] * 5 + [False]
    assert np.shape(cut.predict(0.9)) == ()
    assert cut.predict(np.reshape(P, (2, 2, 2))).tolist() == (np.reshape(P, (2, 2, 2)) >= 0.7).tolist()
    with pytest.raises(InputError, match="missing value"):
        cut.predict(np.nan)
