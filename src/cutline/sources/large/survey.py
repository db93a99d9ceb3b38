"""The gate, run on one batch at a time. What it finds in the batches adds up to what it would find in the whole."""

from collections import Counter
from collections.abc import Hashable, Iterable
from typing import NamedTuple, Self

import numpy as np

from cutline.arrays import Array, first_true
from cutline.counting.pairs import count_pairs
from cutline.errors import InputError, option
from cutline.inputs.coder import ClassCoder
from cutline.inputs.columns import Column, Sourced, read_numbers
from cutline.inputs.design import Design, row_squares
from cutline.inputs.gate import MOST_COUNTED, WEIGHT_RANGE, NoRowsLeft, admit
from cutline.inputs.grouping import GroupColumns
from cutline.inputs.labels import distinct, read_labels, refuse_unlisted
from cutline.inputs.two_classes import TwoClasses, against_rest, split_classes, two_values
from cutline.inputs.wrong_rows import WrongRows

RawBatch = dict[str, Sourced]  # by part
PARTS = ("label", "score", "predicted", "group")


class Request(NamedTuple):
    """What to read. `names` maps some of `PARTS`, `sample_weight` and `counts` to the names of columns."""

    names: dict[str, str]
    missing: str
    most: int  # groups, or classes of a confusion matrix
    labels: list[Hashable] | None = None  # every class of a confusion matrix, if the user listed them
    named_positive: bool = False  # which allows more than two classes beside one score
    every: object = None  # the period of groups that are dates

    @property
    def by(self) -> dict[str, str]:
        """The parts that make the group, with their columns' names."""
        return {part: name for part, name in self.names.items() if part.startswith("group")}

    @property
    def most_labels(self) -> int:
        """Beside one score. A batch with more is refused at once, without the counts of the other batches."""
        return 10_000 if self.named_positive else 16


class Coded(NamedTuple):
    """Each row's position among the classes that occur in one batch."""

    codes: Array
    classes: list[Hashable]


class Checked(NamedTuple):
    """The rows of one batch that passed the gate."""

    columns: dict[str, Column]
    coded: dict[str, Coded]
    design: Design


def check(request: Request, batch: RawBatch) -> Checked:
    columns = {part: (read_numbers if part == "score" else read_labels)(batch[part], part) for part in _parts(request)}
    weights = batch.get("sample_weight"), batch.get("counts")
    groups = GroupColumns({part: batch[part] for part in request.by}, request.every) if request.by else None
    design = admit(
        [*columns.values(), *(groups.columns if groups else ())], *weights, missing=request.missing, whole=False
    )
    columns |= {"group": groups.joined()} if groups else {}
    coded = {}
    for part, column in columns.items():
        if part == "score":
            continue
        classes, codes = distinct(column)
        coded[part] = Coded(codes, classes)
        if part == "label" and "score" in columns and len(classes) > request.most_labels:
            column.name = f"a part of {column.name} alone"  # the refusal counts only this batch's classes
            two_values(column)
        if request.labels is not None:
            refuse_unlisted(column, request.labels, option("labels"))
    return Checked(columns, coded, design)


def _parts(request: Request) -> list[str]:
    return [part for part in PARTS if part in request.names and part != "group"]


class Seen(ClassCoder):
    """The classes of one column, with the rows of each."""

    def __init__(self, name: str, classes: Iterable[Hashable] = (), source: Column | None = None) -> None:
        super().__init__(classes, source)
        self.name = name
        self.rows: Counter[Hashable] = Counter()
        self.first_at: dict[Hashable, str] = {}  # kept for the labels of a binary problem only

    def merge(self, other: Self) -> None:
        super().merge(other)
        self.rows.update(other.rows)
        self.first_at = other.first_at | self.first_at

    def in_order(self) -> list[Hashable]:
        return self.ordered_classes(self.name)

    def column(self, codes: Array) -> Column:
        return self.as_column(codes, self.name)


class CellSums(NamedTuple):
    """The filled cells of a confusion matrix."""

    true: Array
    predicted: Array
    sums: list[Array]  # the counts, and with sampling weights their squares


def _count_cells(true: Array, predicted: Array, weights: list[Array | None]) -> CellSums:
    pairs = [count_pairs(true, predicted, column) for column in weights]
    return CellSums(pairs[0].true, pairs[0].predicted, [each.counts for each in pairs])


