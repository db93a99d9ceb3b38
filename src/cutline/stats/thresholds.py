"""The one comparison: a row is flagged when score >= threshold, or <= where lower scores mean positive."""

import math
import os
import sys
from collections.abc import Callable, Sequence
from itertools import product
from numbers import Real
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from cutline.arrays import Array, beside, namespace, to_host, to_number
from cutline.counting.tally import Slice, Tally
from cutline.errors import InputError
from cutline.inputs.censoring import refuse_unknown
from cutline.inputs.gate import Direction
from cutline.inputs.labels import plain_number

Threshold: TypeAlias = Any  # an int, a float or None, which flags nobody


def read_threshold(given: Any) -> Threshold:
    threshold = plain_number(given)
    if threshold is not None and not (isinstance(threshold, Real) and threshold == threshold):
        named = isinstance(given, str | os.PathLike)
        hint = " load_cut() reads a saved cut, and best_threshold() chooses one by a metric." if named else ""
        raise InputError(f"the threshold is {given!r}, but must be a number.{hint}")
    return threshold


def comparable(threshold: Threshold, score_type: str, direction: Direction) -> Threshold:
    """The score of that type which flags the same rows: the nearest float, or the next integer on the flagged side."""
    if threshold is None:
        return None
    if score_type == "bfloat16":
        fraction, exponent = math.frexp(comparable(threshold, "float32", direction))
        return math.ldexp(round(fraction * 256), exponent - 8) if math.isfinite(fraction) else fraction
    if score_type.startswith("float"):
        if isinstance(threshold, int) and abs(threshold) > sys.float_info.max:  # NumPy would raise
            return math.inf if threshold > 0 else -math.inf
        with np.errstate(over="ignore"):
            return np.dtype(score_type).type(threshold).item()
    least, most = np.iinfo(score_type).min, np.iinfo(score_type).max
    if direction == "higher":
        return None if threshold > most else math.ceil(max(threshold, least))
    return None if threshold < least else math.floor(min(threshold, most))


def flags(scores: Array, threshold: Threshold, score_type: str, direction: Direction) -> Array:
    """Which of the scores are flagged."""
    bound = comparable(threshold, score_type, direction)
    if bound is None:
        return namespace(scores).zeros_like(scores, dtype=namespace(scores).bool)
    return scores >= bound if direction == "higher" else scores <= bound


def reach(thresholds: Sequence[Threshold], tally: Tally) -> Callable[[Slice], Array]:
    """A function that says how many of a slice's scores each threshold flags: the entry of `tp` that it reaches."""
    direction = tally.direction
    bounds = [comparable(threshold, tally.score_type, direction) for threshold in thresholds]
    somebody = np.array([bound is not None for bound in bounds], bool)
    typed = np.array([bound or 0 for bound in bounds], tally.score_type.replace("bfloat16", "float32"))

    def entries(part: Slice) -> Array:
        xp, wanted = namespace(part.threshold), beside(part.threshold, typed)
        if direction == "lower":
            return to_host(xp.searchsorted(part.threshold, wanted, side="right")) * somebody
        return (len(part) - to_host(xp.searchsorted(xp.flip(part.threshold), wanted))) * somebody

    return entries


def counts_at(tally: Tally, thresholds: Sequence[Threshold]) -> tuple[Array, Array]:
    """The true and the false positives at each threshold."""
    refuse_unknown(thresholds, tally.score_type)
    sign = -1 if tally.direction == "higher" else 1
    strictest_first = sorted(
        range(len(thresholds)), key=lambda i: (thresholds[i] is not None, sign * (thresholds[i] or 0))
    )
    entries = reach([thresholds[i] for i in strictest_first], tally)

    def reached(part: Slice) -> tuple[int, list[Array]]:
        """The counts at the thresholds that end inside the slice, and at the first that passes all of it."""
        ends = entries(part)
        start, stop = np.searchsorted(ends, [1, len(part)])
        return start, [to_host(namespace(n).take(n, beside(n, ends[start : stop + 1]))) for n in (part.tp, part.fp)]

    counts = np.zeros((2, len(thresholds)), type(tally.positives))
    for start, found in tally.map(reached):
        counts[:, start : start + len(found[0])] = found
    tp, fp = np.maximum.accumulate(counts, axis=1)[:, np.argsort(strictest_first)]
    return tp, fp


def squares_at(tally: Tally, threshold: Threshold) -> Array:
    """The sums of squared sampling weights in the four cells at a threshold."""
    entries = reach([threshold], tally)

    def sums(part: Slice) -> list[float]:
        xp, end, columns = namespace(part.tp), int(entries(part)[0]), part.squared_weights()
        return [to_number(xp.sum(column[side])) for side in (slice(end), slice(end, None)) for column in columns]

    return np.sum(tally.map(sums), axis=0)


class Gap(NamedTuple):
    """The scores on either side of a threshold. Every threshold between them flags the same rows."""

    flagged: Threshold
    unflagged: Threshold


def gap_around(tally: Tally, threshold: Threshold) -> Gap:
    entries = reach([threshold], tally)

    def sides(part: Slice) -> list[Threshold]:
        end = int(entries(part)[0])
        return [to_number(part.threshold[i]) if 0 <= i < len(part) else None for i in (end - 1, end)]

    flagged, unflagged = ([score for score in side if score is not None] for side in zip(*tally.map(sides)))
    return Gap(flagged[-1] if flagged else None, unflagged[0] if unflagged else None)


def for_any_dtype(threshold: Threshold, score_type: str, direction: Direction) -> Threshold:
    """float32's 0.3 is 0.30000001 once widened, and 0.3 in a text file. This flags it either way."""
    if score_type not in ("float16", "float32") or not isinstance(threshold, float):
        return threshold
    with np.errstate(over="ignore"):
        narrow = np.dtype(score_type).type(threshold)
    return (
        (min if direction == "higher" else max)(threshold, float(str(narrow)))
        if float(narrow) == threshold
        else threshold
    )


def shortest(threshold: Threshold, unflagged: Threshold, score_type: str, direction: Direction) -> str:
    """An observed score, in the fewest digits from six at which it flags itself and not the score `unflagged`."""
    from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context, Decimal

    if not isinstance(threshold, float) or not math.isfinite(threshold):
        return str(threshold)
    sign, outward = (1, ROUND_FLOOR) if direction == "higher" else (-1, ROUND_CEILING)
    exact = Decimal(threshold)
    whole_digits = exact.adjusted() + 1 if 1 <= abs(threshold) < 1e16 else 1  # zeroing these would shorten nothing
    for digits, rounding in product(range(max(whole_digits, 6), 17), (ROUND_HALF_EVEN, outward)):
        rounded = float(Context(digits, rounding).plus(exact))
        typed = sign * comparable(rounded, score_type, direction)
        if typed <= sign * threshold and (unflagged is None or typed > sign * unflagged) and math.isfinite(rounded):
            return repr(rounded).removesuffix(".0")
    return repr(threshold)
