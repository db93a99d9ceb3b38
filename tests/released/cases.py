"""The pinned cases. A study yields named results, and uses only the documented interface.

`EXACT` maps a name to a study with no random stream. A study of `RESAMPLED` takes a seed.
"""

import math
import re
from functools import partial
from itertools import product

import numpy as np
from released import drawn
from released.drawn import DESIGNS, MIXED_DESIGNS

import cutline

EXACT, RESAMPLED = {}, {}
EVERY_DESIGN = DESIGNS + MIXED_DESIGNS

OF_RANKING = {name: name for name in ("auc", "average_precision", "ks", "brier", "log_loss", "ece")}
OF_RANKING["partial_auc 0.2"] = cutline.partial_auc(0.2)
AT_THRESHOLD = (
    "recall", "specificity", "fallout", "miss_rate", "precision", "npv", "false_discovery_rate", "false_omission_rate",
    "accuracy", "error_rate", "f1", "jaccard", "balanced_accuracy", "youden", "distance", "gmean", "mcc", "kappa",
    "lr+", "lr-", "dor", "lift", "prevalence", "flagged", "flagged_share",
)  # fmt: skip
KINDS_AT_THRESHOLD = ("recall", "precision", "f1", "youden", "mcc", "lr+")
COST = cutline.cost(fp=1, fn=5)


def study(table, *axes):
    """Enters the function once for each combination of its arguments."""

    def enter(function):
        for arguments in product(*axes):
            name = ", ".join([function.__name__.replace("_", " "), *map(str, arguments)])
            table[name] = partial(function, *arguments)
        return function

    return enter


def evaluated(name, design="plain"):
    sample = drawn.binary(name, design)
    return sample, cutline.evaluate(sample.y, sample.score, **sample.options)


def by_row(sample):
    return cutline.cost(tp=5, fp=5, fn=sample.amount)


def on_arrays(counts):
    return counts.recall - 2 * counts.fallout


def on_numbers(counts):
    return math.sqrt(counts.tp) - math.sqrt(counts.fp) if counts.tp else -math.sqrt(counts.fp)


# One model of two classes


@study(EXACT, ["small", "few errors", "perfect", "rare", "few negatives", "ties"], DESIGNS)
@study(EXACT, ["backwards"], ["plain", *MIXED_DESIGNS])
@study(EXACT, ["tiny", "one positive", "large", "mostly positive"], ["plain"])
def ranking(name, design):
    _, ev = evaluated(name, design)
    for key, metric in OF_RANKING.items():
        yield key, ev.estimate(metric)
    yield "auc delong", ev.estimate("auc", method="delong")


@study(EXACT, DESIGNS)
def ranking_options(design):
    sample, ev = evaluated("medium", design)
    yield "gini", ev.estimate("gini")
    yield "gini delong", ev.estimate("gini", method="delong")
    yield "partial_auc 0.1 standardized", ev.estimate(cutline.partial_auc(0.1, standardized=True))
    yield "partial_auc 0.9", ev.estimate(cutline.partial_auc(0.9))
    lower = cutline.evaluate(sample.y, -sample.score, direction="lower", **sample.options)
    for metric in ("auc", "average_precision", "ks"):
        yield f"{metric} lower at 80%", lower.estimate(metric, level=0.8)
    yield "recall lower at 99%", lower.at(-0.5).estimate("recall", level=0.99)


@study(EXACT)
def sampled_negatives():
    for name in ("small", "medium"):
        sample = drawn.binary(name)
        ev = cutline.evaluate(sample.y, sample.score, sample_weight=np.where(sample.y, 1, 20))
        yield f"{name} average_precision", ev.estimate("average_precision")
        for metric in KINDS_AT_THRESHOLD:
            yield f"{name} {metric}", ev.at(0.8).estimate(metric)


