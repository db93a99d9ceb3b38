"""What `cutline check` requires of a model, and how each requirement comes out."""

import math
import operator
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from cutline import formatting
from cutline.cli.evaluating import compare_inputs, is_of_decisions, kind_of, only, positive_class
from cutline.cli.inputs import Inputs
from cutline.cli.values import read_number
from cutline.errors import InputError, option
from cutline.render.model import Facts, Grid, Paragraph, Report, Statistic, View, brief
from cutline.results.comparison import Pair
from cutline.results.counts import Counts
from cutline.results.result import Fields, Result
from cutline.stats.keys import Averaged, MetricLike, resolve_any
from cutline.stats.metric import NAMED, Metric

_SIGNS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
_REQUIREMENT = re.compile(r"([^<>=]+)([<>]=?)([^<>=]+)")


class Outcome(NamedTuple):
    requirement: str
    passed: bool
    figure: Statistic
    shown: str
    reason: str | None = None
    pair: Pair | None = None


class Bound(NamedTuple):
    """`metric sign bound`, on the value that was measured."""

    metric: Metric
    sign: str
    bound: float

    def judge(self, result: Any, inputs: Inputs, cut: Any) -> Outcome:
        source, name = self._holder(result, inputs, cut), self.metric.name
        value = source.value(self.metric)
        on_bound = math.isclose(value, self.bound, rel_tol=1e-14)  # a formula may round its last digit
        passed = _SIGNS[self.sign](self.bound if on_bound else value, self.bound)
        why = f" Reason: {source.why_undefined()}." if isinstance(source, Counts) else ""
        reason = None if value == value else f"{name} is undefined, so it fails.{why}"
        figure = Statistic(
            {}, name, self.metric.title, lambda: value, lambda level: source.estimate(self.metric, level=level)
        )
        return Outcome(f"{name} {self.sign} {self.bound:.12g}", passed, figure, _beside(value, self.bound), reason)

    def _holder(self, result: Any, inputs: Inputs, cut: object) -> Any:
        """What has one value of the metric: the result, or that at the cut, or the positive one of its classes."""
        kind, metric = kind_of(inputs), self.metric
        if kind in ("binary", "multilabel") and is_of_decisions(metric):
            result = result.at(cut)
        if kind == "binary" or isinstance(result.of_whole(metric), result.whole_kinds) or isinstance(metric, Averaged):
            return result
        if kind == "hard" and (positive := positive_class(inputs, result)) is not None:
            return result[positive]
        advice = f", or name a class with {option('pos_label')}" if kind == "hard" else ""
        raise InputError(f"each class has its own {metric.name}. Require macro_{metric.name}{advice}.")


class NoWorse(NamedTuple):
    """The whole interval of the difference from the baseline must be better than minus `margin`."""

    metric: Metric
    margin: float

    def judge(self, result: Any, inputs: Inputs, cut: Any) -> Outcome:
        models = {name: only(places, "score") for name, places in zip(("new", "baseline"), inputs.predictions)}
        pair = compare_inputs(inputs, models, self.metric, cut).pair("new", "baseline")
        worst, best = (pair.low, pair.high) if self.metric.best == "high" else (-pair.high, -pair.low)
        name, margin = self.metric.name, f"{self.margin:g}"
        if worst != worst:
            reason = f"the difference in {name} has no interval, so it fails. {pair.note or ''}".strip()
        elif best < -self.margin:
            reason = f"{name} is worse than the baseline's, by more than the margin of {margin}."
        elif worst < -self.margin:
            reason = f"too few rows to tell: the loss in {name} could be {formatting.number(-worst)}, past the margin."
        else:
            reason = None
        requirement = f"{name} no worse, within {margin}"
        figure = Statistic.known({}, f"{name}_difference", f"Difference in {self.metric.title}", pair.estimate)
        return Outcome(requirement, reason is None, figure, f"differs by {formatting.with_bounds(pair)}", reason, pair)


