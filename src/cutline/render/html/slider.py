"""Everything that the threshold slider shows, worked out here for each of its stops. The page only looks it up."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from cutline import formatting
from cutline.counting.coarse import coarsen
from cutline.intervals.measure import estimate
from cutline.intervals.table_samples import TableSample
from cutline.intervals.tables import TableMeasure
from cutline.render.html.pictures import Picture, in_picture, panel, picture
from cutline.render.model import Explorer
from cutline.render.plots.figures import draw
from cutline.render.plots.lettering import short_names
from cutline.render.plots.rates import RATE_PLOTS
from cutline.render.plots.score_axis import ScoreAxis
from cutline.render.plots.scores import FILLED
from cutline.render.series import Mark, Series
from cutline.stats.count_metric import CountMetric
from cutline.stats.counts import CELLS, TwoByTwo
from cutline.stats.thresholds import shortest

MOST_STOPS = 1_000


class Slider(NamedTuple):
    """`stops` hold the texts to show and where to put the marks, from low scores to high. `start` is shown first."""

    stops: list[dict[str, Any]]
    start: int
    buttons: list[tuple[str, str, int]]  # name, threshold, stop
    classes: list[str]
    metrics: list[tuple[str, str]]  # title, description
    pictures: list[Picture]
    footnote: str
    digits: int  # of the longest count


def slider(explorer: Explorer) -> Slider:
    series, cuts, metrics = explorer[:3]
    named = {cut.text: cut._replace(threshold=cut.shown) for cut in cuts.values()}
    taken = {(cut.counts.tp, cut.counts.fp) for cut in cuts.values()}
    plain, thinned = _plain_stops(series)
    stops = [*named.values(), *(stop for stop in plain if (stop.counts.tp, stop.counts.fp) not in taken)]
    sign = 1 if series.tally.direction == "higher" else -1
    stops.sort(
        key=lambda stop: (-sign * stop.counts.flagged, sign * np.inf if stop.threshold is None else stop.threshold)
    )
    places = {stop.text: place for place, stop in enumerate(stops)}
    buttons = [(name, cut.text, places[cut.text]) for name, cut in cuts.items()]

    # Under sampling weights or clusters, each stop's intervals would take a pass over the rows.
    bounded = not series.tally.weighted and not series.sample.clustered
    pictures, marks = _plots(series, stops)
    shown = [
        {"texts": _texts(stop, metrics, bounded), "marks": [plot[place] for plot in marks]}
        for place, stop in enumerate(stops)
    ]
    footnote = (
        "The intervals are for a threshold fixed in advance." if bounded else "Intervals are in the table of cuts."
    )
    if thinned:
        footnote += f" The slider has {len(stops):,} stops among {series.tally.extent.distinct:,} scores;"
        footnote += " the counts at each are exact."
    start = buttons[0][2] if buttons else len(stops) // 2
    described = [(metric.both_titles, metric.description) for metric in metrics]
    digits = max(len(cell) for stop in shown for cell in stop["texts"][1:5])
    return Slider(shown, start, buttons, short_names(series.classes, 60), described, pictures, footnote, digits)


def _plain_stops(series: Series) -> tuple[list[Mark], bool]:
    """Flagging nobody, and each score in the fewest digits that keep it from the next; and whether any were skipped."""
    scores = coarsen(series.tally, 2 * MOST_STOPS).threshold.tolist()
    if len(scores) > MOST_STOPS:
        scores = [*scores[:-1:2], scores[-1]]
    tally = series.tally
    texts = [shortest(*pair, tally.score_type, tally.direction) for pair in zip(scores, [*scores[1:], None])]
    typed = [None, *(type(score)(text) for score, text in zip(scores, texts))]
    curve = series.at(typed)
    stops = [
        Mark(curve.entry(place), typed[place], text, tally.direction) for place, text in enumerate(["nobody", *texts])
    ]
    return stops, len(scores) < tally.extent.distinct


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
    cells = dict(zip(CELLS, (formatting.count(getattr(counts, cell)) for cell in CELLS)))
    texts = [sentence(stop), cells["tp"], cells["fn"], cells["fp"], cells["tn"]]
    for metric in metrics:
        if bounded:
            found = estimate(TableMeasure(TableSample(counts), metric, metric(counts)), 0.95)
            texts += [formatting.value(found), formatting.bounds(found)]
        else:
            texts += [formatting.number(metric(counts)), ""]
    return texts


def _plots(series: Series, stops: Sequence[Mark]) -> tuple[list[Picture], list[list[Any]]]:
    """The four plots, and each stop's mark on each: a dot's left and top, a line's left, top and height, or None."""
    tp, fp = (np.array([getattr(stop.counts, cell) for stop in stops]) for cell in ("tp", "fp"))
    counts = TwoByTwo(tp, fp, series.tally.positives, series.tally.negatives)
    beyond = np.inf if series.tally.direction == "higher" else -np.inf
    along = ScoreAxis(*series.curve).place(beyond if stop.threshold is None else stop.threshold for stop in stops)
    pictures, marks = [], []
    for kind in ("roc", "pr", "tradeoff", "scores"):
        draw(kind, [series], ax := panel())
        pictures.append(picture(kind, ax))
        if kind in RATE_PLOTS:
            places = in_picture(ax, *RATE_PLOTS[kind].place(counts))
        else:
            low, high = ax.get_ylim()
            bottom, top = (in_picture(ax, along, np.full(len(stops), y)) for y in (low, low + FILLED * (high - low)))
            places = np.column_stack([top, np.round(bottom[:, 1] - top[:, 1], 2)])
        marks.append([place.tolist() if np.isfinite(place).all() else None for place in places])
    return pictures, marks
