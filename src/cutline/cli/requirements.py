"""What `cutline check` requires of a model, and how each requirement comes out."""

import math
import operator
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

import cutline
from cutline import formatting
from cutline.cli.evaluating import (
    Rival,
    compare_inputs,
    cut_for,
    decision_facts,
    is_of_decisions,
    is_of_top_class,
    kind_of,
    positive_class,
)
from cutline.cli.inputs import FileColumn, Inputs
from cutline.cli.values import direction_of, one_each, read_number
from cutline.errors import InputError, option, plural
from cutline.render.model import Fact, Facts, Formatted, Grid, Paragraph, Report, Statistic, brief, unique
from cutline.render.view import View
from cutline.results.comparison import Pair
from cutline.results.counts import Counts
from cutline.results.result import Fields, Result
from cutline.stats.keys import Averaged, MetricLike, resolve_any
from cutline.stats.metric import NAMED, Metric

_SIGNS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
_REQUIREMENT = re.compile(r"((?:[^<>=@]+@[^<>=]+=)?[^<>=]+)([<>]=?)([^<>=]+)")
MOST_CLASSES_SCORED = 1_000  # of a useless model, which takes a row of scores for each class


class Trial(NamedTuple):
    """A model's result, its cut, and the baseline's cut if that is another."""

    result: Any
    inputs: Inputs
    cut: Any
    old_cut: Any = None
    logits: bool = False

    def holder(self, metric: Metric) -> Any:
        """What has one value of the metric: the result, or that at the cut, or the positive one of its classes."""
        result, kind = self.result, kind_of(self.inputs)
        if kind == "hard" and is_of_top_class(self.inputs, metric):
            return getattr(result, "top", result)
        if kind in ("binary", "multilabel") and is_of_decisions(metric):
            each = [getattr(result, "pooled", result)] if kind == "binary" else (member for _, member in result.items())
            if self.cut is None and not all(one.has_probabilities for one in each):
                raise InputError(f"{metric.name} needs probabilities, or else a threshold. Add {option('at')}.")
            result = result.at(cut_for(metric, self.cut))
        if kind == "binary" or isinstance(metric, Averaged) or isinstance(result.of_whole(metric), result.whole_kinds):
            return result
        if kind == "hard" and (positive := positive_class(self.inputs, result)) is not None:
            return result[positive]
        advice = f", or name a class with {option('pos_label')}" if kind == "hard" else ""
        raise InputError(f"each class has its own {metric.name}. Require macro_{metric.name}{advice}.")

    def useless(self) -> Iterator[tuple[str, "Trial"]]:
        """Models that give every row the same answer, for the same true classes; and what each does."""
        result, kind = self.result, kind_of(self.inputs)
        if kind == "binary":
            result = getattr(result, "pooled", result)
            sizes: Any = [result.negatives, result.positives]
            constant = self._replace(result=cutline.evaluate([0, 1], [result.prevalence] * 2, sample_weight=sizes))
            if self.cut is None:
                yield "gives every row the same score", constant
            else:
                yield "flags every row", constant._replace(cut=0)
                yield "flags no row", constant._replace(cut=2)
        elif kind != "multilabel":
            labels, sizes = result.labels, np.asarray(result.support, float)
            named = positive_class(self.inputs, result) if kind == "hard" else None
            others = labels if len(labels) == 2 else [named] * (named is not None)
            for guess in dict.fromkeys([largest := labels[sizes.argmax()], *others]):
                same: Any
                if kind == "multiclass" and guess == largest and len(labels) <= MOST_CLASSES_SCORED:
                    shares = np.tile(sizes / sizes.sum(), (len(labels), 1))
                    same = cutline.evaluate_multiclass(labels, shares, labels, sample_weight=sizes)
                else:
                    same = cutline.confusion(labels, [guess] * len(labels), labels, sample_weight=sizes)
                yield f"calls every row {formatting.quoted(guess)}", self._replace(result=same)


class Bound(NamedTuple):
    """`metric sign bound`, on the value that was measured."""

    metric: Metric
    sign: str
    bound: float

    def admits(self, value: float) -> bool:
        on_bound = math.isclose(value, self.bound, rel_tol=1e-14)  # a formula may round its last digit
        return bool(_SIGNS[self.sign](self.bound if on_bound else value, self.bound))

    def is_met_by(self, trial: Trial) -> bool:
        with suppress(InputError):  # it has no such metric
            return self.admits(trial.holder(self.metric).value(self.metric))
        return False

    def judge(self, trial: Trial) -> "Outcome":
        source, name = trial.holder(self.metric), self.metric.name
        value, requirement = source.value(self.metric), f"{name} {self.sign} {self.bound:.12g}"
        why = f" Reason: {source.why_undefined()}." if isinstance(source, Counts) else ""
        reason = None if value == value else f"{name} is undefined, so it fails.{why}"
        figure = Statistic(
            {}, name, self.metric.title, lambda: value, lambda level: source.estimate(self.metric, level=level)
        )
        passed, notes = self.admits(value), []
        if passed:
            with suppress(InputError):  # a check needs no interval
                found = source.estimate(self.metric)
                if any(end == end and not self.admits(end) for end in (found.low, found.high)):
                    notes.append(f"{requirement} may hold by chance: the 95% interval is {formatting.bounds(found)}.")
                notes.append(found.note)
        return Outcome(requirement, passed, figure, _beside(value, self.bound), self, reason, notes)


