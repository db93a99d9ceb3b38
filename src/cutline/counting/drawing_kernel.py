"""The bootstrap's inner loop. Importing this loads Numba."""

import numpy as np

from cutline.arrays import Array
from cutline.counting.compiler import kernel


@kernel
def count_draws(bits: Array, cell_of_row: Array, hits: Array) -> None:
    """Each 32 random bits pick a row. `bits` and `hits` have a line for each resample."""
    rows = np.uint64(len(cell_of_row))
    for resample in range(len(bits)):
        line = hits[resample]
        for draw in bits[resample]:
            line[cell_of_row[np.uint64(draw) * rows >> np.uint64(32)]] += 1
