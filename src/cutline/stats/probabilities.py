"""Metrics that read the scores as probabilities of the positive class."""

import math
from collections.abc import Callable
from numbers import Integral
from typing import Literal

import numpy as np

from cutline.arrays import Array, Values, as_float, beside, count_true, dot, namespace, steps
from cutline.counting.tally import Slice, Tally
from cutline.errors import InputError
from cutline.inputs.censoring import limits_of
from cutline.stats.arithmetic import FixedPoint, largest_finite, ratio
from cutline.stats.logistic import fit, why_no_fit
from cutline.stats.metric import UNBOUNDED, Declared
from cutline.stats.ranking import ByClass, Influence, RankingMetric, bessel, bessel_by_class, class_sizes
from cutline.stats.risks import Bins, even_edges, expit, in_bins, logit, once_a_tally, quantile_edges, risks_by_class

Strategy = Literal["uniform", "quantile"]
Influences = Callable[[Array], tuple[Array, Array]]  # of a positive and of a negative at each logit
IF_PROBABILITIES = "If the scores are probabilities"  # which lying from 0 to 1 does not prove
ROWS_A_SURPRISE = 5.0  # a row that was not seen may lose several nats, so the rows count for that much less


def are_probabilities(tally: Tally) -> bool:
    known = tally.direction == "higher" and not limits_of(tally.score_type)
    return known and tally.extent.last >= 0 and tally.extent.first <= 1


def require_probabilities(tally: Tally, what: str) -> None:
    if tally.direction != "higher":
        raise InputError(f"{what} needs probabilities of the positive class, but here lower scores mean positive.")
    for limit in limits_of(tally.score_type):
        raise InputError(f"{what} needs every probability, but {limit.place} has only {limit.cell!r}.")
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

    def value(self, tally: Tally) -> float:
        return _brier(tally)


@once_a_tally
def _brier(tally: Tally) -> float:
    return MeanLoss.value(ProbabilityMetrics.brier, tally)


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


def calibration(tally: Tally, bins: int = 10, strategy: Strategy = "uniform") -> Bins:
    require_probabilities(tally, "calibration")
    if not (isinstance(bins, Integral) and 1 <= bins <= 10_000):
        raise InputError(f"bins is {bins!r}, but must be a whole number from 1 to 10,000.")
    if strategy not in ("uniform", "quantile"):
        raise InputError(f"strategy is {strategy!r}; choose 'uniform' for equal widths, or 'quantile' for equal rows.")
    return in_bins(tally, (even_edges if strategy == "uniform" else quantile_edges)(tally, bins))


_ten_bins = once_a_tally(calibration)


def expected_positives(tally: Tally) -> float:
    """The sum of the probabilities."""
    bins = _ten_bins(tally)
    return float(np.nansum(bins.rows * bins.predicted))


class Ece(RankingMetric):
    """Mean gap between the predicted and the observed share of positives, over ten bins of equal width."""

    title, best, needs_both_classes, needs_probabilities = "Calibration error", "low", False, True
    interval_limits = (-1, 1)  # a gap has a sign, so its variance does not shrink toward 0
    sure_bias = 0.6  # noise adds to the gap of every bin

    def value(self, tally: Tally) -> float:
        bins = _ten_bins(tally)
        return float(np.nansum(bins.rows * abs(bins.predicted - bins.observed)) / bins.rows.sum())

    def influence(self, tally: Tally, value: float) -> Influence:
        """That of each bin's gap, in the direction that it has. A gap that is mostly noise still counts as error."""
        bins = _ten_bins(tally)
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


class CalibrationMetric(RankingMetric):
    """A figure of calibration. Its variance is read from the merged risks, and so takes no pass of its own."""

    needs_probabilities, method = True, "influence-t"
    leaves_out_certain = False
    takes_the_worst = False  # whether its low bound allows for the worst row not seen, and not only for a usual one

    def influences(self, tally: Tally, value: float) -> Influences:
        raise NotImplementedError

    def merit(self, values: Values) -> Values:
        """0 at the ideal, and lower the further off. Where that is 1, a half is as bad as twice."""
        if self.ideal is None:
            return values
        return -abs(values) if self.ideal == 0 else np.minimum(values, ratio(1, abs(values))) - 1

    def model_variance(self, tally: Tally, value: float) -> float:
        """Of one with an `ideal`: that of the textbook's interval, which takes the model as true."""
        raise NotImplementedError

    def second_order(self, tally: Tally, sizes: ByClass) -> float:
        """How far chance moves it for each z squared, beyond what the influences show."""
        return 0.0

    def sums_of_squares(self, tally: Tally, value: float) -> ByClass:
        influences, classes = self.influences(tally, value), enumerate(risks_by_class(tally))
        positives, negatives = (float(dot(one.squares, influences(one.logits)[side] ** 2)) for side, one in classes)
        return positives, negatives

    def influence(self, tally: Tally, value: float) -> Influence:
        influences, largest = self.influences(tally, value), 2 * sum(self.sums_of_squares(tally, value))

        def at(part: Slice) -> tuple[Array, Array]:
            return influences(logit(as_float(part.threshold)))

        return Influence(at, (largest, largest), bessel_by_class(tally))


