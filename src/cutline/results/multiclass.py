"""Rows that have one class of several, with a score for each class."""

from collections.abc import Callable
from numbers import Integral
from typing import Any

import numpy as np

from cutline.arrays import Array, as_float, beside, count_true, first_true, namespace, to_host
from cutline.errors import InputError, listing, option
from cutline.inputs.classes import class_order, refuse_infinite_logits
from cutline.inputs.columns import Column
from cutline.inputs.design import Design
from cutline.inputs.gate import Missing, admit
from cutline.inputs.labels import coded_as, read_labels
from cutline.inputs.tables import in_named_order, read_table
from cutline.objects import lazy
from cutline.results.collection import Average
from cutline.results.confusion import Confusion, count_confusion
from cutline.results.evaluations import ScoreColumns, by_member
from cutline.stats import classes as formulas
from cutline.stats.agreement import mean_of_defined
from cutline.stats.metric import CountMetric, MetricLike, resolve
from cutline.threads import map_threads

Place = Callable[[int], str]


def evaluate_multiclass(
    y_true: Any,
    y_score: Any,
    labels: Any = None,
    logits: bool = False,
    sample_weight: Any = None,
    counts: Any = None,
    cluster: Any = None,
    missing: Missing = "raise",
    *,
    data: Any = None,
) -> "Multiclass":
    """Evaluate a column of scores for each class. `labels`, or else the columns' names, say which class each is.

    Scores are ranked as given; `logits=True` asks for a softmax first.

    >>> evaluate_multiclass(["a", "b", "b"], [[0.8, 0.2], [0.3, 0.7], [0.6, 0.4]], labels=["a", "b"])["b"].auc
    1.0
    """
    if data is not None:
        from cutline.sources.frames import fetch_weighted

        y_true, y_score, sample_weight, counts, cluster = fetch_weighted(
            data, [(y_true, "label"), (y_score, "number")], sample_weight, counts, cluster
        )
    truth, scores = read_labels(y_true, "y_true"), read_table(y_score, "y_score")
    design = admit([truth, scores], sample_weight, counts, cluster, missing)
    return multiclass_of(truth, scores, labels, logits, design, scores.place)


def multiclass_of(
    truth: Column, scores: Column, labels: Any, logits: bool, design: Design, place: Place | None = None
) -> "Multiclass":
    """The evaluation of columns that came through the gate. `place` finds a row in the input, if that can be done."""
    order, assumed = class_order(truth, scores, labels)
    codes = coded_as(truth, order, option("labels") if labels is not None else f"the columns of {scores.name}")
    columns = by_member(in_named_order(scores, order))
    if logits:
        columns = formulas.softmax(columns)
        refuse_infinite_logits(scores, namespace(columns).isnan(columns[0, :]))
    held = {"_codes": codes, "_scores": columns, "_assumed": assumed, "_place": place}
    return Multiclass(order, design.own(), "higher", "float64" if logits else scores.type_name, **held)


class Multiclass(ScoreColumns):
    """Each class against the rest, and the metrics that need a whole row of scores.

    Metrics at a threshold, such as F1, are those of `confusion`: each row is given its highest-scoring class.
    """

    shown = ("auc", "average_precision", "precision", "recall", "f1")
    _codes: Array  # each row's true class
    _assumed = False  # whether the order of the columns was assumed
    _place: Place | None = None

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_place": None}  # it may refer to an open file

    def _positive(self, index: int) -> Array:
        return self._codes == index

    def _positives(self, members: slice) -> Array:
        return self._codes == beside(self._codes, np.arange(members.start, members.stop)[:, None])

    @lazy
    def support(self) -> Array:
        if not isinstance(self._codes, np.ndarray):
            return super().support
        totals = np.bincount(self._codes, self._design.weights, len(self))
        return totals if self._design.sample_weight is not None else totals.astype(np.int64)

    @lazy
    def confusion(self) -> Confusion:
        """Each row is given its highest-scoring class; among equals, the first in `labels`."""
        truth, predicted = Column(self._codes, "y_true"), Column(formulas.top_class(self._scores), "y_score")
        truth.classes = predicted.classes = self.labels
        return count_confusion(truth, predicted, self.labels, self._design)

    def values(self, metric: MetricLike) -> Array:
        found = resolve(metric)
        return self.confusion.values(found) if isinstance(found, CountMetric) else super().values(found)

    def average(self, metric: MetricLike, average: Average = "macro") -> float:
        found = resolve(metric)
        return (
            self.confusion.average(found, average)
            if isinstance(found, CountMetric)
            else super().average(found, average)
        )

    @property
    def accuracy(self) -> float:
        return self.confusion.accuracy

    def most_confused(self, most: int = 10) -> list[Any]:
        """The largest cells of `confusion` off its diagonal."""
        return self.confusion.most_confused(most)

    @lazy
    def one_vs_one(self) -> Array:
        """Entry [i, j] is the AUC of class i's scores among the rows of classes i and j."""
        codes = to_host(self._codes)

        def against_each(index: int) -> Array:
            return formulas.auc_against_each(self._rows_of(index)[0], codes, self.support, index)

        return np.array(map_threads(against_each, range(len(self))))

    @lazy
    def auc_one_vs_one(self) -> float:
        """Hand and Till's (2001) AUC: the mean over all pairs of classes that occur."""
        return mean_of_defined(self.one_vs_one.ravel())

    def top_k(self, k: int) -> float:
        """The share of rows whose class is among their `k` highest scores. A tie for the last place is shared out."""
        if not (isinstance(k, Integral) and k >= 1):
            raise InputError(f"k is {k!r}, but must be a whole number from 1.")
        return self._mean(formulas.top_k_credit(self._scores, self._codes, int(k)))

    @lazy
    def log_loss(self) -> float:
        """Mean surprise at the true class, in nats. Nothing is clipped."""
        self._require_probabilities("log loss")
        return self._mean(formulas.surprise(self._scores, self._codes))

    @lazy
    def brier(self) -> float:
        """Mean over rows of the squared errors summed over classes, from 0 to 2."""
        self._require_probabilities("the Brier score")
        return self._mean(formulas.squared_error(self._scores, self._codes))

    def _mean(self, of_rows: Array) -> float:
        xp, weights = namespace(of_rows), self._design.weights
        if weights is None:
            return float(xp.sum(of_rows)) / of_rows.shape[0]
        return float(xp.sum(of_rows * as_float(weights))) / float(xp.sum(weights))

    @lazy
    def _first_improper(self) -> int | None:
        improper = formulas.not_probabilities(self._scores, self.score_type)
        return first_true(improper) if count_true(improper) else None

    @property
    def has_probabilities(self) -> bool:
        """Whether each row's scores are from 0 and sum to 1."""
        return self._first_improper is None

    def _require_probabilities(self, what: str) -> None:
        if (row := self._first_improper) is not None:
            scores, which = (
                to_host(self._scores[:, row]),
                f"the row at {self._place(row)}" if self._place else "one row",
            )
            raise InputError(
                f"{what} needs rows of probabilities that sum to 1, but {which} sums to "
                f"{scores.sum():.6g} and its least is {scores.min():.6g}. For a softmax, pass {option('logits', True)}."
            )

    @lazy
    def notes(self) -> list[str]:
        notes = self._design.notes
        if self._assumed:
            notes.append(
                f"Assumed that the columns are in the order {listing(self.labels)}; labels= can say otherwise."
            )
        if not self.has_probabilities:
            notes.append("The rows are not probabilities that sum to 1. Each column is ranked as given.")
        return notes + self._left_out_notes()
