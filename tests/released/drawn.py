"""Seeded samples. NumPy never changes the stream of `RandomState`, and rounding hides the last bits of `exp`."""

from typing import NamedTuple
from zlib import crc32

import numpy as np

DESIGNS = ("plain", "counts", "weights", "clusters", "weighted clusters")
MIXED_DESIGNS = ("weighted counts", "counted clusters")

# Positives, negatives, and the distance between their scores in standard deviations.
BINARY = {
    "small": (10, 10, 1.2),
    "few errors": (25, 40, 3.2),
    "perfect": (10, 12, 9.0),
    "rare": (8, 600, 1.8),
    "few negatives": (200, 24, 0.9),
    "ties": (60, 90, 1.2),
    "medium": (120, 200, 1.4),
    "backwards": (20, 25, -1.0),
    "tiny": (2, 3, 0.5),
    "one positive": (1, 15, 1.0),
    "large": (600, 1400, 2.2),
    "mostly positive": (2400, 700, 0.6),
}

# The rows of each class, and the lead of a row's own class.
CLASSES = {
    "small": ((10, 10, 10), 1.3),
    "few errors": ((15, 20, 25), 3.2),
    "perfect": ((6, 8, 7), 9.0),
    "rare": ((140, 40, 8, 4), 2.0),
    "medium": ((90, 70, 50, 40), 1.5),
    "backwards": ((12, 12, 12), -0.6),
    "lone class": ((14, 12, 1), 2.0),
    "one large class": ((60, 3, 3), 2.5),
}


def stream(name):
    return np.random.RandomState(crc32(name.encode()))


def probability(logit):
    return (1 / (1 + np.exp(-logit))).round(6).clip(1e-6, 1 - 1e-6)


def options(design, random, order):
    """The keywords of a design. Clusters have uneven sizes, and hold rows that are mostly near in `order`."""
    rows = len(order)
    counts, weights = random.randint(1, 5, rows), random.lognormal(0, 0.7, rows).round(3)
    place = np.argsort(np.argsort(order + random.normal(0, 0.2 * np.std(order), rows).round(6), kind="stable"))
    cluster = np.repeat(np.arange(rows), random.randint(1, 6, rows))[place]
    return {
        "plain": {},
        "counts": {"counts": counts},
        "weights": {"sample_weight": weights},
        "clusters": {"cluster": cluster},
        "weighted clusters": {"sample_weight": weights, "cluster": cluster},
        "weighted counts": {"sample_weight": weights, "counts": counts},
        "counted clusters": {"counts": counts, "cluster": cluster},
    }[design]


class Binary(NamedTuple):
    y: np.ndarray
    score: np.ndarray
    rival: np.ndarray  # a weaker model
    twin: np.ndarray  # a model that is nearly the same
    amount: np.ndarray
    group: np.ndarray
    options: dict


def binary(name, design="plain"):
    positives, negatives, distance = BINARY[name]
    random, rows = stream(name), positives + negatives
    y = random.permutation(rows) < positives
    noise = random.normal(size=(3, rows))
    logit = noise[0] + distance * (y - 0.5)
    logits = [logit, 0.6 * logit + 0.8 * noise[1], logit + 0.15 * noise[2]]
    scores = [probability(1.3 * (each.round().clip(-2, 2) if name == "ties" else each) + 0.1) for each in logits]
    amount = random.lognormal(3, 1, rows).round(2)
    group = np.array(["a", "b", "c"])[random.choice(3, rows, p=[0.5, 0.3, 0.2])]
    return Binary(y, *scores, amount, group, options(design, random, scores[0] + 0.3 * y))


class Classes(NamedTuple):
    y: np.ndarray
    scores: np.ndarray
    rival: np.ndarray  # the predicted classes of a weaker model
    options: dict


def classes(name, design="plain"):
    sizes, lead = CLASSES[name]
    random = stream(f"classes {name}")
    y = random.permutation(np.repeat(np.arange(len(sizes)), sizes))
    logits = random.normal(size=(len(y), len(sizes))) + lead * np.eye(len(sizes))[y]
    scores = (np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True)).round(9)
    rival = (logits + random.normal(size=logits.shape)).argmax(axis=1)
    return Classes(y, scores, rival, options(design, random, y + 2 * scores[np.arange(len(y)), y]))


def labels(rows, design="plain"):
    """Three labels a row, whose truths and errors go together: the truths, the scores and the design's keywords."""
    random = stream(f"labels {rows}")
    y = random.normal(size=(rows, 1)) + random.normal(size=(rows, 3)) > [0, 0.5, 1.2]
    shared = random.normal(size=(rows, 1))
    scores = probability(0.7 * shared + 0.7 * random.normal(size=(rows, 3)) + [1.2, 1.8, 2.5] * (y - 0.5))
    return y, scores, options(design, random, scores.sum(axis=1))
