"""The metrics that `--metric` adds to a report."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

from cutline.cli.evaluating import cut_for, is_of_decisions, is_of_top_class, kind_of, require_fitting
from cutline.cli.inputs import Inputs
from cutline.intervals.convention import read_level
from cutline.render.model import Report, Section, Statistic, unique
from cutline.render.view import View
from cutline.results.confusion import Confusion
from cutline.results.result import Fields, Result
from cutline.results.table import ResultTable
from cutline.stats.count_metric import CountMetric
from cutline.stats.keys import MetricLike, by_key, resolve_any
from cutline.stats.metric import Metric


def read_metrics(keys: Sequence[str], inputs: Inputs, cut: Any) -> list[Metric]:
    """Refuses, before the rows are read, what these columns cannot give."""
    metrics = list(by_key(map(resolve_any, keys)).values())
    for metric in metrics:
        require_fitting(inputs, metric, cut, averages=True)
    return metrics


class WithMetrics(Result):
    """A result, and after its usual figures those that were asked for."""

    _result: Any
    _asked: list[Statistic]

    def __init__(self, result: Any, metrics: Sequence[Metric], inputs: Inputs, view: View) -> None:
        def statistics(metric: Metric) -> Iterator[Statistic]:
            if kind_of(inputs) in ("binary", "multilabel") and is_of_decisions(metric):
                found = result.at(cut_for(metric, view.at)).statistics([metric], View())
                return (one._replace(names=one.names or {"cut": "fixed"}) for one in found)
            if isinstance(result, Confusion) and view.positive is not None and isinstance(metric, CountMetric):
                return result[view.positive].statistics([metric], View())
            holder = getattr(result, "top", result) if is_of_top_class(inputs, metric) else result
            return holder.statistics([metric], View())

        asked = (one for metric in metrics for one in statistics(metric))
        vars(self).update(
            _result=result, _asked=[one._replace(estimate=one.estimate and cache(one.estimate)) for one in asked]
        )

    def statistics(self, metrics: Sequence[MetricLike] | None, view: View) -> Iterator[Statistic]:
        usual = list(self._result.statistics(metrics, view))
        shown = {(one.key, *one.names.items()) for one in usual}
        yield from usual
        yield from (one for one in self._asked if (one.key, *one.names.items()) not in shown)

    def fields(self, view: View) -> Fields:
        figures = (
            one.estimate(read_level()).to_dict() if one.estimate else {"value": one.value()} for one in self._asked
        )
        rows = [one.names | {"metric": one.key} | figure for one, figure in zip(self._asked, figures)]
        return self._result.fields(view) | {"metrics": rows}

    def report(self, view: View) -> Report:
        report, section = self._result.report(view), Section("Other metrics", ResultTable(self._asked).grids)
        notes = [
            f"{', '.join([one.key, *(str(name) for name in one.names.values() if name is not None)])}: {note}"
            for one in self._asked
            if one.estimate and (note := one.estimate(read_level()).note)
        ]
        return report._replace(sections=[*report.sections, section], notes=unique([*report.notes, *notes]))

    @property
    def procedure(self) -> list[str]:
        return self._result.procedure

    def plot(self, *kind: Any, **options: Any) -> Any:
        return self._result.plot(*kind, **options)
