"""Figures, colours and the look that all plots share."""

import io
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Literal

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from PIL.TiffImagePlugin import TiffImageFile

from cutline.stats.terms import worded

# Okabe and Ito's (2008) colours, which colour-blind readers can tell apart. Their yellow is too pale for a line.
BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY, INK = "#0072b2 #d55e00 #009e73 #cc79a7 #e69f00 #56b4e9 #1c2530".split()  # noqa: SIM905
COLOURS = (BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY, INK)
# Each colour has its own dashes, which tell the lines apart in grey print.
_DASHES = ((4, 1.4), (1, 1.1), (5, 1.2, 1, 1.2), (2.2, 2.2), (4, 1, 1, 1, 1, 1), (9, 1.6))
LINE_STYLES = dict(zip(COLOURS, ["-", *((0, dashes) for dashes in _DASHES)]))
GREY = "#7a838c"
TEXT, SMALL = 9.0, 8.0  # points
PANEL = (3.6, 3.5)  # inches: one column of a journal
SINGLE = (4.6, 4.3)

Target = Literal["screen", "file", "browser"]
TARGET: ContextVar[Target] = ContextVar("target", default="screen")


@contextmanager
def drawing_for(target: Target) -> Iterator[None]:
    """Only figures for the screen are handed to pyplot, which needs a display and keeps them until they are closed."""
    token = TARGET.set(target)
    try:
        yield
    finally:
        TARGET.reset(token)


class JournalFigure(Figure):
    """A figure that is saved as journals ask: with TrueType fonts, and as a TIFF compressed and without alpha."""

    def savefig(self, fname: Any, **options: Any) -> None:
        from matplotlib.backends.backend_pdf import PdfPages

        suffix = os.path.splitext(fname)[1][1:] if isinstance(fname, str | os.PathLike) else ""
        is_tiff = (options.get("format") or suffix).lower() in ("tif", "tiff")
        if is_tiff and not options.keys() & {"transparent", "pil_kwargs"}:
            options["format"] = "tiff"
            super().savefig(drawn := io.BytesIO(), **options)
            drawn.seek(0)
            image = TiffImageFile(drawn)  # Image.open would take a large figure for a decompression bomb
            image.convert("RGB").save(fname, "TIFF", compression="tiff_lzw", dpi=image.info["dpi"])
            return
        # A PdfPages embeds its fonts when it closes, and their type must be the one that the pages were drawn with.
        with mpl.rc_context({} if isinstance(fname, PdfPages) else {"pdf.fonttype": 42, "ps.fonttype": 42}):
            super().savefig(fname, **options)

    def _repr_mimebundle_(self, **_: object) -> None:
        """A notebook is about to show it. If pyplot kept it, it would show again at the end of the cell."""
        if self.canvas.manager and mpl.get_backend().endswith("inline"):
            from matplotlib import pyplot

            pyplot.close(self)


def new_figure(size: tuple[float, float]) -> Figure:
    layout = ConstrainedLayoutEngine(h_pad=0.06, w_pad=0.06, hspace=0.04, wspace=0.03)
    if TARGET.get() != "screen":
        return JournalFigure(size, layout=layout)
    from matplotlib import pyplot

    return pyplot.figure(figsize=size, layout=layout, FigureClass=JournalFigure)


def axes_for(ax: Axes | None, size: tuple[float, float] = SINGLE) -> Axes:
    return new_figure(size).add_subplot() if ax is None else ax


def panels(count: int, columns: int, scale: float = 1, wider: float = 0) -> tuple[Figure, list[Axes]]:
    """The figure is `wider` by so many inches, for what is written beside a plot."""
    rows = -(-count // columns)
    figure = new_figure((scale * PANEL[0] * columns + wider, scale * PANEL[1] * rows))
    grid = figure.add_gridspec(rows, columns)
    return figure, [figure.add_subplot(grid[index]) for index in range(count)]


def dress(ax: Axes, title: str, x: str, y: str) -> None:
    """Title and label the axes, in words of our own."""
    ax.set_title(worded(title), fontsize=TEXT + 1, fontweight="bold")
    ax.set_xlabel(worded(x), fontsize=TEXT)
    ax.set_ylabel(worded(y), fontsize=TEXT)
    ax.tick_params(labelsize=SMALL, length=3, color=GREY)
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set_color(GREY)
    ax.grid(color=GREY, alpha=0.2, linewidth=0.6)
    ax.set_axisbelow(True)


def subtitle(drawn: Axes | Figure, text: str) -> None:
    """Words of our own under the title of each plot."""
    for ax in drawn.axes if isinstance(drawn, Figure) else [drawn]:
        if title := ax.get_title():
            ax.title.set_text(f"{title}\n")  # the empty line makes the room
        ax.annotate(text, (0.5, 1), (0, 5), "axes fraction", "offset points", ha="center", fontsize=SMALL)


def ink() -> str:
    """The colour of text, which stands out on a dark style too."""
    return mpl.rcParams["text.color"]


def next_look(ax: Axes) -> dict[str, Any]:
    """The first colour and dashes that no line here has, so that plots drawn one after another on the axes differ."""
    used = [str(line.get_color()) for line in ax.lines]
    colour = min(COLOURS, key=used.count)
    return {"color": colour, "linestyle": LINE_STYLES[colour]}


def reference(ax: Axes, x: Any, y: Any, label: str | None, style: str = "--") -> None:
    """A grey line to judge the others by, unless it is there already."""
    if not any(list(line.get_ydata()) == list(y) for line in ax.lines if line.get_color() == GREY):  # type: ignore[arg-type]
        ax.plot(x, y, style, color=GREY, linewidth=0.9, label=label, zorder=1.5)


def labelled(ax: Axes) -> list[Any]:
    """What belongs in the legend. Matplotlib's own choice drops every label that starts with an underscore."""
    drawn = [*ax.lines, *ax.patches, *ax.collections]
    named = [one for one in drawn if not re.fullmatch(r"(_child\d+|_nolegend_)?", str(one.get_label()))]
    return sorted(named, key=lambda one: (one.get_zorder() < 2, one.get_zorder()))  # references last


def say(ax: Axes, message: str) -> None:
    """Explain an empty plot."""
    ax.text(0.5, 0.5, message, transform=ax.transAxes, ha="center", va="center", fontsize=TEXT)
