"""Operating points and bands. The methods were chosen on `SHAPES`, and are reported on `HELD_OUT`."""

from collections.abc import Callable
from functools import cache, partial
from itertools import cycle, product
from types import SimpleNamespace
from typing import Any

import numpy as np
from samples import CLUSTERS, WEIGHTED_CLUSTERS, WEIGHTS, prevalence, sample
from scipy.special import expit
from shapes import HELD_OUT, SHAPES, Population
from studies import Cells, Trial, population

import cutline

Plan = tuple[dict[str, Any], tuple[float, ...], list[tuple[str, int, int]]]  # shapes, AUCs, and designs with sizes
CHOSEN_ON: Plan = (
    SHAPES,
    (0.75, 0.95),
    [
        *(("", m, n) for m, n in [(30, 40), (40, 1000), (300, 60), (500, 3000)]),
        *((design, 100, 600) for design in WEIGHTS),
        *((design, 40, 120) for design in CLUSTERS),
    ],
)
REPORTED_ON: Plan = (
    HELD_OUT,
    (0.7, 0.85, 0.97),
    [
        *(("", m, n) for m, n in [(45, 70), (80, 4000), (600, 400)]),
        (WEIGHTS[0], 200, 900),
        (WEIGHTS[2], 70, 150),
        (CLUSTERS[1], 20, 100),
        (WEIGHTED_CLUSTERS, 70, 300),
    ],
)
MEMBERS = 6
BETWEEN_GROUPS = ("recall at fall-out 0.1", "equal error rate")
ALONG = np.linspace(0.05, 0.95, 7)


def _cells(trial: Callable[..., Trial], plan: Plan, every: int = 1) -> Cells:
    """Of the grid of designs and AUCs, one cell in `every`, on a diagonal."""
    shapes, aucs, designs = plan
    grid = [cell for place, cell in enumerate(product(designs, aucs)) if place % every == place // len(aucs) % every]
    for shape, ((design, m, n), auc) in zip(cycle(shapes), grid):
        name = f"{shape} {auc} ({m}, {n}){design and ', ' + design}"
        yield name, partial(trial, population(shape, auc), design, m, n)


def _precision_at(people: Population, share: float, recalls: Any) -> Any:
    recall, fallout = people.roc
    found = share * recalls
    return found / (found + (1 - share) * np.interp(recalls - 1e-9, recall, fallout))


@cache
def _truths(people: Population, design: str, m: int, n: int) -> dict[str, tuple[str, float]]:
    """For each quantity that a sample of this size can bound: its key, and its true value."""
    (recall, fallout), share = people.roc, prevalence(design, m, n)
    flagged = share * recall + (1 - share) * fallout
    precision = share * recall[1:] / flagged[1:]
    wanted, top = round(float(_precision_at(people, share, 0.6)) - 0.005, 2), round(share / 2, 5)
    found = {
        f"recall at fall-out {rate}": (f"recall@fpr={rate}", np.interp(rate + 1e-9, fallout, recall))
        for rate in (0.1, 0.01, 0.001)
        if n * rate >= 3
    }
    return found | {
        "specificity at sensitivity 0.9": ("specificity@sensitivity=0.9", 1 - np.interp(0.9 - 1e-9, recall, fallout)),
        "precision at recall 0.8": ("precision@recall=0.8", _precision_at(people, share, 0.8)),
        "precision of the top rows": (
            f"precision@flagged_share={top}",
            min(share * np.interp(top, flagged, recall) / top, 1),
        ),
        "recall at a precision": (f"recall@precision={wanted}", recall[1:][precision >= wanted].max(initial=0)),
        "equal error rate": ("eer", np.interp(1, recall + fallout, fallout)),
    }


def _one_model(people: Population, design: str, m: int, n: int, random: np.random.Generator) -> Trial:
    positive, (normal,), options = sample(random, design, m, n)
    evaluation = cutline.evaluate(positive, people.scores(positive, normal), **options)
    for name, (key, true) in _truths(people, design, m, n).items():
        yield name, evaluation.estimate(key), round(true, 9)


def _averages(people: Population, design: str, m: int, n: int, random: np.random.Generator) -> Trial:
    """Groups split one sample by row. Labels share their rows and some of their noise."""
    positive, (normal,), options = sample(random, design, MEMBERS * m, MEMBERS * n)
    by = random.integers(MEMBERS, size=len(positive))
    groups = cutline.evaluate_groups(positive, people.scores(positive, normal), by, **options)
    positive, normals, options = sample(random, design, m, n, 3, 0.4)
    scores = np.transpose([people.scores(positive, normal) for normal in normals])
    labels = cutline.evaluate_multilabel(np.tile(positive, (3, 1)).T, scores, **options)
    truths = _truths(people, design, m, n)
    for name in ("recall at fall-out 0.1", "precision at recall 0.8", "recall at a precision", "equal error rate"):
        key, true = truths[name]
        yield f"macro {name}, over groups", groups.estimate(key), true
        yield f"macro {name}, over labels", labels.estimate(key), true
        yield f"micro {name}, over labels", labels.estimate(key, "micro"), true


def _equal_models(people: Population, design: str, m: int, n: int, random: np.random.Generator) -> Trial:
    alike = 0.0 if design == WEIGHTS[2] else random.choice([0.5, 0.9, 0.99])
    positive, normals, options = sample(random, design, m, n, 3, alike)
    scores = {name: people.scores(positive, normal) for name, normal in zip("ab", normals[1:])}
    groups = cutline.evaluate_groups(positive, scores["a"], np.arange(len(positive)) % 2, **options)
    for name, (key, _) in _truths(people, design, m, n).items():
        paired = cutline.compare(positive, scores, key, direction="higher", **options)
        yield f"paired {name}", paired.pair("a", "b"), 0.0
        if name in BETWEEN_GROUPS:
            yield f"{name} between groups", groups.compare(key).pair(0, 1), 0.0


def _bands(people: Population, design: str, m: int, n: int, random: np.random.Generator) -> Trial:
    """Every point of a band counts, so the coverage is the mean along the curve."""
    positive, (normal,), options = sample(random, design, m, n)
    (recall, fallout), share, centre = (
        people.roc,
        prevalence(design, m, n),
        people.positives[len(people.positives) // 4],
    )
    evaluation = cutline.evaluate(positive, expit(people.scores(positive, normal) - centre - 1), **options)
    risks = ALONG * 0.6
    found, alarms = people.rates(np.log(risks / (1 - risks)) + centre + 1)
    curves = {
        "roc": (ALONG**2, np.interp(ALONG**2 + 1e-9, fallout, recall)),
        "pr": (ALONG, _precision_at(people, share, ALONG)),
        "decision": (risks, share * found - (1 - share) * alarms * risks / (1 - risks)),
    }
    for kind, (at, truths) in curves.items():
        band = evaluation.band(kind, at)
        for low, high, true in zip(band.low, band.high, truths):
            yield f"{kind} band", SimpleNamespace(low=low, high=high), round(true, 9)


OPERATING_STUDIES: dict[str, tuple[str, Callable[[], Cells]]] = {
    f"{name}{held}{kind}": (f"{title}{where}", partial(_cells, trial, plan, every))
    for name, kind, title, trial, every in (
        ("operating", "", "Operating points", _one_model, 1),
        ("operating-averages", "", "Averages of operating points", _averages, 3),
        ("operating", "-tests", "Tests of operating points between equal models", _equal_models, 3),
        ("bands", "", "Bands", _bands, 1),
    )
    for held, where, plan in (("", "", CHOSEN_ON), ("-held-out", ", on other shapes and sizes", REPORTED_ON))
}
