"""How numbers are written for a person to read, and read from what a person typed."""

import math
from contextlib import suppress
from typing import Protocol

UNDEFINED, NO_INTERVAL = "undefined", "[no interval]"
MOST_DECIMALS = 6


class Bounded(Protocol):
    """A number with its interval."""

    @property
    def value(self) -> float: ...
    @property
    def low(self) -> float: ...
    @property
    def high(self) -> float: ...
    @property
    def level(self) -> float: ...


def as_number(text: str) -> float | None:
    """`0.9`, `90%` or `1e-3`. A whole number stays exact, however large."""
    with suppress(ValueError):
        return int(text)
    with suppress(ValueError):
        digits, percent, rest = text.strip().partition("%")
        mantissa, _, exponent = digits.strip().lower().partition("e")
        value = float(f"{mantissa}e{int(exponent or 0) - 2}" if percent else digits)  # which rounds only once
        return None if rest or math.isnan(value) else value
    return None


def count(value: float) -> str:
    """Rows, or a sum of weights: `12,345,678`, `41.25`. Every whole digit is shown."""
    if isinstance(value, int) or 1 <= abs(value) < 1e18:
        return f"{value:,}" if isinstance(value, int) else f"{value:,.2f}".rstrip("0").removesuffix(".")
    return UNDEFINED if value != value else f"{value:.3g}"


def decimals(value: float) -> int:
    """Three for a rate; fewer for a large number; more for one that would else pass for 0 or 1."""
    size = abs(value)
    if size >= 10:
        return 0 if size >= 1000 or size == math.floor(size) else 1 if size >= 100 else 2
    if not 0 < size < 1:
        return 3
    needed = 1 - math.floor(math.log10(size)) if size < 0.5 else -math.floor(math.log10(2 * (1 - size)))
    return min(max(needed, 3), MOST_DECIMALS)


def number(value: float, places: int | None = None) -> str:
    """A metric: `0.962`, `0.0021`, `12,400`, `inf` or `undefined`."""
    if not abs(value) < 1e15:
        return UNDEFINED if value != value else f"{value:.3g}"
    places = decimals(value) if places is None else places
    if places == MOST_DECIMALS and 0 < abs(value) < 1e-5:
        return f"{value:.1e}"
    if places == MOST_DECIMALS and 1 - 1e-6 < value < 1:
        return ">0.999999"
    return f"{value:z,.{places}f}"


def _places(estimate: Bounded) -> int | None:
    """The decimals that a value shares with its bounds: enough to tell those apart."""
    if not math.isfinite(estimate.value):
        return None
    width = estimate.high - estimate.low
    apart = min(-math.floor(math.log10(width)), MOST_DECIMALS) if 0 < width < math.inf else 0
    places = max(decimals(estimate.value), apart)
    if estimate.low < 0 < estimate.high:  # an end that printed as 0 would hide that the interval holds it
        places = max(places, min(-math.floor(math.log10(2 * min(-estimate.low, estimate.high, 1))), MOST_DECIMALS))
    return places


def value(estimate: Bounded) -> str:
    return number(estimate.value, _places(estimate))


def bounds(estimate: Bounded) -> str:
    """`[0.927, 0.981]`, or nothing where there is no interval."""
    if estimate.low != estimate.low and estimate.high != estimate.high:
        return ""
    return f"[{_bound(estimate.low, _places(estimate))}, {_bound(estimate.high, _places(estimate))}]"


def _bound(end: float, places: int | None) -> str:
    """One that would pass for 0 takes the decimals that show its side of it."""
    return number(end, None if places is not None and end and not round(end, places) else places)


def with_bounds(estimate: Bounded) -> str:
    """`0.962 [0.927, 0.981]`."""
    return f"{value(estimate)} {bounds(estimate)}".rstrip()


def bounds_or_lack(estimate: Bounded) -> str:
    """For a table, where a bare number among intervals would look certain."""
    return bounds(estimate) or NO_INTERVAL * (estimate.value == estimate.value)


def in_format(estimate: Bounded, spec: str) -> str:
    """The value and its bounds, each in a format such as `.3f`. A bare width pads the whole."""
    if spec.lstrip("<>^").isdigit():
        return format(with_bounds(estimate), spec)
    ends = "" if math.isnan(estimate.low) else f" [{estimate.low:{spec}}, {estimate.high:{spec}}]"
    return f"{estimate.value:{spec}}{ends}"


def percent(share: float) -> str:
    """`37.3%`, `0.21%`, `95%`."""
    return f"{100 * share:.{decimals(share) - 2}f}".rstrip("0").removesuffix(".") + "%"


def quoted(label: object) -> str:
    """A class in a sentence."""
    text = str(label) if len(str(label)) <= 40 else str(label)[:38] + ".."
    return f"'{text}'" if isinstance(label, str) else text


def p_value(p: float) -> str:
    return "<0.0001" if p < 0.0001 else number(p)
