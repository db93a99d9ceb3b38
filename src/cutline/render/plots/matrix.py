"""The confusion matrix."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.image import AxesImage
from matplotlib.text import Text
from matplotlib.ticker import MaxNLocator, PercentFormatter
from rich.cells import cell_len

from cutline.arrays import Array
from cutline.errors import InputError
from cutline.formatting import count
from cutline.render.plots.canvas import INK, SMALL, TEXT, axes_for, dress
from cutline.render.plots.lettering import name_ticks, short_names, two_lines
from cutline.render.series import MOST_DRAWN, Heatmap, spread
from cutline.stats.arithmetic import ratio

MOST_NAMED = 50  # past this, a plain matrix has no room for every name or for any number
DIGIT = 0.64  # the width of a digit, as a share of the font size
Normalize = Literal["true", "predicted", "all"] | None
_SHARES = {"true": (1, "Share of the true class"), "predicted": (0, "Share of the predicted class")}
_ALIASES = {"row": "true", "column": "predicted", "pred": "predicted"}


class DrawnMatrix(NamedTuple):
    ax: Axes
    image: AxesImage
    texts: Array | None


def draw_counts(heatmap: Heatmap, *, normalize: Normalize = None, ax: Axes | None = None, **options: Any) -> Axes:
    """Counts, or their shares of each `"true"` class, each `"predicted"` class or `"all"` rows.

    Counts are shaded by their share of the true class: shaded by size, a rare class would be all white.
    Among three classes or more, mistakes have a colour and a scale of their own, unless a `cmap` is asked for.
    """
    title, matrix, labels, columns = heatmap
    by = _ALIASES.get(normalize or "", normalize)
    if by not in (None, "all", *_SHARES):
        raise InputError(f"normalize is {normalize!r}; choose 'true', 'predicted' or 'all'.")
    axis, meaning = _SHARES.get(by or "true", (None, "Share of all rows"))
    shares = ratio(matrix.astype(float), matrix.sum(axis, keepdims=True) + np.zeros(matrix.shape))
    look: Any = {"vmin": 0, "vmax": None if by == "all" else 1, "colorbar": by is not None or len(labels) > 2}
    percent = {"values_format": ".1%" if len(labels) <= 8 else ".0%"} if by else {}
    apart = len(labels) > 2 and not options.keys() & {"cmap", "norm", "vmin", "vmax"}
    look |= {"columns": columns, "mistakes_apart": apart and bool((_off_diagonal(shares) > 0).any())}
    drawn = draw_matrix(shares if by else matrix, labels, ax=ax, shades=shares, **look | percent | options)
    drawn.ax.title.set_text(title)
    if bar := drawn.ax.images[-1].colorbar:
        bar.set_label(f"Mistakes: {meaning.lower()}" if look["mistakes_apart"] else meaning, fontsize=SMALL)
        bar.locator, bar.formatter = MaxNLocator(5, steps=[1, 2, 5, 10]), PercentFormatter(1)
    return drawn.ax


def _off_diagonal(shades: Array) -> Array:
    return np.nan_to_num(shades) * (1 - np.eye(len(shades), shades.shape[1]))


def _draw_mistakes(ax: Axes, shades: Array) -> AxesImage:
    """The worst is darkest, and the least still has a tint. On the diagonal's scale most would be white."""
    wrong, tints = _off_diagonal(shades), ListedColormap(colormaps["Oranges"](np.linspace(0.15, 0.8, 256)))
    return ax.imshow(np.ma.masked_equal(wrong, 0), tints, vmin=0, vmax=wrong.max(), aspect="auto")


