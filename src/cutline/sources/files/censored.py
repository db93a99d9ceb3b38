"""Scores such as `<5` and `>1000`, which are ranked where their order is certain."""

import math
from collections.abc import Callable
from decimal import Context, Decimal

import polars as pl

from cutline.errors import InputError, plural
from cutline.inputs.censoring import CensoredType, Limit
from cutline.sources.files.numbers import Numbers

_SIGNS = {-1: r"^\s*(?:[<＜]=?|≤)", 1: r"^\s*(?:[>＞]=?|≥)"}
_PRINTED = Context(6, Emin=-20)  # the digits of a threshold


def _limit(side: int, value: float, cell: str, place: str) -> Limit:
    """`<5` stands in as 4.99999: a cut there is printed in full, and flags the same rows when it is typed."""
    beyond = (_PRINTED.next_minus if side < 0 else _PRINTED.next_plus)(Decimal(repr(value)))
    return Limit(side, value, value if cell[0] in "≤≥" or cell[1] == "=" else float(beyond), cell, place)


class Censored:
    """Reads one column of scores, through all its files. Each side is -1 for below a limit, or 1 for above."""

    def __init__(self) -> None:
        self._limits: dict[int, Limit] = {}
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
                        self._add(_limit(side, values[row], raw[row].strip(), place(row)))
                    values = values.scatter(rows, self._limits[side].stand_in)
        if isinstance(low := measured.min(), float | int) and isinstance(high := measured.max(), float | int):
            self._measured = {-1: min(self._measured[-1], low), 1: max(self._measured[1], high)}
        return values

    def _add(self, new: Limit) -> None:
        first = self._limits.setdefault(new.side, new)
        if (first.value, first.stand_in) != (new.value, new.stand_in):
            wider = min(first, new, key=lambda each: each.side * each.stand_in)
            raise InputError(
                f"{self._name} holds {first.cell!r} at {first.place} and {new.cell!r} at {new.place}, whose order is "
                f"unknown. Write {wider.cell!r} for every value in that range."
            )

    @property
    def score_type(self) -> str | None:
        score_type = CensoredType("float64")
        score_type.limits = (*self._limits.values(),)
        return score_type if self._limits else None

    def notes(self) -> list[str]:
        """How the limits were read. Only the whole column shows whether that was right."""
        found = []
        for side, limit in self._limits.items():
            others = [self._measured[side], *(each.stand_in for each in self._limits.values() if each is not limit)]
            furthest = side * max(side * value for value in others)
            if side * furthest > side * limit.value or furthest == limit.stand_in:
                raise InputError(
                    f"{self._name} holds {limit.cell!r} at {limit.place}, but also {furthest:g}, so their order is "
                    f"unknown. Write {limit.cell!r} for every value in that range. A blank would drop those rows."
                )
            found.append(
                f"{limit.cell!r} in {self._name} ({plural(self._rows[side], 'row')}) was ranked just "
                f"{'below' if side < 0 else 'above'} its limit, as {limit.stand_in:.15g}, beyond every measured value."
            )
        return found
