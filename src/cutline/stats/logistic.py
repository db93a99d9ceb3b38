"""The logistic regression of the outcome on the logit of its probability (Cox, 1958), by Newton's method."""

import math
from typing import NamedTuple

import numpy as np

from cutline.arrays import Array, Floats, dot, namespace
from cutline.stats.risks import CERTAIN, Risks, expit

MOST_STEPS = 200


class Fit(NamedTuple):
    """The logit of a positive is `level + slope * (logit - centre)`. `value` is the coefficient that was asked for."""

    value: float
    centre: float
    level: float
    slope: float
    gradient: tuple[float, float]  # that coefficient's row of the inverse information: for the level and the slope
    variance: float  # the model's own, for independent rows without sampling weights

    def influences(self, logits: Array) -> tuple[Array, Array]:
        """Of a positive and of a negative at each logit. Certain rows were left out, and so have none."""
        xp, centred = namespace(logits), logits - self.centre
        lever = xp.where(abs(logits) < CERTAIN, self.gradient[0] + self.gradient[1] * centred, xp.zeros_like(logits))
        fitted = self.level + self.slope * centred
        return lever * expit(-fitted), -lever * expit(fitted)


def why_no_fit(positives: Risks, negatives: Risks, free_slope: bool) -> str | None:
    for name, one in (("positives", positives), ("negatives", negatives)):
        if not len(one.uncertain.logits):
            return f"every one of the {name} has a probability of 0 or 1" if len(one.logits) else f"no {name}"
    (top, bottom), (other_top, other_bottom) = (one.uncertain.logits[[0, -1]] for one in (positives, negatives))
    if not free_slope or (bottom < other_top and other_bottom < top):
        return None
    if top == bottom == other_top == other_bottom:
        return "every probability between 0 and 1 is the same"
    return "the probabilities separate the classes, so no slope is steep enough"


def fit(positives: Risks, negatives: Risks, free_slope: bool) -> Fit | None:
    """The slope, or else the intercept with the slope held at 1. None where the likelihood has no maximum."""
    if why_no_fit(positives, negatives, free_slope):
        return None
    positives, negatives = positives.uncertain, negatives.uncertain
    logits, weights, _ = map(np.concatenate, zip(positives, negatives))
    signs = np.repeat([1.0, -1.0], [len(positives.logits), len(negatives.logits)])
    total = float(weights.sum())
    centre = float(dot(weights, logits)) / total
    centred = logits - centre
    columns = signs * np.stack([np.ones(len(logits)), centred][: 1 + free_slope])
    start = np.array([math.log(positives.weights.sum() / negatives.weights.sum()), 0.0][: 1 + free_slope])
    if (found := _newton(columns, 0.0 if free_slope else signs * centred, weights / total, start)) is None:
        return None
    (level, *slope), inverse = found[0].tolist(), (found[1][-1] / total).tolist()
    if free_slope:
        return Fit(slope[0], centre, level, slope[0], (inverse[0], inverse[1]), inverse[1])
    return Fit(level - centre, centre, level, 1.0, (inverse[0], 0.0), inverse[0])


def _newton(columns: Floats, offset: Array, shares: Floats, start: Floats) -> tuple[Floats, Floats] | None:
    """The coefficients and the inverse information. A row's columns and offset have the sign of its outcome."""

    def loss(margins: Floats) -> float:
        return float(dot(shares, np.log1p(np.exp(-abs(margins))) - np.minimum(margins, 0)))

    coefficients, reach = start, 16.0
    margins = offset + dot(columns.T, start)
    least = loss(margins)
    for _ in range(MOST_STEPS):
        wrong = shares * expit(-margins)
        information = dot(columns[:, None], columns * (wrong * expit(margins)))
        if not np.linalg.det(information) > 1e-200:
            return None
        inverse = np.linalg.inv(information)
        step = inverse @ dot(columns, wrong)
        change = dot(columns.T, step)
        if (size := float(abs(change).max())) < 1e-9:
            return coefficients + step, inverse
        part, reach = min(1.0, reach / size), 2 * reach  # far from the top, a whole step may land where all is flat
        while (tried := loss(margins + part * change)) > least * (1 + 1e-12):
            part /= 2
        coefficients, margins, least = coefficients + part * step, margins + part * change, tried
    return None
