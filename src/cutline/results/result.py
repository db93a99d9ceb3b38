"""What every result shares: it is read-only, and it says what it reports as data, which the writers lay out."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NoReturn, TypeAlias

from cutline.arrays import PickledOnHost
from cutline.render.view import View

if TYPE_CHECKING:  # what only a report needs is loaded by the first one, to keep a program's first call quick
    from cutline.render.model import Report, Statistic
    from cutline.results.table import ResultTable
    from cutline.stats.keys import MetricLike

Drawn = Any  # Matplotlib's Axes for one plot, and a Figure for an overview
Fields = dict[str, Any]
Metrics: TypeAlias = "MetricLike | Iterable[MetricLike] | None"
_SPELLED = {"@": "_at_", "<": "lt", ">": "gt", "+": "_plus", "(": "", ")": ""}


class Result(PickledOnHost):
    """A subclass fills `vars(self)` and gives `statistics`. It has then a table, scalars, JSON and a plain report."""

    def statistics(self, metrics: Sequence[MetricLike] | None, view: View) -> Iterator[Statistic]:
        """The figures of its table: these metrics, or else its usual ones."""
        raise NotImplementedError

    def report(self, view: View) -> Report:
        """What a person reads: on a screen, in a notebook, in Markdown, and with `view.page` in a browser."""
        return self.tabulate(None, view).report

    def full_report(self, view: View) -> Report:
        """The report, with the methods of its intervals at its foot."""
        from cutline.render.methods import naming_methods

        return naming_methods(self.report(view))

    def fields(self, view: View) -> Fields:
        """What a program reads as JSON."""
        return {"table": list(self.tabulate(None, view))}

    def table(self, metrics: Metrics = None, level: float | None = None) -> ResultTable:
        """A row for each figure, with its interval, after columns that name its model, class, group or cut."""
        return self.tabulate(listed(metrics), View(), level)

    def tabulate(self, metrics: Sequence[MetricLike] | None, view: View, level: float | None = None) -> ResultTable:
        from cutline.results.table import ResultTable

        return ResultTable(self.statistics(metrics, view), level)

    @property
    def procedure(self) -> list[str]:
        """Sentences for `methods`, on what its estimates cannot tell."""
        return []

    def methods(self) -> str:
        """A paragraph for a paper, on what its report and its table hold; and after an empty line, the references."""
        from cutline.render.methods import estimates_in, paragraphs

        shown = [self.report(View()), self.tabulate(None, View()).grids]
        paragraph, *references = paragraphs(estimates_in(shown), self.procedure)
        return "\n".join([paragraph, "", *references]).rstrip()

    def scalars(self, metrics: Metrics = None) -> dict[str, float]:
        """The table's values under flat keys, such as `auc`, `macro_f1` and `cat/f1`. No interval is worked out.

        Keys hold only signs that MLflow takes, so `recall@fpr=0.01` is `recall_at_fpr_0.01`.
        """
        found: dict[str, float] = {}
        for statistic in self.statistics(listed(metrics), View()):
            names = [str(name) for name in statistic.names.values() if name is not None]
            key = re.sub(r"[^\w./ :-]", lambda sign: _SPELLED.get(sign[0], "_"), "/".join([*names, statistic.key]))
            while key in found:
                key += "_"
            found[key] = float(statistic.value())
        return found

    def __repr__(self) -> str:
        from cutline.render.text import as_text

        return as_text(self.full_report(View()))

    def _repr_html_(self) -> str:
        from cutline.render.html.templating import for_notebook

        return for_notebook(self.full_report(View()))

    def to_html(self, path: str | os.PathLike[str] | None = None) -> str:
        """The report as one HTML page that works offline. It is written to `path` if one is given."""
        from cutline.render.html.page import as_page
        from cutline.sources.output import check_output, write_text

        if path is not None:
            check_output(path)
        page = as_page(self.full_report(View(page=True)))
        if path is not None:
            write_text(path, page)
        return page

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError(f"a {type(self).__name__} is read-only")


def listed(metrics: Metrics) -> list[MetricLike] | None:
    if metrics is None:
        return None
    return list(metrics) if isinstance(metrics, Iterable) and not isinstance(metrics, str) else [metrics]


def attributes(source: object, *names: str) -> Fields:
    return {name: getattr(source, name) for name in names}
