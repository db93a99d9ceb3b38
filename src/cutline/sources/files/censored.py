"""Scores such as `<5` and `>1000`, which are ranked where their order is certain."""

import math
from collections.abc import Callable
from typing import NamedTuple

import polars as pl

from cutline.errors import InputError, plural
from cutline.sources.files.numbers import Numbers

_SIGNS = {-1: r"^\s*(?:[<＜]=?|≤)", 1: r"^\s*(?:[>＞]=?|≥)"}


class _Limit(NamedTuple):
    value: float  # the nearest to the limit that the cell allows
    cell: str
    place: str


class Censored:
    """Reads one column of scores, through all its files. Each side is -1 for below a limit, or 1 for above."""

    def __init__(self) -> None:
        self._limits: dict[int, _Limit] = {}
        self._rows = dict.fromkeys(_SIGNS, 0)
        self._measured = {-1: math.inf, 1: -math.inf}  # the lowest and the highest

    def read(self, numbers: Numbers, raw: pl.Series, place: Callable[[int], str]) -> pl.Series:
        self._name, either = numbers.name, "|".join(_SIGNS.values())
        marked = raw.dtype == pl.String and raw.str.contains(either).any()
        values = measured = numbers.read(raw.str.replace(rf"(?:{either})\s*([-\d.,])", "$1") if marked else raw, place)
        if marked:
            measured, values = values.filter(~raw.str.contains(either)), values.cast(pl.Float64)
            for side, sign in _SIGNS.items():
                rows = raw.str.contains(sign).arg_true()
                if len(rows):
                    self._rows[side] += len(rows)
                    for row in rows.filter(raw.gather(rows).is_first_distinct()):
                        self._add(side, values[row], raw[row].strip(), place(row))
                    values = values.scatter(rows, self._limits[side].value)
        if isinstance(low := measured.min(), float | int) and isinstance(high := measured.max(), float | int):
            self._measured = {-1: min(self._measured[-1], low), 1: max(self._measured[1], high)}
        return values

    def _add(self, side: int, limit: float, cell: str, place: str) -> None:
        value = limit if cell[0] in "≤≥" or cell[1] == "=" else math.nextafter(limit, side * math.inf)
        new = _Limit(value, cell, place)
        if (first := self._limits.setdefault(side, new)).value != value:
            wider = min(first, new, key=lambda each: side * each.value)
            raise InputError(
                f"{self._name} holds {first.cell!r} at {first.place} and {cell!r} at {place}, whose order is unknown. "
                f"Write {wider.cell!r} for every value in that range."
            )

    def notes(self) -> list[str]:
        """How the limits were read. Only the whole column shows whether that was right."""
        found = []
        for side, limit in self._limits.items():
            others = [self._measured[side], *(each.value for each in self._limits.values() if each is not limit)]
            if (furthest := side * max(side * value for value in others)) * side >= side * limit.value:
                raise InputError(
                    f"{self._name} holds {limit.cell!r} at {limit.place}, but also {furthest:g}, so their order is "
                    f"unknown. Write {limit.cell!r} for every value in that range. A blank would drop those rows."
                )
            found.append(
                f"{limit.cell!r} in {self._name} ({plural(self._rows[side], 'row')}) was ranked just "
                f"{'below' if side < 0 else 'above'} its limit, beyond every measured value."
            )
        return found
