"""scikit-learn's classification metrics, with its signatures and conventions, computed by cutline.

Any other name is scikit-learn's own.
"""

import sys
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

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

if TYPE_CHECKING:
    from sklearn.metrics import *  # noqa: F403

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

    def __getattr__(name: str) -> Any: ...  # scikit-learn ships no types, so mypy sees none of its names

else:

    def __getattr__(name: str) -> object:
        if name == "__all__":
            return sorted({*_HOMES, *(import_module("sklearn.metrics").__all__ if find_spec("sklearn") else ())})
        if name in _HOMES:
            found = getattr(import_module(f"cutline.metrics.{_HOMES[name]}"), name)
        elif name.startswith("_"):  # tools probe for these, and must not load scikit-learn
            raise AttributeError(f"module 'cutline.metrics' has no attribute {name!r}")
        elif find_spec("sklearn"):
            found = getattr(import_module("sklearn.metrics"), name)
        else:
            # An import statement would drop the words of an AttributeError, and `hasattr` allows no other.
            importing = sys._getframe(1).f_code.co_name == "_handle_fromlist"
            raise (ImportError if importing else AttributeError)(
                f"cutline.metrics has no {name!r} of its own. Other names come from scikit-learn, which is not "
                "installed: pip install scikit-learn."
            )
        globals()[name] = found
        return found

    def __dir__() -> list[str]:
        return __getattr__("__all__")
