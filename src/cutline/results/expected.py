"""What a cut will give on new data, which is less than it gives on the rows that chose it."""

import math
from dataclasses import dataclass
from numbers import Integral
from typing import TYPE_CHECKING

import numpy as np

from cutline.arrays import Array, steps
from cutline.counting.coarse import coarsen
from cutline.errors import InputError
from cutline.objects import lazy
from cutline.stats.costs import Cost, row_cost_among
from cutline.stats.count_intervals import cells_of, table_design_effect, table_interval
from cutline.stats.counts import CELLS, Counts
from cutline.stats.estimate import Estimate, effective_rows, normal_quantile
from cutline.stats.metric import CountMetric, UserMetric
from cutline.stats.out_of_bag import out_of_bag
from cutline.stats.resamplers import Cells, Groups
from cutline.stats.thresholds import Threshold

if TYPE_CHECKING:
    from cutline.results.cut import Cut

METHOD = "out-of-bag"
MOST_THRESHOLDS = 1024
MOST_FOR_FUNCTIONS = 256  # a user's function may have to be called once for each table
MOST_RESAMPLES = 20_000
FEWEST_RESAMPLES = 20
LEFT_OUT = math.exp(-1)  # the share of the rows that a resample does not draw: 0.368


@dataclass(frozen=True, repr=False)
class Expected(Estimate):
    """An estimate for new data, and the range in which the cut fell when it was chosen again on resamples.

    An end of the range is None where it is the cut that flags nobody, and NaN where there is no estimate.
    """

    threshold_low: Threshold = math.nan
    threshold_high: Threshold = math.nan


def check_resamples(resamples: int, seed: int) -> None:
    if not (isinstance(resamples, Integral) and FEWEST_RESAMPLES <= resamples <= MOST_RESAMPLES):
        raise InputError(
            f"resamples is {resamples!r}, but must be a whole number from {FEWEST_RESAMPLES} to {MOST_RESAMPLES:,}."
        )
    if not (isinstance(seed, Integral) and seed >= 0):
        raise InputError(f"seed is {seed!r}, but must be a whole number from 0.")


