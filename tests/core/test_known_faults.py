"""Inputs that evaluation tools commonly get wrong, each small enough to check by hand."""

import math
import tracemalloc
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import cutline
from cutline import Counts, InputError, confusion, evaluate, evaluate_multiclass

INF, NAN = math.inf, math.nan


def close(fraction):
    return pytest.approx(float(Fraction(fraction)), abs=1e-15)


def cells(counts):
    return counts.tp, counts.fp, counts.fn, counts.tn


def test_scores_outside_zero_and_one_are_not_squashed():
    ev = evaluate([0, 1, 0, 1, 1], [40, 41, 42, 43, 44])
    assert (ev.auc, ev.average_precision, ev.best_threshold().threshold) == (5 / 6, close("11/12"), 43)


def test_close_scores_stay_apart():
    ev = evaluate([0, 1, 0, 1], [0.5 + i * 1e-12 for i in range(4)])
    assert (len(ev.curve()), ev.auc) == (4, 3 / 4)


@pytest.mark.parametrize("make", [list, np.array, lambda s: np.array(s, np.uint64), lambda s: pd.array(s, "Int64")])
def test_huge_integers_stay_exact(make):
    ev = evaluate([0, 1, 0, 1], make([2**60 + i for i in range(4)]))
    assert (ev.auc, ev.best_threshold().threshold) == (3 / 4, 2**60 + 3)
    assert cells(ev.at(2**60 + 1)) == (2, 1, 0, 1)


@pytest.mark.parametrize("tiles", [1, 50_000])
def test_the_two_zeros_tie(tiles):
    ev = evaluate(np.tile([1, 0, 1, 0], tiles), np.tile([0.0, -0.0, 0.5, 0.25], tiles))
    assert (len(ev.curve()), ev.auc, ev.at(0.0).flagged) == (3, 5 / 8, 4 * tiles)


def test_infinities_rank_and_tie():
    ev = evaluate([1, 1, 0, 1, 0, 0], [INF, INF, INF, 0.3, 0.2, -INF])
    assert (ev.auc, ev.average_precision, ev.at(INF).flagged) == (7 / 9, close("25/36"), 3)


def test_a_tie_is_one_point_of_the_curve():
    ev = evaluate([1, 0, 1, 0, 0], [0.9, 0.9, 0.6, 0.6, 0.1])
    assert (ev.auc, ev.average_precision) == (2 / 3, 1 / 2)
    assert list(zip(*ev.curve().roc())) == [(0, 0), (1 / 3, 1 / 2), (2 / 3, 1), (1, 1)]
    level = evaluate([1, 0, 1, 0, 0], [0.3] * 5)
    assert (level.auc, level.average_precision) == (1 / 2, 2 / 5)


def test_a_low_auc_is_noted_and_not_flipped():
    ev = evaluate([1, 1, 0, 1, 0, 0], [0.1, 0.2, 0.3, 0.4, 0.5, 0.6])
    assert ev.auc == 1 / 9 and "reversed" in ev.notes[0]
    assert (ev.gini, ev.ks) == (-7 / 9, 2 / 3)


def test_hard_predictions_as_scores_are_noted():
    ev = evaluate([1, 1, 1, 0, 0, 0, 0], [1, 1, 0, 1, 0, 0, 0])
    assert ev.auc == 17 / 24 and "balanced accuracy" in ev.notes[0]


def test_small_scores_are_not_binned():
    assert evaluate([0, 0, 0, 1, 0, 1], [0.0001 * i for i in range(1, 7)]).auc == 7 / 8


def test_counts_outgrow_float32():
    rows = 2**24 + 4
    y, scores = np.ones(rows, bool), np.full(rows, 0.75, np.float32)
    y[-1], scores[-1] = False, 0.25
    ev = evaluate(y, scores)
    assert (ev.auc, cells(ev.at(0.75))) == (1, (16_777_219, 0, 0, 1))
    weights = np.float32([2**24, 1, 1, 1, 1, 1])
    ev = evaluate([1, 1, 1, 1, 1, 0], [0.9, 0.5, 0.4, 0.3, 0.2, 0.6], sample_weight=weights)
    assert (ev.positives, ev.auc) == (16_777_220, 4194304 / 4194305)


