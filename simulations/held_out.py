"""A check on shapes, sizes, designs and quantities that were kept apart while the methods were chosen."""

from collections.abc import Callable
from functools import partial
from itertools import cycle, product

import numpy as np
from samples import WEIGHTED_CLUSTERS, prevalence, sample
from scipy.special import expit
from shapes import HELD_OUT, Population
from studies import PAIRED_RESAMPLES, PARTIAL, Cells, Trial, one_sample, population, truths

import cutline

DESIGNS = [("", 14, 35), ("", 80, 3000), ("", 400, 45), (WEIGHTED_CLUSTERS, 15, 25), (WEIGHTED_CLUSTERS, 60, 150)]
MEMBERS = 3


def _cells(trial: Callable[..., Trial], aucs: tuple[float, ...]) -> Cells:
    grid = zip(cycle(HELD_OUT), cycle((False, True, True)), product(aucs, DESIGNS))
    for shape, strict, (auc, (design, m, n)) in grid:
        name = f"{shape} {auc} ({m}, {n}){design and ', ' + design}"
        yield name, partial(trial, population(shape, auc), design, m, n, strict)


def _averages(people: Population, design: str, m: int, n: int, strict: bool, random: np.random.Generator) -> Trial:
    """Groups split one sample by row, so its clusters span them. Labels share their rows and much of their noise."""
    threshold, _, true = truths(people, prevalence(design, m, n), strict)
    positive, normals, options = sample(random, design, MEMBERS * m, MEMBERS * n, MEMBERS, 0.6)
    scores = np.array([people.scores(positive, normal) for normal in normals])
    groups = cutline.evaluate_groups(positive, scores[0], random.integers(MEMBERS, size=len(positive)), **options)
    labels = cutline.evaluate_multilabel(np.tile(positive, (MEMBERS, 1)).T, scores.T, **options)
    for noun, members, average in (
        ("groups", groups, "macro"),
        ("labels", labels, "macro"),
        ("labels", labels, "micro"),
    ):
        yield f"{average} AUC over {noun}", members.estimate("auc", average), true["AUC"]
        for name in ("recall", "F1"):
            yield f"{average} {name} over {noun}", members.at(threshold).estimate(name, average), true[name]


def _equal_models(people: Population, design: str, m: int, n: int, strict: bool, random: np.random.Generator) -> Trial:
    threshold = truths(people, prevalence(design, m, n), strict)[0]
    positive, normals, options = sample(random, design, m, n, 2, 0.7)
    scores = {name: people.scores(positive, normal) for name, normal in zip("ab", normals)}
    compare = partial(cutline.compare, positive, resamples=PAIRED_RESAMPLES, **options)
    chances = {name: expit(score - 2) for name, score in scores.items()}
    amounts = cutline.cost(tp=5, fp=5, fn=random.lognormal(4, 1, len(positive)))
    found = {
        "AUC": compare(scores),
        "partial AUC": compare(scores, PARTIAL, "influence"),
        "log loss": compare(chances, "log_loss", "influence"),
        "recall": compare(scores, "recall", at=threshold),
        "MCC": compare(scores, "mcc", "influence", at=threshold),
        "cost by row": compare(scores, amounts, "influence", at=threshold),
    }
    for name, comparison in found.items():
        yield f"paired {name}", comparison.pair("a", "b"), 0.0
    groups = cutline.evaluate_groups(positive, scores["a"], np.arange(len(positive)) % 2, **options)
    yield "recall between groups", groups.compare("recall", at=threshold).pair(0, 1), 0.0


HELD_OUT_STUDIES: dict[str, tuple[str, Callable[[], Cells]]] = {
    "held-out": ("Other shapes and sizes", partial(_cells, one_sample, (0.7, 0.9))),
    "held-out-averages": ("Averages over groups and labels", partial(_cells, _averages, (0.85,))),
    "held-out-tests": ("Other tests between equal models", partial(_cells, _equal_models, (0.85,))),
}
