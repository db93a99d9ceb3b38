"""A sample is a tally with its design. Classes, labels and groups are each a set of samples."""

from collections.abc import Callable, Sequence
from operator import call

import numpy as np

from cutline.arrays import Array, PickledOnHost, Values, beside, dot, namespace, running_sum, to_host
from cutline.counting.build import build_tally
from cutline.counting.pairs import sum_by_cell
from cutline.counting.stacks import count_stack, plan_stacks
from cutline.counting.tally import Answer, Rows, Tally
from cutline.errors import InputError
from cutline.inputs.design import Design
from cutline.inputs.gate import MOST_COUNTED, Direction
from cutline.objects import lazy
from cutline.threads import map_threads, spans

SIDE_BY_SIDE_ROWS = range(8_000, 1 << 21)  # smaller members would only queue on the GIL; larger ones split themselves
BLOCK_SCORES = 1 << 24
TOO_MANY_POOLED = "a micro average pools every score of every row, which is past the limit of 2**53."


class Sample(PickledOnHost):
    """`design` holds no weights, since the tally has its own copy of the rows. `with_rows` gives both."""

    def __init__(self, tally: Tally, design: Design) -> None:
        self.tally = tally
        self.design = design if design.counts is design.sample_weight is None else design.weighted()
        self.clustered = design.cluster is not None

    def with_rows(self, purpose: str) -> tuple[Rows, Design]:
        """The rows and their whole design, on the host. It is refused where they were not kept."""
        rows = self.tally.rows(purpose).on_host()
        return rows, self.design.weighted(rows.counts, rows.sample_weight)


class Samples(PickledOnHost):
    """Members are counted when they are needed and then let go, so that many take the memory of one."""

    disjoint: bool  # whether each row belongs to one member, and not to all

    def __init__(self, design: Design, direction: Direction, score_type: str) -> None:
        self.design, self.direction, self.score_type = design, direction, score_type

    @property
    def on_host(self) -> bool:
        raise NotImplementedError

    @property
    def sizes(self) -> Array:
        """The length of each member's columns."""
        raise NotImplementedError

    @property
    def support(self) -> Array:
        """Each member's weight in a weighted average: that of all its rows if it has its own, or of its positives."""
        raise NotImplementedError

    @property
    def pooled(self) -> Sample:
        """All members' rows as one."""
        raise NotImplementedError

    def rows(self, member: int) -> tuple[Rows, Design]:
        raise NotImplementedError

    def places(self, member: int) -> Array | slice:
        """Which rows of `shared_design` are this member's."""
        raise NotImplementedError

    def _stack(self, members: Array) -> Rows:
        """The rows of these members, one member a line."""
        raise NotImplementedError

    def __len__(self) -> int:
        return len(self.sizes)

    @lazy
    def shared_design(self) -> Design:
        """Of all the rows, on the host."""
        return self.design.on_host()

    def sample(self, member: int, ordered: bool = False) -> Sample:
        """With `ordered`, its tally knows each row's place."""
        return self.count(*self.rows(member), ordered)

    def count(self, rows: Rows, design: Design, ordered: bool = False) -> Sample:
        return Sample(build_tally(rows, self.direction, self.score_type, ordered=ordered), design)

    def each(self, read: Callable[[Sample], Answer], members: Sequence[int] | None = None) -> list[Answer]:
        """`read` of each member, or of those at these positions. It may run in another process."""
        members = range(len(self)) if members is None else members
        side_by_side = len(members) > 2 and int(self.sizes.mean()) in SIDE_BY_SIDE_ROWS
        return list((map_threads if side_by_side else map)(lambda member: read(self.sample(member)), members))

    def values(self, function: Callable[[Tally], Values], takes_stacks: bool) -> Array:
        """`function` of each member's tally."""
        # Sums of sampling weights would round differently in a stack than they do for the member alone.
        if not takes_stacks or (self.on_host and self.design.sample_weight is not None):
            return np.array(self.each(lambda sample: function(sample.tally)))
        values, (stacks, alone) = np.empty(len(self)), plan_stacks(self.sizes, self.on_host)

        def read(members: Array) -> None:
            values[members] = function(count_stack(self._stack(members), self.sizes[members], self.direction))

        list((map_threads if self.on_host else map)(read, stacks))
        values[alone] = self.each(lambda sample: function(sample.tally), alone.tolist())
        return values


