"""What an accumulator keeps for each kind of problem, and how that becomes the ordinary result.

Every check comes before any change, so a batch that is refused leaves a ledger as it was.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from cutline.arrays import Array, beside, namespace, owned
from cutline.counting.build import build_tally
from cutline.counting.pairs import count_pairs
from cutline.counting.pile import Batch, Pile
from cutline.counting.runs import from_steps, merge_steps
from cutline.counting.tally import Answer, Rows, Slice, Tally, Whole
from cutline.errors import InputError, listing, option
from cutline.inputs.classes import MOST_CLASSES, class_order, refuse_infinite_logits, refuse_scores
from cutline.inputs.columns import Column, read_numbers
from cutline.inputs.design import Design
from cutline.inputs.gate import Direction
from cutline.inputs.labels import distinct, in_order, listed_positions, positions, read_labels, refuse_unlisted
from cutline.inputs.score_types import ScoreTypes
from cutline.inputs.tables import in_named_order, read_table
from cutline.inputs.two_classes import name_classes, split_classes, two_values
from cutline.results.confusion import Confusion, count_confusion
from cutline.results.evaluation import Evaluation
from cutline.results.multiclass import Multiclass, multiclass_of


class Settings(NamedTuple):
    labels: list[Any] | None
    logits: bool
    pos_label: Any
    direction: Direction


class Ledger:
    """The rows so far. Their classes are coded in the order in which they were first seen."""

    holds: str  # in words
    uses: tuple[str, ...]  # the settings that apply

    def __init__(self, settings: Settings) -> None:
        for name, value, default in zip(Settings._fields, settings, (None, False, None, "higher")):
            if name not in self.uses and value != default:
                raise InputError(f"{option(name)} does not apply to {self.holds}; leave it out.")
        self.settings = settings
        self.listed = set(settings.labels or ())
        self.pile = Pile()
        self.codes: dict[Any, int] = {}
        self.types = ScoreTypes()
        self.ranked: list[Any] | None = None  # the order of the classes, if every batch's categories agree on one

    @staticmethod
    def read(given: Any) -> Column:
        raise NotImplementedError

    def add(self, truth: Column, given: Column, design: Design) -> None:
        raise NotImplementedError

    def result(self, design: Design) -> Any:
        raise NotImplementedError

    def _check_classes(self, fresh: list[Any]) -> None:
        """Refuse classes that cannot stand beside those seen so far."""
        if self.settings.labels is None:
            in_order([*fresh, next(iter(self.codes), fresh[0])], "the batches")
        if (classes := len(self.codes) + len(fresh)) > MOST_CLASSES:
            raise InputError(f"the batches have {classes:,} classes, past the limit of {MOST_CLASSES:,}. Are they ids?")

    def _admit(self, classes: Iterable[Any], types: ScoreTypes, ranked: list[Any] | None) -> None:
        types = self.types.together(types)
        if fresh := [label for label in classes if label not in self.codes]:
            self._check_classes(fresh)
        self.ranked = ranked if not self.codes or ranked == self.ranked else None
        self.types = types
        for label in fresh:
            self.codes[label] = len(self.codes)

    def _as_listed(self, column: Column, classes: list[Any]) -> list[Any]:
        """Each class as `labels` spell it, so that the '1' of one batch is the 1 of another."""
        if not (labels := self.settings.labels) or self.listed.issuperset(classes):
            return classes
        return [labels[place] for place in listed_positions(column, classes, labels, option("labels"))]

    def _recoded(self, codes: Array, classes: Iterable[Any]) -> Array:
        """Positions in `classes` as this ledger's codes."""
        xp = namespace(codes)
        return beside(codes, np.array([self.codes[label] for label in classes], np.int32))[xp.astype(codes, xp.int64)]

    def _adopted(self, batch: Batch, other: Self) -> Batch:
        return batch._replace(codes=self._recoded(batch.codes, other.codes))

    def merge(self, other: Self) -> None:
        self._admit(other.codes, other.types, other.ranked)
        for batch in list(other.pile.batches):
            self.pile.add(self._adopted(batch, other))

    def _column(self, codes: Array, name: str) -> Column:
        column = Column(codes, name)
        column.classes = list(self.codes)
        if self.ranked and self.codes.keys() <= set(self.ranked):
            column.values = beside(codes, positions(column.classes, self.ranked))[codes]
            column.classes, column.ordered = self.ranked, True
        return column


