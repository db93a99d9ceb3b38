"""Several cuts of one evaluation, side by side."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from numbers import Real
from typing import TYPE_CHECKING, Any

from cutline.errors import InputError
from cutline.inputs.labels import plain_number
from cutline.render import frames
from cutline.render.model import Cell, Grid, Report, Statistic, as_count, brackets, brief
from cutline.render.view import View
from cutline.results.cut import Cut
from cutline.results.point import Point, refuse_several
from cutline.results.result import Result
from cutline.stats.count_metric import CountMetric
from cutline.stats.counts import CELLS, TwoByTwo
from cutline.stats.keys import MetricLike, by_key

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl

    from cutline.results.evaluation import Evaluation

SIDE_BY_SIDE = (TwoByTwo.recall, TwoByTwo.specificity, TwoByTwo.precision, TwoByTwo.f1, TwoByTwo.youden)


def compare_rules(evaluation: "Evaluation", rules: Iterable[Any]) -> "CutComparison":
    if isinstance(rules, str | Mapping) or not isinstance(rules, Iterable):
        raise InputError(f"rules must be a list, such as [0.5, 'youden', 'f1'], not {rules!r}.")
    points: dict[Any, Point] = {}
    for rule in rules:
        point = point_for(evaluation, rule)
        name = rule if isinstance(rule, str) else point.origin if isinstance(point, Cut) else point.threshold
        points[f"{name} ({len(points) + 1})" if name in points else name] = point
    return CutComparison(points)


def point_for(evaluation: "Evaluation", rule: Any) -> Point:
    """The point of a threshold, of a cut, or of a metric whose best threshold is taken."""
    if isinstance(rule, Point) and rule.evaluation is evaluation:
        return rule
    refuse_several(rule)
    if rule is None or isinstance(plain_number(rule), Real) or hasattr(rule, "threshold"):
        return evaluation.at(rule)
    return evaluation.best_threshold(rule)


class CutComparison(Result, Mapping[Any, Point]):
    """Maps each rule, a metric's key or a threshold, to its point."""

    _points: dict[Any, Point]

    def __init__(self, points: dict[Any, Point]) -> None:
        vars(self)["_points"] = points

    def __getitem__(self, rule: Any) -> Point:
        return self._points[rule]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._points)

    def __len__(self) -> int:
        return len(self._points)

    @property
    def _names(self) -> list[str]:
        return ["nobody" if rule is None else str(rule) for rule in self]

    def to_dict(self) -> dict[str, list[Any]]:
        keys = ("threshold", *CELLS, *(metric.name for metric in SIDE_BY_SIDE))
        return frames.as_lists(
            {"rule": self._names} | {key: [getattr(one, key) for one in self.values()] for key in keys}
        )

    def to_pandas(self) -> "pd.DataFrame":
        return frames.as_pandas(self.to_dict())

    def to_polars(self) -> "pl.DataFrame":
        return frames.as_polars(self.to_dict())

    def statistics(self, metrics: Sequence[MetricLike] | None, view: View) -> Iterator[Statistic]:
        for name, point in zip(self._names, self.values()):
            yield from (one._replace(names={"cut": name}) for one in point.statistics(metrics, view))

    def report(self, view: View) -> Report:
        if not self:
            return brief("Cuts", notes=["There are no rules to compare."])
        first = next(iter(self.values()))
        report = brief("Cuts", self.grid((TwoByTwo.flagged, *SIDE_BY_SIDE)), facts=[first.evaluation.fact])
        return report._replace(finding=first.finding(view) if view.page else "", subject=first.evaluation.subject)

    def grid(self, metrics: Sequence[CountMetric] = SIDE_BY_SIDE, fixed: str = "Fixed") -> Grid:
        """A column for each cut. Below a metric that chose one stands what that cut should give on new data."""
        points = list(self.values())
        cuts = [point if isinstance(point, Cut) else None for point in points]
        rows: list[list[Cell]] = [["Flag", *(point.condition for point in points)]]
        for metric in by_key([*metrics, *(cut.objective for cut in cuts if cut)]).values():
            rows.append([metric.title, *(_cell(point, metric) for point in points)])
            if any(chosen := [cut if cut and cut.objective.is_same(metric) else None for cut in cuts]):
                rows.append([" expected", *(cut.expected() if cut else "" for cut in chosen)])
        names = [f"Best {cut.objective.title}" if cut else fixed for cut in cuts]
        header = [name + "*" * point.chosen_here for name, point in zip(names, points)]
        chose = "* Measured on the rows that chose the cut" + "; 'expected' is for new data" * any(cuts) + "."
        return Grid(["Cut", *header], rows, chose if any(point.chosen_here for point in points) else brackets())


def _cell(point: Point, metric: CountMetric) -> Cell:
    return as_count(point.flagged) if metric is TwoByTwo.flagged else point.estimate(metric)
