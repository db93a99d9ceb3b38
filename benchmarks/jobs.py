"""Each job, through each of cutline's interfaces and through every peer that can do it.

With NumPy input a peer gets its own kind of frame or tensor ready-made. With any other container, all start from it.
"""

import sys
from importlib import import_module

import numpy as np
from race import Call, Race

import cutline
from cutline import metrics


class Peer:
    """A library that is imported on first use, so that a process which times one contestant holds no other."""

    def __init__(self, name):
        self._name = name

    def __getattr__(self, attribute):
        vars(self)[attribute] = found = getattr(import_module(self._name), attribute)
        return found


pd, pl, pds, rapidstats, scors, torch = map(Peer, ["pandas", "polars", "polars_ds", "rapidstats", "scors", "torch"])
sklearn, statkit = Peer("sklearn.metrics"), Peer("MLstatkit")
torchmetrics, torch_classes = Peer("torchmetrics.functional.classification"), Peer("torchmetrics.classification")


def converted(library, convert, *columns):
    if library in sys.modules and all(isinstance(column, np.ndarray) for column in columns):
        ready = convert(*columns)
        return lambda: ready
    return lambda: convert(*columns)


def arrays(*columns):
    return converted("numpy", lambda *given: [np.require(column, requirements="W") for column in given], *columns)


def tensors(*columns):
    return converted("torch", lambda *all: [torch.from_numpy(np.require(c, requirements="W")) for c in all], *columns)


def series(column):
    return pl.Series(column.numpy() if hasattr(column, "numpy") else column)


def frame(y, scores):
    return converted("polars", lambda y, s: pl.DataFrame({"y": series(y), "s": series(s)}), y, scores)


def auc(y, s, w=None):
    plain, table, tensor = arrays(y, s), frame(y, s), tensors(s, y)
    peers = {
        "scikit-learn": lambda: sklearn.roc_auc_score(y, s, sample_weight=w),
        "scors": lambda: scors.roc_auc(*plain(), weights=w),
        "rapidstats": lambda: rapidstats.metrics.roc_auc(*table(), w),
    }
    if w is None:
        peers["polars-ds"] = lambda: table().select(pds.query_roc_auc("y", "s")).item()
        peers["torchmetrics"] = lambda: torchmetrics.binary_auroc(*tensor())
    ours = {
        "native": lambda: cutline.evaluate(y, s, sample_weight=w).auc,
        "metrics": lambda: metrics.roc_auc_score(y, s, sample_weight=w),
    }
    return Race(ours, peers, 1e-5)


def auc_of_words(words, s):
    ours = {
        "native": lambda: cutline.evaluate(words, s, pos_label="spam").auc,
        "metrics": lambda: metrics.roc_auc_score(words, s),
    }
    peers = {
        "scikit-learn": lambda: sklearn.roc_auc_score(words, s),
        "scors": lambda: scors.roc_auc(np.array((np.array(words) if isinstance(words, list) else words) == "spam"), s),
    }
    return Race(ours, peers)


def average_precision(y, s):
    table, tensor = frame(y, s), tensors(s, y)
    ours = {
        "native": lambda: cutline.evaluate(y, s).average_precision,
        "metrics": lambda: metrics.average_precision_score(y, s),
    }
    peers = {
        "scikit-learn": lambda: sklearn.average_precision_score(y, s),
        "scors": lambda: scors.average_precision(y, s),
        "rapidstats": lambda: rapidstats.metrics.average_precision(*table()),
        "polars-ds": lambda: (
            table().select(pds.query_binary_metrics("y", pl.col("s").cast(float))).item()["avg_precision"]
        ),
        "torchmetrics": lambda: torchmetrics.binary_average_precision(*tensor()),
    }
    return Race(ours, peers, 1e-5)


def roc_curve(y, s):
    table, tensor = frame(y, s), tensors(s, y)

    def native():
        curve = cutline.evaluate(y, s).curve()
        return curve.fallout, curve.recall, curve.threshold

    def area(curve):
        return np.trapezoid(np.append(0, curve[1]), np.append(0, curve[0]))

    def area_of_frame(curve):
        return area(curve.to_series().struct.unnest().reverse().select("fpr", "tpr").to_numpy().T)

    ours = {"native": Call(native, area), "metrics": Call(lambda: metrics.roc_curve(y, s), area)}
    peers = {
        "scikit-learn": Call(lambda: sklearn.roc_curve(y, s), area),
        "polars-ds": Call(lambda: table().select(pds.query_tpr_fpr("y", "s")), area_of_frame),
        "torchmetrics": Call(
            lambda: torchmetrics.binary_roc(*tensor()), lambda curve: area([c.numpy() for c in curve])
        ),
    }
    return Race(ours, peers, 1e-5)


def best_threshold(y, s):
    table = frame(y, s)

    def by_scikit_learn():
        fallout, recall, _ = sklearn.roc_curve(y, s)
        return (recall - fallout).max()

    def by_polars_ds():
        curve = table().select(pds.query_tpr_fpr("y", "s")).to_series().struct.unnest()
        return (curve["tpr"] - curve["fpr"]).max()

    ours = {"native": lambda: cutline.evaluate(y, s).best_threshold().youden}
    return Race(ours, {"scikit-learn": by_scikit_learn, "polars-ds": by_polars_ds})


def recipe(y, s):
    """The ROC curve, its best cut, the report at that cut, and the AUC."""

    def follow(library):
        fallout, recall, thresholds = library.roc_curve(y, s)
        report = library.classification_report(y, s >= thresholds[np.argmax(recall - fallout)])
        return library.roc_auc_score(y, s), *map(ord, report)

    return Race({"metrics": lambda: follow(metrics)}, {"scikit-learn": lambda: follow(sklearn)})


