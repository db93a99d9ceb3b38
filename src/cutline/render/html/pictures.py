"""The plots of a page. Each is an SVG image, in which nothing can run and whose styles cannot leak out."""

import base64
import io
import warnings
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes

from cutline.arrays import Array
from cutline.render.html.parts import Picture
from cutline.render.plots.canvas import PANEL, axes_for

CAPTIONS = {
    "roc": "Positives found against false alarms, over all thresholds. Nearer the top left is better.",
    "pr": "How many of the flagged rows are positive, as more of the positives are found.",
    "tradeoff": "What each threshold gives.",
    "scores": "Where each class's scores lie. The less the two overlap, the better.",
    "calibration": "On the diagonal, a probability means what it says. Larger dots hold more rows.",
    "decision": "The model is worth using at the risks where it lies above both grey lines.",
    "gain": "How many of the positives are found by flagging the top share of the rows.",
    "confusion": "Rows are true classes and columns predicted ones. Off the diagonal are the mistakes.",
    "intervals": "A longer line means fewer rows to judge by.",
    "differences": "Where a line crosses zero, these rows do not show which is better.",
}
_SAME_EACH_TIME = {"Date": None, "Creator": None, "Format": None, "Type": None}


def panel(result: Any, kind: str, **options: Any) -> Axes:
    return result.plot(kind, ax=axes_for(None, (PANEL[0], PANEL[1] - 0.4)), **options)


def picture(name: str, ax: Axes) -> Picture:
    """The text stays text, for the browser to set in fonts that this machine may lack."""
    svg = io.BytesIO()
    with (
        mpl.rc_context({"svg.fonttype": "none", "svg.hashsalt": name, "savefig.bbox": None}),
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", "Glyph .* missing")
        ax.figure.savefig(svg, format="svg", metadata=_SAME_EACH_TIME)  # type: ignore[union-attr]
    return Picture(name, "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode(), CAPTIONS[name])


def pictures(result: Any, *kinds: str, **options: Any) -> list[Picture]:
    return [picture(kind, panel(result, kind, **options)) for kind in kinds]


def in_picture(ax: Axes, x: Array, y: Array) -> Array:
    """Where points of the plot lie in its picture, in percent from the left and from the top. Draw it first."""
    shares = (ax.transData + ax.figure.transFigure.inverted()).transform(np.column_stack([x, y]))
    return np.round(100 * abs((0, 1) - shares), 2)
