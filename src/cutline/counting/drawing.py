"""Redraw a sample with replacement, as counts."""

from collections.abc import Callable

import numpy as np

from cutline.arrays import Array

ROWS_A_CELL = 24  # with more, one binomial draw a cell is quicker than one draw a row
MOST_ROWS = 1 << 25  # past this, 32 bits no longer pick rows evenly

Draw = Callable[[np.random.Generator, int], Array]


def redrawing(counts: Array) -> Draw:
    """A function that gives so many multinomial redraws of cells with these counts, one a line."""
    rows = int(counts.sum())
    if rows > min(ROWS_A_CELL * len(counts), MOST_ROWS):
        return lambda random, lines: random.multinomial(rows, counts / rows, lines)
    cell_of_row = np.repeat(np.arange(len(counts)), counts)

    def draw(random: np.random.Generator, lines: int) -> Array:
        bits = random.bit_generator.random_raw((lines * rows + 1) // 2).view(np.uint32)
        picked = bits[: lines * rows].reshape(lines, rows) * np.int64(rows)
        picked >>= 32
        return sum_by_cell(cell_of_row.take(picked, mode="wrap"), None, len(counts))

    return draw


def sum_by_cell(cells: Array, weights: Array | None, size: int) -> Array:
    """The weights, or the entries, in each cell of each line. One line of `cells` may serve every line of `weights`."""
    lines = len(cells if weights is None else weights)
    places = cells if lines == 1 else cells + size * np.arange(lines)[:, None]
    sums = np.zeros(lines * size, np.int64 if weights is None else weights.dtype)
    np.add.at(sums, places.ravel(), 1 if weights is None else weights.ravel())  # quicker than bincount, and exact
    return sums.reshape(lines, size)
