"""The test of every pair in a comparison, and what a reader should know of them."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from itertools import combinations
from typing import Any, NamedTuple

from cutline import formatting
from cutline.inputs.labels import plain
from cutline.intervals.differences import Difference, Rivals
from cutline.intervals.interval import Basis, Estimate
from cutline.intervals.significance import holm
from cutline.render.frames import as_lists
from cutline.render.model import Cell, Formatted, Grid, unique, value_and_bounds


@dataclass(frozen=True, repr=False)
class Pair:
    """`value` is `a` minus `b`. `p_adjusted` is Holm's over all the pairs; the interval is for this pair alone."""

    a: Any
    b: Any
    value: float
    low: float
    high: float
    se: float
    z: float
    p_value: float
    p_adjusted: float
    level: float
    method: str
    note: str | None = None

    def reversed(self) -> "Pair":
        """`b` minus `a`."""
        value, low, high, z = (0 - number for number in (self.value, self.high, self.low, self.z))  # never -0.0
        return replace(self, a=self.b, b=self.a, value=value, low=low, high=high, z=z)

    @property
    def estimate(self) -> Estimate:
        """The difference without its test."""
        return Estimate(
            self.value,
            self.low,
            self.high,
            self.se,
            self.level,
            self.method,
            self.note,
            basis=Basis(is_difference=True),
        )

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | dict(zip("ab", as_lists({"names": [plain(self.a), plain(self.b)]})["names"]))

    def __float__(self) -> float:
        return float(self.value)

    def __format__(self, spec: str) -> str:
        return formatting.in_format(self, spec) if spec else repr(self)

    def __repr__(self) -> str:
        p, adjusted = map(formatting.p_value, (self.p_value, self.p_adjusted))
        test = f"{formatting.percent(self.level)} interval, {self.method}; p {p}" + f", adjusted {adjusted}" * (
            adjusted != p
        )
        return f"{self.a} - {self.b}: {formatting.with_bounds(self)} ({test})" + (f". {self.note}" if self.note else "")


class Tested(NamedTuple):
    """`notes` are what a reader must know, and `details` leave the verdict as it is."""

    pairs: list[Pair]
    notes: list[str]
    details: list[str]


def each_pair(rivals: Rivals, names: Sequence[Any], order: Sequence[int], whys: Sequence[str | None]) -> Tested:
    """`order` has the places from best to worst, and `whys` the reason that each cannot be tested, if it has one."""
    untested = [why and f"No test for {name!r}: {why}" for name, why in zip(names, whys)]
    places, alpha = list(combinations(order, 2)), 1 - rivals.level
    differences = [
        Difference(rivals.measures[a].value - rivals.measures[b].value, note=why)
        if (why := untested[a] or untested[b])
        else rivals.difference(a, b)
        for a, b in places
    ]
    adjusted = holm([one.p_value for one in differences])
    by_delong = holm([one.p_value if math.isnan(one.delong_p) else one.delong_p for one in differences])
    pairs, notes, details = [], [], []
    for (a, b), found, p, delongs in zip(places, differences, adjusted, by_delong):
        both, note = f"{names[a]} and {names[b]}", found.note
        if note:
            notes.append(note if note in untested else f"{both}: {note}")
        elif a == order[0] and delongs < alpha <= p:  # the verdict is of the leader's pairs alone
            which = "adjusted p" if len(places) > 1 else "p"
            note = f"{_beside_delong(which, delongs, p)}, so the verdict depends on the test."
            notes.append(f"{both}: {note}")
        elif found.delong_p < alpha <= found.p_value:
            note = f"{_beside_delong('p', found.delong_p, found.p_value)}. The verdict does not depend on that."
            details.append(f"{both}: {note}")
        test = found.value, found.low, found.high, found.se, found.z, found.p_value
        pairs.append(Pair(names[a], names[b], *test, p, rivals.level, rivals.method, note))
    return Tested(pairs, unique(notes), details)


def _beside_delong(which: str, delongs: float, ours: float) -> str:
    return f"DeLong's test gives {which} {formatting.p_value(delongs)} and this one {formatting.p_value(ours)}"


def pairs_grid(shown: Sequence[Pair], adjusted: bool, difference: str, footnote: str) -> Grid:
    """`difference` heads the column of values."""
    tests = {"p": "p_value"} | ({"Adjusted p": "p_adjusted"} if adjusted else {})
    rows: list[list[Cell]] = [
        [
            f"{pair.a} - {pair.b}",
            *value_and_bounds(pair),
            *(Formatted(getattr(pair, test), formatting.p_value) for test in tests.values()),
        ]
        for pair in shown
    ]
    return Grid(["Pair", difference, f"{formatting.percent(shown[0].level)} interval", *tests], rows, footnote)
