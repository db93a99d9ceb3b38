"""How much memory an evaluation may take, and whether some rows fit in it."""

import re
from functools import cache
from numbers import Real
from typing import TypeAlias

from cutline.errors import InputError, option

MemoryLimit: TypeAlias = str | float | None
BYTES_A_CELL = 32  # at the peak of a report in memory, for each value that is read
ALWAYS_FITS = 2**28  # so that small inputs need not ask the machine
MOST_BATCH_ROWS = 1_000_000
_SIZE = re.compile(r"(\d+\.?\d*|\.\d+) *(?:([kmgt])(i?)b?|b|bytes)", re.IGNORECASE)


def limit_in_bytes(memory_limit: MemoryLimit) -> int:
    """`"2GB"`, `"512MiB"` or a number of bytes. None is half the memory of the machine or container."""
    if memory_limit is None:
        return _machine_memory() // 2
    size: object = memory_limit
    if isinstance(memory_limit, str) and (match := _SIZE.fullmatch(memory_limit.strip())):
        number, prefix, binary = match.groups("")
        size = float(number) * (1024 if binary else 1000) ** ("kmgt".index(prefix.lower()) + 1 if prefix else 0)
    if not (isinstance(size, Real) and 1000 <= float(size) < 2**63):
        raise InputError(
            f"{option('memory_limit', memory_limit)} is not an amount of memory. "
            f"Give it with a unit, as in {option('memory_limit', '2GB')}."
        )
    return int(float(size))


def fits(rows: int, columns: int, memory_limit: MemoryLimit) -> bool:
    """Whether so many rows of so many columns can be evaluated in memory."""
    needed = rows * columns * BYTES_A_CELL
    return (memory_limit is None and needed <= ALWAYS_FITS) or needed <= limit_in_bytes(memory_limit)


def batch_rows(memory_limit: MemoryLimit) -> int:
    """How many rows to take at a time."""
    return (
        MOST_BATCH_ROWS
        if memory_limit is None
        else min(max(limit_in_bytes(memory_limit) // 2000, 1000), MOST_BATCH_ROWS)
    )


@cache
def _machine_memory() -> int:
    """DuckDB knows the limits of containers and job schedulers on every platform, and by default takes four fifths."""
    import duckdb

    with duckdb.connect() as connection:
        ((taken,),) = connection.sql("SELECT current_setting('memory_limit')").fetchall()
    return limit_in_bytes(taken) * 5 // 4
