"""Precision, recall and their kin: a metric of each class against the rest, and its averages."""

import math
from collections.abc import Collection
from numbers import Real
from typing import Any, NamedTuple, Protocol

import numpy as np

from cutline.arrays import Array, Values
from cutline.errors import InputError, listing
from cutline.inputs.labels import plain
from cutline.metrics.binary import named_class
from cutline.metrics.conventions import check_choice, warn, warn_undefined
from cutline.metrics.decisions import Classes, by_class, by_row, of_two, read_decisions
from cutline.metrics.indicators import Indicators
from cutline.stats.arithmetic import mean_of_defined
from cutline.stats.count_metric import CountMetric
from cutline.stats.counts import TwoByTwo, fbeta

AVERAGES = ("binary", "micro", "macro", "weighted", "samples", None)
_OPTIONS = """\
`average` is "binary" (the class `pos_label`, of two), "micro" (all classes' counts pooled), "macro" (the mean over
classes), "weighted" (by their true rows), "samples" (the mean over rows, for multilabel input) or None (an array).
`labels` picks the classes and their order. `zero_division` is what 0 / 0 counts as: 0, 1, NaN (left out of means),
or "warn" (0, with a warning).
"""


class Tables(NamedTuple):
    """One 2x2 table or an array of them. `names` says what each of an array is, and `weights` what it counts for."""

    counts: TwoByTwo[Any]
    noun: str = ""
    names: Any = None
    weights: Array | None = None

    def values(self, metric: CountMetric, zero_division: Any, quiet: bool = False) -> Values:
        values = metric(self.counts)
        undefined = values != values
        if not (undefined if self.names is None else np.count_nonzero(undefined)):
            return values
        if zero_division == "warn" and not quiet:
            warn_undefined(
                f"{metric.title} is undefined{self._where(undefined)}. It counts as 0; set zero_division to choose."
            )
        stand_in = 0.0 if zero_division == "warn" else float(zero_division)
        return stand_in if self.names is None else np.where(undefined, stand_in, values)

    def _where(self, undefined: Values) -> str:
        if self.names is None:
            return f": {self.counts.why_undefined()}"
        places = np.flatnonzero(undefined).tolist()
        reason = self.counts.entry(places[0]).why_undefined()
        return f" for {self.noun} {listing([self.names[place] for place in places])}: {reason}"


def class_tables(listed: list[Any], counts: TwoByTwo[Any]) -> Tables:
    return Tables(counts, "class", listed, counts.positives)


def pooled_table(counts: TwoByTwo[Any]) -> Tables:
    return Tables(counts.summed())


def row_tables(decisions: Classes | Indicators, labels: Any) -> Tables:
    counts, weights = by_row(decisions, labels, "average='samples'"), decisions.weights
    if weights is None:
        return Tables(counts, "the row at position", range(len(counts.tp)))
    kept = np.flatnonzero(weights)
    counts = TwoByTwo(counts.tp[kept], counts.fp[kept], counts.positives[kept], counts.negatives[kept])
    return Tables(counts, "the row at position", kept.tolist(), weights[kept])


def mean(values: Array, weights: Array | None = None) -> float:
    """The mean of the values that are not NaN. If those have no weight, their plain mean."""
    found = mean_of_defined(values, weights)
    return found if found == found else mean_of_defined(values)


def check_zero_division(zero_division: Any) -> None:
    if not (zero_division in ("warn", 0, 1) or (isinstance(zero_division, Real) and math.isnan(zero_division))):
        raise InputError(f"zero_division is {zero_division!r}; choose 'warn', 0, 1 or NaN.")


def _positive_table(decisions: Classes | Indicators, pos_label: Any) -> Tables:
    others = "choose average='macro', 'weighted', 'micro' or None"
    if isinstance(decisions, Indicators):
        raise InputError(f"average='binary' needs one class a row; for several labels, {others}, or 'samples'.")
    confusion = decisions.confusion()
    present = confusion.labels
    if len(present) > 2:
        raise InputError(f"average='binary' needs two classes, but there are {listing(present)}; {others}.")
    return Tables(of_two(confusion, plain(named_class(present, pos_label))))


