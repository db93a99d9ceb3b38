"""The classes that a model does worst on, and what it takes them for. Raw counts would show only the large ones."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from cutline.formatting import count, percent, quoted
from cutline.render.model import Cell, Formatted, Grid
from cutline.render.series import Heatmap
from cutline.results.findings import figure

if TYPE_CHECKING:
    from cutline.results.confusion import Confusion

MOST_IN_A_PART = 12  # classes, where the whole matrix is too large to draw
OTHERS, RIGHT, WRONG = "(all others)", "(others, rightly)", "(others, wrongly)"


class WeakClass(NamedTuple):
    """A class with its main mistake, a cell of the matrix. The first three are positions in the labels."""

    place: int
    true: int
    predicted: int
    rows: float


def weak_classes(cm: "Confusion", most: int) -> list[WeakClass]:
    """Those with the lowest F1. The mistake is the largest in a class's row or column, since F1 counts both alike."""
    wrong = (cm.cells.true != cm.cells.predicted) & (cm.cells.counts > 0)
    (true, predicted, counts), f1, found = (column[wrong] for column in cm.cells), cm.values("f1"), []
    flawed = np.intersect1d(np.concatenate([true, predicted]), np.flatnonzero(cm.support))
    for place in flawed[np.lexsort((-cm.support[flawed], f1[flawed]))][:most].tolist():
        own = np.concatenate([np.flatnonzero(side == place) for side in (true, predicted)])
        cell = own[counts[own].argmax()]
        found.append(WeakClass(place, int(true[cell]), int(predicted[cell]), counts[cell].item()))
    return found


def sentence(cm: "Confusion") -> str:
    for place, true, predicted, rows in weak_classes(cm, 1):
        first, second = ("it" if one == place else f"the class {quoted(cm.labels[one])}" for one in (true, predicted))
        said = f"the weakest class is {quoted(cm.labels[place])} ({figure('F1', cm.member(place).estimate('f1'))})"
        return f"{said}: {percent(rows / cm.support[true])} of {first} is taken for {second}"
    return ""


def grid(cm: "Confusion", most: int) -> Grid:
    names, f1 = cm.labels, cm.values("f1")
    lines: list[list[Cell]] = [
        [
            str(names[place]),
            f"taken for {names[predicted]}" if true == place else f"{names[true]} is taken for it",
            Formatted(f"{count(rows)} of {count(cm.support[true].item())}", str),
            f1[place],
        ]
        for place, true, predicted, rows in weak_classes(cm, most)
    ]
    return Grid(["Weakest class", "Main mistake", "Rows", "F1"], lines, names=2)


def part_of_matrix(cm: "Confusion") -> Heatmap:
    """Each weak class beside what it is taken for. The rest share a row, whose mistakes stay off the diagonal."""
    most = MOST_IN_A_PART
    weak = [place for one in weak_classes(cm, most) for place in one[:3]]
    shown, places = list(dict.fromkeys([*weak, *range(most)]))[:most], np.full(len(cm), most)
    places[shown] = np.arange(most)
    true, predicted, counts = cm.cells
    wrongly_another = (places[predicted] == most) & (true != predicted)
    matrix = np.zeros((most + 1, most + 2), counts.dtype)
    np.add.at(matrix, (places[true], places[predicted] + wrongly_another), counts)
    labels = [cm.labels[place] for place in shown]
    title = f"The weakest of {len(cm):,} classes, and what they are taken for"
    return Heatmap(title, matrix, [*labels, OTHERS], [*labels, RIGHT, WRONG])
