"""Tables with a column for each label, in which a single cell may be missing or ignored."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from cutline.arrays import Array, beside, count_true, namespace, to_host
from cutline.errors import InputError, option
from cutline.inputs.columns import Column
from cutline.inputs.design import Design
from cutline.inputs.gate import admit
from cutline.inputs.labels import advice_on_padding, read_order, rows_labelled
from cutline.inputs.tables import named_columns, paired_by_name, read_indicator, read_table

MISSING, IGNORED = 2, 3  # what a cell of the truth may hold besides 0 and 1, once it is admitted


def read_label_tables(y_true: object, y_score: object, labels: object, ignore_index: object) -> list[Column]:
    """The truth and the scores, with their columns paired up. The `headers` of both are the labels."""
    truth = read_table(y_true, "y_true", partial(read_indicator, ignore_index=ignore_index))
    scores, width = read_table(y_score, "y_score"), truth.values.shape[1]
    if scores.values.shape[1] != width:
        raise InputError(f"{truth.name} has {width} columns but {scores.name} has {scores.values.shape[1]}.")
    names = read_order(labels) if labels is not None else truth.headers or scores.headers or list(range(width))
    if len(names) != width:
        raise InputError(f"{option('labels')} names {len(names)} labels, but {truth.name} has {width} columns.")
    if truth.headers and scores.headers:
        _take_columns(scores, paired_by_name(truth, scores))
        scores.headers = truth.headers
    for table in (truth, scores):
        if table.headers:
            _take_columns(table, named_columns(table, names))
        table.headers = names
    if ignore_index is not None and truth.ignored is None:
        truth.ignored = rows_labelled(truth, ignore_index)
    return [truth, scores]


def _take_columns(table: Column, order: Array) -> None:
    if (order != np.arange(len(order))).any():
        table.values, table.gaps, table.ignored = (
            None if cells is None else namespace(cells).take(cells, beside(cells, order), axis=1)
            for cells in (table.values, table.gaps, table.ignored)
        )


def admit_cells(
    columns: Sequence[Column], sample_weight: object, counts: object, cluster: object, missing: str, whole: bool = True
) -> Design:
    """As `admit`, for the rows that have any label left. The truth's cells become 0, 1, `MISSING` or `IGNORED`."""
    truth, scores, *_ = columns
    marks = truth.ignored, truth.gaps, scores.gaps
    if all(cells is None for cells in marks) or truth.values.shape != scores.values.shape:
        design = admit([*columns], sample_weight, counts, cluster, missing, whole)
        _code_cells(truth, None)
        return design
    ignored, *gaps = (np.zeros(truth.values.shape, bool) if cells is None else to_host(cells) for cells in marks)
    gaps = [cells & ~ignored for cells in gaps]
    absent = np.int8(IGNORED) * ignored + np.int8(MISSING) * (gaps[0] | gaps[1])
    for table, cells in zip((truth, scores), gaps):
        table.missing = None
        table.mark_missing(cells.any(axis=1) & (absent.all(axis=1) | (missing != "drop")))
    wholly_ignored = Column(ignored.all(axis=1), truth.name)
    design = admit([wholly_ignored, *columns], sample_weight, counts, cluster, missing, whole, ignore_index=True)
    _code_cells(truth, beside(truth.values, absent if design.kept is None else absent[to_host(design.kept)]))
    return design


def _code_cells(truth: Column, absent: Array | None) -> None:
    xp, values = namespace(truth.values), truth.values
    present = values != 0
    strange = present & (values != 1)
    if count_true(strange := strange if absent is None else strange & (absent == 0)):
        advice = advice_on_padding([0, 1], to_host(values[strange])[:1].tolist())
        where = truth.where(xp.any(strange, axis=1), "other row")
        raise InputError(f"{truth.name} must hold 0 and 1, but has {where}. {advice}".rstrip())
    cells = xp.astype(present, xp.int8)
    truth.values = cells if absent is None else xp.where(absent == 0, cells, absent)
