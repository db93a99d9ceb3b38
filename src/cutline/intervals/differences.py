"""The difference between two measures, with its interval and its test."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from cutline.arrays import Array
from cutline.errors import InputError
from cutline.inputs.design import Design
from cutline.intervals.convention import is_classic
from cutline.intervals.interval import Estimate, Interval, normal_quantile, square_and_add
from cutline.intervals.measure import Measure, choose_method, estimate
from cutline.intervals.resampling import BOOTSTRAP, Draws, percentile_estimate, resample
from cutline.intervals.significance import mcnemar, normal_p, normal_reach, student_reach, welch, z_at_zero

MCNEMAR, INFLUENCE, NEWCOMBE, WALD = "mcnemar", "influence", "newcombe", "delong"


class Difference(NamedTuple):
    """What cannot be tested is NaN, and `note` says why."""

    value: float
    low: float = math.nan
    high: float = math.nan
    se: float = math.nan
    z: float = math.nan
    p_value: float = math.nan
    note: str | None = None
    delong_p: float = math.nan  # where DeLong's test could have been chosen, and was not


class Rivals:
    """Measures of one metric that are to be compared by one method. Those without an interval take no part."""

    method: str

    def __init__(self, measures: Sequence[Measure], level: float, draws: Draws) -> None:
        self.measures, self.level, self._draws = measures, level, draws
        self._resampled: dict[int, Array] = {}

    def _resample(self, members: Sequence[int]) -> None:
        self._resampled |= zip(members, resample([self.measures[member] for member in members], self._draws))

    def _closed_methods(self) -> list[str]:
        """The two that AUC has, in the order offered."""
        first = self.measures[0]
        offered = [first.interval.method, WALD] if first.interval and WALD in first.other_forms() else []
        return offered[::-1] if is_classic() else offered

    def _interval(self, member: int) -> Interval:
        """The closed form, or else a percentile interval whose arms grow with z."""
        if closed := self.measures[member].interval:
            return closed
        found = percentile_estimate(self.measures[member].value, self._resampled[member], self.level)
        down, up = (abs(end - found.value) / normal_quantile(self.level) for end in (found.low, found.high))
        note = found.note if math.isnan(down) else None
        return Interval(
            found.value, found.se, lambda z: (found.value - z * down, found.value + z * up), BOOTSTRAP, note
        )

    def estimate(self, member: int) -> Estimate:
        measure, interval = self.measures[member], self._interval(member)
        if measure.interval and is_classic():
            found = estimate(measure, self.level)
        else:
            plain = self.method == WALD and not interval.note
            shown = measure.other_forms()[WALD](interval) if plain else interval
            found = replace(shown.at(self.level), basis=measure.basis)
        return self._draws.noted_in(found) if member in self._resampled else found

    def why_untested(self, member: int) -> str | None:
        interval = self._interval(member)
        return (
            "its value is infinite."
            if math.isinf(interval.value)
            else interval.note and interval.note.partition(": ")[2]
        )

    def difference(self, a: int, b: int) -> Difference:
        """`a` minus `b`, both of which can be tested."""
        raise NotImplementedError

    def _joined(self, a: int, b: int, correlation: float, freedom: float) -> Difference:
        """From the two intervals and their correlation, with Student's allowance for few rows. The test agrees."""
        interval = square_and_add(self._interval(a), self._interval(b), correlation, self.method)
        found = interval._replace(bounds=lambda z: interval.bounds(student_reach(z, freedom))).at(self.level)
        if found.note:
            return Difference(found.value, note=found.note)
        z = normal_reach(z_at_zero(interval, student_reach(normal_quantile(self.level), freedom)), freedom)
        return Difference(found.value, found.low, found.high, found.se, z, normal_p(z))

    def _wald(self, value: float, variance: float) -> Difference:
        """DeLong's test as pROC gives it."""
        if not variance > 1e-30:
            return Difference(value, note="No test: DeLong's variance is 0; the default method gives one.")
        se = math.sqrt(variance)
        reach = normal_quantile(self.level) * se
        return Difference(value, value - reach, value + reach, se, value / se, normal_p(value / se))


