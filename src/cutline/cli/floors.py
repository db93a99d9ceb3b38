"""`cutline check --at cut.json` alone: do the floors that were saved with a cut still hold?"""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

from cutline import formatting
from cutline.cli.requirements import Bound, Checks, Outcome, Trial, read_requirement
from cutline.errors import InputError, listing, option
from cutline.inputs.matching import positions
from cutline.intervals.convention import read_level
from cutline.results.point import refuse_several, was_chosen_on
from cutline.results.rule import LabelRules, Rule, ZoneRule


class SavedFloor(NamedTuple):
    """It fails only when its whole interval lies past it: a cut that just met it falls short on half of new samples."""

    text: str
    rule: Rule

    @property
    def bound(self) -> Bound | None:
        """None for a cost or a user's function, of which the file keeps only the name."""
        try:
            return None if self.text.startswith("own ") else read_requirement(self.text)
        except InputError:
            raise InputError(f"the cut file is damaged: {self.text!r} is no floor. Save the cut again.") from None

    @property
    def is_checked(self) -> bool:
        """A total, such as the number flagged, was for a sample of another size."""
        return self.bound is not None and not getattr(self.bound.metric, "is_total", False)

    def judge(self, result: Any, level: float) -> Outcome:
        bound = read_requirement(self.text)
        outcome = bound.measured(source := result.at(self.rule))
        if not self.is_checked:
            return outcome._replace(passed=None, reason=None)
        found = source.estimate(bound.metric, level=level)
        outcome = outcome._replace(shown=formatting.with_bounds(found), notes=[found.note], method=found.method)
        if outcome.passed or outcome.reason:
            return outcome
        if math.isnan(found.low):
            return outcome._replace(reason=f"{bound.metric.name} is past its floor, with no interval to excuse that.")
        if bound.admits(found.low) or bound.admits(found.high):
            return outcome._replace(passed=True, notes=[f"{self.text} is missed, but by no more than chance explains."])
        return outcome._replace(reason=f"{bound.metric.name} is past its floor, by more than chance explains.")


def saved_floors(cut: object) -> list[SavedFloor]:
    rules = (cut.clear, cut.flag) if isinstance(cut, ZoneRule) else cut.rules if isinstance(cut, LabelRules) else (cut,)
    floors = [SavedFloor(text, rule) for rule in rules if isinstance(rule, Rule) for text in rule.floors]
    if floors and not any(floor.is_checked for floor in floors):
        raise InputError(
            f"nothing to check: the cut's floors, {listing(floors[0].rule.floors)}, are on totals or on metrics of "
            f"your own. Add a rate, as in {option('require', 'flagged_share<=0.05')}."
        )
    return floors


def recheck(floors: list[SavedFloor], trial: Trial) -> Checks:
    """Each floor, in each group or for each label. Those share the risk of a false failure."""
    if not (by_label := trial.inputs.multilabel) and isinstance(trial.cut, LabelRules):
        refuse_several(trial.cut)
    if any(floor.rule.in_each_group for floor in floors) and "by" not in trial.inputs.extras:
        raise InputError(f"this cut's floors are to hold in every group. Name the groups with {option('by')}.")
    parts = list(_parts(floors, trial, by_label))
    wholes = [(result, some) for _, result, some in parts] if by_label else [(trial.whole, floors)]
    if any(was_chosen_on(result, floor.rule) for result, some in wholes for floor in some):
        raise InputError("the cut was chosen on these very rows to meet its floors. Recheck it on a later sample.")
    level = 1 - (1 - read_level()) / len(parts)
    outcomes = [
        floor.judge(result, level).within(name) for name, result, some in parts for floor in some if floor.bound
    ]
    widened = f", widened for {trial.result.counted}," if len(parts) > 1 else ""
    notes = [f"A saved floor fails when its whole {formatting.percent(level)} interval{widened} lies past it."]
    if unchecked := [*dict.fromkeys(floor.text.removeprefix("own ") for floor in floors if not floor.is_checked)]:
        notes.append(f"Not checked, being a total or a metric of your own: {' and '.join(unchecked)}.")
    points = (result.at(floor.rule) for result, some in wholes for floor in some)
    if all(one.passed is not False for one in outcomes) and any(
        not point.estimate("youden").low > 0 for point in points
    ):
        notes.append(
            "A useless model would pass too: these rows do not show that a cut is better than chance. "
            f"Check that as well, as with {option('require', 'macro_' * by_label + 'auc>=0.7')}."
        )
    return Checks(outcomes, notes, trial)


def _parts(floors: list[SavedFloor], trial: Trial, by_label: bool) -> Iterator[tuple[Any, Any, list[SavedFloor]]]:
    if not by_label:
        yield from ((name, part.result, floors) for name, part in trial.by_group())
        return
    if not isinstance(trial.cut, LabelRules):
        raise InputError("this cut is for one column of scores. Choose one for each label with cutline threshold.")
    if lacking := [label for label, at in zip(trial.cut.labels, positions(trial.cut.labels, trial.result)) if at < 0]:
        raise InputError(f"the cuts are also for {listing(lacking)}, which these columns lack. Name every label.")
    for (label, member), rule in zip(trial.result.items(), trial.result.cuts_of(trial.cut)):
        yield label, member, [SavedFloor(text, rule) for text in rule.floors]