@study(EXACT)
def extreme_probabilities():
    sample = drawn.binary("medium")
    scores = {
        "overconfident": drawn.probability(4 * np.log(sample.score / (1 - sample.score))),
        "one surprise": np.append(1e-9 if sample.y[0] else 1 - 1e-9, np.where(sample.y, 0.999, 0.001)[1:]),
        "certain": sample.y * 1.0,
        "certain and wrong": np.append(1.0 - sample.y[0], sample.score[1:]),
        "constant": np.full(len(sample.y), 0.375),
    }
    for name, score in scores.items():
        ev = cutline.evaluate(sample.y, score)
        for metric in ("auc", "ks", "brier", "log_loss", "ece"):
            yield f"{name} {metric}", ev.estimate(metric)


@study(EXACT, ["small", "few errors", "perfect", "rare"], DESIGNS)
@study(EXACT, ["ties"], MIXED_DESIGNS)
def threshold(name, design):
    sample, ev = evaluated(name, design)
    point = ev.at(0.6)
    for metric in KINDS_AT_THRESHOLD:
        yield metric, point.estimate(metric)
    yield "recall exact", point.estimate("recall", method="exact")
    yield "ppv at 5%", point.at_prevalence(0.05).estimate("ppv")
    yield "cost", point.estimate(COST)
    yield "cost by row", point.estimate(by_row(sample))


@study(EXACT, DESIGNS)
def every_metric_at_threshold(design):
    sample, ev = evaluated("ties", design)
    point = ev.at(0.6)
    for metric in AT_THRESHOLD:
        yield metric, point.estimate(metric)
    for metric in ("precision", "specificity", "accuracy"):
        yield f"{metric} exact", point.estimate(metric, method="exact")
    for metric in ("recall", "youden", "npv", "f1", "prevalence"):
        yield f"{metric} at 5%", point.at_prevalence(0.05).estimate(metric)
    yield "f2", point.estimate(cutline.fbeta(2))
    yield "net benefit", point.estimate(cutline.net_benefit(0.2))
    yield "function of arrays", point.estimate(on_arrays)
    yield "function of numbers", point.estimate(on_numbers)
    yield "cost with a gain", point.estimate(cutline.cost(tp=-3, fp=1, fn=2, tn=-0.5))
    yield "gain by row", point.estimate(cutline.cost(tp=-sample.amount, fp=5))
    for at, metric in product((None, 0.0), ("recall", "precision", "mcc")):
        yield f"{metric} at {at}", ev.at(at).estimate(metric)
    yield "cost by row at None", ev.at(None).estimate(by_row(sample))


@study(EXACT)
def tables():
    for tp, fp, fn, tn in [(15, 0, 5, 40), (1, 1, 49, 999), (0, 3, 7, 20), (9, 2, 1, 8), (8000, 900, 2000, 90000)]:
        for metric in ("recall", "f1", "balanced_accuracy", "kappa", "lr+", "lr-", "dor"):
            yield f"{tp} {fp} {fn} {tn} {metric}", cutline.Counts(tp=tp, fp=fp, fn=fn, tn=tn).estimate(metric)


