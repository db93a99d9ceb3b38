"""`compare`: models that scored the same rows, each entered as a measure of those rows."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

from cutline.arrays import Array, to_host
from cutline.counting.build import build_tally
from cutline.counting.samples import GappedSamples, Sample
from cutline.counting.tally import Rows
from cutline.errors import InputError, option
from cutline.inputs.columns import Column, read_numbers
from cutline.inputs.design import Design
from cutline.inputs.folds import FoldColumns, Split
from cutline.inputs.gate import Direction, Missing, check_direction
from cutline.inputs.labels import distinct, read_labels
from cutline.inputs.two_classes import TwoClasses, name_classes, split_classes
from cutline.intervals.calibration import left_out
from cutline.intervals.convention import read_level
from cutline.intervals.differences import MCNEMAR, Paired
from cutline.intervals.measure import Measure, estimate
from cutline.intervals.resampling import Draws
from cutline.render.model import unique
from cutline.results.comparing_tables import (
    Asked,
    Entered,
    Gate,
    Model,
    enter_class_scores,
    has_columns,
    pooled_over_folds,
    refuse_chosen_here,
)
from cutline.results.comparison import Comparison, check_count, for_each
from cutline.results.confusion import Confusion, count_confusion
from cutline.results.counts import metric_of
from cutline.results.evaluation import Evaluation
from cutline.results.folds import Folds
from cutline.results.multilabel import Multilabel
from cutline.results.point import point_at
from cutline.results.result import attributes
from cutline.stats.agreement import MatrixMetric
from cutline.stats.count_metric import CountMetric
from cutline.stats.keys import Average, Averaged, MetricLike, resolve_any
from cutline.stats.metric import Metric
from cutline.stats.ranking import RankingMetric
from cutline.threads import map_threads


def compare(
    y_true: object,
    models: object,
    metric: MetricLike = "auc",
    method: str | None = None,
    *,
    at: object = None,
    average: Average | None = None,
    level: float | None = None,
    pos_label: object = None,
    labels: object = None,
    logits: bool = False,
    direction: Direction | Mapping[Any, Direction | None] | None = None,
    sample_weight: object = None,
    counts: object = None,
    cluster: object = None,
    folds: object = None,
    repeats: object = None,
    missing: Missing = "raise",
    resamples: int = 1000,
    seed: int = 0,
    data: object = None,
    ignore_index: object = None,
) -> Comparison:
    """Compare models on the same rows. `models` maps each name to its scores, or to its hard predictions.

    A metric at a threshold, such as F1, takes hard predictions, or scores and a threshold `at`. `at` and `direction`
    may map each name to its own. With `data`, `models` may also be a list of column names. Higher scores mean positive
    unless `direction` says otherwise; where it is silent on a model that is worse than chance, there is no verdict.

    A model may also give a score for each class or label. `labels` and `logits` are then as in `evaluate_multiclass`,
    and a metric that each class has, such as AUC, is averaged. For out-of-fold predictions, `folds` and `repeats` name
    each row's own, and the test is then of the ways of training.

    >>> compare([0, 0, 1, 1], {"old": [1, 3, 2, 4], "new": [1, 2, 3, 4]}).pair("new", "old").value
    0.25
    """
    level = read_level(level)
    draws, given = Draws(resamples, seed), _named(models, data)
    metric = "accuracy" if method == MCNEMAR and metric == "auc" else metric
    found = metric_of(metric, CountMetric, RankingMetric, Metric)
    directions = dict(zip(given, for_each(direction, given, "direction")))
    cuts = dict(zip(given, for_each(at, given, "at")))

    def fetched(names: list[Any], role: str) -> tuple[Any, list[Any], Gate]:
        wanted: list[Any] = [(y_true, "label"), *((given[name], role) for name in names)]
        wanted += [(folds, "text"), (repeats, "text")]
        columns = [*(one for one, _ in wanted), sample_weight, counts, cluster]
        if data is not None:
            from cutline.sources.frames import fetch_weighted

            columns = fetch_weighted(data, wanted, sample_weight, counts, cluster)
        split = None if folds is None and repeats is None else FoldColumns(*columns[-5:-3])
        return columns[0], columns[1:-5], Gate((columns[-3], columns[-2], columns[-1]), missing, ignore_index, split)

    def of_tables(names: list[Any]) -> Entered:
        truth, columns, gate = fetched(names, "score")
        models = [Model(name, column, directions[name], cuts[name]) for name, column in zip(names, columns)]
        return enter_class_scores(truth, models, gate, Asked(metric, average, pos_label, labels, logits))

    def of_columns(names: list[Any], hard: bool) -> Entered:
        truth, columns, gate = fetched(names, "label" if hard else "score")
        truth, read = read_labels(truth, "y_true"), read_labels if hard else read_numbers
        columns = [read(column, f"model {name!r}") for name, column in zip(names, columns)]
        design = gate.admit([truth, *columns]).own()
        if hard:
            asked = Asked(found, average, pos_label, labels)
            return pooled_over_folds([_of_predictions(truth, one, design, asked) for one in columns], gate, design)
        positive, classes = split_classes(truth, pos_label)
        design.remarks += classes.remarks
        each: list[Any] = [(one, directions[name] or "higher", cuts[name]) for name, one in zip(names, columns)]
        split = gate.folds.folds(design) if gate.folds else None
        return map_threads(lambda one: _of_scores(positive, classes, design, split, found, *one), each)

    enter: Callable[[list[Any]], Entered] = of_tables
    if not any(has_columns(model, data) for model in given.values()):
        hard = at is None and not isinstance(found.of if isinstance(found, Averaged) else found, RankingMetric)
        _refuse_unused(hard, direction, average is not None or isinstance(found, Averaged), labels, logits)
        enter = partial(of_columns, hard=hard)
    try:
        entered = enter(list(given))
    except _HoldsScores:
        if _own_threshold(found) is None:
            raise
        entered = (enter := partial(of_columns, hard=False))(list(given))
    results, measures = dict(zip(given, (result for result, _ in entered))), [measure for _, measure in entered]
    first, compared = entered[0][0], measures[0].metric
    own = {name: enter([name])[0] for name in given if first.dropped or (missing == "drop" and _has_gaps(first))}
    alone = {name: (result, estimate(measure, level)) for name, (result, measure) in own.items()}
    binary = isinstance(first, Evaluation | Folds)
    notes = _design_notes(results) + model_notes(results, found)
    if isinstance(first, Folds):
        notes.append(f"{found.title} is the mean over {first.split.said}, and the test allows for them.")
    elif isinstance(compared, Averaged):
        notes.append(f"{compared.of.title} is the {compared.average} average over the {first.members.nouns}.")
        if compared.ideal is not None:
            notes.append("Errors in opposite directions cancel in that average. They do not in macro_scaled_brier.")
    return Comparison(
        results,
        found if binary else compared,
        Paired(measures, method, level, draws),
        notes,
        "model",
        [*cuts.values()],
        first.sample_fields() if binary else attributes(first, "rows", "dropped"),
        alone if any(judged(result) > judged(first) for result, _ in own.values()) else {},
        [name for name in given if directions[name] is None and _worse_than_chance(results[name])],
    )


def _design_notes(results: Mapping[Any, Any]) -> list[str]:
    """What holds for all models once, and what holds for some, such as classes coded apart, under their names."""
    each = {name: getattr(result, "sample", result).design.notes for name, result in results.items()}
    each = {name: unique(notes) for name, notes in each.items()}
    shared = [note for note in next(iter(each.values())) if all(note in notes for notes in each.values())]
    return shared + [f"{name}: {note}" for name, notes in each.items() for note in notes if note not in shared]


def _refuse_unused(hard: bool, direction: object, averaged: bool, labels: object, logits: bool) -> None:
    """For models of one column each."""
    if hard and direction not in (None, "higher"):
        raise InputError(f"{option('direction')} is for scores. Name a threshold, as in {option('at', 0.5)}.")
    if not hard and averaged:
        raise InputError("an average is for several classes. For one column of scores, name the metric alone.")
    if logits or (not hard and labels is not None):
        raise InputError(f"{option('logits' if logits else 'labels')} is for a score for each class. Leave it out.")


class _HoldsScores(InputError):
    """A column that was taken for hard predictions."""


def _own_threshold(metric: Metric) -> float | None:
    return metric.default_threshold if isinstance(metric, CountMetric) else None


def _worse_than_chance(result: Any) -> bool:
    if isinstance(result, Confusion):
        return False
    key = "auc" if isinstance(result, Evaluation) else "macro_auc"
    return (auc := result.value(key)) < 0.4 or (auc < 0.5 and result.estimate(key).high < 0.5)


def _has_gaps(result: Any) -> bool:
    return isinstance(getattr(result, "samples", None), GappedSamples)


def judged(result: Any) -> int:
    """The rows that a result has, or with several labels a row the cells."""
    return int(result.samples.sizes.sum()) if isinstance(result, Multilabel) else result.rows


def _named(models: Any, data: object) -> dict[Any, Any]:
    if data is not None and isinstance(models, list | tuple) and all(isinstance(name, str) for name in models):
        models = {name: name for name in models}
    elif hasattr(models, "columns"):
        models = {name: models[name] for name in getattr(models, "column_names", models.columns)}
    if not isinstance(models, Mapping):
        raise InputError("models must map each name to a column, as in {'old': old_scores, 'new': new_scores}.")
    check_count(len(models), "models")
    return dict(models)


def model_notes(models: Mapping[Any, Any], metric: Metric) -> list[str]:
    """What each evaluation says of its own ranking, where that is what is compared."""
    if not isinstance(metric, RankingMetric):
        return []
    binary = {name: model for name, model in models.items() if isinstance(model, Evaluation)}
    notes = {name: model.ranking_notes + left_out(metric, model.tally) for name, model in binary.items()}
    return [f"{name}: {note}" for name, own in notes.items() for note in own]


def measure_at(evaluation: Evaluation | Folds, metric: Metric, at: object, by_row: bool) -> Measure:
    """A metric of the ranking, or one at a threshold. Of folds, its mean."""
    source: Any = evaluation
    if isinstance(metric, RankingMetric):
        if at is not None:
            raise InputError(
                f"{metric.name} covers all thresholds; drop {option('at')}, or choose a metric such as 'f1'."
            )
    else:
        whole = evaluation.pooled if isinstance(evaluation, Folds) else evaluation
        if at is None and (at := _own_threshold(metric) if whole.has_probabilities else None) is None:
            raise InputError(f"{metric.name} needs a threshold: name one with {option('at')}.")
        refuse_chosen_here([point := point_at(whole, at)])
        source, metric = point if whole is evaluation else evaluation.at(at), metric_of(metric, CountMetric)
    return source.measure(source.of_whole(metric) if isinstance(evaluation, Folds) else metric, by_row)


def _of_scores(
    positive: Array,
    classes: TwoClasses,
    design: Design,
    split: Split | None,
    metric: Metric,
    scores: Column,
    direction: Direction,
    at: object,
) -> tuple[Evaluation | Folds, Measure]:
    """One sort gives both the model's tally and each row's place in it."""
    check_direction(direction)
    evaluation: Evaluation | Folds
    if split:
        evaluation = Folds(positive, classes, scores, direction, design, split)
    else:
        rows = Rows(positive, np.array(to_host(scores.values)), design.counts, design.sample_weight)
        evaluation = Evaluation(Sample(build_tally(rows, direction, scores.type_name, ordered=True), design), classes)
    measure = measure_at(evaluation, metric, at, by_row=True)
    measure.interval  # noqa: B018 (worked out here, on this model's own thread)
    return evaluation, measure


def _of_predictions(truth: Column, predicted: Column, design: Design, asked: Asked) -> tuple[Confusion, Measure]:
    """Of the whole matrix if the metric is; else of the positive class if there is one; and else an average."""
    metric, (_, average, pos_label, labels, _) = resolve_any(asked.metric), asked  # type: ignore[arg-type]
    classes, averaged = distinct(truth)[0], average is not None or isinstance(metric, Averaged)
    if _holds_scores(predicted, classes, averaged):
        raise _HoldsScores(
            f"{metric.name} needs hard predictions, but {predicted.name} holds scores. "
            f"Name a threshold, as in {option('at', 0.5)}."
        )
    confusion = count_confusion(truth, predicted, labels, design, keep_rows=True)
    found = confusion.of_whole(metric, average)
    if averaged or isinstance(found, MatrixMetric) or (pos_label is None and len(classes) > 2):
        return confusion, confusion.measure(found, by_row=True)
    positive = pos_label if len(classes) > 2 else name_classes(classes, pos_label, truth.name).positive
    try:
        return confusion, confusion[positive].measure(metric_of(metric, CountMetric), by_row=True)
    except KeyError:
        raise InputError(f"no row has the positive class {positive!r}, true or predicted.") from None


def _holds_scores(predicted: Column, classes: list[Any], averaged: bool) -> bool:
    """Fractions that are no class do. So do whole numbers, such as ratings, if several lie beside two true classes."""
    given = to_host(predicted.values) if predicted.classes is None else np.array(predicted.classes)
    if given.dtype.kind not in "fiu":
        return False
    strays = given[~np.isin(given, classes)]
    rated = len(classes) <= 2 and not averaged and strays.size and strays.min() < strays.max()
    return bool(rated or (strays != np.floor(strays)).any())
