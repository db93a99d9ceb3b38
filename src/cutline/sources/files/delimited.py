"""CSV and its kin. Regular blocks of text go to Polars; any other block is read record by record."""

import re
from array import array
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import NamedTuple

import polars as pl

from cutline.errors import InputError, option, plural
from cutline.sources.files.header import (
    Header,
    filled_width,
    find_header,
    given_header,
    is_empty,
    is_underline,
    refuse_total,
    require_names,
)
from cutline.sources.files.limits import HEAD_ROWS
from cutline.sources.files.names import PADDING, column_names
from cutline.sources.files.numbers import decimal_mark, may_be_rounded, may_have_thousands
from cutline.sources.files.records import OpenQuoteError, records, regular_lines
from cutline.sources.files.source import SEPARATORS, Form, Piece, Source
from cutline.sources.files.stored import HEAD_BYTES, Stored, Text, block_size, split_lines

_END_MARKS = (["```"], ["\x1a"])  # what is left after pasting from a chat, and after copying under DOS
_SAMPLE_CELLS = 2_000  # enough to see the decimal mark


class _Split(NamedTuple):
    """The first lines, split by one separator."""

    separator: str
    spans: list[tuple[int, int]]
    rows: list[list[str]]
    header: Header | None

    def merit(self) -> tuple[object, ...]:
        if self.header is None:
            return ()
        rank = self.header.rank
        splits = rank.wide and (1 if self.separator == " " else 2)  # spaces split any prose, so they come last
        return rank.wanted, rank.fits, splits, rank.familiar, self.header.support


