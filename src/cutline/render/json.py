"""A result as one strict JSON object: an undefined value is null, and an infinite one is "inf" or "-inf"."""

import json
import math
from collections.abc import Iterable, Mapping
from dataclasses import fields
from typing import Any

from cutline.progress import track
from cutline.render.kinds import entry_for
from cutline.render.summary.classes import reported_tops
from cutline.render.summary.cuts import metrics_of
from cutline.render.summary.evaluation import OF_PROBABILITIES, report_notes, reported_cuts
from cutline.render.summary.members import AVERAGES
from cutline.results.cut import Cut
from cutline.stats.counts import CELLS, Counts
from cutline.stats.metric import CountMetric, MetricLike, declared, resolve

Fields = dict[str, Any]
MOST_MATRIX_CLASSES = 2_000  # with more, `matrix` is null
PAIR_FIELDS = ("a", "b", "value", "low", "high", "se", "z", "p_value", "p_adjusted", "level", "method", "note")
AT_A_CUT = ("recall", "specificity", "precision", "f1")


def dumps(fields: Mapping[str, Any]) -> str:
    return json.dumps(_strict(fields), indent=2, allow_nan=False)


def _strict(value: Any) -> Any:
    if isinstance(value, float):
        return value if math.isfinite(value) else None if math.isnan(value) else str(float(value))
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, Mapping):
        return {str(key): _strict(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_strict(each) for each in value]
    return _strict(value.tolist()) if hasattr(value, "tolist") else str(value)


def as_fields(result: object, **options: Any) -> Fields:
    """The object before it is written. It takes the options that `summarize` takes."""
    return entry_for(result, _WRITERS, "JSON form")(result, **options)


def _estimate(estimate: Any) -> Fields:
    return {field.name: getattr(estimate, field.name) for field in fields(estimate)}


def _estimates(result: Any, metrics: Iterable[MetricLike], **options: Any) -> Fields:
    return {resolve(metric).name: _estimate(result.estimate(metric, **options)) for metric in metrics}


def _counts(counts: Counts, metrics: Iterable[MetricLike] | None = None) -> Fields:
    cells = {cell: getattr(counts, cell) for cell in CELLS}
    return cells | _estimates(counts, declared(CountMetric) if metrics is None else metrics)


def _point(point: Any, metrics: Iterable[MetricLike] | None = None) -> Fields:
    rule = point.objective.name if isinstance(point, Cut) else "fixed"
    threshold = {"rule": rule, "threshold": point.threshold, "threshold_text": point.threshold_text}
    return threshold | _counts(point, metrics)


def _chosen(cut: Cut) -> Fields:
    """`expected` is the objective's, and under each metric's name it holds that metric's."""
    expected = {metric.name: _estimate(cut.expected(metric)) for metric in metrics_of(cut)}
    return _point(cut, [*declared(CountMetric), *metrics_of(cut, ())]) | {
        "ties": cut.ties,
        "tie_count": cut.tie_count,
        "expected": expected[cut.objective.name] | expected,
    }


def _cut(cut: Cut, prevalence: float | None = None) -> Fields:
    found = _sample(cut.evaluation) | {"notes": cut.evaluation.notes + cut.notes} | _chosen(cut)
    found |= {"floors": [str(floor) for floor in cut.floors], "confidence": cut.confidence}
    if prevalence is not None:
        rescaled = _estimates(cut.at_prevalence(prevalence), ("precision", "npv"))
        found["at_prevalence"] = {"prevalence": prevalence, **rescaled}
    return found


def _read(result: Any, *names: str) -> Fields:
    return {name: getattr(result, name) for name in names}


def _sample(evaluation: Any) -> Fields:
    return _read(evaluation, "rows", "dropped", "positives", "negatives", "pos_label", "neg_label", "direction")


def _evaluation(evaluation: Any, at: Any = None) -> Fields:
    cuts = reported_cuts(evaluation, at)
    found = _sample(evaluation) | {"notes": report_notes(evaluation, cuts)}
    found |= _estimates(evaluation, ("auc", "average_precision")) | _read(evaluation, "prevalence", "gini", "ks")
    if evaluation.has_probabilities:
        found |= _read(evaluation, *OF_PROBABILITIES)
    return found | {"cuts": [_chosen(cut) if isinstance(cut, Cut) else _point(cut) for cut in cuts.values()]}


def _averages(collection: Any, averages: Iterable[str] = AVERAGES) -> Fields:
    return {average: _estimates(collection, collection.shown, average=average) for average in averages}


def _each(collection: Any) -> Iterable[tuple[int, Any]]:
    return track(enumerate(collection.labels), "Intervals", len(collection))


def _confusion(confusion: Any, positive: Any = None) -> Fields:
    found = _read(confusion, "rows", "dropped", "notes", "labels")
    found["matrix"] = confusion.matrix if len(confusion) <= MOST_MATRIX_CLASSES else None
    found |= _estimates(confusion, ("accuracy", "balanced_accuracy", "kappa", "mcc")) | _averages(confusion)
    found["most_confused"] = [cell._asdict() for cell in confusion.most_confused()]
    found["classes"] = [
        {"label": label, "support": confusion.support[index], **_counts(confusion._member(index), AT_A_CUT)}
        for index, label in _each(confusion)
    ]
    return found if positive is None else found | {"pos_label": positive, "positive": _counts(confusion[positive])}


def _multiclass(classes: Any) -> Fields:
    found = _confusion(classes.confusion) | {"notes": classes.notes} | _averages(classes, AVERAGES[:2])
    for index, _ in _each(classes):
        found["classes"][index] |= _estimates(classes._passing_member(index), ("auc", "average_precision"))
    found["top_k"] = {k: classes.top_k(k) for k in reported_tops(classes)}
    return found | (_read(classes, "log_loss", "brier") if classes.has_probabilities else {})


def _members(collection: Any, at: Any) -> list[Fields]:
    found = []
    for index, label in _each(collection):
        member = collection._passing_member(index)
        fields = {collection.noun: label, **_read(member, "rows", "positives", "negatives")}
        fields |= _estimates(member, collection.shown)
        found.append(fields if at is None else fields | {"cuts": [_point(member.at(at), AT_A_CUT)]})
    return found


def _multilabel(labels: Any, at: Any = None) -> Fields:
    found = _read(labels, "rows", "dropped", "direction", "notes", "labels") | _averages(labels, AVERAGES[:2])
    return found | {"classes": _members(labels, at)}


def _groups(groups: Any, at: Any = None) -> Fields:
    """The report on all the rows, and then each group."""
    found = _evaluation(groups.pooled, at)
    found["notes"] = list(dict.fromkeys(found["notes"] + groups.notes))
    return found | _averages(groups, AVERAGES[:1]) | {"groups": _members(groups, at)}


def pair_fields(pair: Any) -> Fields:
    return _read(pair, *PAIR_FIELDS)


def _comparison(comparison: Any) -> Fields:
    metric, ranking = resolve(comparison.metric).name, comparison.ranking
    first = comparison.models[ranking[0]]
    models = [
        {"name": name, "rank": rank, **_estimate(comparison.estimates[name])} for rank, name in enumerate(ranking, 1)
    ]
    shared = _sample(first) if hasattr(first, "tally") else _read(first, "rows", "dropped")
    found = shared if comparison.noun == "model" else {}  # groups have no rows in common
    found |= {"metric": metric, "models": models, "pairs": [pair_fields(pair) for pair in comparison.pairs]}
    return found | _read(comparison, "ranking", "verdict", "notes")


_WRITERS: dict[str, Any] = {
    "Estimate": _estimate,
    "Counts": _counts,
    "Point": _point,
    "Cut": _cut,
    "Evaluation": _evaluation,
    "Confusion": _confusion,
    "Multiclass": _multiclass,
    "Multilabel": _multilabel,
    "Groups": _groups,
    "Comparison": _comparison,
}
