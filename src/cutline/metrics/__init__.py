"""scikit-learn's classification metrics, with its signatures and conventions, computed by cutline."""

from importlib import import_module
from typing import TYPE_CHECKING

# Each name loads its module on first use, so a program pays only for what it calls.
_HOMES = {
    "UndefinedMetricWarning": "conventions",
    "accuracy_score": "agreement",
    "auc": "curves",
    "average_precision_score": "areas",
    "balanced_accuracy_score": "agreement",
    "brier_score_loss": "losses",
    "class_likelihood_ratios": "agreement",
    "classification_report": "report",
    "cohen_kappa_score": "agreement",
    "confusion_matrix": "matrices",
    "confusion_matrix_at_thresholds": "curves",
    "det_curve": "curves",
    "f1_score": "rates",
    "fallout_score": "rates",
    "fbeta_score": "rates",
    "hamming_loss": "agreement",
    "jaccard_score": "rates",
    "log_loss": "losses",
    "matthews_corrcoef": "agreement",
    "multilabel_confusion_matrix": "matrices",
    "npv_score": "rates",
    "plot_confusion_matrix": "displays",
    "plot_precision_recall_curve": "displays",
    "plot_roc_curve": "displays",
    "precision_recall_curve": "curves",
    "precision_recall_fscore_support": "rates",
    "precision_score": "rates",
    "recall_score": "rates",
    "roc_auc_score": "areas",
    "roc_curve": "curves",
    "specificity_score": "rates",
    "top_k_accuracy_score": "losses",
    "zero_one_loss": "agreement",
}
__all__ = [*_HOMES]

if TYPE_CHECKING:
    from cutline.metrics.agreement import accuracy_score as accuracy_score
    from cutline.metrics.agreement import balanced_accuracy_score as balanced_accuracy_score
    from cutline.metrics.agreement import class_likelihood_ratios as class_likelihood_ratios
    from cutline.metrics.agreement import cohen_kappa_score as cohen_kappa_score
    from cutline.metrics.agreement import hamming_loss as hamming_loss
    from cutline.metrics.agreement import matthews_corrcoef as matthews_corrcoef
    from cutline.metrics.agreement import zero_one_loss as zero_one_loss
    from cutline.metrics.areas import average_precision_score as average_precision_score
    from cutline.metrics.areas import roc_auc_score as roc_auc_score
    from cutline.metrics.conventions import UndefinedMetricWarning as UndefinedMetricWarning
    from cutline.metrics.curves import auc as auc
    from cutline.metrics.curves import confusion_matrix_at_thresholds as confusion_matrix_at_thresholds
    from cutline.metrics.curves import det_curve as det_curve
    from cutline.metrics.curves import precision_recall_curve as precision_recall_curve
    from cutline.metrics.curves import roc_curve as roc_curve
    from cutline.metrics.displays import plot_confusion_matrix as plot_confusion_matrix
    from cutline.metrics.displays import plot_precision_recall_curve as plot_precision_recall_curve
    from cutline.metrics.displays import plot_roc_curve as plot_roc_curve
    from cutline.metrics.losses import brier_score_loss as brier_score_loss
    from cutline.metrics.losses import log_loss as log_loss
    from cutline.metrics.losses import top_k_accuracy_score as top_k_accuracy_score
    from cutline.metrics.matrices import confusion_matrix as confusion_matrix
    from cutline.metrics.matrices import multilabel_confusion_matrix as multilabel_confusion_matrix
    from cutline.metrics.rates import f1_score as f1_score
    from cutline.metrics.rates import fallout_score as fallout_score
    from cutline.metrics.rates import fbeta_score as fbeta_score
    from cutline.metrics.rates import jaccard_score as jaccard_score
    from cutline.metrics.rates import npv_score as npv_score
    from cutline.metrics.rates import precision_recall_fscore_support as precision_recall_fscore_support
    from cutline.metrics.rates import precision_score as precision_score
    from cutline.metrics.rates import recall_score as recall_score
    from cutline.metrics.rates import specificity_score as specificity_score
    from cutline.metrics.report import classification_report as classification_report
else:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'cutline.metrics' has no attribute {name!r}")
        globals()[name] = found = getattr(import_module(f"cutline.metrics.{_HOMES[name]}"), name)
        return found

    def __dir__() -> list[str]:
        return __all__