def _tables(y_true: Any, y_pred: Any, labels: Any, pos_label: Any, average: str | None, sample_weight: Any) -> Tables:
    check_choice("average", average, AVERAGES)
    decisions = read_decisions(y_true, y_pred, sample_weight)
    if average == "binary":
        return _positive_table(decisions, pos_label)
    if pos_label not in (None, 1):
        warn(f"pos_label={pos_label!r} has no effect with average={average!r}. For one class, list it in labels.")
    if average == "samples":
        return row_tables(decisions, labels)
    _, listed, counts = by_class(decisions, labels)
    return pooled_table(counts) if average == "micro" else class_tables(listed, counts)


def _averaged(tables: Tables, metric: CountMetric, average: str | None, zero_division: Any, quiet: bool = False) -> Any:
    check_zero_division(zero_division)
    values = tables.values(metric, zero_division, quiet)
    if average is None or tables.names is None:
        return values
    return mean(values, None if average == "macro" else tables.weights)


def _f_metric(beta: float) -> CountMetric:
    return TwoByTwo.f1 if beta == 1 else TwoByTwo.recall if beta == math.inf else fbeta(beta)


def precision_recall_fscore_support(
    y_true: Any,
    y_pred: Any,
    *,
    beta: float = 1.0,
    labels: Any = None,
    pos_label: Any = 1,
    average: str | None = None,
    warn_for: Collection[str] = ("precision", "recall", "f-score"),
    sample_weight: Any = None,
    zero_division: Any = "warn",
) -> tuple[Any, Any, Any, Array | None]:
    """Precision, recall, F-beta and each class's true rows; the last is None for an average.

    >>> precision_recall_fscore_support([0, 1, 1], [1, 1, 0], average="binary")
    (0.5, 0.5, 0.5, None)
    """
    metrics = {"precision": TwoByTwo.precision, "recall": TwoByTwo.recall, "f-score": _f_metric(beta)}
    tables = _tables(y_true, y_pred, labels, pos_label, average, sample_weight)
    precision, recall, f_score = (
        _averaged(tables, metric, average, zero_division, name not in warn_for) for name, metric in metrics.items()
    )
    return precision, recall, f_score, tables.counts.positives if average is None else None


def fbeta_score(
    y_true: Any,
    y_pred: Any,
    *,
    beta: float,
    labels: Any = None,
    pos_label: Any = 1,
    average: str | None = "binary",
    sample_weight: Any = None,
    zero_division: Any = "warn",
) -> Any:
    """Harmonic mean of precision and recall. A `beta` above 1 favours recall, and one below 1 precision."""
    tables = _tables(y_true, y_pred, labels, pos_label, average, sample_weight)
    return _averaged(tables, _f_metric(beta), average, zero_division)


class Score(Protocol):
    def __call__(
        self,
        y_true: Any,
        y_pred: Any,
        *,
        labels: Any = None,
        pos_label: Any = 1,
        average: str | None = "binary",
        sample_weight: Any = None,
        zero_division: Any = "warn",
    ) -> Any: ...


def _score(name: str, metric: CountMetric) -> Score:
    def score(
        y_true: Any,
        y_pred: Any,
        *,
        labels: Any = None,
        pos_label: Any = 1,
        average: str | None = "binary",
        sample_weight: Any = None,
        zero_division: Any = "warn",
    ) -> Any:
        tables = _tables(y_true, y_pred, labels, pos_label, average, sample_weight)
        return _averaged(tables, metric, average, zero_division)

    score.__name__ = score.__qualname__ = name  # pickle finds a function by its name
    score.__doc__ = f"{metric.description}\n\n{_OPTIONS}"
    return score


precision_score = _score("precision_score", TwoByTwo.precision)
recall_score = _score("recall_score", TwoByTwo.recall)
f1_score = _score("f1_score", TwoByTwo.f1)
jaccard_score = _score("jaccard_score", TwoByTwo.jaccard)
specificity_score = _score("specificity_score", TwoByTwo.specificity)
npv_score = _score("npv_score", TwoByTwo.npv)
fallout_score = _score("fallout_score", TwoByTwo.fallout)
