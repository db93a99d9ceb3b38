"""What plots are drawn from: the arrays of a ranking, a marked cut, a matrix, and estimates side by side."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from cutline.arrays import Array
from cutline.counting.coarse import coarsen
from cutline.counting.samples import Sample
from cutline.counting.tally import Whole
from cutline.formatting import Bounded
from cutline.objects import lazy
from cutline.stats.counts import TwoByTwo, counts_of
from cutline.stats.metric import Metric
from cutline.stats.risks import expit, risks_by_class
from cutline.stats.thresholds import Threshold, counts_at

DETAIL = 16_000  # thresholds. With half as many, precision strays by two pixels where positives are rare
CROWD_DETAIL = 400
MOST_NAMED = 7  # as many as there are colours
MOST_LINES = 100
MOST_INTERVALS = 20
MOST_DRAWN = 24  # classes of a whole matrix


class Mark(NamedTuple):
    """A cut. `text` is its threshold as shown, which flags the same rows."""

    counts: TwoByTwo[Any]
    threshold: Threshold
    text: str
    direction: str

    @property
    def name(self) -> str:
        if self.threshold is None:
            return "Flag nobody"
        return f"Cut {'≥' if self.direction == 'higher' else '≤'} {self.text}"

    @property
    def shown(self) -> Threshold:
        """The threshold that the text stands for: a line at 0.425 should not be labelled 0.4."""
        return None if self.threshold is None else type(self.threshold)(self.text)


class Series:
    """One ranking as a line of a plot. `classes` names the positive class, and then the negative one."""

    name: str | None = None  # ready to show
    crowd = False  # one of a crowd is thin and grey, and a name is then that of the whole crowd

    def __init__(
        self, sample: Sample, classes: Sequence[str], cut: Mark | None = None, score_name: str | None = None
    ) -> None:
        self.sample, self.tally, self.classes, self.cut = sample, sample.tally, classes, cut
        self.score_name = score_name  # of the scores' column, as the user wrote it
        self.style: dict[str, Any] = {}
        self.known: dict[Metric, Bounded] = {}  # estimates from a table beside the plot, which the legend must match

    @lazy
    def coarse(self) -> Whole:
        """The tally at enough of its thresholds to draw."""
        tally = self.tally
        return Whole(coarsen(tally, CROWD_DETAIL if self.crowd else DETAIL), tally.direction, tally.score_type)

    @lazy
    def curve(self) -> tuple[Array, TwoByTwo[Array]]:
        """Those thresholds, and the counts at each."""
        return self.coarse.whole.threshold, counts_of(self.coarse.whole)

    @property
    def reach(self) -> float:
        """The probability below which lie nearly all the negatives, and nearly all the positives, however rare."""
        positives, negatives = risks_by_class(self.tally)
        return float(np.nanmax(expit(np.array([positives.below(0.95), negatives.below(0.995)]))))

    def at(self, thresholds: Sequence[Threshold]) -> TwoByTwo[Array]:
        tp, fp = counts_at(self.tally, thresholds)
        return TwoByTwo(tp, fp, self.tally.positives, self.tally.negatives)


class Lineup(NamedTuple):
    """Several rankings, each made when it is drawn. Where they are too many to name, they come best first."""

    labels: Sequence[Any]
    series: Callable[[int], Series]
    everybody: str  # `12 classes`


class Heatmap(NamedTuple):
    title: str
    counts: Array
    labels: Sequence[Any]
    columns: Sequence[Any] | None = None  # their names, if they are not those of the rows


class Forest(NamedTuple):
    """Estimates one above another. Each has one name or, for a difference, two. `line` is what to judge them by."""

    title: str
    names: Sequence[tuple[Any, ...]]
    estimates: Sequence[Bounded]
    axis: str
    line: float
    beside: Sequence[tuple[str, Sequence[str]]] = ()  # columns under their headings, such as each one's rows


class Trend(NamedTuple):
    """For each line's name, an estimate at each of the labels."""

    title: str
    labels: Sequence[Any]
    lines: dict[str, Sequence[Bounded]]


def spread(count: int, most: int) -> list[int]:
    """At most `most` places, evenly from the first to the last."""
    return np.linspace(0, count - 1, min(most, count)).round().astype(int).tolist()
