"""Input with two readings is asked about, and the advice in each question leads to the right number."""

import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as reference

import cutline
from cutline import Accumulator, InputError, confusion, evaluate, evaluate_multiclass, evaluate_multilabel, metrics

RNG = np.random.default_rng(0)
Y = RNG.integers(0, 2, 200)
MARGIN = RNG.normal(2 * Y - 1)
P = 1 / (1 + np.exp(-MARGIN))
AUC = reference.roc_auc_score(Y, P)
THREE = RNG.integers(0, 3, 200)
TABLE = RNG.normal(2.5 * np.eye(3)[THREE])
GUESS, PADDED = TABLE.argmax(axis=1), RNG.random(200) < 0.3
ACCURACY = (GUESS == THREE)[~PADDED].mean()
LEFT_OUT = f"Left out {PADDED.sum()} rows whose label is to be ignored."


@pytest.mark.parametrize("pad", [-100, -1, 255, -999, 65535])
@pytest.mark.parametrize("as_text", [False, True])
def test_padding_is_asked_about_and_can_be_ignored(pad, as_text):
    y, guess = (labels.astype(str if as_text else int) for labels in (np.where(PADDED, pad, THREE), GUESS))
    for call in (lambda **more: confusion(y, guess, **more), lambda **more: evaluate_multiclass(y, TABLE, **more)):
        with pytest.raises(InputError, match=f"ignore_index='?{pad}"):
            call()
        for typed in (pad, str(pad), float(pad)):
            found = call(ignore_index=typed)
            assert (found.accuracy, found.notes[0]) == (ACCURACY, LEFT_OUT)


def test_padding_takes_no_column_and_is_not_to_be_listed():
    y = np.where(PADDED | (THREE == 2), -100, THREE)
    for more in ({}, {"labels": [0, 1, 2]}):
        with pytest.raises(InputError, match="ignore_index=-100"):
            evaluate_multiclass(y, TABLE, **more)
    assert evaluate_multiclass(y, TABLE, ignore_index=-100).labels == [0, 1, 2]


@pytest.mark.parametrize("pad", [-100, 255])
def test_padding_in_both_columns_is_asked_about_unless_listed(pad):
    y, guess = np.where(PADDED, pad, [THREE, GUESS])
    with pytest.raises(InputError, match=r"ignore_index=.*labels="):
        confusion(y, guess)
    assert confusion(y, guess, ignore_index=pad).accuracy == ACCURACY
    assert confusion(y, guess, labels=[0, 1, 2, pad])[pad].recall == 1


@pytest.mark.parametrize("classes", [[-1, 0, 1], [0, 255], [-100, 0, 100], [0, 254, 255], [-20, -10, 0]])
def test_classes_that_do_not_stand_apart_need_no_question(classes):
    assert confusion(classes, [0] * len(classes)).labels == classes


def test_an_ignored_row_may_hold_anything():
    y, p, weight = np.where(PADDED, -100, Y), np.where(PADDED, np.nan, P), np.where(PADDED, -1, 2)
    with pytest.raises(InputError, match="ignore_index=-100"):
        evaluate(y, P)
    expected, by = evaluate(Y[~PADDED], P[~PADDED]).auc, np.arange(200) % 2
    assert evaluate(y, p, counts=weight, ignore_index=-100).auc == expected
    assert cutline.evaluate_groups(y, p, by, ignore_index=-100).pooled.auc == expected
    assert evaluate(np.uint8(Y), P, ignore_index=-100).notes == evaluate(Y, P).notes
    with pytest.raises(InputError, match="each has a label to be ignored"):
        evaluate([7], [0.5], ignore_index=7)
    with pytest.raises(InputError, match="must be one label"):
        evaluate(Y, P, ignore_index=[-100, 255])


