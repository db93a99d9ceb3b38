"""When a process loads the compiled kernels, and the options that they share."""

import os
from collections.abc import Callable
from typing import Any

from cutline.errors import InputError

# Loading Numba takes half a second. From here a new process loses little by that, and needs a quarter of the memory.
BREAK_EVEN_ROWS = 8_000_000
CALL_ROWS = 1000  # what a call costs the portable builder before it counts a row
_counted = 0


def use_kernels(rows: int) -> bool:
    """Whether the counting in hand and done so far has come to what the kernels cost to load."""
    global _counted
    forced = os.environ.get("CUTLINE_COMPILED")
    if forced:
        if forced not in ("0", "1"):
            raise InputError(f"CUTLINE_COMPILED is {forced!r}; set it to 0 or 1, or leave it unset.")
        return forced == "1"
    _counted += rows + CALL_ROWS
    return _counted >= BREAK_EVEN_ROWS


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a serial loop that releases the GIL. Numba's own threads are unsafe under fork and in callers' threads.

    A kernel may call only kernels of its own file: the cache misses edits to any other.
    """
    import numba

    try:
        return numba.njit(nogil=True, cache=True)(function)
    except RuntimeError:  # no folder can be written, so each process compiles for itself
        return numba.njit(nogil=True)(function)
