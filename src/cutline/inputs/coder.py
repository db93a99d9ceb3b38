"""Codes for classes that come in batches or partitions, each of which shows only some of them."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Self

import numpy as np

from cutline.arrays import Array, beside, namespace
from cutline.inputs.columns import Column
from cutline.inputs.labels import in_order
from cutline.inputs.matching import positions


class ClassCoder:
    """Numbers the classes in the order first seen, so that the codes of earlier rows never change."""

    def __init__(self, classes: Iterable[Hashable] = (), source: Column | None = None) -> None:
        """`source` is the column that the classes were found in."""
        self.codes: dict[Hashable, int] = {}
        self.orders = [source.classes] if source and source.ordered and source.classes else []  # as declared
        self.from_file = bool(source and source.from_file)
        self.add(classes)

    def add(self, classes: Iterable[Hashable]) -> None:
        for label in classes:
            self.codes.setdefault(label, len(self.codes))

    def unseen(self, classes: Iterable[Hashable]) -> list[Hashable]:
        return [label for label in classes if label not in self.codes]

    def merge(self, other: Self) -> None:
        """An order that lies within another adds nothing: a file's later batches list every class so far."""
        self.add(other.codes)
        self.from_file |= other.from_file
        for order in other.orders:
            if not any(_lies_within(order, known) for known in self.orders):
                self.orders = [*(known for known in self.orders if not _lies_within(known, order)), order]

    def recode(self, codes: Array, classes: Iterable[Hashable]) -> Array:
        """Positions in `classes` as this coder's codes."""
        xp = namespace(codes)
        return beside(codes, np.array([self.codes[label] for label in classes], np.int32))[xp.astype(codes, xp.int64)]

    @property
    def declared_order(self) -> list[Hashable] | None:
        """The order of the batches' categories, if they agree on one and it holds every class."""
        agreed = len(self.orders) == 1 and self.codes.keys() <= set(self.orders[0])
        return self.orders[0] if agreed else None

    def ordered_classes(self, name: str) -> list[Hashable]:
        """As declared, or else sorted. `name` is the column's, for a refusal."""
        if order := self.declared_order:
            return [label for label in order if label in self.codes]
        return in_order(self.codes, name)

    def as_column(self, codes: Array, name: str) -> Column:
        """Rows with these codes, as the gate would have given them all at once."""
        column = Column(codes, name)
        column.classes, column.from_file = list(self.codes), self.from_file
        if order := self.declared_order:
            column.values = beside(codes, positions(self.codes, order))[codes]
            column.classes, column.ordered = order, True
        return column


def _lies_within(order: Sequence[Hashable], longer: Sequence[Hashable]) -> bool:
    rest = iter(longer)
    return order == longer or all(label in rest for label in order)
