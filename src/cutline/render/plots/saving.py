"""A figure as a file that a journal accepts."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from cutline.errors import InputError
from cutline.render.plots.canvas import drawing_for
from cutline.sources.output import PathLike, write_whole

SUFFIXES = (".png", ".svg", ".pdf")
DOTS_AN_INCH = 300


def check_figure(path: PathLike) -> None:
    """Refuse a path that no figure can be written to. Call it before long work."""
    if Path(path).suffix.lower() not in SUFFIXES:
        raise InputError(f"Cannot tell what to draw to {path}. End its name in .png, .svg or .pdf.")


def save_figure(draw: Callable[[], Any], path: PathLike) -> None:
    """Write the figure that `draw` makes, or draws on, whole or not at all."""
    with drawing_for("file"):
        figure = draw().figure
    write_whole(path, lambda draft: figure.savefig(draft, dpi=DOTS_AN_INCH))
