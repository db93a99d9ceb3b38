"""The arguments of one `update`, as rows. Large images with predicted classes become their few cells at once."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from cutline.arrays import Array, to_host
from cutline.counting.pairs import count_pairs, sum_by_cell
from cutline.errors import InputError, plural
from cutline.inputs.columns import Column, Sourced
from cutline.inputs.design import EACH_IMAGE, Design
from cutline.inputs.images import Arguments, Images, is_single
from cutline.inputs.labels import plain, read_labels
from cutline.results.accumulator.digests import DIGEST, digest_rows
from cutline.threads import map_threads

MANY_PIXELS = 1 << 12  # from here it pays to count each image by itself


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


def _whole_numbers(labels: Sourced) -> Array | None:
    """If they are such, on the host and with none missing."""
    if type(labels.values) is not np.ndarray or labels.values.dtype.kind not in "fiub":
        return None
    column = read_labels(labels, labels.name)
    return column.values if column.classes is None and column.missing is None else None


def cells_of(images: Images, predicted: Sourced, given: Arguments) -> Incoming | None:
    """A row for each image and cell of its confusion matrix, where that is quicker and loses nothing."""
    if images.pixels < MANY_PIXELS or given.counts is not None:
        return None
    sides = [side for side in map(_whole_numbers, (images.truth, predicted)) if side is not None]
    if len(sides) < 2:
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
