"""Choose the cut again in each resample, and measure it on the rows that the resample left out.

The counts left out are pooled over all resamples, so that a metric is computed once and not averaged.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cutline.arrays import Array
from cutline.stats.counts import Counts
from cutline.stats.metric import CountMetric, UserMetric
from cutline.stats.resamplers import Cells, Drawn, Groups
from cutline.stats.search import Condition, gains

STACK_CELLS = 1 << 15  # resamples are searched in stacks that fit the cache


class OutOfBag(NamedTuple):
    """Of the resamples that had a cut: its entry in the tally (0 flags nobody), and what was left out."""

    chosen: Array
    left_out: Array
    measured: Array  # tp, fp, positives and negatives, one resample a column
    without_cut: int  # resamples that held both classes, but no threshold that met the floors


def out_of_bag(
    source: Cells | Groups,
    thresholds: int,
    objective: CountMetric,
    conditions: Sequence[Condition],
    resamples: int,
    rng: np.random.Generator,
) -> OutOfBag:
    """Resamples that lack a class, in the bag or out of it, are passed over."""
    chosen, left_out, measured, without_cut = [], [], [], 0
    stack = max(STACK_CELLS // thresholds, 16)
    for start in range(0, resamples, stack):
        drawn = source.draw(min(stack, resamples - start), rng)
        entry, found = _choose(drawn, objective, conditions)
        left = source.measure(drawn.left_out, entry)
        both_classes = (drawn.tp[:, -1] > 0) & (drawn.fp[:, -1] > 0) & (left[2:] > 0).all(axis=0)
        used = both_classes & found
        chosen.append(entry[used])
        left_out.append(drawn.left_out[used])
        measured.append(left[:, used])
        without_cut += int((both_classes & ~found).sum())
    return OutOfBag(np.concatenate(chosen), np.concatenate(left_out), np.hstack(measured), without_cut)


def _choose(drawn: Drawn, objective: CountMetric, conditions: Sequence[Condition]) -> tuple[Array, Array]:
    """The best entry of each resample, and whether it has one, by the rules of `search`."""
    totals = [running[:, -1:] for running in (drawn.tp, drawn.fp)]
    if any(isinstance(metric, UserMetric) for metric in (objective, *(each.metric for each in conditions))):
        totals = [np.broadcast_to(total, drawn.tp.shape) for total in totals]  # it may be called table by table
    counts = Counts._of(drawn.tp, drawn.fp, *totals, spent=drawn.spent)
    gain = gains(objective, conditions, counts, 1 if objective.best == "high" else -1)
    observed = np.where((drawn.tp + drawn.fp > 0) & (gain == gain), gain, -np.inf)
    entry = observed.argmax(axis=1)
    top = observed[np.arange(len(entry)), entry]
    nobody = gain[:, 0] > top
    return np.where(nobody, 0, entry), nobody | (top > -np.inf)
