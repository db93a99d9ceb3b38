"""Scores such as `<5`, of which only the rank is known."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from cutline.errors import InputError


class Limit(NamedTuple):
    side: int  # -1 for below it, or 1 for above
    value: float
    stand_in: float  # the score that such rows are ranked as
    cell: str
    place: str


class CensoredType(str):
    """The name of the scores' dtype, which goes wherever they do, with their limits."""

    limits: tuple[Limit, ...] = ()


def limits_of(score_type: str) -> tuple[Limit, ...]:
    return score_type.limits if isinstance(score_type, CensoredType) else ()


def refuse_unknown(thresholds: Sequence[float | None], score_type: str) -> None:
    """A threshold past a limit may lie on either side of those scores."""
    for side, value, stand_in, cell, place in limits_of(score_type):
        for threshold in thresholds:
            if threshold is not None and threshold != stand_in and side * value < side * threshold < math.inf:
                raise InputError(
                    f"the scores hold {cell!r}, first at {place}, so it is unknown which of those rows a cut at "
                    f"{threshold:g} flags. Use a cut of {value:.15g} or {'more' if side < 0 else 'less'}."
                )
