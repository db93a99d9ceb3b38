"""Inputs with a column for each class or label."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import reduce
from typing import Any

import numpy as np

from cutline.arrays import Array, beside, namespace, to_host
from cutline.errors import ON_COMMAND_LINE, InputError, listing, option
from cutline.inputs.columns import Column, as_numbers, library_of, read_numbers, unwrap
from cutline.inputs.gate import bring_together, either, shared_index
from cutline.inputs.labels import advice_on_odd_classes, read_labels, rows_labelled
from cutline.inputs.matching import columns_about, columns_for, positions, stems
from cutline.inputs.score_types import ScoreTypes
from cutline.inputs.shapes import advice_on_outputs, score_name
from cutline.inputs.two_classes import TwoClasses, implied_classes
from cutline.inputs.wrong_rows import Doubt, refuse


def is_table(given: object) -> bool:
    """Whether an array, a frame or a list has several values a row."""
    shape = getattr(given, "shape", None)
    if shape is not None:
        return len(shape) > 1 and shape[1] > 1
    first: Any = given[0] if isinstance(given, list | tuple) and given else None
    return _is_row(first) and len(first) > 1


def _is_row(value: object) -> bool:
    return isinstance(value, list | tuple) or getattr(value, "ndim", 0) > 0


def read_table(
    given: object, name: str, read: Callable[[object, str], Column] = read_numbers, doubt: Doubt = refuse
) -> Column:
    """Several numbers a row: a 2-D array, a frame, a column of lists, or a mapping from header to column."""
    if library_of(given) in ("pandas", "polars", "pyarrow") and getattr(given, "shape", ())[1:]:
        given = _frame_columns(given)
    if isinstance(given, Mapping):
        return _stack([read(values, f"{name}[{key!r}]") for key, values in given.items()], list(given), name, doubt)
    table = unwrap(given.toarray() if hasattr(given, "toarray") else given, name)
    if table.type_name == "object" and table.values.ndim == 1 and len(table.values) and _is_row(table.values[0]):
        table.values, table.missing = unwrap(table.values.tolist(), table.name).values, None
    if table.values.ndim != 2 or not table.values.shape[1]:
        called = score_name(name) or name
        advice = (
            f" If the classes are its last axis, pass {called}.reshape(-1, {called}.shape[-1]); if each entry is a "
            f"row, pass {called}.reshape(-1). Flatten the others likewise, with each row's image as cluster=."
        )
        raise InputError(
            advice_on_outputs(given, name)
            or f"{name} has shape {tuple(table.values.shape)}, but must have a column for each class."
            + advice * (table.values.ndim > 2)
        )
    table = as_numbers(table)
    if table.missing is not None:
        table.gaps, table.missing = table.missing, namespace(table.missing).any(table.missing, axis=1)
    return table


def _frame_columns(frame: Any) -> dict[Any, Any]:
    headers = list(getattr(frame, "column_names", frame.columns))
    if len(set(headers)) < len(headers):
        raise InputError("two columns of the frame have the same name; rename one.")
    return {header: frame[header] for header in headers}


def _stack(columns: list[Column], headers: list[Any], name: str, doubt: Doubt) -> Column:
    name = option(name) if ON_COMMAND_LINE.get() else name
    if len({column.values.shape for column in columns}) != 1:
        raise InputError(f"{name} must hold one or more columns, all of one length.")
    bring_together(columns)
    table = Column(namespace(columns[0].values).stack([column.values for column in columns]).T, name)
    table.score_type, table.levels, table.place = columns[0].score_type, columns[0].levels, columns[0].place
    if len({(column.type_name, column.levels) for column in columns}) > 1:
        table.score_type = reduce(ScoreTypes.together, map(ScoreTypes.of, columns)).common
    table.remarks = columns[0].remarks
    if indexed := [column for column in columns if column.index is not None]:
        table.index = shared_index(indexed, doubt)
    table.gaps = _side_by_side([column.missing for column in columns], table.values)
    table.ignored = _side_by_side([column.ignored for column in columns], table.values)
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


def _side_by_side(masks: list[Array | None], table: Array) -> Array | None:
    if all(mask is None for mask in masks):
        return None
    return np.stack([np.zeros(table.shape[0], bool) if mask is None else to_host(mask) for mask in masks]).T


def read_indicator(given: object, name: str, ignore_index: object = None) -> Column:
    """A column that says yes or no, in any words that imply which, as 1 and 0."""
    column = read_labels(given, name)
    column.ignored = None if ignore_index is None else rows_labelled(column, ignore_index)
    if column.classes is not None:
        absent = either([column.missing, column.ignored])
        used = column.values if absent is None else column.values[~absent]
        present = [column.classes[code] for code in namespace(used).unique_values(used).tolist()]
        classes = implied_classes(present) if present else TwoClasses(1, 0)
        if classes is None:
            advice = advice_on_odd_classes(present, column.from_file)
            raise InputError(f"{column.name} holds {listing(present)}, but must hold 0 and 1, or no and yes.{advice}")
        column.values = beside(column.values, [label == classes.positive for label in column.classes])[column.values]
        column.classes = None
    return as_numbers(column)


def in_named_order(table: Column, order: Sequence[Hashable]) -> Array:
    """The values with their columns in `order` where the headers are those names, and else as they stand."""
    if not table.headers or np.array_equal(found := named_columns(table, order), range(table.values.shape[1])):
        return table.values
    return namespace(table.values).take(table.values, beside(table.values, found), axis=1)


def named_columns(table: Column, order: Sequence[Hashable]) -> Array:
    """The column for each of `order`."""
    found = columns_for(order, table.headers or [])
    if (found < 0).any():  # a few names that are merely alike do not say that the columns are named
        found = positions(order, table.headers or [])
    if (found < 0).all():
        refuse_reordered_columns(table, order)
        return np.arange(table.values.shape[1])
    if (found < 0).any():
        raise InputError(
            f"the columns of {table.name} ({listing(table.headers or [])}) only partly match {listing(order)}."
        )
    return found


def paired_by_name(truth: Column, scores: Column) -> Array:
    """For each column of a table of labels, its column of scores: `dog_prob` for `dog`, and else that in its place."""
    names, headers, in_place = truth.headers, scores.headers, np.arange(scores.values.shape[1])
    if not (names and headers):
        return in_place
    found = columns_for(names, headers)
    if (found < 0).any():
        found = columns_about(names, headers)
    if (found >= 0).all():
        return found
    if _misplaced(names, found) or (positions(names, headers) >= 0).any() or _named_elsewhere(names, headers):
        raise InputError(
            f"the columns of {scores.name} ({listing(headers)}) only partly match {listing(names)}. Name them alike."
        )
    return in_place


def _named_elsewhere(names: Sequence[Hashable], headers: Sequence[Hashable]) -> bool:
    """Whether a name is within another header and not within its own, as `cats` is for `pdog` and `pcat`."""
    texts = [str(header).casefold() for header in headers]
    every, words = " ".join(texts), (stem.casefold().removesuffix("s") for stem in stems(names))
    return any(
        len(word) > 2 and word.isalpha() and word not in own and word in every for word, own in zip(words, texts)
    )


def _misplaced(names: Sequence[Hashable], found: Array) -> bool:
    """Whether a name's column stands elsewhere. Numbers that only overlap, as from 0 and from 1, say nothing."""
    moved = (found >= 0) & (found != np.arange(len(found)))
    return bool(moved.any()) and ((found >= 0).all() or not all(map(_is_numbered, names)))


def _is_numbered(name: Hashable) -> bool:
    return any(map(str.isdigit, str(name)))


def refuse_reordered_columns(table: Column, order: Sequence[Hashable] | None, doubt: Doubt = refuse) -> None:
    """For columns that pair up by position. Headers that say otherwise are a mistake, like a reordered index."""
    if table.headers and order and _misplaced(order, columns_about(order, table.headers)):
        doubt(
            f"the columns of {table.name} are named {listing(table.headers)}, but are taken by position as "
            f"{listing(order)}. Put them in that order. If they are, and their names mislead, pass an array."
        )
