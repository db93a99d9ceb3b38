"""The areas of many tallies at once, from running counts that have a row for each."""

from collections.abc import Callable
from typing import Any

import numpy as np

from cutline.arrays import Array, as_float, beside, namespace, to_host
from cutline.stats import areas
from cutline.stats.arithmetic import FixedPoint, in_units
from cutline.stats.metric import Metric


def _totals(running: Array) -> list[Any]:
    return to_host(running[:, -1]).tolist()


def _auc(tp: Array, fp: Array) -> list[float]:
    positives, negatives = _totals(tp), _totals(fp)
    if max(positives) * max(negatives) >= areas.MOST_PAIRS:
        tp, fp = as_float(tp), as_float(fp)
    return list(map(areas.auc_of, to_host(areas.twice_area(tp, fp)).tolist(), positives, negatives))


def _average_precision(tp: Array, fp: Array) -> list[float]:
    positives = _totals(tp)
    scales = beside(tp, np.array([[FixedPoint(total).scale] for total in positives]))
    units = namespace(tp).sum(in_units(areas.precision_terms(tp, fp), scales), axis=-1)
    return list(map(areas.average_precision_of, to_host(units).tolist(), positives))


BATCHED: dict[Metric, Callable[[Array, Array], list[float]]] = {
    areas.auc: _auc,
    areas.average_precision: _average_precision,
}