class NoWorse(NamedTuple):
    """The whole interval of the difference from the baseline must be better than minus `margin`."""

    metric: Metric
    margin: float

    def judge(self, trial: Trial) -> "Outcome":
        inputs, metric = trial.inputs, self.metric
        new, old = inputs.predictions
        old_cut, way = trial.cut if trial.old_cut is None else trial.old_cut, inputs.data.direction
        rivals = {"new": Rival(new, trial.cut, way), "baseline": Rival(old, old_cut, direction_of(old_cut) or way)}
        comparison = compare_inputs(inputs, rivals, metric, logits=trial.logits)
        pair, name, margin = comparison.pair("new", "baseline"), metric.name, f"{self.margin:g}"
        least, most = (-pair.high, -pair.low) if metric.best == "high" else (pair.low, pair.high)  # of the loss
        loss, reason, notes = f"by {formatting.number(least)} to {formatting.number(most)}", None, [*comparison.notes]
        if most != most:
            reason = f"the difference in {name} has no interval, so it fails. {pair.note or ''}".strip()
        elif least > self.margin:
            reason = f"{name} is worse than the baseline's, by more than the margin of {margin}."
        elif most > self.margin and least > 0:
            reason = f"{name} is worse than the baseline's, {loss}, but may be within the margin of {margin}: too few "
            reason += "rows to tell."
        elif most > self.margin:
            reason = f"too few rows to tell: the loss in {name} could be {formatting.number(most)}, past the margin."
        elif least > 0:
            notes.append(f"{name} is worse than the baseline's, {loss}, but within the margin of {margin}.")
        if comparison.alone and (lacked := comparison.alone["baseline"][0].rows - comparison.models["new"].rows):
            notes.append(
                f"The new model leaves blank {plural(lacked, 'row')} that the baseline predicts. They are not "
                "compared, and may be the ones that it gets wrong."
            )
        cuts = {name: cut_for(metric, one.cut) if is_of_decisions(metric) else None for name, one in rivals.items()}
        floor = comparison.estimates["baseline"].value - metric.sign * self.margin
        return Outcome(
            f"{name} no worse, within {margin}",
            reason is None,
            Statistic.known({}, f"{name}_difference", f"Difference in {metric.title}", pair.estimate),
            f"differs by {formatting.with_bounds(pair)}",
            Bound(comparison.metric, ">=" if metric.best == "high" else "<=", floor),
            reason,
            notes,
            pair,
            decision_facts(inputs, comparison.models, cuts),
            {name: _flagged(comparison.models[name], cut) for name, cut in cuts.items() if _is_cut(inputs, cut)},
        )


def _flagged(result: Any, cut: object) -> float:
    return getattr(result, "pooled", result).at(cut).flagged


def _is_cut(inputs: Inputs, cut: object) -> bool:
    return cut is not None and kind_of(inputs) == "binary"


Requirement = Bound | NoWorse


class Outcome(NamedTuple):
    requirement: str
    passed: bool
    figure: Statistic
    shown: str
    bar: Bound  # what another model would have to meet
    reason: str | None
    notes: Sequence[str | None]
    pair: Pair | None = None
    facts: Sequence[Fact] = ()
    flagged: dict[str, float] | None = None  # by each model of a pair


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


def read_no_worse(names: Sequence[str], margins: Sequence[str], has_baseline: bool) -> list[NoWorse]:
    if not has_baseline and (names or margins):
        raise InputError("--no-worse and --margin need the old model: add --baseline FILE or --baseline-score COLUMN.")
    if has_baseline and not names:
        raise InputError(f"say what to hold against the baseline, as in {option('no_worse', 'auc')}.")
    held = []
    for name, typed in zip(names, one_each(margins, names, "margin")):
        metric, margin = resolve_any(name), read_number(typed or "0", "margin")
        if metric.best is None:
            raise InputError(f"{metric.name} does not depend on the model. Choose another metric for --no-worse.")
        if not 0 <= margin < math.inf:
            raise InputError(f"{option('margin', typed)} must be zero or more: it is how much worse is acceptable.")
        if margin >= min(metric.bounds[1] - metric.bounds[0], 1 if metric.bounds[1] == 1 else math.inf):
            raise InputError(
                f"{option('margin', typed)} would let any {metric.name} pass. For {typed} points in a hundred, write "
                f"{option('margin', f'{margin:g}%')}."
            )
        held.append(NoWorse(metric, margin))
    return held


