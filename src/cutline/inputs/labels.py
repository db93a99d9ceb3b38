"""Labels, groups and clusters: integers, or codes into a list of classes. And which class is positive."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from cutline.arrays import (
    Array,
    beside,
    by_spans,
    count_true,
    first_true,
    highest,
    lowest,
    namespace,
    to_host,
    unique_inverse,
)
from cutline.errors import InputError, listing, option, plural
from cutline.inputs.columns import Column, is_missing, read_column
from cutline.inputs.wrong_rows import WrongRows
from cutline.objects import lazy
from cutline.threads import SPAN_ROWS

# The only labels that imply a positive class, as (negative, positive).
_PAIRS = (("0", "1"), ("-1", "1"), ("false", "true"), ("no", "yes"), ("negative", "positive"), ("음성", "양성"))
_UNSIGNED = {1: np.uint8, 2: np.uint16, 4: np.uint32, 8: np.uint64}


class TwoClasses(NamedTuple):
    """The labels of a binary problem. `negative` is None when no row has it and nothing implies it."""

    positive: Any
    negative: Any


_ZERO_ONE = TwoClasses(1, 0)


def read_labels(given: Any, name: str) -> Column:
    """One label a row. Integers and booleans stay as they are; anything else is coded."""
    column = read_column(given, name)
    values = column.values
    if not isinstance(values, np.ndarray):
        if namespace(values).isdtype(values.dtype, "real floating"):
            _code_floats(column)
    elif column.classes is None and values.dtype.kind not in "iub":
        {"f": _code_floats, "O": _code_objects}.get(values.dtype.kind, _code_text)(column)
    if column.classes is not None:
        column.classes = column.classes or [None]  # a column with nothing but gaps still has codes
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
    codes: defaultdict[Any, int] = defaultdict(count().__next__)
    try:
        column.values = np.fromiter(map(codes.__getitem__, column.values.tolist()), np.int64, len(column.values))
    except TypeError as error:
        raise InputError(f"{column.name} must hold one label a row, but has an {error}.") from None
    column.classes = [plain(label) for label in codes]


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


def code_two_words(first_rows: list[Any], equals: Callable[[Any], Array]) -> tuple[Array, list[Any]] | None:
    """Codes and classes, if text holds just the two words that it starts with: comparing is quicker than hashing."""
    words = list(dict.fromkeys(first_rows))
    if len(words) != 2:
        return None
    first, second = map(equals, words)
    return (second.view(np.uint8), words) if np.count_nonzero(first | second) == len(first) else None


def plain(label: Any) -> Any:
    """A NumPy scalar, or a tensor of no dimensions, as the Python value that it prints as."""
    return label.item() if getattr(label, "ndim", None) == 0 and hasattr(label, "item") else label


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


def coded_as(column: Column, order: Sequence[Any], source: str) -> Array:
    """Each row's position in `order`, which `source` gave."""
    classes, codes = distinct(column)
    found = listed_positions(column, classes, order, source)
    return namespace(codes).take(beside(codes, found), namespace(codes).astype(codes, namespace(codes).int64))


def listed_positions(column: Column, classes: Sequence[Any], order: Sequence[Any], source: str) -> Array:
    """Where each of a column's `classes` stands in `order`. Each must have a place, and one of its own."""
    found = positions(classes, order)
    if lowest(found) < 0:
        refuse_unlisted(column, order, source)
    if highest(sharing := np.bincount(found)) > 1:
        alike = [label for label, place in zip(classes, found) if place == sharing.argmax()]
        raise InputError(f"the labels of {column.name} are of different types, such as {listing(alike)}; use one.")
    return found


def in_order(classes: Iterable[Any], name: str) -> list[Any]:
    """Each class once, sorted."""
    unique = list(dict.fromkeys(classes))
    try:
        return sorted(unique)
    except TypeError:
        kinds = list({type(label): label for label in unique}.values())
        if len(kinds) == 1:
            raise InputError(f"the labels of {name}, such as {kinds[0]!r}, have no order; pass their names.") from None
        raise InputError(f"the labels of {name} are of different types, such as {listing(kinds)}; use one.") from None


def positions(classes: Sequence[Any], order: Sequence[Any]) -> Array:
    """Where each class stands in `order`, or -1."""
    places = Places(order)
    return np.array([places[label] for label in classes], np.int64)


class Places(dict[Any, int]):
    """Where a class stands in `order`, or -1. The text '1' of a file or header matches the number 1."""

    def __init__(self, order: Sequence[Any]) -> None:
        super().__init__(zip(order, count()))

    def __missing__(self, label: Any) -> int:
        return self._by_text.get(str(label), -1)

    @lazy
    def _by_text(self) -> dict[str, int]:
        return {str(label): place for label, place in self.items()}


def read_order(labels: Any) -> list[Any]:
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


def read_class(pos_label: Any) -> Any:
    """The user's positive class."""
    if isinstance(pos_label, list) or len(getattr(pos_label, "shape", ())):
        raise InputError(f"{option('pos_label')} must be one class. To pass weights, name them: sample_weight=.")
    return plain(pos_label)


