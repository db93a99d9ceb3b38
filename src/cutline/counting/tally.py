"""The tally: the distinct scores in order, with the positives and negatives at each.

A tally is a sequence of slices, and a statistic is a function of one slice. Threads, a database's batches and a
cluster's partitions differ only in how `Tally.map` takes that function to the slices.
"""

from collections.abc import Callable, Hashable, Sequence
from itertools import accumulate
from typing import Any, NamedTuple, TypeVar

import numpy as np

from cutline.arrays import Array, PickledOnHost, Values, namespace, owned, steps, to_host, to_number
from cutline.errors import InputError
from cutline.inputs.gate import Direction
from cutline.objects import lazy
from cutline.threads import map_threads, spans

Answer = TypeVar("Answer")
SLICE_ROWS = 1 << 16  # smaller slices queue on the GIL; much larger ones outgrow the cache, and fold five times slower
ROWS_A_TIE = 32  # from here a slice is heavily tied: quick to count, and under a byte a row to keep
# Until it has freed one large block, glibc returns a slice's temporary arrays to the system after every fold, and
# faulting them in again can triple the time. This block is never touched, so it costs nothing.
np.empty(1 << 24, np.uint8)


class Rows(NamedTuple):
    """The checked rows of a binary problem, in the order given."""

    positive: Array
    scores: Array
    counts: Array | None = None
    sample_weight: Array | None = None

    def take(self, places: Any) -> "Rows":
        return Rows(*[None if column is None else column[places] for column in self])

    def on_host(self) -> "Rows":
        return Rows(*[None if column is None else to_host(column) for column in self])

    def owned(self) -> "Rows":
        """With copies of the caller's arrays. `positive` is already the gate's own."""
        return Rows(self.positive, *map(owned, self[1:]))


class Slice(PickledOnHost):
    """Consecutive distinct scores, the most positive first. A tie never straddles two slices.

    `tp` and `fp` are one longer than `threshold`: entry 0 holds the counts above the slice, and entry i + 1 the
    counts at `threshold[i]`. `positives` and `negatives` are the totals of the whole tally.
    """

    threshold: Array
    key: Hashable = 0  # names it among the slices of its tally, the same in every fold. The first is 0.
    squares: tuple[Array, Array] | None = None  # with sampling weights: their squares at each score, by class

    def __init__(self, tp: Array, fp: Array, positives: Values, negatives: Values) -> None:
        self.tp = tp
        self.fp = fp
        self.positives = positives
        self.negatives = negatives

    def __len__(self) -> int:
        return self.tp.shape[-1] - 1

    def squared_weights(self) -> tuple[Array, Array]:
        """The sums of squared weights at each score, by class. Without sampling weights, these are the counts."""
        return self.squares or (steps(self.tp), steps(self.fp))

    def piece(self, span: slice) -> "Slice":
        running = slice(span.start, span.stop + 1)
        part = Slice(self.tp[running], self.fp[running], self.positives, self.negatives)
        part.threshold, part.key = self.threshold[span], span.start
        if self.squares:
            part.squares = self.squares[0][span], self.squares[1][span]
        return part


class Extent(NamedTuple):
    distinct: int
    first: Any  # the most positive score
    last: Any


