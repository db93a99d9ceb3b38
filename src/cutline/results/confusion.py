"""Hard predictions against the truth, for any number of classes."""

from functools import partial
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from cutline.arrays import Array, running_sum, to_host
from cutline.counting.pairs import Pairs, count_pairs
from cutline.counting.units import Units
from cutline.errors import InputError
from cutline.inputs.classes import place_pairs, read_label_pair
from cutline.inputs.columns import Column
from cutline.inputs.design import Design
from cutline.inputs.gate import Missing, admit
from cutline.objects import lazy
from cutline.results.collection import Tables
from cutline.stats.agreement import OVERALL
from cutline.stats.counts import Counts, cell_codes
from cutline.stats.metric import MetricLike, resolve_counted

MOST_DENSE_CLASSES = 20_000  # a matrix of 3.2 GB


class Confused(NamedTuple):
    true: Any
    predicted: Any
    count: Any


def confusion(
    y_true: Any,
    y_pred: Any,
    labels: Any = None,
    sample_weight: Any = None,
    counts: Any = None,
    cluster: Any = None,
    missing: Missing = "raise",
    *,
    data: Any = None,
    memory_limit: str | float | None = None,
) -> "Confusion":
    """Count predicted against true classes. `labels` lists every class, in the order wanted.

    >>> confusion(["cat", "dog", "dog"], ["cat", "dog", "cat"])["dog"].recall
    0.5
    """
    if data is not None:
        from cutline.sources.large.choosing import Engine, columns_or_engine

        found = columns_or_engine(data, memory_limit, sample_weight, counts, cluster, label=y_true, predicted=y_pred)
        if isinstance(found, Engine):
            from cutline.results.large import large_confusion

            return large_confusion(found, labels, missing)
        y_true, y_pred, sample_weight, counts, cluster = found
    true, predicted = read_label_pair(y_true, y_pred)
    return count_confusion(true, predicted, labels, admit([true, predicted], sample_weight, counts, cluster, missing))


def count_confusion(true: Column, predicted: Column, labels: Any, design: Design) -> "Confusion":
    """The confusion of two columns that came through the gate."""
    pairs = count_pairs(true.values, predicted.values, design.weights)
    order, places, remarks = place_pairs(true, predicted, pairs[:2], labels)
    squared = None if design.sample_weight is None else design.squares
    squares = None if squared is None else count_pairs(true.values, predicted.values, squared).counts
    cells = Pairs(places[0], places[1], pairs.counts)
    kept = Design(design.rows, design.dropped) if design.cluster is None else design.own()
    kept.remarks = design.remarks + remarks
    if design.cluster is None:
        return Confusion(order, cells, squares, kept)
    row_cells = _row_cells(to_host(true.values), to_host(predicted.values), pairs)
    return Confusion(order, cells, squares, kept, row_cells)


def _row_cells(true: Array, predicted: Array, pairs: Pairs) -> Array:
    rows, columns = np.unique(pairs.true), np.unique(pairs.predicted)
    cells = [rows.searchsorted(t) * len(columns) + columns.searchsorted(p) for t, p in (pairs[:2], (true, predicted))]
    return np.searchsorted(cells[0], cells[1])


def _read_only(array: Array) -> Array:
    """Later figures are read from it, so a caller's `fill_diagonal` must fail rather than change them."""
    array.setflags(write=False)
    return array


