"""Labels, scores and weights, through the gate and then under scikit-learn's further rules.

Weighted rows pass the gate twice, before the classes are found and after, because for scikit-learn a class exists
even if all its rows are weightless.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from cutline.arrays import extremes, namespace, to_host
from cutline.errors import InputError, listing, option
from cutline.inputs.columns import Column, library_of, read_numbers
from cutline.inputs.design import Design
from cutline.inputs.gate import admit
from cutline.inputs.labels import coded_as, distinct, read_labels, read_order
from cutline.inputs.matching import stems
from cutline.inputs.slips import doubt_padding
from cutline.inputs.tables import read_table, refuse_reordered_columns
from cutline.inputs.wrong_rows import WrongRows
from cutline.metrics.conventions import warn


def read_classes(given: object, name: str) -> Column:
    """One class a row: a whole number, a boolean or text."""
    column = read_labels(given, name)
    if column.classes is not None:
        column.ordered = column.from_file = False  # scikit-learn sorts the classes, and takes text as it comes
        for label in column.classes:
            if isinstance(label, bytes):
                raise TypeError(f"{name} holds bytes, such as {label!r}; decode them to text.")
            if isinstance(label, float) and not (label.is_integer() or math.isnan(label)):
                raise InputError(
                    f"{name} holds {label!r}, which looks like a score: a class is a whole number or text. "
                    "Apply a threshold first, or check the order of the arguments."
                )
    return column


def read_columns(given: object, name: str) -> Column:
    return read_table(given, name, doubt=warn)


def read_scores(given: Any, name: str, read: Callable[[object, str], Column] = read_numbers) -> Column:
    """Numbers may come as text, which the gate alone refuses."""
    try:
        return read(given, name)
    except WrongRows as refusal:
        try:
            numbers = given.astype(float) if library_of(given) == "pandas" else np.asarray(given, float)
        except TypeError:
            raise refusal from None
        except ValueError as error:
            raise InputError(f"{name} must hold numbers: {error}. Correct it first.") from None
    return read(numbers, name)


def check_headers(table: Column, order: list[Any] | None) -> None:
    """Headers that are the classes after one prefix, in another order, are refused. Looser likenesses only warn."""
    if table.headers and order and sorted(stems(table.headers)) == sorted(stems(order)):
        refuse_reordered_columns(table, order)
    else:
        refuse_reordered_columns(table, order, warn)


def line_up(columns: list[Column], sample_weight: object = None) -> Design:
    try:
        return admit(columns, sample_weight, doubt=warn)
    except WrongRows as error:
        error.advice = error.advice.replace(f" with {option('missing', 'drop')}", "")  # no function here takes it
        raise


def line_up_on_host(columns: list[Column], sample_weight: object = None) -> Design:
    design = line_up(columns, sample_weight)
    if not isinstance(columns[0].values, np.ndarray):  # the gate leaves everything on one device
        for column in columns:
            column.values = to_host(column.values)
        design.sample_weight, design.kept = (
            n if n is None else to_host(n) for n in (design.sample_weight, design.kept)
        )
    return design


def refuse_infinite(scores: Column) -> None:
    values = scores.values
    bottom, top = scores.ends or extremes(values)
    if top == math.inf or bottom == -math.inf:
        infinite = to_host(namespace(values).isinf(values)).reshape(values.shape[0], -1).any(axis=1)
        raise InputError(
            f"{scores.name} has {scores.where(infinite, 'infinite value')}. Clip the scores, or use "
            "cutline.evaluate, which ranks infinities like any other score."
        )


def read_listed(labels: object, present: list[Any]) -> list[Any]:
    """The caller's `labels`, which must be of the same kind as the classes that are `present`."""
    listed = read_order(labels)
    if {isinstance(label, str) for label in listed} != {isinstance(present[0], str)}:
        raise InputError(f"labels holds {listing(listed)}, but the classes are {listing(present)}; use one type.")
    return listed


def code_by_column(truth: Column, scores: Column, labels: object, sort_labels: bool = False) -> list[Any]:
    """Replace each row's class by its column of `scores`, and return the columns' classes, which are sorted.

    One score a row stands for two columns. `labels` in another order are refused, unless `sort_labels` is set.
    """
    present, codes = distinct(truth)
    order = present
    if labels is not None:
        listed = read_listed(labels, present)
        order = sorted(listed)
        if order != listed:
            problem = f"labels is not sorted, but the columns of {scores.name} are taken as {listing(order)}"
            if not sort_labels:
                raise InputError(f"{problem}. Put both in that order.")
            warn(f"{problem}.")
        codes = codes if order == present else coded_as(truth, order, "labels")
    width = scores.values.shape[1] if scores.values.ndim == 2 else 2
    if len(order) != width:
        raise InputError(
            f"{scores.name} is for {width} classes, but {truth.name if labels is None else 'labels'} holds "
            f"{len(order)} ({listing(order)}). Give a column for each class, and name in labels any that no row has."
        )
    check_headers(scores, order)
    if labels is None:
        doubt_padding(truth, order, warn)
    truth.values, truth.classes = codes, None
    return order