class Paired(Rivals):
    """Measures of the same rows, each made row by row."""

    def __init__(self, measures: Sequence[Measure], method: str | None, level: float, draws: Draws) -> None:
        super().__init__(measures, level, draws)
        first, testable = measures[0], [member for member, measure in enumerate(measures) if not measure.refusal]
        if closed := self._closed_methods():
            offered = [*closed, BOOTSTRAP]
        else:
            has_influence = all(measure.interval for measure in measures)
            others = [BOOTSTRAP, *[INFLUENCE] * has_influence]
            offered = [*[MCNEMAR] * (first.hits() is not None), *others[:: -1 if first.prefers_influence else 1]]
        self.method = choose_method(method, offered, first.metric)
        if self.method == BOOTSTRAP and testable:
            self._resample(testable)
        self._influences = {member: measures[member].influence() for member in testable}

    def difference(self, a: int, b: int) -> Difference:
        one, other, value = self.measures[a], self.measures[b], self.measures[a].value - self.measures[b].value
        alike = not value and np.array_equal(one.outcomes(), other.outcomes())  # type: ignore[arg-type]
        if alike and not one.of_calls:
            return Difference(0.0, 0.0, 0.0, 0.0, 0.0, 1.0, "The two rank every row alike.")
        first, second = (self._influences[member] for member in (a, b))
        if self.method == BOOTSTRAP:
            correlation = _resampled_correlation(self._resampled[a], self._resampled[b])
        else:
            assert first is not None and second is not None
            if self.method == WALD:
                return self._wald(value, one.variance(first - second))
            correlation = _correlation(*map(one.variance, (first, second, first - second)))
        if (
            one.of_calls
            and first is not None
            and correlation > 0
            and (scale := 2 * self._interval(a).se * self._interval(b).se)
        ):
            # As in Newcombe's (1998) paired interval: one row more is taken to differ, so agreement is never certain.
            correlation = max(correlation - _one_row(one, first) * _one_row(other, second) / scale, 0.0)
        found = self._joined(a, b, correlation, min(one.freedom, other.freedom))
        if self.method in self._closed_methods() and first is not None:
            found = found._replace(delong_p=self._wald(value, one.variance(first - second)).p_value)
        if self.method == MCNEMAR:
            z, p = mcnemar(one.design, np.subtract(one.hits(), other.hits(), dtype=np.int8))  # type: ignore[arg-type]
            found = found._replace(z=z, p_value=p)
        return found._replace(note=found.note or "The two call every row alike.") if alike else found


class Unpaired(Rivals):
    """Measures of groups. They are independent, unless a cluster has rows in several."""

    def __init__(
        self,
        measures: Sequence[Measure],
        design: Design,
        places: Callable[[int], Any],
        method: str | None,
        level: float,
    ) -> None:
        """`places` gives the rows of `design` that a member has."""
        super().__init__(measures, level, Draws())
        self.method = choose_method(method, self._closed_methods() or [NEWCOMBE], measures[0].metric)
        self._totals = {}
        for member, measure in enumerate(measures):
            if not measure.interval:
                self._resample([member])
            if design.cluster is not None and not measure.refusal:
                self._totals[member] = self._by_cluster(measure, design.on_host(), places(member))

    @staticmethod
    def _by_cluster(measure: Measure, design: Design, places: Array) -> Array:
        if (own := measure.influence()) is None:
            raise InputError(
                f"{measure.metric.name} declares no influence, so clustered groups cannot be compared on it."
            )
        influence = np.zeros(len(design))
        influence[places] = own
        return design.totals(influence)

    def difference(self, a: int, b: int) -> Difference:
        one, other, correlation = self._interval(a), self._interval(b), 0.0
        if self._totals:
            first, second = self._totals[a], self._totals[b]
            correlation = _correlation(*(float((terms**2).sum()) for terms in (first, second, first - second)))
        if self.method != WALD:
            return self._joined(a, b, correlation, 2 * min(self.measures[a].freedom, self.measures[b].freedom))
        found = self._wald(one.value - other.value, one.se**2 + other.se**2 - 2 * correlation * one.se * other.se)
        if found.note:
            return found
        sizes = [self.measures[member].units for member in (a, b)]
        p_value, reach = welch((one.se**2, other.se**2), sizes, found.z, self.level)
        return found._replace(low=found.value - reach * found.se, high=found.value + reach * found.se, p_value=p_value)


def _one_row(measure: Measure, influence: Array) -> float:
    """About the most that the call on one row changes the metric."""
    weights = measure.design.sample_weight
    return float(np.ptp(influence if weights is None else influence * weights))


def _correlation(one: float, other: float, of_difference: float) -> float:
    """From the variances of two estimates and of their difference."""
    scale = 2 * math.sqrt(one) * math.sqrt(other)
    return min(max((one + other - of_difference) / scale, -1.0), 1.0) if scale else 0.0


def _resampled_correlation(one: Array, other: Array) -> float:
    both = np.isfinite(one) & np.isfinite(other)
    if np.count_nonzero(both) < 3:
        return 0.0
    one, other = one[both] - one[both][0], other[both] - other[both][0]  # so that a constant has no variance at all
    return _correlation(float(one.var()), float(other.var()), float((one - other).var()))
