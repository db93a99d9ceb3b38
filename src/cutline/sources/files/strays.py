"""Rows of totals and headings, which would count as classes where only labels are read."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import polars as pl

from cutline.errors import InputError, listing
from cutline.sources.files.numbers import roughly

MOST_CLASSES = 1_000  # among more, a rare one is no surprise
MOST_REPEATS = 1_000  # of one heading


class _Seen(NamedTuple):
    row: int  # the first
    place: str
    times: int


class Strays:
    """Watches two columns of labels or more for values that come only with each other, and do not fit the rest."""

    def __init__(self, keys: Sequence[str]) -> None:
        self._seen: dict[str, dict[int, _Seen]] = {key: {} for key in keys if len(keys) > 1}  # by column and spelling
        self._rows = 0

    def see(self, codes: Mapping[str, pl.Series], spellings: int, rows: int, place: Callable[[int], str]) -> None:
        if spellings > MOST_CLASSES:
            self._seen = {}
        for key, seen in self._seen.items():
            if len(seen) < spellings or any(each.times <= MOST_REPEATS for each in seen.values()):
                for code, times in codes[key].drop_nulls().alias("code").value_counts().rows():
                    if code not in seen:
                        row = codes[key].index_of(code) or 0
                        seen[code] = _Seen(self._rows + row, place(row), 0)
                    seen[code] = seen[code]._replace(times=seen[code].times + times)
        self._rows += rows

    def refuse(self, classes: Sequence[str | None]) -> None:
        """`classes` has the class of each spelling."""
        rows: dict[_Seen, list[str]] = {}
        for seen in self._seen.values():
            for code, where in seen.items():
                if (label := classes[code]) is not None:
                    rows.setdefault(where, []).append(label)
        uses = Counter(label for labels in rows.values() for label in set(map(str.casefold, labels)))
        strays = {
            where: labels
            for where, labels in rows.items()
            if len(labels) == len(self._seen) and all(uses[label.casefold()] == 1 for label in labels)
            if where.times == 1 or (len(set(labels)) > 1 and where.times <= min(self._rows / 5, MOST_REPEATS))
        }
        rest = {label for where, labels in rows.items() if where not in strays for label in labels}
        common = {label for where, labels in rows.items() if where.times > 1 for label in labels} & rest
        numbers = [abs(number) for label in rest if (number := roughly(label)) is not None]
        for where, labels in sorted(strays.items()) if len(rest) > 1 else ():
            found = [roughly(label) for label in labels]
            suspect = len(set(labels)) > 1 or where.row == self._rows - 1  # or else one rare class, predicted rightly
            if len(numbers) == len(rest):
                stray = any(one is None or (suspect and (one % 1 or one > 2 * max(numbers))) for one in found)
            else:
                stray = (len(set(labels)) > 1 and rest == common) or (suspect and not numbers and None not in found)
            if stray:
                raise InputError(
                    f"The row at {where.place} holds {listing(labels)}, unlike the other rows. "
                    "It seems to be a total or a heading, and not a case. Remove it, and any like it."
                )
