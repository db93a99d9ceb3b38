"""The same answers, types and warnings as scikit-learn, on seeded random input."""

import inspect
import warnings

import numpy as np
import pytest
from scipy import sparse

from cutline import metrics
from cutline.counting import sorting, tally

theirs = pytest.importorskip("sklearn.metrics")
SHARED = [name for name in theirs.__all__ if getattr(metrics, name) is not getattr(theirs, name)]
RATES = ["precision_score", "recall_score", "f1_score", "jaccard_score", "precision_recall_fscore_support"]
CURVES = ["roc_curve", "precision_recall_curve", "det_curve"]
NAMES = np.array(["ant", "bee", "cat", "dog", "eel"])


def outcome(function, given, options):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            result = function(*given, **options)
        except ValueError:
            return ValueError, False
    return result, any(warning.category.__name__ == "UndefinedMetricWarning" for warning in caught)


def assert_alike(ours, expected):
    assert type(ours) is (float if isinstance(expected, np.float64) else type(expected))
    if isinstance(expected, dict):
        assert list(ours) == list(expected)
        assert_alike(tuple(ours.values()), tuple(expected.values()))
    elif isinstance(expected, tuple):
        for one, other in zip(ours, expected, strict=True):
            assert_alike(one, other)
    elif isinstance(expected, float | np.ndarray):
        np.testing.assert_allclose(ours, expected, rtol=1e-12, atol=1e-12, strict=True)
    else:
        assert ours == expected


def check(name, *given, **options):
    (ours, warned), (expected, expected_warning) = (
        outcome(getattr(library, name), given, options) for library in (metrics, theirs)
    )
    try:
        assert_alike(ours, expected)
        weights = options.get("sample_weight")
        # Averaging over rows, scikit-learn also warns of each weightless one.
        assert warned == expected_warning or (np.ndim(given[0]) == 2 and 0 in weights and not warned)
    except AssertionError as error:
        error.add_note(f"{name}(*{given}, **{options})")
        raise


def some_weights(rng, rows):
    """None, whole numbers or exact fractions. The first row always counts."""
    whole = np.append(1, rng.integers(0, 4, rows - 1))
    return (None, whole, whole / 4)[rng.integers(3)]


def probabilities(rng, rows, classes):
    votes = rng.multinomial(8, np.ones(classes) / classes, rows)
    return votes / 8


@pytest.mark.parametrize("name", SHARED)
def test_the_signature_is_the_same(name):
    def parameters(library):
        found = inspect.signature(getattr(library, name)).parameters.values()
        return [(one.name, one.kind, repr(one.default)) for one in found]

    assert parameters(metrics) == parameters(theirs)


@pytest.mark.parametrize("seed", range(40))
def test_one_class_a_row(seed):
    rng = np.random.default_rng(seed)
    rows, classes = rng.integers(2, 30), rng.integers(2, 5)
    coding = (np.arange(5), np.arange(5) * 7 - 8, np.arange(5.0), NAMES)[seed % 4]
    true, predicted = coding[rng.integers(0, classes, (2, rows))]
    predicted[0] = true[0]  # with no row right, scikit-learn's counts turn into floats
    weighted = {"sample_weight": some_weights(rng, rows)}
    listed = weighted | {"labels": rng.permutation(coding)[: rng.integers(1, 6)] if seed % 3 else None}
    for name in ("accuracy_score", "zero_one_loss", "hamming_loss", "matthews_corrcoef", "balanced_accuracy_score"):
        check(name, true, predicted, **weighted)
    check("class_likelihood_ratios", true, predicted, **weighted)
    check("multilabel_confusion_matrix", true, predicted, **listed)
    for normalize in (None, "true", "pred", "all"):
        check("confusion_matrix", true, predicted, normalize=normalize, **listed)
    for weights in (None, "linear", "quadratic"):
        check("cohen_kappa_score", true, predicted, weights=weights, **listed)
    listed["zero_division"] = ("warn", 0, 1)[rng.integers(3)]
    for average in (None, "micro", "macro", "weighted"):
        for name in RATES:
            check(name, true, predicted, average=average, **listed)
        check("fbeta_score", true, predicted, beta=0.5, average=average, **listed | {"zero_division": np.nan})
    check("f1_score", true, predicted, pos_label=coding[1].item(), **listed)
    check("classification_report", true, predicted, digits=3, **listed)
    check("classification_report", true, predicted, output_dict=True, **listed)


