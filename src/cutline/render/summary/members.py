"""Summaries with a row for each class, label or group."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from cutline.errors import ON_COMMAND_LINE, plural
from cutline.render.blocks import Block, Facts, Notes, Table
from cutline.render.numbers import count, number, with_bounds
from cutline.render.summary.words import BRACKETS, condition, sample_facts
from cutline.stats.metric import CountMetric, resolve

if TYPE_CHECKING:
    from cutline.results.collection import Average, Collection
    from cutline.results.evaluations import Points
    from cutline.results.groups import Groups
    from cutline.results.multilabel import Multilabel

MOST_LISTED = 12  # with more members, only the weakest are listed
WEAKEST = 5
MOST_RANKED = 1_000  # the interval of a mean area ranks each member's rows, which for 10,000 takes seconds
AVERAGES: tuple["Average", ...] = ("macro", "weighted", "micro")
_SHORT_TITLES = {"average_precision": "Avg prec."}


def counted(collection: "Collection[Any]") -> str:
    """`3 classes`."""
    return plural(len(collection), collection.noun, "classes" if collection.noun == "class" else None)


def member_table(
    collection: "Collection[Any]",
    metrics: Sequence[str],
    bounded: int,
    averages: Sequence["Average"] = AVERAGES,
    by: str | None = None,
) -> Table:
    """Members and their averages. The first `bounded` metrics have intervals, and the lowest `by` are the weakest."""
    listed, footnote = range(len(collection)), BRACKETS
    if len(collection) > MOST_LISTED:
        weakness = resolve(by or metrics[0])
        listed = np.argsort(collection.values(weakness), kind="stable")[:WEAKEST].tolist()
        where = "--json" if ON_COMMAND_LINE.get() else ".to_pandas()"
        footnote = f"The {WEAKEST} of {counted(collection)} with the lowest {weakness.title}; {where} has all."
    plain = [collection.values(metric) for metric in metrics[bounded:]]
    rows = []
    for index in listed:
        member = collection._member(index)
        cells = [with_bounds(member.estimate(metric)) for metric in metrics[:bounded]]
        cells += [number(values[index]) for values in plain]
        rows.append([str(collection.labels[index]), count(collection.support[index].item()), *cells])
    for average in averages:
        name = "All rows" if (average, collection.noun) == ("micro", "group") else f"{average.capitalize()} mean"
        rows.append(
            [name, "", *(_average(collection, metric, average, metric in metrics[:bounded]) for metric in metrics)]
        )
    titles = [_SHORT_TITLES.get(metric) or resolve(metric).title for metric in metrics]
    weighted = collection.support.dtype.kind == "f"
    size = "Positives" if collection.noun == "label" else "Weight" if weighted else "Rows"
    return Table([collection.noun.capitalize(), size, *titles], rows, footnote)


def _average(collection: "Collection[Any]", metric: str, average: "Average", bounded: bool) -> str:
    quick = len(collection) <= MOST_RANKED or average == "micro" or isinstance(resolve(metric), CountMetric)
    if bounded and quick:
        return with_bounds(collection.estimate(metric, average))
    return number(collection.average(metric, average))


def of_multilabel(labels: "Multilabel", at: Any = None) -> list[Block]:
    facts = [("Rows", f"{labels.rows:,}, with {counted(labels)}; {labels.direction} scores mean positive")]
    blocks: list[Block] = [Facts(facts), Notes(labels.notes), member_table(labels, labels.shown, 2, AVERAGES[:2])]
    return blocks if at is None else blocks + _at(labels.at(at))


def of_groups(groups: "Groups", at: Any = None) -> list[Block]:
    facts = [*sample_facts(groups.pooled), ("Groups", f"{len(groups):,}")]
    notes = list(dict.fromkeys(groups.notes + groups.pooled.notes))
    blocks: list[Block] = [Facts(facts), Notes(notes), member_table(groups, groups.shown, 2, ("macro", "micro"))]
    return blocks if at is None else blocks + _at(groups.at(at))


def of_points(points: "Points") -> list[Block]:
    return [Facts([("Rows", f"{points.rows:,}, with {counted(points)}")]), *_at(points)]


def _at(points: "Points") -> list[Block]:
    conditions = {condition(point) for point in points._points}
    cut = f"flag {conditions.pop()}" if len(conditions) == 1 else f"each {points.noun} has its own"
    metrics = ("recall", "specificity", "precision") if points.noun == "group" else points.shown
    notes = [note for note in points.notes if note not in points.evaluations.notes]
    return [Facts([("Cut", cut)]), Notes(notes), member_table(points, metrics, 3, ("macro", "micro"), by="recall")]
