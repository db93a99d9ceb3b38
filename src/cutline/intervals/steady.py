"""The steady cut: the median of the best cuts of resamples.

The plain optimum follows the noise of a flat objective. The mean of the resamples' cuts does badly where the
objective has two peaks, and the median does not.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cutline.arrays import Array
from cutline.counting.samples import Sample
from cutline.intervals.out_of_bag import bags_around, needs_rows
from cutline.intervals.resampling import Draws, redraw
from cutline.intervals.table_samples import AtThreshold
from cutline.stats.count_metric import CountMetric
from cutline.stats.guarantees import walked
from cutline.stats.search import Condition, Optimum, search

RESAMPLES = 101


class Steady(NamedTuple):
    cut: Optimum
    spread: float  # the larger share of a class that lies between the quartiles of the resamples' cuts


def steady_cut(sample: Sample, best: Optimum, objective: CountMetric, conditions: Sequence[Condition]) -> Steady:
    """Of the cuts that meet the conditions on the whole sample, the nearest to that median. `best` is one of them."""
    draws, by_row = Draws(RESAMPLES), needs_rows(sample, [objective], conditions)
    whole, bags = bags_around(AtThreshold(best.counts, sample, best.threshold), objective, conditions, draws, by_row)

    def ranks(times: Array) -> Array:
        """Halfway from the last score that a resample flags to the next that it holds, since all those cuts tie."""
        chosen = bags.choose(times, objective, conditions)
        flagged = chosen.tp + chosen.fp
        following = (flagged <= np.take_along_axis(flagged, chosen.entry[:, None], axis=1)).sum(axis=1)
        return np.where(chosen.entry, (chosen.entry + following) // 2, 0)[chosen.found & chosen.both_classes]

    if not len(found := np.sort(redraw(bags.rows, draws, 2 * len(whole), ranks))):
        return Steady(best, 0.0)
    lower, median, upper = found[np.arange(1, 4) * (len(found) - 1) // 4]
    spread = max((n[upper] - n[lower]) / n[-1] for n in (whole.tp, whole.fp))
    target = (whole.tp[median] + whole.fp[median]).item()
    distance = CountMetric(lambda counts: abs(counts.tp + counts.fp - target), "", best="low", bounds=(0, np.inf))
    nearest = search(sample.tally, distance, walked(conditions, sample.tally)) or best
    return Steady(Optimum(nearest.threshold, nearest.counts), float(spread))
