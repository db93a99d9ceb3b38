"""Seeded labels and scores of many shapes, and the containers that users keep them in."""

from functools import cache, lru_cache

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import torch
from scipy.special import expit, softmax
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.neural_network import MLPClassifier


def logits(rows, prevalence=0.3):
    rng = np.random.default_rng(rows)
    y = (rng.random(rows) < prevalence).astype(np.int64)
    y[:4] = 0, 1, 0, 1
    return y, rng.normal(size=rows) + y


def features(rows, seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(rows, 4)).astype(np.float32)
    return x, (x[:, 0] * x[:, 1] + np.sin(2 * x[:, 2]) + x[:, 3] + rng.logistic(0, 0.3, rows) > 1).astype(np.int64)


@cache
def fitted(kind):
    model = {
        "forest": RandomForestClassifier(30, n_jobs=-1, random_state=0),
        "boosted": HistGradientBoostingClassifier(max_iter=40, random_state=0),
        "network": MLPClassifier((24,), alpha=0, solver="lbfgs", max_iter=2000, random_state=0),
    }[kind]
    return model.fit(*features({"forest": 1000, "boosted": 20_000, "network": 200}[kind], 0))  # the network overfits


def predicted(kind, rows):
    x, y = features(rows, 1)
    model = fitted(kind)
    predict = model.decision_function if kind == "boosted" else lambda part: model.predict_proba(part)[:, 1]
    return y, np.concatenate([predict(part) for part in np.array_split(x, rows // 200_000 + 1)])


def changed(change, prevalence=0.3):
    def shape(rows):
        y, scores = logits(rows, prevalence)
        return y, change(scores)

    return shape


def ordered(step):
    def shape(rows):
        y, scores = logits(rows)
        order = scores.argsort()[::step]
        return y[order], expit(scores[order])

    return shape


SHAPES = {
    "probabilities": changed(expit),
    "float32": changed(lambda scores: expit(scores).astype(np.float32)),
    "logits": logits,
    "rounded": changed(lambda scores: expit(scores).round(3)),
    "saturated": changed(lambda scores: expit(12 * scores)),
    "clumped": changed(lambda scores: scores.round() + 1e-9 * scores),
    "half zeros": changed(lambda scores: (scores - 0.3).clip(0)),
    "forest votes": lambda rows: predicted("forest", rows),
    "boosted logits": lambda rows: predicted("boosted", rows),
    "overconfident network": lambda rows: predicted("network", rows),
    "ascending": ordered(1),
    "descending": ordered(-1),
    "all equal": changed(lambda scores: np.full_like(scores, 0.5)),
    "far outliers": changed(lambda scores: np.where(abs(scores) > 4.5, scores * 1e200, scores)),
    "1 positive in 10,000": changed(lambda scores: expit(scores - 9), prevalence=1e-4),
}


@lru_cache(maxsize=2)
def binary(shape, rows):
    return SHAPES[shape](rows)


def weights(rows):
    return np.random.default_rng(2).exponential(size=rows)


def hard_labels(rows, classes):
    rng = np.random.default_rng(classes)
    true = rng.integers(0, classes, rows)
    return true, np.where(rng.random(rows) < 0.7, true, rng.integers(0, classes, rows))


def class_scores(rows, classes):
    rng = np.random.default_rng(classes)
    y, scores = rng.permutation(rows) % classes, rng.normal(size=(rows, classes)).astype(np.float32)
    scores[np.arange(rows), y] += 2
    return y, softmax(scores, axis=1)


CONTAINERS = {
    "NumPy": np.asarray,
    "lists": np.ndarray.tolist,
    "pandas": pd.Series,
    "Polars": pl.Series,
    "Arrow": pa.array,
    "torch": torch.from_numpy,
}
WORDS = {
    "NumPy text": np.asarray,
    "lists of text": np.ndarray.tolist,
    "pandas text": lambda words: pd.Series(words.tolist()),
    "pandas objects": lambda words: pd.Series(words.tolist(), dtype=object),
    "pandas categories": lambda words: pd.Series(words.tolist(), dtype="category"),
    "Polars text": lambda words: pl.Series(words.tolist()),
}
