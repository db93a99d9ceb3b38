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
    require_memory,
)
from cutline.cli.inputs import FileColumn, Inputs
from cutline.cli.values import direction_of, one_each, read_number
from cutline.errors import InputError, listing, option, plural
from cutline.inputs.two_classes import same_class
from cutline.intervals.convention import interval_title
from cutline.render.methods import with_methods
from cutline.render.model import Cell, Fact, Facts, Formatted, Grid, Paragraph, Report, Statistic, brief, unique
from cutline.render.view import View
from cutline.results.comparing import judged
from cutline.results.counts import CHOSEN_HERE, Counts
from cutline.results.pairs import Pair
from cutline.results.point import was_chosen_on
from cutline.results.result import Fields, Result
from cutline.results.rule import ZoneRule
from cutline.stats.keys import Averaged, MetricLike, resolve_any
from cutline.stats.metric import NAMED, Metric

_AROUND_IDEAL = ((">=", -0.2), ("<=", 0.2))  # for an example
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

    @property
    def whole(self) -> Any:
        """Of one column of scores: all rows as one evaluation, whatever their groups or folds."""
        return getattr(self.result, "pooled", self.result)

    def by_group(self) -> list[tuple[Any, "Trial"]]:
        """Each group's name and own trial. Without groups, None and this one."""
        if "by" not in self.inputs.extras:
            return [(None, self)]
        return [(label, self._replace(result=member)) for label, member in self.result.items()]

    def holder(self, metric: Metric) -> Any:
        """What has one value of the metric: the result, or that at the cut, or the positive one of its classes."""
        result, kind = self.result, kind_of(self.inputs)
        if kind == "hard" and is_of_top_class(self.inputs, metric):
            return getattr(result, "top", result)
        if kind in ("binary", "multilabel") and is_of_decisions(metric):
            each = [self.whole] if kind == "binary" else (member for _, member in result.items())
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
        if kind in ("binary", "multilabel"):
            constant = self._replace(result=_constant(self.whole) if kind == "binary" else _constant_by_label(result))
            if self.cut is None:
                yield "gives every row the same score", constant
            else:
                yield "flags every row", constant._replace(cut=0)
                yield "flags no row", constant._replace(cut=2)
                yield "gives every row the commonest labels", constant._replace(cut=0.5)
        else:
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


def _constant(ev: Any) -> Any:
    return cutline.evaluate([0, 1], [ev.prevalence] * 2, sample_weight=[ev.negatives, ev.positives])


def _constant_by_label(result: Any) -> Any:
    """Each label's prevalence as its score, for the same cells."""
    samples = result.samples
    shares = samples.values(lambda tally: tally.prevalence, takes_stacks=False)
    cells = np.where(getattr(samples, "known", True), samples.truth, -1).T
    weights = {"sample_weight": samples.design.weights, "ignore_index": -1}
    return cutline.evaluate_multilabel(cells, np.broadcast_to(shares, cells.shape), result.labels, **weights)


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

    def measured(self, source: Any) -> "Outcome":
        name, value = self.metric.name, source.value(self.metric)
        why = f" Reason: {source.why_undefined()}." if isinstance(source, Counts) else ""
        reason = None if value == value else f"{name} is undefined, so it fails.{why}"
        figure = Statistic(
            {}, name, self.metric.title, lambda: value, lambda level: source.estimate(self.metric, level=level)
        )
        requirement = f"{name} {self.sign} {self.bound:.12g}"
        return Outcome(requirement, self.admits(value), figure, _beside(value, self.bound), self, reason, [])

    def judge(self, trial: Trial) -> "Outcome":
        outcome, notes = self.measured(source := trial.holder(self.metric)), []
        if outcome.passed:
            with suppress(InputError):  # a check needs no interval
                found = source.estimate(self.metric)
                if any(end == end and not self.admits(end) for end in (found.low, found.high)):
                    within = formatting.bounds(found)
                    notes.append(f"{outcome.requirement} may hold by chance: the {interval_title()} is {within}.")
                notes.append(found.note)
        return outcome._replace(notes=notes)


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
        if comparison.alone and (lacked := judged(comparison.alone["baseline"][0]) - judged(comparison.models["new"])):
            noun = "cell" if kind_of(inputs) == "multilabel" else "row"
            notes.append(
                f"The new model leaves blank {plural(lacked, noun)} that the baseline predicts. They are not "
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
            method=pair.method,
        )


def _flagged(result: Any, cut: object) -> float:
    return getattr(result, "pooled", result).at(cut).flagged


def _is_cut(inputs: Inputs, cut: object) -> bool:
    return cut is not None and kind_of(inputs) == "binary"


Requirement = Bound | NoWorse


class Outcome(NamedTuple):
    requirement: str
    passed: bool | None  # None if it is only reported
    figure: Statistic
    shown: str
    bar: Bound  # what another model would have to meet
    reason: str | None
    notes: Sequence[str | None]
    pair: Pair | None = None
    facts: Sequence[Fact] = ()
    flagged: dict[str, float] | None = None  # by each model of a pair
    member: Any = None  # the group or label that it is of
    method: str | None = None  # of the interval that is shown

    @property
    def word(self) -> str:
        return "-" if self.passed is None else "pass" if self.passed else "FAIL"

    def within(self, member: Any) -> "Outcome":
        if member is None:
            return self
        reason, *notes = (text and f"{member}: {text}" for text in (self.reason, *self.notes))
        return self._replace(requirement=f"{member}: {self.requirement}", reason=reason, notes=notes, member=member)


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
        if metric.ideal is not None:
            low, high = (option("require", f"{metric.name}{sign}{metric.ideal + by:g}") for sign, by in _AROUND_IDEAL)
            raise InputError(
                f"{metric.name} is best at {metric.ideal:g}, so neither higher nor lower is worse. Bound it on both "
                f"sides, as in {low} {high}, or use {option('no_worse', 'scaled_brier')}."
            )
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


