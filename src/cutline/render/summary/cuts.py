"""Summaries of one threshold, and of several side by side."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from cutline.render import numbers
from cutline.render.blocks import Block, Facts, Notes, Table
from cutline.render.numbers import count, percent, with_bounds
from cutline.render.summary.counts import SHOWN, metric_table, title, two_by_two
from cutline.render.summary.words import BRACKETS, condition, sample_facts, titled_reasons
from cutline.results.cut import Cut
from cutline.results.point import Point
from cutline.stats.counts import Counts
from cutline.stats.metric import CountMetric, resolve_counted

if TYPE_CHECKING:
    from cutline.results.rules import Rules

SIDE_BY_SIDE = ("recall", "specificity", "precision", "f1", "youden")
MOST_TIES = 4


def confusion_table(point: Point) -> Table:
    evaluation = point.evaluation
    classes = evaluation.pos_label, "other" if evaluation.neg_label is None else evaluation.neg_label
    return two_by_two(point, classes, "Flagging nobody" if point.threshold is None else f"At {condition(point)}")


def _cut_fact(point: Point) -> tuple[str, str]:
    if point.threshold is None:
        return "Cut", "flag nobody"
    return "Cut", f"score {condition(point)}, which flags {count(point.flagged)} ({percent(point.flagged_share)})"


def of_point(point: Point) -> list[Block]:
    return [Facts([*sample_facts(point.evaluation), _cut_fact(point)]), confusion_table(point), *metric_table(point)]


def metrics_of(cut: Cut, usual: Iterable[str] = SHOWN) -> list[CountMetric]:
    """What the cut was chosen for, and then the usual metrics."""
    metrics = [cut.objective, *(floor.metric for floor in cut.floors), *map(resolve_counted, usual)]
    return list({metric.name: metric for metric in metrics}.values())


def of_cut(cut: Cut, prevalence: float | None = None) -> list[Block]:
    facts = [*sample_facts(cut.evaluation), ("Goal", goal(cut)), _cut_fact(cut)]
    if cut.tie_count:
        more = f" and {cut.tie_count - MOST_TIES:,} more" if cut.tie_count > MOST_TIES else ""
        tied = ", ".join(map(cut._text_of, cut.ties[:MOST_TIES]))
        facts.append(("Ties", f"as good, but flagging more: {tied}{more}"))
    estimates = {metric: (cut.estimate(metric), cut.expected(metric)) for metric in metrics_of(cut)}
    moved = estimates[cut.objective][1]
    if None not in (moved.threshold_low, moved.threshold_high) and moved.threshold_low < moved.threshold_high:
        low, high = moved.threshold_low, moved.threshold_high
        ends = _told_apart(*(float(cut.threshold_text) if end == cut.threshold else end for end in (low, high)))
        facts.append(("Range", f"other samples would put the cut between about {ends}"))
    rows = [[title(metric), *map(with_bounds, both)] for metric, both in estimates.items()]
    footnote = f"* Measured on the rows that chose the cut. {BRACKETS}"
    return [
        Facts(facts),
        Notes(cut.evaluation.notes + cut.notes),
        Table(["", "On these rows*", "Expected on new data"], rows, footnote),
        *([] if prevalence is None else [_at_prevalence(cut, prevalence)]),
        confusion_table(cut),
        Notes(titled_reasons((metric.title, estimate) for metric, both in estimates.items() for estimate in both)),
    ]


def _told_apart(low: float, high: float) -> str:
    """Two thresholds, in the fewest digits from three that show how far apart they are."""
    for digits in range(3, 16):
        first, second = (float(f"{end:.{digits}g}") for end in (low, high))
        if abs(first - low) + abs(second - high) < (high - low) / 10:
            return f"{first:.15g} and {second:.15g}"
    return f"{low} and {high}"


def _at_prevalence(cut: Cut, prevalence: float) -> Table:
    rescaled = cut.at_prevalence(prevalence)
    rows = [[title(metric), with_bounds(rescaled.estimate(metric))] for metric in (Counts.precision, Counts.npv)]
    return Table([f"At {percent(prevalence)} prevalence", "From these rows*"], rows)


def goal(cut: Cut) -> str:
    """`highest recall with precision >= 0.9`."""
    said = f"{'highest' if cut.objective.best == 'high' else 'lowest'} {cut.objective.name}"
    if cut.floors:
        said += f" with {' and '.join(map(str, cut.floors))}"
    return f"{said}, at {percent(cut.confidence)} confidence" if cut.confidence else said


def of_rules(rules: "Rules") -> list[Block]:
    points = list(rules.values())
    if not points:
        return [Notes(["There are no rules to compare."])]
    return [Facts(sample_facts(points[0].evaluation)), cuts_table(points, ("flagged", *SIDE_BY_SIDE))]


def cuts_table(points: Sequence[Point], metrics: Sequence[str] = SIDE_BY_SIDE) -> Table:
    """A column for each cut. Below a metric that chose one stands what that cut should give on new data."""
    cuts = [point for point in points if isinstance(point, Cut)]
    shown = {metric.name: metric for metric in (*map(resolve_counted, metrics), *(cut.objective for cut in cuts))}
    rows = [["Flag", *map(condition, points)]]
    for metric in shown.values():
        rows.append([metric.title, *(_cell(point, metric) for point in points)])
        chosen = [point if isinstance(point, Cut) and point.objective.name == metric.name else None for point in points]
        if any(chosen):
            rows.append([" expected", *(with_bounds(cut.expected()) if cut else "" for cut in chosen)])
    header = [f"Best {point.objective.title}*" if isinstance(point, Cut) else "Fixed" for point in points]
    chose = "* Measured on the rows that chose the cut; 'expected' is for new data."
    return Table(["Cut", *header], rows, chose if cuts else BRACKETS)


def _cell(point: Point, metric: CountMetric) -> str:
    return numbers.count(point.flagged) if metric is Counts.flagged else with_bounds(point.estimate(metric))
