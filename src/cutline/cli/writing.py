"""What a command prints, and the files that it writes."""

import os
import sys
import warnings
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from cutline.cli.again import report_command
from cutline.cli.inputs import Inputs
from cutline.cli.options import Figures, Outputs
from cutline.errors import InputError, option, suggestion
from cutline.formatting import as_number
from cutline.render.json import dumps
from cutline.render.markdown import as_markdown
from cutline.render.methods import estimates_in, naming_methods, paragraphs
from cutline.render.model import Block, Fact, Facts, Paragraph, Report, Section
from cutline.render.text import as_text
from cutline.render.view import View
from cutline.results.evaluation import Evaluation
from cutline.results.evaluations import Evaluations
from cutline.results.result import Fields, Result
from cutline.results.table import check_suffix
from cutline.sources.output import TABLE_SUFFIXES, check_output, write_table, write_text

if TYPE_CHECKING:
    import polars as pl

SCREEN_LINES = 24  # a report that fits is not pushed past it by the names of its methods
_NOT_TABLES = ("html", "save")
_DATA_SUFFIXES = (".csv", ".tsv", ".gz", ".jsonl", ".parquet", ".xlsx", ".xls", ".ods")


class Writer:
    """It is made before any long work, and refuses then what could not be written. `more` are other files to write.

    A command that reads no file has no `inputs`.
    """

    def __init__(
        self, figures: Figures, inputs: Inputs | None = None, cuts: Sequence[str | None] = (), **more: str | None
    ) -> None:
        self.outputs, self.inputs = Outputs(**vars(figures)), inputs
        named = {"table": figures.table, "html": self.outputs.html, "figure": self.outputs.figure, **more}
        self.paths = {name: path for name, path in named.items() if path is not None}
        self._check_formats()
        writers: dict[str, str] = {}
        for name, path in self.paths.items():
            check_output(path, [*(inputs.paths if inputs else ()), *filter(None, cuts)])
            _refuse_stray_value(name, path)
            if (first := writers.setdefault(os.path.realpath(os.path.expanduser(path)), name)) != name:
                raise InputError(f"{option(first)} and {option(name)} would both write {path}. Give each its own name.")

    def _check_formats(self) -> None:
        outputs = self.outputs
        if outputs.json and outputs.markdown:
            raise InputError("pass --json or --markdown, not both. --table FILE.md writes Markdown to a file.")
        if outputs.table is not None:
            check_suffix(outputs.table)
        for name in self.paths.keys() & {"curve", "errors"}:
            if Path(self.paths[name]).suffix.lower() not in TABLE_SUFFIXES:
                raise InputError(f"{option(name, self.paths[name])} must end in {' or '.join(TABLE_SUFFIXES)}.")
        if outputs.plot is not None and outputs.figure is None:
            raise InputError(
                f"{option('plot')} chooses what {option('figure')} draws. Add {option('figure', 'plot.png')}."
            )
        if outputs.dpi is not None and outputs.figure is None:
            raise InputError(f"{option('dpi')} is the resolution of a figure. Add {option('figure', 'plot.tiff')}.")
        if outputs.risks is not None and outputs.plot != "decision":
            raise InputError(f"{option('risks')} is the range of a decision curve. Add {option('plot', 'decision')}.")
        if outputs.figure is not None:
            from cutline.render.plots.figures import KINDS
            from cutline.render.plots.saving import check_figure

            check_figure(outputs.figure, outputs.dpi)
            if outputs.plot not in (None, *KINDS):
                raise InputError(f"there is no plot {outputs.plot!r}. {suggestion(str(outputs.plot), KINDS)}")

    def write(
        self,
        result: Result,
        view: View,
        facts: Sequence[Fact] = (),
        closing: Sequence[Block] = (),
        tabled: Result | None = None,
    ) -> str:
        """Write the files, and return what to print. `facts` join the report's own, and `closing` ends it.

        `tabled` takes the result's place in `--table`.
        """
        outputs, methods = self.outputs, []
        printed = result.fields(view) if outputs.json else result.report(view)
        page = None if outputs.html is None else result.full_report(view._replace(page=True))
        if outputs.table is not None or outputs.methods:
            table = (result if tabled is None else tabled).tabulate(None, view)
            if outputs.methods:
                methods = paragraphs(estimates_in([printed, table.grids]), result.procedure)
            if outputs.table is not None:
                table.save(outputs.table)
        if outputs.figure is not None:
            self._write_figure(result, view.at, outputs.figure)
        if page and outputs.html is not None:
            self._write_page(self._in_context(page, facts), methods, outputs.html)
        if isinstance(printed, Report):
            return self._for_people(self._in_context(printed, facts), closing, methods)
        return self._for_programs(printed | ({"methods": methods[0], "references": methods[1:]} if methods else {}))

    def _write_page(self, page: Report, methods: list[str], path: str) -> None:
        from cutline.render.html.page import as_page

        sections = [*page.sections, *([Section("Methods", [*map(Paragraph, methods)])] if methods else [])]
        command = report_command(self.inputs) if self.inputs else ""
        write_text(path, as_page(page._replace(sections=sections, command=command)))

    def _for_programs(self, fields: Fields) -> str:
        if (inputs := self.inputs) is None:
            return dumps(fields)
        notes = [*fields.get("notes", ()), *inputs.notes]
        return dumps({"source": inputs.source, "columns": inputs.chosen, **fields, "notes": notes})

    def _for_people(self, report: Report, closing: Sequence[Block], methods: list[str]) -> str:
        wrote = Facts([("Wrote", ", ".join(self.paths.values()))] if self.paths else [])
        report = report._replace(closing=[*closing, *map(Paragraph, methods), wrote])
        if self.outputs.markdown:
            return as_markdown(naming_methods(report))
        emphasis = partial(click.style, bold=True) if _takes_bold() else str
        bare, named = (as_text(each, emphasis) for each in (report, naming_methods(report)))
        return bare if bare.count("\n") < SCREEN_LINES <= named.count("\n") else named

    def _in_context(self, report: Report, facts: Sequence[Fact]) -> Report:
        """After what was read and how, and with the notes on reading among its own."""
        if (inputs := self.inputs) is None:
            return report._replace(facts=[*report.facts, *facts])
        read = [*(("Read", table.description) for table in inputs.tables), ("Columns", inputs.columns_said)]
        if not report.subject and len(inputs.predictions) == 1:  # a model of several columns goes by its file
            report = report._replace(subject=Path(next(iter(inputs.predictions[0].values())).table.name).name)
        return report._replace(facts=[*read, *report.facts, *facts], notes=[*inputs.notes, *report.notes])

    def _write_figure(self, result: Any, at: object, path: str) -> None:
        from cutline.render.plots.saving import save_figure

        outputs, options = self.outputs, {} if at is None else {"cut": at}
        if outputs.risks is not None:
            options["risks"] = [*map(as_number, outputs.risks.split(","))]
        save_figure(partial(result.plot, outputs.plot, **options), path, outputs.dpi)


