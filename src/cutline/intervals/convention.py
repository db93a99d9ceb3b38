"""The level and the family of the intervals that nobody names: one setting for all that a report shows."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Literal, NamedTuple

from cutline.errors import InputError, option
from cutline.formatting import percent
from cutline.intervals.interval import check_level

Family = Literal["default", "classic"]


class Convention(NamedTuple):
    level: float
    intervals: Family


USUAL = Convention(0.95, "default")
CONVENTION = ContextVar("convention", default=USUAL)


@contextmanager
def reporting(level: float | None = None, intervals: Family | None = None) -> Iterator[None]:
    """Inside this block, every estimate, table, plot and report has this `level`, unless it is given its own.

    `intervals="classic"` takes the textbook's interval wherever there is one, such as DeLong's for AUC.
    """
    if intervals not in (None, "default", "classic"):
        raise InputError(f"intervals is {intervals!r}, but must be 'default' or 'classic'.")
    token = CONVENTION.set(Convention(read_level(level), intervals or CONVENTION.get().intervals))
    try:
        yield
    finally:
        CONVENTION.reset(token)


def read_level(given: float | None = None) -> float:
    """The level that was given, or else the one in force."""
    if given is None:
        return CONVENTION.get().level
    check_level(given)
    return given


def is_classic() -> bool:
    return CONVENTION.get().intervals == "classic"


def interval_title() -> str:
    """Such as `95% interval`."""
    return f"{percent(read_level())} interval"


def refuse_classic(weighted: bool, clustered: bool) -> None:
    if is_classic() and (weighted or clustered):
        what = "clusters" if clustered else "sampling weights"
        raise InputError(
            f"the classic intervals are for independent rows of equal weight, and these have {what}. "
            f"Leave out {option('intervals', 'classic')}: the default intervals allow for them."
        )
