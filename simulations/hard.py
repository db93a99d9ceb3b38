"""Populations in which a plain interval fails: many small classes, rare events, and mislabelled rows."""

from functools import cache, partial
from itertools import product
from typing import Any

import numpy as np
from samples import sample
from scipy.special import expit
from shapes import Population
from studies import Cells, Trial, population

import cutline

AVERAGES = ("macro_precision", "macro_recall", "macro_f1", "weighted_f1")


@cache
def _joint(classes: int, tail: float, accuracy: float) -> tuple[np.ndarray, dict[str, float]]:
    """The cells' running chance. Sizes fall as a power, small classes are harder, and errors go to large ones."""
    shares = np.arange(1, classes + 1) ** -tail
    shares, recalls = shares / shares.sum(), accuracy + 0.1 * np.linspace(1, -1, classes)
    errors = shares * (1 - np.eye(classes))
    joint = shares[:, None] * (np.diag(recalls) + (1 - recalls)[:, None] * errors / errors.sum(axis=1, keepdims=True))
    whole = cutline.confusion(*np.indices(joint.shape).reshape(2, -1), sample_weight=joint.ravel())
    return joint.cumsum(), {key: whole.value(key) for key in AVERAGES}


def _small_classes(classes: int, rows: int, tail: float, accuracy: float, random: Any) -> Trial:
    joint, truth = _joint(classes, tail, accuracy)
    true, predicted = np.divmod(joint.searchsorted(random.random(rows)), classes)
    found = cutline.confusion(true, predicted)
    for key in AVERAGES:
        yield key.replace("_", " "), found.estimate(key), truth[key]


def small_classes() -> Cells:
    sizes = [(20, 200, 0.0), (100, 1000, 0.0), (100, 1000, 1.0), (100, 5000, 1.0), (300, 1500, 0.0), (1000, 5000, 0.0)]
    for (classes, rows, tail), accuracy in product(
        [*sizes, (300, 1500, 1.0), (1000, 10_000, 1.0), (1000, 2000, 1.0)], (0.5, 0.8)
    ):
        name = f"{classes:,} {'long-tailed' if tail else 'even'} classes, {rows:,} rows, recall near {accuracy}"
        yield name, partial(_small_classes, classes, rows, tail, accuracy)


def _rare_labels(labels: int, positives: int, auc: float, random: Any) -> Trial:
    people, truth = population("equal", auc), random.random((500, labels)) < positives / 500
    found = cutline.evaluate_multilabel(truth, people.scores(truth, random.standard_normal(truth.shape)))
    yield "macro average precision", found.estimate("macro_ap"), _true_precision(people, positives / 500)


@cache
def _true_precision(people: Population, prevalence: float) -> float:
    return people.average_precision(prevalence)


def rare_labels() -> Cells:
    for labels, positives, auc in product((5, 50), (3, 10, 40, 100), (0.75, 0.95)):
        yield f"{labels} labels, {positives} positives in 500, AUC {auc}", partial(_rare_labels, labels, positives, auc)


def _rare(rows: int, mean: float, random: Any) -> Trial:
    alarms = random.binomial(rows, mean / rows)
    yield "fall-out", cutline.Counts(tp=1, fn=1, fp=alarms, tn=rows - alarms).estimate("fallout"), mean / rows


def _mislabelled(people: Population, rows: int, flipped: float, random: Any) -> Trial:
    """The model is calibrated for the true classes, of which a share is then written down wrong."""
    positive, (normal,), _ = sample(random, "", rows // 2, rows // 2)
    scores = people.probabilities(people.scores(positive, normal), 0.5)
    found = cutline.evaluate(positive ^ (random.random(rows) < flipped), scores).estimate("log_loss")
    yield "log loss", found, _true_loss(people, flipped)


@cache
def _true_loss(people: Population, flipped: float) -> float:
    logits = people.shift * (people.positives - people.shift / 2)
    return float(-(1 - flipped) * np.log(expit(logits)).mean() - flipped * np.log(expit(-logits)).mean())


def rare_rows() -> Cells:
    for rows, mean in product((30, 1000), (0.1, 0.17, 0.5, 1.0, 2.0)):
        yield f"{mean} expected in {rows:,}", partial(_rare, rows, mean)
    for auc, rows, flipped in product((0.95, 0.995, 0.9999), (100, 300, 2000), (0.001, 0.01)):
        name = f"AUC {auc}, {rows:,} rows, {flipped:.1%} mislabelled"
        yield name, partial(_mislabelled, population("equal", auc), rows, flipped)


def _ordered(classes: int, rows: int, random: Any) -> tuple[np.ndarray, np.ndarray]:
    true = random.binomial(classes - 1, 0.4, rows)
    return true, np.rint(true + random.normal(0, 0.7, rows)).clip(0, classes - 1).astype(int)


def _tagged(labels: int, rows: int, random: Any) -> Any:
    truth = random.random((rows, labels)) < 0.3
    return cutline.evaluate_multilabel(truth, random.normal(size=truth.shape) + 1.5 * truth)


@cache
def _other_truths(width: int) -> dict[str, float]:
    random = np.random.default_rng(0)
    matrix, tags = cutline.confusion(*_ordered(width, 10**6, random)), _tagged(width, 200_000, random)
    kappas = {key: matrix.value(key) for key in ("linear_kappa", "quadratic_kappa")}
    return kappas | {"samples_auc": tags.value("samples_auc"), "samples_f1": tags.at(1).value("samples_f1")}


def _others(width: int, rows: int, random: Any) -> Trial:
    matrix, tags = cutline.confusion(*_ordered(width, rows, random), range(width)), _tagged(width, rows, random)
    for result, (key, truth) in zip((matrix, matrix, tags, tags.at(1)), _other_truths(width).items()):
        yield key.replace("_", " "), result.estimate(key), truth


def ordered_and_tagged() -> Cells:
    for width, rows in product((3, 6), (30, 100, 500)):
        yield f"{width} classes or labels, {rows} rows", partial(_others, width, rows)


HARD_STUDIES = {
    "small-classes": ("Many small classes", small_classes),
    "rare-rows": ("Rare events and mislabelled rows", rare_rows),
    "ordered": ("Weighted kappa, and averages over rows", ordered_and_tagged),
    "rare-labels": ("Rare labels", rare_labels),
}
