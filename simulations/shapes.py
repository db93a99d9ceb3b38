"""Populations of scores whose true curves are known, so that no truth comes from a test sample.

A shape turns a standard normal variable into the score of a negative or of a positive, in increasing order. So two
models can be correlated, and rows clustered, through those variables without changing either model's truth.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, log_ndtr, ndtr, ndtri

GRID = ndtri((np.arange(200_000) + 0.5) / 200_000)  # equally likely values, on which truths are good to about 1e-5
LEVELS = ndtri([0.4, 0.7, 0.9, 0.98])


def _hidden(normal: np.ndarray, shift: float) -> np.ndarray:
    """One positive in twenty looks like a negative."""
    scores = np.linspace(-7, 7 + shift, 2001)
    return np.interp(ndtr(normal), 0.05 * ndtr(scores) + 0.95 * ndtr(scores - shift), scores)


def _heavy(normal: np.ndarray) -> np.ndarray:
    return np.sinh(normal)


# Each takes the normal variable and the separation, which is 0 for a negative.
SHAPES: dict[str, Callable[[np.ndarray, float], np.ndarray]] = {
    "equal": lambda normal, shift: normal + shift,
    "wide": lambda normal, shift: normal * (2 if shift else 1) + shift,
    "narrow": lambda normal, shift: normal * (0.5 if shift else 1) + shift,
    "ordinal": lambda normal, shift: np.searchsorted(LEVELS, normal + shift) * 1.0,
    "skewed": lambda normal, shift: -log_ndtr(-normal) * (1 + shift),
    "heavy": lambda normal, shift: _heavy(normal) + shift,
    "hidden": lambda normal, shift: _hidden(normal, shift) if shift else normal,
}
# Kept apart while the methods were chosen.
HELD_OUT: dict[str, Callable[[np.ndarray, float], np.ndarray]] = {
    "floored": lambda normal, shift: np.maximum(normal + shift, 0.5),  # seven negatives in ten tie at the lowest score
    "uniform": lambda normal, shift: ndtr(normal) + shift / 3,
    "lookalikes": lambda normal, shift: normal + shift + (0 if shift else 2.5 * (normal > 1.88)),  # 3% of negatives
    "gumbel": lambda normal, shift: -np.log(-log_ndtr(normal)) + shift,
}
EVERY_SHAPE = SHAPES | HELD_OUT


@dataclass(frozen=True)
class Population:
    """Scores of one shape, separated so that the true AUC is `auc`."""

    shape: str
    auc: float

    def score(self, normal: np.ndarray, shift: float) -> np.ndarray:
        return EVERY_SHAPE[self.shape](normal, shift)

    @cached_property
    def shift(self) -> float:
        negatives = self.score(GRID[50::100], 0)
        return brentq(lambda s: _auc(self.score(GRID[50::100], s), negatives) - self.auc, 1e-9, 200)

    def scores(self, positive: np.ndarray, normal: np.ndarray) -> np.ndarray:
        """The score of each row, from its class and its standard normal variable."""
        return np.where(positive, self.score(normal, self.shift), self.score(normal, 0))

    def sample(self, random: np.random.Generator, m: int, n: int, fixed: bool = False) -> tuple[np.ndarray, np.ndarray]:
        """Labels and scores. Unless `fixed`, only the total is; each class then has at least two rows."""
        positive = np.arange(m + n) < m if fixed else labels(random, m, n)
        return positive, self.scores(positive, random.standard_normal(m + n))

    @cached_property
    def positives(self) -> np.ndarray:
        """Equally likely scores of the positives, in increasing order."""
        return self.score(GRID, self.shift)

    @cached_property
    def negatives(self) -> np.ndarray:
        return self.score(GRID, 0)

    def rates(self, threshold: float | np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The true recall and fall-out of flagging scores from `threshold` up."""
        recall, fallout = (1 - np.searchsorted(s, threshold) / len(GRID) for s in (self.positives, self.negatives))
        return recall, fallout

    @cached_property
    def roc(self) -> tuple[np.ndarray, np.ndarray]:
        """The true recall and fall-out, from flagging nobody to flagging all."""
        return self.rates(np.append(np.inf, np.unique([self.positives, self.negatives])[::-1]))

    def true_auc(self) -> float:
        """`auc`, to the precision of the other truths."""
        return self.partial_auc(1.0)

    def partial_auc(self, max_fpr: float) -> float:
        recall, fallout = self.roc
        inside = fallout < max_fpr
        last = np.interp(max_fpr, fallout, recall)
        return float(np.trapezoid(np.append(recall[inside], last), np.append(fallout[inside], max_fpr)))

    def average_precision(self, prevalence: float) -> float:
        recall, fallout = self.roc
        found = prevalence * recall[1:]
        return float((np.diff(recall) * found / (found + (1 - prevalence) * fallout[1:])).sum())

    def ks(self) -> float:
        recall, fallout = self.roc
        return float(abs(recall - fallout).max())

    def probabilities(self, scores: np.ndarray, prevalence: float, sharpness: float = 1.0) -> np.ndarray:
        """For the shape "equal": the true probabilities, or with a `sharpness` above 1 overconfident ones."""
        return expit(sharpness * (self.shift * (scores - self.shift / 2) + np.log(prevalence / (1 - prevalence))))


def labels(random: np.random.Generator, m: int, n: int) -> np.ndarray:
    """`m + n` labels, each positive with the chance m / (m + n), with at least two of each class."""
    while not 2 <= (positive := random.random(m + n) < m / (m + n)).sum() <= m + n - 2:
        pass
    return positive


def _auc(positives: np.ndarray, negatives: np.ndarray) -> float:
    below = np.searchsorted(negatives, positives) + np.searchsorted(negatives, positives, side="right")
    return float(below.mean()) / (2 * len(negatives))
