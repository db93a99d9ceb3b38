"""What `.plot()` draws: one plot by its name, or an overview.

A plot's own options are the keyword-only parameters of its drawing function. Any other keyword styles the lines.
"""

from collections.abc import Callable, Sequence
from inspect import getfullargspec
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cbook import normalize_kwargs
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from cutline.errors import InputError, listing, suggestion
from cutline.render.plots.calibration import draw_calibration
from cutline.render.plots.canvas import TARGET, TEXT, axes_for, panels
from cutline.render.plots.decision import draw_decision
from cutline.render.plots.intervals import draw_forest, room_beside
from cutline.render.plots.lettering import legends_below, literal, short, short_names
from cutline.render.plots.matrix import draw_counts
from cutline.render.plots.rates import RATE_PLOTS
from cutline.render.plots.scores import draw_scores, draw_tradeoff
from cutline.render.plots.trend import draw_trend
from cutline.render.series import MOST_LINES, MOST_NAMED, Forest, Heatmap, Lineup, Series, Trend, spread
from cutline.stats.probabilities import are_probabilities

MOST_IN_A_CORNER = 2  # lines whose legend stays inside the plot
SHARED: dict[str, Callable[..., None]] = {
    **RATE_PLOTS,
    "calibration": draw_calibration,
    "decision": draw_decision,
}
# These take one series, and use colour for something else than the model.
ALONE: dict[str, Callable[..., None]] = {"tradeoff": draw_tradeoff, "scores": draw_scores}
KINDS = (*SHARED, *ALONE, "confusion", "intervals", "trend")
_ALIASES = {"precision_recall": "pr", "trade_off": "tradeoff", "histogram": "scores", "matrix": "confusion"}


def plot_one(
    one: Series, kind: str | None, *, ax: Axes | None = None, label: Any = None, **style: Any
) -> Axes | Figure:
    """`label` names the line."""
    kind = _read_kind(kind, ax, KINDS[:-2])
    if kind == "confusion":
        return draw_counts(_at_cut(one), ax=ax, **style)
    kinds = [kind] if kind else ["roc", "pr", "tradeoff", "scores"]
    if kind is None and one.cut is not None:
        kinds.append("calibration" if are_probabilities(one.tally) else "gain")
    options, one.style = _split(style, kinds)
    one.name = None if label is None else short(label, 40)
    if kind is not None:
        return draw(kind, [one], ax, **options[kind])
    figure, axes = panels(6, 3) if one.cut is not None else panels(4, 2)
    if one.cut is not None:
        draw_counts(_at_cut(one), ax=axes.pop(2))
    for name, panel in zip(kinds, axes):
        draw(name, [one], panel, **options[name])
    return figure


def _split(given: dict[str, Any], kinds: Sequence[str]) -> tuple[dict[str, dict[str, Any]], dict[str, Any]]:
    """The options of each of these plots, and the style of their lines."""
    own = {kind: getfullargspec(drawing).kwonlyargs for kind, drawing in (SHARED | ALONE).items()}
    takers = {name: [kind for kind in own if name in own[kind]] for name in given}
    for name, some in takers.items():
        if some and not set(some) & set(kinds):
            raise InputError(f"{name}= is an option of {listing(some)}. Name such a plot, or leave it out.")
    style = normalize_kwargs({name: value for name, value in given.items() if not takers[name]}, Line2D)
    return {kind: {name: given[name] for name in own[kind] if name in given} for kind in kinds}, style


def _at_cut(one: Series) -> Heatmap:
    """The confusion matrix, positives first."""
    if one.cut is None:
        raise InputError("a confusion matrix needs a threshold: pass one, as in cut=0.5.")
    counts = one.cut.counts
    return Heatmap(one.cut.name, np.array([[counts.tp, counts.fn], [counts.fp, counts.tn]]), one.classes)


