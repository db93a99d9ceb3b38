"""Intervals for the metrics of a whole tally."""

import math
from typing import Any, NamedTuple

from cutline.arrays import Array
from cutline.counting.tally import Tally
from cutline.stats import areas, probabilities
from cutline.stats.delong import on_auc, on_partial_auc
from cutline.stats.estimate import Bounds, Estimate, Interval, around, check_level, choose_method, undefined, wald
from cutline.stats.influence import Influence, Ranked, class_sizes, tally_variance
from cutline.stats.jackknife import on_average_precision
from cutline.stats.metric import Metric, ScoreMetric
from cutline.stats.other_influences import on_ece, on_ks, on_mean_loss

ROC_AREAS = (areas.auc, areas.gini)
_SIZES_OF_GAPS = (areas.ks, probabilities.ece)  # a gap has a sign, so its variance does not shrink toward 0
_OF_ALL_ROWS = (probabilities.brier, probabilities.log_loss, probabilities.ece)  # these need no row of either class


def estimate_of_scores(
    tally: Tally,
    metric: ScoreMetric,
    value: float,
    cluster: Array | None,
    level: float,
    method: str | None,
    **options: Any,
) -> Estimate:
    check_level(level)
    default = default_method(metric, cluster is not None)
    method = choose_method(method, [default, *(["delong"] if metric in ROC_AREAS else []), "bootstrap"], metric.name)
    if options or method == "bootstrap":
        from cutline.stats.bootstrap import Draws, percentile_estimate

        draws = Draws.asked(method, options)
    ranked = None if cluster is None else Ranked.of(tally, cluster, "an interval for clustered rows")
    if reason := obstacle(tally, metric, value, ranked):
        return undefined(value, method, reason).at(level)
    if method == "bootstrap":
        from cutline.stats.resampled_scores import resample_scores

        return percentile_estimate(value, resample_scores(tally, ranked, metric, draws), level)
    interval = score_interval(metric, value, spread_of(tally, metric, value, ranked), default)
    return (delong_wald(interval, metric) if method == "delong" else interval).at(level)


def default_method(metric: Metric, clustered: bool) -> str:
    if metric in ROC_AREAS or isinstance(metric, areas.PartialAuc):
        return "obuchowski-wilson" if clustered else "delong-wilson"
    return "jackknife-wilson" if metric is areas.average_precision else "influence-wilson"


def delong_wald(interval: Interval, metric: Metric) -> Interval:
    """The interval that pROC gives, from the same variance."""
    if not interval.se:
        return undefined(interval.value, "delong", "DeLong's variance is 0; the default method gives one")
    return wald(interval.value, interval.se**2, metric.bounds, "delong")._replace(note=interval.note)


def obstacle(tally: Tally, metric: ScoreMetric, value: float, ranked: Ranked | None) -> str | None:
    """Why this metric of this tally has no variance."""
    if value != value:
        return areas.missing_class(tally)
    if math.isinf(value):
        return "a row is certain and wrong"
    clustered = ranked is not None and ranked.units.cluster is not None
    sizes, units = ranked.sizes if ranked else class_sizes(tally), "clusters" if clustered else "rows"
    if metric in _OF_ALL_ROWS:
        return f"there are fewer than two {units}" if (ranked.units.size if ranked else sum(sizes)) < 1 + 1e-9 else None
    return f"a class has fewer than two {units}" if min(sizes) < 1 + 1e-9 else None


def influence_on(tally: Tally, metric: ScoreMetric, value: float) -> Influence:
    if isinstance(metric, areas.PartialAuc):
        return on_partial_auc(tally, metric, value)
    return {
        areas.auc: lambda: on_auc(tally, value),
        areas.gini: lambda: on_auc(tally, (1 + value) / 2, 2.0),
        areas.average_precision: lambda: on_average_precision(tally, value),
        areas.ks: lambda: on_ks(tally, value),
        probabilities.brier: lambda: on_mean_loss(tally, probabilities.squared_errors, 1.0, value),
        probabilities.log_loss: lambda: on_mean_loss(
            tally, probabilities.surprises, probabilities.LARGEST_LOG_LOSS, value
        ),
        probabilities.ece: lambda: on_ece(tally, value),
    }[metric]()


class Spread(NamedTuple):
    """What an interval is made from."""

    variance: float
    rows: float  # the independent units that limit it where few errors were seen
    bias: float = 0.0  # how far chance alone raises the metric
    effects: Any = None  # each row's, if the rows were ranked


def spread_of(tally: Tally, metric: ScoreMetric, value: float, ranked: Ranked | None = None) -> Spread:
    """Needs that there is no obstacle."""
    if ranked is None:
        influence, effects = influence_on(tally, metric, value), None
        variance, sizes = tally_variance(tally, influence), class_sizes(tally)
    else:
        influence = influence_on(ranked.tally, metric, value)
        effects = ranked.effects(influence)
        variance, sizes = ranked.variance(effects), ranked.sizes
    return Spread(variance, influence.limiting(*sizes), influence.bias(variance, sizes), effects)


def score_interval(metric: Metric, value: float, spread: Spread, method: str) -> Interval:
    """The shared interval, on the scale that suits the metric."""
    variance, rows, bias, _ = spread
    if metric is probabilities.log_loss:
        return _log_loss_interval(value, variance, rows, method)
    interval = around(value, variance, rows, (-1, 1) if metric in _SIZES_OF_GAPS else metric.bounds, method)
    sure_bias = 0.6 * bias if metric is probabilities.ece else 0.0  # noise adds to the gap of every bin

    def bounds(z: float) -> Bounds:
        low, high = interval.bounds(z)
        return max(low - bias, metric.bounds[0]), max(high - sure_bias, (value + high) / 2)

    return interval._replace(bounds=bounds)


def _log_loss_interval(value: float, variance: float, rows: float, method: str) -> Interval:
    """That of the geometric mean of the probabilities given to the truth. A long tail of losses raises the top."""
    likelihood, se = math.exp(-value), math.sqrt(variance)
    interval = around(likelihood, variance * likelihood**2, rows, (0, 1), method)

    def bounds(z: float) -> Bounds:
        high, low = (0 - math.log(p) if p else math.inf for p in interval.bounds(z))
        return low, max(high, value + z * se * (1 + z * se / value) if value else 0.0)

    return Interval(value, se, bounds, method)
