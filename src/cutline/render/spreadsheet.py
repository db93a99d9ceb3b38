"""Grids as an Excel workbook. Text is always written as text, so no cell can become a formula or a link."""

import io
import math
from collections.abc import Sequence

import xlsxwriter

from cutline.errors import InputError
from cutline.render.characters import width
from cutline.render.model import Grid

MOST_ROWS, MOST_COLUMNS = 1_048_576, 16_384
WIDEST = 50  # characters


def as_workbook(for_reading: Sequence[Grid], tidy: Sequence[Sequence[object]]) -> bytes:
    """One sheet with the grids, one under another, and one with the numbers in full. `tidy` starts with its header."""
    lines: list[Sequence[object]] = []
    headers = []
    for grid in for_reading:
        headers.append(len(lines))
        lines += [grid.header, *grid.texts, [grid.footnote], []]
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        _add_sheet(book, "Table", lines, headers)
        _add_sheet(book, "Numbers", tidy, [0])
    return file.getvalue()


def _add_sheet(book: xlsxwriter.Workbook, name: str, lines: Sequence[Sequence[object]], headers: list[int]) -> None:
    if len(lines) > MOST_ROWS or max(map(len, lines), default=0) > MOST_COLUMNS:
        raise InputError("the table is larger than an Excel sheet. Write it as .csv or .parquet.")
    sheet, bold, widths = book.add_worksheet(name), book.add_format({"bold": True, "bottom": 1}), dict[int, int]()
    for row, cells in enumerate(lines):
        for column, cell in enumerate(cells):
            if isinstance(cell, float) and math.isfinite(cell):
                sheet.write_number(row, column, cell)
            elif cell is not None and cell == cell:
                sheet.write_string(row, column, str(cell), bold if row in headers else None)
                widths[column] = max(widths.get(column, 10), width(str(cell)) if len(cells) > 1 else 0)
    for column, characters in widths.items():
        sheet.set_column(column, column, min(characters + 2, WIDEST))
