"""A figure as a file that a journal accepts."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from cutline.errors import InputError, option
from cutline.render.plots.canvas import drawing_for
from cutline.sources.output import PathLike, write_whole

SUFFIXES = (".png", ".tif", ".tiff", ".svg", ".pdf")
DOTS_AN_INCH, FEWEST_DOTS, MOST_DOTS = 300, 50, 1200


def check_figure(path: PathLike, dpi: int | None = None) -> None:
    """Refuse a path that no figure can be written to. Call it before long work."""
    if Path(path).suffix.lower() not in SUFFIXES:
        raise InputError(f"Cannot tell what to draw to {path}. End its name in .png, .tiff, .svg or .pdf.")
    if dpi is not None and not FEWEST_DOTS <= dpi <= MOST_DOTS:
        raise InputError(f"{option('dpi')} is {dpi}; choose from {FEWEST_DOTS} to {MOST_DOTS} dots an inch.")


def save_figure(draw: Callable[[], Any], path: PathLike, dpi: int | None = None) -> None:
    """Write the figure that `draw` makes, or draws on, whole or not at all."""
    with drawing_for("file"):
        figure = draw().figure
    write_whole(path, lambda draft: figure.savefig(draft, dpi=dpi or DOTS_AN_INCH))
