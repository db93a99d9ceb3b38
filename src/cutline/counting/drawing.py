"""Redraw a sample with replacement, as counts. The draws are the same with and without the compiled kernel."""

from collections.abc import Callable

import numpy as np

from cutline.arrays import Array
from cutline.counting.compiler import use_kernels

ROWS_A_CELL = 24  # with more, one binomial draw a cell is quicker than one draw a row
MOST_ROWS = 1 << 25  # past this, 32 bits no longer pick rows evenly
DRAWS_A_ROW = 16  # NumPy makes this many draws in the time that it takes to count a row

Draw = Callable[[np.random.Generator, int], Array]


def redrawing(counts: Array, resamples: int) -> Draw:
    """A function that gives so many multinomial redraws of cells with these counts, one a line."""
    rows = int(counts.sum())
    if rows > min(ROWS_A_CELL * len(counts), MOST_ROWS):
        return lambda random, lines: random.multinomial(rows, counts / rows, lines)
    cell_of_row = np.repeat(np.arange(len(counts), dtype=np.uint32), counts)
    count = _count_compiled if use_kernels(rows * resamples // DRAWS_A_ROW) else _count

    def draw(random: np.random.Generator, lines: int) -> Array:
        bits = random.bit_generator.random_raw((lines * rows + 1) // 2).view(np.uint32)
        return count(bits[: lines * rows].reshape(lines, rows), cell_of_row, len(counts))

    return draw


def sum_by_cell(cells: Array, weights: Array | None, size: int) -> Array:
    """`np.bincount` of each line. One line of `cells` may serve every line of `weights`."""
    lines = len(cells if weights is None else weights)
    places = cells if lines == 1 else cells + size * np.arange(lines)[:, None]
    sums = np.bincount(places.ravel(), None if weights is None else weights.ravel(), lines * size)
    return sums.reshape(lines, size)


def _count(bits: Array, cell_of_row: Array, size: int) -> Array:
    picked = bits * np.int64(len(cell_of_row))
    picked >>= 32
    return sum_by_cell(cell_of_row.take(picked), None, size)


def _count_compiled(bits: Array, cell_of_row: Array, size: int) -> Array:
    from cutline.counting.drawing_kernel import count_draws

    hits = np.zeros((len(bits), size), np.int64)
    count_draws(bits, cell_of_row, hits)
    return hits
