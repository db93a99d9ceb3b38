"""What a cut will give on new data, which is less than it gives on the rows that chose it.

Each resample chooses the cut again, and finds it worse on the rows left out than on the whole sample. A multiple of
that shortfall is taken off the cut's own counts. Reading the pooled counts themselves would describe the resamples'
thresholds and not this one, which matters for every metric that is not level around the cut.
"""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from cutline.arrays import Array, Values
from cutline.counting.coarse import coarsen
from cutline.objects import lazy
from cutline.stats.bootstrap import Draws
from cutline.stats.cost_intervals import PoissonTotal
from cutline.stats.costs import Cost, row_cost_among
from cutline.stats.count_intervals import cells_of, one_table, table_design_effect, table_interval
from cutline.stats.counts import Counts
from cutline.stats.estimate import Estimate, Interval, effective_rows
from cutline.stats.metric import CountMetric, UserMetric
from cutline.stats.out_of_bag import out_of_bag
from cutline.stats.resamplers import Cells, Groups
from cutline.stats.search import gains
from cutline.stats.thresholds import Threshold

if TYPE_CHECKING:
    from cutline.results.cut import Cut

METHOD = "out-of-bag"
MOST_THRESHOLDS = 1024
MOST_FOR_FUNCTIONS = 256  # a user's function may have to be called once for each table
MOST_RESAMPLES = 20_000  # each keeps what it left out
FEWEST_CUTS = 10  # with fewer resamples that had a cut, there is no estimate
IN_BAG = 0.632  # the share of the rows that a resample draws
SMALL_SAMPLE_ROWS = 2  # chosen by simulation: see `Resampling._multiples`
MULTIPLES = np.linspace(0, 3, 301)


@dataclass(frozen=True, repr=False)
class Expected(Estimate):
    """An estimate for new data, and the range in which the cut fell when it was chosen again on resamples.

    An end of the range is None where it is the cut that flags nobody, and NaN where there is no estimate.
    """

    threshold_low: Threshold = math.nan
    threshold_high: Threshold = math.nan


def undefined(level: float, reason: str) -> Expected:
    return Expected(math.nan, math.nan, math.nan, math.nan, level, METHOD, f"Undefined: {reason}.")


def smaller_class(cut: "Cut") -> tuple[float, str]:
    """Its effective number of rows, and its name."""
    rows = map(effective_rows, (cut.positives, cut.negatives), cut.evaluation.tally.squares)
    return min(zip(rows, ("positives", "negatives")))


class _Total(NamedTuple):
    """A count or a cost: at the cut; and at the resamples' cuts, pooled over the rows left out and over all rows."""

    apparent: float
    unseen: float
    seen: float

    def corrected(self, multiple: Values) -> Values:
        return self.apparent + multiple * (self.unseen - self.seen)


