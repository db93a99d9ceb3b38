"""Rows of totals and headings in a file or a frame, which would count as classes."""

import re
from collections.abc import Sequence

import numpy as np

from cutline.arrays import first_true
from cutline.counting.pairs import Pairs, count_pairs
from cutline.errors import InputError, listing
from cutline.inputs.classes import classes_among
from cutline.inputs.columns import Column
from cutline.inputs.design import Design
from cutline.inputs.matching import MISSING_WORDS
from cutline.inputs.rest import is_total
from cutline.inputs.slips import if_classes

MOST_CLASSES = 1_000  # among more, a rare one is no surprise
MANY_ROWS = 10  # of a class that is usual, whatever it is paired with


def refuse_strays(true: Column, predicted: Column, pairs: Pairs, design: Design) -> None:
    """Refuse a row whose two classes never meet the usual ones, and do not fit them. Arrays have no such rows."""
    if not true.name.startswith("column "):
        return
    has_rows = design.rows > 0  # and not only the cells that an engine counted
    if has_rows and design.weights is not None:
        pairs = count_pairs(true.values, predicted.values)
    sides = [classes_among(true, pairs.true), classes_among(predicted, pairs.predicted)]
    texts = np.array([str(label) for classes, _ in sides for label in classes], object)
    names, codes = np.unique([text.casefold() for text in texts], return_inverse=True)
    if len(names) > MOST_CLASSES:
        return
    spelled = np.stack([sides[0][1], sides[1][1] + len(sides[0][0])], axis=1)
    cells, times = codes[spelled], pairs.counts
    rows = np.bincount(cells.ravel(), np.repeat(times, 2))  # of each class, in both columns
    # A pair that repeats is usual, unless it stands alone and reads like a heading.
    usual, repeated = (rows > MANY_ROWS) | np.isin(names, MISSING_WORDS), times > 1
    alone = (rows[cells] == times[:, None] * (1 + (cells == cells[:, ::-1]))).all(axis=1)
    for cell in np.flatnonzero(repeated & alone & (5 * times <= times.sum())):
        usual[cells[cell]] = repeated[cell] = not _is_heading(*names[cells[cell]])
    usual[cells[repeated]] = True
    usual[cells[usual[cells].any(axis=1)]] = True
    apart = np.flatnonzero(~usual[cells].any(axis=1))
    if not len(apart) or usual.sum() < 2:
        return
    kind = _Kind(names[usual & ~np.isin(names, MISSING_WORDS)].tolist(), names[~usual].tolist())
    least = rows[usual].min() / 2 if len(apart) <= 2 else 0  # among many rare classes, one more is no surprise
    found = []
    for cell in apart:
        first, second = names[cells[cell]]
        row = first_true((true.values == pairs.true[cell]) & (predicted.values == pairs.predicted[cell]))
        at_end = not has_rows or row in (0, len(true.values) - 1)
        lone = least >= (1 if first != second else MANY_ROWS if at_end else np.inf)
        if _is_heading(first, second) or kind.misfits(first, second, at_end) or (lone and not kind.numeric):
            found.append((row, texts[spelled[cell]].tolist()))
    if found:
        row, labels = min(found)
        raise InputError(
            f"{f'The row at {true.place(row)}' if has_rows else 'A row'} holds {listing(labels)}, unlike the other "
            f"rows. Remove it, and any like it, if it is a total or a heading. If all are classes, {if_classes()}."
        )


def _is_heading(first: str, second: str) -> bool:
    """Names of columns, a word for a total, or a rule of dashes."""
    from cutline.sources.files.names import hint

    named = first != second and bool(hint(first) or hint(second))
    return named or (is_total(first) and is_total(second)) or re.fullmatch(r"[-=_*:]{3,}", first) is not None


class _Kind:
    """Whether the usual classes are numbers, and how high they go. Rare ones that lie near them count too."""

    def __init__(self, usual: Sequence[str], rare: Sequence[str]) -> None:
        from cutline.sources.files.numbers import roughly

        self._numbers = {name: abs(number) for name in (*usual, *rare) if (number := roughly(name)) is not None}
        numbers = [self._numbers[name] for name in usual if name in self._numbers]
        self.numeric, self._wordy, self._top = len(numbers) == len(usual), not numbers, max(numbers, default=0)
        for number in sorted(self._numbers.values()):
            self._top = max(self._top, number) if number <= 2 * self._top else self._top

    def misfits(self, first: str, second: str, at_end: bool) -> bool:
        numbers = [self._numbers.get(first), self._numbers.get(second)]
        suspect = first != second or at_end  # or else one rare class, predicted rightly
        if self.numeric:
            return any(number is None or (suspect and (number % 1 > 0 or number > self._top)) for number in numbers)
        return suspect and self._wordy and None not in numbers
