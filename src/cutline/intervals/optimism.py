"""What a cut will give on new data, which is less than it gives on the rows that chose it.

Each resample chooses the cut again, and finds it worse on the rows left out than on the whole sample. A multiple of
that shortfall is taken off the cut's own counts. Reading the pooled counts themselves would describe the resamples'
thresholds and not this one, which matters for every metric that is not level around the cut.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from cutline.arrays import Array, Values
from cutline.counting.tally import Tally
from cutline.inputs.design import effective_size
from cutline.intervals.costs import RowCostMeasure
from cutline.intervals.interval import Estimate, Interval, has_two, undefined
from cutline.intervals.out_of_bag import RowBags, bags_around, needs_rows, out_of_bag
from cutline.intervals.resampling import Draws
from cutline.intervals.table_samples import AtThreshold, TableSample
from cutline.intervals.tables import TableMeasure, table_interval
from cutline.objects import lazy
from cutline.stats.costs import PricedRows
from cutline.stats.count_metric import CountMetric
from cutline.stats.counts import TwoByTwo
from cutline.stats.ranking import class_sizes
from cutline.stats.search import Condition, gains
from cutline.stats.thresholds import Threshold

METHOD = "out-of-bag"
MOST_RESAMPLES = 20_000  # each keeps what it left out
RESAMPLED_THRESHOLDS = 1_000_000
FEWEST_CUTS = 10  # with fewer resamples that had a cut, there is no estimate
FEWEST_ON_A_SIDE = 2.5  # rows, for a share of that side
IN_BAG = 0.632  # the share of the rows that a resample draws
SMALL_SAMPLE_ROWS, LEAST_PULL = 2, 0.2  # chosen by simulation: see `_Resamples._multiples`
MULTIPLES = np.linspace(0, 3, 301)


@dataclass(frozen=True, repr=False)
class Expected(Estimate):
    """An estimate for new data, and the range in which the cut fell when it was chosen again on resamples.

    An end of the range is None where it is the cut that flags nobody, and NaN where there is no estimate.
    """

    threshold_low: Threshold = math.nan
    threshold_high: Threshold = math.nan


def no_expectation(level: float, reason: str) -> Expected:
    return Expected(math.nan, math.nan, math.nan, math.nan, level, METHOD, f"Undefined: {reason}.")


class _Total(NamedTuple):
    """A count or a cost: at the cut; and at the resamples' cuts, pooled over the rows left out and over all rows."""

    apparent: float
    unseen: float
    seen: float

    def corrected(self, multiple: Values) -> Values:
        return self.apparent + multiple * (self.unseen - self.seen)