def plot_several(
    kind: str | None,
    lineup: Callable[[], Lineup] | None = None,
    forest: Callable[..., Forest] | None = None,
    heatmap: Callable[[], Heatmap] | None = None,
    trend: Callable[..., Trend] | None = None,
    *,
    ax: Axes | None = None,
    **style: Any,
) -> Axes | Figure:
    """Offers the plots of what it is given. Without rankings, there is one plot and no overview."""
    offered = [*[*SHARED, *ALONE] * bool(lineup), *["confusion"] * bool(heatmap), *["trend"] * bool(trend)]
    offered += ["intervals"] * bool(forest)
    kind = _read_kind(offered[0] if kind is None and not lineup else kind, ax, offered)
    if heatmap and kind == "confusion":
        return draw_counts(heatmap(), ax=ax, **style)
    if forest and kind == "intervals":
        return draw_forest(forest(**style), ax)
    if trend and kind == "trend":
        return draw_trend(trend(**style), ax)
    assert lineup and forest
    options, style = _split(style, [kind] if kind else ["roc", "pr"])
    series = _lines(lineup(), style)
    if kind is not None:
        return draw(kind, series, ax, **options[kind])
    third = trend() if trend else forest()
    wider = room_beside(third) if isinstance(third, Forest) else 0
    figure, axes = panels(4, 2, 1.25, wider) if heatmap else panels(3, 3, 1.1, wider)
    for name, panel in zip(options, axes):
        SHARED[name](panel, series, **options[name])
    if len(series) > MOST_IN_A_CORNER:
        legends_below(axes[:2])
    if isinstance(third, Forest):
        draw_forest(third, axes[-1], has_room=True)
    else:
        draw_trend(third, axes[-1])
    if heatmap:
        matrix = heatmap()
        draw_counts(matrix, ax=axes[2], include_values=len(matrix.labels) <= 12)
    return figure


def _read_kind(kind: str | None, ax: Axes | None, offered: Sequence[str]) -> str | None:
    if kind is None:
        if ax is not None:
            raise InputError("the overview is a figure of several plots; to draw on ax, name one, as in plot('roc').")
        return None
    typed = str(kind).lower().replace("-", "_")
    name = _ALIASES.get(typed, typed)
    if name in (*SHARED, *ALONE) and name not in offered:
        raise InputError(f"the plot {kind!r} needs scores; predicted classes have only the plot {offered[0]!r}.")
    if name == "trend" and name not in offered:
        raise InputError("a trend needs three groups or more in an order: dates, numbers or ordered categories.")
    if name not in offered:
        raise InputError(f"there is no plot {kind!r} of this result. {suggestion(name, offered)}")
    return name


def draw(kind: str, series: Sequence[Series], ax: Axes | None, **options: Any) -> Axes | Figure:
    """One kind of plot, of one series or several."""
    if kind in SHARED:
        drawn = axes_for(ax)
        SHARED[kind](drawn, series, **options)
        if len(series) > MOST_IN_A_CORNER and (ax is None or TARGET.get() == "browser"):
            legends_below([drawn])
        return drawn
    if len(series) == 1:
        ALONE[kind](ax := axes_for(ax), series[0], **options)
        return ax
    if ax is not None:
        raise InputError(f"the plot {kind!r} takes a panel for each member; to draw on ax, plot one member.")
    named = [one for one in series if not one.crowd]
    figure, axes = panels(len(named), 2 if len(named) in (2, 4) else 3)
    for one, panel in zip(named, axes):
        ALONE[kind](panel, one, **options)
        literal([panel.set_title(one.name or "", fontsize=TEXT + 1)])
    return figure


def _lines(lineup: Lineup, style: dict[str, Any]) -> list[Series]:
    """Of many, the best, the median and the worst are named, and the others grey."""

    def line(place: int, name: str | None) -> Series:
        one = lineup.series(place)
        one.name, one.crowd, one.style = name, name is None, style
        return one

    labels = lineup.labels
    if len(labels) <= MOST_NAMED:
        return [line(place, name) for place, name in enumerate(short_names(labels, 28))]
    crowd = [line(place, None) for place in spread(len(labels), MOST_LINES)]
    crowd[0].name = f"{len(crowd)} of {lineup.everybody}"
    ranks = zip(spread(len(labels), 3), ("best", "median", "worst"))
    return crowd + [line(place, f"{short(labels[place], 16)} ({rank})") for place, rank in ranks]