class ColumnSamples(Samples):
    """Members that share their rows. `scores` has a line for each, and `truth` too, unless it holds class codes."""

    disjoint = False

    def __init__(self, truth: Array, scores: Array, design: Design, direction: Direction, score_type: str) -> None:
        super().__init__(design, direction, score_type)
        self.truth, self.scores = truth, scores

    @property
    def on_host(self) -> bool:
        return isinstance(self.scores, np.ndarray)

    @lazy
    def sizes(self) -> Array:
        return np.full(*self.scores.shape)

    def positives(self, members: slice) -> Array:
        """A line of truths for each of these members."""
        if self.truth.ndim == 2:
            return self.truth[members, :]
        return self.truth == beside(self.truth, np.arange(len(self))[members, None])

    def rows(self, member: int) -> tuple[Rows, Design]:
        design, positive = self.design, self.positives(slice(member, member + 1))[0, :]
        return Rows(positive, self.scores[member, :], design.counts, design.sample_weight), design

    def places(self, member: int) -> Array | slice:
        return slice(None)

    def _stack(self, members: Array) -> Rows:
        block = slice(int(members[0]), int(members[-1]) + 1)  # they are of one size, so they come in order
        return Rows(self.positives(block), self.scores[block, :], self.design.counts, self.design.sample_weight)

    @lazy
    def support(self) -> Array:
        xp, weights = namespace(self.scores), self.design.weights
        if self.on_host and self.truth.ndim == 1:
            return sum_by_cell(self.truth, weights, len(self))

        def total(positive: Array) -> Array:
            if weights is None:
                return xp.count_nonzero(positive, axis=1)
            return dot(xp.astype(positive, weights.dtype), weights)

        blocks = spans(len(self), max(1, BLOCK_SCORES // self.scores.shape[1]))
        return np.concatenate([to_host(total(self.positives(block))) for block in blocks])

    @lazy
    def pooled(self) -> Sample:
        """Every score of every row as one ranking. Its entries are not independent, so it clusters them by row."""
        xp, given, members = namespace(self.scores), self.design, len(self)
        if given.rows * members >= MOST_COUNTED:
            raise InputError(TOO_MANY_POOLED)
        weights = (None if n is None else xp.tile(n, (members,)) for n in (given.counts, given.sample_weight))
        columns = (xp.reshape(table, (-1,)) for table in (self.positives(slice(0, members)), self.scores))
        cluster = np.arange(self.scores.shape[1], dtype=np.int32) if given.cluster is None else given.cluster
        design = Design(given.rows * members, given.dropped, cluster=np.tile(cluster, members))
        design.in_order = False
        return self.count(Rows(*columns, *weights), design)

    def of_rows(self, places: Array) -> "ColumnSamples":
        """The same members with only these rows, on the host."""
        truth, scores = (to_host(table[..., beside(table, places)]) for table in (self.truth, self.scores))
        return ColumnSamples(truth, scores, self.shared_design.of_rows(places), self.direction, self.score_type)

    def by_row(self) -> "ColumnSamples":
        """The table turned over: each row is a sample, of its scores for all the members."""
        truth = self.positives(slice(0, len(self)))
        return ColumnSamples(
            by_member(truth), by_member(self.scores), Design(len(self)), self.direction, self.score_type
        )


class GappedSamples(ColumnSamples):
    """Labels that each lack some of the rows, on the host. `known` has a line for each; `truth` is false elsewhere."""

    def __init__(
        self, truth: Array, scores: Array, known: Array, design: Design, direction: Direction, score_type: str
    ) -> None:
        super().__init__(truth & known, scores, design, direction, score_type)
        self.known = known

    @lazy
    def sizes(self) -> Array:
        return np.count_nonzero(self.known, axis=1)

    def places(self, member: int) -> Array:
        return np.flatnonzero(self.known[member])

    def rows(self, member: int) -> tuple[Rows, Design]:
        places = self.places(member)
        design, kept = self.design.of_rows(places), self.design.kept
        design.kept = np.ones(len(self.design), bool) if kept is None else to_host(kept).copy()
        design.kept[design.kept] = self.known[member]
        design.index = self.design.index
        return Rows(
            self.truth[member, places], self.scores[member, places], design.counts, design.sample_weight
        ), design

    def _stack(self, members: Array) -> Rows:
        lasts, known_first = self.sizes[members, None] - 1, np.argsort(~self.known[members], axis=1, kind="stable")
        places = np.take_along_axis(known_first, np.minimum(np.arange(lasts.max() + 1), lasts), axis=1)
        weights = (None if n is None else n[places] for n in (self.design.counts, self.design.sample_weight))
        return Rows(self.truth[members[:, None], places], self.scores[members[:, None], places], *weights)

    @lazy
    def entry_rows(self) -> Array:
        """The row of each entry of `pooled`."""
        return np.nonzero(self.known)[1]

    @lazy
    def pooled(self) -> Sample:
        design = self.design.of_rows(self.entry_rows)
        design.cluster = self.entry_rows if design.cluster is None else design.cluster
        if self.design.rows * len(self) >= MOST_COUNTED:
            raise InputError(TOO_MANY_POOLED)
        return self.count(
            Rows(self.truth[self.known], self.scores[self.known], design.counts, design.sample_weight), design
        )

    def of_rows(self, places: Array) -> "GappedSamples":
        """Without the members that have none of these rows."""
        cells = np.ix_(self.known[:, places].any(axis=1), places)
        truth, scores, known = (table[cells] for table in (self.truth, self.scores, self.known))
        return GappedSamples(truth, scores, known, self.design.of_rows(places), self.direction, self.score_type)

    def by_row(self) -> "GappedSamples":
        truth, scores, known = map(by_member, (self.truth, self.scores, self.known))
        return GappedSamples(truth, scores, known, Design(len(self)), self.direction, self.score_type)


def by_member(table: Array) -> Array:
    """A copy of a table of rows, in which each column's values lie together."""
    if not isinstance(table, np.ndarray):
        xp = namespace(table)
        return xp.reshape(xp.asarray(xp.reshape(table.T, (-1,)), copy=True), table.shape[::-1])
    columns = np.empty(table.shape[::-1], table.dtype)
    blocks = spans(len(table), max(256, (1 << 16) // table.shape[1]))  # so that a block is turned within the cache
    map_threads(lambda block: np.copyto(columns[:, block], table[block].T), blocks)
    return columns


class Partition:
    """The rows of each group. `codes` holds each row's group, from 0."""

    def __init__(self, codes: Array) -> None:
        codes = codes.astype(np.min_scalar_type(codes.max()))
        self.order, self.sizes = map_threads(call, [lambda: codes.argsort(kind="stable"), lambda: np.bincount(codes)])
        self.edges = running_sum(self.sizes)

    def places(self, group: int) -> Array:
        return self.order[self.edges[group] : self.edges[group + 1]]

    def totals(self, weights: Array | None) -> Array:
        return self.sizes if weights is None else np.add.reduceat(to_host(weights)[self.order], self.edges[:-1])


class GroupSamples(Samples):
    """Members that each have rows of their own."""

    disjoint = True

    def __init__(self, codes: Array, rows: Rows, design: Design, direction: Direction, score_type: str) -> None:
        super().__init__(design, direction, score_type)
        self._groups, self._rows = Partition(codes), rows

    @property
    def on_host(self) -> bool:
        return isinstance(self._rows.scores, np.ndarray)

    @property
    def sizes(self) -> Array:
        return self._groups.sizes

    def places(self, member: int) -> Array:
        return self._groups.places(member)

    def rows(self, member: int) -> tuple[Rows, Design]:
        rows = self._rows.take(beside(self._rows.scores, places := self.places(member)))
        return rows, self.design.weighted().of_rows(places).weighted(rows.counts, rows.sample_weight)

    def _stack(self, members: Array) -> Rows:
        first, last = self._groups.edges[members, None], self._groups.edges[members + 1, None] - 1
        places = self._groups.order[np.minimum(first + np.arange((last - first).max() + 1), last)]
        return self._rows.take(beside(self._rows.scores, places))

    @lazy
    def support(self) -> Array:
        return self._groups.totals(self.design.weights)

    @lazy
    def pooled(self) -> Sample:
        return self.count(self._rows, self.design)
