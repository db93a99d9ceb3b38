"""Batches of predicted classes."""

from typing import Self

import numpy as np

from cutline.arrays import Array, beside, extremes, lowest, namespace
from cutline.counting.buffer import Batch
from cutline.counting.pairs import count_pairs
from cutline.inputs.coder import ClassCoder
from cutline.inputs.columns import Column
from cutline.inputs.design import Design
from cutline.inputs.images import Arguments
from cutline.inputs.labels import (
    distinct,
    read_labels,
)
from cutline.inputs.slips import refuse_scores
from cutline.results.accumulator.state import State
from cutline.results.confusion import Confusion, count_confusion


class ConfusionState(State):
    """A row's value is the code of its predicted class."""

    kind = "confusion"
    holds = "predicted classes"
    uses = ("labels",)

    def read(self, given: Arguments, ignore_index: object) -> list[Column]:
        return [read_labels(given.y_true, "y_true"), read_labels(given.outputs, "y_pred")]

    def add(self, truth: Column, given: Column, design: Design, ids: Array | None) -> None:
        (true_classes, true), (predicted_classes, predicted) = distinct(truth), distinct(given)
        if fresh := [label for label in self.coder.unseen(predicted_classes) if label not in self.listed]:
            known = set(true_classes)
            refuse_scores(given, [label for label in fresh if label not in known])
        self._refuse_padding(truth, true_classes)
        true_classes = self._as_listed(truth, true_classes)
        predicted_classes = self._as_listed(given, predicted_classes)
        self._admit(ClassCoder(self.coder.unseen(true_classes + predicted_classes), truth), self.types)
        if design.cluster is not None and design.sample_weight is None:
            true, predicted, design, ids = _as_cells(true, len(true_classes), predicted, design, ids)
        self._keep(self.coder.recode(true, true_classes), self.coder.recode(predicted, predicted_classes), design, ids)

    def result(self, design: Design) -> Confusion:
        batch = self._whole(design)
        true, predicted = self.coder.as_column(batch.codes, "y_true"), self.coder.as_column(batch.values, "y_pred")
        design.counts, design.sample_weight = batch.counts, batch.sample_weight
        if batch.squares is not None:
            design.squares = batch.squares
        return count_confusion(true, predicted, self.options.labels, design)

    def _adopted(self, batch: Batch, other: Self) -> Batch:
        return super()._adopted(batch, other)._replace(values=self.coder.recode(batch.values, other.coder.codes))


def _as_cells(
    true: Array, classes: int, predicted: Array, design: Design, ids: Array | None
) -> tuple[Array, Array, Design, Array | None]:
    """The few cells of each cluster and id, without the sort that the buffer would need."""
    assert design.cluster is not None
    first, last = extremes(design.cluster)
    owners, clusters, first_id = design.cluster - np.int64(first), last - first + 1, 0 if ids is None else lowest(ids)
    if ids is not None:
        owners += (ids - first_id) * clusters
    lines = beside(true, owners * classes) + namespace(true).astype(true, namespace(true).int64)
    lines, predicted, counts = count_pairs(lines, predicted, design.counts)
    owners = lines // classes
    true = lines - owners * classes
    if ids is not None:
        ids, owners = owners // clusters + first_id, owners % clusters
    return true, predicted, Design(0, 0, counts, None, (owners + first).astype(np.int32)), ids
