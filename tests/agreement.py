"""All that can be read from a result, as plain values, to compare two ways of reaching it."""

import numpy as np

import cutline
from cutline.stats.probabilities import OF_CALIBRATION


def _interval(estimate):
    return [estimate.value, estimate.low, estimate.high, estimate.se]


def binary_facts(ev):
    curve, coarse, point = ev.curve(), ev.curve(most=16), ev.at(0.5)
    facts = {name: getattr(ev, name) for name in ("rows", "positives", "negatives", "auc", "gini", "ks")}
    facts |= {
        "words": repr((ev.pos_label, ev.neg_label, ev.notes, ev.tally.score_type)),
        "curve": [curve.threshold, curve.tp, curve.fp, curve.precision],
        "coarse": [coarse.threshold, coarse.tp],
        "typed": ev.curve([0.25, 0.7, 3]).fp,
        "point": [point.tp, point.fp, point.mcc],
        "partial": ev.partial_auc(0.3),
        "recall interval": _interval(point.estimate("recall")),
        "auc interval": _interval(ev.estimate("auc")),
        "precision interval": _interval(ev.estimate("average_precision")),
    }
    for metric in ("youden", "f1", "mcc", cutline.cost(fp=1, fn=3)):
        best = ev.best_threshold(metric, at_least={"recall": 0.2})
        facts[f"best {metric}"] = [best.threshold, best.tp, best.fp, best.tie_count, float(best.threshold_text)]
    if ev.has_probabilities:
        facts["probabilities"] = [ev.brier, ev.ece, *ev.calibration().rows, *ev.calibration(4, "quantile").rows]
        facts["calibration"] = [_interval(ev.estimate(metric)) for metric in OF_CALIBRATION]
    return facts


def confusion_facts(cm):
    return {
        "words": repr((cm.labels, cm.notes, cm.rows, cm.matrix.dtype)),
        "matrix": cm.matrix,
        "overall": [cm.accuracy, cm.kappa, cm.mcc, cm.average("f1")],
        "recall interval": _interval(cm[cm.labels[0]].estimate("recall")),
    }


def collection_facts(collection):
    facts = {f"first {name}": fact for name, fact in binary_facts(collection[collection.labels[0]]).items()}
    for metric in ("auc", "average_precision", "ks"):
        facts[metric] = collection.values(metric)
        facts[f"average {metric}"] = [collection.average(metric, how) for how in ("macro", "weighted", "micro")]
    return facts | {
        "words": repr((collection.labels, collection.notes, collection.rows, collection.support.dtype)),
        "support": collection.support,
        "at": collection.at(0.4).values("recall"),
    }


def multiclass_facts(mc):
    facts = collection_facts(mc) | {f"confusion {name}": fact for name, fact in confusion_facts(mc.confusion).items()}
    return facts | {"rows": [mc.top_k(2), mc.log_loss, mc.brier, mc.auc_one_vs_one]}


def assert_same(found, expected, exact=False):
    assert found.keys() == expected.keys()
    for name, value in expected.items():
        if isinstance(value, str):
            assert found[name] == value
        else:
            np.testing.assert_allclose(found[name], value, rtol=0 if exact else 1e-9, err_msg=name)
