"""Do zones, cuts by label and cuts for groups keep their guarantees, and is the steady cut better? Prints Markdown.

    python simulations/decisions.py [steady|guarantees|intervals] [--replicates N] [--only REGEX]

The truth is always the population's value at the thresholds that were chosen.
"""

import argparse
import re
from functools import partial
from itertools import product

import numpy as np
from cuts import RESAMPLES, clustered, evaluation, plain, seeded, true_table, weighted
from shapes import Population

import cutline

DESIGNS = {"": plain, ", weights": weighted, ", clusters": clustered}
SHAPES = [("equal", 0.8), ("wide", 0.85), ("skewed", 0.9), ("hidden", 0.9), ("ordinal", 0.8)]
POPULATIONS = [Population(*each) for each in [*SHAPES, ("uniform", 0.8), ("lookalikes", 0.85), ("gumbel", 0.75)]]
STRONG = [Population("equal", 0.95), Population("wide", 0.9), Population("lookalikes", 0.92)]
LABELS, GROUPS, CONFIDENCE = 5, 4, 0.95


def line(name, *cells):
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def heading(*titles):
    print(f"| {' | '.join(titles)} |\n{'|---' * len(titles)}|")


# The steady cut

GOALS = {
    "Youden's J": ("youden", None, plain),
    "F1": ("f1", None, plain),
    "cost": (cutline.cost(fp=1, fn=3), None, plain),
    "Youden's J, weights": ("youden", None, weighted),
    "Youden's J, clusters": ("youden", None, clustered),
    "F1, at recall >= 0.7": ("f1", {"recall": 0.7}, plain),
}


def losses(goal, population, size, replicates, random):
    """How far the plain and the steady cut fall short of the population's best, on average."""
    objective, floors, design = goal
    sign = -1 if getattr(objective, "best", None) == "low" else 1

    def truth(recall, fallout):
        tp, fp = np.asarray(recall) / 2, np.asarray(fallout) / 2
        return sign * cutline.Counts(tp=tp, fp=fp, fn=0.5 - tp, tn=0.5 - fp).value(objective)

    samples = (evaluation(population, design, random, size, size) for _ in range(replicates))
    cuts = [
        [ev.best_threshold(objective, floors, steady=steady).threshold for steady in (False, True)] for ev in samples
    ]
    thresholds = np.nan_to_num(np.array(cuts, float), nan=np.inf)
    return np.nanmax(truth(*population.roc)) - truth(*population.rates(thresholds)).mean(axis=0)


def steady_table(only, replicates):
    sizes = (30, 100, 1000)
    heading("Goal", *(f"{size:,} a class" for size in sizes), "Worst cell")
    for name, goal in GOALS.items():
        if re.search(only, name):
            cells = product(sizes, POPULATIONS)
            found = [losses(goal, one, size, replicates, seeded(name, one, size)) for size, one in cells]
            by_size = np.reshape(found, (len(sizes), -1, 2)).mean(axis=1)
            ratios = [f"{steady / first:.2f} ({first:.4f} to {steady:.4f})" for first, steady in by_size]
            line(name, *ratios, f"{np.diff(found).max():+.4f}")


# Guarantees. Each job gives a way to choose, and whether what was chosen misses a floor in the population.


def misses(population, threshold, floors):
    truth = true_table(population, threshold, 1, 1, plain)
    return any(not truth.value(name) >= bound for name, bound in floors.items())


def zone(design, population, random, size):
    ev, floor = evaluation(population, design, random, size, size), 0.9

    def missed(confidence):
        found = ev.grey_zone(floor, floor, confidence)
        clear, flag = found.clear.threshold, found.flag.threshold
        return misses(population, clear, {"recall": floor}) or misses(population, flag, {"specificity": floor})

    return missed


