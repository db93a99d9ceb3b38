"""`by=`: the columns that put each row in a group, and the order of the groups."""

import re
from collections.abc import Hashable, Mapping, Sequence
from datetime import date
from enum import Enum
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from cutline.arrays import Array, to_host
from cutline.errors import InputError, option
from cutline.inputs.columns import Column, library_of
from cutline.inputs.design import Design
from cutline.inputs.labels import distinct, read_labels
from cutline.inputs.matching import NUMBER
from cutline.inputs.periods import NotDates, Period, read_period, read_periods, readings_of
from cutline.inputs.slips import MOST_GROUPS, review_groups

_NUMBERED_PERIOD = re.compile(r"\d{4}[-/. _]?[mwq]?\d\d?|(day|week|wk|w|month|quarter|q|year)[-_ ]?\d+", re.IGNORECASE)


class GroupKey(tuple[Any, ...]):
    """The label of a group of several columns. It equals the plain tuple."""

    def __str__(self) -> str:
        return " / ".join(map(str, self))


class Grouping(NamedTuple):
    """The groups that were found."""

    labels: list[Any]
    by: list[str]  # the names of the columns, if there are several
    in_order: bool = False  # whether the labels are steps on a scale, such as weeks
    period: Period | None = None


class GroupColumns:
    """`columns` go through the gate beside the labels and scores, and are then `joined`."""

    def __init__(self, by: object, every: object = None) -> None:
        given, self.period = _named(by), None if every is None else read_period(every)
        self.by = [*map(str, given)] if len(given) > 1 else []
        names = ["by" if name is None else str(name) for name in given]
        self.columns = _read(dict(zip(names, given.values())), self.period)

    def joined(self) -> Column:
        """One column, whose classes are the combinations that occur."""
        if not self.by:
            return self.columns[0]
        keys: list[tuple[Any, ...]] = [()]
        codes, name = 0, " with ".join(column.name for column in self.columns)
        for column in self.columns:
            classes, own = distinct(column, MOST_GROUPS, "groups")
            pairs, codes = distinct(Column(codes * len(classes) + to_host(own).astype(np.int64), name))
            codes = codes.astype(np.int64)
            keys = [(*keys[pair // len(classes)], classes[pair % len(classes)]) for pair in pairs[: MOST_GROUPS + 1]]
            if len(keys) > MOST_GROUPS:
                raise InputError(f"{name} makes {len(pairs):,} groups, past the limit of {MOST_GROUPS:,}.")
        joined = Column(codes, name)
        joined.classes, joined.ordered = [*map(GroupKey, keys)], any(column.ordered for column in self.columns)
        joined.ordered |= any(isinstance(part, Enum) for part in keys[0])
        return joined

    def split(self, design: Design, nouns: str = "groups") -> tuple[Grouping, Array]:
        """The groups, and each row's position among them. The design gains any remarks on them."""
        column = self.joined()
        labels, codes = distinct(column, MOST_GROUPS, nouns)
        design.remarks += review_groups(column.name, labels, design.rows) if nouns == "groups" else ()
        grouping = arrange(labels, self.by, self.period, column.ordered)
        if grouping.labels == labels:
            return grouping, to_host(codes)
        places = {label: place for place, label in enumerate(grouping.labels)}
        return grouping, np.array([places[label] for label in labels])[to_host(codes)]


def _named(by: Any) -> dict[Any, Any]:
    """Several columns come as a frame, a mapping, a list of arrays, or a table with a tuple or a line for each row."""
    if library_of(by) in ("pandas", "polars", "pyarrow") and getattr(by, "shape", ())[1:]:
        by = {name: by[name] for name in getattr(by, "column_names", by.columns)}
    if (type(by) is list and by and type(by[0]) is tuple) or (type(by) is np.ndarray and by.ndim == 2):
        if len({len(row) for row in by}) > 1:
            raise InputError(f"the rows of {option('by')} have different lengths.")
        by = {f"group {n}": list(column) for n, column in enumerate(zip(*by), 1)}
    elif type(by) in (list, tuple) and by and not isinstance(by[0], tuple) and np.size(by[0]) > 1:
        names = [getattr(column, "name", None) for column in by]
        named = all(names) and len(set(names)) == len(names)
        by = dict(zip(names if named else (f"group {n}" for n in range(1, len(by) + 1)), by))
    if isinstance(by, Mapping) and not by:
        raise InputError(f"{option('by')} names no column.")
    return dict(by) if isinstance(by, Mapping) else {None: by}


def _read(given: dict[str, object], period: Period | None) -> list[Column]:
    """A period applies to the columns that hold dates."""
    columns, refusals = [], []
    for name, values in given.items():
        try:
            columns.append(read_labels(values, name) if period is None else read_periods(values, name, period))
        except NotDates as refusal:
            refusals.append(refusal)
            if len(refusals) == len(given):
                raise refusals[0] from None
            columns.append(read_labels(values, name))
    return columns


def arrange(labels: list[Any], by: list[str], period: Period | None, declared: bool) -> Grouping:
    """Sorted labels in their natural order, in which `week 2` comes before `week 10`, unless theirs was `declared`."""
    if by:
        return Grouping(
            labels if declared else sorted(labels, key=lambda key: [*map(_natural, key)]), by, False, period
        )
    if declared or not isinstance(labels[0], str):
        on_a_scale = declared or _is_a_step(labels[0])
        return Grouping(labels, by, on_a_scale, period)
    if days := _as_days(labels):
        return Grouping([label for _, label in sorted(zip(days, labels))], by, True)
    on_a_scale = any(all(re.fullmatch(form, label) for label in labels) for form in (NUMBER, _NUMBERED_PERIOD))
    return Grouping(sorted(labels, key=_natural), by, on_a_scale)


def _is_a_step(label: Hashable) -> bool:
    return (isinstance(label, Real | date) and not isinstance(label, bool)) or type(label).__name__ == "Period"


def _as_days(labels: Sequence[str]) -> list[Any] | None:
    """If they are dates with one reading."""
    if all(days == [None] for days in readings_of(labels[:1])):
        return None
    whole = [days for days in readings_of(labels) if None not in days]
    return whole[0] if whole and whole[0] == whole[-1] else None


def _natural(label: Hashable) -> Any:
    if not isinstance(label, str):
        return label
    if re.fullmatch(NUMBER, label):
        return ["", float(label)]
    return [float(part) if place % 2 else part for place, part in enumerate(re.split(r"([0-9]+)", label))]
