"""Ways to sample rows: independently, with sampling weights, or in clusters."""

from typing import Any, NamedTuple

import numpy as np
from shapes import labels

WITHIN_CLUSTERS = 0.5  # the correlation of two rows of one cluster
WEIGHTS = ("uneven", "negatives 1 in 20", "high scores oversampled")
CLUSTERS = ("5 rows, one label", "5 rows, mixed labels", "1 to 15 rows, one label")
WEIGHTED_CLUSTERS = "weighted clusters"  # 1 to 15 rows of one label and one weight, and negatives 1 in 20


class Sample(NamedTuple):
    positive: np.ndarray
    normals: np.ndarray  # a line of standard normal variables for each model
    options: dict[str, Any]  # `sample_weight` or `cluster`


def prevalence(design: str, m: int, n: int) -> float:
    return m / (m + n * (20 if design in ("negatives 1 in 20", WEIGHTED_CLUSTERS) else 1))


def sample(random: np.random.Generator, design: str, m: int, n: int, models: int = 1, alike: float = 0.0) -> Sample:
    """About m positive and n negative rows, or clusters. `alike` is the correlation between the models."""

    def normals(rows: int) -> np.ndarray:
        shared, own = random.standard_normal(rows), random.standard_normal((models, rows))
        return np.sqrt(alike) * shared + np.sqrt(1 - alike) * own

    if design == WEIGHTED_CLUSTERS:
        positive, drawn, options = sample(random, CLUSTERS[2], m, n, models, alike)
        weights = random.lognormal(0, 0.5, m + n)[options["cluster"]] * np.where(positive, 1, 20)
        return Sample(positive, drawn, options | {"sample_weight": weights})
    if design in CLUSTERS:
        sizes = random.geometric(0.25, m + n).clip(max=15) if design.startswith("1 to") else np.full(m + n, 5)
        cluster = np.repeat(np.arange(m + n), sizes)
        positive = labels(random, 5 * m, 5 * n) if "mixed" in design else labels(random, m, n)[cluster]
        mixed = np.sqrt(WITHIN_CLUSTERS) * normals(m + n)[:, cluster]
        return Sample(positive, mixed + np.sqrt(1 - WITHIN_CLUSTERS) * normals(len(cluster)), {"cluster": cluster})
    if design == "high scores oversampled":
        positive, drawn = labels(random, 2 * m, 2 * n), normals(2 * (m + n))
        chance = np.where(drawn[0] > 0, 0.75, 0.25)
        kept = random.random(len(positive)) < chance
        if not 2 <= positive[kept].sum() <= kept.sum() - 2:
            return sample(random, design, m, n, models, alike)
        return Sample(positive[kept], drawn[:, kept], {"sample_weight": 1 / chance[kept]})
    positive = labels(random, m, n)
    weights = {"uneven": random.lognormal(0, 0.6, m + n), "negatives 1 in 20": np.where(positive, 1.0, 20.0)}
    return Sample(positive, normals(m + n), {"sample_weight": weights.get(design)})