def test_a_file_takes_the_label_as_typed_unless_it_is_too_large(tmp_path):
    path = tmp_path / "tokens.csv"
    pd.DataFrame({"y": np.where(PADDED, -100, THREE), "guess": GUESS}).to_csv(path)
    for limit in (None, "1KB"):
        with pytest.raises(InputError, match="ignore_index='-100'"):
            confusion("y", "guess", data=path, memory_limit=limit)
    with pytest.raises(InputError, match="raise memory_limit="):
        confusion("y", "guess", data=path, ignore_index=-100, memory_limit="1KB")
    for typed in ("-100", -100):
        assert confusion("y", "guess", data=path, ignore_index=typed, memory_limit="1GB").accuracy == ACCURACY


@pytest.mark.parametrize(("no", "yes"), [(0, 255), (-1, 1), (1, 2)])
@pytest.mark.parametrize("kind", [bool, int])
def test_two_ways_to_say_yes_are_asked_about(no, yes, kind):
    coded, plain = np.where(Y, yes, no), (P >= 0.5).astype(kind)
    with pytest.raises(InputError, match=f"pass y_true == {yes}"):
        confusion(coded, plain)
    with pytest.raises(InputError, match=f"pass y_pred == {yes}"):
        confusion(plain, coded)
    assert confusion(coded == yes, plain).accuracy == (plain == Y).mean()


def test_labels_from_one_are_asked_about_or_their_reading_is_stated():
    y, table = THREE[THREE < 2], TABLE[THREE < 2]
    with pytest.raises(InputError, match=r"labels=range\(1, 4\) or labels=range\(3\)"):
        evaluate_multiclass(y + 1, table)
    assert evaluate_multiclass(y + 1, table, labels=range(1, 4)).accuracy == (table.argmax(axis=1) == y).mean()
    assert "in the order 0, 1 and 2" in " ".join(evaluate_multiclass(THREE[THREE > 0], TABLE[THREE > 0]).notes)


@pytest.mark.parametrize("truth", ["{}", "is_{}", "{}_true"])
@pytest.mark.parametrize("headers", ["dog_prob cat_prob", "P(Dog) P(Cat)", "probDog probCat", "p_dog cat_score"])
def test_labels_pair_with_the_columns_that_name_them(truth, headers):
    labels = pd.DataFrame({truth.format("cat"): Y, truth.format("dog"): 1 - Y})
    scores = pd.DataFrame(dict(zip(headers.split(), (1 - P, P))))
    assert evaluate_multilabel(labels, scores).values("auc") == pytest.approx([AUC, AUC])
    with pytest.raises(InputError, match="Put them in that order"):
        evaluate_multiclass(np.where(Y, "cat", "dog"), scores, labels=["cat", "dog"])
    assert (
        evaluate_multiclass(np.where(Y, "cat", "dog"), scores.iloc[:, ::-1], labels=["cat", "dog"]).accuracy
        == ((P > 0.5) == Y).mean()
    )


def test_headers_that_partly_cross_are_refused_and_unrelated_ones_pair_by_position():
    with pytest.raises(InputError, match="only partly match"):
        evaluate_multilabel({"cat": Y, "dog": 1 - Y}, {"dog_p": 1 - P, "kitten_p": P})
    for truth, scores in (("cat dog", "first second"), ("y1 y2", "p0 p1")):
        found = evaluate_multilabel(dict(zip(truth.split(), (Y, 1 - Y))), dict(zip(scores.split(), (P, 1 - P))))
        assert found.values("auc") == pytest.approx([AUC, AUC])


KEYS = pd.Index([f"id{n}" for n in range(200)])


def test_indexes_that_differ_are_refused():
    y, scores = pd.Series(Y, KEYS)[1:], pd.Series(P, KEYS)[:-1]
    with pytest.raises(InputError, match=r"different keys.*y_score.reindex\(y_true.index\)"):
        evaluate(y, scores)
    assert evaluate(y, scores.reindex(y.index), missing="drop").auc == evaluate(Y[1:-1], P[1:-1]).auc
    with pytest.raises(InputError, match="y_score and counts hold different keys"):
        evaluate(y.reset_index(drop=True), scores, counts=y + 1)


