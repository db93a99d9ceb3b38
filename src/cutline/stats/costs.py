"""Metrics that put a price on each kind of decision."""

import math
from functools import partial
from numbers import Real
from typing import Any, cast

import numpy as np

from cutline.arrays import Array, Values, beside, on_device, running_sum, to_host
from cutline.counting.ordered import Ordered
from cutline.counting.samples import Sample
from cutline.errors import InputError, plural
from cutline.inputs.columns import Column, read_amounts
from cutline.inputs.gate import shared_index
from cutline.inputs.labels import plain_number
from cutline.objects import lazy
from cutline.stats.arithmetic import ratio
from cutline.stats.count_metric import CountMetric
from cutline.stats.counts import CELLS, TwoByTwo
from cutline.stats.metric import UNBOUNDED, key_with

LARGEST_PRICE = 1e50  # an interval takes the cubes of weighted prices


class Cost(CountMetric):
    """The total cost of a cut, where `prices` maps each cell to a number."""

    has_key = False

    def __init__(self, prices: dict[str, Any]) -> None:
        traits: dict[str, Any] = {"best": "low", "bounds": UNBOUNDED, "is_total": True}
        super().__init__(self._total, "Cost", name="cost", description="Total cost of the decisions made.", **traits)
        self.prices = prices

    def _total(self, counts: TwoByTwo[Any]) -> Values:
        return sum(counts.constant(price) * getattr(counts, cell) for cell, price in self.prices.items() if price)

    def magnitude(self, counts: TwoByTwo[Any]) -> Values | None:
        return sum(abs(price) * getattr(counts.in_floats, cell) for cell, price in self.prices.items() if price)


class CostByRow(Cost):
    """Some prices are columns, so it has a value only once it is `on` a sample."""

    exact = False

    def _total(self, counts: TwoByTwo[Any]) -> Values:
        raise InputError("a cost with one value a row needs the rows: use it on a cut of the same evaluation.")

    def magnitude(self, counts: TwoByTwo[Any]) -> None:
        return None

    def on(self, sample: Sample) -> CountMetric:
        return PricedRows(self.prices, sample)


class PricedRows(CostByRow):
    """A cost by row on one sample. The counts at a cut tell which cut it is, and so what it costs."""

    def __init__(self, prices: dict[str, Any], sample: Sample) -> None:
        super().__init__(prices)
        self.sample = sample
        self._rows, self.design = sample.with_rows("a cost with one value a row")
        tp, fp, fn, tn = (self._of_rows(cell) for cell in CELLS)
        # What each row costs if it is flagged, and if not, times its weight.
        self.if_flagged = self.design.weigh(np.where(self._rows.positive, tp, fp))
        self.if_not = self.design.weigh(np.where(self._rows.positive, fn, tn))

    def on(self, sample: Sample) -> CountMetric:
        return self if sample is self.sample else super().on(sample)

    def _of_rows(self, cell: str) -> Values:
        column, positive, index = self.prices[cell], self._rows.positive, self.design.index
        if not isinstance(column, Column):
            return column
        if index is not None and column.index is not None and len(index) == len(column.index):
            labels = Column(positive, "y_true")
            labels.index = index
            shared_index([labels, column])
        kept = self.design.kept
        given, used = (len(positive), slice(None)) if kept is None else (kept.shape[0], to_host(kept))
        if len(column.values) != given:
            raise InputError(f"{column.name} has {plural(len(column.values), 'row')}, but the labels {given:,}.")
        prices, unpriced = column.values[used], np.zeros(given, bool)
        unpriced[used] = ~np.isfinite(prices) & (positive == (cell in ("tp", "fn")))  # only one class can pay it
        if unpriced.any():
            raise InputError(f"{column.name} has {column.where(unpriced, 'missing or infinite value')}; fill it in.")
        return prices

    @lazy
    def _curve(self) -> tuple[Array, Array, Array]:
        """The true and false positives and the total at each cut, flagging nobody first."""
        tally = self.sample.tally
        ranks = Ordered.of(tally, self._rows).ranks()
        tp, fp = (np.append(0, n) for n in tally.gather(lambda part: (part.tp[1:], part.fp[1:])))
        return tp, fp, total_at_each_cut(np.bincount(ranks, self.if_flagged), np.bincount(ranks, self.if_not))

    def __call__(self, counts: TwoByTwo[Any]) -> Values:
        if on_device(counts.tp):
            return beside(counts.tp, self(counts.on_host()))
        tp, fp, totals = self._curve
        found = totals[np.maximum(tp.searchsorted(counts.tp), fp.searchsorted(counts.fp))]
        return found if found.ndim else found.item()


def cost(*, tp: Any = 0, fp: Any = 0, fn: Any = 0, tn: Any = 0) -> CountMetric:
    """The metric: the total cost of a cut, to be minimized. Each price is a number, or one value a row.

    A gain is a negative cost. With `sample_weight` or `counts`, a row's cost is multiplied by its weight.
    """
    prices = {cell: _read_price(cell, price) for cell, price in zip(CELLS, (tp, fp, fn, tn))}
    if not any(prices.values()):
        raise InputError("every cost is 0; give at least one, as in cost(fp=1, fn=20).")
    return (CostByRow if any(isinstance(price, Column) for price in prices.values()) else Cost)(prices)


def _read_price(cell: str, price: Any) -> Any:
    if isinstance(price := plain_number(price), Real):
        if not abs(float(price)) <= LARGEST_PRICE:
            raise InputError(f"the cost of {cell} is {price!r}, but must be finite, and at most {LARGEST_PRICE:g}.")
        return float(price)
    if isinstance(price, str):
        raise InputError(f"the cost of {cell} is the text {price!r}; pass a number, or the column itself.")
    column = read_amounts(price, f"the cost of {cell}")
    column.values = to_host(column.values).astype(np.float64)
    if column.missing is not None:
        column.values[to_host(column.missing)] = math.nan
    if (huge := np.isfinite(column.values) & (abs(column.values) > LARGEST_PRICE)).any():
        raise InputError(f"{column.name} has {column.where(huge, 'price')}, past {LARGEST_PRICE:g}; use a larger unit.")
    return column


def total_at_each_cut(if_flagged: Array, if_not: Array) -> Array:
    """From the costs at each score, the total at each cut, flagging nobody first. Nothing is subtracted."""
    return running_sum(if_flagged) + running_sum(if_not[..., ::-1])[..., ::-1]


def net_benefit(risk: float) -> CountMetric:
    """The metric of decision curves (Vickers and Elkin, 2006), for someone who would act from a probability `risk`."""
    risk = cast(float, plain_number(risk))
    if not (isinstance(risk, Real) and 0 <= risk < 1):
        raise InputError(f"risk is {risk!r}, but must be a probability below 1.")
    return CountMetric(
        partial(benefit_at, float(risk)),
        f"Net benefit at {risk:g}",
        name=key_with("net_benefit", risk),
        description="True positives a row, less false positives priced at the odds of the risk.",
        bounds=(-math.inf, 1),
        default_threshold=float(risk),
    )


def benefit_at(risk: Values, counts: TwoByTwo[Any]) -> Values:
    risk = counts.constant(risk)
    return ratio(counts.tp * (1 - risk) - counts.fp * risk, counts.total * (1 - risk))
