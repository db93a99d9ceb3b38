"""Batches with a truth and a score for each label."""

from collections.abc import Hashable
from typing import Self

from cutline.arrays import Array, beside, namespace, owned
from cutline.counting.buffer import Batch
from cutline.counting.label_samples import label_samples
from cutline.errors import InputError, listing
from cutline.inputs.coder import ClassCoder
from cutline.inputs.columns import Column
from cutline.inputs.design import Design
from cutline.inputs.images import Arguments
from cutline.inputs.matching import positions
from cutline.inputs.multilabel import admit_cells, read_label_tables
from cutline.inputs.score_types import ScoreTypes
from cutline.results.accumulator.state import State, Stored
from cutline.results.multilabel import Multilabel


class MultilabelState(State):
    """A row's code is its row of cells, as `admit_cells` gives them."""

    kind = "multilabel"
    holds = "several labels a row"
    uses = ("labels", "direction", "multilabel")
    headers: list[Hashable] | None = None  # the labels, in the order of the first batch

    def read(self, given: Arguments, ignore_index: object) -> list[Column]:
        return read_label_tables(given.y_true, given.outputs, self.options.labels, ignore_index)

    def admit(self, columns: list[Column], given: Arguments, missing: str, ignore_index: object) -> Design:
        design = admit_cells(columns, given.sample_weight, given.counts, None, missing, False)
        truth, scores, *_ = columns
        if any(cells is not None for cells in (truth.ignored, truth.gaps, scores.gaps)):
            xp = namespace(scores.values)  # a score that is left out must not keep equal rows apart
            scores.values = xp.where(truth.values > 1, xp.zeros_like(scores.values), scores.values)
        return design

    def add(self, truth: Column, given: Column, design: Design, ids: Array | None) -> None:
        self._check_labels(given.headers)
        self._admit(ClassCoder(), ScoreTypes.of(given))
        self.headers = self.headers or given.headers
        cells, scores = (self._in_order(table.values, given.headers) for table in (truth, given))
        self._keep(cells, owned(scores), design, ids)

    def result(self, design: Design) -> Multilabel:
        batch = self._whole(design)
        design.counts, design.sample_weight = batch.counts, batch.sample_weight
        scores = Column(batch.values, "y_score")
        scores.headers, scores.score_type = self.headers, self.types.common
        return Multilabel(list(self.headers or []), label_samples(batch.codes, scores, design, self.options.direction))

    def merge(self, other: Self, ids: Array | None) -> None:
        self._check_labels(other.headers)
        self.headers = self.headers or other.headers
        super().merge(other, ids)

    def stored(self) -> Stored:
        return super().stored() | {"headers": self.headers}

    def restore(self, stored: Stored) -> None:
        super().restore(stored)
        self.headers = stored["headers"]

    def _check_labels(self, headers: list[Hashable] | None) -> None:
        if self.headers and headers != self.headers and set(headers or ()) != set(self.headers):
            raise InputError(
                f"the labels are {listing(headers or [])}, but were {listing(self.headers)} in earlier batches. "
                "Give every batch the same columns."
            )

    def _in_order(self, table: Array, headers: list[Hashable] | None) -> Array:
        if headers == self.headers:
            return table
        return namespace(table).take(table, beside(table, positions(self.headers or [], headers or [])), axis=1)

    def _adopted(self, batch: Batch, other: Self) -> Batch:
        cells, scores = (self._in_order(table, other.headers) for table in (batch.codes, batch.values))
        return batch._replace(codes=cells, values=scores)
