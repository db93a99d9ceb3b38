"""The thresholds at which the slider stops."""

from collections.abc import Collection, Sequence

import numpy as np

from cutline.counting.coarse import coarsen
from cutline.render.plots.score_axis import ScoreAxis
from cutline.render.series import Mark, Series
from cutline.stats.thresholds import Threshold, shortest

MOST_SCORES = 1_000
MOST_ROUND = 100  # thresholds such as 0.35, which a reader is likely to type


def stops_of(series: Series, cuts: Collection[Mark]) -> tuple[list[Mark], list[str | None]]:
    """From low scores to high, and the last score that each flags, where those tell the counts at any threshold."""
    tally = series.tally
    scores = coarsen(tally, 2 * MOST_SCORES).threshold.tolist()
    if len(scores) > MOST_SCORES:
        scores = [*scores[:-1:2], scores[-1]]
    texts = [shortest(*pair, tally.score_type, tally.direction) for pair in zip(scores, [*scores[1:], None])]
    plain = _marks(series, [None, *(type(score)(text) for score, text in zip(scores, texts))], ["nobody", *texts])
    whole = len(scores) == tally.extent.distinct

    named = [*([] if whole else _round_stops(series)), *(cut._replace(threshold=cut.shown) for cut in cuts)]
    taken = set(map(_cells, named))
    stops = [*{stop.text: stop for stop in named}.values(), *(stop for stop in plain if _cells(stop) not in taken)]
    sign = 1 if tally.direction == "higher" else -1
    stops.sort(
        key=lambda stop: (-sign * stop.counts.flagged, sign * np.inf if stop.threshold is None else stop.threshold)
    )
    # A browser rounds a typed number to single or double precision, and to nothing else.
    comparable = tally.score_type in ("float32", "float64") or all(type(s) is int and abs(s) < 2**53 for s in scores)
    if not (whole and comparable):
        return stops, []
    last = dict(zip(map(_cells, plain), [None, *map(repr, scores)]))
    return stops, [last.get(_cells(stop)) for stop in stops]


def _round_stops(series: Series) -> list[Mark]:
    axis = ScoreAxis(*series.curve)
    edges = [edge for edge in axis.edges(MOST_ROUND).tolist() if axis.low <= edge <= axis.high]
    thresholds = [] if axis.logarithmic else [*map(axis.score, edges)]
    return _marks(series, thresholds, [str(threshold).removesuffix(".0") for threshold in thresholds])


def _marks(series: Series, thresholds: Sequence[Threshold], texts: Sequence[str]) -> list[Mark]:
    curve, direction = series.at(thresholds), series.tally.direction
    return [Mark(curve.entry(place), *named, direction) for place, named in enumerate(zip(thresholds, texts))]


def _cells(stop: Mark) -> tuple[float, float]:
    return stop.counts.tp, stop.counts.fp
