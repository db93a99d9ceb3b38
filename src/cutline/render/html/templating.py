"""Fills the templates. Everything that passes through them is escaped."""

import math
import re
from functools import cache
from numbers import Real
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from cutline.formatting import as_number
from cutline.render.model import Cell, Formatted, Grid, Report

# Control codes, halves of surrogate pairs, and the marks that reverse the text after them.
_UNSHOWABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069]")


def showable(value: Any) -> Any:
    return _UNSHOWABLE.sub("\ufffd", value) if type(value) is str else value


def _ranks(grid: Grid) -> list[str]:
    """For each row, where its cells' unrounded values rank in their columns. Ranks take less room than values."""
    columns = []
    for place, cells in enumerate(zip(*grid.rows)):
        values = [math.nan if place < grid.names else _value(cell) for cell in cells]
        rank = {value: str(rank) for rank, value in enumerate(sorted({value for value in values if value == value}))}
        columns.append([rank.get(value, "") for value in values])
    return [",".join(row) for row in zip(*columns)]


def _value(cell: Cell) -> float:
    held = cell.value if isinstance(cell, Formatted) else cell
    value = as_number(held.lstrip("<>= ").replace(",", "")) if isinstance(held, str) else getattr(held, "value", held)
    return value if isinstance(value, Real) else math.nan  # type: ignore[return-value]


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=showable,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["kind"] = lambda block: type(block).__name__
    environment.filters["ranks"] = _ranks
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    return environment


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values)


def for_notebook(report: Report) -> str:
    """The same blocks that the terminal prints."""
    return render("notebook.html", blocks=report.blocks)
