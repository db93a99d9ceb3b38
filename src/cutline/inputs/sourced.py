"""A column that knows where it came from, so that the gate's messages can point there."""

from collections.abc import Callable
from typing import Any, NamedTuple


def position(row: int) -> str:
    return f"position {row}"


class Sourced(NamedTuple):
    """Every function that takes a column takes one of these too."""

    values: Any
    name: str  # "column 'p'"
    place: Callable[[int], str] = position  # row number from 0 -> "line 12 of preds.csv"
