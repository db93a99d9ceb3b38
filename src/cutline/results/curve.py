"""The counts and every metric along many thresholds."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from cutline.arrays import Array, Values, by_spans
from cutline.counting.tally import SLICE_ROWS
from cutline.stats.counts import CELLS, Counts
from cutline.stats.metric import METRICS, CountMetric, MetricLike, declared, resolve_counted

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl


class Curve(Counts):
    """Arrays with one entry a threshold: `threshold`, `tp`, `fp`, `fn`, `tn`, and each metric, such as `recall`.

    Every entry is exact. Where thresholds were passed over, `thinned` is true and `notes` says so.
    """

    threshold: Array
    thinned = False

    def __len__(self) -> int:
        return len(self.threshold)

    @property
    def notes(self) -> list[str]:
        return [f"Thinned to {len(self):,} thresholds; the counts at those are exact."] if self.thinned else []

    def roc(self) -> tuple[Array, Array]:
        """Fall-out and recall, from the (0, 0) of flagging nobody."""
        return np.append(0.0, self.fallout), np.append(0.0, self.recall)

    def to_dict(self, metrics: Iterable[MetricLike] | None = None) -> dict[str, Array]:
        """The thresholds, the counts and these metrics, by default all."""
        chosen = declared(CountMetric) if metrics is None else map(resolve_counted, metrics)
        counts = {name: getattr(self, name) for name in ("threshold", *CELLS)}
        return counts | {metric.name: self._read(metric) for metric in chosen}

    def to_pandas(self, metrics: Iterable[MetricLike] | None = None) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self.to_dict(metrics))

    def to_polars(self, metrics: Iterable[MetricLike] | None = None) -> "pl.DataFrame":
        import polars as pl

        return pl.DataFrame(self.to_dict(metrics))

    def _read(self, metric: CountMetric) -> Values:
        def of_span(span: slice) -> Array:
            return metric(Counts._of(self.tp[span], self.fp[span], self.positives, self.negatives))

        if not metric.exact:  # a user's function may look along the whole curve
            return metric(self)
        values = by_spans(of_span, len(self), np.float64, SLICE_ROWS)
        if METRICS.get(metric.name) is metric:
            vars(self).update(dict.fromkeys((metric.name, *metric.aliases), values))
        return values
