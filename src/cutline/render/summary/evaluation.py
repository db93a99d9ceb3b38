"""The one-screen report of a binary evaluation."""

from typing import TYPE_CHECKING, Any

from cutline.render import numbers
from cutline.render.blocks import Block, Facts, Table
from cutline.render.numbers import number
from cutline.render.summary.cuts import confusion_table, cuts_table
from cutline.render.summary.words import reasons, sample_facts
from cutline.results.cut import Cut
from cutline.stats.metric import resolve

if TYPE_CHECKING:
    from cutline.results.evaluation import Evaluation
    from cutline.results.point import Point

OF_PROBABILITIES = ("brier", "log_loss", "ece")


def reported_cuts(evaluation: "Evaluation", at: Any = None) -> dict[str, "Point"]:
    """The cuts of a report, by rule: Youden's, the best F1, and `at`, or else 0.5 for probabilities."""
    separable = evaluation.positives and evaluation.negatives
    cuts: dict[str, Point] = {rule: evaluation.best_threshold(rule) for rule in ("youden", "f1") if separable}
    if at is not None or evaluation.has_probabilities:
        cuts["fixed"] = evaluation.at(0.5 if at is None else at)
    return cuts


def report_notes(evaluation: "Evaluation", cuts: dict[str, "Point"]) -> list[str]:
    return evaluation.notes + (cuts["youden"].notes if "youden" in cuts else [])


def chance_levels(evaluation: "Evaluation") -> dict[str, float]:
    """The areas that a report shows, and what random scores would give."""
    return {"auc": 0.5, "average_precision": evaluation.prevalence}


def of_evaluation(evaluation: "Evaluation", at: Any = None) -> list[Block]:
    chance = chance_levels(evaluation)
    areas = {name: evaluation.estimate(name) for name in chance}
    rows = [
        [resolve(name).title, numbers.value(area), numbers.bounds(area), number(chance[name])]
        for name, area in areas.items()
    ]
    cuts = reported_cuts(evaluation, at)
    defined = [area for area in areas.values() if area.value == area.value]
    expected = [cut.expected() for cut in cuts.values() if isinstance(cut, Cut)][:1]  # their notes are alike
    blocks: list[Block] = [
        Facts(sample_facts(evaluation)),
        reasons(defined + expected, report_notes(evaluation, cuts)),
        Table(["", "Value", "95% interval", "By chance"], rows, _calibration_line(evaluation)),
    ]
    if cuts:
        main = next(iter(cuts.values())) if at is None else cuts["fixed"]
        blocks += [cuts_table(list(cuts.values())), confusion_table(main)]
    return blocks


def _calibration_line(evaluation: "Evaluation") -> str:
    if not evaluation.has_probabilities or evaluation.tally.extent.distinct <= 2:
        return ""
    said = ", ".join(f"{resolve(name).title.lower()} {number(evaluation.value(name))}" for name in OF_PROBABILITIES)
    return said.capitalize()
