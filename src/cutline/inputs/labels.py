"""Labels, groups and clusters: integers, or codes into a list of classes."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from enum import Enum
from itertools import count
from typing import Any

import numpy as np

from cutline.arrays import (
    Array,
    beside,
    by_spans,
    code_two_words,
    count_true,
    highest,
    lowest,
    namespace,
    to_host,
    unique_inverse,
)
from cutline.errors import InputError, listing, option
from cutline.inputs.columns import Column, is_array, is_missing, read_column
from cutline.inputs.matching import missing_words, padding_among, positions, spelling, whole_number
from cutline.inputs.wrong_rows import WrongRows


def read_labels(given: object, name: str) -> Column:
    """One label a row. Integers and booleans stay as they are; anything else is coded."""
    column = read_column(given, name)
    values = column.values
    if not isinstance(values, np.ndarray):
        if namespace(values).isdtype(values.dtype, "real floating"):
            _code_floats(column)
    elif column.classes is None and values.dtype.kind not in "iub":
        {"f": _code_floats, "O": _code_objects}.get(values.dtype.kind, _code_text)(column)
    if column.classes is not None:
        column.classes = [*map(plain, column.classes)] or [None]  # a column with nothing but gaps still has codes
        gaps = [is_missing(label) for label in column.classes]
        if any(gaps):
            column.mark_missing(beside(column.values, gaps)[column.values])
    return column


def _code_floats(column: Column) -> None:
    xp, values = namespace(column.values), column.values
    if values.shape[0] and (top := highest(values)) != top:
        column.mark_missing(xp.isnan(values))
        values = xp.where(xp.isnan(values), xp.zeros_like(values), values)
    with np.errstate(invalid="ignore"):
        whole = xp.astype(values, xp.int64)
    if xp.all(xp.astype(whole, values.dtype) == values):
        column.values = whole
    else:
        classes, column.values = xp.unique_inverse(values)
        column.classes = to_host(classes).tolist()


def _code_objects(column: Column) -> None:
    labels = column.values.tolist()
    try:
        column.values, column.classes = _in_order_seen(labels)
        if not any(map(is_array, set(map(type, column.classes)))):  # equal tensors do not hash alike
            return
    except TypeError:
        pass
    try:
        column.values, column.classes = _in_order_seen([*map(_opened, labels)])
    except TypeError as error:
        raise InputError(f"{column.name} must hold one label a row, but has an {error}.") from None


def _in_order_seen(labels: list[Any]) -> tuple[Array, list[Any]]:
    codes: defaultdict[Hashable, int] = defaultdict(count().__next__)
    return np.fromiter(map(codes.__getitem__, labels), np.int64, len(labels)), list(codes)


def _opened(label: Any) -> Any:
    """A tensor of one entry as that entry, and a longer one as the list that it is."""
    if not is_array(label):
        return label
    label = label.item() if set(label.shape) <= {1} else label.tolist()
    return int(label) if isinstance(label, float) and label.is_integer() else label


def _code_text(column: Column) -> None:
    values = column.values
    if values.dtype.kind in "US" and (coded := code_two_words(values[:64].tolist(), values.__eq__)):
        column.values, column.classes = coded
        return
    if values.dtype.kind in "US" and len(values) > 4096:  # sorting all the text would be ten times slower
        classes = np.unique(values[:: len(values) // 2048])
        codes = by_spans(lambda span: np.searchsorted(classes[:-1], values[span]), len(values), np.int32)
        if by_spans(lambda span: classes[codes[span]] == values[span], len(values), bool).all():
            column.values, column.classes = codes, classes.tolist()
            return
    if values.dtype.kind in "Mm" and values.dtype.name.endswith("[ns]"):  # which NumPy would turn into integers
        coarse = values.astype(values.dtype.name.replace("[ns]", "[us]"))
        values = coarse if np.array_equal(coarse, values, equal_nan=True) else values
    column.values = values.astype(object)
    _code_objects(column)


def plain(label: Any) -> Any:
    """A NumPy scalar, a tensor of no dimensions or a whole Decimal, as the Python value that it equals."""
    if _is_decimal(label):
        return int(label) if label.is_finite() and label == label.to_integral_value() else label
    return label.item() if getattr(label, "ndim", None) == 0 and hasattr(label, "item") else label


def plain_number(given: Any) -> Any:
    """As `plain`, and any other Decimal as the nearest float, which is how a column of them is read."""
    return float(number) if _is_decimal(number := plain(given)) else number


def _is_decimal(value: object) -> bool:
    return type(value).__name__ == "Decimal"  # importing its module would slow every first call


def rows_labelled(column: Column, label: object) -> Array | None:
    """The rows that hold `label`, however either is typed: the '-100' of a file is -100. None if there are none."""
    xp, values, label = namespace(column.values), column.values, read_ignored(label)
    if column.classes is not None:
        named = [found == label for found in column.classes]
        named = named if any(named) else [spelling(found) == spelling(label) for found in column.classes]
        rows = xp.take(beside(values, named), xp.astype(values, xp.int64))
    elif (number := int(label) if isinstance(label, bool) else whole_number(label)) is not None:
        values = xp.astype(values, xp.uint8) if values.dtype == xp.bool else values
        held = (xp.iinfo if xp.isdtype(values.dtype, "integral") else xp.finfo)(values.dtype)
        if not float(held.min) <= number <= float(held.max):  # torch would wrap -100 round to 156
            return None
        rows = values == number
    else:
        return None
    if (gaps := column.missing if rows.ndim == 1 else column.gaps) is not None:
        rows = rows & ~beside(rows, gaps)
    return rows if count_true(rows) else None


def read_ignored(label: object) -> Hashable:
    """The user's `ignore_index`."""
    label = plain(label)
    if not isinstance(label, Hashable) or isinstance(label, tuple) or len(getattr(label, "shape", ())):
        raise InputError(f"{option('ignore_index')} must be one label, such as -100, not {listing([label])}.")
    return label


