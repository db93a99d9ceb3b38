"""The confusion matrix."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.image import AxesImage
from matplotlib.text import Text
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
    """
    title, matrix, labels = heatmap
    by = _ALIASES.get(normalize or "", normalize)
    if by not in (None, "all", *_SHARES):
        raise InputError(f"normalize is {normalize!r}; choose 'true', 'predicted' or 'all'.")
    axis, meaning = _SHARES.get(by or "true", (None, "Share of all rows"))
    shares = ratio(matrix.astype(float), matrix.sum(axis, keepdims=True) + np.zeros(matrix.shape))
    look: Any = {"vmin": 0, "vmax": None if by == "all" else 1, "colorbar": by is not None or len(labels) > 2}
    percent = {"values_format": ".1%" if len(labels) <= 8 else ".0%"} if by else {}
    drawn = draw_matrix(shares if by else matrix, labels, ax=ax, shades=shares, **look | percent | options)
    drawn.ax.title.set_text(title)
    if drawn.image.colorbar:
        drawn.image.colorbar.set_label(meaning, fontsize=SMALL)
    return drawn.ax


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
    **image_style: Any,
) -> DrawnMatrix:
    """Any square matrix, with true classes down the side. Its cells are coloured by `shades`, or by their values."""
    size = len(matrix)
    names = list(map(two_lines, short_names(list(labels), 32))) if size <= 8 else short_names(list(labels), 22)
    if len(names) != size:
        raise InputError(f"the matrix has {size} classes, but {len(names)} labels were given to show.")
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
    if colorbar:
        bar = ax.figure.colorbar(image, cax=ax.inset_axes((1.04, 0, 0.04, 1)))
        bar.ax.tick_params(labelsize=SMALL, length=2)
        bar.ax.spines[:].set_visible(False)

    cell = _cell_points(ax, margin + 0.8 * colorbar) / size
    places = spread(size, MOST_NAMED if size <= MOST_NAMED else 20)
    font = min(SMALL + 0.5, 0.9 * cell * size / len(places))
    if xticks_rotation is None:
        xticks_rotation = 0 if letters * font * 0.54 < cell * size / len(places) else 40 if size <= 12 else 90
    slanted = xticks_rotation not in (0, 90, "horizontal", "vertical")
    turn = {"rotation": xticks_rotation} | ({"ha": "right", "rotation_mode": "anchor"} if slanted else {})
    name_ticks(ax.xaxis, places, [names[place] for place in places], fontsize=font, **turn)
    along = {"rotation": 90, "va": "center", "multialignment": "center"} if upright else {}
    name_ticks(ax.yaxis, places, [names[place] for place in places], fontsize=font, **along)
    return DrawnMatrix(ax, image, None if cells is None else _write_cells(ax, image, cells, digits))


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


def _write_cells(ax: Axes, image: AxesImage, cells: Array, digits: int) -> Array:
    colours = image.to_rgba(image.get_array())  # type: ignore[arg-type]
    dark = (colours[..., :3] @ (0.299, 0.587, 0.114) < 0.53) & (colours[..., 3] > 0.5)
    texts = np.empty(cells.shape, object)
    for (row, column), number in np.ndenumerate(cells):
        faint = len(cells) > 4 and not number.strip("0.%")
        look: Any = {"color": "white" if dark[row, column] else INK, "alpha": 0.3 if faint else 1, "in_layout": False}
        texts[row, column] = text = CellText(column, row, number, ha="center", va="center", **look)
        text.digits, text.fitted = digits, text.get_fontsize()
        ax.add_artist(text)
    return texts
