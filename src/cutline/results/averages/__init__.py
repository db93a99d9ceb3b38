"""The interval of an average over classes, labels or groups, or of a metric of the whole collection."""

import re
from dataclasses import replace
from typing import Any

from cutline.arrays import to_host
from cutline.errors import InputError, listing
from cutline.results.averages.scores import measure_average, measure_one_vs_one, measure_pooled
from cutline.results.averages.tables import measure_tables
from cutline.results.collection import Average, Collection, Tables, check_average
from cutline.results.confusion import Confusion
from cutline.results.measure import Measure, measure_mean, resample_measures, shared_rows
from cutline.results.multiclass import Multiclass
from cutline.stats import classes as formulas
from cutline.stats import probabilities
from cutline.stats.agreement import OVERALL
from cutline.stats.bootstrap import Draws, percentile_estimate
from cutline.stats.counts import Counts
from cutline.stats.estimate import Estimate, check_level, choose_method
from cutline.stats.metric import CountMetric, Metric, MetricLike, resolve, resolve_counted, resolve_ranking

_SUMMED_BRIER = Metric(probabilities.brier, "Brier score", best="low", bounds=(0, 2), name="brier")


def estimate_average(
    collection: Collection[Any],
    metric: MetricLike,
    average: Average | None,
    level: float,
    method: str | None,
    **options: Any,
) -> Estimate:
    check_level(level)
    draws = Draws.asked(method, options)
    if average is not None:
        check_average(average)
    if isinstance(collection, Multiclass):
        if average is None and (measure := _of_whole_rows(collection, metric)):
            return _estimate(collection, measure, str(metric), level, method, draws)
        if isinstance(resolve(metric), CountMetric):
            return estimate_average(collection.confusion, metric, average, level, method, **options)
    found: Metric
    if isinstance(collection, Tables):
        found = counted = resolve_counted(metric)
        average = average or (None if isinstance(collection, Confusion) and found in OVERALL else "macro")
        measure = measure_tables(collection, counted, average)
    else:
        members: Any = collection
        found = ranking = resolve_ranking(metric)
        average = average or "macro"
        if average == "micro" and collection.noun == "group":
            return collection.pooled.estimate(found, level, method, **options)
        weighted = average == "weighted"
        measure = (
            measure_pooled(members, ranking) if average == "micro" else measure_average(members, ranking, weighted)
        )
    estimate = _estimate(collection, measure, found.name, level, method, draws)
    if average is None and found is Counts.balanced_accuracy:
        found, average = Counts.recall, "macro"
    if average in (None, "micro") or estimate.value != estimate.value or not (left_out := collection.left_out(found)):
        return estimate
    note = f"Left out {collection.noun} {listing(left_out)}, for which {found.name.replace('_', ' ')} is undefined."
    return replace(estimate, note=f"{estimate.note} {note}" if estimate.note else note)


def _estimate(
    collection: Collection[Any], measure: Measure, name: str, level: float, method: str | None, draws: Draws
) -> Estimate:
    interval = measure.interval
    method = choose_method(method, (interval.method, "bootstrap"), name)
    if method != "bootstrap" or interval.note:
        return interval._replace(method=method).at(level)
    units = measure.units or shared_rows(collection)[0]
    return percentile_estimate(interval.value, resample_measures(units, [measure], draws)[0], level)


def _of_whole_rows(classes: Multiclass, metric: MetricLike) -> Measure | None:
    """The metrics that need a whole row of scores: "top_5", "auc_one_vs_one", "log_loss" and "brier"."""
    scores, codes = classes._scores, classes._codes
    if metric == "auc_one_vs_one":
        return measure_one_vs_one(classes)
    if metric == "top_k":
        raise InputError("name the k of top-k accuracy, as in 'top_5'.")
    if isinstance(metric, str) and (top := re.fullmatch(r"top[_-]?([1-9]\d*)", metric)):
        credit = formulas.top_k_credit(scores, codes, int(top[1]))
        return measure_mean(shared_rows(classes)[0], to_host(credit), Counts.accuracy, 1.5)
    found = resolve(metric)
    if found not in (probabilities.log_loss, probabilities.brier):
        return None
    classes._require_probabilities(found.name.replace("_", " "))
    if found is probabilities.brier:
        return measure_mean(shared_rows(classes)[0], to_host(formulas.squared_error(scores, codes)), _SUMMED_BRIER, 2)
    return measure_mean(shared_rows(classes)[0], to_host(formulas.surprise(scores, codes)), found, 2)