def require_some(bounds: list[Bound], held: list[NoWorse], cut: object, old_cut: object) -> None:
    if not bounds and not held:
        raise InputError("nothing to check. Add --require 'auc>=0.85', or --baseline old.csv --no-worse auc.")
    if old_cut is not None and not any(is_of_decisions(each.metric) for each in held):
        raise InputError("--baseline-at is for --no-worse with a metric at a cut, such as recall. Leave it out.")
    if old_cut is not None and cut is None:
        raise InputError("--baseline-at is the old model's cut. Give the new model's too, with --at.")


def refuse_circular(inputs: Inputs, cut: object, old_cut: object) -> None:
    """Any model is as good as itself, and the true labels are a perfect model."""

    def identities(places: dict[str, FileColumn]) -> set[tuple[str, ...]]:
        return {(place.column, *map(os.path.realpath, place.table.paths or ())) for place in places.values()}

    new, *old = map(identities, inputs.predictions)
    if new & identities(inputs.labels):
        raise InputError(f"the predictions are the very column of {option('label')}. Name the model's own file.")
    if old == [new] and old_cut in (None, cut):
        raise InputError(
            "the baseline is the very column that is being checked, so any model would pass. "
            "Name the old model's file with --baseline, or its column with --baseline-score."
        )


class Checks(Result):
    """How each requirement came out, and what a reader should know before trusting a pass."""

    outcomes: list[Outcome]
    passed: bool
    notes: list[str]
    _trial: Trial

    def __init__(self, requirements: Sequence[Requirement], trial: Trial) -> None:
        outcomes = [requirement.judge(trial) for requirement in requirements]
        notes = [*trial.result.notes, *(note for each in outcomes for note in each.notes)]
        if trial.cut is not None and not any(is_of_decisions(each.metric) for each in requirements):
            notes.append("No requirement depends on the cut of --at. Add one, such as --require 'recall>=0.7'.")
            trial = trial._replace(cut=None)
        passed = all(each.passed for each in outcomes)
        for does, useless in trial.useless() if passed else ():
            if all(each.bar.is_met_by(useless) for each in outcomes):
                skill = "mcc>=0.3" if trial.cut is not None or kind_of(trial.inputs) != "binary" else "auc>=0.7"
                notes.append(
                    f"A useless model would pass too: one that {does}. Add a requirement that it fails, such as "
                    f"{option('require', skill)}."
                )
                break
        vars(self).update(outcomes=outcomes, passed=passed, notes=unique(notes), _trial=trial)

    def statistics(self, metrics: Sequence[MetricLike] | None, view: View) -> Iterator[Statistic]:
        for each in self.outcomes:
            yield each.figure._replace(
                names={"requirement": each.requirement, "outcome": "pass" if each.passed else "FAIL"}
            )

    def fields(self, view: View) -> Fields:
        checks = [
            (each.pair.to_dict() if each.pair else {})
            | ({"flagged": each.flagged} if each.flagged else {})
            | {
                "requirement": each.requirement,
                "passed": each.passed,
                "value": each.figure.value(),
                "reason": each.reason,
            }
            for each in self.outcomes
        ]
        result = self._trial.result
        about = {name: getattr(result, name) for name in ("rows", "dropped", "pos_label") if hasattr(result, name)}
        return {"passed": self.passed, "checks": checks, **about, "notes": self.notes}

    def report(self, view: View) -> Report:
        (result, inputs, cut, *_), outcomes = self._trial, self.outcomes
        rows = [
            ["pass" if each.passed else "FAIL", Formatted(each.requirement, str), Formatted(each.shown, str)]
            for each in outcomes
        ]
        failed = sum(not each.passed for each in outcomes)
        verdict = f"Failed {failed} of {len(outcomes)}" if failed else f"Passed {len(outcomes)} of {len(outcomes)}"
        verdict += f", without the {plural(result.dropped, 'row')} with a blank." if result.dropped else "."
        reasons = Facts([("Why", each.reason) for each in outcomes if each.reason])
        facts = [*dict.fromkeys(fact for each in outcomes for fact in each.facts)]
        facts = [result.fact, *(facts or decision_facts(inputs, {"": result}, {"": cut}))]
        grid = Grid(["", "Requirement", "Value"], rows, names=3)
        return brief("Checks", grid, reasons, Paragraph(verdict), facts=facts, notes=self.notes)