def beside_scikit_learn(function, *arguments, native=None, **options):
    def flat(result):
        return (
            [*map(ord, result)]
            if isinstance(result, str)
            else np.hstack(result if isinstance(result, tuple) else [result])
        )

    ours, theirs = getattr(metrics, function), getattr(sklearn, function)
    calls = {"native": Call(native, flat)} if native else {}
    calls["metrics"] = Call(lambda: ours(*arguments, **options), flat)
    return Race(calls, {"scikit-learn": Call(lambda: theirs(*arguments, **options), flat)})


def confusion(true, predicted, classes):
    ours = {
        "native": lambda: cutline.confusion(true, predicted).matrix,
        "metrics": lambda: metrics.confusion_matrix(true, predicted),
    }
    table, tensor, plain = frame(true, predicted), tensors(predicted, true), arrays(true, predicted)
    peers = {
        "scikit-learn": lambda: sklearn.confusion_matrix(true, predicted),
        "pandas": lambda: pd.crosstab(*plain()),
        "torchmetrics": lambda: torchmetrics.multiclass_confusion_matrix(*tensor(), classes),
    }
    if classes == 2:
        peers["rapidstats"] = Call(
            lambda: rapidstats.metrics.confusion_matrix(*table()), lambda c: [[c.tn, c.fp], [c.fn, c.tp]]
        )
        peers["polars-ds"] = Call(
            lambda: table().select(pds.query_confusion_matrix("y", "s")).item(),
            lambda c: np.reshape([*c.values()], (2, 2)),
        )
    return Race(ours, peers)


def confusion_of_words(true, predicted):
    ours = {
        "native": lambda: cutline.confusion(true, predicted).matrix,
        "metrics": lambda: metrics.confusion_matrix(true, predicted),
    }
    if type(true).__module__.startswith("polars"):
        cells = pl.DataFrame({"true": true, "predicted": predicted}).group_by("true", "predicted")
        return Race(
            ours,
            {
                "Polars": Call(
                    cells.len, lambda c: pd.DataFrame(c.to_dict()).pivot(index="true", columns="predicted").fillna(0)
                )
            },
        )
    return Race(ours, {"pandas": lambda: pd.crosstab(pd.Series(true), pd.Series(predicted))})


def one_against_rest(y, scores):
    classes, tensor = scores.shape[1], tensors(scores, y)
    ours = {
        "native": lambda: cutline.evaluate_multiclass(y, scores).average("auc"),
        "metrics": lambda: metrics.roc_auc_score(y, scores, multi_class="ovr"),
    }
    peers = {
        "scikit-learn": lambda: sklearn.roc_auc_score(y, scores, multi_class="ovr"),
        "scors": lambda: np.mean([scors.roc_auc(y == c, np.ascontiguousarray(scores[:, c])) for c in range(classes)]),
        "torchmetrics": lambda: torchmetrics.multiclass_auroc(*tensor(), classes),
    }
    return Race(ours, peers, 1e-5)


def groups(y, s, by):
    table = pl.DataFrame({"y": y, "s": s, "by": by})

    def by_scors():
        order = by.argsort()
        edges = np.flatnonzero(np.diff(by[order])) + 1
        return np.mean([scors.roc_auc(*group) for group in zip(np.split(y[order], edges), np.split(s[order], edges))])

    peers = {
        "scors": by_scors,
        "polars-ds": lambda: table.group_by("by").agg(pds.query_roc_auc("y", "s").alias("auc"))["auc"].mean(),
    }
    return Race({"native": lambda: cutline.evaluate_groups(y, s, by).average("auc")}, peers)


def bootstrap(y, s):
    ours = Call(lambda: cutline.evaluate(y, s).estimate(method="bootstrap", resamples=1000), lambda e: (e.low, e.high))
    theirs = Call(lambda: rapidstats.Bootstrap(1000, seed=0).roc_auc(y, s), lambda bounds: bounds[::2])
    return Race({"native": ours}, {"rapidstats": theirs}, 0.5 / np.sqrt(len(y)))  # the draws differ


def paired_delong(y, s):
    other = s + np.random.default_rng(1).normal(0, 0.05, len(s))
    ours = Call(lambda: cutline.compare(y, {"a": s, "b": other}, method="delong").pair("a", "b"), lambda p: abs(p.z))
    return Race(
        {"native": ours}, {"MLstatkit": Call(lambda: statkit.Delong_test(y, s, other), lambda test: abs(test[0]))}
    )


def training_loop(y, s, batch):
    batches = list(zip(torch.from_numpy(y).split(batch), torch.from_numpy(s).split(batch)))

    def ours():
        accumulator = cutline.Accumulator()
        for labels, scores in batches:
            accumulator.update(labels, scores)
        return accumulator.evaluate().auc

    def theirs():
        accumulator = torch_classes.BinaryAUROC()
        for labels, scores in batches:
            accumulator.update(scores, labels)
        return accumulator.compute()

    return Race({"native": ours}, {"torchmetrics": theirs}, 1e-5)


def segmentation_loop(masks, outputs, classes, repeats):
    """Mean IoU of batches of masks, from predicted classes or from a score for each class. 255 is unlabelled."""
    batches = [*zip(torch.from_numpy(masks), torch.from_numpy(outputs))] * repeats

    def ours():
        accumulator = cutline.Accumulator(ignore_index=255)
        for labels, predicted in batches:
            accumulator.update(labels, y_pred=predicted)
        return accumulator.evaluate().average("iou")

    def theirs():
        accumulator = torch_classes.MulticlassJaccardIndex(classes, ignore_index=255)
        for labels, predicted in batches:
            accumulator.update(predicted, labels)
        return accumulator.compute()

    return Race({"native": ours}, {"torchmetrics": theirs}, 1e-5)
