"""A batch of images or sequences, as a row for each pixel or token."""

import math
from collections.abc import Mapping, Sized
from copy import copy
from typing import Any, Literal, NamedTuple

import numpy as np

from cutline.arrays import Array, extremes, to_host
from cutline.errors import InputError
from cutline.inputs.columns import Column, Sourced, library_of, unwrap, without_axis
from cutline.inputs.design import EACH_IMAGE
from cutline.inputs.labels import plain
from cutline.inputs.shapes import advice_on_columns, advice_on_outputs, cluster_by_image

FLATTEN = (
    f"Pass y_true.reshape(-1) with {cluster_by_image('y_true')}, and y_score.reshape(-1, y_score.shape[-1]) if the "
    "last, or np.moveaxis(y_score, 1, -1).reshape(-1, y_score.shape[1]) if the second."
)
FRAMES = ("pandas", "polars", "pyarrow")


class Arguments(NamedTuple):
    """The columns of a call, before they are read."""

    y_true: Any
    outputs: Any  # scores or predicted classes
    sample_weight: Any
    counts: Any
    cluster: Any


class OpenAxis(InputError):
    """The classes may lie along either of two axes. How to say which depends on the call."""

    def advising(self, advice: str) -> InputError:
        return InputError(f"{self}, so the classes may be its second axis or its last. {advice}")


class Images:
    """The first axis of the labels runs over images, and the others over their pixels, but for a `label_axis`."""

    def __init__(self, truth: Column, label_axis: int | None = None) -> None:
        self._truth, self._label_axis = truth, label_axis
        self.shape = without_axis(truth.values.shape, label_axis)
        self.count, self.pixels = self.shape[0], math.prod(self.shape[1:])
        self.truth = flat(truth, label_axis)

    def numbers(self) -> Array:
        """Each pixel's image."""
        return np.repeat(np.arange(self.count, dtype=np.int32), self.pixels)

    def outputs(self, given: object, name: str, axes: tuple[int, ...] = (1, -1)) -> tuple[Column, int | None]:
        """A model's values, and which of the `axes` holds its classes, unless it has one value a pixel."""
        column = unwrap(given, name)
        shape = tuple(column.values.shape)
        if self._label_axis is not None:
            if shape != tuple(self._truth.values.shape):
                raise self._unlike(column, "With several labels a pixel, give both the same shape.")
            return column, self._label_axis
        if _alike(shape, self.shape):
            return column, None
        fitting = [axis for axis in axes if len(shape) > 2 and _alike(without_axis(shape, axis), self.shape)]
        if not fitting:
            places = " or ".join("second" if axis == 1 else "last" for axis in axes)
            advice = f"Give {name} the same shape, or one more axis for the classes: the {places}."
            raise self._unlike(column, advice_on_outputs(given, name) or advice)
        if len(fitting) > 1:
            raise OpenAxis(f"y_true has shape {self.shape} and {name} {shape}")
        return column, fitting[0]

    def beside(self, given: object, name: str) -> Column | None:
        """Weights or clusters, with a value for each image or for each pixel."""
        if given is None:
            return None
        column = copy(unwrap(for_each_row(given, self.count) if name == "cluster" else given, name))
        if not any(_alike(column.values.shape, shape) for shape in (self.shape[:1], self.shape)):
            raise self._unlike(column, "Give one value for each image, or for each of their pixels.")
        column.flatten()
        return column

    def by_image(self, column: Column | None) -> bool:
        return column is None or column.values.shape[0] == self.count

    def spread(self, column: Column | None, numbers: Array) -> Sourced | None:
        """What `beside` gave, for rows that lie in the images of these `numbers`."""
        if column is None or not self.by_image(column):
            return None if column is None else _sourced(column)
        values = to_host(column.values) if column.classes is None else np.array(column.classes, object)[column.values]
        if column.missing is not None:
            values = np.where(to_host(column.missing), np.array(None), values)
        return Sourced(values[numbers], column.name, self.truth.place)

    def rows(self, outputs: Sourced, given: Arguments) -> Arguments:
        """Without a `cluster`, each image is one."""
        numbers = self.numbers()
        weights, counts, cluster = (
            self.spread(self.beside(values, name), numbers) for name, values in zip(given._fields[2:], given[2:])
        )
        return Arguments(self.truth, outputs, weights, counts, cluster or Sourced(numbers, EACH_IMAGE))

    def refuse_indicators(self, several: str) -> None:
        """Labels of 0 and 1 beside values of their own shape may have a column for each class or label."""
        values = self._truth.values
        if (isinstance(values, np.ndarray) and values.dtype.kind not in "fiub") or not self.pixels * self.count:
            return
        if extremes(to_host(self.truth.values))[1] <= 1:
            values = to_host(values).reshape(_core(self.shape))
            one_hot = (values.ndim > 1 and (values.sum(axis) == 1).all() for axis in (1, -1))
            if values.ndim == 2 or values.ndim > 3 or any(one_hot):
                raise InputError(
                    f"y_true has shape {self.shape} and holds 0 and 1. If it has a column for each class, pass its "
                    f"argmax along that axis; for several labels a row, {several}; for sequences or images, pass an "
                    "id for each as cluster=."
                )

    def _unlike(self, column: Column, advice: str) -> InputError:
        shapes = tuple(self._truth.values.shape), tuple(column.values.shape)
        return InputError(f"y_true has shape {shapes[0]} and {column.name} {shapes[1]}. {advice}")


