"""The table of a diagnostic paper: a row for each marker, with its AUC, its cut and what that cut does."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from cutline import formatting
from cutline.errors import InputError
from cutline.intervals.interval import Estimate
from cutline.render.model import Cell, Formatted, Grid, Report, Section, Statistic, as_count, brief
from cutline.render.view import View
from cutline.results.counts import keyed
from cutline.results.point import Point
from cutline.results.result import Result
from cutline.results.table import ResultTable
from cutline.stats.count_metric import CountMetric
from cutline.stats.keys import MetricLike

AT_THE_CUT = keyed(["recall", "specificity", "precision", "npv", "lr+", "lr-"], CountMetric)
TITLES = ("Sensitivity", "Specificity", "PPV", "NPV", "LR+", "LR-")


def cut_text(point: Point) -> str:
    return point.condition.replace(">=", "≥").replace("<=", "≤")


class Marker(NamedTuple):
    name: Any
    auc: Estimate
    point: Point
    at_the_cut: list[Estimate]

    @classmethod
    def at(cls, name: Any, auc: Estimate, point: Point) -> "Marker":
        found = zip(map(point.unmarked, AT_THE_CUT.values()), TITLES)
        return cls(name, auc, point, [replace(one, basis=one.basis._replace(title=title)) for one, title in found])

    @property
    def cells(self) -> list[Cell]:
        point, ev = self.point, self.point.evaluation
        sizes = map(as_count, (ev.rows, ev.positives))
        cut = cut_text(point) + "*" * point.chosen_here
        return [str(self.name), ev.direction, *sizes, self.auc, Formatted(cut, str), *self.at_the_cut]

    def statistics(self, noun: str) -> Iterator[Statistic]:
        names, point = {noun: self.name}, self.point
        yield Statistic.known(names, "rows", "Rows", point.evaluation.rows)
        yield Statistic.known(names, "positives", "Positives", point.evaluation.positives)
        yield Statistic.known(names, "auc", "AUC", self.auc)
        if point.threshold is not None:
            yield Statistic.known(names, "threshold", "Threshold", point.mark.shown)
        yield from point.marked(Statistic.known(names, *each) for each in zip(AT_THE_CUT, TITLES, self.at_the_cut))


class Tests(NamedTuple):
    """What a comparison says of its pairs."""

    grid: Grid
    statistics: list[Statistic]
    procedure: list[str]
    notes: list[str]
    verdict: str
    subject: str
    details: Sequence[str]


class Markers(Result):
    """Each marker on all of its own rows, and then the tests of the comparison that it came from."""

    level: float
    _markers: list[Marker]
    _tests: Tests
    _noun: str
    _rows_differ: bool

    def __init__(self, markers: list[Marker], tests: Tests, noun: str, level: float, rows_differ: bool) -> None:
        vars(self).update(_markers=markers, _tests=tests, _noun=noun, level=level, _rows_differ=rows_differ)

    @property
    def grid(self) -> Grid:
        evaluations = [one.point.evaluation for one in self._markers]
        weighted = ", by weight" * any(ev.tally.weighted for ev in evaluations)
        names = ["Marker" if self._noun == "model" else self._noun.capitalize(), "Direction"]
        header = [*names, "Rows", f"Positives{weighted}", "AUC", "Cut", *TITLES]
        remarks = [
            f"The positive class is {formatting.quoted(evaluations[0].pos_label)}.",
            f"Brackets hold {formatting.percent(self.level)} intervals.",
            *["Each marker is described on all of its own rows."] * self._rows_differ,
            *self._of_chosen_cuts(),
            *self._notes(),
        ]
        return Grid(header, [one.cells for one in self._markers], " ".join(remarks), len(names))

    def _of_chosen_cuts(self) -> Iterator[str]:
        for goal in dict.fromkeys(one.point.chosen_for for one in self._markers if one.point.chosen_here):
            yield f"* Chosen on these rows for {goal}, so the figures at this cut will be worse on new data."

    def _notes(self) -> Iterator[str]:
        for one in self._markers:
            for title, found in zip(("AUC", *TITLES), (one.auc, *one.at_the_cut)):
                if found.note:
                    yield f"{title} of {one.name}: {found.note}"

    @property
    def _grids(self) -> list[Grid]:
        """A saved table has no other place for the notes."""
        tests = self._tests.grid
        return [self.grid, tests._replace(footnote=" ".join([tests.footnote, *self._tests.notes]))]

    @property
    def procedure(self) -> list[str]:
        return self._tests.procedure

    def statistics(self, metrics: Sequence[MetricLike] | None, view: View) -> Iterator[Statistic]:
        if metrics:
            raise InputError("the table of markers has its own columns. For others, call table() on the comparison.")
        for one in self._markers:
            yield from one.statistics(self._noun)
        yield from self._tests.statistics

    def tabulate(self, metrics: Sequence[MetricLike] | None, view: View, level: float | None = None) -> ResultTable:
        if level not in (None, self.level):
            raise InputError(f"these models were compared at the level {self.level}. Pass level={level} to compare.")
        return ResultTable(self.statistics(metrics, view), self.level, self._grids)

    def report(self, view: View) -> Report:
        title, tests = "Table of markers", self._tests
        if not view.page:
            return brief(title, *self._grids)
        sections = [Section("Each at its cut", [self.grid]), Section("Differences", [tests.grid])]
        return Report(
            title, [], tests.notes, sections, finding=tests.verdict, subject=tests.subject, details=tests.details
        )
