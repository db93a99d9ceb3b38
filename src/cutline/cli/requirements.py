"""What `cutline check` requires of a model, and how each requirement comes out."""

import math
import operator
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from cutline.cli.evaluating import compare_inputs, decision_facts, kind_of, only, positive_class
from cutline.cli.inputs import Inputs
from cutline.cli.values import read_averaged, read_number
from cutline.errors import InputError, option
from cutline.render import numbers
from cutline.render.blocks import Block, Facts, Notes, Paragraph, Table
from cutline.render.json import pair_fields
from cutline.render.summary.words import sample_facts
from cutline.stats.agreement import OVERALL
from cutline.stats.metric import CountMetric, Metric

_SIGNS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
_REQUIREMENT = re.compile(r"([^<>=]+)([<>]=?)([^<>=]+)")


class Outcome(NamedTuple):
    requirement: str
    passed: bool
    value: float
    shown: str
    reason: str | None = None
    pair: Any = None


class Bound(NamedTuple):
    """`metric sign bound`, on the value that was measured."""

    metric: Metric
    average: str | None
    sign: str
    bound: float

    def judge(self, result: Any, inputs: Inputs, cut: Any) -> Outcome:
        value, why_undefined = self._measure(result, inputs, cut)
        on_bound = math.isclose(value, self.bound, rel_tol=1e-14)  # a formula may round its last digit
        passed = _SIGNS[self.sign](self.bound if on_bound else value, self.bound)
        name = _name(self)
        reason = None if value == value else f"{name} is undefined, so it fails. {why_undefined}".strip()
        return Outcome(f"{name} {self.sign} {self.bound:.12g}", passed, value, _beside(value, self.bound), reason)

    def _measure(self, result: Any, inputs: Inputs, cut: Any) -> tuple[float, str]:
        kind, metric = kind_of(inputs), self.metric
        if kind in ("binary", "multilabel") and isinstance(metric, CountMetric):
            result = result.at(cut)
        if kind == "binary":
            return result.value(metric), _empty_margins(result)
        if self.average:
            return result.average(metric, self.average), ""
        if kind == "multiclass" and metric.name in ("log_loss", "brier"):
            return getattr(result, metric.name), ""
        if kind != "multilabel" and metric in OVERALL:
            return (result if kind == "hard" else result.confusion).value(metric), ""
        if kind == "hard" and (positive := positive_class(inputs, result)) is not None:
            return result[positive].value(metric), _empty_margins(result[positive])
        advice = f", or name a class with {option('pos_label')}" if kind == "hard" else ""
        raise InputError(f"each class has its own {metric.name}. Require macro_{metric.name}{advice}.")


class NoWorse(NamedTuple):
    """The whole interval of the difference from the baseline must be better than minus `margin`."""

    metric: Metric
    average: str | None
    margin: float

    def judge(self, result: Any, inputs: Inputs, cut: Any) -> Outcome:
        models = {name: only(places, "score") for name, places in zip(("new", "baseline"), inputs.predictions)}
        pair = compare_inputs(inputs, models, self.metric, cut, average=self.average).pair("new", "baseline")
        worst, best = (pair.low, pair.high) if self.metric.best == "high" else (-pair.high, -pair.low)
        name, margin = _name(self), f"{self.margin:g}"
        if worst != worst:
            reason = f"the difference in {name} has no interval, so it fails. {pair.note or ''}".strip()
        elif best < -self.margin:
            reason = f"{name} is worse than the baseline's, by more than the margin of {margin}."
        elif worst < -self.margin:
            reason = f"too few rows to tell: the loss in {name} could be {numbers.number(-worst)}, past the margin."
        else:
            reason = None
        requirement = f"{name} no worse, within {margin}"
        return Outcome(requirement, reason is None, pair.value, f"differs by {numbers.with_bounds(pair)}", reason, pair)


def _name(requirement: Bound | NoWorse) -> str:
    return f"{requirement.average or ''} {requirement.metric.name}".strip()


def _empty_margins(result: Any) -> str:
    return f"Reason: {result.why_undefined()}." if hasattr(result, "tp") else ""


def _beside(value: float, bound: float) -> str:
    """With enough digits to show on which side of the bound the value lies."""
    if not math.isfinite(value):
        return numbers.number(value)
    places = range(numbers.decimals(value), 16)
    side = (value > bound) - (value < bound)
    enough = (n for n in places if (round(value, n) > bound) - (round(value, n) < bound) == side)
    return numbers.number(value, next(enough, None))


def read_requirement(text: str) -> Bound:
    if not (parts := _REQUIREMENT.fullmatch(text.replace("≥", ">=").replace("≤", "<="))):
        raise InputError(
            f"cannot read {option('require', text)}. Write it as in --require 'auc>=0.85', with the quotes."
        )
    name, sign, bound = parts.groups()
    found = Bound(*read_averaged(name), sign, read_number(bound, "require"))
    least, most = found.metric.bounds
    if not least <= found.bound <= most and found.metric.name != "brier":  # of several classes, it runs to 2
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
    held = [NoWorse(*read_averaged(name), allowed) for name in names]
    if neutral := [each.metric.name for each in held if each.metric.best is None]:
        raise InputError(f"{neutral[0]} does not depend on the model. Choose another metric for {option('no_worse')}.")
    return held


def require_some(bounds: list[Bound], held: list[NoWorse]) -> None:
    if not bounds and not held:
        raise InputError("nothing to check. Add --require 'auc>=0.85', or --baseline old.csv --no-worse auc.")


def as_fields(outcomes: list[Outcome], result: Any) -> dict[str, Any]:
    checks = [
        (pair_fields(each.pair) if each.pair else {})
        | {"requirement": each.requirement, "passed": each.passed, "value": each.value, "reason": each.reason}
        for each in outcomes
    ]
    about = {name: getattr(result, name) for name in ("rows", "pos_label", "notes") if hasattr(result, name)}
    return {"passed": all(each.passed for each in outcomes), "checks": checks, **about}


def summarize(outcomes: list[Outcome], result: Any, inputs: Inputs, cut: Any) -> list[Block]:
    facts = sample_facts(result) if kind_of(inputs) == "binary" else [("Rows", f"{result.rows:,}")]
    facts += decision_facts(result, inputs, cut)
    rows = [["pass" if each.passed else "FAIL", each.requirement, each.shown] for each in outcomes]
    failed = sum(not each.passed for each in outcomes)
    verdict = f"Failed {failed} of {len(outcomes)}." if failed else f"Passed {len(outcomes)} of {len(outcomes)}."
    return [
        Facts(facts),
        Notes(result.notes),
        Table(["", "Requirement", "Value"], rows, names=3),
        Facts([("Why", each.reason) for each in outcomes if each.reason]),
        Paragraph(verdict),
    ]
