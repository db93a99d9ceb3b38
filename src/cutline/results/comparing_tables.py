"""Models with a score for each class or label, entered for a comparison as measures of the rows that they share."""

from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from typing import Any, NamedTuple

from cutline.arrays import to_host
from cutline.counting.label_samples import label_samples
from cutline.errors import InputError, option
from cutline.inputs.columns import Column, Sourced
from cutline.inputs.design import Design
from cutline.inputs.folds import FoldColumns
from cutline.inputs.gate import Direction, Missing, admit, check_direction, either
from cutline.inputs.labels import read_labels
from cutline.inputs.multilabel import admit_cells, read_label_tables
from cutline.inputs.tables import is_table, read_table
from cutline.intervals.folds import CrossValidated
from cutline.intervals.measure import Measure
from cutline.results.counts import metric_of
from cutline.results.multiclass import multiclass_of
from cutline.results.multilabel import Multilabel
from cutline.results.point import Point
from cutline.stats.count_metric import CountMetric
from cutline.stats.keys import Average, Averaged, MetricLike
from cutline.stats.ranking import RankingMetric

Entered = list[tuple[Any, Measure]]  # each model's result, and the measure that is compared


class Gate(NamedTuple):
    """What decides which rows count, and how much."""

    weights: tuple[Any, Any, Any]  # `sample_weight`, `counts` and `cluster`
    missing: Missing
    ignore_index: object
    folds: FoldColumns | None

    def admit(self, columns: list[Column]) -> Design:
        return admit(
            columns + (self.folds.columns if self.folds else []),
            *self.weights,
            self.missing,
            ignore_index=self.ignore_index,
        )


class Asked(NamedTuple):
    metric: MetricLike
    average: Average | None
    pos_label: object
    labels: object
    logits: bool = False


class Model(NamedTuple):
    name: Any
    scores: object
    direction: Direction | None
    at: object


def has_columns(given: object, data: object = None) -> bool:
    """Whether an input has several values a row: a table, or beside `data` the names of several columns."""
    if data is not None and isinstance(given, str):
        return "*" in given
    named = data is not None and isinstance(given, list | tuple) and all(isinstance(name, str) for name in given)
    if isinstance(given, Mapping) or named:
        return len(given) > 1  # type: ignore[arg-type]
    return is_table(given.values if isinstance(given, Sourced) else given)


def enter_class_scores(y_true: object, models: Sequence[Model], gate: Gate, asked: Asked) -> Entered:
    if has_columns(y_true):
        _refuse("several labels a row", logits=asked.logits, folds=gate.folds is not None)
        results = _multilabels(y_true, models, gate, asked.labels)
        return [(result, _of_labels(result, asked, model.at)) for result, model in zip(results, models)]
    tables = [read_table(model.scores, f"model {model.name!r}") for model in models]
    lower, cut = any(one.direction not in (None, "higher") for one in models), any(one.at is not None for one in models)
    if lower:
        raise InputError(f"{option('direction')} does not apply to a score for each class. Negate such scores.")
    _refuse("a score for each class", at=cut)
    design, entered = gate.admit([truth := read_labels(y_true, "y_true"), *tables]), Entered()
    for table in tables:
        result = multiclass_of(copy(truth), table, asked.labels, asked.logits, design, table.place)
        metric = result.one_figure(asked.metric, asked.pos_label, asked.average)[1]
        entered.append((result, result.measure(metric, by_row=True)))
    return pooled_over_folds(entered, gate, design)


def pooled_over_folds(entered: Entered, gate: Gate, design: Design) -> Entered:
    """Measures of all rows, widened if they come from folds."""
    if gate.folds is None:
        return entered
    split = gate.folds.folds(design)
    for result, _ in entered:
        result.design.remarks += (f"Pooled over {split.said}, and the test allows for them.", *design.remarks)
    return [(result, CrossValidated(measure, split, design.cluster is not None)) for result, measure in entered]


def _multilabels(y_true: object, models: Sequence[Model], gate: Gate, labels: object) -> list[Multilabel]:
    """A cell that one model lacks is left out for all."""
    tables, results = [], []
    for model in models:
        truth, scores = read_label_tables(y_true, model.scores, labels, gate.ignore_index)
        labels, scores.name = scores.headers, f"model {model.name!r}"
        tables.append((truth, scores))
    if gate.missing == "drop" and len({scores.values.shape for _, scores in tables}) == 1:
        gaps = either([None if scores.gaps is None else to_host(scores.gaps) for _, scores in tables])
        for _, scores in tables:
            scores.gaps = gaps
    for (truth, scores), model in zip(tables, models):
        check_direction(direction := model.direction or "higher")
        design = admit_cells([truth, scores], *gate.weights, gate.missing)
        results.append(Multilabel(scores.headers or [], label_samples(truth.values, scores, design, direction)))
    return results


def _of_labels(result: Multilabel, asked: Asked, at: object) -> Measure:
    found = metric_of(asked.metric, Averaged, RankingMetric, CountMetric)
    source: Any = result
    if isinstance(getattr(found, "of", found), RankingMetric):
        _refuse(f"{found.name}, which covers all thresholds", at=at is not None)
    elif at is None:
        raise InputError(f"{found.name} needs a threshold: name one with {option('at')}.")
    else:
        source = result.at(at)
        refuse_chosen_here(point for _, point in source.items())
    return source.measure(source.one_figure(found, asked.pos_label, asked.average)[1], by_row=True)


def _refuse(what: str, **given: bool) -> None:
    if unused := [name for name, is_given in given.items() if is_given]:
        raise InputError(f"{option(unused[0])} does not apply to {what}. Leave it out.")


def refuse_chosen_here(points: Iterable[Point]) -> None:
    if any(point.chosen_here for point in points):
        raise InputError(
            "a cut was chosen on these very rows, so the test would find differences where there are none. "
            "Choose the cuts on other rows, and compare them on these. Or compare a metric that finds its own cut, "
            "such as recall@fpr=0.01."
        )
