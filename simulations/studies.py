"""The cells of the coverage simulation. A cell is a function that draws one sample and yields what it estimates."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import cycle, product
from typing import Any

import numpy as np
from samples import CLUSTERS, WEIGHTS, prevalence, sample
from shapes import SHAPES, Population

import cutline

Trial = Iterator[tuple[str, Any, float]]  # a name, an estimate or a pair, and the truth
Cells = Iterator[tuple[str, Callable[[np.random.Generator], Trial]]]

SIZES = [(10, 10), (20, 200), (50, 50), (30, 1000), (200, 20), (300, 300)]
AUCS = [0.6, 0.8, 0.95]
PARTIAL = cutline.partial_auc(0.2)
OF_RANKING = {"AUC": "auc", "average precision": "ap", "partial AUC to 0.2": PARTIAL, "KS": "ks"}
AT_THRESHOLD = {
    "recall": "recall",
    "precision": "precision",
    "accuracy": "accuracy",
    "F1": "f1",
    "Youden's J": "youden",
    "MCC": "mcc",
    "kappa": "kappa",
    "LR+": "lr+",
    "LR-": "lr-",
    "net benefit": cutline.net_benefit(0.2),
}
PAIRED_RESAMPLES = 200  # fewer than the default, to save time
population = cache(Population)


@cache
def truths(people: Population, share: float, strict: bool) -> tuple[float, cutline.Counts, dict[str, float]]:
    """A threshold, which is the best for Youden's J or else has a fall-out near 5%; its table; and every true value."""
    candidates = np.unique(people.negatives[1000:-1000:500])[1:]
    recall, fallout = people.rates(candidates)
    best = np.argmin(abs(fallout - 0.05) if strict else fallout - recall)
    tp, fp = share * recall[best], (1 - share) * fallout[best]
    table = cutline.Counts(tp=tp, fp=fp, fn=share - tp, tn=1 - share - fp)
    areas = people.true_auc(), people.average_precision(share), people.partial_auc(0.2), people.ks()
    values = dict(zip(OF_RANKING, areas)) | {name: table.value(metric) for name, metric in AT_THRESHOLD.items()}
    return candidates[best], table, values


def one_sample(people: Population, design: str, m: int, n: int, strict: bool, random: np.random.Generator) -> Trial:
    threshold, table, true = truths(people, prevalence(design, m, n), strict)
    positive, (normal,), options = sample(random, design, m, n)
    evaluation = cutline.evaluate(positive, people.scores(positive, normal), **options)
    point = evaluation.at(threshold)
    for result, metrics in ((evaluation, OF_RANKING), (point, AT_THRESHOLD)):
        for name, metric in metrics.items():
            yield name, result.estimate(metric), true[name]
    yield "PPV at 5% prevalence", point.at_prevalence(0.05).estimate("ppv"), table.at_prevalence(0.05).ppv
    amounts = cutline.cost(tp=5, fp=5, fn=random.lognormal(4, 1, len(positive)))
    yield "cost by row", point.estimate(amounts), point.total * (5 * table.flagged + np.exp(4.5) * table.fn)


def _grid(designs: tuple[str, ...], sizes: list[tuple[int, int]]) -> Iterator[tuple[str, Population, str, int, int]]:
    """Every design, size and AUC, with the shapes in turn."""
    for shape, (design, (m, n), auc) in zip(cycle(SHAPES), product(designs, sizes, AUCS)):
        yield f"{shape} {auc} ({m}, {n}){design and ', ' + design}", population(shape, auc), design, m, n


def one_model(designs: tuple[str, ...], sizes: list[tuple[int, int]]) -> Cells:
    for strict, (name, *cell) in zip(cycle((False, True)), _grid(designs, sizes)):
        yield name, partial(one_sample, *cell, strict)


@cache
def _losses(people: Population, share: float, sharpness: float) -> dict[str, float]:
    of_positives, of_negatives = (
        people.probabilities(s, share, sharpness) for s in (people.positives, people.negatives)
    )
    gaps = sum(
        np.bincount((p * 10).astype(int).clip(max=9), weight * (p - outcome), 10) / len(p)
        for p, weight, outcome in ((of_positives, share, 1), (of_negatives, 1 - share, 0))
    )
    return {
        "brier": share * np.mean((1 - of_positives) ** 2) + (1 - share) * np.mean(of_negatives**2),
        "log_loss": -share * np.mean(np.log(of_positives)) - (1 - share) * np.mean(np.log1p(-of_negatives)),
        "ece": 0.0 if sharpness == 1 else abs(gaps).sum(),
    }


def _probabilities(people: Population, design: str, m: int, n: int, sharpness: float, random: Any) -> Trial:
    share, (positive, (normal,), options) = prevalence(design, m, n), sample(random, design, m, n)
    scores = people.probabilities(people.scores(positive, normal), share, sharpness)
    evaluation = cutline.evaluate(positive, scores, **options)
    for metric, true in _losses(people, share, sharpness).items():
        yield {"brier": "Brier score", "log_loss": "log loss", "ece": "ECE"}[metric], evaluation.estimate(metric), true


def probabilities() -> Cells:
    plain = product([""], SIZES[:4] + SIZES[5:], AUCS[1:], (0.5, 1, 1.5))
    others = product((WEIGHTS[0], CLUSTERS[0]), [(10, 10), (50, 50)], [0.8], (1, 1.5))
    for design, (m, n), auc, sharpness in (*plain, *others):
        name = f"{auc} ({m}, {n}), logits times {sharpness}{design and ', ' + design}"
        yield name, partial(_probabilities, population("equal", auc), design, m, n, sharpness)