class Resampling:
    """One set of resamples of a cut, which all its metrics share. `by_rows` is for clusters and costs by row."""

    def __init__(self, cut: "Cut", by_rows: bool, resamples: int, seed: int) -> None:
        self.cut, self.resamples = cut, resamples
        metrics = [cut.objective, *(floor.metric for floor in cut.floors)]
        most = MOST_FOR_FUNCTIONS if any(isinstance(metric, UserMetric) for metric in metrics) else MOST_THRESHOLDS
        self.whole = coarsen(cut.evaluation.tally, most, near=(cut.tp, cut.fp))
        rng = np.random.default_rng(seed)
        self.source = source = self._grouped(row_cost_among(metrics), rng) if by_rows else Cells(self.whole)
        self.bags = out_of_bag(source, len(self.whole), cut.objective, cut._conditions, resamples, rng)

    def _grouped(self, cost: Cost | None, rng: np.random.Generator) -> Groups:
        evaluation = self.cut.evaluation
        rows = evaluation.tally.rows("resampling clusters or costs by row")
        groups = Groups(rows, evaluation._cluster, self.whole.threshold, evaluation.direction, rng)
        if cost is not None:
            groups.spent = groups.totals(*cost.of_rows(groups.rows, evaluation._kept))
        return groups

    def expected(self, metric: CountMetric, level: float) -> Expected:
        if len(self.bags.chosen) < min(FEWEST_RESAMPLES, self.resamples // 2):
            unmet = self.bags.without_cut >= FEWEST_RESAMPLES // 2
            return undefined(level, "almost no resample has a cut that meets the floors" if unmet else "too few rows")
        if isinstance(metric, Cost) and metric.by_row:
            estimate = self._of_row_costs(metric, level)
        else:
            estimate = self._of_counts(metric, level)
        note = " ".join(filter(None, [estimate.note, *self._notes()])) or None
        return Expected(
            estimate.value, estimate.low, estimate.high, estimate.se, level, METHOD, note, *self._range(level)
        )

    def _of_counts(self, metric: CountMetric, level: float) -> Estimate:
        """The interval spans the closed forms at the pooled counts and at Efron's (1983) .632 blend of them."""
        effect = table_design_effect(self.cut, metric)
        pooled, apparent = self._pooled, np.array([cells_of(self.cut), cells_of(self.cut.squares)])
        blended = (1 - LEFT_OUT) * pooled + LEFT_OUT * apparent
        cautious, hopeful = (table_interval(_table(*each), metric, effect).at(level) for each in (pooled, blended))
        low, high = min(cautious.low, hopeful.low), max(cautious.high, hopeful.high)
        return Estimate(cautious.value, low, high, cautious.se, level, METHOD, cautious.note)

    @lazy
    def _pooled(self) -> Array:
        """The four counts left out, rescaled to the sample's classes; and their squared weights."""
        whole, (tp, fp, positives, negatives) = self.whole, self.bags.measured.sum(axis=1)
        rates, totals = np.minimum([tp / positives, fp / negatives], 1), [whole.positives, whole.negatives]
        cells = np.concatenate([rates * totals, (1 - rates) * totals])
        unflagged = np.cumsum(np.bincount(self.bags.chosen, minlength=len(whole) + 1))[:-1] / len(self.bags.chosen)
        weights, squares = (
            np.array([(share * column).sum() for share in (1 - unflagged, unflagged) for column in by_class])
            for by_class in ((steps(whole.tp), steps(whole.fp)), whole.squared_weights())
        )
        return np.array([cells, cells * np.divide(squares, weights, out=np.ones(4), where=weights > 0)])

    def _of_row_costs(self, cost: Cost, level: float) -> Estimate:
        """A score interval whose variance grows with the total, as it does where a few large costs make it up."""
        groups, left_out = self.source, self.bags.left_out
        assert isinstance(groups, Groups)
        if_flagged, if_not = cost.of_rows(groups.rows, self.cut.evaluation._kept)
        spent = groups.totals(if_flagged, if_not)[:, self.bags.chosen].T
        each = (spent * left_out).sum() / (groups.sizes * left_out).sum()
        residuals = (spent - each * groups.sizes)[left_out]
        count = len(groups.sizes)
        variance, third = (float((residuals**power).mean()) * count * count / (count - 1) for power in (2, 3))
        seen = third / variance if variance else 0.0
        stakes = abs(if_flagged - if_not)
        repeats = 1 if groups.rows.counts is None else groups.rows.counts
        unseen = float((stakes * stakes / repeats).sum() / stakes.sum()) if stakes.any() else 0.0
        value, z = float(each * groups.sizes.sum()), normal_quantile(level)
        low, high = (
            value + z * z * growth / 2 + side * z * math.sqrt(variance + (z * growth / 2) ** 2)
            for side, growth in ((-1, seen), (1, max(seen, unseen)))
        )
        cheapest = float(np.minimum(if_flagged, if_not).sum())
        return Estimate(value, max(low, min(cheapest, value)), high, math.sqrt(variance), level, METHOD)

    def _range(self, level: float) -> list[Threshold]:
        ordered, beyond = np.sort(self.bags.chosen), int((len(self.bags.chosen) - 1) * (1 - level) / 2)
        ends = [self.whole.threshold[entry - 1].item() if entry else None for entry in ordered[[beyond, -1 - beyond]]]
        return ends[::-1] if self.cut.evaluation.direction == "higher" else ends

    def _notes(self) -> list[str]:
        notes, distinct = [], self.cut.evaluation.tally.extent.distinct
        if len(self.whole) < distinct:
            notes.append(f"Resampled on a tally coarsened to {len(self.whole):,} of {distinct:,} thresholds.")
        if self.bags.without_cut:
            notes.append(f"No cut met the floors in {self.bags.without_cut:,} of {self.resamples:,} resamples.")
        return notes


def why_too_few(cut: "Cut") -> str | None:
    """A class needs a row in the bag and another out of it."""
    tally = cut.evaluation.tally
    for name, weight, squares in zip(("positives", "negatives"), (tally.positives, tally.negatives), tally.squares):
        if effective_rows(weight, squares) <= 1 + 1e-9:
            return f"fewer than two {name}"
    return None


def undefined(level: float, reason: str) -> Expected:
    return Expected(math.nan, math.nan, math.nan, math.nan, level, METHOD, f"Undefined: {reason}.")


def _table(cells: Array, squares: Array) -> Counts:
    table, squared = (Counts(**dict(zip(CELLS, np.maximum(values, 0).tolist()))) for values in (cells, squares))
    vars(table)["squares"] = squared
    return table