class ObservedExpected(CalibrationMetric):
    """The positives over the sum of the probabilities. Above 1, the probabilities are too low."""

    title, best, ideal, bounds = "Observed / expected", None, 1.0, (0, math.inf)

    def value(self, tally: Tally) -> float:
        require_probabilities(tally, "observed over expected")
        return ratio(tally.positives, expected_positives(tally))

    def influences(self, tally: Tally, value: float) -> Influences:
        expected = expected_positives(tally)
        return lambda logits: (ratio(1 - value * expit(logits), expected), ratio(-value * expit(logits), expected))

    def model_variance(self, tally: Tally, value: float) -> float:
        return value**2 * (1 - tally.prevalence) / tally.positives


class _Coefficient(CalibrationMetric):
    best, bounds, leaves_out_certain = None, UNBOUNDED, True
    free_slope: bool

    def __init__(self) -> None:
        self._fit = once_a_tally(lambda tally: fit(*risks_by_class(tally), self.free_slope))

    def value(self, tally: Tally) -> float:
        require_probabilities(tally, f"the {self.title.lower()}")
        return found.value if (found := self._fit(tally)) else math.nan

    def why_undefined(self, tally: Tally) -> str:
        return why_no_fit(*risks_by_class(tally), self.free_slope) or "the logistic fit does not converge"

    def influences(self, tally: Tally, value: float) -> Influences:
        return self._fit(tally).influences  # type: ignore[union-attr]

    def model_variance(self, tally: Tally, value: float) -> float:
        return self._fit(tally).variance  # type: ignore[union-attr]


class CalibrationIntercept(_Coefficient):
    """What must be added to every logit for the probabilities to be right on average. Above 0, they are too low."""

    title, ideal, free_slope = "Calibration intercept", 0.0, False


class CalibrationSlope(_Coefficient):
    """The slope of the outcome on the logit of the probability. Below 1, the probabilities are too extreme."""

    title, ideal, free_slope = "Calibration slope", 1.0, True


class ScaledBrier(CalibrationMetric):
    """The share of the Brier score that the model saves, against giving every row the prevalence."""

    title, bounds, takes_the_worst = "Scaled Brier score", (-math.inf, 1), True

    def value(self, tally: Tally) -> float:
        require_probabilities(tally, "the scaled Brier score")
        share = tally.prevalence
        return 1 - _brier(tally) / (share * (1 - share)) if 0 < share < 1 else math.nan

    def influences(self, tally: Tally, value: float) -> Influences:
        """A row's loss under the prevalence, scaled to the model's level, less its own loss."""
        share = tally.prevalence
        of_all, left = (tally.positives + tally.negatives) * share * (1 - share), 1 - value
        return lambda logits: (
            ratio(left * (1 - share) ** 2 - expit(-logits) ** 2, of_all),
            ratio(left * share**2 - expit(logits) ** 2, of_all),
        )

    def second_order(self, tally: Tally, sizes: ByClass) -> float:
        """The prevalence is fitted to these rows, and its squared error counts against the model."""
        return tally.prevalence * (1 - tally.prevalence) * (1 / sizes[0] + 1 / sizes[1])


class ProbabilityMetrics:
    brier = brier_score = Declared(Brier())
    log_loss = cross_entropy = Declared(LogLoss())
    ece = Declared(Ece())
    observed_expected = Declared(ObservedExpected())
    calibration_intercept = Declared(CalibrationIntercept())
    calibration_slope = Declared(CalibrationSlope())
    scaled_brier = Declared(ScaledBrier())


OF_PROBABILITIES = (ProbabilityMetrics.brier, ProbabilityMetrics.log_loss, ProbabilityMetrics.ece)
OF_CALIBRATION = (
    ProbabilityMetrics.observed_expected,
    ProbabilityMetrics.calibration_intercept,
    ProbabilityMetrics.calibration_slope,
    ProbabilityMetrics.scaled_brier,
)