def test_pairs_outgrow_int64():
    ev = evaluate([1, 0, 1, 0], [0.9, 0.7, 0.5, 0.3], counts=[10**12] * 4)
    assert (ev.auc, ev.rows) == (3 / 4, 4 * 10**12)


def test_products_of_counts_do_not_overflow():
    sizes = [60_000, 10_000, 20_000, 70_000]
    cm = confusion(np.int32([1, 0, 1, 0]).repeat(sizes), np.int32([1, 1, 0, 0]).repeat(sizes))
    arrays = Counts(**{cell: np.int32([size]) for cell, size in zip(("tp", "fp", "fn", "tn"), sizes)})
    for table in (cm, cm[1], arrays):
        assert (table.mcc, table.kappa) == (pytest.approx(5 / math.sqrt(63), abs=1e-15), 5 / 8)


def test_many_classes_need_no_dense_matrix():
    labels = np.arange(100_000)
    tracemalloc.start()
    cm = confusion(labels, labels // 2 * 2)
    figures = cm.accuracy, cm.average("recall"), cm.average("f1")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert figures == (1 / 2, 1 / 2, pytest.approx(1 / 3)) and peak < 100e6
    with pytest.raises(InputError, match="past the limit"):
        _ = cm.matrix


def test_missing_values_are_refused():
    with pytest.raises(InputError, match=r"^y_score has 1 missing value, at position 0\. .*missing='drop'"):
        evaluate([1, 0, 1, 0], [NAN, 0.2, 0.7, 0.4])
    with pytest.raises(InputError, match=r"^y_true has 1 missing value, at position 1\."):
        evaluate([1, None, 0, 1, 0], [0.9, 0.8, 0.3, 0.6, 0.1])


@pytest.mark.parametrize(("usual", "rare"), [(1, 2), ("ok", "fraud")])
def test_the_positive_class_is_not_guessed(usual, rare):
    y, scores = [usual, usual, rare, usual, rare], [0.1, 0.3, 0.4, 0.6, 0.8]
    with pytest.raises(InputError, match="pos_label") as refusal:
        evaluate(y, scores)
    assert repr(usual) in str(refusal.value) and repr(rare) in str(refusal.value)
    for positive, auc, average in ((rare, 5 / 6, "5/6"), (usual, 1 / 6, "8/15")):
        ev = evaluate(y, scores, pos_label=positive)
        assert (ev.auc, ev.average_precision, ev.pos_label) == (auc, close(average), positive)


def test_a_zero_weight_is_an_absent_row():
    ev = evaluate([0, 1, 0, 1, 0], [0.95, 0.8, 0.6, 0.4, 0.2], sample_weight=[0, 1, 1, 2, 1])
    assert (ev.auc, ev.average_precision, ev.curve().threshold[0]) == (2 / 3, close("5/6"), 0.8)


def test_a_negative_weight_is_refused():
    with pytest.raises(InputError, match="sample_weight has 1 negative value, at position 2: -1"):
        evaluate([1, 0, 1, 0], [0.9, 0.7, 0.5, 0.3], sample_weight=[2, 1, -1, 1])


def test_indexes_in_another_order_are_refused():
    y, scores = pd.Series([0, 0, 1, 1], list("abcd")), pd.Series([0.9, 0.8, 0.2, 0.1], list("dcba"))
    with pytest.raises(InputError, match=r"same keys in another order.*reindex.*to_numpy"):
        evaluate(y, scores)
    assert (evaluate(y, scores.reindex(y.index)).auc, evaluate(y, scores.to_numpy()).auc) == (1, 0)


def test_without_positives_the_areas_are_undefined():
    ev = evaluate([0, 0, 0], [0.2, 0.5, 0.7])
    assert np.isnan([ev.auc, ev.average_precision, ev.gini, ev.ks, ev.at(0.5).recall]).all()
    assert ev.at(0.5).specificity == 1 / 3
    assert "no positives" in ev.estimate("auc").note and "no positives" in ev.at(0.5).estimate("recall").note


def test_without_flags_precision_is_undefined_but_f1_is_zero():
    cm = confusion([1, 0, 1, 0], [0, 0, 0, 0])
    assert np.isnan([cm[1].precision, cm[1].mcc, cm.mcc]).all()
    assert (cm[1].recall, cm[1].f1) == (0, 0)
    assert "nothing predicted positive" in cm[1].estimate("precision").note


def test_a_score_at_the_threshold_is_flagged_everywhere():
    y, scores = [1, 1, 0, 0], [0.75, 0.5, 0.5, 0.25]
    ev = evaluate(y, scores)
    assert cells(ev.at(0.5)) == cells(confusion(y, ev.at(0.5).predict(scores))[1]) == (2, 1, 0, 1)
    assert [column[1] for column in cells(ev.curve())] == [2, 1, 0, 1]
    assert cells(evaluate(y, scores, direction="lower").at(0.5)) == (1, 2, 1, 0)


def test_a_typed_threshold_takes_the_scores_type():
    assert cells(evaluate([1, 1, 0, 0], np.float32([0.9, 0.7, 0.6, 0.1])).at(0.7)) == (2, 0, 0, 2)
    assert evaluate([1, 0], [3, 2]).at(2.5).flagged == 1
    assert [evaluate([1, 0], np.uint8([3, 2])).at(t).flagged for t in (-INF, -1, 300, INF)] == [2, 2, 0, 0]


ROWS = [(0.7, 0.2, 0.1), (0.2, 0.6, 0.2), (0.1, 0.2, 0.7), (0.5, 0.3, 0.2), (0.3, 0.4, 0.3), (0.2, 0.3, 0.5)]
ORDER = ["low", "mid", "high"]


def test_columns_are_matched_to_classes_by_name_or_list():
    frame = pd.DataFrame(ROWS, columns=ORDER)
    for scores, labels in ((frame, None), (ROWS, ORDER), (frame, ORDER[::-1]), (frame.add_prefix("p_"), ORDER)):
        assert evaluate_multiclass(ORDER * 2, scores, labels).values("auc").tolist() == [1, 1, 1]
    assert "'high', 'low' and 'mid'" in evaluate_multiclass(ORDER * 2, ROWS).notes[0]
    for named in (frame.add_prefix("p_"), frame.rename(columns=str.title)):
        mc = evaluate_multiclass(ORDER * 2, named.iloc[:, ::-1])
        assert (mc.labels, mc.values("auc").tolist()) == (ORDER[::-1], [1, 1, 1])
    with pytest.raises(InputError, match="cannot tell which class"):
        evaluate_multiclass(ORDER * 2, frame.add_suffix("er"))


def test_no_hidden_softmax():
    rows = [(2, 1, 0), (1, 3, 0), (0, 0, 1), (3, 2, 5)]
    mc = evaluate_multiclass([0, 1, 2, 0], rows)
    assert (mc.values("auc").tolist(), mc.average("auc")) == ([1, 1, 2 / 3], close("8/9"))
    assert "sum to 1" in mc.notes[0]
    with pytest.raises(InputError, match="position 0"):
        _ = mc.log_loss
    assert evaluate_multiclass([0, 1, 2, 0], rows, logits=True).log_loss == pytest.approx(0.8247, abs=1e-4)


def test_an_absent_class_is_named_and_left_out():
    mc = evaluate_multiclass([0, 0, 1, 1], [(0.8, 0.1, 0.1), (0.6, 0.3, 0.1), (0.2, 0.7, 0.1), (0.1, 0.6, 0.3)])
    assert math.isnan(mc[2].auc) and math.isnan(mc.confusion[2].f1)
    assert (mc.average("auc"), mc.average("f1"), mc.auc_one_vs_one, mc.left_out("auc")) == (1, 1, 1, [2])
    assert "class 2, and left out" in mc.notes[0]


def test_beta_above_one_favours_recall():
    table = Counts(tp=9, fp=9, fn=1, tn=81)
    assert table.precision < table.fbeta(0.5) < table.f1 < table.value(cutline.fbeta(2)) < table.recall
