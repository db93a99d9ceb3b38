"""Splitting delimited text into records: a careful way for any text, and a quick proof that text needs no care."""

import csv
from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np

from cutline.errors import InputError
from cutline.sources.files.limits import LONGEST_LINE
from cutline.sources.files.numbers import looks_numeric

_QUOTE, _NEWLINE = b'"\n'
csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))


class OpenQuoteError(InputError):
    """A quoted cell runs on over the rows below it."""


def records(
    lines: Iterable[str], separator: str, file: str, first: int = 1, more: Iterable[str] = ()
) -> Iterator[tuple[int, int, list[str]]]:
    """Each record's first line, the line after its last, and its cells. The last may run on into `more`."""
    lines = iter(lines)
    number = first
    for line in lines:
        span = 1
        if '"' not in line:
            cells = line.split() if separator == " " else line[:-1].split(separator)
        else:
            reader = csv.reader(chain([line], lines, more), delimiter=separator, skipinitialspace=True, strict=True)
            try:
                cells = next(reader)
            except csv.Error:
                # Text after a closing quote is harmless within a line. Over several, it means that rows were swallowed.
                cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
                if reader.line_num > 1 or cells[-1].endswith("\n"):
                    raise OpenQuoteError(
                        f'Line {number} of {file} opens a quote (") that is not closed. Close it, or remove it.'
                    ) from None
            span = reader.line_num
            if span > 1 and _holds_rows(cells, separator):
                raise OpenQuoteError(
                    f'Line {number} of {file} opens a quote (") that runs to line {number + span - 1}, over lines that '
                    "look like rows. Remove that quote. If it really is one cell, save the table as Parquet."
                )
        yield number, number + span, cells
        number += span


def _holds_rows(cells: list[str], separator: str) -> bool:
    """Whether the lines of one record are rows themselves: as wide as it is, with numbers where it has them."""
    lines = [line.split(separator) for line in separator.join(cells).split("\n") if line.strip()]
    numeric = [at for at, cell in enumerate(cells) if looks_numeric(cell.strip())]
    rows = sum(len(line) == len(cells) and all(looks_numeric(line[at].strip()) for at in numeric) for line in lines)
    if numeric:
        return rows > 1
    return len(cells) > 1 and rows == len(lines) > (2 if separator in ", " else 1)  # prose has those too


def regular_lines(block: bytes, separator: str, width: int) -> tuple[np.ndarray | range, int] | None:
    """The line that each record starts on, from 0, and the number of lines; or None unless the block is regular.

    In a regular block every record has `width` cells, and quotes enclose whole cells. Polars needs that proof: it pads
    short rows, overlooks long ones when it reads only some columns, and can lose rows after a stray quote.
    """
    text = np.frombuffer(block, np.uint8)
    sep = ord(separator)
    is_mark = (text == sep) | (text == _NEWLINE)
    quoted = b'"' in block
    if quoted:
        is_mark |= text == _QUOTE
    where = np.flatnonzero(is_mark)
    marks = text[where]
    if quoted:
        is_quote = marks == _QUOTE
        quotes = where[is_quote]
        if len(quotes) % 2 or not (is_mark[quotes[::2] - 1].all() and is_mark[quotes[1::2] + 1].all()):
            return None
        outside = ~(np.logical_xor.accumulate(is_quote) | is_quote)
        ends_record = outside[marks == _NEWLINE]
        if not ends_record.all():
            like_row = np.diff(np.cumsum(marks == sep)[marks == _NEWLINE], prepend=0) == width - 1
            if np.bincount(np.cumsum(ends_record) - ends_record, like_row).max() > 1:
                return None  # a stray quote may have swallowed rows
        marks = marks[outside]
    rows = len(marks) // width
    if marks.tobytes() != (separator * (width - 1) + "\n").encode() * rows:
        return None
    if not quoted or len(ends_record) == rows:
        return range(rows), rows
    return np.append(0, np.flatnonzero(ends_record)[:-1] + 1), len(ends_record)
