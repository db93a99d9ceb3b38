"""What the adapter adds to scikit-learn, where it departs from it, and what it refuses. Needs no scikit-learn."""

import math
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

from cutline import InputError, metrics
from cutline.counting.sorting import BUCKET_ROWS

TRUE, PREDICTED = [1, 1, 1, 0, 0, 0, 0, 0], [1, 1, 0, 1, 0, 0, 0, 0]
OWN = [name for name in dir(metrics) if getattr(getattr(metrics, name), "__module__", "").startswith("cutline")]
THIRDS = np.full((3, 3), 1 / 3)


def run(code):
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


def test_the_three_added_scores():
    predicted = [1, 0, 0, 1, 0, 0, 0, 0]
    assert metrics.specificity_score(TRUE, predicted) == 4 / 5
    assert metrics.fallout_score(TRUE, predicted) == 1 / 5
    assert metrics.npv_score(TRUE, predicted) == 4 / 6
    assert metrics.specificity_score(TRUE, predicted, pos_label=0) == metrics.recall_score(TRUE, predicted)
    assert metrics.npv_score(TRUE, predicted, sample_weight=[1, 3, 1, 1, 1, 1, 1, 1]) == 4 / 8


@pytest.mark.parametrize(
    ("average", "expected"), [(None, [1, 2 / 3, 2 / 3]), ("macro", 7 / 9), ("weighted", 5 / 6), ("micro", 6 / 8)]
)
def test_specificity_of_several_classes_and_labels(average, expected):
    true, predicted = np.array([0, 0, 1, 2]), np.array([1, 2, 1, 2])
    assert metrics.specificity_score(true, predicted, average=average) == pytest.approx(expected)
    assert metrics.specificity_score(np.eye(3)[true], np.eye(3)[predicted], average=average) == pytest.approx(expected)


def test_a_class_that_never_occurs_has_every_row_as_a_true_negative():
    assert metrics.npv_score([0, 1], [1, 1], labels=[5], average=None).tolist() == [1.0]


def test_a_warning_names_the_class_and_the_cause_at_the_callers_line():
    with pytest.warns(UserWarning, match="Precision is undefined for class 'b': nothing predicted positive") as caught:
        assert metrics.precision_score(["a", "b"], ["a", "a"], average="macro") == 0.25
    assert [(one.category.__name__, one.filename) for one in caught] == [("UndefinedMetricWarning", __file__)]


@pytest.mark.parametrize("infinity", [math.inf, -math.inf])
@pytest.mark.parametrize("rows", [10, 10_000, 2 * BUCKET_ROWS + 1])
@pytest.mark.parametrize("decimals", [1, 12])
def test_infinite_scores_are_refused_at_every_size(infinity, rows, decimals):
    scores = np.random.default_rng(0).normal(size=rows).round(decimals)
    scores[7] = infinity
    with pytest.raises(InputError, match="y_score has 1 infinite value, at position 7"):
        metrics.roc_auc_score(np.arange(rows) % 2, scores)


@pytest.mark.parametrize(
    ("name", "given", "options", "message"),
    [
        ("roc_curve", ([0, 1], [0.1, math.nan]), {}, r"1 missing value, at position 1\. .* those rows out\.$"),
        ("roc_curve", (["no", "yes"], [0.1, 0.2]), {}, "pos_label='yes'"),
        ("roc_curve", ([0, 1], [0.1, 0.2]), {"pos_label": 2}, "pos_label=2 is not among the classes, 0 and 1"),
        ("roc_auc_score", ([0, 1], [0.1, 0.2]), {"sample_weight": [1, -1]}, "1 negative value, at position 1"),
        ("roc_auc_score", (pd.Series([0, 1]), pd.Series([0.2, 0.1], [1, 0])), {}, "same keys in another order"),
        ("roc_auc_score", ([0, 1], [[0.9, 0.1], [0.2, 0.8]]), {}, r"\[:, 1\]"),
        ("roc_auc_score", ([0, 1, 2], THIRDS + np.eye(3)[:, 1:2]), {"multi_class": "ovr"}, "at position 1 is not"),
        ("roc_auc_score", ([0, 1, 2], THIRDS), {}, "multi_class is 'raise'; choose 'ovr' or 'ovo'"),
        ("log_loss", (["a", "b", "c"], pd.DataFrame(THIRDS, columns=["c", "a", "b"])), {}, "taken by position"),
        ("f1_score", ([0, 1], [0.2, 0.9]), {}, "y_pred holds 0.2, which looks like a score"),
        ("f1_score", ([0, 1], [0, 1]), {"labels": [0, 0], "average": None}, "name each class once"),
        ("f1_score", ([0, 1], [0, 1]), {"labels": ["0"], "average": None}, "use one type"),
        ("f1_score", ([0, 1], [0, 1]), {"zero_division": 2}, "zero_division is 2"),
        ("accuracy_score", ([0, 1], np.eye(2)), {}, r"y_pred\.argmax"),
        ("accuracy_score", (sparse.csr_array([[0, 1], [2, 0]]), np.eye(2)), {}, "has 2 at position 1"),
        ("accuracy_score", ([0, 1], {0, 1}), {}, "no order of rows"),
        ("hamming_loss", (pd.DataFrame(np.eye(2), [0, 1]), pd.DataFrame(np.eye(2), [1, 0])), {}, "another order"),
        ("confusion_matrix", ([0, 1], [0, 1]), {"normalize": True}, "normalize is True"),
    ],
)
def test_a_refusal_names_the_cause(name, given, options, message):
    with pytest.raises(InputError, match=message):
        getattr(metrics, name)(*given, **options)


