"""The predicted class of each pixel, from a score for each class."""

import math
from collections.abc import Hashable, Iterator

import numpy as np

from cutline.arrays import Array, extremes, namespace, to_host
from cutline.errors import InputError, option
from cutline.inputs.columns import Column, as_numbers
from cutline.threads import map_threads, spans

BLOCK_VALUES = 1 << 18  # the scores of a block of pixels stay in the cache


def top_classes(column: Column, axis: int, labels: list[Hashable] | None) -> Column:
    """The class of the highest score along `axis`; among equals, the first. It is missing where any score is."""
    if not isinstance(column.values, np.ndarray) or column.values.dtype.kind != "f":
        column = as_numbers(column)
    scores, xp = column.values, namespace(column.values)
    if labels and len(labels) != scores.shape[axis]:
        raise InputError(f"{option('labels')} names {len(labels)} classes, but y_pred has {scores.shape[axis]}.")
    if xp is np and axis == 1 and column.missing is None:
        top, gaps = _top_along_second(scores)
    else:
        top, gaps = xp.argmax(scores, axis=axis), _gaps(column, axis)
    if labels and labels != [*range(len(labels))]:
        top = np.array(labels, None if all(type(label) is int for label in labels) else object)[to_host(top)]
    classes = Column(top if gaps is None else to_host(top), column.name)
    classes.missing = gaps
    return classes


def _gaps(column: Column, axis: int) -> Array | None:
    missing = as_numbers(column).missing
    return None if missing is None else to_host(missing).any(axis)


def _top_along_second(scores: Array) -> tuple[Array, Array | None]:
    """`argmax` walks each pixel's classes in turn. Comparing whole planes with their maximum is ten times quicker."""
    (count, classes, *pixels), planes = scores.shape, scores.reshape(*scores.shape[:2], -1)
    countdown = np.arange(classes, 0, -1, dtype=np.min_scalar_type(classes))[:, None]
    top = np.empty((count, math.prod(pixels)), countdown.dtype)

    def find(block: tuple[slice, slice]) -> None:
        part = planes[block[0], :, block[1]]
        highest = (part == part.max(axis=1, keepdims=True)).view(np.uint8)  # none is, beside a NaN
        np.subtract(classes, (highest * countdown).max(axis=1), out=top[block])

    map_threads(find, list(_blocks(*planes.shape)))
    top = top.reshape(count, *pixels)
    return top, top == classes if extremes(top)[1] == classes else None


def _blocks(count: int, classes: int, pixels: int) -> Iterator[tuple[slice, slice]]:
    length = max(256, BLOCK_VALUES // classes)
    return ((images, part) for images in spans(count, max(1, length // pixels)) for part in spans(pixels, length))