def _beside(value: float, bound: float) -> str:
    """With enough digits to show on which side of the bound the value lies."""
    if not math.isfinite(value):
        return formatting.number(value)
    places = range(formatting.decimals(value), 16)
    side = (value > bound) - (value < bound)
    enough = (n for n in places if (round(value, n) > bound) - (round(value, n) < bound) == side)
    return formatting.number(value, next(enough, None))


def read_requirement(text: str) -> Bound:
    if not (parts := _REQUIREMENT.fullmatch(text.replace("≥", ">=").replace("≤", "<="))):
        raise InputError(
            f"cannot read {option('require', text)}. Write it as in --require 'auc>=0.85', with the quotes."
        )
    name, sign, bound = parts.groups()
    found = Bound(resolve_any(name), sign, read_number(bound, "require"))
    namesakes = NAMED.get(found.metric.name, [found.metric])  # the Brier score of several classes runs to 2
    least, most = min(one.bounds[0] for one in namesakes), max(one.bounds[1] for one in namesakes)
    if not least <= found.bound <= most:
        raise InputError(f"{option('require', text)} is out of range: {found.metric.name} is {least:g} to {most:g}.")
    return found


def read_no_worse(names: Sequence[str], margin: str | None, has_baseline: bool) -> list[NoWorse]:
    if not has_baseline and (names or margin is not None):
        raise InputError("--no-worse and --margin need the old model: add --baseline FILE or --baseline-score COLUMN.")
    if has_baseline and not names:
        raise InputError(f"say what to hold against the baseline, as in {option('no_worse', 'auc')}.")
    allowed = 0 if margin is None else read_number(margin, "margin")
    if not 0 <= allowed < math.inf:
        raise InputError(f"{option('margin', margin)} must be zero or more: it is how much worse is acceptable.")
    held = [NoWorse(resolve_any(name), allowed) for name in names]
    if neutral := [each.metric.name for each in held if each.metric.best is None]:
        raise InputError(f"{neutral[0]} does not depend on the model. Choose another metric for {option('no_worse')}.")
    return held


def require_some(bounds: list[Bound], held: list[NoWorse]) -> None:
    if not bounds and not held:
        raise InputError("nothing to check. Add --require 'auc>=0.85', or --baseline old.csv --no-worse auc.")


class Checks(Result):
    """The outcomes, and the result that was `checked`."""

    outcomes: list[Outcome]
    checked: Any

    def __init__(self, outcomes: list[Outcome], checked: Result) -> None:
        vars(self).update(outcomes=outcomes, checked=checked)

    def statistics(self, metrics: Sequence[MetricLike] | None, view: View) -> Iterator[Statistic]:
        for each in self.outcomes:
            yield each.figure._replace(
                names={"requirement": each.requirement, "outcome": "pass" if each.passed else "FAIL"}
            )

    def fields(self, view: View) -> Fields:
        checks = [
            (each.pair.to_dict() if each.pair else {})
            | {
                "requirement": each.requirement,
                "passed": each.passed,
                "value": each.figure.value(),
                "reason": each.reason,
            }
            for each in self.outcomes
        ]
        about = {
            name: getattr(self.checked, name) for name in ("rows", "pos_label", "notes") if hasattr(self.checked, name)
        }
        return {"passed": all(each.passed for each in self.outcomes), "checks": checks, **about}

    def report(self, view: View) -> Report:
        outcomes, failed = self.outcomes, sum(not each.passed for each in self.outcomes)
        rows = [["pass" if each.passed else "FAIL", each.requirement, each.shown] for each in outcomes]
        verdict = f"Failed {failed} of {len(outcomes)}." if failed else f"Passed {len(outcomes)} of {len(outcomes)}."
        reasons = Facts([("Why", each.reason) for each in outcomes if each.reason])
        grid = Grid(["", "Requirement", "Value"], rows, names=3)
        return brief("Checks", grid, reasons, Paragraph(verdict), facts=[self.checked.fact], notes=self.checked.notes)
