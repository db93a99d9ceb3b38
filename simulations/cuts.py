"""Is `expected` unbiased, does its interval cover, and do guaranteed floors hold? Prints Markdown tables.

    python simulations/cuts.py [expected|floors] [--replicates N] [--only REGEX] [--cells]

The truth is always the population's value at the threshold that was chosen.
"""

import argparse
import math
import re
import zlib
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from shapes import Population, labels

import cutline

POPULATIONS = [
    Population(*each)
    for each in [("equal", 0.6), ("equal", 0.95), ("wide", 0.8), ("ordinal", 0.8), ("skewed", 0.9), ("hidden", 0.9)]
]
SIZES = [(10, 10), (20, 200), (50, 50), (200, 200)]
STRONG = [Population(*each) for each in [("equal", 0.97), ("wide", 0.9), ("heavy", 0.95), ("hidden", 0.95)]]
FLOOR_SIZES = [(60, 60), (200, 600), (1500, 1500)]
ROWS_A_CLUSTER = 3
RESAMPLES = 199  # fewer than the default, to save time


# Designs. Each gives the labels, a standard normal variable a row, and the options of `evaluate`.


def plain(random, m, n):
    return labels(random, m, n), random.standard_normal(m + n), {}


def weighted(random, m, n):
    """The lower half of each class is sampled one in three, so the misses are the heavy rows."""
    lower = random.random(m + n) < 0.25
    normal = abs(random.standard_normal(m + n)) * np.where(lower, -1, 1)
    return labels(random, m, n), normal, {"sample_weight": np.where(lower, 3.0, 1.0)}


def sampled(random, m, n):
    """Three times the negatives, sampled one in three."""
    positive = labels(random, m, n)
    return positive, random.standard_normal(m + n), {"sample_weight": np.where(positive, 1.0, 3.0)}


def clustered(random, m, n):
    """m and n clusters of 1 to 5 rows, whose normal variables have a correlation of 0.5."""
    cluster = np.repeat(np.arange(m + n), random.integers(1, 2 * ROWS_A_CLUSTER, m + n))
    normal = (random.standard_normal(m + n)[cluster] + random.standard_normal(len(cluster))) / np.sqrt(2)
    return labels(random, m, n)[cluster], normal, {"cluster": cluster}


def true_table(population, threshold, m, n, design, total=1.0):
    recall, fallout = (0.0, 0.0) if threshold is None else population.rates(threshold)
    share = m / (m + n * (3 if design is sampled else 1))
    positives, negatives = total * share, total * (1 - share)
    tp, fp = recall * positives, fallout * negatives
    return cutline.Counts(tp=tp, fp=fp, fn=positives - tp, tn=negatives - fp)


def evaluation(population, design, random, m, n):
    positive, normal, options = design(random, m, n)
    return cutline.evaluate(positive, population.scores(positive, normal), **options)


def seeded(*cell):
    return np.random.default_rng(zlib.crc32(repr(cell).encode()))


class Job(NamedTuple):
    objective: str
    design: Callable = plain
    at_least: dict | None = None
    measured: str | None = None


JOBS = {
    "Youden's J": Job("youden"),
    "F1": Job("f1"),
    "recall, at Youden's cut": Job("youden", measured="recall"),
    "precision, at the F1 cut": Job("f1", measured="precision"),
    "specificity, at recall >= 0.8": Job("specificity", at_least={"recall": 0.8}),
    "recall, at recall >= 0.8": Job("specificity", at_least={"recall": 0.8}, measured="recall"),
    "recall, at precision >= 0.7": Job("recall", at_least={"precision": 0.7}),
    "cost": Job("cost"),
    "cost by row": Job("cost by row"),
    "Youden's J, weights": Job("youden", weighted),
    "F1, weights": Job("f1", weighted),
    "Youden's J, clusters": Job("youden", clustered),
    "cost by row, sampled negatives": Job("cost by row", sampled),
}


def expected_once(job, population, random, m, n):
    """The errors of the apparent value and of `expected`, and whether the interval covers."""
    ev = evaluation(population, job.design, random, m, n)
    objective = metric = job.objective
    scale = 1.0
    if objective.startswith("cost"):  # a miss costs twice the odds against a positive; shown over flagging nobody
        miss = 2 * n / m * (3 if job.design is sampled else 1)
        objective = metric = cutline.cost(fp=1, fn=miss)
        scale = miss * m
        if job.objective == "cost by row":
            objective = cutline.cost(fp=1, fn=miss * random.lognormal(-0.5, 1, m + n))
    try:
        cut = ev.best_threshold(objective, job.at_least)
    except cutline.InputError:  # no threshold meets the floor
        return expected_once(job, population, random, m, n)
    total = ev.positives + ev.negatives
    truth = true_table(population, cut.threshold, m, n, job.design, total).value(job.measured or metric)
    found = cut.expected(job.measured, resamples=RESAMPLES)
    if math.isnan(found.value):  # it says that it cannot tell
        return expected_once(job, population, random, m, n)
    errors = [(value - truth) / scale for value in (cut.value(job.measured or objective), found.value)]
    return *errors, found.low <= truth <= found.high, (found.high - found.low) / scale


