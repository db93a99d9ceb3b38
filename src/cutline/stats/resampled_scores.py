"""The metrics of a whole tally, read from resamples of it."""

from collections.abc import Callable

import numpy as np

from cutline.arrays import Array, as_float, dot, running_sum
from cutline.counting.runs import from_steps
from cutline.counting.tally import Tally, Whole
from cutline.counting.units import Units
from cutline.errors import InputError
from cutline.stats import areas
from cutline.stats.arithmetic import ratio
from cutline.stats.bootstrap import Draws, Reading, resample
from cutline.stats.influence import Ranked
from cutline.stats.metric import ScoreMetric
from cutline.stats.probabilities import brier, log_loss, squared_errors, surprises


def resample_scores(tally: Tally, ranked: Ranked | None, metric: ScoreMetric, draws: Draws) -> Array:
    """Plain counts are redrawn from the tally itself. Weights and clusters need the rows."""
    if ranked is not None or tally.weighted:
        ranked = ranked or Ranked.of(tally, None, "a bootstrap with sampling weights")
        return resample(ranked.units, [score_reading(ranked, metric)], draws)[0]
    if tally.most_gathered is not None and tally.extent.distinct > tally.most_gathered:
        raise InputError("a bootstrap needs every distinct score in memory. The default method needs none of them.")
    counts, _, reading = _cells(tally, metric)
    return resample(Units(len(counts), counts), [reading], draws)[0]


def score_reading(ranked: Ranked, metric: ScoreMetric) -> Reading:
    _, merged, reading = _cells(ranked.tally, metric)
    return reading._replace(cells=merged[ranked.cells >> 1] * 2 + ranked.positive)


def _cells(tally: Tally, metric: ScoreMetric) -> tuple[Array, Array, Reading]:
    """The counts to redraw, negatives and positives in turn; where each score went; and how to read a redraw."""
    threshold, positives, negatives = tally.by_score()
    starts = np.ones(len(threshold), bool)
    if metric in (areas.auc, areas.gini, areas.ks) or isinstance(metric, areas.PartialAuc):
        kinds = (positives > 0) + 2 * (negatives > 0)  # a run of one class is one straight piece of the ROC curve
        starts[1:] = (kinds[1:] != kinds[:-1]) | (kinds[1:] == 3)
    elif metric is areas.average_precision:  # precision is read only where there are positives
        starts[1:] = positives[:-1] > 0
    first = np.flatnonzero(starts)
    counts = np.stack([np.add.reduceat(negatives, first), np.add.reduceat(positives, first)], axis=1).ravel()

    def one_by_one(sums: Array) -> float:
        filled = np.flatnonzero(sums[::2] + sums[1::2])
        if not len(filled):
            return np.nan
        whole = from_steps(threshold[first[filled]], sums[1::2][filled], sums[::2][filled])
        return metric(Whole(whole, tally.direction, tally.score_type))

    def read(sums: Array) -> Array:
        if metric not in (areas.auc, areas.average_precision):
            return np.array([one_by_one(line) for line in sums])
        sums = sums if tally.positives * tally.negatives < 2**58 else sums.astype(np.float64)
        tp, fp = running_sum(sums[:, 1::2]), running_sum(sums[:, ::2])
        if metric is areas.auc:
            return ratio(areas.twice_area(tp, fp), 2.0 * tp[:, -1] * fp[:, -1]).clip(max=1)
        with np.errstate(invalid="ignore"):  # 0 / 0 above the first row that was drawn
            return ratio(np.nansum(areas.precision_terms(tp, fp), axis=1), tp[:, -1]).clip(max=1)

    return counts, np.cumsum(starts) - 1, Reading(None, len(counts), _mean_loss(metric, threshold, counts) or read)


def _mean_loss(metric: ScoreMetric, threshold: Array, counts: Array) -> Callable[[Array], Array] | None:
    """A cell's loss is the same in every resample, so it is worked out once."""
    if not (loss := {brier: squared_errors, log_loss: surprises}.get(metric)):
        return None
    losses = np.where(counts > 0, np.stack(loss(as_float(threshold))[::-1], axis=1).ravel(), 0.0)
    return lambda sums: ratio(dot(as_float(sums), losses), sums.sum(axis=1))
