"""The classes of predictions and of columns of scores, and their order."""

import re
from collections.abc import Callable, Hashable, Sequence
from numbers import Number
from typing import Any, NamedTuple

import numpy as np

from cutline.arrays import Array, count_true, namespace, to_host, unique_inverse
from cutline.errors import ON_COMMAND_LINE, InputError, listing, option
from cutline.inputs.columns import Column
from cutline.inputs.labels import advice_on_odd_classes, distinct, in_order, listed_positions, read_labels, read_order
from cutline.inputs.matching import NUMBER, columns_about, columns_for, padding_among, whole_number
from cutline.inputs.slips import coded_apart, doubt_padding, never_predicted, review_predictions
from cutline.inputs.tables import refuse_reordered_columns
from cutline.inputs.wrong_rows import Doubt, refuse
from cutline.threads import SPAN_ROWS, map_threads

MOST_CLASSES = 1_000_000


def read_label_pair(
    y_true: object,
    y_pred: object,
    names: tuple[str, str] = ("y_true", "y_pred"),
    read: Callable[[object, str], Column] = read_labels,
) -> list[Column]:
    """Long columns of text are coded side by side."""
    if isinstance(y_true, np.ndarray) or getattr(y_true, "shape", (0,))[:1] < (SPAN_ROWS,):
        return [read(y_true, names[0]), read(y_pred, names[1])]
    return map_threads(lambda one: read(*one), list(zip((y_true, y_pred), names)))


class Placed(NamedTuple):
    order: list[Any]  # the classes
    places: list[Array]  # the position among them of each pair's true class, and of its predicted class
    remarks: tuple[str, ...]  # for the design


def place_pairs(
    true: Column, predicted: Column, pairs: tuple[Array, Array], labels: object, doubt: Doubt = refuse
) -> Placed:
    """The classes of some `pairs` of the two columns' values. Classes that the user listed need no review."""
    true_classes, rows = classes_among(true, pairs[0])
    predicted_classes, columns = classes_among(predicted, pairs[1])
    if labels is None:
        remarks = review_predictions(true, true_classes, predicted, predicted_classes)
        order = _class_order(true, predicted, true_classes + predicted_classes)
        if question := coded_apart(true, true_classes, predicted, predicted_classes):
            doubt(question)
        elif (label := padding_among(order)) in true_classes and not (
            _is_modelled(label, true_classes, rows, predicted_classes, columns)
        ):
            doubt_padding(true, order, doubt)
        elif question := never_predicted(true, true_classes, predicted_classes):
            doubt(question)
    else:
        remarks, order = (), read_order(labels)
    places = []
    for column, classes, codes in ((true, true_classes, rows), (predicted, predicted_classes, columns)):
        if classes != order:
            codes = listed_positions(column, classes, order, option("labels"))[codes]
        places.append(codes.astype(np.int64, copy=False))
    return Placed(order, places, remarks)


def _is_modelled(label: Hashable, true: list[Hashable], rows: Array, predicted: list[Hashable], columns: Array) -> bool:
    """No model predicts padding, though its rows may be marked in both columns."""
    if label not in predicted or whole_number(label) == -100:
        return False
    return whole_number(label) == -1 or not np.array_equal(rows == true.index(label), columns == predicted.index(label))


def is_ordinal(true: Column, order: Sequence[Hashable], labels: object) -> bool:
    """Whether `order` means something: it comes from `labels`, the user's ordered categories or numbers."""
    if labels is not None:
        return True
    if true.from_file:
        return all(re.fullmatch(NUMBER, str(label)) for label in order)
    return _follows_categories(true, order) or all(isinstance(label, Number) for label in order)


def classes_among(column: Column, values: Array) -> tuple[list[Hashable], Array]:
    """The classes among a column's distinct `values`, and each value's position among them."""
    found, codes = unique_inverse(values)
    if len(found) > MOST_CLASSES:
        raise InputError(f"{column.name} has {len(found):,} classes, past the limit of {MOST_CLASSES:,}. Is it an id?")
    if column.classes is None:
        is_boolean = column.type_name == "bool"
        return found.astype(bool if is_boolean else found.dtype).tolist(), codes
    return [column.classes[code] for code in found.tolist()], codes


