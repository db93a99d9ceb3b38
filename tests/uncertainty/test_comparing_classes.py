"""`compare` of models with a score for each class or label."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sk

import cutline
from cutline import InputError

ROWS, CLASSES = 600, ["cat", "dog", "owl"]


@pytest.fixture(scope="module")
def rivals():
    random = np.random.default_rng(3)
    y, shared = random.integers(0, 3, ROWS), random.normal(size=(ROWS, 3))
    logits = [shared + random.normal(0, 0.5, (ROWS, 3)) + lead * np.eye(3)[y] for lead in (1.0, 1.5)]
    old, new = (np.exp(one) / np.exp(one).sum(axis=1, keepdims=True) for one in logits)
    return y, old, new


@pytest.mark.parametrize(
    ("metric", "reference"),
    [
        ("auc", lambda y, p: sk.roc_auc_score(y, p, multi_class="ovr")),
        ("weighted_auc", lambda y, p: sk.roc_auc_score(y, p, multi_class="ovr", average="weighted")),
        ("micro_auc", lambda y, p: sk.roc_auc_score(y, p, multi_class="ovr", average="micro")),
        ("auc_one_vs_one", lambda y, p: sk.roc_auc_score(y, p, multi_class="ovo")),
        ("log_loss", sk.log_loss),
        ("top_2", lambda y, p: sk.top_k_accuracy_score(y, p)),
        ("accuracy", lambda y, p: sk.accuracy_score(y, p.argmax(axis=1))),
        ("macro_f1", lambda y, p: sk.f1_score(y, p.argmax(axis=1), average="macro")),
        ("kappa", lambda y, p: sk.cohen_kappa_score(y, p.argmax(axis=1))),
    ],
)
def test_the_difference_and_its_error_are_those_of_a_plain_bootstrap(rivals, metric, reference):
    y, old, new = rivals
    comparison = cutline.compare(y, {"old": old, "new": new}, metric)
    pair = comparison.pair("new", "old")
    assert pair.value == pytest.approx(reference(y, new) - reference(y, old)) and comparison.ranking[0] == "new"
    picks = np.random.default_rng(0).integers(0, ROWS, (150, ROWS))

    def read(scores, rows):
        result = cutline.evaluate_multiclass(y[rows], scores[rows])
        return result.value(result.of_whole(metric))

    assert pair.se == pytest.approx(np.std([read(new, rows) - read(old, rows) for rows in picks]), rel=0.2)
    assert pair.p_value < 0.01 and comparison.metric.title in str(comparison) and "<html" in comparison.to_html()


def test_accuracy_is_tested_as_that_of_the_predicted_classes(rivals):
    y, old, new = rivals
    by_scores = cutline.compare(y, {"old": old, "new": new}, "accuracy")
    assert by_scores.pairs == cutline.compare(y, {"old": old.argmax(1), "new": new.argmax(1)}, "accuracy").pairs


def test_columns_pair_by_name_in_any_order_and_patterns_name_them(rivals):
    y, old, new = rivals
    names = np.array(CLASSES)[y]
    frames = {"old": pd.DataFrame(old, columns=CLASSES), "new": pd.DataFrame(new, columns=CLASSES)[CLASSES[::-1]]}
    expected = cutline.compare(y, {"old": old, "new": new}).pairs[0].to_dict()
    assert cutline.compare(names, frames).pairs[0].to_dict() == pytest.approx(expected)
    data = pd.concat([frame.add_prefix(f"{name}_") for name, frame in frames.items()], axis=1).assign(y=names)
    assert cutline.compare("y", {"old": "old_*", "new": "new_*"}, data=data).pairs[0].to_dict() == pytest.approx(
        expected
    )
    logits = cutline.compare(y, {"old": np.log(old) + 3, "new": np.log(new)}, logits=True)
    assert logits.pairs[0].to_dict() == pytest.approx(expected)


def test_a_model_is_level_with_itself_and_blank_rows_leave_both(rivals):
    y, old, new = rivals
    assert cutline.compare(y, {"a": old, "b": old.copy()}).pairs[0].p_value == 1
    assert cutline.compare(y, {"old": old, "new": new}, "ece").pairs[0].p_value > 0
    gappy = np.where(np.arange(ROWS)[:, None] < 50, np.nan, new)
    comparison = cutline.compare(y, {"old": old, "new": gappy}, missing="drop")
    assert comparison.pairs == cutline.compare(y[50:], {"old": old[50:], "new": new[50:]}).pairs
    assert comparison.alone["old"][0].rows == ROWS


@pytest.mark.parametrize(
    ("metric", "at", "reference"),
    [
        ("ap", None, sk.average_precision_score),
        ("micro_auc", None, lambda y, p: sk.roc_auc_score(y, p, average="micro")),
        ("f1", 0.4, lambda y, p: sk.f1_score(y, p >= 0.4, average="macro")),
        ("samples_recall", 0.4, lambda y, p: sk.recall_score(y, p >= 0.4, average="samples")),
    ],
)
def test_several_labels_a_row(rivals, metric, at, reference):
    y, old, new = rivals
    truth = np.eye(3, dtype=int)[y]
    pair = cutline.compare(truth, {"old": old, "new": new}, metric, at=at).pair("new", "old")
    assert pair.value == pytest.approx(reference(truth, new) - reference(truth, old)) and 0 < pair.low < pair.value


def test_a_blank_cell_of_one_model_leaves_that_label_of_both(rivals):
    y, old, new = rivals
    truth, gappy = np.eye(3)[y], new.copy()
    gappy[:100, 1] = np.nan
    comparison = cutline.compare(truth, {"old": old, "new": gappy}, missing="drop")
    assert [comparison.models["old"][label].rows for label in range(3)] == [ROWS, ROWS - 100, ROWS]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"at": 0.5}, "at= does not apply"),
        ({"direction": "lower"}, "direction= does not apply"),
        ({"pos_label": 1}, "pos_label= is for"),
    ],
)
def test_what_does_not_apply_is_refused(rivals, options, message):
    y, old, new = rivals
    with pytest.raises(InputError, match=message):
        cutline.compare(y, {"old": old, "new": new}, **options)
    with pytest.raises(InputError, match="must have a column for each class"):
        cutline.compare(y, {"old": old, "new": new[:, 0]})


def test_a_remark_on_one_models_classes_is_kept_and_labels_settle_it():
    y, models = ["cat", "dog", "owl"] * 4, {"a": ["cat", "dog", "owl"] * 4, "b": ["Cat", "dog", "owl"] * 4}
    assert any(
        note.startswith("b: 'cat' and 'Cat' look alike") for note in cutline.compare(y, models, "accuracy").notes
    )
    y, models = [-10, 0, 1] * 4, {"a": [0, 0, 1] * 4, "b": [1, 0, 0] * 4}
    with pytest.raises(InputError, match="list them all as labels="):
        cutline.compare(y, models, "accuracy")
    assert cutline.compare(y, models, "accuracy", labels=[-10, 0, 1]).pairs[0].value == pytest.approx(1 / 3)


def test_one_models_order_of_columns_says_nothing_of_anothers(rivals):
    y, old, new = rivals
    turned, names = pd.DataFrame(old, columns=CLASSES)[CLASSES[::-1]], np.array(CLASSES)[y]
    with pytest.raises(InputError, match="cannot tell which class"):
        cutline.compare(names, {"old": turned, "new": pd.DataFrame(new, columns=["LABEL_0", "LABEL_1", "LABEL_2"])})
    expected = cutline.compare(y, {"old": old, "new": new}).pairs[0].value
    assert cutline.compare(names, {"old": turned, "new": new}).pairs[0].value == pytest.approx(expected)


def test_class_scores_that_seem_reversed_get_no_verdict(rivals):
    y, old, new = rivals
    for truth in (y, np.eye(3)[y]):
        assert cutline.compare(truth, {"old": old, "distance": -new}).verdict.startswith("No verdict")
    assert (
        cutline.compare(np.eye(3)[y], {"old": old, "new": -new}, direction={"old": None, "new": "lower"}).ranking[0]
        == "new"
    )


def test_a_model_with_blank_cells_is_shown_beside_the_others_own(rivals):
    y, old, new = rivals
    gappy = np.where(np.eye(ROWS, 3) == 1, np.nan, new)
    comparison = cutline.compare(np.eye(3)[y], {"old": old, "new": gappy}, missing="drop")
    assert comparison.alone["old"][1].value == cutline.evaluate_multilabel(np.eye(3)[y], old).value("macro_auc")