@pytest.mark.parametrize(
    "kind", [list, np.array, pd.Series, pl.Series, lambda values: pd.Categorical(values, ["b", "a"], True)]
)
def test_classes_come_sorted_from_every_kind_of_column(kind):
    true, predicted = kind(["b", "a", "b"]), kind(["b", "a", "a"])
    assert metrics.confusion_matrix(true, predicted).tolist() == [[1, 0], [1, 1]]
    assert metrics.accuracy_score(true, predicted) == 2 / 3
    assert metrics.roc_auc_score(true, [0.9, 0.1, 0.8]) == 1


@pytest.mark.parametrize("dtype", ["category", "Int64", object, float])
def test_zero_and_one_imply_the_positive_class_in_any_dtype(dtype):
    assert metrics.roc_curve(pd.Series([0, 1], dtype=dtype), [0.25, 0.5])[1].tolist() == [0, 1, 1]
    assert metrics.brier_score_loss(pd.Series([0, 0], dtype=dtype), [0.25, 0.25]) == 1 / 16


def test_tensors_give_numbers_and_numpy_arrays():
    torch = pytest.importorskip("torch")
    true, scores = torch.tensor([0, 1, 1, 0]), torch.tensor([0.25, 0.5, 1.0, 0.75], requires_grad=True)
    table = torch.stack([1 - scores, scores], dim=1)
    assert metrics.roc_auc_score(true, scores) == metrics.roc_auc_score(true + 1, scores) == 0.75
    assert metrics.roc_curve(true, scores)[2].tolist() == [math.inf, 1, 0.75, 0.5, 0.25]
    assert metrics.brier_score_loss(true, scores) == metrics.brier_score_loss(true, table) == 7 / 32
    assert metrics.accuracy_score(true, scores > 0.3) == 0.75
    assert metrics.f1_score(true, scores > 0.3, sample_weight=torch.tensor([0, 1, 1, 4])) == 0.5
    assert metrics.log_loss(true, table, sample_weight=torch.tensor([0, 1, 0, 0])) == pytest.approx(math.log(2))
    assert metrics.auc(torch.tensor([0.0, 1.0]), torch.tensor([0, 1])) == 0.5


def test_the_area_under_an_undefined_curve_is_nan():
    assert math.isnan(metrics.auc([0, 0.5, 1], [math.nan] * 3))
    assert math.isnan(metrics.auc([math.nan] * 3, [0, 0.5, 1]))


def test_many_classes_and_sparse_labels_need_no_dense_table():
    true = np.arange(100_000)
    assert metrics.f1_score(true, true // 2 * 2, average="macro") == pytest.approx(1 / 3)
    assert metrics.cohen_kappa_score(true, true[::-1], weights="quadratic") == pytest.approx(-1)
    labels = sparse.eye_array(200_000)
    assert metrics.f1_score(labels, labels, average="samples") == metrics.accuracy_score(labels, labels) == 1


@pytest.mark.parametrize("name", OWN)
def test_every_name_is_documented_and_pickles(name):
    found = getattr(metrics, name)
    assert found.__doc__
    assert pickle.loads(pickle.dumps(found)) is found


def test_everything_works_without_scikit_learn():
    code = """
import sys, warnings
sys.modules["sklearn"] = None
from cutline.metrics import *
warnings.simplefilter("error")
print(roc_auc_score([0, 1, 1], [0.5, 0.4, 0.9]), classification_report([0, 1], [0, 1]).split()[0])
try:
    precision_score([0, 1], [0, 0])
except UndefinedMetricWarning as warning:
    print(type(warning).__module__)
"""
    assert run(code) == ["0.5", "precision", "cutline.metrics.conventions"]


def test_one_auc_loads_little(monkeypatch):
    loaded = run("import sys; from cutline.metrics import roc_auc_score as f; f([0, 1], [0, 1]); print(*sys.modules)")
    assert not {"sklearn", "scipy", "matplotlib", "cutline.results", "cutline.stats.counts"} & set(loaded)
