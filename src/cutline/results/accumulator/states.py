"""What an accumulator keeps for each kind of batch, and how that becomes the ordinary result.

Every check comes before any change, so a batch that is refused leaves a state as it was.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from cutline.arrays import Array, beside, namespace, owned
from cutline.counting.buffer import Batch, Buffer
from cutline.counting.build import build_tally
from cutline.counting.pairs import count_pairs
from cutline.counting.runs import from_steps, merge_steps
from cutline.counting.samples import Sample
from cutline.counting.tally import Answer, Rows, Slice, Tally, Whole
from cutline.errors import InputError, listing, option
from cutline.inputs.classes import MOST_CLASSES, class_order, refuse_infinite_logits
from cutline.inputs.coder import ClassCoder
from cutline.inputs.columns import Column, read_numbers
from cutline.inputs.design import Design
from cutline.inputs.gate import Direction
from cutline.inputs.labels import (
    advice_on_odd_classes,
    distinct,
    in_order,
    listed_positions,
    read_labels,
    refuse_unlisted,
)
from cutline.inputs.matching import whole_number
from cutline.inputs.score_types import ScoreTypes
from cutline.inputs.slips import doubt_padding, refuse_scores
from cutline.inputs.tables import in_named_order, read_table
from cutline.inputs.two_classes import name_classes, split_classes, two_values
from cutline.results.accumulator.clusters import Clusters
from cutline.results.confusion import Confusion, count_confusion
from cutline.results.evaluation import Evaluation
from cutline.results.multiclass import Multiclass, multiclass_of

Stored = dict[str, Any]  # builtins and NumPy arrays only


class Options(NamedTuple):
    """Those that two accumulators must share in order to merge."""

    labels: list[Hashable] | None = None
    logits: bool = False
    pos_label: Hashable = None
    direction: Direction = "higher"


class State(ABC):
    """The rows so far. A new kind of batch is a subclass, listed in `KINDS`."""

    kind: ClassVar[str]  # in a pickle
    holds: ClassVar[str]  # in a message
    uses: ClassVar[tuple[str, ...]]  # the options that apply

    def __init__(self, options: Options) -> None:
        for name, value, default in zip(Options._fields, options, Options()):
            if name not in self.uses and value != default:
                raise InputError(f"{option(name)} does not apply to {self.holds}; leave it out.")
        self.options = options
        self.listed = set(options.labels or ())
        self.buffer = Buffer()
        self.coder = ClassCoder()
        self.types = ScoreTypes()
        self.clusters = Clusters()

    @abstractmethod
    def read(self, given: object) -> Column:
        """A batch's scores or predictions."""

    @abstractmethod
    def add(self, truth: Column, given: Column, design: Design) -> None:
        """Take in a batch that came through the gate. Its design's clusters are in the codes of `clusters`."""

    @abstractmethod
    def result(self, design: Design) -> Evaluation | Confusion | Multiclass:
        """`design` has the numbers of rows."""

    def merge(self, other: Self) -> None:
        names = list(other.clusters.codes)
        codes = self.clusters.planned(other.clusters.source, names)
        self._admit(other.coder, other.types)
        self.clusters.take(other.clusters.source, names)
        for batch in list(other.buffer.batches):
            cluster = None if batch.cluster is None else beside(batch.cluster, codes)[batch.cluster]
            self.buffer.add(self._adopted(batch, other)._replace(cluster=cluster))

    def stored(self) -> Stored:
        return {
            "kind": self.kind,
            "classes": list(self.coder.codes),
            "orders": self.coder.orders,
            "from_file": self.coder.from_file,
            "score_types": sorted(self.types.names),
            "huge_scores": self.types.huge,
            "clusters": {"source": self.clusters.source, "names": list(self.clusters.codes)},
            "columns": self.buffer.compact().on_host()._asdict(),
        }

    def restore(self, stored: Stored) -> None:
        self.coder.add(stored["classes"])
        self.coder.orders, self.coder.from_file = stored["orders"], stored["from_file"]
        self.types = ScoreTypes(frozenset(stored["score_types"]), stored["huge_scores"])
        self.clusters.take(**stored.get("clusters", {"source": "none", "names": []}))
        self.buffer.add(Batch(**stored["columns"]))

    def _keep(self, codes: Array, values: Array, design: Design) -> None:
        cluster = None if design.cluster is None else beside(values, design.cluster)
        self.buffer.add(Batch(codes, values, design.counts, design.sample_weight, None, cluster))

    def _whole(self, design: Design) -> Batch:
        """All the rows, whose clusters are given to `design`."""
        batch = self.buffer.whole()
        design.cluster = None if batch.cluster is None else self.clusters.ranks(batch.cluster)
        return batch

    def _refuse_padding(self, truth: Column, classes: list[Hashable]) -> None:
        """-100 is known at once, and not after an epoch. Whether 255 stands apart shows only among all classes."""
        if not self.listed and -100 in map(whole_number, self.coder.unseen(classes)):
            doubt_padding(truth, list(dict.fromkeys([*self.coder.codes, *classes])))

    def _admit(self, found: ClassCoder, types: ScoreTypes) -> None:
        """Take in the classes and the dtypes of some rows, unless they cannot stand beside those seen so far."""
        types = self.types.together(types)
        if fresh := self.coder.unseen(found.codes):
            self._check_classes(fresh)
        self.coder.merge(found)
        self.types = types

    def _check_classes(self, fresh: list[Hashable]) -> None:
        if self.options.labels is None:
            in_order([*fresh, next(iter(self.coder.codes), fresh[0])], "the batches")
        if (classes := len(self.coder.codes) + len(fresh)) > MOST_CLASSES:
            raise InputError(f"the batches have {classes:,} classes, past the limit of {MOST_CLASSES:,}. Are they ids?")

    def _as_listed(self, column: Column, classes: list[Hashable]) -> list[Hashable]:
        """Each class as `labels` spell it, so that the '1' of one batch is the 1 of another."""
        if not (labels := self.options.labels) or self.listed.issuperset(classes):
            return classes
        return [labels[place] for place in listed_positions(column, classes, labels, option("labels"))]

    def _adopted(self, batch: Batch, other: Self) -> Batch:
        """A batch of another state, in this one's codes."""
        return batch._replace(codes=self.coder.recode(batch.codes, other.coder.codes))


