"""What is said about each kind of result, as blocks that have no layout yet."""

from importlib import import_module

from cutline.render.blocks import Block
from cutline.render.kinds import entry_for

_WRITERS = {
    "Estimate": ("counts", "of_estimate"),
    "Counts": ("counts", "of_counts"),
    "Curve": ("counts", "of_curve"),
    "Calibration": ("counts", "of_calibration"),
    "Point": ("cuts", "of_point"),
    "Cut": ("cuts", "of_cut"),
    "Rules": ("cuts", "of_rules"),
    "Evaluation": ("evaluation", "of_evaluation"),
    "Confusion": ("classes", "of_confusion"),
    "Multiclass": ("classes", "of_multiclass"),
    "Multilabel": ("members", "of_multilabel"),
    "Groups": ("members", "of_groups"),
    "Points": ("members", "of_points"),
    "Comparison": ("comparison", "of_comparison"),
    "Pair": ("comparison", "of_pair"),
}


def summarize(result: object, **options: object) -> list[Block]:
    """The blocks that describe a result. Evaluations, groups and labels take `at`, a threshold or a saved cut."""
    module, function = entry_for(result, _WRITERS, "summary")
    return getattr(import_module(f"{__name__}.{module}"), function)(result, **options)
