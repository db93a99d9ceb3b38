"""Metrics that read the scores as probabilities of the positive class."""

import math
from collections.abc import Callable
from itertools import pairwise
from numbers import Integral
from typing import NamedTuple

import numpy as np

from cutline.arrays import Array, Floats, as_float, beside, count_true, dot, namespace, steps, to_host
from cutline.counting.tally import Slice, Tally
from cutline.errors import InputError
from cutline.stats.arithmetic import FixedPoint, largest_finite, ratio
from cutline.stats.metric import Declared
from cutline.stats.ranking import ByClass, Influence, RankingMetric, bessel, class_sizes
from cutline.stats.thresholds import reach

IF_PROBABILITIES = "If the scores are probabilities"  # which lying from 0 to 1 does not prove
ROWS_A_SURPRISE = 5.0  # a row that was not seen may lose several nats, so the rows count for that much less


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


class MeanLoss(RankingMetric):
    """The mean over rows of a loss that is at most `largest` wherever it is finite."""

    best, needs_both_classes, needs_probabilities = "low", False, True
    largest: float
    spoken: str  # its name in a sentence

    def losses(self, probability: Array) -> tuple[Array, Array]:
        """Of a positive and of a negative at each probability."""
        raise NotImplementedError

    def value(self, tally: Tally) -> float:
        require_probabilities(tally, self.spoken)
        rows = tally.positives + tally.negatives
        fixed = FixedPoint(rows * self.largest)

        def total(part: Slice) -> float:
            xp, units, probability = namespace(part.tp), 0, as_float(part.threshold)
            certain = not 0 < probability[-1] <= probability[0] < 1  # only at 0 or 1 can a loss be infinite
            for counts, losses in zip((steps(part.tp), steps(part.fp)), self.losses(probability)):
                if certain:
                    losses = xp.where(counts > 0, losses, xp.zeros_like(losses))
                    if count_true(xp.isinf(losses)):
                        return math.inf
                units += fixed.sum(as_float(counts) * losses)
            return units

        return fixed.value(sum(tally.map(total))) / rows

    def _finite_losses(self, scores: Array) -> list[Array]:
        """Where the mean is finite, an infinite loss belongs to a class that has no row at that score."""
        return [namespace(scores).clip(losses, max=self.largest) for losses in self.losses(as_float(scores))]

    def influence(self, tally: Tally, value: float) -> Influence:
        total, rows_a_loss = float(tally.positives + tally.negatives), min(1 + self.largest, ROWS_A_SURPRISE)

        def at(part: Slice) -> tuple[Array, Array]:
            of_positives, of_negatives = self._finite_losses(part.threshold)
            return ratio(of_positives - value, total), ratio(of_negatives - value, total)

        largest, inflation = self.largest * max(value, 1e-100) / total, bessel(sum(class_sizes(tally)))
        return Influence(at, (largest, largest), (inflation, inflation), lambda m, n: (m + n) / rows_a_loss)

    def of_resamples(self, scores: Array, like: Tally) -> Callable[[Array, Array], Array]:
        """A score's losses are the same in every resample, so they are worked out once."""
        losses = self._finite_losses(scores)
        return lambda *counts: ratio(sum(map(dot, map(as_float, counts), losses)), sum(n.sum(axis=1) for n in counts))


class Brier(MeanLoss):
    """Mean squared difference between the probability and the outcome."""

    title, spoken, largest = "Brier score", "the Brier score", 1.0

    def losses(self, probability: Array) -> tuple[Array, Array]:
        return (1 - probability) ** 2, probability**2


class LogLoss(MeanLoss):
    """Mean surprise at the outcome, in nats. Nothing is clipped: a certain and wrong row makes it infinite."""

    title, spoken, bounds, is_surprise = "Log loss", "log loss", (0, math.inf), True
    largest = 745.0  # at the smallest float above zero

    def losses(self, probability: Array) -> tuple[Array, Array]:
        xp = namespace(probability)
        with np.errstate(divide="ignore"):
            return -xp.log(probability), -xp.log1p(-probability)

    def influence(self, tally: Tally, value: float) -> Influence:
        """A mislabelled row at either end of the scores may be rare, and still make up much of the mean."""

        def worst(part: Slice) -> list[float]:
            return [largest_finite(losses) for losses in self.losses(as_float(part.threshold))]

        unseen = np.max(tally.map(worst), axis=0) / sum(class_sizes(tally))
        return super().influence(tally, value)._replace(unseen=tuple(unseen.tolist()))


class Bins(NamedTuple):
    """For each bin `low <= probability < high`: its `rows`, their mean probability, and the share that is positive.

    The last bin includes 1. An empty bin has NaN for `predicted` and `observed`.
    """

    low: Floats
    high: Floats
    rows: Floats
    predicted: Floats
    observed: Floats


def calibration(tally: Tally, bins: int = 10) -> Bins:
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
    return Bins(low, high, rows, ratio(fixed.value(predicted), rows), ratio(positives, rows))


class Ece(RankingMetric):
    """Mean gap between the predicted and the observed share of positives, over ten bins of equal width."""

    title, best, needs_both_classes, needs_probabilities = "Calibration error", "low", False, True
    interval_limits = (-1, 1)  # a gap has a sign, so its variance does not shrink toward 0
    sure_bias = 0.6  # noise adds to the gap of every bin

    def value(self, tally: Tally) -> float:
        bins = calibration(tally)
        return float(np.nansum(bins.rows * abs(bins.predicted - bins.observed)) / bins.rows.sum())

    def influence(self, tally: Tally, value: float) -> Influence:
        """That of each bin's gap, in the direction that it has. A gap that is mostly noise still counts as error."""
        bins = calibration(tally)
        total, rows = float(tally.positives + tally.negatives), sum(class_sizes(tally))
        gaps = np.nan_to_num(bins.predicted - bins.observed)
        signs = np.where(gaps < 0, -1.0, 1.0)

        def at(part: Slice) -> tuple[Array, Array]:
            xp, probability = namespace(part.tp), as_float(part.threshold)
            places = xp.astype(xp.clip(probability * len(signs), max=len(signs) - 1.0), xp.int64)
            sign = xp.take(beside(probability, signs), places)
            return ratio(sign * (probability - 1) - value, total), ratio(sign * probability - value, total)

        def bias(variance: float, sizes: ByClass) -> float:
            shares, rates = bins.rows / total, np.nan_to_num(bins.predicted + bins.observed) / 2
            noise = shares * rates * (1 - rates)
            if not noise.any():
                return 0.0
            spreads = np.sqrt(noise[noise > 0] * max(variance / noise.sum(), 1 / rows))
            seen = (shares * gaps)[noise > 0] / spreads
            return math.sqrt(2 / math.pi) * float((spreads * np.exp(-(seen**2) / 4)).sum())

        return Influence(at, (4 / total,) * 2, (bessel(rows),) * 2, lambda m, n: m + n, bias)


class ProbabilityMetrics:
    brier = brier_score = Declared(Brier())
    log_loss = cross_entropy = Declared(LogLoss())
    ece = Declared(Ece())


OF_PROBABILITIES = (ProbabilityMetrics.brier, ProbabilityMetrics.log_loss, ProbabilityMetrics.ece)
