"""Floors that must hold in each group, as one condition on the cuts of all the rows."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from cutline.arrays import Array, Values, beside, to_host
from cutline.counting.samples import Samples
from cutline.counting.tally import Slice, Tally
from cutline.stats.counts import TwoByTwo, counts_of
from cutline.stats.guarantees import walked
from cutline.stats.search import Condition, nobody_flagged
from cutline.stats.thresholds import Threshold, counts_at


class Turns(NamedTuple):
    """Whether some conditions hold for flagging nobody, and the scores at which that turns, the most positive first."""

    at_first: bool
    scores: list[Threshold]

    @classmethod
    def of(cls, tally: Tally, conditions: Sequence[Condition]) -> "Turns":
        ready = walked(conditions, tally)

        def runs(part: Slice) -> list[Array]:
            allowed = np.all([to_host(each.holds(counts_of(part))) for each in ready], axis=0)
            starts = np.flatnonzero(np.append(True, allowed[1:] != allowed[:-1]))
            return [allowed[starts], to_host(part.threshold)[starts]]

        at_first = all(each.holds(nobody_flagged(tally)) for each in ready)
        allowed, scores = map(np.concatenate, zip(*tally.map(runs)))
        return cls(at_first, scores[allowed != np.append(at_first, allowed[:-1])].tolist())


class InEachGroup:
    """A group's counts change only at its own scores, so its floors allow whole stretches of the pooled cuts."""

    def __init__(
        self, samples: Samples, pooled: Tally, conditions: Sequence[Sequence[Condition]], turns: Sequence[Turns]
    ) -> None:
        self.samples, self.conditions = samples, conditions
        self.metric = min((each.metric for each in conditions[0]), key=lambda metric: metric.takes_arrays)
        tp, fp = counts_at(pooled, [score for group in turns for score in group.scores])
        failing = np.concatenate([np.resize([1, -1] if one.at_first else [-1, 1], len(one.scores)) for one in turns])
        order = np.lexsort((fp, tp))
        self._tp, self._fp = tp[order], fp[order]
        self._allowed = np.cumsum([sum(not group.at_first for group in turns), *failing[order]]) == 0

    def holds(self, counts: TwoByTwo[Any]) -> Values:
        if not hasattr(counts.tp, "shape"):
            return self._at(counts.tp, counts.fp).item()
        return beside(counts.tp, self._at(to_host(counts.tp), to_host(counts.fp)))

    def _at(self, tp: Values, fp: Values) -> Array:
        return self._allowed[np.minimum(self._tp.searchsorted(tp, "right"), self._fp.searchsorted(fp, "right"))]
