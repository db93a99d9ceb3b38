"""A threshold that was chosen on a sample, and how it is chosen."""

from collections.abc import Mapping
from numbers import Real
from typing import TYPE_CHECKING, Any

from cutline.arrays import beside
from cutline.counting.portable import count_rows
from cutline.counting.tally import Tally, Whole
from cutline.errors import InputError, option
from cutline.objects import lazy
from cutline.results.point import Point
from cutline.stats.costs import Cost
from cutline.stats.counts import Counts
from cutline.stats.metric import CountMetric, MetricLike, resolve_counted
from cutline.stats.search import Floor, search
from cutline.stats.thresholds import Threshold, gap_around, shortest

if TYPE_CHECKING:
    from cutline.results.evaluation import Evaluation

Floors = Mapping[Any, float] | None


class Cut(Point):
    """The best threshold for `objective` under `floors`. Its metrics are measured on the rows that chose it."""

    objective: CountMetric
    floors: tuple[Floor, ...]
    confidence: float | None
    ties: tuple[Threshold, ...]  # the other optimal thresholds, up to 1,000 of the `tie_count`
    tie_count: int

    @lazy
    def threshold_text(self) -> str:
        """The shortest form of the threshold that flags the same rows."""
        if self.threshold is None:
            return "nobody"
        tally = self.evaluation.tally
        return shortest(self.threshold, gap_around(tally, self.threshold).unflagged, tally.score_type, tally.direction)

    @lazy
    def notes(self) -> list[str]:
        if self.threshold is None:
            return [f"Flag nobody: that beats every observed threshold on {self.objective.name}."]
        if not self.floors and self.objective in (Counts.youden, Counts.balanced_accuracy) and self.youden <= 1e-12:
            return ["No cut beats chance on these rows."]
        return []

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
    best = search(tally, objective, floors, Counts._of(zero, zero, tally.positives, tally.negatives, spent=spent))
    chosen = {"objective": objective, "floors": floors, "confidence": confidence}
    counts = best.counts
    return Cut._on(evaluation, best.threshold, counts.tp, counts.fp, ties=best.ties, tie_count=best.tie_count, **chosen)


def _read_floors(given: Floors, name: str, sign: int) -> list[Floor]:
    if given is None:
        return []
    if not isinstance(given, Mapping):
        raise InputError(f"{name} must map metrics to numbers, as in {option(name, {'recall': 0.9})}.")
    floors = [Floor(resolve_counted(metric), bound, sign) for metric, bound in given.items()]
    for metric, bound, _ in floors:
        if not (isinstance(bound, Real) and bound == bound):
            raise InputError(f"the bound on {metric.name} is {bound!r}, but must be a number.")
        if not metric.bounds[0] <= bound <= metric.bounds[1]:
            raise InputError(f"the bound on {metric.name} is {bound:g}, but it runs from {'%g to %g' % metric.bounds}.")  # noqa: UP031
    return [floor._replace(bound=float(floor.bound)) for floor in floors]


def priced(evaluation: "Evaluation", metrics: list[CountMetric]) -> tuple[Tally, float | None]:
    """The tally to search, and the cost of flagging nobody. A cost with one value a row is summed into the tally."""
    tally = evaluation.tally
    costs = {metric for metric in metrics if isinstance(metric, Cost) and metric.by_row}
    if not costs:
        return tally, None
    if len(costs) > 1:
        raise InputError("a search can hold only one cost with a value a row; add the two up.")
    rows = tally.rows("a cost with one value a row")
    if_flagged, if_not = costs.pop().of_rows(rows, evaluation._kept)
    whole = count_rows(rows, tally.direction, beside(rows.scores, if_flagged - if_not))
    nobody = float(if_not.sum())
    whole.spent += nobody  # type: ignore[operator]
    return Whole(whole, tally.direction, tally.score_type), nobody
