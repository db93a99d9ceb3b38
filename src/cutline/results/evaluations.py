"""Named binary evaluations: the one mechanism behind classes, labels and groups."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from cutline.arrays import Array, dot, namespace, to_host
from cutline.counting.build import build_tally
from cutline.counting.stacks import count_stack, plan_stacks
from cutline.counting.tally import Rows
from cutline.errors import InputError
from cutline.inputs.design import Design
from cutline.inputs.gate import MOST_COUNTED, Direction
from cutline.inputs.two_classes import TwoClasses
from cutline.objects import lazy
from cutline.results.collection import Collection, Tables, stack
from cutline.results.evaluation import Evaluation
from cutline.results.point import Point
from cutline.stats.batched import BATCHED
from cutline.stats.metric import Metric, MetricLike, resolve_ranking
from cutline.threads import map_threads, spans

SIDE_BY_SIDE_ROWS = range(8_000, 1 << 21)  # smaller members would only queue on the GIL; larger ones split themselves
BLOCK_SCORES = 1 << 24


class Evaluations(Collection[Evaluation]):
    """Each member is evaluated on first use, from the collection's own copy of the rows."""

    shown: tuple[str, ...] = ("auc", "average_precision")
    direction: Direction
    score_type: str
    _stackable = True
    _on_host: bool
    _members: dict[int, Evaluation]
    _values: dict[Metric, Array]

    def __init__(self, labels: list[Any], design: Design, direction: Direction, score_type: str, **more: Any) -> None:
        super().__init__(labels, design, direction=direction, score_type=score_type, _members={}, _values={}, **more)

    def _rows_of(self, index: int) -> tuple[Rows, TwoClasses, Design]:
        raise NotImplementedError

    def _member_rows(self) -> int:
        """About how many rows a member has."""
        raise NotImplementedError

    def _sizes(self) -> Array:
        """How many rows each member has."""
        raise NotImplementedError

    def _stack(self, members: Array) -> Rows:
        """The rows of these members, one member a line."""
        raise NotImplementedError

    def _evaluate(self, rows: Rows, classes: TwoClasses, design: Design) -> Evaluation:
        return Evaluation(build_tally(rows, self.direction, self.score_type), classes, design)

    @lazy
    def _side_by_side(self) -> bool:
        return len(self) > 2 and self._member_rows() in SIDE_BY_SIDE_ROWS

    def _member(self, index: int) -> Evaluation:
        if index not in self._members:
            self._members[index] = self._passing_member(index)
        return self._members[index]

    def _passing_member(self, index: int) -> Evaluation:
        """A member that is not kept, so that one figure for each of many classes takes the memory of one."""
        return self._members.get(index) or self._evaluate(*self._rows_of(index))

    def _each(self, read: Any, members: Any = None) -> list[Any]:
        """`read(member)` for each member, or for those at these positions."""
        members = range(len(self)) if members is None else members
        if self._side_by_side:
            return map_threads(lambda index: read(self._passing_member(index)), members)
        return [read(self._passing_member(index)) for index in members]

    def values(self, metric: MetricLike) -> Array:
        found = resolve_ranking(metric)
        if found not in self._values:
            self._values[found] = np.array(self._measure(found))
        return self._values[found].copy()

    def _measure(self, metric: Metric) -> list[float]:
        if metric not in BATCHED or not self._stackable or (self._on_host and self._design.sample_weight is not None):
            return self._each(lambda member: member.value(metric))
        sizes, values = self._sizes(), np.empty(len(self))
        stacks, alone = plan_stacks(sizes, self._on_host)

        def measure(members: Array) -> None:
            values[members] = BATCHED[metric](*count_stack(self._stack(members), sizes[members], self.direction))

        (map_threads if self._on_host else lambda *given: [*map(*given)])(measure, stacks)
        values[alone] = self._each(lambda member: member.value(metric), alone.tolist())
        return values.tolist()

    @lazy
    def support(self) -> Array:
        return np.array(self._each(lambda member: member.positives))

    def at(self, threshold: Any) -> "Points":
        """Each member's counts at one threshold or cut, or at its own from a mapping."""
        chosen = threshold if isinstance(threshold, Mapping) else dict.fromkeys(self.labels, threshold)
        if unset := [label for label in self.labels if label not in chosen]:
            raise InputError(f"no threshold is given for the {self.noun} {unset[0]!r}.")
        return Points(self, [member.at(chosen[label]) for label, member in self.items()])

    @lazy
    def notes(self) -> list[str]:
        return self._design.notes + self._left_out_notes()

    def plot(self, kind: str | None = None, **options: Any) -> Any:
        """An overview, or the members' curves together in one plot, such as `"roc"`. Returns what was drawn on."""
        from cutline.render.plots import plot_evaluations

        return plot_evaluations(self, kind, **options)

    def to_html(self, path: Any = None) -> str:
        """The report as one HTML page that works offline. It is written to `path` if one is given."""
        from cutline.render.html import to_html

        return to_html(self, path)