def _follows_categories(true: Column, classes: Sequence[Hashable]) -> bool:
    return true.ordered and set(true.classes or ()).issuperset(classes)


def _class_order(true: Column, predicted: Column, classes: list[Hashable]) -> list[Hashable]:
    if _follows_categories(true, classes):
        present = set(classes)
        return [label for label in true.classes or () if label in present]
    return in_order(classes, f"{true.name} and {predicted.name}")


def refuse_infinite_logits(scores: Column, infinite: Array) -> None:
    """`infinite` marks the rows whose highest logit is infinite."""
    if count_true(infinite):
        raise InputError(f"{scores.name} has {scores.where(infinite, 'row')}, whose infinite logits have no softmax.")


def class_order(truth: Column, scores: Column, labels: object) -> tuple[list[Any], bool]:
    """The class of each column, and whether that had to be assumed."""
    width = scores.values.shape[1]
    if width < 2:
        raise InputError(f"{scores.name} has one column; pass one for each class, or use evaluate for two classes.")
    if labels is not None:
        order = read_order(labels)
        if len(order) != width:
            raise InputError(f"{option('labels')} names {len(order)} classes, but {scores.name} has {width} columns.")
        return order, False
    present = distinct(truth)[0]
    headers = scores.headers or []
    if order := _named_classes(present, headers):
        return order, False
    if all(type(label) is int and 0 <= label < width for label in present):
        refuse_reordered_columns(scores, range(width))
        from_one = present[0] != 0 and not headers  # the labels may count the columns from 1
        if from_one and _fit_from_one(truth, scores):
            raise InputError(
                f"{truth.name} holds {listing(present)} for the {width} columns of {scores.name}, which fit better if "
                f"they count from 1. Say which: labels=range(1, {width + 1}) or labels=range({width})."
            )
        return list(range(width)), from_one
    if len(present) == width and not headers:
        doubt_padding(truth, present)
        return present, True
    if len(present) == width > 2:  # two columns, such as model_0 and model_1, may be rivals
        order = _named_classes(present, [str(header).partition("_")[2] for header in headers])
        if set(order) == set(present):
            return order, False
        if ((found := columns_about(present, headers)) >= 0).all():
            return [present[at] for at in np.argsort(found)], False
        if present == [*map(str, range(width))]:  # class numbers, which a file gives as text
            refuse_reordered_columns(scores, present)
            return present, True
    named = f" ({listing(headers)})" if headers else ""
    advice = (
        f"Several columns must each name a class, as 'p_cat' does with {option('score', 'p_*')}. "
        "For models: cutline compare."
        if ON_COMMAND_LINE.get()
        else "Name each column after its class, or list the columns' classes in order as labels=."
    )
    raise InputError(
        f"cannot tell which class each of the {width} columns of {scores.name}{named} is for: {truth.name} holds "
        f"{listing(present)}. {advice}{advice_on_odd_classes(present, truth.from_file)}"
    )


def _fit_from_one(truth: Column, scores: Column) -> bool:
    """Whether most classes mostly score highest one column early. A constant model does not show that."""
    classes, codes = distinct(truth)
    codes, top = to_host(codes).astype(np.intp), to_host(namespace(scores.values).argmax(scores.values, axis=1))
    early = 2 * np.bincount(codes, top + 1 == np.array(classes)[codes]) > np.bincount(codes)
    return bool(early.sum() > max(1, len(classes) / 2))


def _named_classes(present: Sequence[Hashable], headers: Sequence[Hashable]) -> list[Hashable]:
    """The headers, with each that names a class spelled as the labels spell it. Empty if none names one."""
    named = {at: label for at, label in zip(columns_for(present, headers).tolist(), present) if at >= 0}
    return [named.get(at, header) for at, header in enumerate(headers)] if named else []
