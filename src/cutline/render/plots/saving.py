"""A result's figure as a file that a journal accepts."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from cutline.errors import InputError
from cutline.render.plots.canvas import drawing_for
from cutline.results.point import Point
from cutline.sources.output import PathLike, check_output, write_whole

SUFFIXES = (".png", ".svg", ".pdf")
DOTS_AN_INCH = 300


def check_figure(path: PathLike, inputs: Iterable[PathLike] = ()) -> None:
    """Refuse a path that no figure can be written to. Call it before long work."""
    if Path(path).suffix.lower() not in SUFFIXES:
        raise InputError(f"Cannot tell what to draw to {path}. End its name in .png, .svg or .pdf.")
    check_output(path, inputs)


def save_figure(result: Any, path: PathLike, inputs: Iterable[PathLike] = (), at: Any = None, **options: Any) -> None:
    """Write the result's overview, whole or not at all, with the threshold or saved cut `at` marked."""
    check_figure(path, inputs)
    if isinstance(result, Point):
        result, at = result.evaluation, result
    with drawing_for("file"):
        figure = result.plot(**options, **({} if at is None else {"cut": at})).figure
    write_whole(path, lambda draft: figure.savefig(draft, dpi=DOTS_AN_INCH))
