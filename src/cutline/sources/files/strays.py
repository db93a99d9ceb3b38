"""Rows of totals and headings, which would count as classes where only labels are read."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence

import polars as pl

from cutline.errors import InputError, listing
from cutline.sources.files.numbers import roughly

MOST_CLASSES = 1_000  # among more, one that occurs once is no surprise


class Strays:
    """Watches two columns of labels or more for a row whose values no other row has, and that do not fit them."""

    def __init__(self, keys: Sequence[str]) -> None:
        # For each column and spelling, the row and place where it stands alone, or None once it has come again.
        self._only: dict[str, dict[int, tuple[int, str] | None]] = {key: {} for key in keys if len(keys) > 1}
        self._rows = 0

    def see(self, codes: Mapping[str, pl.Series], spellings: int, rows: int, place: Callable[[int], str]) -> None:
        if spellings > MOST_CLASSES:
            self._only = {}
        for key, only in self._only.items():
            if len(only) < spellings or any(only.values()):
                for code, count in codes[key].drop_nulls().alias("code").value_counts().rows():
                    row = codes[key].index_of(code) if count == 1 and code not in only else None
                    only[code] = None if row is None else (self._rows + row, place(row))
        self._rows += rows

    def refuse(self, classes: Sequence[str | None]) -> None:
        """`classes` has the class of each spelling."""
        rows: dict[tuple[int, str], list[str]] = {}
        common: set[str] = set()
        for only in self._only.values():
            for code, where in only.items():
                if (label := classes[code]) is not None:
                    rows.setdefault(where, []).append(label) if where else common.add(label)
        uses = Counter(label for labels in rows.values() for label in set(map(str.casefold, labels)))
        uses.update(map(str.casefold, common))
        strays = {
            where: labels
            for where, labels in rows.items()
            if len(labels) == len(self._only) and all(uses[label.casefold()] == 1 for label in labels)
        }
        rest = common.union(*(labels for where, labels in rows.items() if where not in strays))
        numbers = [number for label in rest if (number := roughly(label)) is not None]
        for (row, place), labels in sorted(strays.items()):
            differ = len(set(labels)) > 1
            if numbers and len(numbers) == len(rest):
                found = [roughly(label) for label in labels]
                far = any(one is not None and (one % 1 or one > 2 * max(map(abs, numbers))) for one in found)
                stray = None in found or (far and common and (differ or row == self._rows - 1))
            else:
                stray = differ and rest == common and self._rows > 3 * len(strays)
            if stray:
                raise InputError(
                    f"The row at {place} holds {listing(labels)}, unlike every other row. "
                    "It seems to be a total or a heading, and not a case. Remove it."
                )