def draw_matrix(
    matrix: Array,
    labels: Sequence[Any],
    *,
    ax: Axes | None = None,
    values_format: str | None = None,
    include_values: bool = True,
    cmap: Any = "Blues",
    colorbar: bool = True,
    xticks_rotation: str | float | None = None,
    shades: Array | None = None,
    columns: Sequence[Any] | None = None,
    mistakes_apart: bool = False,
    **image_style: Any,
) -> DrawnMatrix:
    """A matrix with true classes down the side, and the same or else `columns` along the foot.

    Its cells are coloured by `shades`, or by their values.
    """
    size = max(matrix.shape)
    names, across = (
        list(map(two_lines, short_names(list(some), 32))) if size <= 8 else short_names(list(some), 22)
        for some in (labels, columns or labels)
    )
    if len(names) != len(matrix):
        raise InputError(f"the matrix has {len(matrix)} classes, but {len(names)} labels were given to show.")
    cells = _cell_texts(matrix, values_format) if include_values and size <= MOST_NAMED else None
    digits, letters = (
        max(map(len, cells.flat)) if cells is not None else 0,
        max(map(cell_len, "\n".join(names).split("\n"))),
    )
    upright = size == 2 and letters > 8  # two long names take less room when they run along their rows
    margin = 0.6 + (0.25 if upright else 0.065 * letters)  # inches
    side = min(max(2.6, size * max(0.3, 0.075 * (digits + 1))), 6 if size <= MOST_DRAWN else 9)
    ax = axes_for(ax, (side + margin + 0.8 * colorbar, side + 0.8 + (0.6 * (margin - 0.6) if size > 2 else 0)))
    dress(ax, "", "Predicted class", "True class")
    ax.grid(False)
    ax.spines[:].set_visible(False)
    ax.tick_params(length=0)
    # With square cells, Matplotlib's layout would push long names off the figure.
    image = ax.imshow(matrix if shades is None else shades, **{"cmap": cmap, "aspect": "auto"} | image_style)
    layers = [image, _draw_mistakes(ax, image.get_array())] if mistakes_apart else [image]
    if colorbar:
        bar = ax.figure.colorbar(layers[-1], cax=ax.inset_axes((1.04, 0, 0.04, 1)))
        bar.ax.tick_params(labelsize=SMALL, length=2)
        bar.ax.spines[:].set_visible(False)

    cell = _cell_points(ax, margin + 0.8 * colorbar) / size
    places = spread(size, MOST_NAMED if size <= MOST_NAMED else 20)
    font = min(SMALL + 0.5, 0.9 * cell * size / len(places))
    if xticks_rotation is None:
        xticks_rotation = 0 if letters * font * 0.54 < cell * size / len(places) else 40 if size <= 12 else 90
    slanted = xticks_rotation not in (0, 90, "horizontal", "vertical")
    turn = {"rotation": xticks_rotation} | ({"ha": "right", "rotation_mode": "anchor"} if slanted else {})
    name_ticks(ax.xaxis, places, [across[place] for place in places], fontsize=font, **turn)
    places = [place for place in places if place < len(names)]
    along = {"rotation": 90, "va": "center", "multialignment": "center"} if upright else {}
    name_ticks(ax.yaxis, places, [names[place] for place in places], fontsize=font, **along)
    return DrawnMatrix(ax, image, None if cells is None else _write_cells(ax, layers, cells, digits))


def _cell_points(ax: Axes, margin: float) -> float:
    """About how long the matrix's side will be, in points, once the names have their room."""
    figure, spec = ax.figure, ax.get_subplotspec()
    if spec is None or figure.get_layout_engine() is None:
        return min(ax.bbox.size) * 72 / figure.dpi
    rows, columns = spec.get_geometry()[:2]
    room = np.divide(figure.bbox.size, figure.dpi) * (len(spec.colspan) / columns, len(spec.rowspan) / rows)
    return 72 * max(min(room[0] - margin, room[1] - 0.8), 0.5)


def _cell_texts(matrix: Array, values_format: str | None) -> Array:
    """Every digit of a count is shown, also where weights made it a float."""

    def written(value: float) -> str:
        return "–" if value != value else count(value) if values_format is None else format(value, values_format)

    return np.array([list(map(written, row)) for row in matrix.tolist()], object)


class CellText(Text):
    """Takes its size when it is drawn, since only then is the size of its cell known. A size set by hand stays."""

    digits: int  # of the longest number in the matrix
    fitted: float | str

    def draw(self, renderer: Any) -> None:
        if self.get_fontsize() == self.fitted:
            corners = self.get_transform().transform([(0, 0), (1, 1)])
            width, height = abs(corners[1] - corners[0]) / renderer.points_to_pixels(1)
            self.set_fontsize(min(TEXT + 2, 0.5 * height, 0.85 * width / (DIGIT * self.digits)))
            self.fitted = self.get_fontsize()
        super().draw(renderer)


def _write_cells(ax: Axes, layers: list[AxesImage], cells: Array, digits: int) -> Array:
    under, over = (image.to_rgba(image.get_array()) for image in (layers[0], layers[-1]))  # type: ignore[arg-type]
    colours = np.where(over[..., 3:] > 0, over, under)
    dark = (colours[..., :3] @ (0.299, 0.587, 0.114) < 0.53) & (colours[..., 3] > 0.5)
    texts = np.empty(cells.shape, object)
    for (row, column), number in np.ndenumerate(cells):
        faint = len(cells) > 4 and not number.strip("0.%")
        look: Any = {"color": "white" if dark[row, column] else INK, "alpha": 0.3 if faint else 1, "in_layout": False}
        texts[row, column] = text = CellText(column, row, number, ha="center", va="center", **look)
        text.digits, text.fitted = digits, text.get_fontsize()
        ax.add_artist(text)
    return texts
