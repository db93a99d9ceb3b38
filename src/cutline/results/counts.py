"""A 2x2 table that users hold, with its intervals."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, Self, Unpack, overload

import numpy as np

from cutline.arrays import Floats, Values, all_on_host
from cutline.errors import InputError
from cutline.formatting import percent
from cutline.inputs.labels import plain_number
from cutline.intervals.convention import interval_title
from cutline.intervals.interval import Estimate
from cutline.intervals.measure import DrawOptions, Measure, estimate
from cutline.intervals.table_samples import TableSample
from cutline.intervals.tables import TableMeasure
from cutline.objects import lazy
from cutline.render.model import (
    Block,
    Cell,
    Grid,
    Notes,
    Paragraph,
    Report,
    Statistic,
    as_count,
    brief,
    value_and_bounds,
)
from cutline.render.view import View
from cutline.results import findings
from cutline.results.result import Fields, Result, attributes
from cutline.results.table import estimates_of, statistics_of
from cutline.stats.count_metric import CountMetric
from cutline.stats.counts import CELLS, TwoByTwo, V, fbeta
from cutline.stats.keys import MetricLike, by_key, resolve
from cutline.stats.metric import Kind, Metric, declared
from cutline.stats.user_metric import UserMetric

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

SHOWN = [
    resolve(key, CountMetric) for key in ("recall", "specificity", "precision", "npv", "f1", "youden", "lr+", "lr-")
]
ALONG = [resolve(key, CountMetric) for key in ("recall", "fallout", "precision", "f1")]
BY_PREVALENCE = (TwoByTwo.precision, TwoByTwo.npv)
CHOSEN_HERE = "Measured on the rows that chose the cut, so it will be worse on new data."
ENDS = 5  # rows shown at each end of a long grid


def metric_of(given: MetricLike, *kinds: type[Kind]) -> Kind:
    """The metric that a key, a metric or a user's function stands for, of the first of these kinds that has one."""
    own_function = callable(given) and not isinstance(given, Metric)
    return resolve(UserMetric(given, Counts.of) if own_function else given, *kinds)  # type: ignore[arg-type]


def keyed(given: Iterable[MetricLike], *kinds: type[Kind]) -> dict[str, Kind]:
    return by_key(metric_of(metric, *kinds) for metric in given)


def refuse_total(metric: Metric) -> None:
    """For a comparison of groups."""
    if isinstance(counted := getattr(metric, "of", metric), CountMetric) and counted.is_total:
        raise InputError(
            f"{metric.name} is a total, so it grows with the size of a group. Compare a rate, such as 'error_rate' "
            "or 'flagged_share'."
        )


