"""Finding the header among a file's first rows, under titles, notes and empty rows."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from cutline.errors import InputError, listing
from cutline.sources.files.names import PADDING, fold, hint, pattern
from cutline.sources.files.numbers import MISSING, looks_numeric

_UNIT_OR_RULE = re.compile(r"\(\D*\)|\[\D*\]|:?[-=]{3,}:?|")


class Rank(NamedTuple):
    """The signs that a row is the header, strongest first."""

    wanted: int  # names asked for that it holds
    familiar: bool  # it is filled with words, and some are the likes of `label` and `score`
    fits: bool  # it is as wide as most rows below it
    wordy: bool  # it holds no number
    full: bool  # it leaves no column unnamed, except perhaps the first
    wide: bool  # it has several cells


class Header(NamedTuple):
    row: int
    rank: Rank
    width: int  # of most rows below it
    support: int  # how many rows are that wide


def is_empty(row: Sequence[str]) -> bool:
    return not "".join(row).strip(PADDING)


def filled_width(row: Sequence[str]) -> int:
    """The width without the blank cells at the end."""
    return next((width for width in range(len(row), 0, -1) if row[width - 1].strip(PADDING)), 0)


def is_underline(row: Sequence[str]) -> bool:
    """Whether the row under a header belongs to it: nothing but units in brackets, or dashes."""
    return not is_empty(row) and all(_UNIT_OR_RULE.fullmatch(cell.strip()) for cell in row)


def find_header(rows: Sequence[Sequence[str]], wanted: Sequence[str]) -> Header | None:
    """The first of the rows with the best signs, or None if all are empty."""
    filled = [(number, row) for number, row in enumerate(rows) if not is_empty(row)]
    widths = Counter(len(row) for _, row in filled)
    patterns = [pattern(name) for name in wanted if "*" in name]
    names = {fold(name) for name in wanted}
    best: Header | None = None
    data_rows = 0
    for number, row in filled:
        widths[len(row)] -= 1
        width, support = widths.most_common(1)[0]
        cells = [cell.strip(PADDING) for cell in row[: filled_width(row)]]
        hits = len(names.intersection(map(fold, cells))) if names else 0
        hits += sum(any(map(each.fullmatch, cells)) for each in patterns)
        in_data = data_rows >= 3
        if in_data and best and hits <= best.rank.wanted and _has_values(cells):
            continue
        fits = len(row) == width or len(cells) <= width <= len(row) or _only_padded(rows[number + 1 :], len(row), width)
        wordy = not _has_values(cells)
        full = len(cells) > 1 and all(cells[1:]) and not cells[0].endswith(":")
        familiar = wordy and (full or len(cells) == width) and _has_familiar_names(cells, rows[number + 1 :])
        rank = Rank(hits, familiar, fits, wordy and not in_data, full, len(row) > 1)
        if best is None or rank > best.rank:
            best = Header(number, rank, width if support else len(row), support + (len(row) == width))
        if rank.familiar and rank.fits and hits >= len(names):
            break
        data_rows += fits and not wordy
    return best


def require_names(rows: Sequence[Sequence[str]], header: Header | None, file: str) -> Header:
    """Refuse a file with no header, rather than take its first row of data for one."""
    if header is None:
        raise InputError(f"{file} is empty.")
    cells = [cell.strip(PADDING) for cell in rows[header.row]]
    if not header.rank.wanted and _has_values(cells) and not any(map(_is_familiar, cells)):
        raise InputError(f"{file} has no header: it starts with {listing(cells)}. Add a first line of column names.")
    return header


def _has_values(cells: Sequence[str]) -> bool:
    """Whether it holds numbers, other than the 0, 1, 2 that name the columns of class scores."""
    numbers = [cell for cell in cells if looks_numeric(cell) or (cell and cell.casefold() in MISSING)]
    counting = numbers == [str(number) for number in range(len(numbers))] and 1 < len(numbers) < len(cells)
    return bool(numbers) and not (counting and any(map(_is_familiar, cells)))


def _is_familiar(cell: str) -> bool:
    return len(cell.split()) <= 2 and cell.casefold() != "true" and hint(cell) is not None


def _has_familiar_names(cells: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """A class may be called `target` too, but then it is the only such word in its row, and it comes again."""
    found = [(column, cell) for column, cell in enumerate(cells) if _is_familiar(cell)]
    if len({cell for _, cell in found}) > 1:
        return True
    return any(all(row[column : column + 1] != [cell] for row in below) for column, cell in found)


def _only_padded(below: Sequence[Sequence[str]], named: int, width: int) -> bool:
    """Whether the rows are wider than the header only by a separator at their end."""
    return width == named + 1 and all(filled_width(row) <= named for row in below)
