"""What `.plot()` draws for each result: one plot by its name, or an overview."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cutline.errors import InputError, plural, suggestion
from cutline.render.plots.canvas import TARGET, TEXT, axes_for, panels
from cutline.render.plots.intervals import MOST_ROWS, draw_intervals
from cutline.render.plots.lettering import legends_below, literal, short, short_names
from cutline.render.plots.matrix import draw_counts, plot_confusion
from cutline.render.plots.probabilities import draw_calibration, draw_decision
from cutline.render.plots.rates import RATE_PLOTS
from cutline.render.plots.scores import class_names, draw_scores, draw_tradeoff
from cutline.render.plots.series import MOST_NAMED, Series, cut_name, find_cut, spread
from cutline.render.summary.members import counted
from cutline.results.evaluation import Evaluation
from cutline.results.evaluations import Evaluations
from cutline.results.groups import Groups
from cutline.results.multiclass import Multiclass
from cutline.results.point import Point
from cutline.stats.metric import resolve

if TYPE_CHECKING:
    from cutline.results.comparison import Comparison

MOST_LINES = 100
MOST_IN_A_CORNER = 2  # lines whose legend stays inside the plot
SHARED: dict[str, Callable[[Axes, Sequence[Series]], None]] = {
    **RATE_PLOTS,
    "calibration": draw_calibration,
    "decision": draw_decision,
}
ALONE = {"tradeoff": draw_tradeoff, "scores": draw_scores}  # these use colour for something else than the model
KINDS = (*SHARED, *ALONE, "confusion", "intervals")
_ALIASES = {"precision_recall": "pr", "trade_off": "tradeoff", "histogram": "scores", "matrix": "confusion"}


def plot_evaluation(
    evaluation: Evaluation,
    kind: str | None = None,
    *,
    ax: Axes | None = None,
    cut: Any = "youden",
    label: Any = None,
    **style: Any,
) -> Axes | Figure:
    """`cut` is marked: a threshold, a cut, a metric whose best threshold is taken, or None. `label` names the line."""
    kind = _read_kind(kind, ax, KINDS[:-1])
    one = Series(evaluation, None if label is None else short(label, 40), find_cut(evaluation, cut), style=style)
    if kind == "confusion":
        if one.cut is None:
            raise InputError("a confusion matrix needs a threshold: pass one, as in cut=0.5.")
        return plot_point(one.cut, ax=ax, **style)
    if kind is not None:
        return draw(kind, [one], ax)
    last = "calibration" if evaluation.has_probabilities else "gain"
    figure, axes = panels(6, 3) if one.cut is not None else panels(4, 2)
    if one.cut is not None:
        draw(last, [one], axes.pop())
        plot_point(one.cut, ax=axes.pop(2))
    for name, panel in zip(("roc", "pr", "tradeoff", "scores"), axes):
        draw(name, [one], panel)
    return figure


def plot_point(point: Point, kind: str = "confusion", **options: Any) -> Axes | Figure:
    """The confusion matrix, positives first; or another plot of the evaluation, with this point marked."""
    if kind != "confusion":
        return plot_evaluation(point.evaluation, kind, cut=point, **options)
    matrix = np.array([[point.tp, point.fn], [point.fp, point.tn]])
    return draw_counts(matrix, class_names(point.evaluation), cut_name(point), **options)


def plot_evaluations(
    collection: Evaluations, kind: str | None = None, *, ax: Axes | None = None, cut: Any = None, **style: Any
) -> Axes | Figure:
    """The members in one plot. Of many, the best, the median and the worst by AUC are named, and the others grey."""
    has_matrix = isinstance(collection, Multiclass)
    kind = _read_kind(kind, ax, [name for name in KINDS if has_matrix or name != "confusion"])
    if kind == "confusion":
        return plot_confusion(collection.confusion, ax=ax, **style)  # type: ignore[attr-defined]
    if kind == "intervals":
        return _member_intervals(collection, ax, **style)
    series = _members(collection, cut, style)
    if kind is not None:
        return draw(kind, series, ax)
    figure, axes = panels(4, 2, scale=1.25) if has_matrix else panels(3, 3)
    _both_curves(series, axes)
    _member_intervals(collection, axes[2])
    if isinstance(collection, Multiclass):
        plot_confusion(collection.confusion, ax=axes[3], colorbar=False, include_values=len(collection) <= 12)
    return figure


def plot_comparison(
    comparison: "Comparison", kind: str | None = None, *, ax: Axes | None = None, cut: Any = None, **style: Any
) -> Axes | Figure:
    """The models in one plot, or with `"intervals"` their differences."""
    models = {name: comparison.models[name] for name in comparison.ranking}
    scored = all(isinstance(model, Evaluation) for model in models.values())
    kind = _read_kind(kind, ax if scored else None, [*SHARED, *ALONE, "intervals"] if scored else ["intervals"])
    if kind == "intervals" or not scored:
        return _differences(comparison, ax)
    series = _ranked(
        list(models), lambda index: models[comparison.ranking[index]], plural(len(models), comparison.noun), cut, style
    )
    if kind is not None:
        return draw(kind, series, ax)
    figure, axes = panels(3, 3)
    _both_curves(series, axes)
    _differences(comparison, axes[2])
    return figure


def _read_kind(kind: str | None, ax: Axes | None, offered: Sequence[str]) -> str | None:
    if kind is None:
        if ax is not None:
            raise InputError("the overview is a figure of several plots; to draw on ax, name one, as in plot('roc').")
        return None
    name = str(kind).lower().replace("-", "_")
    if _ALIASES.get(name, name) not in offered:
        raise InputError(f"there is no plot {kind!r} of this result. {suggestion(name, offered)}")
    return _ALIASES.get(name, name)


def draw(kind: str, series: Sequence[Series], ax: Axes | None) -> Axes | Figure:
    """One kind of plot, of one series or several."""
    if kind in SHARED:
        drawn = axes_for(ax)
        SHARED[kind](drawn, series)
        if len(series) > MOST_IN_A_CORNER and (ax is None or TARGET.get() == "browser"):
            legends_below([drawn])
        return drawn
    if len(series) == 1:
        ALONE[kind](ax := axes_for(ax), series[0])
        return ax
    if ax is not None:
        raise InputError(f"the plot {kind!r} takes a panel for each member; to draw on ax, plot one member.")
    named = [one for one in series if not one.crowd]
    figure, axes = panels(len(named), 2 if len(named) in (2, 4) else 3)
    for one, panel in zip(named, axes):
        ALONE[kind](panel, one)
        literal([panel.set_title(one.name or "", fontsize=TEXT + 1)])
    return figure


def _both_curves(series: Sequence[Series], axes: Sequence[Axes]) -> None:
    for kind, ax in zip(("roc", "pr"), axes):
        SHARED[kind](ax, series)
    if len(series) > MOST_IN_A_CORNER:
        legends_below(axes[:2])


def _best_first(collection: Evaluations, metric: Any = "auc") -> list[int]:
    values = collection.values(metric) * (1 if resolve(metric).best == "low" else -1)
    return [index for index in np.argsort(values, kind="stable").tolist() if not np.isnan(values[index])]


def _members(collection: Evaluations, cut: Any, style: dict[str, Any]) -> list[Series]:
    few = len(collection) <= MOST_NAMED
    order = list(range(len(collection))) if few else _best_first(collection) or [0]
    labels = [collection.labels[index] for index in order]
    return _ranked(labels, lambda place: collection._passing_member(order[place]), counted(collection), cut, style)


def _ranked(
    labels: list[Any], member: Callable[[int], Any], everybody: str, cut: Any, style: dict[str, Any]
) -> list[Series]:
    """A series for each label. If there are too many to name, they come best first."""

    def named(place: int, name: str) -> Series:
        evaluation = member(place)
        return Series(evaluation, name, find_cut(evaluation, cut), style=style)

    places = range(len(labels))
    if len(labels) <= MOST_NAMED:
        return [named(place, name) for place, name in enumerate(short_names(labels, 28))]
    crowd = [Series(member(place), crowd=True) for place in spread(places, MOST_LINES)]
    crowd[0].name = f"{len(crowd)} of {everybody}"
    ranks = zip(spread(places, 3), ("best", "median", "worst"))
    return crowd + [named(place, f"{short(labels[place], 16)} ({rank})") for place, rank in ranks]


def _member_intervals(collection: Evaluations, ax: Axes | None, metric: Any = "auc") -> Axes:
    found, order = resolve(metric), list(range(len(collection)))
    title = f"{found.title} by {collection.noun}"
    if len(order) > MOST_ROWS:
        order = _best_first(collection, found)[-MOST_ROWS:] or order[:MOST_ROWS]
        title = f"The worst {len(order)} of {counted(collection)}"
    estimates = [collection._passing_member(index).estimate(found) for index in order]
    names = short_names([collection.labels[index] for index in order], 22)
    whole, average = ("all rows", "micro") if isinstance(collection, Groups) else ("the mean", "macro")
    ax = draw_intervals(ax, names, estimates, title, found.title, collection.average(found, average))  # type: ignore[arg-type]
    ax.set_xlabel(f"{ax.get_xlabel()}\n(dashed: {whole})")
    return ax


def _differences(comparison: "Comparison", ax: Axes | None) -> Axes:
    """Every pair, or of many models the best against the next ones."""
    best, *others = comparison.ranking
    pairs = comparison.pairs
    if len(pairs) > MOST_ROWS // 2:
        pairs = [comparison.pair(best, other) for other in others[:MOST_ROWS]]
    names = dict(zip(comparison.ranking, short_names(comparison.ranking, 16)))
    rows = [f"{names[pair.a]} − {names[pair.b]}" for pair in pairs]
    return draw_intervals(ax, rows, pairs, "Differences", f"Difference in {resolve(comparison.metric).title}", 0)  # type: ignore[arg-type]
