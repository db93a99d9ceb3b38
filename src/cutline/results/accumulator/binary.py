"""Batches of one score a row."""

from collections.abc import Callable, Hashable, Sequence
from typing import Self

from cutline.arrays import Array, namespace, owned
from cutline.counting.buffer import Batch
from cutline.counting.build import build_tally
from cutline.counting.runs import from_steps, merge_steps
from cutline.counting.samples import Sample
from cutline.counting.tally import Answer, Rows, Slice, Tally, Whole
from cutline.errors import InputError, listing
from cutline.inputs.coder import ClassCoder
from cutline.inputs.columns import Column, read_numbers
from cutline.inputs.design import Design
from cutline.inputs.images import Arguments
from cutline.inputs.labels import (
    advice_on_odd_classes,
    read_labels,
)
from cutline.inputs.score_types import ScoreTypes
from cutline.inputs.two_classes import name_classes, split_classes, two_values
from cutline.results.accumulator.state import State
from cutline.results.evaluation import Evaluation


class BinaryState(State):
    """Two classes, so a row's code is a boolean."""

    kind = "binary"
    holds = "one score a row"
    uses = ("pos_label", "direction")

    def read(self, given: Arguments, ignore_index: object) -> list[Column]:
        return [read_labels(given.y_true, "y_true"), read_numbers(given.outputs, "y_score")]

    def add(self, truth: Column, given: Column, design: Design, ids: Array | None) -> None:
        found = two_values(truth)
        present = found if truth.classes is None else [truth.classes[code] for code in found]
        types = ScoreTypes.of(given)
        if types != self.types or self.coder.unseen(present):  # most batches bring nothing new
            self._admit(ClassCoder(present), types)
        codes = truth.values == found[0] if self.coder.codes[present[0]] else truth.values != found[0]
        self._keep(codes, owned(given.values), design, ids)

    def result(self, design: Design) -> Evaluation:
        is_positive, classes = split_classes(read_labels(list(self.coder.codes), "y_true"), self.options.pos_label)
        batch, direction, score_type = self._whole(design), self.options.direction, self.types.common
        positive = ~batch.codes if is_positive[0] else batch.codes
        if batch.squares is None:
            tally = build_tally(Rows(positive, batch.values, batch.counts, batch.sample_weight), direction, score_type)
        else:
            xp = namespace(positive)
            sides = xp.astype(positive, xp.float64), xp.astype(~positive, xp.float64)
            columns = [sums * side for sums in (batch.sample_weight, batch.squares) for side in sides]
            threshold, columns = merge_steps(batch.values, columns, direction)
            tally = Whole(from_steps(threshold, *columns), direction, score_type)
        return Evaluation(Sample(Accumulated(tally) if batch.cluster is None else tally, design), classes)

    def _check_classes(self, fresh: list[Hashable]) -> None:
        earlier = list(self.coder.codes)
        if len(earlier + fresh) > 2:
            raise InputError(
                f"y_true holds {listing(fresh)} after {listing(earlier)} in earlier batches, but one score "
                "a row needs two classes. Correct the labels, or give a score for each class."
                + advice_on_odd_classes(earlier + fresh)
            )
        name_classes(earlier + fresh, self.options.pos_label, "y_true")

    def _adopted(self, batch: Batch, other: Self) -> Batch:
        return batch._replace(codes=super()._adopted(batch, other).codes == 1)


class Accumulated(Tally):
    """A tally that gives no rows: those it was built from are no longer the caller's, one for one."""

    without_rows = "an accumulator keeps neither their order nor their repeats"

    def __init__(self, counted: Tally) -> None:
        self._counted, self.score_type = counted, counted.score_type
        self.positives, self.negatives, self.direction = counted.positives, counted.negatives, counted.direction

    def map(self, function: Callable[[Slice], Answer]) -> list[Answer]:
        return self._counted.map(function)

    def gather(self, function: Callable[[Slice], Sequence[Array]]) -> list[Array]:
        return self._counted.gather(function)
