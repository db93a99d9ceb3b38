"""Inputs with a column for each class or label."""

import re
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import reduce
from os.path import commonprefix
from typing import Any

from cutline.arrays import Array, beside, namespace
from cutline.errors import ON_COMMAND_LINE, InputError, listing, option
from cutline.inputs.columns import Column, as_numbers, library_of, read_numbers, unwrap
from cutline.inputs.gate import bring_together, refuse_reordered
from cutline.inputs.labels import read_labels
from cutline.inputs.matching import columns_for, positions
from cutline.inputs.score_types import ScoreTypes
from cutline.inputs.two_classes import TwoClasses, implied_classes


def is_table(given: object) -> bool:
    """Whether an array, a frame or a list has several values a row."""
    shape = getattr(given, "shape", None)
    if shape is not None:
        return len(shape) > 1 and shape[1] > 1
    first: Any = given[0] if isinstance(given, list | tuple) and given else None
    return _is_row(first) and len(first) > 1


def _is_row(value: object) -> bool:
    return isinstance(value, list | tuple) or getattr(value, "ndim", 0) > 0


def read_table(given: object, name: str, read: Callable[[object, str], Column] = read_numbers) -> Column:
    """Several numbers a row: a 2-D array, a frame, a column of lists, or a mapping from header to column."""
    if library_of(given) in ("pandas", "polars", "pyarrow") and getattr(given, "shape", ())[1:]:
        given = _frame_columns(given)
    if isinstance(given, Mapping):
        return _stack([read(values, f"{name}[{key!r}]") for key, values in given.items()], list(given), name)
    table = unwrap(given.toarray() if hasattr(given, "toarray") else given, name)
    if table.type_name == "object" and table.values.ndim == 1 and len(table.values) and _is_row(table.values[0]):
        table.values, table.missing = unwrap(table.values.tolist(), table.name).values, None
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
    bring_together(columns)
    table = Column(namespace(columns[0].values).stack([column.values for column in columns]).T, name)
    table.score_type, table.place = columns[0].score_type, columns[0].place
    if len({column.type_name for column in columns}) > 1:
        table.score_type = reduce(ScoreTypes.together, map(ScoreTypes.of, columns)).common
    indexed = [column for column in columns if column.index is not None]
    for column in indexed:
        refuse_reordered(indexed[0], column)
        table.index = indexed[0].index
    numbers = range(len(headers))
    unnamed = headers in ([*numbers], [f"column_{n}" for n in numbers])  # as pandas and Polars call such columns
    if not unnamed or ON_COMMAND_LINE.get():  # there nothing else can say which class a column is for
        table.headers = headers
    gaps = [column for column in columns if column.missing is not None]
    for column in gaps:
        table.mark_missing(column.missing)
    if len(gaps) == 1:
        table.name, table.place = gaps[0].name, gaps[0].place
    return table


def read_indicator(given: object, name: str) -> Column:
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


def in_named_order(table: Column, order: Sequence[Hashable]) -> Array:
    """The values with their columns in `order` where the headers are those names, and else as they stand."""
    found = columns_for(order, table.headers or [])
    if (found < 0).any():  # a few names that are merely alike do not say that the columns are named
        found = positions(order, table.headers or [])
    if (found < 0).all():
        refuse_reordered_columns(table, order)
        return table.values
    if (found < 0).any():
        raise InputError(
            f"the columns of {table.name} ({listing(table.headers or [])}) only partly match {listing(order)}."
        )
    return namespace(table.values).take(table.values, beside(table.values, found), axis=1)


def refuse_reordered_columns(table: Column, order: Sequence[Hashable] | None) -> None:
    """For columns that pair up by position. Headers that say otherwise are a mistake, like a reordered index."""
    if table.headers and order:
        headers, expected = _stems(table.headers), _stems(order)
        if headers != expected and sorted(headers) == sorted(expected):
            raise InputError(
                f"the columns of {table.name} are named {listing(table.headers)}, but are taken by position as "
                f"{listing(order)}. Put them in that order, or pass {table.name}.to_numpy()."
            )


def _stems(names: Sequence[Hashable]) -> list[str]:
    """The names without the words that all begin with: 'cat' and 'cow' of 'p_cat' and 'p_cow', '1' of 'p1'."""
    texts = [*map(str, names)]
    shared = commonprefix(texts)  # noqa: RUF071 (these are not paths)
    numbers = [text.removeprefix(shared.rstrip("0123456789")) for text in texts]
    words = re.sub(r"[^\W_]+$", "", shared)
    return numbers if all(map(str.isdecimal, numbers)) else [text.removeprefix(words) for text in texts]