def test_the_advice_on_two_columns_tells_logits_from_probabilities():
    shift = RNG.normal(0, 5, 200)
    logits, shares = np.stack([shift, shift + MARGIN], axis=1), np.stack([1 - P, P], axis=1)
    for call in (lambda scores: evaluate(Y, scores).auc, lambda scores: metrics.roc_auc_score(Y, scores)):
        with pytest.raises(InputError, match=r"y_score\[:, 1\] - y_score\[:, 0\]"):
            call(logits)
        with pytest.raises(InputError, match=r"probability: y_score\[:, 1\] if"):
            call(shares)
        assert call(logits[:, 1] - logits[:, 0]) == call(shares[:, 1]) == pytest.approx(AUC)
    with pytest.raises(InputError, match="evaluate_multiclass, with logits=True"):
        evaluate(Y, TABLE)


@pytest.mark.parametrize("rows", [1, 200])
def test_a_rule_names_the_column_of_predict_proba(rows):
    cut, shares = evaluate(Y, P).best_threshold(), np.stack([1 - P, P], axis=1)[:rows]
    with pytest.raises(InputError, match=r"scores\[:, 1\] if it is the second") as refusal:
        cut.predict(shares)
    assert "reshape" not in str(refusal.value)
    assert cut.predict(shares[:, 1]).tolist() == (cut.threshold <= P)[:rows].tolist()


@pytest.mark.parametrize(
    ("given", "advice", "followed"),
    [
        ((np.eye(2)[Y], P), r"argmax\(axis=1\)", (np.eye(2)[Y].argmax(axis=1), P)),
        ((Y.reshape(4, 5, 10), P), r"reshape\(-1\)", (Y.reshape(4, 5, 10).reshape(-1), P)),
        ((Y, [P[:150], P[150:]]), "concatenate", (Y, np.concatenate([P[:150], P[150:]]))),
        ((Y, P.astype(str)), "Convert it to numbers", (Y, P.astype(str).astype(float))),
        ((P, Y), "swapped", (Y, P)),
        ((Y + 1, P), "pos_label=1 or pos_label=2", (Y + 1, P, 2)),
    ],
)
def test_other_advice_leads_to_the_right_number(given, advice, followed):
    with pytest.raises(InputError, match=advice):
        evaluate(*given)
    assert evaluate(*followed).auc == pytest.approx(AUC)


@pytest.mark.parametrize(
    ("name", "given", "warning"),
    [
        ("accuracy_score", (np.where(PADDED, -100, THREE), GUESS), "-100"),
        ("matthews_corrcoef", (np.where(PADDED, 255, THREE), GUESS), "255"),
        ("accuracy_score", (255 * Y, P >= 0.5), "255"),
        ("roc_auc_score", (pd.Series(Y, KEYS)[1:], pd.Series(P, KEYS)[:-1]), "different keys"),
        ("roc_auc_score", (pd.DataFrame({"a": Y, "b": 1 - Y}), pd.DataFrame({"b_p": 1 - P, "a_p": P})), "position"),
    ],
)
def test_the_new_checks_only_warn_in_place_of_scikit_learn(name, given, warning):
    with warnings.catch_warnings(action="ignore"):
        expected = getattr(reference, name)(*given)
    with pytest.warns(UserWarning, match=warning) as warned:
        assert getattr(metrics, name)(*given) == pytest.approx(expected)
    assert warned[0].filename == __file__
    assert "ignore_index=" not in str(warned[0].message) or "cutline.confusion" in str(warned[0].message)


def test_an_accumulator_asks_about_padding_and_ignores_it():
    y = np.where(PADDED, -100, THREE)
    for batch in ({"y_score": TABLE}, {"y_pred": GUESS}):
        with pytest.raises(InputError, match="ignore_index=-100"):
            Accumulator().update(y, **batch)
        acc = Accumulator(ignore_index=-100)
        acc.update(y, **batch)
        assert (acc.evaluate().accuracy, acc.evaluate().notes[0]) == (ACCURACY, LEFT_OUT)
