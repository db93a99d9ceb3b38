"""Hard predictions against the truth, for any number of classes."""

from collections.abc import Iterator, Sequence
from itertools import chain
from numbers import Integral
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from cutline.arrays import Array, Floats, to_host, unique_inverse
from cutline.counting.matrix import Matrix
from cutline.counting.pairs import Pairs, count_pairs
from cutline.errors import ON_COMMAND_LINE, InputError, listing, option
from cutline.formatting import count, number, percent, quoted, with_bounds
from cutline.inputs.classes import place_pairs, read_label_pair
from cutline.inputs.columns import Column
from cutline.inputs.design import Design
from cutline.inputs.gate import Missing, admit, refuse_ignoring
from cutline.inputs.images import by_pixel
from cutline.inputs.labels import plain
from cutline.inputs.scale import places_on_scale
from cutline.inputs.two_classes import implied_classes
from cutline.intervals.measure import Measure
from cutline.intervals.table_averages import MatrixTables, measure_matrix, measure_tables
from cutline.intervals.table_samples import AgainstRest
from cutline.objects import lazy
from cutline.render.model import (
    Block,
    Cell,
    Fact,
    Formatted,
    Grid,
    Headline,
    Paragraph,
    Pictures,
    Report,
    Section,
    Statistic,
    as_count,
)
from cutline.render.series import MOST_DRAWN, Heatmap
from cutline.render.view import View
from cutline.results import findings, weak_classes
from cutline.results.collection import MEANS
from cutline.results.counts import SHOWN, Counts, metric_of
from cutline.results.counts_collection import CountsCollection
from cutline.results.named import CLASSES
from cutline.results.result import Fields, attributes
from cutline.results.splitter import Splitter, groupable
from cutline.results.table import estimates_of
from cutline.sources.strays import refuse_strays
from cutline.stats.agreement import MatrixMetric, MatrixMetrics, against_rest
from cutline.stats.count_metric import CountMetric
from cutline.stats.counts import TwoByTwo
from cutline.stats.keys import Average, Averaged, MetricLike
from cutline.stats.metric import Metric

if TYPE_CHECKING:
    from cutline.results.result import Drawn

OF_MATRIX = (MatrixMetrics.accuracy, MatrixMetrics.balanced_accuracy, MatrixMetrics.kappa, MatrixMetrics.mcc)
OF_A_CLASS = (TwoByTwo.recall, TwoByTwo.specificity, TwoByTwo.precision, TwoByTwo.f1)  # for programs
MOST_PRINTED, MOST_IN_JSON = 12, 2_000  # classes of a whole matrix
MATRIX_COLUMNS = 60  # of the terminal's, for the counts
MOST_DENSE_CLASSES = 20_000  # a matrix of 3.2 GB


class Confused(NamedTuple):
    true: Any
    predicted: Any
    count: Any


@groupable
def confusion(
    y_true: Any,
    y_pred: Any,
    labels: Any = None,
    sample_weight: Any = None,
    counts: Any = None,
    cluster: Any = None,
    missing: Missing = "raise",
    *,
    by: Any = None,
    every: str | None = None,
    data: Any = None,
    ignore_index: Any = None,
    memory_limit: str | float | None = None,
) -> "Confusion":
    """Count predicted against true classes. `labels` lists every class, in the order wanted.

    With `by`, and `every` for dates, it gives a `ClassGroups` of such matrices.

    >>> confusion(["cat", "dog", "dog"], ["cat", "dog", "cat"])["dog"].recall
    0.5
    """
    if data is not None and by is not None:
        from cutline.sources.frames import fetch_weighted

        wanted: list[Any] = [(y_true, "label"), (y_pred, "label"), (by, "text")]
        y_true, y_pred, by, sample_weight, counts, cluster = fetch_weighted(
            data, wanted, sample_weight, counts, cluster
        )
    elif data is not None:
        from cutline.sources.large.choosing import Engine, columns_or_engine
        from cutline.sources.large.results import count_large_cells

        found = columns_or_engine(data, memory_limit, sample_weight, counts, cluster, label=y_true, predicted=y_pred)
        if isinstance(found, Engine):
            refuse_ignoring(ignore_index)
            return _of_cells(*count_large_cells(found, labels, missing), found.names["predicted"])
        y_true, y_pred, sample_weight, counts, cluster = found
    if by is None:
        y_true, y_pred, sample_weight, counts, cluster = by_pixel(
            "class", y_true, y_pred, sample_weight, counts, cluster
        )
    true, predicted = read_label_pair(y_true, y_pred)
    groups = Splitter(by, every)
    design = admit(
        [true, predicted, *groups.columns], sample_weight, counts, cluster, missing, ignore_index=ignore_index
    )
    return groups.result(count_confusion(true, predicted, labels, design, keep_rows=by is not None))


