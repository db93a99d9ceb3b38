"""A grey zone: rows are cleared below one cut, flagged from another, and reviewed in between."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from cutline.arrays import Array
from cutline.errors import InputError, option
from cutline.formatting import number, percent
from cutline.inputs.design import Design, effective_size
from cutline.intervals.interval import Estimate
from cutline.intervals.table_samples import AtThreshold, TableSample
from cutline.objects import lazy
from cutline.render.model import Cell, Formatted, Grid, Report, Statistic, as_count, brackets, brief
from cutline.render.view import View
from cutline.results import findings
from cutline.results.counts import CHOSEN_HERE, Counts, reasons
from cutline.results.cut import APPARENT, EXPECTED, Cut, Goal, choose_cut
from cutline.results.point import Point
from cutline.results.result import Fields, Result
from cutline.results.rule import ZoneRule
from cutline.stats.count_metric import CountMetric
from cutline.stats.counts import TwoByTwo, cell_codes
from cutline.stats.guaranteed_search import floor_notes
from cutline.stats.guarantees import Sharing
from cutline.stats.keys import MetricLike

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from cutline.results.evaluation import Evaluation

SHOWN = {"clear": (TwoByTwo.recall, TwoByTwo.npv), "flag": (TwoByTwo.specificity, TwoByTwo.precision)}
SHARE = "Share for review"


def choose_zone(ev: "Evaluation", sensitivity: float, specificity: float, confidence: float | None) -> "Zone":
    if not (ev.positives and ev.negatives):
        raise InputError(f"no grey zone can be chosen: there are no {'negatives' if ev.positives else 'positives'}.")
    goals = [
        Goal.read("specificity", {"recall": sensitivity}, None, confidence),
        Goal.read("recall", {"specificity": specificity}, None, confidence),
    ]
    clear, flag = (choose_cut(ev, goal, Sharing(cuts=2)) for goal in goals)
    if not flag.tp:  # then it is better to flag nobody
        flag = choose_cut(ev, goals[1]._replace(objective=TwoByTwo.youden), Sharing(cuts=2))
    if clear.flagged <= flag.flagged:
        raise InputError(
            f"there is no grey zone: one cut meets both floors. Score {clear.condition} has sensitivity "
            f"{number(clear.recall)} and specificity {number(clear.specificity)}. Raise the floors, or choose one cut "
            f"with both under {option('at_least')}."
        )
    return Zone(clear, flag)


class _Between(TableSample):
    """The rows between two cuts, as the flagged side of a table."""

    def __init__(self, loose: AtThreshold, strict: AtThreshold) -> None:
        wide, narrow = loose.counts, strict.counts
        super().__init__(TwoByTwo(wide.tp - narrow.tp, wide.fp - narrow.fp, wide.positives, wide.negatives))
        self._loose, self._strict, self.clustered = loose, strict, loose.clustered

    @lazy
    def squares(self) -> Array:
        loose, strict = self._loose.squares, self._strict.squares[:2]
        return np.maximum(loose + np.concatenate([-strict, strict]), 0)

    @lazy
    def rows(self) -> tuple[Design, Array]:
        (design, loose), (_, strict) = self._loose.rows, self._strict.rows
        return design, cell_codes(loose % 2 == 0, loose != strict)


class Zone(Result):
    """Rows that `clear` does not flag are cleared, and those that `flag` flags are flagged. The rest are reviewed."""

    clear: Point
    flag: Point

    def __init__(self, clear: Point, flag: Point) -> None:
        vars(self).update(clear=clear, flag=flag)

    @lazy
    def review(self) -> Counts[float]:
        """The rows between the cuts, as the flagged ones of a table: `tp` of them are positive, and `fp` negative."""
        between = _Between(self.clear.sampled, self.flag.sampled)
        return Counts.of(between.counts, sampled=between)

    @property
    def share(self) -> float:
        """Of the rows, those between the two cuts."""
        return self.review.flagged_share

    def estimate(self, metric: str = "share", level: float | None = None) -> Estimate:
        """`share` with its interval. Every other figure is of one cut: ask `clear` or `flag`."""
        if metric != "share":
            raise InputError(f"each cut of a zone has its own {metric}. Ask its .clear or its .flag.")
        return self._share(level).noting(*[CHOSEN_HERE] * self.clear.chosen_here)

    def _share(self, level: float | None = None) -> Estimate:
        """Cuts that these rows chose lie on two of them, so the interval reaches one row further."""
        found = self.review.estimate(TwoByTwo.flagged_share, level)
        row = self.clear.chosen_here / effective_size(self.review.total, self.review.sampled.squares.sum().item())
        return replace(found, low=max(found.low - row, 0.0), high=min(found.high + row, 1.0))

    @lazy
    def rule(self) -> ZoneRule:
        """The two thresholds, the direction and the positive class, without the sample."""
        return ZoneRule(self.clear.rule, self.flag.rule)

    def predict(self, scores: object) -> "NDArray[np.str_]":
        """`"clear"`, `"review"` or `"flag"` for each score."""
        return self.rule.predict(scores)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the zone as a small JSON file, for `load_cut`."""
        self.rule.save(path)

    @lazy
    def notes(self) -> list[str]:
        """What a reader should know, such as whether the floors are guaranteed."""
        if not isinstance(self.clear, Cut) or not isinstance(self.flag, Cut):
            return [CHOSEN_HERE] * self.clear.chosen_here
        floors = *self.clear.floors, *self.flag.floors
        return floor_notes(floors, self.clear.confidence, self.clear.evaluation.sample.clustered)

    # What it reports

    @property
    def _cuts(self) -> dict[str, Point]:
        return {"clear": self.clear, "flag": self.flag}

    def statistics(self, metrics: Sequence[MetricLike] | None, view: View) -> Iterator[Statistic]:
        for name, cut in self._cuts.items():
            if not metrics and cut.threshold is not None:
                yield next(cut.statistics(None, view))._replace(names={"cut": name})
            yield from (one._replace(names={"cut": name}) for one in cut.statistics(metrics or SHOWN[name], view))
        if not metrics:
            share = Statistic({}, "share", SHARE, lambda: self.share, partial(self.estimate, "share"))
            yield from self.clear.marked([share])

    def fields(self, view: View) -> Fields:
        ev, review = self.clear.evaluation, {"positives": self.review.tp, "negatives": self.review.fp}
        found = ev.sample_fields() | {"notes": ev.notes + self.notes, "share": self.estimate(), "review": review}
        if isinstance(self.clear, Cut):
            found["confidence"] = self.clear.confidence
        for name, cut in self._cuts.items():
            found[name] = (cut.own_fields() if isinstance(cut, Cut) else cut.fields(view)) | {"floors": cut.rule.floors}
        return found

    def report(self, view: View) -> Report:
        ev, chosen = self.clear.evaluation, isinstance(self.clear, Cut)
        found: dict[tuple[str, CountMetric], list[Estimate]] = {
            (name, metric): [cut.unmarked(metric), *([cut.expected_for_reader(metric)] if isinstance(cut, Cut) else [])]
            for name, cut in self._cuts.items()
            for metric in SHOWN[name]
        }
        rows: list[list[Cell]] = [[f"To {name}: {metric.both_titles}", *both] for (name, metric), both in found.items()]
        rows.append([SHARE, self._share(), *[""] * chosen])
        header = ["", f"{APPARENT}*", EXPECTED] if chosen else ["", APPARENT]
        grid = Grid(header, rows, "* Measured on the rows that chose the cuts. " * chosen + brackets())
        remarks = reasons((metric, one) for (_, metric), both in found.items() for one in both)
        report = brief("Grey zone", self._outcomes(), grid, remarks, facts=[ev.fact], notes=ev.notes + self.notes)
        details = self.clear.details if isinstance(self.clear, Cut) else []
        return report._replace(finding=self._finding() if view.page else "", subject=ev.subject, details=details)

    def _finding(self) -> str:
        clear, flag, ev = self.clear, self.flag, self.clear.evaluation
        ranks = findings.of_ranking(ev.estimate(), ev.score_name)
        if not (ev.positives and ev.negatives):
            return findings.sentences(ranks)
        cases = findings.cases_for(ev.prevalence)
        cleared, missed, flagged, alarms = (
            round(cases * rows / clear.total) for rows in (clear.fn + clear.tn, clear.fn, flag.flagged, flag.fp)
        )
        return findings.sentences(
            ranks,
            f"{findings.BY_THESE_ROWS * clear.chosen_here}in {cases:,} cases like these, the zone clears about "
            f"{cleared:,} (scores {self._cleared}; {missed:,} positive), flags {flagged:,} (scores {flag.condition}; "
            f"{alarms:,} negative) and leaves {cases - cleared - flagged:,} for review",
        )

    @property
    def _cleared(self) -> str:
        sign = "<" if self.clear.evaluation.direction == "higher" else ">"
        return "any" if self.clear.threshold is None else f"{sign} {self.clear.threshold_text}"

    def _outcomes(self) -> Grid:
        clear, flag = self.clear, self.flag
        outcomes: list[tuple[str, str, Any, Any]] = [
            ("Clear", self._cleared, clear.fn, clear.tn),
            ("Review", "in between", self.review.tp, self.review.fp),
            ("Flag", flag.condition, flag.tp, flag.fp),
        ]
        rows: list[list[Cell]] = [
            [name, Formatted(scores, str), as_count(yes), as_count(no), Formatted((yes + no) / clear.total, percent)]
            for name, scores, yes, no in outcomes
        ]
        return Grid(["Outcome", "Score", "Positives", "Negatives", "Share"], rows)
