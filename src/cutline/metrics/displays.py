"""Plots of a fitted estimator, as scikit-learn had them until version 1.1."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from cutline.arrays import Array
from cutline.errors import InputError, listing
from cutline.metrics.areas import average_precision_score
from cutline.metrics.binary import named_class
from cutline.metrics.conventions import check_choice
from cutline.metrics.curves import auc, precision_recall_curve, roc_curve
from cutline.metrics.decisions import Classes
from cutline.metrics.estimators import RESPONSES, class_scores, classes_of, first_method
from cutline.metrics.matrices import confusion_matrix


@dataclass(eq=False, repr=False)
class MatrixDisplay:
    """A confusion matrix. Once drawn it has `ax_`, `figure_`, the image `im_` and the cells' `text_`."""

    confusion_matrix: Array
    display_labels: Any

    def plot(self, *, cmap: Any = "viridis", xticks_rotation: Any = "horizontal", **style: Any) -> Self:
        """Draw it again. The options are those of `plot_confusion_matrix`, from `include_values` on."""
        from cutline.render.plots.matrix import draw_matrix

        self.ax_, self.im_, self.text_ = draw_matrix(
            self.confusion_matrix, list(self.display_labels), cmap=cmap, xticks_rotation=xticks_rotation, **style
        )
        self.figure_ = self.ax_.figure
        return self


@dataclass(eq=False, repr=False)
class _CurveDisplay:
    estimator_name: str
    pos_label: Any

    def _draw(self, kind: str, x: Array, y: Array, ax: Any, name: str | None, area: str, style: dict[str, Any]) -> Self:
        from cutline.render.plots.rates import draw_curve

        label = f"{self.estimator_name if name is None else name} ({area})"
        self.line_ = draw_curve(kind, x, y, ax=ax, **{"label": label} | style)
        self.ax_, self.figure_ = self.line_.axes, self.line_.figure
        return self


@dataclass(eq=False, repr=False)
class RocDisplay(_CurveDisplay):
    """A ROC curve. Once drawn it has `ax_`, `figure_` and `line_`."""

    fpr: Array
    tpr: Array
    roc_auc: float

    def plot(self, ax: Any = None, *, name: str | None = None, **style: Any) -> Self:
        return self._draw("roc", self.fpr, self.tpr, ax, name, f"AUC = {self.roc_auc:.2f}", style)


@dataclass(eq=False, repr=False)
class PrecisionRecallDisplay(_CurveDisplay):
    """A precision-recall curve. Once drawn it has `ax_`, `figure_` and `line_`."""

    precision: Array
    recall: Array
    average_precision: float

    def plot(self, ax: Any = None, *, name: str | None = None, **style: Any) -> Self:
        style = {"drawstyle": "steps-post"} | style  # recall falls along these arrays
        return self._draw("pr", self.recall, self.precision, ax, name, f"AP = {self.average_precision:.2f}", style)


def plot_confusion_matrix(
    estimator: Any,
    X: Any,
    y_true: Any,
    *,
    labels: Any = None,
    sample_weight: Any = None,
    normalize: str | None = None,
    display_labels: Any = None,
    include_values: bool = True,
    xticks_rotation: str | float = "horizontal",
    values_format: str | None = None,
    cmap: Any = "viridis",
    ax: Any = None,
    colorbar: bool = True,
) -> MatrixDisplay:
    """Draw the confusion matrix of `estimator.predict(X)`. `display_labels` renames the classes."""
    y_pred = getattr(estimator, first_method(estimator, ["predict"]))(X)
    matrix = confusion_matrix(y_true, y_pred, labels=labels, sample_weight=sample_weight, normalize=normalize)
    if display_labels is None:
        display_labels = np.array(Classes(y_true, y_pred, None).confusion().labels) if labels is None else labels
    return MatrixDisplay(matrix, display_labels).plot(
        include_values=include_values,
        xticks_rotation=xticks_rotation,
        values_format=values_format,
        cmap=cmap,
        ax=ax,
        colorbar=colorbar,
    )


def plot_roc_curve(
    estimator: Any,
    X: Any,
    y: Any,
    *,
    sample_weight: Any = None,
    drop_intermediate: bool = True,
    response_method: str = "auto",
    name: str | None = None,
    ax: Any = None,
    pos_label: Any = None,
    **kwargs: Any,
) -> RocDisplay:
    """Draw a binary classifier's ROC curve. `pos_label` is by default its second class; `kwargs` style the line."""
    scores, positive = _scores(estimator, X, response_method, pos_label)
    fpr, tpr, _ = roc_curve(
        y, scores, pos_label=positive, sample_weight=sample_weight, drop_intermediate=drop_intermediate
    )
    return RocDisplay(_name(estimator, name), positive, fpr, tpr, auc(fpr, tpr)).plot(ax, **kwargs)


def plot_precision_recall_curve(
    estimator: Any,
    X: Any,
    y: Any,
    *,
    sample_weight: Any = None,
    response_method: str = "auto",
    name: str | None = None,
    ax: Any = None,
    pos_label: Any = None,
    **kwargs: Any,
) -> PrecisionRecallDisplay:
    """Draw a binary classifier's precision-recall curve. The options are those of `plot_roc_curve`."""
    scores, positive = _scores(estimator, X, response_method, pos_label)
    precision, recall, _ = precision_recall_curve(y, scores, pos_label=positive, sample_weight=sample_weight)
    area = average_precision_score(y, scores, pos_label=positive, sample_weight=sample_weight)
    return PrecisionRecallDisplay(_name(estimator, name), positive, precision, recall, area).plot(ax, **kwargs)


def _name(estimator: Any, name: str | None) -> str:
    return type(estimator).__name__ if name is None else name


def _scores(estimator: Any, X: Any, response_method: str, pos_label: Any) -> tuple[Array, Any]:
    """Scores that rise with the positive class, and that class."""
    check_choice("response_method", response_method, ("auto", *RESPONSES))
    method = first_method(estimator, RESPONSES if response_method == "auto" else [response_method])
    scores, classes = class_scores(estimator, method, X), classes_of(estimator)
    if len(classes) != 2:
        raise InputError(f"a curve needs a classifier fitted to two classes, not to {listing(classes) or 'none'}.")
    positive = classes[1] if pos_label is None else named_class(classes, pos_label)
    return scores[:, classes.index(positive)], positive
