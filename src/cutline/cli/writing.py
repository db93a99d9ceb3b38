"""What a command prints, and the files that it writes."""

import os
import sys
import warnings
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from cutline.cli.options import Outputs
from cutline.errors import InputError, option, suggestion
from cutline.render.blocks import Block, Facts
from cutline.render.text import lay_out
from cutline.sources.output import TABLE_SUFFIXES, check_output, write_table

if TYPE_CHECKING:
    from cutline.cli.inputs import Inputs

_NOT_TABLES = ("html", "save")
_DATA_SUFFIXES = (".csv", ".tsv", ".gz", ".jsonl", ".parquet", ".xlsx", ".xls", ".ods")


def check_outputs(outputs: Outputs, inputs: Sequence[Any], **more: str | None) -> Facts:
    """Refuse, before any long work, what could not be written. Returns what to say once it has been."""
    if outputs.plot is not None and outputs.figure is None:
        raise InputError(f"{option('plot')} chooses what {option('figure')} draws. Add {option('figure', 'plot.png')}.")
    if outputs.figure is not None:
        from cutline.render.plots import KINDS, check_figure

        check_figure(outputs.figure, inputs)
        if outputs.plot not in (None, *KINDS):
            raise InputError(f"there is no plot {outputs.plot!r}. {suggestion(str(outputs.plot), KINDS)}")
    if (curve := more.get("curve")) is not None and Path(curve).suffix.lower() not in TABLE_SUFFIXES:
        raise InputError(f"{option('curve', curve)} must end in {' or '.join(TABLE_SUFFIXES)}.")
    paths = {"html": outputs.html, "figure": outputs.figure, **more}
    writers: dict[str, str] = {}
    for name, path in paths.items():
        if path is None:
            continue
        check_output(path, inputs)
        _refuse_stray_value(name, path)
        if (first := writers.setdefault(os.path.realpath(os.path.expanduser(path)), name)) != name:
            raise InputError(f"{option(first)} and {option(name)} would both write {path}. Give each its own name.")
    return Facts([("Wrote", ", ".join(filter(None, paths.values())))] if writers else [])


def _refuse_stray_value(name: str, path: str) -> None:
    """A flag whose value was forgotten takes the next word, as in `compare --html a.csv b.csv c.csv`."""
    if path.startswith("-") or (name in _NOT_TABLES and Path(path).suffix.lower() in _DATA_SUFFIXES):
        raise InputError(f"{option(name)} needs a file to write, and {path} is named like something else.")


def write_pictures(result: Any, outputs: Outputs, inputs: "Inputs", **options: Any) -> None:
    """`options` are those of `to_html`. Of them, a figure shows only `at`."""
    if outputs.figure is not None:
        from cutline.render.plots import save_figure

        save_figure(result, outputs.figure, inputs.paths, kind=outputs.plot, at=options.get("at"))
    if outputs.html is not None:
        from cutline.render.html import to_html

        source = f"{inputs.source}; {inputs.columns_said}"
        to_html(result, outputs.html, source=source, inputs=inputs.paths, notes=inputs.notes, **options)


def write_curve(result: Any, path: str | None) -> None:
    """The counts and metrics at each threshold; for several members, one after another."""
    if path is None:
        return
    import polars as pl

    if hasattr(result, "noun"):
        curves = ((label, _curve_table(member)) for label, member in result.items())
        table = pl.concat(curve.select(pl.lit(str(label)).alias(result.noun), pl.all()) for label, curve in curves)
    else:
        table = _curve_table(result)
    write_table(table, path)


def _curve_table(evaluation: Any) -> Any:
    curve = evaluation.curve()
    for note in curve.notes:
        warnings.warn(note, stacklevel=1)
    return curve.to_polars()


def for_terminal(blocks: Iterable[Block]) -> str:
    return lay_out(blocks, lambda text: click.style(text, bold=True)) if _takes_bold() else lay_out(blocks)


def _takes_bold() -> bool:
    on_terminal = sys.stdout is not None and sys.stdout.isatty()
    return on_terminal and not os.environ.get("NO_COLOR") and os.environ.get("TERM", "dumb") != "dumb"


def for_programs(fields: Mapping[str, Any], inputs: "Inputs") -> str:
    from cutline.render.json import dumps

    notes = [*fields.get("notes", ()), *inputs.notes]
    return dumps({"source": inputs.source, "columns": inputs.chosen, **fields, "notes": notes})


def show(text: str) -> None:
    """Print the result. A reader that has left, such as `head`, changes nothing, not even the exit status."""
    try:
        print(text, flush=True)
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python would try again as it exits
        if not isinstance(error, BrokenPipeError):
            raise InputError(f"cannot write to standard output: {error.strerror}.") from None