def _refuse_stray_value(name: str, path: str) -> None:
    """A flag whose value was forgotten takes the next word, as in `compare --html a.csv b.csv c.csv`."""
    if path.startswith("-") or (name in _NOT_TABLES and Path(path).suffix.lower() in _DATA_SUFFIXES):
        raise InputError(f"{option(name)} needs a file to write, and {path} is named like something else.")


def write_curve(result: Evaluation | Evaluations, path: str | None) -> None:
    """The counts and metrics at each threshold; for several members, one after another."""
    if path is None:
        return
    import polars as pl

    if isinstance(result, Evaluation):
        table = _curve_table(result)
    else:
        table = pl.concat(
            _curve_table(member).select(*(pl.lit(str(part)).alias(name) for name, part in names.items()), pl.all())
            for names, member in ((result.names(label), member) for label, member in result.items())
        )
    write_table(table, path)


def _curve_table(evaluation: Evaluation) -> "pl.DataFrame":
    curve = evaluation.curve()
    for note in curve.notes:
        warnings.warn(note, stacklevel=1)
    return curve.to_polars()


def _takes_bold() -> bool:
    on_terminal = sys.stdout is not None and sys.stdout.isatty()
    return on_terminal and not os.environ.get("NO_COLOR") and os.environ.get("TERM", "dumb") != "dumb"


def show(text: str) -> None:
    """Print the result. A reader that has left, such as `head`, changes nothing, not even the exit status."""
    try:
        print(text, flush=True)
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python would try again as it exits
        if not isinstance(error, BrokenPipeError):
            raise InputError(f"cannot write to standard output: {error.strerror}.") from None
