"""A cut for each label, chosen on the same rows."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from cutline.errors import InputError, listing
from cutline.intervals.interval import Estimate
from cutline.intervals.optimism import METHOD
from cutline.objects import lazy
from cutline.progress import track
from cutline.render.model import Cell, Formatted, Grid, Report, Statistic, as_count, brackets, brief, unique
from cutline.render.view import View
from cutline.results import findings
from cutline.results.collection import Collection
from cutline.results.cut import APPARENT, Cut, Goal, choose_cut
from cutline.results.named import MOST_ON_A_SCREEN
from cutline.results.point import Point
from cutline.results.points import Points, stacked
from cutline.results.result import Fields, attributes
from cutline.results.rule import LabelRules
from cutline.stats.arithmetic import mean_of_defined
from cutline.stats.costs import CostByRow
from cutline.stats.count_metric import CountMetric
from cutline.stats.counts import TwoByTwo, for_average
from cutline.stats.guaranteed_search import floor_notes
from cutline.stats.guarantees import Sharing
from cutline.stats.keys import Average, Averaged, MetricLike, by_key

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from cutline.results.evaluations import Evaluations

RESAMPLES_OF_MANY = 199  # a label, where the mean over many evens out the seed


def choose_for_labels(labels: "Evaluations", goal: Goal) -> "LabelCuts":
    if any(isinstance(metric, CostByRow) for metric in (goal.objective, *(floor.metric for floor in goal.floors))):
        raise InputError("a cost with one value a row is for one label. Choose each label's cut on its own.")
    if empty := [label for label, positives in zip(labels.labels, labels.support) if not positives]:
        raise InputError(f"no cut can be chosen for the label {listing(empty)}: no positives. Leave out its columns.")
    cuts = []
    for index in track(range(len(labels)), "Choosing cuts"):
        with labels.naming(index):
            cuts.append(choose_cut(labels.member(index), goal, Sharing(cuts=len(labels))))
    return LabelCuts(labels, cuts)


class LabelCuts(Points):
    """`cuts[label]` is that label's `Cut`. Its averages are measured on the rows that chose the cuts."""

    _points: list[Cut]  # type: ignore[assignment]

    def __init__(self, labels: "Evaluations", cuts: Sequence[Cut]) -> None:
        super().__init__(labels, [*cuts])

    def __getitem__(self, label: object) -> Cut:
        return super().__getitem__(label)  # type: ignore[return-value]

    @property
    def goal(self) -> Goal:
        return self._points[0].goal

    @property
    def thresholds(self) -> dict[Any, float | None]:
        return {label: cut.threshold for label, cut in self.items()}

    @lazy
    def rule(self) -> LabelRules:
        """The thresholds, the direction and the labels, without the sample."""
        return LabelRules(tuple(cut.rule for cut in self._points))

    def predict(self, scores: object) -> "NDArray[np.bool_]":
        """Booleans, with a column for each of `labels`. Named columns of scores pair up with them by name."""
        return self.rule.predict(scores)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the cuts as one JSON file, for `load_cut`."""
        self.rule.save(path)

    def expected(
        self,
        metric: MetricLike | None = None,
        average: Average | None = None,
        level: float | None = None,
        *,
        resamples: int | None = None,
        seed: int = 0,
    ) -> Estimate:
        """What an average over the labels will be on new data: by default the macro mean of the objective.

        It is read from each label's corrected counts. The interval is that of fixed cuts, which allows for labels
        that share their rows, moved by the correction. That is uncertain too, so a part of it widens either side.
        """
        asked = self.of_whole(metric or self.goal.objective, average)
        assert isinstance(asked, Averaged) and isinstance(asked.of, CountMetric)
        if asked.average == "samples":
            raise InputError("expected has no samples average. Choose 'macro', 'weighted' or 'micro'.")
        fixed = Collection.estimate(self, asked, level=level)
        resamples = self._resamples if resamples is None else resamples
        found = [cut.optimism(resamples, seed).tables() for cut in track(self._points, "Resampling")]
        tables = [
            both or [TwoByTwo(cut.tp * (cut.positives > cut.negatives), cut.fp, cut.positives, cut.negatives)] * 2
            for both, cut in zip(found, self._points)
        ]
        value, in_part = (self._average_of(asked.of, asked.average, each) for each in zip(*tables))
        doubt = abs(value - in_part) / 2  # chosen by simulation
        low, high = np.clip(
            value - fixed.value + np.array([fixed.low - doubt, fixed.high + doubt]), *asked.bounds
        ).tolist()
        unknown = [
            label for (label, cut), both in zip(self.items(), found) if not both and cut.positives <= cut.negatives
        ]
        notes = [f"Too few rows to tell, and taken to find nothing: label {listing(unknown)}."] if unknown else []
        return replace(fixed, value=value, low=low, high=high, method=METHOD).noting(*notes)

    @property
    def _resamples(self) -> int | None:
        return None if len(self) <= MOST_ON_A_SCREEN else RESAMPLES_OF_MANY

    def _average_of(self, metric: CountMetric, average: Average, tables: Sequence[TwoByTwo[Any]]) -> float:
        counts = stacked(tables)
        if average == "micro":
            return metric(counts.summed())
        return mean_of_defined(for_average(metric, counts), self.support if average == "weighted" else None)

    # What it reports

    @property
    def _goal_notes(self) -> list[str]:
        _, floors, confidence, _ = self.goal
        return floor_notes(floors, confidence, self.design.cluster is not None, " for every label")

    @property
    def _usual(self) -> list[CountMetric]:
        objective, floors, *_ = self.goal
        return [*by_key([objective, *(floor.metric for floor in floors), *self.evaluations.at_a_cut]).values()]

    def _expected_of(self, cut: Cut, level: float | None = None) -> Estimate:
        return cut.expected(level=level, resamples=self._resamples)

    def statistics(self, metrics: Sequence[MetricLike] | None, view: View) -> Iterator[Statistic]:
        if metrics:
            yield from super().statistics(metrics, view)
            return
        objective = self.goal.objective
        title = f"{objective.title}, expected"
        for label, cut in zip(self.labels, self._points):
            if cut.threshold is not None:
                yield next(cut.statistics([], view))._replace(names=self.names(label), variant="")
        yield from super().statistics(self._usual, view)
        each = [(label, objective.name, "", partial(self._expected_of, cut)) for label, cut in zip(self, self._points)]
        means = [
            (None, f"{average}_{objective.name}", self._average_title(average), partial(self.expected, None, average))
            for average in self.shown_averages
        ]
        for label, key, variant, get in [*each, *means]:
            yield Statistic(self.names(label), f"expected_{key}", title, lambda get=get: get().value, get, variant)  # type: ignore[misc]

    def fields(self, view: View) -> Fields:
        objective, floors, confidence, steady = self.goal
        usual = by_key(self._usual)
        found = attributes(self, "rows", "dropped", "labels") | {"direction": self.evaluations.direction}
        found |= {"rule": objective.name, "floors": [*map(str, floors)], "confidence": confidence, "steady": steady}
        for average in self.shown_averages:
            expected = {key: self.expected(metric, average) for key, metric in usual.items()}
            found[average] = {key: self.estimate(one, average) for key, one in usual.items()} | {"expected": expected}
        cuts = [
            {"label": label} | Point.fields(cut, view, self._usual) | {"expected": self._expected_of(cut)}
            for label, cut in zip(self.labels, self._points)
        ]
        return found | {"notes": self.notes + self._goal_notes, "cuts": cuts}

    def report(self, view: View) -> Report:
        objective, others = self.goal.objective, self._usual[1:3]
        listed, remark = self._listed(view, objective)
        rows: list[list[Cell]] = [
            [
                str(self.labels[index]),
                as_count(cut.positives),
                Formatted(cut.condition, str),
                *map(cut.read, (*others, objective)),
                self._expected_of(cut),
            ]
            for index, cut in ((index, self._points[index]) for index in listed)
        ]
        means = {average: self.expected(None, average) for average in self.shown_averages}
        totals: list[list[Cell]] = [
            [self._average_title(average), "", "", *(self.average(one, average) for one in (*others, objective)), mean]
            for average, mean in means.items()
        ]
        titles = [f"{metric.title}*" for metric in (*others, objective)]
        footnote = f"* {APPARENT}, which chose the cuts. The last column is for new data. {remark} {brackets()}"
        header = [self.heading, "Positives", "Flag", *titles, f"Expected {objective.title}"]
        grid = Grid(header, rows, " ".join(footnote.split()), 1, totals, sortable=view.page)
        notes = [*self.design.notes, *self._goal_notes, *(mean.note for mean in means.values())]
        facts = [("Rows", f"{self.rows:,}, with {self.counted}"), self.goal.fact(" for each label")]
        report = brief("A cut for each label", grid, facts=facts, notes=unique(notes))
        if not view.page:
            return report
        mean = findings.figure(f"a mean {findings.spoken(objective)} of", means["macro"])
        said = f"with a cut for each of {self.counted}, new data should give {mean}"
        return report._replace(finding=findings.sentences(said, self.what_they_do()))