def count_confusion(
    true: Column, predicted: Column, labels: Any, design: Design, keep_rows: bool = False
) -> "Confusion":
    """The confusion of two columns that came through the gate. It keeps each row's cell if asked, or for clusters."""
    pairs = count_pairs(true.values, predicted.values, design.weights)
    if labels is None:
        refuse_strays(true, predicted, pairs, design)
    order, places, remarks = place_pairs(true, predicted, pairs[:2], labels)
    squared = None if design.sample_weight is None else design.squares
    squares = None if squared is None else count_pairs(true.values, predicted.values, squared).counts
    cells = Pairs(places[0], places[1], pairs.counts)
    keep_rows = keep_rows or design.cluster is not None
    kept = design.on_host().own() if keep_rows else design.summary()
    kept.remarks += remarks
    row_cells = _row_cells(to_host(true.values), to_host(predicted.values)) if keep_rows else None
    matrix = Matrix(cells, len(order), kept, squares, row_cells, places_on_scale(true, order, labels))
    return Confusion(order, matrix, predicted.header)


def _of_cells(
    true: Column, predicted: Column, sums: list[Array], labels: Any, design: Design, name: str
) -> "Confusion":
    """Cells that an engine counted go through as weighted rows, which checks and orders their classes."""
    counts, *squares = (count_confusion(true, predicted, labels, Design(0, 0, column)) for column in sums)
    design.remarks += counts.design.remarks
    matrix = Matrix(counts.cells, len(counts), design, squares[0].cells.counts if squares else None)
    matrix.scale = counts.sampled.scale
    return Confusion(counts.labels, matrix, name)


def _row_cells(true: Array, predicted: Array) -> Array:
    """The pairs come in order, so a row's cell is the rank of its pair."""
    (_, rows), (found, columns) = unique_inverse(true), unique_inverse(predicted)
    return unique_inverse(rows.astype(np.int64, copy=False) * len(found) + columns.astype(np.int64, copy=False))[1]


def _read_only(array: Array) -> Array:
    """Later figures are read from it, so a caller's `fill_diagonal` must fail rather than change them."""
    array.setflags(write=False)
    return array