def require_some(bounds: Sequence[object], held: list[NoWorse], cut: object, old_cut: object) -> None:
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


def refuse_emptied_classes(inputs: Inputs, result: Any) -> None:
    """An average leaves out a class that has no rows, so a model could pass by leaving its worst class blank."""
    if inputs.data.missing != "drop" or kind_of(inputs) == "binary" or not (result.dropped or inputs.multilabel):
        return
    require_memory(inputs, "the classes of the rows that were dropped")

    def true_classes(place: FileColumn) -> list[Any]:
        found = inputs.read(place).values.drop_nulls().unique().to_list()
        return [one for one in found if not same_class(one, inputs.data.ignore_index)]

    if inputs.multilabel:
        sides = result.samples.values(lambda tally: bool(tally.positives) + bool(tally.negatives), takes_stacks=False)
        lost = [label for label, left in zip(result.labels, sides) if left < len(true_classes(inputs.labels[label]))]
        what = "every positive, or every negative, of the label"
    else:
        left = {label for label, support in zip(result.labels, result.support) if support}
        lost, what = sorted({*true_classes(inputs.label)} - left), "every row of the class"
    if lost:
        raise InputError(
            f"{option('missing', 'drop')} drops {what} {listing(lost)}, so nothing would show how the model does "
            "there. Fill in the blanks, with the answer that the model falls back on."
        )


def judge(requirements: Sequence[Requirement], trial: Trial) -> "Checks":
    """Each requirement, in each group if there are groups."""
    outcomes = [requirement.judge(part).within(name) for name, part in trial.by_group() for requirement in requirements]
    notes, kind = [], kind_of(trial.inputs)
    if trial.cut is not None and not any(is_of_decisions(each.metric) for each in requirements):
        notes.append("No requirement depends on the cut of --at. Add one, such as --require 'recall>=0.7'.")
        trial = trial._replace(cut=None)
    elif kind == "binary" and was_chosen_on(trial.whole, trial.cut):
        notes.append(CHOSEN_HERE)
    if getattr(trial.cut, "floors", ()):
        notes.append(f"The cut's own floors were not checked. {option('at')} alone checks those.")
    for does, useless in trial.useless() if all(each.passed for each in outcomes) else ():
        if all(each.bar.is_met_by(useless) for each in outcomes):
            skill = "auc>=0.7" if trial.cut is None and kind in ("binary", "multilabel") else "mcc>=0.3"
            advice = option("require", "macro_" * (kind == "multilabel") + skill)
            notes.append(
                f"A useless model would pass too: one that {does}. Add a requirement that it fails, such as {advice}."
            )
            break
    return Checks(outcomes, notes, trial)


class Checks(Result):
    """How each requirement came out, and what a reader should know before trusting a pass."""

    outcomes: list[Outcome]
    passed: bool
    notes: list[str]
    _trial: Trial

    def __init__(self, outcomes: list[Outcome], notes: list[str], trial: Trial) -> None:
        notes = unique([*trial.result.notes, *(note for each in outcomes for note in each.notes), *notes])
        passed = not any(each.passed is False for each in outcomes)
        vars(self).update(outcomes=outcomes, passed=passed, notes=notes, _trial=trial)

    def statistics(self, metrics: Sequence[MetricLike] | None, view: View) -> Iterator[Statistic]:
        for each in self.outcomes:
            yield each.figure._replace(names={"requirement": each.requirement, "outcome": each.word})

    def fields(self, view: View) -> Fields:
        checks = [
            (each.pair.to_dict() if each.pair else {})
            | ({"flagged": each.flagged} if each.flagged else {})
            | ({} if each.member is None else {self._trial.result.members.noun: each.member})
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
        rows: list[list[Cell]] = [
            [each.word, Formatted(each.requirement, str), Formatted(each.shown, str)] for each in outcomes
        ]
        failed, checked = (sum(each.passed in which for each in outcomes) for which in ([False], [False, True]))
        verdict = f"Failed {failed} of {checked}" if failed else f"Passed {checked} of {checked}"
        verdict += f", without the {plural(result.dropped, 'row')} with a blank." if result.dropped else "."
        reasons = Facts([("Why", each.reason) for each in outcomes if each.reason])
        facts = [*dict.fromkeys(fact for each in outcomes for fact in each.facts)]
        result = result.pooled if "by" in inputs.extras else result
        cuts = {"to review": cut.clear, "to flag": cut.flag} if isinstance(cut, ZoneRule) else {"": cut}
        facts = [result.fact, *(facts or decision_facts(inputs, dict.fromkeys(cuts, result), cuts))]
        grid = Grid(["", "Requirement", "Value"], rows, names=3)
        report = brief("Checks", grid, reasons, Paragraph(verdict), facts=facts, notes=self.notes)
        return with_methods(report, [each.method for each in outcomes])
