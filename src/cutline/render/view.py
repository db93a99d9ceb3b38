"""What a report is asked to show."""

from typing import Any, NamedTuple


class View(NamedTuple):
    """A result ignores what does not apply to it."""

    page: bool = False  # whether there is room for plots and for long tables, where a screen has none
    at: Any = None  # a threshold or a saved cut
    positive: Any = None  # among predicted classes
    prevalence: float | None = None
