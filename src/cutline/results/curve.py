"""The counts and every metric along many thresholds."""

from collections.abc import Iterable, Iterator, Sequence
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np

from cutline.arrays import Floats, by_spans
from cutline.counting.coarse import coarsen
from cutline.counting.samples import Sample
from cutline.counting.tally import SLICE_ROWS
from cutline.errors import InputError, plural
from cutline.intervals.table_samples import AtThreshold
from cutline.objects import lazy
from cutline.render import frames
from cutline.render.model import Notes, Paragraph, Report, Statistic, brief
from cutline.render.view import View
from cutline.results.counts import ALONG, Counts, keyed
from cutline.results.result import Metrics, attributes, listed
from cutline.results.table import statistics_of
from cutline.stats.count_metric import CountMetric
from cutline.stats.counts import CELLS, TwoByTwo
from cutline.stats.keys import MetricLike
from cutline.stats.metric import declared
from cutline.stats.thresholds import counts_at, read_threshold

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl
    from numpy.typing import NDArray

MOST_IN_A_TABLE = 10_000  # each threshold's intervals are worked out alone


class Curve(Counts[Floats]):
    """Arrays with one entry a threshold: `threshold`, `tp`, `fp`, `fn`, `tn`, and each metric, such as `recall`.

    Every entry is exact. Where thresholds were passed over, `thinned` is true and `notes` says so.
    """

    threshold: "NDArray[Any]"  # in the scores' own dtype
    thinned: bool
    _sample: Sample | None  # where weights or clusters make intervals need more than the counts

    def __len__(self) -> int:
        return len(self.threshold)

    @property
    def notes(self) -> list[str]:
        return [f"Thinned to {len(self):,} thresholds; the counts at those are exact."] if self.thinned else []

    def roc(self) -> tuple[Floats, Floats]:
        """Fall-out and recall, from the (0, 0) of flagging nobody."""
        return np.append(0.0, self.fallout), np.append(0.0, self.recall)

    @lazy
    def _values(self) -> dict[CountMetric, Floats]:
        return {}

    def read(self, metric: CountMetric) -> Floats:
        def of_span(span: slice) -> Floats:
            return metric(TwoByTwo(self.tp[span], self.fp[span], self.positives, self.negatives))

        if not metric.exact:  # a user's function may look along the whole curve
            return metric(self)
        values = (
            self._values[metric] if metric in self._values else by_spans(of_span, len(self), np.float64, SLICE_ROWS)
        )
        return self._values.setdefault(metric, values) if metric.is_declared else values

    def _columns(self, metrics: Metrics) -> frames.Columns:
        chosen = keyed(declared(CountMetric) if metrics is None else listed(metrics) or [], CountMetric)
        return attributes(self, "threshold", *CELLS) | {key: self.read(metric) for key, metric in chosen.items()}

    def to_dict(self, metrics: Metrics = None) -> dict[str, list[Any]]:
        """The thresholds, the counts and these metrics, by default all."""
        return frames.as_lists(self._columns(metrics))

    def to_pandas(self, metrics: Metrics = None) -> "pd.DataFrame":
        return frames.as_pandas(self._columns(metrics))

    def to_polars(self, metrics: Metrics = None) -> "pl.DataFrame":
        return frames.as_polars(self._columns(metrics))

    def statistics(self, metrics: Sequence[MetricLike] | None, view: View) -> Iterator[Statistic]:
        if len(self) > MOST_IN_A_TABLE:
            raise InputError(
                f"a table of {len(self):,} thresholds with intervals is past the limit of {MOST_IN_A_TABLE:,}. "
                "Take curve(most=1000) first, or to_pandas() for the values alone."
            )
        chosen = keyed(metrics or ALONG, CountMetric)
        for index, threshold in enumerate(self.threshold.tolist()):
            counts = self.entry(index)
            sampled = {"sampled": AtThreshold(counts, self._sample, threshold)} if self._sample else {}
            yield from statistics_of(Counts.of(counts, **sampled), chosen, threshold=threshold)

    def report(self, view: View) -> Report:
        grid = self.entries_grid("Threshold", lambda index: str(self.threshold[index]).removesuffix(".0"))
        return brief("Curve", Paragraph(f"Curve of {plural(len(self), 'threshold')}"), grid, Notes(self.notes))


def curve_of(sample: Sample, thresholds: Iterable[float | None] | None, most: int | None) -> Curve:
    tally = sample.tally
    most = tally.most_gathered if most is None else most
    if thresholds is not None:
        if not isinstance(thresholds, Iterable):
            raise InputError(f"thresholds is {thresholds!r}, but must be a list. For one threshold, use at().")
        typed = [read_threshold(threshold) for threshold in thresholds]
        threshold, (tp, fp) = np.array(typed), counts_at(tally, typed)
    elif most is None:
        threshold, tp, fp = tally.gather(lambda part: (part.threshold, part.tp[1:], part.fp[1:]))
    elif isinstance(most, Integral) and most >= 16:
        coarse = coarsen(tally, most)
        threshold, tp, fp = coarse.threshold, coarse.tp[1:], coarse.fp[1:]
    else:
        raise InputError(f"most is {most!r}, but must be a whole number from 16.")
    thinned = thresholds is None and most is not None and len(threshold) < tally.extent.distinct
    kept = sample if tally.weighted or sample.clustered else None
    counts = TwoByTwo(tp, fp, tally.positives, tally.negatives)
    return Curve.of(counts, threshold=threshold, thinned=thinned, _sample=kept)
