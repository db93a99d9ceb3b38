"""Metrics that read the scores as probabilities of the positive class."""

import math
from collections.abc import Callable
from itertools import pairwise
from numbers import Integral
from typing import NamedTuple

import numpy as np

from cutline.arrays import Array, as_float, beside, count_true, namespace, steps, to_host
from cutline.counting.tally import Slice, Tally
from cutline.errors import InputError
from cutline.objects import Shown
from cutline.stats.arithmetic import FixedPoint, ratio
from cutline.stats.metric import score_metric
from cutline.stats.thresholds import reach

Loss = Callable[[Array], tuple[Array, Array]]  # probabilities -> the loss of a positive and of a negative at each
LARGEST_LOG_LOSS = 745.0  # of the smallest float above zero


def are_probabilities(tally: Tally) -> bool:
    return tally.direction == "higher" and tally.extent.last >= 0 and tally.extent.first <= 1


def require_probabilities(tally: Tally, what: str) -> None:
    if tally.direction != "higher":
        raise InputError(f"{what} needs probabilities of the positive class, but here lower scores mean positive.")
    if not are_probabilities(tally):
        raise InputError(
            f"{what} needs probabilities, but the scores run from {tally.extent.last:g} to {tally.extent.first:g}. "
            "They are never transformed: apply the model's own sigmoid or calibration first."
        )


def squared_errors(probability: Array) -> tuple[Array, Array]:
    return (1 - probability) ** 2, probability**2


def surprises(probability: Array) -> tuple[Array, Array]:
    xp = namespace(probability)
    with np.errstate(divide="ignore"):
        return -xp.log(probability), -xp.log1p(-probability)


def mean_loss(tally: Tally, loss: Loss, largest: float) -> float:
    """The mean over rows of a loss that is at most `largest` wherever it is finite."""
    rows = tally.positives + tally.negatives
    fixed = FixedPoint(rows * largest)

    def total(part: Slice) -> float:
        xp, units, probability = namespace(part.tp), 0, as_float(part.threshold)
        certain = not 0 < probability[-1] <= probability[0] < 1  # only at 0 or 1 can a loss be infinite
        for counts, losses in zip((steps(part.tp), steps(part.fp)), loss(probability)):
            if certain:
                losses = xp.where(counts > 0, losses, xp.zeros_like(losses))
                if count_true(xp.isinf(losses)):
                    return math.inf
            units += fixed.sum(as_float(counts) * losses)
        return units

    return fixed.value(sum(tally.map(total))) / rows


@score_metric("Brier score", best="low", aliases=("brier_score",))
def brier(tally: Tally) -> float:
    """Mean squared difference between the probability and the outcome."""
    require_probabilities(tally, "the Brier score")
    return mean_loss(tally, squared_errors, 1.0)


@score_metric("Log loss", best="low", bounds=(0, math.inf), aliases=("cross_entropy",))
def log_loss(tally: Tally) -> float:
    """Mean surprise at the outcome, in nats. Nothing is clipped: a certain and wrong row makes it infinite."""
    require_probabilities(tally, "log loss")
    return mean_loss(tally, surprises, LARGEST_LOG_LOSS)


class _Bins(NamedTuple):
    low: Array
    high: Array
    rows: Array
    predicted: Array
    observed: Array


class Calibration(Shown, _Bins):
    """For each bin `low <= probability < high`: its `rows`, their mean probability, and the share that is positive.

    The last bin includes 1. An empty bin has NaN for `predicted` and `observed`.
    """


def calibration(tally: Tally, bins: int = 10) -> Calibration:
    require_probabilities(tally, "calibration")
    if not (isinstance(bins, Integral) and 1 <= bins <= 10_000):
        raise InputError(f"bins is {bins!r}, but must be a whole number from 1 to 10,000.")
    edges = [edge / bins for edge in range(bins + 1)]
    borders = [None, *edges[-2::-1]]
    fixed = FixedPoint(tally.positives + tally.negatives)
    flagged_by = reach(borders, tally)

    def sums(part: Slice) -> list[Array]:
        xp, rows = namespace(part.tp), part.tp + part.fp
        ends = beside(part.tp, flagged_by(part))
        predicted = fixed.running(as_float(steps(rows)) * as_float(part.threshold))
        return [steps(to_host(xp.take(running, ends)))[::-1] for running in (rows, part.tp, predicted)]

    rows, positives, predicted = (np.sum(column, axis=0) for column in zip(*tally.map(sums)))
    low, high = np.array(list(pairwise(edges))).T
    return Calibration(low, high, rows, ratio(fixed.value(predicted), rows), ratio(positives, rows))


@score_metric("Calibration error", best="low")
def ece(tally: Tally) -> float:
    """Mean gap between the predicted and the observed share of positives, over ten bins of equal width."""
    table = calibration(tally)
    return float(np.nansum(table.rows * abs(table.predicted - table.observed)) / table.rows.sum())
