"""Evaluate classifiers and choose their thresholds."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.2.0.dev0"

# Each name loads its module on first use, so a program pays only for what it calls.
_HOMES = {
    "Accumulator": "results.accumulator",
    "Band": "results.band",
    "ClassGroups": "results.class_groups",
    "Comparison": "results.comparison",
    "Confusion": "results.confusion",
    "Counts": "results.counts",
    "Curve": "results.curve",
    "Cut": "results.cut",
    "Estimate": "intervals.interval",
    "Evaluation": "results.evaluation",
    "Expected": "intervals.optimism",
    "Folds": "results.folds",
    "Form": "sources.files",
    "GroupCut": "results.group_cut",
    "Groups": "results.groups",
    "InputError": "errors",
    "LabelCuts": "results.label_cuts",
    "LabelRules": "results.rule",
    "Markers": "results.markers",
    "Multiclass": "results.multiclass",
    "Multilabel": "results.multilabel",
    "Point": "results.point",
    "ResultTable": "results.table",
    "Rule": "results.rule",
    "Zone": "results.zone",
    "ZoneRule": "results.rule",
    "SampleSize": "results.planning",
    "compare": "results.comparing",
    "confusion": "results.confusion",
    "cost": "stats.costs",
    "demo": "sources.demo",
    "evaluate": "results.evaluation",
    "evaluate_folds": "results.folds",
    "evaluate_groups": "results.groups",
    "evaluate_multiclass": "results.multiclass",
    "evaluate_multilabel": "results.multilabel",
    "fbeta": "stats.counts",
    "fixed_threshold": "metrics.fixed_threshold",
    "load_cut": "results.rule",
    "net_benefit": "stats.costs",
    "open_table": "sources.files",
    "partial_auc": "stats.roc",
    "reporting": "intervals.convention",
    "sample_size": "results.planning",
    "scorer": "metrics.scoring",
    "use_terms": "stats.terms",
}
__all__ = [*_HOMES]

if TYPE_CHECKING:
    from cutline import metrics as metrics
    from cutline.errors import InputError as InputError
    from cutline.intervals.convention import reporting as reporting
    from cutline.intervals.interval import Estimate as Estimate
    from cutline.intervals.optimism import Expected as Expected
    from cutline.metrics.fixed_threshold import fixed_threshold as fixed_threshold
    from cutline.metrics.scoring import scorer as scorer
    from cutline.results.accumulator import Accumulator as Accumulator
    from cutline.results.band import Band as Band
    from cutline.results.class_groups import ClassGroups as ClassGroups
    from cutline.results.comparing import compare as compare
    from cutline.results.comparison import Comparison as Comparison
    from cutline.results.confusion import Confusion as Confusion
    from cutline.results.confusion import confusion as confusion
    from cutline.results.counts import Counts as Counts
    from cutline.results.curve import Curve as Curve
    from cutline.results.cut import Cut as Cut
    from cutline.results.evaluation import Evaluation as Evaluation
    from cutline.results.evaluation import evaluate as evaluate
    from cutline.results.folds import Folds as Folds
    from cutline.results.folds import evaluate_folds as evaluate_folds
    from cutline.results.group_cut import GroupCut as GroupCut
    from cutline.results.groups import Groups as Groups
    from cutline.results.groups import evaluate_groups as evaluate_groups
    from cutline.results.label_cuts import LabelCuts as LabelCuts
    from cutline.results.markers import Markers as Markers
    from cutline.results.multiclass import Multiclass as Multiclass
    from cutline.results.multiclass import evaluate_multiclass as evaluate_multiclass
    from cutline.results.multilabel import Multilabel as Multilabel
    from cutline.results.multilabel import evaluate_multilabel as evaluate_multilabel
    from cutline.results.planning import SampleSize as SampleSize
    from cutline.results.planning import sample_size as sample_size
    from cutline.results.point import Point as Point
    from cutline.results.rule import LabelRules as LabelRules
    from cutline.results.rule import Rule as Rule
    from cutline.results.rule import ZoneRule as ZoneRule
    from cutline.results.rule import load_cut as load_cut
    from cutline.results.table import ResultTable as ResultTable
    from cutline.results.zone import Zone as Zone
    from cutline.sources.demo import demo as demo
    from cutline.sources.files import Form as Form
    from cutline.sources.files import open_table as open_table
    from cutline.stats.costs import cost as cost
    from cutline.stats.costs import net_benefit as net_benefit
    from cutline.stats.counts import fbeta as fbeta
    from cutline.stats.roc import partial_auc as partial_auc
    from cutline.stats.terms import use_terms as use_terms
else:

    def __getattr__(name: str) -> object:
        if name == "metrics":
            return import_module("cutline.metrics")
        if name not in _HOMES:
            raise AttributeError(f"module 'cutline' has no attribute {name!r}")
        globals()[name] = found = getattr(import_module(f"cutline.{_HOMES[name]}"), name)
        return found

    def __dir__() -> list[str]:
        return [*__all__, "metrics"]