def _two_models(
    people: tuple[Population, Population], design: str, m: int, n: int, alike: float, every: bool, random: Any
) -> Trial:
    (a_at, _, a_true), (b_at, _, b_true) = (truths(one, prevalence(design, m, n), False) for one in people)
    positive, normals, options = sample(random, design, m, n, 2, alike)
    scores = {name: one.scores(positive, normal) for name, one, normal in zip("ab", people, normals)}
    at, compare = {"a": a_at, "b": b_at}, partial(cutline.compare, resamples=PAIRED_RESAMPLES, **options)
    found = {"AUC": compare(positive, scores)}
    if every:
        found["average precision"] = compare(positive, scores, "ap")
        found["accuracy"] = compare(positive, scores, "accuracy", at=at)
        found["F1"] = compare(positive, scores, "f1", at=at)
    for name, comparison in found.items():
        yield f"paired {name}", comparison.pair("a", "b"), a_true[name] - b_true[name]
    if every:
        other = sample(random, design, m, n)
        joined = {
            key: None if given is None else np.append(given, other.options[key] + (key == "cluster") * (m + n))
            for key, given in options.items()
        }
        both = np.append(scores["a"], people[1].scores(other.positive, other.normals[0]))
        by = np.repeat([0, 1], [len(positive), len(other.positive)])
        groups = cutline.evaluate_groups(np.append(positive, other.positive), both, by, **joined)
        yield "AUC between groups", groups.compare().pair(0, 1), a_true["AUC"] - b_true["AUC"]


def two_models(equal: bool) -> Cells:
    """Every cell compares AUC, and every other one the rest too. Equal models differ in their noise alone."""
    grid = (*_grid(("",), SIZES[:4] + SIZES[5:]), *_grid((WEIGHTS[2], CLUSTERS[0]), [(10, 10), (50, 50)]))
    for index, (name, people, design, m, n) in enumerate(grid):
        alike = (0.3, 0.6, 0.9, 0.6)[index % 4]
        rival = people if equal else population("equal", people.auc - 0.05)
        yield f"{name}, correlation {alike}", partial(_two_models, (people, rival), design, m, n, alike, index % 2 == 0)


def _class_scores(random: Any, shares: tuple[float, ...], strength: float, rows: int, block: int = 1) -> Any:
    """Rows come in blocks that share their class and half of their noise. Each class is easier than the last."""
    cluster = np.arange(rows * block) // block
    true = random.choice(len(shares), rows, p=shares)[cluster]
    noise = random.standard_normal((rows, len(shares)))[cluster] + random.standard_normal((len(true), len(shares)))
    return true, noise / np.sqrt(2) + np.diag(strength * np.linspace(0.8, 1.2, len(shares)))[true], cluster


def _of_classes(result: Any, estimate: bool) -> dict[str, Any]:
    names = {"accuracy": None, "kappa": None, "mcc": None, "top_2": None, "log_loss": None, "auc_one_vs_one": None}
    wanted = [*names.items(), *product(("precision", "recall", "f1", "auc"), ["macro"]), ("f1", "weighted")]

    def value(metric: str, average: str | None) -> float:
        if average:
            return result.average(metric, average)
        return (
            result.top_k(2)
            if metric == "top_2"
            else getattr(result.confusion if metric in ("kappa", "mcc") else result, metric)
        )

    read = result.estimate if estimate else value
    return {f"{average or ''} {metric}".strip().replace("_", " "): read(metric, average) for metric, average in wanted}


@cache
def _class_truths(shares: tuple[float, ...], strength: float) -> dict[str, float]:
    """From half a million rows, whose own error is a small part of any interval here."""
    true, scores, _ = _class_scores(np.random.default_rng(0), shares, strength, 500_000)
    return _of_classes(cutline.evaluate_multiclass(true, scores, logits=True), False)


def _classes(shares: tuple[float, ...], strength: float, rows: int, design: str, random: Any) -> Trial:
    true, scores, cluster = _class_scores(random, shares, strength, rows, 4 if design == "clusters" else 1)
    if np.bincount(true, minlength=len(shares)).min() < 2:
        return
    options = {"clusters": {"cluster": cluster}, "weights": {"sample_weight": random.lognormal(0, 0.6, len(true))}}
    result = cutline.evaluate_multiclass(true, scores, logits=True, **options.get(design, {}))
    truth = _class_truths(shares, strength)
    for name, estimate in _of_classes(result, True).items():
        yield name, estimate, truth[name]


def classes() -> Cells:
    three, rare, eight = (1 / 3,) * 3, (0.7, 0.2, 0.05, 0.05), (1 / 8,) * 8
    cells = [(three, 30, ""), (three, 300, ""), (rare, 200, ""), (eight, 80, "")]
    for (shares, rows, design), strength in product(
        [*cells, (three, 60, "weights"), (three, 45, "clusters")], (1, 2.5)
    ):
        name = f"{len(shares)} classes, {rows} {design or 'rows'}, strength {strength}".replace(
            "weights", "weighted rows"
        )
        yield name, partial(_classes, shares, strength, rows, design)


TUNED_STUDIES: dict[str, tuple[str, Callable[[], Cells]]] = {
    "rows": ("Independent rows", partial(one_model, ("",), SIZES)),
    "weights": ("Sampling weights", partial(one_model, WEIGHTS, [(10, 10), (50, 200)])),
    "clusters": ("Clusters", partial(one_model, CLUSTERS, [(10, 10), (40, 60)])),
    "probabilities": ("Probabilities", probabilities),
    "classes": ("Several classes", classes),
    "differences": ("Differences", partial(two_models, False)),
    "tests": ("Tests between equal models", partial(two_models, True)),
}
