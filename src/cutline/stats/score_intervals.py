"""Intervals for the metrics of a whole tally."""

import math
from typing import Any

from cutline.arrays import Array
from cutline.counting.tally import Tally
from cutline.stats import areas
from cutline.stats.delong import auc_variance
from cutline.stats.estimate import (
    Estimate,
    check_level,
    choose_method,
    effective_rows,
    effective_trials,
    normal_quantile,
    wilson,
    without_interval,
)
from cutline.stats.jackknife import average_precision_variance
from cutline.stats.metric import ScoreMetric


def estimate_of_scores(
    tally: Tally,
    metric: ScoreMetric,
    value: float,
    cluster: Array | None,
    level: float,
    method: str | None,
    **draws: Any,
) -> Estimate:
    check_level(level)
    offered = {areas.auc: ("delong-wilson", "delong"), areas.average_precision: ("jackknife-wilson",)}
    method = choose_method(method, offered.get(metric, ("none",)), metric.name)
    if value != value:
        return without_interval(value, level, method, areas.missing_class(tally))
    rows = [effective_rows(*sums) for sums in zip((tally.positives, tally.negatives), tally.squares)]
    if min(rows) < 1 + 1e-9:
        return without_interval(value, level, method, "a class has fewer than two rows")
    if method == "none":
        return without_interval(value, level, method, "this metric has no method")
    if metric is areas.auc:
        variance, limiting = auc_variance(tally, value), min(rows)
    else:
        variance, limiting = average_precision_variance(tally, value), rows[0]
    if method != "delong":
        low, high = wilson(value, effective_trials(value, variance, limiting), level)
        return Estimate(value, low, high, math.sqrt(variance), level, method)
    if not variance:
        return without_interval(value, level, method, "DeLong's variance is 0; the default method gives one")
    spread = normal_quantile(level) * math.sqrt(variance)
    return Estimate(value, max(value - spread, 0.0), min(value + spread, 1.0), math.sqrt(variance), level, method)
