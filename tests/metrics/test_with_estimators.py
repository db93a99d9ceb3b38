"""The functions inside scikit-learn's own tools, and the plots of a fitted estimator."""

import numpy as np
import pytest
from matplotlib import pyplot as plt

from cutline import InputError, metrics

pytest.importorskip("sklearn")
from sklearn import metrics as theirs
from sklearn.datasets import load_iris, make_classification
from sklearn.exceptions import UndefinedMetricWarning
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, TunedThresholdClassifierCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

X, Y = make_classification(300, weights=[0.75], flip_y=0.1, random_state=0)
TEXT = np.array(["ok", "fraud"])[Y]
RECIPE = """
from {library}.metrics import classification_report, roc_auc_score, roc_curve

print(classification_report(y, pipe.predict(X)))
proba = pipe.predict_proba(X)[:, 1]
fpr, tpr, thresholds = roc_curve(y, proba)
print(pd.DataFrame({{"FPR": fpr, "TPR": tpr, "threshold": thresholds}}).to_csv())
best = thresholds[np.argmax(tpr - fpr)]
print(best, classification_report(y, proba >= best), round(roc_auc_score(y, proba), 12))
"""


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def fitted(y=Y):
    return make_pipeline(StandardScaler(), LogisticRegression()).fit(X, y)


def test_the_recipe_prints_the_same_with_only_the_import_changed(capsys):
    printed = []
    for library in ("sklearn", "cutline"):
        exec(
            RECIPE.format(library=library),
            {"np": np, "pd": pytest.importorskip("pandas"), "pipe": fitted(), "X": X, "y": Y},
        )
        printed.append(capsys.readouterr().out)
    assert printed[0] == printed[1]
    assert "weighted avg" in printed[1]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("f1_score", {"pos_label": "fraud"}),
        ("fbeta_score", {"beta": 2, "pos_label": "fraud"}),
        ("matthews_corrcoef", {}),
        ("roc_auc_score", {"response_method": "decision_function"}),
        ("average_precision_score", {"response_method": "predict_proba", "pos_label": "fraud"}),
        ("brier_score_loss", {"response_method": "predict_proba", "pos_label": "fraud", "greater_is_better": False}),
        ("log_loss", {"response_method": "predict_proba", "greater_is_better": False}),
    ],
)
def test_scorers_agree(name, options):
    scorers = [theirs.make_scorer(getattr(library, name), **options) for library in (metrics, theirs)]
    ours, expected = (cross_val_score(fitted(), X, TEXT, scoring=one, cv=3, error_score="raise") for one in scorers)
    assert ours == pytest.approx(expected)


def test_a_weighted_grid_search_in_two_processes():
    def search(auc, specificity):
        scoring = {"auc": theirs.make_scorer(auc, response_method="predict_proba"), "specificity": specificity}
        grid = GridSearchCV(LogisticRegression(), {"C": [0.01, 1]}, scoring=scoring, refit="auc", n_jobs=2, cv=3)
        found = grid.fit(X, Y, sample_weight=1 + np.arange(300) % 3).cv_results_
        return [*found["mean_test_auc"], *found["mean_test_specificity"]]

    ours = search(metrics.roc_auc_score, theirs.make_scorer(metrics.specificity_score))
    assert ours == pytest.approx(search(theirs.roc_auc_score, theirs.make_scorer(theirs.recall_score, pos_label=0)))


@pytest.mark.parametrize(("name", "options"), [("f1_score", {"pos_label": "fraud"}), ("balanced_accuracy_score", {})])
def test_a_tuned_threshold(name, options):
    ours, expected = (
        TunedThresholdClassifierCV(
            LogisticRegression(), scoring=theirs.make_scorer(getattr(library, name), **options), cv=2, thresholds=20
        ).fit(X, TEXT)
        for library in (metrics, theirs)
    )
    assert (ours.best_threshold_, ours.best_score_) == pytest.approx((expected.best_threshold_, expected.best_score_))


def test_warnings_are_of_scikit_learns_class():
    with pytest.warns(UndefinedMetricWarning):
        metrics.npv_score([0, 1], [1, 1])


def test_the_matrix_plot_shows_the_matrix():
    model, ax = fitted(TEXT), plt.subplots()[1]
    shown = metrics.plot_confusion_matrix(model, X, TEXT, cmap=plt.cm.Blues, values_format="d", ax=ax)
    expected = theirs.confusion_matrix(TEXT, model.predict(X))
    assert (shown.ax_, shown.figure_) == (ax, ax.figure)
    assert shown.confusion_matrix.tolist() == shown.im_.get_array().tolist() == expected.tolist()
    assert [text.get_text() for text in shown.text_.flat] == [str(count) for count in expected.flat]
    assert [tick.get_text() for tick in ax.get_yticklabels()] == ["fraud", "ok"]


def test_the_matrix_plot_takes_labels_names_weights_and_shares():
    model, options = fitted(), {"labels": [1, 0], "sample_weight": 1 + np.arange(300) % 3, "normalize": "true"}
    shown = metrics.plot_confusion_matrix(model, X, Y, display_labels=["$5_$10", "b"], include_values=False, **options)
    assert shown.confusion_matrix == pytest.approx(theirs.confusion_matrix(Y, model.predict(X), **options))
    assert shown.text_ is None
    assert [tick.get_text() for tick in shown.ax_.get_xticklabels()] == ["$5_$10", "b"]
    shown.figure_.canvas.draw()


@pytest.mark.parametrize("pos_label", [None, "fraud"])
@pytest.mark.parametrize("kind", [LogisticRegression, LinearSVC])
def test_the_curve_plots_match_scikit_learns_displays(kind, pos_label):
    model = kind().fit(X, TEXT)
    roc = metrics.plot_roc_curve(model, X, TEXT, pos_label=pos_label, color="red")
    expected = theirs.RocCurveDisplay.from_estimator(model, X, TEXT, pos_label=pos_label)
    assert roc.roc_auc == pytest.approx(expected.roc_auc)
    assert (roc.fpr.tolist(), roc.tpr.tolist()) == (expected.fpr.tolist(), expected.tpr.tolist())
    assert (roc.line_.get_label(), roc.line_.get_color()) == (expected.line_.get_label(), "red")
    curve = metrics.plot_precision_recall_curve(model, X, TEXT, pos_label=pos_label, name="mine")
    expected = theirs.PrecisionRecallDisplay.from_estimator(model, X, TEXT, pos_label=pos_label, name="mine")
    assert curve.precision == pytest.approx(expected.precision)
    assert (curve.line_.get_label(), curve.line_.get_drawstyle()) == (expected.line_.get_label(), "steps-post")


def test_curves_share_a_plot():
    first = metrics.plot_roc_curve(fitted(), X, Y, name="one")
    second = metrics.plot_roc_curve(LinearSVC().fit(X, Y), X, Y, name="two", ax=first.ax_)
    assert [text.get_text()[:3] for text in second.ax_.get_legend().get_texts()][-2:] == ["one", "two"]


def test_a_curve_needs_a_binary_classifier_with_scores():
    flowers = load_iris(return_X_y=True)
    with pytest.raises(InputError, match="two classes, not to 0, 1 and 2"):
        metrics.plot_roc_curve(LinearSVC().fit(*flowers), *flowers)
    with pytest.raises(InputError, match="with predict_proba"):
        metrics.plot_roc_curve(LinearSVC().fit(X, Y), X, Y, response_method="predict_proba")
    with pytest.raises(InputError, match="first argument must be a classifier"):
        metrics.plot_confusion_matrix(Y, X, Y)
