"""The plots of a page. Each is an SVG image, in which nothing can run and whose styles cannot leak out."""

import base64
import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
from matplotlib import style
from matplotlib.axes import Axes

from cutline.arrays import Array
from cutline.render.model import Pictures
from cutline.render.plots.canvas import PANEL, axes_for, drawing_for

CAPTIONS = {
    "goal": "What each threshold comes to on these rows. The ring is the cut that the page opened at.",
    "roc": "Positives found against false alarms, over all thresholds. Nearer the top left is better.",
    "pr": "How many of the flagged rows are positive, as more of the positives are found.",
    "tradeoff": "What each threshold gives. The upright line, like the dots, follows the slider.",
    "scores": "Where each class's scores lie. The less the two overlap, the better.",
    "calibration": "On the diagonal, a probability means what it says. Below it is where each class lies.",
    "decision": "The model is worth using at the risks where it lies above both grey lines.",
    "gain": "How many of the positives are found by flagging the top share of the rows.",
    "confusion": "Rows are true classes and columns predicted ones. Off the diagonal are the mistakes.",
    "intervals": "The longer a line, the less these rows pin its AUC down.",
    "groups": "The longer a line, the less these rows pin that group's figure down.",
    "trend": "A change is likely to be real where the intervals before and after it do not overlap.",
    "differences": "Where a line crosses zero, these rows do not show which is better.",
}
_SAME_EACH_TIME = {"Date": None, "Creator": None, "Format": None, "Type": None}
_OWN_SIZE = ("confusion", "differences", "groups", "trend")


class Picture(NamedTuple):
    name: str
    address: str  # the SVG itself, as a data address
    caption: str


@contextmanager
def for_browser() -> Iterator[None]:
    """Draw alike whatever the user's style. Text stays text, for the browser to set in fonts that we may lack."""
    settings = ["default", {"svg.fonttype": "none", "svg.hashsalt": "cutline", "path.simplify_threshold": 0.2}]
    with drawing_for("browser"), style.context(settings), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def panel(taller: float = 0) -> Axes:
    return axes_for(None, (PANEL[0], PANEL[1] - 0.4 + taller))


def picture(name: str, ax: Any) -> Picture:
    svg = io.BytesIO()
    ax.figure.savefig(svg, format="svg", metadata=_SAME_EACH_TIME)
    return Picture(name, "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode(), CAPTIONS[name])


def drawn(pictures: Pictures) -> list[Picture]:
    """Intervals stand beside two plots that have their legends below, and are as tall as those."""
    return [
        picture(name, draw(ax=None if name in _OWN_SIZE else panel(taller=0.8 * (name == "intervals"))))
        for name, draw in pictures.drawings.items()
    ]


def in_picture(ax: Axes, x: Array, y: Array) -> Array:
    """Where points of the plot lie in its picture, in percent from the left and from the top. Draw it first."""
    shares = (ax.transData + ax.figure.transFigure.inverted()).transform(np.column_stack([x, y]))
    return np.round(100 * abs((0, 1) - shares), 2)
