"""The arguments of one `update`, as rows. Large images with predicted classes become their few cells at once."""

import math
from collections.abc import Hashable, Iterator
from typing import NamedTuple

import numpy as np

from cutline.arrays import Array, extremes, namespace, to_host
from cutline.counting.pairs import count_pairs, sum_by_cell
from cutline.errors import InputError, option, plural
from cutline.inputs.columns import Column, Sourced, as_numbers
from cutline.inputs.design import EACH_IMAGE, Design
from cutline.inputs.images import Arguments, Images, is_single
from cutline.inputs.labels import plain, read_labels
from cutline.results.accumulator.digests import DIGEST, digest_rows
from cutline.threads import map_threads, spans

MANY_PIXELS = 1 << 12  # from here it pays to count each image by itself
BLOCK_VALUES = 1 << 18  # the scores of a block of pixels stay in the cache


class Incoming(NamedTuple):
    """Rows on their way to the gate."""

    given: Arguments
    images: Images | None = None
    numbers: Array | None = None  # each row's image, where the rows are cells and not pixels
    top_of: int = 0  # how many columns of scores the predicted classes are positions in, if they are

    def left_out(self, design: Design) -> tuple[int, ...]:
        """How many of the caller's rows were dropped, and how many ignored."""
        if self.numbers is None:
            return design.dropped, design.ignored
        return tuple(0 if marked is None else int(self.given.counts[marked].sum()) for marked in design.left_out)

    def read_ids(self, given: object, rows: int) -> list[Hashable]:
        """One for each row or image, or one for the whole batch."""
        column = read_labels([plain(given)] if is_single(given) else given, "id")
        if column.missing is not None:
            raise InputError(f"id has {column.where(column.missing, 'missing value')}. Fill them in.")
        names = to_host(column.values).tolist()
        count, noun = (rows, "row") if self.images is None else (self.images.count, "image")
        if len(names) != count and not is_single(given):
            raise InputError(f"id has {plural(len(names), 'value')} for {plural(count, noun)}; pass one for each.")
        return names if column.classes is None else [column.classes[code] for code in names]

    def digests(
        self, columns: list[Column], design: Design, rows: int, ids: int, predicted: bool
    ) -> tuple[Array, Array]:
        """A digest for each id, and the id of each row that the gate admitted, by its position in the batch."""
        digests, items = np.zeros(ids, DIGEST), self._items(rows, ids)
        for field, marked in design.left_out._asdict().items():
            if marked is not None:
                sizes = None if self.numbers is None else self.given.counts[marked]
                digests[field] = sum_by_cell(items[to_host(marked)], sizes, ids)
        items = items if design.kept is None else items[to_host(design.kept)]
        if design.rows:
            digest_rows(digests, items, [one for one in columns if one.name != EACH_IMAGE], design, predicted)
        return digests, items

    def _items(self, rows: int, ids: int) -> Array:
        if ids == 1:
            return np.zeros(rows, np.intp)
        if self.images is None:
            return np.arange(rows)
        return self.images.numbers() if self.numbers is None else self.numbers


def cells_of(images: Images, predicted: Sourced, given: Arguments) -> Incoming | None:
    """A row for each image and cell of its confusion matrix, where that is quicker and loses nothing."""
    sides = [images.truth.values, predicted.values]
    integers = all(type(side) is np.ndarray and side.dtype.kind in "iub" for side in sides)
    if not integers or images.pixels < MANY_PIXELS or given.counts is not None:
        return None
    weights, cluster = images.beside(given.sample_weight, "sample_weight"), images.beside(given.cluster, "cluster")
    if not (images.by_image(weights) and images.by_image(cluster)):
        return None
    each = map_threads(lambda pair: count_pairs(*pair), list(zip(*(side.reshape(images.count, -1) for side in sides))))
    numbers = np.repeat(np.arange(images.count), [len(pairs.counts) for pairs in each])
    true, guessed = (np.concatenate([pairs[at].astype(side.dtype) for pairs in each]) for at, side in enumerate(sides))
    counts = np.concatenate([pairs.counts for pairs in each])
    clusters = images.spread(cluster, numbers) or Sourced(numbers, EACH_IMAGE)
    return Incoming(Arguments(true, guessed, images.spread(weights, numbers), counts, clusters), images, numbers)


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