class Points(Tables):
    """The members of `evaluations`, each at a threshold."""

    evaluations: Evaluations
    _points: list[Point]

    def __init__(self, evaluations: Evaluations, points: list[Point]) -> None:
        like = {"noun": evaluations.noun, "support": evaluations.support, "evaluations": evaluations}
        super().__init__(evaluations.labels, evaluations._design, _points=points, counts=stack(points), **like)

    def _member(self, index: int) -> Point:
        return self._points[index]

    @lazy
    def notes(self) -> list[str]:
        return self._design.notes + self._left_out_notes()


class ScoreColumns(Evaluations):
    """Members that share their rows: each has a column of scores and one of truths."""

    _scores: Array  # a row for each member

    def _positive(self, index: int) -> Array:
        raise NotImplementedError

    def _positives(self, members: slice) -> Array:
        """A row of truths for each of these members."""
        raise NotImplementedError

    def _member_rows(self) -> int:
        return self._scores.shape[1]

    @property
    def _on_host(self) -> bool:  # type: ignore[override]
        return isinstance(self._scores, np.ndarray)

    def _sizes(self) -> Array:
        return np.full(len(self), self._member_rows())

    def _stack(self, members: Array) -> Rows:
        design, block = self._design, slice(int(members[0]), int(members[-1]) + 1)  # of one size, so in order
        return Rows(self._positives(block), self._scores[block, :], design.counts, design.sample_weight)

    def _blocks(self) -> list[slice]:
        return spans(len(self), max(1, BLOCK_SCORES // self._member_rows()))

    @lazy
    def support(self) -> Array:
        xp, weights = namespace(self._scores), self._design.weights

        def total(positive: Array) -> Array:
            if weights is None:
                return xp.count_nonzero(positive, axis=1)
            return dot(xp.astype(positive, weights.dtype), weights)

        return np.concatenate([to_host(total(self._positives(block))) for block in self._blocks()])

    def _rows_of(self, index: int) -> tuple[Rows, TwoClasses, Design]:
        design = self._design
        rows = Rows(self._positive(index), self._scores[index, :], design.counts, design.sample_weight)
        return rows, TwoClasses(self.labels[index], None), design

    @lazy
    def pooled(self) -> Evaluation:
        """Every score of every row as one ranking. Its rows are not independent, so it clusters them by row."""
        xp, given, size = namespace(self._scores), self._design, self._member_rows()
        if given.rows * len(self) >= MOST_COUNTED:
            raise InputError("a micro average pools every score of every row, which is past the limit of 2**53.")
        positive = xp.reshape(self._positives(slice(0, len(self))), (-1,))
        weights = (
            None if column is None else xp.tile(column, (len(self),)) for column in (given.counts, given.sample_weight)
        )
        design = Design(given.rows * len(self), given.dropped)
        design.cluster = np.tile(np.arange(size, dtype=np.int32) if given.cluster is None else given.cluster, len(self))
        return self._evaluate(
            Rows(positive, xp.reshape(self._scores, (-1,)), *weights), TwoClasses(True, False), design
        )


def by_member(table: Array) -> Array:
    """A copy of a table of rows, in which each column's values lie together."""
    if not isinstance(table, np.ndarray):
        xp = namespace(table)
        return xp.reshape(xp.asarray(xp.reshape(table.T, (-1,)), copy=True), table.shape[::-1])
    columns = np.empty(table.shape[::-1], table.dtype)
    blocks = spans(len(table), max(256, (1 << 16) // table.shape[1]))  # so that a block is turned within the cache
    map_threads(lambda block: np.copyto(columns[:, block], table[block].T), blocks)
    return columns
