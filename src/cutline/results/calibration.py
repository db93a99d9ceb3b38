"""The predicted beside the observed share of positives, in bins."""

from collections.abc import Iterator, Sequence

import numpy as np

from cutline.errors import InputError
from cutline.formatting import count, number, percent
from cutline.render.model import Cell, Grid, Report, Statistic, as_count, brief
from cutline.render.view import View
from cutline.results.counts import ends
from cutline.results.result import Result
from cutline.stats.keys import MetricLike
from cutline.stats.risks import Bins

TITLES = {"rows": "Rows", "predicted": "Mean predicted", "observed": "Share positive"}


class Calibration(Result, Bins):
    """For each bin `low <= probability < high`: its `rows`, their mean probability, and the share that is positive."""

    def _name(self, index: int) -> str:
        return f"{self.low[index]:.4g} to {self.high[index]:.4g}"

    def statistics(self, metrics: Sequence[MetricLike] | None, view: View) -> Iterator[Statistic]:
        if metrics:
            raise InputError(
                "bins have only their rows and two shares. Take other metrics from the evaluation's table."
            )
        for index in range(len(self.rows)):
            for key, title in TITLES.items():
                yield Statistic(
                    {"bin": self._name(index)},
                    key,
                    title,
                    getattr(self, key)[index].item,
                    write=count if key == "rows" else number,
                )

    def report(self, view: View) -> Report:
        def row(index: int) -> list[Cell]:
            rows, *shares = (getattr(self, key)[index].item() for key in TITLES)
            return [self._name(index), as_count(rows), *(share if rows else "" for share in shares)]

        report = brief("Calibration", Grid(["Probability", *TITLES.values()], ends(len(self.rows), row, whole=20)))
        return report._replace(finding=self._finding() if view.page else "")

    def _finding(self) -> str:
        gaps = abs(self.predicted - self.observed)
        widest, mean = int(np.nanargmax(gaps)), np.nansum(gaps * self.rows) / self.rows.sum()
        return (
            f"On average, a bin's probability is {number(mean)} away from its share of positives. The gap is widest "
            f"from {self._name(widest)}, whose {count(self.rows[widest].item())} rows are given "
            f"{percent(self.predicted[widest])} and are {percent(self.observed[widest])} positive."
        )
