"""Finding the header among a file's first rows, under titles, notes and empty rows."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from cutline.errors import ON_COMMAND_LINE, InputError, listing, option, plural
from cutline.inputs.matching import MISSING_WORDS, is_fraction
from cutline.inputs.rest import is_total
from cutline.sources.files.names import PADDING, fold, hint, pattern
from cutline.sources.files.numbers import looks_numeric

_UNIT_OR_RULE = re.compile(r"\(\D*\)|\[\D*\]|:?[-=]+:?|[%$€£¥₩]|")


class NoHeaderError(InputError):
    """The first row is data."""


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


def is_underline(below: Sequence[Sequence[str]]) -> bool:
    """Whether the first row under a header belongs to it: units in brackets, signs or dashes, unlike the rows below."""
    if not below or is_empty(below[0]) or not all(_UNIT_OR_RULE.fullmatch(cell.strip()) for cell in below[0]):
        return False
    return not any(all(map(_is_alike, below[0], row)) for row in below[1:] if len(row) == len(below[0]))


def _is_alike(unit: str, cell: str) -> bool:
    """`(+)` is a class if a row below has `(-)`, and so is `-` above `+`."""
    return not unit.strip() or unit == cell or bool(cell.strip() and _UNIT_OR_RULE.fullmatch(cell.strip(PADDING + "+")))


def given_header(rows: Sequence[Sequence[str]], names: Sequence[str]) -> Header:
    """For `names` in row 0, above the file's own `rows`."""
    support = sum(len(row) == len(names) for row in rows)
    return Header(0, Rank(support, True, True, True, True, True), len(names), support)


def _require_width(rows: Sequence[Sequence[str]], names: Sequence[str], file: str) -> None:
    first = next((row for row in rows if not is_empty(row)), names)
    if not filled_width(first) <= len(names) <= len(first):
        raise InputError(
            f"{option('names')} has {plural(len(names), 'name')}, but {file} starts with {listing(first)}. "
            "Give one name for each column, with commas between them."
        )


def find_header(rows: Sequence[Sequence[str]], wanted: Sequence[str]) -> Header | None:
    """The first of the rows with the best signs, or None if all are empty."""
    numbers = [number for number, row in enumerate(rows) if not is_empty(row)]
    filled = [rows[number] for number in numbers]
    widths = Counter(map(len, filled))
    patterns = [pattern(name) for name in wanted if "*" in name]
    names = {fold(name) for name in wanted if "*" not in name}

    @cache
    def column(at: int) -> Counter[str]:
        return Counter(row[at].strip(PADDING) for row in filled if at < len(row))

    best: Header | None = None
    data_rows = 0
    for index, (number, row) in enumerate(zip(numbers, filled)):
        below = filled[index + 1 :]
        widths[len(row)] -= 1
        width, support = widths.most_common(1)[0]
        wordy = not _has_values(row, below)
        if data_rows >= 3 and not wordy:
            continue
        cells = [cell.strip(PADDING) for cell in row[: filled_width(row)]]
        # A word that comes again in its column is a value, even if it is `target` or was asked for.
        lone = [cell for at, cell in enumerate(cells) if column(at)[cell] == 1]
        hits = len(names.intersection(map(fold, lone))) + sum(any(map(each.fullmatch, lone)) for each in patterns)
        fits = len(cells) <= width <= len(row) or _only_padded(below, len(row), width)
        full = len(cells) > 1 and all(cells[1:]) and not cells[0].endswith(":")
        known = sum(map(_is_familiar, lone)) if wordy and (full or len(cells) == width) else 0
        familiar = known > 1 or (known == 1 and any(_has_values(each, []) for each in below[:2]))
        rank = Rank(hits, familiar, fits, wordy and data_rows < 3, full, len(row) > 1)
        if best is None or rank > best.rank:
            best = Header(number, rank, width if support else len(row), support + (len(row) == width))
        if familiar and fits and wanted and hits == len(names) + len(patterns):
            break
        data_rows += fits and not wordy
    return best


def require_names(rows: Sequence[Sequence[str]], header: Header | None, file: str, given: object = None) -> Header:
    """Refuse a file with no header, rather than take its first row of data for one."""
    if header is None:
        raise InputError(f"{file} is empty.")
    if given:
        _require_width(rows[1:], rows[0], file)
        return header
    cells, below = rows[header.row], [row for row in rows[header.row + 1 :] if not is_empty(row)]
    values = _has_values(cells, below)
    fractions = [any(map(is_fraction, row)) for row in [cells, *below]]
    named = any(map(_is_familiar, cells)) and not fractions[0] and any(fractions)  # as `label,1,2,3` is
    skipped = next((row for row in rows[: header.row] if _is_data(row, below)), None)
    if skipped or _is_data(cells, below) or (values and not header.rank.wanted and not named):
        raise NoHeaderError(
            f"{file} has no header above its first row of data, {listing(skipped or cells)}. Add a first line of "
            f"column names, or give them with {advice_on_names(len(skipped or cells))}."
        )
    return header


def advice_on_names(width: int) -> str:
    names = option("names", ",".join(f"c{number}" for number in range(1, width + 1)))
    return names if ON_COMMAND_LINE.get() else f"open_table and Form({names})"


def _is_data(row: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """Whether every cell fits the column under it, and some class comes again there, other than in a second header."""
    cells = [cell.strip(PADDING) for cell in row]
    others = [[cell.strip(PADDING) for cell in each] for each in below if len(each) == len(row) and each != row]
    if not others or not all(cells[: max(filled_width(others[0]), 1)]) or cells == list(map(str, range(len(cells)))):
        return False
    recurs = False
    for cell, column in zip(cells, zip(*others)):
        if cell in column:
            recurs |= bool(cell)
            continue
        if looks_numeric(cell) != (2 * sum(map(looks_numeric, column)) > len(column)):
            return False
        if not looks_numeric(cell) and (_is_familiar(cell) or _has_digit(cell) != _has_digit(column[0])):
            return False
    return recurs and (_has_values(row, below) or not any(map(looks_numeric, cells)))


def _has_digit(cell: str) -> bool:
    return any(map(str.isdigit, cell))


def refuse_total(last: Sequence[str], sample: Sequence[Sequence[str]], place: str) -> None:
    """A spreadsheet's last row may hold sums, which must not count as a case. A word that other rows have is data."""
    at, word = next(((at, cell.strip()) for at, cell in enumerate(last) if cell.strip()), (0, ""))
    if is_total(word) and not any(row[at].strip() == word for row in sample[:-1]):
        raise InputError(f"The last row, at {place}, starts with {word!r} and seems to hold totals. Remove it.")


def _has_values(row: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """Whether it holds numbers, other than the 0, 1, 2 that name columns of class probabilities."""
    cells = (cell.strip(PADDING) for cell in row)
    numbers = [cell for cell in cells if looks_numeric(cell) or (cell and cell.casefold() in MISSING_WORDS)]
    counting = len(numbers) > 1 and all(cell == str(number) for number, cell in enumerate(numbers))
    fractions = (is_fraction(cell) for each in below[:1] for cell in each)
    return bool(numbers) and not (counting and any(fractions))


def _is_familiar(cell: str) -> bool:
    return len(cell.split()) <= 2 and cell.casefold() != "true" and hint(cell) is not None


def _only_padded(below: Sequence[Sequence[str]], named: int, width: int) -> bool:
    """Whether the rows are wider than the header only by a separator at their end."""
    return width == named + 1 and all(filled_width(row) <= named for row in below)
