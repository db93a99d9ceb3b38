"""How often the interval of a cross-validated AUC holds the truth, and how often its test tells equal learners apart.

    python simulations/folds.py [--replicates N]

The truth is the mean AUC, on new rows, of the learner trained on as many rows as a fold's model is. The two equal
learners are the same one on two halves of the features, which carry equal signal.
"""

import argparse
from itertools import product

import numpy as np
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import StratifiedGroupKFold
from sklearn.tree import DecisionTreeClassifier

import cutline

FEATURES = 6
LEARNERS = {
    "ridge": lambda: RidgeClassifier(),
    "tree": lambda: DecisionTreeClassifier(max_depth=4, min_samples_leaf=5, random_state=0),
    "boosting": lambda: GradientBoostingClassifier(n_estimators=15, max_depth=2, learning_rate=0.3, random_state=0),
}
# The learner, the units, the signal of a feature, the folds, the repeats and the design.
CELLS = [
    *((learner, *size, 5, 1, "plain") for learner, size in product(LEARNERS, [(100, 0.25), (300, 0.6)])),
    ("ridge", 100, 0.15, 10, 1, "plain"),
    ("ridge", 100, 0.9, 5, 3, "plain"),
    ("tree", 200, 0.3, 5, 3, "plain"),
    ("ridge", 200, 0.3, 5, 1, "weights"),
    ("ridge", 60, 0.3, 5, 1, "clusters"),
    ("tree", 60, 0.5, 5, 2, "clusters"),
]


def draw(random, units, signal, design):
    """A cluster has four rows of one class, whose features have a correlation of 0.5."""
    unit = np.arange(units).repeat(4 if design == "clusters" else 1)
    y, noise = (random.random(units) < 0.35)[unit], random.normal(size=(len(unit), 2, FEATURES))
    if design == "clusters":
        noise = (noise + random.normal(size=(units, 2, FEATURES))[unit]) / 2**0.5
    return noise + signal * y[:, None, None], y, unit


def scores_of(model, features):
    return (
        model.decision_function(features)
        if hasattr(model, "decision_function")
        else model.predict_proba(features)[:, 1]
    )


def trial(random, learner, units, signal, folds, repeats, design):
    """The comparison of the two learners, and the AUC of the first one's models on new rows."""
    features, y, unit = draw(random, units, signal, design)
    new_features, new_y, _ = draw(random, 2000, signal, "plain")
    scores, fold_of, new = np.empty((2, repeats, len(y))), np.empty((repeats, len(y)), int), []
    for repeat in range(repeats):
        splitter = StratifiedGroupKFold(folds, shuffle=True, random_state=int(random.integers(2**31)))
        for (fold, (train, test)), half in product(enumerate(splitter.split(y, y, unit)), (0, 1)):
            model = LEARNERS[learner]().fit(features[train, half], y[train])
            scores[half, repeat, test], fold_of[repeat, test] = scores_of(model, features[test, half]), fold
            if fold == repeat == 0:
                new.append(cutline.evaluate(new_y, scores_of(model, new_features[:, half])).auc)
    columns = {"clusters": {"cluster": unit}, "weights": {"sample_weight": random.lognormal(0, 0.7, len(y))}}
    options = {name: np.tile(column, repeats) for name, column in columns.get(design, {}).items()}
    options |= {"folds": fold_of.ravel(), "repeats": np.arange(repeats).repeat(len(y))}
    models = dict(zip("ab", scores.reshape(2, -1)))
    return cutline.compare(np.tile(y, repeats), models, direction="higher", **options), np.mean(new)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--replicates", type=int, default=300)
    replicates = parser.parse_args().replicates
    print("| Learner | Units | Folds | Design | True AUC | Coverage | Rejected |\n|---|---|---|---|---|---|---|")
    for index, cell in enumerate(CELLS):
        random = np.random.default_rng([0, index])
        comparisons, new = zip(*(trial(random, *cell) for _ in range(replicates)))
        truth, (learner, units, _, folds, repeats, design) = np.mean(new), cell
        covered = np.mean([found.low <= truth <= found.high for one in comparisons for found in one.estimates.values()])
        rejected = np.mean([one.pairs[0].p_value < 0.05 for one in comparisons])
        figures = f"{truth:.2f} | {covered:.3f} | {rejected:.3f}"
        print(f"| {learner} | {units} | {folds} x {repeats} | {design} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