class Confusion(Tables):
    """A confusion matrix. `cm[label]` is that class against the rest.

    `cells` holds the filled cells: positions in `labels`, and counts. `cell_squares` holds their squared sampling
    weights, if there are any.
    """

    cells: Pairs
    cell_squares: Array | None
    _row_cells: Array | None  # with clusters: each row's position in `cells`

    def __init__(
        self,
        labels: list[Any],
        cells: Pairs,
        cell_squares: Array | None,
        design: Design,
        row_cells: Array | None = None,
    ) -> None:
        super().__init__(labels, design, cells=cells, cell_squares=cell_squares, _row_cells=row_cells)

    @lazy
    def matrix(self) -> Array:
        """The dense matrix. Rows are true classes and columns predicted ones, in the order of `labels`."""
        if len(self) > MOST_DENSE_CLASSES:
            raise InputError(
                f"a matrix of {len(self):,} classes is past the limit of {MOST_DENSE_CLASSES:,}; "
                "read `cells` or `most_confused()` instead."
            )
        matrix = np.zeros((len(self), len(self)), self.cells.counts.dtype)
        matrix[self.cells.true, self.cells.predicted] = self.cells.counts
        return _read_only(matrix)

    @lazy
    def counts(self) -> Counts:
        counts = self._against_rest(self.cells.counts)
        if self.cell_squares is not None:
            vars(counts)["squares"] = self._against_rest(self.cell_squares)
        return counts

    def _against_rest(self, weights: Array) -> Counts:
        true, predicted, _ = self.cells
        right = weights * (true == predicted)
        wrong, size = weights - right, len(self.labels)
        sums = np.bincount(true, right, size), np.bincount(predicted, wrong, size), np.bincount(true, wrong, size)
        tp, fp, fn = [column.astype(weights.dtype, copy=False) for column in sums]
        positives = tp + fn
        if weights.dtype.kind == "i":
            return Counts._of(tp, fp, positives, np.add.reduce(positives) - positives, fn=fn)
        others = (
            running_sum(positives)[:-1] + running_sum(positives[::-1])[-2::-1]
        )  # subtracting would lose light classes
        return Counts._of(tp, fp, positives, np.maximum(others, fp), fn=fn)

    def _member(self, index: int) -> Counts:
        member = super()._member(index)
        if self._row_cells is not None:
            vars(member).update(_clustered=True, _cell_rows=partial(self._member_rows, index))
        return member

    def _member_rows(self, index: int) -> tuple[Units, Array]:
        cells = cell_codes(self.cells.true == index, self.cells.predicted == index)[self._row_cells]
        return Units.of(len(cells), self._design, self._design.cluster), cells

    @property
    def support(self) -> Array:
        return _read_only(self.counts.positives.view())

    def value(self, metric: MetricLike) -> float:
        """A metric of the whole matrix: accuracy, error rate, balanced accuracy, kappa or MCC."""
        found = resolve_counted(metric)
        if found not in OVERALL:
            raise InputError(f"{found.name} belongs to one class: read it from cm[label], or take its average.")
        return OVERALL[found](self.counts)

    @property
    def accuracy(self) -> float:
        return self.value("accuracy")

    @property
    def error_rate(self) -> float:
        return self.value("error_rate")

    @property
    def balanced_accuracy(self) -> float:
        return self.value("balanced_accuracy")

    @property
    def kappa(self) -> float:
        return self.value("kappa")

    @property
    def mcc(self) -> float:
        return self.value("mcc")

    def most_confused(self, most: int = 10) -> list[Confused]:
        """The largest cells off the diagonal, as (true, predicted, count)."""
        if not (isinstance(most, Integral) and most >= 0):
            raise InputError(f"most is {most!r}, but must be a whole number from 0.")
        true, predicted, counts = (column[self.cells.true != self.cells.predicted] for column in self.cells)
        largest = np.lexsort((predicted, true, -counts))[:most]
        return [Confused(self.labels[true[i]], self.labels[predicted[i]], counts[i].item()) for i in largest]

    @lazy
    def notes(self) -> list[str]:
        notes = self._design.notes + self._left_out_notes()
        if self.mcc != self.mcc:
            side = "true" if np.count_nonzero(self.support) == 1 else "predicted"
            notes.append(f"MCC is undefined: every row has the same {side} class.")
        return notes

    def plot(self, **options: Any) -> Any:
        """Draw the matrix on `ax`: counts, or with `normalize` the shares of each row or column."""
        from cutline.render.plots import plot_confusion

        return plot_confusion(self, **options)

    def to_html(self, path: Any = None) -> str:
        """The report as one HTML page that works offline. It is written to `path` if one is given."""
        from cutline.render.html import to_html

        return to_html(self, path)