def by_pixel(kind: Literal["score", "class", "table"], *arguments: Any) -> tuple[Any, ...]:
    """The `Arguments` of a call that takes one `kind` of output a row. Images become rows, and the rest is as given."""
    if not are_images(arguments[0]):
        return arguments
    given, name = Arguments(*arguments), "y_pred" if kind == "class" else "y_score"
    if isinstance(given.outputs, Mapping) or not are_images(given.outputs):
        return arguments  # for the gate to explain
    images = Images(unwrap(given.y_true, "y_true"))
    try:
        column, axis = images.outputs(given.outputs, name)
    except OpenAxis as open_axis:
        raise open_axis.advising("Pass y_pred.argmax(axis=1) or axis=-1." if kind == "class" else FLATTEN) from None
    if axis is None and kind == "table":
        return arguments
    if axis is None and given.cluster is None:
        images.refuse_indicators("use evaluate_multilabel")
    outputs = flat(column, axis)
    if axis is not None and kind != "table":
        top = f"For the top class, pass y_pred.argmax(axis={axis})."
        advice = top if kind == "class" else advice_on_columns(outputs.values, name, ":" if axis == 1 else "...")
        raise InputError(f"{name} has {outputs.values.shape[1]} values for each entry of y_true. {advice}")
    return images.rows(outputs, given)


def labels_by_pixel(labels: object, *arguments: Any) -> tuple[Any, ...]:
    """As `by_pixel`, for several labels a pixel."""
    given = Arguments(*arguments)
    if not (are_images(given.y_true) and (truth := unwrap(given.y_true, "y_true")).values.ndim > 2):
        return arguments
    try:
        images = Images(truth, label_axis(truth, labels))
    except OpenAxis as open_axis:
        raise open_axis.advising(
            "List them as labels=, or give the batch to Accumulator(multilabel=True, class_axis=1) or class_axis=-1."
        ) from None
    return images.rows(flat(*images.outputs(given.outputs, "y_score")), given)


def label_axis(truth: Column, labels: object, axes: tuple[int, ...] = (1, -1)) -> int:
    """Which of the `axes` of a batch of masks runs over labels. Only their number can show it."""
    shape = tuple(truth.values.shape)
    fitting = [axis for axis in axes if not isinstance(labels, Sized) or shape[axis] == len(labels)] or axes
    if len(fitting) > 1:
        raise OpenAxis(f"y_true has shape {shape}")
    return fitting[0]


def for_each_row(cluster: object, rows: int) -> object:
    """One id may stand for a whole batch."""
    return np.full(rows, plain(cluster)) if is_single(cluster) else cluster


def is_single(given: object) -> bool:
    return isinstance(given, str | int) or getattr(given, "ndim", None) == 0


def are_images(given: Any) -> bool:
    """Whether there are several entries along an axis after the first. A frame has columns, not pixels."""
    shape = getattr(given, "shape", None)
    if shape is None:
        first = given[0] if type(given) in (list, tuple) and given else None
        if isinstance(first, list | tuple):
            return len(first) > 1 or are_images(first)
        return math.prod(getattr(first, "shape", ())) > 1
    return len(shape) > 1 and math.prod(shape[1:]) > 1 and not (library_of(given) in FRAMES or hasattr(given, "tocsr"))


def flat(column: Column, class_axis: int | None = None) -> Sourced:
    """With a row for each pixel."""
    column = copy(column)
    column.flatten(class_axis)
    return _sourced(column)


def _sourced(column: Column) -> Sourced:
    values = column.values if column.missing is None else np.ma.masked_array(column.values, column.missing)
    return Sourced(values, column.name, column.place, score_type=column.score_type)


def _core(shape: tuple[int, ...]) -> tuple[int, ...]:
    """Masks often come as (images, 1, height, width), or as (images, height, width, 1)."""
    return (*shape[:1], *(length for length in shape[1:] if length != 1))


def _alike(one: tuple[int, ...], other: tuple[int, ...]) -> bool:
    return _core(one) == _core(other)
