"""What an engine counted, on disk or on a cluster, in the forms that results are made from."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from cutline.arrays import Array, Values
from cutline.counting.samples import Sample, Samples
from cutline.counting.tally import Answer, Tally
from cutline.inputs.classes import MOST_CLASSES
from cutline.inputs.columns import Column
from cutline.inputs.design import Design
from cutline.inputs.gate import Direction, Missing, check_missing
from cutline.inputs.grouping import arrange
from cutline.inputs.labels import read_order
from cutline.inputs.periods import read_period
from cutline.inputs.slips import MOST_GROUPS
from cutline.objects import lazy
from cutline.sources.large.engine import Counted, Engine
from cutline.sources.large.survey import Request


def count_large(
    engine: Engine, pos_label: object, direction: Direction, missing: Missing, every: object = None
) -> Counted:
    check_missing(missing)
    return engine.count(Request(engine.names, missing, MOST_GROUPS, every=every), pos_label, direction)


def count_large_cells(
    engine: Engine, labels: object, missing: Missing
) -> tuple[Column, Column, list[Array], list[Any] | None, Design]:
    """The true and the predicted class of each filled cell; its count, and any squared weights; and the order asked."""
    check_missing(missing)
    order = None if labels is None else read_order(labels)
    survey = engine.survey(Request(engine.names, missing, MOST_CLASSES, order))
    design, cells = survey.conclude(), survey.cells
    assert cells
    true, predicted = survey.seen["label"].column(cells.true), survey.seen["predicted"].column(cells.predicted)
    return true, predicted, cells.sums, order, design


class CountedGroups(Samples):
    """Groups whose tallies were counted together, and whose rows were not kept."""

    disjoint = True

    def __init__(self, counted: Counted) -> None:
        pooled, _, design, groups, tallies, request = counted
        assert groups and tallies
        super().__init__(design, pooled.direction, pooled.score_type)
        by, period = [*request.by.values()], None if request.every is None else read_period(request.every)
        self.grouping = arrange(groups.in_order(), by * (len(by) > 1), period, groups.declared_order is not None)
        places = groups.codes
        self._pooled, self._tallies = pooled, tallies
        self._codes, self._rows_by_code = [places[label] for label in self.grouping.labels], list(groups.rows.values())

    @lazy
    def sizes(self) -> Array:
        return np.array(self._rows_by_code)[self._codes]

    @lazy
    def support(self) -> Array:
        return np.array([self._tallies.weight(code) for code in self._codes])

    @property
    def pooled(self) -> Sample:
        return Sample(self._pooled, self.design)

    @property
    def shared_design(self) -> Design:
        return self.pooled.with_rows("this interval")[1]  # which refuses

    def sample(self, member: int, ordered: bool = False) -> Sample:
        return Sample(self._tallies[self._codes[member]], Design(int(self.sizes[member])))

    def each(self, read: Callable[[Sample], Answer], members: Sequence[int] | None = None) -> list[Answer]:
        found = self._tallies.each(partial(_read_group, read, self._rows_by_code))
        return [found[self._codes[member]] for member in (range(len(self)) if members is None else members)]

    def values(self, function: Callable[[Tally], Values], takes_stacks: bool) -> Array:
        return super().values(function, takes_stacks=False)


def _read_group(read: Callable[[Sample], Answer], rows: list[int], code: int, tally: Tally) -> Answer:
    return read(Sample(tally, Design(rows[code])))
