"""Results from rows that an engine counted: on disk, or on a Dask or Spark cluster."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from cutline.arrays import Array
from cutline.counting.tally import Rows, Tally
from cutline.inputs.classes import MOST_CLASSES, place_pairs
from cutline.inputs.design import Design
from cutline.inputs.gate import Direction, Missing, check_missing
from cutline.inputs.labels import read_order
from cutline.inputs.slips import MOST_GROUPS
from cutline.inputs.two_classes import TwoClasses
from cutline.results.confusion import Confusion, count_confusion
from cutline.results.evaluation import Evaluation
from cutline.results.evaluations import Evaluations
from cutline.results.groups import Groups
from cutline.sources.large.engine import Counted, Engine
from cutline.sources.large.ranges import GroupTallies
from cutline.sources.large.survey import Request


def evaluate_large(engine: Engine, pos_label: Any, direction: Direction, missing: Missing) -> Evaluation:
    counted = _count(engine, pos_label, direction, missing)
    return Evaluation(counted.pooled, counted.classes, counted.design)


def evaluate_large_groups(engine: Engine, pos_label: Any, direction: Direction, missing: Missing) -> Groups:
    return LargeGroups(_count(engine, pos_label, direction, missing))


def _count(engine: Engine, pos_label: Any, direction: Direction, missing: Missing) -> Counted:
    check_missing(missing)
    return engine.count(Request(engine.names, missing, MOST_GROUPS), pos_label, direction)


def large_confusion(engine: Engine, labels: Any, missing: Missing) -> Confusion:
    """The filled cells go through the core as weighted rows, which checks and orders their classes."""
    check_missing(missing)
    order = None if labels is None else read_order(labels)
    survey = engine.survey(Request(engine.names, missing, MOST_CLASSES, order))
    design, cells = survey.conclude(), survey.cells
    assert cells
    true, predicted = survey.seen["label"].column(cells.true), survey.seen["predicted"].column(cells.predicted)

    def count(sums: Array) -> Confusion:
        weighing = Design(design.rows, design.dropped)
        weighing.counts = sums
        return count_confusion(true, predicted, order, weighing)

    design.remarks += place_pairs(true, predicted, (true.values, predicted.values), order).remarks
    counts, *squares = map(count, cells.sums)
    return Confusion(counts.labels, counts.cells, squares[0].cells.counts if squares else None, design)


class LargeGroups(Groups):
    """Groups whose tallies were counted together, and whose rows were not kept."""

    _tallies: GroupTallies
    _codes: list[int]  # of each label
    _row_counts: list[int]  # by code

    def __init__(self, counted: Counted) -> None:
        pooled, classes, design, groups, tallies = counted
        assert groups and tallies
        labels, places, rows = groups.in_order(), groups.codes, list(groups.rows.values())
        codes = [places[label] for label in labels]
        support = np.array([tallies.weight(code) for code in codes])
        held = {"_tallies": tallies, "_codes": codes, "_row_counts": rows, "_classes": classes, "support": support}
        shown = {"pos_label": classes.positive, "pooled": Evaluation(pooled, classes, design)}
        Evaluations.__init__(self, labels, design, pooled.direction, pooled.score_type, **held, **shown)

    _stackable = False

    def _member_rows(self) -> int:
        return self.rows // len(self)

    def _rows_of(self, index: int) -> tuple[Rows, TwoClasses, Design]:
        member = self._member(index)
        return member.tally.rows("this"), self._classes, Design(member.rows)

    def _passing_member(self, index: int) -> Evaluation:
        code = self._codes[index]
        return self._members.get(index) or Evaluation(
            self._tallies[code], self._classes, Design(self._row_counts[code])
        )

    def _each(self, read: Callable[[Evaluation], Any], members: Any = None) -> list[Any]:
        """`read` may run on a worker."""
        found = self._tallies.each(partial(_read_member, read, self._classes, self._row_counts))
        return [found[code] for code in self._codes]


def _read_member(
    read: Callable[[Evaluation], Any], classes: TwoClasses, rows: list[int], code: int, tally: Tally
) -> Any:
    return read(Evaluation(tally, classes, Design(rows[code])))
