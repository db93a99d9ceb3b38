"""Metrics of a whole confusion matrix. Its counts may have a line for each resample."""

from typing import Any

import numpy as np

from cutline.arrays import Array, Values, running_sum
from cutline.counting.matrix import Matrix
from cutline.stats.arithmetic import mean_of_defined, ratio, root, total
from cutline.stats.count_metric import CountMetric
from cutline.stats.counts import TwoByTwo
from cutline.stats.metric import Declared, Metric

# Every error is one false positive and one false negative, so the micro average of each of these is the accuracy.
MICRO_IS_ACCURACY = (TwoByTwo.precision, TwoByTwo.recall, TwoByTwo.f1)


def against_rest(matrix: Matrix) -> TwoByTwo[Array]:
    """The 2x2 table of each class against the rest."""
    right = matrix.counts * matrix.diagonal
    wrong = matrix.counts - right
    tp, fp, fn = matrix.by_true(right), matrix.by_predicted(wrong), matrix.by_true(wrong)
    positives = tp + fn
    others = running_sum(positives)[..., :-1] + running_sum(positives[..., ::-1])[..., -2::-1]
    return TwoByTwo(tp, fp, positives, np.maximum(others, fp), fn)  # subtracting would lose light classes


class MatrixMetric(Metric):
    needs = "is of a whole confusion matrix, and needs one predicted class a row"
    ordinal = False  # whether it depends on the order of the classes

    def value(self, matrix: Matrix) -> Values:
        raise NotImplementedError

    def influence(self, matrix: Matrix, value: float) -> Array | None:
        """What a unit of weight in each cell adds, give or take a constant. With None, the metric is bootstrapped."""
        return None


class MatrixShare(MatrixMetric):
    """A proportion of the rows."""

    def hits(self, matrix: Matrix) -> Array:
        """The cells that count toward it."""
        raise NotImplementedError

    def value(self, matrix: Matrix) -> Values:
        return ratio(total(matrix.counts * self.hits(matrix)), total(matrix.counts))


class Accuracy(MatrixShare):
    """Share of all rows that were called right."""

    title = "Accuracy"

    def hits(self, matrix: Matrix) -> Array:
        return matrix.diagonal


class ErrorRate(MatrixShare):
    """Share of all rows that were called wrong."""

    title, best = "Error rate", "low"

    def hits(self, matrix: Matrix) -> Array:
        return ~matrix.diagonal


class MacroMean(MatrixMetric):
    """The plain mean of a metric over the classes, under a name of its own."""

    def __init__(self, of: CountMetric, title: str, description: str) -> None:
        self.of, self.title, self.__doc__ = of, title, description

    def value(self, matrix: Matrix) -> Values:
        return mean_of_defined(self.of(against_rest(matrix)))


def _margins(matrix: Matrix) -> tuple[Values, Array, Array, Values]:
    """Rows called right, rows of each true and each predicted class, and all rows. Integers become exact ones."""
    exact = matrix.counts.dtype.kind == "i" and matrix.counts.ndim == 1
    sums = matrix.counts * matrix.diagonal, matrix.by_true(matrix.counts), matrix.by_predicted(matrix.counts)
    right, true, predicted = (column.astype(object if exact else np.float64) for column in sums)
    return total(right), true, predicted, total(true)


def _unlike_pairs(one: Array, other: Array) -> Values:
    """The pairs of rows, one drawn from each margin, that differ in class."""
    return total(one * (other.sum(axis=-1, keepdims=True) - other))


def _agreement_influence(matrix: Matrix, value: float, spread: float, by_true: Array, by_predicted: Array) -> Array:
    """For an excess of agreement over a `spread`, whose logarithm has these slopes along the margins."""
    right, true, predicted, rows = _margins(matrix.with_counts(matrix.counts * 1.0))
    by_true, by_predicted = (right - predicted) / spread - value * by_true, -true / spread - value * by_predicted
    return by_true[matrix.true] + by_predicted[matrix.predicted] + matrix.diagonal * (rows / spread)


