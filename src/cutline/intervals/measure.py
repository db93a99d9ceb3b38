"""One metric of one sample, and its estimate. This is the only place that chooses an interval's method."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import TypedDict, Unpack

from cutline.arrays import Array
from cutline.errors import InputError, listing
from cutline.intervals.convention import is_classic, read_level, refuse_classic
from cutline.intervals.interval import Basis, Estimate, Interval
from cutline.intervals.resampling import BOOTSTRAP, Draws, Resampled, percentile_estimate, resample
from cutline.objects import lazy
from cutline.stats.metric import Metric

CLASSIC = ("delong", "exact", "log", "logit", "wald")  # the forms that `intervals="classic"` takes
NO_CLASSIC = "The classic interval is undefined here, so this is the default one."


class DrawOptions(TypedDict, total=False):
    resamples: int
    seed: int


class Measure(Resampled):
    """A subclass gives `design`, `read` for resamples, and if it can a `closed_form` and the rows' `influence`."""

    metric: Metric
    value: float
    averaged: Metric | None = None  # the metric of each member, if this is their mean
    freedom = math.inf  # the degrees of freedom of its variance, where the interval does not allow for them
    of_calls = False  # whether it counts decisions, so that one row moves it by a whole step
    prefers_influence = False  # whether a comparison takes its correlation from the influences, unless told

    def closed_form(self) -> Interval | None:
        """The default interval, or one whose note says why there can be none. With None, it is bootstrapped."""
        return None

    @lazy
    def interval(self) -> Interval | None:
        return self.closed_form()

    @property
    def refusal(self) -> str | None:
        """Why no method can give an interval."""
        return self.interval.note if self.interval else None

    @property
    def units(self) -> float:
        """The independent rows or clusters."""
        return self.design.units

    @property
    def basis(self) -> Basis:
        return Basis(self.metric.title, self.design.sample_weight is not None, self.design.cluster is not None)

    def other_forms(self) -> Mapping[str, Callable[[Interval], Interval]]:
        """Closed forms that can be asked for by name. Each is made from the default one."""
        return {}

    def influence(self) -> Array | None:
        """What a unit of each row's weight adds to the value. It needs a measure that was made row by row."""
        return None

    def variance(self, influence: Array) -> float:
        return self.design.variance(influence)

    def outcomes(self) -> Array | None:
        """A code for each row. Two models whose codes are equal cannot be told apart."""
        return self.cells

    def hits(self) -> Array | None:
        """For a proportion of rows that no prediction changes: those that count toward it, for McNemar's test."""
        return None


def estimate(
    measure: Measure, level: float | None = None, method: str | None = None, **options: Unpack[DrawOptions]
) -> Estimate:
    """The value with its interval: by `method`, or else in closed form, or else by the bootstrap."""
    level, basis = read_level(level), measure.basis
    if method is None and not options and is_classic():
        refuse_classic(basis.weighted, basis.clustered)
        found = replace(_classic(measure, level), basis=basis)
    else:
        found = replace(_by_method(measure, level, method, options), basis=basis)
    return Draws(**options).noted_in(found) if found.method == BOOTSTRAP else found


def _classic(measure: Measure, level: float) -> Estimate:
    """The textbook's interval. Where there is none, the default one, whose `method` says so."""
    method = next((name for name in measure.other_forms() if name in CLASSIC), None)
    found = _by_method(measure, level, method, {})
    if method and math.isnan(found.low) and not measure.refusal:
        return _by_method(measure, level, None, {}).noting(NO_CLASSIC)
    return found


def _by_method(measure: Measure, level: float, method: str | None, options: DrawOptions) -> Estimate:
    if unknown := [name for name in options if name not in DrawOptions.__annotations__]:
        raise InputError(f"estimate() has no {unknown[0]}=; it takes level=, method=, resamples= and seed=.")
    draws, default, others = Draws(**options), measure.interval, measure.other_forms()
    method = choose_method(method, [*([default.method, *others] if default else []), BOOTSTRAP], measure.metric)
    if options and method != BOOTSTRAP and not measure.refusal:
        raise InputError("resamples= and seed= are for method='bootstrap'. The default is a closed form.")
    if default and (default.note or method == default.method):
        return default._replace(method=method).at(level)
    if default and method in others:
        return others[method](default).at(level)
    return percentile_estimate(measure.value, resample([measure], draws)[0], level)


def choose_method(method: str | None, offered: Sequence[str], metric: Metric) -> str:
    """`method`, or by default the first of those offered."""
    if method is not None and method not in offered:
        raise InputError(f"{metric.name} has no method {method!r}; it has {listing(list(dict.fromkeys(offered)))}.")
    return method or offered[0]
