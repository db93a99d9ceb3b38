"""The figures of any result, as a tidy table and laid out for reading."""

import math
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from cutline.errors import InputError
from cutline.formatting import percent
from cutline.intervals.convention import read_level
from cutline.intervals.interval import Estimate
from cutline.objects import lazy
from cutline.progress import track
from cutline.render import frames
from cutline.render.model import Cell, Formatted, Grid, Report, Statistic, brief, unique
from cutline.render.text import as_text
from cutline.stats.keys import by_key
from cutline.stats.metric import Metric

SUFFIXES = (".csv", ".md", ".parquet", ".xlsx")
COLUMNS = ("metric", "value", "low", "high", "method")


class ResultTable(frames.Tabular):
    """A row for each figure: the columns that name its model, class, group or cut, and then `COLUMNS`."""

    def __init__(
        self, statistics: Iterable[Statistic], level: float | None = None, layout: Sequence[Grid] = ()
    ) -> None:
        """`layout` is for reading, in place of the usual one."""
        level, self._layout = read_level(level), layout
        self._level, self._rows, self._cells = level, list[dict[str, Any]](), list[tuple[tuple[Any, ...], Cell]]()
        for names, key, title, value, estimate, variant, write in track(statistics, "Intervals"):
            if estimate is None:
                figure: Cell = Formatted(number := value(), write)
                numbers: list[Any] = [float(number), math.nan, math.nan, None]
            else:
                figure = found = estimate(level)
                numbers = [float(found.value), found.low, found.high, found.method]
            self._rows.append(names | dict(zip(COLUMNS, [key, *numbers])))
            self._cells.append(((names, variant, title), figure))

    @lazy
    def _columns(self) -> dict[str, list[Any]]:
        names = dict.fromkeys(name for (names, _, _), _ in self._cells for name in names)
        return {column: [row.get(column) for row in self._rows] for column in (*names, *COLUMNS)}

    def __len__(self) -> int:
        return len(self._rows)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return (dict(zip(self._columns, row)) for row in zip(*self._columns.values()))

    @lazy
    def grids(self) -> list[Grid]:
        """For reading: figures with the same naming columns share a grid, with a column for each metric."""
        by_names: dict[tuple[str, ...], dict[Any, dict[str, Cell]]] = {}
        for (names, variant, title), figure in self._cells:
            by_names.setdefault(tuple(names), {}).setdefault((*names.values(), variant), {})[title] = figure
        return [*self._layout] or [
            self._grid(names, [(_row_names(*row), cells) for row, cells in rows.items()])
            for names, rows in by_names.items()
        ]

    def _grid(self, names: tuple[str, ...], rows: list[tuple[list[str], dict[str, Cell]]]) -> Grid:
        titles = unique([title for _, figures in rows for title in figures])
        bounded = any(isinstance(figure, Estimate) for _, figures in rows for figure in figures.values())
        footnote = f"Brackets hold {percent(self._level)} intervals." * bounded
        if names in ((), ("cut",)):  # few rows and many metrics read better turned over
            lines = [[title, *(figures.get(title, "") for _, figures in rows)] for title in titles]
            return Grid(["Cut" if names else "", *(row[0] or "Value" for row, _ in rows)], lines, footnote)
        lines = [[*row, *(figures.get(title, "") for title in titles)] for row, figures in rows]
        return Grid([*map(str.capitalize, names), *titles], lines, footnote, len(names))

    @property
    def report(self) -> Report:
        return brief("Table", *self.grids)

    def to_markdown(self) -> str:
        from cutline.render.markdown import as_markdown

        return as_markdown(self.report)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write it, whole or not at all: tidy as .csv or .parquet, and laid out for reading as .md or .xlsx."""
        from cutline.sources.output import write_table, write_text, write_whole

        suffix = check_suffix(path)
        if suffix == ".md":
            write_text(path, self.to_markdown() + "\n")
        elif suffix == ".xlsx":
            from cutline.render.spreadsheet import as_workbook

            book = as_workbook(self.grids, [list(self._columns), *zip(*self._columns.values())])
            write_whole(path, lambda draft: draft.write_bytes(book))
        else:
            write_table(frames.as_polars(self.to_dict()).fill_nan(None), path)

    def __repr__(self) -> str:
        return as_text(self.report)

    def _repr_html_(self) -> str:
        from cutline.render.html.templating import for_notebook

        return for_notebook(self.report)


def statistics_of(source: Any, metrics: Mapping[str, Metric], /, **names: Any) -> Iterator[Statistic]:
    """A statistic for each of some metrics by key, of anything that has `value` and `estimate`."""

    def estimate(metric: Metric, level: float) -> Estimate:
        return source.estimate(metric, level=level)

    for key, metric in metrics.items():
        title = metric.title + key.removeprefix(metric.name)
        yield Statistic(names, key, title, partial(source.value, metric), partial(estimate, metric))


def estimates_of(source: Any, metrics: Iterable[Metric]) -> dict[str, Estimate]:
    return {key: source.estimate(metric) for key, metric in by_key(metrics).items()}


def _row_names(*names: object) -> list[str]:
    """The last is the variant, which joins the one before it."""
    texts = ["" if name is None else str(name) for name in names]
    return [*texts[:-2], ", ".join(filter(None, texts[-2:]))]


def check_suffix(path: str | os.PathLike[str]) -> str:
    if (suffix := os.path.splitext(path)[1].lower()) not in SUFFIXES:
        raise InputError(f"Cannot tell what table to write to {path}. End its name in .csv, .md, .parquet or .xlsx.")
    return suffix