def expected_table(only, replicates, cells):
    print(
        "| Metric | Bias, apparent | Bias, `expected` | Worst bias | Coverage | Worst coverage | Worst cell | Width |"
    )
    print("|---|---|---|---|---|---|---|---|")
    for name, job in JOBS.items():
        if not re.search(only, name):
            continue
        means = {}
        for population in POPULATIONS:
            for size in SIZES:
                cell = f"{population.shape} {population.auc} {size}"
                random = seeded(name, cell)
                runs = [expected_once(job, population, random, *size) for _ in range(replicates)]
                means[cell] = np.mean(runs, axis=0)
                if cells:
                    print(cell, means[cell].round(3))
        apparent, bias, coverage, width = np.array(list(means.values())).T
        print(
            f"| {name} | {abs(apparent).mean():.3f} | {abs(bias).mean():.3f} | {bias[abs(bias).argmax()]:+.3f} "
            f"| {coverage.mean():.3f} | {coverage.min():.3f} | {list(means)[coverage.argmin()]} | {width.mean():.3f} |",
            flush=True,
        )


GUARANTEES = {
    "recall >= 0.9": Job("specificity", at_least={"recall": 0.9}),
    "specificity >= 0.9": Job("recall", at_least={"specificity": 0.9}),
    "precision >= 0.8": Job("recall", at_least={"precision": 0.8}),
    "recall >= 0.7 and precision >= 0.7": Job("specificity", at_least={"recall": 0.7, "precision": 0.7}),
    "precision >= 0.7, sampled negatives": Job("recall", sampled, {"precision": 0.7}),
    "recall >= 0.8, weights": Job("specificity", weighted, {"recall": 0.8}),
    "precision >= 0.7, weights": Job("recall", weighted, {"precision": 0.7}),
    "recall >= 0.8, clusters": Job("specificity", clustered, {"recall": 0.8}),
    "precision >= 0.7, clusters": Job("recall", clustered, {"precision": 0.7}),
}


def floor_once(job, population, random, m, n):
    """Whether the floor is missed without `confidence` and with it, and whether there was then an answer."""
    ev, missed = evaluation(population, job.design, random, m, n), []
    for confidence in (None, 0.95):
        try:
            cut = ev.best_threshold(job.objective, job.at_least, confidence=confidence)
        except cutline.InputError:
            missed.append(None)
        else:
            truth = true_table(population, cut.threshold, m, n, job.design)
            missed.append(any(truth.value(name) < bound for name, bound in job.at_least.items()))
    return bool(missed[0]), bool(missed[1]), missed[1] is not None


def floors_table(only, replicates, cells):
    print("| Floor | Missed, plain | Missed, guaranteed | Worst | Worst cell | Answered |")
    print("|---|---|---|---|---|---|")
    for name, job in GUARANTEES.items():
        if not re.search(only, name):
            continue
        means = {}
        for population in STRONG:
            for size in FLOOR_SIZES:
                cell = f"{population.shape} {population.auc} {size}"
                random = seeded(name, cell)
                means[cell] = np.mean([floor_once(job, population, random, *size) for _ in range(replicates)], axis=0)
                if cells:
                    print(cell, means[cell].round(3))
        unguarded, missed, answered = np.array(list(means.values())).T
        print(
            f"| {name} | {unguarded.mean():.3f} | {missed.mean():.3f} | {missed.max():.3f} "
            f"| {list(means)[missed.argmax()]} | {answered.mean():.2f} |",
            flush=True,
        )


if __name__ == "__main__":
    tables = {"expected": (expected_table, 400), "floors": (floors_table, 1000)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", nargs="?", choices=tables)
    parser.add_argument("--replicates", type=int, help="of each cell: by default 400 and 1,000")
    parser.add_argument("--only", default="", help="a pattern for the names of the rows")
    parser.add_argument("--cells", action="store_true", help="print each cell too")
    asked = parser.parse_args()
    for table in [asked.table] if asked.table else tables:
        show, replicates = tables[table]
        show(asked.only, asked.replicates or replicates, asked.cells)
        print()
