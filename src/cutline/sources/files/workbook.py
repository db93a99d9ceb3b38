"""Excel and OpenDocument workbooks."""

import zipfile
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import fastexcel
import polars as pl

from cutline.errors import InputError, listing, option, suggestion
from cutline.sources.files.header import Header, find_header, given_header, is_underline, refuse_total, require_names
from cutline.sources.files.limits import HEAD_ROWS
from cutline.sources.files.names import PADDING, column_names, fold
from cutline.sources.files.numbers import AMBIGUOUS
from cutline.sources.files.source import Form, Piece, Source
from cutline.sources.files.stored import Stored
from cutline.sources.files.workbook_xml import check_size, error_cells, tables_with_totals


class _Sheet(NamedTuple):
    name: str
    visible: bool
    first_column: int  # of the cells, since the empty columns on their left are not loaded
    cells: pl.DataFrame  # as text, from row 1
    head: list[list[str]]
    header: Header | None

    def merit(self) -> tuple[int, bool, bool]:
        if self.header is None:
            return -1, False, False
        return self.header.rank.wanted, self.visible, self.header.rank.full and self.header.support > 1


class Workbook(Source):
    def __init__(self, file: Stored, wanted: Sequence[str], form: Form) -> None:
        self.name, self._file = file.name, file
        self._zipped = file.head.startswith(b"PK")
        with self._explained():
            if self._zipped:
                check_size(file)
            self._book = fastexcel.read_excel(file.path.read_bytes())  # from a path, it would trust the extension
            self._sheet = sheet = self._choose(wanted, form.sheet)
        several = len(self._book.sheet_names) > 1
        self._where = f"sheet {sheet.name!r} of {self.name}" if several else self.name
        head = [list(form.names), *sheet.head] if form.names else sheet.head
        found = given_header(sheet.head, form.names) if form.names and sheet.header else sheet.header
        header = require_names(head, found, self._where, form.names)
        underlined = not form.names and is_underline(head[header.row + 1 :])
        self._header_line = 0 if form.names else header.row + 1
        start = self._header_line + underlined

        blank = pl.all_horizontal(pl.all().str.strip_chars(PADDING).fill_null("") == "")
        self._rows = (~sheet.cells.slice(start).select(blank).to_series()).arg_true() + start
        self.columns = column_names(head[header.row], self.name)
        self.sample = [list(row) for row in sheet.cells[self._rows[:HEAD_ROWS]].fill_null("").rows()]
        self.estimated_rows = len(self._rows)
        self.empty_rows = self._rows[-1] + 1 - start - len(self._rows) if len(self._rows) else 0
        self.details = ["Excel", *([f"sheet {sheet.name!r}"] if several else [])]
        if start > 1:
            self.details.append(f"header on rows {start - 1} to {start}" if underlined else f"header on row {start}")

    def _choose(self, wanted: Sequence[str], typed: str | int | None) -> _Sheet:
        names = self._book.sheet_names
        if typed is not None:
            known = {str(number): name for number, name in enumerate(names, 1)} | {fold(name): name for name in names}
            if fold(str(typed)) not in known:
                raise InputError(f"{self.name} has no sheet {typed!r}. {suggestion(str(typed), names)}")
            return self._load(known[fold(str(typed))], wanted)
        sheets = [self._load(name, wanted) for name in names]
        best = max(sheets, key=_Sheet.merit)
        rivals = [sheet.name for sheet in sheets if sheet.merit() == best.merit()]
        if len(rivals) > 1 and best.header:
            raise InputError(
                f"{self.name} has a table on each of the sheets {listing(rivals)}. "
                f"Choose one, such as {option('sheet', best.name)}."
            )
        return best

    def _load(self, name: str, wanted: Sequence[str]) -> _Sheet:
        sheet = self._book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
        cells = sheet.to_polars() if sheet.width else pl.DataFrame()
        head = [list(row) for row in cells.head(HEAD_ROWS).fill_null("").rows()]
        first_column = sheet.available_columns()[0].absolute_index if sheet.width else 0
        return _Sheet(name, sheet.visible == "visible", first_column, cells, head, find_header(head, wanted))

    def pieces(self, columns: Sequence[int], numbers: Collection[int]) -> Iterator[Piece]:
        if len(self._rows):
            self._refuse_totals(self._rows[-1] + 1)
        # The library writes a date with a time of day, which is not what the sheet shows.
        read = {column: self._sheet.cells.to_series(column).str.strip_suffix(" 00:00:00") for column in columns}
        if numbers:
            read |= self._numbers({column: read[column] for column in numbers})
        yield Piece({column: cells.gather(self._rows) for column, cells in read.items()}, (self._rows + 1).to_list())

    def _numbers(self, texts: dict[int, pl.Series]) -> dict[int, pl.Series]:
        """Columns of numbers as a faithful export would write them: with every digit, and errors such as #DIV/0!."""
        with self._explained():
            values = self._book.load_sheet(self._sheet.name, header_row=None, skip_rows=0, dtypes="float").to_polars()
        texts = {column: _in_full(text, values.to_series(column)) for column, text in texts.items()}
        if self._zipped and any(text.gather(self._rows).has_nulls() for text in texts.values()):
            errors = error_cells(self._file.path, self._sheet.name)
            for column, text in texts.items():
                if found := errors.get(self._sheet.first_column + column):
                    texts[column] = text.scatter(list(found), list(found.values()))
        return texts

    def _refuse_totals(self, line: int) -> None:
        place = f"row {line} of {self._where}"
        refuse_total(self._sheet.cells[line - 1].fill_null("").row(0), self.sample, place)
        if self._zipped and (self._header_line, line) in tables_with_totals(self._file.path):
            raise InputError(f"The last row, at {place}, holds the table's totals. Turn off its Total Row.")

    def place(self, line: int, column: int) -> str:
        return f"cell {_letters(self._sheet.first_column + column)}{line} of {self._where}"

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (fastexcel.FastExcelError, zipfile.BadZipFile) as error:
            raise InputError(
                f"{self.name} cannot be read as a workbook or a zip archive. "
                "If it has a password or is damaged, save it again."
            ) from error


def _in_full(text: pl.Series, values: pl.Series) -> pl.Series:
    """The cells' text with all the digits of each number, which the library's text rounds to nine decimals."""
    rounded = (text.cast(pl.Float64, strict=False) != values).fill_null(False)
    text = values.cast(pl.String).zip_with(rounded, text)
    return text.str.replace(AMBIGUOUS.replace("[.,]", "[.]"), "${0}0")  # a stored 1.234 is never a thousand


def _letters(column: int) -> str:
    """A, B, ..., Z, AA for 0, 1, ..., 25, 26."""
    return (_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)