def _ranked(truth: Column) -> list[Any] | None:
    return truth.classes if truth.ordered else None


class ScoreLedger(Ledger):
    """Two classes, so a row's code is a boolean."""

    holds = "one score a row"
    uses = ("pos_label", "direction")
    _last: tuple[list[Any], str] | None = None  # classes and a dtype that were admitted, as most batches repeat them

    @staticmethod
    def read(given: Any) -> Column:
        return read_numbers(given, "y_score")

    def add(self, truth: Column, given: Column, design: Design) -> None:
        found, name = two_values(truth), given.type_name
        present = found if truth.classes is None else [truth.classes[code] for code in found]
        if (present, name) != self._last or "int64" in name:
            self._admit(present, ScoreTypes.of(given), None)
            self._last = present, name
        codes = truth.values == found[0] if self.codes[present[0]] else truth.values != found[0]
        self.pile.add(Batch(codes, owned(given.values), design.counts, design.sample_weight))

    def _check_classes(self, fresh: list[Any]) -> None:
        if len(classes := [*self.codes, *fresh]) > 2:
            raise InputError(
                f"y_true holds {listing(fresh)} after {listing(list(self.codes))} in earlier batches, but one score "
                "a row needs two classes. Correct the labels, or give a score for each class."
            )
        name_classes(classes, self.settings.pos_label, "y_true")

    def _recoded(self, codes: Array, classes: Iterable[Any]) -> Array:
        return super()._recoded(codes, classes) == 1

    def result(self, design: Design) -> Evaluation:
        is_positive, classes = split_classes(read_labels(list(self.codes), "y_true"), self.settings.pos_label)
        batch, direction = self.pile.whole(), self.settings.direction
        xp = namespace(batch.codes)
        positive = ~batch.codes if is_positive[0] else batch.codes
        if batch.squares is None:
            counted = build_tally(
                Rows(positive, batch.values, batch.counts, batch.sample_weight), direction, self.types.common
            )
        else:
            sides = xp.astype(positive, xp.float64), xp.astype(~positive, xp.float64)
            columns = [sums * side for sums in (batch.sample_weight, batch.squares) for side in sides]
            threshold, columns = merge_steps(batch.values, columns, direction)
            counted = Whole(from_steps(threshold, *columns), direction, self.types.common)
        return Evaluation(Accumulated(counted, self.types.common), classes, design)


class Accumulated(Tally):
    """A tally that gives no rows: those it was built from are no longer the caller's, one for one."""

    without_rows = "an accumulator keeps neither their order nor their repeats"

    def __init__(self, counted: Tally, score_type: str) -> None:
        self._counted, self.score_type = counted, score_type
        self.positives, self.negatives, self.direction = counted.positives, counted.negatives, counted.direction

    def map(self, function: Callable[[Slice], Answer]) -> list[Answer]:
        return self._counted.map(function)

    def gather(self, function: Callable[[Slice], Sequence[Array]]) -> list[Array]:
        return self._counted.gather(function)


