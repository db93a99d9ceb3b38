"""Several cuts of one evaluation, side by side."""

from collections.abc import Iterable, Iterator, Mapping
from numbers import Real
from typing import TYPE_CHECKING, Any

from cutline.errors import InputError
from cutline.objects import Result
from cutline.results.point import Point
from cutline.stats.counts import CELLS

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl

    from cutline.results.evaluation import Evaluation

SHOWN = ("recall", "specificity", "precision", "f1", "youden")


class Rules(Result, Mapping[Any, Point]):
    """Maps each rule, a metric's name or a threshold, to its point."""

    _points: dict[Any, Point]

    def __init__(self, points: dict[Any, Point]) -> None:
        vars(self)["_points"] = points

    def __getitem__(self, rule: Any) -> Point:
        return self._points[rule]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._points)

    def __len__(self) -> int:
        return len(self._points)

    def to_dict(self) -> dict[str, list[Any]]:
        columns = {name: [getattr(point, name) for point in self.values()] for name in ("threshold", *CELLS, *SHOWN)}
        return {"rule": ["nobody" if rule is None else str(rule) for rule in self], **columns}

    def to_pandas(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self.to_dict())

    def to_polars(self) -> "pl.DataFrame":
        import polars as pl

        return pl.DataFrame(self.to_dict(), strict=False)


def compare_rules(evaluation: "Evaluation", rules: Iterable[Any]) -> Rules:
    if isinstance(rules, str | Mapping) or not isinstance(rules, Iterable):
        raise InputError(f"rules must be a list, such as [0.5, 'youden', 'f1'], not {rules!r}.")
    points: dict[Any, Point] = {}
    for rule in rules:
        if isinstance(rule, Point) and rule.evaluation is evaluation:
            point = rule
        elif rule is None or isinstance(rule, Real) or hasattr(rule, "threshold"):
            point = evaluation.at(rule)
        else:
            point = evaluation.best_threshold(rule)
        name = (
            rule if isinstance(rule, str) else point.objective.name if hasattr(point, "objective") else point.threshold
        )
        points[f"{name} ({len(points) + 1})" if name in points else name] = point
    return Rules(points)
