"""Operating points: one metric at the cut where another takes a given value, and the equal error rate."""

import math
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np

from cutline.arrays import Array, Values, as_float, at_least, namespace, on_host_as_numbers, steps
from cutline.counting.tally import Slice, Tally
from cutline.errors import InputError
from cutline.formatting import count
from cutline.stats.arithmetic import ratio
from cutline.stats.count_metric import CountMetric
from cutline.stats.counts import TwoByTwo, of_cells
from cutline.stats.crossings import CLOSE, NEGATIVES, POSITIVES, ROWS, Axis, ends_at, steps_to, tables_at
from cutline.stats.metric import Bounds, Declared, shortest_number
from cutline.stats.mixture import inverted, mixture, shares_around, slopes, trials
from cutline.stats.ranking import Influence, OwnInterval, RocMetric, bessel_by_class, class_sizes
from cutline.stats.terms import worded

SECANT = 1.5  # the slope of the curve is taken over so many standard errors to either side
USUAL_Z = 1.96  # a note on too few rows is for the level of 95%
# The rates that only rise or only fall along the curve: what each is a share of, and whether it falls.
AXES = {
    TwoByTwo.fallout: (NEGATIVES, False),
    TwoByTwo.specificity: (NEGATIVES, True),
    TwoByTwo.recall: (POSITIVES, False),
    TwoByTwo.miss_rate: (POSITIVES, True),
    TwoByTwo.flagged: (ROWS, False),
    TwoByTwo.flagged_share: (ROWS, False),
}
_NOUNS = {POSITIVES: "positives", NEGATIVES: "negatives", ROWS: "rows"}


class OperatingPoint(RocMetric):
    """A metric, `of`, at the cut where a function of the counts, `held`, comes to a target."""

    method = "binomial-mixture"
    needs = "finds its own cut from one score a row; to choose that cut, maximize one rate under a bound on the other"
    takes_stacks = True
    of: CountMetric

    def held(self, counts: TwoByTwo[Any]) -> Values:
        raise NotImplementedError

    def target(self, tally: Tally) -> Values:
        raise NotImplementedError

    def counts(self, tally: Tally, target: Values) -> tuple[Values, Values]:
        """The true and the false positives where `held` has this value."""
        raise NotImplementedError

    def interval(self, tally: Tally, value: float, design_effect: float) -> OwnInterval:
        raise NotImplementedError

    def value_at(self, tally: Tally, target: Values) -> Values:
        values = self.of(TwoByTwo(*self.counts(tally, target), tally.positives, tally.negatives))
        return on_host_as_numbers(np.asarray(values))

    def value(self, tally: Tally) -> Values:
        return self.value_at(tally, self.target(tally))

    def influence(self, tally: Tally, value: float) -> Influence:
        """A row moves the metric at the cut, and by moving `held` it moves the cut along the curve."""
        return Influence(
            *_by_cell(tally, *self._of_cells(tally)), bessel_by_class(tally), own=partial(self.interval, tally, value)
        )

    def _of_cells(self, tally: Tally) -> tuple[float, Array]:
        """The weight that the cut flags, and the influence of a row in each cell."""
        target = self.target(tally)
        flagged = float(sum(self.counts(tally, target)))
        table = tables_at(tally, ROWS, np.array(flagged))
        own = slopes(lambda cells: self.of(of_cells(cells)), table.padded)
        of_held = slopes(lambda cells: self.held(of_cells(cells)), table.padded)
        reach = SECANT * math.sqrt((table.typical * table.padded) @ of_held**2)
        low, high = np.clip([target - reach, target + reach], 0, 1)
        slope = (self.value_at(tally, high) - self.value_at(tally, low)) / (high - low)
        return flagged, own - np.nan_to_num(slope) * of_held


def _by_cell(tally: Tally, flagged: float, cells: Array) -> tuple[Callable[[Slice], Any], tuple[float, float]]:
    """An influence that depends only on a row's cell, and its largest sums. A tie at the cut is partly flagged."""
    tp, fp, fn, tn = cells.tolist()

    def at(part: Slice) -> tuple[Array, Array]:
        rows = as_float(part.tp + part.fp)
        share = namespace(rows).clip((flagged - rows[:-1]) / at_least(steps(rows), CLOSE * flagged or 1e-300), 0.0, 1.0)
        return fn + share * (tp - fn), tn + share * (fp - tn)

    return at, (tally.positives * (tp**2 + fn**2), tally.negatives * (fp**2 + tn**2))


class _Keyed(OperatingPoint):
    def __init__(self, of: CountMetric, given: CountMetric, at: float) -> None:
        self.of, self.given, self.at, self.best, self.bounds = of, given, at, of.best, of.bounds
        self.name = "@".join(one.name.replace("fallout", "fpr") for one in (of, given)) + f"={shortest_number(at)}"
        self._where = f"{given.standard_title.lower()} {shortest_number(at)}"
        self.__doc__ = f"{of.standard_title} at the cut with {self._where}, which is found from these rows."

    @property
    def where(self) -> str:
        return worded(self._where)

    @property
    def title(self) -> str:  # type: ignore[override]
        return f"{self.of.title} at {self.where}"


