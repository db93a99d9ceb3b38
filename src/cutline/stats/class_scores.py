"""Metrics of a score for each class. `scores` has a line for each class, and `codes` holds the true classes."""

import math
from numbers import Integral

import numpy as np

from cutline.arrays import Array, as_float, by_spans, namespace, to_host
from cutline.counting.ordered import Ordered
from cutline.counting.samples import ColumnSamples, Sample
from cutline.counting.tally import Rows
from cutline.errors import InputError
from cutline.stats.arithmetic import mean_of_defined, ratio
from cutline.stats.metric import Declared
from cutline.stats.probabilities import ProbabilityMetrics
from cutline.stats.ranking import ScoreMetric
from cutline.stats.roc import Auc, placements
from cutline.threads import map_threads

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


class ClassScoreMetric(ScoreMetric):
    needs = "needs a score for each class"
    spoken: str  # its name in a sentence

    def value(self, classes: ColumnSamples) -> float:
        raise NotImplementedError


class MeanOverRows(ClassScoreMetric):
    rows_a_trial: float  # how many rows count as one where few errors were seen

    def of_rows(self, scores: Array, codes: Array) -> Array:
        raise NotImplementedError

    def worst(self, scores: Array) -> float:
        """The value that a mislabelled row could have, if the metric has no limit."""
        return 0.0

    def value(self, classes: ColumnSamples) -> float:
        return classes.design.mean(self.of_rows(classes.scores, classes.truth))


class TopK(MeanOverRows):
    rows_a_trial = 1.5

    def __init__(self, k: int) -> None:
        self.k, self.name, self.title = k, f"top_{k}", f"Top-{k} accuracy"
        self.spoken = self.title.lower()
        self.__doc__ = f"Share of the rows whose class is among their {k} highest scores."

    def of_rows(self, scores: Array, codes: Array) -> Array:
        """The chance that the row's class is among the first `k` when ties are broken at random."""
        xp, own = namespace(scores), true_scores(scores, codes)
        above, level = (as_float(xp.count_nonzero(rivals, axis=0)) for rivals in (scores > own, scores == own))
        return xp.clip((self.k - above) / level, min=0.0, max=1.0)


def top_k(k: float) -> TopK:
    if not (isinstance(k, Integral) and k >= 1):
        raise InputError(f"k is {k!r}, but must be a whole number from 1.")
    return TopK(int(k))


class LogLoss(MeanOverRows):
    """Mean surprise at the true class, in nats. Nothing is clipped."""

    title, spoken, best, bounds = "Log loss", "log loss", "low", (0, math.inf)
    needs_probabilities, is_surprise, rows_a_trial = True, True, 2

    def of_rows(self, scores: Array, codes: Array) -> Array:
        with np.errstate(divide="ignore"):
            return -namespace(scores).log(as_float(true_scores(scores, codes)))

    def worst(self, scores: Array) -> float:
        xp = namespace(scores)
        return -math.log(float(xp.min(xp.where(scores > 0, scores, xp.ones_like(scores)))))


class Brier(MeanOverRows):
    """Mean over rows of the squared errors summed over classes."""

    title, spoken, best, bounds = "Brier score", "Brier score", "low", (0, 2)
    needs_probabilities, rows_a_trial = True, 2

    def of_rows(self, scores: Array, codes: Array) -> Array:
        own = as_float(true_scores(scores, codes))
        return sum(as_float(scores[index, :]) ** 2 for index in range(scores.shape[0])) - own**2 + (1 - own) ** 2


def one_vs_one(classes: ColumnSamples) -> Array:
    """Entry [i, j] is the AUC of class i's scores among the rows of i and j: the mean placement of j's rows."""
    codes, support, design = to_host(classes.truth), classes.support, classes.shared_design

    def against_each(own: int) -> Array:
        if not 0 < support[own] < support.sum():
            return np.full(len(support), math.nan)
        tally = Ordered(classes.rows(own)[0], "higher", classes.score_type)
        outranked = design.weigh(tally.gather(placements)[1][tally.ranks()])
        return np.where(
            np.arange(len(support)) == own, math.nan, ratio(np.bincount(codes, outranked, len(support)), support)
        )

    return np.array(map_threads(against_each, range(len(classes))))


class OneVsOneAuc(ClassScoreMetric):
    """Hand and Till's (2001) AUC: the mean over all pairs of classes that occur."""

    title, method, clustered_method = "One-against-one AUC", Auc.method, Auc.clustered_method

    def value(self, classes: ColumnSamples) -> float:
        return mean_of_defined(one_vs_one(classes).ravel())


class TopClassEce(ClassScoreMetric):
    """Mean gap between the top class's probability and the share of rows in which it is right, over ten bins."""

    title, spoken, best, needs_probabilities = "Calibration error", "calibration error", "low", True
    of = ProbabilityMetrics.ece

    def sample(self, classes: ColumnSamples) -> Sample:
        """Whether each row's top class is right, against its probability."""
        xp, design = namespace(classes.scores), classes.design
        right, top = top_class(classes.scores) == classes.truth, xp.clip(xp.max(classes.scores, axis=0), max=1)
        return classes.count(Rows(right, top, design.counts, design.sample_weight), design)

    def value(self, classes: ColumnSamples) -> float:
        return self.of.value(self.sample(classes).tally)


class ClassScoreMetrics:
    ece = Declared(TopClassEce())
    log_loss = cross_entropy = Declared(LogLoss())
    brier = brier_score = Declared(Brier())
    auc_one_vs_one = Declared(OneVsOneAuc())
