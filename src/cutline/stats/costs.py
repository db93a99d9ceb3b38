"""Metrics that put a price on each kind of decision."""

import math
from collections.abc import Iterable
from functools import partial
from numbers import Real
from typing import Any

import numpy as np

from cutline.arrays import Array, Values, running_sum, to_host
from cutline.counting.tally import Rows
from cutline.errors import InputError, plural
from cutline.inputs.columns import Column, read_numbers
from cutline.inputs.design import row_weights
from cutline.inputs.gate import reordered
from cutline.stats.arithmetic import ratio
from cutline.stats.counts import CELLS, NEEDS_ROWS, Counts
from cutline.stats.metric import UNBOUNDED, CountMetric

LARGEST_PRICE = 1e50  # an interval takes the cubes of weighted prices


class Cost(CountMetric):
    """The total cost of a cut. `prices` maps each cell to a number, or to a column of one value a row."""

    def __init__(self, prices: dict[str, Any]) -> None:
        super().__init__(self._total, "Cost", best="low", bounds=UNBOUNDED, name="cost")
        self.prices = prices
        self.by_row = any(isinstance(price, Column) for price in prices.values())
        self.exact = not self.by_row

    def _total(self, counts: Counts) -> Values:
        """Total cost of the decisions made."""
        if not self.by_row:
            return sum(counts.constant(price) * getattr(counts, cell) for cell, price in self.prices.items() if price)
        if counts.spent is None:
            raise InputError(NEEDS_ROWS)
        return counts.spent

    def turnover(self, counts: Counts) -> Values:
        """The total with every gain counted as a cost."""
        return sum(abs(price) * getattr(counts.real, cell) for cell, price in self.prices.items() if price)

    def of_rows(self, rows: Rows, kept: Array | None, index: Any = None) -> tuple[Array, Array]:
        """What each row costs if it is flagged, and if not, times its weight.

        `kept` are the rows that were used, and `index` is that of the labels if they came from pandas.
        """
        for column in self.prices.values():
            if index is not None and getattr(column, "index", None) is not None and reordered(index, column.index):
                raise InputError(
                    f"the indexes of the labels and of {column.name} hold the same keys in another order. To pair "
                    "them by index, pass prices.reindex(y_true.index); by position, pass prices.to_numpy()."
                )
        positive, weights = to_host(rows.positive), row_weights(rows.counts, rows.sample_weight)
        tp, fp, fn, tn = (self._prices(cell, positive, None if kept is None else to_host(kept)) for cell in CELLS)
        prices = np.where(positive, tp, fp), np.where(positive, fn, tn)
        return prices if weights is None else (prices[0] * to_host(weights), prices[1] * to_host(weights))

    def _prices(self, cell: str, positive: Array, kept: Array | None) -> Values:
        column = self.prices[cell]
        if not isinstance(column, Column):
            return column
        given, used = len(positive if kept is None else kept), slice(None) if kept is None else kept
        if len(column.values) != given:
            raise InputError(f"{column.name} has {plural(len(column.values), 'row')}, but the labels {given:,}.")
        prices, unpriced = column.values[used], np.zeros(given, bool)
        unpriced[used] = ~np.isfinite(prices) & (positive == (cell in ("tp", "fn")))  # only one class can pay it
        if unpriced.any():
            raise InputError(f"{column.name} has {column.where(unpriced, 'missing or infinite value')}; fill it in.")
        return prices


def cost(*, tp: Any = 0, fp: Any = 0, fn: Any = 0, tn: Any = 0) -> Cost:
    """The metric: the total cost of a cut, to be minimized. Each price is a number, or one value a row.

    A gain is a negative cost. With `sample_weight` or `counts`, a row's cost is multiplied by its weight.
    """
    prices = {cell: _read_price(cell, price) for cell, price in zip(CELLS, (tp, fp, fn, tn))}
    if not any(prices.values()):
        raise InputError("every cost is 0; give at least one, as in cost(fp=1, fn=20).")
    return Cost(prices)


def _read_price(cell: str, price: Any) -> Any:
    if isinstance(price, Real):
        if not abs(float(price)) <= LARGEST_PRICE:
            raise InputError(f"the cost of {cell} is {price!r}, but must be finite, and at most {LARGEST_PRICE:g}.")
        return float(price)
    if isinstance(price, str):
        raise InputError(f"the cost of {cell} is the text {price!r}; pass a number, or the column itself.")
    column = read_numbers(price, f"the cost of {cell}")
    column.values = to_host(column.values).astype(np.float64)
    if column.missing is not None:
        column.values[to_host(column.missing)] = math.nan
    if (huge := np.isfinite(column.values) & (abs(column.values) > LARGEST_PRICE)).any():
        raise InputError(f"{column.name} has {column.where(huge, 'price')}, past {LARGEST_PRICE:g}; use a larger unit.")
    return column


def row_cost_among(metrics: Iterable[CountMetric]) -> Cost | None:
    """The cost with one value a row, if there is one."""
    costs = {metric for metric in metrics if isinstance(metric, Cost) and metric.by_row}
    if len(costs) > 1:
        raise InputError("a search can hold only one cost with a value a row; add the two up.")
    return costs.pop() if costs else None


def total_at_each_cut(if_flagged: Array, if_not: Array) -> Array:
    """From the costs at each score, the total at each cut, flagging nobody first. Nothing is subtracted."""
    return running_sum(if_flagged) + running_sum(if_not[..., ::-1])[..., ::-1]


def net_benefit(risk: float) -> CountMetric:
    """The metric of decision curves (Vickers and Elkin, 2006), for someone who would act from a probability `risk`."""
    if not (isinstance(risk, Real) and 0 <= risk < 1):
        raise InputError(f"risk is {risk!r}, but must be a probability below 1.")
    title = f"Net benefit at {risk:g}"
    declared = CountMetric(partial(benefit_at, float(risk)), title, bounds=(-math.inf, 1), name="net_benefit")
    declared.description = "True positives a row, less false positives priced at the odds of the risk."
    return declared


def benefit_at(risk: Values, counts: Counts) -> Values:
    risk = counts.constant(risk)
    return ratio(counts.tp * (1 - risk) - counts.fp * risk, counts.total * (1 - risk))