class BinaryState(State):
    """Two classes, so a row's code is a boolean."""

    kind = "binary"
    holds = "one score a row"
    uses = ("pos_label", "direction")

    def read(self, given: object) -> Column:
        return read_numbers(given, "y_score")

    def add(self, truth: Column, given: Column, design: Design) -> None:
        found = two_values(truth)
        present = found if truth.classes is None else [truth.classes[code] for code in found]
        types = ScoreTypes.of(given)
        if types != self.types or self.coder.unseen(present):  # most batches bring nothing new
            self._admit(ClassCoder(present), types)
        codes = truth.values == found[0] if self.coder.codes[present[0]] else truth.values != found[0]
        self._keep(codes, owned(given.values), design)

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


class ConfusionState(State):
    """A row's value is the code of its predicted class."""

    kind = "confusion"
    holds = "predicted classes"
    uses = ("labels",)

    def read(self, given: object) -> Column:
        return read_labels(given, "y_pred")

    def add(self, truth: Column, given: Column, design: Design) -> None:
        (true_classes, true), (predicted_classes, predicted) = distinct(truth), distinct(given)
        if fresh := [label for label in self.coder.unseen(predicted_classes) if label not in self.listed]:
            known = set(true_classes)
            refuse_scores(given, [label for label in fresh if label not in known])
        self._refuse_padding(truth, true_classes)
        true_classes = self._as_listed(truth, true_classes)
        predicted_classes = self._as_listed(given, predicted_classes)
        self._admit(ClassCoder(self.coder.unseen(true_classes + predicted_classes), truth), self.types)
        if design.cluster is not None and design.sample_weight is None:  # an image at once becomes its few cells
            first, width = int(design.cluster.min()), len(true_classes)
            xp, within = namespace(true), beside(true, (design.cluster - np.int64(first)) * width)
            lines, predicted, counts = count_pairs(within + xp.astype(true, xp.int64), predicted, design.counts)
            true, design = lines % width, Design(0, 0, counts, None, (lines // width + first).astype(np.int32))
        self._keep(self.coder.recode(true, true_classes), self.coder.recode(predicted, predicted_classes), design)

    def result(self, design: Design) -> Confusion:
        batch = self._whole(design)
        true, predicted = self.coder.as_column(batch.codes, "y_true"), self.coder.as_column(batch.values, "y_pred")
        design.counts, design.sample_weight = batch.counts, batch.sample_weight
        if batch.squares is not None:
            design.squares = batch.squares
        return count_confusion(true, predicted, self.options.labels, design)

    def _adopted(self, batch: Batch, other: Self) -> Batch:
        return super()._adopted(batch, other)._replace(values=self.coder.recode(batch.values, other.coder.codes))


class MulticlassState(State):
    """Keeps whole rows of scores, which top-k, the confusion and the intervals of averages all need."""

    kind = "multiclass"
    holds = "a score for each class"
    uses = ("labels", "logits")
    width = 0
    headers: list[Hashable] | None = None  # of the first batch, where `labels` do not give the order

    def read(self, given: object) -> Column:
        return read_table(given, "y_score")

    def add(self, truth: Column, given: Column, design: Design) -> None:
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
        self._keep(self.coder.recode(codes, classes), values, design)

    def result(self, design: Design) -> Multiclass:
        batch = self._whole(design)
        design.counts, design.sample_weight = batch.counts, batch.sample_weight
        truth = self.coder.as_column(batch.codes, "y_true")
        return multiclass_of(truth, self._scores(batch), self.options.labels, self.options.logits, design)

    def merge(self, other: Self) -> None:
        self._check_columns(other.width, other.headers)
        if not self.coder.codes:
            self.width, self.headers = other.width, other.headers
        super().merge(other)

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


KINDS: dict[str, type[State]] = {state.kind: state for state in (BinaryState, ConfusionState, MulticlassState)}
