"""Dates and times, as the day, week or month that each falls in."""

import re
import sys
from collections.abc import Hashable, Sequence
from datetime import date
from typing import Any, NamedTuple

import numpy as np

from cutline.arrays import Array, to_host
from cutline.errors import InputError, listing, option, plural
from cutline.inputs.columns import Column, Sourced, library_of, read_column
from cutline.inputs.labels import read_labels

# Each unit's short name, its NumPy unit, how many of those it takes, and how many lie between 1970 and a start.
_UNITS = {
    "day": ("d", "D", 1, 0),
    "week": ("w", "D", 7, 4),
    "month": ("mo", "M", 1, 0),
    "quarter": ("q", "M", 3, 0),
    "year": ("y", "Y", 1, 0),
}
_YEAR_FIRST = re.compile(r"(\d{4})(?:[-/.년年] ?(\d\d?)[-/.월月] ?(\d\d?)|(\d\d)(\d\d))(?!\d)")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)[-/.] ?(\d{4})(?!\d)")
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_NAMED_MONTH = re.compile(rf"(?:(\d\d?)[-. ]+)?({'|'.join(_MONTHS)})[a-z]*[-. ]+(?:(\d\d?),? +)?(\d{{4}})(?!\d)")


class Period(NamedTuple):
    number: int
    unit: str

    def __str__(self) -> str:
        return self.unit if self.number == 1 else plural(self.number, self.unit)

    def starts(self, days: Array) -> Array:
        """The first day of the period that holds each day. Weeks start on Monday."""
        _, unit, size, first = _UNITS[self.unit]
        steps, step = days.astype(f"datetime64[{unit}]").astype(np.int64) - first, size * self.number
        return (steps // step * step + first).astype(f"datetime64[{unit}]").astype("datetime64[D]")


def read_period(every: object) -> Period:
    typed = re.fullmatch(r"([1-9]\d{0,3})? ?([a-z]+?)s?", every.strip().lower()) if isinstance(every, str) else None
    for unit, (short, *_) in _UNITS.items():
        if typed and typed[2] in (unit, short):
            return Period(int(typed[1] or 1), unit)
    raise InputError(f"{option('every', every)} is no period. Write 1d, 1w, 1mo, 1q or 1y, or a multiple such as 2w.")


class NotDates(InputError):
    """A column that does not even start with a date."""


def read_periods(given: object, name: str, period: Period) -> Column:
    """A column whose classes are the first days of periods. A time counts on the day that its own clock shows."""
    column = read_column(given := _dates_alone(given), name)
    if isinstance(column.values, np.ndarray) and column.values.dtype.kind == "M":
        column.mark_missing(np.isnat(column.values))
        days = column.values
    else:
        column = read_labels(given, name)
        days = _days_written(column)
    present = slice(None) if column.missing is None else ~to_host(column.missing)
    numbers = days[present].astype("datetime64[D]").astype(np.int64)
    first, last = (int(numbers.min()), int(numbers.max())) if len(numbers) else (0, 0)
    starts, of_day = np.unique(period.starts(np.arange(first, last + 1).astype("datetime64[D]")), return_inverse=True)
    column.values, column.classes, column.ordered = np.zeros(len(days), np.int32), starts.tolist(), False
    column.values[present] = of_day[numbers - first]
    return column


def _dates_alone(given: Any) -> object:
    """Without time zones, and without most of the time of day, which would make each row a class of its own."""
    if isinstance(given, Sourced):
        return given._replace(values=_dates_alone(given.values))
    if library_of(given) not in ("pandas", "polars", "pyarrow"):
        return given
    import narwhals as nw

    if library_of(given) == "pyarrow" and hasattr(given, "buffers"):  # Narwhals knows only Arrow's chunked arrays
        given = sys.modules["pyarrow"].chunked_array([given])
    series = nw.from_native(given, series_only=True, pass_through=True)
    if isinstance(series, nw.Series) and isinstance(series.dtype, nw.Datetime):
        return series.dt.replace_time_zone(None).to_native()
    if isinstance(series, nw.Series) and series.dtype == nw.String:
        return series.str.strip_chars().str.replace(":.*", "").to_native()
    return given


def _days_written(column: Column) -> Array:
    """Each row's day. It is arbitrary where the row is missing."""
    found, codes = np.unique(to_host(column.values), return_inverse=True)
    used = np.unique(codes if column.missing is None else codes[~to_host(column.missing)])
    labels = [code if column.classes is None else column.classes[code] for code in found[used].tolist()]
    readings = readings_of(labels)
    if whole := [days for days in readings if None not in days]:
        if whole[0] != whole[-1]:
            either = next(label for label, *days in zip(labels, *whole) if days[0] != days[-1])
            raise InputError(
                f"{column.name} has dates such as {either!r}, whose day or month may come first. "
                "Write them with the year first, as 2026-01-31."
            )
        days = np.zeros(len(found), "datetime64[D]")
        days[used] = whole[0]
        return days[codes]
    closest = min(readings, key=lambda days: days.count(None))
    strays = [place for place, day in enumerate(closest) if day is None]
    raise (NotDates if 2 * len(strays) > len(labels) else InputError)(
        f"{option('every')} needs dates, such as 2026-01-31, but {column.name} has "
        f"{column.where(np.isin(codes, used[strays]), 'other value')}: {listing([labels[n] for n in strays], 3)}."
    )


def readings_of(labels: Sequence[Hashable]) -> list[list[date | None]]:
    """The day that each label starts with, or None: once with the day before the month, and once after it."""
    return [[_day(str(label), day_first) for label in labels] for day_first in (True, False)]


def _day(text: str, day_first: bool) -> date | None:
    if found := _YEAR_FIRST.match(text):
        year, month, day = filter(None, found.groups())
    elif found := _YEAR_LAST.match(text):
        day, mark, month, year = found.groups()
        day, month = (day, month) if day_first or mark == "." else (month, day)
    elif (found := _NAMED_MONTH.match(text.lower())) and bool(found[1]) != bool(found[3]):
        day, month, year = found[1] or found[3], str(_MONTHS.index(found[2]) + 1), found[4]
    else:
        return None
    try:
        return date(int(year), int(month), int(day))
    except ValueError:
        return None