class Delimited(Source):
    def __init__(self, file: Stored, encoding: str, wanted: Sequence[str], form: Form) -> None:
        self.name, self._file, self._encoding = file.name, file, encoding
        with file.text(encoding) as text:
            head = text.block(HEAD_BYTES // 4) + "".join(islice(text.lines(), 3))
            lines = split_lines(head.lstrip("\ufeff"))
            text.as_utf8(head, 1)
        split = max((self._split(lines, each, wanted, form) for each in _separators(lines, form)), key=_Split.merit)
        header = require_names(split.rows, split.header, self.name, form.names)
        names, below = split.rows[header.row], split.rows[header.row + 1 :]
        underlined = not form.names and is_underline(below)
        header_line = split.spans[header.row][0]

        self._separator = split.separator
        self._first_line = split.spans[header.row + underlined][1]
        self._usual_width = header.width if header.rank.fits else len(names)
        self._widths = {len(names), self._usual_width}
        self.columns = column_names(names[: self._usual_width], self.name)
        rows = [row for row in below[underlined:] if not is_empty(row) and len(row) in self._widths]
        self.sample = [row[: len(self.columns)] for row in rows]
        proved = decimal_mark(islice(chain.from_iterable(self.sample), _SAMPLE_CELLS))
        self.decimal = form.decimal or proved or (None if self._hints_at_commas() else ".")
        whole = len(file.head) < HEAD_BYTES and len(head) < HEAD_BYTES // 4
        lines_in_file = len(lines) if whole else file.size * len(lines) // len(head.encode(encoding))
        self.estimated_rows = max(lines_in_file - self._first_line + 1, 0)

        self.details = file.details("TSV" if self._separator == "\t" else "CSV", encoding)
        if self._separator not in ",\t" and len(names) > 1:
            self.details.append(SEPARATORS.get(self._separator, f"separated by {self._separator!r}"))
        if underlined:
            self.details.append(f"header on lines {header_line} to {self._first_line - 1}")
        elif header_line > 1:
            self.details.append(f"header on line {header_line}")

    def _hints_at_commas(self) -> bool:
        """If so, a decimal point has to be proved, like a decimal comma."""
        if self._separator in ",;":
            return self._separator == ";"
        return any(map(may_have_thousands, zip(*self.sample)))

    def _split(self, lines: list[str], separator: str, wanted: Sequence[str], form: Form) -> _Split:
        found: list[tuple[int, int, list[str]]] = []
        while len(found) < HEAD_ROWS and (done := found[-1][1] - 1 if found else 0) < len(lines):
            try:
                for record in islice(records(lines[done:], separator, self.name, done + 1), HEAD_ROWS - len(found)):
                    found.append(record)
            except OpenQuoteError:  # harmless in a title; among the rows, reading them will report it
                line = found[-1][1] if found else 1
                found.append((line, line + 1, []))
        rows = [cells for _, _, cells in found]
        spans = [(start, stop) for start, stop, _ in found]
        if form.names:
            return _Split(separator, [(1, 1), *spans], [list(form.names), *rows], given_header(rows, form.names))
        if len(rows) > 1:
            rows[0] = _aligned(rows, lines, separator)
        return _Split(separator, spans, rows, find_header(rows, wanted))

    def pieces(self, columns: Sequence[int], numbers: Collection[int]) -> Iterator[Piece]:
        self.empty_rows = 0
        typed = numbers if self.decimal == "." else ()
        with self._file.text(self._encoding) as text:
            line = 1 + sum(1 for _ in islice(text.lines(), self._first_line - 1))
            last: list[str] = []
            last_line = 0
            while block := text.block(block_size(len(columns))):
                if '"' in block and block.count('"') % 2:
                    block += _rest_of_quote(text)
                block = block.removeprefix("\ufeff") if line == 1 else block
                data = text.as_utf8(block, line)
                piece, line = self._quickly(data, line, columns, typed) or self._carefully(block, line, columns, text)
                if piece.lines:
                    last, last_line = self._last_cells(block), piece.lines[-1]
                yield piece
        refuse_total(last[: len(self.columns)], self.sample, self.place(last_line, 0))

    def _last_cells(self, block: str) -> list[str]:
        """Split roughly: only the first word matters."""
        line = block[-4096:].rstrip(PADDING + self._separator).rpartition("\n")[2]
        return line.replace('"', "").split(self._separator)

    def _quickly(
        self, block: bytes, line: int, columns: Sequence[int], numbers: Collection[int]
    ) -> tuple[Piece, int] | None:
        regular = regular_lines(block, self._separator, self._usual_width)
        if regular is None or self._separator == " " or len(self.columns) == 1:
            return None
        starts, line_count = regular
        padding = range(len(self.columns), self._usual_width)
        read = self._parse(block, [*columns, *padding], numbers) if numbers else None
        if read is None or any(may_be_rounded(read[column]) for column in numbers):
            read = self._parse(block, [*columns, *padding], ())
        if read is None or len(read[columns[0]]) != len(starts):
            return None
        if any(read.pop(column).is_not_null().any() for column in padding) or _has_blank_row(read.values()):
            return None
        lines = range(line, line + line_count) if isinstance(starts, range) else array("q", starts + line)
        return Piece(read, lines), line + line_count

    def _parse(self, block: bytes, columns: Sequence[int], numbers: Collection[int]) -> dict[int, pl.Series] | None:
        schema = {f"column_{at + 1}": pl.Float64 if at in numbers else pl.String for at in range(self._usual_width)}
        order = sorted(columns)
        with suppress(pl.exceptions.PolarsError):
            frame = pl.read_csv(block, has_header=False, separator=self._separator, schema=schema, columns=order)
            return dict(zip(order, frame.get_columns()))
        return None

    def _carefully(self, block: str, line: int, columns: Sequence[int], text: Text) -> tuple[Piece, int]:
        values: dict[int, list[str]] = {column: [] for column in columns}
        lines = array("q")
        more = (text.as_utf8(each, line).decode() for each in text.lines())
        stop = line
        for start, stop, cells in records(split_lines(block), self._separator, self.name, line, more):  # noqa: B007
            if is_empty(cells) or cells in _END_MARKS:
                self.empty_rows += len(cells) > 1 or len(self.columns) == 1
                continue
            if len(cells) not in self._widths or (len(cells) > len(self.columns) < filled_width(cells)):
                raise self._wrong_width(start, cells)
            lines.append(start)
            for column, kept in values.items():
                kept.append(cells[column])
        return Piece({column: pl.Series(kept, dtype=pl.String) for column, kept in values.items()}, lines), stop

    def _wrong_width(self, line: int, cells: list[str]) -> InputError:
        found = self._separator.join(cells)
        fix = "Complete the line, or remove it"
        if len(cells) > len(self.columns):
            fix = f"Put quotes around any value that holds {self._separator!r}"
        return InputError(
            f"Line {line} of {self.name} has {plural(len(cells), 'field')}, but the header has {len(self.columns)}: "
            f"{found[:60]!r}. {fix}; or, if {self._separator!r} is not the separator, pass {option('separator')}."
        )


def _separators(lines: list[str], form: Form) -> list[str]:
    """Those worth trying. The first wins a tie, since a comma is the likeliest to be part of a value."""
    if form.separator:
        return [form.separator]
    if lines and (declared := re.fullmatch(r'"?sep=([!#-~\t])"?\W*', lines[0], re.IGNORECASE)):
        return [declared[1]]
    head = "".join(lines[:HEAD_ROWS])
    return [separator for separator in SEPARATORS if separator in head or separator == ";"]


def _aligned(rows: list[list[str]], lines: list[str], separator: str) -> list[str]:
    """The first row, lined up with the others where a program is known to write its header a cell short or long."""
    first, widths = rows[0], {len(row) for row in rows[1:] if not is_empty(row)}
    if separator == " " and first[:1] == ["#"] and widths == {len(first) - 1}:
        return first[1:]  # NumPy's savetxt
    quoted = lines[0].startswith('"') and lines[0].endswith('"\n') and lines[1].startswith('"')
    if quoted and separator != "," and widths == {len(first) + 1} and filled_width(rows[1]) > len(first):
        row_names = [row[0] for row in rows[1:] if not is_empty(row)]
        if len(set(row_names)) == len(row_names):
            return ["", *first]  # R's write.table
    return first


def _rest_of_quote(text: Text) -> str:
    """The next few lines, up to one that closes an open quote. If none does, the careful reader sorts it out."""
    rest = []
    for line in islice(text.lines(), 100):
        rest.append(line)
        if line.count('"') % 2:
            break
    return "".join(rest)


def _has_blank_row(columns: Iterable[pl.Series]) -> bool:
    """Whether a row is blank in all of these. Only its other cells can tell if it is empty or has missing values."""
    blank = pl.Series([True])
    for column in sorted(columns, key=lambda column: column.dtype == pl.String):
        blank &= column.str.strip_chars(PADDING).fill_null("") == "" if column.dtype == pl.String else column.is_null()
        if not blank.any():
            return False
    return True
