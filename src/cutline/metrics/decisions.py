"""Hard predictions: one class a row, or several labels a row."""

from collections.abc import Hashable
from copy import copy
from typing import Any

import numpy as np

from cutline.arrays import Array, count_true, extremes
from cutline.counting.matrix import Matrix
from cutline.counting.pairs import Pairs, count_pairs
from cutline.errors import InputError, listing
from cutline.inputs.classes import place_pairs, read_label_pair
from cutline.inputs.design import Design
from cutline.inputs.matching import MASKS, positions
from cutline.inputs.tables import is_table
from cutline.metrics.conventions import warn
from cutline.metrics.indicators import Indicators
from cutline.metrics.targets import line_up, read_classes, read_listed
from cutline.results.confusion import Confusion
from cutline.stats.agreement import against_rest
from cutline.stats.counts import TwoByTwo


def read_decisions(y_true: object, y_pred: object, sample_weight: object) -> "Classes | Indicators":
    several = is_table(y_true)
    if several != is_table(y_pred):
        table, column = ("y_true", "y_pred") if several else ("y_pred", "y_true")
        raise InputError(
            f"{table} has several values a row but {column} has one. Pass one class a row in both, as "
            f"{table}.argmax(axis=1) gives, or a table of 0 and 1 in both."
        )
    return (Indicators if several else Classes)(y_true, y_pred, sample_weight)


class Classes:
    """One true and one predicted class a row."""

    def __init__(
        self, y_true: object, y_pred: object, sample_weight: object, names: tuple[str, str] = ("y_true", "y_pred")
    ):
        self.true, self.predicted = self._given = columns = read_label_pair(y_true, y_pred, names, read_classes)
        self._design = line_up(columns)
        if sample_weight is not None:
            self.true, self.predicted = weighed = [*map(copy, columns)]
            self._design = line_up(weighed, sample_weight)
        self.weights = self._design.sample_weight

    def confusion(self) -> Confusion:
        """Over all classes in sorted order, even those whose rows are all weightless."""
        pairs = count_pairs(self.true.values, self.predicted.values, self.weights)
        labels = None if self._design.kept is None else self._every_class()
        order, (true, predicted), remarks = place_pairs(self.true, self.predicted, pairs[:2], labels, warn)
        if remarks and not (true == predicted).any():  # the gate's remarks may then be the reason
            warn(" ".join(remarks))
        return Confusion(order, Matrix(Pairs(true, predicted, pairs.counts), len(order), self._design))

    def _every_class(self) -> list[Hashable]:
        true, predicted = self._given
        return place_pairs(true, predicted, count_pairs(true.values, predicted.values)[:2], None, warn).order

    def listed_confusion(self, labels: object) -> Confusion:
        """Over the caller's `labels`, if any. Rows of other classes, true or predicted, are left out."""
        whole = self.confusion()
        if labels is None:
            return whole
        listed = read_listed(labels, whole.labels)
        if not (positions(whole.labels, listed)[whole.cells.true] >= 0).any():
            raise InputError(f"no row of {self.true.name} has any of the labels {listing(listed)}.")
        return restrict(whole, listed)

    def right_and_wrong(self) -> tuple[float, float]:
        """The rows called right and wrong, or their weights."""
        if self.weights is None and self.true.classes is None and self.predicted.classes is None:
            wrong = count_true(self.true.values != self.predicted.values)
            if wrong < self._design.rows and not _seems_padded(self.true.values):  # or else the classes need a look
                return self._design.rows - wrong, wrong
        true, predicted, counts = self.confusion().cells
        return counts[true == predicted].sum().item(), counts[true != predicted].sum().item()


def _seems_padded(labels: Array) -> bool:
    """From a sample, so that the quick count stays quick."""
    if not isinstance(labels, np.ndarray):
        return False
    low, high = extremes(labels[:: len(labels) // 509 + 1])
    return bool(low < -1 or high in MASKS)


def restrict(confusion: Confusion, order: list[Any]) -> Confusion:
    places = positions(confusion.labels, order)
    true, predicted = places[confusion.cells.true], places[confusion.cells.predicted]
    kept = (true >= 0) & (predicted >= 0)
    cells = Pairs(true[kept], predicted[kept], confusion.cells.counts[kept])
    return Confusion(order, Matrix(cells, len(order), Design(confusion.rows)))


def of_two(confusion: Confusion, positive: object) -> TwoByTwo[Any]:
    """One class against the other, in Python's own numbers. Neither need occur."""
    classes, cells = confusion.labels, [[0, 0], [0, 0]]
    for true, predicted, count in zip(*[column.tolist() for column in confusion.cells]):
        cells[classes[true] == positive][classes[predicted] == positive] = count
    (tn, fp), (fn, tp) = cells
    return TwoByTwo(tp, fp, tp + fn, fp + tn, fn, tn)


def by_class(decisions: Classes | Indicators, labels: object) -> tuple[list[Any], list[Any], TwoByTwo[Any]]:
    """The classes that occur, those asked for, and each of the latter against the rest. Every row counts."""
    if isinstance(decisions, Indicators):
        listed = decisions.listed(labels)
        return decisions.labels, listed, decisions.by_class(listed)
    confusion = decisions.confusion()
    present, counts = confusion.labels, against_rest(confusion.sampled)
    listed = present if labels is None else read_listed(labels, present)
    if listed != present:
        places = positions(listed, present)  # -1 picks the entry added for a class that never occurs
        absent = 0, 0, 0, counts.positives.sum(), 0
        counts = TwoByTwo(*(np.append(column, n)[places] for column, n in zip(counts.parts, absent)))
    return present, listed, counts


def by_row(decisions: Classes | Indicators, labels: object, asked_by: str) -> TwoByTwo[Any]:
    if not isinstance(decisions, Indicators):
        raise InputError(f"{asked_by} needs several labels a row: tables of 0 and 1 in y_true and y_pred.")
    return decisions.by_row(decisions.listed(labels))
