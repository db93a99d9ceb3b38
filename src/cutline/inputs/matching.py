"""The one way in which a label, a header or a typed name is matched with a class."""

import re
from collections.abc import Hashable, Iterable, Sequence
from itertools import count

import numpy as np

from cutline.arrays import Array
from cutline.objects import lazy

MISSING_WORDS = ("", "na", "n/a", "#n/a", "nan", "null", "none")  # in any letter case
NUMBER = r"-?[0-9]+(\.[0-9]+)?"  # the classes of a file that are put in order by their value


def spelling(label: object) -> str:
    """What the ways of typing one label share: `Yes` is `yes`, and `+1` and `1.0` are `1`."""
    text = str(label).casefold()
    whole = re.fullmatch(r"\+?(-?[0-9]+)(?:\.0*|,0)?", text)
    return whole[1] if whole else text


class ClassIndex(dict[Hashable, int]):
    """Where a label stands in `order`, or -1.

    A label matches the class that it equals, or else the only one that prints as it does: the text '1' of a file
    matches the number 1. With `loosely`, which is for names that people type, the same `spelling` is enough.
    """

    def __init__(self, order: Iterable[Hashable], loosely: bool = False) -> None:
        super().__init__(zip(order, count()))
        self._as_text = spelling if loosely else str

    def __missing__(self, label: Hashable) -> int:
        return self._by_text.get(self._as_text(label), -1)

    @lazy
    def _by_text(self) -> dict[str, int]:
        found: dict[str, int] = {}
        for label, position in self.items():
            text = self._as_text(label)
            found[text] = -1 if text in found else position
        return found


def positions(labels: Iterable[Hashable], order: Iterable[Hashable]) -> Array:
    """Where each label stands in `order`, or -1."""
    index = ClassIndex(order)
    return np.array([index[label] for label in labels], np.int64)


def columns_for(classes: Sequence[Hashable], headers: Iterable[Hashable]) -> Array:
    """The column that is named after each class, or -1. Of `a` and `A`, a header names only the one that it equals."""
    headers = list(headers)
    index, exact = ClassIndex(headers, loosely=True), positions(classes, headers)
    loose = np.array([index[label] for label in classes], np.int64)
    claims = np.bincount(loose + 1)[loose + 1]
    return np.where((exact < 0) & (claims == 1), loose, exact)


def like_scores(classes: Iterable[Hashable], as_text: bool) -> list[Hashable]:
    """The classes that are fractions. With `as_text`, also those that are written as fractions."""

    def is_fraction(label: Hashable) -> bool:
        if isinstance(label, str):
            return as_text and re.fullmatch(r"-?\d*[.,]\d+([eE].+)?", label) is not None
        return isinstance(label, float) and not label.is_integer()

    return [*filter(is_fraction, classes)]


def missing_words(classes: Iterable[Hashable]) -> list[str]:
    """R writes a missing label as NA, which may also be Namibia or North America."""
    return [label for label in classes if isinstance(label, str) and label.casefold() in MISSING_WORDS]
