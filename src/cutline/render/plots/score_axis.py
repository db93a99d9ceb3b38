"""Where a score lies along an axis, whatever the scores are like: skewed, infinite, huge or all the same."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, MaxNLocator

from cutline.arrays import Array
from cutline.stats.counts import TwoByTwo

TAIL = 0.005  # of each class, which may lie beyond the ends of the axis


class ScoreAxis:
    """Runs from `low` to `high`. It shows (score - offset) / unit, or else the score's logarithm.

    Infinite scores, and outliers that would squeeze the rest into a sliver, are drawn at the ends.
    """

    def __init__(self, thresholds: Array, curve: TwoByTwo[Array]) -> None:
        finite = np.isfinite(thresholds)
        scores = thresholds[finite].tolist() or [0]
        least, most = min(scores), max(scores)
        self.offset, self.unit, self.logarithmic = 0, 1.0, False
        size = max(abs(least), abs(most))
        if 0 < most - least < 1e-9 * size:  # the axis has too few digits to tell these apart
            self.offset = least
        elif size and not 1e-100 < size < 1e100:  # near where floats overflow
            self.unit = 10.0 ** max(-300, math.floor(math.log10(size)))
        self.whole = self.unit == 1 and all(score == int(score) for score in scores)
        places = self._shown(scores)
        self.low, self.high = places.min(), places.max()
        if len(scores) > 20:
            self._fit(curve, finite, places)
        self.clipped = not finite.all() or bool(np.ptp(self._shown(scores)) > self.high - self.low)
        if self.low == self.high:
            self.low, self.high = (self.low + side * max(0.5, abs(self.low) / 1e6) for side in (-1, 1))

    def _fit(self, curve: TwoByTwo[Array], finite: Array, places: Array) -> None:
        def central(share: Array, tail: float) -> Array:
            return places[np.minimum(np.searchsorted(share[finite], [tail, 1 - tail]), len(places) - 1)]

        core = np.concatenate([central(rate, TAIL) for rate in (curve.recall, curve.fallout) if rate[-1] > 0])
        low, high = core.min(), core.max()
        bulk = central(curve.flagged_share, 0.1)
        if self.low >= 0 and bulk.min() > 0 and not self.offset and bulk.max() < high / 20:
            self.logarithmic = True
            self.low, self.high = np.log10([max(places[places > 0].min(), low / 10, bulk.min() / 1e4), self.high])
            self.high = min(self.high, math.log10(high) + 1)
        elif 0 < high - low < (self.high - self.low) / 4:
            margin = (high - low) / 10
            self.low, self.high = max(self.low, low - margin), min(self.high, high + margin)

    def _shown(self, scores: Iterable[Any]) -> Array:
        places = np.array([score - self.offset for score in scores], float) / self.unit  # exact for huge integers
        with np.errstate(divide="ignore"):
            return np.log10(np.maximum(places, 0)) if self.logarithmic else places

    def place(self, scores: Iterable[Any]) -> Array:
        return np.clip(self._shown(scores), self.low, self.high)

    def score(self, place: float) -> Any:
        """The score that lies at a place, to the digits that were meant: an edge at 0.3 is not 0.30000000000000004."""
        shown = float(f"{(10**place if self.logarithmic else place) * self.unit:.14g}")
        return self.offset + (round(shown) if self.offset and self.whole and shown.is_integer() else shown)

    def edges(self, bins: int) -> Array:
        """Round edges for about so many bins. Whole scores get bins of whole width, so that none is favoured."""
        locator = MaxNLocator(bins, steps=[1, 2, 5, 10], integer=self.whole and not self.logarithmic)
        edges = np.array(locator.tick_values(self.low, self.high))
        return edges[(edges > self.low - (step := edges[1] - edges[0])) & (edges < self.high + step)]

    def label(self, ax: Axes, noun: str) -> None:
        if self.logarithmic:
            ax.xaxis.set_major_locator(MaxNLocator(6, integer=True))
            ax.xaxis.set_major_formatter(FuncFormatter(_power_of_ten))
        else:
            ax.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], integer=self.whole))
        shift = f" {'−' if self.offset > 0 else '+'} {abs(self.offset)}" if self.offset else ""
        remarks = [f"in units of {self.unit:g}"] * (self.unit != 1) + ["log scale"] * self.logarithmic
        remarks += ["extremes at the ends"] * self.clipped
        ax.set_xlabel(f"{noun}{shift}" + (f" ({', '.join(remarks)})" if remarks else ""))


def _power_of_ten(exponent: float, _: object) -> str:
    return f"{10**exponent:.4g}"
