"""A batch of images or sequences, as a row for each pixel or token."""

import math
from typing import Any

import numpy as np

from cutline.arrays import Array, extremes, namespace, to_host
from cutline.errors import InputError
from cutline.inputs.columns import Column, Sourced, library_of, unwrap
from cutline.inputs.labels import plain

FLATTEN = "pass y_true.reshape(-1), a row of y_score for each entry, and each entry's image as cluster="


class Images:
    """The first axis of the labels runs over images, and the others over their pixels."""

    def __init__(self, y_true: object) -> None:
        self._truth = unwrap(y_true, "y_true")
        self.shape = _without_channel(tuple(self._truth.values.shape))
        self.pixels = math.prod(self.shape[1:])

    @property
    def truth(self) -> Sourced:
        return self._flat(self._truth, (-1,))

    def numbers(self) -> Array:
        """Each pixel's image."""
        return np.repeat(np.arange(self.shape[0], dtype=np.int32), self.pixels)

    def by_pixel(self, given: object, name: str) -> Sourced | None:
        """From a value for each pixel, or for each image."""
        if given is None:
            return None
        column = unwrap(for_each_row(given, self.shape[0]) if name == "cluster" else given, name)
        if tuple(column.values.shape) == self.shape[:1]:
            return self._repeated(column)
        if _without_channel(tuple(column.values.shape)) != self.shape:
            raise self._unlike(column, "Give one value for each image, or for each entry of y_true.")
        return self._flat(column, (-1,))

    def outputs(self, given: object, name: str, class_axis: int | None) -> tuple[Sourced, int | None]:
        """A model's value, or row of values, for each pixel, and the axis of those rows. An earlier one breaks ties."""
        column = unwrap(given, name)
        shape = tuple(column.values.shape)
        if self.shape in (shape, _without_channel(shape)):
            return self._flat(column, (-1,)), None
        fitting = [axis for axis, rest in ((1, shape[:1] + shape[2:]), (-1, shape[:-1])) if rest == self.shape]
        if not fitting or name == "y_pred":
            raise self._unlike(column, "Give y_pred the same shape; y_score may have the classes second or last.")
        if len(fitting) > 1 and class_axis is None:
            raise self._unlike(column, f"The classes may be its second axis or its last: {FLATTEN}.")
        axis = fitting[0] if len(fitting) == 1 else class_axis
        assert axis is not None
        for part in ("values", "missing"):
            if (cells := getattr(column, part)) is not None:
                setattr(column, part, namespace(cells).moveaxis(cells, axis, -1))
        return self._flat(column, (-1, shape[axis])), axis

    def refuse_indicators(self) -> None:
        """Labels of 0 and 1 beside values of their own shape may have a column for each class or label."""
        values = self._truth.values
        if not isinstance(values, np.ndarray) or values.dtype.kind in "fiub":
            values = to_host(values).reshape(self.shape)
            one_hot = (
                n > 1 and (values.sum(axis) == 1).all() for axis, n in ((1, self.shape[1]), (-1, self.shape[-1]))
            )
            if extremes(values)[1] <= 1 and (values.ndim == 2 or any(one_hot)):
                raise InputError(
                    f"y_true has shape {self.shape} and holds 0 and 1. If it has a column for each class, pass its "
                    "argmax along that axis; for several labels a row, use evaluate_multilabel; for sequences or "
                    "images, pass an id for each as cluster=."
                )

    def _repeated(self, column: Column) -> Sourced:
        values = to_host(column.values) if column.classes is None else np.array(column.classes, object)[column.values]
        if column.missing is not None:
            values = np.where(to_host(column.missing), np.array(None), values)
        return Sourced(np.repeat(values, self.pixels), column.name, self._place)

    def _flat(self, column: Column, shape: tuple[int, ...]) -> Sourced:
        values = namespace(column.values).reshape(column.values, shape)
        if column.missing is not None:
            values = np.ma.masked_array(values, column.missing.reshape(shape))
        return Sourced(values, column.name, self._place, score_type=column.score_type)

    def _place(self, row: int) -> str:
        return f"position {tuple(map(int, np.unravel_index(row, self.shape)))}"

    def _unlike(self, column: Column, advice: str) -> InputError:
        return InputError(f"y_true has shape {self.shape} and {column.name} {tuple(column.values.shape)}. {advice}")


def for_each_row(cluster: object, rows: int) -> object:
    """One id may stand for a whole batch."""
    single = isinstance(cluster, str | int) or getattr(cluster, "ndim", None) == 0
    return np.full(rows, plain(cluster)) if single else cluster


def are_images(y_true: Any) -> bool:
    """Whether labels have several entries along an axis after the first. A frame has columns, not pixels."""
    shape = getattr(y_true, "shape", None)
    if shape is None:
        first = y_true[0] if isinstance(y_true, list | tuple) and y_true else None
        return (isinstance(first, list | tuple) or getattr(first, "ndim", 0) > 0) and are_images(
            unwrap(y_true, "y_true").values
        )
    return len(shape) > 1 and library_of(y_true) not in ("pandas", "polars", "pyarrow") and math.prod(shape[1:]) > 1


def _without_channel(shape: tuple[int, ...]) -> tuple[int, ...]:
    """Masks often come as (images, 1, height, width), or as (images, height, width, 1)."""
    if len(shape) > 2 and shape[1] == 1:
        return shape[:1] + shape[2:]
    return shape[:-1] if len(shape) > 2 and shape[-1] == 1 else shape