class Survey:
    """What the gate found in some batches. It is small, so a worker can send it to the driver."""

    def __init__(self, request: Request) -> None:
        self.request = request
        self.given = self.rows = self.dropped = 0
        self.heaviest = 0.0  # of the sampling weights
        self.refusal: InputError | None = None
        self.remarks: dict[str, None] = {}
        self.seen: dict[str, Seen] = {}
        self.probes: list[Array] = []  # a few scores of each batch, which decide the dtype that holds them all
        self.cells: CellSums | None = None

    def look(self, batch: RawBatch) -> Checked | None:
        """Take in one more batch. Returns its rows, unless none is left or they are refused."""
        found, checked = Survey(self.request), None
        found.given = len(batch["label"].values)
        try:
            if found.given:
                checked = check(self.request, batch)
                found._note(checked)
        except NoRowsLeft as empty:
            found.dropped = empty.dropped
        except InputError as refusal:
            found.refusal = refusal.with_traceback(None)
        self.add(found)
        return None if self.refusal else checked

    def _note(self, checked: Checked) -> None:
        columns, coded, design = checked
        self.rows, self.dropped = design.rows, design.dropped
        self.remarks = dict.fromkeys(design.remarks)
        if design.sample_weight is not None:
            self.heaviest = float(design.sample_weight.max())
        for part, (codes, classes) in coded.items():
            column = columns[part]
            seen = self.seen[part] = Seen(column.name, classes, column)
            rows = np.bincount(codes.astype(np.intp, copy=False), design.counts).astype(np.int64)
            seen.rows.update(dict(zip(classes, rows.tolist())))
            if part == "label" and "score" in columns:
                seen.first_at = {label: column.place(first_true(codes == at)) for at, label in enumerate(classes)}
        if "score" in columns:
            scores = columns["score"].values
            self.probes.append(scores[[scores.argmin(), scores.argmax(), (scores != np.floor(scores)).argmax()]])
        else:
            squares = [] if design.sample_weight is None else [row_squares(design.counts, design.sample_weight)]
            self.cells = _count_cells(coded["label"].codes, coded["predicted"].codes, [design.weights, *squares])

    def add(self, later: "Survey") -> None:
        self.given += later.given
        self.rows += later.rows
        self.dropped += later.dropped
        self.probes += later.probes
        self.remarks |= later.remarks
        self.heaviest = max(self.heaviest, later.heaviest)
        if isinstance(self.refusal, WrongRows) and isinstance(later.refusal, WrongRows):
            self.refusal = self.refusal.joined(later.refusal)
        self.refusal = self.refusal or later.refusal
        if self.refusal:
            return
        for part, seen in later.seen.items():
            self.seen.setdefault(part, Seen(seen.name)).merge(seen)
            if len(self.seen[part].rows) > self.request.most:
                self.refusal = InputError(
                    f"{seen.name} has more different values than the limit of {self.request.most:,}. Is it an id?"
                )
        if later.cells:
            self._add_cells(later.cells, later.seen)

    def _add_cells(self, later: CellSums, seen: dict[str, Seen]) -> None:
        sides = [
            self.seen[part].recode(codes, seen[part].codes)
            for part, codes in (("label", later.true), ("predicted", later.predicted))
        ]
        columns = [*sides, *later.sums]
        if self.cells:
            columns = [np.concatenate(both) for both in zip([*self.cells[:2], *self.cells.sums], columns)]
        self.cells = _count_cells(columns[0], columns[1], columns[2:])

    @property
    def settled(self) -> bool:
        """Whether the input is refused in words that no later batch can change."""
        return self.refusal is not None and not isinstance(self.refusal, WrongRows)

    def conclude(self) -> Design:
        """Raise what the gate would raise on all the rows at once."""
        if self.refusal:
            raise self.refusal
        if not self.given:
            raise InputError(f"column {self.request.names['label']!r} has no rows.")
        if not self.rows:
            raise NoRowsLeft(self.dropped)
        if self.rows >= MOST_COUNTED:
            raise InputError(f"column {self.request.names['counts']!r} adds up to more than the limit of 2**53 rows.")
        if 0 < self.heaviest < WEIGHT_RANGE[0]:
            raise InputError(
                f"the largest weight in column {self.request.names['sample_weight']!r} is {self.heaviest!r}, "
                f"but must be at least {WEIGHT_RANGE[0]}. Scale the weights up."
            )
        design = Design(self.rows, self.dropped)
        design.remarks = tuple(self.remarks)
        return design

    def two_classes(self, pos_label: object) -> TwoClasses:
        seen = self.seen["label"]
        column = seen.column(np.arange(len(seen.rows)))  # a row for each class
        if len(seen.rows) <= 2:
            return split_classes(column, pos_label)[1]
        rows = {label: seen.rows[label] for label in seen.in_order()}
        return against_rest(rows, pos_label, column, seen.first_at.__getitem__)

    def score_dtype(self) -> np.dtype[np.number]:
        if len(dtypes := {probe.dtype for probe in self.probes}) == 1:
            return dtypes.pop()
        import polars as pl

        from cutline.sources.files.numbers import join_numbers

        return join_numbers([pl.Series(probe) for probe in self.probes]).to_numpy().dtype
