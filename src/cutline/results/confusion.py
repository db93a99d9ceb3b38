"""Hard predictions against the truth, for any number of classes."""

from collections.abc import Callable
from functools import partial
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from cutline.arrays import Array, running_sum, to_host, unique_inverse
from cutline.counting.pairs import Pairs, count_pairs
from cutline.counting.units import Units
from cutline.errors import InputError, listing, option
from cutline.inputs.columns import Column
from cutline.inputs.gate import Intake, Missing, admit, dropped_notes, row_squares
from cutline.inputs.labels import in_order, listed_positions, read_labels, read_order
from cutline.objects import lazy
from cutline.results.collection import Tables
from cutline.stats.agreement import OVERALL
from cutline.stats.counts import Counts, cell_codes
from cutline.stats.metric import MetricLike, resolve_counted
from cutline.threads import SPAN_ROWS, map_threads

MOST_CLASSES = 1_000_000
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


def read_label_pair(
    y_true: Any,
    y_pred: Any,
    names: tuple[str, str] = ("y_true", "y_pred"),
    read: Callable[[Any, str], Column] = read_labels,
) -> list[Column]:
    """Long columns of text are coded side by side."""
    if isinstance(y_true, np.ndarray) or getattr(y_true, "shape", (0,))[:1] < (SPAN_ROWS,):
        return [read(y_true, names[0]), read(y_pred, names[1])]
    return map_threads(lambda one: read(*one), list(zip((y_true, y_pred), names)))


def count_confusion(true: Column, predicted: Column, labels: Any, intake: Intake) -> "Confusion":
    """The confusion of two columns that came through the gate."""
    pairs = count_pairs(true.values, predicted.values, intake.weights)
    (true_classes, rows), (predicted_classes, columns) = (
        _classes(true, pairs.true),
        _classes(predicted, pairs.predicted),
    )
    order = _class_order(true, true_classes, predicted, predicted_classes) if labels is None else read_order(labels)
    places = []
    for column, classes, codes in ((true, true_classes, rows), (predicted, predicted_classes, columns)):
        if classes != order:
            codes = listed_positions(column, classes, order, option("labels"))[codes]
        places.append(codes.astype(np.int64, copy=False))
    squared = row_squares(intake.counts, intake.sample_weight)
    squares = None if squared is None else count_pairs(true.values, predicted.values, squared).counts
    cells = Pairs(places[0], places[1], pairs.counts)
    if intake.cluster is None:
        return Confusion(order, cells, squares, Intake(intake.rows, intake.dropped))
    row_cells = _row_cells(to_host(true.values), to_host(predicted.values), pairs)
    return Confusion(order, cells, squares, intake.own(), row_cells)


def _row_cells(true: Array, predicted: Array, pairs: Pairs) -> Array:
    rows, columns = np.unique(pairs.true), np.unique(pairs.predicted)
    cells = [rows.searchsorted(t) * len(columns) + columns.searchsorted(p) for t, p in (pairs[:2], (true, predicted))]
    return np.searchsorted(cells[0], cells[1])


def _classes(column: Column, values: Array) -> tuple[list[Any], Array]:
    """The classes among a column's distinct `values`, and each value's position among them."""
    found, codes = unique_inverse(values)
    if len(found) > MOST_CLASSES:
        raise InputError(f"{column.name} has {len(found):,} classes, past the limit of {MOST_CLASSES:,}. Is it an id?")
    if column.classes is None:
        is_boolean = column.type_name == "bool"
        return found.astype(bool if is_boolean else found.dtype).tolist(), codes
    return [column.classes[code] for code in found.tolist()], codes


def refuse_scores(predicted: Column, predicted_classes: list[Any], true_classes: list[Any]) -> None:
    fractions = {label for label in predicted_classes if isinstance(label, float) and not label.is_integer()}
    if not fractions <= set(true_classes):
        raise InputError(
            f"{predicted.name} holds {listing(sorted(fractions), 3)}, which look like scores and not like classes. "
            "Evaluate them as scores, or apply a threshold first."
        )


def _class_order(true: Column, true_classes: list[Any], predicted: Column, predicted_classes: list[Any]) -> list[Any]:
    refuse_scores(predicted, predicted_classes, true_classes)
    present = dict.fromkeys(true_classes + predicted_classes)
    if true.ordered and present.keys() <= set(true.classes or ()):
        return [label for label in true.classes or () if label in present]
    return in_order(present, f"{true.name} and {predicted.name}")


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
        intake: Intake,
        row_cells: Array | None = None,
    ) -> None:
        super().__init__(labels, intake, cells=cells, cell_squares=cell_squares, _row_cells=row_cells)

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
        return Units.of(len(cells), self._intake, self._intake.cluster), cells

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
        notes = dropped_notes(self.dropped) + self._left_out_notes()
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
