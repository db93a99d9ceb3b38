"""A tally whose steps lie in ranges of scores, on disk or on workers. This process keeps only each slice's sums."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple, NoReturn

import numpy as np

from cutline.arrays import Array, running_sum, to_host
from cutline.counting.tally import SLICE_ROWS, Answer, Slice, Tally
from cutline.errors import InputError
from cutline.sources.large.steps import Plan, Steps

MOST_GATHERED = 100_000
Jobs = dict[int, Callable[[Steps], Answer]]  # by range


class Ranges:
    """The steps of some rows, in ranges numbered from the most positive scores. A tie never straddles two."""

    count: int
    without_rows: str

    def apply(self, jobs: Jobs[Answer]) -> dict[int, Answer]:
        """Run each job where its range is. An empty range may give no answer."""
        raise NotImplementedError

    def release(self) -> None:
        """Free the files or the cluster's memory now, as dropping this object also does."""


class _InHand(Ranges):
    """One range, on the worker that holds it."""

    def __init__(self, steps: Steps, without_rows: str) -> None:
        self._steps, self.without_rows = steps, without_rows

    def apply(self, jobs: Jobs[Answer]) -> dict[int, Answer]:
        return {number: job(self._steps) for number, job in jobs.items()}


class Segment(NamedTuple):
    """Where a slice lies, and what it holds."""

    range: int
    range_length: int
    span: slice
    positives: float
    negatives: float


def lay_out(ranges: Ranges) -> dict[int, list[Segment]]:
    """The slices of each group, in order. Without groups, all are under 0."""
    found = ranges.apply({number: partial(_segments, number) for number in range(ranges.count)})
    layout = defaultdict(list)
    for number in sorted(found):
        for group, segment in found[number]:
            layout[group].append(segment)
    return layout


def _segments(number: int, steps: Steps) -> list[tuple[int, Segment]]:
    group, length = steps.group, len(steps.score)
    borders = [] if group is None else (np.flatnonzero(group[1:] != group[:-1]) + 1).tolist()
    segments = []
    for first, end in pairwise([0, *borders, length]):
        for start in range(first, end, SLICE_ROWS):
            span = slice(start, min(start + SLICE_ROWS, end))
            sums = (_running(column[span]).item(-1) for column in steps.sums[:2])
            segments.append((0 if group is None else group.item(first), Segment(number, length, span, *sums)))
    return segments


def _running(column: Array) -> Array:
    """The same additions in the layout and in each fold, so that a slice ends exactly where the next one starts."""
    return running_sum(column if column.dtype.kind == "f" else column.astype(np.int64))


class Ranged(Tally):
    """The tally of the slices at `segments`."""

    most_gathered = MOST_GATHERED

    def __init__(self, ranges: Ranges, segments: list[Segment], plan: Plan) -> None:
        self.direction, self.score_type = plan.direction, plan.score_dtype.name
        self.without_rows = ranges.without_rows
        self._ranges = ranges
        self._slices: dict[int, list[tuple[Segment, float, float]]] = defaultdict(list)  # with the counts above each
        tp = fp = 0.0 if plan.weighted else 0
        for segment in segments:
            self._slices[segment.range].append((segment, tp, fp))
            tp, fp = tp + segment.positives, fp + segment.negatives
        self.positives, self.negatives = tp, fp

    def map(self, function: Callable[[Slice], Answer]) -> list[Answer]:
        totals = self.positives, self.negatives
        answers = self._ranges.apply({n: partial(_fold, function, own, totals) for n, own in self._slices.items()})
        if len(answers) < len(self._slices):
            _refuse_changed()
        return [answer for number in self._slices for answer in answers[number]]

    def gather(self, function: Callable[[Slice], Sequence[Array]]) -> list[Array]:
        if self.extent.distinct > MOST_GATHERED:
            raise InputError(
                f"this needs all {self.extent.distinct:,} distinct scores at once, but {self.without_rows}. "
                "Evaluate them in memory instead."
            )
        parts = self.map(lambda part: [to_host(column) for column in function(part)])
        return [np.concatenate(column) for column in zip(*parts)]

    def __reduce__(self) -> NoReturn:
        raise TypeError(f"this result cannot be pickled or copied: {self.without_rows}. Save its figures instead.")


def _fold(
    function: Callable[[Slice], Answer],
    slices: list[tuple[Segment, float, float]],
    totals: tuple[float, float],
    steps: Steps,
) -> list[Answer]:
    answers = []
    for segment, tp_above, fp_above in slices:
        if segment.range_length != len(steps.score):
            _refuse_changed()
        _, threshold, (positives, negatives, *squares) = steps.cut(segment.span)
        part = Slice(_running(positives), _running(negatives), *totals)
        part.tp += tp_above
        part.fp += fp_above
        part.threshold, part.key = threshold, (segment.range, segment.span.start)
        if squares:
            part.squares = squares[0], squares[1]
        answers.append(function(part))
    return answers


def _refuse_changed() -> NoReturn:
    raise InputError("the counted scores were lost, and came back different when computed anew. Evaluate them again.")


class GroupTallies:
    """A tally for each group code, from ranges that are in order of group and then of score."""

    def __init__(self, ranges: Ranges, plan: Plan) -> None:
        self._ranges, self._layout = ranges, lay_out(ranges)
        self._plan = plan._replace(groups=None)

    def __getitem__(self, group: int) -> Tally:
        return Ranged(self._ranges, self._layout[group], self._plan)

    def weight(self, group: int) -> float:
        return sum(segment.positives + segment.negatives for segment in self._layout[group])

    def each(self, read: Callable[[int, Tally], Answer]) -> dict[int, Answer]:
        """`read(group, tally)` of every group. Those that lie within one range are read there, all in one job."""
        within: dict[int, dict[int, list[Segment]]] = defaultdict(dict)
        answers = {}
        for group, segments in self._layout.items():
            if segments[0].range == segments[-1].range:
                within[segments[0].range][group] = segments
            else:
                answers[group] = read(group, self[group])
        visit = partial(_read_groups, read, self._plan, self._ranges.without_rows)
        for found in self._ranges.apply({number: partial(visit, own) for number, own in within.items()}).values():
            answers |= found
        return answers


def _read_groups(
    read: Callable[[int, Tally], Answer], plan: Plan, without_rows: str, layout: dict[int, list[Segment]], steps: Steps
) -> dict[int, Answer]:
    in_hand = _InHand(steps, without_rows)
    return {group: read(group, Ranged(in_hand, segments, plan)) for group, segments in layout.items()}
