"""A refusal that keeps its counts, so that the refusals of many batches add up to that of the whole input."""

from collections.abc import Callable
from typing import NamedTuple, NoReturn

from cutline.errors import InputError, plural

# In the order in which the gate looks for them. It stops at the first, so a batch counts only that one.
_NOUNS = ("non-numeric value", "negative value", "missing value", "extreme value", "fractional value", "unlisted label")

Doubt = Callable[[str], None]  # what to do about input with two readings. `cutline.metrics` warns and goes on.


def refuse(message: str) -> NoReturn:
    raise InputError(message)


class Found(NamedTuple):
    name: str
    noun: str
    rows: int
    place: str  # of the first

    @property
    def where(self) -> str:
        """`2 negative values, first at position 7`."""
        return f"{plural(self.rows, self.noun)}, {'first ' if self.rows > 1 else ''}at {self.place}"


class WrongRows(InputError):
    """Some rows of one or more columns hold what they must not."""

    def __init__(self, found: list[Found], advice: str) -> None:
        super().__init__(found, advice)
        self.found, self.advice = found, advice

    def __str__(self) -> str:
        return "; ".join(f"{one.name} has {one.where}" for one in self.found[:3]) + self.advice

    def joined(self, later: "WrongRows") -> "WrongRows":
        """The refusal of these rows and of `later` ones together."""
        noun = self.found[0].noun
        if later.found[0].noun != noun:
            return min(self, later, key=lambda refusal: _NOUNS.index(refusal.found[0].noun))
        by_name = {one.name: one for one in self.found}
        for one in later.found:
            if earlier := by_name.get(one.name):
                by_name[one.name] = earlier._replace(rows=earlier.rows + one.rows)
            elif noun == "missing value":  # other advice quotes a value of the first column
                by_name[one.name] = one
        return WrongRows(list(by_name.values()), self.advice)