def distinct(column: Column, most: float = math.inf, nouns: str = "classes") -> tuple[list[Any], Array]:
    """The classes that occur, in order, and each row's position among them. More than `most` are refused."""
    xp, (found, codes) = namespace(column.values), unique_inverse(column.values)
    if found.shape[0] > most:
        raise InputError(f"{column.name} has {found.shape[0]:,} {nouns}, past the limit of {most:,}. Is it an id?")
    classes = found.tolist()
    if column.classes is None:
        return classes, codes
    classes = [column.classes[code] for code in classes]
    order = classes if column.ordered else in_order(classes, column.name)
    return order, codes if order == classes else xp.take(beside(codes, positions(classes, order)), codes)


def coded_as(column: Column, order: Sequence[Hashable], source: str) -> Array:
    """Each row's position in `order`, which `source` gave."""
    classes, codes = distinct(column)
    found = listed_positions(column, classes, order, source)
    return namespace(codes).take(beside(codes, found), namespace(codes).astype(codes, namespace(codes).int64))


def listed_positions(column: Column, classes: Sequence[Hashable], order: Sequence[Hashable], source: str) -> Array:
    """Where each of a column's `classes` stands in `order`. Each must have a place, and one of its own."""
    found = positions(classes, order)
    if lowest(found) < 0:
        refuse_unlisted(column, order, source)
    if highest(sharing := np.bincount(found)) > 1:
        alike = [label for label, place in zip(classes, found) if place == sharing.argmax()]
        raise InputError(f"the labels of {column.name} are of different types, such as {listing(alike)}; use one.")
    return found


def in_order(classes: Iterable[Any], name: str) -> list[Any]:
    """Each class once, sorted. The members of an Enum are sorted by their values."""
    unique = list(dict.fromkeys(classes))
    members = unique and isinstance(unique[0], Enum) and len(set(map(type, unique))) == 1
    try:
        return sorted(unique, key=lambda member: member.value) if members else sorted(unique)
    except TypeError:
        kinds = list({type(label): label for label in unique}.values())
        if len(kinds) == 1:
            raise InputError(f"the labels of {name}, such as {kinds[0]!r}, have no order; pass their names.") from None
        raise InputError(f"the labels of {name} are of different types, such as {listing(kinds)}; use one.") from None


def read_order(labels: object) -> list[Any]:
    """The user's list of classes."""
    if isinstance(labels, set | frozenset):
        raise InputError(f"{option('labels')} is a set, which has no order; pass a list.")
    listed = labels.tolist() if hasattr(labels, "tolist") else labels
    order = None if isinstance(listed, str) or not isinstance(listed, Iterable) else [*map(plain, listed)]
    if order is None or not all(isinstance(label, Hashable) for label in order):
        raise InputError(f"{option('labels')} must be a list of classes, not {listing([labels])}.")
    if not order or len(set(order)) < len(order):
        raise InputError(f"{option('labels')} must name each class once, but holds {listing(order) or 'nothing'}.")
    return order


def refuse_unlisted(column: Column, order: Sequence[Hashable], source: str) -> None:
    """Raise if `column` holds a class that `order` lacks."""
    classes, codes = distinct(column)
    unlisted = positions(classes, order) < 0
    if unlisted.any():
        strangers = [label for label, stranger in zip(classes, unlisted) if stranger]
        raise WrongRows(
            [column.find(unlisted[to_host(codes)], "unlisted label")],
            f": {listing(strangers)} {'is' if len(strangers) == 1 else 'are'} not among {source} ({listing(order)}). "
            + (advice_on_padding([*order, *strangers], strangers) or "List every class."),
        )


def advice_on_padding(classes: Sequence[Hashable], suspects: Sequence[Hashable] | None = None) -> str:
    """A sentence for a refusal of these classes, if one of them, or of the `suspects`, is such as -100."""
    suspects = classes if suspects is None else suspects
    label = padding_among(classes)
    if label is None and len(suspects) == 1 and (whole_number(suspects[0]) or 0) in (-1, -100, 255):
        label = suspects[0]
    if label is None or label not in suspects:
        return ""
    return f"If {label!r} marks padding or unlabelled rows, leave those out with {option('ignore_index', label)}."


def advice_on_odd_classes(classes: Sequence[Hashable], from_file: bool = False) -> str:
    """What to add to a refusal of these classes, if one of them is such as `NA` or -100."""
    if not missing_words(classes):
        return f" {advice_on_padding(classes, [n for n in classes if whole_number(n) not in (0, 1)])}".rstrip()
    return " Only a blank label counts as missing." if from_file else " Only None and NaN count as missing."