class Counts(TwoByTwo[V], Result):
    """A 2x2 table, or arrays of them. Each metric is an attribute, under its name and its aliases.

    >>> Counts(tp=3, fp=1, fn=1, tn=5).recall
    0.75
    """

    chosen_here = False  # whether these very rows chose the threshold

    @overload
    def __init__(self: "Counts[float]", *, tp: float, fp: float, fn: float, tn: float) -> None: ...
    @overload
    def __init__(
        self: "Counts[Floats]", *, tp: "ArrayLike", fp: "ArrayLike", fn: "ArrayLike", tn: "ArrayLike"
    ) -> None: ...
    def __init__(self, *, tp: Any, fp: Any, fn: Any, tn: Any) -> None:
        tp, fp, fn, tn = cells = [*map(_checked, CELLS, (tp, fp, fn, tn))]
        if len({np.shape(cell) for cell in cells}) > 1:
            raise InputError("tp, fp, fn and tn must be four numbers, or four arrays of one shape.")
        super().__init__(tp, fp, tp + fn, fp + tn, fn, tn)

    @classmethod
    def of(cls, counts: TwoByTwo[Any], **more: Any) -> Self:
        """From trusted counts, with `more` of its own fields."""
        made = object.__new__(cls)
        TwoByTwo.__init__(made, *counts.parts)
        vars(made).update(more)
        return made

    def value(self, metric: MetricLike) -> V:
        """Any metric, by its key or as an object or a function."""
        return self.read(metric_of(metric, CountMetric))

    def fbeta(self, beta: float) -> V:
        """F-beta. A beta above 1 favours recall, and one below 1 precision."""
        return self.read(fbeta(beta))

    def estimate(
        self, metric: MetricLike, level: float | None = None, method: str | None = None, **draws: Unpack[DrawOptions]
    ) -> Estimate:
        """`metric` with its interval. `method="bootstrap"` takes `resamples` and `seed`.

        The interval takes the threshold as fixed. The note says if these rows chose it.
        """
        return self.unmarked(metric, level, method, **draws).noting(*[CHOSEN_HERE] * self.chosen_here)

    def unmarked(
        self, metric: MetricLike, level: float | None = None, method: str | None = None, **draws: Unpack[DrawOptions]
    ) -> Estimate:
        """For a grid that says once which rows chose the cut."""
        if np.ndim(self.tp):  # type: ignore[arg-type]
            raise InputError("an interval is for one table, but these are many. Take one, such as .at(0.5), first.")
        found = estimate(self.measure(metric_of(metric, CountMetric)), level, method, **draws)
        return replace(found, basis=found.basis._replace(**self._origins))

    @property
    def _origins(self) -> dict[str, Any]:
        """What it adds to the basis of its estimates."""
        return {"chosen_for": self.chosen_for}

    @lazy
    def chosen_for(self) -> str:
        """The goal for which these very rows chose the threshold, if they did."""
        return "the goal of a cut made before" * self.chosen_here

    @lazy
    def chosen_at(self) -> float | None:
        """The prevalence of the rows that chose the threshold, if that goal depends on it."""
        return None

    @property
    def choice(self) -> dict[str, Any]:
        """The fields that a table made from this one takes over."""
        return attributes(self, "chosen_here", "chosen_for", "chosen_at")

    def chosen_apart_from(self, prevalence: float | None) -> float | None:
        """`chosen_at`, where figures are given at another prevalence."""
        differs = prevalence is not None and self.chosen_at and percent(self.chosen_at) != percent(prevalence)
        return self.chosen_at if differs else None

    @lazy
    def sampled(self) -> TableSample:
        return TableSample(TwoByTwo(*self.parts))

    def measure(self, metric: CountMetric, by_row: bool = False) -> Measure:
        return TableMeasure(self.sampled, metric, metric(self), by_row)

    def at_prevalence(self, prevalence: float) -> "Counts[V]":
        """The table that the same recall and specificity give where this share of the rows is positive."""
        assumed = read_share(prevalence, "prevalence", "0.05 for 5%")
        return AtPrevalence.of(self.rescaled(assumed), sampled=self.sampled, assumed=assumed, **self.choice)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Counts) and all(np.array_equal(getattr(self, c), getattr(other, c)) for c in CELLS)

    def __hash__(self) -> int:
        return hash((self.tp, self.fp, self.fn, self.tn))

    def statistics(self, metrics: Sequence[MetricLike] | None, view: View) -> Iterator[Statistic]:
        chosen = keyed(metrics or SHOWN, CountMetric)
        if not (shape := getattr(self.tp, "shape", ())):
            return chain(self.marked(statistics_of(self, chosen)), () if metrics else self.prevalence_statistics(view))
        entries = ((", ".join(map(str, index)), Counts[float].of(self.entry(index))) for index in np.ndindex(*shape))
        return (statistic for name, entry in entries for statistic in statistics_of(entry, chosen, table=name))

    def marked(self, statistics: Iterable[Statistic]) -> Iterator[Statistic]:
        """A table has no notes, so its column of methods says if these rows chose the cut."""

        def apparent(estimate: Callable[[float], Estimate], level: float) -> Estimate:
            found = estimate(level)
            return replace(found, method=f"{found.method}, on the rows that chose the cut")

        for one in statistics:
            yield one._replace(estimate=partial(apparent, one.estimate)) if one.estimate and self.chosen_here else one

    def fields(self, view: View, metrics: Iterable[CountMetric] | None = None) -> Fields:
        found = attributes(self, *CELLS) | estimates_of(self, declared(CountMetric) if metrics is None else metrics)
        return found | (self.prevalence_fields(view) if metrics is None else {})

    def prevalence_statistics(self, view: View) -> Iterator[Statistic]:
        """PPV and NPV at the view's prevalence, if it has one."""
        if view.prevalence is not None:
            for one in self.marked(statistics_of(self.at_prevalence(view.prevalence), by_key(BY_PREVALENCE))):
                yield one._replace(key=f"{one.key}_at_prevalence", variant=f"At {percent(view.prevalence)} prevalence")

    def prevalence_fields(self, view: View) -> Fields:
        if view.prevalence is None:
            return {}
        rescaled = estimates_of(self.at_prevalence(view.prevalence), BY_PREVALENCE)
        return {"at_prevalence": {"prevalence": view.prevalence, **rescaled}}

    def prevalence_grid(self, view: View) -> list[Block]:
        if view.prevalence is None:
            return []
        corner = f"At {percent(view.prevalence)} prevalence"
        return self.at_prevalence(view.prevalence).metrics_grid(BY_PREVALENCE, corner)

    def report(self, view: View) -> Report:
        if shape := getattr(self.tp, "shape", ()):
            grid = self.entries_grid("", lambda index: ", ".join(map(str, index)))
            return brief("Counts", Paragraph(f"Counts of shape {tuple(shape)}"), grid)
        report = brief("Counts", self.cells_grid(), *self.metrics_grid(), *self.prevalence_grid(view))
        if not (view.page and self.positives and self.negatives):
            return report
        return report._replace(finding=self.finding(view), headlines=findings.at_prevalence(self, view.prevalence))

    def finding(self, view: View) -> str:
        return findings.sentences(findings.in_cases(self, view.prevalence, "the test"))

    def cells_grid(self: "Counts[Any]", classes: Sequence[Any] = ("positive", "negative"), corner: str = "") -> Grid:
        rows = zip(classes, (self.tp, self.fp), (self.fn, self.tn))
        lines: list[list[Cell]] = [[f"Truly {name}", as_count(yes), as_count(no)] for name, yes, no in rows]
        return Grid([corner, "Flagged", "Not flagged"], lines)

    def metrics_grid(self, metrics: Sequence[CountMetric] = SHOWN, corner: str = "") -> list[Block]:
        estimates = {metric: self.estimate(metric) for metric in metrics}
        rows = [[metric.both_titles, *value_and_bounds(found)] for metric, found in estimates.items()]
        return [Grid([corner, "Value", interval_title()], rows), reasons(estimates.items())]

    def entries_grid(self: "Counts[Any]", corner: str, name: Callable[[tuple[int, ...]], str]) -> Grid:
        def row(number: int) -> list[Cell]:
            index = tuple(map(int, np.unravel_index(number, self.tp.shape)))
            entry = self.entry(index)
            return [name(index), *(as_count(getattr(entry, cell)) for cell in CELLS), *map(entry.read, ALONG)]

        return Grid([corner, *map(str.upper, CELLS), *(one.title for one in ALONG)], ends(self.tp.size, row))


