"""A threshold that was chosen on a sample, and how it is chosen."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from numbers import Real
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from cutline.errors import ON_COMMAND_LINE, InputError, option
from cutline.formatting import number, percent
from cutline.inputs.labels import plain_number
from cutline.intervals.convention import read_level
from cutline.intervals.optimism import MOST_RESAMPLES, Expected, Optimism, usual_resamples
from cutline.intervals.resampling import Draws
from cutline.intervals.steady import RESAMPLES, steady_cut
from cutline.objects import lazy
from cutline.render.model import (
    Block,
    Cell,
    Fact,
    Grid,
    Headline,
    Paragraph,
    Report,
    Section,
    Statistic,
    brackets,
    brief,
)
from cutline.render.view import View
from cutline.results import findings
from cutline.results.counts import SHOWN, keyed, metric_of, reasons
from cutline.results.explain import explain
from cutline.results.point import Point
from cutline.results.result import Fields
from cutline.stats.costs import Cost
from cutline.stats.count_metric import CountMetric
from cutline.stats.counts import TwoByTwo
from cutline.stats.guaranteed_search import check_confidence, floor_notes, search_guaranteed
from cutline.stats.guarantees import ALONE, Sharing
from cutline.stats.keys import MetricLike, by_key
from cutline.stats.metric import declared
from cutline.stats.operating import key_under_floor
from cutline.stats.search import CLOSE, Condition, Floor, Optimum
from cutline.stats.thresholds import Threshold, gap_around, shortest

if TYPE_CHECKING:
    from cutline.results.evaluation import Evaluation

Floors = Mapping[Any, float] | None
MOST_TIES = 4  # shown
PRICED = {"tp": "a positive found", "fp": "a false alarm", "fn": "a miss", "tn": "a negative left alone"}
APPARENT, EXPECTED = "On these rows", "Expected on new data"


class Goal(NamedTuple):
    """What a cut is chosen for."""

    objective: CountMetric
    floors: tuple[Floor, ...]
    confidence: float | None
    steady: bool

    @classmethod
    def read(
        cls, metric: MetricLike, at_least: Floors, at_most: Floors, confidence: float | None, steady: bool = False
    ) -> "Goal":
        objective = metric_of(metric, CountMetric)
        floors = (*_read_floors(at_least, "at_least", 1), *_read_floors(at_most, "at_most", -1))
        if confidence is not None:
            check_confidence(confidence, floors)
        return cls(objective, floors, confidence, bool(steady))

    def said(self, objective: str) -> str:
        """With the prices of each cost, at its first mention."""
        goal = f"{'highest' if self.objective.best == 'high' else 'lowest'} {objective}{_prices(self.objective)}"
        floors = [floor.said + _prices(floor.metric) * (floor.metric is not self.objective) for floor in self.floors]
        return goal + f" with {' and '.join(floors)}" * bool(floors)

    @property
    def depends_on_prevalence(self) -> bool:
        """Tried on a table, since a user's function declares nothing."""
        table = TwoByTwo(70.0, 20.0, 100.0, 100.0)
        metrics = (self.objective, *(floor.metric for floor in self.floors))
        return any(one.is_total or not math.isclose(one(table), one(table.rescaled(0.1))) for one in metrics)

    def fact(self, where: str = "") -> Fact:
        sure = f", at {percent(self.confidence)} confidence" if self.confidence else ""
        return "Goal", f"{self.said(self.objective.called)}{where}{sure}{'; the steady cut' * self.steady}"


def _prices(metric: CountMetric) -> str:
    """` (1 for a false alarm, 20 for a miss)`, for a cost."""
    if not isinstance(metric, Cost):
        return ""
    each = [
        f"{price:,.12g} for {PRICED[cell]}" if isinstance(price, float) else f"the row's own price for {PRICED[cell]}"
        for cell, price in metric.prices.items()
        if price
    ]
    return f" ({', '.join(each)})"


def choose_cut(evaluation: "Evaluation", goal: Goal, sharing: Sharing = ALONE) -> "Cut":
    sample = evaluation.sample
    here = {one: one.on(sample) for one in (goal.objective, *(floor.metric for floor in goal.floors))}
    searched = [floor._replace(metric=here[floor.metric]) for floor in goal.floors]
    best, conditions = search_guaranteed(sample, here[goal.objective], searched, goal.confidence, sharing)
    return Cut.found(evaluation, goal, best, conditions, here)