class Resampling:
    """One set of resamples of a cut, which all its metrics share. `by_rows` is for clusters and costs by row."""

    def __init__(self, cut: "Cut", by_rows: bool, draws: Draws) -> None:
        self.cut, self.resamples = cut, draws.resamples
        metrics = [cut.objective, *(floor.metric for floor in cut.floors)]
        most = MOST_FOR_FUNCTIONS if any(isinstance(metric, UserMetric) for metric in metrics) else MOST_THRESHOLDS
        self.whole = coarsen(cut.evaluation.tally, most, near=(cut.tp, cut.fp))
        self._searched_cost, rng = row_cost_among(metrics), np.random.default_rng(draws.seed)
        self._costs: dict[Cost, _RowCost] = {}
        self.groups: Groups | None = None
        if by_rows:
            evaluation = cut.evaluation
            rows = evaluation.tally.rows("resampling clusters or costs by row")
            self.groups = Groups(rows, evaluation._cluster, self.whole.threshold, evaluation.direction, rng)
            self.groups.spent = self._row_cost(self._searched_cost).table if self._searched_cost else None
        source = self.groups or Cells(self.whole)
        self.bags = out_of_bag(source, len(self.whole), cut.objective, cut._conditions, draws.resamples, rng)

    def expected(self, metric: CountMetric, level: float) -> Expected:
        """The interval spans the closed forms at the corrected counts and at the hopeful ones."""
        if len(self.bags.chosen) < FEWEST_CUTS:
            unmet = self.bags.without_cut >= FEWEST_CUTS
            few = "too few rows" if self.cut.evaluation._cluster is None else "too few clusters"
            return undefined(level, "almost no resample has a cut that meets the floors" if unmet else few)
        cost = row_cost_among([metric])
        found, hopeful = (each.at(level) for each in (self._of_row_cost(cost) if cost else self._of_counts(metric)))
        low, high = min(found.low, hopeful.low), max(found.high, hopeful.high)
        note = " ".join(filter(None, [found.note, *self._notes()])) or None
        return Expected(found.value, low, high, found.se, level, METHOD, note, *self._range(level))

    @lazy
    def _counts(self) -> list[_Total]:
        """The true and the false positives."""
        cut, whole, measured = self.cut, self.whole, self.bags.measured
        return [
            _Total(apparent, flagged.sum() / left.sum() * total, (running[self.bags.chosen] * left).sum() / left.sum())
            for apparent, running, total, flagged, left in zip(
                (cut.tp, cut.fp), (whole.tp, whole.fp), (cut.positives, cut.negatives), measured[:2], measured[2:]
            )
        ]

    def _table(self, tp: Values, fp: Values, spent: Values | None = None) -> Counts:
        positives, negatives = float(self.cut.positives), float(self.cut.negatives)
        return Counts._of(np.clip(tp, 0, positives), np.clip(fp, 0, negatives), positives, negatives, spent=spent)

    @lazy
    def _multiples(self) -> tuple[float, float]:
        """How many shortfalls to take off for the estimate, and for the hopeful end of its interval.

        As many as bring the objective to its pooled out-of-bag value. A resample chooses on fewer distinct rows,
        which tells in a small class, so that value is moved a little toward the apparent one. The hopeful end is
        Efron's .632 blend. Where a floor holds the cut back, the objective is not level around it either.
        """
        cut = self.cut
        if cut.threshold is None:
            return 0.0, 0.0  # it flags nobody on any data
        if cut.floors and self._held_back():
            return 1.0, 0.0
        totals = [*self._counts, *([self._spent(self._searched_cost)] if self._searched_cost else [])]
        pull = min(SMALL_SAMPLE_ROWS / smaller_class(cut)[0], 1 - IN_BAG)
        pooled = self._table(*(np.array([(1 - pull) * total.unseen + pull * total.apparent]) for total in totals))
        tried = self._table(*(total.corrected(MULTIPLES) for total in totals))
        with np.errstate(invalid="ignore"):
            gaps = abs(cut.objective(tried) - cut.objective(pooled))
        multiple = float(MULTIPLES[np.nanargmin(gaps)]) if np.isfinite(gaps).any() else 1.0
        return multiple, IN_BAG * multiple

    def _held_back(self) -> bool:
        """Whether a threshold that fails the floors has a better objective than the cut."""
        cut, whole = self.cut, self.whole
        spent = self._row_cost(self._searched_cost).table.sum(axis=0) if self._searched_cost else None
        curve = Counts._of(whole.tp, whole.fp, whole.positives, whole.negatives, spent=spent)
        sign = 1 if cut.objective.best == "high" else -1
        cost = row_cost_among([cut.objective])
        own = sign * (self._row_cost(cost).total.paid if cost else cut.objective(cut))
        gain = gains(cut.objective, (), curve, sign)
        return bool(((gain > own) & ~np.isclose(gain, own, rtol=1e-9, atol=0)).any())

    def _of_counts(self, metric: CountMetric) -> list[Interval]:
        cells, squares = cells_of(self.cut), cells_of(self.cut.squares)
        of_class = np.tile((squares[:2] + squares[2:]) / (cells[:2] + cells[2:]), 2)
        row_weight = np.divide(squares, cells, out=of_class, where=squares * cells > 0)
        effect = table_design_effect(self.cut, metric)
        tables = (cells_of(self._table(*(total.corrected(each) for total in self._counts))) for each in self._multiples)
        return [table_interval(one_table(cells, cells * row_weight), metric, effect) for cells in tables]

    def _row_cost(self, cost: Cost) -> "_RowCost":
        assert self.groups is not None
        if cost not in self._costs:
            self._costs[cost] = _RowCost.of(cost, self.cut, self.groups)
        return self._costs[cost]

    def _spent(self, cost: Cost) -> _Total:
        assert self.groups is not None
        priced, left_out, sizes = self._row_cost(cost), self.bags.left_out, self.groups.sizes
        spent, left = priced.table[:, self.bags.chosen].T, left_out @ sizes
        unseen = (spent * left_out).sum() / left.sum() * sizes.sum()
        return _Total(priced.total.paid, unseen, (spent.sum(axis=1) * left).sum() / left.sum())

    def _of_row_cost(self, cost: Cost) -> list[Interval]:
        priced, spent = self._row_cost(cost), self._spent(cost)
        return [priced.total.interval(max(float(spent.corrected(each)), priced.least)) for each in self._multiples]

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


class _RowCost(NamedTuple):
    table: Array  # what each group costs at each threshold
    total: PoissonTotal  # at the cut
    least: float  # the total if every row were called the cheaper way

    @classmethod
    def of(cls, cost: Cost, cut: "Cut", groups: Groups) -> "_RowCost":
        prices = cut._prices(cost)
        return cls(groups.totals(*prices), PoissonTotal.of(*cut._cell_rows(), *prices), np.minimum(*prices).sum())
