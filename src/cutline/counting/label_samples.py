"""A sample for each label of a multilabel table."""

import numpy as np

from cutline.arrays import Array, highest, to_host
from cutline.counting.samples import ColumnSamples, GappedSamples, by_member
from cutline.errors import InputError, listing, plural
from cutline.inputs.columns import Column
from cutline.inputs.design import Design
from cutline.inputs.gate import Direction
from cutline.inputs.multilabel import IGNORED, MISSING


def label_samples(cells: Array, scores: Column, design: Design, direction: Direction) -> ColumnSamples:
    """From a truth and scores that came through `admit_cells`. The samples own their data."""
    positive, values = by_member(cells == 1), by_member(scores.values)
    if highest(cells) <= 1:
        return ColumnSamples(positive, values, design.own(), direction, scores.type_name)
    cells, design = to_host(cells), design.on_host().own()
    known = by_member(cells <= 1)
    if empty := [name for name, any_known in zip(scores.headers or [], known.any(axis=1)) if not any_known]:
        raise InputError(f"no rows are left for the label {listing(empty)}. Leave out its columns.")
    for mark, cause in ((MISSING, "a missing value"), (IGNORED, "a value to be ignored")):
        if rows := int(np.sum((cells == mark).any(axis=1) * (1 if design.counts is None else design.counts))):
            design.remarks += (f"Left {plural(rows, 'row')} out of only those labels that have {cause} there.",)
    return GappedSamples(to_host(positive), to_host(values), known, design, direction, scores.type_name)