def _read_floors(given: Floors, name: str, sign: int) -> list[Floor]:
    if given is None:
        return []
    if not isinstance(given, Mapping):
        raise InputError(f"{name} must map metrics to numbers, as in {option(name, {'recall': 0.9})}.")
    floors = [Floor(metric_of(metric, CountMetric), plain_number(bound), sign) for metric, bound in given.items()]
    for metric, bound, _ in floors:
        if not (isinstance(bound, Real) and bound == bound):
            raise InputError(f"the bound on {metric.name} is {bound!r}, but must be a number.")
        least, most = metric.bounds
        if not least <= bound <= most:
            hint = f" For {float(bound):g}%, write {float(bound) / 100:g}." if most == 1 < bound <= 100 else ""
            raise InputError(f"the bound on {metric.name} is {bound}, but it runs from {least:g} to {most:g}.{hint}")
    return [floor._replace(bound=float(floor.bound)) for floor in floors]


class Cut(Point):
    """The best threshold for `objective` under `floors`. Its metrics are measured on the rows that chose it."""

    chosen_here = True
    objective: CountMetric
    floors: tuple[Floor, ...]
    confidence: float | None
    steady: bool
    ties: tuple[float, ...]  # the other optimal thresholds, up to 1,000 of the `tie_count`
    tie_count: int
    where = ""  # the floors hold, if not on all rows together
    _conditions: tuple[Condition, ...]  # the floors as they were searched, tightened by `confidence`
    _best: Optimum  # the plain optimum, which a steady cut need not be

    @classmethod
    def found(
        cls,
        evaluation: "Evaluation",
        goal: Goal,
        best: Optimum,
        conditions: tuple[Condition, ...],
        here: dict[CountMetric, CountMetric],
        **more: Any,
    ) -> Self:
        """From the plain optimum. `here` holds the goal's metrics as they are on these rows."""
        shared = {"evaluation": evaluation, "_conditions": conditions, "_on_sample": here, "_best": best, **more}
        cut = best
        if goal.steady:
            cut = steady_cut(evaluation.sample, best, here[goal.objective], conditions).cut
        own = {"threshold": cut.threshold, "ties": cut.ties, "tie_count": cut.tie_count}
        return cls.of(cut.counts, **shared, **goal._asdict(), **own)

    @property
    def goal(self) -> Goal:
        return Goal(self.objective, self.floors, self.confidence, self.steady)

    @lazy
    def chosen_at(self) -> float | None:
        return self.prevalence if self.goal.depends_on_prevalence else None

    @property
    def chosen_for(self) -> str:
        goal = f"the {self.goal.said(findings.spoken(self.objective))}{self.where * bool(self.floors)}"
        sure = f" at {percent(self.confidence)} confidence" if self.confidence else ""
        return goal + sure + f" (the median cut of {RESAMPLES} bootstrap resamples)" * self.steady

    def counterpart(self) -> tuple[Optimum, float]:
        """The steady cut beside a plain one, and how much the resamples' cuts vary; or the plain beside the steady."""
        if self.steady:
            return self._best, math.inf
        return steady_cut(self.evaluation.sample, self._best, self._here(self.objective), self._conditions)

    def expected(
        self,
        metric: MetricLike | None = None,
        level: float | None = None,
        *,
        resamples: int | None = None,
        seed: int = 0,
    ) -> Expected:
        """What this cut will give on new data of the same size: `metric`, by default the objective.

        The cut is chosen again on each resample and measured on the rows left out. All metrics share the resamples.
        """
        level = read_level(level)
        found = self.objective if metric is None else metric_of(metric, CountMetric)
        optimism = self.optimism(resamples, seed)
        return optimism.draws.noted_in(optimism.expected(self._here(found), level))

    def optimism(self, resamples: int | None, seed: int) -> Optimism:
        if resamples is None:
            resamples = usual_resamples(self.evaluation.tally, [self.objective, *(one.metric for one in self.floors)])
        draws = Draws(resamples, seed, MOST_RESAMPLES)
        if (key := (draws.resamples, draws.seed)) not in self._optimism:
            self._optimism[key] = Optimism(self.sampled, self._here(self.objective), self._conditions, draws)
        return self._optimism[key]

    @lazy
    def _optimism(self) -> dict[tuple[int, int], Optimism]:
        return {}

    @property
    def _saved_floors(self) -> list[str]:
        """A cost or a function has no key, and its name must not pass for one."""
        return [str(floor) if floor.metric.has_key else f"own {floor}" for floor in self.floors]

    @lazy
    def threshold_text(self) -> str:
        """The threshold as it is saved or, if that is long, six or more of its digits that flag the same rows."""
        return "nobody" if self.threshold is None else self.text_of(self.threshold)

    def text_of(self, score: Threshold) -> str:
        tally = self.evaluation.tally
        return shortest(score, gap_around(tally, score).unflagged, tally.score_type, tally.direction)

    @lazy
    def notes(self) -> list[str]:
        """What a reader should know, such as which floors are guaranteed."""
        notes = []
        if self.threshold is None and self.steady:
            notes.append(f"Flag nobody: in most resamples that has the best {self.objective.name}.")
        elif self.threshold is None:
            rivals = "every observed threshold that meets the floors" if self.floors else "every observed threshold"
            notes.append(f"Flag nobody: that beats {rivals} on {self.objective.name}.")
        elif not self.floors and self.objective.chance is not None and self._best.counts.youden <= CLOSE:
            notes.append("No cut beats chance on these rows.")
        elif not self.fn and not self.tn:
            notes.append("This cut flags every row.")
        notes += floor_notes(self.floors, self.confidence, self.evaluation.sample.clustered, self.where)
        return notes + self._pointer

    @property
    def _pointer(self) -> list[str]:
        """To the metric that a cut under one floor is often taken for."""
        plain = len(self.floors) == 1 and not self.where and self.confidence is None
        if not (key := plain and key_under_floor(self.objective, *self.floors[0])):
            return []
        return [
            f"To report the model's {self.objective.called} at that rate, estimate the metric {key}: "
            "its interval allows for finding the cut."
        ]

    def _prevalence_notes(self, view: View) -> list[str]:
        """A prevalence restates the figures. Weights move the choice, and these keep the size of the sample."""
        if view.prevalence is None or not (own := self.chosen_apart_from(view.prevalence)):
            return []
        up, down = view.prevalence / own, (1 - view.prevalence) / (1 - own)
        flag = option("weight" if ON_COMMAND_LINE.get() else "sample_weight")
        how = f"give each positive a weight of {up:.4g} and each negative {down:.4g}, with {flag}"
        if self.evaluation.tally.weighted:
            how = f"multiply the weight of each positive by {up:.4g} and of each negative by {down:.4g}"
        return [
            f"The cut was chosen {findings.at_the_samples(own)}, and its goal depends on that. "
            f"To choose it at {percent(view.prevalence)}, {how}."
        ]

    def explain(self) -> str:
        """A few plain sentences: what the cut finds and misses, the price of a miss it implies, and the F1 cut."""
        return explain(self)

    # What it reports

    @property
    def origin(self) -> str:
        return self.objective.name

    @property
    def called(self) -> str:
        return f"the cut for {self.chosen_for}"

    def on_new_data(self) -> TwoByTwo[float] | None:
        recall, fallout, precision = (self.expected(key).value for key in ("recall", "fallout", "precision"))
        if math.isnan(recall + fallout + precision):
            return None
        return TwoByTwo(recall * self.positives, fallout * self.negatives, self.positives, self.negatives)

    @property
    def details(self) -> list[str]:
        """Of how what to expect was worked out, once it has been."""
        return self.optimism(None, 0).details

    def expected_for_reader(self, metric: CountMetric | None = None) -> Expected:
        """With a note that leaves the `details` to the foot of a report."""
        found = self.expected(metric)
        note = found.note or ""
        for detail in self.details:
            note = note.replace(detail, "")
        return replace(found, note=" ".join(note.split()) or None)

    def _after_goal(self, usual: Iterable[CountMetric]) -> list[CountMetric]:
        """What the cut was chosen for, and then the usual metrics."""
        return [*by_key([self.objective, *(floor.metric for floor in self.floors), *usual]).values()]

    @property
    def _usual(self) -> list[CountMetric]:
        return self._after_goal(SHOWN)

    def statistics(self, metrics: Sequence[MetricLike] | None, view: View) -> Iterator[Statistic]:
        yield from (one._replace(variant=APPARENT) for one in super().statistics(metrics, view))
        for key, metric in keyed(metrics or self._usual, CountMetric).items():
            expected, title = partial(self.expected, metric), metric.title + key.removeprefix(metric.name)
            yield Statistic({}, f"expected_{key}", title, lambda get=expected: get().value, expected, EXPECTED)  # type: ignore[misc]
        yield from self.prevalence_statistics(view)

    def own_fields(self) -> Fields:
        """`expected` is the objective's, and under each metric's key it holds that metric's."""
        expected = {key: self.expected(metric) for key, metric in by_key(self._usual).items()}
        found = super().fields(View(), [*declared(CountMetric), *self._after_goal([])])
        return found | {
            "ties": self.ties,
            "tie_count": self.tie_count,
            "expected": self.expected().to_dict() | expected,
        }

    def fields(self, view: View, metrics: Iterable[CountMetric] | None = None) -> Fields:
        notes = self.evaluation.notes + self.notes + self._prevalence_notes(view)
        found = self.evaluation.sample_fields() | {"notes": notes} | self.own_fields()
        found |= {"floors": [str(floor) for floor in self.floors], "confidence": self.confidence, "steady": self.steady}
        return found | self.prevalence_fields(view) | {"explanation": self.explain()}

    def report(self, view: View) -> Report:
        estimates = {metric: (self.unmarked(metric), self.expected_for_reader(metric)) for metric in self._usual}
        rows: list[list[Cell]] = [[metric.both_titles, *both] for metric, both in estimates.items()]
        footnote = f"* Measured on the rows that chose the cut. {brackets()}"
        grids: list[Block] = [Grid(["", f"{APPARENT}*", EXPECTED], rows, footnote)]
        if view.prevalence is not None:
            rescaled = self.at_prevalence(view.prevalence)
            rows = [[metric.both_titles, rescaled.estimate(metric)] for metric in (TwoByTwo.precision, TwoByTwo.npv)]
            grids.insert(0, Grid([f"At {percent(view.prevalence)} prevalence", "From these rows*"], rows))
        grids += self._more_blocks(view)
        remarks = reasons((metric, found) for metric, both in estimates.items() for found in both)
        facts, details, explained = self._facts(view), self._pointer + self.details, Paragraph(self.explain())
        notes = [note for note in self.evaluation.notes + self.notes if note not in details]
        notes += self._prevalence_notes(view)
        if not view.page:
            blocks = [*grids, self.confusion_grid(), remarks, explained]
            return brief("Threshold report", *blocks, facts=facts, notes=notes)._replace(details=details)
        goal = [*map(self._here, self._after_goal([]))]
        page = self.evaluation.overview.page({"Chosen": self}, View(page=True, prevalence=view.prevalence), goal)
        chosen = Section("The chosen cut", [explained, *grids, remarks])
        sections, metrics = [page.sections[0], chosen, *page.sections[1:]], [*page.metrics, *self._usual]
        report = Report("Threshold report", facts, [*page.notes, *notes], sections, self._headlines(view), page.finding)
        return report._replace(metrics=metrics, terms=page.terms, subject=page.subject, details=details)

    def _more_blocks(self, view: View) -> Sequence[Block]:
        return ()

    def _facts(self, view: View) -> list[Fact]:
        label, goal = self.goal.fact(self.where if self.floors or not self.where else " on all rows together")
        if own := self.chosen_apart_from(view.prevalence):
            goal += f"; chosen {findings.at_the_samples(own)}"
        facts = [self.evaluation.fact, (label, goal), self.fact]
        if self.tie_count:
            more = f" and {self.tie_count - MOST_TIES:,} more" if self.tie_count > MOST_TIES else ""
            tied = ", ".join(map(self.text_of, self.ties[:MOST_TIES]))
            facts.append(("Ties", f"as good, but flagging more: {tied}{more}"))
        low, high = self.expected().threshold_low, self.expected().threshold_high
        if low is not None and high is not None and low < high:
            ends = _told_apart(*(float(self.threshold_text) if end == self.threshold else end for end in (low, high)))
            facts.append(("Range", f"other samples would put the {'plain ' * self.steady}cut between about {ends}"))
        return facts

    def _headlines(self, view: View) -> list[Headline]:
        side = "above" if self.evaluation.direction == "higher" else "below"
        first = (
            ("Flag nobody", "") if self.threshold is None else (self.threshold_text, f"Flags scores at or {side} it")
        )
        shown = self._after_goal([TwoByTwo.recall, TwoByTwo.specificity])
        if assumed := findings.at_prevalence(self, view.prevalence, chosen_here=True):
            shown = [metric for metric in shown if metric.within_classes][:2]  # the others are at the sample's
        return [
            *assumed,
            Headline("Chosen threshold", *first),
            *(
                Headline(f"{metric.title}, expected", self.expected(metric), f"{APPARENT} {number(self.read(metric))}")
                for metric in shown[:3]
            ),
        ]


def _told_apart(low: float, high: float) -> str:
    """Two thresholds, in the fewest digits from two that show how far apart they are."""
    for digits in range(2, 16):
        first, second = (float(f"{end:.{digits}g}") for end in (low, high))
        if abs(first - low) + abs(second - high) < (high - low) / 10:
            return f"{first:.15g} and {second:.15g}"
    return f"{low} and {high}"
