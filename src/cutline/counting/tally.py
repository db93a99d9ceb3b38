"""The tally: the distinct scores in order, with the positives and negatives at each.

A tally is a sequence of slices, and a statistic is a function of one slice. Threads, a database's batches and a
cluster's partitions differ only in how `Tally.map` takes that function to the slices.
"""

from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Any, NamedTuple, TypeVar

import numpy as np

from cutline.arrays import Array, Values, namespace, steps, to_host, to_number
from cutline.errors import InputError
from cutline.inputs.gate import Direction
from cutline.objects import lazy
from cutline.threads import map_threads, spans

Answer = TypeVar("Answer")
SLICE_ROWS = 1 << 16  # smaller slices queue on the GIL; much larger ones outgrow the cache, and fold five times slower
# Until it has freed one large block, glibc returns a slice's temporary arrays to the system after every fold, and
# faulting them in again can triple the time. This block is never touched, so it costs nothing.
np.empty(1 << 24, np.uint8)


class Rows(NamedTuple):
    """The checked rows of a binary problem, in the order given."""

    positive: Array
    scores: Array
    counts: Array | None = None
    sample_weight: Array | None = None


class Slice:
    """Consecutive distinct scores, the most positive first. A tie never straddles two slices.

    `tp` and `fp` are one longer than `threshold`: entry 0 holds the counts above the slice, and entry i + 1 the
    counts at `threshold[i]`. `positives` and `negatives` are the totals of the whole tally.
    """

    threshold: Array
    squares: tuple[Array, Array] | None = None  # with sampling weights: their squares at each score, by class
    spent: Array | None = None  # with a cost for each row: the total cost at each cut, laid out as `tp`

    def __init__(self, tp: Array, fp: Array, positives: Values, negatives: Values) -> None:
        self.tp = tp
        self.fp = fp
        self.positives = positives
        self.negatives = negatives

    def __len__(self) -> int:
        return self.tp.shape[-1] - 1

    @property
    def key(self) -> tuple[Any, Any]:
        """Names this slice among those of its tally, the same in every fold."""
        return to_number(self.tp[0]), to_number(self.fp[0])

    def squared_weights(self) -> tuple[Array, Array]:
        """The sums of squared weights at each score, by class. Without sampling weights, these are the counts."""
        return self.squares or (steps(self.tp), steps(self.fp))

    def piece(self, span: slice) -> "Slice":
        running = slice(span.start, span.stop + 1)
        part = Slice(self.tp[running], self.fp[running], self.positives, self.negatives)
        part.threshold = self.threshold[span]
        if self.squares:
            part.squares = self.squares[0][span], self.squares[1][span]
        if self.spent is not None:
            part.spent = self.spent[running]
        return part


class Extent(NamedTuple):
    distinct: int
    first: Any  # the most positive score
    last: Any


class Tally:
    """A source of slices. Counts are integers, or floats under sampling weights."""

    positives: Any
    negatives: Any
    direction: Direction
    score_type: str  # the name of the scores' dtype
    most_gathered: int | None = None  # a source too large for memory gives only so many thresholds of its curve
    without_rows = "this source keeps only the counts at each score"

    def map(self, function: Callable[[Slice], Answer], once: bool = False) -> list[Answer]:
        """`function` of each slice, in order. `once` says that nothing need be kept for a later fold."""
        raise NotImplementedError

    def rows(self, purpose: str) -> Rows:
        """The rows that were counted, for the few results that need them."""
        raise InputError(f"{purpose} needs the rows, but {self.without_rows}. Evaluate them in memory instead.")

    def gather(self, function: Callable[[Slice], Sequence[Array]]) -> list[Array]:
        """The columns that `function` gives for each slice, one value a score, joined up on the host."""

        def measure(part: Slice) -> tuple[Any, int, list[Any]]:
            first = not any(part.key)
            return part.key, len(part), [to_host(column[:1]).dtype for column in function(part)] if first else []

        keys, lengths, dtypes = zip(*self.map(measure))
        starts = dict(zip(keys, accumulate(lengths, initial=0)))
        joined = [np.empty(sum(lengths), dtype) for dtype in dtypes[0]]

        def write(part: Slice) -> None:
            start = starts[part.key]
            for whole, column in zip(joined, function(part)):
                whole[start : start + len(part)] = to_host(column)

        self.map(write)
        return joined

    @property
    def weighted(self) -> bool:
        return isinstance(self.positives, float)

    @lazy
    def extent(self) -> Extent:
        ends = self.map(lambda part: (len(part), to_number(part.threshold[0]), to_number(part.threshold[-1])))
        return Extent(sum(length for length, _, _ in ends), ends[0][1], ends[-1][2])

    @property
    def ends(self) -> tuple[Any, Any]:
        """The most positive score and the least. A builder may know them without a fold."""
        return self.extent[1:]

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

    def map(self, function: Callable[[Slice], Answer], once: bool = False) -> list[Answer]:
        whole = self.whole
        if not isinstance(whole.tp, np.ndarray) or len(whole) <= SLICE_ROWS:
            return [function(whole)]
        return map_threads(lambda span: function(whole.piece(span)), spans(len(whole), SLICE_ROWS))

    def rows(self, purpose: str) -> Rows:
        return self._rows or super().rows(purpose)

    def gather(self, function: Callable[[Slice], Sequence[Array]]) -> list[Array]:
        return [np.array(to_host(column)) for column in function(self.whole)]
