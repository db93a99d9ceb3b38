"""Intervals for the metrics at one threshold."""

import math
from typing import Any

from cutline.stats.counts import Counts
from cutline.stats.estimate import Estimate, check_level, choose_method, effective_rows, wilson, without_interval
from cutline.stats.metric import CountMetric, Share


def estimate_at_threshold(
    counts: Counts, metric: CountMetric, level: float, method: str | None, **draws: Any
) -> Estimate:
    check_level(level)
    value = counts.value(metric)
    if value != value:
        return without_interval(value, level, method or "wilson", counts.why_undefined())
    if metric is Counts.f1:
        jaccard = estimate_at_threshold(counts, Counts.jaccard, level, method)
        low, high = (2 * bound / (1 + bound) for bound in (jaccard.low, jaccard.high))
        return Estimate(value, low, high, 2 * jaccard.se / (1 + jaccard.value) ** 2, level, f"jaccard-{jaccard.method}")
    share = metric.formula(counts)
    if not isinstance(share, Share):
        return without_interval(value, level, "none", "this metric has no method")
    method = choose_method(method, ("wilson", "exact"), metric.name)
    trials = effective_rows(share.whole, metric.formula(counts.squares).whole)
    low, high = (wilson if method == "wilson" else clopper_pearson)(value, trials, level)
    return Estimate(value, low, high, math.sqrt(value * (1 - value) / trials), level, method)


def clopper_pearson(share: float, trials: float, level: float) -> tuple[float, float]:
    from scipy.special import betaincinv

    hits, misses, tail = share * trials, (1 - share) * trials, (1 - level) / 2
    low = float(betaincinv(hits, misses + 1, tail)) if hits else 0.0
    return low, float(betaincinv(hits + 1, misses, 1 - tail)) if misses else 1.0