class Confusion(CountsCollection[Counts[float]], MatrixMetrics):
    """A confusion matrix. `cm[label]` is that class against the rest, and each metric of the whole is an attribute.

    `cells` holds the filled cells: positions in `labels`, and counts.
    """

    members, whole_kinds = CLASSES, (MatrixMetric,)
    cells: Pairs
    sampled: Matrix
    _name: str | None = None  # of the column of predictions

    def __init__(self, labels: list[Any], matrix: Matrix, name: str | None = None) -> None:
        super().__init__(labels, matrix.design, cells=matrix.cells, sampled=matrix, _name=name)

    @lazy
    def matrix(self) -> Floats:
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
    def counts(self) -> Counts[Floats]:
        return Counts.of(against_rest(self.sampled))

    @property
    def support(self) -> Floats:
        return _read_only(self.counts.positives.view())

    @lazy
    def _tables(self) -> MatrixTables:
        return MatrixTables(self.sampled)

    def member(self, index: int) -> Counts[float]:
        counts = self.counts.entry(index)
        squares = None if self.sampled.squares is None else self._tables.squares[index]
        return Counts.of(counts, sampled=AgainstRest(counts, squares, self.sampled, index))

    def of_rows(self, places: Array) -> "Confusion":
        return Confusion(self.labels, self.sampled.of_rows(places))

    def positive(self, pos_label: object = None) -> Any:
        """The class that is named, or else the one of two that the labels imply, or else None."""
        if pos_label is None:
            implied = implied_classes(self.labels)
            return implied.positive if implied and implied.positive in self.labels else None
        if (index := self._index[plain(pos_label)]) < 0:
            raise InputError(f"{option('pos_label', pos_label)} is not among the classes, {listing(self.labels)}.")
        return self.labels[index]

    def one_figure(
        self, metric: MetricLike, pos_label: object = None, average: Average | None = None
    ) -> tuple[Any, Metric]:
        found, positive = metric_of(metric, *self.whole_kinds, Averaged, CountMetric), self.positive(pos_label)
        if positive is None or average is not None or not isinstance(found, CountMetric):
            return self, self.of_whole(metric, average)
        return self[positive], found

    def summarised_by(self, positive: object) -> Sequence[Metric]:
        if self.positive(positive) is not None:
            return [MatrixMetrics.accuracy, TwoByTwo.recall, TwoByTwo.precision]
        return [MatrixMetrics.accuracy, Averaged(TwoByTwo.f1, "macro")]

    def read(self, metric: Metric) -> float:
        return self._in_order(metric).value(self.sampled) if isinstance(metric, MatrixMetric) else super().read(metric)

    def measure(self, metric: Metric, by_row: bool = False) -> Measure:
        if isinstance(metric, MatrixMetric):
            return measure_matrix(self._tables, self._in_order(metric))
        return super().measure(metric, by_row)

    def _measure_average(self, metric: Averaged, by_row: bool) -> Measure:
        return measure_tables(self._tables, metric)

    def _in_order(self, metric: MatrixMetric) -> MatrixMetric:
        if metric.ordinal and self.sampled.scale is None:
            raise InputError(
                f"{metric.name} needs classes in order, and {listing(self.labels)} are only sorted as text. "
                "Write them as numbers or ordered categories, or list them from end to end "
                + ("with --classes." if ON_COMMAND_LINE.get() else "in confusion's labels=.")
            )
        return metric

    def most_confused(self, most: int = 10) -> list[Confused]:
        """The largest cells off the diagonal, as (true, predicted, count)."""
        if not (isinstance(most, Integral) and most >= 0):
            raise InputError(f"most is {most!r}, but must be a whole number from 0.")
        true, predicted, counts = (column[self.cells.true != self.cells.predicted] for column in self.cells)
        largest = np.lexsort((predicted, true, -counts))[:most]
        return [Confused(self.labels[true[i]], self.labels[predicted[i]], counts[i].item()) for i in largest]

    # What it reports

    def _own_notes(self) -> list[str]:
        side = "true" if np.count_nonzero(self.support) == 1 else "predicted"
        return [f"MCC is undefined: every row has the same {side} class."] if self.mcc != self.mcc else []

    def plot(self, kind: str | None = None, **options: Any) -> "Drawn":
        """Draw the matrix on `ax`: counts, or with `normalize` the shares of each row or column."""
        from cutline.render.plots.figures import plot_several

        return plot_several(kind, heatmap=self.heatmap, **options)

    def heatmap(self) -> Heatmap:
        if len(self) > MOST_DRAWN:
            return weak_classes.part_of_matrix(self)
        return Heatmap("Confusion matrix", self.matrix, self.labels)

    @property
    def _shown_of_whole(self) -> Sequence[Metric]:
        return OF_MATRIX

    def statistics(self, metrics: Sequence[MetricLike] | None, view: View) -> Iterator[Statistic]:
        if view.positive is None:
            return super().statistics(metrics, view)
        return chain(super().statistics(OF_MATRIX, view), self[view.positive].statistics(None, view))

    def fields(self, view: View) -> Fields:
        found = attributes(self, "rows", "dropped", "notes", "labels")
        found["matrix"] = self.matrix if len(self) <= MOST_IN_JSON else None
        found |= estimates_of(self, OF_MATRIX) | self.average_fields(self.page_averages)
        found["most_confused"] = [cell._asdict() for cell in self.most_confused()]
        found["classes"] = [
            {"label": label, "support": self.support[index], **self.member(index).fields(view, OF_A_CLASS)}
            for index, label in self._each()
        ]
        if view.positive is None:
            return found
        return found | {"pos_label": view.positive, "positive": self[view.positive].fields(view)}

    def facts(self, view: View, remark: str = "") -> list[Fact]:
        facts = [("Rows", f"{self.rows:,}, in {self.counted}{remark}")]
        if not view.page:  # which has these as its headlines
            others = f"balanced {number(self.balanced_accuracy)}, kappa {number(self.kappa)}, MCC {number(self.mcc)}"
            facts.append(("Accuracy", f"{with_bounds(self.estimate('accuracy'))}; {others}"))
        if view.positive is not None:
            counts = self[view.positive]
            facts.append(
                ("Positive", f"{quoted(view.positive)}, {count(counts.positives)} ({percent(counts.prevalence)})")
            )
        return facts

    def headlines(self) -> list[Headline]:
        largest = self.support.max() / self.support.sum()
        return [
            Headline("Accuracy", self.estimate("accuracy"), f"The largest class alone {number(largest)}"),
            Headline("F1, macro mean", self.estimate("f1"), f"Balanced accuracy {number(self.balanced_accuracy)}"),
            Headline("MCC", self.estimate("mcc"), f"Kappa {number(self.kappa)}"),
        ]

    def finding(self, view: View) -> str:
        """Accuracy; and what the positive class's flags do, or else what the weakest class is taken for."""
        accuracy, largest = self.estimate("accuracy"), self.support.max() / self.support.sum()
        said = f"the predicted class is right in about {round(1000 * accuracy.value):,} of 1,000 cases "
        said += f"({findings.figure('accuracy', accuracy)}), against {round(1000 * largest):,} for always naming the "
        said += "largest class"
        if (positive := self.positive(view.positive)) is not None and 0 < self[positive].prevalence < 1:
            who = f"predicting {quoted(positive)}"
            return findings.sentences(said, findings.in_cases(self[positive], view.prevalence, who=who))
        return findings.sentences(said, weak_classes.sentence(self))

    def mistakes(self, view: View) -> Section:
        """The matrix where it fits, what the weakest classes are taken for, and the largest confusions."""
        weakest = weak_classes.grid(self, 10 if view.page else 4)
        blocks: list[Block]
        if view.page:
            blocks = [Pictures({"confusion": self.plot}), *[weakest] * (len(self) > 2 and bool(weakest.rows))]
            blocks.append(self._worst_cells())
        elif len(self) > MOST_PRINTED:
            blocks = [weakest if weakest.rows else self._worst_cells()]
        else:
            blocks = [self._matrix_grid()]
        return Section("What is mistaken for what", blocks)

    def _matrix_grid(self) -> Grid:
        """With numbered columns where the names would not fit."""
        names = columns = [str(label) for label in self.labels]
        if sum(len(name.encode(errors="replace")) + 2 for name in names) > MATRIX_COLUMNS:
            columns = [f"({place})" for place in range(1, len(names) + 1)]
            names = [f"{column} {name}" for column, name in zip(columns, names)]
        rows: list[list[Cell]] = [[name, *map(as_count, cells)] for name, cells in zip(names, self.matrix.tolist())]
        return Grid(["True \\ predicted", *columns], rows)

    def _worst_cells(self) -> Block:
        rows: list[list[Cell]] = [
            [str(true), str(predicted), as_count(size), Formatted(size / self[true].positives, percent)]
            for true, predicted, size in self.most_confused()
        ]
        header = ["Most confused", "Predicted as", "Rows", "Share of the class"]
        return Grid(header, rows, names=2) if rows else Paragraph("No row is wrong.")

    def report(self, view: View) -> Report:
        sections, metrics = [self.mistakes(view)], [*OF_MATRIX, *self.shown]
        if view.positive is not None:
            blocks = [*self[view.positive].metrics_grid(), *self[view.positive].prevalence_grid(view)]
            sections.insert(0 if view.page else 1, Section("The positive class", blocks))
            metrics += SHOWN
        if view.page or view.positive is None:
            sections.append(Section("Each class against the rest", [self.grid(view, self.shown, 3, TwoByTwo.f1)]))
        report = Report("Classification report", self.facts(view), self.notes, sections, (), "", metrics, MEANS)
        if not view.page:
            return report
        assumed = [] if view.positive is None else findings.at_prevalence(self[view.positive], view.prevalence)
        headlines = [*assumed, *self.headlines()]
        return report._replace(headlines=headlines, finding=self.finding(view), subject=self._name or "")
