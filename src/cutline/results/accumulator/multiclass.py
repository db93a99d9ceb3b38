"""Batches with a score for each class."""

from collections.abc import Hashable
from typing import Self

from cutline.arrays import Array, namespace, owned
from cutline.counting.buffer import Batch
from cutline.errors import InputError, listing
from cutline.inputs.classes import class_order, refuse_infinite_logits
from cutline.inputs.coder import ClassCoder
from cutline.inputs.columns import Column
from cutline.inputs.design import Design
from cutline.inputs.images import Arguments
from cutline.inputs.labels import (
    advice_on_odd_classes,
    distinct,
    read_labels,
    refuse_unlisted,
)
from cutline.inputs.score_types import ScoreTypes
from cutline.inputs.tables import in_named_order, read_table
from cutline.results.accumulator.state import State, Stored
from cutline.results.multiclass import Multiclass, multiclass_of


class MulticlassState(State):
    """Keeps whole rows of scores, which top-k, the confusion and the intervals of averages all need."""

    kind = "multiclass"
    holds = "a score for each class"
    uses = ("labels", "logits")
    width = 0
    headers: list[Hashable] | None = None  # of the first batch, where `labels` do not give the order

    def read(self, given: Arguments, ignore_index: object) -> list[Column]:
        return [read_labels(given.y_true, "y_true"), read_table(given.outputs, "y_score")]

    def add(self, truth: Column, given: Column, design: Design, ids: Array | None) -> None:
        labels, xp = self.options.labels, namespace(given.values)
        headers = None if labels else given.headers
        self._check_columns(given.values.shape[1], headers)
        classes, codes = distinct(truth)
        if labels and not self.coder.codes:
            class_order(truth, given, labels)  # refuses a number of columns that `labels` do not match
        elif headers and self.coder.unseen(classes):
            refuse_unlisted(truth, class_order(truth, given, None)[0], f"the columns of {given.name}")
        self._refuse_padding(truth, classes)
        classes = self._as_listed(truth, classes)
        if self.options.logits:
            refuse_infinite_logits(given, xp.isinf(xp.max(given.values, axis=1)))
        values = owned(in_named_order(given, labels or self.headers or []))
        if not self.coder.codes:
            self.width, self.headers = given.values.shape[1], headers
        self._admit(ClassCoder(self.coder.unseen(classes), truth), ScoreTypes.of(given))
        self._keep(self.coder.recode(codes, classes), values, design, ids)

    def result(self, design: Design) -> Multiclass:
        batch = self._whole(design)
        design.counts, design.sample_weight = batch.counts, batch.sample_weight
        truth = self.coder.as_column(batch.codes, "y_true")
        return multiclass_of(truth, self._scores(batch), self.options.labels, self.options.logits, design)

    def merge(self, other: Self, ids: Array | None) -> None:
        self._check_columns(other.width, other.headers)
        if not self.coder.codes:
            self.width, self.headers = other.width, other.headers
        super().merge(other, ids)

    def stored(self) -> Stored:
        return super().stored() | {"headers": self.headers}

    def restore(self, stored: Stored) -> None:
        super().restore(stored)
        self.width, self.headers = stored["columns"]["values"].shape[1], stored["headers"]

    def _check_columns(self, width: int, headers: list[Hashable] | None) -> None:
        if self.coder.codes and width != self.width:
            raise InputError(f"y_score has {width} columns, but had {self.width} in earlier batches.")
        if self.coder.codes and set(headers or ()) != set(self.headers or ()):
            now, before = (listing(names or []) or "unnamed" for names in (headers, self.headers))
            raise InputError(f"the columns of y_score are {now}, but were {before} before. Name them alike.")

    def _check_classes(self, fresh: list[Hashable]) -> None:
        super()._check_classes(fresh)
        if len(classes := [*self.coder.codes, *fresh]) > self.width:
            raise InputError(
                f"y_true holds {len(classes):,} classes with those of earlier batches ({listing(classes)}), but "
                f"y_score has {self.width} columns. Correct the labels, or give a score for each class."
                + advice_on_odd_classes(classes)
            )

    def _adopted(self, batch: Batch, other: Self) -> Batch:
        return super()._adopted(batch, other)._replace(values=in_named_order(other._scores(batch), self.headers or []))

    def _scores(self, batch: Batch) -> Column:
        table = Column(batch.values, "y_score")
        table.headers, table.score_type = self.headers, self.types.common
        return table