class Kappa(MatrixMetric):
    """Cohen's agreement between the prediction and the truth, beyond what chance gives."""

    title, bounds = "Kappa", (-1, 1)

    def value(self, matrix: Matrix) -> Values:
        right, true, predicted, rows = _margins(matrix)
        return ratio(right * rows - total(true * predicted), _unlike_pairs(true, predicted))

    def influence(self, matrix: Matrix, value: float) -> Array:
        _, true, predicted, rows = _margins(matrix.with_counts(matrix.counts * 1.0))
        spread = _unlike_pairs(true, predicted)
        return _agreement_influence(matrix, value, spread, (rows - predicted) / spread, (rows - true) / spread)


class Mcc(MatrixMetric):
    """Matthews' correlation between the prediction and the truth, in Gorodkin's (2004) form for any classes."""

    title, bounds = "MCC", (-1, 1)

    def value(self, matrix: Matrix) -> Values:
        right, true, predicted, rows = _margins(matrix)
        spread = _unlike_pairs(true, true) * _unlike_pairs(predicted, predicted)
        agreement = (right * rows - total(true * predicted)) * (spread > 0)
        return root(ratio(agreement * abs(agreement), spread))

    def influence(self, matrix: Matrix, value: float) -> Array:
        _, true, predicted, rows = _margins(matrix.with_counts(matrix.counts * 1.0))
        one, other = _unlike_pairs(true, true), _unlike_pairs(predicted, predicted)
        return _agreement_influence(matrix, value, root(one * other), (rows - true) / one, (rows - predicted) / other)


class WeightedKappa(MatrixMetric):
    """Cohen's (1968) kappa for ordered classes. What chance costs follows from the margins, with no dense matrix."""

    bounds, ordinal = (-1, 1), True

    def __init__(self, power: int, title: str, description: str) -> None:
        self.power, self.title, self.__doc__ = power, title, description

    def _mean_distances(self, margin: Array, scale: Any) -> Array:
        """From each class to a row that is drawn from a margin of shares."""
        offsets = scale - (scale * margin).sum(axis=-1, keepdims=True)
        if self.power == 2:
            return offsets**2 + (offsets**2 * margin).sum(axis=-1, keepdims=True)
        order = np.argsort(scale)
        gaps, margin = np.diff(scale[order]), margin[..., order]
        return (_come_up(margin, gaps) + _come_up(margin[..., ::-1], gaps[::-1])[..., ::-1])[..., np.argsort(order)]

    def _parts(self, matrix: Matrix) -> tuple[Array, Array, Array, Array]:
        """Each cell's share and distance, and the two margins."""
        shares = matrix.counts / matrix.counts.sum(axis=-1, keepdims=True)
        distances = abs(np.subtract(*np.take(np.asarray(matrix.scale), [matrix.true, matrix.predicted]))) ** self.power
        return shares, distances, matrix.by_true(shares), matrix.by_predicted(shares)

    def value(self, matrix: Matrix) -> Values:
        shares, distances, true, predicted = self._parts(matrix)
        return 1 - ratio(total(shares * distances), total(true * self._mean_distances(predicted, matrix.scale)))

    def influence(self, matrix: Matrix, value: float) -> Array:
        _, distances, true, predicted = self._parts(matrix)
        from_true, from_predicted = (
            self._mean_distances(predicted, matrix.scale),
            self._mean_distances(true, matrix.scale),
        )
        by_chance = (1 - value) * (from_true[matrix.true] + from_predicted[matrix.predicted])
        return (by_chance - distances) / (total(true * from_true) * total(matrix.counts))


def _come_up(margin: Array, gaps: Array) -> Array:
    """How far, on average, the rows below each class have to come up to it."""
    return running_sum(margin.cumsum(axis=-1)[..., :-1] * gaps)


class MatrixMetrics:
    accuracy = Declared(Accuracy())
    error_rate = error = Declared(ErrorRate())
    balanced_accuracy = Declared(MacroMean(TwoByTwo.recall, "Balanced accuracy", "Mean of the classes' recalls."))
    kappa = cohen_kappa = Declared(Kappa())
    mcc = matthews = phi = Declared(Mcc())
    linear_kappa = Declared(WeightedKappa(1, "Linear kappa", "Kappa, where a miss costs its distance in classes."))
    quadratic_kappa = qwk = Declared(
        WeightedKappa(2, "Quadratic kappa", "Kappa, where a miss costs the square of its distance in classes.")
    )
