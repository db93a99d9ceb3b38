"""A curve with its pointwise band, as numbers."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from cutline.arrays import Floats
from cutline.counting.samples import Sample
from cutline.errors import InputError, listing
from cutline.formatting import percent
from cutline.intervals.bands import Limits, benefit_band, rate_band
from cutline.intervals.convention import read_level
from cutline.intervals.interval import Estimate
from cutline.render import frames
from cutline.render.model import Cell, Grid, Report, Statistic, brief
from cutline.render.view import View
from cutline.results.counts import ends
from cutline.results.result import Result, attributes
from cutline.stats.counts import TwoByTwo
from cutline.stats.keys import MetricLike
from cutline.stats.probabilities import require_probabilities
from cutline.stats.terms import worded
from cutline.stats.thresholds import counts_at

MOST_POINTS = 10_000


def _of_benefit(sample: Sample, risks: Floats, level: float) -> Limits:
    require_probabilities(tally := sample.tally, "a decision curve")
    counts = TwoByTwo(*counts_at(tally, risks.tolist()), tally.positives, tally.negatives)
    return benefit_band(sample, tally, risks, counts, level)


def _of_rates(of: Any, given: Any, sample: Sample, at: Floats, level: float) -> Limits:
    return rate_band(sample, sample.tally, of, given, at, level)


class Kind(NamedTuple):
    along: str
    metric: str
    limits: Any
    undefined_at: int | None = None


KINDS = {
    "roc": Kind("fallout", "recall", partial(_of_rates, TwoByTwo.recall, TwoByTwo.fallout)),
    "pr": Kind("recall", "precision", partial(_of_rates, TwoByTwo.precision, TwoByTwo.recall), 0),
    "decision": Kind("risk", "net_benefit", _of_benefit, 1),
}


class Band(frames.Tabular, Result):
    """Arrays with one entry a point: `at`, and there the curve's `value` with its interval from `low` to `high`.

    Each interval holds its own point with the chance `level`. The band holds the whole curve less often.
    """

    at: Floats
    value: Floats
    low: Floats
    high: Floats
    level: float
    method: str
    notes: list[str]
    _sample: Sample
    _kind: str
    _se: Floats

    def __init__(self, sample: Sample, kind: str, at: Any, level: float | None) -> None:
        if kind not in KINDS:
            raise InputError(f"there is no band for {kind!r}; the curves that have one are {listing(list(KINDS))}.")
        level = read_level(level)
        limits = KINDS[kind].limits(sample, _read_places(at, KINDS[kind]), level)
        notes = [limits.note or "The band is pointwise: it holds the whole curve less often."]
        vars(self).update(attributes(limits, "at", "value", "low", "high", "method"), level=level, notes=notes)
        vars(self).update(_sample=sample, _kind=kind, _se=limits.se)

    def __len__(self) -> int:
        return len(self.at)

    @property
    def _columns(self) -> frames.Columns:
        return {KINDS[self._kind].along: self.at, KINDS[self._kind].metric: self.value} | attributes(
            self, "low", "high"
        )

    def _estimate(self, index: int) -> Estimate:
        value, low, high, se = (column.item(index) for column in (self.value, self.low, self.high, self._se))
        return Estimate(value, low, high, se, self.level, self.method)

    def statistics(self, metrics: Sequence[MetricLike] | None, view: View) -> Iterator[Statistic]:
        along, metric, *_ = KINDS[self._kind]
        if metrics:
            raise InputError(f"this band has only its {metric}. Take other metrics from the evaluation's table.")
        by_level = {self.level: self}

        def estimate(index: int, level: float) -> Estimate:
            if level not in by_level:
                by_level[level] = Band(self._sample, self._kind, self.at, level)
            return by_level[level]._estimate(index)

        for index, place in enumerate(self.at.tolist()):
            value = partial(self.value.item, index)
            yield Statistic({along: place}, metric, _title(metric), value, partial(estimate, index))

    def report(self, view: View) -> Report:
        def row(index: int) -> list[Cell]:
            return [f"{self.at[index]:.4g}", self._estimate(index)]

        titles, footnote = [*map(_title, KINDS[self._kind][:2])], f"Brackets hold {percent(self.level)} intervals."
        return brief("Band", Grid(titles, ends(len(self), row, whole=20), footnote), notes=self.notes)


def _title(name: str) -> str:
    return worded(name.replace("fallout", "fall-out").replace("_", " ").capitalize())


def _read_places(given: Any, kind: Kind) -> Floats:
    """By default, every hundredth."""
    try:
        at = np.arange(1, 100) / 100 if given is None else np.array(given, np.float64, ndmin=1)
    except (TypeError, ValueError):
        raise InputError(f"at is {given!r}, but must list values of the {kind.along}, such as [0.1, 0.2].") from None
    if at.ndim > 1 or not 1 <= len(at) <= MOST_POINTS:
        raise InputError(f"at must be one list of 1 to {MOST_POINTS:,} values of the {kind.along}.")
    if (wrong := ~((at >= 0) & (at <= 1)) | (at == kind.undefined_at)).any():
        but = "" if kind.undefined_at is None else f", and the {kind.metric} is undefined at {kind.undefined_at}"
        raise InputError(f"at holds {at[wrong][0]:g}, but the {kind.along} runs from 0 to 1{but}.")
    return at