@pytest.mark.parametrize("seed", range(18))
def test_several_labels_a_row(seed):
    rng = np.random.default_rng(seed)
    rows, width = rng.integers(2, 12), rng.integers(2, 6)
    dense, predicted = rng.integers(0, 2, (2, rows, width))
    true = (np.asarray, sparse.csc_matrix, sparse.coo_array)[seed % 3](dense)
    predicted = sparse.csr_array(predicted) if seed % 2 else predicted
    weighted = {"sample_weight": some_weights(rng, rows)}
    listed = weighted | {"labels": rng.permutation(width)[:2] if seed % 4 == 0 else None}
    for name in ("accuracy_score", "zero_one_loss", "hamming_loss"):
        check(name, true, predicted, **weighted)
    for samplewise in (False, True):
        given = {"samplewise": samplewise} | listed
        ours = metrics.multilabel_confusion_matrix(true, predicted, **given)
        np.testing.assert_array_equal(ours, theirs.multilabel_confusion_matrix(true, predicted, **given))
    check("classification_report", true, predicted, output_dict=True, **listed)
    scores = probabilities(rng, rows, width)
    for average in (None, "micro", "macro", "weighted", "samples"):
        for name in RATES:
            check(name, true, predicted, average=average, **listed)
        check("average_precision_score", dense, scores, average=average, **weighted)
        check("roc_auc_score", dense, scores, average=average, max_fpr=(None, 0.3)[seed % 2], **weighted)
    check("log_loss", dense, scores, **weighted)
    check("brier_score_loss", dense, scores, **weighted)


@pytest.mark.parametrize("seed", range(30))
def test_one_score_a_row(seed):
    rng = np.random.default_rng(seed)
    rows = rng.integers(2, 40)
    coding = np.array([[0, 1], [-1, 1], [False, True], [2, 3], ["음성", "양성"]][seed % 5])
    true = coding[np.append([0, 1], rng.integers(0, 2, rows - 2))]
    scores = (rng.integers(0, 17, rows) / 16).astype((np.float64, np.float32)[seed % 7 == 0])
    weighted = {"sample_weight": some_weights(rng, rows)}
    named = weighted | ({"pos_label": coding[seed % 2].item()} if seed % 3 else {})
    for drop in (False, True):
        for name in CURVES[: 2 + (weighted["sample_weight"] is None)]:
            check(name, true, scores, drop_intermediate=drop, **named)
    check("confusion_matrix_at_thresholds", true, scores, **named)
    scores = scores.astype(float)
    check("average_precision_score", true, scores, **named)
    check("brier_score_loss", true, scores, **named)
    check("log_loss", true, scores, **weighted)
    check("top_k_accuracy_score", true, scores - seed % 2, k=1, **weighted)
    if weighted["sample_weight"] is None or len(set(true[weighted["sample_weight"] > 0])) == 2:
        check("roc_auc_score", true, scores, max_fpr=(None, 0.4)[seed % 2], **weighted)


@pytest.mark.parametrize("seed", range(16))
def test_a_score_for_each_class(seed):
    rng = np.random.default_rng(seed)
    rows, classes = rng.integers(8, 30), rng.integers(3, 6)
    coding = (np.arange(5), NAMES)[seed % 2]
    true = coding[np.append(np.arange(classes), rng.integers(0, classes, rows - classes))]
    scores = probabilities(rng, rows, classes)
    weighted = {"sample_weight": rng.integers(1, 4, rows) if seed % 4 < 2 else None}
    for average in (None, "micro", "macro", "weighted", "samples"):
        check("roc_auc_score", true, scores, multi_class="ovr", average=average, **weighted)
        check("average_precision_score", true, scores, average=average, **weighted)
    for average in ("macro", "weighted"):
        check("roc_auc_score", true, scores, multi_class="ovo", average=average, **weighted)
    listed = {"labels": coding[:classes], "sample_weight": some_weights(rng, rows - 1)}
    for name in ("log_loss", "brier_score_loss", "top_k_accuracy_score"):
        check(name, true, scores, **weighted)
        check(name, true[1:], scores[1:], **listed)


@pytest.mark.parametrize("slice_rows", [1, 2, 5])
@pytest.mark.parametrize("name", CURVES)
def test_thinning_does_not_depend_on_the_slices(name, slice_rows, monkeypatch):
    monkeypatch.setattr(tally, "SLICE_ROWS", slice_rows)
    rng = np.random.default_rng(slice_rows)
    for share in (0.1, 0.5, 0.9):
        true = np.append([0, 1], rng.random(60) < share)
        check(name, true, rng.integers(-30, 30, 62) / 4, drop_intermediate=True)


@pytest.mark.parametrize("weighted", [False, True])
def test_rows_enough_for_threads(weighted):
    rng = np.random.default_rng(0)
    rows = 2 * sorting.BUCKET_ROWS + 999
    true, scores = rng.integers(0, 2, rows), rng.random(rows)
    options = {"sample_weight": rng.integers(1, 3, rows) if weighted else None}
    for name in CURVES:
        check(name, true, scores - 0.5, drop_intermediate=True, **options)
    for name in ("confusion_matrix_at_thresholds", "roc_auc_score", "log_loss", "brier_score_loss"):
        check(name, true, scores, **options)
    check("log_loss", true, np.column_stack([1 - scores, scores]), **options)
