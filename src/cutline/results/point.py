"""The counts at one threshold of an evaluation."""

import os
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from cutline.arrays import Array, Values, to_host
from cutline.counting.units import Units
from cutline.objects import lazy
from cutline.stats.costs import Cost
from cutline.stats.counts import Counts, cell_codes
from cutline.stats.metric import CountMetric
from cutline.stats.thresholds import Threshold, flags, squares_at

if TYPE_CHECKING:
    from cutline.results.evaluation import Evaluation
    from cutline.results.rule import Rule


class Point(Counts):
    """Every metric of `Counts` at `threshold`. A threshold of None flags nobody."""

    evaluation: "Evaluation"
    threshold: Threshold

    @classmethod
    def _on(cls, evaluation: "Evaluation", threshold: Threshold, tp: Values, fp: Values, **more: Any) -> Self:
        totals = evaluation.positives, evaluation.negatives
        return cls._of(tp, fp, *totals, evaluation=evaluation, threshold=threshold, **more)

    @property
    def rule(self) -> "Rule":
        """The threshold, the direction and the positive class, without the sample."""
        from cutline.results.rule import Rule

        return Rule(self.threshold, self.evaluation.direction, self.evaluation.pos_label)

    @lazy
    def threshold_text(self) -> str:
        """The threshold as printed. Typed back in, it flags the same rows."""
        return "nobody" if self.threshold is None else str(self.threshold).removesuffix(".0")

    def predict(self, scores: Any) -> Array:
        """Whether each score is flagged, as booleans."""
        return self.rule.predict(scores)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the cut as a small JSON file, for `load_cut`."""
        self.rule.save(path)

    def plot(self, kind: str = "confusion", **options: Any) -> Any:
        """Draw the confusion matrix; or another plot of the evaluation, such as `"roc"`, with this point marked."""
        from cutline.render.plots import plot_point

        return plot_point(self, kind, **options)

    @lazy
    def squares(self) -> Counts:
        tally = self.evaluation.tally
        return squares_at(tally, self.threshold) if tally.weighted else self

    def _flags(self, scores: Array) -> Array:
        """Which of the evaluation's own scores are flagged."""
        tally = self.evaluation.tally
        return flags(to_host(scores), self.threshold, tally.score_type, tally.direction)

    @property
    def _clustered(self) -> bool:  # type: ignore[override]
        return self.evaluation._cluster is not None

    def _cell_rows(self) -> tuple[Units, Array]:
        return self._kept_cell_rows

    @lazy
    def _kept_cell_rows(self) -> tuple[Units, Array]:
        rows = self.evaluation.tally.rows("this interval")
        cells = cell_codes(to_host(rows.positive), self._flags(rows.scores))
        return Units.of(len(cells), rows, self.evaluation._cluster), cells

    def _prices(self, cost: Cost) -> tuple[Array, Array]:
        evaluation = self.evaluation
        return cost.of_rows(evaluation.tally.rows("a cost with one value a row"), evaluation._kept, evaluation._index)

    def _row_costs(self, cost: Cost) -> Array:
        prices = self._prices(cost)
        return np.where(self._cell_rows()[1] < 2, *prices)

    def _read(self, metric: CountMetric) -> Values:
        if isinstance(metric, Cost) and metric.by_row:
            return float(self._row_costs(metric).sum())
        return metric(self)
