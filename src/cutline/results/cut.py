"""A threshold that was chosen on a sample, and how it is chosen."""

from collections.abc import Mapping
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np

from cutline.counting.ordered import Ordered
from cutline.counting.runs import from_steps
from cutline.counting.tally import Tally, Whole
from cutline.errors import InputError, option
from cutline.objects import lazy
from cutline.results.point import Point
from cutline.stats.costs import row_cost_among, total_at_each_cut
from cutline.stats.counts import Counts
from cutline.stats.metric import CountMetric, MetricLike, resolve_counted
from cutline.stats.search import CLOSE, Condition, Floor, search_or_refuse
from cutline.stats.thresholds import Threshold, gap_around, shortest

if TYPE_CHECKING:
    from cutline.results.evaluation import Evaluation
    from cutline.results.expected import Expected, Resampling
    from cutline.stats.bootstrap import Draws

Floors = Mapping[Any, float] | None
ABOVE_CHANCE = (Counts.youden, Counts.balanced_accuracy, Counts.mcc, Counts.kappa)  # beat chance where J does


class Cut(Point):
    """The best threshold for `objective` under `floors`. Its metrics are measured on the rows that chose it."""

    objective: CountMetric
    floors: tuple[Floor, ...]
    confidence: float | None
    ties: tuple[Threshold, ...]  # the other optimal thresholds, up to 1,000 of the `tie_count`
    tie_count: int
    _conditions: tuple[Condition, ...]  # the floors as they were searched, tightened by `confidence`

    def expected(
        self, metric: MetricLike | None = None, level: float = 0.95, *, resamples: int = 199, seed: int = 0
    ) -> "Expected":
        """What this cut will give on new data of the same size: `metric`, by default the objective.

        The cut is chosen again on each resample and measured on the rows left out. All metrics share the resamples.
        """
        from cutline.results.expected import MOST_RESAMPLES, Resampling, smaller_class, undefined
        from cutline.stats.bootstrap import Draws
        from cutline.stats.estimate import check_level

        found = self.objective if metric is None else resolve_counted(metric)
        check_level(level)
        draws = Draws(resamples, seed, MOST_RESAMPLES)
        rows, name = smaller_class(self)
        if rows < 1 + 1e-9:  # a class needs a row in the bag and another out of it
            return undefined(level, f"fewer than two {name}")
        metrics = (found, self.objective, *(floor.metric for floor in self.floors))
        by_rows = self.evaluation._cluster is not None or any(row_cost_among([each]) for each in metrics)
        key = by_rows, draws
        if key not in self._resamplings:
            self._resamplings[key] = Resampling(self, *key)
        return self._resamplings[key].expected(found, level)

    @lazy
    def _resamplings(self) -> dict[tuple[bool, "Draws"], "Resampling"]:
        return {}

    @lazy
    def threshold_text(self) -> str:
        """The shortest form of the threshold that flags the same rows."""
        return "nobody" if self.threshold is None else self._text_of(self.threshold)

    def _text_of(self, score: Threshold) -> str:
        tally = self.evaluation.tally
        return shortest(score, gap_around(tally, score).unflagged, tally.score_type, tally.direction)

    @lazy
    def notes(self) -> list[str]:
        """What a reader should know, such as which floors are guaranteed."""
        notes = []
        if self.threshold is None:
            rivals = "every observed threshold that meets the floors" if self.floors else "every observed threshold"
            notes.append(f"Flag nobody: that beats {rivals} on {self.objective.name}.")
        elif not self.floors and self.objective in ABOVE_CHANCE and self.youden <= CLOSE:
            notes.append("No cut beats chance on these rows.")
        elif not self.fn and not self.tn:
            notes.append("This cut flags every row.")
        if self.floors:
            from cutline.results.guaranteed import floor_notes

            notes += floor_notes(self)
        return notes

    def explain(self) -> str:
        """A few plain sentences: what the cut finds and misses, the price of a miss it implies, and the F1 cut."""
        from cutline.results.explain import explain

        return explain(self)

    def to_html(self, path: Any = None) -> str:
        """The HTML report, opening at this cut. It is written to `path` if one is given."""
        from cutline.render.html import to_html

        return to_html(self, path)


def choose_cut(
    evaluation: "Evaluation", metric: MetricLike, at_least: Floors, at_most: Floors, confidence: float | None
) -> Cut:
    objective = resolve_counted(metric)
    floors = (*_read_floors(at_least, "at_least", 1), *_read_floors(at_most, "at_most", -1))
    tally, spent = priced(evaluation, [objective, *(floor.metric for floor in floors)])
    zero = type(tally.positives)(0)
    nobody = Counts._of(zero, zero, tally.positives, tally.negatives, spent=spent)
    conditions: tuple[Condition, ...] = floors
    if confidence is None:
        best = search_or_refuse(tally, objective, floors, nobody)
    else:
        from cutline.results.guaranteed import search_guaranteed

        best, conditions = search_guaranteed(evaluation, tally, objective, floors, confidence, nobody)
    asked = {"objective": objective, "floors": floors, "confidence": confidence, "_conditions": conditions}
    counts = best.counts if spent is None else evaluation.at(best.threshold)  # as its own tally added the weights
    return Cut._on(evaluation, best.threshold, counts.tp, counts.fp, ties=best.ties, tie_count=best.tie_count, **asked)


def _read_floors(given: Floors, name: str, sign: int) -> list[Floor]:
    if given is None:
        return []
    if not isinstance(given, Mapping):
        raise InputError(f"{name} must map metrics to numbers, as in {option(name, {'recall': 0.9})}.")
    floors = [Floor(resolve_counted(metric), bound, sign) for metric, bound in given.items()]
    for metric, bound, _ in floors:
        if not (isinstance(bound, Real) and bound == bound):
            raise InputError(f"the bound on {metric.name} is {bound!r}, but must be a number.")
        least, most = metric.bounds
        if not least <= bound <= most:
            hint = f" For {float(bound):g}%, write {float(bound) / 100:g}." if most == 1 < bound <= 100 else ""
            raise InputError(f"the bound on {metric.name} is {bound}, but it runs from {least:g} to {most:g}.{hint}")
    return [floor._replace(bound=float(floor.bound)) for floor in floors]


def priced(evaluation: "Evaluation", metrics: list[CountMetric]) -> tuple[Tally, float | None]:
    """The tally to search, and the cost of flagging nobody. A cost with one value a row is summed into the tally."""
    tally = evaluation.tally
    cost = row_cost_among(metrics)
    if cost is None:
        return tally, None
    rows = tally.rows("a cost with one value a row")
    prices = cost.of_rows(rows, evaluation._kept, evaluation._index)
    ordered = Ordered(rows, tally.direction, tally.score_type)
    ranks, whole = ordered.ranks(), from_steps(*ordered.by_score())
    whole.spent = total_at_each_cut(*(np.bincount(ranks, price, len(whole)) for price in prices))
    return Whole(whole, tally.direction, tally.score_type), float(whole.spent[0])