def usual_resamples(tally: Tally, searched: Sequence[CountMetric]) -> int:
    """Enough for the range of the cut to hold still. Few thresholds lie far apart, but are quick to resample."""
    if not all(metric.takes_arrays for metric in searched):
        return 199
    return min(max(RESAMPLED_THRESHOLDS // tally.extent.distinct, 999), 9999)


class Optimism:
    """How much better a cut looks than it is, from resamples that all its metrics share."""

    def __init__(self, cut: AtThreshold, objective: CountMetric, conditions: Sequence[Condition], draws: Draws) -> None:
        self._cut, self._objective, self._conditions, self.draws = cut, objective, conditions, draws
        self._resamples: dict[bool, _Resamples] = {}

    def expected(self, metric: CountMetric, level: float) -> Expected:
        found = self._resampled(metric)
        return no_expectation(level, found) if isinstance(found, str) else found.expected(metric, level)

    def tables(self) -> list[TwoByTwo[Any]] | None:
        """The cut's counts corrected in full, and in part. None where the rows are too few to tell."""
        found = self._resampled(self._objective)
        return None if isinstance(found, str) else found.tables

    @property
    def details(self) -> list[str]:
        """The part of its estimates' notes that is only about the method."""
        return [detail for found in self._resamples.values() for detail in found.details]

    def _resampled(self, metric: CountMetric) -> "_Resamples | str":
        """Or why there are too few of them."""
        cut = self._cut
        rows, name = min(zip(class_sizes(cut.sample.tally), ("positives", "negatives")))
        if not has_two(rows):  # a class needs a row in the bag and another out of it
            return f"fewer than two {name}"
        by_row = needs_rows(cut.sample, [metric, self._objective], self._conditions)
        if by_row not in self._resamples:
            self._resamples[by_row] = _Resamples(cut, self._objective, self._conditions, self.draws, by_row)
        found = self._resamples[by_row]
        if len(found.out.chosen) >= FEWEST_CUTS:
            return found
        if found.out.without_cut >= FEWEST_CUTS:
            return "almost no resample has a cut that meets the floors"
        return "too few clusters" if cut.clustered else "too few rows"


class _Resamples:
    def __init__(
        self, cut: AtThreshold, objective: CountMetric, conditions: Sequence[Condition], draws: Draws, by_row: bool
    ) -> None:
        self.cut, self.objective, self.conditions, self.draws = cut, objective, conditions, draws
        self.tally = cut.sample.tally
        self.whole, self.bags = bags_around(cut, objective, conditions, draws, by_row)
        self.out = out_of_bag(self.bags, len(self.whole), objective, conditions, draws)

    def expected(self, metric: CountMetric, level: float) -> Expected:
        """The interval spans the closed forms at the counts corrected in full, and at those corrected in part."""
        if self._rests_on_one_row(metric):
            return no_expectation(level, "too few rows lie on one side of the cut to tell")
        intervals = self._of_row_cost(metric) if isinstance(metric, PricedRows) else self._of_counts(metric)
        full, partial = (each.at(level) for each in intervals)
        low, high = min(full.low, partial.low), max(full.high, partial.high)
        note = " ".join(filter(None, [full.note, *self._notes()])) or None
        return Expected(full.value, low, high, full.se, level, METHOD, note, *self._range(level))

    def _rests_on_one_row(self, metric: CountMetric) -> bool:
        """Whether the metric, like precision, is a share of one side of the cut, where hardly a row would be left."""
        if isinstance(metric, PricedRows):
            return False
        cells, squares = self.cut.counts.as_cells(), self.cut.squares
        sides = (slice(2), self._table(0.0, 0.0)), (slice(2, 4), self._table(math.inf, math.inf))
        return any(
            0 < effective_size(cells[side].sum(), squares[side].sum()) < FEWEST_ON_A_SIDE
            and math.isnan(metric(empty.entry(())))
            for side, empty in sides
        )

    @lazy
    def _counts(self) -> list[_Total]:
        """The true and the false positives."""
        cut, whole, measured = self.cut.counts, self.whole, self.out.measured
        return [
            _Total(apparent, flagged.sum() / left.sum() * total, (running[self.out.chosen] * left).sum() / left.sum())
            for apparent, running, total, flagged, left in zip(
                (cut.tp, cut.fp), (whole.tp, whole.fp), (cut.positives, cut.negatives), measured[:2], measured[2:]
            )
        ]

    def _spent(self, cost: PricedRows) -> _Total:
        assert isinstance(self.bags, RowBags)
        left_out, sizes = self.out.left_out, self.bags.sizes
        spent, left = self.bags.costs(cost)[:, self.out.chosen].T, left_out @ sizes
        unseen = (spent * left_out).sum() / left.sum() * sizes.sum()
        return _Total(RowCostMeasure(self.cut, cost).value, unseen, (spent.sum(axis=1) * left).sum() / left.sum())

    def _table(self, tp: Values, fp: Values) -> TwoByTwo[Any]:
        positives, negatives = float(self.tally.positives), float(self.tally.negatives)
        return TwoByTwo(np.clip(tp, 0, positives), np.clip(fp, 0, negatives), positives, negatives)

    @lazy
    def _multiples(self) -> tuple[float, float]:
        """How many shortfalls to take off for the estimate, and for the optimistic end of its interval.

        As many as bring the objective to its pooled out-of-bag value. A resample chooses on fewer distinct rows,
        which tells in a small class, so that value is moved a little toward the apparent one. The optimistic end is
        Efron's .632 blend. Where a floor holds the cut back, the objective is not level around it either.
        """
        objective = self.objective
        if self.cut.threshold is None:
            return 0.0, 0.0  # it flags nobody on any data
        if self.conditions and self._held_back():
            return 1.0, 0.0
        totals = [self._spent(objective)] if isinstance(objective, PricedRows) else self._counts

        def value(*found: Array) -> Array:
            return found[0] if len(found) == 1 else objective(self._table(*found))

        pull = min(max(SMALL_SAMPLE_ROWS / min(class_sizes(self.tally)), LEAST_PULL), 1 - IN_BAG)
        with np.errstate(invalid="ignore"):
            pooled = value(*(np.array([(1 - pull) * total.unseen + pull * total.apparent]) for total in totals))
            gaps = abs(value(*(total.corrected(MULTIPLES) for total in totals)) - pooled)
        multiple = float(MULTIPLES[np.nanargmin(gaps)]) if np.isfinite(gaps).any() else 1.0
        return multiple, IN_BAG * multiple

    @lazy
    def tables(self) -> list[TwoByTwo[Any]]:
        return [self._table(*(total.corrected(each) for total in self._counts)).entry(()) for each in self._multiples]

    def _held_back(self) -> bool:
        """Whether a threshold that fails the floors has a better objective than the cut."""
        objective, whole = self.objective, self.whole
        gain = gains(objective, (), TwoByTwo(whole.tp, whole.fp, whole.positives, whole.negatives), objective.sign)
        own = objective.sign * objective(self.cut.counts)
        return bool(((gain > own) & ~np.isclose(gain, own, rtol=1e-9, atol=0)).any())

    def _of_counts(self, metric: CountMetric) -> list[Interval]:
        cells, squares = self.cut.counts.as_cells(), self.cut.squares
        of_class = np.tile((squares[:2] + squares[2:]) / (cells[:2] + cells[2:]), 2)
        row_weight = np.divide(squares, cells, out=of_class, where=squares * cells > 0)
        design_effect = TableMeasure(self.cut, metric, math.nan).design_effect

        def interval(counts: TwoByTwo[Any]) -> Interval:
            found = table_interval(TableSample(counts, counts.as_cells() * row_weight), metric, design_effect)
            return found if found.value == found.value else undefined(found.value, METHOD, counts.why_undefined())

        return [*map(interval, self.tables)]

    def _of_row_cost(self, cost: PricedRows) -> list[Interval]:
        total, spent = RowCostMeasure(self.cut, cost).total, self._spent(cost)
        least = np.minimum(cost.if_flagged, cost.if_not).sum()  # if every row were called the cheaper way
        return [total.interval(max(float(spent.corrected(each)), least)) for each in self._multiples]

    def _range(self, level: float) -> list[Threshold]:
        ordered, beyond = np.sort(self.out.chosen), int((len(self.out.chosen) - 1) * (1 - level) / 2)
        ends = [self._end(side[: 2 * beyond + 1]) for side in (ordered, ordered[::-1])]
        return ends[::-1] if self.tally.direction == "higher" else ends

    def _end(self, outermost: Array) -> Threshold:
        """The mean of the middle half of these cuts. Their median would jump from score to score with the seed."""
        middle = outermost[len(outermost) // 4 : len(outermost) - len(outermost) // 4]
        scores, median = self.whole.threshold[middle - 1], middle[len(middle) // 2]
        if middle.all() and scores.dtype.kind == "f" and middle[0] != middle[-1] and np.isfinite(scores).all():
            return float((scores.astype(np.float64) / len(scores)).sum())
        return self.whole.threshold[median - 1].item() if median else None

    @property
    def details(self) -> list[str]:
        kept, distinct = len(self.whole), self.tally.extent.distinct
        return [f"Resampled on a tally coarsened to {kept:,} of {distinct:,} thresholds."] * (kept < distinct)

    def _notes(self) -> list[str]:
        notes = self.details
        if self.out.without_cut:
            notes.append(f"No cut met the floors in {self.out.without_cut:,} of {self.draws.resamples:,} resamples.")
        return notes