class AtRate(_Keyed):
    """Where several cuts have that rate, the best is taken."""

    def __init__(self, of: CountMetric, given: CountMetric, at: float) -> None:
        super().__init__(of, given, at)
        self.axis, self._falls = AXES[given]

    def held(self, counts: TwoByTwo[Any]) -> Values:
        return self.axis.of(counts.tp, counts.fp) / self.axis.of(counts.positives, counts.negatives)

    def target(self, tally: Tally) -> Values:
        """The share of the axis that is flagged. It is NaN where there are too few rows to flag so many."""
        whole = np.asarray(self.axis.whole(tally))
        share = ratio(self.at, whole) if self.given.is_total else 1 - self.at if self._falls else self.at
        return np.where((whole > 0) & (share <= 1 + CLOSE), np.minimum(share, 1), np.nan)

    def counts(self, tally: Tally, target: Values) -> tuple[Values, Values]:
        tp, fp = ends_at(tally, self.axis, np.nan_to_num(target) * self.axis.whole(tally)) + 0 * target
        first, last = self.sign * self.of(TwoByTwo(tp, fp, tally.positives, tally.negatives))
        later = np.isnan(first) | (last > first)
        return np.where(later, tp[1], tp[0]), np.where(later, fp[1], fp[0])

    def why_undefined(self, tally: Tally) -> str:
        if self.given.is_total and self.at > (whole := self.axis.whole(tally)):
            return f"at most {count(whole)} can be flagged"
        return super().why_undefined(tally)

    def interval(self, tally: Tally, value: float, design_effect: float) -> OwnInterval:
        share, (least, most) = self.target(tally).reshape(1), self.bounds
        found = mixture(tally, self.of, self.axis, share, design_effect)

        @cache
        def bounds(z: float) -> Bounds:
            low, high = (least + (most - least) * end.item() for end in found.bounds(z))
            return low, high

        return OwnInterval(bounds, self._too_few(tally, share, design_effect))

    def _too_few(self, tally: Tally, share: Array, design_effect: float) -> str | None:
        """The population's cut may lie beyond every row of the class that places it."""
        whole, rare, noun = self.axis.whole(tally), min(share.item(), 1 - share.item()), _NOUNS[self.axis]
        if self.given.is_total or self.axis == ROWS:
            return None
        if not rare:
            return f"No number of {noun} can place the cut at {self.where}, so the interval is open on one side."
        needed = _rows_to_see(rare)
        rows = trials(tables_at(tally, self.axis, share * whole), self.axis, share, whole).item() / design_effect
        if rows >= needed - 1e-6:
            return None
        have = f"there are {whole:,.0f}" if math.isclose(rows, whole) else f"these count as {math.floor(rows + 1e-6):,}"
        return f"Too few {noun} to place the cut at {self.where}: that takes {needed:,}, and {have}."


def _rows_to_see(rate: float) -> int:
    """About 3 / rate. With fewer, more than one sample in twenty has no row of a kind that is this rare."""
    return math.ceil(math.log(0.05) / math.log1p(-max(rate, 1e-300)))


class RecallAtPrecision(_Keyed):
    """Precision may fall and rise again, so this is the best recall among the cuts that reach it, or else 0."""

    def held(self, counts: TwoByTwo[Any]) -> Values:
        return counts.precision

    def target(self, tally: Tally) -> Values:
        return self.at

    def counts(self, tally: Tally, target: Values) -> tuple[Values, Values]:
        least = float(target) * (1 - CLOSE)

        def reaches(tp: Array, fp: Array) -> Array:
            return as_float(tp) * (1 - least) >= as_float(fp) * least

        def best(part: Slice) -> Values:
            return on_host_as_numbers(
                namespace(part.tp).max(as_float(part.tp) * as_float(reaches(part.tp, part.fp)), axis=-1)
            )

        def hopeful(tp: Array, fp: Array) -> Array:
            """From the last border that reaches it, the slices that would if their positives came first."""
            return reaches(tp[1:], fp[:-1]) & (np.arange(1, len(tp)) >= np.flatnonzero(reaches(tp, fp))[-1])

        tp = np.max(tally.map_some(best, hopeful), axis=0)
        return tp, ends_at(tally, POSITIVES, tp)[1, 0]

    def interval(self, tally: Tally, value: float, design_effect: float) -> OwnInterval:
        """The recalls at which the interval of the precision allows its target."""
        positives, rows = tally.positives, class_sizes(tally)[0] / design_effect
        recalls = shares_around(value, rows, math.inf, 81)
        precision, targets = mixture(tally, self.given, POSITIVES, recalls, design_effect), np.full(81, self.at)
        among = inverted(precision.distribution()(targets), precision.mirrored.distribution()(1 - targets))
        before, after = steps_to(tally, POSITIVES, recalls * positives)[:, 0] / positives
        tie, error = np.maximum(after - before - 1 / rows, 0), np.sqrt((before + 1 / rows) * (1 - before) / rows)
        recalls[[0, -1]] = 0, 1

        def bounds(z: float) -> Bounds:
            """No cut lies inside a tie, so a bound there goes back to the cut before, and takes that cut's error."""
            lows = np.maximum(recalls - np.minimum(recalls - before + z * error, 2 * tie), 0)
            highs = np.where(recalls + z * error < after - 1 / rows, np.minimum(recalls, before + z * error), recalls)
            return among(z, np.minimum.accumulate(lows[::-1])[::-1], np.maximum.accumulate(highs))

        if bounds(USUAL_Z)[0] or not 0 < self.at < 1:
            return OwnInterval(bounds)
        needed = f"at least {_rows_to_see(1 - self.at):,} flagged rows if all are positive, and more if some are not"
        return OwnInterval(bounds, f"These rows do not show that any cut reaches {self.where}: that takes {needed}.")


