"""A quick run of the coverage simulation: the default intervals hold the truth, and tests keep their size.

`docs/coverage.md` aims at a mean coverage from 0.94 to 0.98, and at most 6% rejected between equal models. A count
fails when a rate within those aims would give one as extreme less than once in 10,000 runs. So a new random stream
is unlikely to fail any of them, while an interval that covers 0.89 nearly always does.
"""

from collections import defaultdict
from importlib import import_module
from pathlib import Path
from zlib import crc32

import numpy as np
import pytest
from scipy.stats import binom

import cutline

RISK = 1e-4
SAMPLES = 1200
COVERED = binom.ppf(RISK, SAMPLES, 0.94), binom.isf(RISK, SAMPLES, 0.98)  # 0.913 to 0.993 of the samples
# The least is for a test that is cautious: the released ones reject 2% to 5%.
REJECTED = binom.ppf(RISK, SAMPLES, 0.015), binom.isf(RISK, SAMPLES, 0.06)  # 0.004 to 0.087 of the samples

# The shape of the scores, the true AUC, and the expected positives and negatives. The samples take them in turn.
CELLS = [("equal", 0.8, 10, 10), ("wide", 0.95, 20, 100), ("ordinal", 0.8, 50, 50), ("skewed", 0.6, 40, 15)]
DESIGNS = {
    "plain": "",
    "counts": "",
    "weights": "uneven",
    "clusters": "1 to 15 rows, one label",
    "weighted clusters": "weighted clusters",
}


@pytest.fixture(scope="module")
def studies():
    """`simulations/studies.py`, whose neighbours have names too common to leave on the path."""
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(Path(__file__).parents[2] / "simulations")
        return import_module("studies")


def samples(studies, design, models):
    """The labels, each model's scores, the design's keywords, a fixed threshold and the true values."""
    random = np.random.default_rng([models, crc32(design.encode())])
    for index in range(SAMPLES):
        shape, auc, m, n = CELLS[index % len(CELLS)]
        people = studies.population(shape, auc)
        threshold, _, true = studies.truths(people, studies.prevalence(DESIGNS[design], m, n), False)
        positive, normals, options = studies.sample(random, DESIGNS[design], m, n, models, 0.6)
        scores = [people.scores(positive, normal) for normal in normals]
        if design == "counts":
            rows, counts = np.unique(np.column_stack([positive, *scores]), axis=0, return_counts=True)
            positive, scores, options = rows[:, 0] == 1, list(rows[:, 1:].T), {"counts": counts}
        yield positive, scores, options, threshold, true


def outside(counts, least, most):
    return {name: round(count / SAMPLES, 3) for name, count in counts.items() if not least <= count <= most}


@pytest.mark.parametrize("design", list(DESIGNS))
def test_default_intervals_hold_the_truth(studies, design):
    covered = defaultdict(int)
    for positive, (scores,), options, threshold, true in samples(studies, design, 1):
        ev = cutline.evaluate(positive, scores, **options)
        point = ev.at(threshold)
        found = {name: ev.estimate(studies.OF_RANKING[name]) for name in ("AUC", "average precision")}
        found |= {name: point.estimate(studies.AT_THRESHOLD[name]) for name in ("recall", "F1", "Youden's J", "MCC")}
        for name, estimate in found.items():
            covered[name] += estimate.low <= true[name] <= estimate.high
    assert len(covered) == 6
    assert not outside(covered, *COVERED)


@pytest.mark.parametrize("design", ["plain", "weights", "clusters"])
def test_equal_models_are_seldom_told_apart(studies, design):
    rejected = defaultdict(int)
    for positive, (a, b), options, threshold, _ in samples(studies, design, 2):
        for metric, at in (("auc", None), ("accuracy", threshold)):
            pair = cutline.compare(positive, {"a": a, "b": b}, metric, at=at, **options).pair("a", "b")
            rejected[metric] += pair.p_value < 0.05
    assert len(rejected) == 2
    assert not outside(rejected, *REJECTED)
