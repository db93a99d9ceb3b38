"""The classes that a model does worst on, and what it takes them for. Raw counts would show only the large ones."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from cutline.formatting import percent, quoted
from cutline.render.model import Cell, Formatted, Grid, as_count
from cutline.render.series import Heatmap
from cutline.results.findings import figure

if TYPE_CHECKING:
    from cutline.results.confusion import Confusion

MOST_IN_A_PART = 15  # classes, where the whole matrix is too large to draw
OTHERS, RIGHT, WRONG = "(all others)", "(others, rightly)", "(others, wrongly)"


class WeakClass(NamedTuple):
    """Two positions in the labels, and how many rows of the first are taken for the second."""

    place: int
    taken_for: int | None  # most often. None if it is weak only because others are taken for it
    rows: float


def weak_classes(cm: "Confusion", most: int) -> list[WeakClass]:
    """Those with the lowest F1, of the classes that have true rows and a part in some mistake."""
    true, predicted, counts = (column[cm.cells.true != cm.cells.predicted] for column in cm.cells)
    f1, found = cm.values("f1"), []
    flawed = np.flatnonzero((cm.support > 0) & (f1 < 1))
    for place in flawed[np.lexsort((-cm.support[flawed], f1[flawed]))][:most].tolist():
        own = np.flatnonzero((true == place) & (counts > 0))
        if len(own):
            largest = own[counts[own].argmax()]
            found.append(WeakClass(place, int(predicted[largest]), counts[largest].item()))
        else:
            found.append(WeakClass(place, None, 0))
    return found


def sentence(cm: "Confusion") -> str:
    if not (found := weak_classes(cm, 1)):
        return ""
    place, other, rows = found[0]
    said = f"the weakest class is {quoted(cm.labels[place])} ({figure('F1', cm.member(place).estimate('f1'))})"
    if other is None:
        return f"{said}: other classes are taken for it"
    return f"{said}: {percent(rows / cm.support[place])} of it is taken for {quoted(cm.labels[other])}"


def grid(cm: "Confusion", most: int) -> Grid:
    f1 = cm.values("f1")
    lines: list[list[Cell]] = [
        [
            str(cm.labels[place]),
            "" if other is None else str(cm.labels[other]),
            as_count(rows),
            Formatted(rows / cm.support[place], percent),
            f1[place],
        ]
        for place, other, rows in weak_classes(cm, most)
    ]
    return Grid(["Weakest class", "Most taken for", "Rows", "Share of the class", "F1"], lines, names=2)


def part_of_matrix(cm: "Confusion") -> Heatmap:
    """Each weak class beside what it is taken for. The rest share a row, whose mistakes stay off the diagonal."""
    most = MOST_IN_A_PART
    weak = [place for one in weak_classes(cm, most) for place in one[:2] if place is not None]
    shown, places = list(dict.fromkeys([*weak, *range(most)]))[:most], np.full(len(cm), most)
    places[shown] = np.arange(most)
    true, predicted, counts = cm.cells
    wrongly_another = (places[predicted] == most) & (true != predicted)
    matrix = np.zeros((most + 1, most + 2), counts.dtype)
    np.add.at(matrix, (places[true], places[predicted] + wrongly_another), counts)
    labels = [cm.labels[place] for place in shown]
    title = f"The weakest of {len(cm):,} classes, and what they are taken for"
    return Heatmap(title, matrix, [*labels, OTHERS], [*labels, RIGHT, WRONG])