def several_labels(design, population, random, size, shared=0.0, labels=LABELS, prevalence=0.5):
    """Labels of equal prevalence. The rows' weights, the clusters and a share of the noise are common to all."""
    rows = 2 * size
    cluster = np.repeat(np.arange(rows), random.integers(1, 6, rows) if design is clustered else 1)
    positive = (random.random((rows, labels)) < prevalence)[cluster]
    normal = random.standard_normal((len(cluster), labels))
    options = {}
    if design is clustered:
        normal, options = (normal + random.standard_normal((rows, labels))[cluster]) / np.sqrt(2), {"cluster": cluster}
    normal = np.sqrt(1 - shared) * normal + np.sqrt(shared) * random.standard_normal((rows, 1))[cluster]
    if design is weighted:  # rows whose first label's noise is low are sampled one in three
        heavy = random.random(rows) < 0.25
        flipped = (normal[:, 0] < 0) != heavy
        normal, options = np.where(flipped[:, None], -normal, normal), {"sample_weight": np.where(heavy, 3.0, 1.0)}
    return cutline.evaluate_multilabel(positive, population.scores(positive, normal), **options)


def by_label(floors, design, population, random, size):
    labels = several_labels(design, population, random, size)

    def missed(confidence):
        cuts = labels.best_threshold("specificity" if "recall" in floors else "recall", floors, confidence=confidence)
        return any(misses(population, threshold, floors) for threshold in cuts.thresholds.values())

    return missed


def several_groups(design, population, random, size, offsets):
    """A group's scores are all lower by its offset."""
    drawn = [design(random, size, size) for _ in offsets]
    group = np.repeat(np.arange(len(offsets)), [len(positive) for positive, _, _ in drawn])
    positive, normal = (np.concatenate([one[part] for one in drawn]) for part in (0, 1))
    options = {key: np.concatenate([one[2][key] for one in drawn]) for key in drawn[0][2]}
    if "cluster" in options:
        options["cluster"] = options["cluster"] * len(offsets) + group
    return cutline.evaluate_groups(positive, population.scores(positive, normal) - offsets[group], group, **options)


def by_group(floors, gap, design, population, random, size):
    offsets = gap * (np.arange(GROUPS) == 0)
    groups = several_groups(design, population, random, size, offsets)

    def missed(confidence):
        cut = groups.best_threshold("specificity" if "recall" in floors else "recall", floors, confidence=confidence)
        return any(misses(population, cut.threshold + offset, floors) for offset in offsets)

    return missed


def steady_floor(design, population, random, size):
    ev, floors = evaluation(population, design, random, size, size), {"recall": 0.9}
    return lambda sure: misses(population, ev.best_threshold("f1", floors, None, sure, steady=True).threshold, floors)


GUARANTEES = {
    "zone, both 0.9": (zone, POPULATIONS[:3]),
    "5 labels, recall >= 0.8": (partial(by_label, {"recall": 0.8}), STRONG),
    "5 labels, precision >= 0.7": (partial(by_label, {"precision": 0.7}), STRONG),
    "4 like groups, recall >= 0.8": (partial(by_group, {"recall": 0.8}, 0.0), STRONG),
    "4 groups, one weaker, recall >= 0.8": (partial(by_group, {"recall": 0.8}, 1.0), STRONG),
    "4 groups, one weaker, precision >= 0.7": (partial(by_group, {"precision": 0.7}, -1.0), STRONG),
    "steady, recall >= 0.9": (steady_floor, STRONG),
}


def outcome(missed, confidence):
    try:
        return missed(confidence)
    except cutline.InputError:
        return np.nan


def guarantees_table(only, replicates):
    heading("Decision", "Missed, plain", "Missed, guaranteed", "Worst", "Answered")
    for (name, (job, populations)), (suffix, design) in product(GUARANTEES.items(), DESIGNS.items()):
        if re.search(only, name := name + suffix):
            cells = []
            for population, size in product(populations, (150, 600)):
                random = seeded(name, population, size)
                samples = (job(design, population, random, size) for _ in range(replicates))
                cells.append([[outcome(missed, sure) for sure in (None, CONFIDENCE)] for missed in samples])
            unguarded, guarded = np.nan_to_num(cells).mean(axis=1).T
            answered = 1 - np.isnan(cells)[..., 1].mean()
            line(name, *(f"{share:.3f}" for share in (unguarded.mean(), guarded.mean(), guarded.max(), answered)))