def refuse_unlisted(column: Column, order: Sequence[Any], source: str) -> None:
    """Raise if `column` holds a class that `order` lacks."""
    classes, codes = distinct(column)
    unlisted = positions(classes, order) < 0
    if unlisted.any():
        strangers = [label for label, stranger in zip(classes, unlisted) if stranger]
        raise WrongRows(
            [column.find(unlisted[to_host(codes)], "unlisted label")],
            f": {listing(strangers)} {'is' if len(strangers) == 1 else 'are'} not among {source} ({listing(order)}). "
            "List every class.",
        )


def split_classes(column: Column, pos_label: Any) -> tuple[Array, TwoClasses]:
    """Which rows are positive, and the names of the two classes."""
    values = column.values
    if column.classes is None and pos_label is None and isinstance(values, np.ndarray):
        if values.dtype.kind == "b":
            return values, TwoClasses(True, False)
        if (positive := _zero_one_mask(values)) is not None:
            return positive, _ZERO_ONE
    found = two_values(column)
    present = [value if column.classes is None else column.classes[value] for value in found]
    xp = namespace(values)
    if column.classes is None and pos_label is None and set(present) <= {0, 1}:  # as above, on a device
        present = found = [False, True] if values.dtype == xp.bool else [0, 1]
    classes = name_classes(present, pos_label, column.name)
    if classes.positive not in present:
        return xp.zeros_like(values, dtype=xp.bool), classes
    code = found[present.index(classes.positive)]
    if xp is np and len(values) > SPAN_ROWS:
        return by_spans(lambda span: values[span] == code, len(values), bool), classes
    return values == code, classes


def _zero_one_mask(values: Array) -> Array | None:
    """The usual labels, checked and converted while each span is in the cache."""
    unsigned = values.view(_UNSIGNED[values.itemsize])
    if len(values) <= SPAN_ROWS:
        return values.astype(bool) if highest(unsigned) <= 1 else None
    tops = []

    def convert(span: slice) -> Array:
        tops.append(unsigned[span].max())
        return values[span]

    mask = by_spans(convert, len(values), bool, SPAN_ROWS // 2)
    return mask if max(tops) <= 1 else None


def two_values(column: Column) -> list[Any]:
    """The one or two values that occur. More are refused."""
    values, xp = column.values, namespace(column.values)
    if values.dtype == xp.bool:
        true = count_true(values)
        return sorted({true == values.shape[0], true > 0})
    low, high = lowest(values), highest(values)
    if high - low > 1 and not xp.all((values == low) | (values == high)):
        raise _too_many_classes(column)
    return sorted({low, high})


def _too_many_classes(column: Column) -> InputError:
    classes, codes = distinct(column)
    codes = to_host(codes).astype(np.intp)
    found = f"{column.name} holds {plural(len(classes), 'class', 'classes')} ({listing(classes)}), but one score"
    if any(isinstance(label, float) and not label.is_integer() for label in classes):
        return InputError(f"{found} a row needs two. These look like scores: are labels and scores swapped?")
    rarest = int(np.bincount(codes).argmin())
    return InputError(
        f"{found} a row needs two. The rarest, {classes[rarest]!r}, is first at "
        f"{column.place(first_true(codes == rarest))}. Correct the labels, or give a score for each class."
    )


def name_classes(present: Sequence[Any], pos_label: Any, name: str) -> TwoClasses:
    """The positive and the negative among one or two classes: as told, or as the labels themselves imply."""
    if pos_label is None:
        if implied := implied_classes(present):
            return implied
        present = in_order(present, name)
        choices = " or ".join(option("pos_label", label) for label in present)
        raise InputError(f"{name} holds {listing(present)}; say which class is positive, with {choices}.")
    pos_label = read_class(pos_label)
    matches = [label for label in present if label == pos_label]
    matches = matches or [label for label in present if _spelling(label) == _spelling(pos_label)]
    others = [label for label in present if label not in matches[:1]]
    if len(others) == 2:
        raise InputError(f"{option('pos_label', pos_label)} is not in {name}, which holds {listing(present)}.")
    return TwoClasses(matches[0] if matches else pos_label, others[0] if others else None)


def implied_classes(present: Sequence[Any]) -> TwoClasses | None:
    spelled = {_spelling(label): label for label in present}
    for negative, positive in _PAIRS:
        if len(spelled) == len(present) and spelled.keys() <= {negative, positive}:
            absent: Any = positive if isinstance(present[0], str) else True if isinstance(present[0], bool) else 1
            return TwoClasses(spelled.get(positive, absent), spelled.get(negative))
    return None


def same_class(one: Any, other: Any) -> bool:
    """Whether two labels name one class, though one came from a file as text."""
    return one == other or _spelling(one) == _spelling(other)


def _spelling(label: Any) -> str:
    return str(label).casefold().removesuffix(".0")