class PredictionLedger(Ledger):
    holds = "predicted classes"
    uses = ("labels",)

    @staticmethod
    def read(given: Any) -> Column:
        return read_labels(given, "y_pred")

    def add(self, truth: Column, given: Column, design: Design) -> None:
        (true_classes, true), (predicted_classes, predicted) = distinct(truth), distinct(given)
        if fresh := [label for label in predicted_classes if label not in self.codes and label not in self.listed]:
            refuse_scores(given, fresh, true_classes)
        true_classes, predicted_classes = (
            self._as_listed(truth, true_classes),
            self._as_listed(given, predicted_classes),
        )
        self._admit(dict.fromkeys(true_classes + predicted_classes), self.types, _ranked(truth))
        codes = self._recoded(true, true_classes), self._recoded(predicted, predicted_classes)
        self.pile.add(Batch(*codes, design.counts, design.sample_weight))

    def _adopted(self, batch: Batch, other: Self) -> Batch:
        return super()._adopted(batch, other)._replace(values=self._recoded(batch.values, other.codes))

    def result(self, design: Design) -> Confusion:
        batch = self.pile.whole()
        true, predicted = self._column(batch.codes, "y_true"), self._column(batch.values, "y_pred")
        design.counts, design.sample_weight = batch.counts, batch.sample_weight
        cm = count_confusion(true, predicted, self.settings.labels, design)
        if batch.squares is None:
            return cm
        squares = count_pairs(true.values, predicted.values, batch.squares).counts
        return Confusion(cm.labels, cm.cells, squares, Design(cm.rows, cm.dropped))


class TableLedger(Ledger):
    """Keeps whole rows of scores, which top-k, the confusion and the intervals of averages all need."""

    holds = "a score for each class"
    uses = ("labels", "logits")
    width = 0
    headers: list[Any] | None = None  # of the first batch, where `labels` do not give the order

    @staticmethod
    def read(given: Any) -> Column:
        return read_table(given, "y_score")

    def add(self, truth: Column, given: Column, design: Design) -> None:
        labels, xp = self.settings.labels, namespace(given.values)
        headers = None if labels else given.headers
        self._check_columns(given.values.shape[1], headers)
        classes, codes = distinct(truth)
        if labels and not self.codes:
            class_order(truth, given, labels)  # refuses a number of columns that `labels` do not match
        elif headers and not self.codes.keys() >= set(classes):
            refuse_unlisted(truth, class_order(truth, given, None)[0], f"the columns of {given.name}")
        classes = self._as_listed(truth, classes)
        if self.settings.logits:
            refuse_infinite_logits(given, xp.isinf(xp.max(given.values, axis=1)))
        values = owned(in_named_order(given, labels or self.headers or []))
        if not self.codes:
            self.width, self.headers = given.values.shape[1], headers
        self._admit(classes, ScoreTypes.of(given), _ranked(truth))
        self.pile.add(Batch(self._recoded(codes, classes), values, design.counts, design.sample_weight))

    def _check_columns(self, width: int, headers: list[Any] | None) -> None:
        if self.codes and width != self.width:
            raise InputError(f"y_score has {width} columns, but had {self.width} in earlier batches.")
        if self.codes and set(headers or ()) != set(self.headers or ()):
            now, before = (listing(names or []) or "unnamed" for names in (headers, self.headers))
            raise InputError(f"the columns of y_score are {now}, but were {before} before. Name them alike.")

    def _check_classes(self, fresh: list[Any]) -> None:
        super()._check_classes(fresh)
        if len(classes := [*self.codes, *fresh]) > self.width:
            raise InputError(
                f"y_true holds {len(classes):,} classes with those of earlier batches ({listing(classes)}), but "
                f"y_score has {self.width} columns. Correct the labels, or give a score for each class."
            )

    def merge(self, other: Self) -> None:
        self._check_columns(other.width, other.headers)
        if not self.codes:
            self.width, self.headers = other.width, other.headers
        super().merge(other)

    def _adopted(self, batch: Batch, other: Self) -> Batch:
        return super()._adopted(batch, other)._replace(values=in_named_order(other._table(batch), self.headers or []))

    def _table(self, batch: Batch) -> Column:
        table = Column(batch.values, "y_score")
        table.headers, table.score_type = self.headers, self.types.common
        return table

    def result(self, design: Design) -> Multiclass:
        batch = self.pile.whole()
        design.counts, design.sample_weight = batch.counts, batch.sample_weight
        truth = self._column(batch.codes, "y_true")
        return multiclass_of(truth, self._table(batch), self.settings.labels, self.settings.logits, design)
