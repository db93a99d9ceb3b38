"""What the slider shows at each of its stops. The page looks it up, and only rescales and prices the counts."""

import math
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from cutline import formatting
from cutline.intervals.measure import estimate
from cutline.intervals.table_samples import TableSample
from cutline.intervals.tables import TableMeasure, share_cells
from cutline.render.html.pictures import Picture
from cutline.render.html.slider_plots import plots
from cutline.render.html.stops import stops_of
from cutline.render.model import Explorer
from cutline.render.plots.lettering import short_names
from cutline.render.series import Mark
from cutline.stats.costs import Cost, CostByRow
from cutline.stats.count_metric import CountMetric
from cutline.stats.counts import CELLS

# What a reader may put a floor under, or a ceiling over, and what is then made as high as it can be.
FLOORS = {
    "precision": "recall",
    "recall": "specificity",
    "specificity": "recall",
    "npv": "specificity",
    "fallout": "recall",
}
BESIDE_THE_SLIDER = ("recall", "precision", "specificity")
PRICED = {"fn": "A miss", "fp": "A false alarm", "tp": "A find", "tn": "A right all-clear"}


class Slider(NamedTuple):
    """`data` is for the script. Its stops run from low scores to high, and its `start` is shown first."""

    data: dict[str, Any]
    buttons: list[tuple[str, str, int]]  # name, threshold, stop
    classes: list[str]
    metrics: list[CountMetric]
    beside: list[int]  # the metrics that stay in view with the slider
    prices: dict[str, str]  # the cells that can be priced, and their names
    pictures: list[Picture]
    footnote: str
    digits: int  # of the longest count


def slider(explorer: Explorer, command: str) -> Slider:
    series, goal, tally = explorer.series, explorer.goal, explorer.series.tally
    stops, scores = stops_of(series, explorer.cuts.values())
    places = {stop.text: place for place, stop in enumerate(stops)}
    buttons = [(name, cut.text, places[cut.text]) for name, cut in explorer.cuts.items()]

    cost = next((one for one in goal if isinstance(one, Cost) and not isinstance(one, CostByRow)), None)
    metrics = [one for one in goal if one is not cost and not any(map(one.is_same, explorer.metrics))]
    metrics += explorer.metrics
    aim = next((place for place, one in enumerate(metrics) if goal and one.is_same(goal[0])), None)
    keys = [metric.name if metric.has_key else "" for metric in metrics]
    prices = cost.prices if cost else {}

    # Under sampling weights or clusters, each stop's intervals would take a pass over the rows.
    bounded = not tally.weighted and not series.sample.clustered
    pictures, marks, frame = plots(series, stops)
    shown = [
        {
            "threshold": None if stop.threshold is None else stop.text,
            "score": score,
            "cells": [getattr(stop.counts, cell) for cell in CELLS],
            "goal": None if aim is None else _finite(metrics[aim](stop.counts)),
            "texts": _texts(stop, metrics, bounded),
            "marks": places_on_plots,
        }
        for stop, score, *places_on_plots in zip(stops, scores or [None] * len(stops), *marks)
    ]
    data = {
        "stops": shown,
        "start": buttons[0][2] if buttons else len(stops) // 2,
        "chosen": buttons[0][0] if buttons else "",
        "higher": tally.direction == "higher",
        "scoreType": tally.score_type if scores else None,
        "metrics": [_for_script(metric, key) for metric, key in zip(metrics, keys)],
        "goal": aim,
        "prevalence": explorer.prevalence,
        "prices": prices,
        "frame": frame,
        "command": command,
    }
    footnote = (
        "The intervals are for a threshold fixed in advance." if bounded else "Intervals are in the table of cuts."
    )
    if len(stops) <= tally.extent.distinct:
        footnote += f" The slider has {len(stops):,} stops among {tally.extent.distinct:,} scores;"
        footnote += " the counts at each are exact."
    return Slider(
        data,
        buttons,
        short_names(series.classes, 60),
        metrics,
        [keys.index(key) for key in BESIDE_THE_SLIDER if key in keys],
        {cell: name for cell, name in PRICED.items() if cell in ("fn", "fp") or prices.get(cell)},
        pictures,
        footnote,
        max(len(cell) for stop in shown for cell in stop["texts"][1:5]),
    )


def _finite(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None


def _for_script(metric: CountMetric, key: str) -> dict[str, Any]:
    """`sides` weigh the four cells as hits and as misses, so that the script rescales a metric without its formula."""
    sides: Any = share_cells(metric)
    if beta := re.fullmatch(r"f(\d.*)", key):
        weight = float(beta[1]) ** 2
        sides = [1 + weight, 0, 0, 0], [0, 1, weight, 0]
    return {
        "key": key,
        "title": metric.title,
        "lowest": metric.best == "low",
        "sides": None if sides is None else np.array(sides).tolist(),
        "withinClasses": metric.within_classes,
        "raises": FLOORS.get(key),
    }


def sentence(stop: Mark) -> str:
    """`At 23.1 or below: finds 33 of 42, with 7 false alarms among 73.`"""
    tp, positives, fp, negatives = (
        formatting.count(getattr(stop.counts, name)) for name in ("tp", "positives", "fp", "negatives")
    )
    side = "above" if stop.direction == "higher" else "below"
    where = "Flagging nobody" if stop.threshold is None else f"At {stop.text} or {side}"
    return f"{where}: finds {tp} of {positives}, with {fp} false alarm{'s' * (fp != '1')} among {negatives}."


def _texts(stop: Mark, metrics: Sequence[CountMetric], bounded: bool) -> list[str]:
    """In the order in which the page holds them: the sentence, the four cells, and each metric with its interval."""
    counts = stop.counts
    texts = [sentence(stop), *(formatting.count(getattr(counts, cell)) for cell in CELLS)]
    for metric in metrics:
        if bounded and metric.has_key:  # the others need the rows, or a call for each of thousands of tables
            found = estimate(TableMeasure(TableSample(counts), metric, metric(counts)))
            texts += [formatting.value(found), formatting.bounds(found)]
        else:
            texts += [formatting.number(metric(counts)), ""]
    return texts