class Tally(PickledOnHost):
    """A source of slices. Counts are integers, or floats under sampling weights."""

    positives: Any
    negatives: Any
    direction: Direction
    score_type: str  # the name of the scores' dtype
    most_gathered: int | None = None  # a source too large for memory gives only so many thresholds of its curve
    without_rows = "this source keeps only the counts at each score"
    _rows: Rows | None = None

    def map(self, function: Callable[[Slice], Answer]) -> list[Answer]:
        """`function` of each slice, in order."""
        raise NotImplementedError

    def map_some(self, function: Callable[[Slice], Answer], choose: Callable[[Array, Array], Array]) -> list[Answer]:
        """`function` of at least the slices that `choose` marks, given the `tp` and `fp` at all their borders."""
        return self.map(function)

    def rows(self, purpose: str) -> Rows:
        """The rows that were counted, for the few results that need them."""
        if self._rows is None:
            raise InputError(f"{purpose} needs the rows, but {self.without_rows}. Evaluate them in memory instead.")
        return self._rows

    def gather(self, function: Callable[[Slice], Sequence[Array]]) -> list[Array]:
        """The columns that `function` gives for each slice, one value a score, joined up on the host."""

        def measure(part: Slice) -> tuple[Any, int, list[Any]]:
            return (
                part.key,
                len(part),
                [to_host(column[:1]).dtype for column in function(part)] if part.key == 0 else [],
            )

        keys, lengths, dtypes = zip(*self.map(measure))
        starts = dict(zip(keys, accumulate(lengths, initial=0)))
        joined = [np.empty(sum(lengths), dtype) for dtype in dtypes[0]]

        def write(part: Slice) -> None:
            start = starts[part.key]
            for whole, column in zip(joined, function(part)):
                whole[start : start + len(part)] = to_host(column)

        self.map(write)
        return joined

    def by_score(self) -> list[Array]:
        """The distinct scores, and the positives and the negatives at each."""
        return self.gather(lambda part: (part.threshold, steps(part.tp), steps(part.fp)))

    @property
    def weighted(self) -> bool:
        return isinstance(self.positives, float)

    @property
    def prevalence(self) -> float:
        return self.positives / (self.positives + self.negatives)

    @lazy
    def extent(self) -> Extent:
        ends = self.map(lambda part: (len(part), to_number(part.threshold[0]), to_number(part.threshold[-1])))
        return Extent(sum(length for length, _, _ in ends), ends[0][1], ends[-1][2])

    @lazy
    def squares(self) -> tuple[Any, Any]:
        """The sums of squared weights of the positives and of the negatives."""
        if not self.weighted:
            return self.positives, self.negatives
        sums = self.map(lambda part: [float(namespace(column).sum(column)) for column in part.squared_weights()])
        return sum(positive for positive, _ in sums), sum(negative for _, negative in sums)


class Whole(Tally):
    """A tally held in one piece. On the host it is folded in views that fit the cache."""

    def __init__(self, whole: Slice, direction: Direction, score_type: str, rows: Rows | None = None) -> None:
        self.whole = whole
        self.positives, self.negatives = whole.positives, whole.negatives
        self.direction, self.score_type = direction, score_type
        self._rows = rows

    def map(self, function: Callable[[Slice], Answer]) -> list[Answer]:
        whole = self.whole
        if not isinstance(whole.tp, np.ndarray) or len(whole) <= SLICE_ROWS:
            return [function(whole)]
        return map_threads(lambda span: function(whole.piece(span)), spans(len(whole), SLICE_ROWS))

    def gather(self, function: Callable[[Slice], Sequence[Array]]) -> list[Array]:
        return [np.array(to_host(column)) for column in function(self.whole)]


class Sorted(Tally):
    """A tally held as sorted rows. Each fold counts the slices anew, within the cache, so no counts need be stored."""

    def __init__(self, parts: list[slice], direction: Direction, score_type: str) -> None:
        self.spans, self.direction, self.score_type = parts, direction, score_type
        totals = map_threads(self._class_totals, parts)
        zero = type(totals[0][0])(0)
        self._above = list(accumulate(totals, lambda a, b: (a[0] + b[0], a[1] + b[1]), initial=(zero, zero)))
        self.positives, self.negatives = self._above[-1]
        self._kept: dict[int, Slice] = {}

    def _class_totals(self, span: slice) -> tuple[Any, Any]:
        """The positives and the negatives among these rows."""
        raise NotImplementedError

    def _slice(self, span: slice, above: tuple[Any, Any], through: tuple[Any, Any]) -> Slice:
        """The slice of these rows, whose running counts go from `above` to `through`."""
        raise NotImplementedError

    def map(self, function: Callable[[Slice], Answer]) -> list[Answer]:
        return self._map_at(function, range(len(self.spans)))

    def map_some(self, function: Callable[[Slice], Answer], choose: Callable[[Array, Array], Array]) -> list[Answer]:
        return self._map_at(function, np.flatnonzero(choose(*np.transpose(self._above))).tolist())

    def _map_at(self, function: Callable[[Slice], Answer], indices: Sequence[int]) -> list[Answer]:
        def fold(index: int) -> Answer:
            if (part := self._kept.get(index)) is None:
                span = self.spans[index]
                part = self._slice(span, *self._above[index : index + 2])
                part.positives, part.negatives, part.key = self.positives, self.negatives, index
                if len(self.spans) == 1 or len(part) * ROWS_A_TIE <= span.stop - span.start:
                    self._kept[index] = part
            return function(part)

        return map_threads(fold, indices)
