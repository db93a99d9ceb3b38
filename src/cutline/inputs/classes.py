"""The classes of predictions and of columns of scores, and their order."""

from collections.abc import Callable
from typing import Any

import numpy as np

from cutline.arrays import Array, count_true, unique_inverse
from cutline.errors import InputError, listing, option
from cutline.inputs.columns import Column
from cutline.inputs.labels import distinct, in_order, listed_positions, positions, read_labels, read_order
from cutline.inputs.tables import refuse_reordered_columns
from cutline.threads import SPAN_ROWS, map_threads

MOST_CLASSES = 1_000_000


def read_label_pair(
    y_true: Any,
    y_pred: Any,
    names: tuple[str, str] = ("y_true", "y_pred"),
    read: Callable[[Any, str], Column] = read_labels,
) -> list[Column]:
    """Long columns of text are coded side by side."""
    if isinstance(y_true, np.ndarray) or getattr(y_true, "shape", (0,))[:1] < (SPAN_ROWS,):
        return [read(y_true, names[0]), read(y_pred, names[1])]
    return map_threads(lambda one: read(*one), list(zip((y_true, y_pred), names)))


def place_pairs(
    true: Column, predicted: Column, pairs: tuple[Array, Array], labels: Any
) -> tuple[list[Any], list[Array]]:
    """The classes in order, and the position among them of each of some `pairs` of the two columns' values."""
    (true_classes, rows), (predicted_classes, columns) = (
        _classes(true, pairs[0]),
        _classes(predicted, pairs[1]),
    )
    order = _class_order(true, true_classes, predicted, predicted_classes) if labels is None else read_order(labels)
    places = []
    for column, classes, codes in ((true, true_classes, rows), (predicted, predicted_classes, columns)):
        if classes != order:
            codes = listed_positions(column, classes, order, option("labels"))[codes]
        places.append(codes.astype(np.int64, copy=False))
    return order, places


def _classes(column: Column, values: Array) -> tuple[list[Any], Array]:
    """The classes among a column's distinct `values`, and each value's position among them."""
    found, codes = unique_inverse(values)
    if len(found) > MOST_CLASSES:
        raise InputError(f"{column.name} has {len(found):,} classes, past the limit of {MOST_CLASSES:,}. Is it an id?")
    if column.classes is None:
        is_boolean = column.type_name == "bool"
        return found.astype(bool if is_boolean else found.dtype).tolist(), codes
    return [column.classes[code] for code in found.tolist()], codes


def refuse_scores(predicted: Column, predicted_classes: list[Any], true_classes: list[Any]) -> None:
    fractions = {label for label in predicted_classes if isinstance(label, float) and not label.is_integer()}
    if not fractions <= set(true_classes):
        raise InputError(
            f"{predicted.name} holds {listing(sorted(fractions), 3)}, which look like scores and not like classes. "
            "Evaluate them as scores, or apply a threshold first."
        )


def _class_order(true: Column, true_classes: list[Any], predicted: Column, predicted_classes: list[Any]) -> list[Any]:
    refuse_scores(predicted, predicted_classes, true_classes)
    present = dict.fromkeys(true_classes + predicted_classes)
    if true.ordered and present.keys() <= set(true.classes or ()):
        return [label for label in true.classes or () if label in present]
    return in_order(present, f"{true.name} and {predicted.name}")


def refuse_infinite_logits(scores: Column, infinite: Array) -> None:
    """`infinite` marks the rows whose highest logit is infinite."""
    if count_true(infinite):
        raise InputError(f"{scores.name} has {scores.where(infinite, 'row')}, whose infinite logits have no softmax.")


def class_order(truth: Column, scores: Column, labels: Any) -> tuple[list[Any], bool]:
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
    if scores.headers:
        found = positions(present, scores.headers)
        if (found >= 0).any():
            as_labelled = dict(zip(found.tolist(), present))  # the header '1' names the class 1
            return [as_labelled.get(index, header) for index, header in enumerate(scores.headers)], False
    if all(type(label) is int and 0 <= label < width for label in present):
        refuse_reordered_columns(scores, range(width))
        return list(range(width)), False
    if len(present) == width and not scores.headers:
        return present, True
    named = f" ({listing(scores.headers)})" if scores.headers else ""
    raise InputError(
        f"cannot tell which class each of the {width} columns of {scores.name}{named} is for: {truth.name} holds "
        f"{listing(present)}. Name each column after its class, or list the columns' classes in order as labels=."
    )