# Intervals. Each job gives an estimate, the value on the rows that chose, and the truth.


def zone_share(design, population, random, size):
    try:
        found = evaluation(population, design, random, size, size).grey_zone(0.95, 0.95)
    except cutline.InputError:  # one cut meets both floors
        return zone_share(design, population, random, size)
    clear, flag = (true_table(population, cut.threshold, 1, 1, plain) for cut in (found.clear, found.flag))
    return found.estimate(), found.share, clear.flagged_share - flag.flagged_share


def label_mean(average, design, population, random, size, labels=LABELS, rarity=1):
    """`rarity` is negatives a positive. Rare labels get six times the rows."""
    drawn = several_labels(design, population, random, size * (1 if rarity == 1 else 6), 0.3, labels, 1 / (1 + rarity))
    if not drawn.support.all():
        return label_mean(average, design, population, random, size, labels, rarity)
    cuts = drawn.best_threshold("f1")
    tables = [true_table(population, threshold, 1, rarity, plain) for threshold in cuts.thresholds.values()]
    summed = cutline.Counts(**{cell: sum(getattr(one, cell) for one in tables) for cell in ("tp", "fp", "fn", "tn")})
    truth = summed.f1 if average == "micro" else np.mean([table.f1 for table in tables])
    return cuts.expected("f1", average, resamples=RESAMPLES), cuts.average("f1", average), truth


def group_recall(design, population, random, size):
    cut = several_groups(design, population, random, size, np.zeros(GROUPS)).best_threshold("recall", {"tnr": 0.8})
    return cut.expected(resamples=RESAMPLES), cut.recall, true_table(population, cut.threshold, 1, 1, plain).recall


def steady_youden(design, population, random, size):
    cut = evaluation(population, design, random, size, size).best_threshold(steady=True)
    return cut.expected(resamples=RESAMPLES), cut.youden, true_table(population, cut.threshold, 1, 1, plain).youden


INTERVALS = {
    "share of a zone": zone_share,
    "expected macro F1 of 5 labels": partial(label_mean, "macro"),
    "expected micro F1 of 5 labels": partial(label_mean, "micro"),
    "expected macro F1 of 30 rare labels": partial(label_mean, "macro", labels=30, rarity=39),
    "expected recall, at a floor in 4 groups": group_recall,
    "expected J of the steady cut": steady_youden,
}


def intervals_table(only, replicates):
    heading("Figure", "Bias, apparent", "Bias", "Coverage", "Worst coverage")
    for (name, job), (suffix, design) in product(INTERVALS.items(), DESIGNS.items()):
        if re.search(only, name := name + suffix):
            cells = []
            for population, size in product([POPULATIONS[0], *POPULATIONS[-2:]], (25, 100)):
                random = seeded(name, population, size)
                runs = [job(design, population, random, size) for _ in range(replicates)]
                each = [(seen - truth, got.value - truth, got.low <= truth <= got.high) for got, seen, truth in runs]
                cells.append(np.mean(each, axis=0))
            apparent, bias, covered = np.transpose(cells)
            line(name, *(f"{x:.3f}" for x in (abs(apparent).mean(), abs(bias).mean(), covered.mean(), covered.min())))


if __name__ == "__main__":
    tables = {"steady": steady_table, "guarantees": guarantees_table, "intervals": intervals_table}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", nargs="?", choices=tables)
    parser.add_argument("--replicates", type=int, default=200, help="of each cell")
    parser.add_argument("--only", default="", help="a pattern for the names of the rows")
    asked = parser.parse_args()
    for table in [asked.table] if asked.table else tables:
        tables[table](asked.only, asked.replicates)
        print()
