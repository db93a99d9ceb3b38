"""What a column's name and first values show about its role."""

import math
from collections import Counter
from collections.abc import Hashable
from contextlib import suppress
from functools import cached_property
from itertools import pairwise

import polars as pl

from cutline.errors import InputError
from cutline.inputs.matching import MISSING_WORDS
from cutline.sources.files.labels import tidy
from cutline.sources.files.lists import as_lists, list_width
from cutline.sources.files.names import standard, words
from cutline.sources.files.numbers import roughly
from cutline.sources.files.table import Table

Ranges = list[tuple[Hashable, float, float]]  # each class, with its lowest and its highest score, in rising order
FOLDS = {"fold", "folds", "kfold", "split", "repeat"}


def ranges_of(scores: pl.Series, classes: pl.Series) -> Ranges:
    rows = pl.DataFrame({"class": classes, "score": scores}).drop_nulls()
    return rows.group_by("class").agg(low=pl.min("score"), high=pl.max("score")).sort("low", "high", "class").rows()


def high_class(ranges: Ranges) -> Hashable:
    """The one of two classes that lies above a threshold, if any threshold parts them. Else None."""
    return ranges[1][0] if len(ranges) == 2 and ranges[0][2] <= ranges[1][1] else None


class Profile:
    """The values are looked at only when the names leave a question."""

    def __init__(self, table: Table, at: int) -> None:
        self.name, self._table, self._at = table.columns[at], table, at
        self.role = standard(self.name)

    @cached_property
    def listed(self) -> bool:
        return list_width(row[self._at] for row in self._table.sample) > 0

    @cached_property
    def cells(self) -> list[str]:
        """A list of scores is judged by its last entry."""
        texts = [row[self._at] for row in self._table.sample]
        if self.listed:
            texts = as_lists(pl.Series(texts)).list.last().fill_null("").to_list()
        cells = (tidy(text).casefold() for text in texts)
        return ["" if cell in MISSING_WORDS else cell for cell in cells]

    @cached_property
    def classes(self) -> set[str]:
        return set(self.cells) - {""}

    @cached_property
    def numbers(self) -> dict[str, float]:
        """By cell. Empty unless most cells are numbers."""
        found = {cell: number for cell in self.classes if (number := roughly(cell)) is not None}
        return found if 2 * sum(cell in found for cell in self.cells) > sum(map(bool, self.cells)) else {}

    @cached_property
    def fractional(self) -> bool:
        """Apart from a cell or two, which may be in a row of totals."""
        fractions = sum(not self.numbers.get(cell, 0.0).is_integer() for cell in self.cells)
        return fractions > min(len(self.cells) / 6, 2)

    @property
    def repeats(self) -> bool:
        return len(self.classes) < max(sum(map(bool, self.cells)), 3)

    @property
    def whole(self) -> bool:
        """Whether the first rows are all that there are."""
        return len(self.cells) >= self._table.estimated_rows

    @cached_property
    def idle(self) -> bool:
        """An id, a fold, row numbers, or one value throughout."""
        numbers = [self.numbers.get(cell, math.nan) for cell in self.cells]
        serial = len(numbers) > 2 and all(after == before + 1 for before, after in pairwise(numbers))
        counting = (serial or bool(words(self.name) & FOLDS)) and not self.fractional
        return self.role == "id" or len(self.classes) <= self.whole or counting

    def within(self, low: float, high: float) -> bool:
        return bool(self.numbers) and all(low <= number <= high for number in self.numbers.values())

    def shares_classes(self, label: "Profile") -> bool:
        shared = len(self.classes & label.classes)
        return not self.fractional and 3 * shared > (2 if self.numbers else 1) * len(self.classes)

    def is_like(self, label: "Profile") -> bool:
        """Whether it has the label's classes, or as many others."""
        as_many = len(self.classes) == len(label.classes) <= len(self.cells) / 2 and not self.fractional
        return (as_many or self.shares_classes(label)) and not self.idle

    def goes_with(self, label: "Profile") -> bool:
        """Whether Cramér's V is above 0.4, and too large for chance."""
        pairs = [pair for pair in zip(self.cells, label.cells) if all(pair)]
        own, other = (Counter(pair[side] for pair in pairs) for side in (0, 1))
        phi_squared = sum(rows**2 / (own[a] * other[b]) for (a, b), rows in Counter(pairs).items()) - 1
        return len(own) > 1 and phi_squared / (len(own) - 1) > 0.16 + (len(other) + 4) / len(pairs)

    def ranges(self, classes: "Profile") -> Ranges:
        scores = pl.Series([self.numbers.get(cell) for cell in self.cells], dtype=pl.Float64)
        return ranges_of(scores, pl.Series([cell or None for cell in classes.cells], dtype=pl.String))

    def like_confidence(self, predicted: "Profile") -> bool:
        """The probability of the likeliest of k classes is 1/k or more. A model's own cut moves that between two."""
        top = 1 if self.within(0, 1) else 100
        if self.listed or not self.within(0, top):
            return False
        ranges = self.ranges(predicted)
        lows, least = [low for _, low, _ in ranges], 0.999 * top / max(len(ranges), 2)
        if not lows or sum(lows) < least * len(lows) or high_class(ranges) is not None:
            return False
        return (self.fractional or top > 1) and (self.whole or self._lowest >= min(least, 0.9 * lows[0]))

    @cached_property
    def _lowest(self) -> float:
        """Of the whole column: a file that is sorted by score starts with none but high ones."""
        with suppress(InputError):  # a bad cell is for the reading proper to report
            batches = self._table.batches({self.name: "number"})
            return pl.concat(batch[self.name].values.cast(pl.Float64).bottom_k(1) for batch in batches).min() or 0
        return math.inf
