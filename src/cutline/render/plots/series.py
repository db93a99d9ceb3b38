"""One evaluation as a line of a plot, and which members of a large collection get one."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cbook import normalize_kwargs
from matplotlib.lines import Line2D

from cutline.objects import lazy
from cutline.render.plots.canvas import COLOURS, ink, next_colour
from cutline.results.curve import Curve
from cutline.results.evaluation import Evaluation
from cutline.results.point import Point

DETAIL = 16_000  # thresholds. With half as many, precision strays by two pixels where positives are rare
CROWD_DETAIL = 400
CROWD = "#b9c0c7"
MOST_NAMED = len(COLOURS)


@dataclass
class Series:
    """`name` is ready to show. One of a `crowd` is drawn thin and grey, and a name is then that of the whole crowd."""

    evaluation: Evaluation
    name: str | None = None
    cut: Point | None = None
    crowd: bool = False
    style: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.style = normalize_kwargs(self.style, Line2D)  # so that `lw` replaces our `linewidth`

    @lazy
    def curve(self) -> Curve:
        return self.evaluation.curve(most=CROWD_DETAIL if self.crowd else DETAIL)

    def draw(self, ax: Axes, x: Any, y: Any, summary: str = "", **style: Any) -> Line2D:
        """A line whose legend gives the name and the `summary`."""
        if self.crowd:
            faint: Any = {"color": CROWD, "linewidth": 0.6, "alpha": 0.6, "zorder": 1.2, "marker": ""}
            return ax.plot(x, y, label=self.name, **style | faint)[0]
        label = ": ".join(filter(None, [self.name, summary])) or None
        return draw_line(ax, x, y, label, **style | self.style)

    def mark(self, ax: Axes, x: float, y: float, line: Line2D) -> None:
        """A dot at the cut. Only a lone line has room in the legend to name it."""
        if self.cut is not None and np.isfinite([x, y]).all():
            label = None if self.name else cut_name(self.cut)
            look: Any = {"markerfacecolor": ax.get_facecolor(), "markeredgewidth": 1.6, "clip_on": False, "zorder": 4}
            ax.plot(
                x, y, "o", color="none", markeredgecolor=line.get_color() if self.name else ink(), label=label, **look
            )


def draw_line(ax: Axes, x: Any, y: Any, label: str | None, **style: Any) -> Line2D:
    look: Any = {"color": next_colour(ax), "linewidth": 1.6} | normalize_kwargs(style, Line2D)
    return ax.plot(x, y, label=label, **look)[0]


def cut_name(cut: Point) -> str:
    if cut.threshold is None:
        return "Flag nobody"
    return f"Cut {'≥' if cut.evaluation.direction == 'higher' else '≤'} {cut.threshold_text}"


def as_printed(cut: Point) -> Any:
    """The threshold that a reader is shown, which flags the same rows: a line at 0.425 should not be labelled 0.4."""
    return None if cut.threshold is None else type(cut.threshold)(cut.threshold_text)


def find_cut(evaluation: Evaluation, cut: Any) -> Point | None:
    """The point of a threshold, a cut or a metric. With one class no threshold is best, so a metric gives none."""
    if cut is None or (isinstance(cut, str) and not (evaluation.positives and evaluation.negatives)):
        return None
    return next(iter(evaluation.compare_rules([cut]).values()))


def spread(order: Sequence[int], most: int) -> list[int]:
    """At most `most` entries, evenly from the first to the last."""
    return [order[place] for place in np.linspace(0, len(order) - 1, min(most, len(order))).round().astype(int)]
