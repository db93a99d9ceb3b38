"""The figures of calibration and the band of its smooth curve, for models that are right, extreme, timid or off."""

from collections.abc import Iterable
from functools import cache, partial
from itertools import cycle, product
from types import SimpleNamespace
from typing import Any

import numpy as np
from samples import CLUSTERS, WEIGHTED_CLUSTERS, WEIGHTS, prevalence, sample
from scipy.special import expit, log_ndtr, ndtr
from shapes import HELD_OUT, SHAPES, Population
from sklearn.linear_model import LogisticRegression
from studies import AUCS, Cells, Trial, population

import cutline
from cutline.intervals.calibration_curve import smooth_curve

KEYS = ("observed_expected", "calibration_intercept", "calibration_slope", "scaled_brier")
# What multiplies the best logit, and what is added to it.
MODELS = {"right": (1.0, 0.0), "extreme": (2.0, 0.0), "timid": (0.6, 0.0), "too high": (1.0, 1.0), "too low": (1.0, -1)}
GROUPS = 8
DESIGNS = ("", "", *WEIGHTS, *CLUSTERS, WEIGHTED_CLUSTERS)


# Made after the scaled Brier score and the band had been changed for what the held-out shapes showed.
FRESH = {
    "logistic": lambda normal, shift: log_ndtr(normal) - log_ndtr(-normal) + shift,
    "two kinds": lambda normal, shift: normal + shift * np.where(normal > 0, 1.6, 0.6),
    "arched": lambda normal, shift: ndtr((normal + shift) / 1.5),
    "tenths": lambda normal, shift: np.round(10 * ndtr((normal * (1.3 if shift else 1) + shift - 1) / 2)),
}


class Fresh(Population):
    def score(self, normal: np.ndarray, shift: float) -> np.ndarray:
        return FRESH[self.shape](normal, shift)


class Model:
    """The population's own logistic fit to the score, made worse in a known way. Truths are those of a fine grid."""

    def __init__(self, people: Population, share: float, kind: str) -> None:
        self.people, (sharpness, shift) = people, MODELS[kind]
        scores = np.concatenate([people.positives, people.negatives])
        positive = np.arange(len(scores)) < len(people.positives)
        weights = np.where(positive, share, 1 - share)
        best = LogisticRegression(C=np.inf).fit(scores[::20, None], positive[::20], weights[::20])
        self.slope, self.intercept = sharpness * best.coef_.item(), sharpness * best.intercept_.item() + shift
        risks = self.risks(scores)
        whole = cutline.evaluate(positive, risks, sample_weight=weights)
        self.truths = {key: whole.value(key) for key in KEYS}
        cells = np.unique(np.round(20 * np.log(risks / (1 - risks))), return_inverse=True)[1]
        self.curve = [np.bincount(cells, weights * each) / np.bincount(cells, weights) for each in (risks, positive)]

    def risks(self, scores: np.ndarray) -> np.ndarray:
        return expit((self.intercept + self.slope * scores).clip(-30, 30))


model = cache(Model)


def _one(people: Population, design: str, m: int, n: int, kind: str, random: Any) -> Trial:
    made = model(people, prevalence(design, m, n), kind)
    positive, (normal,), options = sample(random, design, m, n)
    found = cutline.evaluate(positive, made.risks(people.scores(positive, normal)), **options)
    for key in KEYS:
        yield key.replace("_", " "), found.estimate(key), made.truths[key]
    curve = smooth_curve(found.sample)
    for truth, low, high in zip(np.interp(curve.predicted, *made.curve), curve.low, curve.high):
        yield "band", SimpleNamespace(low=low, high=high), truth


def _two(people: Population, design: str, m: int, n: int, kind: str, random: Any) -> Trial:
    made = model(people, prevalence(design, m, n), kind)
    positive, normals, options = sample(random, design, m, n, 2, 0.6)
    risks = {name: made.risks(people.scores(positive, normal)) for name, normal in zip("ab", normals)}
    for key in KEYS:
        yield key.replace("_", " "), cutline.compare(positive, risks, key, **options).pair("a", "b"), 0.0


def _of_groups(people: Population, design: str, m: int, n: int, kind: str, random: Any) -> Trial:
    """Each of the groups has about m positives and n negatives, and the same truth."""
    made = model(people, prevalence(design, m, n), kind)
    positive, (normal,), options = sample(random, design, GROUPS * m, GROUPS * n)
    group = options.get("cluster", np.arange(len(positive))) % GROUPS
    found = cutline.evaluate_groups(positive, made.risks(people.scores(positive, normal)), group, **options)
    for key in KEYS:
        yield key.replace("_", " "), found.estimate(key), made.truths[key]


def cells(trial: Any, shapes: Iterable[str], sizes: list[tuple[int, int]]) -> Cells:
    """Every design and size. Shapes, models and AUCs take turns."""
    grid = zip(product(DESIGNS, sizes), cycle(shapes), cycle(MODELS), cycle(AUCS))
    for (design, (m, n)), shape, kind, auc in grid:
        name = f"{shape} {auc} ({m}, {n}), {kind}{design and ', ' + design}"
        yield name, partial(trial, (Fresh if shape in FRESH else population)(shape, auc), design, m, n, kind)


_TUNED, _OTHERS = [(10, 10), (20, 200), (50, 50), (30, 1000), (300, 300)], [(15, 30), (25, 500), (200, 800)]
_FRESH = [(12, 60), (40, 600), (150, 150)]
CALIBRATION_STUDIES = {
    "calibration": ("Calibration", partial(cells, _one, SHAPES, _TUNED)),
    "other-calibration": ("Calibration, on other shapes", partial(cells, _one, HELD_OUT, _OTHERS)),
    "fresh-calibration": ("Calibration, on fresh shapes", partial(cells, _one, FRESH, _FRESH)),
    "mean-calibration": (f"Calibration, the mean of {GROUPS} groups", partial(cells, _of_groups, FRESH, _FRESH[:1])),
    "calibration-tests": ("Tests of calibration between equal models", partial(cells, _two, FRESH, _FRESH[:2])),
}