class AtPrevalence(Counts[V]):
    """Counts rescaled to a prevalence that is taken as known. Intervals come from the table that was `sampled`."""

    assumed: float

    def measure(self, metric: CountMetric, by_row: bool = False) -> Measure:
        value = metric(self.sampled.counts if metric.within_classes else self)
        return TableMeasure(self.sampled, metric, value, by_row, self.assumed)

    @property
    def _origins(self) -> dict[str, Any]:
        return super()._origins | {"assumed": self.assumed, "chosen_at": self.chosen_apart_from(self.assumed)}

    def finding(self, view: View) -> str:
        if not self.chosen_here:
            return findings.sentences(findings.in_cases(self, self.assumed, "the test"))
        return findings.sentences(
            f"the cut was {self._chosen}", findings.BY_THESE_ROWS + findings.in_cases(self, self.assumed)
        )

    @property
    def _chosen(self) -> str:
        own = self.chosen_apart_from(self.assumed)
        return f"chosen {f'{findings.at_the_samples(own)}, ' if own else ''}on these rows for {self.chosen_for}"

    def report(self, view: View) -> Report:
        facts = [("Prevalence", f"{percent(self.assumed)}, assumed"), *[("Cut", self._chosen)] * self.chosen_here]
        return super().report(view)._replace(facts=facts)


def ends(size: int, row: Callable[[int], list[Cell]], whole: int = 2 * ENDS + 1) -> list[list[Cell]]:
    """The rows of a grid, or where there are more than `whole` only the first and the last few."""
    if size <= whole:
        return [*map(row, range(size))]
    first, last = [*map(row, range(ENDS))], [*map(row, range(size - ENDS, size))]
    return [*first, ["...", *[""] * (len(first[0]) - 1)], *last]


def reasons(estimates: Iterable[tuple[Metric, Estimate]]) -> Notes:
    """Each note of some estimates once, with the metrics that it holds for, unless that is all of them."""
    titles: dict[str | None, dict[str, None]] = {}
    for metric, found in estimates:
        titles.setdefault(found.note, {})[metric.title] = None
    every = {title for some in titles.values() for title in some}
    noted = [(note, some) for note, some in titles.items() if note]
    return Notes(
        [note if some.keys() == every else f"{note.removesuffix('.')} ({', '.join(some)})." for note, some in noted]
    )


def read_share(given: object, name: str, example: str) -> float:
    if not (isinstance(share := plain_number(given), Real) and 0 < float(share) < 1):
        raise InputError(f"{name} is {share!r}, but must lie between 0 and 1, such as {example}.")
    return float(share)


def _checked(name: str, value: Any) -> Values:
    if isinstance(value := plain_number(value), Real):
        if 0 <= float(value) < math.inf:
            return int(value) if isinstance(value, Integral) else float(value)
    else:
        array = np.asarray(all_on_host(value))
        if array.dtype.kind in "fiu" and (array >= 0).all() and np.isfinite(array).all():
            return array.astype(float if array.dtype.kind == "f" else np.int64) if array.ndim else array.item()
    raise InputError(f"{name} is {value!r}, but a count must be a finite number from 0.")
