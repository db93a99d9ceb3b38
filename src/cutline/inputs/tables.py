"""Inputs with a column for each class or label."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from cutline.arrays import Array, beside, namespace
from cutline.errors import ON_COMMAND_LINE, InputError, listing, option
from cutline.inputs.columns import Column, as_numbers, library_of, read_numbers, unwrap
from cutline.inputs.labels import TwoClasses, implied_classes, positions, read_labels


def read_table(given: Any, name: str, read: Callable[[Any, str], Column] = read_numbers) -> Column:
    """Several numbers a row: a 2-D array, a frame, or a mapping from header to column."""
    if not isinstance(given, Mapping) and library_of(given) in ("pandas", "polars", "pyarrow") and given.shape[1:]:
        given = _frame_columns(given)
    if isinstance(given, Mapping):
        return _stack([read(values, f"{name}[{key!r}]") for key, values in given.items()], list(given), name)
    table = unwrap(given, name)
    if table.values.ndim != 2 or not table.values.shape[1]:
        raise InputError(f"{name} has shape {tuple(table.values.shape)}, but must have a column for each class.")
    table = as_numbers(table)
    if table.missing is not None:
        table.missing = namespace(table.missing).any(table.missing, axis=1)
    return table


def _frame_columns(frame: Any) -> dict[Any, Any]:
    headers = list(getattr(frame, "column_names", frame.columns))
    if len(set(headers)) < len(headers):
        raise InputError("two columns of the frame have the same name; rename one.")
    return {header: frame[header] for header in headers}


def _stack(columns: list[Column], headers: list[Any], name: str) -> Column:
    name = option(name) if ON_COMMAND_LINE.get() else name
    if len({column.values.shape for column in columns}) != 1:
        raise InputError(f"{name} must hold one or more columns, all of one length.")
    table = Column(namespace(columns[0].values).stack([column.values for column in columns]).T, name)
    table.score_type, table.index, table.place = columns[0].score_type, columns[0].index, columns[0].place
    table.headers = None if headers == list(range(len(headers))) else headers  # as pandas numbers unnamed columns
    gaps = [column for column in columns if column.missing is not None]
    for column in gaps:
        table.mark_missing(column.missing)
    if len(gaps) == 1:
        table.name, table.place = gaps[0].name, gaps[0].place
    return table


def read_indicator(given: Any, name: str) -> Column:
    """A column that says yes or no, in any words that imply which, as 1 and 0."""
    column = read_labels(given, name)
    if column.classes is not None:
        used = column.values if column.missing is None else column.values[~column.missing]
        present = [column.classes[code] for code in namespace(used).unique_values(used).tolist()]
        classes = implied_classes(present) if present else TwoClasses(1, 0)
        if classes is None:
            raise InputError(f"{column.name} holds {listing(present)}, but must hold 0 and 1, or no and yes.")
        column.values = beside(column.values, [label == classes.positive for label in column.classes])[column.values]
        column.classes = None
    return as_numbers(column)


def in_named_order(table: Column, order: Sequence[Any]) -> Array:
    """The values with their columns in `order` where the headers are those names, and else as they stand."""
    found = positions(order, table.headers or [])
    if (found < 0).all():
        return table.values
    if (found < 0).any():
        raise InputError(
            f"the columns of {table.name} ({listing(table.headers or [])}) only partly match {listing(order)}."
        )
    return namespace(table.values).take(table.values, beside(table.values, found), axis=1)
