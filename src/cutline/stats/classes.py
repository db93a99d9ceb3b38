"""Formulas over a score for each class. `scores` has a row for each class, and `codes` holds the true classes."""

import math

import numpy as np

from cutline.arrays import Array, as_float, by_spans, namespace, to_host, type_name
from cutline.counting.ordered import Ordered
from cutline.counting.tally import Rows
from cutline.inputs.design import row_weights
from cutline.stats.arithmetic import ratio
from cutline.stats.delong import placements

SUM_TOLERANCE = 1e-3  # files hold probabilities rounded to a few decimals
_HALF_PRECISION_TOLERANCE = 1e-2


def softmax(scores: Array) -> Array:
    """In float64, so that confident float32 logits do not all become 1."""
    xp = namespace(scores)
    with np.errstate(invalid="ignore", over="ignore"):
        powers = xp.exp(as_float(scores) - as_float(xp.max(scores, axis=0)))
    powers /= xp.sum(powers, axis=0)
    return powers


def not_probabilities(scores: Array, score_type: str) -> Array:
    block = max(4096, (1 << 18) // scores.shape[0])
    if isinstance(scores, np.ndarray) and scores.shape[1] > block:
        return by_spans(lambda span: not_probabilities(scores[:, span], score_type), scores.shape[1], bool, block)
    xp = namespace(scores)
    tolerance = _HALF_PRECISION_TOLERANCE if score_type.endswith("float16") else SUM_TOLERANCE
    with np.errstate(invalid="ignore", over="ignore"):
        return ~(xp.abs(xp.sum(scores, axis=0, dtype=xp.float64) - 1) <= tolerance) | (xp.min(scores, axis=0) < 0)


def top_class(scores: Array) -> Array:
    if not isinstance(scores, np.ndarray):
        return namespace(scores).argmax(scores, axis=0)
    block = max(256, (1 << 18) // len(scores))  # argmax turns its input over, which is quick only within the cache
    return by_spans(lambda span: scores[:, span].argmax(axis=0), scores.shape[1], np.int64, block)


def true_scores(scores: Array, codes: Array) -> Array:
    return namespace(scores).take_along_axis(scores, codes[None, :], axis=0)[0, :]


def top_k_credit(scores: Array, codes: Array, k: int) -> Array:
    """For each row, the chance that its class is among the first `k` when ties are broken at random."""
    xp, own = namespace(scores), true_scores(scores, codes)
    above, level = (as_float(xp.count_nonzero(rivals, axis=0)) for rivals in (scores > own, scores == own))
    return xp.clip((k - above) / level, min=0.0, max=1.0)


def surprise(scores: Array, codes: Array) -> Array:
    with np.errstate(divide="ignore"):
        return -namespace(scores).log(as_float(true_scores(scores, codes)))


def squared_error(scores: Array, codes: Array) -> Array:
    own = as_float(true_scores(scores, codes))
    return sum(as_float(scores[index, :]) ** 2 for index in range(scores.shape[0])) - own**2 + (1 - own) ** 2


def auc_against_each(rows: Rows, codes: Array, support: Array, own: int) -> Array:
    """The AUC of class `own` against each other class alone: the mean placement of that class's rows."""
    if not 0 < support[own] < support.sum():
        return np.full(len(support), math.nan)
    tally = Ordered(rows, "higher", type_name(rows.scores))
    weights = row_weights(rows.counts, rows.sample_weight)
    outranked = tally.gather(placements)[1][tally.ranks()] * (1 if weights is None else to_host(weights))
    areas = ratio(np.bincount(codes, outranked, len(support)), support)
    areas[own] = math.nan
    return areas