class EqualErrorRate(OperatingPoint):
    """The fall-out at the cut where it equals the miss rate."""

    title, short_title, best = "Equal error rate", "EER", "low"
    of = CountMetric(lambda counts: (counts.fallout + counts.miss_rate) / 2, "Mean error rate")

    def held(self, counts: TwoByTwo[Any]) -> Values:
        return (counts.recall + counts.fallout) / 2

    def target(self, tally: Tally) -> Values:
        return 0.5

    def counts(self, tally: Tally, target: Values) -> tuple[Values, Values]:
        axis = Axis(1.0 * tally.negatives, 1.0 * tally.positives)
        tp, fp = ends_at(tally, axis, target * axis.whole(tally))[:, 0]
        return tp, fp

    def interval(self, tally: Tally, value: float, design_effect: float) -> OwnInterval:
        """The fall-outs at which the interval of the miss rate holds the same number."""
        rates = shares_around(value, min(class_sizes(tally)) / design_effect, 12, 49)
        missed = mixture(tally, TwoByTwo.miss_rate, NEGATIVES, rates, design_effect)
        among = inverted(missed.distribution()(rates), missed.mirrored.distribution()(1 - rates))
        return OwnInterval(lambda z: among(z, rates.round(11), rates.round(11)))


class OperatingMetrics:
    eer = equal_error_rate = Declared(EqualErrorRate())


def operating_point(of: CountMetric, given: CountMetric, at: float) -> OperatingPoint:
    """The metric: `of` at the cut where `given` comes to `at`."""
    least, most = given.bounds
    if not (least <= at <= most and math.isfinite(at)):
        hint = f" For {at:g}%, write {at / 100:g}." if most == 1 < at <= 100 else ""
        raise InputError(f"{given.name} cannot be {at:g}: it runs from {least:g} to {most:g}.{hint}")
    if (of, given) == (TwoByTwo.recall, TwoByTwo.precision):
        return RecallAtPrecision(of, given, float(at))
    if given not in AXES:
        raise InputError(
            f"{given.name} can rise and fall along the curve, so its value names no one cut. After the @, put fpr, "
            "specificity, recall, miss_rate, flagged or flagged_share; or ask for recall@precision=0.9."
        )
    if of.best is None or AXES.get(of, [None])[0] == AXES[given][0]:
        raise InputError(f"at a given {given.name}, every model has the same {of.name}. Try recall@fpr=0.01.")
    if not (of.exact and of.has_key and math.isfinite(of.bounds[1] - of.bounds[0])):
        raise InputError(f"{of.name} has no limit, and an operating point needs a rate, such as recall or precision.")
    if given.is_total and 0 < at < 1:
        raise InputError(f"flagged counts rows. For a share of them, write {of.name}@flagged_share={at:g}.")
    for flagged, whom in ((0, "nobody"), (1, "everybody")):
        table = TwoByTwo(flagged, flagged, 1, 1)
        if given(table) == at and math.isnan(of(table)) and not (flagged and given.is_total):
            raise InputError(f"{given.name}={at:g} may flag {whom}, which leaves {of.name} undefined. Name another.")
    return AtRate(of, given, float(at))


def key_under_floor(objective: CountMetric, bounded: CountMetric, bound: float, sign: int) -> str | None:
    """The key of the best `objective` where `bounded` is at least `bound`, or with a `sign` of -1 at most.

    It is None unless the two are rates that trade against each other, so that the best cut lies at the bound.
    """
    gain_by_flagging = {TwoByTwo.recall, TwoByTwo.miss_rate}
    rates = {*AXES, TwoByTwo.precision}
    if sign != bounded.sign or not {objective, bounded} <= rates or len({objective, bounded} & gain_by_flagging) != 1:
        return None
    try:
        return operating_point(objective, bounded, bound).name
    except InputError:
        return None
