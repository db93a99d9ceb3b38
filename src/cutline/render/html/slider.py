"""Everything that the threshold slider shows, worked out here for each of its stops. The page only looks it up."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from cutline.render import numbers
from cutline.render.html.parts import Picture
from cutline.render.html.pictures import in_picture, panel, picture
from cutline.render.plots.figures import draw
from cutline.render.plots.lettering import short_names
from cutline.render.plots.rates import RATE_PLOTS
from cutline.render.plots.score_axis import ScoreAxis
from cutline.render.plots.scores import FILLED, class_names
from cutline.render.plots.series import Series, as_printed
from cutline.render.summary.counts import title
from cutline.results.evaluation import Evaluation
from cutline.results.point import Point
from cutline.stats.counts import CELLS, Counts
from cutline.stats.metric import CountMetric
from cutline.stats.thresholds import shortest

MOST_STOPS = 1_000


class Stop(NamedTuple):
    """`text` is the threshold as shown. Typed back in, it gives exactly these counts."""

    text: str
    threshold: Any
    counts: Counts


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


def slider(evaluation: Evaluation, cuts: dict[str, Point], metrics: Sequence[CountMetric]) -> Slider:
    """A slider that starts at the first of the named `cuts`."""
    named = {cut.threshold_text: Stop(cut.threshold_text, as_printed(cut), cut) for cut in cuts.values()}
    taken = {(cut.tp, cut.fp) for cut in cuts.values()}
    plain, thinned = _plain_stops(evaluation)
    stops = [*named.values(), *(stop for stop in plain if (stop.counts.tp, stop.counts.fp) not in taken)]
    sign = 1 if evaluation.direction == "higher" else -1
    stops.sort(
        key=lambda stop: (-sign * stop.counts.flagged, sign * np.inf if stop.threshold is None else stop.threshold)
    )
    places = {stop.text: place for place, stop in enumerate(stops)}
    buttons = [(name, cut.threshold_text, places[cut.threshold_text]) for name, cut in cuts.items()]

    # Under sampling weights or clusters, each stop's intervals would take a pass over the rows.
    bounded = not evaluation.tally.weighted and evaluation._cluster is None
    pictures, marks = _plots(evaluation, stops)
    shown = [
        {"texts": _texts(stop, evaluation, metrics, bounded), "marks": [plot[place] for plot in marks]}
        for place, stop in enumerate(stops)
    ]
    footnote = (
        "The intervals are for a threshold fixed in advance." if bounded else "Intervals are in the table of cuts."
    )
    if thinned:
        footnote += f" The slider has {len(stops):,} stops among {evaluation.tally.extent.distinct:,} scores;"
        footnote += " the counts at each are exact."
    start = buttons[0][2] if buttons else len(stops) // 2
    described = [(title(metric), metric.description) for metric in metrics]
    digits = max(len(cell) for stop in shown for cell in stop["texts"][1:5])
    return Slider(
        shown, start, buttons, short_names(class_names(evaluation), 60), described, pictures, footnote, digits
    )


def _plain_stops(evaluation: Evaluation) -> tuple[list[Stop], bool]:
    """Flagging nobody, and each score in the fewest digits that keep it from the next; and whether any were skipped."""
    scores = evaluation.curve(most=2 * MOST_STOPS).threshold.tolist()
    if len(scores) > MOST_STOPS:
        scores = [*scores[:-1:2], scores[-1]]
    tally = evaluation.tally
    texts = [shortest(*pair, tally.score_type, tally.direction) for pair in zip(scores, [*scores[1:], None])]
    typed = [None, *(type(score)(text) for score, text in zip(scores, texts))]
    curve = evaluation.curve(typed)
    stops = [Stop(text, typed[place], curve._entry(place)) for place, text in enumerate(["nobody", *texts])]
    return stops, len(scores) < tally.extent.distinct


def sentence(stop: Stop, evaluation: Evaluation) -> str:
    """`At 23.1 or below: finds 33 of 42, with 7 false alarms among 73.`"""
    tp, positives, fp, negatives = (
        numbers.count(getattr(stop.counts, name)) for name in ("tp", "positives", "fp", "negatives")
    )
    side = "above" if evaluation.direction == "higher" else "below"
    where = "Flagging nobody" if stop.threshold is None else f"At {stop.text} or {side}"
    return f"{where}: finds {tp} of {positives}, with {fp} false alarm{'s' * (fp != '1')} among {negatives}."


def _texts(stop: Stop, evaluation: Evaluation, metrics: Sequence[CountMetric], bounded: bool) -> list[str]:
    """In the order in which the page holds them: the sentence, the four cells, and each metric with its interval."""
    counts = stop.counts
    cells = dict(zip(CELLS, (numbers.count(getattr(counts, cell)) for cell in CELLS)))
    texts = [sentence(stop, evaluation), cells["tp"], cells["fn"], cells["fp"], cells["tn"]]
    for metric in metrics:
        if bounded:
            estimate = counts.estimate(metric)
            texts += [numbers.value(estimate), numbers.bounds(estimate)]
        else:
            texts += [numbers.number(counts.value(metric)), ""]
    return texts


def _plots(evaluation: Evaluation, stops: Sequence[Stop]) -> tuple[list[Picture], list[list[Any]]]:
    """The four plots, and each stop's mark on each: a dot's left and top, a line's left, top and height, or None."""
    tp, fp = (np.array([getattr(stop.counts, cell) for stop in stops]) for cell in ("tp", "fp"))
    counts = Counts._of(tp, fp, evaluation.positives, evaluation.negatives)
    beyond = np.inf if evaluation.direction == "higher" else -np.inf
    series = Series(evaluation)
    along = ScoreAxis(series.curve).place(beyond if stop.threshold is None else stop.threshold for stop in stops)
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