@study(EXACT)
def awkward_designs():
    sample = drawn.binary("ties")
    rows, y, flagged = np.arange(len(sample.y)), sample.y, sample.score >= 0.6
    designs = {
        "one cluster": {"cluster": rows * 0},
        "three clusters": {"cluster": rows % 3},
        "clusters of one row": {"cluster": rows},
        "balanced clusters": {"cluster": np.argsort(np.argsort(y + sample.score, kind="stable")) % 15},
        "flagged rows oversampled": {"sample_weight": np.where(flagged, 1.0, 6.0)},
        "heavy false alarms": {"sample_weight": np.where(flagged & ~y, 9.0, 1.0)},
    }
    for name, design in designs.items():
        ev = cutline.evaluate(y, sample.score, **design)
        yield f"{name} auc", ev.estimate("auc")
        for metric in ("recall", "mcc"):
            yield f"{name} {metric}", ev.at(0.6).estimate(metric)
        yield f"{name} cost by row", ev.at(0.6).estimate(by_row(sample))
    pairs = cutline.evaluate([1, 1, 0, 0] * 6, [0.9, 0.1, 0.8, 0.2] * 6, cluster=np.arange(24) // 4)
    yield "equal clusters recall", pairs.at(0.5).estimate("recall")
    one_right_each = cutline.evaluate_multiclass([0, 1] * 8, [[0.75, 0.25]] * 16, cluster=np.arange(16) // 2)
    yield "equal clusters top_1", one_right_each.estimate("top_1")
    heavy = cutline.evaluate(
        y, sample.score, sample_weight=np.where(y, 1, 30), cluster=np.where(y, rows % 30, rows % 4)
    )
    yield "negatives in four heavy clusters auc", heavy.estimate("auc")
    heavy = cutline.evaluate(y, sample.score, sample_weight=np.where(rows, 1, 20), cluster=np.maximum(rows, 19))
    yield "a heavy row in the only cluster accuracy", heavy.at(0.6).estimate("accuracy")
    _, ev = evaluated("few negatives", "clusters")
    yield "few clusters of negatives partial_auc 0.9", ev.estimate(cutline.partial_auc(0.9))
    sample, ev = evaluated("few errors")
    yield "one miss, cost by row", ev.at(0.59).estimate(cutline.cost(fn=sample.amount))


# Averages


@study(EXACT, ["small", "few errors", "rare"], DESIGNS)
@study(EXACT, ["perfect"], ["plain", "clusters"])
@study(EXACT, ["backwards", "lone class", "one large class"], ["plain"])
@study(EXACT, ["medium"], MIXED_DESIGNS)
def matrix(name, design):
    sample = drawn.classes(name, design)
    cm = cutline.confusion(sample.y, sample.scores.argmax(axis=1), **sample.options)
    for metric in ("accuracy", "balanced_accuracy", "kappa", "mcc"):
        yield metric, cm.estimate(metric)
    for average, metric in [("macro", "precision"), ("macro", "f1"), ("weighted", "f1"), ("micro", "specificity")]:
        yield f"{average} {metric}", cm.estimate(metric, average)
    yield "recall of class 1", cm[1].estimate("recall")


@study(EXACT, DESIGNS)
def matrix_options(design):
    sample = drawn.classes("few errors", design)
    cm = cutline.confusion(sample.y, sample.rival, **sample.options)
    yield "error_rate at 90%", cm.estimate("error_rate", level=0.9)
    for average, metric in [("micro", "f1"), ("micro", "mcc"), ("macro", "mcc"), ("weighted", "youden")]:
        yield f"{average} {metric}", cm.estimate(metric, average)
    yield "macro lr+", cm.estimate("lr+", "macro")


@study(EXACT)
def awkward_matrices():
    def of(cells):
        true, predicted = np.nonzero(cells)
        return cutline.confusion(true, predicted, counts=np.array(cells)[true, predicted])

    yield "one false alarm a class, macro lr+", of([[8, 1, 0], [0, 7, 1], [1, 0, 9]]).estimate("lr+", "macro")
    yield "one row of a class, kappa", of([[30, 1], [0, 1]]).estimate("kappa")
    yield "one true class, kappa", of([[30, 2], [0, 0]]).estimate("kappa")
    yield "never predicted, macro precision", of([[8, 1, 0], [2, 7, 0], [1, 2, 0]]).estimate("precision", "macro")
    yield "never true, macro recall", of([[8, 1, 1], [2, 7, 1], [0, 0, 0]]).estimate("recall", "macro")
    yield "never true, macro f1", of([[8, 1, 1], [2, 7, 1], [0, 0, 0]]).estimate("f1", "macro")


@study(EXACT, ["small", "rare"], DESIGNS)
@study(EXACT, ["perfect"], ["plain", "clusters"])
@study(EXACT, ["lone class"], ["plain"])
def multiclass(name, design):
    sample = drawn.classes(name, design)
    mc = cutline.evaluate_multiclass(sample.y, sample.scores, **sample.options)
    for metric in ("top_2", "auc_one_vs_one", "log_loss", "brier"):
        yield metric, mc.estimate(metric)
    for average, metric in product(("macro", "weighted", "micro"), ("auc", "average_precision")):
        yield f"{average} {metric}", mc.estimate(metric, average)
    yield "macro f1", mc.estimate("f1", "macro")
    yield "macro recall at 0.3", mc.at(0.3).estimate("recall", "macro")


def averages(result):
    for average in ("macro", "weighted", "micro"):
        for metric in ("auc", "average_precision"):
            yield f"{average} {metric}", result.estimate(metric, average)
        for metric in ("recall", "f1"):
            yield f"{average} {metric} at 0.5", result.at(0.5).estimate(metric, average)
    for key in ("ks", "log_loss", "ece", "partial_auc 0.2"):
        yield f"macro {key}", result.estimate(OF_RANKING[key], "macro")


@study(EXACT, [40], DESIGNS)
@study(EXACT, [300], ["plain"])
def multilabel(rows, design):
    y, scores, options = drawn.labels(rows, design)
    yield from averages(cutline.evaluate_multilabel(y, scores, **options))


def grouped(name, design):
    sample = drawn.binary(name, design)
    return cutline.evaluate_groups(sample.y, sample.score, sample.group, **sample.options)


@study(EXACT, ["ties"], DESIGNS)
@study(EXACT, ["small", "few errors"], ["plain"])
def groups(name, design):
    yield from averages(grouped(name, design))


@study(EXACT)
def groups_of_a_few_rows():
    sample = drawn.binary("medium")
    result = cutline.evaluate_groups(sample.y, sample.score, np.arange(len(sample.y)) // 5)
    for average in ("macro", "weighted"):
        yield f"{average} auc", result.estimate("auc", average)
        yield f"{average} recall at 0.5", result.at(0.5).estimate("recall", average)


# Comparisons


@study(EXACT, ["small", "ties"], DESIGNS)
@study(EXACT, ["few errors", "rare", "tiny", "perfect"], ["plain"])
def compare_scores(name, design):
    sample = drawn.binary(name, design)
    compare = partial(
        cutline.compare, sample.y, {"a": sample.score, "b": sample.rival}, direction="higher", **sample.options
    )
    yield "auc", compare().pair("a", "b")
    yield "auc delong", compare(method="delong").pair("a", "b")
    for key in list(OF_RANKING)[1:]:
        yield key, compare(OF_RANKING[key], "influence").pair("a", "b")


@study(EXACT, ["small", "ties"], DESIGNS)
@study(EXACT, ["few errors", "rare"], ["plain"])
def compare_cuts(name, design):
    sample = drawn.binary(name, design)
    models = {"a": sample.score, "b": sample.rival}
    compare = partial(cutline.compare, sample.y, models, at={"a": 0.6, "b": 0.5}, **sample.options)
    for metric in ("accuracy", "recall"):
        yield metric, compare(metric).pair("a", "b")
    for key, metric in {"f1": "f1", "mcc": "mcc", "cost": COST, "cost by row": by_row(sample)}.items():
        yield key, compare(metric, "influence").pair("a", "b")


@study(EXACT, DESIGNS)
def compare_several(design):
    sample = drawn.binary("medium", design)
    models = {"a": sample.score, "b": sample.rival, "c": sample.twin}
    found = cutline.compare(sample.y, models, "gini", level=0.9, **sample.options)
    for pair in ("ab", "ac", "cb"):
        yield f"gini {pair}", found.pair(*pair)
    yield "gini of b", found.estimates["b"]
    alike = partial(cutline.compare, sample.y, {"a": sample.score, "b": sample.score}, **sample.options)
    yield "alike auc", alike().pair("a", "b")
    yield "alike accuracy", alike("accuracy", at=0.5).pair("a", "b")
    calls = {name: score >= 0.5 for name, score in models.items()}
    yield "calls specificity", cutline.compare(sample.y, calls, "specificity", **sample.options).pair("a", "b")
    yield "calls f1", cutline.compare(sample.y, calls, "f1", "influence", **sample.options).pair("a", "c")


@study(EXACT, ["small", "medium"], DESIGNS)
def compare_classes(name, design):
    sample = drawn.classes(name, design)
    models = {"a": sample.scores.argmax(axis=1), "b": sample.rival}
    compare = partial(cutline.compare, sample.y, models, **sample.options)
    yield "accuracy", compare("accuracy").pair("a", "b")
    yield "kappa", compare("kappa", "influence").pair("a", "b")
    yield "macro f1", compare("f1", "influence").pair("a", "b")
    yield "weighted recall", compare("recall", "influence", average="weighted").pair("a", "b")


@study(EXACT, ["ties"], DESIGNS)
@study(EXACT, ["backwards"], ["plain", "clusters"])
def compare_groups(name, design):
    result = grouped(name, design)
    for key in ("auc", "average_precision", "brier", "partial_auc 0.2"):
        yield key, result.compare(OF_RANKING[key]).pair("a", "b")
    yield "auc delong", result.compare(method="delong").pair("a", "c")
    for metric in ("recall", "mcc"):
        yield metric, result.compare(metric, at=0.5).pair("b", "c")


# Operating points and bands

AT_A_RATE = (
    "recall@fpr=0.1", "recall@fpr=0.001", "specificity@sensitivity=0.9", "precision@recall=0.8", "precision@flagged=10",
    "recall@flagged_share=0.2", "recall@precision=0.6", "eer",
)  # fmt: skip


@study(EXACT, ["medium", "ties"], DESIGNS)
@study(EXACT, ["small", "perfect", "rare", "large"], ["plain"])
def operating_points(name, design):
    sample, ev = evaluated(name, design)
    for key in AT_A_RATE:
        yield key, ev.estimate(key)
    for kind in ("roc", "pr", "decision"):
        band = ev.band(kind, [0.1, 0.5])
        yield f"{kind} band", [*band.low.tolist(), *band.high.tolist()]
    models = {"a": sample.score, "b": sample.rival}
    for key in ("recall@fpr=0.1", "eer"):
        compared = cutline.compare(sample.y, models, key, "influence", direction="higher", **sample.options)
        yield f"paired {key}", compared.pair("a", "b")


@study(EXACT, DESIGNS)
def operating_points_of_groups(design):
    result = grouped("large", design)
    for key in ("recall@fpr=0.1", "recall@fpr=0.001", "eer"):
        yield f"macro {key}", result.estimate(key)
        yield f"{key} between groups", result.compare(key).pair("a", "b")


# Guaranteed floors


def guaranteed(ev, metric, confidence=0.95, **floors):
    """The cut, or the numbers of rows that its refusal asks for and finds."""
    try:
        return ev.best_threshold(metric, confidence=confidence, **floors)
    except cutline.InputError as refusal:
        rows = re.findall(r"(?:about|at least|count as|there are) (\d[\d,]*)", str(refusal))
        return ["refused", *(int(number.replace(",", "")) for number in rows)]


@study(EXACT, ["large"], EVERY_DESIGN)
@study(EXACT, ["few errors", "medium"], DESIGNS)
def floors(name, design):
    _, ev = evaluated(name, design)
    yield "recall", guaranteed(ev, "specificity", at_least={"recall": 0.8})
    yield "fallout at 80%", guaranteed(ev, "recall", 0.8, at_most={"fallout": 0.1})
    for bound in (0.6, 0.9):
        yield f"precision {bound}", guaranteed(ev, "recall", at_least={"precision": bound})
    yield "two floors", guaranteed(ev, "specificity", at_least={"recall": 0.7, "precision": 0.5})


@study(EXACT)
def precision_floors():
    sample, ev = evaluated("large")
    sampled = cutline.evaluate(sample.y, sample.score, sample_weight=np.where(sample.y, 1, 3))
    for bound in (0.4, 0.5, 0.7, 0.8, 0.85, 0.95, 0.98):
        yield f"{bound}", guaranteed(ev, "recall", at_least={"precision": bound})
        yield f"{bound} sampled negatives", guaranteed(sampled, "recall", at_least={"precision": bound})
    wrong_on_top = np.where(np.cumsum(~sample.y) * ~sample.y % 200 == 1, 2.0, sample.score)
    yield "negatives on top", guaranteed(cutline.evaluate(sample.y, wrong_on_top), "recall", at_least={"ppv": 0.8})


@study(EXACT)
def floors_at_their_edges():
    y, score = np.arange(40) >= 11, np.arange(40)  # 29 positives are just enough for a recall of 0.9
    for weight in (0.1, 0.3, 0.7, 1.1):
        ev = cutline.evaluate(y, score, sample_weight=np.full(40, weight))
        yield f"just enough rows of weight {weight}", guaranteed(ev, "specificity", at_least={"recall": 0.9})
    accumulator = cutline.Accumulator()
    accumulator.update(y, score)
    yield "without the rows", guaranteed(accumulator.evaluate(), "specificity", at_least={"recall": 0.8})


# What depends on a random stream


@study(RESAMPLED, DESIGNS)
def bootstrap(design, seed):
    sample, ev = evaluated("medium", design)
    how = {"method": "bootstrap", "resamples": 5000, "seed": seed}
    for key in OF_RANKING if design == "plain" else ("auc", "average_precision"):
        yield key, ev.estimate(OF_RANKING[key], **how)
    for key, metric in {"f1": "f1", "cost": COST, "cost by row": by_row(sample)}.items():
        yield key, ev.at(0.6).estimate(metric, **how)
    yield "ppv at 5%", ev.at(0.6).at_prevalence(0.05).estimate("ppv", **how)


@study(RESAMPLED)
def bootstrap_at_its_edges(seed):
    how = {"method": "bootstrap", "resamples": 5000, "seed": seed}
    yield "perfect auc", evaluated("perfect")[1].estimate("auc", **how)
    yield "small auc", evaluated("small")[1].estimate("auc", level=0.8, **how)
    yield "rare average_precision", evaluated("rare")[1].estimate("average_precision", level=0.8, **how)
    calibrated = cutline.evaluate([1, 0, 0, 0, 1, 1, 1, 0] * 20, ([0.25] * 4 + [0.75] * 4) * 20)
    yield "calibrated ece", calibrated.estimate("ece", **how)
    sample = drawn.binary("medium")
    uneven = cutline.evaluate(sample.y, sample.score, sample_weight=sample.amount)
    yield "uneven weights flagged", uneven.at(0.1).estimate("flagged", **how)
    even = cutline.Counts(tp=5, fp=5, fn=5, tn=5)
    yield "mostly undefined", even.estimate(lambda c: np.where((c.tp >= 5) & (c.fp >= 5), c.precision, np.nan), **how)


@study(RESAMPLED, DESIGNS)
def bootstrap_of_averages(design, seed):
    how = {"method": "bootstrap", "resamples": 3000, "seed": seed}
    sample = drawn.classes("medium", design)
    mc = cutline.evaluate_multiclass(sample.y, sample.scores, **sample.options)
    for metric, average in [("kappa", None), ("f1", "macro"), ("log_loss", None), ("auc", "weighted")]:
        yield f"{average or 'whole'} {metric}", mc.estimate(metric, average, **how)
    if design == "plain":
        yield "whole auc_one_vs_one", mc.estimate("auc_one_vs_one", **how)
    y, scores, options = drawn.labels(100, design)
    ml, by_group = cutline.evaluate_multilabel(y, scores, **options), grouped("ties", design)
    yield "labels micro auc", ml.estimate("auc", "micro", **how)
    yield "labels macro f1", ml.at(0.5).estimate("f1", "macro", **how)
    yield "groups macro auc", by_group.estimate("auc", "macro", **how)
    yield "groups weighted f1", by_group.at(0.5).estimate("f1", "weighted", **how)


@study(RESAMPLED, DESIGNS)
def paired_bootstrap(design, seed):
    sample = drawn.binary("ties", design)
    how = {"resamples": 5000, "seed": seed}
    compare = partial(cutline.compare, sample.y, {"a": sample.score, "b": sample.rival}, **sample.options, **how)
    yield "auc", compare("auc", "bootstrap").pair("a", "b")
    yield "average_precision", compare("average_precision").pair("a", "b")
    yield "f1", compare("f1", at=0.6).pair("a", "b")
    yield "cost by row", compare(by_row(sample), at=0.6).pair("a", "b")
    many = drawn.classes("small", design)
    models = {"a": many.scores.argmax(axis=1), "b": many.rival}
    yield "macro f1", cutline.compare(many.y, models, "f1", **many.options, **how).pair("a", "b")


@study(RESAMPLED, ["small", "ties"], DESIGNS)
def expected(name, design, seed):
    sample, ev = evaluated(name, design)
    how = {"resamples": 20_000, "seed": seed}
    cut = ev.best_threshold()
    yield "youden", cut.expected(**how)
    yield "recall at youden", cut.expected("recall", **how)
    floored = ev.best_threshold("specificity", at_least={"recall": 0.75})
    yield "recall at its floor", floored.expected("recall", **how)
    yield "cost by row", ev.best_threshold(by_row(sample)).expected(**how)


@study(RESAMPLED)
def expected_at_its_edges(seed):
    how = {"resamples": 20_000, "seed": seed}
    _, ev = evaluated("small")
    yield "f1 at 80%", ev.best_threshold("f1").expected(level=0.8, **how)
    yield "cost", ev.best_threshold(COST).expected(**how)
    yield "function", ev.best_threshold(on_arrays).expected(**how)
    yield "slack floor", ev.best_threshold(at_least={"recall": 0.1}).expected(**how)
    yield "flags nobody", ev.best_threshold(cutline.cost(tp=2, fp=1, fn=1)).expected(**how)
    three = cutline.evaluate([0, 0, 0, 0, 0, 1, 0, 0, 1, 0, 0, 1], np.arange(12))
    yield "three positives", three.best_threshold().expected(**how)
    yield "one positive", evaluated("one positive")[1].best_threshold().expected(**how)
    yield "most shortfalls", evaluated("ties")[1].best_threshold("precision").expected("specificity", **how)
    sample, ev = evaluated("backwards")
    yield "barely flags nobody", ev.best_threshold("accuracy").expected(**how)
    yield "least cost by row", ev.best_threshold().expected(cutline.cost(tn=sample.amount), **how)
    four = cutline.evaluate([1, 0, 0, 1], np.arange(4)).best_threshold("recall", at_least={"precision": 1})
    yield "few resamples with a cut", four.expected(resamples=20, seed=seed)


@study(RESAMPLED, ["plain", "clusters"])
def expected_of_many_rows(design, seed):
    _, ev = evaluated("large", design)
    how = {"resamples": 2000, "seed": seed}
    cut = ev.best_threshold("f1")
    found = cut.expected(level=0.8, **how)
    yield "f1", found
    yield "f1 thresholds", [found.threshold_low, found.threshold_high]
    safe = ev.best_threshold("specificity", at_least={"recall": 0.8}, confidence=0.95)
    yield "guaranteed recall", safe.expected("recall", **how)
