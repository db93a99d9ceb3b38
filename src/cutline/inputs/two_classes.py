"""Which of two classes is positive: as told, or as the labels imply, and never guessed."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from cutline.arrays import Array, bits_used, by_spans, count_true, extremes, first_true, namespace, owned, to_host
from cutline.errors import ON_COMMAND_LINE, InputError, listing, option, plural
from cutline.inputs.columns import Column
from cutline.inputs.labels import advice_on_odd_classes, distinct, in_order, plain
from cutline.inputs.matching import ClassIndex, like_scores, spelling
from cutline.inputs.rest import doubtful_class
from cutline.threads import SPAN_ROWS

# The only labels that imply a positive class, as (negative, positive).
_PAIRS = (("0", "1"), ("-1", "1"), ("false", "true"), ("no", "yes"), ("negative", "positive"), ("음성", "양성"))


class TwoClasses(NamedTuple):
    """The labels of a binary problem. `negative` is None when no row has it and nothing implies it, or for a `rest`."""

    positive: Any
    negative: Any
    rest: tuple[Any, ...] = ()  # several classes that count as negative

    @property
    def remarks(self) -> tuple[str, ...]:
        said = f"{self.positive!r} is judged against the rest: {listing(self.rest, 12)} count as negative."
        return (said,) if self.rest else ()


_ZERO_ONE = TwoClasses(1, 0)
FirstPlace = Callable[[Hashable], str]  # where a class first occurs


def read_class(pos_label: object) -> Hashable:
    """The user's positive class."""
    if not isinstance(pos_label := plain(pos_label), Hashable) or len(getattr(pos_label, "shape", ())):
        raise InputError(f"{option('pos_label')} must be one class. To pass weights, name them: sample_weight=.")
    return pos_label


def split_classes(column: Column, pos_label: object) -> tuple[Array, TwoClasses]:
    """Which rows are positive, as a new array, and the names of the two classes."""
    values = column.values
    if column.classes is None and pos_label is None and isinstance(values, np.ndarray):
        if values.dtype.kind == "b":
            return owned(values), TwoClasses(True, False)
        if (positive := _zero_one_mask(values)) is not None:
            return positive, _ZERO_ONE
    if (found := _at_most_two(column)) is None:
        codes, rows, place = _count_classes(column)
        classes = against_rest(rows, pos_label, column, place)
        return codes == list(rows).index(classes.positive), classes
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
    if len(values) <= SPAN_ROWS:
        return values.astype(bool) if bits_used(values) <= 1 else None
    tops = []

    def convert(span: slice) -> Array:
        tops.append(bits_used(values[span]))
        return values[span]

    mask = by_spans(convert, len(values), bool, SPAN_ROWS // 2)
    return mask if max(tops) <= 1 else None


def two_values(column: Column) -> list[Any]:
    """The one or two values that occur. More are refused."""
    if (found := _at_most_two(column)) is None:
        _, rows, place = _count_classes(column)
        raise _too_many_classes(rows, column, place)
    return found


def _at_most_two(column: Column) -> list[Any] | None:
    values, xp = column.values, namespace(column.values)
    if values.dtype == xp.bool:
        true = count_true(values)
        return sorted({true == values.shape[0], true > 0})
    low, high = extremes(values)
    return None if high - low > 1 and not xp.all((values == low) | (values == high)) else sorted({low, high})


def _count_classes(column: Column) -> tuple[Array, dict[Hashable, int], FirstPlace]:
    """Each row's position among the classes, and the rows of each class."""
    classes, codes = distinct(column)
    on_host = to_host(codes).astype(np.intp)
    rows = dict(zip(classes, np.bincount(on_host).tolist()))
    return codes, rows, lambda label: column.place(first_true(on_host == classes.index(label)))


def against_rest(rows: Mapping[Hashable, int], pos_label: object, column: Column, place: FirstPlace) -> TwoClasses:
    """Among three classes or more, with the `rows` of each. Only a class that the user names can be positive."""
    classes = list(rows)
    if pos_label is None or like_scores(classes, as_text=True):
        raise _too_many_classes(rows, column, place, may_name=True)
    if (found := ClassIndex(classes, loosely=True)[read_class(pos_label)]) < 0:
        raise InputError(f"{option('pos_label', pos_label)} is not in {column.name}, which holds {listing(classes)}.")
    positive = classes[found]
    if doubt := doubtful_class(rows, positive):
        label, likeness = doubt
        raise InputError(
            f"{column.name} holds {len(classes):,} classes ({listing(classes)}), and all but {positive!r} would count "
            f"as negative. But {label!r}, first at {place(label)}, looks like {likeness}. Correct the labels, or if "
            f"it is a negative, write them as two classes.{advice_on_odd_classes(classes, column.from_file)}"
        )
    return TwoClasses(positive, None, tuple(label for label in classes if label != positive))


def _too_many_classes(
    rows: Mapping[Hashable, int], column: Column, place: FirstPlace, may_name: bool = False
) -> InputError:
    classes = list(rows)
    found = f"{column.name} holds {plural(len(classes), 'class', 'classes')} ({listing(classes)}), but one score"
    if sum(rows[label] for label in like_scores(classes, as_text=True)) > min(2, sum(rows.values()) / 6):
        swapped = "--label and --score the wrong way round" if ON_COMMAND_LINE.get() else "labels and scores swapped"
        return InputError(f"{found} a row needs two. These look like scores: are {swapped}?")
    rarest, commonest = min(rows, key=rows.__getitem__), max(rows, key=rows.__getitem__)
    may_name = may_name and not doubtful_class(rows, commonest)
    return InputError(
        f"{found} a row needs two. The rarest, {rarest!r}, is first at {place(rarest)}. "
        + "If that row holds means, remove it. " * bool(like_scores([rarest], as_text=True))
        + "Correct the labels, or give a score for each class."
        + f" To judge one class against the rest, name it with {option('pos_label')}." * may_name
        + advice_on_odd_classes(classes, column.from_file)
    )


def name_classes(present: Sequence[Hashable], pos_label: object, name: str) -> TwoClasses:
    """The positive and the negative among one or two classes: as told, or as the labels themselves imply."""
    if pos_label is None:
        if implied := implied_classes(present):
            return implied
        present = in_order(present, name)
        choices = " or ".join(option("pos_label", label) for label in present)
        raise InputError(f"{name} holds {listing(present)}; say which class is positive, with {choices}.")
    pos_label = read_class(pos_label)
    found = ClassIndex(present, loosely=True)[pos_label]
    others = [label for at, label in enumerate(present) if at != found]
    if len(others) == 2:
        raise InputError(f"{option('pos_label', pos_label)} is not in {name}, which holds {listing(present)}.")
    return TwoClasses(present[found] if found >= 0 else pos_label, others[0] if others else None)


def implied_classes(present: Sequence[Hashable]) -> TwoClasses | None:
    spelled = {spelling(label): label for label in present}
    for negative, positive in _PAIRS:
        if len(spelled) == len(present) and spelled.keys() <= {negative, positive}:
            absent = positive if isinstance(present[0], str) else True if isinstance(present[0], bool) else 1
            return TwoClasses(spelled.get(positive, absent), spelled.get(negative))
    return None


def same_class(one: Hashable, other: Hashable) -> bool:
    """Whether two labels name one class, though one came from a file as text."""
    as_numbers = {{"true": "1", "false": "0"}.get(text, text) for text in map(spelling, (one, other))}
    return len(as_numbers) == 1 or ClassIndex([other], loosely=True)[one] == 0
