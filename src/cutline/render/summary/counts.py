"""Summaries of one estimate, a 2x2 table, and arrays of such tables."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from cutline.arrays import to_host
from cutline.errors import plural
from cutline.render import numbers
from cutline.render.blocks import Block, Facts, Notes, Paragraph, Table
from cutline.render.numbers import count, number, percent
from cutline.render.summary.words import titled_reasons
from cutline.stats.counts import CELLS, AtPrevalence, Counts
from cutline.stats.metric import Metric, resolve

if TYPE_CHECKING:
    from cutline.results.curve import Curve
    from cutline.stats.estimate import Estimate
    from cutline.stats.probabilities import Calibration

SHOWN = ("recall", "specificity", "precision", "npv", "f1", "youden", "lr+", "lr-")
ALONG = ("recall", "fallout", "precision", "f1")
ENDS = 5  # rows shown at each end of a long table
_ALSO_CALLED = {"recall": "sensitivity", "precision": "PPV"}


def title(metric: Metric) -> str:
    """With the name that clinicians know."""
    return f"{metric.title} ({_ALSO_CALLED[metric.name]})" if metric.name in _ALSO_CALLED else metric.title


def of_estimate(estimate: "Estimate") -> list[Block]:
    said = numbers.with_bounds(estimate)
    if numbers.bounds(estimate):
        said += f" ({percent(estimate.level)} interval, {estimate.method})"
    return [Paragraph(f"{said}. {estimate.note}" if estimate.note else said)]


def of_counts(counts: Counts) -> list[Block]:
    if np.ndim(counts.tp):
        shape = tuple(counts.tp.shape)
        rows = _ends(int(np.prod(shape)), lambda row: _entry_row(counts, np.unravel_index(row, shape)))
        return [Paragraph(f"Counts of shape {shape}"), Table(["", *_entry_header()], rows)]
    assumed = [("Prevalence", f"{percent(counts.assumed)}, assumed")] if isinstance(counts, AtPrevalence) else []
    return [Facts(assumed), two_by_two(counts), *metric_table(counts)]


def two_by_two(counts: Counts, classes: Sequence[Any] = ("positive", "negative"), corner: str = "") -> Table:
    positive, negative = classes
    rows = [(positive, counts.tp, counts.fn), (negative, counts.fp, counts.tn)]
    return Table(
        [corner, "Flagged", "Not flagged"], [[f"Truly {name}", count(yes), count(no)] for name, yes, no in rows]
    )


def metric_table(counts: Counts) -> list[Block]:
    estimates = {metric: counts.estimate(metric) for metric in map(resolve, SHOWN)}
    rows = [[title(metric), numbers.value(found), numbers.bounds(found)] for metric, found in estimates.items()]
    notes = titled_reasons((metric.title, found) for metric, found in estimates.items())
    return [Table(["", "Value", "95% interval"], rows), Notes(notes)]


def of_curve(curve: "Curve") -> list[Block]:
    thresholds = to_host(curve.threshold)

    def row(index: int) -> list[str]:
        return [str(thresholds[index]).removesuffix(".0"), *_entry_row(curve, (index,))[1:]]

    table = Table(["Threshold", *_entry_header()], _ends(len(curve), row))
    return [Paragraph(f"Curve of {plural(len(curve), 'threshold')}"), table, Notes(curve.notes)]


def _entry_header() -> list[str]:
    return [*map(str.upper, CELLS), *(resolve(metric).title for metric in ALONG)]


def _entry_row(counts: Counts, index: tuple[Any, ...]) -> list[str]:
    entry = counts._entry(tuple(map(int, index)))
    cells, values = [count(getattr(entry, cell)) for cell in CELLS], [number(entry.value(name)) for name in ALONG]
    return [", ".join(map(str, index)), *cells, *values]


def _ends(size: int, row: Callable[[int], list[str]]) -> list[list[str]]:
    if size <= 2 * ENDS + 1:
        return [row(index) for index in range(size)]
    first, last = [row(index) for index in range(ENDS)], [row(index) for index in range(size - ENDS, size)]
    return [*first, ["..."] + [""] * (len(first[0]) - 1), *last]


def of_calibration(table: "Calibration") -> list[Block]:
    def row(index: int) -> list[str]:
        low, high, rows, *shares = (column[index].item() for column in table)
        return [f"{low:.4g} to {high:.4g}", count(rows), *(number(share) if rows else "" for share in shares)]

    size = len(table.rows)
    rows = [row(index) for index in range(size)] if size <= 20 else _ends(size, row)
    return [Table(["Probability", "Rows", "Mean predicted", "Share positive"], rows)]
