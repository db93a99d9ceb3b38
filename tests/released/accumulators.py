"""Accumulators that a release pickled, and what is asked of each once it is opened.

`python -m released.accumulators`, from the folder `tests`, pickles the `STATES` under the installed version's number.
It leaves a file that exists as it is.
"""

import pickle
from functools import partial

import numpy as np
from released import drawn
from released.pins import HERE

import cutline

STORED = HERE / "stored"
ANIMALS = ["eel", "cat", "dog"]


def scores(random, rows=24, classes=(0, 1), levels=None, dtype=np.float64):
    y = random.permutation(rows) % 2
    score = drawn.probability(random.normal(2 * y - 1.0))
    score = score if levels is None else (np.floor(score * levels) + 0.5) / levels
    return {"y_true": np.array(classes)[y], "y_score": score.astype(dtype)}


def large_integers(random):
    batch = scores(random, classes=(False, True))
    return batch | {"y_score": 2**60 - np.rint(100 * batch["y_score"]).astype(np.int64)}


def with_blanks(random):
    batch = scores(random)
    batch["y_score"][:3] = np.nan
    return batch


def predictions(random, rows=24, classes=ANIMALS):
    y = random.permutation(rows) % 3
    guess = np.where(random.random_sample(rows) < 0.6, y, random.choice(3, rows))
    return {"y_true": np.array(classes)[y], "y_pred": np.array(classes)[guess]}


def logits(random, rows=18, classes=ANIMALS):
    y = random.permutation(rows) % 3
    return {"y_true": np.array(classes)[y], "y_score": random.normal(np.eye(3)[y]).round(3)}


def probabilities(random, classes=ANIMALS):
    batch = logits(random, classes=classes)
    odds = np.exp(batch["y_score"])
    return batch | {"y_score": (odds / odds.sum(axis=1, keepdims=True)).round(9)}


def named_columns(random):
    batch = probabilities(random)
    return batch | {"y_score": dict(zip(ANIMALS, batch["y_score"].T))}


def weighted(batch, *keywords):
    def with_weights(random):
        given = batch(random)
        rows = len(given["y_true"])
        both = {"sample_weight": random.lognormal(0, 0.7, rows).round(3), "counts": random.randint(1, 5, rows)}
        return given | {keyword: both[keyword] for keyword in keywords}

    return with_weights


# The options of each accumulator, and a batch of the kind that it takes. Repeats are summed when it is pickled.
STATES = {
    "empty": ({}, scores),
    "empty-with-options": ({"labels": ANIMALS, "logits": True, "missing": "drop"}, logits),
    "scores-float32": ({}, partial(scores, dtype=np.float32)),
    "scores-weights": ({}, weighted(scores, "sample_weight")),
    "scores-counts": ({}, weighted(scores, "counts")),
    "scores-repeats": ({}, partial(scores, rows=100, levels=5)),
    "scores-summed-squares": ({}, weighted(partial(scores, rows=100, levels=5), "sample_weight", "counts")),
    "scores-text": ({"pos_label": "양성"}, partial(scores, classes=("음성", "양성"))),
    "scores-lower-integers": ({"direction": "lower"}, large_integers),
    "scores-dropped": ({"missing": "drop"}, with_blanks),
    "predictions-labels": ({"labels": [*ANIMALS, "fox"]}, weighted(predictions, "counts")),
    "predictions-summed-squares": ({}, weighted(partial(predictions, rows=100), "sample_weight")),
    "classes-logits": ({"labels": ANIMALS, "logits": True}, weighted(logits, "sample_weight", "counts")),
    "classes-named-columns": ({}, named_columns),
    "classes-numbered": ({}, partial(probabilities, classes=(0, 1, 2))),
}
# A batch for each pickle that `right.json` describes.
BATCHES = {
    "scores": partial(scores, classes=("fraud",) * 2),
    "classes": partial(probabilities, classes=sorted(ANIMALS)),
    "predictions": partial(predictions, classes=("b", "c", "정상")),
} | {name: batch for name, (_, batch) in STATES.items()}


def described(stage, accumulator):
    """Its rows and classes, and intervals, which need the squared weights too."""
    yield f"{stage}: rows and dropped", [accumulator.rows, accumulator.dropped]
    if not accumulator.rows:
        return
    result = accumulator.evaluate()
    if isinstance(result, cutline.Evaluation):
        yield f"{stage}: classes", [repr(result.pos_label), repr(result.neg_label), result.direction]
        yield f"{stage}: cut", [str(result.best_threshold().threshold), result.positives, result.negatives]
        metrics = ["auc", "average_precision"]
    else:
        yield f"{stage}: classes", [repr(label) for label in result.labels]
        metrics = ["kappa", "f1"] if isinstance(result, cutline.Confusion) else ["kappa", "auc", "log_loss"]
    for metric in metrics:
        yield f"{stage}: {metric}", result.estimate(metric)


def carried_on(path):
    accumulator = pickle.loads(path.read_bytes())
    yield from described("opened", accumulator)
    accumulator.update(**BATCHES[path.stem](drawn.stream(f"after {path.stem}")))
    yield from described("updated", accumulator)
    again = pickle.loads(pickle.dumps(accumulator.merge(pickle.loads(path.read_bytes()))))
    yield from described("merged and pickled", again)


def studies():
    paths = sorted(STORED.glob("*/*.pickle"))
    return {f"{path.parent.name}/{path.stem}": partial(carried_on, path) for path in paths}


def filled(name):
    options, batch = STATES[name]
    accumulator, random = cutline.Accumulator(**options), drawn.stream(name)
    for _ in range(0 if name.startswith("empty") else 2):
        accumulator.update(**batch(random))
    return accumulator


if __name__ == "__main__":
    folder = STORED / cutline.__version__
    folder.mkdir(exist_ok=True)
    for state in STATES:
        if not (file := folder / f"{state}.pickle").exists():
            file.write_bytes(pickle.dumps(filled(state)))
